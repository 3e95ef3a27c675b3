"""The trainer, which rcssserver also calls the offline coach."""

import re

from octokick.game import modes
from octokick.game.parameters import PLAYER_TYPE_COUNT
from octokick.protocol import versions
from octokick.server.coaches import MALFORMED_REPLY, SPEECH, Coach
from octokick.server.handshake import TEAM_NAME, VERSION, VERSION_REFUSAL, parse_version
from octokick.server.network import Address
from octokick.server.server_state import ServerState
from octokick.server.speech import SpeechRelay
from octokick.sim import trainer

_INIT = re.compile(rf"\(init(?: [-\w]+)? ?(?:{VERSION})?\)")
_MOVE = re.compile(rf"\((?:(ball|b)|(?:player|p) \"?({TEAM_NAME})\"? (\d\d?))\) ?([^()]*)")
_SAY = re.compile(rf'"?({SPEECH}+)"?')
_MAX_COORDINATE = 1000.0


def accept_trainer(state: ServerState, speech: SpeechRelay, message: str, address: Address) -> str | None:
    """Returns the reason for a refusal, or None. A trainer may omit its version, or begin with any command."""
    if not (state.parameters["coach"] or state.parameters["coach_w_referee"]):
        return "connected_offline_coach_without_coach_mode"
    if None in state.coaches:
        return "already_have_offline_coach"
    init = _INIT.fullmatch(message)
    if (version := parse_version(init[1]) if init and init[1] else versions.LATEST) is None:
        return VERSION_REFUSAL
    client = Trainer(state, speech, address, version, None)
    if init:
        client.send("(init ok)")
        state.send_parameters(client, version)
    else:
        client.receive(message.encode())
    return None


class Trainer(Coach):
    def hear_referee(self, time: int, call: str) -> None:
        if self in self._speech.listening_coaches:
            self.send(f"(hear referee {time} {call})")

    def handle_ear(self, switch: str) -> str:
        if switch == "on":
            self._speech.listening_coaches.add(self)
        elif switch == "off":
            self._speech.listening_coaches.discard(self)
        else:
            return MALFORMED_REPLY
        return f"(ok ear {switch})"

    def handle_start(self, _: str) -> str:
        mode = self._state.world.mode
        if mode != modes.TIME_OVER and not modes.is_shoot_out(mode):
            self._state.kick_off()
        return "(ok start)"

    def handle_recover(self, _: str) -> str:
        trainer.recover_players(self._state.world)
        return "(ok recover)\n"

    def handle_change_mode(self, name: str) -> str:
        call = modes.parse_call(name)
        if not call or call[:2] not in modes.MONITOR_IDS or call[2] or modes.is_shoot_out(call[0]):
            return "(error illegal_mode)"
        trainer.change_mode(self._state.world, *call[:2])
        return "(ok change_mode)"

    def handle_say(self, message: str) -> str:
        if not (speech := _SAY.fullmatch(message)):
            return MALFORMED_REPLY
        self._speech.relay_trainer_speech(speech[1][: int(self._state.parameters["say_coach_msg_size"])])
        return "(ok say)"

    def handle_change_player_type(self, arguments: str) -> str:
        if not (change := re.fullmatch(rf"({TEAM_NAME}) (\d\d?) (\d{{1,6}})", arguments)):
            return MALFORMED_REPLY
        if change[1] not in self._state.team_names:
            return "(warning no_team_found)"
        if int(change[3]) >= PLAYER_TYPE_COUNT:
            return "(error out_of_range_player_type)"
        if (index := self._state.find_player(change[1], int(change[2]))) is None:
            return "(warning no_such_player)"
        self._state.change_type(index, int(change[3]))
        return f"(ok change_player_type {arguments})"

    def handle_move(self, arguments: str) -> str:
        move = _MOVE.fullmatch(arguments)
        try:
            numbers = [float(word) for word in move[4].split()] if move else []
        except ValueError:
            numbers = []
        if not move or len(numbers) not in (2, 3, 5) or not all(abs(number) <= _MAX_COORDINATE for number in numbers):
            return "(error illegal_object_form)"
        position, velocity = complex(*numbers[:2]), complex(*numbers[3:]) if numbers[3:] else None
        if move[1]:
            trainer.move_ball(self._state.world, position, velocity or 0j)
        elif (index := self._state.find_player(move[2], int(move[3]))) is not None:
            trainer.move_player(self._state.world, index, position, numbers[2] if numbers[2:] else None, velocity)
        else:
            return "(error illegal_object_form)"
        return "(ok move)"
