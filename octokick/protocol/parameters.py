"""Formatting and parsing `server_param`, `player_param` and `player_type`."""

import math
import re
from collections.abc import Iterable, Mapping

from octokick.core.outputs import format_path
from octokick.core.structs import Array
from octokick.game.parameters import CYCLES_PER_SECOND, PLAYER_DEFAULTS, SERVER_DEFAULTS, ParameterValue
from octokick.game.percept import FULL_DETAIL_DISTANCE, MAX_SIGHT_DISTANCE, NO_DETAIL_DISTANCE
from octokick.protocol import versions

_NUMBER = r"-?\d{1,12}(?:\.\d*)?(?:e[-+]?\d\d?)?"
_PARAMETER = re.compile(rf'\((\w+) (?:"([^"]*)"|({_NUMBER}))\)')
_MAX_DISTANCE = round(MAX_SIGHT_DISTANCE, 3)
_SIGHT_RANGES = {
    "unum_far_length": FULL_DETAIL_DISTANCE,
    "unum_too_far_length": NO_DETAIL_DISTANCE,
    "team_far_length": _MAX_DISTANCE,
    "team_too_far_length": _MAX_DISTANCE,
    "player_max_observation_length": _MAX_DISTANCE,
    "ball_vel_far_length": FULL_DETAIL_DISTANCE,
    "ball_vel_too_far_length": NO_DETAIL_DISTANCE,
    "ball_max_observation_length": _MAX_DISTANCE,
    "flag_chg_far_length": FULL_DETAIL_DISTANCE,
    "flag_chg_too_far_length": NO_DETAIL_DISTANCE,
    "flag_max_observation_length": _MAX_DISTANCE,
}


def parse_parameters(message: str) -> dict[str, ParameterValue]:
    """The values in `server_param`, `player_param` or `player_type`."""
    return {name: float(number) if number else text for name, text, number in _PARAMETER.findall(message)}


def format_parameter_messages(
    parameters: Mapping[str, ParameterValue], types: Array, version: int = versions.LATEST
) -> list[str]:
    """`server_param`, `player_param` and each `player_type`, for a client of that protocol version."""
    messages = []
    for kind, names in (("server_param", SERVER_DEFAULTS), ("player_param", PLAYER_DEFAULTS)):
        if version >= versions.NAMED_PARAMETERS:
            values = [(name, parameters[name]) for name in sorted(names)]
            messages.append(_format_message(kind, values, versions.PARAMETER_VERSIONS, version))
        else:
            derived = _add_derived_parameters(parameters)
            values = [(name, derived[name]) for name in versions.POSITIONAL_PARAMETERS[kind].split()]
            messages.append(_format_message(kind, values, {}, version))
    vision = [*_SIGHT_RANGES.items(), *((name, parameters[name]) for name in versions.NOISE_RATES.split())]
    for type_id, player_type in enumerate(types):
        values = [("id", type_id), *zip(player_type.dtype.names, player_type.item(), strict=True), *vision]
        messages.append(_format_message("player_type", values, versions.TYPE_FIELD_VERSIONS, version))
    return messages


def _format_message(
    kind: str, values: Iterable[tuple[str, ParameterValue]], first_versions: Mapping[str, int], version: int
) -> str:
    fields = [(name, _format_value(value)) for name, value in values if first_versions.get(name, 0) <= version]
    if version < versions.NAMED_PARAMETERS:
        return f"({kind} {' '.join(text for _, text in fields)})"
    return f"({kind} {''.join(f'({name} {text})' for name, text in fields)})"


def _format_value(value: ParameterValue) -> str:
    """A string may be a path in any encoding, and must not break a log's line."""
    return f'"{" ".join(format_path(value).splitlines())}"' if isinstance(value, str) else f"{value:.10g}"


def _add_derived_parameters(parameters: Mapping[str, ParameterValue]) -> dict[str, ParameterValue]:
    steps = ["simulator_step", "send_step", "recv_step", "sense_body_step", "send_vi_step"]
    steps += ["synch_offset"] if parameters["synch_mode"] else []
    return dict(parameters) | {
        "control_radius_width": float(parameters["control_radius"]) - float(parameters["player_size"]),
        "kickable_area": sum(float(parameters[name]) for name in ("player_size", "kickable_margin", "ball_size")),
        "half_time_cycles": int(parameters["half_time"]) * CYCLES_PER_SECOND,
        "lcm_step": math.lcm(*(int(parameters[name]) for name in steps)),
        "unused": -1,
    }
