"""Which columns of an index file hold values, and which say what series a row belongs to."""

import re
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import pandas as pd

from costcast.imports.indices.changes import A_CHANGE, is_change
from costcast.imports.indices.forecasts import A_FORECAST
from costcast.imports.indices.timeline import (
    PERIOD_HEADINGS,
    NoIndexError,
    NoLevelsError,
    Timeline,
    holds_periods,
)
from costcast.tables.cell_text import Cell, text, words
from costcast.tables.cells import Cells, carried_on, each, mostly
from costcast.tables.dates import is_year
from costcast.tables.header import is_by_position
from costcast.tables.numbers import is_missing, is_number
from costcast.tables.table import FileTable

NAMELESS = ""
ID_HEADINGS = ("series id", "series code", "vector", "idbank", "cdid")
SERIES_HEADINGS = (
    *ID_HEADINGS,
    *("series", "serie", "série", "reihe", "code"),
    *("trade", "gewerk", "series name", "name", "material", "item"),
)
LABEL_HEADINGS = (
    *("label", "series title", "series name", "title", "name", "description", "bezeichnung"),
    *("libellé", "libelle"),
)
_VALUE_HEADINGS = (
    *("value", "obs value", "observation value", "index value"),
    *("wert", "valeur", "valor"),
)
_LEVEL_HEADINGS = (
    *("index", "indice", "índice", "indexwert"),
    *("level", "price", "price index", "values"),
)
_UNNAMED = (*_VALUE_HEADINGS, *_LEVEL_HEADINGS)
HEADINGS = (*SERIES_HEADINGS, *LABEL_HEADINGS, *_UNNAMED, *PERIOD_HEADINGS)
_REMARK = re.compile(
    r"\b((foot)?notes?|comments?|remarks?|status|flags?|symbol|source|terminated|decimals|updated?"
    r"|bemerkung|anmerkung|quelle)\b|^value q$"
)
_UNIT = re.compile(r"\b(units?|uom|einheit|unité|base)\b")
_ONLY_UNIT = re.compile(
    r"(value )?(units?|uom|einheit|unité)( of measure)?|currency|scalar factor"
    r"|(index )?base (year|period)|index base|basisjahr"
)
_IDENTIFIER = re.compile(r"\b(id|idbank|code)$|^(series|s[eé]rie|reihe)$")
_COUNTER = re.compile(r"no|nr|row|unnamed 0|weights?|gewicht|(foot)?notes?|")
_ROW_ID = re.compile(r"((row|record|entry|obs|observation) )?(id|key|ref)|uuid|guid|record")
_CODE = re.compile(r"\S*\d\S*|[A-Z_-]+")


@dataclass(frozen=True)
class Columns:
    """The columns of values, those of text that may describe a series, and those left out."""

    values: list[int]
    descriptive: list[int]
    changes: list[int]
    forecasts: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Layout:
    """The columns of values, those that name and label each row's series, and all roles in words.

    `names` has what each column of values adds to its series' name, which may be nothing, and
    `meanings` its label. With `across` each row is a whole series.
    """

    values: list[int]
    keys: list[int]
    labels: list[int]
    names: list[str]
    meanings: list[str]
    across: bool
    roles: dict[str, str]


def classify_columns(
    table: FileTable, line: Timeline, series: int | None, value: int | None
) -> Columns:
    headings = table.headings
    free = [
        c
        for c in range(len(headings))
        if c not in (*line.down, *line.across, value)
        and (c == series or not holds_periods(table, c, line))
    ]
    numeric = [
        c
        for c in free
        if c != series
        and not (_IDENTIFIER.search(words(headings[c])) or is_unit(headings[c]))
        and _holds_numbers(table.cells[:, c])
    ]
    descriptive = [
        c
        for c in free
        if c not in numeric and not is_remark(headings[c]) and (table.cells[:, c] != "").any()
    ]
    if line.across:
        descriptive = [c for c in descriptive if not _holds_flags(table, c)]
    if value is not None:
        return Columns([value], descriptive, [])
    changes = [c for c in line.across or numeric if is_change(column_text(table, c))]
    if line.across:
        return Columns(line.across, descriptive, changes)
    values = _value_columns(table, [c for c in numeric if c not in changes], bool(descriptive))
    if not values and changes:
        raise NoLevelsError(
            f"The columns {table.listing()} hold only changes. Export the index itself."
        )
    if not values:
        raise NoIndexError(f"The columns {table.listing()} hold no numbers. Export the index.")
    return Columns(values, descriptive, changes)


def _value_columns(table: FileTable, numeric: list[int], is_long: bool) -> list[int]:
    present = [c for c in numeric if table.own[c] or (table.cells[:, c] != "").any()]
    figures = [c for c in present if not _is_counter(table, c)]
    # What stands beside the series without a word over it is someone's working.
    levels = [c for c in figures if (table.head[:, c] != "").any() or table.groups[c]] or figures
    return (
        [c for c in table.headed(_VALUE_HEADINGS) if c in numeric][:1]
        or [c for c in table.headed(_LEVEL_HEADINGS) if c in levels and is_long][:1]
        or levels
        or (numeric if len(numeric) == 1 else [])
    )


