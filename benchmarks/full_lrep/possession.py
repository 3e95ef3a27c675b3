"""Every kick is judged, by who reached it."""

import numba


@numba.njit
def verdict(player, kick):
    return float(kick.reached_by)
