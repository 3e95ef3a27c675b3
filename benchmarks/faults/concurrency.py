"""Two copies of a command at once, with the same outputs."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults.commands import Command, check_condition
from benchmarks.faults.workloads import (
    RUNS,
    SHORT_GAME_OPTIONS,
    check_bundle,
    check_experiment_resumes,
    check_logs,
    check_run_resumes,
    get_experiment_arguments,
    get_run_arguments,
)


def run_twice(*arguments, **environment):
    commands = [Command(*arguments, **environment) for _ in range(2)]
    return [command.wait_for_exit() for command in commands]


def run_concurrently():
    with TemporaryDirectory() as cache_directory, TemporaryDirectory() as name:
        directory, options = Path(name), ("--games=30", "--jobs=1", "--out", name, *SHORT_GAME_OPTIONS)
        statuses = run_twice("match", "lrep", "lrep", *options, OCTOKICK_CACHE=cache_directory)
        check_condition(statuses == [0, 0] and check_logs(directory) == 60, "two logs shared a name")
        check_condition(0 in run_twice(*get_experiment_arguments(directory / "experiment")), "neither experiment ran")
        check_experiment_resumes(directory / "experiment")
        statuses = run_twice("package", "scripted", "--out", directory / "bundle")
        check_condition(sorted(statuses) == [0, 1] and check_bundle(directory / "bundle"), "not exactly one bundle")
    for name in RUNS:
        with TemporaryDirectory() as directory:
            check_condition(0 in run_twice(*get_run_arguments(name, directory)), f"neither {name} ran")
            check_run_resumes(name, directory)
            check_condition(not any(Path(directory).rglob("*.backup-*")), f"{name} took its own files for the user's")
