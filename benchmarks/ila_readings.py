"""Each reading of ILA that the grid-world paper allows: `python -m benchmarks.ila_readings [RUNS]`.

It has its own small learner on the product's rules, so it also checks `ila` independently.
"""

import sys
from itertools import product

import numba
import numpy as np

from octokick.core.random_streams import RandomStream, create_stream_states
from octokick.gridworld import load_game
from octokick.gridworld.episodes import Agent
from octokick.gridworld.grid.rules import ACTIONS, move_agents, reset_agents
from octokick.gridworld.summaries import estimate_median
from octokick.la import ALL_ACTIONS, choose, linear_update

RATE, THRESHOLD, EPISODE_LIMIT = 0.01, 0.97, 30_000
REWARDS = OWN, TEAM_SUM, ANY_ARRIVAL = "own", "team's sum", "1 for any arrival"
ROUTES = np.array([[ACTIONS.index(move) for move in route] for route in ("UUR", "URU", "RUU")])


@numba.njit
def compute_f(board, policy):
    total = 0.0
    for route in ROUTES:
        cell, probability = board.starts[0], 1.0
        for action in route:
            probability *= policy[cell, action]
            cell = board.neighbours[cell, action]
        total += probability
    return total


@numba.njit
def count_episodes(board, policy, agents, streams, reward_kind, is_shared, is_printed, is_inverted):
    """Until F exceeds the threshold; infinity if it does not."""
    rho, eta = np.zeros(policy.shape), np.zeros(policy.shape)
    last_action, last_time, last_total = np.full((2, 9), -1), np.zeros((2, 9)), np.zeros((2, 9))
    totals, rewards, time = np.zeros(2), np.zeros(2), 0
    for episode in range(1, EPISODE_LIMIT + 1):
        reset_agents(board, agents)
        for _ in range(board.cap):
            for index in range(2):
                cell, table = agents[index].state, 0 if is_shared else index
                action = last_action[index, cell]
                if agents[index].finished:
                    continue
                if action >= 0:
                    rho[table, cell, action] += totals[index] - last_total[index, cell]
                    eta[table, cell, action] += time - last_time[index, cell]
                    mean = min(max(rho[table, cell, action] / eta[table, cell, action], 0.0), 1.0)
                    linear_update(policy[table, cell], ALL_ACTIONS, action, RATE * abs(is_inverted - mean), 0.0)
                agents[index].action = last_action[index, cell] = choose(policy[table, cell], ALL_ACTIONS, streams[0])
                last_time[index, cell], last_total[index, cell] = time, totals[index]
            remaining_count, time = move_agents(board, agents, streams[1]), time + 1
            for index in range(2):
                has_bonus = is_printed and not agents[index].finished  # Eq. 15 is the prose's reward plus 0.01.
                rewards[index] = (agents[index].reward + 0.01 * has_bonus) * agents[index].acted
            for index in range(2):
                team_reward = rewards[0] + rewards[1]
                totals[index] += (rewards[index], team_reward, min(team_reward, 1.0))[reward_kind]
            if remaining_count == 0:
                break
        if compute_f(board, policy[0]) > THRESHOLD:
            return episode
    return np.inf


def measure_reading(game_name, run_count, reward, *flags):
    game, counts = load_game(game_name), []
    for seed in range(run_count):
        streams = RandomStream.create_array(2)
        streams["state"] = create_stream_states(seed, 0, 2)
        arguments = game.tables, game.create_uniform_policy(), Agent.create_array(2), streams
        counts.append(count_episodes(*arguments, REWARDS.index(reward), *flags))
    median = estimate_median(counts)
    interval = f"{median.mean:.0f} [{median.low:.0f}, {median.high:.0f}]" if np.isfinite(median.mean) else "never"
    return f"{interval} ({np.isfinite(counts).sum()}/{run_count})"


def print_readings(run_count):
    print("| reward | automata | eq. 15 | response | `3x3` | `stochastic` |\n" + "|---" * 6 + "|")
    readings = [(*each, False) for each in product(REWARDS, (False, True), (False, True))]
    for reward, *flags in [*readings, *((reward, False, False, True) for reward in REWARDS)]:
        is_shared, is_printed, is_inverted = flags
        names = reward, ("each agent's", "shared")[is_shared], ("prose", "printed")[is_printed]
        count = max(run_count // 10, 1) if is_inverted else run_count  # These runs last to the limit.
        cells = (measure_reading(game, count, reward, *flags) for game in ("3x3", "stochastic"))
        print(f"| {' | '.join([*names, ('1 - ρ/η', 'ρ/η')[is_inverted], *cells])} |", flush=True)  # noqa: RUF001


if __name__ == "__main__":
    print_readings(int(sys.argv[1]) if sys.argv[1:] else 100)
