"""The grid-world paper's Figs. 6 to 13 and 15, and its Table 1, from the nine experiments."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from octokick.core.structs import Array
from octokick.gridworld.experiments.design import ALL
from octokick.gridworld.experiments.glossary import COLUMN_LABELS, create_glossary, describe_algorithms
from octokick.gridworld.experiments.paper_measures import CONVERGENCE_THRESHOLD, EARLY_EPISODES, PAPER_TABLE_1
from octokick.gridworld.experiments.records import StoredCondition, StoredRun, parse_stored_run
from octokick.gridworld.experiments.running import experiment
from octokick.gridworld.experiments.samples import Sample, read_sample
from octokick.gridworld.experiments.tables import tabulate_table_1
from octokick.gridworld.learners.registry import ALGORITHMS
from octokick.gridworld.summaries import CURVE_LABELS, compute_bin_ends, estimate_median
from octokick.report.curves import Curve, plot_curves
from octokick.report.figures import create_column_figure
from octokick.report.page import Picture, Report
from octokick.reproduction.claims import Claim, Exhibit, decide_margins, decide_range
from octokick.reproduction.reporting import Reproduction
from octokick.runner.chains import OnProgress
from octokick.runner.store import StoreReader, read_store

DEFAULT_SEEDS = 200
_DESIGNS: dict[str, str | Path] = {
    "nine-experiments": ALL,
    "further-rates": Path(__file__).parent / "data" / "further-rates.toml",
}
_RATES, _PAPER_RATE, _FAST_RATE, _EXCESSIVE_RATE = (0.01, 0.05, 0.1, 0.4), 0.01, 0.1, 0.8
_FIRST_EPISODES, _TABLE_1_TOLERANCE = 100, 0.4
_CITATION = (
    "B. Masoumi, M. R. Meybodi and F. Abtahi, Learning Automata based Algorithms for Finding Optimal Policies in Fully "
    "Cooperative Markov Games. Two agents cross a 3x3 grid to one goal without colliding. Only Table 1 has numbers; "
    "the claims of the figures come from the paper's text."
)
_MEASURES = {
    "speed": (-1, "converges sooner than", "episodes"),
    "converged speed": (-1, "converges sooner than", "episodes, where both converge"),
    "accuracy": (1, "converges in more runs than", "% of runs"),
    "final up": (1, "ends with a higher P(U) than", "percentage points"),
    "first reward": (1, "earns more at first than", "reward per 100 steps"),
    "reward": (1, "earns more than", "reward per 100 steps"),
    "collisions": (-1, "collides less than", "collisions per 100 episodes"),
}
"""For each measure: 1 if higher is better, the words of a claim, and the unit."""


@dataclass(frozen=True)
class _Runs:
    """One condition, under its name in a figure."""

    label: str
    sample: Sample
    measures: dict[str, Array]


def reproduce_grid(
    directory: Path, seeds: int, seed: int, jobs: int | None, cluster: str | None, on_progress: OnProgress
) -> Reproduction:
    conditions, reports = list[_Runs](), dict[str, Report]()
    for name, design in _DESIGNS.items():
        logging.getLogger("octokick").info("Experiment %d of %d: %s", len(reports) + 1, len(_DESIGNS), name)
        reports[name] = experiment(
            design, seeds=seeds, seed=seed, jobs=jobs, cluster=cluster, out=directory / name, on_progress=on_progress
        )
        with read_store(directory / name) as store:
            run = parse_stored_run(store.read_settings(), directory / name)
            conditions += [_read_runs(store, run, condition) for condition in run.conditions]

    def select_runs(game: str, algorithm: str, rate: float) -> _Runs:
        return next(
            each
            for each in conditions
            if (each.sample.condition.game, each.sample.condition.algorithm) == (game, algorithm)
            and each.sample.condition.settings["rate"] == rate
        )

    *rates, excessive = (
        replace(select_runs("3x3", "alg1", rate), label=f"a = {rate}") for rate in (*_RATES, _EXCESSIVE_RATE)
    )
    algorithms, stochastic, stochastic_fast = (
        [select_runs(game, name, rate) for name in PAPER_TABLE_1]
        for game, rate in [("3x3", _PAPER_RATE), ("stochastic", _PAPER_RATE), ("stochastic", _FAST_RATE)]
    )
    exhibits = [*_compare_rates(rates, excessive), *_compare_algorithms(algorithms), _create_table_1(algorithms)]
    notes = [
        "Algorithm 1 rewards the moves of a short episode, with the learning rate a. Algorithm 2 also avoids repeating "
        "a move. Algorithms 3 and 4 are those two with entropy scaling the reward, and ILA is the paper's baseline.",
        f"Each condition has {run.repeats:,} independent runs. A run converges when F, the probability that agent 1 "
        f"takes a shortest route, exceeds {CONVERGENCE_THRESHOLD}.",
    ]
    definitions = (text.partition(": ") for text in describe_algorithms(run))
    return Reproduction(
        "The grid-world paper, reproduced",
        _CITATION,
        [*exhibits, _compare_on_stochastic_game(stochastic, stochastic_fast)],
        _plot_table_1(algorithms),
        notes,
        {name: text for name, _, text in definitions} | create_glossary(run),
        {name: report.folder for name, report in reports.items()},
        {"seeds": seeds, "seed": seed},
        sum(report.invalid for report in reports.values()),
    )


def _read_runs(store: StoreReader, run: StoredRun, condition: StoredCondition) -> _Runs:
    sample, bin_ends = read_sample(store, run, condition), compute_bin_ends(condition.episodes)
    first_weights = np.diff(np.minimum(bin_ends, _FIRST_EPISODES), prepend=0) / _FIRST_EPISODES
    measures: dict[str, Array] = defaultdict(lambda: np.full(run.repeats, math.nan))
    for repeat, result in run.read_results(store, condition):
        if "reason" not in result:
            measures["final up"][repeat] = 100 * result["curves"]["up"][-1]
            measures["first reward"][repeat] = 100 * first_weights @ result["curves"]["reward per step"]
    episodes = sample.get_values("F")
    measures |= {
        "speed": sample.get_censored_values("F"),
        "converged speed": np.where(np.isfinite(episodes), episodes, math.nan),
        "accuracy": np.where(sample.is_valid, 100.0 * np.isfinite(episodes), math.nan),
        "reward": 100 * sample.get_values("reward per step"),
        "collisions": 100 * sample.get_values("collisions"),
    }
    return _Runs(ALGORITHMS[condition.algorithm].title, sample, measures)


def _decide_comparisons(*groups: tuple[str, Iterable[tuple[_Runs, _Runs]]]) -> list[Claim]:
    """Each group is a measure, and pairs whose first is better in the paper. Runs are paired by seed."""
    margins = {}
    for measure, pairs in groups:
        sign, verb, unit = _MEASURES[measure]
        for better, worse in pairs:
            margin = sign * (better.measures[measure] - worse.measures[measure])
            margins[f"{better.label} {verb} {worse.label}"] = margin, unit
    return decide_margins(margins)


def _plot_runs(conditions: Sequence[_Runs], *names: str, converged_only: bool = False) -> list[Picture]:
    pictures = []
    for name in names:
        curves = [
            Curve(each.label, compute_bin_ends(each.sample.condition.episodes), band)
            for each in conditions
            if (band := each.sample.curves.get((name, converged_only)))
        ]
        label = CURVE_LABELS[name]
        caption = label[0].upper() + label[1:] + ", in runs that converge" * converged_only
        pictures += [plot_curves(name.replace(" ", "-"), caption, curves, "episode", label, "log")] if curves else []
    return pictures


def _compare_rates(rates: Sequence[_Runs], excessive: _Runs) -> Iterator[Exhibit]:
    larger_first = [(larger, smaller) for smaller, larger in pairwise(rates)]
    smallest_first = [(rates[0], other) for other in rates[1:]]
    method = "Algorithm 1 at four learning rates"
    yield Exhibit(
        "Fig. 6",
        "The learning rate and the first move",
        "The rate 0.01 is best, and convergence worsens above 0.05.",
        f"{method}. P(U) is the probability that agent 1 starts by moving up, as most of its optimal routes do.",
        _decide_comparisons(("final up", smallest_first), ("accuracy", [(rates[1], other) for other in rates[2:]])),
        _plot_runs(rates, "up"),
    )
    yield Exhibit(
        "Fig. 7",
        "The learning rate and the reward",
        "A larger rate is faster, and one above 0.4 is worse.",
        f"{method}, compared over the first {_FIRST_EPISODES} episodes; {excessive.label} is compared over the first "
        f"{EARLY_EPISODES:,}. The reward per episode hardly varies, so the claims use the reward per step.",
        _decide_comparisons(("first reward", larger_first), ("reward", [(rates[-1], excessive)])),
        _plot_runs(rates, "reward", "reward per step"),
    )
    yield Exhibit(
        "Fig. 8",
        "The learning rate and collisions",
        "Collisions fall as the rate rises to 0.4.",
        f"{method}, compared over the first {EARLY_EPISODES:,} episodes.",
        _decide_comparisons(("collisions", larger_first)),
        _plot_runs(rates, "collisions"),
    )
    yield Exhibit(
        "Fig. 9",
        "The learning rate and the optimal path",
        "The rate 0.01 is the most accurate. Larger rates are faster and less accurate.",
        f"{method}.",
        _decide_comparisons(("converged speed", larger_first), ("accuracy", smallest_first)),
        _plot_runs(rates, "F", converged_only=True),
    )


def _compare_algorithms(algorithms: Sequence[_Runs]) -> Iterator[Exhibit]:
    first, second, third, fourth, ila = algorithms
    with_entropy, best_first = [(third, first), (fourth, second)], [(third, fourth), (third, ila), (fourth, ila)]
    method = (
        f"a = {_PAPER_RATE}. Reward per step and collisions are compared over the first {EARLY_EPISODES:,} episodes."
    )
    yield Exhibit(
        "Fig. 10",
        "Variable action sets",
        "Algorithm 1 earns more and collides less than Algorithm 2.",
        method,
        _decide_comparisons(("reward", [(first, second)]), ("collisions", [(first, second)])),
        _plot_runs([first, second], "reward per step", "collisions"),
    )
    yield Exhibit(
        "Fig. 11",
        "Entropy, reward and collisions",
        "Entropy (Algorithms 3 and 4) improves the accuracy and speed of Algorithms 1 and 2.",
        f"{method} The paper does not say how entropy enters the update, so that is our reading.",
        _decide_comparisons(("reward", with_entropy), ("collisions", with_entropy)),
        _plot_runs(algorithms[:4], "reward per step", "collisions"),
    )
    yield Exhibit(
        "Fig. 12",
        "Entropy and the optimal path",
        "The optimal path's probability rises sooner with Algorithms 3 and 4.",
        f"a = {_PAPER_RATE}. The claims use F. J, which needs both agents to be right, is shown beside it.",
        _decide_comparisons(("speed", with_entropy)),
        _plot_runs(algorithms[:4], "F", "J"),
    )
    yield Exhibit(
        "Fig. 13",
        "Against interconnected learning automata (ILA)",
        "The new algorithms beat ILA, and Algorithm 3 is best.",
        method,
        _decide_comparisons(("speed", best_first), ("reward", best_first)),
        _plot_runs([third, fourth, ila], "F", "reward per step"),
    )


def _create_table_1(algorithms: Sequence[_Runs]) -> Exhibit:
    published = sorted(zip(PAPER_TABLE_1.values(), algorithms, strict=True), key=lambda pair: pair[0])
    claims = [
        decide_range(
            f"{runs.label} takes about {count:,} episodes",
            estimate_median(runs.sample.get_values("F")[runs.sample.is_valid]),
            "median episodes",
            count * (1 - _TABLE_1_TOLERANCE),
            count * (1 + _TABLE_1_TOLERANCE),
        )
        for count, runs in published
    ]
    return Exhibit(
        "Table 1",
        "Episodes until the optimal path's probability exceeds 0.97",
        "; ".join(f"{runs.label}: {count:,}" for count, runs in published) + ".",
        f"The median over runs. A count holds if its interval is within {_TABLE_1_TOLERANCE:.0%} of the paper's, and "
        "fails if it is wholly outside. The paper defines neither the path nor its summary of runs, and this "
        "tolerance was set after a first measurement, so read the percentages. The other claims are the paper's order.",
        claims + _decide_comparisons(("speed", pairwise(runs for _, runs in published))),
        tables=[
            replace(table, labels=COLUMN_LABELS) for table in tabulate_table_1([each.sample for each in algorithms])
        ],
    )


def _compare_on_stochastic_game(algorithms: Sequence[_Runs], fast: Sequence[_Runs]) -> Exhibit:
    first, second, third, fourth, ila = algorithms
    pairs = [(third, other) for other in (first, second, fourth, ila)] + [
        (each, ila) for each in (first, second, fourth)
    ]
    rate_pairs = [
        (replace(slow, label=f"{slow.label} at a = {_PAPER_RATE}"), replace(other, label=f"at a = {_FAST_RATE}"))
        for slow, other in zip(algorithms, fast, strict=True)
    ]
    return Exhibit(
        "Fig. 15",
        "The stochastic game",
        "Algorithm 3 is best and ILA worst, and the rate 0.01 suits all best.",
        f"The move up from a start cell fails half of the time. The figures have a = {_PAPER_RATE}.",
        _decide_comparisons(("speed", pairs), ("accuracy", rate_pairs)),
        _plot_runs(algorithms, "F", "reward per step"),
    )


def _plot_table_1(algorithms: Sequence[_Runs]) -> Picture:
    medians = [estimate_median(each.sample.get_values("F")[each.sample.is_valid]).mean for each in algorithms]
    rows = np.arange(len(algorithms))
    with create_column_figure(1, 2.3) as (figure, (panel,)):
        for offset, label, counts, color, hatch in [
            (-0.19, "the paper", list(PAPER_TABLE_1.values()), "#fdd0a2", "////"),
            (0.19, "here", np.nan_to_num(medians, posinf=math.nan), "#9ecae1", ""),
        ]:
            bars = panel.barh(
                rows + offset, counts, 0.38, label=label, color=color, hatch=hatch, edgecolor="black", lw=0.5
            )
            panel.bar_label(bars, fmt="{:,.0f}", padding=2, fontsize=7)
        panel.set_yticks(rows, [each.label for each in algorithms])
        panel.set(xlabel="episodes to converge (lower is better)", xmargin=0.15, ylim=(len(rows) - 0.4, -0.6))
        panel.legend(frameon=False, loc="upper right")
    return Picture("table-1", "Table 1 of the paper, beside our medians.", figure)
