"""The contracts in a bid tab, which has a row for each bid or for each of its pay items."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from costcast import remedies
from costcast.arrays import Floats, Integers
from costcast.errors import InputError
from costcast.history_kind import ROLES
from costcast.imports.histories import headings as h
from costcast.imports.histories.bids import Bids
from costcast.imports.histories.layouts import LAID_OUT, UNNAMED
from costcast.imports.histories.lines import one_spelling, read_lines
from costcast.imports.histories.low_bids import estimates_as_bids, rejected_in_notes
from costcast.imports.histories.lump_sums import LumpSums
from costcast.imports.histories.projects import Projects, read_attributes
from costcast.imports.histories.roles import AFTERWARDS, CHOSEN, Column, places
from costcast.imports.histories.rows import ClassifiedRows, RowKind
from costcast.imports.histories.totals import check_totals, is_close
from costcast.imports.histories.unpivot import ACROSS
from costcast.imports.histories.values import Days, Values
from costcast.phrases import some_of
from costcast.tables.cell_text import words
from costcast.tables.cells import YES, Cells, carried_on, each
from costcast.tables.columnar import Columnar, Strip, is_filled

ALTERNATE = "an alternate, outside the base bid"
_TOP_ITEMS = 3
_DESCRIBING = ("attribute", "category", "contract-type", "estimate")
_REASONS = {
    RowKind.TOTAL: "a total",
    RowKind.REMARK: "a total",
    RowKind.UNLABELLED: "a total",
    RowKind.SURCHARGE: "a tax or a contingency",
}


class PricedTab(NamedTuple):
    """`values` has a row for each contract. `low` and `estimate` have their lines, with the name of
    each line's lump sum in the column `lump`."""

    values: Values
    columns: list[Column]
    bids: Bids
    low: pd.DataFrame
    estimate: pd.DataFrame
    lump_sums: LumpSums


