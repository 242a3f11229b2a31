"""What stands above a table's data: its header, the headings that span it, and facts."""

import re
from collections import Counter
from typing import Literal, NamedTuple

import numpy as np

from costcast.arrays import Integers, Mask
from costcast.errors import InputError
from costcast.tables.cell_text import Cell, text, words
from costcast.tables.cells import Cells, each, mostly
from costcast.tables.dates import is_date, is_year
from costcast.tables.numbers import is_missing, is_number

_UNIT = re.compile(
    r"[(\[].*[)\]]|(index\W*)?[\d\W]+= ?100|in .*|%|percent|units?|einheit|[$€£]|usd|eur|points",
    re.IGNORECASE,
)
_COMPACT_MONTH = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])")
ONE_TO_TWELVE = [str(month) for month in range(1, 13)]
_LABELLED = re.compile(r"([^\W\d][^:]{0,40}?) ?: +(.+)")


class TableFact(NamedTuple):
    """Something said of a whole table. A cell that stands alone has the label ""."""

    label: str
    value: Cell


def kind_of(cell: Cell) -> Literal["missing", "number", "date", "text"]:
    if is_missing(cell):
        return "missing"
    if is_number(cell):
        return "number"
    return "date" if is_date(cell) else "text"


def is_figure(cell: Cell) -> bool:
    """Whether a cell holds a number or a date."""
    return kind_of(cell) in ("number", "date")


def is_evident_period(cell: Cell) -> bool:
    """Whether a cell is a year, or a date or period that could not be taken for a number."""
    return is_year(cell) or kind_of(cell) == "date"


def is_period_number(cell: Cell) -> bool:
    """Whether a number could be a year or a month, as 2024 and 202401 could."""
    return is_year(cell) or _COMPACT_MONTH.fullmatch(text(cell)) is not None


def find_header(head: Cells, expected: tuple[str, ...]) -> tuple[int, int]:
    """The header's position, and that of the first row of data.

    The header is the fullest row above the first that has the columns' usual numbers and dates.
    """
    kinds = each(kind_of, head.ravel()).reshape(head.shape)
    fitting, data, details = _data_rows(head, kinds)
    first = int(data[0]) if len(data) else len(head)
    held = (head[first:] != "").any(axis=0)

    def merit(row: int) -> tuple[int, ...]:
        """The row with the highest merit is the header. Earlier terms outrank later ones."""
        cells = [text(cell) for cell in head[row] if cell != ""]
        units = 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells)
        if not len(data):
            return min(2, len(cells)), sum(words(cell) in expected for cell in cells), -row
        over = [text(cell) for cell in head[row, held] if cell != ""]
        known = sum(words(cell) in expected for cell in set(over))
        return len(cells) > 1 and not units, len(over), known, len(set(over)), row

    candidates = [row for row in range(first) if not fitting[row] and any(head[row, 1:] != "")]
    if not candidates:
        raise InputError(
            "No header of two or more columns stands above the data. Add a row that names the "
            "columns, and separate them with commas, semicolons or tabs."
        )
    header = max(candidates, key=merit)
    start = header + 1
    worded = details | ~np.isin(kinds, ("number", "date")).any(axis=1)
    while len(data) and start < first and worded[start]:
        start += 1
    return header, start


def _data_rows(head: Cells, kinds: Cells) -> tuple[Integers, Integers, Mask]:
    """How many of its columns' usual figures each row has, the rows of data, and of details."""
    dated, details = _dated_rows(head)
    body = kinds[dated.argmax() :] if dated.sum() > 2 else kinds
    counts = [Counter(kind for kind in column[::-1] if kind != "missing") for column in body.T]
    usual = np.array([max(count, key=count.__getitem__, default="text") for count in counts])
    # An empty column under a period has nothing but its heading to go by.
    figures = (usual != "text") & (np.array([count.total() for count in counts]) > 1)
    fits = (kinds == usual) & figures
    # A row whose only figures are 2023, 2024 or 202401, 202402 or 1 to 12 heads the columns.
    periods = [
        all(map(is_period_number, row[fit])) or list(map(text, row[1:13])) == ONE_TO_TWELVE
        for row, fit in zip(head, fits, strict=True)
    ]
    fitting = np.where(periods & ~dated, 0, fits.sum(axis=1))
    data = np.flatnonzero((fitting >= max(1, min(2, figures.sum()))) & ~details)
    return fitting, data, details


