"""Saving a team repeatedly during training, with at most one backup of the file's previous content."""

import time
from dataclasses import replace
from pathlib import Path

from octokick.core.outputs import format_path
from octokick.team.model import Team
from octokick.team.saved import check_team_output, save_team


class Checkpoints:
    """With no `path`, it saves nothing. The path is checked on creation, before any work is done."""

    def __init__(self, path: Path | str | None, period_seconds: float) -> None:
        self._path = None if path is None else Path(path)
        self._period_seconds, self._saved_at = period_seconds, time.monotonic()
        self._file_digest: str | None = None
        if self._path:
            check_team_output(self._path)

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at > self._period_seconds

    def save(self, team: Team) -> Team:
        """Returns `team` as a continuation of the file. A team that continues a saved one takes the file's name."""
        self._saved_at = time.monotonic()
        if not self._path:
            return team
        saved = save_team(replace(team, file_digest=self._file_digest or team.file_digest), self._path)
        self._file_digest = saved.file_digest
        return replace(saved, file_stem=format_path(self._path.stem)) if team.file_digest else saved
