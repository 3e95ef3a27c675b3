"""Running an outside team's command."""

import re
import shlex
from pathlib import Path

from octokick.core.errors import OctokickError
from octokick.core.programs import Program
from octokick.matches.attempts import Failure
from octokick.matches.rcssserver import HOST
from octokick.team.model import AnyTeam, OutsideTeam

JOIN_TIMEOUT_SECONDS = 30.0


def format_command(team: OutsideTeam, port: int) -> list[str]:
    values = {"host": HOST, "port": port, "coach_port": port + 2, "name": team.name}

    def format_field(field: re.Match[str]) -> str:
        return shlex.quote(str(values[field[1]])) if field[1] in values else field[0]

    return ["/bin/sh", "-c", re.sub(r"\{(\w+)\}", format_field, team.command)]


class OutsideProgram(Program):
    def __init__(self, team: OutsideTeam, port: int, output: Path) -> None:
        super().__init__(format_command(team, port), output)
        self._command = team.command

    def raise_failure(self) -> None:
        if status := self.process.poll():
            raise OctokickError(f"The command {self._command!r} failed with exit status {status}: {self.output_tail}")


def create_join_failure(team: AnyTeam, side_index: int, joined_count: int) -> Failure:
    reason = f"only {joined_count} players of {team.name} connected within {JOIN_TIMEOUT_SECONDS:g} s"
    return Failure(reason, side_index, is_input_error=True)
