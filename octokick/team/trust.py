"""Which code this user has run or confirmed. A saved team may run no other."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from octokick.core.errors import OctokickError
from octokick.core.outputs import create_directory, write_text
from octokick.core.sources import CodeSource


def _get_directory() -> Path:
    return Path(os.environ.get("OCTOKICK_TRUST") or user_state_path("octokick") / "trusted")


def _get_authorship_path(team_path: Path, code: Path) -> Path:
    return _get_directory() / hashlib.sha256(repr((team_path.resolve(), code)).encode()).hexdigest()


def trust_source(source: CodeSource) -> None:
    if not os.path.exists(path := _get_directory() / source.digest):
        create_directory(path.parent)
        write_text(path, "")


def record_authorship(team_path: Path, file_digest: str, code: Path) -> None:
    """This user saved that very file for the code at that path, so later edits of the code are the user's own."""
    with suppress(OctokickError):
        create_directory(_get_directory())
        write_text(_get_authorship_path(team_path, code), file_digest)


def is_trusted(source: CodeSource, team_path: Path, file_digest: str) -> bool:
    with suppress(OSError):
        if _get_authorship_path(team_path, source.path).read_bytes() == file_digest.encode():
            return True
    return os.path.exists(_get_directory() / source.digest)
