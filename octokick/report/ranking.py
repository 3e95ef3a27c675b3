"""The answer that opens a report: which entry did best, by how much, and whether that is decided."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from octokick.core.structs import Array
from octokick.report.curves import TRUNCATION_NOTE
from octokick.report.effects import FactorialSample
from octokick.report.factors import Level, Levels
from octokick.report.figures import create_column_figure, escape_text, wrap_label
from octokick.report.intervals import UNBOUNDED, Bounds, Estimate, average_known, estimate
from octokick.report.page import Answer, Picture
from octokick.report.significance import Comparison, compare_differences
from octokick.report.tables import Table

_TIE_DECIMALS, _MAX_NAMED_TIES = 9, 3
_MAX_PLOTTED_ENTRIES, _LABEL_CHARACTERS = 32, 22
_ROW_INCHES, _MARGIN_INCHES, _EXTRA_LINE_HEIGHT = 0.19, 0.95, 0.7
_BEST, _UNDECIDED, _BEHIND, _MISSING = "best", "undecided", "behind", "no result"
_MARKERS = {
    _BEST: ("best", "D", "#08519c"),
    _UNDECIDED: ("behind (undecided)", "o", "#6baed6"),
    _BEHIND: ("behind (decided)", "s", "white"),
}


@dataclass(frozen=True)
class Contest:
    """Each entry has a name and one value for each repeat; NaN is missing."""

    measure: str
    """With its unit, as in "points per game"."""
    entries: Sequence[tuple[str, Array]]
    unit: str
    """What a repeat consists of: "games" or "runs"."""
    units_per_repeat: int
    scope: str = ""
    """Where the values come from, as in "averaged over 3 levels of opponent"."""
    bounds: Bounds = UNBOUNDED
    is_lower_better: bool = False
    value_format: str = ""
    """How a sentence gives a value, as in "a mean regret of {}". By default the measure follows the value."""

    repeat_noun: str = "repeats"
    """What follows "3 more" in a count of repeats."""

    def format_value(self, number: str) -> str:
        return self.value_format.format(number) if self.value_format else f"{number} {self.measure}"


@dataclass(frozen=True)
class _Standing:
    rank: int | None
    name: str
    value: Estimate
    deficit: Comparison | None = None
    """How far it is behind the first entry. None for that entry, and for one without a result."""

    @property
    def verdict(self) -> str:
        if self.rank in (None, 1):
            return _BEST if self.rank else _MISSING
        return _BEHIND if self.deficit and self.deficit.sign > 0 else _UNDECIDED


def average_other_factors(sample: FactorialSample, factors: Sequence[str]) -> list[tuple[Levels, Array]]:
    """For each combination of `factors`, each repeat's mean over its conditions; NaN if it lacks one of them."""
    groups: dict[tuple[Level, ...], list[Array]] = {}
    for levels, values in zip(sample.levels, sample.values, strict=True):
        groups.setdefault(tuple(levels[factor] for factor in factors), []).append(values)
    return [(dict(zip(factors, key, strict=True)), np.mean(rows, axis=0)) for key, rows in groups.items()]


def describe_averaging(sample: FactorialSample, factors: Sequence[str]) -> str:
    others = [f"{len(levels)} levels of {name}" for name, levels in sample.get_factors().items() if name not in factors]
    return f"averaged over {' and '.join(others)}" if others else ""


def create_answer(contest: Contest, details: Sequence[str]) -> Answer:
    """`details` are sentences that follow the verdict, such as the count of failures."""
    standings = _rank_entries(contest)
    ranked = [standing for standing in standings if standing.rank]
    sentences = [_describe_decision(contest, ranked), contest.scope and f"The results are {contest.scope}.", *details]
    table = _tabulate_standings(contest, standings)
    return Answer(_describe_best(contest, ranked), list(filter(None, sentences)), _plot_ranking(contest, ranked), table)


def format_count(count: int, plural_noun: str) -> str:
    return f"{count:,} {plural_noun.removesuffix('s') if count == 1 else plural_noun}"


def _rank_entries(contest: Contest) -> list[_Standing]:
    """The first entry is selected after seeing the data, so Holm's correction covers every pair of entries."""
    sign = -1 if contest.is_lower_better else 1
    scores = [round(sign * float(average_known(values)), _TIE_DECIMALS) for _, values in contest.entries]
    order = sorted((index for index, score in enumerate(scores) if not math.isnan(score)), key=lambda i: -scores[i])
    differences = [sign * (contest.entries[order[0]][1] - contest.entries[index][1]) for index in order[1:]]
    deficits = dict(zip(order[1:], compare_differences(differences, math.comb(len(order), 2)), strict=True))
    standings = []
    for index in [*order, *(index for index, score in enumerate(scores) if math.isnan(score))]:
        name, values = contest.entries[index]
        rank = None if math.isnan(scores[index]) else 1 + sum(score > scores[index] for score in scores)
        standings.append(_Standing(rank, name, estimate(values, contest.bounds), deficits.get(index)))
    return standings


def _format_number(value: float) -> str:
    """Two decimals; none for a large value, and more for one that would otherwise read as 0."""
    value = round(value, _TIE_DECIMALS)
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1g}" if 0 < abs(value) < 0.01 else f"{value:z.2f}"


