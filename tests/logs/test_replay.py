"""The replay, as a file and in a real browser."""

import base64
import json
import re
import zlib
from pathlib import Path

import pytest

import octokick
from octokick.core.errors import OctokickError
from octokick.logs.replay import replay
from tests.logs.browser import get_colours, get_facts, load_page, press_keys
from tests.logs.samples import format_log, format_show, read_sample, write_file

NAMES = "</script><img/src=x/onerror=alert(1)>", "<!--$script&amp;"
PLAYERS = {"l2": (1, -30, 20), "r9": (1, 10, -10)}
MATCH = format_log(
    *(format_show(time, (time / 10, 0, 0, 0), **PLAYERS) for time in range(1, 200)),
    "(playmode 200 goal_r)",
    f"(team 200 {' '.join(NAMES)} 0 1)",
    *[format_show(200, **PLAYERS)] * 50,
    "(playmode 201 play_on)",
    format_show(70_000, **PLAYERS),
    teams=NAMES,
)
DECISION = {
    **{"time": 50, "side": -1, "number": 9, "position": [10, -10], "square": 7, "state": 2, "action": 1},
    **{"probabilities": [0.1, 0.9, 0, 0, 0, 0, 0, 0], "shot": False, "verdict": "penalty"},
}


def write_decisions(directory, *decisions):
    document = {"format": "octokick-decisions", "version": 1, "decisions": decisions}
    write_file(directory, json.dumps(document), "game.decisions.json")


def read_entries(page_path):
    return json.loads(zlib.decompress(base64.b64decode(re.search(r'"entries":"(.*?)"', page_path.read_text())[1])))


@pytest.fixture
def page(blank_page, tmp_path):
    """The replay of MATCH."""
    write_decisions(tmp_path, DECISION)
    load_page(blank_page, replay(write_file(tmp_path, MATCH)))
    return blank_page


def test_names_stay_text(page):
    assert (page.text_content("#left"), page.text_content("#right")) == NAMES
    assert page.title() == f"{NAMES[0]} 0-1 {NAMES[1]}" and page.locator("img").count() == 0


def test_objects_are_drawn_at_their_logged_positions(page):
    page.fill("#scrub", "149")
    ball, left, right, grass = get_colours(page, (15, 0), (-30.9, 20), (9.1, -10), (-30.9, -20))
    assert ball.min() > 0.9 and left[0] > 0.9 > left[2] and right[2] > 0.9 > right[0] and grass.argmax() == 1


def test_keys_step_and_jump(page):
    assert press_keys(page, "ArrowRight", "Shift+ArrowRight", "ArrowLeft") == 100
    assert press_keys(page, "g") == 159
    assert press_keys(page, "End") == 249
    assert "cycle 70000 · unfinished" in page.text_content("#status")
    assert page.text_content("#score").split("\N{EN DASH}") == ["0", "1"]
    assert press_keys(page, "Shift+G") == 159
    assert press_keys(page, "Home", "ArrowLeft") == 0


def test_play_pause_and_speed_with_a_mock_clock(page):
    page.clock.install(time=0)
    page.clock.pause_at(10)
    page.click("#play")
    page.clock.run_for(1050)
    assert press_keys(page) == 10
    press_keys(page, "ArrowUp", "ArrowUp")
    page.clock.run_for(1000)
    assert press_keys(page, " ") == 50
    page.clock.run_for(1000)
    assert press_keys(page) == 50
    press_keys(page, "g", " ")
    page.clock.run_for(3000)
    assert (press_keys(page), page.text_content("#play")) == (249, "Play")


def test_a_decision_of_the_right_team_is_rotated(page):
    assert press_keys(page, "n") == 49
    assert page.text_content("#decision") == f"{NAMES[1]} 9 at cycle 50"
    assert get_facts(page, "#summary") == {
        "Situation": "the most favourable square is right",
        "Selected": "kick, ahead right",
        "Ball went to": f"nobody: goal for {NAMES[1]}, cycle 200",
        "Its own verdict": "penalised",
    }
    assert page.text_content(".chosen") == "ahead right90%"
    likely, opposite, arrow = get_colours(page, (0.5, -15), (19.5, -1), (6.5, -13.5))
    assert likely[2] > opposite[2] + 0.3 and arrow[2] > 0.8 > arrow[0]
    press_keys(page, "d")
    assert get_colours(page, (6.5, -13.5))[0][2] < 0.4


