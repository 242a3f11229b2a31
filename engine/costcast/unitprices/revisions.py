"""Contracts that are imported again: which lines are the same, what changed, and what is kept."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from costcast.arrays import Array, Floats, Integers, Mask
from costcast.phrases import shortened
from costcast.tables.cell_text import words
from costcast.unitprices.bid_lines import BidLines, grouped, keys_of, occurrences

# Where more of a bid's prices change than this, the change of its total is listed in their place.
_MOST_LISTED = 20
_ABSENT = "none"


class LineChange(NamedTuple):
    contract: int
    what: str
    was: float | str
    now: float | str


class Replacement:
    """A file's lines in place of the stored lines of the same contracts. A blank erases nothing.

    `lines` is the result. `old_line` (lines,) has each one's place among the `old` lines, or -1.
    """

    def __init__(self, old: BidLines, new: BidLines) -> None:
        self.old = old
        self.old_line = _same_lines(old.schedule, new.schedule)
        schedule = dict(new.schedule)
        for name in ("code", "description", "unit", "quantity", "own_price"):
            is_open = _is_blank(schedule[name]) & (self.old_line >= 0)
            schedule[name] = np.where(is_open, old.schedule[name][self.old_line], schedule[name])
        self.lines = self._with_stored_prices(BidLines(schedule, new.bids))

    def _with_stored_prices(self, new: BidLines) -> BidLines:
        """A bidder keeps its stored name, and its stored price for a line that it leaves blank."""
        old, (old_offers, was), (offers, offer) = self.old, _offers(self.old), _offers(new)
        old_offer = _same_offers(old_offers, offers)
        is_nameless = (offers["bidder"] == "") & (old_offer >= 0)
        names = np.where(is_nameless, old_offers["bidder"][old_offer], offers["bidder"])
        line = _inverse(self.old_line, len(old.schedule["contract"]))[old.line]
        own = _inverse(old_offer, len(old_offers["bidder"]))[was]
        is_priced = np.isin(line * len(names) + own, new.line * len(names) + offer)
        kept = (line >= 0) & (own >= 0) & ~is_priced
        line, offer = np.append(new.line, line[kept]), np.append(offer, own[kept])
        prices = np.append(new.bids["unit_price"], old.bids["unit_price"][kept])
        # The file's ranks may rest on totals that lacked those prices.
        totals = np.bincount(offer, np.nan_to_num(prices * new.schedule["quantity"][line]))
        ranks = pd.Series(totals).groupby(offers["contract"]).rank(method="first").to_numpy(int)
        ranks = np.where(np.isin(offers["contract"], old.contract[kept]), ranks, offers["rank"])
        bids = {"bidder": names[offer], "rank": ranks[offer], "unit_price": prices}
        return BidLines.of(new.schedule, line, bids)

    @cached_property
    def lost_lines(self) -> Mask:
        """(old lines,): whether the file lacks each stored line."""
        return _inverse(self.old_line, len(self.old.schedule["contract"])) < 0

    @cached_property
    def added_lines(self) -> Mask:
        """(lines,): whether each line is new to a contract that was stored already."""
        is_stored = np.isin(self.lines.schedule["contract"], self.old.schedule["contract"])
        return np.asarray(is_stored & (self.old_line < 0))

    def changes(self) -> list[LineChange]:
        """Every change to a schedule, a bid or an estimate, in the order of the contracts."""
        found = [*self._schedule_changes(), *self._price_changes(), *self._estimate_changes()]
        return sorted(found, key=lambda change: change.contract)

    def _schedule_changes(self) -> Iterator[LineChange]:
        old, new = self.old.schedule, self.lines.schedule
        for at in np.flatnonzero(self.lost_lines).tolist():
            yield _line_change(old, at, "quantity", _cell(old["quantity"][at]), _ABSENT)
        for at in np.flatnonzero(self.added_lines).tolist():
            yield _line_change(new, at, "quantity", _ABSENT, _cell(new["quantity"][at]))
        for name in ("code", "description", "unit", "quantity"):
            before = old[name][self.old_line]
            for at in np.flatnonzero(self._differs(name)).tolist():
                if words(before[at]) != words(new[name][at]):
                    yield _line_change(new, at, name, _cell(before[at]), _cell(new[name][at]))

    def _differs(self, name: str) -> Mask:
        before = self.old.schedule[name][self.old_line]
        is_known = (self.old_line >= 0) & ~_is_blank(before)
        return np.asarray(is_known & (before != self.lines.schedule[name]))

    def _price_changes(self) -> Iterator[LineChange]:
        old, new = self.old, self.lines
        (old_offers, was), (offers, offer) = _offers(old), _offers(new)
        old_offer, count = _same_offers(old_offers, offers), len(old_offers["bidder"])
        old_totals, totals = _totals(was, old.amounts), _totals(offer, new.amounts)
        line, own = self.old_line[new.line], old_offer[offer]
        wanted = np.where((line >= 0) & (own >= 0), line * count + own, -1)
        found = pd.Index(old.line * count + was).get_indexer(pd.Index(wanted))
        before, now = old.bids["unit_price"][found], new.bids["unit_price"]
        differs = (found >= 0) & (before != now)
        is_whole = np.bincount(offer, differs) > _MOST_LISTED
        for at in np.flatnonzero(_inverse(old_offer, count) < 0).tolist():
            yield _offer_change(old_offers, at, float(old_totals[at]), _ABSENT)
        is_added = (old_offer < 0) & np.isin(offers["contract"], old_offers["contract"])
        for at in np.flatnonzero(is_whole | is_added).tolist():
            total = _ABSENT if is_added[at] else float(old_totals[old_offer[at]])
            yield _offer_change(offers, at, total, float(totals[at]))
        for at in np.flatnonzero(differs & ~is_whole[offer]).tolist():
            what = f"the price of {_bidder(new.bids, at)}"
            yield _line_change(new.schedule, new.line[at], what, float(before[at]), float(now[at]))

    def _estimate_changes(self) -> Iterator[LineChange]:
        new, differs = self.lines.schedule, self._differs("own_price")
        before, now = self.old.schedule["own_price"][self.old_line], new["own_price"]
        is_whole = np.bincount(new["contract"], differs) > _MOST_LISTED
        was, totals = (
            _totals(new["contract"], np.nan_to_num(prices * new["quantity"]) * differs)
            for prices in (before, now)
        )
        for at in np.flatnonzero(is_whole).tolist():
            what = "the estimate of the repriced lines"
            yield LineChange(at, what, float(was[at]), float(totals[at]))
        for at in np.flatnonzero(differs & ~is_whole[new["contract"]]).tolist():
            yield _line_change(new, at, "the estimated price", float(before[at]), float(now[at]))


def line_name(schedule: dict[str, Array], at: int) -> str:
    """As in `line 20 (Clearing)`."""
    item = schedule["description"][at] or schedule["code"][at]
    return f"line {schedule['line'][at]} ({shortened(item)})"


def _line_change(
    schedule: dict[str, Array], at: int, what: str, was: float | str, now: float | str
) -> LineChange:
    return LineChange(
        int(schedule["contract"][at]), f"{what} on {line_name(schedule, at)}", was, now
    )


def _offer_change(
    offers: dict[str, Array], at: int, was: float | str, now: float | str
) -> LineChange:
    return LineChange(int(offers["contract"][at]), f"the bid of {_bidder(offers, at)}", was, now)


def _bidder(bids: dict[str, Array], at: int) -> str:
    return str(bids["bidder"][at] or f"bidder {bids['rank'][at]}")


def _cell(value: float | str) -> float | str:
    return value if isinstance(value, str) else "blank" if np.isnan(value) else float(value)


def _totals(groups: Integers, amounts: Floats) -> Floats:
    return np.round(np.bincount(groups, amounts), 2)


def _is_blank(column: Array) -> Mask:
    return np.asarray(column == "" if column.dtype == object else np.isnan(column))


def _offers(lines: BidLines) -> tuple[dict[str, Array], Integers]:
    """Each whole bid's contract, bidder and rank (offers,), and each bid line's offer (bids,)."""
    offer = grouped(lines.contract, lines.bids["rank"])
    firsts = np.unique(offer, return_index=True)[1]
    columns = {"contract": lines.contract, **lines.bids}
    return {name: columns[name][firsts] for name in ("contract", "bidder", "rank")}, offer


def _same_offers(old: dict[str, Array], new: dict[str, Array]) -> Integers:
    """Match new bids to old ones by bidder, or by rank where either file names no bidders."""
    both = {name: np.concatenate([old[name], new[name]]) for name in old}
    by_rank = np.isin(both["contract"], both["contract"][both["bidder"] == ""])
    key = np.where(by_rank, both["rank"], keys_of(both["bidder"]))
    return _matched(both["contract"], [key], len(old["contract"]))


def _same_lines(old: dict[str, Array], new: dict[str, Array]) -> Integers:
    """Match new lines to old ones: first those alike in everything, then by code or wording."""
    both = {name: np.concatenate([old[name], new[name]]) for name in old}
    code, text = (
        np.where(both[name] == "", -1, keys_of(both[name])) for name in ("code", "description")
    )
    keys = [grouped(code, text, both["quantity"]), grouped(code, text), code, text]
    return _matched(both["contract"], keys, len(old["contract"]))


def _matched(contract: Integers, keys: Sequence[Integers], count: int) -> Integers:
    """For each new row, the old row of its contract with the first key that they share, or -1.

    The arrays have `count` old rows, and then the new ones. A key of -1 matches nothing.
    """
    found, is_free = np.full(len(contract) - count, -1), np.ones(len(contract), bool)
    for key in keys:
        rows = np.flatnonzero(is_free & (key >= 0))
        group, is_old = grouped(contract[rows], key[rows]), rows < count
        group = grouped(group, occurrences(2 * group + is_old))
        partners = np.full(len(rows), -1)
        partners[group[is_old]] = rows[is_old]
        new, old = rows[~is_old], partners[group[~is_old]]
        found[new - count] = old
        is_free[new[old >= 0]] = is_free[old[old >= 0]] = False
    return found


def _inverse(places: Integers, count: int) -> Integers:
    """(count,): where each number stands among `places`, or -1."""
    found = np.full(count, -1)
    found[places[places >= 0]] = np.flatnonzero(places >= 0)
    return found
