"""Writing files atomically, without destroying a file that the user did not expect to lose.

Call `check_output` before the work starts, and write through `write_output`.
"""

import logging
import mmap
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from octokick.core.errors import OctokickError


@dataclass(frozen=True)
class FileKind:
    """Which existing files an output may overwrite. The patterns are matched at the start of the file's content."""

    description: str
    replaceable: bytes | None = None
    """Matches a file that can be regenerated."""
    backed_up: bytes | None = None
    """Matches a file that is first copied to a numbered backup."""


def create_json_kind(description: str, format_name: str) -> FileKind:
    """The kind of a JSON document with this `format` key, which holds the result of training."""
    return FileKind(description, backed_up=rb'(?:\xef\xbb\xbf)?\s*\{.*?"format"\s*:\s*"%s"' % format_name.encode())


def create_page_kind(description: str, content_pattern: bytes) -> FileKind:
    return FileKind(description, rb"(?i:<!doctype html>).*?" + content_pattern)


def check_output(path: Path, kind: FileKind) -> bool:
    """Raise unless a file of `kind` can be written to `path`. Returns whether the existing file needs a backup."""
    with _report_write_error(path):
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
        try:
            size = path.stat().st_size
        except FileNotFoundError:
            return False
        if not path.is_file():
            raise OctokickError(f"Cannot write {path}: it is {'a directory' if path.is_dir() else 'a special file'}.")
        with path.open("r+b") as file:  # This mode also fails on a read-only file.
            if size == 0:
                return False
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                for needs_backup, pattern in ((False, kind.replaceable), (True, kind.backed_up)):
                    if pattern is not None and re.match(pattern, content, re.DOTALL) is not None:
                        return needs_backup
    raise OctokickError(f"Cannot write {path}: it exists and is not {kind.description}. Choose another name.")


@contextmanager
def write_output(path: Path, kind: FileKind, is_update: bool = False) -> Iterator[Path]:
    """`replace_atomically` with the protection of `kind`. With `is_update`, the existing file needs no backup."""
    needs_backup = check_output(path, kind) and not is_update
    with replace_atomically(path) as temporary_path:
        yield temporary_path
        if needs_backup:
            logging.getLogger("octokick").warning("The previous %s is kept as %s", path, _create_backup(path))


def _create_backup(path: Path) -> Path:
    target = path.resolve()  # Paths inside a saved team are relative to its directory.
    for number in count(1):
        backup = target.with_name(f"{target.stem}.backup-{number}{target.suffix}")
        with suppress(FileExistsError):
            backup.touch(0o600, exist_ok=False)
            break
    try:
        shutil.copy2(target, backup)
    except OSError:
        backup.unlink()
        raise
    return backup


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path`, with the same permissions, only if the block completes."""
    target = path.resolve()
    temporary_path = target.with_name(f".{uuid.uuid4().hex[:12]}.part")
    with _report_write_error(path):
        try:
            temporary_path.touch()
            if target.exists():
                shutil.copymode(target, temporary_path)
                with suppress(PermissionError, AttributeError):  # Only root may change the owner; Windows has none.
                    os.chown(temporary_path, -1, target.stat().st_gid)
                    os.chown(temporary_path, target.stat().st_uid, -1)
            yield temporary_path
            temporary_path.replace(target)
        finally:
            temporary_path.unlink(missing_ok=True)


def write_text(path: Path, text: str, kind: FileKind | None = None, is_update: bool = False) -> None:
    """Without a `kind`, any existing file is replaced: use that only inside a directory that octokick owns."""
    replacement = replace_atomically(path) if kind is None else write_output(path, kind, is_update)
    with replacement as temporary_path, temporary_path.open("w", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def create_directory(path: Path) -> None:
    with _report_write_error(f"in the directory {path}"):
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()


def reserve_stem(stem: Path, suffix: str, *other_suffixes: str) -> str:
    """The first of `stem`, `stem-2`, ... that no file has with these suffixes. Creates the file with `suffix`."""
    numbers, candidate = count(2), str(stem)
    while True:
        with suppress(FileExistsError):
            if not any(Path(candidate + other).exists() for other in other_suffixes):
                Path(candidate + suffix).touch(exist_ok=False)
                return candidate
        candidate = f"{stem}-{next(numbers)}"


def format_path(path: Path | str) -> str:
    """`path` as valid Unicode, for a page, a table or a name. Bytes that are not UTF-8 become escape sequences."""
    return os.fsencode(path).decode(errors="backslashreplace")


@contextmanager
def _report_write_error(destination: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OctokickError(f"Cannot write {destination}: {error.strerror or error}.") from error
