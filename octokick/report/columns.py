"""CSV from blocks of numpy columns, for tables of millions of rows."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from io import StringIO
from itertools import groupby
from pathlib import Path

import numpy as np
import orjson

from octokick.core.outputs import replace_atomically
from octokick.core.structs import Array
from octokick.report.tables import escape_cell

_LINE_END = b"\r\n"


def write_columns(path: Path, headings: Iterable[str], blocks: Iterable[Sequence[Array]]) -> None:
    """A column holds numbers or text. A number that is not finite leaves its cell empty."""
    with replace_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        file.write(b",".join(map(_encode_text, headings)) + _LINE_END)
        for columns in blocks:
            if len(columns[0]):
                file.write(_LINE_END.join(map(b",".join, zip(*_encode_columns(columns), strict=True))) + _LINE_END)


def _encode_columns(columns: Sequence[Array]) -> Iterator[Iterable[bytes]]:
    """For each group of adjacent columns, every row's cells. A JSON matrix holds CSV rows, and is faster to write."""
    for kind, group in groupby(columns, lambda column: column.dtype.kind):
        if kind in "if":
            matrix = orjson.dumps(np.column_stack(list(group)), option=orjson.OPT_SERIALIZE_NUMPY)
            yield matrix[2:-2].replace(b"null", b"").split(b"],[")
        else:
            yield from (map(_encode_text, column.tolist()) for column in group)


@lru_cache(4096)
def _encode_text(text: str) -> bytes:
    csv.writer(line := StringIO()).writerow(["", escape_cell(text)])
    return line.getvalue().encode()[1 : -len(_LINE_END)]
