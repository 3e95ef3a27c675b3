"""The server's messages against rcssserver's, for the same scripted clients."""

import json
import lzma
import re
from functools import cache
from itertools import zip_longest

import pytest

from tests.server.helpers import run_server
from tests.traces.exchanges import EXCHANGES, PATH, play_exchange
from tests.traces.record import play_scenario
from tests.traces.replay import Recording
from tests.traces.scenarios import EXACT

NUMBER = re.compile(r"-?\d+\.?\d*(?:e-?\d+)?")
SEEN_OBJECT = re.compile(r"\(\(([^()]*)\) ([^()]*)\)")
LOCAL_PARAMETER = re.compile(r"\(\w*(port|log_dir|synch_micro_sleep) [^()]*\)")


@cache
def load_recordings():
    return json.loads(lzma.decompress(PATH.read_bytes()))


def remove_random_detail(seen):
    """Detail is random from 20 m to 40 m, a player's team from 40 m to 60 m, and so is the direction of an arm."""
    name, values = seen[1], seen[2].split()
    if len(values) > 1 and 20 < float(values[0]) < (60 if name[0] == "p" else 40):
        return f"(({'p' if name[0] == 'p' else name}) {values[0]} {values[1]})"
    if name[0] == "p" and (count := len(NUMBER.findall(seen[2]))) in (3, 7):
        values[count - 1] = "arm"
    return f"(({name}) {' '.join(values)})"


def normalize_message(message):
    """The text with each number replaced by #, and the numbers."""
    message = SEEN_OBJECT.sub(remove_random_detail, message) if message.startswith("(see ") else message
    message = LOCAL_PARAMETER.sub("", message)
    return NUMBER.sub("#", message), [float(number) for number in NUMBER.findall(message)]


def compare_exchange(name, directory, is_compared=lambda message: True):
    scenario, version = EXCHANGES[name]
    with run_server(directory, **scenario.settings, keepaway_log_dir=str(directory)) as (_, port):
        cycles = play_exchange(scenario, version, port)
    for cycle, (expected, actual) in enumerate(zip(load_recordings()[name]["cycles"], cycles, strict=True)):
        for client in expected:
            pairs = zip_longest(
                filter(is_compared, expected[client]), filter(is_compared, actual[client]), fillvalue=""
            )
            for real, ours in pairs:
                (real_text, real_numbers), (text, numbers) = normalize_message(real), normalize_message(ours)
                is_equal = text == real_text and numbers == pytest.approx(real_numbers, rel=2e-5, abs=2e-6)
                assert is_equal, f"cycle {cycle}, {client}:\nrcssserver: {real}\nours:       {ours}"


@pytest.mark.parametrize("name", [name for name in EXCHANGES if name != "keepaway"])
def test_every_message_equals_rcssservers(name, tmp_path):
    compare_exchange(name, tmp_path)


def test_keepaway_calls_and_log_equal_rcssservers(tmp_path):
    compare_exchange("keepaway", tmp_path, lambda message: message.startswith("(hear"))  # Positions are random.
    log = (tmp_path / "rcssserver.kwy").read_text()
    assert log == load_recordings()["keepaway"]["keepaway_log"]
    assert [line[-1] for line in log.splitlines() if line[0] != "#"] == ["o", "t"]


@pytest.mark.parametrize("name", ["catch", "fouls_and_cards", "player_types", "speech_and_gestures"])
def test_calls_types_and_counts_equal_rcssservers(name, tmp_path):
    settings = {"auto_mode": False, "coach_w_referee": True, "half_time": 300} | EXACT[name].settings
    with run_server(tmp_path, **settings) as (_, port):
        trace = play_scenario(EXACT[name], port)

    def summarize_percepts(recording):
        return [
            p and (p.time, p.calls[: p.call_count].tolist(), p.team_types.tolist(), p.body.counts.item(), p.heard_count)
            for p in recording.percepts["l1"] + recording.percepts["r2"]
        ]

    ours = Recording(name, tmp_path, trace | {"log": (tmp_path / "game.rcg").read_text()})
    assert summarize_percepts(ours) == summarize_percepts(Recording(name, tmp_path))
