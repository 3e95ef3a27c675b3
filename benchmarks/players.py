"""CPU and memory of our player processes beside both peers: `python -m benchmarks.players [TEAM]`.

Each peer plays TEAM, `lrep` by default, on rcssserver in synch mode. CPU is counted between two cycles of the
game, so that start-up is left out for both teams.
"""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.common import create_command, get_cpu_seconds, get_peer
from octokick.game.pitch import TEAM_SIZE
from octokick.matches.attempts import GAME_LOG
from octokick.matches.backends import load_backend
from octokick.matches.games import RCSSSERVER
from octokick.matches.outside import OutsideProgram
from octokick.matches.rcssserver import run_server
from octokick.team import load_team

WARM_UP_CYCLES = 50


def count_logged_cycles(directory):
    return len(re.findall(rb"^\(show", (directory / GAME_LOG).read_bytes(), re.MULTILINE))


def sample_usage(directory, server, teams):
    """The cycle count, and the CPU-seconds of each team's processes."""
    server.process.send_signal(signal.SIGSTOP)
    usage = count_logged_cycles(directory), [sum(map(get_cpu_seconds, team)) for team in teams]
    server.process.send_signal(signal.SIGCONT)
    return usage


def find_peer_players(program):
    players = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, ProcessLookupError):
            is_member = os.getpgid(process.pid) == program.group != process.pid
            if is_member and process.status() != psutil.STATUS_ZOMBIE and "coach" not in process.name():
                players.append(process)
    return players


def compare_with_peer(name, seconds, team):
    peer = load_team(get_peer(name))
    with TemporaryDirectory() as path, run_server(directory := Path(path), {"half_time": 900}) as server:
        start, command = time.perf_counter(), create_command("play", team, "--port", server.port)
        ours = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while server.count_connected_players() < TEAM_SIZE:
            assert ours.poll() is None, f"{command} exited"
            time.sleep(0.01)
        print(f"Connected after {time.perf_counter() - start:.2f} s")
        with OutsideProgram(peer, server.port, directory / "peer.out") as program:
            while count_logged_cycles(directory) < WARM_UP_CYCLES:
                program.raise_failure()
                time.sleep(0.2)
            teams = [[ours, *ours.children(recursive=True)], find_peer_players(program)]
            first_cycle, before = sample_usage(directory, server, teams)
            time.sleep(seconds)
            last_cycle, after = sample_usage(directory, server, teams)
            memory = [sum(process.memory_full_info().pss for process in team) / 2**20 for team in teams]
            ours.terminate()
            ours.wait()
    cycle_count = last_cycle - first_cycle
    costs = [1000 * (end - begin) / (TEAM_SIZE * cycle_count) for begin, end in zip(before, after, strict=True)]
    print(f"{cycle_count} cycles. Per player and cycle: ours {costs[0]:.3f} ms, {name} {costs[1]:.3f} ms")
    print(f"Ratio 1/{costs[1] / costs[0]:.1f}. Whole team (PSS): ours {memory[0]:.0f} MB, {name} {memory[1]:.0f} MB")


if __name__ == "__main__":
    own_team = sys.argv[1] if sys.argv[1:] else "lrep"
    load_backend(RCSSSERVER, [load_team(own_team)])
    compare_with_peer("HELIOS", 15, own_team)
    if "OCTOKICK_PYRUS" in os.environ:
        compare_with_peer("PYRUS", 30, own_team)