@dataclass
class Tab:
    """`owners` (rows,) has the contract of each of the table's rows, and `lines` the base bids."""

    values: Values
    columns: list[Column]
    classified: ClassifiedRows
    days: Days
    left_out: dict[str, list[int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        every = read_lines(self.classified, self.values, self.columns, self.days)
        self.owners: Integers = every["contract"].to_numpy()[: len(self.days)]
        self._count = int(self.owners.max()) + 1
        self._first_rows: Integers = np.unique(self.owners, return_index=True)[1]
        self._ids: Cells = every["id"].to_numpy()[self.firsts(None)]
        self.dates = self.days[self.firsts(np.where(np.isnat(self.days), np.nan, 1))]
        self.has_items = bool(places(self.columns, "item"))
        if not self.has_items:
            every = every[~every.duplicated(["contract", "bidder", "amount"])]
        checked = check_totals(every)
        self._check_rows(every, checked.kinds)
        is_used = np.isin(every["row"], checked.lines["row"])
        for kind, reason in _REASONS.items():
            self._leave_out(reason, every["row"][(checked.kinds == kind) & ~is_used])
        self._leave_out(ALTERNATE, every["row"][checked.is_alternate])
        self.lines, self.bids = checked.lines, Bids(checked, self._count)
        self._ignore_varying()

    def _leave_out(self, reason: str, rows: pd.Series) -> None:
        if len(rows):
            self.left_out[reason] = sorted({*self.left_out.get(reason, []), *rows.tolist()})

    def firsts(self, strip: Strip | None) -> Integers:
        """(contracts,): each one's first row, or its first that has a value in a column."""
        if strip is None or is_filled(strip[self._first_rows]).all():
            return self._first_rows
        order = np.argsort(~is_filled(strip), kind="stable")
        return order[np.unique(self.owners[order], return_index=True)[1]]

    def _check_rows(self, lines: pd.DataFrame, kinds: Integers) -> None:
        """Every amount is a line of someone's bid, or is shown to be a sum or a mean of others."""
        is_priced = (lines["amount"].abs() > 0).to_numpy()
        priced = lines[kinds == RowKind.LINE].groupby("contract")["amount"]
        is_loose = is_priced & (kinds == RowKind.UNLABELLED)
        for summary in (priced.sum(), priced.mean()) if is_loose.any() else ():
            is_loose &= ~is_close(
                lines["contract"].map(summary).to_numpy(), lines["amount"].to_numpy()
            )
        for role in ("bidder", "item")[: 1 + self.has_items]:
            is_bare = lines[role].isna().to_numpy() & (
                (is_priced & (kinds == RowKind.LINE)) | is_loose
            )
            for row in lines["row"][is_bare][:1]:
                raise InputError(
                    f"Row {row} has an amount and no {role}, and is not the sum of the rows around "
                    "it. Fill that in, or write Total there if it is one."
                )

    def _ignore_varying(self) -> None:
        """Columns meant to describe a contract that differ between its rows."""
        is_line = self.classified.kinds <= RowKind.UNMEASURED
        for place in places(self.columns, *_DESCRIBING):
            cells = self.values.cells(place)
            codes = pd.Series(pd.factorize(one_spelling(carried_on(cells)))[0])
            counts = codes[is_line & (cells != "")].groupby(self.owners[is_line & (cells != "")])
            varies = counts.nunique() > 1
            heading, role, _ = self.columns[place]
            if role == "category" and self.columns[place].why != CHOSEN and _is_verdict(cells):
                self.columns[place] = Column(heading, "ignore", AFTERWARDS)
            elif role == "estimate" and varies.mean() <= 0.5:
                reason = f"its rows differ in '{heading}'"
                self.bids.leave_out(reason, varies.index[varies].tolist())
            elif varies.mean() > 0.1:
                why = "it differs between the rows of one contract"
                self.columns[place] = Column(heading, "ignore", why)

    def _by_contract(self, own: dict[int, Strip]) -> Values:
        """The table with a row for each contract. `own` has columns that are worked out."""
        table = self.values.table
        strips = [
            own[place] if place in own else strip[self.firsts(strip if role != "ignore" else None)]
            for place, (strip, (_, role, _)) in enumerate(
                zip(table.strips, self.columns, strict=False)
            )
        ]
        added = [own[place] for place in range(len(strips), len(self.columns))]
        head = replace(table.head, headings=[column.heading for column in self.columns])
        rows = table.rows[self.firsts(None)]
        values = self.values.of(Columnar(head, strips + added, rows, []))
        values.scales = {place: k for place, k in values.scales.items() if place not in own}
        return values

    def _names(self) -> Cells:
        """A contract with no id goes by its low bid, which no other file's shares."""
        names = self._ids.copy()
        lows = self.bids.winners[["contract", "bidder", "total"]]
        for contract, bidder, total in lows.itertuples(index=False):
            if pd.isna(names[contract]) or names[contract].startswith(UNNAMED):
                names[contract] = f"{bidder} {total:.2f}"
        return names

    def finish(self, found: Projects) -> Projects:
        """The contracts with their ids and dates, and all that speaks against them."""
        found.ids, found.owners = self._names(), self.owners
        others = {reason: fault for reason, fault in found.faults.items() if reason != "no date"}
        found.faults = {"no date": np.isnat(found.dates)} | self.bids.faults | others
        if owners := self.bids.estimate["bidder"].unique().tolist():
            found.notes.append(f"The estimate is that of the bidder {some_of(owners, 10)}.")
        found.notes += self.bids.notes + self._notes_on_awards()
        self._doubt_low_bids(found)
        return found

    def _doubt_low_bids(self, found: Projects) -> None:
        table, estimates = self.values.table, np.full(self._count, np.nan)
        for place in places(self.columns, "estimate"):
            if place < len(table.strips):
                estimates = self.values.figures(place)[self.firsts(table.strips[place])]
        if self.bids.estimate.empty and np.isnan(estimates).all():
            lows = some_of(self.bids.winners["bidder"].unique().tolist())
            found.notes.append(f"No prices are marked as the estimate. The low bidders are {lows}.")
        is_across = any(column.heading == ACROSS["bidder"] for column in self.columns)
        noted = (reason.partition(": ") for _, reason in table.left_out)
        notes = [said for kind, _, said in noted if kind.startswith("a note")]
        notes += self.classified.labels[self.classified.kinds == RowKind.TITLE].tolist()
        found.doubts += estimates_as_bids(self.bids, estimates, is_across=is_across)
        found.doubts += rejected_in_notes(self.bids, notes)

    def _notes_on_awards(self) -> list[str]:
        flags = [p for p, c in enumerate(self.columns) if h.AWARDED.search(h.spoken(c.heading))]
        if not flags:
            return []
        marks = each(words, self.values.cells(flags[0]))
        lines = self.lines[np.isin(marks, (*YES, "awarded"))[self.lines.index]]
        lows = lines["contract"].map(self.bids.winners.set_index("contract")["bidder"])
        others = self._names()[lines["contract"][lows.notna() & (lows != lines["bidder"])].unique()]
        said = f"The low bid was taken, though another bidder was awarded {some_of(list(others))}."
        return [said] if len(others) else []

    def low_rows(self) -> tuple[Values, list[Column]]:
        """Bids as a table of projects: each contract's low bid, with the estimate beside it."""
        bids, columns = self.bids, self.columns
        twice = bids.table["contract"][bids.table["lines"] > 1]
        reason = "one bidder has several rows; keep the one with its whole base bid"
        bids.leave_out(reason, twice)

        def at(lines: pd.DataFrame, place: int) -> Floats:
            numbers = np.full(self._count, np.nan)
            numbers[lines["contract"]] = self.values.money(place)[lines.index]
            return numbers

        (amount,), prices = places(columns, "amount"), places(columns, "price")
        own = {place: at(bids.low, place) for place in (amount, *prices)}
        if len(bids.estimate) and not places(columns, "estimate"):
            for place in (amount, *prices):
                own[len(columns)] = at(bids.estimate, place)
                role = "estimate" if place == amount else "item-estimate"
                columns.append(Column(f"{columns[place].heading} in the estimate's row", role))
        roles = [c._replace(role="low-bid") if c.role == "amount" else c for c in columns]
        return self._by_contract(own), roles

    def contracts(self) -> tuple[Projects, Values]:
        """A tab of pay items as projects that hold nothing yet, and as a table with their rows."""
        values = self._by_contract({})
        self._check_one_contract()
        return Projects(values.table.rows, None, self.dates), values

    def summed(
        self, lump_sums: LumpSums, read_items: Callable[[Projects, PricedTab], None]
    ) -> Projects:
        """Pay items as a table of projects."""
        bids, (found, values) = self.bids, self.contracts()
        lumps = lump_sums.names(pd.concat([bids.low, bids.estimate]))
        low = bids.low.assign(lump=pd.Series(lumps[: len(bids.low)], bids.low.index, object))
        estimate = bids.estimate.assign(
            lump=pd.Series(lumps[len(low) :], bids.estimate.index, object)
        )
        read_items(found, PricedTab(values, self.columns, bids, low, estimate, lump_sums))
        found.attributes = _schedules(low, estimate, self._count)
        read_attributes(found, values, self.columns)
        return found

    def _check_one_contract(self) -> None:
        """Lines without ids are one contract, unless they look like several."""
        for place in places(self.columns, "price", "size"):
            if (column := self.columns[place]).heading != ACROSS["price"]:
                raise InputError(
                    f"'{column.heading}' cannot be {ROLES[column.role]} in a bid tab, whose lump "
                    "sums are rows. Leave that option out."
                )
        low = self.bids.low
        ids = low["id"].fillna(UNNAMED).to_numpy()
        low = low[each(lambda name: name.startswith(UNNAMED), ids, bool)]
        is_again = low.duplicated(["contract", "section", "item"])
        starts_again = is_again & low["item"].str.contains("mobili", case=False)
        is_divided = any(
            h.SECTION.search(h.spoken(column.heading))
            for column in self.columns
            if column.heading not in LAID_OUT
        )
        is_mixed = (starts_again.any() or is_again.mean() > 0.3) and not is_divided
        if len(low) and (is_mixed or self.bids.partial_share > 0.5):
            raise InputError(
                "No column was recognised as the contract's id, and the lines look like those of "
                "several contracts.",
                remedies.using(
                    "Name that column with {}, or add one headed Contract.", remedies.role("id")
                ),
            )


def _is_verdict(cells: Cells) -> bool:
    """Whether a column's texts mostly say why a bid did not count."""
    said = set(cells.tolist()) - {""}
    return 2 * sum(bool(h.REJECTED.search(words(cell))) for cell in said) > len(said)


def _schedules(low: pd.DataFrame, estimate: pd.DataFrame, count: int) -> dict[str, Floats | Cells]:
    """The number of lines, and the costliest measured items as the owner estimated them."""
    counts = [np.bincount(lines["contract"], minlength=count) for lines in (estimate, low)]
    measured = estimate[estimate["lump"].isna()]
    costliest = measured.sort_values("amount", ascending=False, kind="stable")
    top = np.full(count, None)
    some = costliest.groupby("contract").head(_TOP_ITEMS)
    names = some["item"].str.lstrip("_").groupby(some["contract"]).agg(" | ".join)
    top[names.index.to_numpy(int)] = names.to_numpy()
    return {"n_items": np.where(counts[0], *counts).astype(float), "top_items": top}
