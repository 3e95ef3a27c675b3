"""The online coach over UDP. Its percept has the time, the mode, the score, the rules and the player types."""

import asyncio
import re
from collections.abc import Callable

from octokick.core.structs import Vector
from octokick.game import modes
from octokick.game.command import Speech
from octokick.game.percept import Percept
from octokick.game.pitch import TEAM_SIZE
from octokick.player.coach import Coach, decide_substitutions, hear_player, is_listening
from octokick.protocol.commands import BYE, PLAYABLE_VERSIONS
from octokick.protocol.session import Session
from octokick.team.link import NO_SUCH_TEAM, Link, RefusalError
from octokick.team.model import Team
from octokick.team.setup import initialize_coach

_RETRY_SECONDS = 0.2
_LINGER_SECONDS = 0.5  # A server that finds the socket closed drops the commands that it has not yet read.
_TOO_LATE_REPLY = b"(warning cannot_sub_while_playon)"
_VIEW_PREFIX, _SPEECH_PREFIX = b"(see_global ", b"(hear "


class _CoachLink(Link):
    """`idle` finishes when the coach has no further substitutions to decide."""

    def __init__(self, team: Team, percepts: Vector[Percept] | None) -> None:
        super().__init__(Session(team.name, percepts), lambda: None)
        self._team, self._coach, self._speech = team, Coach.create(), Speech.create()
        self._coach_before_request = self._coach.base.copy()
        self._teammate_prefix = f'((p "{team.name}" '.encode()
        self._teammate_speech = re.compile(rb'\(hear \d+ \(p "%s" (\d\d?)[^)]*\) "([^"]{1,64})"\)' % team.name.encode())
        self._is_team_complete = self._is_listening_to_players = False
        self.idle: asyncio.Future[None] = self._loop.create_future()

    def datagram_received(self, data: bytes, address: tuple[str, int]) -> None:
        if address == self._server and data.startswith(_SPEECH_PREFIX) and b' (p "' in data:
            if self._is_listening_to_players and (heard := self._teammate_speech.match(data)):
                self._speech.count, self._speech.letters[: len(heard[2])] = len(heard[2]), list(heard[2])
                hear_player(self._coach, min(int(heard[1]), TEAM_SIZE), self._speech)
            return
        if address == self._server and data.startswith(_TOO_LATE_REPLY):  # A kick restarted play in the same cycle.
            self._coach.base[:] = self._coach_before_request
        super().datagram_received(data, address)
        if address == self._server and self.session.joined and data.startswith(_VIEW_PREFIX):
            time = data[len(_VIEW_PREFIX) :][:9].partition(b" ")[0]
            if time.isdigit():
                self._run_cycle(int(time), data.count(self._teammate_prefix))

    def _run_cycle(self, time: int, teammate_count: int) -> None:
        percept, coach = self.session.percept, self._coach
        self.session.update_percept()
        percept.time = time
        if not self._is_team_complete and (teammate_count == TEAM_SIZE or time > 0):
            self._is_team_complete = True
            initialize_coach(self._team, coach, self.session.parameters)
        self._is_listening_to_players = is_listening(coach, percept)
        if not self._is_listening_to_players:
            coach.tired_numbers = 0
        before, change_count = coach.base.copy(), decide_substitutions(coach, percept)
        if change_count:
            self._coach_before_request = before
        for change in coach.substitutions[:change_count]:
            self.send(f"(change_player_type {change.number} {change.type_id})\0".encode())
        is_finished = coach.substitutions_left == 0 if coach.used_types else time > 0
        if is_finished and not change_count and not self.idle.done():
            self.idle.set_result(None)
        if percept.mode == modes.TIME_OVER:
            self.close()


async def run_coach(team: Team, host: str, port: int, player_ended: asyncio.Future[None]) -> None:
    """The coach of a team that plays in one command. It leaves when it is idle, or when its player does."""
    link = await _join_team(team, host, port, 0.0, None)
    try:
        await asyncio.wait([link.idle, link.ended, player_ended], return_when=asyncio.FIRST_COMPLETED)
        link.send(BYE)
        await asyncio.sleep(_LINGER_SECONDS)
    finally:
        link.close()
    await link.ended


async def run_standalone_coach(
    team: Team, host: str, port: int, timeout: float, percepts: Vector[Percept], on_joined: Callable[[], None]
) -> None:
    """It waits `timeout` seconds for the server and the team's first player, and stays until the game ends."""
    link = await _join_team(team, host, port, timeout, percepts)
    try:
        on_joined()
        await asyncio.shield(link.ended)
    finally:
        link.close()


async def _join_team(team: Team, host: str, port: int, timeout: float, percepts: Vector[Percept] | None) -> _CoachLink:
    loop, init_message = asyncio.get_running_loop(), f"(init {team.name} (version {PLAYABLE_VERSIONS[0]}))\0".encode()
    deadline = loop.time() + timeout
    while True:
        link = _CoachLink(team, percepts)
        try:
            await link.join(host, port, init_message, timeout, b"(eye on)\0")
        except RefusalError as error:
            if error.code != NO_SUCH_TEAM or loop.time() > deadline:
                raise
            await asyncio.sleep(_RETRY_SECONDS)
        else:
            return link
