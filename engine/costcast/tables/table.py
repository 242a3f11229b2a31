"""From a grid to a table: the header, the rows under it, and what stands around them."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from costcast.arrays import Integers, Mask
from costcast.errors import InputError
from costcast.phrases import shortened, some_of
from costcast.tables.cells import HEAD_ROWS, Cell, Cells, Grid, carried_on, each, text, words
from costcast.tables.dates import is_date
from costcast.tables.files import open_file
from costcast.tables.numbers import is_missing, is_number
from costcast.tables.options import ReadOptions
from costcast.tables.text import Text

_UNIT = re.compile(
    r"[(\[].*[)\]]|(index\W*)?[\d\W]+= ?100|in .*|%|percent|units?|einheit|[$€£]|usd|eur|points",
    re.IGNORECASE,
)
_YEAR_OR_MONTH = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])?")
_NOTE = re.compile(r"(sources?|quelle|notes?|stand) ?:|[©*#]|\(?\w\) ", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """Cells (rows, columns) under distinct headings, with each row's number in the file.

    `units` has each column's text from the rows next to the header, and `title` the text above it.
    """

    headings: list[str]
    units: list[str]
    cells: Cells
    rows: Integers
    header_row: int
    title: list[str]
    separator: str | None
    left_out: list[tuple[int, str]]

    def find(self, heading: str, option: str) -> int:
        """The column that a user named with an option, in any letter case."""
        for form in (text, words):
            if form(heading) in (headings := list(map(form, self.headings))):
                return headings.index(form(heading))
        raise InputError(f"There is no column '{heading}'. Give {option} one of {self.listing()}.")

    def headed(self, names: tuple[str, ...]) -> list[int]:
        """The columns whose heading is one of these names, in the order of the names."""
        return [self._columns[name] for name in names if name in self._columns]

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {words(heading): column for column, heading in enumerate(self.headings)}

    def listing(self) -> str:
        """The headings, for a message."""
        return some_of([f"'{heading}'" for heading in self.headings], 30)

    def without(self, unwanted: Mask, reason: str) -> "Table":
        """The table less some rows, each of them noted with the reason."""
        if not unwanted.any():
            return self
        noted = [
            (int(row), f"{reason}: {_excerpt(cells)}")
            for row, cells in zip(self.rows[unwanted], self.cells[unwanted], strict=True)
        ]
        cells, rows = self.cells[~unwanted], self.rows[~unwanted]
        return replace(self, cells=cells, rows=rows, left_out=self.left_out + noted)


def read_table(path: Path, options: ReadOptions, expected: tuple[str, ...]) -> Table:
    """Read a file's table. `expected` headings decide between rows that could be the header."""
    return table_in(open_file(path, options.sheet), expected)


def table_in(
    whole: Grid | Text, expected: tuple[str, ...], numbers: Integers | None = None
) -> Table:
    """`numbers` has each row's number in the file, where the grid holds only some of its rows."""
    grid, separator = whole.grid() if isinstance(whole, Text) else whole
    filled = grid != ""
    if not filled.any():
        raise InputError("The file is empty. Save or download it again.")
    rows, columns = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    cells = grid if (len(rows), len(columns)) == grid.shape else grid[np.ix_(rows, columns)]
    rows = rows + 1 if numbers is None else numbers[rows]
    header, start = _find_header(cells[:HEAD_ROWS], expected)
    # A title that its own commas have parted seldom reaches the third column; group names do.
    grouped = header > 0 and (cells[header - 1, 2:] != "").any()
    groups = carried_on(cells[header - 1]) if grouped else np.full(len(columns), "", dtype=object)
    table = Table(
        headings=_headings(cells[header], groups, columns),
        units=[
            " ".join(map(text, part)) for part in np.vstack([groups, cells[header + 1 : start]]).T
        ],
        cells=cells[start:],
        rows=rows[start:],
        header_row=int(rows[header]),
        title=[text(cell) for row in cells[:header] for cell in row if cell != ""],
        separator=separator,
        left_out=[
            (int(rows[row]), f"above the data: {_excerpt(cells[row])}")
            for row in range(start)
            if row != header
        ],
    )
    return _trim(table, cells[header])


