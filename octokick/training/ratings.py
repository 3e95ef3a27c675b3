"""The rating curve of a training run, and its result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from octokick.core.structs import Array
from octokick.report.directory import write_generated, write_generated_text
from octokick.report.figures import create_figure, draw_band, render_figure
from octokick.report.intervals import Estimate, estimate

CURVE_FILES = "rating.png", "rating.csv"
type OnRating = Callable[[int, Estimate], None]
"""Receives a round's number, from 1, and its rating."""


@dataclass(frozen=True)
class TrainingResult:
    """Every estimate is a goal difference per game. The last three are from fresh seeds that both teams share."""

    saved: Path
    curve: Path
    ratings: list[Estimate]
    before: Estimate
    after: Estimate
    gain: Estimate
    changes: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Each tuned number, before and after."""


class RatingCurve:
    """It is written again after each round."""

    def __init__(self, directory: Path, round_name: str, on_rating: OnRating) -> None:
        self._directory, self._round_name, self._on_rating = directory, round_name, on_rating
        self._ratings: list[Estimate] = []

    def add_round(self, goal_differences: Array) -> None:
        self._ratings.append(estimate(goal_differences))
        self._on_rating(len(self._ratings), self._ratings[-1])
        rows = [f"{number},{each.mean},{each.low},{each.high}\n" for number, each in enumerate(self._ratings, 1)]
        write_generated_text(self._directory, CURVE_FILES[1], f"{self._round_name},mean,low,high\n{''.join(rows)}")

    def draw_figure(self) -> Path:
        figure, (panel,) = create_figure()
        columns = np.array([(each.mean, each.low, each.high) for each in self._ratings]).T
        draw_band(panel, np.arange(1, len(self._ratings) + 1), Estimate(*columns), marker=".")
        panel.set(xlabel=self._round_name.capitalize(), ylabel="Goal difference per game, with its 95% interval")
        panel.locator_params(axis="x", integer=True)
        with write_generated(self._directory, CURVE_FILES[0]) as path:
            render_figure(figure, path, "png", dpi=120)
        return self._directory / CURVE_FILES[0]

    def create_result(self, saved: Path, confirmation: Sequence[Array]) -> TrainingResult:
        """`confirmation` has the goal differences of the given team and of the trained one."""
        before, after = confirmation
        gain = estimate(after - before)
        return TrainingResult(saved, self.draw_figure(), self._ratings, estimate(before), estimate(after), gain)
