"""Reports of synthetic games and of released stores."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import octokick
from octokick import OctokickError
from octokick.experiments import game_list, glossary, repeats
from octokick.team import LEARNERS
from tests.conftest import run_cli
from tests.experiments.support import read_csv, simulate_games, skip_rendering, write_design

RELEASED_STORE = Path(__file__).parent.parent / "stored" / "results-1.sqlite"


def test_a_swept_round_robin_has_standings_for_each_level(tmp_path):
    text = 'teams = ["scripted", "scripted", "scripted"]\nrepeats = 6\ntraining_games = 1\n'
    text += "[sweep]\nteam.absent = [[1, 2, 3, 4, 5]]\nsettings.ball_rand = [0.05, 0.3]"
    with simulate_games() as fixtures:
        report = octokick.experiment(write_design(tmp_path / "design.toml", text), out=tmp_path / "run")
    assert {team.settings.absent for fixture in fixtures for team in fixture.teams} == {(1, 2, 3, 4, 5)}
    assert len({fixture.seed for fixture in fixtures}) == 3 * 6
    assert sorted(fixture.seed for fixture in fixtures) == sorted(row["seed"] for row in report.table("games"))
    standings = [(row["settings.ball_rand"], row["played"]) for row in report.table("standings")]
    assert standings == [(0.05, 12)] * 3 + [(0.3, 12)] * 3
    assert report.page.read_text(encoding="utf-8").count("<summary>Standings") == 2


def test_resuming_retries_failures_and_keeps_forfeits(tmp_path):
    with simulate_games(forfeit_rate=0.3, failure_rate=0.3):
        invalid = octokick.tournament(["lrep", "lri"], games=20, out=tmp_path).table("invalid")
    failed_seeds = [row["seed"] for row in invalid if row["treatment"] == "not counted"]
    with simulate_games() as fixtures:
        report = octokick.tournament(["lrep", "lri"], games=20, out=tmp_path)
    assert [fixture.seed for fixture in fixtures] == failed_seeds and 0 < len(failed_seeds) < len(invalid)
    assert report.table("invalid") == [row for row in invalid if row["seed"] not in failed_seeds]
    assert [row["played"] for row in report.table("standings")] == [20, 20]


def test_the_answer_names_the_teams_that_forfeited_and_a_long_list_of_games_is_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(game_list, "MAX_GAMES_WITHOUT_LOG", 5)
    with simulate_games(forfeit_rate=0.3):
        report = octokick.tournament(["lrep", "lri", "tpot"], games=10, out=tmp_path)
    for row in report.table("standings"):
        assert f'{row["forfeited"]} by "{row["team"]}"' in report.answer
    page = report.page.read_text(encoding="utf-8")
    assert "5 of 30 games" in page and page.count('data-label="Score (team : opponent)"') == 5


def test_every_built_in_team_is_explained():
    assert glossary.LEARNER_DESCRIPTIONS.keys() == LEARNERS.keys()


def test_a_crash_is_retried(tmp_path, monkeypatch):
    with simulate_games(), monkeypatch.context() as patch:
        play_fixture, errors = repeats.play_fixture, [RuntimeError("crash")]

        def crash_once(fixture):
            if errors:
                raise errors.pop()
            return play_fixture(fixture)

        patch.setattr(repeats, "play_fixture", crash_once)
        assert octokick.tournament(["lrep", "lri"], games=2, out=tmp_path).invalid == 0 and not errors


@pytest.mark.parametrize(
    ("rates", "games", "message"),
    [((1, 0), 12, "No game was valid.*bug"), ((0, 1), 3, "No game was valid"), ((0, 1), 99, "10 failures in a row")],
)
def test_a_run_without_a_valid_game_fails(tmp_path, rates, games, message):
    with simulate_games(*rates), pytest.raises(OctokickError, match=message):
        octokick.tournament(["lrep", "lri"], games=games, out=tmp_path)


def test_teams_with_one_label_are_distinguished_by_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["a/team.toml", "b/team.toml", "lrep.toml", "own.toml"]
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text('learner = "lri"')
    with simulate_games():
        report = octokick.tournament([*names, "lrep", "lrep"], games=1)
    assert {row["team"] for row in report.table("standings")} == {*names[:3], "own", "lrep", "lrep (2)"}


def test_latin_1_names(tmp_path, monkeypatch):
    (directory := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    monkeypatch.chdir(directory)
    team = write_design(Path(os.fsdecode(b"\xe9quipe.toml")), 'learner = "lri"')
    design = write_design(Path(os.fsdecode(b"\xe9tude.toml")), "repeats = 2\ntraining_games = 2")
    with simulate_games():
        assert octokick.experiment(design, against=team).title == r"\xe9tude"
        report = octokick.tournament([team, team.absolute(), "lrep"], games=1, out=directory / "run")
        assert octokick.experiment(report.folder).table("games") == report.table("games")
    result = run_cli("report", report.folder)
    assert (
        result.returncode == 0
        and r"\xe9quipe" in result.stdout
        and "Of 3 games" in result.stdout
        and r"caf\xe9" in result.stdout
    )


def test_a_released_store_opens_for_its_report(tmp_path):
    (directory := tmp_path / "run").mkdir()
    path = shutil.copy(RELEASED_STORE, directory / "results.sqlite")
    (directory / "games.csv").write_text("published")
    with skip_rendering():
        report = octokick.rebuild_report(directory)
        assert octokick.rebuild_report(directory, out=tmp_path / "copy").table("games") == report.table("games")
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        released_rows = list(map(dict, database.execute("SELECT * FROM games")))
    for released, row in zip(released_rows, report.table("games"), strict=True):
        assert released.items() <= row.items()
    assert [row["played"] for row in report.table("standings")] == [2, 2]
    assert len(read_csv(directory / "games.csv")) == 2 and (directory / "games.backup-1.csv").read_text() == "published"
    with pytest.raises(OctokickError, match="octokick report"):
        octokick.tournament(["lrep", "nolearn"], games=2, out=directory)
    assert path.read_bytes() == RELEASED_STORE.read_bytes()


def test_a_report_does_not_replace_another_runs(tmp_path):
    with simulate_games():
        for name in "ab":
            octokick.tournament(["lrep", "lri"], games=1, out=tmp_path / name)
    with pytest.raises(OctokickError, match="holds another run"):
        octokick.rebuild_report(tmp_path / "a", out=tmp_path / "b")
