"""The reference cost: that of the cheapest policy found by a search that knows the true map.

Agents start on their own shortest routes. While any agent bounces, the search branches by forbidding one move of one
route. Agents that enter a cell together on fixed routes would deadlock, so each set of routes is also tried with
randomised moves.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product

import numpy as np

from octokick.core.errors import OctokickError
from octokick.core.structs import Array
from octokick.gridworld.grid.cost import MAX_OUTCOMES, compute_cost, create_evaluation_buffers
from octokick.gridworld.grid.deadlock import check_solvable
from octokick.gridworld.grid.game import Game
from octokick.gridworld.grid.reservations import plan_disjoint_routes
from octokick.gridworld.grid.rules import ACTION_COUNT

# The budget counts work and memory, not time, so that the reference is reproducible.
_MAX_PLANS, _MAX_STORED_PROBABILITIES, _MAX_WORK = 1000, 40_000_000, 2000 * MAX_OUTCOMES
_REFINEMENT_BUDGET_FRACTION, _ABORT_BUDGET_FRACTION = 2, 3
_REFINED_PLAN_COUNT, _BRANCHING_AGENT_COUNT, _TOLERANCE = 6, 4, 1e-3
_COARSE_PROBABILITIES = (0.1, 0.35)
_FINE_PROBABILITIES = (0.0, 0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.27, 0.35, 0.42, 0.49)
_UNIFORM_WEIGHTS = (0.5, 0.35, 0.2, 0.1, 0.03, 0.0)
_OVERLAP_PENALTIES = (1e-4, 0.5, 2.5)  # For entering a cell of another agent's route.

type _ForbiddenMoves = tuple[frozenset[tuple[int, int]], ...]
"""Each agent's (cell, action) pairs."""


@dataclass(frozen=True)
class Reference:
    """The optimal cost lies between `lower_bound` and `cost`."""

    cost: float
    lower_bound: float
    policy: Array


@dataclass(order=True)
class _Plan:
    cost: float
    policy: Array = field(compare=False)
    bounces: Array = field(compare=False)
    forbidden: _ForbiddenMoves = field(compare=False)


