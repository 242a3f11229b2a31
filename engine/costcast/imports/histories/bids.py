"""Each contract's estimate and low bid, among the lines of all its bids."""

from collections import Counter

import numpy as np
import pandas as pd

from costcast.arrays import Floats, Mask
from costcast.errors import InputError
from costcast.imports.histories import headings as h
from costcast.imports.histories.totals import CheckedLines, is_close
from costcast.phrases import some_of
from costcast.tables.cells import each

# Without ranks, a bidder who priced fewer of the lines than this is irregular, not low.
_COMPLETE = 0.8
# Lines that are missing or wrongly extended matter once they are worth this share of a bid.
_MATERIAL = 0.005


class Bids:
    """`table` has a row for each bid or estimate, and `low` and `estimate` have their lines.

    `offers` has the rows of `table` that count as bids, and `winners` the low ones.
    `faults` has the contracts (contracts,) that cannot be used, by reason.
    """

    def __init__(self, checked: CheckedLines, count: int) -> None:
        lines = checked.lines
        self._count, self._checked = count, checked
        self._lines = lines = lines[lines["amount"].notna() & lines["bidder"].notna()]
        if lines.empty:
            raise InputError(
                "No row has both a bidder and an amount. Check the roles of the columns, and that "
                "the tab has its items and its prices."
            )
        groups = lines.groupby(["contract", "bidder"], sort=False)
        self._bid = groups.ngroup().to_numpy()
        self.table = table = groups.agg(
            total=("amount", "sum"),
            lines=("amount", "size"),
            rank=("rank", "min"),
            id=("id", "first"),
            is_estimate=("is_estimate", "any"),
        ).reset_index()
        keys = list(zip(table["contract"], table["bidder"], strict=True))
        table["is_rejected"] = [key in checked.rejected for key in keys]
        table["is_confirmed"] = [key in checked.confirmed for key in keys]
        self.notes: list[str] = []
        self.faults: dict[str, Mask] = {}
        offers = table[~table["is_estimate"] & (table["total"] > 0)]
        is_low_row = each(
            lambda n: bool(h.LOWEST.search(h.spoken(n))), offers["bidder"].to_numpy(), bool
        )
        offers = offers[~(is_low_row & offers.duplicated(["contract", "total"], keep=False))]
        self._note("These bids were rejected or withdrawn", offers[offers["is_rejected"]])
        self.offers = offers = offers[~offers["is_rejected"]]
        self.winners = self._winners(offers)
        self.low = self._of(self.winners)
        self._estimates = self._whole_estimates(table[table["is_estimate"] & (table["total"] > 0)])
        self.estimate = self._of(self._estimates)
        self.bidders = np.bincount(offers["contract"], minlength=count).astype(float)
        self.faults["no contractor's bid"] = ~(self.total(self.low) > 0)
        self._check_repeats()
        self._check_extensions(offers)
        self._check_totals()

    def total(self, lines: pd.DataFrame) -> Floats:
        """(contracts,), with 0 for one that has no such lines."""
        return np.round(np.bincount(lines["contract"], lines["amount"], self._count), 6)

    def totals(self) -> Floats:
        """(places, contracts): each contract's bids and estimates, with NaN past its last."""
        place = self.table.groupby("contract").cumcount().to_numpy()
        totals = np.full((place.max(initial=0) + 1, self._count), np.nan)
        totals[place, self.table["contract"]] = self.table["total"]
        return totals

    def misses(self, contract: int) -> dict[str, tuple[float, float]]:
        """By bidder, the sum of the lines and a printed total that differs, in bids that count."""
        return {
            bidder: totals
            for (of, bidder), totals in self._checked.misses.items()
            if of == contract and (of, bidder) not in self._checked.rejected
            if not h.is_owner(bidder)
        }

    def ranks(self) -> "pd.Series[int]":
        """From 1: the low bid, then the others as the tab ranks them, or else by price."""
        offers = self.offers
        fullest = offers.groupby("contract")["lines"].transform("max")
        ordered = offers.assign(
            is_higher=~offers.index.isin(self.winners.index),
            rank=offers["rank"] if self._trusts_ranks else 0,
            is_partial=offers["lines"] < _COMPLETE * fullest,
        ).sort_values(["is_higher", "rank", "is_partial", "total"])
        ranks: pd.Series[int] = ordered.groupby("contract").cumcount() + 1
        return ranks

    def _of(self, bids: pd.DataFrame) -> pd.DataFrame:
        return self._lines[np.isin(self._bid, bids.index)]

    def _note(self, said: str, bids: pd.DataFrame, advice: str = "") -> None:
        if len(bids):
            names = zip(bids["bidder"], bids["id"], strict=True)
            listed = some_of([f"{name} for {id}" if id else name for name, id in names])
            self.notes.append(f"{said}: {listed}.{advice}")

    def leave_out(self, reason: str, contracts: "pd.Series[int] | list[int]") -> None:
        self.faults[reason] = np.isin(np.arange(self._count), contracts)

    def _winners(self, offers: pd.DataFrame) -> pd.DataFrame:
        fullest = offers.groupby("contract")["lines"].transform("max")
        is_partial = offers["lines"] < _COMPLETE * fullest
        self._trusts_ranks = self._ranks_by_price(offers[~is_partial])
        is_first = (offers["rank"] == 1) & self._trusts_ranks
        is_doubtful = (offers["lines"] < fullest) & ~is_partial & ~offers["is_confirmed"]
        is_doubtful &= ~offers["contract"].isin(offers["contract"][is_first])
        full = offers[offers["lines"] == fullest].sort_values("total").drop_duplicates("contract")
        rivals = offers["contract"][is_doubtful].map(_places(full))
        for bid, rival in zip(rivals.index, rivals, strict=True):
            total, other = offers["total"][bid], offers["total"][rival]
            is_partial[bid] = total < other < total + self._shortfall(bid, rival)
        pieces = offers["contract"][is_first & (offers["lines"] < fullest)]
        self.leave_out(
            "two bidders are ranked first and both lack lines; spell the low bidder's name one way",
            pieces[pieces.duplicated()],
        )
        ordered = offers.assign(unranked=~is_first, partial=is_partial)
        winners = ordered.sort_values(["unranked", "partial", "total"]).drop_duplicates("contract")
        self._note(
            "These bids lack lines, and were not taken as low",
            offers[is_partial].drop(winners.index, errors="ignore"),
            " If a bidder's name is spelt in two ways, correct it and import again.",
        )
        self.partial_share = float(is_partial.mean()) if len(offers) else 0.0
        return winners

    def _ranks_by_price(self, offers: pd.DataFrame) -> bool:
        """Whether rank 1 is the low bid as a rule, and not just the first to be opened."""
        firsts = offers[offers["rank"] == 1]
        lowest = firsts["contract"].map(offers.groupby("contract")["total"].min())
        is_higher = ~is_close(firsts["total"].to_numpy(), lowest.to_numpy())
        if is_higher.sum() > max(1, len(firsts) / 3):
            self.notes.append("The ranks do not follow the prices, so the lowest bid was taken.")
            return False
        self._note(
            "These bids are ranked first and were taken as low, though one is lower",
            firsts[is_higher],
        )
        return True

    def _shortfall(self, bid: int, other: int) -> float:
        """What another bid asks for the lines that this one lacks and has not replaced."""
        own, others = (self._lines[self._bid == each] for each in (bid, other))
        priced, asked = Counter(own["item"]), Counter(others["item"])
        if priced - asked:
            return 0
        means = others.groupby("item")["amount"].mean()
        return float(sum(means.get(item, 0) * count for item, count in (asked - priced).items()))

    def _whole_estimates(self, estimates: pd.DataFrame) -> pd.DataFrame:
        """A blank price in an estimate is unknown, and so is that estimate's total."""
        estimates = estimates.drop_duplicates(["contract", "total"])
        twice = estimates["contract"][estimates["contract"].duplicated()]
        self.leave_out("it has two estimates; delete the one that did not apply", twice)
        lows = estimates["contract"].map(_places(self.winners)).dropna().astype(int)
        counts, totals = self.table["lines"], self.table["total"]
        lows = lows[counts[lows.index].to_numpy() < counts[lows].to_numpy()]
        short = [
            bid
            for bid, low in zip(lows.index, lows, strict=True)
            if not estimates["is_confirmed"][bid]
            and self._shortfall(bid, low) > _MATERIAL * totals[low]
        ]
        self._note("These estimates lack lines, and were not used", estimates.loc[short])
        return estimates.drop(short)

    def _check_repeats(self) -> None:
        for lines in (self.low, self.estimate):
            is_twice = lines.duplicated(["contract", "item", "amount"], keep=False)
            doubled = np.setdiff1d(lines["contract"], lines["contract"][~is_twice]).tolist()
            if doubled:
                self.leave_out("each line of the contract is there twice", doubled)

    def _check_extensions(self, offers: pd.DataFrame) -> None:
        """An amount that is not quantity times unit price, unless the printed total confirms it."""
        amounts, prices = self._lines["amount"].to_numpy(), self._lines["unit_price"].to_numpy()
        errors = np.nan_to_num(self._lines["quantity"].to_numpy() * prices - amounts)
        # Some owners give a lump sum the quantity that it covers, and price some items by the 100.
        is_scaled = [np.isclose(amounts * k, amounts + errors, rtol=1e-3) for k in (1, 100, 1000)]
        errors[(prices == amounts) | np.any(is_scaled, axis=0)] = 0
        table = self.table.assign(error=np.bincount(self._bid, errors, len(self.table)))
        lows = table["contract"].map(self.winners.set_index("contract")["total"])
        matters = table.index.isin(self.winners.index.union(self._estimates.index))
        matters |= table.index.isin(offers.index) & (table["total"] + table["error"] < lows)
        is_wrong = (table["error"].abs() > _MATERIAL * table["total"]) & ~table["is_confirmed"]
        for bid in table.index[matters & is_wrong]:
            line = self._lines.iloc[int(np.argmax(np.abs(errors) * (self._bid == bid)))]
            self.leave_out(
                f"in row {line['row']}, the amount {line['amount']:,.2f} of {line['bidder']} is "
                f"not {line['quantity']:,.10g} times {line['unit_price']:,.10g}; correct the row",
                [line["contract"]],
            )

    def _check_totals(self) -> None:
        """A printed total that contradicts the lines, where it could change a stored number."""
        used = pd.concat([self.winners, self._estimates])
        deciding = set(zip(used["contract"], used["bidder"], strict=True))
        lows = self.total(self.low)
        known = self.totals()
        for (contract, bidder), (added, printed) in self._checked.misses.items():
            if (contract, bidder) in self._checked.rejected:
                continue
            # A bidder with a total and no lines is another bidder, or another spelling.
            if not added and is_close(known[:, contract], printed).any():
                continue
            self.bidders[contract] += not added and not h.is_owner(bidder)
            said = f"the lines of {bidder} add up to {added:,.2f}, but its total is {printed:,.2f}"
            is_lower = printed < lows[contract] and not h.is_owner(bidder)
            if (contract, bidder) in deciding or is_lower:
                self.leave_out(f"{said}; correct the lines or the total", [contract])
            elif added:
                self.notes.append(f"Check the tab: {said}. It is not the low bid either way.")


def _places(bids: pd.DataFrame) -> pd.Series:
    """One bid of each contract, as its place in the table of bids."""
    return pd.Series(bids.index, index=bids["contract"].to_numpy())
