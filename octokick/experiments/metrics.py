"""User-defined metrics: Python functions of a game's log."""

import hashlib
import math
import runpy
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from octokick.core.errors import OctokickError
from octokick.core.files import read_text
from octokick.experiments.records import MEASURES, ROLES, list_columns
from octokick.logs.loading import LoggedGame, read_game_log
from octokick.runner.store import Document

type MetricFunction = Callable[[LoggedGame, int], float | None]
"""Receives a game and a team's index in it: 0 for the left, 1 for the right."""
_MODULE_NAME = "octokick_metrics"
_RESERVED = ("case", *ROLES, "settings", "training_games", "test_games", "games", "side", "wrong_actions", "unjudged")


@dataclass(frozen=True)
class Metric:
    name: str
    function: MetricFunction
    version: str
    """A stored value with another version is recomputed."""


def load_metrics(path: Path) -> list[Metric]:
    """Each function that the file defines, unless its name starts with an underscore."""
    version = hashlib.sha256(read_text(path).encode()).hexdigest()[:16]
    try:
        namespace = runpy.run_path(str(path), run_name=_MODULE_NAME)
    except Exception as error:
        raise OctokickError(f"Cannot load the metrics in {path}: {error!r}.") from error
    functions = {
        name: value
        for name, value in namespace.items()
        if callable(value) and not isinstance(value, type) and not name.startswith("_")
        if getattr(value, "__module__", None) == _MODULE_NAME
    }
    if not functions:
        raise OctokickError(f"{path} defines no metric. Write one as `def name(game, side): ...`.")
    return create_metrics(functions, version)


def create_metrics(functions: Mapping[str, MetricFunction], version: str | None = None) -> list[Metric]:
    """Without a `version`, nothing identifies the functions' code, so their values are always recomputed."""
    columns = [column.lower() for column in list_columns(_RESERVED, [*MEASURES, *functions])]
    for name, function in functions.items():
        if not name.isidentifier() or not callable(function):
            raise OctokickError(f"The metric {name!r} must be a function whose name is a Python identifier.")
        if columns.count(name.lower()) > 1:
            raise OctokickError(f"The metric {name!r} has the name of another column. Rename it.")
    return [Metric(name, function, version or uuid.uuid4().hex) for name, function in functions.items()]


def select_missing_metrics(metrics: Sequence[Metric], game: Document) -> list[Metric]:
    versions = {name: version for name, (version, _) in game.get("metrics", {}).items()}
    return [metric for metric in metrics if versions.get(metric.name) != metric.version]


def add_metric_values(metrics: Sequence[Metric], game: Document, log_path: Path) -> Document:
    """The stored `game`, with each metric's value for the team and its opponent."""
    if not metrics:
        return game
    logged_game, sides = read_game_log(log_path), (1, 0) if game["swapped"] else (0, 1)
    values = dict(game.get("metrics", {}))
    for metric in metrics:
        try:
            pair = [metric.function(logged_game, side) for side in sides]
            values[metric.name] = (
                metric.version,
                [float(v) if v is not None and math.isfinite(v) else None for v in pair],
            )
        except Exception as error:
            raise OctokickError(
                f"The metric {metric.name} failed on the game with seed {game['seed']}: {error!r}. It must return a "
                "number or None. The games are stored, and the same command resumes."
            ) from error
    return game | {"metrics": values}
