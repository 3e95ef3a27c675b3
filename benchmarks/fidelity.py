"""Fidelity by play: `python -m benchmarks.fidelity [GAMES]`. The same two teams play on both servers."""

import sys

import numpy as np
from scipy import stats

import octokick

SETTINGS = {"kick_off_wait": 10}
# Each measure, and its margin for a given mean on rcssserver.
MEASURES = {
    "possession": (lambda game, team: game.statistics[team].possession, lambda mean: 3.0),
    "kicks": (lambda game, team: game.statistics[team].kicks, lambda mean: 0.1 * mean),
    "passes": (lambda game, team: game.statistics[team].passes, lambda mean: 0.1 * mean),
    "goals": (lambda game, team: game.goals[team], lambda mean: max(0.25 * mean, 1.0)),
    "restarts": (lambda game, team: sum(game.statistics[team].restarts.values()), lambda mean: max(0.25 * mean, 1.0)),
}


def print_comparison(name, real, ours, margin):
    """A table row with Welch's 95% interval of the difference."""
    low, high = stats.ttest_ind(ours, real, equal_var=False).confidence_interval()
    verdict = "yes" if -margin <= low and high <= margin else "no"
    print(
        f"| {name} | {np.mean(real):.2f} | {np.mean(ours):.2f} | {low:+.2f} to {high:+.2f} | {margin:.2f} | {verdict} |"
    )


def main(games):
    trained = octokick.train("lrep", "nolearn", games=30).teams[0]
    runs = [
        octokick.match("scripted", trained, games=count, frozen=True, server=server, settings=SETTINGS, seed=1).games
        for server, count in (("rcssserver", games), ("embedded", 10 * games))
    ]
    real, ours = ([game for game in run if game.valid] for run in runs)
    print(f"{len(real)} valid games of {games} on rcssserver, {len(ours)} embedded")
    print("| per game | rcssserver | simulator | 95% interval of the difference | margin | within |")
    for name, (measure, margin) in MEASURES.items():
        for team, label in enumerate(["scripted", "lrep"][: 1 if name == "possession" else 2]):
            samples = [[measure(game, team) for game in run] for run in (real, ours)]
            print_comparison(f"{name}, `{label}`", *samples, margin(np.mean(samples[0])))
    test = octokick.match(trained, "nolearn", games=10, frozen=True, server="rcssserver", seed=2)
    print("Trained on the simulator, against nolearn on rcssserver:", test.record, [game.goals for game in test.games])


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 60)
