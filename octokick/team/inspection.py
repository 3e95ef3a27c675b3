"""The result of `inspect`."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class LearnedState:
    """One player's automaton for one state.

    TPOT-RL has `values` instead of `probabilities`, and no entropy. So has the generalised automaton, whose rows are
    features and whose values are weights.
    """

    player: int
    state: int
    state_name: str
    visits: int
    """The count of updates in this state."""
    entropy: float | None
    """In bits: 3 for eight equal actions, and 0 for a settled choice."""
    favourite: int | None
    """The action of most weight, unless several tie."""
    probabilities: list[float] | None
    values: list[float] | None

    @property
    def weights(self) -> list[float]:
        return self.probabilities or self.values or []


@dataclass(frozen=True)
class Inspection:
    name: str
    learner: str
    games: int
    actions: tuple[str, ...]
    states: list[LearnedState]
    picture: Path | None

    @property
    def title(self) -> str:
        return f"{self.name}: {self.learner} after {self.games} game{'s' * (self.games != 1)}"
