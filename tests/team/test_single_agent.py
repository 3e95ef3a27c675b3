"""`play --number`: each player and the coach from a call of its own."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

import octokick
from octokick import OctokickError
from octokick.team.launcher import load_player_code
from tests.conftest import length_of, wait_until
from tests.server.helpers import run_server
from tests.support import start_match, write_team
from tests.traces.record import ScriptClient


def test_twelve_calls_field_a_team_whose_coach_waits_for_it(tmp_path):
    batch, match = start_match("champion", "lrep", random_seed=5)
    batch.advance(1)
    expected_types, team = match.world.players["type"][:11].tolist(), octokick.load_team("champion")
    load_player_code(team)
    with ThreadPoolExecutor(12) as executor, run_server(tmp_path, random_seed=5) as (server, port):
        results = [executor.submit(octokick.play, team, port=port, number=12, patience=120)]
        for number in range(1, 12):
            results.append(executor.submit(octokick.play, team, port=port, number=number))
            wait_until(lambda: server.state.team_sizes[0] == number)  # noqa: B023
        wait_until(lambda: server.state.world.players["type"][:11].tolist() == expected_types)
        server.parameters["connect_wait"] = 0
        standings = [result.result() for result in results]
    assert server.state.goalies == {0} and not server.verdict.faults
    assert all(standing.mode == "time_over" and standing.time == length_of(200) for standing in standings)
    assert sum(standing.kicks for standing in standings) > 0 == sum(each.rejected_commands for each in standings)


def test_a_player_takes_the_number_that_it_is_given_and_leaves_on_sigterm(launch, tmp_path):
    with run_server(tmp_path) as (server, port):
        player = launch("play", "lrep", "--number=7", f"--port={port}")
        assert "player 7 plays as number 1" in next(line for line in player.stderr if "arrival" in line)
        player.send_signal(signal.SIGTERM)
        assert player.wait() == 130
        wait_until(lambda: not server.state.players)
    assert not server.state.goalies and server.verdict.faults == ["lrep_1 left at cycle 0"]


def test_a_hook_that_raises_is_reported(tmp_path):
    with run_server(tmp_path, connect_wait=0) as (_, port), pytest.raises(OctokickError, match="KeyError"):
        octokick.play(write_team(tmp_path, "def decide(player): raise KeyError(1)"), port=port, number=1)


def test_a_coach_names_a_missing_team_and_a_second_coach(tmp_path):
    with run_server(tmp_path) as (_, port):
        with pytest.raises(OctokickError, match="no player of the coach's team"):
            octokick.play("lrep", port=port, number=12, patience=0.3)
        clients = [ScriptClient(port + offset, "(init lrep (version 18))") for offset in (0, 2)]
        with pytest.raises(OctokickError, match="already has a coach"):
            octokick.play("lrep", port=1, coach_port=port + 2, number=12)
    assert clients


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"number": 0}, "1 to 11"),
        ({"number": 13}, "1 to 11"),
        ({"number": 2, "save": "team.json"}, "whole team"),
        ({"number": 2, "coach_port": 6002}, "needs --number 12"),
        ({"number": 12, "port": 65535}, "not 65537"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(OctokickError, match=message):
        octokick.play("lrep", **options)
