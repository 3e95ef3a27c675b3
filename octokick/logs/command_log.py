"""Reading a .rcl in batches: the clients' commands and the referee's calls."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from octokick.core.errors import OctokickError
from octokick.core.structs import Array, Vector
from octokick.game.command import Command
from octokick.logs import source
from octokick.logs.recv_reading import CALL, CommandFields, Row, read_rows
from octokick.logs.result import Outcome, get_leader, get_shoot_out_score, is_shoot_out_exhausted
from octokick.protocol.scanning import Cursor

_COMMAND_FIELDS = CommandFields.dtype.names or ()
SENT_COMMAND = np.dtype((np.record, [*CommandFields.dtype.descr, ("text", object)]))
"""`team` indexes the log's `names`, and `command` recv_reading.NAMES. A number that is not given is NaN."""
TRAINER = -1
_BATCH_SIZE = 2**15
_MAX_TEAMS = 100
_SHOOT_OUT_WINNERS = {"penalty_winner_l": 0, "penalty_winner_r": 1, "penalty_draw": None}


class Call(NamedTuple):
    time: int
    stoppage: int
    name: str


class CommandLog:
    """Iterate for arrays of commands. The attributes describe what has been read."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.names: list[str] = []
        """The teams in the order of their first commands. The server puts the first to connect on the left."""
        self.calls: list[Call] = []
        self.time = 0

    @property
    def teams(self) -> tuple[str, str]:
        left, right, *_ = *self.names, "", ""
        return left, right

    @property
    def goals(self) -> tuple[int, int]:
        """The call of a goal includes the scorer's new total."""
        totals = {call.name[5]: call.name[7:] for call in self.calls if call.name.startswith(("goal_l_", "goal_r_"))}
        left, right = (int(total[:9]) if total.isdecimal() else 0 for total in (totals.get(side, "") for side in "lr"))
        return left, right

    @property
    def penalties(self) -> list[int]:
        """Scored and missed by the left team, then by the right."""
        call_counts = Counter(call.name for call in self.calls)
        return [call_counts[f"penalty_{result}_{side}"] for side in "lr" for result in ("score", "miss")]

    @property
    def shoot_out(self) -> tuple[int, int] | None:
        return get_shoot_out_score(self.penalties)

    @property
    def finished(self) -> bool:
        return bool(self.calls) and self.calls[-1].name == "time_over"

    @property
    def outcome(self) -> Outcome:
        """The referee's result so far. An unfinished game has no winner."""
        winners = [_SHOOT_OUT_WINNERS[call.name] for call in self.calls if call.name in _SHOOT_OUT_WINNERS]
        winner = None
        if self.finished:
            winner = winners[-1] if winners else get_leader(self.shoot_out or self.goals)
        is_coin_toss = bool(winners) and winner is not None and is_shoot_out_exhausted(self.penalties)
        return Outcome(self.teams, self.goals, self.shoot_out, self.finished, winner, is_coin_toss)

    def __iter__(self) -> Iterator[Array]:
        if source.detect_format(self.path) != source.LogFormat.COMMANDS:
            raise OctokickError(f"{self.path} is a game log, which has no commands. Use the game's .rcl.")
        self.names, self.calls, self.time = [], [], 0
        rows, command, cursor, remainder = Row.create_array(_BATCH_SIZE), Command.create(), Cursor.create(), b""
        for chunk in source.read_blocks(self.path):
            block = remainder + chunk
            cursor.offset, cursor.end = 0, len(block)
            while row_count := read_rows(np.frombuffer(block, np.uint8), cursor, rows, command):
                yield self._convert_rows(block, rows[:row_count])
            remainder = block[cursor.offset :]
            source.check_record_size(self.path, len(remainder))
            if b"\n" in remainder:
                raise OctokickError(f"{self.path} has a line with over {_BATCH_SIZE - 2:,} commands, the limit.")
        if remainder.rstrip().endswith(b")"):  # Otherwise the last line is truncated.
            cursor.offset, cursor.end = 0, len(remainder) + 1
            if row_count := read_rows(np.frombuffer(remainder + b"\n", np.uint8), cursor, rows, command):
                yield self._convert_rows(remainder, rows[:row_count])

    def _convert_rows(self, block: bytes, rows: Vector[Row]) -> Array:
        """Store the calls among `rows`, and return the commands."""
        self.time = int(rows["time"][-1])
        is_call = rows["command"] == CALL
        times, stoppages = rows["time"][is_call].tolist(), rows["stoppage"][is_call].tolist()
        self.calls += map(Call, times, stoppages, _decode_texts(block, rows[is_call]), strict=True)
        rows = rows[np.flatnonzero(~is_call)]
        commands = np.zeros(len(rows), SENT_COMMAND)
        for field in _COMMAND_FIELDS:
            commands[field] = rows[field]
        commands["text"] = ""
        has_text = rows["text_end"] > rows["text_start"]
        commands["text"][has_text] = _decode_texts(block, rows[has_text])
        for first_row in rows[np.sort(np.unique(rows["team"], return_index=True)[1])]:
            name = source.sanitize_name(block[first_row.name_start : first_row.name_end].decode(errors="replace"))
            commands["team"][rows["team"] == first_row.team] = self._register_team(name)
        return commands

    def _register_team(self, name: str) -> int:
        if name and name not in self.names:
            self.names.append(name)
        if len(self.names) > _MAX_TEAMS:
            raise OctokickError(f"{self.path} names over {_MAX_TEAMS} teams, the limit.")
        return self.names.index(name) if name else TRAINER


def _decode_texts(block: bytes, rows: Vector[Row]) -> list[str]:
    spans = zip(rows["text_start"].tolist(), rows["text_end"].tolist(), strict=True)
    return [block[start:end].decode(errors="replace") for start, end in spans]
