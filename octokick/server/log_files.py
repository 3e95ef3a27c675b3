"""The server's log files: `incomplete.*` while it runs, then named as rcssserver names them."""

import gzip
import logging
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO, cast

from octokick.core.errors import OctokickError
from octokick.core.outputs import FileKind, check_output, create_directory, format_path, reserve_stem
from octokick.game.parameters import ParameterValue

_GZIP = rb"\x1f\x8b|"
_SUFFIXES_AND_KINDS = {
    "game": (".rcg", FileKind("a game log", backed_up=_GZIP + rb'ULG|\[\s*\{\s*"')),
    "text": (".rcl", FileKind("a command log", backed_up=_GZIP + rb"\d+(,\d+)?\t")),
    "keepaway": (".kwy", FileKind("a keepaway log", backed_up=rb"# Keepers:")),
}
_MAX_DATE_BYTES = 128


class LogFile:
    """`prefix` is `game`, `text` or `keepaway`. The constructor checks the destination, and changes no file."""

    def __init__(self, parameters: Mapping[str, ParameterValue], prefix: str, start_time: time.struct_time) -> None:
        self._compression = int(parameters.get(f"{prefix}_log_compression", 0))
        suffix, self._kind = _SUFFIXES_AND_KINDS[prefix]
        self._suffix = suffix + ".gz" * (self._compression > 0)
        self._directory = Path(os.path.expanduser(str(parameters[f"{prefix}_log_dir"])))
        self._is_enabled = parameters[f"{prefix}_logging"] and (prefix != "keepaway" or parameters["keepaway"])
        self._is_fixed = parameters[f"{prefix}_log_fixed"]
        self._date = ""
        self.path: Path | None = None
        if not self._is_enabled:
            return
        create_directory(self._directory)
        if self._is_fixed:
            self.path = self._directory / f"{parameters[f'{prefix}_log_fixed_name']}{self._suffix}"
            check_output(self.path, self._kind)
        elif parameters[f"{prefix}_log_dated"]:
            self._date = time.strftime(str(parameters["log_date_format"]), start_time)
            if "/" in self._date or len(os.fsencode(self._date)) > _MAX_DATE_BYTES:
                raise OctokickError(
                    f"log_date_format gives {self._date!r}; it must have no / and at most {_MAX_DATE_BYTES} bytes."
                )

    def open_file(self) -> BinaryIO:
        if self.path and check_output(self.path, self._kind):
            self._move_to_backup(self.path.resolve())
        elif self._is_enabled and not self._is_fixed:
            self.path = self._reserve_path("incomplete")
        target = self.path or Path(os.devnull)
        return cast(BinaryIO, gzip.open(target, "wb", self._compression)) if self._compression else target.open("wb")

    def rename_to_result(self, result_name: str) -> None:
        if self.path and not self._is_fixed:
            self.path = self.path.replace(self._reserve_path(self._date + result_name.replace("/", "_")))

    def _reserve_path(self, stem: str) -> Path:
        return Path(reserve_stem(self._directory / stem, self._suffix) + self._suffix)

    def _move_to_backup(self, path: Path) -> None:
        """Renamed and not copied, so that a server that is still writing the file loses nothing."""
        for number in count(1):
            backup = path.with_name(f"{path.name.removesuffix(self._suffix)}.backup-{number}{self._suffix}")
            with suppress(FileExistsError):
                backup.touch(exist_ok=False)
                break
        path.replace(backup)
        path.touch(backup.stat().st_mode & 0o777)
        logging.getLogger("octokick").warning("The previous %s is kept as %s", format_path(path), format_path(backup))
