"""A bid's lines checked against the totals that its tab prints, and its base bid picked out."""

import re
from dataclasses import dataclass, field
from itertools import combinations
from typing import cast

import numpy as np
import pandas as pd

from costcast.arrays import Floats, Integers, Mask
from costcast.imports.histories import headings as h
from costcast.imports.histories.rows import RowKind

# Extensions that are each rounded miss their total by this share at most.
_ROUNDING = 1e-3
_MOST_SECTIONS = 12
_BASE = re.compile(r"^(?!.*\b(?:alt|alternat\w+|additives?|options?|plus|with|all)\b).*\bbase\b")
_PARTIAL = re.compile(r"sub ?total|\b(?:section|schedule|part|division)\b")


@dataclass
class CheckedLines:
    """`lines` has only the lines of each base bid, and `kinds` what every row turned out to be.

    `misses` has, by contract and bidder, the sum of the lines and the printed total that differs.
    `confirmed` has the bids whose printed total their lines match, and `rejected` those that any
    of their rows marks so.
    """

    lines: pd.DataFrame
    kinds: Integers
    is_alternate: Mask
    rejected: set[tuple[int, str]]
    misses: dict[tuple[int, str], tuple[float, float]] = field(default_factory=dict)
    confirmed: set[tuple[int, str]] = field(default_factory=set)


def is_close(first: Floats | float, second: Floats | float) -> Mask:
    return np.asarray(np.abs(first - second) <= np.maximum(1, _ROUNDING * np.abs(second)))


class _Bid:
    """One bidder's rows of one contract, in the file's order. Arrays are (rows,)."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.kinds, self.labels = rows["kind"].to_numpy(copy=True), rows["label"].to_numpy()
        self.amounts = np.nan_to_num(rows["amount"].to_numpy())
        self.is_alternate = rows["is_alternate"].to_numpy(copy=True)
        self._settle_unmeasured()
        marks = np.column_stack([rows["section"], self.is_alternate, self.kinds == RowKind.LINE])
        turns = np.append(True, (marks[1:] != marks[:-1]).any(axis=1)) | (
            self.kinds == RowKind.SURCHARGE
        )
        runs = turns.cumsum()
        is_counted = np.isin(self.kinds, (RowKind.LINE, RowKind.SURCHARGE)) & (self.amounts != 0)
        self._runs = [is_counted & (runs == run) for run in np.unique(runs[is_counted])]
        is_total = np.isin(self.kinds, (RowKind.TOTAL, RowKind.UNLABELLED)) & (self.amounts > 0)
        self.totals = {int(at): self._rows_of(int(at)) for at in np.flatnonzero(is_total)}
        self._mark_alternates()

    def _settle_unmeasured(self) -> None:
        """A row with no quantity is a subtotal if it is the sum of the lines above or below it."""
        is_line = self.kinds == RowKind.LINE
        totals = np.flatnonzero(self.kinds == RowKind.TOTAL)
        is_closed = len(totals) and is_line.any() and not is_line[totals[-1] :].any()
        for at in np.flatnonzero(self.kinds == RowKind.UNMEASURED):
            sides = (slice(at - 1, None, -1) if at else slice(0), slice(at + 1, None))
            runs = [self.amounts[side][is_line[side].cumprod() > 0] for side in sides]
            runs.append(self.amounts[:at][is_line[:at]])
            if any(len(run) > 1 and abs(run.sum() - self.amounts[at]) < 0.015 for run in runs):
                self.kinds[at] = RowKind.TOTAL
            elif is_closed and at > totals[-1] and not self.is_alternate[at]:
                self.kinds[at] = RowKind.REMARK
            else:
                self.kinds[at], is_line[at] = RowKind.LINE, True

    def _rows_of(self, total: int) -> Mask | None:
        """The sections that a total adds up: neighbours if they do, or else any."""
        count, sums = len(self._runs), np.array([self.amounts[run].sum() for run in self._runs])
        distance = [abs(np.flatnonzero(run) - total).min() for run in self._runs]
        spans = [tuple(range(a, b)) for a, b in combinations(range(count + 1), 2)]
        spans.sort(key=lambda span: min(distance[span[0]], distance[span[-1]]))
        if not any(is_close(sums[list(span)].sum(), self.amounts[total]) for span in spans):
            sizes = range(2, count if count <= _MOST_SECTIONS else 0)
            spans = [span for size in sizes for span in combinations(range(count), size)]
        found = [sums[list(span)].sum() for span in spans]
        if not is_close(np.array(found), self.amounts[total]).any():
            return None
        best = spans[int(np.round(np.abs(np.array(found) - self.amounts[total]), 2).argmin())]
        rows: Mask = np.any([self._runs[run] for run in best], axis=0)
        return rows

    def _mark_alternates(self) -> None:
        """Lines are alternates if their total says so, or if a base bid's total leaves them out."""
        base = np.zeros(len(self.kinds), bool)
        for at, rows in self.totals.items():
            if rows is not None and _BASE.search(self.labels[at]):
                base |= rows
            elif rows is not None and h.ALTERNATE.search(self.labels[at]):
                self.is_alternate |= rows & ~self._runs[0]
        plain = [at for at in self.totals if not re.search(r"\balt|\bopti|\badd", self.labels[at])]
        if base.any() and not any(self._covers(at, self.base) for at in plain):
            self.is_alternate |= ~base & (self.amounts != 0)

    @property
    def base(self) -> Mask:
        return np.asarray((self.kinds == RowKind.LINE) & ~self.is_alternate & (self.amounts != 0))

    def _covers(self, total: int, lines: Mask) -> bool:
        return (rows := self.totals[total]) is not None and bool(rows[lines].all())

    @property
    def prints_base(self) -> bool:
        """Whether some total is that of the base bid, without any alternate."""
        is_other = self.is_alternate & (self.kinds == RowKind.LINE)
        return any(
            rows is not None and rows[self.base].all() and not rows[is_other].any()
            for rows in self.totals.values()
        )

    @property
    def prints_all(self) -> bool:
        lines = (self.kinds == RowKind.LINE) & (self.amounts != 0)
        return any(self._covers(at, lines) for at in self.totals)

    @property
    def miss(self) -> float | None:
        """A printed total that contradicts the lines."""
        if not self.totals:
            return None
        whole = [at for at in self.totals if not _PARTIAL.search(self.labels[at])]
        if any(self._covers(at, self.base) for at in whole):
            return None
        largest = max(self.totals, key=lambda at: self.amounts[at])
        explained = [rows for rows in self.totals.values() if rows is not None]
        if self.totals[largest] is None or not np.any(explained, axis=0)[self.base].all():
            return float(self.amounts[largest])
        wrong = [at for at in whole if self.totals[at] is None and _BASE.search(self.labels[at])]
        return float(self.amounts[wrong[0]]) if wrong else None


