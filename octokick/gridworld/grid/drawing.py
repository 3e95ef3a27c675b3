"""A picture of a grid policy's routes."""

from pathlib import Path

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator

from octokick.core.errors import OctokickError
from octokick.core.structs import Array
from octokick.gridworld.grid.game import Game
from octokick.gridworld.grid.policy import Policy
from octokick.gridworld.grid.text import get_goal_symbols
from octokick.gridworld.markov.policy import MarkovPolicy
from octokick.report.figures import check_figure_output, create_figure, escape_text, save_figure

_WALL_COLOUR, _SLIP_COLOUR, _GOAL_COLOUR = map(to_rgb, ["#3b3f46", "#7cc4ec", "#ffd75e"])


def _create_background(game: Game) -> Array:
    slip_probabilities = game.tables.slip_probabilities.max(1).reshape(game.height, game.width, 1)
    colours: Array = 1 - slip_probabilities * (1 - np.array(_SLIP_COLOUR))
    for cells, colour in (game.walls, _WALL_COLOUR), (game.agent_goals, _GOAL_COLOUR):
        for x, y in cells:
            colours[y, x] = colour
    return colours


def draw_routes(policy: Policy | MarkovPolicy, path: Path | str) -> None:
    """Walls are dark, slippery cells blue and goals yellow. An arrow's opacity is the move's probability."""
    if not isinstance(policy, Policy):
        raise OctokickError(f"Cannot draw {path}: {policy.game.name} is not a grid game, so it has no routes.")
    check_figure_output(Path(path))
    game = policy.game
    side = max(game.width, game.height)
    figure, (axes,) = create_figure(size=(6.5, 1.2 + 5.8 * game.height / side))
    axes.imshow(_create_background(game), origin="lower")
    for agent, (route, moves) in enumerate(zip(policy.routes, policy.moves, strict=True)):
        colour = f"C{agent % 10}"
        points = np.array(route) + 0.6 * ((agent + 0.5) / game.agent_count - 0.5)  # The offset separates shared routes.
        if moves:
            opacities = [move.probability for move in moves]
            axes.quiver(
                *points[:-1].T,
                *np.diff(points, axis=0).T,
                color=colour,
                alpha=opacities,
                angles="xy",
                scale_units="xy",
                scale=1,
                width=min(0.007, 0.12 / side),
            )
        circle = {"boxstyle": "circle,pad=0.2", "color": colour}
        axes.text(points[0, 0], points[0, 1], str(agent + 1), color="white", ha="center", va="center", bbox=circle)
    for goal, symbol in get_goal_symbols(game).items():
        axes.text(*goal, symbol, ha="center", va="center", weight="bold")
    axes.grid(False)
    for axis, cell_count in (axes.xaxis, game.width), (axes.yaxis, game.height):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axis.set_ticks(np.arange(cell_count + 1) - 0.5, minor=True)
    axes.grid(True, which="minor", alpha=0.3)
    axes.tick_params(which="minor", length=0)
    axes.set_title(escape_text(f"{game.name}, {policy.algorithm}: {policy.cost:.2f} expected steps"))
    save_figure(figure, Path(path))
