"""The manual's grid rules in plain Python, independent of the kernels."""

import math
from collections import Counter, defaultdict
from itertools import product

MOVES = {"U": (0, 1), "D": (0, -1), "L": (-1, 0), "R": (1, 0)}


def apply_move(game, cell, move):
    x, y = cell[0] + MOVES[move][0], cell[1] + MOVES[move][1]
    return (x, y) if 0 <= x < game.width and 0 <= y < game.height and (x, y) not in game.walls else cell


def apply_bounces(game, origins, targets):
    while True:
        counts = Counter(cell for cell, goal in zip(targets, game.agent_goals, strict=True) if cell != goal)
        if max(counts.values(), default=0) <= 1:
            return tuple(targets)
        entries = zip(origins, targets, game.agent_goals, strict=True)
        targets = [origin if target != goal and counts[target] > 1 else target for origin, target, goal in entries]


def evaluate_plainly(game, policy):
    """The cost, and the probability that all agents arrive."""
    slips = {(slip.cell, move): slip.chance for slip in game.slips for move in slip.moves}

    def list_outcomes(agent, cell):
        if cell == game.agent_goals[agent]:
            return [(cell, 1.0)]
        probabilities = defaultdict(float)
        for move, probability in zip(MOVES, policy[agent, game.get_cell_index(cell)], strict=True):
            probabilities[cell] += probability * slips.get((cell, move), 0)
            probabilities[apply_move(game, cell, move)] += probability * (1 - slips.get((cell, move), 0))
        return [pair for pair in probabilities.items() if pair[1]]

    cost, distribution = 0.0, {game.starts: 1.0}
    for _ in range(game.tables.cap):
        previous, distribution = distribution, defaultdict(float)
        for cells, mass in previous.items():
            cost += mass * sum(cell != goal for cell, goal in zip(cells, game.agent_goals, strict=True))
            for outcome in product(*(list_outcomes(*pair) for pair in enumerate(cells))):
                targets, probabilities = zip(*outcome, strict=True)
                distribution[apply_bounces(game, cells, targets)] += mass * math.prod(probabilities)
    return cost, distribution[game.agent_goals]


def can_all_arrive(game):
    """Breadth-first search over joint positions, without slips."""
    visited, queue = {game.starts}, [game.starts]
    for cells in queue:
        options = [
            {cell} if cell == goal else {apply_move(game, cell, move) for move in MOVES} - {cell}
            for cell, goal in zip(cells, game.agent_goals, strict=True)
        ]
        new_positions = {apply_bounces(game, cells, targets) for targets in product(*options)} - visited
        if game.agent_goals in new_positions:
            return True
        visited |= new_positions
        queue += new_positions
    return False


def create_route_policy(game, *routes):
    policy = game.create_uniform_policy()
    for agent, (cell, moves) in enumerate(zip(game.starts, routes, strict=True)):
        for move in moves:
            policy[agent, game.get_cell_index(cell)] = [move == action for action in MOVES]
            cell = apply_move(game, cell, move)
    return policy
