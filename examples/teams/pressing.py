"""The champion with a pressing scheme: in the opponents' half, every player near their ball closes it down."""

from numba import njit

from octokick import kit

SETTINGS = {"learner": "champion"}


@njit
def get_target_position(player, default_position):
    table = kit.get_intercept_table(player)
    is_their_ball = table.opponent_cycles < min(table.own_cycles, table.mate_cycles)
    is_near = kit.length(table.position - player.me.position) < 15
    if kit.in_open_play(player) and is_their_ball and is_near and table.position.real > 0:
        return table.position
    return default_position
