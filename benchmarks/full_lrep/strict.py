"""Every kick that the paper does not reward is penalised."""

import numba


@numba.njit
def verdict(player, kick):
    return 1.0 if kick.reward > 0 else -1.0
