"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

lazy from octokick.game.settings import parse_settings

TEAM_HELP = (
    "A learner, nolearn, scripted, forward, champion, sparring, rookie, a saved team, a team file, or cmd:COMMAND."
)

Team = Annotated[str, Argument(metavar="TEAM", help=TEAM_HELP)]
Games = Annotated[int, Option(help="How many games to play.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same embedded games.")]
Jobs = Annotated[int | None, Option(help="Games to play at once. By default, as many as fill the cores.")]
Frozen = Annotated[bool, Option("--frozen", help="Turn learning off.")]
Server = Annotated[str, Option(metavar="embedded|rcssserver", help="Where to play.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change one of rcssserver's parameters.")
]
Logs = Annotated[Path | None, Option("--out", metavar="DIR", help="Keep each game's .rcg and .rcl here.")]
Watch = Annotated[bool, Option("--watch", help="Show the game live in a browser on this machine.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seeds = Annotated[int | None, Option(help="Independent repeats from zero.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
RunDirectory = Annotated[
    Path | None, Option("--out", metavar="DIR", help="The run's directory. By default, one under octokick-runs/.")
]
KeepLogs = Annotated[bool, Option("--logs", help="Keep each game's .rcg and .rcl, about 25 MB a game.")]


def get_library_arguments(context: Context) -> dict[str, object]:
    """A command's parameters as keyword arguments of its Python call, which has the same names."""
    arguments = {name: list(value) if isinstance(value, tuple) else value for name, value in context.params.items()}
    del arguments["as_json"]
    return arguments | {"settings": parse_settings(context.params["settings"] or [])}
