"""The full range of responses (an S-model): metres gained, less five for a lost ball."""

import numba


@numba.njit
def verdict(player, kick):
    return min(max((kick.gain - 5.0 * (kick.reached_by < 0)) / 10.0, -1.0), 1.0)
