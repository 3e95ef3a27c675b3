"""Helpers for tests of teams and matches."""

from pathlib import Path

import octokick
from octokick.matches.batch import MatchBatch
from octokick.matches.games import Fixture

EXAMPLES = Path(__file__).parents[1] / "examples"
CHAMPION = 'SETTINGS = {"learner": "champion"}\n'
NJIT = "@__import__('numba').njit\n"


def write_team(directory, text, name="mine.py"):
    directory.mkdir(parents=True, exist_ok=True)
    (directory / name).write_text(text)
    return directory / name


def start_match(first, second, seed=0, is_recorded=False, **settings):
    """A batch of one, and its match."""
    teams = octokick.load_team(first), octokick.load_team(second)
    batch = MatchBatch([Fixture(teams, seed, settings=settings)], is_recorded)
    return batch, batch.matches[0]
