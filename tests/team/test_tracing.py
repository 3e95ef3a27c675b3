"""Recorded beliefs, options, updates and annotations, against the game's logs and the learners' rules."""

import json
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import octokick
from octokick import kit
from octokick.core.errors import OctokickError
from octokick.logs.replay.trace import BELIEF_COLUMNS, read_trace
from octokick.player.records import MAX_ANNOTATION_BYTES, MAX_ANNOTATIONS, Player
from tests.conftest import SHORT, needs_rcssserver

SETTINGS = {"half_time": 40}


def record_games(directory, *teams, **options):
    games = octokick.match(*teams, out=directory, beliefs=True, jobs=1, **({"settings": SETTINGS} | options)).games
    assert all(game.valid for game in games)
    return [(Path(game.log), read_trace(Path(game.log).with_suffix(".beliefs.npz"))) for game in games]


def select_entries(trace, entry_type, side):
    return [entry for entry in trace.entries if (entry["type"], entry["side"]) == (entry_type, side)]


def check_beliefs(log, trace, player_count):
    """Beliefs in open play are close to the truth, in the server's coordinates and order of players."""
    frames, rows = octokick.read_game_log(log).frames, trace.join_beliefs()
    frames = frames[frames["mode"] == kit.PLAY_ON]
    rows = rows[np.isin(rows[:, 2], frames["time"]) & (rows[:, 3] == 0)]
    columns, truth = (
        dict(zip(BELIEF_COLUMNS, rows.T, strict=False)),
        frames[np.searchsorted(frames["time"], rows[:, 2])],
    )
    assert len(rows) > 0.95 * player_count * len(frames) and len(set(columns["player"])) == player_count
    positions = truth["players"]["position"]
    own_errors = abs((columns["x"] + 1j * columns["y"]) / 50 - positions[range(len(rows)), columns["player"]])
    ball_errors = abs((columns["ballX"] + 1j * columns["ballY"]) / 50 - truth["ball"])[columns["ballAge"] == 0]
    xs, ys, ages = np.split(rows[:, len(BELIEF_COLUMNS) :], 3, axis=1)
    other_errors = abs((xs + 1j * ys) / 10 - positions)[ages == 0]
    assert np.quantile(own_errors, 0.9) < 0.3 and np.quantile(ball_errors, 0.9) < 3 and np.median(other_errors) < 1.5


@pytest.mark.parametrize("teams", [("champion", "lrep"), ("tpot", "scripted")])
def test_recording_changes_no_game_and_misses_no_decision(tmp_path, teams):
    plain_games = octokick.match(*teams, games=2, settings=SETTINGS, out=tmp_path / "plain").games
    assert not list(tmp_path.glob("plain/*.npz"))
    for plain_game, (log, trace) in zip(plain_games, record_games(tmp_path, *teams, games=2), strict=True):
        for suffix in (".rcg", ".rcl", ".decisions.json"):
            assert log.with_suffix(suffix).read_bytes() == Path(plain_game.log).with_suffix(suffix).read_bytes()
        check_beliefs(log, trace, 22)
        keys, expected = ("time", "side", "number", "state", "action"), log.with_suffix(".decisions.json").read_text()
        kicks = [entry for entry in trace.entries if "state" in entry]
        assert sorted([entry[key] for key in keys] for entry in kicks) == [
            [entry[key] for key in keys] for entry in json.loads(expected)["decisions"]
        ]
        assert len(kicks) > 20 and None not in [option["value"] for entry in kicks for option in entry["options"]]


def test_updates_follow_the_linear_rule_and_scripted_selects_its_best_option(tmp_path):
    ((_, trace),) = record_games(tmp_path, "lri", "scripted")
    actions = {
        (entry["number"], entry.get("kick")): entry.get("action") for entry in select_entries(trace, "decision", 1)
    }
    updates = select_entries(trace, "update", 1)
    assert {"reward", "penalty"} <= {update["verdict"] for update in updates}
    for update in updates:
        before, step = np.array(update["before"]), 0.1 * (update["verdict"] == "reward")
        expected = before + step * (np.eye(8)[actions[update["number"], update["kick"]]] - before)
        assert update["after"] == pytest.approx(expected, abs=2e-4)
    for decision in select_entries(trace, "decision", -1):
        values = [option["value"] for option in decision["options"]]
        assert values[decision["selected"]] == max(values)


def test_a_hooks_own_memory_direct_kicks_and_excess_annotations_are_recorded(tmp_path):
    (team := tmp_path / "team.py").write_text("""
import numpy as np
from octokick import kit
def new_memory(rng): return np.zeros((2, 3))
def choose(player, kick, memory): return 0
def verdict(player, kick): return 1
def update(player, kick, memory): memory[1, 2] += 1
def decide(player):
    for index in range(40 * (player.percept.time == 7)):
        kit.draw_circle(player, complex(np.nan, index), 1.0)
    if is_direct := kit.in_open_play(player) and kit.has_ball(player) and player.percept.time % 2:
        kit.kick_to(player, kit.GOAL)
    return is_direct
""")
    ((log, trace),) = record_games(tmp_path, team, "nolearn")
    assert ["memory[1, 2]", 0, 1] in [
        change for update in select_entries(trace, "update", 1) for change in update["changes"]
    ]
    decisions = select_entries(trace, "decision", 1)
    assert any([option["target"] for option in entry["options"]] == [[52.5, 0]] for entry in decisions)
    annotations = [(len(entry["shapes"]), entry["is_truncated"]) for entry in select_entries(trace, "annotations", 1)]
    assert annotations == [(MAX_ANNOTATIONS, True)] * 11 and octokick.replay(log).exists()


def test_compiled_text_is_stored_as_utf8_up_to_the_limit():
    player, text = Player.create(), "aé€😀"
    annotate = numba.njit(lambda player, text: kit.log_text(player, text), boundscheck=True)
    annotate(player, text)
    assert player.annotation_log.count == 0
    player.annotation_log.is_enabled = True
    annotate(player, text * 100)
    log = player.annotation_log
    assert log.is_truncated and MAX_ANNOTATION_BYTES - 4 < log.byte_count <= MAX_ANNOTATION_BYTES
    assert (text * 100).startswith(log.text[: log.byte_count].tobytes().decode())


@pytest.mark.parametrize("server", ["embedded", pytest.param("rcssserver", marks=needs_rcssserver)])
def test_beliefs_are_recorded_against_an_outside_team(tmp_path, server):
    outside = f"cmd:{sys.executable} -m octokick play nolearn --port {{port}} --name {{name}}"
    ((log, trace),) = record_games(tmp_path, outside, "lrep", settings=SHORT, server=server)
    check_beliefs(log, trace, 11)


def test_invalid_requests_and_files_are_refused(tmp_path):
    with pytest.raises(OctokickError, match="needs --out"):
        octokick.match("lrep", "nolearn", beliefs=True)
    (log, _), (other_log, _) = record_games(tmp_path, "lrep", "nolearn", games=2, settings={"half_time": 20})
    path = log.with_suffix(".beliefs.npz")
    for content, message in [
        (path.read_bytes()[:5000], "Cannot read .*--no-decisions"),
        (other_log.with_suffix(".beliefs.npz").read_bytes(), "from another game"),
    ]:
        path.write_bytes(content)
        with pytest.raises(OctokickError, match=message):
            octokick.replay(log)
    with pytest.raises(OctokickError, match="a beliefs file"):
        octokick.replay(path)
    assert octokick.replay(log, decisions=False).exists()
