"""Queueing each cycle's senses for the players and coaches."""

import math

from octokick.game import modes
from octokick.game.pitch import get_side
from octokick.protocol import versions
from octokick.protocol.writing import encode_text
from octokick.server import senses
from octokick.server.server_state import ServerState
from octokick.server.speech import SpeechRelay
from octokick.sim.world import NO_PLAYER

_END_OF_PLAYER = bytes([senses.END_OF_PLAYER])
_NO_MODE = encode_text("")
_TIMER_MILLISECONDS = 10


def queue_senses(state: ServerState, speech: SpeechRelay) -> None:
    has_full_state = state.parameters["fullstate_l"] or state.parameters["fullstate_r"]
    mode = encode_text(_format_full_state_mode(state)) if has_full_state else _NO_MODE
    size = senses.write_senses(state.worlds, state.slots, state.name_table, mode, state.buffer)
    trainer_messages = [f'(hear {state.time} coach "{text}")\0'.encode() for text in speech.delayed_messages]
    speech.delayed_messages.clear()
    _queue_buffer(state, size, trainer_messages)
    views: dict[int, bytes] = {}
    for coach in state.coaches.values():
        if coach.receives_think:
            if coach.version not in views:
                views[coach.version] = b"(see_global %d%s)\0" % (state.time, state.format_coach_view(coach.version))
            coach.outbox.append(views[coach.version])


def queue_asynchronous_sight(state: ServerState) -> None:
    _queue_buffer(state, senses.write_asynchronous_sight(state.worlds, state.slots, state.name_table, state.buffer), [])


def compute_sight_offsets(cycle: int, simulator_step: int, send_step: int) -> list[int]:
    """When the asynchronous `see` timer ticks, in milliseconds from the start of the server's cycle number `cycle`."""
    start, interval = cycle * simulator_step, send_step / 4
    ticks = range(int((start - _TIMER_MILLISECONDS) // interval), int((start + simulator_step) // interval) + 1)
    offsets = (math.ceil(tick * interval / _TIMER_MILLISECONDS) * _TIMER_MILLISECONDS - start for tick in ticks)
    return [offset for offset in offsets if 0 <= offset < simulator_step]


def _format_full_state_mode(state: ServerState) -> str:
    holder = state.world.holder
    return state.mode_name if holder == NO_PLAYER else modes.format_call(modes.GOALIE_CATCH_BALL, get_side(holder))


def _queue_buffer(state: ServerState, size: int, trainer_messages: list[bytes]) -> None:
    segments = state.buffer_view[:size].tobytes().split(_END_OF_PLAYER)
    for index, player in state.players.items():
        if trainer_messages and player.version >= versions.DELAYED_SPEECH:
            *messages, rest = segments[index].split(b"\0", 1 + int(state.slots[index].has_full_state))
            player.outbox += [*(message + b"\0" for message in messages), *trainer_messages, rest]
        else:
            player.outbox.append(segments[index])
