"""Users' learners beside a built-in one, and `CommandEnv` beside rcssserver: `python -m benchmarks.kit`."""

import multiprocessing
import socket
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import octokick
from octokick.envs import CommandEnv
from octokick.matches.rcssserver import HOST, run_server
from tests.team.test_plugins import LREP

WARM_UP_CYCLES, TIMED_CYCLES = 10, 2000


def measure_learners(game_count=15):
    """All three play identical games, interleaved. The first game of each is a warm-up."""
    with TemporaryDirectory() as directory:
        teams = {"built-in": "lrep", "plain": Path(directory, "plain.py"), "compiled": Path(directory, "compiled.py")}
        teams["plain"].write_text(LREP.format(""))
        teams["compiled"].write_text(LREP.format("@njit"))
        teams, costs = {name: octokick.load_team(team) for name, team in teams.items()}, {name: [] for name in teams}
        for seed in range(game_count + 1):
            for name, team in teams.items():
                start = time.process_time()
                octokick.match(team, "nolearn", seed=seed)
                costs[name].append(time.process_time() - start)
    for name in ("plain", "compiled"):
        ratios = [cost / baseline for cost, baseline in zip(costs[name][1:], costs["built-in"][1:], strict=True)]
        print(f"A {name} learner's match costs {statistics.median(ratios):.2f} times a built-in one's")


def run_idle_client(port, team_name, cycle_rate):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as connection:
        connection.sendto(f"(init {team_name} (version 18))\0".encode(), (HOST, port))
        while True:
            message, server_address = connection.recvfrom(8192)
            if message.startswith(b"(think"):
                connection.sendto(b"(turn 10)(done)\0", server_address)
            elif message.startswith(b"(sense_body %d " % WARM_UP_CYCLES):
                start = time.perf_counter()
            elif message.startswith(b"(sense_body %d " % (WARM_UP_CYCLES + TIMED_CYCLES)):
                cycle_rate.value = TIMED_CYCLES / (time.perf_counter() - start)
                return


def measure_rcssserver_rate():
    cycle_rate, settings = multiprocessing.Value("d"), {"kick_off_wait": 5, "text_logging": False}
    with TemporaryDirectory() as directory, run_server(Path(directory), settings) as server:
        clients = [
            multiprocessing.Process(target=run_idle_client, args=(server.port, team_name, cycle_rate))
            for team_name in "AB" * 11
        ]
        for client in clients:
            client.start()
        for client in clients:
            client.join()
    return cycle_rate.value


def measure_environment_rate():
    env = CommandEnv(None)
    actions = {agent: env.action_space(agent).low * 0 + [2, 0, 10] for agent in env.possible_agents}
    for _ in range(2):
        env.reset(seed=0)
        start = time.perf_counter()
        for _ in range(TIMED_CYCLES):
            env.step(actions)
    return TIMED_CYCLES / (time.perf_counter() - start)


if __name__ == "__main__":
    measure_learners()
    real, ours = measure_rcssserver_rate(), measure_environment_rate()
    print(f"Cycles a second, 11 against 11: rcssserver {real:,.0f}, CommandEnv {ours:,.0f}, ratio {ours / real:.1f}")
