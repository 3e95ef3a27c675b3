"""The commands that online coaches and the trainer share."""

import re
from collections.abc import Callable

from octokick.game import modes
from octokick.game.pitch import HALF_LENGTH, POST_RADIUS, is_on_pitch
from octokick.protocol import versions
from octokick.server.connection import Connection
from octokick.server.network import Address, decode_message
from octokick.server.server_state import ServerState
from octokick.server.speech import SpeechRelay

MALFORMED_REPLY = "(error illegal_command_form)"
SPEECH = r"[-0-9A-Za-z ().+*/?<>_]"
_COMMAND = re.compile(r"\((\w+) ?(.*)\)")
_GOAL_DEPTH = 2.44


class Coach(Connection):
    """Each `handle_NAME` method takes the arguments of the command NAME as text, and returns the reply."""

    def __init__(
        self, state: ServerState, speech: SpeechRelay, address: Address, version: int, team_index: int | None
    ) -> None:
        name = "Coach" if team_index is None else f"{state.team_names[team_index]}_Coach"
        super().__init__(state.connections, address, name, version, team_index)
        self._state, self._speech, state.coaches[team_index] = state, speech, self

    def close(self, fault: str = "") -> None:
        if not self.is_closed:
            del self._state.coaches[self.team_index]
            self._speech.listening_coaches.discard(self)
            super().close(fault if self._state.world.mode != modes.TIME_OVER else "")

    def receive(self, datagram: bytes) -> None:
        if datagram == b"(done)\0":
            return self.record_done()
        self._state.log_datagram(self.name, datagram)
        if not (command := _COMMAND.fullmatch(decode_message(datagram))):
            return self.send(MALFORMED_REPLY)
        handler: Callable[[str], str | None] | None = getattr(self, f"handle_{command[1]}", None)
        reply = handler(command[2]) if handler else "(error unknown_command)"
        self._state.publish_calls()
        if reply:
            self.send(reply)

    def handle_done(self, _: str) -> None:
        self.record_done()

    def handle_bye(self, _: str) -> None:
        self.close()

    def handle_compression(self, _: str) -> str:
        return "(warning compression_unsupported)"

    def handle_eye(self, switch: str) -> str:
        if switch not in ("on", "off"):
            return MALFORMED_REPLY
        self.receives_think = switch == "on"
        return f"(ok eye {switch})"

    def handle_look(self, _: str) -> str:
        # rcssserver's `look` uses an older format than its `see_global`.
        version = versions.ARM_AND_TACKLE if self.version >= versions.KICK_FLAG else versions.OLDEST
        return f"(ok look {self._state.time}{self._state.format_coach_view(version).decode()})"

    def handle_team_names(self, _: str) -> str:
        teams = (f" (team {side} {name})" for side, name in zip("lr", self._state.team_names, strict=True) if name)
        return f"(ok team_names{''.join(teams)})\n"

    def handle_check_ball(self, _: str) -> str:
        ball, rules = self._state.world.ball.position, self._state.world.rules
        region = "in_field" if is_on_pitch(ball, rules.ball_size) else "out_of_field"
        depth = abs(ball.real) - HALF_LENGTH - rules.ball_size
        if 0 <= depth <= _GOAL_DEPTH and abs(ball.imag) <= (rules.goal_width + POST_RADIUS) / 2:
            region = "goal_r" if ball.real > 0 else "goal_l"
        return f"(ok check_ball {self._state.time} {region})"
