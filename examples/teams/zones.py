"""A custom state: the best corner, in each third of the pitch. The built-in `lrep` learns over all 24."""

from numba import njit

STATES = 24
SETTINGS = {"learner": "lrep", "formation": "4-4-2"}


@njit
def state(player, kick):
    x = kick.position.real
    third = 0 if x < -17.5 else 1 if x < 17.5 else 2
    return 8 * third + kick.state
