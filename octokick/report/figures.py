"""Figures that need no display and leave matplotlib's global state unchanged."""

import textwrap
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from octokick.core.errors import OctokickError
from octokick.core.outputs import FileKind, check_output, format_path, write_output
from octokick.report.fonts import add_fallback_fonts, replace_missing_characters
from octokick.report.intervals import Estimate

COLUMN_WIDTH_INCHES = 3.5
_CREATOR = "octokick figure"
# Without a date, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, str | None]] = {
    "png": {"Software": _CREATOR},
    "pdf": {"Creator": _CREATOR, "CreationDate": None},
    "svg": {"Creator": _CREATOR, "Date": None},
}
IMAGE_FORMATS = tuple(_METADATA)
_IMAGE_START = rb"(?:\x89PNG|%PDF|<\?xml).*?"
# A figure without our mark may be the user's own, or come from octokick 0.1.
FIGURE = FileKind("a figure", _IMAGE_START + _CREATOR.encode(), _IMAGE_START + rb"Matplotlib")
# rc_context restores global settings on exit, so two threads inside it would leave each other's behind.
_rc_lock = threading.RLock()


class _PublishableFigure(Figure):
    def savefig(self, *arguments: Any, **options: Any) -> None:
        """Embed TrueType fonts: publishers reject matplotlib's default Type 3 fonts."""
        add_fallback_fonts(self)
        with _rc_lock, rc_context({"pdf.fonttype": 42, "ps.fonttype": 42, "svg.hashsalt": _CREATOR}):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """A notebook displays a plain `Figure` only once pyplot has loaded its backend."""
        self.savefig(image := BytesIO(), format="png", dpi=150)
        return image.getvalue()


def create_figure(rows: int = 1, columns: int = 1, size: tuple[float, float] = (6.0, 4.0)) -> tuple[Figure, list[Axes]]:
    """A figure and its flat list of axes, each `size` inches large."""
    figure = _PublishableFigure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.25)
    return figure, axes


@contextmanager
def create_column_figure(rows: int, height_inches: float, columns: int = 1) -> Iterator[tuple[Figure, list[Axes]]]:
    """Panels, as wide as a journal's column. What is drawn inside the block gets a matching font size."""
    with _rc_lock, rc_context({"font.size": 8, "axes.titlesize": 8, "lines.linewidth": 1.1, "hatch.linewidth": 0.5}):
        yield create_figure(rows, columns, (COLUMN_WIDTH_INCHES / columns, height_inches / rows))


def draw_band(panel: Axes, x: ArrayLike, estimate: Estimate, **style: Any) -> None:
    """A mean's line, with its interval shaded."""
    (line,) = panel.plot(x, estimate.mean, **style)
    panel.fill_between(x, estimate.low, estimate.high, color=line.get_color(), alpha=0.18, linewidth=0)


def escape_text(text: str) -> str:
    """Text that matplotlib will not read as mathematics, or hide from a legend."""
    return (
        replace_missing_characters(format_path(text)).replace("$", r"\$").replace("_", "\u200b_", text.startswith("_"))
    )


def wrap_label(text: str, width: int, max_lines: int = 3) -> str:
    """A name on lines of `width` characters. A longer one loses its middle, since names often differ at the end."""
    text = replace_missing_characters(format_path(text))
    wide_count = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    width = max(width * len(text) // max(len(text) + wide_count, 1), 1)
    if len(text) > (limit := width * (max_lines - 1)):
        text = f"{text[: limit // 2]}\u2026{text[-limit // 2 :]}"
    return escape_text(textwrap.fill(text, width))


def check_figure_output(path: Path) -> None:
    """Raise now if `save_figure` would refuse `path`."""
    _get_format(path)
    check_output(path, FIGURE)


def save_figure(figure: Figure, path: Path) -> None:
    image_format = _get_format(path)
    with write_output(path, FIGURE) as temporary_path:
        render_figure(figure, temporary_path, image_format, dpi=120)


def render_figure(figure: Figure, path: Path, image_format: str, dpi: int) -> None:
    figure.savefig(path, format=image_format, dpi=dpi, metadata=_METADATA[image_format])


def _get_format(path: Path) -> str:
    if (image_format := path.suffix[1:].lower() or "png") not in IMAGE_FORMATS:
        raise OctokickError(f"Cannot tell the format of {path}: end its name with .png, .pdf or .svg.")
    return image_format
