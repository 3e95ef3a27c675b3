"""The manual agrees with the code, and its links lead somewhere."""

import re
import shlex

import pytest
import typer

from octokick.cli import app
from scripts import generate_reference
from tests.docs.pages import CODE_BLOCK, PAGES, ROOT, read_code_blocks


def read_prose(page):
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def list_anchors(page):
    """As GitHub derives them from the headings."""
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def list_links(page):
    """Each relative link's file and anchor."""
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", read_prose(page))):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("name", generate_reference.PAGES)
def test_the_reference_is_current(name):
    text = (generate_reference.DIRECTORY / name).read_text(encoding="utf-8")
    assert text == generate_reference.PAGES[name](), "Run `python scripts/generate_reference.py`."


def test_every_link_has_its_file_and_heading():
    links = ((page, target, anchor) for page in PAGES for target, anchor in list_links(page))
    broken_links = [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in list_anchors(target))
    ]
    assert broken_links == []


def test_every_page_can_be_reached_from_the_readme():
    reached = [ROOT / "README.md"]
    for page in reached:
        reached += {target for target, _ in list_links(page) if target in PAGES} - set(reached)
    assert set(reached) == set(PAGES)


def test_every_command_line_has_a_known_command_and_options():
    blocks = (text for page in PAGES for language, text in read_code_blocks(page) if language in ("", "sh", "console"))
    lines = re.findall(r"^octokick (.*)", "".join(blocks), re.MULTILINE)
    assert len(lines) > 50
    root_command = typer.main.get_command(app)
    for line in lines:
        command, words = root_command, shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known_options = {name for parameter in command.params for name in parameter.opts + parameter.secondary_opts}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known_options, line
