"""rcssserver's parameters under their own names, and the records that compiled code reads them from."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files

from octokick.core.structs import Array, Struct
from octokick.game.rules import Rules

type ParameterValue = bool | int | float | str

_TABLES = tomllib.loads(files(__package__).joinpath("defaults.toml").read_text(encoding="utf-8"))
SERVER_DEFAULTS: dict[str, ParameterValue] = Rules.defaults | _TABLES["server"]["other"]
PLAYER_DEFAULTS: dict[str, ParameterValue] = _TABLES["player"]["modelled"] | _TABLES["player"]["other"]
DEFAULTS = SERVER_DEFAULTS | PLAYER_DEFAULTS
MODELLED = frozenset(Rules.defaults | _TABLES["player"]["modelled"])

CYCLES_PER_SECOND = 10
PLAYER_TYPE_COUNT = 18


class PlayerType(Struct):
    player_speed_max: float
    stamina_inc_max: float
    player_decay: float
    inertia_moment: float
    dash_power_rate: float
    player_size: float
    kickable_margin: float
    kick_rand: float
    extra_stamina: float
    effort_max: float
    effort_min: float
    kick_power_rate: float
    foul_detect_probability: float
    catchable_area_l_stretch: float


def fill_record(target: Struct | Array, values: Mapping[str, ParameterValue]) -> None:
    """Copy the values that `target` has fields for."""
    for name in values.keys() & set(target.dtype.names or ()):
        target[name] = values[name]


def get_default_type(parameters: Mapping[str, ParameterValue]) -> dict[str, float]:
    """Player type 0."""
    values = {**parameters, "effort_max": parameters["effort_init"], "catchable_area_l_stretch": 1.0}
    return {name: float(values[name]) for name in PlayerType.dtype.names or ()}
