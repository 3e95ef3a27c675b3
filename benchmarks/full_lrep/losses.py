"""Every lost ball is penalised, whichever way it went."""

import numba


@numba.njit
def verdict(player, kick):
    return -1.0 if kick.reached_by < 0 else kick.reward