def check_totals(lines: pd.DataFrame) -> CheckedLines:
    marked = lines[lines["is_rejected"]]
    checked = CheckedLines(
        lines,
        lines["kind"].to_numpy(copy=True),
        lines["is_alternate"].to_numpy(copy=True),
        set(zip(marked["contract"], marked["bidder"], strict=True)),
    )
    bids: dict[tuple[int, str], _Bid] = {}
    is_open = np.isin(checked.kinds, (RowKind.UNMEASURED, RowKind.TOTAL, RowKind.UNLABELLED))
    groups = lines.groupby(["contract", "bidder"], sort=False).indices if is_open.any() else {}
    for key, at in cast(dict[tuple[int, str], Integers], groups).items():
        at = at[checked.kinds[at] <= RowKind.SURCHARGE]
        if is_open[at].any():
            bids[key] = bid = _Bid(lines.iloc[at])
            checked.kinds[at], checked.is_alternate[at] = bid.kinds, bid.is_alternate
            explained = [place for place, rows in bid.totals.items() if rows is not None]
            checked.kinds[at[explained]] = RowKind.TOTAL
            if (printed := bid.miss) is not None:
                checked.misses[key] = float(bid.amounts[bid.base].sum()), printed
            elif bid.totals:
                checked.confirmed.add(key)
    checked.kinds[checked.kinds == RowKind.UNMEASURED] = RowKind.LINE
    checked.is_alternate &= checked.kinds == RowKind.LINE
    for contract in lines["contract"][checked.is_alternate].unique():
        own = (lines["contract"] == contract).to_numpy() & (checked.kinds == RowKind.LINE)
        printing = [bid for (of, _), bid in bids.items() if of == contract and bid.totals]
        if _counts_alternates(lines[own], checked.is_alternate[own], printing):
            checked.is_alternate[own] = False
    checked.lines = lines[(checked.kinds == RowKind.LINE) & ~checked.is_alternate]
    return checked


def _counts_alternates(lines: pd.DataFrame, is_alternate: Mask, printing: list[_Bid]) -> bool:
    """Alternates are part of the bid if the owner totals or ranks it so, or if bidders choose."""
    if any(bid.prints_base for bid in printing):
        return False
    if is_alternate.all() or any(bid.prints_all for bid in printing):
        return True
    offers = lines[~lines["is_estimate"]]
    alternates = lines[is_alternate & ~lines["is_estimate"]]
    priced = alternates[alternates["amount"].abs() > 0].groupby("bidder")["item"].nunique()
    is_choice = (
        len(priced) == offers["bidder"].nunique() and priced.max() < alternates["item"].nunique()
    )
    sums = offers.groupby("bidder").agg(total=("amount", "sum"), rank=("rank", "min"))
    return bool(is_choice or (len(sums) and sums["rank"].iloc[sums["total"].argmin()] == 1))
