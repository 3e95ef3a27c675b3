"""The speech that does not pass through a percept: to coaches, from coaches, and to version 7 players."""

from octokick.game import modes
from octokick.game.geometry import heading, wrap_angle
from octokick.game.pitch import TEAM_SIZE
from octokick.protocol import versions
from octokick.protocol.clang import Message
from octokick.server.connection import Connection
from octokick.server.server_state import ServerState

_MAX_DELAYED_MESSAGES = 100


class SpeechRelay:
    def __init__(self, state: ServerState) -> None:
        self._state = state
        self.listening_coaches: set[Connection] = set()
        self.immediate_listeners: set[int] = set()
        """The indices of the players that hear at once."""
        self.delayed_messages: list[str] = []
        """The trainer's messages, which the other players hear after their next `sense_body`."""
        self._delay_cycles = int(state.parameters["clang_mess_delay"])
        self._window_cycles, self._window_start_time = int(state.parameters["clang_win_size"]), 0
        # A memoryview is much faster to read than a record.
        self._new_slots, utterances = state.worlds["new_utterance_slots"].data, state.world.utterances
        self._speakers, self._lengths = utterances["speaker"].data, utterances["speech"]["count"].data
        self._letters = [letters.data for letters in utterances["speech"]["letters"]]

    def relay_player_speech(self) -> None:
        slots, self._new_slots[0] = self._new_slots[0], 0
        while slots and (self.listening_coaches or self.immediate_listeners):
            slot = (slots & -slots).bit_length() - 1
            slots &= slots - 1
            speaker, text = self._speakers[slot], str(self._letters[slot][: self._lengths[slot]], "ascii")
            message = f'(hear {self._state.time} {self._state.format_player_name(speaker)} "{text}")\0'.encode()
            for coach in list(self.listening_coaches):
                coach.send_notice(message)
            for index in list(self.immediate_listeners):
                self._send_immediately(index, speaker, slot, text)

    def relay_trainer_speech(self, text: str) -> None:
        state = self._state
        if len(self.delayed_messages) < _MAX_DELAYED_MESSAGES:
            self.delayed_messages.append(text)
        for player in list(state.players.values()):
            if player.version < versions.DELAYED_SPEECH:
                player.send(f'(hear {state.time} coach "{text}")')
        for coach in list(self.listening_coaches):
            coach.send(f"(hear {state.time} referee {text if coach.team_index is not None else f'"{text}"'})")

    def relay_coach_messages(self) -> None:
        """Call before each step. During `play_on`, a message is held for `clang_mess_delay` cycles."""
        state = self._state
        for team_index, record in enumerate(state.coach_records):
            queue = record.message_queue
            while queue and (state.world.mode != modes.PLAY_ON or state.time - queue[0][0] >= self._delay_cycles):
                self._send_coach_message(team_index, queue.popleft()[1])
        if state.time - self._window_start_time >= self._window_cycles:
            self._window_start_time = state.time
            for record in state.coach_records:
                record.window_counts.clear()

    def _send_coach_message(self, team_index: int, message: Message) -> None:
        state = self._state
        prefix = f"(hear {state.time} online_coach_{('left', 'right')[team_index]}"
        for index, player in list(state.players.items()):
            is_supported = message.is_supported(*state.clang_versions.get(index, (0, 0)))
            if player.team_index == team_index:
                player.send(f"{prefix} {message.text if is_supported else '(unsupported_clang)'})")
        if (trainer := state.coaches.get(None)) in self.listening_coaches:
            trainer.send(f'{prefix} "{message.text}")')

    def _send_immediately(self, index: int, speaker: int, slot: int, text: str) -> None:
        state, world = self._state, self._state.world
        listener, speaker_team_index = world.players[index], speaker // TEAM_SIZE
        is_in_range = listener.audible_slots >> slot & 1
        listener.audible_slots &= ~(1 << slot)
        if index == speaker:
            state.players[index].send(f'(hear {state.time} self "{text}")')
        elif is_in_range and listener.hear_capacity[speaker_team_index] >= world.rules.hear_decay:
            listener.hear_capacity[speaker_team_index] -= world.rules.hear_decay
            direction = wrap_angle(heading(world.players[speaker].position - listener.position) - listener.body)
            state.players[index].send(f'(hear {state.time} {round(direction)} "{text}")')
