"""Grid-world speed and memory, in CPU time without compilation: `python -m benchmarks.gridworld_speed`."""

import statistics
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

from octokick import gridworld
from octokick.gridworld.convergence import train_to_optimal
from octokick.gridworld.games import AnyGame
from octokick.gridworld.objectives import GridObjective

RUN_COUNT, EPISODE_COUNT = 200, 2000


def measure_play(game: AnyGame, algorithm: str) -> tuple[float, float]:
    """Millions of episodes per second, and nanoseconds per agent-step: the medians of five measurements."""
    gridworld.new_learner(game, algorithm, 0).play(1)
    durations = []
    for _ in range(5):
        start = time.process_time()
        logs = (gridworld.new_learner(game, algorithm, seed).play(EPISODE_COUNT) for seed in range(RUN_COUNT))
        step_count = sum(int(log["steps"].sum()) for log in logs)
        durations.append(time.process_time() - start)
    duration = statistics.median(durations)
    return RUN_COUNT * EPISODE_COUNT / duration / 1e6, duration / step_count * 1e9


def report_large_map(game: gridworld.Game) -> None:
    start = time.process_time()
    reference, planning_end = gridworld.plan_reference(game), time.process_time()
    learner = gridworld.new_learner(game, "default", 0)
    run = train_to_optimal(learner, GridObjective(game, reference.cost), 500)
    print(
        f"{game.name}, {game.agent_count} agents, {len(game.slips)} slippery cells: "
        f"planner {planning_end - start:.1f} s, "
        f"learning {time.process_time() - planning_end:.1f} s, N99 {run.episodes_to_optimal}, cost "
        f"{gridworld.expected_cost(game, learner.policy):.1f}, reference {reference.cost:.1f}, "
        f"lower bound {game.lower_bound:.1f}",
        flush=True,
    )


def measure_peak_megabytes(function: Callable[[], object]) -> float:
    """Kernels cannot allocate, so tracemalloc sees all of their memory."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def play_two_episodes(game: gridworld.Game) -> None:
    gridworld.new_learner(game, "default", 0).play(2)


def run_experiment(seed_count: int) -> None:
    with tempfile.TemporaryDirectory() as directory:
        gridworld.experiment(1, seeds=seed_count, out=Path(directory))


def main() -> None:
    gridworld.train("3x3")
    grid = gridworld.parse_map(".G.\n...\n1.2")
    for algorithm in "alg1", "ila", "q":
        for label, game in ("3x3", grid), ("3x3 as a general game", gridworld.convert_grid(grid)):
            rate, step_time = measure_play(game, algorithm)
            print(f"{algorithm} on {label}: {rate:.2f} million episodes/s, {step_time:.0f} ns per agent-step")
    for slippery in 0.0, 0.15:
        for seed in range(3):
            report_large_map(gridworld.random_game(seed, side=32, agents=8, slippery=slippery))
    report_large_map(gridworld.parse_map("\n".join([".....G....", *["." * 10] * 5, *["S" * 10] * 4]), "empty 10x10"))
    for side, agent_count in (32, 4), (32, 8), (32, 16), (64, 8):
        peak = measure_peak_megabytes(partial(play_two_episodes, gridworld.random_game(0, side, agent_count)))
        print(f"{side}x{side} with {agent_count} agents: {peak:.1f} MB at the peak")
    run_experiment(1)
    for seed_count in 10, 1000:
        peak = measure_peak_megabytes(partial(run_experiment, seed_count))
        print(f"Experiment 1 with {seed_count} seeds: {peak:.1f} MB at the peak")


if __name__ == "__main__":
    main()
