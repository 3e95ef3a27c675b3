"""Detecting maps on which no policy lets every agent arrive."""

import numpy as np

from octokick.core.errors import OctokickError
from octokick.gridworld.grid.game import Game


def check_solvable(game: Game) -> None:
    """Raise if two agents each have one legal move, into the same cell, that cannot slip: they bounce at every step."""
    board, agent_by_destination = game.tables, dict[int, int]()
    for agent, start in enumerate(board.starts):
        action, *other_actions = np.flatnonzero(game.is_legal[agent, start])
        destination = int(board.neighbours[start, action])
        if other_actions or board.slip_probabilities[start, action] > 0 or destination == board.goals[agent]:
            continue
        if (other := agent_by_destination.setdefault(destination, agent)) != agent:
            raise OctokickError(
                f"{game.name} is unsolvable: agents {other + 1} and {agent + 1} cannot arrive. Both must enter the "
                f"cell {game.get_cell(destination)} at once, so they bounce at every step."
            )
