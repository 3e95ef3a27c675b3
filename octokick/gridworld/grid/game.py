"""A grid game: its validated description, and the arrays derived from it."""

from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.ndimage import label
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from octokick.core.files import Model
from octokick.core.structs import Array
from octokick.gridworld.grid.rules import ACTION_COUNT, ACTIONS, NO_CELL, Board

MAX_SIDE, MAX_AGENTS, MAX_SLIP_PROBABILITY = 128, 64, 0.95
CAP_PER_CELL, MIN_DEFAULT_CAP, MAX_CAP = 8, 100, 500_000
OFFSETS = ((0, 1), (0, -1), (-1, 0), (1, 0))

Cell = tuple[int, int]
Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]
SlipProbability = Annotated[float, Field(ge=0, le=MAX_SLIP_PROBABILITY)]
Cap = Annotated[int, Field(ge=1, le=MAX_CAP)]
_Reward = Annotated[float, Field(ge=-1e9, le=1e9)]


class Slip(Model):
    """The `moves` out of `cell` fail with the probability `chance`."""

    cell: Cell
    chance: SlipProbability
    moves: Annotated[str, Field(pattern=f"^[{ACTIONS}]+$")] = ACTIONS


class Rewards(Model):
    """An agent gets `step` for every step, plus `goal` on arrival or `bounce` on a bounce."""

    goal: _Reward = 1.0
    bounce: _Reward = -0.01
    step: _Reward = 0.0


