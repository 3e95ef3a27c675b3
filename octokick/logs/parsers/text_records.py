"""The lines of a text game log that the compiled parser does not read."""

import re

from octokick.logs.state import LogState
from octokick.protocol.parameters import parse_parameters

_RECORD_TYPE = re.compile(r"\(\s*([A-Za-z_][^\s()]*)")
_TEAM_FIELDS = r'("[^"]*"|\S+)\s+("[^"]*"|\S+)((?:\s+\d{1,9}){2}|(?:\s+\d{1,9}){6})\s*\)\s*'
_PLAY_MODE = re.compile(r"\(\s*playmode\s+\d+\s++(\w*)\s*\)\s*")
_TEAMS = re.compile(r"\(\s*team\s+\d+\s+" + _TEAM_FIELDS)
_MONITOR_SHOW = re.compile(rf"(\(show\s+\d+\s++)(?:\(pm\s+(\d{{1,9}})\)\s*)?(?:\(tm\s+{_TEAM_FIELDS})?")


class TextRecordParser:
    def __init__(self, state: LogState) -> None:
        self._state = state
        self._is_in_message = False

    def parse_record(self, line: str) -> str | None:
        """Apply `line` to the state. Returns a plain `show` if `line` has one. Raises ValueError if it is invalid."""
        record_type = match[1] if (match := _RECORD_TYPE.match(line)) else ""
        if not record_type:
            if not (self._is_in_message or line.startswith("ULG")):
                raise ValueError("not a record")
            return None
        # A client's message can contain line breaks.
        self._is_in_message = record_type == "msg" and not line.rstrip().endswith('")')
        match record_type:
            case "playmode":
                self._state.set_mode_by_name(_require_match(_PLAY_MODE.fullmatch(line))[1])
            case "team":
                self._set_teams(*_require_match(_TEAMS.fullmatch(line)).groups())
            case "server_param" | "player_param":
                numeric_line = line.replace(" true)", " 1)").replace(" false)", " 0)")  # librcsc writes words.
                self._state.set_parameters(parse_parameters(numeric_line))
            case "player_type":
                self._state.add_player_type(parse_parameters(line))
            case "msg":
                self._state.read_message(line.partition('"')[2])
            case "show":
                return self._parse_monitor_show(line)
        return None

    def _parse_monitor_show(self, line: str) -> str:
        """In the monitor protocol, a `show` includes the play mode and the teams."""
        match = _require_match(_MONITOR_SHOW.match(line))
        prefix, mode_id, *team_fields = match.groups()
        if mode_id:
            self._state.set_mode_by_id(int(mode_id))
        if all(team_fields):
            self._set_teams(*team_fields)
        return prefix + line[match.end() :]

    def _set_teams(self, left_name: str, right_name: str, score_fields: str) -> None:
        scores = list(map(int, score_fields.split()))
        names = ["" if name == "null" else name.strip('"') for name in (left_name, right_name)]
        self._state.set_teams(names, scores[:2], scores[2:])


def _require_match(match: re.Match[str] | None) -> re.Match[str]:
    if match is None:
        raise ValueError("invalid fields")
    return match
