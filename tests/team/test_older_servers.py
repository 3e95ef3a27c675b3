"""Our client and our teams on servers older than rcssserver 19."""

import asyncio
import os

import pytest

import octokick
from octokick import OctokickError
from octokick.server import players, server
from octokick.team.link import FULL_TEAM_OR_VERSION
from tests.conftest import SHORT
from tests.server.helpers import run_server
from tests.traces.record import ScriptClient


def imitate_server(monkeypatch, newest_version):
    """Refuse newer players, and before 18 the JSON monitor, with rcssserver's replies."""
    parse_version = players.parse_version
    monkeypatch.setattr(players, "VERSION_REFUSAL", FULL_TEAM_OR_VERSION)
    monkeypatch.setattr(
        players, "parse_version", lambda text: parse_version(text) if int(text) <= newest_version else None
    )
    if newest_version < 18:
        monkeypatch.setattr(server, "accept_monitor", lambda *_: "illegal_client_version")


async def join_server(port, **options):
    async with octokick.connect("Solo", port=port, **options) as client:
        return client.version, (await anext(client)).number


@pytest.mark.parametrize("version", [18, 19])
def test_the_client_uses_the_newest_version_that_the_server_accepts(version, monkeypatch, tmp_path):
    imitate_server(monkeypatch, version)
    with run_server(tmp_path) as (_, port):
        assert asyncio.run(join_server(port)) == (version, 1)


def test_a_server_that_is_too_old_is_named_as_the_cause(monkeypatch, tmp_path):
    imitate_server(monkeypatch, 17)
    with run_server(tmp_path) as (_, port):
        with pytest.raises(OctokickError, match="does not speak protocol version 18"):
            asyncio.run(join_server(port))
        with pytest.raises(OctokickError, match="does not speak protocol version 18"):
            octokick.play("lrep", port=port, number=1)


def test_a_second_goalkeeper_is_not_blamed_on_the_version(tmp_path):
    with run_server(tmp_path) as (_, port):
        goalkeeper = ScriptClient(port, "(init Solo (version 18) (goalie))")
        with pytest.raises(OctokickError, match="already has its goalkeeper"):
            asyncio.run(join_server(port, goalie=True))
    assert goalkeeper.messages


@pytest.mark.skipif("OCTOKICK_RCSSSERVER_18" not in os.environ, reason="OCTOKICK_RCSSSERVER_18 is not set")
@pytest.mark.parametrize("teams", [("champion", "lrep"), ("rookie", "tpot"), ("scripted", "forward")])
def test_each_kind_of_team_plays_on_rcssserver_18(teams, monkeypatch):
    monkeypatch.setenv("OCTOKICK_RCSSSERVER", os.environ["OCTOKICK_RCSSSERVER_18"])
    game = octokick.match(*teams, server="rcssserver", settings=SHORT).games[0]
    assert game.valid and sum(team.kicks for team in game.statistics) > 0, game.reason
