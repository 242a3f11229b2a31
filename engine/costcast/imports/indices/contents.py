"""What an index file holds: the series of all its tables, named and joined."""

import re
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from costcast import phrases, remedies
from costcast.calendar.periods import ByPeriod, Period
from costcast.errors import InputError
from costcast.imports.checks import Doubt
from costcast.imports.indices import macro
from costcast.imports.indices.changes import is_small
from costcast.imports.indices.columns import NAMELESS, has_ids, is_remark, is_unit
from costcast.imports.indices.frequency import series_in_words
from costcast.imports.indices.series import FileSeries, IndexTable, series_key
from costcast.tables.cell_text import text, words
from costcast.tables.header import is_by_position, kind_of
from costcast.tables.table import FileTable, by_reason

_UNTITLED_SHEET = re.compile(r"sheet|tabelle|feuille?|hoja|planilha|foglio|blad")
_NO_TITLE = re.compile(r"^#|^\W*(base|index)?[^a-z]*= ?100", re.IGNORECASE)
_BASE = re.compile(r"(?<!\d)((?:19|20)\d\d)[^=|]{0,12}= ?100(?![.,]?\d*[1-9])")
_REBASED = re.compile(r"rebas|new base|umbasier", re.IGNORECASE)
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
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def summary(self) -> str:
        if not self.series:
            return phrases.counted(len(self.labels), "label")
        ends = [next(iter(side)) for own in self.series.values() for side in (own, reversed(own))]
        first, last = (pick(ends, key=lambda each: each.middle_month) for pick in (min, max))
        count = sum(map(len, self.series.values()))
        return f"{len(self.series)} series, {count:,} values, {first} to {last}"

    def remarks(self) -> list[str]:
        return [*dict.fromkeys(self.notes), *phrases.left_out(by_reason(self.left_out))]


@dataclass(frozen=True)
class FoundTable:
    """A table that holds series, and the name of its sheet if the workbook has others."""

    sheet: str
    index: IndexTable

    @property
    def rows(self) -> str:
        return rows_of(self.index.table, self.sheet)

    @property
    def base(self) -> str | None:
        """The base year that is stated nearest above the header."""
        years = _BASE.findall(" | ".join(self.index.table.title))
        return years[-1] if years else None


def rows_of(table: FileTable, sheet: str) -> str:
    return f"rows {table.header_row}-{table.rows[-1]}{_on_sheet(sheet)}"


def _on_sheet(sheet: str) -> str:
    return f" of the sheet '{sheet}'" if sheet else ""


def described(found: list[FoundTable]) -> list[macro.SeriesDescription]:
    return [
        macro.SeriesDescription(s.name, s.label, s.said, setting, is_small(s.observed.values))
        for each in found
        for setting in [each.index.setting]
        for s in each.index.series
    ]


def gather(found: list[FoundTable], file: IndexFile) -> None:
    """Put the series of every table into the file."""
    _check_sheets(found)
    kinds, unused = macro.choose(described(found))
    names = enumerate(_names(found))
    sources: dict[str, FoundTable] = {}
    for each in found:
        dropped = []
        for one, (at, name) in zip(each.index.series, names, strict=False):
            if at in unused:
                dropped.append(one)
            else:
                _check_one_base(name, one, each)
                _check_one_unit(name, one, each)
                _add(file, name, one, sources.setdefault(name, each), each)
                file.macro.update({name: kinds[at]} if at in kinds else {})
        _account_for(each, dropped, file)
    if NAMELESS in file.series and len(file.series) > 1:
        raise InputError(
            f"The series in {sources[NAMELESS].rows} has no name, and the file holds others. Head "
            "its column with its name, or write the name above its table."
        )


def _names(found: list[FoundTable]) -> list[str]:
    """Every series' name. Tables' titles tell namesakes apart, and name the nameless."""
    titles = own_titles([each.index.table for each in found])
    pairs = [
        (one.name, t) for each, t in zip(found, titles, strict=True) for one in each.index.series
    ]
    under: dict[str, set[str]] = {}
    for name, title in pairs:
        under.setdefault(series_key(name), set()).add(title)
    names, spellings = [], dict[str, str]()
    for name, title in pairs:
        own = under[series_key(name)]
        takes_title = all(own) and (len(own) > 1 or (not name and len(under) > 1))
        full = ", ".join(filter(None, (title, name))) if takes_title else name
        names.append(spellings.setdefault(series_key(full), full))
    return names


def own_titles(tables: list[FileTable]) -> list[str]:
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


def _check_one_base(name: str, series: FileSeries, found: FoundTable) -> None:
    """A note between a series' values that gives another base year breaks the series in two."""
    table = found.index.table
    rows = table.rows[series.places // found.index.values.shape[1]]
    for row, reason in table.left_out:
        stated = _BASE.findall(reason) if rows.min() < row < rows.max() else []
        if stated and stated[-1] != found.base:
            raise _two_bases(name, f"at row {row}{_on_sheet(found.sheet)}, to {stated[-1]}=100")


def _check_one_unit(name: str, series: FileSeries, found: FoundTable) -> None:
    """A column beside a series' values may give it another base year or unit part of the way."""
    table = found.index.table
    rows = series.places // found.index.values.shape[1]
    for column in found.index.unit_columns:
        cells = table.cells[rows, column]
        said = [text(cell) for cell in dict.fromkeys(cells.tolist())]
        bases = [years[-1] for years in map(_BASE.findall, said) if years]
        # A remark in one later row may name another base than the title's, or say that it is new.
        is_new = bases and (found.base not in (None, bases[0]) or _REBASED.search(" ".join(said)))
        is_remarked = is_new and not _BASE.search(said[0])
        units = {words(each) for each in said if each} if is_unit(table.headings[column]) else ()
        if len(set(bases)) > 1 or is_remarked or len(units) > 1:
            last = next(each for each in said[::-1] if each and (not bases or _BASE.search(each)))
            row = table.rows[rows[[text(cell) == last for cell in cells]][0]]
            raise _two_bases(name, f"or its unit at row {row}{_on_sheet(found.sheet)}, to '{last}'")


def _two_bases(name: str, where: str) -> InputError:
    return InputError(
        f"{series_in_words(name)} changes its base year {where}.",
        remedies.using(
            "Import the earlier values first, and then the later ones, and give {} the factor "
            'from the old base to the new, as in "SERIES=0.8". Only if all the values are on one '
            "base already, delete the text that says otherwise.",
            remedies.LINK,
        ),
    )


def _add(
    file: IndexFile, name: str, series: FileSeries, first: FoundTable, source: FoundTable
) -> None:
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
                f"{series_in_words(name)} has {cause}, in {first.rows} and in {source.rows}.",
                remedy,
            )
        new = dict(sorted((old | new).items()))
    file.series[name] = new
    if series.label and series.label != name:
        file.labels.setdefault(name, series.label)


def _account_for(found: FoundTable, dropped: list[FileSeries], file: IndexFile) -> None:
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


def _check_sheets(found: list[FoundTable]) -> None:
    """Sheets are read together if they are numbered parts of one, or give each series' id."""
    sheets = list(dict.fromkeys(each.sheet for each in found))
    stems = {re.sub(r"[\W\d_]", "", sheet).casefold() for sheet in sheets}
    are_parts = len(stems) == 1 and not _UNTITLED_SHEET.fullmatch(min(stems))
    if len(sheets) > 1 and not (are_parts or all(has_ids(e.index.table) for e in found)):
        raise InputError(
            f"Several sheets hold series of their own: {phrases.some_of(sheets, 10)}.",
            remedies.using("Choose one with {}.", remedies.SHEET),
        )
