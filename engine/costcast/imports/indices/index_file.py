"""Index files: price series by month, quarter or year, in whatever layout they come.

Each sheet is cut into tables, each table is unpivoted into series, and then the series are judged
together: which are changes of others, which are one series, and which describe the economy.
"""

import re
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from costcast import phrases, remedies
from costcast.calendar.periods import YEARLY, ByPeriod, Period
from costcast.errors import InputError, about
from costcast.imports.indices import macro
from costcast.imports.indices.changes import A_CHANGE, find_changes, is_percentage, is_small
from costcast.imports.indices.columns import (
    LABEL_HEADINGS,
    NAMELESS,
    SERIES_HEADINGS,
    UNNAMED,
    has_ids,
    is_remark,
)
from costcast.imports.indices.frequency import called
from costcast.imports.indices.series import (
    Chosen,
    FileSeries,
    IndexTable,
    identity,
    read_index_values,
)
from costcast.imports.indices.timeline import (
    PERIOD_HEADINGS,
    NoIndexError,
    OnlyChangesError,
    side_by_side,
)
from costcast.limits import LimitError, limits_only
from costcast.tables.cells import HEAD_ROWS, Grid, mostly, text
from costcast.tables.dates import is_date
from costcast.tables.files import open_sheets
from costcast.tables.header import is_by_position, kind_of
from costcast.tables.numbers import is_number
from costcast.tables.options import ReadOptions
from costcast.tables.stacked import tables_in
from costcast.tables.table import FileTable, by_reason, read_table
from costcast.tables.text import Text

__all__ = ["NAMELESS", "IndexFile", "read_index_table", "read_indices", "read_labels"]

_HEADINGS = (*SERIES_HEADINGS, *LABEL_HEADINGS, *UNNAMED, *PERIOD_HEADINGS)
# Enough of a long file to hold over 500 series of forty years of months.
_FIRST_CELLS = 1_000_000
_UNTITLED_SHEET = re.compile(r"sheet|tabelle|feuille?|hoja|planilha|foglio|blad")
_NO_TITLE = re.compile(r"^#|^\W*(base|index)?[^a-z]*= ?100", re.IGNORECASE)
_BASE = re.compile(r"(?<!\d)((?:19|20)\d\d)[^=|]{0,12}= ?100(?![.,]?\d*[1-9])")
_UNUSED = "another version or a part of a macro series"
_period = cache(Period)


@dataclass(frozen=True)
class IndexFile:
    """What was understood of a file.

    `series` holds each one's values in order of time, as published. A lone series that the file
    does not name has the key `NAMELESS`. `roles` says in words what each column was taken for,
    `left_out` gives row numbers with reasons, and `labels` the words for series that are named by
    a code. `macro` says which series are the `cpi`, the `gdp` and the `rate`.
    """

    series: dict[str, ByPeriod] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    left_out: list[tuple[int, str]] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    macro: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        if not self.series:
            return phrases.counted(len(self.labels), "label")
        periods = [period for values in self.series.values() for period in values]
        first, last = (pick(periods, key=lambda each: each.middle_month) for pick in (min, max))
        return f"{len(self.series)} series, {len(periods):,} values, {first} to {last}"

    def remarks(self) -> list[str]:
        return [*dict.fromkeys(self.notes), *phrases.left_out(by_reason(self.left_out))]


@dataclass(frozen=True)
class _Found:
    """A table that holds series, and the name of its sheet if the workbook has others."""

    sheet: str
    index: IndexTable

    @property
    def rows(self) -> str:
        table = self.index.table
        return f"rows {table.header_row}-{table.rows[-1]}{_on(self.sheet)}"

    @property
    def base(self) -> str | None:
        """The base year that is stated nearest above the header."""
        years = _BASE.findall(" | ".join(self.index.table.title))
        return years[-1] if years else None


def read_index_table(path: Path, options: ReadOptions) -> FileTable:
    return read_table(path, options, _HEADINGS)


def read_labels(path: Path, options: ReadOptions) -> dict[str, str]:
    """Read a file of series and their labels."""
    with about(path.name):
        return labels_in(read_index_table(path, options))


def read_indices(
    path: Path,
    options: ReadOptions,
    *,
    series_column: str | None = None,
    period_column: str | None = None,
    value_column: str | None = None,
) -> IndexFile:
    """Read every series of a file. Signs and gaps are the caller's to judge."""
    chosen = Chosen(series_column, period_column, value_column)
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
            found = found if value_column else _without_changes(found, file)
            _gather(_without_asides(found, file), file)
        file.left_out.sort()
        return file


def _on(sheet: str) -> str:
    return f" of the sheet '{sheet}'" if sheet else ""


