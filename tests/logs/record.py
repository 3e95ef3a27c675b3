"""Record sample logs: `python -m tests.logs.record NAME...`. Needs rcssserver and librcsc's rcgverconv on PATH."""

import lzma
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.logs.samples import SAMPLE_DIRECTORY, TEAMS

PORT = 26_310
SERVER_SETTINGS = {
    **{"port": PORT, "coach_port": PORT + 1, "olcoach_port": PORT + 2, "synch_mode": "true", "auto_mode": "true"},
    **{"connect_wait": 10**6, "kick_off_wait": 5, "game_over_wait": 3, "synch_micro_sleep": 100},
    **{
        f"{log}_log_{name}": value
        for log in ("game", "text")
        for name, value in [("fixed", "true"), ("dated", "false")]
    },
}
NO_EXTRA_TIME = {"half_time": 3, "nr_extra_halfs": 0, "penalty_shoot_outs": "false"}
SHOOT_OUT = {
    **{"half_time": 2, "nr_extra_halfs": 2, "extra_half_time": 1, "pen_nr_kicks": 1, "pen_max_extra_kicks": 3},
    **{"pen_before_setup_wait": 2, "pen_setup_wait": 3, "pen_ready_wait": 10, "pen_taken_wait": 60},
}
COIN_TOSS = SHOOT_OUT | {"pen_max_extra_kicks": 1, "pen_taken_wait": 1, "pen_random_winner": "true"}
GAMES = {
    "v1": {"game_log_version": 1, **SHOOT_OUT},
    "v2": {"game_log_version": 2, **COIN_TOSS},
    "v3": {"game_log_version": 3, **SHOOT_OUT},
    "v4": {"game_log_version": 4, **NO_EXTRA_TIME},
    "v5": {"game_log_version": 5, **NO_EXTRA_TIME},
    "v6": SHOOT_OUT,
    "json": {"game_log_version": -1, **SHOOT_OUT},
    "json-18": {"game_log_version": -1, **SHOOT_OUT},  # Put rcssserver 18 on PATH for this one.
    "coin-toss": COIN_TOSS,
}
CONVERSIONS = {"v1": "6", "v2": "json", "v3": "5"}


def play_game(directory, settings):
    options = [f"server::{name}={value}" for name, value in (SERVER_SETTINGS | settings).items()]
    environment = os.environ | {"RCSS_CONF_DIR": str(directory)}
    with ExitStack() as stack:

        def start_process(*command, **keywords):
            process = stack.enter_context(subprocess.Popen(command, cwd=directory, env=environment, **keywords))
            stack.callback(process.terminate)
            return process

        server = start_process("stdbuf", "-oL", "rcssserver", *options, stdout=subprocess.PIPE, text=True)
        next(line for line in server.stdout if "CTRL-C" in line)
        for team, name in zip(("scripted", "nolearn"), TEAMS, strict=True):
            start_process(sys.executable, "-m", "octokick", "play", team, f"--name={name}", f"--port={PORT}")
            next(line for line in server.stdout if f"({name} 11) connected" in line)
        server.communicate(timeout=120)


def record_sample(name, directory):
    play_game(directory, GAMES[name])
    files = {f"{name}.rcg": directory / "rcssserver.rcg"}
    if "pen_nr_kicks" in GAMES[name]:
        files[f"{name}.rcl"] = directory / "rcssserver.rcl"
    if name in CONVERSIONS:
        converted = files[f"{name}-converted.rcg"] = directory / "converted.rcg"
        subprocess.run(["rcgverconv", "-v", CONVERSIONS[name], files[f"{name}.rcg"], "-o", converted], check=True)
    for sample_name, path in files.items():
        (SAMPLE_DIRECTORY / f"{sample_name}.xz").write_bytes(lzma.compress(path.read_bytes()))


if __name__ == "__main__":
    for sample_name in sys.argv[1:]:
        with TemporaryDirectory() as temporary_directory:
            record_sample(sample_name, Path(temporary_directory))
