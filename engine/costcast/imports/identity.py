"""Which stored project each row of a file is, and what the file gives for it."""

from collections import Counter
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from costcast import remedies
from costcast.arrays import Array, Mask
from costcast.errors import InputError
from costcast.imports.histories.headings import spoken
from costcast.imports.histories.projects import Projects, sum_of
from costcast.projects import REMAINDER
from costcast.workspace.history_ledger import (
    BIDDERS,
    DATE,
    SIZE,
    Field,
    HistoryLedger,
    HistoryValues,
    Origin,
)

_TOTAL = ("total", "")
Columns = dict[Field, Array]


class Identified(NamedTuple):
    """`repeats` are the file's rows that say again what an earlier one said."""

    values: HistoryValues
    repeats: list[int]


def identify(found: Projects, ledger: HistoryLedger, prefix: str, *, is_sparse: bool) -> Identified:
    """`prefix` goes before each id. With `is_sparse` the amounts are kept by id, being rare."""
    given, rows = _columns(found, ledger), found.rows[found.usable]
    ids = np.full(len(rows), None) if found.ids is None else found.ids[found.usable]
    is_bare: Mask = pd.isna(ids)
    if prefix:
        ids[~is_bare] = prefix + ids[~is_bare]
    if is_bare.any():
        sums = sum_of(found.amounts)[found.usable]
        ids[is_bare] = _made_up_ids({f: c[is_bare] for f, c in given.items()}, sums[is_bare])
    labels = _separate_lettings(ids.tolist(), given, ledger)
    again = _repeats(labels, given, rows)
    lists = {field: _listed(column[~again]) for field, column in given.items()}
    labels = list(compress(labels, (~again).tolist()))
    amounts = {name: column for (group, name), column in lists.items() if group == "amount"}
    own = list(zip(labels, lists[DATE], lists[SIZE], strict=True)) if ledger.rows else []
    same_size = spoken(found.size_name) == spoken(ledger.size_name)
    # The arrays are typed and finite, and checking millions of values again takes a second.
    values = HistoryValues.model_construct(
        kind=ledger.kind,
        ids=labels,
        dates=lists[DATE],
        size_name=ledger.size_name if same_size else found.size_name,
        sizes=lists[SIZE],
        amounts={} if is_sparse else amounts,
        rare_amounts={name: _by_id(labels, each) for name, each in amounts.items() if is_sparse},
        attributes={name: each for (group, name), each in lists.items() if group == "attribute"},
        contract_type=found.contract_type
        and _stored_spelling(("attribute", found.contract_type), ledger)[1],
        bidders=lists.get(BIDDERS),
        totals=lists.get(_TOTAL),
        lines=found.lines and found.lines(np.flatnonzero(found.usable)[~again]),
        origins=_origins(own, is_bare[~again], amounts, ledger) if own else {},
    )
    return Identified(values, rows[again].tolist())


def _columns(found: Projects, ledger: HistoryLedger) -> Columns:
    """Those of the usable rows that hold anything, under their stored names."""
    given: dict[Field, Any] = {("amount", name): each for name, each in found.amounts.items()}
    given |= {("attribute", name): each for name, each in found.attributes.items()}
    given |= {BIDDERS: found.bidders, _TOTAL: found.totals}
    if found.totals is not None:
        given.pop(("amount", REMAINDER), None)
    usable = (
        (field, column[found.usable]) for field, column in given.items() if column is not None
    )
    filled = {
        _stored_spelling(f, ledger): column for f, column in usable if not pd.isna(column).all()
    }
    return {DATE: found.dates[found.usable], SIZE: found.sizes[found.usable]} | filled


def _stored_spelling(field: Field, ledger: HistoryLedger) -> Field:
    group, name = field
    if field in ledger.columns or name in ledger.rare:
        return field
    return group, next((n for n in ledger.names(group) if spoken(n) == spoken(name)), name)


def _listed(column: Array) -> list[Any]:
    if column.dtype != float:
        return list(column.tolist())
    cells: list[Any] = column.tolist()
    for place in np.flatnonzero(np.isnan(column)).tolist():
        cells[place] = None
    return cells


def _by_id(ids: list[str], prices: list[float | None]) -> dict[str, float]:
    return {label: price for label, price in zip(ids, prices, strict=True) if price is not None}


