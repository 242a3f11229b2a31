"""One table of an index file, unpivoted into its series."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from costcast import remedies
from costcast.arrays import Floats, Integers, Mask
from costcast.calendar.periods import MONTHLY, QUARTERLY, YEARLY, Period
from costcast.errors import InputError
from costcast.imports.checks import Cause, Doubt
from costcast.imports.indices.changes import A_CHANGE, Observed, is_change, is_small, says_percent
from costcast.imports.indices.columns import (
    Columns,
    Layout,
    classify_columns,
    column_text,
    is_unit,
    lay_out,
    name_values,
)
from costcast.imports.indices.forecasts import A_FORECAST, ForecastMarks
from costcast.imports.indices.frequency import (
    frequency,
    is_quarterly_average,
    series_in_words,
    stamps,
)
from costcast.imports.indices.timeline import (
    NoIndexError,
    NoLevelsError,
    Timeline,
    find_timeline,
    is_summary,
    read_timeline,
    with_years,
)
from costcast.limits import PANEL_SERIES, LimitError, check_series
from costcast.tables.cell_text import text
from costcast.tables.cells import Cells, each
from costcast.tables.numbers import index_decimal_mark, is_missing, read_numbers
from costcast.tables.options import ReadOptions
from costcast.tables.table import FileTable

# Ten to a series leave room for changes and flags. Judging more, one by one, would take long.
_MOST_COLUMNS = 10 * PANEL_SERIES


@dataclass(frozen=True)
class ChosenColumns:
    """The headings that a user gave with --series, --period and --value."""

    series: str | None
    period: str | None
    value: str | None


@dataclass(frozen=True)
class FileSeries:
    """`said` is all that its row and its column say of it. `places` are its cells' flat indices."""

    name: str
    label: str
    said: str
    observed: Observed
    places: Integers


