"""The champion with a set play, in plain Python: at our corner, number 7 comes short and gets the ball."""

from octokick import kit

SETTINGS = {"learner": "champion"}
RECEIVER = 7


def get_short_position(player):
    return complex(45, 27 if player.ball.position.imag > 0 else -27)


def is_our_corner(player):
    return player.mode == kit.CORNER_KICK and kit.get_awarded_team(player) == kit.OURS


def get_target_position(player, default_position):
    if is_our_corner(player) and player.percept.number == RECEIVER:
        return get_short_position(player)
    return default_position


def generate_options(player, options, option_count):
    if is_our_corner(player) and player.percept.number != RECEIVER:
        return kit.add_pass(player, options, 0, get_short_position(player))  # A count of 0 drops the built-in options.
    return option_count
