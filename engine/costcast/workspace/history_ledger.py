"""A history of past projects, as its journal's entries are applied one after another."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import count, repeat
from pkgutil import resolve_name
from typing import Any, NamedTuple

from costcast.errors import InputError
from costcast.kinds import KINDS
from costcast.names import plain
from costcast.projects import REMAINDER
from costcast.workspace.base_years import relative_gap
from costcast.workspace.datasets import HistoryData, ProjectColumns

# A column's group (date, size, bidders, amount or attribute), and its name within the group.
Field = tuple[str, str]
DATE, SIZE, BIDDERS = ("date", ""), ("size", ""), ("bidders", "")
# A project's id, date and size when it was first imported. Two colleagues who import different
# projects under one id at the same time thus keep both.
Origin = tuple[str, date | None, float | None]
_REST = ("amount", REMAINDER)
_FREQUENT, _FREQUENT_SHARE = 20, 0.1
# Trades that are each rounded miss their total by this share at most.
_ROUNDING = 1e-4
# Sizes that differ by a larger share than this are of two projects, whatever their ids.
_LARGEST_CORRECTION = 0.25


class HistoryValues(ProjectColumns[float | None]):
    """What one file gave. None leaves a stored value as it is.

    totals: each building's total, where the file has one beside its trades.
    origins: by place in `ids`, the stored project that a row revises, unless that project has
        the row's own id, date and size as its origin.
    dropped: stored columns that the user, or the file's values, gave another role.
    """

    totals: list[float | None] | None = None
    origins: dict[int, Origin] = {}
    dropped: list[Field] = []

    def columns(self) -> dict[Field, list[Any]]:
        columns: dict[Field, list[Any]] = {DATE: self.dates, SIZE: self.sizes}
        columns |= {("amount", name): column for name, column in self.amounts.items()}
        columns |= {("attribute", name): column for name, column in self.attributes.items()}
        return columns | ({BIDDERS: self.bidders} if self.bidders else {})


class Change(NamedTuple):
    """A stored value that an entry replaced."""

    day: date
    row: int
    field: Field
    was: Any
    now: Any


class HistoryLedger:
    """A history's columns, with a row for each project. `rare` has prices by item and row."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.rows: dict[str, int] = {}
        self.origins: dict[Origin, int] = {}
        self.columns: dict[Field, list[Any]] = {DATE: [], SIZE: []}
        self.rare: dict[str, dict[int, float]] = {}
        self.changes: list[Change] = []
        self.size_name = ""
        self.mapping: dict[str, Any] = {}
        self._contract_type: str | None = None
        self._simulated = False
        self._with_total: set[int] = set()
        # Projects that are known only from a correction, since their first import was undone.
        self._orphans: set[int] = set()

    def names(self, group: str) -> list[str]:
        return [name for each, name in self.columns if each == group]

    def heading(self, field: Field) -> str:
        """A column as a message calls it."""
        group, name = field
        return self.size_name if field == SIZE else name.replace("low_bid", "low bid") or group

    def amounts(self, row: int) -> dict[str, float]:
        """One project's known amounts, apart from rare lump sums."""
        known = ((name, self.columns["amount", name][row]) for name in self.names("amount"))
        return {name: amount for name, amount in known if amount is not None}

    def apply(self, given: HistoryValues, day: date) -> list[int]:
        """Store what one file gave, and return the row of each of its projects."""
        self._describe(given)
        start, rows = len(self.rows), self._place(given)
        stored = [row for row in rows if row < start] if _REST in self.columns else []
        before = {row: self.amounts(row) for row in stored}
        for field, values in self.given_columns(given, rows, day).items():
            self._write(self._spelling(field), rows, values, start, day)
        own_rows = dict(zip(given.ids, rows, strict=True)) if given.rare_amounts else {}
        for name, prices in given.rare_amounts.items():
            self._write_rare(name, {own_rows[each]: price for each, price in prices.items()}, day)
        if given.totals or before:
            self._allocate(given, rows, before, day)
        return rows

    def given_columns(
        self, given: HistoryValues, rows: list[int], day: date
    ) -> dict[Field, list[Any]]:
        """What to write in these rows. A kind that keeps more than columns takes it here."""
        return given.columns()

    def table(self, data: HistoryData) -> Iterator[Sequence[Any]]:
        """A history's rows, after a row of headings that an import recognises."""
        prefix = KINDS[self.kind].amount_prefix
        columns: list[tuple[str, list[Any]]] = [("id", data.ids)]
        columns += [("date", data.dates)] * any(data.dates) + [(data.size_name, data.sizes)]
        columns += [(prefix + name, column) for name, column in data.amounts.items()]
        columns += [
            (prefix + n, list(map(each.get, data.ids))) for n, each in data.rare_amounts.items()
        ]
        columns += [("bidders", data.bidders)] if data.bidders else []
        columns += data.attributes.items()
        yield [heading for heading, _ in columns]
        yield from zip(*(each for _, each in columns), strict=True)

    def data(self) -> HistoryData:
        ids, columns = list(self.rows), self._finished_columns()
        rare = {
            name: {ids[row]: price for row, price in prices.items()}
            for name, prices in self.rare.items()
            if ("amount", name) not in columns
        }
        if lacking := {row for row in self._orphans if not self._is_whole(row)}:
            kept = [row for row in range(len(ids)) if row not in lacking]
            ids = [ids[row] for row in kept]
            columns = {field: [column[row] for row in kept] for field, column in columns.items()}
        attributes = {
            name: _one_type(columns["attribute", name]) for name in self.names("attribute")
        }
        # Every entry was validated as it was read, and millions of values take a second more.
        return HistoryData.model_construct(
            kind=self.kind,
            simulated=self._simulated,
            ids=ids,
            dates=columns[DATE],
            size_name=self.size_name,
            sizes=columns[SIZE],
            amounts={
                name: column for (group, name), column in columns.items() if group == "amount"
            },
            attributes=attributes,
            contract_type=self._contract_type if self._contract_type in attributes else None,
            bidders=columns.get(BIDDERS),
            rare_amounts=rare,
            mapping=self.mapping,
        )

    def _describe(self, given: HistoryValues) -> None:
        if self.size_name and given.size_name and plain(given.size_name) != plain(self.size_name):
            raise InputError(
                f"The size is '{given.size_name}' here and '{self.size_name}' in the history, and "
                "their units may differ. Convert it to the history's unit, under the same heading."
            )
        self.size_name = self.size_name or given.size_name
        self.mapping = given.mapping or self.mapping
        self._simulated |= given.simulated
        if given.contract_type:
            self._contract_type = self._spelling(("attribute", given.contract_type))[1]
        for field in given.dropped:
            self.columns.pop(field, None)

    def _spelling(self, field: Field) -> Field:
        group, name = field
        return group, next((n for n in self.names(group) if plain(n) == plain(name)), name)

    def _place(self, given: HistoryValues) -> list[int]:
        """Each project's row, which is a new one at the end unless its origin is known."""
        origins = list(zip(given.ids, given.dates, given.sizes, strict=True))
        for place, origin in given.origins.items():
            origins[place] = origin
        start = len(self.rows)
        if any(origin[0] in self.rows and origin not in self.origins for origin in origins):
            origins = self._with_corrections_joined(origins)
        rows = [self.origins.setdefault(origin, len(self.origins)) for origin in origins]
        for (label, _, _), row in zip(origins, rows, strict=True):
            if row >= start and self.rows.setdefault(label, row) != row:
                numbered = (f"{label} ({number})" for number in count(2))
                self.rows[next(each for each in numbered if each not in self.rows)] = row
        self._orphans |= {rows[place] for place in given.origins if rows[place] >= start}
        for column in self.columns.values():
            column.extend(repeat(None, len(self.rows) - start))
        return rows

    def _with_corrections_joined(self, origins: list[Origin]) -> list[Origin]:
        """Two colleagues may import one letting at once, one of them from a corrected file.

        Its id and date then come twice, with nearly the same size, and it must count only once.
        """
        named = set(origins)
        stored = {each[:2]: each for each in self.origins if each[1] and each not in named}

        def joined(own: Origin) -> Origin:
            other = own if own in self.origins else stored.get(own[:2], own)
            is_near = own[2] and other[2] and relative_gap(own[2], other[2]) < _LARGEST_CORRECTION
            return other if is_near else own

        return list(map(joined, origins))

    def _column(self, field: Field) -> list[Any]:
        if field not in self.columns:
            rare = self.rare.pop(field[1], {}) if field[0] == "amount" else {}
            self.columns[field] = self._listed(rare)
        return self.columns[field]

    def _listed(self, prices: dict[int, float]) -> list[float | None]:
        return list(map(prices.get, range(len(self.rows)))) if prices else [None] * len(self.rows)

    def _write(
        self, field: Field, rows: list[int], values: list[Any], start: int, day: date
    ) -> None:
        """Write values into a column. Its rows from `start` on are new, and hold nothing yet."""
        column = self._column(field)
        if len(column) - start == len(rows):
            column[start:] = values
        else:
            self._revise(field, zip(rows, values, strict=True), day)

    def _revise(self, field: Field, values: Iterable[tuple[int, Any]], day: date) -> None:
        column = self._column(field)
        for row, now in values:
            if now is not None and (was := column[row]) != now:
                if was is not None and _as_text(was) != _as_text(now):
                    self.changes.append(Change(day, row, field, was, now))
                column[row] = now

    def _write_rare(self, name: str, prices: dict[int, float], day: date) -> None:
        if ("amount", name) in self.columns:
            self._revise(("amount", name), prices.items(), day)
            return
        held = self.rare.setdefault(name, {})
        self.changes += [
            Change(day, row, ("amount", name), held[row], price)
            for row, price in prices.items()
            if held.get(row, price) != price
        ]
        held |= prices

    def _allocate(
        self, given: HistoryValues, rows: list[int], before: dict[int, dict[str, float]], day: date
    ) -> None:
        """Keep the remainder at what a building's known trades leave of its total."""
        trades = {n: self.columns["amount", n] for n in self.names("amount") if n != REMAINDER}
        absent = trades.keys() - {self._spelling(("amount", name))[1] for name in given.amounts}
        own_sums = _sums(given.amounts.values(), len(rows)) if absent else repeat(0.0)
        columns = list(trades.values())
        rests: dict[int, float] = {}
        for row, own, total in zip(rows, own_sums, given.totals or repeat(None), strict=False):
            if total is None:
                if REMAINDER not in given.amounts and (rest := before.get(row, {}).get(REMAINDER)):
                    known = sum(trades[name][row] or 0 for name in trades.keys() - before[row])
                    rests[row] = max(round(rest - known, 6), 0.0)
                continue
            self._with_total.add(row)
            if absent and own >= (1 - _ROUNDING) * total:
                for name in (name for name in absent if trades[name][row]):
                    self._revise(("amount", name), [(row, 0.0)], day)
            rest = round(total - sum([column[row] or 0 for column in columns]), 6)
            rests[row] = rest if rest > _ROUNDING * total else 0.0
        if any(rests.values()) or _REST in self.columns:
            self._revise(_REST, rests.items(), day)

    def _finished_columns(self) -> dict[Field, list[Any]]:
        """The columns, plus rare lump sums that are now frequent and zeros that totals imply."""
        columns = {field: list(column) for field, column in self.columns.items()}
        for name, prices in self.rare.items():
            if len(prices) >= min(_FREQUENT, _FREQUENT_SHARE * len(self.rows)):
                columns["amount", name] = self._listed(prices)
        if _REST in columns:
            columns[_REST] = [rest or 0.0 for rest in columns[_REST]]
        whole = [row for row in self._with_total if not (_REST in columns and columns[_REST][row])]
        for name in self.names("amount") if whole else []:
            column = columns["amount", name]
            for row in whole:
                column[row] = column[row] or 0.0
        return columns

    def _is_whole(self, row: int) -> bool:
        is_dated = not KINDS[self.kind].is_bid or self.columns[DATE][row]
        is_priced = self.amounts(row) or any(row in prices for prices in self.rare.values())
        return bool(self.columns[SIZE][row] and is_dated and is_priced)


def new_ledger(kind: str) -> HistoryLedger:
    ledger: HistoryLedger = resolve_name(KINDS[kind].ledger)(kind)
    return ledger


def _sums(columns: Iterable[list[float | None]], length: int) -> Iterator[float]:
    return (sum(filter(None, row)) for row in zip(repeat(0.0, length), *columns, strict=True))


def _as_text(value: object) -> object:
    return f"{value:.15g}" if isinstance(value, float) else value


def _one_type(column: list[Any]) -> list[Any]:
    """An attribute that is text for any project is text for all."""
    return list(map(_as_text, column)) if {str, float} <= set(map(type, column)) else column
