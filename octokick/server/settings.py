"""Which of rcssserver's parameters the server supports."""

import re
from collections.abc import Mapping

from octokick import sim
from octokick.core.errors import OctokickError
from octokick.game.parameters import ParameterValue

# The parameters that the server applies itself, with the range of each numeric one.
_RANGES = {
    r".*port": (1, 65535),
    r"(connect|game_over)_wait|subs_max|freeform_send_period|clang_(mess_delay|win_size|\w+_win)": (0, 10**9),
    r"keepaway_start|say_coach_cnt_max": (-1, 10**9),
    r"freeform_wait_period": (1, 10**9),
    r"say_coach_msg_size": (1, 8000),
    r"(game|text)_log_compression": (0, 9),
    r"game_log_version": (4, 6),
    r"simulator_step|synch_offset": (10, 10_000),
    r"send_step": (40, 10_000),
    r"slow_down_factor": (1, 1000),
    r"(auto|synch)_mode|coach|coach_w_referee|fullstate_.|team_._start|log_date_format": None,
    r"(game|text|keepaway)_log(ging|_dir|_dated|_fixed|_fixed_name)": None,
}


def check_served(settings: Mapping[str, ParameterValue]) -> None:
    """Refuse a change that neither the server nor the simulator would apply."""
    for name, value in settings.items():
        pattern = next((pattern for pattern in _RANGES if re.fullmatch(pattern, name)), None)
        if pattern is None:
            sim.check_modelled({name: value})
        elif (limits := _RANGES[pattern]) and not limits[0] <= float(value) <= limits[1]:
            raise OctokickError(f"{name}={value}: the value must lie between {limits[0]} and {limits[1]}.")
        elif "\0" in str(value):
            raise OctokickError(f"{name}={value!r}: the value must not contain a NUL.")