def _find_tables(
    sheets: dict[str, Grid | Text], options: ReadOptions, chosen: Chosen, file: IndexFile
) -> list[_Found]:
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
                    found += [_Found(sheet, index)] if index.series else []
    read = sum(each.index.values.size for each in found)
    for sheet, table, cause in sorted(passed, key=lambda each: -each[1].cells.size):
        # The largest table of a file is its point, and is never passed over for a small one.
        numbers = sum(kind_of(cell) == "number" for cell in table.cells.flat[: 20 * read + 100])
        if not found or (numbers > read and not isinstance(cause, OnlyChangesError)):
            if not sheet:
                raise InputError(cause.cause, cause.remedy)
            other = remedies.using("Another sheet can be chosen with {}.", remedies.SHEET)
            remedy = cause.remedy if cause.remedy.page else other
            raise InputError(f"In the sheet '{sheet}': {cause.cause}", remedy)
        rows = f"rows {table.header_row}-{table.rows[-1]}{_on(sheet)}"
        file.notes.append(f"Left out, {rows}: a table without index levels")
    if not (found or file.labels):
        raise InputError(f"None of the sheets {phrases.some_of(list(sheets))} holds a table.")
    return found


def _tables(sheet: str, whole: Grid | Text, file: IndexFile) -> list[FileTable]:
    try:
        return [part for table in tables_in(whole, _HEADINGS) for part in side_by_side(table)]
    except InputError as error:
        if not sheet or isinstance(error, LimitError):
            raise
        file.notes.append(f"Left out, the sheet '{sheet}': it holds no table with a header")
        return []


def _described(found: list[_Found]) -> list[macro.Described]:
    return [
        macro.Described(s.name, s.label, s.said, setting, is_small(s.observed.values))
        for each in found
        for setting in [each.index.setting]
        for s in each.index.series
    ]


def _without_changes(found: list[_Found], file: IndexFile) -> list[_Found]:
    """Less the series whose values or units show them to be changes."""
    series = [one for each in found for one in each.index.series]
    changes = find_changes([one.observed for one in series])
    changes |= {at for at, one in enumerate(series) if is_percentage(one.said, one.observed.values)}
    if changes:
        kinds = macro.recognise(_described(found))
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


def _without_asides(found: list[_Found], file: IndexFile) -> list[_Found]:
    """Less yearly tables on a sheet of months or quarters, and sheets that only list the series."""

    def most(measure: str, tables: list[_Found]) -> int:
        observed = [one.observed for each in tables for one in each.index.series]
        return max(len(o.values) if measure == "values" else o.per_year for o in observed)

    kept = []
    for each in found:
        sheet = [other for other in found if other.sheet == each.sheet]
        if most("per year", [each]) == YEARLY < most("per year", sheet):
            file.notes.append(f"Left out, {each.rows}: yearly figures beside months or quarters")
        elif most("values", sheet) == 1 < most("values", found):
            file.notes.append(f"Left out, {each.rows}: a list with one figure for each series")
        else:
            kept.append(each)
    return kept


def _gather(found: list[_Found], file: IndexFile) -> None:
    """Put the series of every table into the file."""
    _check_sheets(found)
    kinds, unused = macro.choose(_described(found))
    names = enumerate(_names(found))
    sources: dict[str, _Found] = {}
    for each in found:
        dropped = []
        for one, (at, name) in zip(each.index.series, names, strict=False):
            if at in unused:
                dropped.append(one)
            else:
                _check_one_base(name, one, each)
                _add(file, name, one, sources.setdefault(name, each), each)
                file.macro.update({name: kinds[at]} if at in kinds else {})
        _account_for(each, dropped, file)
    if NAMELESS in file.series and len(file.series) > 1:
        raise InputError(
            f"The series in {sources[NAMELESS].rows} has no name, and the file holds others. Head "
            "its column with its name, or write the name above its table."
        )


def _names(found: list[_Found]) -> list[str]:
    """Every series' name. Tables' titles tell namesakes apart, and name the nameless."""
    titles = _titles([each.index.table for each in found])
    pairs = [
        (one.name, t) for each, t in zip(found, titles, strict=True) for one in each.index.series
    ]
    under: dict[str, set[str]] = {}
    for name, title in pairs:
        under.setdefault(identity(name), set()).add(title)
    names, spellings = [], dict[str, str]()
    for name, title in pairs:
        own = under[identity(name)]
        takes_title = all(own) and (len(own) > 1 or (not name and len(under) > 1))
        full = ", ".join(filter(None, (title, name))) if takes_title else name
        names.append(spellings.setdefault(identity(full), full))
    return names


def _titles(tables: list[FileTable]) -> list[str]:
    """Each table's title that not all the others have. One that gives its ids needs none."""

    def gist(title: str) -> str:
        return re.sub(r"[\W\d]|cont(inued|'?d)\b|page", "", title.casefold())

    said = [
        [
            text(fact.value)
            for fact in table.facts
            if kind_of(fact.value) == "text" and not is_remark(f"{fact.label} {fact.value}")
            if not (has_ids(table) or _NO_TITLE.search(text(fact.value)))
        ]
        for table in tables
    ]
    shared = set.intersection(*({gist(title) for title in titles} for titles in said)) | {""}
    own = [[title for title in titles if gist(title) not in shared] for titles in said]
    # The first table also has the whole file's title over it, so only the nearest lines are taken.
    lines = min(filter(None, map(len, own)), default=1)
    return [", ".join(titles[-lines:]) for titles in own]


