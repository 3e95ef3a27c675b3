"""`demo`: train a team from zero, and leave a learning curve and a replay."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from octokick.core.outputs import check_output, create_directory
from octokick.logs.replay import REPLAY_PAGE, replay
from octokick.matches.games import Game
from octokick.matches.series import OnGame, match, train
from octokick.report.figures import check_figure_output, create_figure, save_figure
from octokick.team.loading import create_team


@dataclass(frozen=True)
class Demo:
    games: list[Game]
    showcase: Game
    team: Path
    curve: Path
    replay: Path


def demo(out: Path | str | None = None, *, games: int = 40, seed: int = 0, on_game: OnGame = lambda _: None) -> Demo:
    """Train `lrep` against `nolearn`, then make a replay of one more game. By default, in a new directory."""
    create_directory(directory := _create_new_directory() if out is None else Path(out))
    team_path, curve, page = directory / "team.json", directory / "learning-curve.png", directory / "replay.html"
    check_figure_output(curve)
    check_output(page, REPLAY_PAGE)
    team, opponent = (create_team({"learner": learner}, Path()) for learner in ("lrep", "nolearn"))
    training = train(team, opponent, games=games, seed=seed, save=team_path, on_game=on_game)
    _draw_curve(training.games, curve)
    showcase = match(training.teams[0], opponent, seed=seed + 1, frozen=True, out=directory).games[0]
    return Demo(training.games, showcase, team_path, curve, replay(str(showcase.log), page))


def _create_new_directory() -> Path:
    numbers, directory = count(2), Path("octokick-demo")
    while True:
        with suppress(FileExistsError):
            directory.mkdir()
            return directory
        directory = Path(f"octokick-demo-{next(numbers)}")


def _draw_curve(games: list[Game], path: Path) -> None:
    figure, (goal_panel, verdict_panel) = create_figure(1, 2)
    for team_index, label in enumerate(["lrep, learning", "nolearn"]):
        goal_panel.plot(range(1, len(games) + 1), [game.goals[team_index] for game in games], marker=".", label=label)
    goal_panel.set(xlabel="game", ylabel="goals", title="Score")
    goal_panel.legend()
    counts = [(own.kicks, own.rewards, own.penalties) for game in games if (own := game.verdicts[0])]
    kicks, rewards, penalties = np.sum(counts, axis=2).T
    verdict_panel.plot(kicks.cumsum(), 100 * penalties / np.maximum(rewards + penalties, 1), marker=".")
    verdict_panel.set(xlabel="kicks so far", ylabel="% of judged kicks", title="Wrong actions", ylim=(0, None))
    save_figure(figure, path)
