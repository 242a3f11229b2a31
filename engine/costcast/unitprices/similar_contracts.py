"""How past contracts were bid that are similar to a new one in place, work or likely bidders."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from costcast.arrays import Array
from costcast.projects.attributes import Attribute, category_key
from costcast.projects.rows import Value
from costcast.unitprices.wording import words_of

# The length of the hashed vector that stands for a schedule's items.
SIGNATURE = 256
# Likeness is measured apart for this many attributes. The others count in a contract's level only.
COMPARED = 3
# The number of kernels before those of the attributes, and the place of the one on age alone.
GENERAL_KERNELS, LATEST = 5, 4
_SEPARATORS = re.compile(r"[,;/&]| and ", re.IGNORECASE)


def attribute_terms(attribute: Attribute, value: Value) -> dict[str, float]:
    """A value as a vector of length 1. A category may be a list, such as "Denver, El Paso"."""
    if value is None:
        return {}
    if isinstance(value, float):
        knots = np.array([attribute.low, attribute.median, attribute.high], dtype=float)
        place = float(np.interp(value, knots, [0, 2, 4]))
        angle = place % 1 * np.pi / 2
        return {str(int(place)): float(np.cos(angle)), str(int(place) + 1): float(np.sin(angle))}
    parts = words_of(value) if attribute.kind == "text" else _SEPARATORS.split(value)
    keys = sorted({category_key(part.strip(" .")) for part in parts} - {""})
    return {key: len(keys) ** -0.5 for key in keys}


def _cells(keys: Array) -> tuple[Array, Array]:
    """Where each whole number falls in a signature, and its sign: the hashing trick."""
    mixed = (keys.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(40)
    return (mixed >> np.uint64(1)).astype(np.intp) % SIGNATURE, 1 - 2.0 * (mixed & np.uint64(1))


def presence(share: Array) -> Array:
    """An item's weight in a contract's signature, from its usual share of a contract."""
    return np.asarray(share.clip(1e-4) ** (1 / 3))


def signatures(contract: Array, count: int, item: Array, group: Array, weight: Array) -> Array:
    """(count, SIGNATURE): unit vectors whose products say how alike two schedules' items are."""
    cells, signs = _cells(np.concatenate([2 * item, 2 * group + 1]))
    values = signs * np.concatenate([weight, weight / 3])
    sums = np.bincount(np.tile(contract, 2) * SIGNATURE + cells, values, count * SIGNATURE)
    sums = sums.reshape(count, SIGNATURE)
    return np.asarray(sums / (np.sqrt((sums**2).sum(axis=1, keepdims=True)) + 1e-12))


@dataclass(frozen=True)
class Records:
    """Past values under each key, oldest first.

    starts: (keys + 1,). contract, value, weight: (records,).
    """

    starts: Array
    contract: Array
    value: Array
    weight: Array

    def under(self, keys: Array, wanted: Array | bool = True) -> "SelectedRecords":
        """The records of each key in turn. A key that is not `wanted` has none."""
        firsts = self.starts[keys]
        counts = (self.starts[keys + 1] - firsts) * wanted
        places = np.repeat(firsts - np.cumsum(counts) + counts, counts)
        places += np.arange(len(places))
        contract = self.contract.take(places).astype(np.intp)
        return SelectedRecords(
            counts, places, contract, self.value.take(places), self.weight.take(places)
        )


class SelectedRecords(NamedTuple):
    """The records of some keys. `counts` (keys,) has the number for each key."""

    counts: Array
    places: Array
    contract: Array
    value: Array
    weight: Array

    def means(self, likeness: Array) -> Array:
        """(keys, 2 x kernels): the mean under each kernel, shrunk toward zero, and its weight.

        likeness: (kernels, contracts).
        """
        counts = self.counts
        found, has_any = np.zeros((2, len(counts), len(likeness)), np.float32), counts > 0
        if len(self.places):
            firsts = (np.cumsum(counts) - counts)[has_any]
            weights = likeness.take(self.contract, axis=1)
            weights *= self.weight
            found[1, has_any] = np.add.reduceat(weights, firsts, axis=1).T
            weights *= self.value
            found[0, has_any] = np.add.reduceat(weights, firsts, axis=1).T
        return np.hstack([found[0] / (found[1] + 0.5), np.log1p(found[1])])


@dataclass(frozen=True)
class SimilarContracts:
    """The latest contracts, and the residuals of their bids from the curves.

    ages: (contracts,), in years. signed: (contracts, SIGNATURE), signatures times 127.
    bidders: (contracts, ranks), the lowest bidders from 1 up, or 0.
    outcomes: (contracts, 3), the price level, the log number of bids, and the level against the
        own prices, each about its mean.
    terms: the contracts with each attribute term. items, groups: residuals.
    places: (records of items,), the knot nearest to each one's quantity.
    item_effects: (items, 2), term_effects: (terms, 2). What each adds to a contract's level, and to
        its level against the own prices.
    """

    ages: Array
    signed: Array
    bidders: Array
    outcomes: Array
    terms: Records
    items: Records
    groups: Records
    places: Array
    item_effects: Array
    term_effects: Array

    @cached_property
    def _signatures(self) -> Array:
        return np.asarray(self.signed.astype(np.float32) / 127)

    @cached_property
    def _lowest_bidders(self) -> Array:
        return self.bidders[:, :3].astype(np.intp)

    @cached_property
    def recency(self) -> Array:
        """(2, contracts): weights with a long memory and a short one."""
        return np.asarray(0.5 ** (self.ages / np.array([[2.0], [0.4]])), dtype=np.float32)

    def likeness(self, signature: Array | None, terms: list[tuple[Array, Array]]) -> Array:
        """(kernels, contracts): the weight of each past contract, by several kinds of similarity.

        The kernels are: similar work, nearly the same work, similar work in the same place, the
        likely bidders, the latest lettings, and then the same value of each compared attribute.
        terms: for each attribute, the places of the new contract's terms and their values.
        """
        count, (lasting, fading) = len(self.ages), self.recency
        compared = terms[:COMPARED]
        found = np.zeros((len(compared) + GENERAL_KERNELS, count), np.float32)
        for row, (keys, values) in zip(found[GENERAL_KERNELS:], compared, strict=True):
            records = self.terms.under(keys)
            products = np.repeat(values, records.counts) * records.value
            row[:] = np.bincount(records.contract, products, count) ** 2
        placed = found[GENERAL_KERNELS:].sum(axis=0) / max(len(compared), 1)
        if signature is not None:
            alike = (self._signatures @ signature.astype(np.float32)).clip(0) ** 2
            found[0], found[1] = alike**2, 4 * (alike**2) ** 2 * alike
            found[2] = 4 * alike * placed**2
        found[3] = self._bidders(
            lasting * (found[2] + found[1] / 2 + found[0] / 20 + placed**2 / 20)
        )
        found *= lasting
        found[LATEST] = fading
        return found

    def _bidders(self, likeness: Array) -> Array:
        """(contracts,): how likely each one's low bidder is to win the new contract."""
        lowest, weight = self._lowest_bidders, (likeness**1.5).astype(float)
        votes = np.bincount(
            lowest.ravel(), np.column_stack([weight, weight / 2, 0.3 * weight]).ravel()
        )
        votes[0] = 0
        return np.asarray((votes / (votes.max() + 1e-9))[lowest[:, 0]] ** 2)
