"""A history of unit prices, as its journal's entries are applied one after another.

Contracts are kept as any history's projects are, with the low bid as their size. A contract that
is imported again replaces its own lines.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from costcast.arrays import Integers
from costcast.unitprices.bid_lines import BidLines, bid_table
from costcast.unitprices.revisions import Replacement
from costcast.workspace.datasets import HistoryData
from costcast.workspace.history_ledger import (
    SIZE,
    Change,
    Field,
    HistoryLedger,
    HistoryValues,
)

PAY_ITEMS, ESTIMATE = "pay items", "estimate"
_ROWS_AT_ONCE = 100_000


class UnitPriceLedger(HistoryLedger):
    """`replacement` is what the last file did to stored contracts, if it had any of them.

    `bid_counts` has each contract's number of bid lines, by its row.
    """

    def __init__(self, kind: str) -> None:
        super().__init__(kind)
        self.replacement: Replacement | None = None
        self.bid_counts: dict[int, int] = {}
        # Each file's lines stay apart until they are asked for, so that replay takes linear time.
        self._parts: list[BidLines] = []
        self._part_of: dict[int, int] = {}

    def given_columns(
        self, given: HistoryValues, rows: list[int], day: date
    ) -> dict[Field, list[Any]]:
        places = np.array(rows, np.intp)
        lines = BidLines.unpacked(given.lines).of_contracts(np.arange(len(rows)), places)
        columns, self.replacement = given.columns(), None
        if stored := [row for row in rows if row in self._part_of]:
            self.replacement = Replacement(self.lines(np.array(stored)), lines)
            self.changes += [
                Change(day, row, ("line", what), was, now)
                for row, what, was, now in self.replacement.changes()
            ]
            # Stored prices that fill the file's blanks count toward the low bid.
            lines = self.replacement.lines
            columns[SIZE] = lines.low_bids(len(self.rows))[places].tolist()
        self._part_of |= dict.fromkeys(rows, len(self._parts))
        self._parts.append(lines)
        counts = np.bincount(lines.contract, minlength=len(self.rows))[places]
        self.bid_counts |= dict(zip(rows, counts.tolist(), strict=True))
        return columns

    def lines(self, rows: Integers) -> BidLines:
        """The lines of some contracts. Each line's contract is its row in the ledger."""
        parts = np.array([self._part_of[row] for row in rows.tolist()], np.intp)
        own = ((self._parts[part], rows[parts == part]) for part in np.unique(parts))
        return BidLines.joined([lines.of_contracts(held, held) for lines, held in own])

    def data(self) -> HistoryData:
        data = super().data()
        rows = np.array([self.rows[label] for label in data.ids], np.intp)
        return data.model_copy(update={"lines": self.lines(rows).of_contracts(rows).packed()})

    def table(self, data: HistoryData) -> Iterator[Sequence[Any]]:
        """A row for each bid line. The agency's estimate of each contract is the last column."""
        table = bid_table(data, as_written=True)
        table["letting_date"] = pd.Categorical(table["letting_date"]).map(lambda day: day.date())
        if estimates := data.amounts.get(ESTIMATE):
            table["engineers_estimate"] = np.array(estimates, float)[table["contract"].cat.codes]
        table = table.dropna(axis=1, how="all")
        yield list(table)
        for start in range(0, len(table), _ROWS_AT_ONCE):
            some = table[start : start + _ROWS_AT_ONCE].astype(object)
            yield from some.where(some.notna(), None).to_numpy().tolist()
