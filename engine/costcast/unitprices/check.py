"""A file's bid lines, judged against the stored ones. Penny and unbalanced bids are real."""

from collections.abc import Iterator
from datetime import date
from typing import cast

import numpy as np
import pandas as pd

from costcast.arrays import Array, Floats
from costcast.imports.checks import Cause, Doubt
from costcast.imports.checks.histories import DAYS_AHEAD, HistoryCheck
from costcast.imports.histories.lines import is_lump_unit
from costcast.limits import check_bid_lines
from costcast.phrases import counted
from costcast.unitprices.bid_lines import BidLines, grouped, keys_of
from costcast.unitprices.ledger import UnitPriceLedger
from costcast.unitprices.revisions import Replacement, line_name
from costcast.unitprices.wording import unit_key, words_of
from costcast.workspace.history_ledger import BIDDERS, DATE

# Three in four of a bid's prices must be off by this factor, in one direction. Prices in cents
# are 100 times off, and prices in thousands 1,000 times.
_OTHER_SCALE = np.log(15)
# A bid is judged on this many lines, or on half of its lines if those are at least two.
_ENOUGH_LINES = 8
# A bidder may put a token price on most lines, and its money on the rest.
_TOKENS = (0.01, 0.1, 1)
# The contracts that were imported last give the usual prices, so a long history costs no more time.
_RECENT_CONTRACTS = 500
# The usual price of an item is the median of at least this many.
_FEWEST_PRICES = 3
# Even a bridge contract and a paving contract of one agency share this part of their pay items,
# provided that the file and the history have enough items to tell.
_LEAST_SHARED, _FEWEST_GIVEN_ITEMS, _FEWEST_STORED_ITEMS = 0.05, 10, 50


class UnitPriceCheck(HistoryCheck):
    def amounts(self) -> dict[str, Floats]:
        """A contract's size is its low bid, which says nothing of its count of lines."""
        return {}

    def doubts(self) -> list[Doubt]:
        # Other contracts under the stored ids would raise every other doubt as well.
        return list(self._other_contracts()) or super().doubts()

    def own_doubts(self) -> Iterator[Doubt]:
        ledger = cast(UnitPriceLedger, self.ledger)
        check_bid_lines(sum(ledger.bid_counts.values()), "The history would hold")
        others = np.setdiff1d(np.arange(self.stored), self.rows)[-_RECENT_CONTRACTS:]
        lines = ledger.lines(np.append(others, self.rows))
        item = grouped(keys_of(lines.names()[0]), keys_of(lines.schedule["unit"], unit_key))
        is_given = np.isin(lines.schedule["contract"], self.rows)
        yield from _other_agency(lines, item, is_given)
        yield from self._other_scales(lines, item, is_given)
        yield from self._lost_lines()
        yield from self._future_lettings()

    @property
    def _replacement(self) -> Replacement | None:
        return cast(UnitPriceLedger, self.ledger).replacement

    def _counts(self, contracts: Array) -> Array:
        return np.bincount(contracts, minlength=len(self.labels))

    def _other_contracts(self) -> Iterator[Doubt]:
        """A correction keeps most lines, with their quantities."""
        if not (replaced := self._replacement):
            return
        old, new = replaced.old.schedule, replaced.lines.schedule
        is_same = (replaced.old_line >= 0) & (old["quantity"][replaced.old_line] == new["quantity"])
        stored, given = self._counts(old["contract"]), self._counts(new["contract"])
        same = self._counts(new["contract"][is_same])
        for row in np.flatnonzero(2 * same < np.minimum(stored, given)):
            yield Doubt(
                Cause.OTHER_PROJECTS,
                f"Another contract would replace {self.labels[row]}: only {same[row]:,} of its "
                f"{counted(int(given[row]), 'line')} have a stored item and quantity.",
            )

    def _lost_lines(self) -> Iterator[Doubt]:
        if not (replaced := self._replacement):
            return
        old = replaced.old.schedule
        lost = self._counts(old["contract"][replaced.lost_lines])
        added = self._counts(replaced.lines.schedule["contract"][replaced.added_lines])
        for row in np.flatnonzero(lost > added):
            first = int(np.argmax(replaced.lost_lines & (old["contract"] == row)))
            yield Doubt(
                Cause.SOME_LINES,
                f"contract {self.labels[row]} would lose {counted(int(lost[row]), 'stored line')}, "
                f"such as {line_name(old, first)}.",
            )
        for each in self.revised:
            if each.field == BIDDERS and each.now < each.was:
                yield Doubt(
                    Cause.SOME_LINES,
                    f"contract {self.labels[each.row]} would keep only {each.now:.0f} of its "
                    f"{each.was:.0f} stored bids.",
                )

    def _future_lettings(self) -> Iterator[Doubt]:
        """Bids are opened before they are tabulated. A year or a month stands for its middle."""
        today = date.today()
        for row in self.rows:
            day = self.ledger.columns[DATE][row]
            is_middle = day and (day.day == 15 or (day.month, day.day) == (7, 1))
            if day and 1 < (day - today).days <= DAYS_AHEAD and not is_middle:
                finding = f"contract {self.labels[row]} is dated {day}, which is after today"
                yield Doubt(Cause.TYPING_ERROR, f"{finding}, {today}.")

    def _other_scales(self, lines: BidLines, item: Array, is_given: Array) -> Iterator[Doubt]:
        """Bids and estimates whose prices are nearly all far from the usual, as if in cents."""
        schedule, rank = lines.schedule, lines.bids["rank"]
        prices, own = lines.bids["unit_price"], schedule["own_price"]
        prices = np.log(np.where((prices > 0) & ~np.isin(prices, _TOKENS), prices, np.nan))
        own = np.log(np.where(own > 0, own, np.nan))
        low = np.full(len(own), np.nan)
        low[lines.line[rank == 1]] = prices[rank == 1]
        usual = _usual_prices(lines, item, low, is_given)
        contract, low = schedule["contract"], np.where(is_given, low, np.nan)
        against_low = prices - low[lines.line]
        comparisons: list[tuple[str, str, Floats, Array, Array | int]] = [
            ("the low bidder's prices", "the history's", low - usual, contract, 0),
            ("the estimate's prices", "the low bidder's", own - low, contract, 0),
            ("one bidder's prices", "the low bidder's", against_low, lines.contract, rank),
        ]
        for whose, others, gaps, contracts, ranks in comparisons:
            for row, gap in _far_off(gaps, contracts, ranks):
                times = f"{np.exp(abs(gap)):,.0f} times {'higher' if gap > 0 else 'lower'}"
                yield Doubt(
                    Cause.OTHER_MONEY,
                    f"contract {self.labels[row]}: {whose} are about {times} than {others}.",
                )


