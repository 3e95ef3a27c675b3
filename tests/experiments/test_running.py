"""Experiments with real games."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import octokick
from octokick import OctokickError
from octokick.experiments import repeats
from tests.conftest import SHORT, needs_rcssserver, wait_until
from tests.experiments.support import read_csv, read_outputs, skip_rendering, write_design

DESIGN = """
repeats = 2
training_games = 3
test_games = 1
settings = { half_time = 20, kick_off_wait = 5 }
[sweep]
team.reward_rate = [0.05, 0.4]
"""
DOCS = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def _skip_rendering():
    with skip_rendering():
        yield


@pytest.fixture(scope="module")
def design(tmp_path_factory):
    return write_design(tmp_path_factory.mktemp("study") / "study.toml", DESIGN)


@pytest.fixture(scope="module")
def finished_run(design):
    with skip_rendering():
        return octokick.experiment(design, out=design.with_suffix(""), jobs=1).folder


@pytest.fixture
def run_copy(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "copy")


def get_code_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", DOCS, re.DOTALL)


def test_the_documented_study(tmp_path, monkeypatch):
    pytest.importorskip("pandas")
    monkeypatch.chdir(tmp_path)
    Path("study.toml").write_text(get_code_blocks("toml")[0])
    seeds, play_fixture = [], repeats.play_fixture
    monkeypatch.setattr(repeats, "play_fixture", lambda fixture: seeds.append(fixture.seed) or play_fixture(fixture))
    exec(get_code_blocks("python")[0], names := {})
    assert len(seeds) == len(names["games"]) == 2 * 3 * 5 * 3 and Path("noise.pdf").exists()
    for row in names["report"].table("results"):
        assert names["goals"].loc[row["team.formation"], row["settings.ball_rand"]] == pytest.approx(row["scored"].mean)
    assert len(set(names["games"].groupby(["team.formation", "settings.ball_rand"]).possession.sum())) == 6


def test_conditions_share_seeds_and_sides(finished_run):
    games = read_csv(finished_run / "games.csv")
    first, second = ([(g["seed"], g["swapped"]) for g in games if g["team.reward_rate"] == x] for x in ("0.05", "0.4"))
    assert first == second and len(set(first)) == 8 and [swapped for _, swapped in first[:3]] == ["0", "1", "0"]


def test_a_run_on_threads_that_grows_equals_a_fresh_one(design, finished_run, tmp_path, monkeypatch):
    monkeypatch.setattr("octokick.core.pool.Worker", None)  # Starting a process would fail.
    octokick.experiment(design, out=tmp_path, seeds=1, jobs=2)
    assert read_outputs(octokick.experiment(tmp_path, seeds=2, jobs=2).folder) == read_outputs(finished_run)


def test_a_killed_run_resumes_to_the_same_results(design, launch, tmp_path):
    def count_games():
        if not (tmp_path / "settings.json").exists():
            return 0
        with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database:
            return database.execute("SELECT count(*) FROM results").fetchone()[0]

    process = launch("experiment", design, "--out", tmp_path, "--seeds", 1, "--training-games", 30, "--jobs", 2)
    stored_count = wait_until(count_games)
    process.kill()
    process.wait()
    counts, options = [], {"seeds": 1, "training_games": 30}
    octokick.experiment(design, out=tmp_path, on_progress=lambda done, _: counts.append(done), **options)
    assert counts[0] >= stored_count
    assert read_outputs(tmp_path) == read_outputs(octokick.experiment(design, out=tmp_path / "fresh", **options).folder)


def test_logs_and_teams_are_regenerated_after_the_run(design, run_copy, tmp_path):
    report = octokick.experiment(run_copy, logs=True, keep_teams=True)
    fresh = octokick.experiment(design, out=tmp_path / "fresh", logs=True, keep_teams=True)
    assert read_outputs(run_copy) == read_outputs(fresh.folder)
    for name in [row["log"] for row in report.table("games")] + [row["file"] for row in report.table("teams")]:
        assert (run_copy / name).read_bytes() == (fresh.folder / name).read_bytes()
    test_game = report.table("games")[3]
    teams = [run_copy / row["file"] for row in report.table("teams")[:2]][:: -1 if test_game["swapped"] else 1]
    logged = octokick.log_stats(run_copy / test_game["log"]).statistics[test_game["swapped"]]
    assert logged.kicks == test_game["kicks"] > 0 and [octokick.load_team(team).games for team in teams] == [3, 3]


def test_each_kept_game_links_to_its_replay_and_a_damaged_log_is_named(run_copy, tmp_path):
    def list_replays(report):
        return [report.folder / link for link in re.findall(r'href="(.*?)"', report.page.read_text(encoding="utf-8"))]

    assert not list_replays(octokick.rebuild_report(run_copy))
    report = octokick.experiment(run_copy, logs=True)
    logs, replays = [run_copy / row["log"] for row in report.table("games")], list_replays(report)
    assert len(set(replays)) == len(logs) == 16
    assert replays[5].read_bytes() == octokick.replay(logs[5], tmp_path / "expected.html").read_bytes()
    write_time = replays[1].stat().st_mtime_ns
    logs[0].write_text("damaged")
    report = octokick.rebuild_report(run_copy)
    assert list_replays(report) == replays[1:] and replays[1].stat().st_mtime_ns == write_time
    assert "No replay: " in report.page.read_text(encoding="utf-8")


def test_a_kept_team_replays_its_test_game(run_copy):
    report = octokick.experiment(run_copy, keep_teams=True)
    row = next(game for game in report.table("games") if game["phase"] == "test" and not game["swapped"])
    files = [run_copy / team["file"] for team in report.table("teams") if team["repeat"] == row["repeat"]][:2]
    settings = {"half_time": 20, "kick_off_wait": 5}
    (game,) = octokick.match(*files, seed=row["seed"], frozen=True, settings=settings).games
    assert (game.statistics[0].possession, game.statistics[0].kicks) == (row["possession"], row["kicks"])


def test_metrics_are_added_after_the_run_and_recomputed_when_edited(run_copy, tmp_path, monkeypatch):
    (path := tmp_path / "mine.py").write_text(get_code_blocks("python")[1])
    games = octokick.experiment(run_copy, metrics=path).table("games")
    assert all(game["ball_position"] == -game["opponent_ball_position"] != 0 for game in games)
    assert not (run_copy / "logs").exists()
    path.write_text("def ball_position(game, side):\n    return game.teams[side] == 'lrep'")
    report = octokick.experiment(run_copy, metrics=path)
    assert {(game["ball_position"], game["opponent_ball_position"]) for game in report.table("games")} == {(1, 0)}
    assert report.table("statistics")[0]["ball_position"].mean == 1
    monkeypatch.setattr(repeats, "play_fixture", None)
    assert octokick.experiment(run_copy).table("games") == report.table("games")


def test_a_failing_metric_is_named(run_copy):
    with pytest.raises(OctokickError, match=r"metric ratio failed on the game with seed \d+: ZeroDivisionError"):
        octokick.experiment(run_copy, metrics={"ratio": lambda game, side: 1 / 0})
    assert np.isnan(
        octokick.experiment(run_copy, metrics={"none": lambda *_: None}).table("statistics")[0]["none"].mean
    )


def test_a_game_that_differs_on_replay_gets_no_log(run_copy):
    with closing(sqlite3.connect(run_copy / "results.sqlite")) as database, database:
        database.execute("UPDATE results SET json = json_set(json, '$.goals[0]', 99)")
    with pytest.raises(OctokickError, match="differed when it was played again"):
        octokick.experiment(run_copy, logs=True)
    assert not list((run_copy / "logs").iterdir())


@needs_rcssserver
def test_a_run_on_rcssserver_records_its_version_and_cannot_regenerate_logs(tmp_path):
    octokick.tournament(
        ["lrep", "nolearn"], games=1, server="rcssserver", settings=SHORT | {"half_time": 1}, out=tmp_path
    )
    assert re.fullmatch(r"\d+\.\d+\.\d+", json.loads((tmp_path / "settings.json").read_text())["rcssserver"])
    with pytest.raises(OctokickError, match="Cannot regenerate the logs"):
        octokick.experiment(tmp_path, logs=True)


def test_a_cluster_equals_a_local_run_after_a_workers_death_and_a_helpers_edit(design, finished_run, tmp_path):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "mine.py").write_text("import helper\ndef choose(player, kick, memory):\n    return helper.ACTION")
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://"}
    with distributed.LocalCluster(**options) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        workers = [subprocess.Popen([*command, "--no-nanny", "--no-dashboard", "--nthreads", "1"]) for _ in range(2)]
        try:
            wait_until(lambda: len(cluster.scheduler.workers) == 2)
            octokick.experiment(
                design, out=tmp_path, cluster=address, on_progress=lambda done, _: done == 5 and workers[0].kill()
            )
            assert workers[0].wait() < 0
            for action in "04":
                (tmp_path / "helper.py").write_text(f"ACTION = {action}")
                remote, local = (
                    octokick.tournament(
                        [tmp_path / "mine.py", "lrep"], games=1, settings=SHORT, out=tmp_path / (action + name), **where
                    )
                    for name, where in [("remote", {"cluster": address}), ("local", {"jobs": 1})]
                )
                assert remote.table("games") == local.table("games")
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert read_outputs(tmp_path) == read_outputs(finished_run)
