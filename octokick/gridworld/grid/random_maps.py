"""Random maps to test learners on."""

from itertools import product

import numpy as np
from scipy.ndimage import label

from octokick.core.errors import OctokickError
from octokick.core.structs import Array
from octokick.gridworld.grid.game import MAX_AGENTS, MAX_SIDE, Game, Slip

STYLES = ("scattered", "rooms", "corridors")
_SLIP_PROBABILITIES, _MIN_SIDE = (0.2, 0.35, 0.5, 0.7), 5


def _generate_walls(style: str, width: int, height: int, rng: np.random.Generator) -> Array:
    """`[x, y]`: whether the cell is a wall."""
    if style == "scattered":
        return np.less(rng.random((width, height)), 0.2)
    if style == "corridors":  # A lattice of passages one cell wide, some of them blocked.
        odd_x, odd_y = np.indices((width, height)) % 2 == 1
        return np.asarray(odd_x & odd_y | (odd_x ^ odd_y) & (rng.random((width, height)) < 0.25))
    walls, x, y = np.zeros((width, height), bool), rng.integers(2, width - 2), rng.integers(2, height - 2)
    walls[x, :] = walls[:, y] = True
    walls[x, [rng.integers(y), rng.integers(y + 1, height)]] = False
    walls[[rng.integers(x), rng.integers(x + 1, width)], y] = False
    return walls


def random_game(seed: int, side: int | None = None, agents: int | None = None, slippery: float = 0.15) -> Game:
    """`seed` also selects the style. By default, sides are 6 to 12 cells and there are 2 to 4 agents."""
    if side is not None and not _MIN_SIDE <= side <= MAX_SIDE:
        raise OctokickError(f"side must lie between {_MIN_SIDE} and {MAX_SIDE}, not {side}.")
    if seed < 0 or not 0 <= slippery <= 1:
        raise OctokickError(f"seed must be at least 0 and slippery between 0 and 1, not {seed} and {slippery}.")
    rng, style = np.random.default_rng(seed), STYLES[seed % len(STYLES)]
    width, height = (side, side) if side else rng.integers(6, 13, 2).tolist()
    walls = _generate_walls(style, width, height, rng)
    regions = label(~walls)[0]
    walls = regions != np.bincount(regions[~walls]).argmax()
    free = [cell for cell in product(range(width), range(height)) if not walls[cell]]
    if agents is not None and not 1 <= agents <= (max_agents := min(len(free) - 1, MAX_AGENTS)):
        raise OctokickError(f"Random map {seed} has room for 1 to {max_agents} agents, not {agents}.")
    goal, *starts = (free[index] for index in rng.permutation(len(free))[: 1 + (agents or rng.integers(2, 5))])
    slips = tuple(Slip(cell=cell, chance=rng.choice(_SLIP_PROBABILITIES)) for cell in free if rng.random() < slippery)
    wall_cells = tuple((x, y) for x, y in np.argwhere(walls).tolist())
    return Game(
        name=f"{style}-{seed}",
        width=width,
        height=height,
        starts=tuple(starts),
        goal=goal,
        walls=wall_cells,
        slips=slips,
    )
