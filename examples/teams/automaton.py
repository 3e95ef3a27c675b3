"""A new automaton: reward-inaction that takes long steps at first and shorter ones as it learns."""

import numpy as np

from octokick import kit


def new_memory(rng):
    """For each of the 8 states: a probability for each action, then a count of rewards."""
    return np.hstack([np.full((8, kit.ACTIONS), 1 / kit.ACTIONS), np.zeros((8, 1))])


def choose(player, kick, memory):
    return kit.sample(player, memory[kick.state, :-1])


def update(player, kick, memory):
    if kick.reward > 0:
        row = memory[kick.state]
        row[-1] += 1
        kit.reinforce(row[:-1], kick.action, 0.05 + 0.4 / row[-1], 0.0)
