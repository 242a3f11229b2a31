"""A table of location factors, checked before it joins the team's settings."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median

from costcast import remedies
from costcast.errors import InputError, about, quoted
from costcast.imports.checks import Cause, Doubt, doubt_error
from costcast.imports.checks.truncation import cut_off
from costcast.limits import PLACES, LimitError
from costcast.names import plain
from costcast.phrases import counted, some_of
from costcast.places import place_key
from costcast.tables.cell_text import text
from costcast.tables.cells import TOTAL_WORDS, Cells, carried_on, mostly
from costcast.tables.numbers import is_number, read_numbers
from costcast.tables.options import ReadOptions
from costcast.tables.table import FileTable, read_table
from costcast.workspace.base_years import relative_gap
from costcast.workspace.folder import Workspace
from costcast.workspace.migration import migrate

_PLACES = ("place", "city", "town", "location", "ort", "county", "region", "district", "name")
_STATES = ("state", "province", "country")
_FACTORS = ("factor", "location factor", "area cost factor", "total", "composite", "index")
_TOTAL = re.compile(rf"(?:grand )?(?:{TOTAL_WORDS}|sum)\W*")
# A country's average is a place that costs are often quoted for, and lies in no state.
_NATIONAL = re.compile(r"national\b.*\b(?:average|avg)|(?:u\.?s\.?a?|\d+[ -]city) (?:average|avg)")
_SPOILT_NUMBER = re.compile(r"#(?!N/A).*|[^=]*\d")
# As shares. The dearest places in published tables cost about three times the usual.
_WIDEST_SPREAD, _LARGEST_REVISION = 3.5, 0.25


def read_places(
    path: Path, options: ReadOptions, places: Sequence[str] = (), factor: str | None = None
) -> dict[str, float]:
    """`places` and `factor` are headings. Several columns name a place together: `Boston, MA`."""
    with about(path.name):
        table = read_table(path, options, (*_PLACES, *_STATES, *_FACTORS))
        if len(table.rows) > PLACES:
            raise LimitError(f"It has {len(table.rows):,} rows, and the limit is {PLACES:,}.")
        naming = [table.find(each) for each in places] or _name_columns(table)
        column = table.find(factor) if factor else _factor_column(table, naming)
        # First rows whose factors are no numbers, such as #DIV/0!, pass for a part of the header.
        for cells in table.head[table.above + 1 :]:
            if cells[naming[0]] != "" and _SPOILT_NUMBER.fullmatch(text(cells[column])):
                raise InputError(
                    f"The factor of {quoted(cells[naming[0]])} is {quoted(cells[column])}, which "
                    "is not a number. Correct the cell or empty it."
                )
        numbers = read_numbers(table.cells[:, column], table.rows, options.decimal, table.separator)
        parts = [table.cells[:, naming[0]], *(_states(table.cells[:, c]) for c in naming[1:])]
        found: dict[str, tuple[str, float]] = {}
        for row, number, *cells in zip(table.rows, numbers.tolist(), *parts, strict=True):
            own = plain(text(cells[0]))
            # A blank factor may stand beside a state's heading.
            if math.isnan(number) or _TOTAL.fullmatch(own or plain(text(cells[-1]))):
                continue
            name = ", ".join(filter(None, map(text, cells[:1] if _NATIONAL.match(own) else cells)))
            if not text(cells[0]) or number <= 0:
                raise InputError(f"Row {row} needs a place, and a factor above zero. Fill them in.")
            if (first := found.setdefault(place_key(name), (name, number)))[1] != number:
                raise InputError(
                    f"Row {row} gives {quoted(name)} {number:g}, and an earlier row {first[1]:g}.",
                    remedies.using(
                        "If they are two places, add the column that tells them apart with {}.",
                        remedies.PLACE_COLUMNS,
                    ),
                )
        if not found:
            raise InputError("It has no factors. Give a row for each place, with its factor.")
        return dict(found.values())


def _states(cells: Cells) -> Cells:
    """A blank means the state above, unless the table writes its states out on every row."""
    is_written_out = any(one and one == other for one, other in pairwise(map(text, cells)))
    return cells if is_written_out else carried_on(cells)


def _name_columns(table: FileTable) -> list[int]:
    worded = [c for c, cells in enumerate(table.cells.T) if not mostly(is_number, cells)]
    named = table.headed(_PLACES)[:1] + table.headed(_STATES)[:1]
    if not named and len(worded) != 1:
        raise InputError(
            f"No column is headed Place: there are {table.listing()}.",
            remedies.using("Name one with {}.", remedies.PLACE_COLUMNS),
        )
    return named or worded


def _factor_column(table: FileTable, naming: list[int]) -> int:
    numeric = [
        c for c, cells in enumerate(table.cells.T) if c not in naming and mostly(is_number, cells)
    ]
    found = [c for c in table.headed(_FACTORS) if c in numeric] or numeric
    if len(found) != 1:
        raise InputError(
            f"The factors' column is not clear: there are {table.listing()}.",
            remedies.using("Name one with {}.", remedies.FACTOR_COLUMN),
        )
    return found[0]


def import_places(
    workspace: Workspace, path: Path, given: Mapping[str, float], *, replace: bool, accept: bool
) -> list[str]:
    """Store the factors, and give sentences on what has changed."""
    workspace.refuse_if_demo()
    stored = workspace.settings().places
    spellings = {place_key(name): name for name in stored}
    given = {spellings.get(place_key(name), name): factor for name, factor in given.items()}
    if not replace and (count := len(stored.keys() | given.keys())) > PLACES:
        raise LimitError(
            f"There would be {count:,} places, and the limit is {PLACES:,}. Import only those "
            "that you build in."
        )
    doubts = [*cut_off(path), *_doubts({} if replace else stored, given)]
    if doubts and not accept:
        raise doubt_error([doubt.within(path.name) for doubt in doubts])
    dropped = [name for name in stored if replace and name not in given]
    migrate(workspace)
    with workspace.editing_settings() as settings:
        table = settings.setdefault("places", {})
        for name in dropped:
            table.pop(name, None)
        table.update({name: factor for name, factor in given.items() if stored.get(name) != factor})
    revised = [name for name in given if stored.get(name, given[name]) != given[name]]
    lines = [f"Revised {name}: {stored[name]:g} to {given[name]:g}" for name in revised]
    lines += [f"Dropped: {some_of(dropped, 20)}."] * bool(dropped)
    added = counted(len(given.keys() - stored.keys()), "place")
    return [*lines, f"{added} added to the settings, and {len(revised):,} revised."]


def _doubts(stored: Mapping[str, float], given: Mapping[str, float]) -> Iterator[Doubt]:
    """Only ratios matter, so a file that gives every stored place may be on any scale."""
    kept = {name: factor for name, factor in stored.items() if name not in given}
    usual = median((kept or given).values())
    if kept and relative_gap(median(given.values()), usual) > _WIDEST_SPREAD:
        finding = (
            f"Its factors are about {median(given.values()):g}, and the stored ones {usual:g}."
        )
        yield Doubt(Cause.OTHER_SCALE, finding)
        return
    shared = [given[name] / stored[name] for name in given if name in stored]
    scale = median(shared) if shared and not kept else 1
    for name, factor in given.items():
        if relative_gap(factor, usual) > _WIDEST_SPREAD:
            yield Doubt(
                Cause.TYPING_ERROR, f"{quoted(name)} is {factor:g}, and most are near {usual:g}."
            )
        elif name in stored and relative_gap(factor, scale * stored[name]) > _LARGEST_REVISION:
            change = f"from {stored[name]:g} to {factor:g}"
            yield Doubt(Cause.TYPING_ERROR, f"{quoted(name)} would change {change}.")
