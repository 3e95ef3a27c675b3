"""Small runs of each command, and the checks that their outputs are intact."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import octokick
from benchmarks.faults.commands import Command, check_condition

SHORT_GAME = {"half_time": 20, "kick_off_wait": 5}
SHORT_GAME_OPTIONS = [f"--set={name}={value}" for name, value in SHORT_GAME.items()]
_TRAINING_OPTIONS = "--games=2", "--test-games=4", "--save={}/team.json", *SHORT_GAME_OPTIONS
# For each command that a rerun completes: its arguments, and the output that must equal an undisturbed run's.
RUNS = {
    "tune": (
        ("tune", "scripted", "--against=forward", "--generations=3", "--population=4", *_TRAINING_OPTIONS),
        "team.json",
    ),
    "selfplay": (("selfplay", "scripted", "--rounds=3", *_TRAINING_OPTIONS), "team.json"),
    "reproduce": (
        ("reproduce", "soccer", "--only=opponent", "--opponent=forward", "--games=14", *SHORT_GAME_OPTIONS),
        "run/tables/claims.csv",
    ),
    "automata": (("automata", "lri", "dgpa", "--environment=two", "--runs=1000"), "run/tables/results.csv"),
}


def get_run_arguments(name, directory):
    return *(argument.format(directory) for argument in RUNS[name][0]), "--jobs=2", f"--out={directory}/run"


def complete_run(name, directory):
    """Returns the output that `RUNS` names, or None if the command fails."""
    status = Command(*get_run_arguments(name, directory)).wait_for_exit()
    return None if status else Path(directory, RUNS[name][1]).read_bytes()


@cache
def complete_reference_run(name):
    with TemporaryDirectory() as directory:
        return complete_run(name, directory)


def check_run_resumes(name, directory):
    output = complete_run(name, directory)
    check_condition(output is not None, f"the rerun of {name} failed")
    check_condition(output in (None, complete_reference_run(name)), f"the rerun of {name} has another result")


def check_bundle(directory):
    """Returns whether it exists."""
    has_files = all((directory / name).exists() for name in ("start", "kill", "team.json", "runtime/run"))
    check_condition(has_files or not directory.exists(), f"{directory} is incomplete")
    return has_files


def create_saved_team(directory):
    octokick.train("lrep", "nolearn", games=1, save=directory / "team.json", settings=SHORT_GAME)
    return directory / "team.json"


def check_training_resumes(path):
    """Returns the game count that the saved team had."""
    game_count = octokick.load_team(path).games
    octokick.train(path, "nolearn", games=1, save=path, settings=SHORT_GAME)
    check_condition(octokick.load_team(path).games == game_count + 1, f"{path} did not resume training")
    return game_count


def check_logs(directory):
    """Returns their count."""
    if logs := list(directory.glob("*.rcg")):
        survey = octokick.survey_logs(*logs, jobs=1)
        check_condition(not survey.failures and all(game.finished for game in survey.games), "a log is truncated")
        check_condition(all(log.with_suffix(".rcl").exists() for log in logs), "a game log has no command log")
    return len(logs)


def get_experiment_arguments(directory, opponent="nolearn"):
    options = "--seeds=4", "--training-games=12", f"--against={opponent}", "--jobs=2", f"--out={directory}"
    return "experiment", "opponent", *options, *SHORT_GAME_OPTIONS


def run_experiment(directory, opponent):
    """Returns its games.csv."""
    octokick.experiment("opponent", seeds=4, training_games=12, against=opponent, settings=SHORT_GAME, out=directory)
    return Path(directory, "games.csv").read_bytes()


@cache
def run_reference_experiment(opponent):
    with TemporaryDirectory() as directory:
        return run_experiment(directory, opponent)


def check_experiment_resumes(directory, opponent="nolearn"):
    check_condition(run_experiment(directory, opponent) == run_reference_experiment(opponent), "a resumed run differs")
