"""The networks' input features for a line. The same code serves training and pricing.

A line's own quantity enters only through the inputs that vary by knot. So its price can be worked
out at every knot at once, and made smooth between them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from costcast.arrays import Array
from costcast.projects.price_level import seasons
from costcast.unitprices.catalogue import Catalogue
from costcast.unitprices.curves import Curves, Fact
from costcast.unitprices.similar_contracts import (
    COMPARED,
    GENERAL_KERNELS,
    LATEST,
    SelectedRecords,
    SimilarContracts,
    presence,
    signatures,
)

# Log quantities about an item's usual one. Log prices are straight between them, and level beyond.
KNOTS = np.arange(-7.0, 6.0)
_BANDWIDTH = 0.7
_ALL = slice(None)


class LineArrays(NamedTuple):
    """One contract's lines. Each array is (n,).

    level, variance: of the variant's curve.
    own: the log of the own price over the index, or NaN.
    """

    item: Array
    level: Array
    variance: Array
    quantity: Array
    own: Array


class LettingTerms(NamedTuple):
    """A contract's date, and for each attribute the places of its terms and their values."""

    year: float
    terms: list[tuple[Array, Array]]


class Inputs(NamedTuple):
    """Lines at k quantities each: at the knots, or at their own.

    base: (n, k), the curve's log price.
    signals: (n, k, s), estimates of how far the price lies from that, as `prior_weights` has them.
    deviation: (n,), of the low bidder's price about it.
    line, contract: (n, a) and (n, b), and varying: (n, k, c), for both networks.
    owned: (n, d), for the network that weighs own prices.
    own: (n,), the log own price plus the item's bias, or NaN. own_noise: (n,).
    is_new: (n,), whether the history lacks the item. is_allowance: (n,).
    is_bare: (n,), whether it has no schedule and no attributes.
    """

    base: Array
    signals: Array
    deviation: Array
    line: Array
    contract: Array
    varying: Array
    owned: Array
    own: Array
    own_noise: Array
    is_new: Array
    is_allowance: Array
    is_bare: Array

    def rows(self, chosen: Array) -> "Inputs":
        return Inputs(*(each[chosen] for each in self))


@dataclass(frozen=True)
class MarketSnapshot:
    """The curves and the recent contracts, as they were known at one date.

    major: (groups,), each group's place among the families that matter most. The last is "other".
    usual_size: the median log size of a contract.
    """

    catalogue: Catalogue
    curves: Curves
    evidence: SimilarContracts
    major: Array
    usual_size: float


def prior_weights(signals: int) -> Array:
    """The prior weight of each signal.

    The signals are the item's, the group's and the contract's mean residual under each kernel, the
    effects of the attributes and of the items, the item's two residuals near the quantity, and the
    effect of the contract's size. The weights are about what four agencies' earlier years gave.
    """
    compared = (signals - 5) // 3 - GENERAL_KERNELS
    placed = [0.05 / max(compared, 1)] * compared
    item, group = [0.13, 0.12, 0.13, 0.1, 0, *placed], [0.13, 0.13, 0.11, 0.07, 0, *placed]
    return np.array([*item, *group, 0.02, 0.03, 0.05, 0.02, 0, *placed, 0.2, 0.2, 0.07, 0.25, 0.55])


