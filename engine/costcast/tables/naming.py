"""Which columns of an index file hold values, and which say what series a row belongs to."""

import re
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd

from costcast.errors import InputError
from costcast.tables.cells import Cell, Cells, each, mostly, text, words
from costcast.tables.numbers import is_missing, is_number
from costcast.tables.table import Table
from costcast.tables.timeline import Timeline, holds_periods

SERIES_HEADINGS = (
    *("series id", "series code", "vector", "idbank", "series", "serie", "série", "reihe", "code"),
    *("trade", "gewerk", "series name", "name", "material", "item"),
)
LABEL_HEADINGS = (
    *("label", "series title", "series name", "title", "name", "description", "bezeichnung"),
    *("libellé", "libelle"),
)
VALUE_HEADINGS = ("value", "obs value", "observation value", "index value", "wert", "valeur")
LEVEL_HEADINGS = ("index", "indice", "indexwert", "level", "price", "price index", "values")
_REMARK = re.compile(
    r"\b((foot)?notes?|comments?|remarks?|status|flags?|symbol|source|terminated|decimals|updated?"
    r"|bemerkung|anmerkung|quelle)\b|^value q$"
)
_UNIT = re.compile(r"\b(units?|uom|einheit|unité|base)\b")
_COUNTER = re.compile(r"id|no|nr|row|unnamed 0|weights?|gewicht|(column \d+)?")
_CODE = re.compile(r"\S*\d\S*|[A-Z_-]+")
_CHANGE = re.compile(
    r"\b(changes?|chg|growth|veränderung\w*|veraenderung\w*|gegenüber|variations?|[ée]volution"
    r"|glissement|pch|pc1|pca|yoy|mom|qoq|y y|m m|q q|(year|month|quarter) o(n|ver) \w+"
    r"|previous (year|month|quarter|period))\b"
)


@dataclass(frozen=True)
class Columns:
    """The columns of values, those of text that may describe a series, and those of changes."""

    values: list[int]
    descriptive: list[int]
    changes: list[int]


def is_change(cell: Cell) -> bool:
    """Whether a heading, a unit or a name speaks of a change rather than a level."""
    return _CHANGE.search(words(cell)) is not None


def sort_columns(table: Table, line: Timeline, series: int | None, value: int | None) -> Columns:
    headings = table.headings
    free = [
        c
        for c in range(len(headings))
        if c not in (*line.down, *line.across, value)
        and (c == series or not (_REMARK.search(words(headings[c])) or holds_periods(table, c)))
    ]
    # Of a series' possible headings, only those of codes stand over numbers.
    codes = [series, *table.headed(SERIES_HEADINGS[: SERIES_HEADINGS.index("code") + 1])]
    numeric = [c for c in free if c not in codes and _holds_numbers(table.cells[:, c])]
    descriptive = [c for c in free if c not in numeric and (table.cells[:, c] != "").any()]
    if line.across or value is not None:
        return Columns(line.across if value is None else [value], descriptive, [])
    changes = [c for c in numeric if _is_change_column(table, c)]
    levels = [c for c in numeric if c not in changes and not _COUNTER.fullmatch(words(headings[c]))]
    values = (
        [c for c in table.headed(VALUE_HEADINGS) if c not in changes][:1]
        or [c for c in table.headed(LEVEL_HEADINGS) if c in levels and descriptive][:1]
        or levels
        or [c for c in numeric if c not in changes and len(numeric) == 1]
    )
    if not values:
        cause = "only changes, not index levels" if changes else "no numbers"
        raise InputError(
            f"The columns {table.listing()} hold {cause}. Export the index itself, or name its "
            "column with --value."
        )
    return Columns(values, [c for c in descriptive if c not in values], changes)


def _holds_numbers(cells: Cells) -> bool:
    sample = pd.unique(cells)[:300]
    sample = sample[~each(is_missing, sample, bool)]
    return mostly(is_number, sample) or not len(sample)


def _is_change_column(table: Table, column: int) -> bool:
    """A bare % is a change only alone or beside its namesake, as an interest rate has one too."""
    heading = f"{table.headings[column]} {table.units[column]}"
    rest = re.sub(r"\b(in|percent|column \d+)\b|%", "", words(heading)).split()
    others = [words(other).split() for c, other in enumerate(table.headings) if c != column]
    percent = re.search(r"%|\bpercent\b", words(heading)) is not None
    return is_change(heading) or (percent and (not rest or rest in others))


def find_keys(
    table: Table, descriptive: list[int], periods: Cells, series: int | None, long: bool
) -> list[int]:
    """The columns that together name each row's series. `periods` (rows,) are the rows' own."""
    if series is not None:
        return [series]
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
        varying = [c for c in varying if long and 2 * _count(table, [c]) <= len(when)]
    if when.max() == 0:
        varying = varying or descriptive[:1]
    codes = [c for c in varying if _holds_codes(table, c)]
    names = [c for c in varying if c not in codes]
    whole = _count(table, varying)
    return next(keys for keys in (codes, names, varying) if _count(table, keys) == whole)


def find_labels(table: Table, descriptive: list[int], keys: list[int]) -> list[int]:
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


def joined(table: Table, columns: list[int]) -> Cells:
    """Each row's cells in these columns as one name (rows,). A name written once is filled down."""
    names = np.full(len(table.rows), "", dtype=object)
    for place, column in enumerate(columns):
        part = each(text, table.cells[:, column])
        written = part[part != ""]
        if len(columns) == 1 and len(written) < len(part) and all(written[1:] != written[:-1]):
            part = np.fromiter(accumulate(part, lambda above, name: name or above), object)
        names = names + np.where((names != "") & (part != ""), ", ", "") + part if place else part
    return names


def _holds_codes(table: Table, column: int) -> bool:
    cells = pd.unique(table.cells[:, column])
    return all(cell == "" or _CODE.fullmatch(text(cell)) for cell in cells)


def _mostly_filled(table: Table, column: int) -> bool:
    return bool(2 * (table.cells[:, column] != "").sum() >= len(table.rows))


def _count(table: Table, columns: list[int], groups: object = 0) -> int:
    """How many distinct rows these columns have, within groups (rows,) if those are given."""
    codes = np.zeros(len(table.rows), dtype=np.int64) + np.asarray(groups)
    for column in columns:
        codes = pd.factorize(codes * len(codes) + pd.factorize(table.cells[:, column])[0])[0]
    return len(pd.unique(codes))
