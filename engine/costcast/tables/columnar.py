"""A table held column by column, so that a long file's plain numbers never pass through text."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from costcast.arrays import Array, Integers, Mask
from costcast.tables.cells import Cells, Grid
from costcast.tables.numbers import decimal_mark
from costcast.tables.table import FileTable, table_in
from costcast.tables.text import Text

# One column of a table: its cells, or floats with NaN for an empty cell.
Strip = Array
_FIRST_ROWS, _LAST_ROWS = 1000, 20
_PLAIN = r"|-?(?:0|[1-9]\d{{0,14}})(?:[{}]\d+)?"


@dataclass(frozen=True)
class Columnar:
    """`strips` has each column (rows,). `head` is the table's start, or all of it."""

    head: FileTable
    strips: list[Strip]
    rows: Integers
    left_out: list[tuple[int, str]]

    @classmethod
    def of(cls, table: FileTable) -> "Columnar":
        return cls(table, list(table.cells.T), table.rows, table.left_out)

    def without(self, unwanted: Mask, reason: str | None) -> "Columnar":
        """The table without some rows, which are noted if there is a reason."""
        if not unwanted.any():
            return self
        noted = [(row, reason) for row in self.rows[unwanted].tolist() if reason]
        strips, rows = [strip[~unwanted] for strip in self.strips], self.rows[~unwanted]
        return replace(self, strips=strips, rows=rows, left_out=self.left_out + noted)


def as_cells(strip: Strip) -> Cells:
    if strip.dtype == object:
        return strip
    cells = strip.astype(object)
    cells[np.isnan(strip)] = ""
    return cells


def is_filled(strip: Strip) -> Mask:
    filled: Mask = strip != "" if strip.dtype == object else ~np.isnan(strip)
    return filled


def read_long(
    text: Text, expected: tuple[str, ...], decimal: str | None, is_name: Callable[[str], bool]
) -> Columnar | None:
    """What `table_in` would find, or None for a file too short or ragged to be read this way.

    `is_name` picks the headings whose digits must stay as they are written.
    """
    grid = text.grid(_FIRST_ROWS)
    if len(grid.cells) < _FIRST_ROWS or (grid.cells != "").any(axis=1).sum() < _FIRST_ROWS / 2:
        return None
    head = table_in(grid, expected)
    used = np.flatnonzero((grid.cells != "").any(axis=0))
    if (grid.cells[head.header_row - 1, used] == "").any():
        return None
    proven = decimal_mark(head.cells[:50].ravel())
    mark = decimal or proven or ("point" if text.separator == "," else None)
    plain = [
        int(place)
        for place, heading, cells in zip(used, head.headings, head.cells.T, strict=True)
        if mark and not is_name(heading) and _is_plain(cells, mark)
    ]
    if (strips := _strips(text, grid.cells.shape[1], plain, head.rows[0] - 1, mark)) is None:
        return None
    filled = np.array([is_filled(strip) for strip in strips])
    if np.delete(filled, used, axis=0).any():
        return None
    rows = head.rows[0] + np.arange(filled.shape[1])
    counts, header = filled.sum(axis=0), grid.cells[head.header_row - 1]
    odd = (counts == 1) | (rows > rows[-1] - _LAST_ROWS)
    if strips[used[0]].dtype == object:
        odd |= strips[used[0]] == header[used[0]]
    left_out = _left_out(grid, strips, rows, odd & (rows > _FIRST_ROWS), expected)
    table = Columnar(head, [strips[place] for place in used], rows, left_out)
    return table.without((counts == 0) | np.isin(rows, [row for row, _ in left_out]), None)


def _is_plain(cells: Cells, mark: str) -> bool:
    spelling = re.compile(_PLAIN.format("." if mark == "point" else ","))
    return bool((cells != "").any()) and all(map(spelling.fullmatch, set(cells)))


def _strips(
    text: Text, width: int, plain: list[int], skipped: int, mark: str | None
) -> list[Strip] | None:
    try:
        # pandas warns where some stretches of a column are numbers and others are not.
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = text.frame(
                width,
                dtype={place: object for place in range(width) if place not in plain},
                na_values={place: [""] for place in plain},
                keep_default_na=False,
                decimal="," if mark == "comma" else ".",
                skiprows=skipped,
            )
    except pd.errors.ParserError:
        return None
    strips: list[Strip] = []
    for place, column in enumerate(column for _, column in frame.items()):
        if column.dtype.kind in "if":
            strips.append(column.to_numpy(float))
            if np.isinf(strips[-1]).any():
                return None
        elif place in plain:
            strips.append(np.frompyfunc(_cell, 1, 1)(column.to_numpy(object)))
        else:
            strips.append(np.frompyfunc(str.strip, 1, 1)(column.to_numpy(object)))
    return strips


def _cell(value: str | float) -> str | float:
    if isinstance(value, str | bool) or np.isinf(value):
        return str(value).strip()
    return "" if np.isnan(value) else float(value)


def _left_out(
    head: Grid, strips: list[Strip], rows: Integers, odd: Mask, expected: tuple[str, ...]
) -> list[tuple[int, str]]:
    """Judge the head and the few later rows that may be notes, as if they were the whole file."""
    later = np.column_stack([as_cells(strip[odd]) for strip in strips])
    numbers = np.concatenate([np.arange(_FIRST_ROWS) + 1, rows[odd]])
    return table_in(
        Grid(np.vstack([head.cells, later]), head.separator), expected, numbers
    ).left_out
