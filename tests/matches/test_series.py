import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import octokick
from octokick import OctokickError
from octokick.logs.reader import GameLog
from octokick.matches import state
from tests.conftest import SHORT, SHORT_OPTIONS, length_of, run_cli, run_json
from tests.support import CHAMPION, start_match, write_team


def test_one_seed_fixes_the_logs_whatever_the_jobs(tmp_path):
    runs = [
        octokick.match("lrep", "krylov", games=3, seed=4, jobs=jobs, settings=SHORT, out=tmp_path / str(jobs)).games
        for jobs in (1, 2)
    ]
    logs = [[Path(game.log).read_bytes() for game in run] for run in runs]
    assert logs[0] == logs[1] and len(set(logs[0])) == 3
    assert [game.swapped for game in runs[0]] == [False, True, False]


def test_logging_changes_nothing_and_replaces_no_earlier_log(tmp_path):
    plain, first, second = (
        octokick.match("lrep", "lrep", settings=SHORT, out=out).games[0] for out in (None, tmp_path, tmp_path)
    )
    assert plain.statistics == first.statistics and first.log != second.log
    assert len(list(tmp_path.glob("*.rcg"))) == len(list(tmp_path.glob("*.rcl"))) == 2


def test_a_game_can_be_played_again_from_its_own_seed():
    third = octokick.match("lrep", "scripted", games=3, seed=9, settings=SHORT).games[2]
    assert octokick.match("lrep", "scripted", seed=third.seed, settings=SHORT).games[0] == third


def test_the_game_is_the_same_with_the_compiler_off():
    """Plain Python also checks every index. The champion's networks would round differently there."""
    arguments = ["match", "sparring", "tpot", "--set=half_time=4", "--set=kick_off_wait=3", "--json"]
    command = [sys.executable, "-m", "octokick", *arguments]
    plain = subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True, check=True)
    assert json.loads(plain.stdout) == run_json(*arguments[:-1])


@settings(max_examples=25)
@given(
    st.fixed_dictionaries(
        {},
        optional={
            "ball_decay": st.floats(0.5, 0.99),
            "player_rand": st.floats(0, 1),
            "ball_rand": st.floats(0, 1),
            "player_decay": st.floats(0.1, 0.8),
            "quantize_step": st.floats(0, 1),
            "quantize_step_l": st.floats(0, 1),
            "visible_angle": st.floats(1, 180),
            "player_size": st.floats(0.01, 5),
            "hear_max": st.integers(0, 30),
            "drop_ball_time": st.integers(0, 5),
            "stamina_max": st.floats(1, 8000),
            "goal_width": st.floats(1, 60),
        },
    )
)
def test_any_settings_give_a_finite_game(changes):
    batch, match = start_match("scripted", "champion", **SHORT | changes)
    batch.advance(3000)
    assert match.status == state.FINISHED and match.world.time == length_of(200)
    assert np.isfinite(match.world.players["position"]).all() and np.isfinite(match.players["ball"]["position"]).all()


def test_training_in_two_goes_equals_training_in_one(tmp_path):
    whole = octokick.train("lrep", "nolearn", games=4, settings=SHORT).teams[0]
    for team in ("lrep", tmp_path / "team.json"):
        octokick.train(team, "nolearn", games=2, settings=SHORT, save=tmp_path / "team.json")
    assert np.array_equal(octokick.load_team(tmp_path / "team.json").memory, whole.memory)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupted_training_is_saved(number, launch, tmp_path):
    process = launch("train", "lrep", "--against", "nolearn", "--games", 200, "--save", tmp_path / "team.json")
    while not process.stderr.readline().startswith("game"):
        pass
    process.send_signal(number)
    assert process.wait() != 0
    assert 1 <= octokick.load_team(tmp_path / "team.json").games < 200


def test_json_has_the_fields_that_scripts_rely_on():
    games = run_json("match", "scripted", "nolearn", "--games", 2, *SHORT_OPTIONS)["games"]
    assert [(game["cycles"], game["valid"], len(game["goals"])) for game in games] == [(200, True, 2)] * 2
    assert games[0]["seed"] != games[1]["seed"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"settings": {"wind_force": 3}}, "does not model wind_force"),
        ({"settings": {"half_time": -1}}, "never end"),
        ({"server": "real"}, "embedded or rcssserver"),
        ({"games": 0}, "games must"),
        ({"jobs": 0}, "jobs must"),
    ],
)
def test_what_cannot_be_played_is_refused(options, words):
    with pytest.raises(OctokickError, match=words):
        octokick.match("lrep", "lrep", **options)


def test_errors_reach_the_user_as_one_line(tmp_path):
    result = run_cli("train", "lrep", "--against", "nolearn", "--games", 1, "--save", tmp_path / "no" / "team.json")
    assert (
        result.returncode == 1 and result.stderr.startswith("octokick: Cannot write") and result.stderr.count("\n") == 1
    )


def test_help_loads_no_heavy_library():
    code = "import sys, octokick.cli; sys.exit(bool({'numba', 'numpy', 'pydantic'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_demo_leaves_its_files(tmp_path):
    result = run_json("demo", "--games", 3, "--out", tmp_path)
    assert Path(result["curve"]).read_bytes().startswith(b"\x89PNG") and Path(result["showcase"]["log"]).exists()
    assert octokick.load_team(result["team"]).games == 3


def test_demo_refuses_to_replace_another_file(tmp_path):
    (tmp_path / "replay.html").write_text("<p>mine</p>")
    with pytest.raises(OctokickError, match=r"replay\.html"):
        octokick.demo(tmp_path, on_game=pytest.fail)


def test_a_shoot_out_decides_the_game_as_the_log_shows(tmp_path):
    settings = {"half_time": 1, "penalty_shoot_outs": True}
    series = octokick.match("scripted", "scripted", games=4, settings=settings, out=tmp_path)
    for game in series.games:
        logged = GameLog(Path(game.log))
        for _ in logged:
            pass
        assert game.goals == (0, 0) and game.shoot_out[:: -1 if game.swapped else 1] == logged.result.shoot_out
        assert game.winner == (None if logged.result.winner is None else logged.result.winner ^ game.swapped)
    assert series.record[0] == sum(game.winner == 0 for game in series.games) and series.record[1] < 4


def test_every_decision_is_in_the_decisions_file(tmp_path):
    holder = write_team(tmp_path, CHAMPION + "def evaluate_option(player, option): return option.kind == 3")
    alone = octokick.Team(octokick.TeamSettings(absent=tuple(range(2, 12))))
    game = octokick.match(holder, alone, settings={"half_time": 150, "drop_ball_time": 9999}, out=tmp_path).games[0]
    decisions = json.loads(Path(game.log).with_suffix(".decisions.json").read_text())["decisions"]
    counts = [sum(entry["side"] == 1 and entry["number"] == number for entry in decisions) for number in range(1, 12)]
    assert counts == game.verdicts[0].kicks and max(counts) > 1024


SCRIPT = """
import multiprocessing, sys
import octokick

def play(seed):
    return octokick.match(sys.argv[1], "lrep", games=2, jobs=2, settings={"half_time": 20}).games

print("started")
direct = play(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map(play, [0]) == [direct])
"""


def test_a_script_needs_no_main_guard_and_may_play_inside_a_pool(tmp_path):
    team = write_team(tmp_path, "def choose(player, kick, memory): return 0")
    command = [sys.executable, write_team(tmp_path, SCRIPT, "script.py"), team]
    assert subprocess.check_output(command, text=True).split() == ["started", "True"]
