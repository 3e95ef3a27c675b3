"""librcsc's formation files: JSON, CSV, static text, and text versions 1 to 3. Roles are ignored."""

import csv
import json
import re
from collections.abc import Sequence
from itertools import batched, takewhile
from pathlib import Path
from typing import NamedTuple

from octokick.core.errors import OctokickError
from octokick.core.files import read_text
from octokick.formations.model import MAX_SAMPLES
from octokick.game.pitch import TEAM_SIZE

type _Coordinates = list[float]
"""One sample: x and y of the ball, then of players 1 to 11."""

_STATIC, _TRIANGULATION = "Static", "DelaunayTriangulation"
_UNIFORM_NUMBERS = [str(number) for number in range(1, TEAM_SIZE + 1)]
_COORDINATE_COUNT = 2 * (1 + TEAM_SIZE)
_MAX_LINES = 100 * MAX_SAMPLES
_IGNORED_PREFIXES = "#", "//", "sep="  # The last is Excel's hint. The header gives the delimiter too.
_CSV_HEADER = re.compile(r'\s*"?Method"? *([,;\t])')


class _Row(NamedTuple):
    line_number: int
    cells: list[str]


def read_librcsc_samples(path: Path) -> list[dict[str, object]]:
    """The fields of each `Sample`. The first line that is not a comment determines the format."""
    lines = read_text(path).split("\n", _MAX_LINES)
    if len(lines) > _MAX_LINES:
        raise OctokickError(f"{path} has more than {_MAX_LINES:,} lines, the limit of a formation.")
    lines = ["" if line.lstrip(' \t"').startswith(_IGNORED_PREFIXES) else line.strip() for line in lines]
    if not (first_line := next((line for line in lines if line.strip(',;"')), "")):
        raise OctokickError(f"{path} is empty.")
    try:
        if first_line.startswith("{"):
            method, samples = _parse_json("\n".join(lines))
        elif header := _CSV_HEADER.match(first_line):
            method, samples = _parse_csv(_index_rows([_split_csv_line(line, header[1]) for line in lines]))
        else:
            method, samples = _parse_text(_index_rows([line.split() for line in lines]))
        if not samples:
            raise ValueError("it has no samples")
    except KeyError as error:
        raise OctokickError(f"{path}: the formation lacks an entry for {error}.") from error
    except (ValueError, TypeError, OverflowError, RecursionError, csv.Error) as error:
        raise OctokickError(f"{path} is not a valid formation: {error}.") from error
    return [
        {"ball": sample[:2], "players": list(batched(sample[2:], 2, strict=True))}
        for sample in (samples[:1] if method == _STATIC else samples)
    ]


def _parse_json(text: str) -> tuple[str, list[_Coordinates]]:
    document = json.loads(text)
    method = _validate_method(document.get("method", _TRIANGULATION))
    keys = ["ball", *_UNIFORM_NUMBERS]
    return method, [[float(sample[key][axis]) for key in keys for axis in "xy"] for sample in document["data"]]


def _parse_csv(rows: list[_Row]) -> tuple[str, list[_Coordinates]]:
    method = _validate_method("".join(rows[0].cells[1:2]))
    if method == _STATIC:
        return method, [[0.0, 0.0, *_parse_numbers(rows[_find_row(rows, "Position")], 1, 2 * TEAM_SIZE)]]
    size_row, sample_rows = rows[_find_row(rows, "Size")], rows[_find_row(rows, "idx") + 1 :]
    sample_count = _parse_sample_count(size_row, 1, len(sample_rows))
    return method, [_parse_numbers(row, 1, _COORDINATE_COUNT) for row in sample_rows[:sample_count]]


def _parse_text(rows: list[_Row]) -> tuple[str, list[_Coordinates]]:
    keyword, method, version, *_ = *rows[0].cells, "", ""
    if keyword != "Formation":
        raise ValueError("expected a .toml file, or a first line with '{', 'Method,' or 'Formation'")
    _validate_method(method)
    if any(row.cells[0] == "Begin" for row in rows):
        return method, _parse_sample_blocks(rows)
    if method == _STATIC and version != "1":
        return method, [[0.0, 0.0, *_parse_players(rows[1:], 2)]]
    sample_rows = takewhile(lambda row: row.cells != ["End"], rows[2:])  # Version 1 lists the roles on one line.
    return method, [_parse_numbers(row, 0, _COORDINATE_COUNT) for row in sample_rows]


def _parse_sample_blocks(rows: list[_Row]) -> list[_Coordinates]:
    """In versions 2 and 3, each sample has a row for the ball and one for each player."""
    header_row = rows[_find_row(rows, "Begin", "Samples")]
    starts = [index for index, row in enumerate(rows) if row.cells[0] == "Ball"]
    return [
        _parse_numbers(rows[start], 1, 2) + _parse_players(rows[start + 1 : start + 1 + TEAM_SIZE], 1)
        for start in starts[: _parse_sample_count(header_row, 3, len(starts))]
    ]


def _parse_players(rows: list[_Row], column: int) -> list[float]:
    """Each row starts with a uniform number, and has x and y from `column`."""
    rows_by_number = {row.cells[0]: row for row in rows}
    if missing := [number for number in _UNIFORM_NUMBERS if number not in rows_by_number]:
        location = f" in the sample at line {rows[0].line_number}" if rows else ""
        raise ValueError(f"player {missing[0]} is missing{location}")
    return [value for number in _UNIFORM_NUMBERS for value in _parse_numbers(rows_by_number[number], column, 2)]


def _parse_numbers(row: _Row, column: int, count: int) -> list[float]:
    if len(cells := row.cells[column : column + count]) < count:
        raise ValueError(f"line {row.line_number} has {len(cells)} of the {count} numbers expected")
    try:
        return [float(cell) for cell in cells]
    except ValueError as error:
        raise ValueError(f"line {row.line_number}: {str(error)[:80]}") from error


def _parse_sample_count(row: _Row, column: int, available_count: int) -> int:
    (declared_count,) = _parse_numbers(row, column, 1)
    if not 0 <= declared_count <= available_count:
        raise ValueError(f"line {row.line_number} declares {declared_count:g} samples, but {available_count} follow")
    return int(declared_count)


def _validate_method(method: object) -> str:
    if method not in (_STATIC, _TRIANGULATION):
        raise ValueError(f"the method must be {_STATIC} or {_TRIANGULATION}, not {str(method)[:40]!r}")
    return str(method)


def _find_row(rows: list[_Row], *leading_cells: str) -> int:
    for index, row in enumerate(rows):
        if tuple(row.cells[: len(leading_cells)]) == leading_cells:
            return index
    raise ValueError(f"the line {' '.join(leading_cells)!r} is missing")


def _split_csv_line(line: str, delimiter: str) -> list[str]:
    if delimiter == ";":  # Spreadsheets use it in the locales that have a decimal comma.
        line = line.replace(",", ".")
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def _index_rows(cells_by_line: Sequence[list[str]]) -> list[_Row]:
    return [_Row(line_number, cells) for line_number, cells in enumerate(cells_by_line, 1) if any(cells)]
