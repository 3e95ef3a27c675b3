"""The default learner against tuned baselines: `python -m benchmarks.gridworld_learners games|maps`."""

import math
import sys
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from octokick.cli.output import print_table
from octokick.gridworld import expected_cost, load_game, new_learner, plan_reference, random_game
from octokick.gridworld.convergence import Run, train_to_optimal
from octokick.gridworld.games import GRID_NAMES
from octokick.gridworld.learners.registry import Settings
from octokick.gridworld.objectives import OPTIMAL_RATIO, GridObjective, Objective, create_objective
from octokick.gridworld.summaries import estimate_median

type Maps = dict[int, GridObjective]
"""By seed."""


def list_combinations(**choices: Sequence[object]) -> list[Settings]:
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


CANDIDATE_SETTINGS = {
    "q": list_combinations(
        setup=["optimistic", "cost", "sparse"], rate=[1, 0.7, 0.5, 0.3, 0.2, 0.1], epsilon=[0, 0.01, 0.1]
    ),
    "sweeping": list_combinations(imagined=[0, 4], rate=[0.9, 0.5, 0.1, 0.02], optimism=[0, 0.7], epsilon=[0, 0.05]),
}
FIRST_TEST_SEED = 1000  # Lower seeds are for tuning.
TUNING_SEEDS, TEST_SEEDS = range(30), range(FIRST_TEST_SEED, FIRST_TEST_SEED + 200)


def run_seeds(objective: Objective, algorithm: str, settings: Settings, seeds: Iterable[int], limit: int) -> list[Run]:
    return [
        train_to_optimal(new_learner(objective.game, algorithm, seed, settings), objective, limit) for seed in seeds
    ]


def count_optimal(runs: Sequence[Run]) -> int:
    return sum(run.episodes_to_optimal is not None for run in runs)


def summarise_runs(runs: Sequence[Run]) -> list[object]:
    episodes, steps = (run.episodes_to_optimal for run in runs), (run.steps_to_optimal for run in runs)
    return [f"{count_optimal(runs)}/{len(runs)}", estimate_median(episodes), estimate_median(steps)]


def tune_on_game(objective: Objective, algorithm: str, limit: int) -> Settings:
    """The settings with the lowest median N99. A run longer than twice the best median cannot change the winner."""
    best_settings, best_median = CANDIDATE_SETTINGS[algorithm][0], math.inf
    seeds = range(20 if objective.game.name == "8x8" else 50)
    for settings in CANDIDATE_SETTINGS[algorithm]:
        runs = run_seeds(objective, algorithm, settings, seeds, int(min(limit, 2 * best_median)))
        if (median := estimate_median(run.episodes_to_optimal for run in runs).mean) < best_median:
            best_settings, best_median = settings, median
    return best_settings


def report_games() -> None:
    for name in GRID_NAMES:
        objective = create_objective(load_game(name))
        entries: list[tuple[str, Settings, int, int]] = [("default", {}, 200, 200), ("pursuit", {}, 200, 200)]
        for algorithm, limit in ("sweeping", 200), ("q", 2000):
            entries.append((algorithm, tune_on_game(objective, algorithm, limit), 200, limit))
        entries += [(f"alg{number}", {}, 20, 30_000) for number in range(1, 5)]
        rows = [
            [algorithm, settings, *summarise_runs(run_seeds(objective, algorithm, settings, TEST_SEEDS[:count], limit))]
            for algorithm, settings, count, limit in entries
        ]
        print_table(["algorithm", "settings", "optimal runs", "median N99", "median agent-steps"], rows, name)


def plan_maps(seeds: Iterable[int]) -> Maps:
    return {seed: GridObjective(game := random_game(seed), plan_reference(game).cost) for seed in seeds}


def run_maps(maps: Maps, algorithm: str, settings: Settings) -> list[Run]:
    limit = 5000 if algorithm == "q" else 500
    return [run_seeds(objective, algorithm, settings, [seed], limit)[0] for seed, objective in maps.items()]


def count_steps(run: Run) -> int:
    """For a run that never became optimal, all of its steps, which is a lower bound."""
    return run.steps_to_optimal or run.step_count


def tune_on_maps(maps: Maps, algorithm: str) -> Settings:
    """The settings that solve the most maps, and then those with the fewest steps."""

    def compute_loss(settings: Settings) -> tuple[int, float]:
        runs = run_maps(maps, algorithm, settings)
        return -count_optimal(runs), float(np.log(list(map(count_steps, runs))).mean())

    return min(CANDIDATE_SETTINGS[algorithm], key=compute_loss)


def find_best_q_run(seed: int, objective: GridObjective) -> Run:
    """The fewest steps over all 54 settings on this map, selected in hindsight."""
    best = Run(None, None, 0, 0)
    for settings in CANDIDATE_SETTINGS["q"]:
        best_steps = best.steps_to_optimal
        limit = min(int(1.1 * best_steps / objective.game.lower_bound) + 10, 5000) if best_steps else 5000
        (run,) = run_seeds(objective, "q", settings, [seed], limit)
        if not best_steps or (run.steps_to_optimal or math.inf) < best_steps:
            best = run
    return best


def report_maps() -> None:
    tuning_maps, maps = plan_maps(TUNING_SEEDS), plan_maps(TEST_SEEDS)
    settings = {"default": {}, "pursuit": {}, **{name: tune_on_maps(tuning_maps, name) for name in ("sweeping", "q")}}
    results = {name: run_maps(maps, name, settings[name]) for name in settings}
    results["q, best for each map"] = [find_best_q_run(*item) for item in maps.items()]
    default_steps = np.array([run.steps_to_optimal or math.inf for run in results["default"]])
    is_crowded = np.array([each.reference_cost > each.game.lower_bound / OPTIMAL_RATIO for each in maps.values()])
    rows = []
    for name, runs in results.items():
        is_solved = np.array([run.steps_to_optimal is not None for run in runs])
        counts = [f"{is_solved[mask].sum()}/{mask.sum()}" for mask in (~is_crowded, is_crowded)]
        halved_count = np.sum(2 * default_steps <= list(map(count_steps, runs)))
        rows.append([name, settings.get(name, ""), *summarise_runs(runs), *counts, halved_count])
    headings = ["algorithm", "settings", "solved", "median N99", "median agent-steps", "free maps", "crowded maps"]
    print_table([*headings, "default solves in half its steps"], rows, f"{len(maps)} random maps")
    below_count = 0
    for (seed, objective), run in zip(maps.items(), results["default"], strict=True):
        learner = new_learner(objective.game, "default", seed)
        learner.play(run.episode_count)
        cost_ratio = expected_cost(objective.game, learner.policy) / objective.reference_cost
        below_count += cost_ratio < OPTIMAL_RATIO
        if run.episodes_to_optimal is None:
            print(f"Unsolved: {objective.game.name} ends {cost_ratio - 1:.1%} above the reference.")
    print(f"The default learner ends over 1% below the reference on {below_count} maps.")


if __name__ == "__main__":
    if sys.argv[1:] not in (["games"], ["maps"]):
        sys.exit(__doc__)
    (report_games if sys.argv[1] == "games" else report_maps)()
