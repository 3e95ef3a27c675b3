"""One game: what is requested, and its result."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from octokick.core.structs import Vector
from octokick.game.parameters import ParameterValue
from octokick.logs.statistics import TeamStatistics
from octokick.player.records import Player
from octokick.team.model import AnyTeam

if TYPE_CHECKING:  # `dataclass` would resolve a lazy import.
    from octokick.logs.replay.live import LiveView

EMBEDDED, RCSSSERVER = SERVERS = "embedded", "rcssserver"


@dataclass(frozen=True)
class Fixture:
    teams: tuple[AnyTeam, AnyTeam]
    """First, second."""
    seed: int
    swapped: bool = False
    """The first team plays on the right."""
    frozen: bool = False
    server: str = EMBEDDED
    settings: Mapping[str, ParameterValue] = field(default_factory=dict)
    logs: Path | None = None
    """The directory for the game's logs, and the prefix of their names."""
    beliefs: bool = False
    """The logs include our players' beliefs and options."""
    live_view: LiveView | None = None

    @property
    def sides(self) -> tuple[AnyTeam, AnyTeam]:
        """Left and right, with different names."""
        first, second = self.teams
        if first.name == second.name:
            second = second.rename(second.name[:13] + ("-3" if second.name.endswith("-2") else "-2"))
        return (second, first) if self.swapped else (first, second)


@dataclass(frozen=True)
class Verdicts:
    """For each player, how many kicks its learner selected, and how many of them it judged each way."""

    kicks: list[int]
    rewards: list[int]
    penalties: list[int]

    @classmethod
    def count_verdicts(cls, players: Vector[Player]) -> Self:
        return cls(*(players["kick_log"][name].tolist() for name in ("count", "reward_count", "penalty_count")))


@dataclass(frozen=True)
class Game:
    """Pairs list the first team, then the second. A game that is not `valid` has a `reason`."""

    seed: int
    goals: tuple[int, int] = (0, 0)
    cycles: int = 0
    valid: bool = True
    reason: str = ""
    swapped: bool = False
    statistics: tuple[TeamStatistics, TeamStatistics] | None = None
    verdicts: tuple[Verdicts | None, Verdicts | None] = (None, None)
    log: str | None = None
    shoot_out: tuple[int, int] | None = None
    winner: int | None = None
    """The index of the team that won, by goals, shoot-out or forfeit; None for a draw or a failed game."""
    forfeit: int | None = None
    """The index of the team whose fault ended the game. `goals` then holds the forfeit score."""
    is_input_error: bool = False
    """The forfeit is because that team's code raised, or the team did not start."""

    @property
    def is_counted(self) -> bool:
        """Whether it counts in scores and standings. Only a `valid` game counts in other statistics."""
        return self.valid or self.forfeit is not None
