"""rcssserver 19's game, compiled. Its three calls are `apply_command`, `step_world`, `fill_percept`."""

from octokick.sim.actions import apply_command
from octokick.sim.result import get_result
from octokick.sim.senses import fill_percept
from octokick.sim.setup import check_modelled, create_world
from octokick.sim.stepping import step_world
from octokick.sim.world import World

RULES_VERSION = 2
"""Raised when the game behaves differently, so that results say which one they had."""

__all__ = [
    "RULES_VERSION",
    "World",
    "apply_command",
    "check_modelled",
    "create_world",
    "fill_percept",
    "get_result",
    "step_world",
]
