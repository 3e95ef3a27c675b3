"""A log's bytes, in blocks. A file's format is detected from its content, never from its name."""

import codecs
import gzip
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from enum import Enum
from io import BufferedIOBase
from pathlib import Path

from octokick.core.errors import OctokickError
from octokick.core.pool import raise_if_cancelled

MAX_RECORD_BYTES = 2**20
MAX_COMPRESSION_RATIO = 500  # A match compresses about 5 to 1, and an empty pitch about 150 to 1.
JSON_HEADER = rb"\s*(?:(?:ULG6|JSON)\s*)?\["
"""Server 17 writes `ULG6` before the array, and server 18 writes `JSON`."""
_BLOCK_BYTES = 2**19
_DETECTION_BYTES = 4096
_MAX_NAME_LENGTH = 100
_GZIP_MAGIC = b"\x1f\x8b"


class LogFormat(Enum):
    """Each value matches the start of such a file. The first match counts."""

    JSON = (
        JSON_HEADER + rb'(?=\s*\{).*?(?:\{\s*"(?:version|timestamp|server_param|playmode|team|show)"\s*:\s*["{]'
        rb'|"type"\s*:\s*"(?:header|server_param|playmode|team|show)")|\s*(?:ULG6|JSON)\s*\['
    )
    TEXT = rb"\s*ULG[456]\s"
    COMMANDS = rb"\s*\d+(?:,\d+)?\t(?:Recv |Send |\(referee |[A-Z][\w ]*: )"
    BINARY_1 = rb"\x00(?:\x01[\x01-\x34]|\x02\x00[\x01\x02]|\x03\x00[\x00-\x03]).{2048}"  # It has no header.
    BINARY_2 = rb"ULG\x02"
    BINARY_3 = rb"ULG\x03"


_OTHER_FORMATS = {
    rb"\s*\Z": "empty",
    rb"ULG": "a game log of an unknown version. Versions 1 to 6 and JSON are supported",
    rb"RPL |T \"": "a web player's replay, not a log",
    rb"\(\(FieldLength|\(RSG |\(RDS ": "a log of the 3D simulator",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the log itself with `git lfs pull`",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text. Save it as UTF-8",
    rb"PK\x03\x04.{26}beliefs\.npy": "a beliefs file. Use the game's .rcg",
    rb"PK\x03\x04": "a zip archive. Extract it first",
    rb".{257}ustar": "a tar archive. Extract it first",
    rb"BZh": "compressed with bzip2. Decompress it first",
    rb"\xfd7zXZ": "compressed with xz. Decompress it first",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd. Decompress it first",
    rb"7z\xbc\xaf|Rar!": "a 7z or RAR archive. Extract it first",
    _GZIP_MAGIC: "gzipped twice. Decompress it once",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "an image, not a log",
    rb"%PDF": "a PDF document, not a log",
    rb"\x7fELF": "a program, not a log",
    rb"\s*<": "an HTML or XML document, not a log",
    rb'\s*\{\s*"format":\s*"octokick-team"': "a saved team, not a log. `octokick inspect` shows it",
    rb'\s*\{\s*"format":\s*"octokick-decisions"': "a decisions file. Use the game's .rcg",
    rb"\s*[\[{]": "JSON, but not a game log",
    rb"[^\x00]*\x00": "binary data, not a log",
    rb"": "text, but not a log: a game log starts with ULG, JSON or [, and a command log with a cycle",
}


def read_blocks(path: Path) -> Generator[bytes]:
    """The decompressed content. A truncated gzip file gives all that it holds."""
    try:
        if path.exists() and not path.is_file():
            raise OctokickError(f"Cannot read {path}: it is not a regular file.")
        with path.open("rb") as file:
            is_gzip = file.peek(2)[:2] == _GZIP_MAGIC
            blocks = _decompress_blocks(path, file) if is_gzip else iter(lambda: file.read(_BLOCK_BYTES), b"")
            yield next(blocks, b"").removeprefix(codecs.BOM_UTF8)
            for block in blocks:
                raise_if_cancelled()
                yield block
    except (gzip.BadGzipFile, zlib.error) as error:
        raise OctokickError(f"{path} is a damaged gzip file: {error}.") from error
    except OSError as error:
        raise OctokickError(f"Cannot read {path}: {error.strerror}.") from error


def _decompress_blocks(path: Path, compressed_file: BufferedIOBase) -> Iterator[bytes]:
    block = bytearray()
    with gzip.GzipFile(fileobj=compressed_file) as file, suppress(EOFError):
        while chunk := file.read1(_BLOCK_BYTES):  # `read` would discard the data just before a truncation.
            block += chunk
            if len(block) >= _BLOCK_BYTES:
                if file.tell() > MAX_COMPRESSION_RATIO * compressed_file.tell():
                    raise OctokickError(f"{path} expands to over {MAX_COMPRESSION_RATIO} times its size, the limit.")
                yield bytes(block)
                block.clear()
    yield bytes(block)


def detect_format(path: Path) -> LogFormat:
    """Raises an error that names the file's format if it is not a log."""
    prefix = b""
    with closing(read_blocks(path)) as blocks:
        for block in blocks:
            if len(prefix := prefix + block[: _DETECTION_BYTES - len(prefix)]) == _DETECTION_BYTES:
                break
    for log_format in LogFormat:
        if re.match(log_format.value, prefix + b"\n", re.DOTALL):
            return log_format
    description = next(text for pattern, text in _OTHER_FORMATS.items() if re.match(pattern, prefix, re.DOTALL))
    raise OctokickError(f"{path} is {description}.")


def check_record_size(path: Path, size: int) -> None:
    if size > MAX_RECORD_BYTES:
        raise OctokickError(f"{path} has a line or record longer than the limit of {MAX_RECORD_BYTES // 2**20} MB.")


def find_line_number(path: Path, offset: int) -> int:
    """The line that contains byte `offset`. The parsers do not count lines, for speed."""
    line_number = 1
    for block in read_blocks(path):
        line_number += block.count(b"\n", 0, offset)
        if (offset := offset - len(block)) <= 0:
            break
    return line_number


def sanitize_name(name: str) -> str:
    """A name from a log, with its control characters replaced so that it is safe to print."""
    return "".join(character if character.isprintable() else "?" for character in name[:_MAX_NAME_LENGTH])