class ContractFeatures:
    """The features of a contract's lines. Unless `is_schedule`, each line stands alone.

    trusts_own: whether new items count at their own prices. In a back-test they must not, since
        it also scores the prices that are made with no own prices.
    place: (n,), each line's quantity on the scale of KNOTS.
    amount: (n,), at the curves' prices. work: the same for measured items in a schedule, else 0.
    likeness: (kernels, contracts), as `SimilarContracts.likeness` gives it.
    """

    def __init__(
        self,
        known: MarketSnapshot,
        lines: LineArrays,
        letting: LettingTerms,
        is_schedule: bool,
        trusts_own: bool = True,
    ) -> None:
        self.known, self.lines, self.letting = known, lines, letting
        self.is_schedule, catalogue = is_schedule, known.catalogue
        self.facts = facts = known.curves.items[lines.item].T.astype(float)
        unit, self.group = catalogue.item_units[lines.item], catalogue.group_of[lines.item]
        self.is_lump_sum = catalogue.is_lump_sum[unit]
        self.is_allowance, self.is_new = catalogue.is_allowance[unit], facts[Fact.WEIGHT] == 0
        self.is_measured = ~(self.is_lump_sum | self.is_allowance)
        self.level = lines.level + known.curves.market(np.array([letting.year]))
        self.place = (np.log(lines.quantity) - facts[Fact.CENTRE]).clip(KNOTS[0], KNOTS[-1])
        # The curve of an item that the history lacks is a guess, and an own price is better.
        is_owned = self.is_new & ~np.isnan(lines.own) & trusts_own
        price = np.where(is_owned, lines.own, self.level + facts[Fact.SLOPE] * self.place)
        self.work = lines.quantity * np.exp(price) * self.is_measured * is_schedule
        size = float(self.work.sum())
        self.has_size, self.rest = size > 0, (size - self.work).clip(1e-9)
        sized = (np.log(size) - facts[Fact.CENTRE]).clip(KNOTS[0], KNOTS[-1]) if size else 0
        self.place = np.where(self.is_lump_sum, sized, self.place)
        self.price = np.where(is_owned, lines.own, self.level + facts[Fact.SLOPE] * self.place)
        self.amount = lines.quantity * np.exp(self.price)
        self._compare()

    def _compare(self) -> None:
        """Set the likeness of past contracts, and the effects of these items and attributes."""
        evidence, signature = self.known.evidence, None
        self.effects = np.zeros((2, 2))
        for keys, values in self.letting.terms:
            self.effects[0] += values @ evidence.term_effects[keys]
        if self.has_size:
            items, firsts = np.unique(self.lines.item, return_index=True)
            weight = (presence(self.facts[Fact.SHARE]) * self.is_measured * ~self.is_new)[firsts]
            signature = signatures(np.zeros_like(firsts), 1, items, self.group[firsts], weight)[0]
            length = np.sqrt(weight @ weight) + 1e-12
            self.effects[1] = weight @ evidence.item_effects[items] / length
        self.likeness = evidence.likeness(signature, self.letting.terms)
        self.support = self.likeness.sum(axis=1)
        self.outcomes = self.likeness @ evidence.outcomes / (self.support[:, None] + 2)

    def inputs(self, at_knots: bool, wanted: Array | bool = True, rows: slice = _ALL) -> Inputs:
        """The inputs of the lines at `rows`, each of which still knows the whole schedule.

        Lines that are not `wanted` skip the slow look-up of past bids, so discard their rows.
        """
        facts, own, evidence = self.facts[:, rows], self.place[rows, None], self.known.evidence
        is_lump_sum = self.is_lump_sum[rows, None]
        records = evidence.items.under(self.lines.item[rows], wanted)
        groups, places = np.unique(self.group[rows], return_inverse=True)
        has_wanted = np.bincount(places, np.broadcast_to(wanted, len(places))) > 0
        of_groups = evidence.groups.under(groups, has_wanted)
        means = records.means(self.likeness), of_groups.means(self.likeness)[places]
        u = np.where(is_lump_sum, own, KNOTS) if at_knots else own
        base = self.level[rows, None] + facts[Fact.SLOPE, :, None] * u
        worth = np.exp(base + (facts[Fact.CENTRE, :, None] + u) * ~is_lump_sum)
        size = np.log(self.rest[rows, None] + worth * self.is_measured[rows, None])
        size, nearby = size - facts[Fact.SIZE, :, None], self._nearby(u, records)
        is_new, is_allowance = self.is_new[rows], self.is_allowance[rows]
        return Inputs(
            base,
            self._signals(rows, u, size, means, nearby),
            np.sqrt(self.lines.variance[rows] + facts[Fact.SCATTER] ** 2),
            self._line(rows, means).astype(np.float32),
            self._contract[rows],
            self._varying(rows, u, worth, size, nearby).astype(np.float32),
            self._owned[rows],
            self.lines.own[rows] + facts[Fact.OWN_BIAS] * ~(is_new | is_allowance),
            facts[Fact.OWN_NOISE],
            is_new,
            is_allowance,
            np.full(len(u), not (self.is_schedule or any(len(k) for k, _ in self.letting.terms))),
        )

    def _signals(
        self, rows: slice, u: Array, size: Array, means: tuple[Array, Array], nearby: list[Array]
    ) -> Array:
        kernels, facts = len(self.likeness), self.facts[:, rows, None]
        unusual = (size - facts[Fact.IMPLIED_SIZE] * u).clip(-2.5, 2.5) * self.has_size
        found = np.empty((*u.shape, 3 * kernels + 5), np.float32)
        found[:, :, : 2 * kernels] = np.hstack([each[:, :kernels] for each in means])[:, None]
        found[:, :, 2 * kernels : -3] = np.append(self.outcomes[:, 0], self.effects[:, 0])
        found[:, :, -3], found[:, :, -2] = nearby[::2]
        found[:, :, -1] = facts[Fact.SIZE_SLOPE] * unusual * self.is_measured[rows, None]
        return found

    def _line(self, rows: slice, means: tuple[Array, Array]) -> Array:
        """The item's facts, and how it and its group were bid in similar contracts."""
        facts = self.facts[:, rows]
        plain = [Fact.SLOPE, Fact.SPREAD, Fact.LOW_BID, Fact.DRIFT, Fact.SIZE, Fact.OWN_BIAS]
        described = [
            self.is_lump_sum[rows],
            self.is_new[rows],
            self.lines.level[rows],
            np.sqrt(self.lines.variance[rows]),
            np.log(facts[Fact.NOISE]),
            np.log(facts[Fact.SCATTER]),
            np.log(facts[Fact.OWN_NOISE]),
            np.log1p(facts[Fact.WEIGHT]),
            np.sqrt(facts[Fact.AGE].clip(0)),
            np.log(facts[Fact.SHARE].clip(1e-4)),
            facts[Fact.CENTRE] * ~self.is_lump_sum[rows],
            *facts[plain],
        ]
        return np.hstack([np.array(described).T, *means, self._families[rows]])

    @cached_property
    def _families(self) -> Array:
        """(n, families): 1 for each line's own."""
        major = self.known.major
        return np.asarray(major[self.group, None] == np.arange(major.max() + 1), dtype=float)

    @cached_property
    def _contract(self) -> Array:
        """The price levels of similar contracts, the season, and the mix of the other lines' work.

        The level of the latest lettings is left out. It is the same for a whole block of contracts,
        so the networks would learn each past turn of the market by it.
        """
        shared = np.concatenate(
            [
                [self.has_size, np.log1p(self.is_measured.sum()) * self.has_size],
                [len(keys) > 0 for keys, _ in self.letting.terms[:COMPARED]],
                self.effects[:, 0],
                np.delete(self.outcomes[:, :2], LATEST, axis=0).ravel(),
                np.log1p(np.delete(self.support, LATEST)),
                seasons(np.array([self.letting.year]))[0],
            ]
        )
        work = self._families * self.work[:, None]
        mix = np.sqrt(((work.sum(axis=0) - work) / (self.rest[:, None] + 1e-3)).clip(0, 1))
        return np.hstack([np.tile(shared, (len(mix), 1)), mix], dtype=np.float32)

    def _varying(
        self, rows: slice, u: Array, worth: Array, size: Array, nearby: list[Array]
    ) -> Array:
        """The features that depend on the line's quantity, such as its share of the contract."""
        facts, rest = self.facts[:, rows, None], self.rest[rows, None]
        share = worth / (rest + worth)
        in_group = (np.bincount(self.group, self.work)[self.group] - self.work)[rows].clip(0)
        overall = size + facts[Fact.SIZE] - self.known.usual_size
        scheduled = np.array([size, overall, np.sqrt(share), np.log(share)])
        found = [u, u * facts[Fact.SLOPE], np.log(worth), np.log1p(in_group[:, None] / worth)]
        return np.stack([*found, *(scheduled * self.has_size), *nearby], axis=2)

    def _nearby(self, u: Array, records: SelectedRecords) -> list[Array]:
        """How the item was bid at about this quantity: recently, and in similar contracts."""
        evidence = self.known.evidence
        cells = np.repeat(np.arange(len(u)) * len(KNOTS), records.counts)
        cells += evidence.places.take(records.places)
        kernel = np.exp(-(((u[:, :, None] - KNOTS) / _BANDWIDTH) ** 2) / 2)

        def smoothed(values: Array) -> Array:
            sums = np.bincount(cells, values, len(u) * len(KNOTS)).reshape(len(u), -1, 1)
            return np.asarray((kernel @ sums)[:, :, 0])

        found = []
        for likeness in (evidence.recency[0], self.likeness[:3].sum(axis=0)):
            weights = likeness.take(records.contract) * records.weight
            total = smoothed(weights)
            found += [smoothed(weights * records.value) / (total + 1), np.log1p(total)]
        return found

    @cached_property
    def _owned(self) -> Array:
        """The other lines' own prices against the curves, and the past bias of own prices."""
        lines, has_own = self.lines, ~np.isnan(self.lines.own)
        gap = np.where(has_own, lines.own - self.price, 0)
        amount = self.amount * self.is_schedule
        root, limited = np.sqrt(amount), gap.clip(-1, 1)
        parts = [amount, amount * np.exp(gap), amount * has_own, root, root * limited]
        each = np.array([*parts, root * np.abs(limited)])
        whole, owned, covered, roots, gaps, distances = each.sum(axis=1, keepdims=True) - each
        whole, roots = whole.clip(0) + 1e-3, roots.clip(0) + 1e-3
        level = np.log((owned.clip(0) + 1e-3) / whole).clip(-1.5, 1.5)
        others = np.array([level, covered / whole, gaps / roots, distances / roots]).T
        shared = np.append(np.delete(self.outcomes[:, 2], LATEST), self.effects[:, 1])
        return np.hstack([others, np.tile(shared, (len(others), 1))], dtype=np.float32)
