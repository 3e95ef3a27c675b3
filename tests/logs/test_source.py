"""Files that are not logs, or that exceed a limit."""

import bz2
import gzip
import io
import lzma
import zipfile

import pytest

from octokick.core.errors import OctokickError
from octokick.logs.summary import log_stats
from tests.logs.samples import write_file


def create_zip_archive():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("game.rcg", "ULG5\n")
    return content.getvalue()


INVALID_FILES = {
    "empty": b"",
    "no record type 77": b"ULG\x03\x00\x4d" + bytes(9),
    "unknown version": b"ULG7\n",
    "zip": create_zip_archive(),
    "bzip2": bz2.compress(b"ULG5\n"),
    "xz": lzma.compress(b"ULG5\n"),
    "gzipped twice": gzip.compress(gzip.compress(b"ULG5\n")),
    "damaged gzip": b"\x1f\x8b" + bytes(range(99)),
    "UTF-16": "ULG5\n".encode("utf-16"),
    "HTML": b"<!doctype html>",
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\n",
    "saved team": b'{"format": "octokick-team"}',
    "JSON, but not a game log": b"[1, 2]",
    "binary data": b"abc\x00",
    "text, but not a log": b"time,x,y\n1,2,3\n",
    "over 500 times": gzip.compress(b"ULG5\n" + b"\n" * 2**25),
    "longer than the limit": b"ULG5\n(show 1 " + b"1" * 2**21,
    "record longer than the limit": b'[{"show":{"a":' + b"[" * 2**21,
    "line or record longer": b"1,0\tRecv A_1: " + b"x" * 2**21,
    "32,766 commands": b"1,0\tRecv A_1: " + b"(done)" * 40_000 + b"\n",
}


@pytest.mark.parametrize("message", INVALID_FILES)
def test_the_error_names_the_format_or_the_limit(tmp_path, message):
    with pytest.raises(OctokickError, match=message):
        log_stats(write_file(tmp_path, INVALID_FILES[message]))
