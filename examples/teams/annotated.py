"""The champion, with notes for the replay. Record them with `match --out DIR --beliefs`, or see them with `--watch`."""

from numba import njit

from octokick import kit

SETTINGS = {"learner": "champion"}


@njit
def get_target_position(player, default_position):
    offside_x = kit.offside_line(player)
    kit.draw_line(player, complex(offside_x, -kit.HALF_WIDTH), complex(offside_x, kit.HALF_WIDTH))
    kit.draw_text(player, complex(offside_x, -30), "offside line")
    kit.draw_circle(player, default_position, 3.0)
    kit.log_text(player, "metres onside:", offside_x - player.me.position.real)
    return default_position