def _made_up_ids(given: Columns, sums: Array) -> list[str]:
    """A project goes by its date, size and price, with a number if another shares all three."""
    days, places = np.unique(given[DATE], return_inverse=True)
    written = np.array([str(day or "undated") for day in days.tolist()], object)[places]
    facts = zip(written, given[SIZE].tolist(), sums.tolist(), strict=True)
    names = [f"{day} {size:.12g}/{total:.12g}" for day, size, total in facts]
    if len(set(names)) == len(names):
        return names
    table = pd.DataFrame(dict(enumerate(given.values())))
    kinds = table.groupby(list(table), sort=False, dropna=False).ngroup()
    numbers = kinds.groupby(names).rank(method="dense").astype(int)
    return [name if n == 1 else f"{name} ({n})" for name, n in zip(names, numbers, strict=True)]


def _separate_lettings(ids: list[str], given: Columns, ledger: HistoryLedger) -> list[str]:
    """An id that comes back with another date and size is another letting: `id (date)`."""
    if len(set(ids)) == len(ids) and (not ledger.rows or ledger.rows.keys().isdisjoint(ids)):
        return ids
    counts, labels = Counter(ids), list(ids)
    days, sizes = given[DATE].tolist(), _listed(given[SIZE])
    first_days: dict[str, Any] = {}
    for place, (label, day, size) in enumerate(zip(ids, days, sizes, strict=True)):
        row = ledger.rows.get(label)
        first = first_days.setdefault(label, day if row is None else ledger.columns[DATE][row])
        if first and day and day != first:
            is_corrected = (
                row is not None and counts[label] == 1 and size in (None, ledger.columns[SIZE][row])
            )
            if (dated := f"{label} ({day})") in ledger.rows or not is_corrected:
                labels[place] = dated
    return labels


def _repeats(ids: list[str], given: Columns, rows: Array) -> Mask:
    """Two different accounts of one project stop the import."""
    if len(set(ids)) == len(ids):
        return np.zeros(len(ids), bool)
    codes = pd.factorize(np.array(ids, object))[0]
    first = np.unique(codes, return_index=True)[1][codes]
    for (group, name), column in given.items():
        differs = (column[first] != column) & ~(pd.isna(column[first]) & pd.isna(column))
        for place in np.flatnonzero(differs)[:1]:
            raise InputError(
                f"Rows {rows[first[place]]} and {rows[place]} are both '{ids[place]}', and differ "
                f"in {name or group}.",
                remedies.using(
                    "Correct one, or name a column that tells projects apart with {}.",
                    remedies.role("id"),
                ),
            )
    again: Mask = first != np.arange(len(ids))
    return again


def _origins(
    own: list[Origin], is_bare: Mask, amounts: dict[str, list[Any]], ledger: HistoryLedger
) -> dict[int, Origin]:
    """The stored project of each row that has one, unless the row's own values lead there."""
    rows = [ledger.origins.get(each, ledger.rows.get(each[0])) for each in own]
    if unknown := [place for place in np.flatnonzero(is_bare).tolist() if rows[place] is None]:
        _match_by_values(rows, unknown, own, amounts, ledger)
    origins = list(ledger.origins)
    found = ((place, origins[row]) for place, row in enumerate(rows) if row is not None)
    return {place: origin for place, origin in found if origin != own[place]}


def _match_by_values(
    rows: list[int | None],
    unknown: list[int],
    own: list[Origin],
    amounts: dict[str, list[Any]],
    ledger: HistoryLedger,
) -> None:
    """Fill in `rows` for projects without an id, by their date, size and prices.

    In a file that mostly repeats the history, another price for a date and size is a correction.
    """
    taken, alike = set(rows), dict[tuple[Any, ...], list[int]]()
    for row, key in enumerate(zip(ledger.columns[DATE], ledger.columns[SIZE], strict=True)):
        if row not in taken:
            alike.setdefault(key, []).append(row)
    for place in unknown:
        for row in (candidates := alike.get(own[place][1:], [])):
            stored = ledger.amounts(row)
            both = [name for name in stored if name in amounts and amounts[name][place] is not None]
            if all(stored[name] == amounts[name][place] for name in both):
                rows[place] = row
                candidates.remove(row)
                break
    if 2 * rows.count(None) < len(rows):
        for place in (place for place in unknown if rows[place] is None):
            if len(candidates := alike.get(own[place][1:], [])) == 1:
                rows[place] = candidates.pop()