def _describe_best(contest: Contest, ranked: Sequence[_Standing]) -> str:
    if not ranked:
        return "There is no result to rank."
    best, value = ranked[0], _format_number(ranked[0].value.mean)
    if len(ranked) == 1:
        return f'"{best.name}" has {contest.format_value(value)}, and there is no other result to compare.'
    names = [f'"{standing.name}"' for standing in ranked if standing.rank == 1]
    if len(names) > _MAX_NAMED_TIES:
        names[_MAX_NAMED_TIES - 1 :] = [f"{len(names) - _MAX_NAMED_TIES + 1} others"]
    if len(names) > 1:
        return f"{', '.join(names[:-1])} and {names[-1]} tie for first, with {contest.format_value(value)}."
    margin = _format_number(abs(best.value.mean - ranked[1].value.mean))
    direction = "less" if contest.is_lower_better else "more"
    comparison = f'{margin} {direction} than "{ranked[1].name}"'
    return f'"{best.name}" did best, with {contest.format_value(value)}, which is {comparison}.'


def _describe_decision(contest: Contest, ranked: Sequence[_Standing]) -> str:
    deficits = [standing.deficit for standing in ranked if standing.deficit]
    open_deficits = [each.deficit for each in ranked if each.deficit and each.verdict != _BEHIND]
    if not deficits:
        return ""
    if not open_deficits:
        p_value = max(deficit.p_value for deficit in deficits)
        p_text = "p < 0.001" if p_value < 0.001 else f"p = {p_value}"
        scope = f" over each of the {len(deficits)} others" * (len(deficits) > 1)
        return f"This is decided: its lead{scope} is significant after Holm's correction ({p_text})."
    if all(math.isnan(deficit.p_value) for deficit in deficits):
        return "This is not decided: a test needs at least two complete repeats."
    text = "This is not decided: its lead is not significant after Holm's correction."
    if ranked[1].rank == 1:
        text = "This is not decided."
    if behind_count := len(deficits) - len(open_deficits):
        share = f"{behind_count} of the {len(deficits)} others"
        text = f"This is not decided: after Holm's correction, only {share} can be ruled out."
    if ranked[1].rank == 1 or not all(deficit.additional_repeats for deficit in open_deficits):
        return f"{text} With no difference so far, the number of {contest.unit} that would decide it is unknown."
    repeat_count = max(deficit.additional_repeats or 0 for deficit in open_deficits)
    unit_count = repeat_count * contest.units_per_repeat
    rounded_count = format_count(round(unit_count, 2 - len(str(unit_count))), f"more {contest.unit}")
    repeats = f" ({format_count(repeat_count, f'more {contest.repeat_noun}')})" * (contest.units_per_repeat > 1)
    return f"{text} About {rounded_count}{repeats} would decide it, if the differences hold."


def _tabulate_standings(contest: Contest, standings: Sequence[_Standing]) -> Table:
    rows = []
    for each in standings:
        difference, p_value, repeats = vars(each.deficit).values() if each.deficit else (None, None, None)
        cells = [difference, p_value, each.verdict, repeats and repeats * contest.units_per_repeat]
        rows.append([each.rank, each.name, each.value, *cells])
    headings = ["rank", "name", "mean", "behind the best", "p", "verdict", f"more {contest.unit} needed"]
    labels = {"mean": f"Mean ({contest.measure})", "behind the best": f"Behind the best ({contest.measure})"}
    note = (
        "Each row is compared with the first, repeat by repeat, and the correction covers every pair of rows. "
        f"The last column counts the {contest.unit} of whole repeats."
    )
    return Table("ranking", "The ranking in numbers", headings, rows, labels=labels, note=note)


def _plot_ranking(contest: Contest, ranked: Sequence[_Standing]) -> Picture:
    drawn = ranked[:_MAX_PLOTTED_ENTRIES]
    labels = [wrap_label(standing.name, _LABEL_CHARACTERS) for standing in drawn]
    heights = np.array([1 + label.count("\n") * _EXTRA_LINE_HEIGHT for label in labels])
    rows, total_height = np.cumsum(heights) - heights / 2 - 0.5, max(heights.sum(), 1)
    with create_column_figure(1, _ROW_INCHES * max(total_height, 3) + _MARGIN_INCHES) as (figure, (panel,)):
        for verdict, (label, marker, color) in _MARKERS.items():
            if indices := [index for index, each in enumerate(drawn) if each.verdict == verdict]:
                x, y = [drawn[index].value.mean for index in indices], rows[indices]
                panel.plot(x, y, marker, color=color, markeredgecolor="black", markersize=5, label=label, clip_on=False)
        values = [standing.value for standing in drawn]
        panel.hlines(rows, [each.low for each in values], [each.high for each in values], color="#444", zorder=1.9)
        panel.set_yticks(rows, labels)
        panel.set_ylim(total_height - 0.5, -0.5)
        panel.locator_params("x", nbins=5)
        value_axis = panel.secondary_yaxis("right", (np.positive, np.positive))  # The default cannot be pickled.
        value_axis.set_yticks(rows, [_format_number(value.mean) for value in values])
        value_axis.tick_params(length=0, pad=6)
        value_axis.spines["right"].set_visible(False)
        direction = "lower" if contest.is_lower_better else "higher"
        panel.set_xlabel(f"{textwrap.fill(escape_text(contest.measure), 30)}\n({direction} is better)")
        if drawn:
            figure.legend(loc="outside lower center", ncols=3, frameon=False, columnspacing=0.6, handletextpad=0)
    caption = f"Ranked by {contest.measure}. Lines are 95% intervals."
    data = Table("ranking", caption, ["name", contest.measure], [[each.name, each.value] for each in ranked])
    return Picture("ranking", caption + TRUNCATION_NOTE * (len(drawn) < len(ranked)), figure, data)
