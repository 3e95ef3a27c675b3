"""A grid policy's routes as text."""

from octokick.gridworld.grid.game import Cell, Game
from octokick.gridworld.grid.maps import AGENT_GOALS, FREE, GOAL, NUMBERED_STARTS, SLIPPERY, START, WALL
from octokick.gridworld.grid.policy import Policy
from octokick.gridworld.grid.rules import ACTIONS

_ARROWS, _CROSSING = "^v<>", "+"
_MIN_UNLISTED_PROBABILITY, _MAX_LISTED_MOVES = 0.97, 3


def get_goal_symbols(game: Game) -> dict[Cell, str]:
    """A goal that is one agent's own has that agent's letter."""
    goals = game.agent_goals
    own_goals = {goal: letter for goal, letter in zip(game.goals, AGENT_GOALS, strict=False) if goals.count(goal) == 1}
    return dict.fromkeys(goals, GOAL) | own_goals


def format_routes(policy: Policy) -> str:
    """The map with an arrow on each cell of a route, then a line for each agent."""
    game, lines = policy.game, []
    arrows: dict[Cell, str] = {}
    for agent, (moves, route) in enumerate(zip(policy.moves, policy.routes, strict=True)):
        for move in moves:
            arrow = _ARROWS[move.action]
            arrows[move.origin] = arrow if arrows.get(move.origin, arrow) == arrow else _CROSSING
        uncertain_moves = [
            f"{ACTIONS[move.action]} at {move.origin} {move.probability:.0%}"
            for move in moves
            if move.probability < _MIN_UNLISTED_PROBABILITY
        ]
        if len(uncertain_moves) > _MAX_LISTED_MOVES:
            uncertain_moves[_MAX_LISTED_MOVES:] = ["..."]
        line = f"Agent {agent + 1} from {route[0]}: {''.join(ACTIONS[move.action] for move in moves)}"
        line += "" if route[-1] == game.agent_goals[agent] else ", without arriving"
        lines.append(f"{line} ({', '.join(uncertain_moves)})" if uncertain_moves else line)
    symbols = dict.fromkeys(game.walls, WALL) | {slip.cell: SLIPPERY for slip in game.slips} | arrows
    symbols |= get_goal_symbols(game) | dict(zip(game.starts, NUMBERED_STARTS.ljust(len(lines), START), strict=False))
    grid = [" ".join(symbols.get((x, y), FREE) for x in range(game.width)) for y in reversed(range(game.height))]
    return "\n".join([*grid, "", *lines])
