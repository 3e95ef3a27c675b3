"""Commands on a full file system."""

from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import octokick
from benchmarks.faults.commands import Command, check_condition
from benchmarks.faults.workloads import (
    RUNS,
    SHORT_GAME,
    SHORT_GAME_OPTIONS,
    check_bundle,
    check_experiment_resumes,
    check_logs,
    check_run_resumes,
    check_training_resumes,
    create_saved_team,
    get_experiment_arguments,
    get_run_arguments,
)
from octokick.matches.rcssserver import create_unattended_settings


def run_on_full_disk(parent_directory):
    with TemporaryDirectory(dir=parent_directory) as name:
        directory, logs = Path(name), Path(name, "logs")
        team = create_saved_team(directory)
        log = octokick.match("lrep", "lrep", out=logs, settings=SHORT_GAME).games[0].log
        settings = create_unattended_settings(SHORT_GAME | {"connect_wait": 1, "text_logging": False})
        commands = [
            ("train", team, "--against=nolearn", "--games=2", "--save", team, *SHORT_GAME_OPTIONS),
            ("match", "lrep", "lrep", "--games=4", "--out", logs, *SHORT_GAME_OPTIONS),
            ("match", "lrep", "lrep", "--server=rcssserver", "--out", logs, *SHORT_GAME_OPTIONS),
            get_experiment_arguments(directory / "experiment"),
            ("demo", "--games=2", "--out", directory / "demo"),
            ("serve", *(f"server::{key}={value}" for key, value in settings.items()), f"server::game_log_dir={name}"),
            ("replay", log),
            ("log", "export", log),
            ("log", "plot", log),
            ("gridworld", "train", "--game=8x8", "--out", directory / "grid"),
            ("package", "scripted", "--out", directory / "bundle"),
            *(get_run_arguments(run_name, directory / run_name) for run_name in RUNS),
        ]
        for run_name in RUNS:
            (directory / run_name).mkdir()
        for free_bytes in (0, 12_000):
            (directory / "filler").write_bytes(bytes(psutil.disk_usage(name).free - free_bytes))
            for arguments in commands:
                Command(*arguments).wait_for_exit("No space left", "disk is full")
            (directory / "filler").unlink()
        check_condition(check_training_resumes(team) == 1 and check_logs(logs) == 1, "existing files changed")
        check_experiment_resumes(directory / "experiment")
        check_condition(not check_bundle(directory / "bundle") and not any(directory.glob(".*")), "package left files")
        for run_name in RUNS:
            check_run_resumes(run_name, directory / run_name)
        print(f"{2 * len(commands)} commands on a full disk")
