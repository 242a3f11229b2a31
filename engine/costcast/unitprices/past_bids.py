"""The low bids of a history, by item: the evidence that an estimator can look at."""

import json
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np

from costcast.arrays import Array
from costcast.projects.rows import Value


class PastBid(NamedTuple):
    """The low bidder's unit price on one line of a past contract.

    attributes: the contract's, such as its place, by name.
    price: in the money of its day. adjusted: moved by the index and the market to the date asked.
    similarity: from 0 to 1, for a comparable.
    """

    contract: str
    day: date
    attributes: dict[str, Value]
    description: str
    quantity: float
    price: float
    adjusted: float
    similarity: float | None = None


class Average(NamedTuple):
    """The low bidders' prices for an item, weighted by quantity and in the money of their days.

    is_recent: whether it is over the history's last two years. If the item had no bids then, it is
        over all that it had.
    year: the mean date of those bids, weighted by amount.
    """

    price: float
    contracts: int
    is_recent: bool
    year: float


@dataclass(frozen=True)
class Numbers:
    """A long column of numbers with few distinct values, held exactly in little room."""

    distinct: Array
    places: Array

    @classmethod
    def of(cls, values: Array) -> "Numbers":
        distinct, places = np.unique(values, return_inverse=True)
        return cls(distinct, places.astype(np.min_scalar_type(len(distinct))))

    def __getitem__(self, chosen: Array | slice) -> Array:
        return np.asarray(self.distinct[self.places[chosen]])


@dataclass(frozen=True)
class PastBids:
    """The lines of the low bids, in the order of their items and then of date.

    written: JSON, with each contract's name, date and attribute values. years: (contracts,).
    line_starts: (items + 1,). contract, variant, quantity, price: (lines,).
    bid_starts, rank: only in editions before 0.3.0, whose `price` has every bidder's. There a
        line's low bid is at its place in `bid_starts`.
    """

    written: Array
    years: Array
    line_starts: Array
    contract: Numbers
    variant: Numbers
    quantity: Numbers
    price: Numbers
    bid_starts: Array | None = None
    rank: Array | None = None

    @cached_property
    def contracts(self) -> list[tuple[str, date, list[Value]]]:
        held = json.loads(self.written.tobytes())
        return [(name, date.fromisoformat(day), values) for name, day, values in held]

    def lines(self, item: int) -> Array:
        return np.arange(self.line_starts[item], self.line_starts[item + 1])

    def prices(self, lines: Array) -> Array:
        return self.price[lines if self.bid_starts is None else self.bid_starts[lines]]

    def average(self, item: int) -> Average:
        lines = self.lines(item)
        is_recent = self.years[self.contract[lines]] > self.years[-1] - 2
        lines = lines[is_recent] if is_recent.any() else lines
        contract, quantity = self.contract[lines], self.quantity[lines]
        amount = quantity * self.prices(lines)
        price, year = amount.sum() / quantity.sum(), amount @ self.years[contract] / amount.sum()
        return Average(float(price), len(np.unique(contract)), bool(is_recent.any()), float(year))
