"""A policy of either kind as text."""

from octokick.gridworld.grid.policy import Policy
from octokick.gridworld.grid.text import format_routes
from octokick.gridworld.markov.policy import format_actions
from octokick.gridworld.objectives import AnyPolicy


def routes_text(policy: AnyPolicy) -> str:
    """The routes on a grid, or the joint action in each state of a general game."""
    return format_routes(policy) if isinstance(policy, Policy) else format_actions(policy)
