"""Killing or signalling commands, workers, players, servers and viewers at random times."""

import asyncio
import random
import signal
import time
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tornado.websocket import websocket_connect

from benchmarks.faults.commands import Command, check_condition, send_signal
from benchmarks.faults.workloads import (
    RUNS,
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
from octokick.game.pitch import PLAYER_COUNT, TEAM_SIZE
from octokick.game.settings import PLAIN_MATCH
from octokick.matches.rcssserver import create_unattended_settings

SIGNALS = signal.SIGKILL, signal.SIGTERM, signal.SIGINT
# Only a team with plain Python hooks plays in worker processes. The others play on threads.
OPPONENTS = {"command": "nolearn", "worker": str(Path(__file__).parents[2] / "examples/teams/automaton.py")}


def signal_target(command, target):
    if target == "worker":
        send_signal(random.choice(command.find_children() or [command.process]), random.choice(SIGNALS[:2]))
    else:
        send_signal(command.process, random.choice(SIGNALS))


def kill_train(directory):
    path = create_saved_team(directory)
    command = Command("train", path, "--against=nolearn", "--games=100000", "--save", path, *SHORT_GAME_OPTIONS)
    time.sleep(random.uniform(0, 4))
    signal_target(command, "command")
    command.wait_for_exit()
    check_condition(check_training_resumes(path) >= 1, "the saved team lost games")
    return "command"


def kill_match(directory):
    target, opponent = random.choice(list(OPPONENTS.items()))
    command = Command("match", "lrep", opponent, "--games=40", "--jobs=2", "--out", directory, *SHORT_GAME_OPTIONS)
    command.wait_until(lambda: any(directory.iterdir()), 0.3)
    signal_target(command, target)
    status, log_count = command.wait_for_exit(), check_logs(directory)
    check_condition(target == "command" or (status == 0 and log_count >= 40), "a worker's games were lost")
    return target


def kill_experiment(directory):
    target, opponent = random.choice(list(OPPONENTS.items()))
    command = Command(*get_experiment_arguments(directory, opponent))
    command.wait_until(command.find_children if target == "worker" else (directory / "results.sqlite").exists, 1)
    signal_target(command, target)
    check_condition(command.wait_for_exit() == 0 or target == "command", "a worker's exit ended the run")
    check_experiment_resumes(directory, opponent)
    return target


def kill_on_rcssserver(directory):
    """A player's death is a forfeit. A game whose server dies is played again."""
    command = Command("match", "lrep", "nolearn", "--server=rcssserver", "--out", directory, "--set=half_time=100")
    player_count = random.choice([TEAM_SIZE, PLAYER_COUNT])
    command.wait_until(lambda: len(command.find_players()) >= player_count, 1)
    server = next(child for child in command.find_children() if child.name() == "rcssserver")
    targets = {"player": random.choice(command.find_players()), "server": server, "command": command.process}
    send_signal(targets[target := random.choice(list(targets))])
    status = command.wait_for_exit(*["died"] if target == "player" else [])
    check_condition(target != "server" or (status == 0 and check_logs(directory) == 1), "the game was not retried")
    return target


def kill_play(directory):
    settings = {name: value for name, value in create_unattended_settings({}).items() if name.endswith("port")}
    settings |= {"auto_mode": True, "connect_wait": 10, "simulator_step": 20, "half_time": 15}
    settings |= {"text_logging": False, "game_log_dir": directory, **PLAIN_MATCH}
    server = Command("serve", *(f"server::{name}={value}" for name, value in settings.items()))
    path = create_saved_team(directory)
    command = Command("play", path, "--port", settings["port"], "--save", path, "--wait=4")
    command.wait_until(lambda: len(command.find_players()) == TEAM_SIZE, 1)
    targets = {"player": random.choice(command.find_players()), "server": server.process, "command": command.process}
    send_signal(targets[target := random.choice(list(targets))])
    command.wait_for_exit(*{"player": ["died"], "server": ["server"], "command": []}[target])
    send_signal(server.process, signal.SIGTERM)
    server.wait_for_exit()
    check_training_resumes(path)
    return target


def kill_run(name, directory):
    command = Command(*get_run_arguments(name, directory))
    command.wait_until((directory / "run").exists, 2)
    signal_target(command, "command")
    command.wait_for_exit()
    check_run_resumes(name, directory)
    return "command"


def kill_package(directory):
    command = Command("package", "scripted", "--out", directory / "bundle")
    command.wait_until(lambda: any(directory.iterdir()), 5)
    send_signal(command.process, signal_number := random.choice(SIGNALS))
    command.wait_for_exit()
    check_bundle(directory / "bundle")
    check_condition(signal_number == signal.SIGKILL or not any(directory.glob(".*")), "package left temporary files")
    return "command"


def kill_live_view(directory):
    """The games go on without their viewer."""
    command = Command("match", "lrep", "nolearn", "--watch", "--games=3", "--out", directory, *SHORT_GAME_OPTIONS)
    target = random.choice(["viewer", "command"])

    async def watch_game():
        connection = await websocket_connect(f"ws{command.read_watch_url().removeprefix('http')}socket")
        await asyncio.sleep(random.uniform(0.2, 1.5))
        if target == "command":
            signal_target(command, target)
        connection.protocol.stream.close()  # Without the closing handshake.

    asyncio.run(watch_game())
    status, log_count = command.wait_for_exit(), check_logs(directory)
    check_condition(target == "command" or (status == 0 and log_count == 3), "the games ended with their viewer")
    return target


TRIALS = {
    "train": kill_train,
    "match": kill_match,
    "experiment": kill_experiment,
    "rcssserver": kill_on_rcssserver,
    "play": kill_play,
    "package": kill_package,
    "watch": kill_live_view,
} | {name: partial(kill_run, name) for name in RUNS}


def run_kills(trial_count=200, *names):
    random.seed(0)
    trials, target_counts = [TRIALS[name] for name in names or TRIALS], Counter()
    for index in range(int(trial_count)):
        with TemporaryDirectory() as directory:
            target_counts[trials[index % len(trials)](Path(directory))] += 1
    print(dict(target_counts))
