"""The HTML of a report. All text is escaped here."""

import base64
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from html import escape
from importlib.resources import files
from itertools import batched
from urllib.parse import quote

from octokick.report.intervals import Estimate
from octokick.report.tables import Link, Table

_COMMON_LABELS = {"p": "p-value (Holm-corrected)"}
_LABEL_WITH_UNIT = re.compile(r"(.+?) \((.+)\)")
_MAX_NARROW_COLUMNS, _MAX_UNSCROLLED_COLUMNS, _MAX_SHORT_CELL, _MAX_SHORT_WORD = 3, 16, 22, 18
_MAX_PART_COLUMNS = 11


def format_page(title: str, sections: Iterable[str]) -> str:
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title><style>{style}</style><h1>{escape(title)}</h1>",
    ]
    return "\n".join([*lines, *sections])


def format_frame(title: str, page: str) -> str:
    """`page` inside another document, whose styles stay apart from its own."""
    style = "width: 100%; height: 40rem; border: 0; resize: vertical"
    return f'<iframe title="{escape(title)}" style="{style}" srcdoc="{escape(page)}"></iframe>'


def format_paragraphs(texts: Iterable[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts if text)


def format_answer(sentence: str, details: Iterable[str], figure: str, notes: Iterable[str]) -> str:
    text = f'<div><p class="sentence">{escape(sentence)}</p>{format_paragraphs(details)}</div>'
    return f'<section id="answer">{text}{figure}<div class="notes">{format_paragraphs(notes)}</div></section>'


def format_section(title: str, content: str, is_unfolded: bool) -> str:
    return f"<details{' open' * is_unfolded}><summary>{escape(title)}</summary>{content}</details>"


def format_definitions(definitions: Mapping[str, str]) -> str:
    items = (f"<dt>{escape(term)}</dt><dd>{escape(text)}</dd>" for term, text in definitions.items())
    return f"<dl>{''.join(items)}</dl>"


def format_preformatted(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def format_figure(caption: str, png: bytes, width: int) -> str:
    image = (
        f'<img alt="{escape(caption)}" width="{width}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'
    )
    return f'<figure style="width: {width}px"><figcaption>{escape(caption)}</figcaption>{image}</figure>'


def format_figures(figures: Iterable[str]) -> str:
    return f'<div class="figures">{"".join(figures)}</div>'


def format_table(table: Table) -> str:
    return format_paragraphs([table.note]) + "".join(map(_format_columns, _split_columns(table)))


def _split_columns(table: Table) -> list[Table]:
    keys, values = table.headings[: table.key_count], table.headings[table.key_count :]
    shown_key_count = sum(heading not in table.hidden for heading in keys)
    if not keys or shown_key_count + len(values) <= _MAX_PART_COLUMNS:
        return [table]
    part_count = math.ceil(len(values) / max(_MAX_PART_COLUMNS - shown_key_count, _MAX_NARROW_COLUMNS))
    parts = batched(values, math.ceil(len(values) / part_count), strict=False)
    return [replace(table, hidden=[*table.hidden, *set(values).difference(part)]) for part in parts]


def _format_columns(table: Table) -> str:
    """On a phone each row of a wide table is a card, whose cells show their `data-label`."""
    (headings, *texts), rows = table.format_rows(), []
    columns = [index for index, heading in enumerate(table.headings) if heading not in table.hidden]
    labels = [_get_label(table, heading) for heading in headings]
    for row, row_texts in zip(table.rows, texts, strict=True):
        cells = map(_format_cell, (row[index] for index in columns), row_texts, map(_join_label, labels), strict=True)
        rows.append(f"<tr>{''.join(cells)}</tr>\n")
    header = "".join(_format_heading(*label) for label in labels)
    opening = '<table class="wide">' if len(labels) > _MAX_NARROW_COLUMNS else "<table>"
    content = f"{opening}<thead><tr>{header}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
    is_scrolled = len(labels) > _MAX_UNSCROLLED_COLUMNS
    hint = '<p class="hint">Scroll sideways for more columns.</p>' * is_scrolled
    style = "scroll limited" if is_scrolled else "scroll"
    return f'{hint}<div class="{style}" tabindex="0">{content}</div>'


def _get_label(table: Table, heading: str) -> tuple[str, str]:
    """A column's name and unit. The heading of a factor, or of a table without `labels`, is displayed as it is."""
    if (heading in table.exact and heading not in table.labels) or not table.labels:
        return heading, ""
    label = table.labels.get(heading) or _COMMON_LABELS.get(heading) or heading[:1].upper() + heading[1:]
    match = _LABEL_WITH_UNIT.fullmatch(label)
    return (match[1], match[2]) if match else (label, "")


def _format_heading(name: str, unit: str) -> str:
    style = ' class="long"' * any(len(word) > _MAX_SHORT_WORD for word in name.split())
    return f"<th{style}>{escape(name)}{f' <small>{escape(unit)}</small>' * bool(unit)}</th>"


def _join_label(label: tuple[str, str]) -> str:
    return f"{label[0]} ({label[1]})" if label[1] else label[0]


def _format_cell(cell: object, text: str, label: str) -> str:
    content, style = escape(text), ' class="empty"' * (text == "-" and not isinstance(cell, str))
    if isinstance(cell, Link):
        content = f'<a href="{quote(cell.path)}">{content}</a>'
    elif isinstance(cell, Estimate) and " " in text:
        content = "{} <small>{}</small>".format(*content.split(" ", 1))
    elif isinstance(cell, str) and len(text) > _MAX_SHORT_CELL:
        style = ' class="long"'
    return f'<td{style} data-label="{escape(label)}">{content}</td>'
