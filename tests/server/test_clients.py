"""Scripted clients on the server, over real sockets."""

import time

import pytest

import octokick
from octokick import OctokickError
from octokick.matches.rcssserver import HOST
from octokick.protocol.full_state import parse_full_state
from octokick.server import Server
from tests.conftest import wait_until
from tests.server.helpers import REAL_TIME, create_settings, get_init_reply, get_reply, run_server
from tests.traces.record import ScriptClient


def test_a_coach_changes_types_and_a_monitor_receives_frames(tmp_path):
    with run_server(tmp_path, **REAL_TIME, fullstate_l=True) as (_, port):
        players = [ScriptClient(port, "(init A (version 18))") for _ in range(2)]
        coach = ScriptClient(port + 2, "(init A (version 18))")
        assert get_reply(coach, "(change_player_type 1 5)") == "(ok change_player_type 1 5)"
        assert get_reply(coach, "(change_player_type 2 5)") == "(warning max_of_that_type_on_field)"
        assert get_reply(coach, "(eye on)", ["(see_global"]).endswith('((p "A" 2) -6 -37 0 0 0 0))')
        monitor = ScriptClient(port, "(dispinit version 5)", "(show")
        first_frame = get_reply(monitor, "(dispstart)", ["(show 1"])
        assert first_frame.startswith("(show 1 (pm 4) (tm A null 0 0) ((b) 0 0 0 0) ((l 1) 5 0x1 ")
        players[1].read_until("(fullstate 2")
        assert [player.type for player in parse_full_state(players[1].messages[-1]).players.values()] == [5, 0]
        assert not get_reply(players[0], "(bye)(score)", ["(score"]).startswith("(score")
        assert ScriptClient(port, "(reconnect A 1)", "(reconnect").messages == ["(reconnect l kick_off_l)"]


def test_substitutions_are_counted_for_the_team_when_its_coach_reconnects(tmp_path):
    with run_server(tmp_path, **REAL_TIME, subs_max=1, half_time=100) as (server, port):
        _player, coach = (ScriptClient(port + offset, "(init A (version 18))") for offset in (0, 2))
        get_reply(ScriptClient(port, "(dispinit version 5)", "(show"), "(dispstart)", ["(show 1"])
        assert get_reply(coach, "(change_player_type 1 5)") == "(ok change_player_type 1 5)"
        coach.send("(bye)")
        wait_until(lambda: not server.state.coaches)
        coach = ScriptClient(port + 2, "(init A (version 18))")
        assert get_reply(coach, "(change_player_type 1 6)") == "(warning no_subs_left)"


def test_malformed_messages_get_an_error_and_change_nothing(tmp_path):
    with run_server(tmp_path, **REAL_TIME, coach=True) as (server, port):
        player, trainer = ScriptClient(port, "(init A (version 19))"), ScriptClient(port + 1, "(init (version 19))")
        player.read_until("(ok synch_see")
        for command in ("(move nan 0)", "(move -1e999 0)", "(" * 4000 + ")" * 4000, "(fly)", "(long_kick 1)"):
            assert get_reply(player, command) == "(error illegal_command_form)"
        assert get_reply(player, "(move -9 0)" * 900) == "(error message_too_long)"
        assert get_reply(trainer, "(move (ball) inf 0)") == "(error illegal_object_form)"
        world = server.state.world
        assert (world.players[0].position, world.ball.position) == (-3 - 37j, 0)
        with pytest.raises(OctokickError, match=f"Cannot listen on 127.0.0.1:{port}"):
            octokick.serve({"port": port, "game_log_dir": str(tmp_path), "text_log_dir": str(tmp_path)})


def test_a_refusal_is_sent_and_printed_once(tmp_path, caplog):
    refusals = {
        "(init B (version 6))": "illegal_client_version_use_7_to_19",
        "(init B (version 20))": "illegal_client_version_use_7_to_19",
        "(init B)": "illegal_client_version_use_7_to_19",
        "(dispinit version 1)": "illegal_monitor_version_use_3_to_5",
        "(init SixteenLettersXY (version 18))": "illegal_teamname_or_too_long_teamname",
        '(init "B" (version 18))': "illegal_teamname",
        "(reconnect B 1)": "no_such_team_or_player",
    }
    with run_server(tmp_path, **REAL_TIME) as (server, port):
        for message, reason in [*refusals.items()] * 2:
            assert get_init_reply(port, message) == f"(error {reason})"
        assert get_init_reply(port, "(ping)") == "(error unknown_command)"  # `play`'s probe, which is not printed.
    assert server.state.team_names == ["", ""]
    printed = [message for message in caplog.messages if message.startswith("Refused")]
    assert printed == [f"Refused {message!r} on port {port}: {reason}" for message, reason in refusals.items()]


def test_extra_whitespace_is_accepted_and_a_second_init_is_not(tmp_path):
    with run_server(tmp_path, **REAL_TIME) as (server, port):
        player = ScriptClient(port, "(init A+B.v2@[x] (version 19))")
        player.read_until("(ok synch_see")
        assert get_reply(player, "(turn\t5)( score )", ["(score"]) == "(score 0 0 0)"
        assert get_reply(player, "(clang (ver 7 8))") == "(ok clang (ver 7 8))"
        coach = ScriptClient(port + 2, "(init A+B.v2@[x] (version 19))", "(clang")
        assert coach.messages[-1] == '(clang (ver (p "A+B.v2@[x]" 1) 7 8))'
        player.address = HOST, port
        assert get_reply(player, "(init A (version 19))") == "(error only_init_allowed_on_init_port)"
        assert server.state.team_sizes == [1, 0]


def test_a_version_7_player_may_keep_using_the_listening_port(tmp_path):
    with run_server(tmp_path, **REAL_TIME) as (_, port):
        player = ScriptClient(port, "(init A (version 7.0))")
        player.address = HOST, port
        assert get_reply(player, "(score)", ["(score", "(error"]) == "(score 0 0 0)"


def test_in_real_time_an_asynchronous_see_is_sent_every_send_step(tmp_path):
    with run_server(tmp_path, **REAL_TIME, send_step=40) as (_, port):
        player = ScriptClient(port, "(init A (version 9))")
        player.read_until("(see")
        player.messages.clear()
        for _ in range(10):
            player.read_until("(see")
    assert [message[:4] for message in player.messages] == ["(sen", "(sen", "(see"] * 10


def test_an_in_process_team_acts_before_or_after_the_clients_at_random(tmp_path):
    acted_first = []
    with Server(create_settings(tmp_path, auto_mode=False), 0, HOST) as server:
        player = ScriptClient(server.parameters["port"], "(init A (version 19))", None)
        server.run_cycle()
        player.read_until("(init")
        server.state.kick_off()
        counts = server.state.world.players[0].counts
        for cycle in range(60):
            server.run_cycle(
                lambda: player.send("(turn 1)(done)"), lambda cycle=cycle: acted_first.append(counts.turn == cycle)
            )
    assert 15 < sum(acted_first) < 45


def test_keepaway_starts_by_itself_after_keepaway_start_seconds(tmp_path):
    settings = {"keepaway": True, "keepaway_start": 0, "keepaway_logging": False}
    with run_server(tmp_path, **REAL_TIME, **settings) as (server, port):
        player, deadline = ScriptClient(port, "(init A (version 9))"), time.monotonic() + 30
        while server.state.time == 0 and time.monotonic() < deadline:
            player.read_until("(sense_body")
    assert "(hear 0 referee play_on)" in player.messages