def _other_agency(lines: BidLines, item: Array, is_given: Array) -> Iterator[Doubt]:
    """A file that shares almost no pay items with the history. The arrays are (lines,)."""
    if is_given.all():
        return
    descriptions = lines.schedule["description"]
    if all(np.mean(descriptions[side] != "") > 0.5 for side in (is_given, ~is_given)):
        # Two agencies may use one code for different work.
        item = grouped(item, keys_of(descriptions, lambda text: "".join(words_of(text)[:1])))
    given, stored = np.unique(item[is_given]), np.unique(item[~is_given])
    if len(given) < _FEWEST_GIVEN_ITEMS or len(stored) < _FEWEST_STORED_ITEMS:
        return
    shared = len(np.intersect1d(given, stored))
    if shared < _LEAST_SHARED * min(len(given), len(stored)):
        example = line_name(lines.schedule, int(np.argmax(~np.isin(item, stored))))
        yield Doubt(
            Cause.OTHER_AGENCY,
            f"The history has {f'only {shared:,}' if shared else 'none'} of the file's "
            f"{len(given):,} pay items. For example, it lacks that of {example}.",
        )


def _usual_prices(lines: BidLines, item: Array, low: Floats, is_given: Array) -> Floats:
    """(lines,): each measured item's median log price in other files, or else in this file."""
    unit = lines.schedule["unit"]
    is_measured = ~is_lump_unit(unit) & np.isfinite(low)

    def medians(counted: Array, fewest: int) -> Floats:
        prices = pd.Series(np.where(counted & is_measured, low, np.nan)).groupby(item)
        return np.asarray(prices.median().where(prices.count() >= fewest), float)[item]

    return medians(is_given, _FEWEST_PRICES) if is_given.all() else medians(~is_given, 1)


def _far_off(gaps: Floats, contract: Array, rank: Array | int) -> Iterator[tuple[int, float]]:
    """The contract and the median gap of each bid whose gaps (n,) are mostly too wide."""
    bid = grouped(contract, np.broadcast_to(rank, len(gaps)))
    counts = np.bincount(bid, np.isfinite(gaps))
    is_judged = counts >= np.clip(np.bincount(bid) / 2, 2, _ENOUGH_LINES)
    for sign in (1, -1):
        wide = np.bincount(bid, sign * gaps > _OTHER_SCALE)
        is_off = (is_judged & (4 * wide >= 3 * counts))[bid]
        middles = pd.Series(gaps[is_off]).groupby(contract[is_off]).median()
        yield from zip(middles.index.tolist(), middles.tolist(), strict=True)
