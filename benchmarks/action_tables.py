"""The best fixed table of actions against `forward`: `python -m benchmarks.action_tables lanes|areas`.

A table gives each of the eight states one action, the same for every player and for mirrored states. The cross-entropy
method searches them, and the best is confirmed on fresh seeds. It shows whether the state or the learner is the limit.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import octokick
from octokick.la import PROBABILITY
from octokick.report.intervals import estimate
from octokick.statespace import CORNER_RULES, STATES
from octokick.team.loading import create_team

ROUNDS, POPULATION, ELITE_COUNT, SMOOTHING = 6, 50, 12, 0.7
FREE_STATES = 5  # States 5 to 7 mirror states 3 to 1.


def play_table(team, actions, seed, games=1):
    memory = team.create_memory(0)
    memory[:, :, PROBABILITY] = np.eye(STATES)[[*actions, *(-actions[3:0:-1] % STATES)]]
    return octokick.match(replace(team, memory=memory), "forward", games=games, seed=seed, frozen=True, jobs=1).games


def score_game(game):
    """Shots break the many ties between goal differences."""
    return game.goals[0] - game.goals[1] + 0.1 * (game.statistics[0].shots - game.statistics[1].shots)


def search_table(team, rng):
    probabilities = np.full((FREE_STATES, STATES), 1 / STATES)
    for round_index in range(ROUNDS):
        tables = np.column_stack([rng.choice(STATES, POPULATION, p=row) for row in probabilities])
        scores = [score_game(*play_table(team, table, int(rng.integers(1, 2**31)))) for table in tables]
        elite = tables[np.argsort(scores)[-ELITE_COUNT:]]
        probabilities += SMOOTHING * (np.eye(STATES)[elite].mean(axis=0) - probabilities)
        print(f"Round {round_index + 1}: mean score {np.mean(scores):.2f}, table {probabilities.argmax(axis=1)}")
    return probabilities.argmax(axis=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corner_rule", choices=CORNER_RULES)
    learner = create_team({"learner": "lri", "corner_rule": parser.parse_args().corner_rule}, Path())
    candidates = {"always ahead": np.zeros(FREE_STATES, int), "best corner": np.arange(FREE_STATES)}
    candidates["searched"] = search_table(learner, np.random.default_rng(0))
    for label, table in candidates.items():
        goals = np.array([game.goals for game in play_table(learner, table, 0, games=50)])
        print(f"{label} {table}: goal difference {estimate(goals[:, 0] - goals[:, 1])}")
