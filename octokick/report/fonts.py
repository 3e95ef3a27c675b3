"""Characters that matplotlib's default font lacks, such as Chinese, Japanese and Korean ones."""

import logging
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

_DEFAULT_FAMILY = "DejaVu Sans"


@cache
def _list_regular_fonts() -> list[font_manager.FontEntry]:
    """The Last Resort font has a placeholder for every character."""
    fonts = (
        font
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name
    )
    return sorted(fonts, key=lambda font: (font.name != _DEFAULT_FAMILY, "Sans" not in font.name, font.name))


@cache
def find_font_family(character: str) -> str | None:
    """The default family if it has `character`, else any installed one that does."""
    if character.isascii():
        return _DEFAULT_FAMILY
    for font in _list_regular_fonts():
        with suppress(OSError, RuntimeError):  # The font was removed, or is not scalable.
            if font_manager.get_font(font.fname).get_char_index(ord(character)):
                return font.name
    _warn_of_missing_font()
    return None


@cache
def _warn_of_missing_font() -> None:
    logging.getLogger("octokick").warning(
        "Figures show the code points of characters that no installed font has. Install a font such as Noto Sans CJK, "
        "and delete matplotlib's cached font list."
    )


def replace_missing_characters(text: str) -> str:
    """A code point, unlike an empty box, still distinguishes two names."""
    return "".join(each if find_font_family(each) else f"<U+{ord(each):04X}>" for each in text)


def add_fallback_fonts(figure: Figure) -> None:
    for text in figure.findobj(Text):
        families = [*text.get_fontfamily(), *map(find_font_family, text.get_text())]
        if not set(families) <= {*text.get_fontfamily(), _DEFAULT_FAMILY, None}:
            text.set_fontfamily([family for family in dict.fromkeys(families) if family])
