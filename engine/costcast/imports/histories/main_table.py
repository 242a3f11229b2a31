"""The table that a file's projects are read from, whatever else stands in the file."""

import re
from collections.abc import Mapping
from contextlib import nullcontext

import numpy as np

from costcast import remedies
from costcast.errors import InputError, about
from costcast.history_kind import HistoryKind
from costcast.imports.histories import headings as h
from costcast.imports.histories.layouts import Part, lay_out
from costcast.imports.histories.roles import WORDED
from costcast.limits import limits_only
from costcast.phrases import some_of
from costcast.tables.cell_text import text
from costcast.tables.cells import Grid, each
from costcast.tables.columnar import Columnar, read_long
from costcast.tables.stacked import tables_in
from costcast.tables.table import FileTable, table_in
from costcast.tables.text import Text

_HEADINGS = (
    *("id", "date", "year", "contract", "project", "letting date", "low bid", "total"),
    *("item", "description", "item description", "unit", "quantity", "qty", "unit price"),
    *("amount", "extension", "bidder", "bidder name", "contractor", "bid amount", "rank"),
)
_LONG_FILE_ROWS = 200
_NCDOT_WIDTH, _NCDOT_ITEM_CODE = 40, 14
_NCDOT_SHARED = {
    "Letting date": 2,
    "Contract": 5,
    "County": 9,
    "Length mi": 10,
    "Work type": 12,
    "Description": 13,
    "Line": 16,
    "Item code": _NCDOT_ITEM_CODE,
    "Item description": 19,
    "Item supplement": 20,
    "Quantity": 21,
    "Unit": 22,
}
_NCDOT_BIDDER = {"Bidder": 0, "Unit price": 2, "Amount": 3}
_NCDOT_BIDDER_STARTS = (24, 29, 34)


def find_table(
    kind: HistoryKind,
    sheets: dict[str, Grid | Text],
    roles: Mapping[str, str],
    chosen: Mapping[str, str],
    decimal: str | None,
) -> Columnar:
    """`roles` has all that are known by `spoken` heading, and `chosen` those that a user gave."""
    if isinstance(whole := sheets.get(""), Text):
        if table := _long_table(kind, whole, roles, chosen, decimal):
            return table
        sheets = {"": whole.grid()}
    grids = {name: sheet for name, sheet in sheets.items() if isinstance(sheet, Grid)}
    if kind.is_bid:
        parts = []
        for name, grid in grids.items():
            headless = ncdot_table(grid)
            sheet = name if len(grids) > 1 else ""
            with about(f"Sheet {sheet}") if sheet else nullcontext():
                tables = [headless] if headless else tables_in(grid, _HEADINGS)
                parts += [Part(table, sheet, chosen) for table in tables]
        if laid_out := lay_out(parts):
            return laid_out
        if len(parts) == 1:
            return Columnar.of(parts[0].table)
    if len(grids) > 1:
        raise InputError(
            f"Several sheets hold a table: {some_of(list(grids), 10)}.",
            remedies.using(
                "Only bid tabs are read together, so import one at a time with {}.", remedies.SHEET
            ),
        )
    return Columnar.of(table_in(next(iter(grids.values())), _HEADINGS))


def _long_table(
    kind: HistoryKind,
    whole: Text,
    roles: Mapping[str, str],
    chosen: Mapping[str, str],
    decimal: str | None,
) -> Columnar | None:
    """A long file read column by column, which is quick, unless it needs laying out."""

    def is_name(heading: str) -> bool:
        said, patterns = h.spoken(heading), (h.ID, h.CODE, h.DAY, h.ITEM_NUMBER)
        return roles.get(said) in (*WORDED, "item", "item-code") or any(
            p.search(said) for p in patterns
        )

    start = whole.grid(_LONG_FILE_ROWS)
    if len(start.cells) < _LONG_FILE_ROWS:
        return None
    is_tab = False
    if kind.is_bid:
        if ncdot_table(start):
            return None
        with limits_only():
            first, *others = (Part(table, "", chosen) for table in tables_in(start, _HEADINGS))
            is_tab = any(part.has_items or part.has_bids for part in (first, *others))
            is_plain = list(first.frame) == first.table.headings and not first.facts
            if is_tab and (others or not is_plain or not first.has_ids):
                return None
    try:
        table = read_long(whole, _HEADINGS, decimal, is_name)
    except InputError:
        if is_tab:
            return None
        raise
    # The titles between a tab's lines may mark alternates.
    has_titles = table and any(row > table.rows[0] for row, _ in table.left_out)
    return None if is_tab and has_titles else table


def ncdot_table(grid: Grid) -> FileTable | None:
    """A North Carolina DOT tab with a row for each item and bidder, or None for another layout.

    These tabs have no header, and put three bidders in each row.
    """
    cells = grid.cells
    if cells.shape[1] != _NCDOT_WIDTH or not re.fullmatch(r"L\d{6}", text(cells[0, 0])):
        return None
    rows, is_item = np.arange(len(cells)) + 1, cells[:, _NCDOT_ITEM_CODE] != ""
    parts = [
        cells[is_item][
            :, [*_NCDOT_SHARED.values(), *(start + step for step in _NCDOT_BIDDER.values())]
        ]
        for start in _NCDOT_BIDDER_STARTS
    ]
    long = np.stack(parts, axis=1).reshape(-1, len(_NCDOT_SHARED) + len(_NCDOT_BIDDER))
    long[:, 0] = each(
        lambda day: re.sub(r"(\d+)/(\d+)/(\d{4})", r"\3-\1-\2", text(day)), long[:, 0]
    )
    has_bidder = long[:, len(_NCDOT_SHARED)] != ""
    headings = [*_NCDOT_SHARED, *_NCDOT_BIDDER]
    return FileTable(
        headings=headings,
        own=headings,
        groups=[()] * len(headings),
        head=np.array([headings], object),
        cells=long[has_bidder],
        rows=rows[is_item].repeat(len(_NCDOT_BIDDER_STARTS))[has_bidder],
        header_row=0,
        title=[],
        separator=grid.separator,
        left_out=[(int(row), "a total") for row in rows[~is_item & (cells[:, 0] != "")]],
    )