def _check_one_base(name: str, series: FileSeries, found: _Found) -> None:
    """A note between a series' values that gives another base year breaks the series in two."""
    table = found.index.table
    rows = table.rows[series.places // found.index.values.shape[1]]
    for row, reason in table.left_out:
        stated = _BASE.findall(reason) if rows.min() < row < rows.max() else []
        if stated and stated[-1] != found.base:
            raise _two_bases(name, f"at row {row}{_on(found.sheet)}, to {stated[-1]}=100")


def _two_bases(name: str, where: str) -> InputError:
    return InputError(
        f"{called(name)} changes its base year {where}.",
        remedies.using(
            "Import the earlier values first, and then the later ones, and give {} the factor "
            'from the old base to the new, as in "SERIES=0.8". Only if all the values are on one '
            "base already, delete the text that says otherwise.",
            remedies.LINK,
        ),
    )


def _add(file: IndexFile, name: str, series: FileSeries, first: _Found, source: _Found) -> None:
    if is_by_position(name):
        raise InputError(
            f"Several columns of values have no name of their own, such as '{name}'. Head each "
            "with the name of its series."
        )
    per_year, ordinals, values = series.observed
    periods = map(_period, [per_year] * len(values), ordinals.tolist())
    new = dict(zip(periods, values.tolist(), strict=True))
    if old := file.series.get(name):
        if first.base and source.base and first.base != source.base:
            raise _two_bases(name, f"in {source.rows}, from {first.base}=100 to {source.base}=100")
        differing = [period for period in new if old.get(period, new[period]) != new[period]]
        if differing or next(iter(old)).per_year != per_year:
            cause = f"two values for {differing[0]}" if differing else "two kinds of period"
            remedy = remedies.using("Keep one table, or give the two series different names.")
            if first.sheet != source.sheet:
                remedy = remedies.using("Choose one with {}.", remedies.SHEET)
            raise InputError(
                f"{called(name)} has {cause}, in {first.rows} and in {source.rows}.", remedy
            )
        new = dict(sorted((old | new).items()))
    file.series[name] = new
    if series.label and series.label != name:
        file.labels.setdefault(name, series.label)


def _account_for(found: _Found, dropped: list[FileSeries], file: IndexFile) -> None:
    """Note what each column of a table was taken for, and the rows that were left out."""
    index, table = found.index, found.index.table
    roles, left_out = dict(index.layout.roles), index.left_out()
    if dropped:
        rows, columns = index.lines_of(dropped)
        for column in np.array(index.columns.values)[columns]:
            roles[table.headings[column]] = f"not used: {_UNUSED}"
        left_out += [(int(row), _UNUSED) for row in table.rows[rows]]
    file.roles.update(roles | file.roles)
    where = f"in the sheet '{found.sheet}', " if found.sheet else ""
    file.left_out.extend((row, where + reason) for row, reason in left_out)


def _check_sheets(found: list[_Found]) -> None:
    """Sheets are read together if they are numbered parts of one, or give each series' id."""
    sheets = list(dict.fromkeys(each.sheet for each in found))
    stems = {re.sub(r"[\W\d_]", "", sheet).casefold() for sheet in sheets}
    are_parts = len(stems) == 1 and not _UNTITLED_SHEET.fullmatch(min(stems))
    if len(sheets) > 1 and not (are_parts or all(has_ids(e.index.table) for e in found)):
        raise InputError(
            f"Several sheets hold series of their own: {phrases.some_of(sheets, 10)}.",
            remedies.using("Choose one with {}.", remedies.SHEET),
        )


def _headed(table: FileTable) -> tuple[list[int], list[int]]:
    label = table.headed(LABEL_HEADINGS)[:1]
    return [c for c in table.headed(SERIES_HEADINGS) if c not in label][:1], label


def is_label_table(table: FileTable) -> bool:
    """Whether a table has columns headed as series and labels, and no figures or periods."""
    series, label = _headed(table)
    others = (cells for c, cells in enumerate(table.cells.T) if c not in series)
    return bool(series and label) and not any(
        mostly(lambda cell: is_number(cell) or is_date(cell), cells) for cells in others
    )


def labels_in(table: FileTable) -> dict[str, str]:
    series, label = _headed(table)
    if not (series and label) and (len(table.headings) != 2 or not (series or label)):
        raise InputError(f"The header is {table.listing()}. Head two columns 'series' and 'label'.")
    first = series[0] if series else 1 - label[0]
    pairs = table.cells[:, [first, label[0] if label else 1 - first]]
    labels: dict[str, str] = {}
    for row, pair in zip(table.rows, pairs, strict=True):
        name, meaning = map(text, pair)
        if name and meaning and labels.setdefault(name, meaning) != meaning:
            raise InputError(
                f"Row {row} labels {name} '{meaning}', and an earlier row '{labels[name]}'. "
                "Keep one of the two."
            )
    return labels
