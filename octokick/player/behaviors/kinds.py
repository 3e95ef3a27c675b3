"""What a behavior leaves for the rest of the cycle."""

DONE = 0
"""Its body command, if any, is issued."""
PLAY_BALL = 1
"""Generate, evaluate and select an option."""
TAKE_POSITION = 2
"""Move to the target position."""
