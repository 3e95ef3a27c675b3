"""One environment's state, apart from its players' records."""

from typing import Annotated

from octokick.core.structs import Struct, Vector
from octokick.game.pitch import PLAYER_COUNT
from octokick.sim.world import World

OUTCOMES = (
    "running", "terminal", "left_goal", "right_goal", "capture", "out", "left_offence", "right_offence", "full_time",
    "timeout",
)  # fmt: skip
RUNNING, TERMINAL, LEFT_GOAL, RIGHT_GOAL, CAPTURE, OUT, LEFT_OFFENCE, RIGHT_OFFENCE, FULL_TIME, TIMEOUT = range(10)

REWARD_PARTS = ("task", "goal", "ball_advance", "possession", "ball_approach")
TASK_PART, GOAL_PART, ADVANCE_PART, POSSESSION_PART, APPROACH_PART = range(5)

OVER, WAIT, RESET, BEGIN, RECORD, SENSE, ACT, STEP, JUDGE = range(9)
"""The phases of the loop. An episode rests in the first two between calls."""


class Episode(Struct):
    cycle: int  # Cycles in which the clock ran.
    outcome: int
    goals: int  # In the last cycle: 1 for the left team, -1 for the right.
    touching_side: int  # Of the last player who touched the ball.
    task_state: Annotated[Vector[float], 8]  # For a user's task. It is zero at each reset.
    phase: int
    next_row: int  # In the roster.
    has_actions: bool  # The agents give this cycle's commands.
    initialized_rows: int  # A bit for each player record that has been reset.
    masked_rows: int
    start_call_total: int
    goal_difference: int
    previous_ball: complex
    was_in_play: bool
    player_count: int  # The left team's.
    reward_parts: Annotated[Vector[float], APPROACH_PART]  # The left team's, since the last actions.
    action_masks: Annotated[Vector[int], PLAYER_COUNT]  # By row: a bit for each available action, or 0 for no decision.
    ball_distances: Annotated[Vector[float], PLAYER_COUNT]
    world: World
    kick_off_positions: Annotated[Vector[complex], PLAYER_COUNT]
