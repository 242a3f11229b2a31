"""Where a table of indices keeps its periods, and which period each value has."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from costcast import remedies
from costcast.arrays import Mask
from costcast.calendar.periods import YEARLY, Period
from costcast.errors import InputError
from costcast.imports.indices.changes import is_change
from costcast.imports.indices.frequency import EXPORT_ADVICE, fiscal_year_message
from costcast.phrases import some_of
from costcast.tables.cell_text import Cell, text, words
from costcast.tables.cells import TOTAL_WORDS, Cells, carried_on, each, mostly
from costcast.tables.dates import is_date, is_year, part_of_year, read_dates, year_in
from costcast.tables.header import ONE_TO_TWELVE, is_by_position, is_evident_period
from costcast.tables.numbers import is_number
from costcast.tables.table import FileTable, second_table

_MONTH = ("month", "monat", "mois", "mes", "mês", "mese", "maand")
_QUARTER = ("quarter", "qtr", "quartal", "trimestre", "kwartaal")
_YEAR = ("year", "jahr", "année", "annee", "año", "ano", "anno", "jaar", "time", "zeit")
PERIOD_HEADINGS = (
    *("period", "time period", "ref date", "observation date", "periode", "période", "zeitraum"),
    *("date", "datum", "time", "zeit", *_MONTH, *_QUARTER),
)
_SUMMARY = re.compile(
    rf"\b({TOTAL_WORDS}|sum|average|avg|mean|annual|\w*durchschnitt|moyenne"
    r"|m13|q05|half ?[12]|yearly|ytd|m[ée]dia|promedio|anual)\b|^((19|20)\d\d|year|jahr)$"
)
_FISCAL = re.compile(r"\b(s?fy|ffy|fiscal|financial year)(\b|\d)|^(19|20)\d\d (20)?\d\d$")
_HALF = re.compile(
    r"(h|half|semest\w+) ?0?[12]|[12]\w* ?(h|half|halbjahr|semest\w+)|spring|fall|autumn"
)
# Under these, M1 and Q2 are the names of series.
_NAMING = ("series", "series id", "trade", "item", "material")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}


class NoIndexError(InputError):
    """A table that holds something else. It is passed over if another holds the index."""


class NoLevelsError(NoIndexError):
    """A table of changes or of forecasts, which may stand beside the index and be larger."""


@dataclass(frozen=True)
class Timeline:
    """The columns that give the periods.

    `down` is a column of periods, or those of the year and of its month or quarter. `across` are
    columns of values headed by a period, or by the part of it that `down` lacks.
    """

    down: list[int]
    across: list[int]
    yearly: bool = False


def side_by_side(table: FileTable) -> list[FileTable]:
    """The tables that stand beside each other, each starting with its own column of periods."""
    starts = [
        c
        for c, heading in enumerate(table.own)
        if heading == table.own[0] and mostly(is_evident_period, table.cells[:, c])
    ]
    bounds = list(pairwise([*starts, len(table.own)]))
    if len(starts) < 2 or starts[0] or any(end - start < 2 for start, end in bounds):
        return [table]
    return [table.part(start, end) for start, end in bounds]


def with_years(table: FileTable) -> FileTable:
    """Join a year that is written once to the months or quarters that follow it."""
    above = carried_on(table.head[table.above - 1]) if table.above else [""] * len(table.own)
    if any(
        is_year(y) and part_of_year(own) for y, own in zip(above[1:], table.own[1:], strict=True)
    ):
        columns = zip(above, table.own, table.headings, strict=True)
        joined = [f"{y} {own}" if is_year(y) and own else heading for y, own, heading in columns]
        return replace(table, headings=joined) if len(set(joined)) == len(joined) else table
    first = table.cells[:, 0]
    has_years = any(map(is_year, table.own)) or any(map(is_year, table.cells[0, 1:]))
    if has_years or not any(map(part_of_year, first[:13])):
        return table
    cells, last = table.cells.copy(), 0
    year = next(
        (year_in(f.value) for f in table.facts[::-1] if words(f.label) in ("", *_YEAR)), None
    )
    for row, cell in enumerate(first):
        if written := re.search(r"\b(19|20|21)\d\d\b", text(cell)):
            year, part = int(written[0]), part_of_year(text(cell).replace(written[0], ""))
            last = part.ordinal if part else 0
        elif year and (part := part_of_year(cell)) and part.ordinal > last:
            cells[row, 0], last = f"{year} {text(cell)}", part.ordinal
    return replace(table, cells=cells)


def find_timeline(table: FileTable, chosen: str | None) -> Timeline:
    columns = range(len(table.headings))
    parts = {c: part for c in columns if (part := _periods_a_year(table, c))}
    years_across = [c for c in columns if is_year(table.headings[c])]
    if chosen is not None:
        column = table.find(chosen)
        if column in parts and years_across:
            return Timeline([column], years_across)
        if not mostly(is_year, table.cells[:, column]):
            return Timeline([column], [])
        return _with_parts(table, column, parts) or _yearly(table, Timeline([column], [], True))
    across = [c for c in columns if is_date(h := table.headings[c]) and not _is_serial(h)]
    if len(across) > 1:
        return Timeline([], _span(table, across))
    headed = table.headed((*_YEAR, *PERIOD_HEADINGS))
    for column in table.headed(PERIOD_HEADINGS):
        if mostly(is_date, table.cells[:, column]):
            return Timeline([column], [])
    years = [c for c in (*headed, *columns) if mostly(is_year, table.cells[:, c])]
    years = [c for c in years if c not in years_across]
    if years and (line := _with_parts(table, years[0], parts)):
        return line
    if parts and years_across:
        return Timeline([max(parts, key=parts.__getitem__)], years_across)
    years = [c for c in years if c in headed or c == 0 or "year" in words(table.headings[c])]
    return _by_values(table, years[:1], across, years_across)


def _by_values(
    table: FileTable, years: list[int], across: list[int], years_across: list[int]
) -> Timeline:
    """The periods of a table in which no heading announces months or quarters."""
    dated = [c for c in range(len(table.headings)) if mostly(_is_plain_date, table.cells[:, c])]
    dates = max((len(set(table.cells[:, c])) for c in dated), default=0)
    # Dates that tell no more rows apart than the years do are days of publication.
    if years and ((count := len(set(table.cells[:, years[0]]))) > dates or count == dates > 2):
        return _yearly(table, Timeline(years, [], True))
    if years_across and (len(years_across) > 1 or not dated):
        return _yearly(table, Timeline([], _span(table, years_across), True))
    if len(dated) == 1:
        return Timeline(dated, [])
    if across and not dated:
        return Timeline([], across)
    if dated:
        names = some_of([f"'{table.headings[c]}'" for c in dated])
        raise NoIndexError(
            f"{len(dated)} of the columns hold periods: {names}.",
            remedies.using(
                "If one of them dates every value in its row, name it with {}.",
                remedies.role("period"),
            ),
        )
    raise _no_timeline(table)


def _no_timeline(table: FileTable) -> InputError:
    periods = [own for own in table.own if is_period(own)]
    if len(set(periods)) < len(periods):
        twice = next(own for own in periods if periods.count(own) > 1)
        return InputError(
            f"Several columns are headed '{twice}'. Put their tables one below another, each "
            "under the name of its series."
        )
    for cell in (*table.own, *table.cells[:1, 0]):
        if re.search(r"\d", text(cell)) and _FISCAL.search(words(cell)):
            return InputError(fiscal_year_message(cell))
    return NoIndexError(
        f"None of the columns {table.listing()} holds periods. Write them like 2024, 2024-Q3, "
        "2024-08 or 2024-08-01, in a column headed 'period'."
    )


def _check_calendar(table: FileTable, line: Timeline) -> None:
    """Refuse months and quarters of fiscal years, since some of them lie in another year."""
    headings = [_spelt_headings(table)[c] for c in line.across]
    years = [table.headings[line.down[0]], table.cells[0, line.down[0]], *headings[:1]]
    if headings and is_year(headings[0]):
        column = line.down[0]
        headings = [
            _month_or_quarter(cell, table.headings[column]) for cell in table.cells[:, column]
        ]
    order = [part.ordinal for part in map(part_of_year, dict.fromkeys(headings)) if part]
    wraps = len(order) > 2 and order[0] > order[-1] and (np.diff(order) < 0).sum() == 1
    if wraps or any(_FISCAL.search(words(cell)) for cell in years):
        raise InputError(
            "These seem to be fiscal years, some of whose months lie in another calendar year. "
            "Give each value its calendar month or quarter, like 2024-08 or 2024-Q3."
        )


def _with_parts(table: FileTable, year: int, parts: dict[int, int]) -> Timeline | None:
    """A column of years with its months or quarters, which run down beside it or across."""
    across = [c for c, heading in enumerate(_spelt_headings(table)) if part_of_year(heading)]
    if not (parts or across):
        if any(map(part_of_year, table.own)):
            raise _no_timeline(table)
        return None
    if parts:
        return Timeline([year, max(parts, key=parts.__getitem__)], [])
    return Timeline([year], _span(table, across))


def _yearly(table: FileTable, line: Timeline) -> Timeline:
    """Refuse parts of a year that were not understood, which would pass for names of series."""
    for column in set(table.headed(PERIOD_HEADINGS)) - set(line.down):
        cells = table.cells[:, column]
        if not line.down or len(set(cells)) == 1 or mostly(_is_dated, cells):
            continue
        if text(cells[0]).isdigit():
            raise InputError(
                f"The numbers under '{table.headings[column]}' may be months or quarters. Head "
                "the column 'Month' or 'Quarter'."
            )
        raise _no_period(cells[0], table.rows[0])
    for cell in (*table.own, *table.cells[0]):
        if _HALF.fullmatch(words(cell)):
            raise InputError(f"'{text(cell)}' is a half-year or a season. {EXPORT_ADVICE}")
    return line


def _span(table: FileTable, columns: list[int]) -> list[int]:
    """With the columns between them, so that a misspelt period is refused and not passed over."""
    between = range(columns[0], columns[-1] + 1)
    return [c for c in between if table.own[c] or mostly(is_number, table.cells[:, c])]


def _spelt_headings(table: FileTable) -> list[str]:
    """The headings, with I to IV as quarters and 1 to 12 as months where all are there."""
    if set(ONE_TO_TWELVE) <= set(table.headings) and "13" not in table.headings:
        return [_month_or_quarter(h, "month") if h in ONE_TO_TWELVE else h for h in table.headings]
    if set(_ROMAN) <= set(map(words, table.headings)) and "V" not in table.headings:
        return [
            _month_or_quarter(h, "quarter") if words(h) in _ROMAN else h for h in table.headings
        ]
    return table.headings


def holds_periods(table: FileTable, column: int, line: Timeline) -> bool:
    """Whether a column holds dates, periods, years, or months or quarters of a year."""
    return (
        mostly(_is_plain_date, table.cells[:, column])
        or (bool(line.down) and column in table.headed((*_YEAR, *PERIOD_HEADINGS)))
        or _periods_a_year(table, column) > 0
    )


def _is_plain_date(cell: Cell) -> bool:
    """45292 and 2024.01 are dates only under a heading that says so."""
    return not is_number(cell) and is_date(cell)


def _is_dated(cell: Cell) -> bool:
    return is_year(cell) or is_date(cell)


def is_period(cell: Cell) -> bool:
    """Whether a cell is a year, a date, or a month or a quarter with or without its year."""
    return _is_dated(cell) or part_of_year(cell) is not None


def _is_serial(heading: str) -> bool:
    return heading.isdigit() and len(heading) == 5


def _month_or_quarter(cell: Cell, heading: str) -> str:
    """A month or quarter of some year. A bare number is one only if its heading says which."""
    part = re.sub(r"^(\d+)(\.0?|st|nd|rd|th)$", r"\1", text(cell).casefold())
    if not (part.isdigit() or part in _ROMAN):
        return text(cell)
    if words(heading) in _QUARTER:
        return f"Q{_ROMAN.get(part, part)}"
    return f"M{part}" if words(heading) in _MONTH else f"({part})"


def _periods_a_year(table: FileTable, column: int) -> int:
    """12 for a column of months without their year, 4 for one of quarters, otherwise 0."""

    def per_year(cell: Cell) -> int:
        period = part_of_year(_month_or_quarter(cell, table.headings[column]))
        return period.per_year if period else 0

    cells, heading = table.cells[:, column], words(table.headings[column])
    if heading in _NAMING or (heading not in _MONTH + _QUARTER and mostly(is_number, cells)):
        return 0
    return max(map(per_year, cells[:24])) if mostly(per_year, cells) else 0


def read_timeline(table: FileTable, line: Timeline, order: str | None) -> tuple[FileTable, Cells]:
    """The table without its totals and notes, and its periods (rows, 1) or (rows, across)."""
    unclear = (table.own[c] for c, h in enumerate(table.headings) if is_by_position(h))
    if line.across and any(map(is_period, unclear)):
        raise _no_timeline(table)
    if line.down and len(line.down) + len(line.across) > 1:
        _check_calendar(table, line)
    spelt = _period_cells(table, line)
    rows = table.rows if line.down else np.array([table.header_row])
    if line.yearly:
        whens = each(_whole_year, spelt.ravel())
    else:
        whens = read_dates(spelt.ravel(), rows.repeat(spelt.shape[1]), order, periods=True)
    whens = whens.reshape(spelt.shape)
    undated = np.asarray(pd.isna(whens).all(axis=1))
    for column, periods in zip(line.across, whens.T, strict=False):
        heading = table.headings[column]
        if not (periods.any() or _is_total_or_change(heading, line) or undated.all()):
            raise _no_period(heading, table.header_row)
    if not line.down:
        return table, np.broadcast_to(whens, (len(table.rows), len(line.across)))
    totals = _find_totals(table, line, spelt[:, 0], undated)
    reason = "a total or part of a year" if line.yearly else "a total or a yearly figure"
    return table.without(totals, reason).without(undated[~totals], "a note"), whens[~undated]


def _period_cells(table: FileTable, line: Timeline) -> Cells:
    """Each value's period as one cell (rows or 1, across or 1), joined from its row and column."""
    headings: Cells = np.array(_spelt_headings(table), dtype=object)[None, line.across]
    if not line.down:
        return headings
    if len(line.down) + len(line.across) == 1:
        return np.asarray(table.cells[:, line.down])

    def years(cells: Cells) -> Cells:
        return each(lambda cell: text(year_in(cell) or cell), carried_on(cells))

    heading, cells = table.headings[line.down[-1]], table.cells[:, line.down[-1]]
    parts = each(lambda cell: _month_or_quarter(cell, heading), cells)[:, None]
    if not line.across:
        year = years(table.cells[:, line.down[0]])[:, None]
    elif is_year(headings[0, 0]):
        year = years(headings[0])
    else:
        year, parts = years(cells)[:, None], headings
    return np.asarray(year + " " + parts)


