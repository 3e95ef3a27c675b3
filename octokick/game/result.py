"""How a game ended."""

from typing import NamedTuple


class GameResult(NamedTuple):
    """Pairs list the left team, then the right."""

    goals: tuple[int, int]
    shoot_out: tuple[int, int] | None
    """The penalties scored, if there was a shoot-out."""
    winner: int | None
    """The index of the team that the referee declared the winner; None for a draw."""
