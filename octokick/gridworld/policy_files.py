"""Saved policies: versioned JSON that includes the game."""

import json
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from octokick.core.errors import OctokickError
from octokick.core.files import Model, validate_model
from octokick.core.outputs import check_output, create_json_kind, format_path, write_text
from octokick.core.structs import Array
from octokick.gridworld.games import AnyGame
from octokick.gridworld.grid.game import Game
from octokick.gridworld.markov.files import GameDocument
from octokick.gridworld.objectives import AnyPolicy, create_policy

GRID_FORMAT, MARKOV_FORMAT, VERSION = "octokick-grid-policy", "octokick-markov-policy", 1
MAX_POLICY_BYTES = 256 * 2**20  # The largest map with the most agents needs about 100 MB.
_MAX_BYTES_PER_PROBABILITY = 27
_POLICY_FILE = create_json_kind("a saved policy", f"(?:{GRID_FORMAT}|{MARKOV_FORMAT})")


class _PolicyFile(Model):
    format: str
    version: Literal[1]
    game: object
    algorithm: str
    masked: bool
    probabilities: list[list[list[Annotated[float, Field(strict=True)]]]]


def check_policy_output(game: AnyGame, path: Path) -> None:
    """Raise now if `save_policy` could refuse a policy for `game`."""
    check_output(path, _POLICY_FILE)
    _check_size(len(json.dumps(game.to_document())) + _MAX_BYTES_PER_PROBABILITY * game.is_legal.size, path)


def save_policy(policy: AnyPolicy, path: Path | str) -> None:
    """Write atomically. Another saved policy at `path` is kept as a numbered backup; any other file is refused."""
    probabilities = np.asarray(policy.probabilities, float)
    _check_probabilities(policy.game, probabilities, f"Cannot write {path}")
    document = {
        "format": GRID_FORMAT if isinstance(policy.game, Game) else MARKOV_FORMAT,
        "version": VERSION,
        "game": policy.game.to_document(),
        "algorithm": format_path(policy.algorithm),
        "masked": bool(policy.masked),
        "probabilities": probabilities.tolist(),
    }
    text = json.dumps(document, separators=(",", ":")) + "\n"
    _check_size(len(text), path)
    write_text(Path(path), text, _POLICY_FILE)


def load_policy(path: Path | str) -> AnyPolicy:
    document = _read_document(Path(path))
    if not isinstance(document, dict) or document.get("format") not in (GRID_FORMAT, MARKOV_FORMAT):
        raise OctokickError(f'{path} is not a saved policy: it lacks "format": "{GRID_FORMAT}" or "{MARKOV_FORMAT}".')
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise OctokickError(f"{path} has format version {version}. Upgrade octokick to read it.")
    file, source = validate_model(_PolicyFile, document, path), f"{path}: game"
    game = (
        validate_model(Game, file.game, source)
        if file.format == GRID_FORMAT
        else validate_model(GameDocument, file.game, source).create_game(source)
    )
    try:
        probabilities = np.array(file.probabilities)
    except ValueError as error:
        raise OctokickError(f"{path} is damaged: the rows of probabilities differ in length.") from error
    _check_probabilities(game, probabilities, f"{path} is damaged")
    return create_policy(game, file.algorithm, probabilities, file.masked)


def _read_document(path: Path) -> object:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_POLICY_BYTES + 1)
        _check_size(len(content), path)
        return json.loads(content)
    except OSError as error:
        raise OctokickError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise OctokickError(f"{path} is damaged, or is not a saved policy: {error}.") from error


def _check_size(byte_count: int, path: Path | str) -> None:
    if byte_count > MAX_POLICY_BYTES:
        raise OctokickError(f"{path}: the policy exceeds the limit of {MAX_POLICY_BYTES // 2**20} MB.")


def _check_probabilities(game: AnyGame, probabilities: Array, context: str) -> None:
    if probabilities.shape != (shape := game.is_legal.shape):
        raise OctokickError(f"{context}: probabilities needs the shape {shape}, not {probabilities.shape}.")
    is_valid = np.isclose(probabilities.sum(2), game.is_legal.any(2))
    is_valid &= np.where(game.is_legal, probabilities >= 0, probabilities == 0).all(2)
    for agent, state in np.argwhere(~is_valid):
        location = f"cell {game.get_cell(state)}" if isinstance(game, Game) else f"state {game.states[state]!r}"
        raise OctokickError(
            f"{context}: agent {agent + 1}'s probabilities in {location} must sum to 1 over the legal actions."
        )