def _whole_year(cell: Cell) -> Period | None:
    year = year_in(cell)
    return Period(YEARLY, year) if year else None


def _is_total_or_change(cell: Cell, line: Timeline) -> bool:
    """Whether a cell among the periods heads a total or a change, or a month among years."""
    is_part = line.yearly and _is_plain_date(cell)
    return is_part or is_summary(cell) or is_change(cell) or "%" in text(cell)


def _find_totals(table: FileTable, line: Timeline, spelt: Cells, undated: Mask) -> Mask:
    """The totals among the rows without a period. Any other with a number in it is refused."""
    totals, first_dated = np.zeros_like(undated), undated.argmin()
    heading = table.headings[line.down[0]]
    for row in np.flatnonzero(undated):
        cells, period = table.cells[row], text(spelt[row])
        if line.across:
            period = text(cells[line.down[0]])
        if row > first_dated and heading in map(text, cells):
            raise second_table(table.rows[row])
        # A series called "Total construction" excuses no misspelt period.
        worded = not re.search(r"\d", period)
        totals[row] = _is_total_or_change(period, line) or (worded and any(map(is_summary, cells)))
        if not totals[row] and any(map(is_number, cells)):
            raise _no_period(period, table.rows[row])
    return totals


def is_summary(cell: Cell) -> bool:
    """Whether a cell stands for a total, an average or a whole year."""
    return _SUMMARY.search(words(cell)) is not None


def _no_period(cell: Cell, row: int) -> InputError:
    if _FISCAL.search(words(cell)) and not re.fullmatch(r"\d{4} (00|1[3-9])", words(cell)):
        return InputError(f"In row {row}, {fiscal_year_message(cell)}")
    return InputError(
        f"'{text(cell)}' in row {row} is not a month, a quarter, a year or a date. Write it like "
        "2024-08, 2024-Q3, 2024 or 2024-08-01."
    )
