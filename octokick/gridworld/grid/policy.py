"""A learned grid policy, and the routes that it takes."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from octokick.core.structs import Array
from octokick.gridworld.episodes import Agent, get_active_mask, get_used_mask
from octokick.gridworld.grid.cost import evaluate_policy
from octokick.gridworld.grid.game import Cell, Game
from octokick.gridworld.grid.rules import ACTION_COUNT, reset_agents, resolve_collisions


class Move(NamedTuple):
    origin: Cell
    destination: Cell
    action: int
    probability: float
    """Of selecting `action`, among the actions that were active."""


@dataclass(frozen=True, eq=False)
class Policy:
    """`probabilities` is `[agent, cell, action]`. A `masked` policy repeats no action in a cell within an episode."""

    game: Game
    algorithm: str
    probabilities: Array
    masked: bool = False

    @cached_property
    def _evaluation(self) -> tuple[float, float]:
        return evaluate_policy(self.game, self.probabilities, self.masked)

    @property
    def cost(self) -> float:
        return self._evaluation[0]

    @property
    def arrival_probability(self) -> float:
        """The probability that all agents arrive within the cap."""
        return self._evaluation[1]

    @cached_property
    def moves(self) -> list[list[Move]]:
        """Each agent's most likely moves, without slips and bounces."""
        if self.masked:
            return self._trace_masked_moves()
        return [
            [
                self._create_move(cell, self.probabilities[agent, cell])
                for cell, _ in pairwise(self.game.trace_route(self.probabilities, agent))
            ]
            for agent in range(self.game.agent_count)
        ]

    @property
    def routes(self) -> list[list[Cell]]:
        """Each agent's cells along its `moves`."""
        pairs = zip(self.game.starts, self.moves, strict=True)
        return [[start, *(move.destination for move in moves)] for start, moves in pairs]

    def _create_move(self, cell: int, weights: Array) -> Move:
        action = int(weights.argmax())
        destination = self.game.get_cell(self.game.tables.neighbours[cell, action])
        return Move(self.game.get_cell(cell), destination, action, float(weights[action] / weights.sum()))

    def _trace_masked_moves(self) -> list[list[Move]]:
        """The agents are simulated together, because a move that bounces is masked too."""
        board, agents = self.game.tables, Agent.create_array(self.game.agent_count)
        used_masks = np.zeros(self.probabilities.shape[:2], int)
        moves: list[list[Move]] = [[] for _ in agents]
        reset_agents(board, agents)
        for _ in range(min(board.cap, 2 * ACTION_COUNT * len(board.neighbours))):
            attempts, agents["previous_state"][:] = {}, agents["state"]
            for index in np.flatnonzero(agents["state"] != agents["goal"]).tolist():
                cell = agents[index].state
                active_mask = get_active_mask(board.legal_masks[cell], used_masks[index, cell])
                is_active = active_mask >> np.arange(ACTION_COUNT) & 1
                weights = self.probabilities[index, cell] * is_active
                move = attempts[index] = self._create_move(cell, weights if weights.any() else is_active)
                used_masks[index, cell] = get_used_mask(board.legal_masks[cell], active_mask, move.action)
                agents[index].state = board.neighbours[cell, move.action]
            if not attempts:
                break
            if len(np.unique(agents["state"][list(attempts)])) == len(attempts):
                agents["bounced"][:] = False  # Skip the quadratic search, which is slow in Python.
            else:
                resolve_collisions(agents)
            for index, move in attempts.items():
                if not agents[index].bounced:
                    moves[index].append(move)
        return moves
