"""Maps as text or TOML."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from octokick.core.errors import OctokickError
from octokick.core.files import Model, read_text, validate_model
from octokick.core.outputs import format_path
from octokick.gridworld.grid.game import MAX_SIDE, Cap, Cell, Game, Rewards, Slip, SlipProbability

WALL, FREE, SLIPPERY, GOAL, START = "#.~GS"
NUMBERED_STARTS, AGENT_GOALS = "123456789", "abcdefghi"
_SYMBOLS = WALL + FREE + SLIPPERY + GOAL + START + NUMBERED_STARTS + AGENT_GOALS


class _MapFile(Model):
    grid: str
    starts: tuple[Cell, ...] = ()
    goal: Cell | None = None
    goals: tuple[Cell, ...] = ()
    slip: SlipProbability = 0.5
    slips: tuple[Slip, ...] = ()
    rewards: Rewards = Rewards()
    cap: Cap | Literal["auto"] = "auto"


def load_text_map(path: Path) -> Game:
    return _create_game(_MapFile(grid=read_text(path)), format_path(path.stem), path, "line")


def parse_toml_map(keys: Mapping[str, object], path: Path) -> Game:
    return _create_game(validate_model(_MapFile, keys, path), format_path(path.stem), path, "grid line")


def parse_map(grid: str, name: str = "map", **keys: object) -> Game:
    """A game from a grid's text, with any other keys of the TOML form."""
    return _create_game(validate_model(_MapFile, {"grid": grid, **keys}, name), format_path(name), name, "line")


def _parse_rows(grid: str, location: str) -> list[str]:
    """The rows from the bottom up, without whitespace."""
    rows: list[str] = []
    for line, text in enumerate(grid.splitlines(), 1):
        if not (row := "".join(text.split())):
            continue
        if len(row) > MAX_SIDE or len(rows) == MAX_SIDE:
            raise OctokickError(f"{location} {line}: the map is larger than the limit of {MAX_SIDE}x{MAX_SIDE} cells.")
        for column, symbol in enumerate(text, 1):
            if not symbol.isspace() and symbol not in _SYMBOLS:
                raise OctokickError(
                    f"{location} {line}, column {column}: {symbol!r} is not one of # (wall), . (free), ~ (slippery), "
                    "G (goal), S or 1 to 9 (starts), a to i (the goals of 1 to 9)."
                )
        if rows and len(row) != len(rows[0]):
            raise OctokickError(f"{location} {line} has {len(row)} cells, but the first row has {len(rows[0])}.")
        rows.append(row)
    return rows[::-1]


def _create_game(file: _MapFile, name: str, source: object, line_label: str) -> Game:
    rows = _parse_rows(file.grid, f"{source}, {line_label}")
    cells: dict[str, list[Cell]] = {symbol: [] for symbol in _SYMBOLS}
    for y, row in reversed(list(enumerate(rows))):
        for x, symbol in enumerate(row):
            cells[symbol].append((x, y))
    if file.goal and file.goal not in cells[GOAL]:
        cells[GOAL].append(file.goal)
    for symbol in GOAL + NUMBERED_STARTS + AGENT_GOALS:
        if len(cells[symbol]) > 1:
            first, second, *_ = cells[symbol]
            raise OctokickError(f"{source}: {symbol} is at both {first} and {second}, but may appear only once.")
    if not (file.goals or any(cells[symbol] for symbol in GOAL + AGENT_GOALS)):
        raise OctokickError(f"{source} has no goal: mark it G.")
    starts = [*(cell for symbol in NUMBERED_STARTS + START for cell in cells[symbol]), *file.starts]
    if not starts:
        raise OctokickError(f"{source} has no start: mark one with 1 or S.")
    slips = [*(Slip(cell=cell, chance=file.slip) for cell in cells[SLIPPERY]), *file.slips]
    keys = {"name": name, "width": len(rows[0]) if rows else 0, "height": len(rows), "cap": file.cap}
    keys |= {"starts": starts, "walls": cells[WALL], "slips": slips, "rewards": file.rewards}
    return validate_model(Game, keys | _get_goal_keys(file, cells, starts, source), source)


def _get_goal_keys(
    file: _MapFile, cells: Mapping[str, list[Cell]], starts: list[Cell], source: object
) -> dict[str, object]:
    goals_by_start = {}
    for start_symbol, goal_symbol in zip(NUMBERED_STARTS, AGENT_GOALS, strict=True):
        if cells[goal_symbol] and not cells[start_symbol]:
            raise OctokickError(f"{source}: {goal_symbol} is the goal of start {start_symbol}, which the map lacks.")
        if cells[goal_symbol]:
            goals_by_start[cells[start_symbol][0]] = cells[goal_symbol][0]
    if file.goals:
        if goals_by_start or cells[GOAL]:
            raise OctokickError(f"{source}: goals lists every agent's goal, so remove goal, G and the letters a to i.")
        return {"goals": file.goals}
    if not goals_by_start:
        return {"goal": cells[GOAL][0]}
    if cells[GOAL] and len(goals_by_start) == len(starts):
        raise OctokickError(f"{source}: G is unused, because every agent has its own goal.")
    for start in starts:
        if start not in goals_by_start and not cells[GOAL]:
            raise OctokickError(f"{source}: the agent at {start} has no goal: mark G, or its letter from a to i.")
    return {"goals": [goals_by_start.get(start) or cells[GOAL][0] for start in starts]}