def _trim(table: Table, header: Cells) -> Table:
    """The table less its notes and repeats of its header."""
    notes, again = _notes(table.cells), np.asarray((table.cells == header).all(axis=1))
    for row in np.flatnonzero(notes[:-1] & again[1:]):
        if _excerpt(table.cells[row]) not in table.title:
            raise second_table(table.rows[row])
    table = table.without(notes, "a note").without(again[~notes], "the header again")
    if not len(table.rows):
        raise InputError("The file has a header but no rows under it. Export it with its data.")
    if table.separator == ",":
        _check_overflow(table, np.flatnonzero(header != "")[-1] + 1)
    return table


def by_reason(left_out: list[tuple[int, str]]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, reason in sorted(left_out):
        rows.setdefault(reason, []).append(row)
    return rows


def second_table(row: int) -> InputError:
    return InputError(f"A second table starts in row {row}. Give each its own file or sheet.")


def _kind(cell: Cell) -> str:
    if is_missing(cell):
        return "missing"
    if is_number(cell):
        return "number"
    return "date" if is_date(cell) else "text"


def _find_header(head: Cells, expected: tuple[str, ...]) -> tuple[int, int]:
    """The header's position, and that of the first row of data.

    The header is the fullest row above the first that has the columns' usual numbers and dates.
    """
    kinds = each(_kind, head.ravel()).reshape(head.shape)
    counts = [Counter(kind for kind in column[::-1] if kind != "missing") for column in kinds.T]
    usual = np.array([max(count, key=count.__getitem__, default="text") for count in counts])
    # An empty column under a period has nothing but its heading to go by.
    figures = (usual != "text") & (np.array([count.total() for count in counts]) > 1)
    fits = (kinds == usual) & figures
    # A row whose only figures are 2023, 2024 or 202401, 202402 heads the columns.
    fitting = np.array(
        [
            0 if all(_YEAR_OR_MONTH.fullmatch(text(cell)) for cell in row[fit]) else fit.sum()
            for row, fit in zip(head, fits, strict=True)
        ]
    )
    data = np.flatnonzero(fitting >= max(1, min(2, figures.sum())))
    first = int(data[0]) if len(data) else len(head)

    def merit(row: int) -> tuple[int, ...]:
        cells = [text(cell) for cell in head[row] if cell != ""]
        units = 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells)
        known = sum(words(cell) in expected for cell in cells)
        if not len(data):
            return min(2, len(cells)), known, -row
        return len(cells) > 1 and not units, len(cells), known, len(set(cells)), row

    candidates = [row for row in range(first) if not fitting[row] and any(head[row, 1:] != "")]
    if not candidates:
        raise InputError(
            "No header of two or more columns stands above the data. Add a row that names the "
            "columns, and part them with commas, semicolons or tabs."
        )
    header = max(candidates, key=merit)
    start = header + 1
    while len(data) and start < first and not np.isin(kinds[start], ("number", "date")).any():
        start += 1
    return header, start


def _headings(header: Cells, groups: Cells, columns: Integers) -> list[str]:
    """Distinct headings. Where some repeat, all but the first column's take their group's name."""
    names = [text(cell) for cell in header]
    if len(set(named := list(filter(None, names)))) < len(named):
        pairs = zip(groups[1:], names[1:], strict=True)
        names[1:] = [", ".join(filter(None, pair)) for pair in pairs]
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name} (column {column + 1})".strip()
        for name, column in zip(names, columns, strict=True)
    ]


def _notes(cells: Cells) -> Mask:
    """Rows that are one piece of text, and the footnotes at the end that a separator has parted."""
    filled = cells != ""
    notes: Mask = filled.sum(axis=1) == 1
    notes[notes] = [_kind(cell) == "text" for cell in cells[notes][filled[notes]]]
    for row in reversed(range(len(cells))):
        figures = sum(_kind(cell) in ("number", "date") for cell in cells[row])
        if not (notes[row] or (_NOTE.match(text(cells[row, 0])) and figures < 2)):
            break
        notes[row] = True
    return notes


def _check_overflow(table: Table, width: int) -> None:
    """Refuse a number past the last heading: an unquoted 1,234 has been cut in two."""
    for row, column in np.argwhere(table.cells[:, width:] != ""):
        if is_number(table.cells[row, width + column]):
            raise InputError(
                f"Row {table.rows[row]} has more fields than the header: "
                f"{_excerpt(table.cells[row])}. Put quotation marks around a number or name that "
                "holds a comma, or give the last column a heading."
            )


def _excerpt(cells: Cells) -> str:
    return shortened(" | ".join(text(cell) for cell in cells if cell != ""))
