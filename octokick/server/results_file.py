"""The table of results that rcssserver's `CSVSaver` appends to."""

import time
from pathlib import Path

from octokick.core.outputs import FileKind, check_output
from octokick.logs.result import is_shoot_out_exhausted
from octokick.server.server_state import ServerState
from octokick.sim import get_result

_HEADER = (
    "time, left team, right team, left coach, right coach, left score, right score, "
    "left pen taken, right pen taken, left pen score, right pen score, cointoss\n"
)


def check_results_file(path: Path) -> None:
    check_output(path, FileKind("a CSVSaver table", b"time, left team, "))


def append_result(path: Path, state: ServerState, start_time: time.struct_time) -> None:
    result, shoot_out = get_result(state.world), state.world.shoot_out
    names = [*state.team_names, *(record.name for record in state.coach_records)]
    scored, missed = shoot_out.scored, shoot_out.missed
    is_coin_toss = is_shoot_out_exhausted([scored[0], missed[0], scored[1], missed[1]])
    fields = [
        time.strftime("%Y-%m-%d %H:%M:%S", start_time),
        *(f'"{name}"' if name else "NULL" for name in names),
        *result.goals,
        *([*(scored + missed), *scored] if (scored + missed).any() else ["NULL"] * 4),
        ("LEFT", "RIGHT")[result.winner] if is_coin_toss and result.winner is not None else "NULL",
    ]
    with path.open("a", encoding="utf-8") as file:
        file.write(("" if file.tell() else _HEADER) + ", ".join(map(str, fields)) + "\n")
