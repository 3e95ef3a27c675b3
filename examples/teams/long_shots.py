"""The champion with another shot rule: from inside 25 m, it shoots at the far post whenever that might score."""

from numba import njit

from octokick import kit

SETTINGS = {"learner": "champion", "chooser": "best-corner"}


@njit
def generate_options(player, options, option_count):
    if kit.length(kit.GOAL - player.ball.position) > 25:
        return option_count
    far_post = kit.GOAL + (-6j if player.ball.position.imag > 0 else 6j)
    return kit.add_shot(player, options, option_count, far_post)


@njit
def evaluate_option(player, option):
    if option.kind == kit.SHOT and option.success_probability > 0.05:
        return option.value + 0.3
    return option.value
