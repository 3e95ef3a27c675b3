"""Record the scenarios on the real rcssserver: `python -m tests.traces.record [NAME]...`."""

import json
import lzma
import socket
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from octokick.matches.attempts import GAME_LOG
from octokick.matches.rcssserver import HOST, run_server
from tests.traces.scenarios import RANDOM, SCENARIOS

TEAMS = {"l": "Left", "r": "Right"}
PLAYERS = [f"{side}{number}" for side in TEAMS for number in (1, 2, 3)]
_SCENARIOS_WITH_PERCEPTS = "detail_at_range", "side_noise_assigned_types"


class ScriptClient:
    """A client's socket, and all that it has received."""

    def __init__(self, port, init_message, reply_prefix="(init"):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.settimeout(1.0)
        self.address, self.messages, self.is_closed = (HOST, port), [], False
        self.send(init_message)
        if reply_prefix:
            self.read_until(reply_prefix)

    def send(self, text):
        self.socket.sendto(f"{text}\0".encode(), self.address)

    def read_until(self, *prefixes):
        while not self.is_closed:
            try:
                data, self.address = self.socket.recvfrom(8192)
            except TimeoutError:  # The player was sent off.
                self.is_closed = True
                return
            self.messages.append(data.decode().rstrip("\0"))
            if self.messages[-1].startswith(prefixes):
                return

    def take_messages(self):
        messages, self.messages = self.messages, []
        return [message for message in messages if not message.startswith(("(score", "(think"))]


def format_trainer_command(item):
    kind, *words = item.split()
    if kind == "ball":
        return f"(move (ball) {' '.join([*words[:2], '0', *words[2:]])})"
    if kind == "put":
        return f"(move (player {TEAMS[words[0][0]]} {words[0][1]}) {' '.join(words[1:])})"
    return f"(change_mode {words[0]})" if kind == "mode" else f"({kind})"


def play_scenario(scenario, port, recorded_players=PLAYERS):
    """The handshake of each of `recorded_players`, and the messages that it received after each cycle."""
    trainer = ScriptClient(port + 1, "(init (version 19))")
    clients = {}
    for name in PLAYERS:
        clients[name] = ScriptClient(port, f"(init {TEAMS[name[0]]} (version 19){' (goalie)' * (name[1] == '1')})")
        if name != PLAYERS[-1]:
            clients[name].read_until("(ok synch_see")
        for earlier in list(clients.values())[: -1 if name == PLAYERS[-1] else None]:
            earlier.send("(done)")
    clients[PLAYERS[-1]].read_until("(think")
    for client in clients.values():
        client.send("(score)")
        client.read_until("(score")
    welcome, cycles = {name: clients[name].take_messages() for name in recorded_players}, []
    for items in scenario.cycles:
        for item in items:
            if item[:2] in clients and item[3] == "(":
                clients[item[:2]].send(item[3:])
                clients[item[:2]].send("(score)")  # Its reply shows that the command has been read.
                clients[item[:2]].read_until("(score")
            elif item != "-":
                trainer.send(format_trainer_command(item))
                trainer.read_until("(ok", "(error")
                assert trainer.messages[-1].startswith("(ok"), item
        for client in clients.values():
            client.send("(done)")
        for client in clients.values():
            client.read_until("(think")
        cycles.append({name: clients[name].take_messages() for name in recorded_players})
    return {"welcome": welcome, "cycles": cycles}


def record_scenario(name):
    scenario = SCENARIOS[name]
    with TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        with run_server(directory, {"auto_mode": False, "coach_w_referee": True} | scenario.settings) as server:
            trace = play_scenario(
                scenario, server.port, ["l2"] * (name in _SCENARIOS_WITH_PERCEPTS) if name in RANDOM else PLAYERS
            )
        trace["log"] = (directory / GAME_LOG).read_text()
    Path(__file__).with_name(f"{name}.json.xz").write_bytes(lzma.compress(json.dumps(trace).encode()))


if __name__ == "__main__":
    for scenario_name in sys.argv[1:] or SCENARIOS:
        record_scenario(scenario_name)
