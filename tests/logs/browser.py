"""Headless Chromium, for the replay's tests and its benchmark."""

import io
import os
import shutil
from contextlib import contextmanager

from matplotlib.image import imread

CHROMIUM = os.environ.get("OCTOKICK_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
LAPTOP, PHONE = {"width": 1280, "height": 760}, {"width": 360, "height": 740}
_DISABLED_FEATURES = ("gpu", "quic", "background-networking", "component-update", "sync")


@contextmanager
def open_offline_browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=[f"--disable-{flag}" for flag in _DISABLED_FEATURES]
        )
        yield browser.new_context(offline=True, viewport=LAPTOP)
        browser.close()


def load_page(page, path, fragment=""):
    page.goto(path.resolve().as_uri() + fragment)
    page.wait_for_selector("body[data-ready]", timeout=20_000)


def press_keys(page, *keys):
    """Returns the index of the frame that is then shown."""
    for key in keys:
        page.keyboard.press(key)
    return int(page.input_value("#scrub"))


def get_facts(page, selector):
    return dict(zip(*(page.locator(f"{selector} {tag}").all_text_contents() for tag in ("dt", "dd")), strict=True))


def convert_to_pixels(width, height, x, y, zoom=1):
    """Within the canvas, for a camera on the centre spot."""
    scale = zoom * min(width / 113, height / 76)
    return round(width / 2 + scale * x), round(height / 2 + scale * y)


def read_pitch(page):
    return imread(io.BytesIO(page.locator("#pitch").screenshot()))[:, :, :3]


def get_colours(page, *positions, zoom=1):
    """Red, green and blue on the screen, at positions on the pitch relative to the camera."""
    image = read_pitch(page)
    return [image[convert_to_pixels(*image.shape[1::-1], x, y, zoom)[::-1]] for x, y in positions]
