"""A history's columns as numbers, days and text."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from costcast.arrays import Floats
from costcast.calendar.periods import MONTH_NUMBERS, Period
from costcast.errors import InputError, about
from costcast.imports.histories.headings import QUARTER, spoken
from costcast.phrases import row_list
from costcast.tables.cell_text import Cell, is_tidy, text
from costcast.tables.cells import Cells, each, mostly
from costcast.tables.columnar import Columnar, Strip, as_cells
from costcast.tables.dates import date_order, read_dates, year_in
from costcast.tables.numbers import decimal_mark, is_missing, is_number, read_numbers
from costcast.tables.options import ReadOptions

Days = NDArray[np.datetime64]
_LARGEST, _SAMPLE = 1e15, 1000
# Fewer than `is_missing` knows, since `None` or `X` may well be a category.
_NO_TEXT = (
    *("", "-", "--", "\u2013", "\u2014", ".", "..."),
    *("n/a", "N/A", "#N/A", "NA", "NaN", "NULL"),
)


@dataclass
class Values:
    """Reads the columns of one table, whose `numeric` ones share a decimal mark.

    `usual` is how the data set's earlier files were written. It settles only what this file and
    `options` leave open. `scales` has the factor of each column in thousands or in millions.
    """

    table: Columnar
    numeric: list[int]
    options: ReadOptions
    usual: ReadOptions
    notes: list[str]
    order: Literal["dmy", "mdy"] | None = None
    scales: dict[int, int] = field(default_factory=dict)

    @cached_property
    def decimal(self) -> Literal["point", "comma"] | None:
        strips = [self.table.strips[place] for place in self.numeric]
        step = len(self.table.rows) // _SAMPLE + 1
        sample = [strip[::step] for strip in strips if strip.dtype == object]
        proven = decimal_mark(
            np.concatenate([*sample, self.table.head.cells[:50, self.numeric].ravel()])
        )
        usual = None if self.table.head.separator == "," else self.usual.decimal
        is_point = self.usual.decimal == "point"
        return self.options.decimal or proven or ("point" if is_point else usual)

    def of(self, table: Columnar) -> "Values":
        """Some of the same rows, or columns that are worked out from them."""
        values = replace(self, table=table)
        values.decimal = self.decimal
        return values

    def sample(self) -> "Values":
        """The first rows, to judge roles by. What is odd in them goes unreported."""
        head = replace(self.table, strips=[strip[:_SAMPLE] for strip in self.table.strips])
        values = self.of(replace(head, rows=self.table.rows[:_SAMPLE]))
        values.notes = []
        return values

    def figures(self, place: int) -> Floats:
        """(rows,) from a column that may hold anything, with NaN for all but its numbers."""
        cells = self.cells(place)
        if mostly(is_number, cells):
            with suppress(InputError):
                return self.measures(place)
        return np.full(len(cells), np.nan)

    def cells(self, place: int) -> Cells:
        return as_cells(self.table.strips[place])

    def numbers(self, place: int) -> Floats:
        """(rows,) with NaN for a gap. A cell that is no number stops the import."""
        return self._read(place, self.table.strips[place])

    def money(self, place: int) -> Floats:
        """The same, where a word such as TBD or rejected is a gap, and `ca. 98` still stops."""
        return self._lenient(place, lambda cell: re.fullmatch(r"[^\d#]+", cell))

    def measures(self, place: int) -> Floats:
        """The same, where anything but a number is a gap."""
        return self._lenient(place, lambda cell: not is_number(cell))

    def _lenient(self, place: int, is_passed_over: Callable[[str], object]) -> Floats:
        with suppress(InputError):
            return self.numbers(place)
        cells = self.cells(place)
        odd = each(lambda c: bool(not is_missing(c) and is_passed_over(text(c))), cells, bool)
        numbers = self._read(place, np.where(odd, "", cells))
        rows = row_list(self.table.rows[odd].tolist())
        note = f"'{self.table.head.headings[place]}' is no number in {rows}, and is a gap there."
        self.notes += [note] * (note not in self.notes)
        return numbers

    def _read(self, place: int, strip: Strip) -> Floats:
        rows, separator = self.table.rows, self.table.head.separator
        with about(f"Column '{self.table.head.headings[place]}'"):
            is_read = strip.dtype == float
            numbers = (
                strip.copy() if is_read else read_numbers(strip, rows, self.decimal, separator)
            )
            for row in rows[np.abs(numbers) > _LARGEST][:1]:
                raise InputError(f"Row {row} holds a number of over 15 digits. Correct the cell.")
        return np.round(numbers * self.scales[place], 4) if place in self.scales else numbers

    def texts(self, place: int) -> Cells:
        """(rows,) with None for a gap."""
        codes, distinct = pd.factorize(self.cells(place))
        is_text = pd.api.types.infer_dtype(distinct) == "string"
        if not (is_text and is_tidy(joined := "|".join(distinct))):
            distinct = np.fromiter(map(text, distinct), object, len(distinct))
            joined = "|".join(distinct)
        # A program that has held an id or a code as a number writes 12 as 12.0.
        if ".0|" in joined or joined.endswith(".0"):
            distinct = each(lambda said: re.sub(r"^(\d+)\.0$", r"\1", said), distinct)
        distinct[pd.Series(distinct, dtype=object).isin(_NO_TEXT)] = None
        texts: Cells = distinct[codes]
        return texts

    def days(self, place: int) -> Days:
        """(rows,) with NaT for what is no date. A year, a quarter or a month is its middle."""
        cells = self.cells(place)
        self.order = self.options.dates or date_order(cells) or self.usual.dates
        with about(f"Column '{self.table.head.headings[place]}'"):
            read = read_dates(cells, self.table.rows, self.order, periods=False)
        codes, distinct = pd.factorize(cells)
        firsts = np.unique(codes, return_index=True)[1]
        return np.array(list(map(_day, distinct, read[firsts])), "datetime64[D]")[codes]

    def days_of(self, year: int, month: int | None) -> Days:
        """(rows,) from a column of years, and one of months or quarters where there is one."""
        years = each(lambda cell: str(project_year(cell) or "NaT"), self.cells(year), "M8[M]")
        months = np.zeros(len(years), int)
        if month is not None:
            is_quarter = QUARTER.search(spoken(self.table.head.headings[month]))
            months = each(middle_month_of if is_quarter else _month, self.cells(month), int)
        days: Days = np.where(months > 0, (years + months - 1).astype("M8[D]") + 14, years + 6)
        return days


def read_day(typed: str, order: str | None) -> Days:
    """(1,), from an option."""
    cells = np.array([typed.strip()], dtype=object)
    with suppress(InputError):
        if day := _day(cells[0], read_dates(cells, np.ones(1, int), order, periods=False)[0]):
            return np.array([day], "datetime64[D]")
    raise InputError(f"The letting date '{typed}' is no certain date. Give one such as 2024-12-06.")


def project_year(cell: Cell) -> int | None:
    """A program that has held a year as a number may write it as `2019.0`."""
    return year_in(re.sub(r"[.,]0+$", "", text(cell)))


def rank_in(cell: Cell) -> float:
    """A bid's rank from `2`, `#2` or `2nd`, or else NaN."""
    found = re.fullmatch(r"#?(\d+)(?:[.,]0*|st|nd|rd|th)?", text(cell))
    return float(found[1]) if found else np.nan


def _month(cell: Cell) -> int:
    said = re.sub(r"[.,]0*$", "", text(cell).casefold())
    return int(said) if re.fullmatch(r"0?[1-9]|1[0-2]", said) else MONTH_NUMBERS.get(said, 0)


def middle_month_of(quarter: Cell) -> int:
    """2, 5, 8 or 11, or 0 for a cell that is no quarter."""
    found = re.fullmatch(r"[^\d]*0?([1-4])(?:[.,]0+)?[^\d]*", text(quarter))
    return 3 * int(found[1]) - 1 if found else 0


def _day(cell: Cell, when: date | Period | None) -> date | None:
    if isinstance(when, Period):
        return when.middle_day
    return date(year, 7, 1) if (year := project_year(cell)) else when
