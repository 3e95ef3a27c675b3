"""Which team the server holds responsible for an invalid game."""

import pytest

from octokick.matches.rcssserver import HOST
from octokick.server import Fault, Server
from tests.server.helpers import create_settings, run_server
from tests.traces.record import ScriptClient


@pytest.fixture(autouse=True)
def _shorten_timeout(monkeypatch):
    monkeypatch.setattr("octokick.server.server.THINK_TIMEOUT_SECONDS", 0.05)


def play_script(directory, left_script, right_script):
    """A script has a character for each cycle: `.` is `(done)`, `_` nothing, `b` `(bye)` and `x` a closed socket."""

    def send_replies():
        for client, step in zip(clients, steps, strict=True):
            if step == "x":
                client.socket.close()
            elif step != "_":
                client.send("(done)" if step == "." else "(bye)")

    with Server(create_settings(directory, auto_mode=False), 0, HOST) as server:
        clients = []
        for name in "AB":
            clients.append(ScriptClient(server.parameters["port"], f"(init {name} (version 19))", None))
            server.run_cycle()
            clients[-1].read_until("(init")
        for _ in range(3):  # Timeouts before the kick-off do not count.
            server.run_cycle()
        server.state.kick_off()
        server.run_cycle()
        for steps in zip(left_script, right_script, strict=True):  # noqa: B007
            server.run_cycle(send_replies)
    return server


@pytest.mark.parametrize(
    ("left_script", "right_script", "expected"),
    [
        (".....", ".....", None),
        (".....", ".b___", Fault(1, "B_1 left at cycle 2")),
        (".x___", ".....", Fault(0, "A_1 disconnected at cycle 3")),
        (".....", ".____", Fault(1, "B_1 stalled at cycle 2")),
        (".....", ".__..", Fault(None, "B_1 stalled at cycle 2")),
        (".....", "...._", Fault(None, "B_1 stalled at cycle 5")),
        (".____", ".____", Fault(None, "A_1 stalled at cycle 2; B_1 stalled at cycle 2")),
        (".b___", ".b___", Fault(None, "A_1 left at cycle 2; B_1 left at cycle 2")),
        ("..b__", ".b___", Fault(1, "B_1 left at cycle 2")),
    ],
)
def test_the_first_fault_names_its_team(left_script, right_script, expected, tmp_path):
    server = play_script(tmp_path, left_script, right_script)
    assert server.first_fault == expected
    assert bool(server.verdict.faults) == bool(expected)


def test_a_client_that_floods_the_server_is_at_fault_and_the_game_ends(tmp_path, monkeypatch):
    monkeypatch.setattr("octokick.server.server.THINK_TIMEOUT_SECONDS", 60)
    with run_server(tmp_path, half_time=1) as (server, port):
        client = ScriptClient(port, "(init A (version 18))")
        server.parameters["connect_wait"] = 0
        while not server.is_over:
            client.send("(turn 1)")
    assert server.verdict.finished and server.first_fault == Fault(0, "A_1 sent over 1000 datagrams in one cycle")
