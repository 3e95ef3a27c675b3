"""The arguments of players' body commands, from the command log beside a game log."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from octokick.core.structs import Array
from octokick.game.pitch import TEAM_SIZE
from octokick.logs import recv_reading
from octokick.logs.command_log import CommandLog
from octokick.logs.replay.track import TIME_BASE, get_column_index, round_to_int16

_DASH_LEGS = 7  # As in game/command.py.


def add_commands(path: Path, teams: Sequence[str], rows: Array) -> None:
    """Fill the command columns of each frame with what was sent in its cycle. The server executes the first."""
    high, low, stoppages = (rows[:, get_column_index(name)].astype(int) for name in ("timeHigh", "timeLow", "stoppage"))
    frame_keys = (high * TIME_BASE + low) * TIME_BASE + stoppages
    order, log = np.argsort(frame_keys, kind="stable"), CommandLog(path)
    for sent in log:
        # The last element is for the trainer, whose team is -1.
        team_indices = np.array([*(teams.index(name) if name in teams else -1 for name in log.names), -1])[sent["team"]]
        keys, numbers = sent["time"] * TIME_BASE + sent["stoppage"], sent["number"]
        frames = order[np.searchsorted(frame_keys, keys, sorter=order).clip(max=len(rows) - 1)]
        is_valid = (sent["command"] <= recv_reading.MOVE) & (team_indices >= 0) & (frame_keys[frames] == keys)
        indices = np.flatnonzero(is_valid & (numbers >= 1) & (numbers <= TEAM_SIZE))[::-1]
        frames, players = frames[indices], (team_indices * TEAM_SIZE + numbers - 1)[indices]
        kinds, powers, directions = (sent[name][indices] for name in ("command", "power", "direction"))
        commands = np.where((kinds == recv_reading.DASH) & np.isnan(powers), _DASH_LEGS, kinds + 1)
        for name, values in (("command", commands), ("power", powers), ("direction", directions)):
            rows[frames, get_column_index(name) + players] = round_to_int16(values)
