"""Estimates and low bids, from lists of lettings and from bid tabs."""

from collections.abc import Mapping

import numpy as np

from costcast import remedies
from costcast.arrays import Floats
from costcast.errors import InputError
from costcast.imports.checks.histories import HistoryCheck
from costcast.imports.histories.projects import Projects, one_amount
from costcast.imports.histories.reader import HistoryReader
from costcast.imports.histories.roles import Column, places
from costcast.imports.histories.tabs import PricedTab
from costcast.imports.histories.values import Values


class _BidCheck(HistoryCheck):
    usual_rate = 1


class BidReader(HistoryReader):
    check = _BidCheck

    def read_amounts(
        self, found: Projects, values: Values, columns: list[Column], saved: Mapping[str, str]
    ) -> None:
        _set_bids(
            found, *(one_amount(found, values, columns, role) for role in ("estimate", "low-bid"))
        )
        if not places(columns, "estimate"):
            found.size_name = ""
        if places(columns, "bidders"):
            found.bidders = one_amount(found, values, columns, "bidders")

    def read_items(self, found: Projects, tab: PricedTab) -> None:
        estimates = tab.bids.total(tab.estimate)
        if at := places(tab.columns, "estimate"):
            estimates = np.where(np.isnan(given := tab.values.money(at[0])), estimates, given)
        elif not tab.bids.table["is_estimate"].any():
            raise InputError(
                "The bid tab has no engineer's estimate, which a bid ratio needs.",
                remedies.using(
                    "Add its prices as a bidder named Estimate, or its total in a column that "
                    "you name with {}.",
                    remedies.role("estimate"),
                ),
            )
        _set_bids(found, estimates, tab.bids.total(tab.low))
        found.bidders = tab.bids.bidders


def _set_bids(found: Projects, estimates: Floats, low_bids: Floats) -> None:
    found.size_name, found.sizes, found.amounts = "estimate", estimates, {"low_bid": low_bids}
    found.require("no estimate above zero", estimates)
    found.require("no low bid above zero", low_bids)