def _is_counter(table: FileTable, column: int) -> bool:
    """Whether a column numbers the rows, by its heading or by running 1, 2, 3."""
    heading = words(table.headings[column])
    if _COUNTER.fullmatch(heading) or _ROW_ID.fullmatch(heading):
        return True
    start = [text(cell) for cell in table.cells[:12, column]]
    counts = ([str(first + row) for row in range(len(start))] for first in (0, 1))
    return len(start) > 2 and start in counts


def column_text(table: FileTable, column: int) -> str:
    """All that the header, the groups and the rows of details say of a column."""
    details = [
        text(row[column])
        for at, row in enumerate(table.head)
        if at > table.above or (at < table.above and (row[1:] != "").all())
        if not is_remark(row[0])
    ]
    nearest = table.groups[column][-1:] if table.above and table.head[table.above - 1].any() else ()
    return " ".join([table.own[column], *details, *nearest])


def _holds_flags(table: FileTable, column: int) -> bool:
    """Whether a column has no heading, and only letters such as `p` for provisional."""
    flags = (re.fullmatch(r"[a-z]{0,2}", text(cell)) for cell in table.cells[:, column])
    return not table.own[column] and all(flags)


def _holds_numbers(cells: Cells) -> bool:
    sample = pd.unique(cells)[:60]
    sample = sample[~each(is_missing, sample, bool)]
    # Numbers with words around them, such as "ca. 98", are to be refused rather than passed over.
    digits = mostly(lambda cell: re.search(r"\d", text(cell)), sample)
    return not len(sample) or (digits and any(map(is_number, sample)))


def lay_out(
    table: FileTable, line: Timeline, columns: Columns, periods: Cells, series: int | None
) -> Layout:
    """Settle how the values are named, given each row's period (rows,)."""
    used = columns.values
    first = table.headings[used[0]]
    unnamed = len(used) == 1 and (words(first) in _UNNAMED or is_by_position(first))
    long = unnamed or bool(line.across)
    descriptive = [c for c in columns.descriptive if not _is_row_id(table, c, columns, periods)]
    keys = _find_keys(table, descriptive, periods, long) if series is None else [series]
    labels = _find_labels(table, descriptive, keys) if keys else []
    by_heading = not long and (len(used) > 1 or not keys)
    names = [table.headings[c] if by_heading else NAMELESS for c in used]
    meanings = names
    if not keys:
        names, meanings = _own_names(table, used, names, bool(line.across))
    held = " of one period" if line.across else " of one series" if by_heading and not keys else ""
    parts = ["year", "month or quarter"] if len(line.down) > 1 or line.across else ["period"]
    if line.across and line.down and is_year(first):
        parts, held = ["month or quarter"], " of one year"
    roles = {
        **dict.fromkeys(columns.changes, f"not used: {A_CHANGE}"),
        **dict.fromkeys(columns.forecasts, f"not used: {A_FORECAST}"),
        **dict.fromkeys(used, f"values{held}"),
        **dict.fromkeys(keys, "series" if len(keys) == 1 else "part of the series' name"),
        **dict.fromkeys(labels, "label"),
        **dict(zip(line.down, parts, strict=False)),
    }
    in_words = {heading: roles.get(c, "not used") for c, heading in enumerate(table.headings)}
    return Layout(used, keys, labels, names, meanings, not line.down, in_words)


def is_remark(heading: Cell) -> bool:
    return _REMARK.search(words(heading)) is not None


def is_unit(heading: Cell) -> bool:
    """Whether a column gives the unit or the base year of the values beside it."""
    return _ONLY_UNIT.fullmatch(words(heading)) is not None


def has_ids(table: FileTable) -> bool:
    """Whether the rows above the data give the ids of the series."""
    labels = {words(cell) for cell in table.head[:, 0]} | {words(f.label) for f in table.facts}
    return not labels.isdisjoint(ID_HEADINGS)


def _own_names(
    table: FileTable, used: list[int], headings: list[str], across: bool
) -> tuple[list[str], list[str]]:
    """Each column's name and label: the id and the title above the data, or else its heading."""
    is_lone = across or len(used) == 1

    def detail(labels: tuple[str, ...]) -> list[str] | None:
        if is_lone and (fact := table.fact(labels)) is not None:
            return [text(fact)] * len(used)
        rows = [[text(cell) for cell in row[used]] for row in table.head if words(row[0]) in labels]
        held = (table.cells[:, used] != "").any(axis=0) if rows else []
        return next((row for row in rows if all(compress(row, held)) and not across), None)

    ids = detail(ID_HEADINGS if is_lone and headings[0] else (*ID_HEADINGS, "id", "code"))
    if not ids and not headings[0]:
        ids = detail(SERIES_HEADINGS)
    titles = detail(LABEL_HEADINGS)
    if not ids:
        names = titles if titles and not headings[0] else headings
        return names, [""] * len(used)
    titles = titles or (headings if headings != ids else detail(("",))) or [""] * len(used)
    return ids, _shortened(titles)


