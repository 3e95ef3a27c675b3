"""The server's logs, its table of results and its printed score."""

import os
import socket
from pathlib import Path

import psutil
import pytest

import octokick
from octokick import OctokickError
from octokick.cli.server import format_score
from octokick.matches.rcssserver import HOST
from octokick.server import Server
from tests.conftest import run_cli
from tests.server.helpers import create_settings, format_arguments

SHOOT_OUT = {"half_time": 1, "penalty_shoot_outs": True, "pen_nr_kicks": 1, "pen_max_extra_kicks": 0}
SHOOT_OUT |= dict.fromkeys(["pen_before_setup_wait", "pen_setup_wait", "pen_ready_wait"], 0)
UNFIXED = {"game_log_fixed": False, "text_log_fixed": False}


def play_game(settings, names="AB", results_path=None):
    """A game between two idle goalies."""
    settings = settings | {"connect_wait": 0, "game_over_wait": 0, "synch_mode": False, "simulator_step": 10}
    with Server(settings, 0, HOST, results_path) as server:
        for team_index, name in enumerate(names):
            server.state.add_player(team_index, name, goalie=True)
        while not server.is_over:
            server.run_cycle()
    return server


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


@pytest.mark.parametrize("overrides", [{}, UNFIXED, {"game_log_compression": 1, "text_log_compression": 1}])
def test_a_second_game_keeps_the_first_games_logs(overrides, tmp_path):
    settings = create_settings(tmp_path, half_time=1) | overrides
    play_game(settings).verdict.log.chmod(0o640)
    first_files = read_files(tmp_path)
    log = play_game(settings | {"kick_off_wait": 7}).verdict.log
    assert len(read_files(tmp_path)) == 4 and set(first_files.values()) <= set(read_files(tmp_path).values())
    assert overrides is UNFIXED or log.stat().st_mode & 0o777 == 0o640


def test_two_servers_with_one_fixed_name_both_keep_a_whole_log(tmp_path):
    with Server(create_settings(tmp_path, half_time=1, text_logging=False), 0, HOST):
        play_game(create_settings(tmp_path, half_time=1, text_logging=False))
    logs = read_files(tmp_path)
    assert b"null-vs-null" in logs["game.backup-1.rcg"] and b"A_0-vs-B_0" in logs["game.rcg"]


@pytest.mark.parametrize(
    ("overrides", "results_name", "message"),
    [
        ({"text_log_fixed_name": "notes"}, None, "notes.rcl: it exists and is not a command log"),
        ({"text_log_fixed_name": "missing/game"}, None, "Cannot write"),
        (UNFIXED | {"game_log_dated": True, "log_date_format": "%Y" * 70}, None, "at most 128 bytes"),
        (UNFIXED | {"game_log_dated": True, "log_date_format": "%D"}, None, "no /"),
        ({}, "notes.rcl", "is not a CSVSaver table"),
    ],
)
def test_a_bad_output_is_refused_before_any_file_changes(overrides, results_name, message, tmp_path):
    (tmp_path / "notes.rcl").write_text("My notes")
    (tmp_path / "game.rcg").write_text("ULG6\n")
    before = read_files(tmp_path)
    with pytest.raises(OctokickError, match=message):
        octokick.serve(create_settings(tmp_path) | overrides, results_path=results_name and tmp_path / results_name)
    assert read_files(tmp_path) == before


def test_a_slash_in_a_team_name_does_not_leave_the_log_directory(tmp_path):
    log = play_game(create_settings(tmp_path / "logs", half_time=1) | UNFIXED, ["../x", "B"]).verdict.log
    assert log == tmp_path / "logs" / ".._x_0-vs-B_0.rcg"


def test_a_latin_1_directory_holds_readable_logs(tmp_path):
    directory = tmp_path / os.fsdecode(b"caf\xe9")
    settings = create_settings(directory, half_time=1, connect_wait=0, synch_mode=False, simulator_step=10)
    result = run_cli("serve", *format_arguments(settings))
    assert result.returncode == 0 and "caf\\xe9/game.rcg" in result.stdout, result.stderr
    assert octokick.log_stats(directory / "game.rcg").finished


@pytest.mark.parametrize("has_coin_toss", [False, True])
def test_a_level_shoot_out_is_reported_as_the_referee_called_it(has_coin_toss, tmp_path):
    settings, table = create_settings(tmp_path, **SHOOT_OUT, pen_random_winner=has_coin_toss), tmp_path / "results.csv"
    server = [play_game(settings, results_path=table) for _ in range(2)][-1]
    calls = (tmp_path / "game.rcl").read_text()
    winner = {"penalty_winner_l": 0, "penalty_winner_r": 1, "penalty_draw": None}
    (call,) = [call for call in winner if call in calls]
    assert server.result == ((0, 0), (0, 0), winner[call]) and (call != "penalty_draw") == has_coin_toss
    outcome = f"{'AB'[winner[call]]} wins" if has_coin_toss else "a draw"
    assert format_score(server.verdict).startswith(f"A 0-0 B (0-0 on penalties; {outcome}) at cycle")
    header, *rows = (line.split(", ") for line in table.read_text().splitlines())
    assert len(header) == 12 and len(rows) == 2 and sorted(rows[1][7:9]) == ["1", "2"]
    assert rows[1][1:7] == ['"A"', '"B"', "NULL", "NULL", "0", "0"]
    assert rows[1][9:] == ["0", "0", {0: "LEFT", 1: "RIGHT", None: "NULL"}[winner[call]]]


def test_every_socket_is_on_loopback_by_default(tmp_path):
    def check_sockets(server):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as client:
            client.bind((HOST, 0))
            client.sendto(b"(dispinit version 5)\0", (HOST, server.parameters["port"]))
            server.run_cycle()
            addresses.extend(item.laddr for item in set(psutil.Process().net_connections("udp")) - earlier)
        raise KeyboardInterrupt

    addresses, earlier = [], set(psutil.Process().net_connections("udp"))
    verdict = octokick.serve(create_settings(tmp_path), on_ready=check_sockets)
    assert [address.ip for address in addresses] == ["127.0.0.1"] * 5
    assert not verdict.finished and Path(verdict.log).exists()
