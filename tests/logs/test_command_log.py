"""The .rcl reader, against regular expressions over the same text."""

import re

from octokick.logs.loading import read_command_log
from octokick.logs.recv_reading import NAMES
from tests.logs.samples import TEAMS, read_sample, write_file


def test_every_command_and_call_of_a_real_command_log(tmp_path):
    text, log = read_sample("json.rcl").decode(), read_command_log(write_file(tmp_path, read_sample("json.rcl")))
    calls = re.findall(r"(\d+),(\d+)\t\(referee (\w+)\)", text)
    assert log.calls == [(int(time), int(stoppage), name) for time, stoppage, name in calls]
    dashes = re.findall(r"(\d+),(\d+)\tRecv (\S+)_(\d+): .*?\(dash ([-\d.]+)(?: ([-\d.]+))?\)", text)
    actual = log.commands[log.commands["command"] == NAMES.index("dash")]
    assert len(dashes) > 100
    assert actual[["time", "stoppage", "team", "number", "power", "direction"]].tolist() == [
        (int(time), int(stoppage), TEAMS.index(team), int(number), float(power), float(direction or 0))
        for time, stoppage, team, number, power, direction in dashes
    ]
    assert (log.commands["command"] == NAMES.index("done")).sum() == text.count("(done)")


def test_senders_speech_and_bad_commands(tmp_path):
    lines = [
        '3\tRecv A_1_7: (move -1 2)(say "(kick 1 2)")(tackle 9 on)',
        "3,1\tCYCLE_TIMES: 100.1",
        "3,1\tRecv A_1_Coach: (change_player_type 1 0)",
        "4,0\tRecv Coach: (move (ball) 0 0)",
        "4,0\tRecv B_11: (turn_neck 0)(kick nonsense)(done)",
        "5,0\tRecv B_11: (dash 1",
    ]
    log = read_command_log(write_file(tmp_path, "\n".join(lines)))
    assert [(row.team, row.number, NAMES[row.command], row.text) for row in log.commands] == [
        (0, 7, "move", ""),
        (0, 7, "say", "(kick 1 2)"),
        (0, 7, "tackle", "9 on"),
        (0, 0, "other", "(change_player_type 1 0)"),
        (-1, 0, "other", "(move (ball) 0 0)"),
        (1, 11, "turn_neck", ""),
        (1, 11, "malformed", "(kick nonsense)(done)"),
    ]
    assert (log.teams, log.finished) == (("A_1", "B"), False)
    assert (log.commands[0].x, log.commands[0].y, log.commands[5].direction) == (-1, 2, 0)
