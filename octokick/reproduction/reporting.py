"""The report of a reproduction: the verdicts first, and then each figure and table with its claims."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from octokick.report.glossary import STATISTICAL_TERMS
from octokick.report.page import Answer, Picture, Report, Section, write_report
from octokick.report.tables import Link, Table
from octokick.reproduction.claims import FAILS, HOLDS, RULES, UNDECIDED, Exhibit

_MAX_NAMED_FAILURES = 5
_CLAIM_HEADINGS = ["claim", "verdict", "measured", "unit", "p"]
_CLAIM_LABELS = {"measured": "Measured (a margin is positive if the claim is true)"}


@dataclass(frozen=True)
class Reproduction:
    title: str
    citation: str
    exhibits: Sequence[Exhibit]
    picture: Picture
    """What the page opens with."""
    notes: Sequence[str]
    glossary: Mapping[str, str]
    run_directories: Mapping[str, Path]
    """By experiment."""
    settings: Mapping[str, object]
    invalid_count: int


def write_reproduction(directory: Path, reproduction: Reproduction) -> Report:
    exhibits = reproduction.exhibits
    claim_rows = [[exhibit.number, *row] for exhibit in exhibits for row in _list_claim_rows(exhibit)]
    claims = Table("claims", "Every claim", ["result", *_CLAIM_HEADINGS], claim_rows, labels=_CLAIM_LABELS)
    links = [
        [name, Link("report", Path(os.path.relpath(run_directory / "report.html", directory)).as_posix())]
        for name, run_directory in reproduction.run_directories.items()
    ]
    sentence, details = _summarize_verdicts(exhibits)
    if reproduction.invalid_count:
        details.append(
            f"{reproduction.invalid_count:,} results were not valid; the experiments' own reports list them."
        )
    return write_report(
        directory,
        reproduction.title,
        [reproduction.citation, RULES, *reproduction.notes],
        [_tabulate_verdicts(exhibits)],
        [],
        reproduction.settings,
        reproduction.invalid_count,
        answer=Answer(sentence, details, reproduction.picture, claims),
        glossary={**reproduction.glossary, **STATISTICAL_TERMS},
        page_tables=[Table("runs", "The experiments' own reports", ["experiment", "details"], links)],
        sections=map(_create_section, exhibits),
    )


def _format_counts(verdicts: Sequence[str]) -> str:
    counts = Counter(verdicts)
    parts = [
        f"{counts[verdict]} {singular if counts[verdict] == 1 else plural}"
        for verdict, singular, plural in [
            (HOLDS, "holds", "hold"),
            (FAILS, "fails", "fail"),
            (UNDECIDED, "is undecided", "are undecided"),
        ]
        if counts[verdict]
    ]
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _summarize_verdicts(exhibits: Sequence[Exhibit]) -> tuple[str, list[str]]:
    claims = [(exhibit.number, claim) for exhibit in exhibits for claim in exhibit.claims]
    failed = [f'"{claim.statement}" ({number})' for number, claim in claims if claim.verdict == FAILS]
    if len(failed) > _MAX_NAMED_FAILURES:
        failed[_MAX_NAMED_FAILURES - 1 :] = [f"and {len(failed) - _MAX_NAMED_FAILURES + 1} more"]
    details = [
        f"We test them as {len(claims)} claims, of which {_format_counts([claim.verdict for _, claim in claims])}.",
        *[f"Contradicted here: {'; '.join(failed)}."] * bool(failed),
    ]
    counts = _format_counts([exhibit.verdict for exhibit in exhibits])
    return f"Of {len(exhibits)} figures and tables of results, {counts}.", details


def _tabulate_verdicts(exhibits: Sequence[Exhibit]) -> Table:
    rows = [
        [each.number, each.subject, each.reported, each.verdict, _format_counts([c.verdict for c in each.claims])]
        for each in exhibits
    ]
    headings = ["result", "subject", "the paper reports", "verdict", "claims"]
    return Table("verdicts", "Each figure and table", headings, rows, labels={"claims": "Its claims"})


def _list_claim_rows(exhibit: Exhibit) -> list[list[object]]:
    return [[claim.statement, claim.verdict, claim.value, claim.unit, claim.p_value] for claim in exhibit.claims]


def _create_section(exhibit: Exhibit) -> Section:
    stem = re.sub(r"\W+", "-", exhibit.number.lower())
    claims = Table(f"{stem}-claims", "Claims", _CLAIM_HEADINGS, _list_claim_rows(exhibit), labels=_CLAIM_LABELS)
    return Section(
        f"{exhibit.number}. {exhibit.subject}: {exhibit.verdict}",
        [f"The paper reports: {exhibit.reported}", f"Here: {exhibit.method}"],
        [replace(picture, name=f"{stem}-{picture.name}") for picture in exhibit.pictures],
        [*exhibit.tables, claims],
    )