def _dated_rows(head: Cells) -> tuple[Mask, Mask]:
    """Where the first column holds the periods: their rows, and the details above them.

    A row of details has words in place of a period, as in `No. of values, 12, 12`.
    """
    dated = each(is_evident_period, head[:, 0], bool)
    top = int(dated.argmax())
    if not mostly(is_evident_period, head[top:, 0]):
        return np.zeros_like(dated), np.zeros_like(dated)
    # Figures like the next row's are data, whatever stands for their period.
    top -= top > 0 and _are_alike(head[top - 1, 1:], head[top, 1:])
    worded = each(lambda cell: re.fullmatch(r"\D+", text(cell)) is not None, head[:, 0], bool)
    # A year over other years, with no header above it, heads its column too.
    dated[0] = False
    return dated, worded & (np.arange(len(head)) < top)


def _are_alike(row: Cells, other: Cells) -> bool:
    """Whether the first numbers that two rows have in one column are of about the same size."""
    for pair in zip(row, other, strict=True):
        if all(kind_of(cell) == "number" for cell in pair):
            low, high = sorted(int("0" + re.sub(r"[.,].*|\D", "", text(cell))) for cell in pair)
            return high <= 1.2 * low + 1
    return False


def is_label(cell: Cell) -> bool:
    """Whether a cell announces the next one, as `Contract:` does."""
    return isinstance(cell, str) and len(cell) > 1 and cell.endswith(":")


def facts_in(row: Cells) -> list[TableFact]:
    """A row above the header as labels with their values, and lone cells."""
    places = np.flatnonzero(row != "")
    cells = [text(cell) if isinstance(cell, str) else cell for cell in row[places]]
    is_pair = len(cells) == 2 and places[1] - places[0] == 1 and kind_of(cells[0]) == "text"
    facts = []
    while cells:
        cell = cells.pop(0)
        if found := _LABELLED.fullmatch(text(cell)):
            facts.append(TableFact(found[1], found[2]))
        elif cells and (is_pair or is_label(cell)) and not is_label(cells[0]):
            facts.append(TableFact(text(cell).rstrip(": "), cells.pop(0)))
        elif not is_label(cell):
            facts.append(TableFact("", cell))
    return facts


def group_rows(above: Cells) -> Cells:
    """The rows above the header, with each heading of a group spread over its columns.

    A heading reaches to the next one in its own row or a higher one, as a merged cell does. Other
    rows come back empty, and there is always one row.
    """
    groups = np.full((max(1, len(above)), above.shape[1]), "", dtype=object)
    starts, places = np.zeros(above.shape[1], bool), np.arange(above.shape[1])
    for at, row in enumerate(above):
        labels = each(is_label, row, bool)
        filled = (row != "") & ~labels
        if 2 * labels.sum() >= (row != "").sum():
            continue
        filled[1:] &= ~labels[:-1]
        # A title that its own commas have split seldom reaches the third column; group names do.
        if filled[2:].any() and (filled.sum() > 1 or starts[filled].all() or at == len(above) - 1):
            begins = np.maximum.accumulate(places * (starts | filled))
            groups[at] = each(text, np.where(filled, row, "")[begins])
            starts |= filled
    return groups


def distinct_headings(own: list[str], groups: Cells, columns: Integers) -> list[str]:
    """Where some headings repeat, all but the first column's take the group just above them.

    Those that still repeat take the higher groups too, and failing that their column's number.
    """

    def repeated(names: list[str]) -> set[str]:
        return {name for name, count in Counter(names).items() if count > 1}

    def named(column: int, above: Cells) -> str:
        return ", ".join(filter(None, (*above[:, column], own[column]))) if column else own[0]

    names = own
    if repeated(own) - {""}:
        names = [named(column, groups[-1:]) for column in range(len(own))]
        still = repeated(names)
        names = [named(c, groups) if name in still else name for c, name in enumerate(names)]
    still = repeated(names) | {""}
    return [
        f"{name} (column {column})".strip() if name in still else name
        for name, column in zip(names, columns, strict=True)
    ]


def is_by_position(heading: str) -> bool:
    """Whether only its column's number tells a heading from the others."""
    return re.search(r"\(column \d+\)$", heading) is not None
