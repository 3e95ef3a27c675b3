"""Independent runs of one scheme in one environment, and what is measured on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from octokick.core.files import Model
from octokick.core.pool import raise_if_cancelled
from octokick.core.random_streams import create_stream_states
from octokick.core.structs import Array, Vector
from octokick.la.interface import PROBABILITY
from octokick.la.schemes import SchemeConfig
from octokick.la.variable import ALL_ACTIONS
from octokick.report.intervals import PERCENTAGE, Estimate, estimate
from octokick.testbed.environments import Environment
from octokick.testbed.simulation import Run, RunSettings, simulate_runs

_BIN_COUNT = 80
_MAX_BATCH_RUNS, _MAX_BATCH_ITERATIONS = 100, 2_000_000  # An interrupt and a search's rejection wait for one batch.
_MEASUREMENT_PURPOSE, _SEARCH_PURPOSE = 200, 201


class Protocol(Model):
    """What all measurements of one command share."""

    runs: Annotated[int, Field(ge=2, le=100_000)]
    seed: Annotated[int, Field(ge=0)]
    threshold: Annotated[float, Field(gt=0.5, lt=1)]
    initial_samples: Annotated[int, Field(ge=0, le=10_000)]
    accuracy: Annotated[float, Field(gt=0, lt=1)] | None


class Batch(NamedTuple):
    runs: Vector[Run]
    best_counts: Array
    penalty_sums: Array


@dataclass(frozen=True)
class Measurement:
    """Each array has one value for each run."""

    config: SchemeConfig
    penalties: Array
    """The mean penalty of the selected actions."""
    late_penalties: Array
    """The same over the second half of the iterations."""
    best_fractions: Array
    """Of the iterations that selected a best action."""
    best_curve: Estimate
    """The same for each bin, as a percentage."""
    iteration_counts: Array | None
    """Until convergence; NaN for a run that did not converge. None where convergence is not defined."""
    is_correct: Array


def compute_bin_ends(environment: Environment) -> Array:
    """They are logarithmic for a stationary environment, and include the middle iteration."""
    count, space = environment.iterations, np.geomspace if environment.is_stationary else np.linspace
    return np.unique([*space(1, count, _BIN_COUNT + 1).round().astype(int), count // 2])


def can_converge(config: SchemeConfig, environment: Environment, protocol: Protocol) -> bool:
    """A fixed-structure automaton is on one action from the start, and a switching environment has no limit."""
    action_count = len(environment.penalties[0])
    memory = config.create_memory(np.array(ALL_ACTIONS), action_count, np.random.default_rng(0))
    return environment.is_stationary and bool(memory[PROBABILITY].max() < protocol.threshold)


def simulate_batches(
    config: SchemeConfig, environment: Environment, protocol: Protocol, is_search: bool = False
) -> Iterator[Batch]:
    """A search has seeds of its own, and its runs stop when they converge."""
    purpose = _SEARCH_PURPOSE if is_search else _MEASUREMENT_PURPOSE
    states = create_stream_states(protocol.seed, purpose, 2 * protocol.runs).reshape(-1, 2)
    rng, tables = np.random.default_rng([protocol.seed, purpose, 1]), environment.create_tables()
    settings, bin_ends = (
        RunSettings(protocol.threshold, protocol.initial_samples, is_search),
        compute_bin_ends(environment),
    )
    batch_size = min(max(_MAX_BATCH_ITERATIONS // environment.iterations, 1), _MAX_BATCH_RUNS)
    for start in range(0, protocol.runs, batch_size):
        raise_if_cancelled()
        runs = Run.create_array(min(batch_size, protocol.runs - start))
        runs["automaton_stream"]["state"], runs["environment_stream"]["state"] = states[start : start + len(runs)].T
        memories = config.create_memory(np.full(len(runs), ALL_ACTIONS), tables.penalties.shape[1], rng)
        best_counts, penalty_sums = np.zeros((2, len(runs), len(bin_ends)))
        simulate_runs(config.load(), tables, settings, runs, memories, bin_ends, best_counts, penalty_sums)
        yield Batch(runs, best_counts, penalty_sums)


def measure_scheme(config: SchemeConfig, environment: Environment, protocol: Protocol) -> Measurement:
    batches = simulate_batches(config, environment, protocol)
    runs, best_counts, penalty_sums = map(np.concatenate, zip(*batches, strict=True))
    bin_ends, count = compute_bin_ends(environment), environment.iterations
    iteration_counts = np.where(runs["iteration_count"] > 0, runs["iteration_count"], np.nan)
    return Measurement(
        config,
        penalty_sums.sum(axis=1) / count,
        penalty_sums[:, bin_ends > count // 2].sum(axis=1) / (count - count // 2),
        best_counts.sum(axis=1) / count,
        estimate(100 * best_counts / np.diff(bin_ends, prepend=0), PERCENTAGE),
        iteration_counts if can_converge(config, environment, protocol) else None,
        runs["is_correct"],
    )
