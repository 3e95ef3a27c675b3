"""Short games as rcssserver logged them (see record.py), and builders of small logs."""

import csv
import lzma
from functools import cache
from pathlib import Path

from octokick.game.percept import CommandCounts

SAMPLE_DIRECTORY = Path(__file__).with_name("data")
TEAMS = "Left-1_a", "null_0"


@cache
def read_sample(name):
    return lzma.decompress((SAMPLE_DIRECTORY / f"{name}.xz").read_bytes())


def write_file(directory, content, name="game.rcg"):
    (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory / name


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def format_show(time, ball=(0, 0, 0, 0), **players):
    """A player such as `l7` is given as (state, x, y), optionally followed by its tackle count."""
    records = (
        f"(({name[0]} {name[1:]}) 0 {state:#x} {x} {y} 0 0 0 0 (v h 60) (s 1 1 1 1) (c {'0 ' * 8}{sum(tackles)} 0 0))"
        for name, (state, x, y, *tackles) in players.items()
    )
    return f"(show {time} ((b) {' '.join(map(str, ball))}) {' '.join(records)})"


def format_log(*lines, teams=("A", "B")):
    return "\n".join(["ULG5", f"(team 1 {' '.join(teams)} 0 0)", "(playmode 1 play_on)", *lines, ""])


def convert_to_server_17_layout(records):
    """The layout that the source of rcssserver 17 and 18 defines."""
    count_names = CommandCounts.dtype.names
    converted = [{"type": "header", "version": "17.0.1", "timestamp": "2022-04-01T00:00:00+0900"}]
    for ((record_type, body),) in (record.items() for record in records[2:]):
        if record_type.endswith("_param"):
            body = {"params": body}
        elif record_type == "player_type":
            body = {"id": body.pop("id"), "params": body}
        elif record_type == "team":
            body["teams"] = [{"side": side} | body.pop(side) for side in "lr"]
        for player in body.get("players", []):
            player["count"] = {name: player.pop(name) for name in count_names}
        converted.append({"type": record_type} | body)
    return converted


MARKUP_NAMES = "=1+1", r"<b>$\input{x}$&_%"
TWO_PASSES = format_log(
    format_show(1, l2=(3, -10, 5), l7=(1, 20, -5)),
    format_show(2, l2=(1, -10, 5), l7=(3, 22, -5)),
    format_show(3, l2=(3, -7, 5), l7=(1, 24, -5)),
    teams=MARKUP_NAMES,
)
