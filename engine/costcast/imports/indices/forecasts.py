"""The values of an index file that it marks as forecasts, which must not pass for published ones.

An office's own flags for a provisional or an estimated figure, such as `104.2 (e)`, mark no
forecast unless a footnote says that they do.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from costcast.arrays import Mask
from costcast.imports.indices.timeline import Timeline, is_period
from costcast.tables.cell_text import Cell, text, words
from costcast.tables.cells import NO, YES, Cells, carried_on, each, is_among
from costcast.tables.dates import is_year
from costcast.tables.numbers import is_number
from costcast.tables.table import FileTable, excerpt, notes_in

A_FORECAST = "a forecast, not a published value"
_FORECAST = (
    r"forecast\w*|fcs?t|fcast|project(?:ed|ions?)|predict(?:ed|ions?)|extrapolat\w+|\w*prognose\w*"
    r"|prognostiziert|vorhersage|pr[ée]visions?|previsi[óo]ne?|previs[ãa]o|proyecci[óo]n|pron[óo]stico"
)
# These words also occur in the names of series, so they mark a value only if they stand alone.
_ESTIMATE = (
    r"estimat(?:es?|ed|ion)|est|proj|assum(?:ed|ptions?)|expected|anticipated|outlook|budget(?:ed)?"
    r"|plan(?:ned)?|scenario|geschätzt|schätzung|estimé|estimado"
)
_SAYS_FORECAST = re.compile(rf"\b(?:{_FORECAST})\b")
_SAYS_ESTIMATE = re.compile(
    rf"(?:(?:our|own|internal|staff|house) )?(?:{_ESTIMATE})(?: (?:values?|figures?|data|only))?"
)
_MENTION = re.compile(
    rf"{_SAYS_FORECAST.pattern}|\d{{4}}.* (?:are|is) (?:\w+ )?(?:estimate[sd]?|assum\w+)\b"
)
# In a remark, such as "assumed 4% a year". An office's first estimate is published all the same.
_GUESSED = re.compile(
    r"(?!.*\b(?:first|second|flash|advance|prelim\w*|provisional|revised|official)\b)"
    r".*\b(?:estimate[sd]?|assum(?:ed|es|ptions?))\b"
)
# "Actual and forecast" and "above forecast" speak of forecasts, and mark no value as one.
_MIXED = re.compile(
    r"\b(?:actuals?|histor\w+|with|incl\w*|above|below|than|vs|versus|not?|was|replaces)\b"
    rf"|\band (?:{_FORECAST})"
)
_ACTUAL = re.compile(r"(?:[ah]$|(?:act|actuals?|histor\w+|published|observed|ist)\b)")
_STATUS = re.compile(r"\b(?:status|flags?|symbol|type|notes?|comments?|remarks?|source|basis)\b")
_SIGN = r"\*+|†|\([a-z]\)|\b[a-z](?= ?[=:])"
_FOOTNOTE = re.compile(rf"({_SIGN})\W*([^*†;,=(]+?)(?=$|[*†;,(]| \w ?[=:])")
_ENDING = re.compile(r"(.*?[^\W_])\s*(\*+|†|[(\[][^()]+[)\]]|(?<=[\d ])[^\W\d_]+\.?)")


def is_mark(cell: Cell) -> bool:
    """Whether a cell says that the values beside or under it are forecasts."""
    said = words(cell)
    if _SAYS_FORECAST.search(said):
        return not _MIXED.search(said)
    parts = [said, *map(words, re.findall(r"\((.*?)\)", text(cell)))]
    return any(map(_SAYS_ESTIMATE.fullmatch, parts))


def mention_of_forecasts(table: FileTable) -> str | None:
    """A title, a heading or a note that speaks of forecasts."""
    texts = [*map(text, table.head.ravel()), *(said for _, said in notes_in(table.left_out))]
    # A column that is headed `2026 (forecast)` is not read as a period, so it needs no settling.
    texts = [said for said in texts if not _marked_period(said, ())]
    return next((said for said in texts if _MENTION.search(words(said))), None)


def _marked_period(cell: Cell, signs: Collection[str]) -> str:
    """The period in a cell such as `2026 (forecast)` or `2026E`, and "" for any other cell."""
    if not (found := _ENDING.fullmatch(text(cell))):
        return ""
    period, ending = found[1], found[2].strip("()[]").casefold()
    is_marked = ending in signs or is_mark(ending) or (ending == "e" and is_year(period))
    return period if is_marked and is_period(period) else ""


@dataclass(frozen=True)
class ForecastMarks:
    """`signs` are those that stand for a forecast in this table, such as `f` or `*`.

    `rows` are the numbers of the rows whose period is marked, or that stand under a marked title.
    """

    signs: set[str]
    rows: set[int]

    @classmethod
    def take_from(cls, table: FileTable, line: Timeline) -> tuple["ForecastMarks", FileTable]:
        """The marks, and the table with plain periods in place of those such as `2026F`."""
        notes = [*table.title, *(said for _, said in notes_in(table.left_out))]
        # Commas may have split a footnote into a last row of the table.
        notes += [excerpt(row) for row in table.cells[-3:] if not any(map(is_number, row))]
        keys = (key for said in notes for key in _FOOTNOTE.findall(said.casefold()))
        # An office may well note that a figure is estimated, and has still published it.
        signs = {sign.strip("()") for sign, meaning in keys if _is_forecast_key(sign, meaning)}
        marks = cls(signs | {"f"}, _rows_under_marks(table))
        period_in = partial(_marked_period, signs=marks.signs)
        for column in line.down:
            periods = each(period_in, table.cells[:, column])
            if (is_marked := periods != "").any():
                # A year that is written once holds for the rows below it, and so does its mark.
                rows = each(period_in, carried_on(table.cells[:, column])) != ""
                marks.rows.update(table.rows[rows].tolist())
                table = replace(table, cells=table.cells.copy())
                table.cells[is_marked, column] = periods[is_marked]
        return marks, table

    def _is_marked_value(self, cell: Cell) -> bool:
        if not isinstance(cell, str) or cell[-1:].isdigit():
            return False
        found = _ENDING.fullmatch(cell)
        ending = found[2].strip("()[]").casefold() if found and found[1][-1].isdigit() else ""
        return ending in self.signs or is_mark(ending)

    def find(self, table: FileTable, line: Timeline, values: list[int], *, headings: bool) -> Mask:
        """Which cells (rows, values) are forecasts. With `headings`, a whole column may be."""
        cells = table.cells[:, values]
        marked = each(self._is_marked_value, cells.ravel(), bool).reshape(cells.shape)
        if not line.across:
            # A column of figures, such as the size of a sample, may say "Forecast" in their place.
            worded = [c for c in pd.unique(cells.ravel()) if type(c) is str and c[:1].isalpha()]
            if said := list(filter(is_mark, worded)):
                marked[np.isin(cells, said).any(axis=1)] = True
        marked[np.isin(table.rows, list(self.rows))] = True
        columns = self._marked_columns(table, line, values)
        # Over every column of values, a word such as "Estimate" says what the office measures.
        if headings and (not all(columns) or mention_of_forecasts(table)):
            marked[:, columns] = True
        for column in range(len(table.own)):
            # A column of ones and zeros that is headed "Forecast" looks like one of values.
            is_beside = column not in (*values, *line.down) or is_mark(table.own[column])
            if is_beside and (is_flagged := self._flags(table, column)).any():
                marked[np.ix_(is_flagged, _flagged_by(column, values, cells))] = True
        return marked

    def _marked_columns(self, table: FileTable, line: Timeline, values: list[int]) -> list[bool]:
        """By its headings, or where periods run across, by any row of words over or under it."""
        rows = list(table.head[table.above :])
        if not line.down:
            rows += [row for row in table.cells if not any(map(is_number, row[values]))]
            rows += [row for row in table.head[: table.above][-1:] if row[2:].any()]
        return [
            any(
                is_mark(cell)
                or _marked_period(cell, self.signs)
                or (line.across and words(cell) == "f")
                for cell in (*table.groups[column], *(row[column] for row in rows))
            )
            for column in values
        ]

    def _flags(self, table: FileTable, column: int) -> Mask:
        """The rows that a column beside the values marks, such as a `Status` or a `Forecast?`."""
        cells = table.cells[:, column]
        said = {cell: words(cell) or text(cell) for cell in pd.unique(cells)}
        others = set(said.values()) - {""}
        if is_mark(table.own[column]) and others <= {*YES, *NO}:
            return each(lambda cell: said[cell] in YES, cells, bool)
        # A letter may as well name a series, unless its column holds nothing but flags.
        is_status = _STATUS.search(words(table.own[column])) or "" in said.values()
        is_paired = len(others) == 2 and any(map(_ACTUAL.match, others))
        if is_paired and (cells != "").sum() == len(others):
            cells = carried_on(cells)
            said = {cell: words(cell) for cell in pd.unique(cells)}
        signs = self.signs | ({"e"} if is_paired else set()) if is_status or is_paired else set()
        flagged = {cell for cell in said if said[cell] in signs or is_mark(cell)}
        if _STATUS.search(words(table.own[column])):
            flagged |= {c for c in said if _GUESSED.match(said[c]) and not _MIXED.search(said[c])}
        # The same word in every row, such as "Estimate", says what the office measures.
        if len(said) == 1 and not _SAYS_FORECAST.search(said[cells[0]]):
            flagged = set()
        return is_among(cells, flagged)


def _is_forecast_key(sign: str, meaning: str) -> bool:
    return bool(_SAYS_FORECAST.search(meaning)) or (sign[0] in "*†" and is_mark(meaning))


def _rows_under_marks(table: FileTable) -> set[int]:
    """A row that says only "Forecast" holds for the rows below it, down to the next such title."""
    notes = [(row, said) for row, said in notes_in(table.left_out) if row > table.header_row]
    titles = [
        (row, said)
        for row, said in notes
        if (is_mark(said) and " | " not in said and not _FOOTNOTE.match(said.casefold()))
        or _ACTUAL.match(words(said))
    ]
    return {
        row
        for (start, said), (end, _) in pairwise([*titles, (np.inf, "")])
        if is_mark(said)
        for row in table.rows[(table.rows > start) & (table.rows < end)].tolist()
    }


def _flagged_by(flags: int, values: list[int], cells: Cells) -> Mask:
    """Where each series has a column of flags after it, that series. Otherwise all of them."""
    filled = np.array(values)[(cells != "").any(axis=0)]
    has_own = len(filled) > 1 and flags - 1 in filled and (np.diff(filled) > 1).all()
    return np.array(values) == flags - 1 if has_own else np.ones(len(values), bool)