def test_a_real_shoot_out(page, tmp_path):
    load_page(page, replay(write_file(tmp_path, read_sample("json.rcg"), "other.rcg")))
    press_keys(page, "End")
    assert page.text_content("#result") == "null_0 wins 2-1 on penalties" and page.is_hidden("#learner")
    assert page.text_content("#count-goal") == f"Goals ({read_sample('json.rcl').count(b'penalty_score')})"


def test_a_shoot_out_at_its_limit_is_shown_as_a_draw(page, tmp_path):
    lines = "(team 2 A B 0 0 11 0 10 0)", format_show(2), "(playmode 3 time_over)", format_show(3)
    load_page(page, replay(write_file(tmp_path, format_log(*lines), "other.rcg")))
    assert page.text_content("#result") == ""
    press_keys(page, "End")
    assert page.text_content("#result") == "draw (shoot-out 11-10)"


def test_the_demo_ends_with_a_small_replay_of_a_full_match(page, tmp_path):
    result = octokick.demo(tmp_path / "demo", games=1)
    assert result.replay.stat().st_size < 3e6
    load_page(page, result.replay)
    assert press_keys(page, "n") > 0 and "at cycle" in page.text_content("#decision")
    press_keys(page, "End")
    assert tuple(map(int, page.text_content("#score").split("\N{EN DASH}"))) == result.showcase.goals


def test_invalid_arguments_write_no_page(tmp_path, monkeypatch):
    log = write_file(tmp_path, MATCH)
    write_decisions(tmp_path, DECISION | {"action": 8})
    for arguments, message in [
        ({"out": log}, "is not a replay"),
        ({}, r"decisions\.0\.action"),
        ({"start": 80_000, "decisions": False}, "no frames from cycle 80000"),
        ({"start": 9, "end": 3}, "less than start"),
    ]:
        with pytest.raises(OctokickError, match=message):
            replay(log, **arguments)
    monkeypatch.setattr("octokick.logs.replay.page.MAX_FRAMES", 100)
    with pytest.raises(OctokickError, match="--start and --end"):
        replay(log, decisions=False)
    assert not (tmp_path / "game.html").exists()
    assert replay(log, decisions=False, end=100).exists()


def test_a_replay_is_regenerated_but_another_page_is_kept(tmp_path):
    log = write_file(tmp_path, MATCH)
    page_path = replay(log, end=10)
    page_path.chmod(0o600)
    size = page_path.stat().st_size
    assert replay(log).stat().st_size > size and page_path.stat().st_mode & 0o777 == 0o600
    page_path.write_text("<!doctype html><title>Notes</title>")
    with pytest.raises(OctokickError, match="is not a replay"):
        replay(log, start=80_000)  # The output is checked before the log is found to have no such frames.
    assert page_path.read_text().endswith("Notes</title>")


def test_only_the_decisions_of_the_same_game_are_accepted(tmp_path):
    games = octokick.match("lrep", "nolearn", games=3, jobs=1, settings={"half_time": 20}, out=tmp_path).games
    logs = [Path(game.log) for game in games]
    documents = [log.with_suffix(".decisions.json").read_text() for log in logs]
    for log, own_document in zip(logs, documents, strict=True):
        for document in documents:
            log.with_suffix(".decisions.json").write_text(document)
            if document == own_document:
                assert len(read_entries(replay(log))) == len(json.loads(document)["decisions"]) > 5
                continue
            with pytest.raises(OctokickError, match="from another game"):
                replay(log, end=1)
        assert replay(log, decisions=False).exists()


def test_decisions_after_the_last_frame_are_accepted_only_if_the_log_is_truncated(tmp_path):
    write_decisions(tmp_path, DECISION, DECISION | {"time": 90_000})
    assert replay(write_file(tmp_path, MATCH)).exists()
    with pytest.raises(OctokickError, match="1 of 2 decisions"):
        replay(write_file(tmp_path, f"{MATCH}(playmode 70001 time_over)\n{format_show(70_001)}\n"))
