"""`benchmark_automata`."""

from collections.abc import Sequence
from pathlib import Path

from octokick.core.errors import OctokickError
from octokick.core.files import validate_model
from octokick.core.pool import get_worker_count, run_jobs
from octokick.core.worker import WorkerLostError
from octokick.report.page import Report
from octokick.runner.chains import OnProgress
from octokick.runner.runs import open_report_directory
from octokick.testbed.entries import Entry, parse_entries
from octokick.testbed.environments import ENVIRONMENT_NAMES, GRADED_ENVIRONMENTS, Environment, load_environment
from octokick.testbed.measurement import Protocol, can_converge, measure_scheme
from octokick.testbed.reporting import FOUND, NOT_FOUND, Result, write_test_bed_report
from octokick.testbed.search import count_allowed_errors, find_fastest_config

type _Names = str | Path | Sequence[str | Path]


def benchmark_automata(
    schemes: _Names,
    environment: _Names | None = None,
    *,
    runs: int = 2000,
    iterations: int | None = None,
    accuracy: float | None = None,
    threshold: float = 0.99,
    initial_samples: int = 0,
    seed: int = 0,
    jobs: int | None = None,
    out: Path | str | None = None,
    on_progress: OnProgress = lambda done, total: None,
) -> Report:
    """Measure each scheme in each environment. With `accuracy`, each first gets the fastest rate that keeps it."""
    keys = {"runs": runs, "seed": seed, "threshold": threshold, "initial_samples": initial_samples}
    protocol = validate_model(Protocol, keys | {"accuracy": accuracy}, "automata")
    environments, worker_count = _load_environments(environment, iterations, protocol), get_worker_count(jobs)
    allowed_errors = None if accuracy is None else count_allowed_errors(protocol.runs, accuracy)
    if not (entries := parse_entries(_list_names(schemes))):
        raise OctokickError("Give at least one scheme.")
    identity = [entry.label for entry in entries], [each.model_dump() for each in environments], protocol.model_dump()
    pairs = [(entry, each) for each in environments for entry in entries]
    results: dict[int, Result] = {}

    def store_result(index: int, result: Result | WorkerLostError) -> None:
        if isinstance(result, WorkerLostError):
            raise result
        results[index] = result
        on_progress(len(results), len(pairs))

    def measure_pair(index: int) -> Result:
        return _measure_entry(*pairs[index], protocol, allowed_errors)

    with open_report_directory("automata", identity, out) as directory:
        on_progress(0, len(pairs))
        run_jobs(measure_pair, range(len(pairs)), worker_count, store_result, use_threads=True)
        return write_test_bed_report(directory, [results[index] for index in range(len(pairs))], protocol)


def _list_names(names: _Names) -> list[str | Path]:
    return [names] if isinstance(names, str | Path) else list(names)


def _load_environments(names: _Names | None, iterations: int | None, protocol: Protocol) -> list[Environment]:
    given_names = _list_names(names or GRADED_ENVIRONMENTS)
    expanded_names = (each for name in given_names for each in (ENVIRONMENT_NAMES if name == "all" else [name]))
    environments = [load_environment(name, iterations) for name in expanded_names]
    for index, environment in enumerate(environments):
        if any(other.name == environment.name for other in environments[:index]):
            raise OctokickError(f"Two environments have the name {environment.name!r}.")
        if protocol.initial_samples * len(environment.penalties[0]) >= environment.iterations:
            raise OctokickError(
                f"initial_samples would take all {environment.iterations} iterations of {environment.name}."
            )
    if protocol.accuracy is not None and not any(environment.is_stationary for environment in environments):
        raise OctokickError("accuracy has no effect without a stationary environment.")
    return environments


def _measure_entry(entry: Entry, environment: Environment, protocol: Protocol, allowed_errors: int | None) -> Result:
    config, outcome = None, ""
    if allowed_errors is not None and can_converge(entry.config, environment, protocol):
        config = find_fastest_config(entry, environment, protocol, allowed_errors)
        outcome = FOUND if config else NOT_FOUND
    return Result(entry.label, environment, measure_scheme(config or entry.config, environment, protocol), outcome)
