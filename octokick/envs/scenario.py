"""The keyword arguments of `KickEnv` and `CommandEnv`."""

from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from octokick.core.errors import OctokickError
from octokick.core.files import Model, validate_model
from octokick.formations.model import X, Y
from octokick.game.pitch import TEAM_SIZE
from octokick.team.loading import TeamLike, load_team, prepare_team
from octokick.team.model import Team, require_own_team
from octokick.team.settings import ShirtNumber

ShirtNumbers = Annotated[tuple[ShirtNumber, ...], Field(min_length=1)]
_ALL_NUMBERS = tuple(range(1, TEAM_SIZE + 1))


class Scenario(Model):
    """Our team is left, and attacks +x."""

    players: ShirtNumbers = _ALL_NUMBERS
    opponents: ShirtNumbers = _ALL_NUMBERS
    ball: tuple[X, Y] | None = None
    """With this or any player's position given, the episode starts from there in open play, not with a kick-off."""
    places: dict[ShirtNumber, tuple[X, Y]] = {}
    opponent_places: dict[ShirtNumber, tuple[X, Y]] = {}
    cycles: Annotated[int, Field(ge=1)] | None = None
    until_goal: bool = False
    settings: dict[str, Any] = {}

    @model_validator(mode="after")
    def _validate_positions(self) -> Self:
        if self.places.keys() - self.players or self.opponent_places.keys() - self.opponents:
            raise ValueError("a position is given for a player who is not on the pitch")
        return self

    @property
    def has_positions(self) -> bool:
        return bool(self.ball or self.places or self.opponent_places)

    @property
    def positions(self) -> dict[int, complex]:
        """By the players' indices in the world."""
        sides = enumerate([self.places, self.opponent_places])
        return {side * TEAM_SIZE + n - 1: complex(*position) for side, given in sides for n, position in given.items()}


def validate_scenario(keys: dict[str, Any]) -> Scenario:
    return validate_model(Scenario, keys, "The scenario")


def load_with_players(entry: TeamLike, numbers: tuple[int, ...]) -> Team:
    team = prepare_team(require_own_team(load_team(entry), "play in an environment"))
    absent = tuple(sorted(set(_ALL_NUMBERS).difference(numbers).union(team.settings.absent)))
    if len(absent) == TEAM_SIZE:
        raise OctokickError(f"The scenario's players {numbers} are all absent from {team.label}.")
    return replace(team, settings=team.settings.model_copy(update={"absent": absent}))


def list_present_numbers(team: Team) -> list[int]:
    return [number for number in _ALL_NUMBERS if number not in team.settings.absent]
