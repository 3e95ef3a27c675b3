"""Reports in a browser, at laptop and phone sizes."""

import pytest

import octokick
from octokick import gridworld
from octokick.team import LEARNERS
from tests.conftest import SHORT
from tests.experiments.support import simulate_games, write_design
from tests.logs.browser import CHROMIUM, open_offline_browser

VIEWPORTS = {"laptop": {"width": 1280, "height": 760}, "phone": {"width": 390, "height": 844}}
MARKUP = "<img src=x onerror=alert(1)>&amp;$x$"
OPEN_SECTIONS = "document.querySelectorAll('details').forEach(section => { section.open = true })"
LIST_OVERFLOWS = """selector => [...document.querySelectorAll(selector)]
    .filter(element => element.scrollWidth > element.clientWidth + 1)
    .map(element => element.textContent.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="the browser tests need playwright")
    if not CHROMIUM:
        pytest.skip("no chromium on PATH or in OCTOKICK_CHROMIUM")
    with open_offline_browser() as context:
        yield context


@pytest.fixture(scope="module")
def reports(browser, tmp_path_factory):
    """The tournament has twelve teams, and forfeits. One file's name is markup."""
    directory = tmp_path_factory.mktemp("reports")
    teams = [write_design(directory / f"{MARKUP}.toml", 'learner = "lri"'), *list(LEARNERS)[:11]]
    with simulate_games(forfeit_rate=0.05, failure_rate=0.02):
        octokick.tournament(teams, games=2, out=directory / "tournament")
    cases = {MARKUP: {"algorithm": "alg1"}, "other": {"algorithm": "q"}}
    design = {"title": MARKUP, "episodes": 30, "repeats": 3, "curves": ["steps"], "cases": cases}
    return {
        "tournament": octokick.rebuild_report(directory / "tournament"),
        "grid": gridworld.experiment(write_design(directory / "grid.json", design), out=directory / "grid"),
        "logged": octokick.tournament(["lrep", "lri"], games=2, settings=SHORT, logs=True, out=directory / "logged"),
    }


@pytest.fixture(params=VIEWPORTS)
def page(browser, request):
    """Any error, alert or request for another file fails the test."""
    page, errors = browser.new_page(), []
    page.set_viewport_size(VIEWPORTS[request.param])
    for event in ("pageerror", "dialog"):
        page.on(event, lambda event_data: errors.append(event_data))
    page.on("request", lambda request: request.is_navigation_request() or errors.append(request.url))
    yield page
    page.close()
    assert not errors


@pytest.mark.parametrize(
    ("name", "expected_texts"),
    [
        ("tournament", ["ended in a forfeit", "goals per game", "TPOT-RL"]),
        ("grid", ["Regret: How", "q (Q-learning): "]),
    ],
)
def test_the_answer_is_on_the_first_screen_and_everything_fits(page, reports, name, expected_texts):
    page.goto(reports[name].page.as_uri())
    width, height = page.viewport_size.values()
    assert reports[name].answer.startswith(page.locator("h1 + #answer .sentence").inner_text())
    plot = page.locator("#answer img").bounding_box()
    assert plot["width"] > 350 and plot["x"] + plot["width"] <= width
    assert plot["y"] + (plot["height"] if width > height else 250) < height
    page.evaluate(OPEN_SECTIONS)
    assert page.evaluate(LIST_OVERFLOWS, "html, .scroll") == []
    text = page.evaluate("document.body.textContent")
    assert all(expected in text for expected in [MARKUP, *expected_texts])
    assert page.locator("script, img:not([src^='data:'])").count() == 0


def test_a_cell_has_a_visible_heading_with_its_unit(page, reports):
    page.goto(reports["logged"].page.as_uri())
    table = page.locator("details", has_text="Standings")
    if page.viewport_size == VIEWPORTS["laptop"]:
        assert table.locator("th").last.inner_text().split("\n") == ["Goal difference", "goals per game"]
    else:
        label = table.locator("td").last.evaluate("cell => getComputedStyle(cell, '::before').content")
        assert label == '"Goal difference (goals per game)"'


def test_a_game_opens_its_replay(page, reports):
    page.goto(reports["logged"].page.as_uri())
    page.get_by_text("Games and replays").click()
    page.get_by_role("link", name="watch").nth(1).click()
    page.wait_for_selector("body[data-ready]")
    log_name = reports["logged"].table("games")[1]["log"]
    assert page.url.endswith(log_name.replace("logs/", "replays/").replace(".rcg", ".html"))