def _shortened(titles: list[str]) -> list[str]:
    """Titles such as `Index ; Halls ; Perth ;`, without the parts that all of them share."""
    split = [[part.strip() for part in title.split(";") if part.strip()] for title in titles]
    shared = set.intersection(*map(set, split)) if len(set(titles)) > 1 else set(split[0][:1])
    return [", ".join([part for part in parts if part not in shared] or parts) for parts in split]


def name_values(table: FileTable, columns: list[int], headings: list[str]) -> Cells:
    """A name for each value (rows, headings): from these columns, its heading, or both."""
    names = np.array([headings], dtype=object)
    if columns:
        own = _joined(table, columns)[:, None]
        names = np.where(own == "", "", own + ", " + names) if any(headings) else own
    return np.broadcast_to(names, (len(table.rows), len(headings)))


def _is_row_id(table: FileTable, column: int, columns: Columns, periods: Cells) -> bool:
    """Whether a column has another code in every row, while the rest tell the series apart."""
    cells, heading = table.cells[:, column], words(table.headings[column])
    if len(set(cells[:100])) < len(cells[:100]) or _count(table, [column]) < len(cells):
        return False
    when = pd.factorize(periods)[0]
    others = [c for c in columns.descriptive if c != column and _count(table, [c]) < len(cells)]
    if not when.max() or _count(table, others, when) < len(cells):
        return False
    periods_each = len(cells) / _count(table, others)
    enough = 1.5 if _ROW_ID.fullmatch(heading) else 12 if heading in SERIES_HEADINGS else 3
    return periods_each >= (min(3, enough) if others else enough)


def _find_keys(table: FileTable, descriptive: list[int], periods: Cells, long: bool) -> list[int]:
    """The columns that together name each row's series."""
    when = pd.factorize(periods)[0]
    varying = [c for c in descriptive if _count(table, [c]) > 1 and _mostly_filled(table, c)]
    if named := [c for c in table.headed(SERIES_HEADINGS) if c in descriptive][:1]:
        # A few repeats are duplicates. Many mean that a region or the like also tells rows apart.
        for column in varying:
            distinct = _count(table, named, when)
            if 4 * distinct <= 3 * len(when) and _count(table, [*named, column], when) > distinct:
                named.append(column)
        return named
    if len(when) == when.max() + 1 > 1:
        # No period repeats, so a column that changes from row to row is a remark.
        varying = [c for c in varying if long and 2 * _count(table, [c]) <= len(when)]
    if when.max() == 0:
        varying = varying or descriptive[:1]
    codes = [c for c in varying if _holds_codes(table, c)]
    names = [c for c in varying if c not in codes]
    whole = _count(table, varying)
    return next(keys for keys in (codes, names, varying) if _count(table, keys) == whole)


def _find_labels(table: FileTable, descriptive: list[int], keys: list[int]) -> list[int]:
    """The columns that say in words what each series' code stands for."""
    count = _count(table, keys)
    steady = [c for c in descriptive if c not in keys and _count(table, [*keys, c]) == count]
    if named := [c for c in table.headed(LABEL_HEADINGS) if c in steady][:1]:
        return named
    labels = [
        c
        for c in steady
        if _count(table, [c]) > 1
        and not (_holds_codes(table, c) or _UNIT.search(words(table.headings[c])))
    ]
    coded = all(_holds_codes(table, c) for c in keys)
    return labels if coded and _count(table, labels) == count else []


def _joined(table: FileTable, columns: list[int]) -> Cells:
    """Each row's cells in these columns as one name (rows,). A name written once is filled down."""
    names = np.full(len(table.rows), "", dtype=object)
    for place, column in enumerate(columns):
        part = each(text, table.cells[:, column])
        written = part[part != ""]
        if len(columns) == 1 and len(written) < len(part) and len(set(written)) == len(written):
            part = carried_on(part)
        names = names + np.where((names != "") & (part != ""), ", ", "") + part if place else part
    return names


def _holds_codes(table: FileTable, column: int) -> bool:
    cells = pd.unique(table.cells[:, column])
    return all(cell == "" or _CODE.fullmatch(text(cell)) for cell in cells)


def _mostly_filled(table: FileTable, column: int) -> bool:
    return bool(2 * (table.cells[:, column] != "").sum() >= len(table.rows))


def _count(table: FileTable, columns: list[int], groups: object = 0) -> int:
    """How many distinct rows these columns have, within groups (rows,) if those are given."""
    codes = np.zeros(len(table.rows), dtype=np.int64) + np.asarray(groups)
    for column in columns:
        codes = pd.factorize(codes * len(codes) + pd.factorize(table.cells[:, column])[0])[0]
    return len(pd.unique(codes))
