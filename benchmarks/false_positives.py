"""How often a table on identical teams has a verdict: `python -m benchmarks.false_positives`.

It plays full games of a team against itself, and draws each table's games from their scores.
"""

import numpy as np

import octokick
from tests.experiments.test_false_positives import measure_false_positives

GAME_COUNT, TABLE_COUNT = 200, 2000


def main() -> None:
    scores = np.array([game.goals for game in octokick.match("lrep", "lrep", games=GAME_COUNT).games])
    print(f"{GAME_COUNT} games, {scores.mean():.2f} goals a team; {TABLE_COUNT} tables in each row")
    for kind, team_count, repeat_count in [("results", 4, 6), ("results", 5, 20), ("comparisons", 8, 20)]:
        adjusted, unadjusted = measure_false_positives(scores, kind, team_count, repeat_count, TABLE_COUNT)
        print(f"{kind}, {team_count} teams, {repeat_count} repeats: {adjusted:.1%}; without Holm {unadjusted:.1%}")


if __name__ == "__main__":
    main()
