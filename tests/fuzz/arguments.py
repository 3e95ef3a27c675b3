"""Targets that take a caller's options and actions."""

import contextlib
import io

import numpy as np

from octokick.cli import app
from octokick.envs import TASKS, make_batch_env
from tests.experiments.support import skip_rendering

# A valid value is small, so that no trial takes long.
WORDS = ["0", "-1", "1", "2", "0.5", "nan", "inf", "9" * 30, "", " ", "é", ".", "absent/a", "a" * 300, "lri", "cmd:"]
_GAME = "--set=half_time=1 --set=kick_off_wait=1 --seed=0 --jobs=1 --out=run"
_TRAINING = f"--save=team.json --games=1 --test-games=1 {_GAME}"
COMMANDS = [
    f"tune scripted --against=forward --only=formation --generations=1 --population=4 {_TRAINING}",
    f"selfplay scripted --rounds=1 {_TRAINING}",
    f"reproduce soccer --only=opponent --opponent=forward --games=2 --seeds=2 {_GAME}",
    "automata lrep:reward_rate=0.1 --environment=two --runs=9 --iterations=20 --accuracy=0.5 --threshold=0.9 "
    "--initial-samples=1 --seed=0 --jobs=1 --out=run",
]
VALUES = [0, -1, 1, 11, 12, 2**70, 0.5, np.nan, np.inf, None, True, "", "a", [], [0], [1, 1], {}, {"a": 1}, b"", 1j]
OPTIONS = {
    "num_envs": [1, 3],
    "num_threads": [1, 2],
    "num_players": [1, 2, 4],
    "num_opponents": [0, 1, 3],
    "controlled_players": [[9], [2, 3]],
    "opponent_policy": [None, "forward"],
    "team": ["scripted"],
    "action_type": ["command"],
    "skills": [["pass"], ["move", "tackle"], ["shoot", "shoot"]],
    "perception": ["fullstate"],
    "reward_weights": [{"goal": 2}, {"possession": -1e6}],
    "max_cycles": [1, 3],
    "settings": [{"ball_rand": 0}, {"half_time": 1}, {"keepaway_width": 0}],
    "start_log": ["absent.rcg"],
    "keep_frames": [True],
    "autoreset_mode": ["SameStep"],
}


def create_options_target(directory, commands=COMMANDS):
    """One value of a command line is replaced."""

    def run_trial(rng):
        words = rng.choice(commands).split()
        name, separator, _ = words[index := rng.randrange(1, len(words))].rpartition("=")
        words[index] = name + separator + rng.choice(WORDS)
        (working_directory := directory / str(rng.random())).mkdir()
        with (
            contextlib.chdir(working_directory),
            contextlib.redirect_stdout(output := io.StringIO()),
            contextlib.redirect_stderr(output),
            contextlib.suppress(SystemExit),
            skip_rendering(),
        ):
            app(words)

    return run_trial


def create_packages_target(directory):
    """Apart from the other commands, since each bundle takes seconds and much disk space."""
    return create_options_target(directory, ["package lrep --out=bundle --name=team --country=unknown"])


def create_batches_target(_):
    """Random options, seeds and actions."""

    def run_trial(rng):
        def choose_value(valid_values):
            return rng.choice(VALUES if rng.random() < 0.1 else valid_values)

        options = {name: choose_value(OPTIONS[name]) for name in rng.sample(list(OPTIONS), rng.randrange(5))}
        with make_batch_env(choose_value(list(TASKS)), **options) as batch:
            batch.reset(choose_value([0]))
            for _ in range(4):
                actions = batch.sample_actions()
                if isinstance(actions, np.ndarray):  # Masked actions too.
                    actions[:] = rng.randrange(batch.create_action_space().n)
                observations, rewards, *_ = batch.step(choose_value([actions]))
                assert abs(observations).max() <= 3 and np.isfinite(rewards).all() and np.isfinite(batch.state()).all()

    return run_trial
