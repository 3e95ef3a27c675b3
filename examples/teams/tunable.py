"""An untuned team for `octokick tune`: it weighs progress, safety and shots by three declared parameters."""

import numba

from octokick import kit

PARAMETERS = {"safety": (8.0, 0.0, 12.0), "shot_bonus": (0.0, 0.0, 30.0), "centre_pull": (0.0, 0.0, 1.5)}
SAFETY, SHOT_BONUS, CENTRE_PULL = range(3)


@numba.njit
def evaluate_option(player, option):
    if not kit.in_open_play(player):
        return option.value
    weights, course = player.parameters, option.target - player.ball.position
    progress = course.real - weights[CENTRE_PULL] * (abs(option.target.imag) - abs(player.ball.position.imag))
    return progress + weights[SAFETY] * option.success_probability + weights[SHOT_BONUS] * (option.kind == kit.SHOT)
