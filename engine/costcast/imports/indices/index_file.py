"""Index files: price series by month, quarter or year, in whatever layout they come.

Each sheet is cut into tables, each table is unpivoted into series, and then the series are judged
together: which are changes of others, which are one series, and which describe the economy.
"""

from contextlib import nullcontext
from dataclasses import replace
from itertools import compress
from pathlib import Path

from costcast import phrases, remedies
from costcast.calendar.periods import YEARLY
from costcast.errors import InputError, about, quoted
from costcast.imports.checks import Cause, Doubt
from costcast.imports.indices import macro
from costcast.imports.indices.changes import A_CHANGE, find_changes, is_percentage
from costcast.imports.indices.columns import HEADINGS
from costcast.imports.indices.contents import (
    FoundTable,
    IndexFile,
    described,
    gather,
    own_titles,
    rows_of,
)
from costcast.imports.indices.forecasts import A_FORECAST, is_mark, mention_of_forecasts
from costcast.imports.indices.labels import is_label_table, labels_in
from costcast.imports.indices.series import ChosenColumns, read_index_values
from costcast.imports.indices.timeline import NoIndexError, NoLevelsError, side_by_side
from costcast.limits import LimitError, limits_only
from costcast.tables.cells import HEAD_ROWS, Grid
from costcast.tables.files import open_sheets
from costcast.tables.header import kind_of
from costcast.tables.options import ReadOptions
from costcast.tables.stacked import tables_in
from costcast.tables.table import FileTable, read_table
from costcast.tables.text import Text

# Enough of a long file to hold over 500 series of forty years of months.
_FIRST_CELLS = 1_000_000


def read_index_table(path: Path, options: ReadOptions) -> FileTable:
    return read_table(path, options, HEADINGS)