class _Search:
    def __init__(self, game: Game) -> None:
        self.game, self.board, self.buffers = game, game.tables, create_evaluation_buffers(game)
        self.is_legal = game.is_legal[0]
        self.move_costs = np.where(self.is_legal, 1 / (1 - self.board.slip_probabilities), math.inf)
        self.no_forbidden_moves: _ForbiddenMoves = (frozenset(),) * game.agent_count
        self.seen_routes: set[tuple[tuple[int, ...], ...]] = set()
        self.max_plans = min(_MAX_PLANS, _MAX_STORED_PROBABILITIES // game.is_legal.size)

    @property
    def budget_fraction(self) -> float:
        return max(len(self.seen_routes) / self.max_plans, self.buffers.states[0].work / _MAX_WORK)

    def evaluate_plan(self, policy: Array, forbidden: _ForbiddenMoves, max_cost: float) -> _Plan:
        cost = compute_cost(self.board, policy, False, self.game.solo_costs, max_cost, self.buffers)
        return _Plan(cost, policy, self.buffers.bounces.reshape(len(policy), -1).copy(), forbidden)

    def create_solo_policy(self, agent: int, cell_penalties: Array, forbidden: _ForbiddenMoves) -> Array:
        """`[cell, action]`: the agent's cheapest moves."""
        costs = self.move_costs + cell_penalties[self.board.neighbours]
        for move in forbidden[agent]:
            costs[move] += self.board.cap
        costs_to_goal = self.game.compute_costs_to_goal(costs, self.board.goals[agent])
        totals = costs + np.nan_to_num(costs_to_goal, posinf=0.0)[self.board.neighbours]
        return self.encode_actions(totals.argmin(1))

    def encode_actions(self, actions: Array) -> Array:
        return np.asarray(np.eye(ACTION_COUNT)[actions] * self.is_legal)

    def generate_roots(self) -> Iterator[tuple[Array, _ForbiddenMoves]]:
        agents = list(range(self.game.agent_count))
        for penalty, first, direction in product(_OVERLAP_PENALTIES, agents[:_BRANCHING_AGENT_COUNT], (1, -1)):
            policy, cell_penalties = np.zeros(self.game.is_legal.shape), np.zeros(len(self.is_legal))
            for agent in (agents[first:] + agents[:first])[::direction]:
                policy[agent] = self.create_solo_policy(agent, cell_penalties, self.no_forbidden_moves)
                cell_penalties[self.game.trace_route(policy, agent)[1:-1]] = penalty
            yield policy, self.no_forbidden_moves

    def generate_branches(self, plan: _Plan) -> Iterator[tuple[Array, _ForbiddenMoves]]:
        greedy_policy = self.encode_actions(plan.policy.argmax(2))
        routes = [self.game.trace_route(greedy_policy, agent) for agent in range(len(greedy_policy))]
        for agent in np.argsort(-plan.bounces.sum(1), kind="stable")[:_BRANCHING_AGENT_COUNT].tolist():
            cell_penalties = np.zeros(len(self.is_legal))
            for route in routes[:agent] + routes[agent + 1 :]:
                cell_penalties[route[1:-1]] = _OVERLAP_PENALTIES[0]
            for cell in reversed(routes[agent][:-1]):
                moves = plan.forbidden[agent] | {(cell, int(greedy_policy[agent, cell].argmax()))}
                forbidden, policy = (*plan.forbidden[:agent], moves, *plan.forbidden[agent + 1 :]), greedy_policy.copy()
                policy[agent] = self.create_solo_policy(agent, cell_penalties, forbidden)
                yield policy, forbidden

    def plan_many_agents(self) -> _Plan:
        """Branching resolves one collision at a time, which is too slow for many agents."""
        policies = [next(self.generate_roots())[0]]
        if routes := plan_disjoint_routes(self.game):
            policies.insert(0, policies[0].copy())
            for agent, route in routes.items():
                for cell, next_cell in pairwise(route):
                    policies[0][agent, cell] = self.board.neighbours[cell] == next_cell
        uniform_policy = self.game.create_uniform_policy()
        best = _Plan(math.inf, uniform_policy, np.zeros(0), self.no_forbidden_moves)
        for weight, policy in product(_UNIFORM_WEIGHTS, policies):
            mixture = (1 - weight) * policy + weight * uniform_policy
            best = min(best, self.evaluate_plan(mixture, self.no_forbidden_moves, best.cost))
        return best

    def randomise_moves(self, plan: _Plan, probabilities: Sequence[float], cell_count: int) -> _Plan:
        """Give another move one of `probabilities` in the cells with the most bounces, while that lowers the cost."""
        while True:
            previous, worst_cells = plan, np.argsort(-plan.bounces, axis=None)[:cell_count]
            for agent, cell in zip(*np.unravel_index(worst_cells, plan.bounces.shape), strict=True):
                if not previous.bounces[agent, cell]:
                    continue
                greedy_action, actions = plan.policy[agent, cell].argmax(), np.flatnonzero(self.is_legal[cell])
                for other_action, probability in product(actions[actions != greedy_action], probabilities):
                    if self.budget_fraction > _ABORT_BUDGET_FRACTION:
                        return plan
                    policy = plan.policy.copy()
                    policy[agent, cell] = 0.0
                    policy[agent, cell, [greedy_action, other_action]] = 1 - probability, probability
                    plan = min(plan, self.evaluate_plan(policy, plan.forbidden, plan.cost))
            if plan.cost > previous.cost - 10 * _TOLERANCE or self.budget_fraction > _REFINEMENT_BUDGET_FRACTION:
                return plan

    def register_routes(self, policy: Array, best_cost: float) -> bool:
        """Whether the routes are new, and cost less than `best_cost` without collisions."""
        routes = tuple(tuple(self.game.trace_route(policy, agent)[:-1]) for agent in range(len(policy)))
        cost = sum(self.move_costs[cells, policy[agent, cells].argmax(1)].sum() for agent, cells in enumerate(routes))
        if routes in self.seen_routes or cost > best_cost - _TOLERANCE:
            return False
        self.seen_routes.add(routes)
        return True


def plan_many_agents(game: Game) -> Array:
    """The cheapest mixture of the uniform policy with collision-free or shortest routes."""
    return _Search(game).plan_many_agents().policy


def plan_reference(game: Game) -> Reference:
    if not isinstance(game, Game):
        raise OctokickError("plan_reference needs a grid game. For a general game, use solve_game.")
    check_solvable(game)
    search = _Search(game)
    plans = [search.plan_many_agents()] if game.agent_count > _BRANCHING_AGENT_COUNT else []
    best_cost, candidates = plans[0].cost if plans else math.inf, search.generate_roots()
    unexpanded: list[_Plan] = []
    while True:
        is_finished = False
        for policy, forbidden in candidates:
            if search.register_routes(policy, best_cost):
                plan = search.evaluate_plan(policy, forbidden, math.inf)
                plans.append(search.randomise_moves(plan, _COARSE_PROBABILITIES, 2))
                heapq.heappush(unexpanded, plans[-1])
                best_cost = min(best_cost, plans[-1].cost)
            if is_finished := best_cost < game.lower_bound + _TOLERANCE or search.budget_fraction > 1:
                break
        if is_finished or not unexpanded:
            break
        candidates = search.generate_branches(heapq.heappop(unexpanded))
    best = min(search.randomise_moves(plan, _FINE_PROBABILITIES, 6) for plan in sorted(plans)[:_REFINED_PLAN_COUNT])
    return Reference(round(best.cost, 9), game.lower_bound, best.policy)
