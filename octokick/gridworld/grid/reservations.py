"""Collision-free routes for many agents, by prioritised A* search with a table of reserved (cell, time step) pairs."""

import heapq

from octokick.gridworld.grid.game import Game
from octokick.gridworld.grid.rules import NO_CELL

_MAX_EXPANSIONS = 300_000

type _Reservations = set[tuple[int, int]]


def plan_disjoint_routes(game: Game) -> dict[int, list[int]] | None:
    """Each agent's cells, assuming that no move slips. None if the search exceeds its budget."""
    search, starts = _RouteSearch(game), game.tables.starts
    order = sorted(range(game.agent_count), key=lambda agent: game.solo_costs[agent, starts[agent]])
    while search.expansion_count < _MAX_EXPANSIONS:
        routes: dict[int, list[int]] = {}
        reservations: _Reservations = set()
        for agent in order:
            if (route := search.find_route(agent, reservations)) is None:
                break
            routes[agent] = route
            reservations.update((cell, time_step) for time_step, cell in enumerate(route[:-1]))
        else:
            return routes
        order.sort(key=lambda other: other != agent)  # The blocked agent gets the highest priority.
    return None


class _RouteSearch:
    def __init__(self, game: Game) -> None:
        self.game, self.expansion_count = game, 0
        self.neighbours: list[list[int]] = game.tables.neighbours.tolist()
        self.move_costs: list[list[float]] = (1 / (1 - game.tables.slip_probabilities)).tolist()

    def find_route(self, agent: int, reservations: _Reservations) -> list[int] | None:
        """A route visits no cell twice, because a policy has one action for each cell."""
        heuristic, goal = self.game.solo_costs[agent].tolist(), self.game.tables.goals[agent]
        queue, visited = [(0.0, 0.0, [int(self.game.tables.starts[agent])])], set[tuple[int, int]]()
        while queue and self.expansion_count < _MAX_EXPANSIONS:
            _, negative_cost, route = heapq.heappop(queue)  # Ties go to the longest partial route.
            if (cell := route[-1]) == goal:
                return route
            self.expansion_count += 1
            for neighbour, move_cost in zip(self.neighbours[cell], self.move_costs[cell], strict=True):
                node, cost = (neighbour, len(route)), move_cost - negative_cost
                is_blocked = neighbour == NO_CELL or (node in reservations and neighbour != goal)
                if not is_blocked and node not in visited and neighbour not in route:
                    visited.add(node)
                    heapq.heappush(queue, (cost + heuristic[neighbour], -cost, [*route, neighbour]))
        return None
