"""Our players' kick decisions, stored beside a game's log for the replay to show."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from octokick.core.structs import Vector
from octokick.player.kick_log import Decision
from octokick.player.options import ACTIONS

_VERDICTS = ("open", "unjudged", "reward", "penalty")


def write_decisions(path: Path, decisions: Vector[Decision], states: Sequence[str | None]) -> None:
    """`states` is the kind of state of the left and of the right team; None for an outside team."""
    decisions = decisions[np.lexsort([decisions["number"], decisions["side"], decisions["kick"]["time"]])]
    kicks = decisions["kick"]
    weights = kicks["probabilities"].astype(float)  # All zero if the selector does not report them.
    weights = np.where(weights.any(axis=1, keepdims=True), weights, np.eye(ACTIONS)[kicks["action"]])
    positions = kicks["position"] * decisions["side"]
    columns = {
        "time": kicks["time"],
        "side": decisions["side"],
        "number": decisions["number"],
        "position": np.column_stack([positions.real, positions.imag]).round(2),
        "square": decisions["square"],
        "state": kicks["state"],
        "probabilities": (weights / weights.sum(axis=1, keepdims=True)).round(3),
        "action": kicks["action"],
        "shot": kicks["shot"],
        "verdict": np.array(_VERDICTS)[kicks["verdict"]],
    }
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    entries = [dict(zip(columns, row, strict=True)) for row in rows]
    document = {"format": "octokick-decisions", "version": 1, "states": states, "decisions": entries}
    path.write_text(json.dumps(document) + "\n")