class Game(Model):
    """Cells are (x, y), with (0, 0) at the bottom left. Give either a shared `goal`, or `goals` with one per agent."""

    name: str = "map"
    width: Side
    height: Side
    starts: Annotated[tuple[Cell, ...], Field(min_length=1, max_length=MAX_AGENTS)]
    goal: Cell | None = None
    goals: tuple[Cell, ...] = ()
    walls: tuple[Cell, ...] = ()
    slips: tuple[Slip, ...] = ()
    rewards: Rewards = Rewards()
    cap: Cap | Literal["auto"] = "auto"

    @model_validator(mode="after")
    def _validate_layout(self) -> Self:
        if len(self.goals) != (self.agent_count if self.goal is None else 0):
            raise ValueError(f"give either one shared goal, or goals with a cell for each of {self.agent_count} agents")
        starts = [(f"agent {number}'s start", cell) for number, cell in enumerate(self.starts, 1)]
        free_cells = starts + [("the goal", cell) for cell in self.agent_goals]
        free_cells += [("the slippery cell", slip.cell) for slip in self.slips]
        for role, cell in [*free_cells, *(("the wall", cell) for cell in self.walls)]:
            if not (0 <= cell[0] < self.width and 0 <= cell[1] < self.height):
                raise ValueError(f"{role} {cell} is outside the {self.width}x{self.height} grid")
        walls = set(self.walls)
        for role, cell in free_cells:
            if cell in walls:
                raise ValueError(f"{role} {cell} is on a wall")
        for index, ((role, cell), goal) in enumerate(zip(starts, self.agent_goals, strict=True)):
            steps = self.solo_costs[index, self.get_cell_index(cell)]
            if cell == goal or cell in self.starts[:index]:
                raise ValueError(f"{role} {cell} is also {'the goal' if cell == goal else 'an earlier start'}")
            if np.isinf(steps):
                raise ValueError(f"the goal {goal} cannot be reached from {role} {cell}")
            if self.tables.cap < 2 * steps:
                raise ValueError(f"set cap to at least {np.ceil(2 * steps):.0f}, twice the steps from {role} {cell}")
        return self

    def __eq__(self, other: object) -> bool:
        """Pydantic's implementation would also compare the cached arrays."""
        return isinstance(other, Game) and self.model_dump() == other.model_dump()

    def to_document(self) -> dict[str, object]:
        """The game as JSON data. The keys that octokick 0.1 rejects are omitted while they have their defaults."""
        defaults = {"goals"} if self.goal else {"goal"}
        return self.model_dump(mode="json", exclude=defaults | ({"rewards"} if self.rewards == Rewards() else set()))

    def get_cell_index(self, cell: Cell) -> int:
        return cell[1] * self.width + cell[0]

    def get_cell(self, index: int) -> Cell:
        return int(index % self.width), int(index // self.width)

    @property
    def agent_count(self) -> int:
        return len(self.starts)

    @property
    def agent_goals(self) -> tuple[Cell, ...]:
        return self.goals if self.goal is None else (self.goal,) * self.agent_count

    @cached_property
    def tables(self) -> Board:
        is_free = np.pad(np.ones((self.height, self.width), bool), 1)
        for x, y in self.walls:
            is_free[y + 1, x + 1] = False
        ys, xs = np.divmod(np.arange(self.width * self.height), self.width)
        dx, dy = np.transpose(OFFSETS)
        next_xs, next_ys = xs[:, None] + dx, ys[:, None] + dy
        regions = label(is_free)[0]
        has_goal = np.isin(regions, [regions[y + 1, x + 1] for x, y in self.agent_goals])  # Other regions get no moves.
        is_legal = has_goal[ys + 1, xs + 1][:, None] & has_goal[next_ys + 1, next_xs + 1]
        slip_probabilities = np.zeros(is_legal.shape)
        for slip in self.slips:
            slip_probabilities[self.get_cell_index(slip.cell), list(map(ACTIONS.index, slip.moves))] = slip.chance
        return Board(
            np.where(is_legal, next_ys * self.width + next_xs, NO_CELL),
            is_legal @ (1 << np.arange(ACTION_COUNT)),
            slip_probabilities * is_legal,
            np.array(list(map(self.get_cell_index, self.starts))),
            np.array(list(map(self.get_cell_index, self.agent_goals))),
            max(CAP_PER_CELL * int(is_free.sum()), MIN_DEFAULT_CAP) if self.cap == "auto" else self.cap,
            self.rewards.goal,
            self.rewards.bounce,
            self.rewards.step,
        )

    @cached_property
    def is_legal(self) -> Array:
        """`[agent, cell, action]`."""
        neighbours = self.tables.neighbours
        return np.broadcast_to(neighbours != NO_CELL, (self.agent_count, *neighbours.shape))

    @property
    def is_terminal(self) -> Array:
        """`[agent, cell]`."""
        return np.equal(self.tables.goals[:, None], np.arange(self.width * self.height))

    @property
    def reward_range(self) -> tuple[float, float]:
        """The rewards for one step that ILA maps to 0 and 1."""
        return self.rewards.step, self.rewards.step + max(self.rewards.goal, 0.0)

    def compute_costs_to_goal(self, move_costs: Array, goal: int) -> Array:
        """The cost of the cheapest route from each cell to `goal`, given `move_costs[cell, action]`."""
        neighbours, is_legal = self.tables.neighbours, self.is_legal[0]
        reverse_costs = move_costs[neighbours, np.arange(ACTION_COUNT) ^ 1][is_legal]
        row_starts = np.concatenate([[0], is_legal.sum(1).cumsum()]).astype(np.int32)
        graph = csr_array((reverse_costs, neighbours[is_legal].astype(np.int32), row_starts), (len(neighbours),) * 2)
        return np.asarray(dijkstra(graph, indices=goal))

    @cached_property
    def solo_costs(self) -> Array:
        """`[agent, cell]`: the minimum expected steps to the agent's goal, if it were alone on the board."""
        move_costs, goals = 1 / (1 - self.tables.slip_probabilities), self.tables.goals.tolist()
        costs = {goal: self.compute_costs_to_goal(move_costs, goal) for goal in set(goals)}
        return np.array([costs[goal] for goal in goals])

    @property
    def lower_bound(self) -> float:
        """The sum of the agents' solo costs."""
        return float(self.solo_costs[np.arange(self.agent_count), self.tables.starts].sum())

    def create_uniform_policy(self) -> Array:
        """`[agent, cell, action]`, with all legal moves equally likely."""
        is_legal = self.is_legal[0]
        return np.tile(is_legal / np.maximum(is_legal.sum(1, keepdims=True), 1), (self.agent_count, 1, 1))

    def trace_route(self, policy: Array, agent: int) -> list[int]:
        """The cells along an agent's most likely moves, up to its goal or to the first cell that repeats."""
        board, visited = self.tables, set[int]()
        cells = [int(board.starts[agent])]
        while (cell := cells[-1]) != board.goals[agent] and cell not in visited:
            visited.add(cell)
            cells.append(int(board.neighbours[cell, policy[agent, cell].argmax()]))
        return cells
