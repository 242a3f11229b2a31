"""The rows that are no project and no priced line: totals, averages, titles and remarks."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from costcast.arrays import Integers, Mask
from costcast.errors import InputError
from costcast.imports.histories import headings as h
from costcast.imports.histories.roles import Column, places
from costcast.tables.cell_text import Cell, text
from costcast.tables.cells import TOTAL_WORDS, Cells, each, is_among
from costcast.tables.columnar import Columnar, Strip, as_cells, is_filled
from costcast.tables.header import kind_of
from costcast.tables.numbers import is_number

PRICES = ("amount", "unit-price", "price", "item-estimate")
# A column that has none of these holds no summary, which is quick to find out.
_STEMS = ("total", "sum", "gesamt", "average", "mean", "median")
_WORD = rf"(?:{TOTAL_WORDS}|(?:sum|average|mean|median)s?)"
_SUMMARY = re.compile(
    rf"(?:(?:grand|sub|section|contract|bid|\d{{4}})[- ]?)?{_WORD}"
    r"(?:\W*|\W+(?:\d+|(?:all|for|of|section|bid|amount)\b.*))",
    re.IGNORECASE,
)
# A spreadsheet's own subtotals are named after their group: `District 3 Total`.
_GROUP = re.compile(r".+ (?:(?:sub-?)?totals?|average)\W*", re.IGNORECASE)
_TOTAL = re.compile(rf"\b(?:{TOTAL_WORDS}|gesamt\w+|base bid|bid amount|as read)\b")
_NAMES_TOTAL = re.compile(rf".*{_TOTAL.pattern}.*", re.IGNORECASE)
_GROUP_STATISTIC = re.compile(r"\b(?:count|min|max|minimum|maximum)$")
_SURCHARGE = re.compile(r"\b(?:tax|taxes|vat|gst|hst|contingenc\w+)\b")
_REMARK = re.compile(r"\b(?:bid (?:bond|security)|rank|addend\w+|rounded|say|average)\b")


class RowKind(IntEnum):
    """What a tab's row is. The order counts: the kinds up to `UNMEASURED` may be lines.

    UNMEASURED: an item with no unit or quantity. The amounts around it show if it is a subtotal.
    UNLABELLED: an amount with no item. SURCHARGE: a tax or a contingency.
    """

    LINE = 0
    UNMEASURED = 1
    TOTAL = 2
    UNLABELLED = 3
    SURCHARGE = 4
    TITLE = 5
    REMARK = 6


@dataclass(frozen=True)
class ClassifiedRows:
    """A tab whose rows, unless they are lines, keep only their amounts and what they belong to.

    `labels` (rows,) has the `spoken` text that such rows had.
    """

    table: Columnar
    kinds: Integers
    labels: Cells


def without_totals(table: Columnar, columns: list[Column]) -> Columnar:
    """A table with a row for each project, less its totals and averages."""
    keys = places(columns, "id", "date", "year")
    is_whole = np.all([is_filled(table.strips[p]) for p in keys], axis=0) & (len(keys) > 1)
    labels = [table.strips[place] for place in {0, 1, *keys}]
    totals = [_matching(_SUMMARY, strip) for strip in labels]
    totals += [] if is_whole.all() else [_matching(_GROUP, strip) & ~is_whole for strip in labels]
    table = table.without(np.logical_or.reduce(totals), "a total")
    if not len(table.rows):
        raise InputError("The file holds totals only. Export it with its projects.")
    return table


def _matching(pattern: re.Pattern[str], strip: Strip) -> Mask:
    """The cells that match a pattern, in a column that has one of the `_STEMS`."""
    distinct = [] if strip.dtype == float else [c for c in set(strip.tolist()) if type(c) is str]
    said = "".join(distinct).lower()
    suspects = distinct if any(stem in said for stem in _STEMS) else []
    return is_among(strip, {cell for cell in suspects if pattern.fullmatch(cell)})


def classify_rows(table: Columnar, columns: list[Column]) -> ClassifiedRows:
    is_odd = _unlike_lines(table, columns)
    kinds, labels = np.zeros(len(is_odd), int), np.full(len(is_odd), "", object)
    for place in places(columns, "item")[:1]:
        # A form may give even its total a unit and a quantity.
        is_doubtful = _matching(_NAMES_TOTAL, table.strips[place]) & ~is_odd
        kinds[is_doubtful] = RowKind.UNMEASURED
        labels[is_doubtful] = each(h.spoken, table.strips[place][is_doubtful])
    if not is_odd.any():
        return ClassifiedRows(table, kinds, labels)
    cells = np.column_stack([as_cells(strip) for strip in table.strips])
    lines, odd = np.flatnonzero(~is_odd), np.flatnonzero(is_odd)
    # What a row shares with the nearest line describes the contract, and is no label.
    nearest = cells[lines[np.maximum(np.searchsorted(lines, odd) - 1, 0)]] if len(lines) else ""
    distinctive = np.where(cells[odd] != nearest, cells[odd], "")
    distinctive[:, places(columns, "bidder", "rank")] = ""
    at = {role: places(columns, role) for role in ("item", "bidder", "unit-price", "amount")}
    at["figures"] = places(columns, *PRICES)
    for row, said in zip(odd, distinctive, strict=True):
        labels[row] = h.spoken(" ".join(c for c in said if c != "" and kind_of(c) == "text"))
        kinds[row] = _kind(labels[row], {role: cells[row, each] for role, each in at.items()})
    _clear(cells, kinds, columns)
    return ClassifiedRows(replace(table, strips=list(cells.T)), kinds, labels)


def _unlike_lines(table: Columnar, columns: list[Column]) -> Mask:
    """The rows that lack what a line has, or are named as a summary is."""

    def has(role: str, test: Callable[[Cell], bool] | None = None) -> Mask:
        if not (found := places(columns, role)):
            return np.zeros(len(table.rows), bool)
        strip = table.strips[found[0]]
        return each(test, strip, bool) if test and strip.dtype == object else is_filled(strip)

    labelled = {0, *places(columns, "id", "item", "bidder", "unit")}
    named = [_matching(_SUMMARY, table.strips[place]) for place in labelled]
    is_named: Mask = np.logical_or.reduce([*named, has("bidder", _is_statistic)])
    if not places(columns, "item"):
        return is_named | ~has("bidder" if places(columns, "bidder") else "rank")
    is_measured = has("unit", _is_unit)
    return is_named | ~(
        is_measured if is_measured.all() else is_measured | has("quantity", _is_quantity)
    )


def _is_statistic(cell: Cell) -> bool:
    return bool(h.STATISTIC.search(h.spoken(text(cell))) or _SUMMARY.fullmatch(text(cell)))


def _is_unit(cell: Cell) -> bool:
    return kind_of(cell) == "text" and not _TOTAL.search(h.spoken(cell))


def _is_quantity(cell: Cell) -> bool:
    return is_number(cell) and bool(re.fullmatch(r"[^%]*[1-9][^%]*", text(cell)))


def _kind(label: str, cells: dict[str, Cells]) -> RowKind:
    """`cells` has the row's cells by role, and under `figures` all that may hold a price."""
    is_total, bidder = _TOTAL.search(label), "".join(map(text, cells["bidder"]))
    if _is_statistic(bidder) or (not is_total and h.STATISTIC.search(label)):
        return RowKind.REMARK
    if not any(map(is_number, cells["figures"])):
        return RowKind.REMARK if is_total and label != "base bid" else RowKind.TITLE
    if _REMARK.search(label) or any("%" in text(cell) for cell in cells["figures"]):
        return RowKind.REMARK
    if is_total:
        return RowKind.TOTAL if bidder and len(cells["item"]) else RowKind.REMARK
    if _SURCHARGE.search(label):
        return RowKind.SURCHARGE
    if any(cell != "" for cell in cells["item"]):
        return RowKind.UNMEASURED
    if _GROUP_STATISTIC.search(label):
        return RowKind.REMARK
    # An item that is written once has a row for each bidder's unit price below it.
    is_priced = len(cells["item"]) and any(map(is_number, cells["unit-price"]))
    return RowKind.LINE if is_priced and bidder and not label else RowKind.UNLABELLED


def _clear(cells: Cells, kinds: Integers, columns: list[Column]) -> None:
    """A label may stand in any column, where it would be taken for an id, a date or a number."""
    is_line, is_title = kinds <= RowKind.UNMEASURED, kinds == RowKind.TITLE
    for place, column in enumerate(columns):
        own = cells[:, place]
        if column.role in PRICES:
            is_kept = (kinds != RowKind.REMARK) & each(is_number, own, bool)
        elif column.role == "id":
            heads_blanks = is_title & np.append(own[1:] == "", False)
            is_kept = np.isin(each(text, own), each(text, own[is_line])) | heads_blanks
        elif column.role in ("item", "unit", "quantity", "rank"):
            is_kept = is_line
        else:
            is_kept = (kinds != RowKind.REMARK) if column.role == "bidder" else is_title
            is_kept = is_kept | (column.role == "date" and each(kind_of, own) == "date")
        own[~is_line & ~is_kept] = ""
