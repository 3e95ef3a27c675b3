"""The server's part of keepaway: the timed start, the end-of-episode message and the `.kwy` log."""

import time
from typing import BinaryIO

from octokick.game import modes
from octokick.game.pitch import NEITHER
from octokick.server.server_state import ServerState
from octokick.sim import trainer

_CALL = "training Keepaway 1"
_HEADER = """# Keepers: {}
# Takers:  {}
# Region:  {:g} x {:g}
#
# Description of Fields:
# 1) Episode number
# 2) Start time in simulator steps (100ms)
# 3) End time in simulator steps (100ms)
# 4) Duration in simulator steps (100ms)
# 5) (o)ut of bounds / (t)aken away
#
"""


class KeepawayReporter:
    def __init__(self, state: ServerState, log: BinaryIO) -> None:
        self._state, self._log, self._creation_time = state, log, time.monotonic()
        self._episode, self._episode_start_time, self._has_header = 1, 0, False

    def report_step(self) -> None:
        state, world, keepaway = self._state, self._state.world, self._state.world.keepaway
        is_start_due = 0 <= int(state.parameters["keepaway_start"]) < int(time.monotonic() - self._creation_time)
        if is_start_due and world.mode not in (modes.PLAY_ON, modes.TIME_OVER):
            trainer.change_mode(world, modes.PLAY_ON, NEITHER)
            state.publish_calls()
        if keepaway.episode > 0 and not self._has_header:
            self._has_header, region = True, (world.rules.keepaway_length, world.rules.keepaway_width)
            self._log.write(_HEADER.format(keepaway.keeper_count, keepaway.taker_count, *region).encode())
        if keepaway.episode > self._episode:
            start, ending = self._episode_start_time, "t" if keepaway.ended_by_takers else "o"
            self._log.write(f"{self._episode}\t{start}\t{state.time}\t{state.time - start}\t{ending}\n".encode())
            self._log.flush()  # Learning curves are plotted from this file during a run.
            self._episode, self._episode_start_time = int(keepaway.episode), state.time
            for listener in state.listeners:
                listener.hear_referee(state.time, _CALL)
            if state.log_writer:
                state.log_writer.write_call_name(state.time, state.stoppage, _CALL)
