"""The objects of a JSON game log that the compiled parser does not read.

rcssserver 19 writes a record as `{TYPE: {...}}`; servers 17 and 18 write `{"type": TYPE, ...}`.
"""

import json
from typing import Any

from octokick.logs.state import LogState

type _JsonObject = dict[str, Any]


class JsonRecordParser:
    def __init__(self, state: LogState) -> None:
        self._state = state

    def parse_record(self, text: str) -> str | None:
        """Apply `text` to the state. Returns a plain `show` if `text` has one. Raises ValueError if it is invalid."""
        try:
            record = json.loads(text, strict=False)
            bodies = {record["type"]: record} if "type" in record else record
            for record_type, body in bodies.items():
                self._apply_body(record_type, body)
            if "show" in bodies:
                return json.dumps({"show": {key: bodies["show"].get(key, []) for key in ("time", "ball", "players")}})
        except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise ValueError("not a record") from error
        return None

    def _apply_body(self, record_type: str, body: _JsonObject) -> None:
        match record_type:
            case "playmode":
                self._state.set_mode_by_name(body["mode"])
            case "team":
                self._set_teams(body)
            case "server_param" | "player_param":
                self._state.set_parameters(body.get("params", body))
            case "player_type":
                self._state.add_player_type({"id": body.get("id")} | body.get("params", body))
            case "msg":
                self._state.read_message(body["message"])
            case "show":  # In the monitor protocol, it includes the play mode and the teams.
                if "mode" in body:
                    self._state.set_mode_by_name(body["mode"])
                if "team" in body or "teams" in body:
                    self._set_teams(body.get("team", body))

    def _set_teams(self, body: _JsonObject) -> None:
        teams_by_side = {team["side"]: team for team in body["teams"]} if "teams" in body else body
        teams = teams_by_side["l"], teams_by_side["r"]
        penalties = [team.get(key, 0) for team in teams for key in ("pen_score", "pen_miss")]
        self._state.set_teams([team["name"] or "" for team in teams], [team["score"] for team in teams], penalties)
