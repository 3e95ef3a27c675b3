"""Checking the parameter changes that users ask for."""

import math
import re
from collections.abc import Iterable, Mapping

from pydantic import TypeAdapter, ValidationError

from octokick.core.errors import OctokickError, format_suggestion
from octokick.game.command import MAX_SPEECH_LENGTH
from octokick.game.parameters import DEFAULTS, MODELLED, PLAYER_DEFAULTS, ParameterValue

PLAIN_MATCH: dict[str, ParameterValue] = {"nr_extra_halfs": 0, "penalty_shoot_outs": False}

_MAX_VALUE = 1e6
# The first pattern that matches a modelled parameter gives its lowest and highest value.
_RANGES = (
    (r"random_seed", -1, 2**31 - 1),
    (r"stamina_capacity", -1, 1e9),
    (r"goalie_max_moves", -1, _MAX_VALUE),
    (r".*_delta_.*", -_MAX_VALUE, _MAX_VALUE),
    (r"min.*", -180, 0),
    (r"(ball|player)_decay", 0.01, 0.99),
    (r".*(probability|_thr|_rand|_dash_rate)|recover_min|quantize_step.*", 0, 1),
    (r"say_msg_size", 0, MAX_SPEECH_LENGTH),
    (r"nr_(normal|extra)_halfs", 0, 100),
    (r"half_time", -1, 100_000),
    (r"pen_dist_x", 1, 52),
    (r"visible_angle", 1, 360),
    (r"goal_width", 1, 60),
    (r"(ball|player)_size|kickable_margin|.*_(speed|accel)_max|tackle_width", 0.001, 10),
    (r".*power_rate|maxpower|max_dash_power|stamina_max|effort_(init|min)", 0.0001, _MAX_VALUE),
    (r".*", 0, _MAX_VALUE),
)


def parse_settings(assignments: Iterable[str]) -> dict[str, ParameterValue]:
    """`NAME=VALUE` texts as checked settings."""
    pairs = [text.partition("=") for text in assignments]
    for name, equals, _ in pairs:
        if not equals:
            raise OctokickError(f"A setting is written NAME=VALUE, not {name!r}.")
    return validate_settings({name.strip(): value.strip() for name, _, value in pairs})


def validate_settings(settings: Mapping[str, ParameterValue]) -> dict[str, ParameterValue]:
    """Settings under their bare names, each of the right type and in range."""
    checked = {}
    for written, value in settings.items():
        name = written.rpartition("::")[2]
        if name not in DEFAULTS:
            raise OctokickError(f"rcssserver has no parameter {written!r}.{format_suggestion(name, DEFAULTS)}")
        if written not in (name, qualify_name(name)):
            raise OctokickError(f"rcssserver has no parameter {written!r}. Did you mean {qualify_name(name)!r}?")
        checked[name] = _validate_value(name, value)
    return checked


def qualify_name(name: str) -> str:
    """The name as rcssserver's command line has it."""
    return f"{'player' if name in PLAYER_DEFAULTS else 'server'}::{name}"


def _validate_value(name: str, written: ParameterValue) -> ParameterValue:
    if isinstance(written, str) and isinstance(DEFAULTS[name], str):
        return written  # pydantic refuses a file name that is not UTF-8.
    try:
        value: ParameterValue = TypeAdapter(type(DEFAULTS[name])).validate_python(written)
    except ValidationError as error:
        raise OctokickError(f"{name}={written}: {error.errors()[0]['msg']}.") from error
    if isinstance(value, float) and not math.isfinite(value):
        raise OctokickError(f"{name}={written}: the value must be a finite number.")
    if name in MODELLED:
        low, high = next(limits for pattern, *limits in _RANGES if re.fullmatch(pattern, name))
        if not low <= float(value) <= high:
            raise OctokickError(f"{name}={written}: the value must lie between {low:g} and {high:g}.")
    if name == "half_time" and value == 0:
        raise OctokickError("half_time=0: the value must be at least 1, or -1 for no end.")
    return value
