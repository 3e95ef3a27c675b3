"""`--watch`: commands in their own processes, and the page in a real browser."""

import asyncio
import json
import socket
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect

from octokick.logs.replay.live import LiveView
from octokick.matches.rcssserver import create_unattended_settings
from tests.conftest import SHORT_OPTIONS, needs_rcssserver
from tests.logs.browser import PHONE, get_facts, press_keys
from tests.team.test_on_server import OUR_PLAY


@pytest.fixture(autouse=True)
def _allow_connections(browser):
    browser.set_offline(False)


def open_live_view(page, process):
    page.goto(next(line for line in process.stderr if line.startswith("Watch in")).split()[-1])
    page.wait_for_selector("body[data-ready]")


def wait_for_text(page, selector, text):
    page.locator(selector).filter(has_text=text).wait_for(timeout=240_000)


def check_beliefs(page, player):
    page.evaluate(f"location.hash = 'cycle=50&player={player}'")
    wait_for_text(page, "#facts", "Own position")
    assert get_facts(page, "#facts")["Own position"].startswith("believed 0.")


@pytest.mark.parametrize("backend", ["embedded", "served", pytest.param("rcssserver", marks=needs_rcssserver)])
def test_match_shows_each_game_and_waits_for_the_viewer(backend, blank_page, launch):
    page, labels = blank_page, ["Next game", "Finish"] if backend == "embedded" else ["Finish"]
    options = "--watch", "--json", f"--games={len(labels)}", *SHORT_OPTIONS
    options += ("--server=rcssserver",) * (backend == "rcssserver")
    process = launch("match", "lrep", OUR_PLAY if backend == "served" else "forward", *options)
    open_live_view(page, process)
    shown = []
    for label in labels:
        wait_for_text(page, "#continue", label)
        press_keys(page, "End")
        assert page.text_content("#status").startswith("time over")
        shown.append([page.text_content(f"#{name}") for name in ("left", "score")])
        page.reload()  # The page gets the whole game again, and the command keeps waiting.
        wait_for_text(page, "#continue", label)
        check_beliefs(page, "L5" if backend == "served" else "R5")
        assert process.poll() is None
        page.click("#continue")
    games = json.loads(process.communicate(timeout=60)[0])["games"]
    assert shown == [
        [("lrep", "forward")[index], "\N{EN DASH}".join(map(str, game["goals"][:: 1 - 2 * index]))]
        for index, game in enumerate(games)
    ]
    wait_for_text(page, "#connection", "has ended")


def test_serve_and_play_need_no_other_monitor(blank_page, browser, launch):
    ports = {name: value for name, value in create_unattended_settings({}).items() if name.endswith("port")}
    settings = ports | {"simulator_step": 40, "game_logging": "false", "text_logging": "false"}
    server = launch("serve", "--watch", *(f"server::{name}={value}" for name, value in settings.items()))
    blank_page.set_viewport_size(PHONE)
    open_live_view(blank_page, server)
    with browser.new_page() as team_page:
        open_live_view(team_page, launch("play", "lrep", "--watch", "--name=Octo", f"--port={ports['port']}"))
        wait_for_text(blank_page, "#left", "Octo")
        blank_page.select_option("#player", "10")
        blank_page.click("#latest")
        wait_for_text(blank_page, "#facts", "Stamina")  # The eleventh player has joined.
        blank_page.click("#kick-off")
        team_page.select_option("#player", "5")
        team_page.select_option("#speed", "4")
        wait_for_text(team_page, "#facts", "Own position")
        assert team_page.is_hidden("#kick-off") and team_page.text_content("#connection") == "● Live"
    assert blank_page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_page_gets_no_further_chunk_until_it_acknowledges_one():
    async def read_next_label():
        connection = await websocket_connect(f"ws{view.url[4:]}socket")
        await connection.read_message()
        for label in ("First", "Second"):
            view.continue_label = label
            await asyncio.sleep(0.3)
        connection.write_message("received")
        label = json.loads(await connection.read_message())["continueLabel"]
        connection.close()
        return label

    with LiveView(starts_at_latest_frame=False) as view, ThreadPoolExecutor(1) as executor:
        assert executor.submit(asyncio.run, read_next_label()).result() == "Second"


def test_the_view_is_on_loopback_and_needs_its_address_and_origin():
    async def connect_from(origin):
        request = HTTPRequest(f"ws{view.url[4:]}socket", headers={"Origin": origin})
        (await websocket_connect(request)).close()

    # Playwright runs an event loop on this thread.
    with LiveView(starts_at_latest_frame=False) as view, ThreadPoolExecutor(1) as executor:
        origin, opener = view.url.rsplit("/", 2)[0], urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert origin.startswith("http://127.0.0.1:") and b"<canvas" in opener.open(view.url).read()
        with pytest.raises(urllib.error.HTTPError, match="404"):
            opener.open(origin)
        executor.submit(asyncio.run, connect_from(origin)).result()
        with pytest.raises(HTTPClientError, match="403"):
            executor.submit(asyncio.run, connect_from("http://other.invalid")).result()
    with socket.socket() as replacement:  # The port was released.
        replacement.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        replacement.bind(("127.0.0.1", int(origin.rsplit(":", 1)[1])))
