"""Loading a game of either kind by name or path."""

import os
from pathlib import Path

from octokick.core.errors import OctokickError, format_suggestion
from octokick.core.files import is_built_in, read_toml
from octokick.gridworld.grid.game import Game
from octokick.gridworld.grid.maps import load_text_map, parse_toml_map
from octokick.gridworld.markov.files import parse_markov_game
from octokick.gridworld.markov.game import MarkovGame

GRID_NAMES, MARKOV_NAMES = ("3x3", "stochastic", "8x8"), ("climbing", "penalty", "carry")
GAME_NAMES = GRID_NAMES + MARKOV_NAMES

type AnyGame = Game | MarkovGame
type GameLike = AnyGame | Path | str


def get_built_in_path(name: str) -> Path:
    return Path(__file__).parent / ("grid" if name in GRID_NAMES else "markov") / "data" / f"{name}.toml"


def find_game_file(game: Path | str, directory: Path = Path()) -> Path:
    if is_built_in(game, GAME_NAMES, directory):
        return get_built_in_path(str(game))
    if not os.path.exists(path := directory / game):
        suggestion = format_suggestion(str(game), GAME_NAMES)
        raise OctokickError(f"{path} is neither a file nor one of the games {', '.join(GAME_NAMES)}.{suggestion}")
    return path


def load_game(game: GameLike) -> AnyGame:
    """A built-in name or a path. A .toml file holds a map or a general game, and any other file a map's bare grid."""
    if isinstance(game, Game | MarkovGame):
        return game
    path = find_game_file(game)
    if path.suffix.lower() != ".toml":
        return load_text_map(path)
    keys = read_toml(path)
    is_general = "grid" not in keys and not keys.keys().isdisjoint({"states", "actions", "transitions"})
    return parse_markov_game(keys, path) if is_general else parse_toml_map(keys, path)
