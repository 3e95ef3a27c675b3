"""Every command and its Python call, on a small input and on ten times the usual: `python -m benchmarks.commands`.

Name commands to time only those, and add `--small` to skip the large inputs. Times are CPU-seconds, with the child
processes. A call is timed in a fork of a process that has made the small one before.
"""

import os
import re
import shlex
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import octokick as ok
from benchmarks.common import create_command, get_child_cpu_seconds
from octokick import gridworld
from octokick.matches.rcssserver import create_unattended_settings

OPEN_MAP = "\n".join(["1" + "." * 24 + "G", *["." * 26] * 24, "2" + "." * 24 + "3"])


def create_server_settings(seconds, sides="lr"):
    """A game in synch mode, with teams that the server starts on `sides`."""
    settings = create_unattended_settings({"half_time": seconds, "kick_off_wait": 1, "text_logging": False})
    for side in sides:
        settings[f"team_{side}_start"] = shlex.join(
            create_command("play", "tpot", "--name", side, "--port", settings["port"])
        )
    return settings


def format_options(settings):
    return [f"server::{name}={value}" for name, value in settings.items()]


@contextmanager
def run_waiting_server(seconds):
    settings = create_server_settings(seconds, "l")
    with subprocess.Popen(
        create_command("serve", *format_options(settings)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as server:
        while b"before_kick_off" not in server.stderr.readline():  # The other team has joined.
            assert server.poll() is None
        yield settings["port"]
        server.terminate()


def create_cases(directory):
    """For each command: the unit, both sizes, the command's arguments for a size, and the call."""
    team_names = ["lrep", "tpot", "scripted"]
    logs = {
        size: ok.match("lri", "tpot", seed=91, settings={"half_time": size // 20}, out=directory).games[0].log
        for size in (600, 60_000)
    }
    teams, policies, maps = {8: directory / "8.json", 64: "champion"}, {}, {9: "3x3", 676: directory / "open.txt"}
    ok.train("lri", "nolearn", games=2, save=teams[8])
    maps[676].write_text(OPEN_MAP)
    for cells, game in maps.items():
        gridworld.train(game, save=policies.setdefault(cells, directory / f"{cells}.policy.json"))
    return {
        "match": ("games", 1, 100, lambda size: ["lri", "tpot", "--games", size],
                  lambda size: ok.match("lri", "tpot", games=size)),
        "train": ("games", 1, 150, lambda size: ["lri", "--against=tpot", "--save=t.json", "--games", size],
                  lambda size: ok.train("lri", "tpot", games=size, save="t.json")),
        "demo": ("games", 2, 400, lambda size: ["--games", size], lambda size: ok.demo(games=size)),
        "tournament": ("games a pair", 1, 100, lambda size: [*team_names, "--games", size],
                       lambda size: ok.tournament(team_names, games=size)),
        "experiment": ("repeats", 1, 10, lambda size: ["silence", "--seeds", size],
                       lambda size: ok.experiment("silence", seeds=size)),
        "serve": ("cycles", 600, 60_000, lambda size: format_options(create_server_settings(size // 20)),
                  lambda size: ok.serve(create_server_settings(size // 20))),
        "play": ("cycles", 600, 60_000, lambda port: ["lri", "--port", port], lambda port: ok.play("lri", port=port)),
        "log stats": ("cycles", *logs, lambda size: [logs[size]], lambda size: ok.log_stats(logs[size])),
        "log export": ("cycles", *logs, lambda size: [logs[size], "--out=."],
                       lambda size: ok.export_logs(logs[size], out=".")),
        "log plot": ("cycles", *logs, lambda size: [logs[size], "--out=."],
                     lambda size: ok.plot_logs(logs[size], out=".")),
        "replay": ("cycles", *logs, lambda size: [logs[size], "--out=r.html"],
                   lambda size: ok.replay(logs[size], "r.html")),
        "inspect": ("states", *teams, lambda size: [teams[size], "--out=t.png"],
                    lambda size: ok.inspect(teams[size], "t.png")),
        "gridworld train": ("cells", *maps, lambda size: ["--game", maps[size]],
                            lambda size: gridworld.train(maps[size])),
        "gridworld show": ("cells", *maps, lambda size: [policies[size]],
                           lambda size: gridworld.load_policy(policies[size]).cost),
        "gridworld experiment": ("seeds", 10, 1000, lambda size: [8, "--seeds", size],
                                 lambda size: gridworld.experiment("8", seeds=size)),
    }  # fmt: skip


def call_in_fork(function, argument):
    if not (child := os.fork()):
        function(argument)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0


def run_command(name, arguments):
    """A fork would start with this process's memory, so the peak is sampled."""
    peak = 0
    with subprocess.Popen(
        create_command(*name.split(), *arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as command:
        while command.poll() is None:
            with suppress(OSError, TypeError):
                peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{command.pid}/status").read_text())[1])
            time.sleep(0.02)
    assert command.returncode == 0, f"{name} failed"
    return f"{peak / 1024:.0f} MB"


@contextmanager
def time_case(name, size, seconds):
    """Yields the argument for the size, in an empty directory."""
    server_context = run_waiting_server(size // 20) if name == "play" else nullcontext(size)
    with TemporaryDirectory() as directory, chdir(directory), server_context as argument:
        start = get_child_cpu_seconds()
        yield argument
        seconds.append(f"{get_child_cpu_seconds() - start:.2f}")


def measure_commands(names, skips_large):
    with TemporaryDirectory() as directory:
        print("| command | size | command's CPU-s | call's CPU-s | command's peak memory |")
        for name, (unit, small, large, arguments, call) in create_cases(Path(directory)).items():
            if name in names or not names:
                with time_case(name, small, []) as argument:
                    call(argument)
                for size in [small] if skips_large else [small, large]:
                    with time_case(name, size, seconds := []) as argument:
                        peak = run_command(name, arguments(argument))
                    with time_case(name, size, seconds) as argument:
                        call_in_fork(call, argument)
                    print(f"| `{name}` | {size:,} {unit} | {' | '.join(seconds)} | {peak} |", flush=True)


if __name__ == "__main__":
    measure_commands([name for name in sys.argv[1:] if name != "--small"], "--small" in sys.argv)
