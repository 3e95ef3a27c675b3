import pytest

from tests.logs.browser import CHROMIUM, LAPTOP, PHONE, open_offline_browser


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="the browser tests need playwright")
    if not CHROMIUM:
        pytest.skip("no chromium on PATH or in OCTOKICK_CHROMIUM")
    with open_offline_browser() as context:
        yield context


@pytest.fixture
def blank_page(browser):
    """Any error, alert or request for another file fails the test."""
    page, errors = browser.new_page(), []
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda event_data: errors.append(event_data))
    page.on("request", lambda request: request.is_navigation_request() or errors.append(request.url))
    yield page
    page.close()
    assert not errors


@pytest.fixture(params=[LAPTOP, PHONE], ids=["laptop", "phone"])
def sized_page(blank_page, request):
    blank_page.set_viewport_size(request.param)
    return blank_page
