"""Tables in which each swept factor is a column."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from octokick.report.significance import Comparison
from octokick.report.tables import Table

type Level = str | int | float
type Levels = Mapping[str, Level]
"""A condition's level of each factor."""


class Labelled(Protocol):
    """A condition of a design."""

    @property
    def label(self) -> str: ...

    @property
    def levels(self) -> Levels: ...


def create_condition_table(
    name: str, title: str, headings: Sequence[str], rows: Iterable[tuple[Labelled, Sequence[object]]]
) -> Table:
    """Each row starts with its condition's label and levels. The label is displayed only if there is no factor."""
    rows = list(rows)
    factors = list(rows[0][0].levels) if rows else []
    cells = [[condition.label, *condition.levels.values(), *row] for condition, row in rows]
    return Table(name, title, ["condition", *factors, *headings], cells, ["condition"] if factors else [], factors)


def get_verdict_cells(comparison: Comparison, positive: str, negative: str) -> list[object]:
    """The difference, its adjusted p-value and the verdict."""
    return [comparison.difference, comparison.p_value, comparison.get_verdict(positive, negative)]


def format_levels(levels: Levels) -> str:
    return ", ".join(f"{factor} = {level}" for factor, level in levels.items())


def omit_factors(levels: Levels, *factors: str) -> dict[str, Level]:
    return {factor: level for factor, level in levels.items() if factor not in factors}