@dataclass(frozen=True)
class IndexTable:
    """A table's values (rows, columns of values), with their periods in the same shape."""

    table: FileTable
    line: Timeline
    columns: Columns
    whens: Cells
    values: Floats
    series_column: int | None
    has_forecasts: bool
    doubts: list[Doubt]

    @cached_property
    def layout(self) -> Layout:
        periods = self.whens[:, 0]
        return lay_out(self.table, self.line, self.columns, periods, self.series_column)

    @cached_property
    def _names(self) -> Cells:
        return name_values(self.table, self.layout.keys, self.layout.names)

    @cached_property
    def _sums(self) -> Mask:
        """Rows called a total that add up all the others. A total index does not, and stays."""
        values, names = self.values, self._names[:, 0]
        if not self.layout.across or len(names) < 2:
            return np.zeros(len(names), bool)
        adds_up = np.isclose(2 * values, np.nansum(values, axis=0), rtol=1e-3)
        named = each(lambda name: not name or is_summary(name), names, bool)
        sums: Mask = named & (adds_up | np.isnan(values)).all(axis=1) & adds_up.any(axis=1)
        return sums

    @cached_property
    def series(self) -> list[FileSeries]:
        """Each under the commonest spelling of its name."""
        table, layout, width = self.table, self.layout, self.values.shape[1]
        places = np.flatnonzero(~np.isnan(self.values) & ~self._sums[:, None])
        names, values = self._names.ravel()[places], self.values.ravel()[places]
        rows = table.rows[places // width]
        for row in rows[(names == "") & bool(layout.keys)][:1]:
            heading = table.headings[layout.keys[0]]
            raise InputError(
                f"Row {row} has a value but nothing under '{heading}'. Name its series."
            )
        stamped = stamps(self.whens.ravel()[places])
        file_months, found = np.unique(stamped[:, 0]), []
        labels = name_values(table, layout.labels, layout.meanings)
        for group in _groups(names, stamped[:, 0]):
            own = group[~is_quarterly_average(stamped[group])]
            name = Counter(names[own]).most_common(1)[0][0]
            per_year = frequency(name, stamped[own], file_months)
            observed = Observed(per_year, stamped[own, 0] * per_year // 12, values[own])
            _check_repeats(name, observed, rows[own])
            row, at = divmod(places[own[-1]], width)
            label = labels[row, at] if layout.labels or not layout.keys else ""
            found.append(FileSeries(name, label, self._said(row, at), observed, places[own]))
        _check_parts_of_years(found)
        return found

    def _said(self, row: int, at: int) -> str:
        cells, column = self.table.cells[row], self.columns.values[at]
        sign = "%" * text(cells[column]).endswith("%")
        beside = map(text, cells[self.columns.descriptive])
        return " ; ".join([sign, column_text(self.table, column), *beside])

    @cached_property
    def unit_columns(self) -> list[int]:
        """Those that give a unit or a base such as `2020=100`, and name no series."""
        table, taken = self.table, {*self.columns.values, *self.layout.keys}
        return [
            column
            for column, (heading, cells) in enumerate(
                zip(table.headings, table.cells.T, strict=True)
            )
            if column not in taken
            and (is_unit(heading) or any("=" in text(cell) for cell in set(cells.tolist())))
        ]

    @property
    def setting(self) -> list[str]:
        """The titles, and the headings of the columns that describe the series."""
        return [*self.table.title, *(self.table.headings[c] for c in self.columns.descriptive)]

    def lines_of(self, series: list[FileSeries]) -> tuple[Mask, Mask]:
        """The rows, and else the columns of values, that hold these series and no other."""
        others = ~np.isnan(self.values)
        held = others.copy()
        for each_one in series:
            others.flat[each_one.places] = False
        columns = np.asarray(held.any(axis=0) & ~others.any(axis=0) & (not self.line.across))
        return np.asarray(held[:, ~columns].any(axis=1) & ~others.any(axis=1)), columns

    def without_changes(self, changes: list[FileSeries]) -> "IndexTable":
        """What is left is named afresh, so that a name is the same with or without them."""
        if not changes:
            return self
        rows, columns = self.lines_of(changes)
        values, used = self.values.copy(), np.array(self.columns.values)
        values.flat[np.concatenate([series.places for series in changes])] = np.nan
        dropped = self.columns.changes + used[columns].tolist()
        return replace(
            self,
            table=self.table.without(rows, A_CHANGE),
            columns=replace(self.columns, values=used[~columns].tolist(), changes=dropped),
            whens=self.whens[~rows][:, ~columns],
            values=values[~rows][:, ~columns],
        )

    def left_out(self) -> list[tuple[int, str]]:
        """Totals, rows without a value, and the missing-value marks in the others."""
        table, used, missing = self.table, self.columns.values, np.isnan(self.values)
        cells, empty = table.cells[:, used], np.asarray(missing.all(axis=1))
        marks = [
            (int(table.rows[row]), f"no value under '{table.headings[used[at]]}': {cells[row, at]}")
            for row, at in np.argwhere(missing & (cells != "") & ~empty[:, None])
        ]
        unread = ~empty & ~self._sums
        for series in self.series:
            unread[series.places // len(used)] = False
        return [
            *table.without(self._sums, "a total").left_out,
            *((int(row), "no value") for row in table.rows[empty]),
            *((int(row), "a quarter of a monthly series") for row in table.rows[unread]),
            *marks,
        ]


def read_index_values(table: FileTable, options: ReadOptions, chosen: ChosenColumns) -> IndexTable:
    """Find a table's periods and values, without those that are called changes."""
    series = None if chosen.series is None else table.find(chosen.series)
    value = None if chosen.value is None else table.find(chosen.value)
    table = with_years(table)
    line = find_timeline(table, chosen.period)
    if line.across and value is not None:
        raise InputError(
            "The periods run across the columns, so no one column holds the values.",
            remedies.using("Do without {}.", remedies.role("value")),
        )
    if not line.across and len(table.headings) > _MOST_COLUMNS:
        check_series(len(table.headings) - len(line.down), "The file has columns for")
    marks, table = ForecastMarks.take_from(table, line)
    table, whens = read_timeline(table, line, options.dates)
    _check_rows(table)
    columns = classify_columns(table, line, series, value)
    whens = np.broadcast_to(whens, (len(table.rows), len(columns.values)))
    forecasts = marks.find(table, line, columns.values, headings=value is None)
    doubts = _lone_forecast(table, whens, forecasts)
    if forecasts.any():
        table, whens, columns = _without_forecasts(table, whens, columns, forecasts)
    levels = pd.notna(whens).any(axis=0) & ~np.isin(columns.values, columns.changes)
    columns = replace(columns, values=np.array(columns.values)[levels].tolist())
    table, whens = _keep_levels(table, whens[:, levels], line, columns)
    cells = table.cells[:, columns.values]
    decimal = options.decimal or index_decimal_mark(cells.ravel())
    values = read_numbers(
        cells.ravel(), table.rows.repeat(cells.shape[1]), decimal, table.separator
    )
    if not levels.any():
        raise NoLevelsError("The table holds only changes. Export the index itself.")
    if np.isnan(values).all():
        raise NoIndexError("Every index level is missing. Export the file with its data.")
    if not columns.changes and any(map(is_change, table.title)):
        _check_title(table, values[~np.isnan(values)])
    values = values.reshape(cells.shape)
    return IndexTable(table, line, columns, whens, values, series, bool(forecasts.any()), doubts)


def _lone_forecast(table: FileTable, whens: Cells, marked: Mask) -> list[Doubt]:
    """One marked row with later periods after it: its mark may be meant for those too."""
    if len(rows := np.flatnonzero(marked.all(axis=1))) != 1:
        return []
    is_dated = pd.notna(whens)
    own = stamps(whens[rows[0]][is_dated[rows[0]]])[:, 0].max(initial=0)
    finding = f"Row {table.rows[rows[0]]} is marked as a forecast, and later periods are not."
    return [Doubt(Cause.FORECAST, finding)] if stamps(whens[is_dated])[:, 0].max() > own else []


def _without_forecasts(
    table: FileTable, whens: Cells, columns: Columns, marked: Mask
) -> tuple[FileTable, Cells, Columns]:
    """Drop the `marked` cells (rows, values), and the rows and columns that hold nothing else."""
    used, cells = np.array(columns.values), table.cells.copy()
    is_filled = cells[:, used] != ""
    marked, is_kept = marked & is_filled, is_filled & ~marked
    if not is_kept.any():
        raise NoLevelsError(
            "Every value is marked as a forecast. Import published values, and give a forecast as "
            "a house view in the settings."
        )
    whole_columns = np.asarray(marked.any(axis=0) & ~is_kept.any(axis=0))
    rows = np.asarray(marked.any(axis=1) & ~is_kept.any(axis=1))
    noted = [
        (int(table.rows[row]), f"{A_FORECAST}, under '{table.headings[used[at]]}'")
        for row, at in np.argwhere(marked & ~whole_columns & ~rows[:, None])
    ] + [(row, A_FORECAST) for row in table.rows[rows].tolist()]
    cells[:, used] = np.where(marked, "", cells[:, used])
    table = replace(
        table, cells=cells[~rows], rows=table.rows[~rows], left_out=table.left_out + noted
    )
    values, forecasts = used[~whole_columns].tolist(), used[whole_columns].tolist()
    return (
        table,
        whens[~rows][:, ~whole_columns],
        replace(columns, values=values, forecasts=forecasts),
    )


def _check_title(table: FileTable, values: Floats) -> None:
    if is_small(values):
        raise NoLevelsError(
            f"The title '{next(filter(is_change, table.title))}' and the values' size say that "
            "these are changes, not index levels. Export the index itself."
        )


def _check_rows(table: FileTable) -> None:
    if not len(table.rows):
        row, reason = table.left_out[-1]
        raise (NoLevelsError if reason.startswith(A_CHANGE) else NoIndexError)(
            f"No row holds an index level for a period. Row {row}, for one, is {reason}. Export "
            "the index itself."
        )


def _keep_levels(
    table: FileTable, whens: Cells, line: Timeline, columns: Columns
) -> tuple[FileTable, Cells]:
    """The table and its periods, without the rows of changes and of notes."""
    changes = np.zeros(len(table.rows), dtype=bool)
    for column in columns.descriptive:
        changes |= each(is_change, table.cells[:, column], bool)
    if not line.down and columns.descriptive:
        # A row of percentages under each series has the same name every time.
        names = pd.Series(table.cells[:, columns.descriptive[0]])
        repeated = names.duplicated(keep=False).to_numpy() & (len(columns.descriptive) == 1)
        changes |= repeated & each(says_percent, names.to_numpy(), bool)
    table, whens = table.without(changes, A_CHANGE), whens[~changes]
    if not line.down:
        rows = (
            " ".join(text(c) for c in row if not is_missing(c))
            for row in table.cells[:, line.across]
        )
        notes = np.array([bool(row) and not re.search(r"[\d#]", row) for row in rows], dtype=bool)
        table, whens = table.without(notes, "a note"), whens[~notes]
    _check_rows(table)
    return table, whens


def series_key(name: str) -> str:
    """Letter case, the width of letters and a closing full stop make no new series."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _groups(names: Cells, months: Integers) -> list[Integers]:
    """The positions of each series' observations (n,), in order of time."""
    codes, distinct = pd.factorize(each(series_key, names))
    if len(distinct) > PANEL_SERIES:
        raise LimitError(
            f"The file has at least {len(distinct):,} series, such as '{names[0]}', and the limit "
            f"is {PANEL_SERIES}.",
            remedies.using(
                "Export fewer, or name the column of series with {}.", remedies.role("series")
            ),
        )
    return np.split(np.lexsort((months, codes)), np.bincount(codes).cumsum()[:-1])


def _check_parts_of_years(series: list[FileSeries]) -> None:
    """Refuse 4 or 12 yearly series that run on from one to the next, as quarters or months do."""
    if len(series) not in (QUARTERLY, MONTHLY) or series[0].observed.per_year != YEARLY:
        return
    levels = pd.DataFrame([dict(zip(*one.observed[1:], strict=True)) for one in series])
    years = levels.sort_index(axis=1).dropna(axis=1).to_numpy().T
    if len(years) < 2:
        return
    within, yearly = np.median(abs(np.diff(years))), np.median(abs(np.diff(years, axis=0)))
    if 0 < within < yearly / 2 > np.median(abs(years[1:, 0] - years[:-1, -1])):
        raise InputError(
            f"'{series[0].name}' to '{series[-1].name}' seem to be the months or quarters of each "
            "year. Write them like Jan or Q1."
        )


def _check_repeats(name: str, observed: Observed, rows: Integers) -> None:
    per_year, ordinals, values = observed
    for at in np.flatnonzero((np.diff(ordinals) == 0) & (np.diff(values) != 0))[:1]:
        raise InputError(
            f"{series_in_words(name)} has two values for {Period(per_year, int(ordinals[at]))}: "
            f"{text(values[at])} in row {rows[at]} and {text(values[at + 1])} in row "
            f"{rows[at + 1]}.",
            remedies.using(
                "Keep one, or name the column that tells them apart with {}.",
                remedies.role("series"),
            ),
        )