def read_indices(
    path: Path,
    options: ReadOptions,
    *,
    series_column: str | None = None,
    period_column: str | None = None,
    value_column: str | None = None,
) -> IndexFile:
    """Read every series of a file. Signs and gaps are the caller's to judge."""
    chosen = ChosenColumns(series_column, period_column, value_column)
    with about(path.name):
        sheets = open_sheets(path, options.sheet)
        if len(sheets) == 1:
            sheets = {"": sheets.popitem()[1]}
        if isinstance(whole := sheets.get(""), Text) and (
            start := whole.start(_FIRST_CELLS // whole.width(HEAD_ROWS) + 50)
        ):
            with limits_only():
                _find_tables({"": start}, options, chosen, IndexFile())
        file = IndexFile()
        if found := _find_tables(sheets, options, chosen, file):
            found = _without_forecasts(found, file)
            found = found if value_column else _without_changes(found, file)
            gather(_without_asides(found, file), file)
        file.left_out.sort()
        return file


def _find_tables(
    sheets: dict[str, Grid | Text], options: ReadOptions, chosen: ChosenColumns, file: IndexFile
) -> list[FoundTable]:
    """The tables that hold series. `file` takes the labels, and a note of every other table."""
    found, passed = [], []
    for sheet, whole in sheets.items():
        with about(f"sheet '{sheet}'") if sheet else nullcontext():
            for table in _tables(sheet, whole, file):
                if is_label_table(table):
                    file.labels.update(labels_in(table))
                    continue
                try:
                    index = read_index_values(table, options, chosen)
                except NoIndexError as error:
                    passed.append((sheet, table, error))
                else:
                    found += [FoundTable(sheet, index)] if index.series else []
    read = sum(each.index.values.size for each in found)
    for sheet, table, cause in sorted(passed, key=lambda each: -each[1].cells.size):
        # A file's largest table is what the user meant, so it is never left out for a small one.
        numbers = sum(kind_of(cell) == "number" for cell in table.cells.flat[: 20 * read + 100])
        if not found or (numbers > read and not isinstance(cause, NoLevelsError)):
            if not sheet:
                raise InputError(cause.cause, cause.remedy)
            other = remedies.using("Another sheet can be chosen with {}.", remedies.SHEET)
            remedy = cause.remedy if cause.remedy.page else other
            raise InputError(f"In the sheet '{sheet}': {cause.cause}", remedy)
        file.notes.append(f"Left out, {rows_of(table, sheet)}: a table without index levels")
    if not (found or file.labels):
        raise InputError(f"None of the sheets {phrases.some_of(list(sheets))} holds a table.")
    return found


def _tables(sheet: str, whole: Grid | Text, file: IndexFile) -> list[FileTable]:
    try:
        return [part for table in tables_in(whole, HEADINGS) for part in side_by_side(table)]
    except InputError as error:
        if not sheet or isinstance(error, LimitError):
            raise
        file.notes.append(f"Left out, the sheet '{sheet}': it holds no table with a header")
        return []


def _without_forecasts(found: list[FoundTable], file: IndexFile) -> list[FoundTable]:
    """Drop the tables that their title or their sheet calls forecasts, where there are others."""
    titles = own_titles([each.index.table for each in found])
    marked = [is_mark(t) or is_mark(each.sheet) for t, each in zip(titles, found, strict=True)]
    if any(marked) and not all(marked):
        file.notes.extend(f"Left out, {one.rows}: {A_FORECAST}" for one in compress(found, marked))
        return [each for each, is_marked in zip(found, marked, strict=True) if not is_marked]
    file.doubts.extend(doubt for each in found for doubt in each.index.doubts)
    is_settled = any(each.index.has_forecasts for each in found)
    mentions = filter(None, (mention_of_forecasts(each.index.table) for each in found))
    if not is_settled and (said := next(mentions, "")):
        finding = f"It says {quoted(said)}, and marks no value as a forecast."
        file.doubts.append(Doubt(Cause.FORECAST, finding))
    return found


def _without_changes(found: list[FoundTable], file: IndexFile) -> list[FoundTable]:
    """Drop the series whose values or units show them to be changes."""
    series = [one for each in found for one in each.index.series]
    changes = find_changes([one.observed for one in series])
    changes |= {at for at, one in enumerate(series) if is_percentage(one.said, one.observed.values)}
    if changes:
        kinds = macro.recognise(described(found))
        changes -= {at for at, kind in kinds.items() if kind == "rate"}
        # A file may be imported as macro series, whose interest rate has this name.
        changes -= {at for at in changes if len(series) == 1 and series[at].name == "rate"}
    if len(changes) == len(series):
        raise InputError(
            "The file holds only percentages, not index levels. Export the index itself, or "
            "work one out: start at 100, and multiply by 1 plus each period's change."
        )
    unwanted, kept = {id(series[at]) for at in changes}, []
    for each in found:
        own = [one for one in each.index.series if id(one) in unwanted]
        if len(own) == len(each.index.series):
            file.notes.append(f"Left out, {each.rows}: {A_CHANGE}")
        else:
            kept.append(replace(each, index=each.index.without_changes(own)))
    return kept


def _without_asides(found: list[FoundTable], file: IndexFile) -> list[FoundTable]:
    """Drop yearly tables on a sheet of months or quarters, and sheets that only list the series."""

    def highest_frequency(tables: list[FoundTable]) -> int:
        return max(one.observed.per_year for each in tables for one in each.index.series)

    def most_values(tables: list[FoundTable]) -> int:
        return max(len(one.observed.values) for each in tables for one in each.index.series)

    kept = []
    for each in found:
        sheet = [other for other in found if other.sheet == each.sheet]
        if highest_frequency([each]) == YEARLY < highest_frequency(sheet):
            file.notes.append(f"Left out, {each.rows}: yearly figures beside months or quarters")
        elif most_values(sheet) == 1 < most_values(found):
            file.notes.append(f"Left out, {each.rows}: a list with one figure for each series")
        else:
            kept.append(each)
    return kept
