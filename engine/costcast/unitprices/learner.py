"""Fitting a history as it stood after any one of its contracts."""

import numpy as np
from scipy import sparse

from costcast.arrays import Array
from costcast.unitprices.curves import Fact
from costcast.unitprices.features import KNOTS, LettingTerms, LineArrays, MarketSnapshot
from costcast.unitprices.history import BidHistory
from costcast.unitprices.regression import CurveRegression, Sample, ridge
from costcast.unitprices.similar_contracts import (
    Records,
    SimilarContracts,
    attribute_terms,
    presence,
    signatures,
)

# A new contract is compared with this many recent contracts, and this many lines of each item.
_CONTRACTS, _RECORDS = 3000, 400
_MAJOR_FAMILIES = 16
# Prior standard deviations of a contract's level: from its items, from an attribute, and by chance.
_BY_ITEMS, _BY_ATTRIBUTE, _BY_CHANCE = 0.12, 0.04, 0.12


class Learner:
    """The first `untested` contracts choose the major families, since no back-test scores them.

    vocabulary: the column of each attribute term. lettings: each contract's date and terms.
    """

    def __init__(self, history: BidHistory, untested: int) -> None:
        self.history, self.sample = history, Sample.of(history)
        self.vocabulary: dict[tuple[int, str], int] = {}
        self.lettings = [self._letting(place) for place in range(len(history.contracts))]
        triples = [
            (place, key, value)
            for place, letting in enumerate(self.lettings)
            for keys, values in letting.terms
            for key, value in zip(keys, values, strict=True)
        ]
        rows, keys, values = np.array(triples).reshape(-1, 3).T
        shape = len(self.lettings), len(self.vocabulary)
        self.terms = sparse.csr_array((values, (rows.astype(int), keys.astype(int))), shape=shape)
        families, early = history.catalogue.family_of, slice(history.contracts.starts[untested])
        family = families[history.catalogue.group_of[history.item[early]]]
        worth = np.bincount(family, self.sample.share[early], families.max() + 1)
        ranks = np.argsort(np.argsort(-worth, kind="stable"))
        self.major = ranks.clip(0, _MAJOR_FAMILIES).astype(np.uint8)[families]
        self.usual_size = float(np.median(self.sample.size[history.contracts.starts[:untested]]))

    def _letting(self, place: int) -> LettingTerms:
        contracts, known, terms = self.history.contracts, self.vocabulary, []
        for number, attribute in enumerate(self.history.attributes):
            found = attribute_terms(attribute, contracts.values[place][number])
            keys = [known.setdefault((number, term), len(known)) for term in found]
            terms.append((np.array(keys, np.intp), np.array(list(found.values()))))
        return LettingTerms(float(contracts.years[place]), terms)

    def snapshot(self, count: int) -> MarketSnapshot:
        """Fit the curves and gather the similar contracts, from the first `count` contracts."""
        fit = CurveRegression(self.history, self.sample, count)
        evidence = _RecentContracts(fit, count).evidence(self.terms)
        return MarketSnapshot(
            self.history.catalogue, fit.curves, evidence, self.major, self.usual_size
        )

    def lines(self, known: MarketSnapshot, rows: Array) -> LineArrays:
        history, variant = self.history, self.history.variant[rows]
        level, variance = known.curves.levels[variant], known.curves.variances[variant]
        quantity, own = history.quantity[rows], self.sample.own[rows]
        return LineArrays(history.item[rows], level, variance, quantity, own)


class _RecentContracts:
    """The lines of the latest contracts, with their residuals from a regression."""

    def __init__(self, fit: CurveRegression, count: int) -> None:
        self.fit, self.history, self.catalogue = fit, fit.history, fit.catalogue
        first = max(count - _CONTRACTS, 0)
        self.span, self.count = slice(first, count), count - first
        self.rows = rows = slice(*fit.history.contracts.starts[[first, count]])
        self.contract, self.item = fit.contract[rows] - first, fit.item[rows]
        self.group, self.facts = fit.catalogue.group_of[self.item], fit.curves.items.T
        limit = 2 * self.facts[Fact.NOISE][self.item] + 0.1
        effect, self.share = fit.effects[rows], fit.share[rows]
        self.residual = fit.residuals[rows].clip(effect - limit, effect + limit)
        self.free = fit.free[rows] * fit.sample.weight[rows] * fit.is_bid[rows]

    def evidence(self, every_term: sparse.csr_array) -> SimilarContracts:
        ages, terms, outcomes = self.fit.ages[self.span], every_term[self.span], self._outcomes()
        signed, present = self._schedules()
        design = sparse.hstack([_BY_ITEMS * present, _BY_ATTRIBUTE * terms], format="csr")
        weights = 0.5 ** (ages / 4) / _BY_CHANCE**2
        effects = np.column_stack([ridge(design, outcomes[:, k], weights) for k in (0, 2)])
        of_items, of_terms = np.split(effects.astype(np.float32), [present.shape[1]])
        held, (items, places) = terms.tocoo(), self._items()
        return SimilarContracts(
            ages,
            (127 * signed).round().astype(np.int8),
            self.history.contracts.bidders[self.span] + 1,
            outcomes.astype(np.float32),
            _records(held.col, terms.shape[1], held.row, held.data, held.data, self.count)[0],
            items,
            self._groups(),
            places,
            _BY_ITEMS * of_items,
            _BY_ATTRIBUTE * of_terms,
        )

    def _items(self) -> tuple[Records, Array]:
        usual = self.facts[Fact.SHARE].clip(1e-4, 0.2)[self.item]
        weight = (self.share.clip(1e-4, 0.2) / usual) ** 0.3 * self.fit.sample.weight[self.rows]
        count = len(self.catalogue.group_of)
        records, kept = _records(self.item, count, self.contract, self.residual, weight, _RECORDS)
        places = (self.fit.u[self.rows][kept] - KNOTS[0]).round().clip(0, len(KNOTS) - 1)
        return records, places.astype(np.uint8)

    def _groups(self) -> Records:
        """One record for each group in each contract."""
        keys = self.group.astype(np.int64) * self.count + self.contract
        cells, cell = np.unique(keys, return_inverse=True)
        weight = np.sqrt(self.share) * self.free + 1e-12
        total, (group, contract) = np.bincount(cell, weight), np.divmod(cells, self.count)
        means, weights = np.bincount(cell, weight * self.residual) / total, (10 * total).clip(0, 3)
        count = len(self.catalogue.unit_of)
        return _records(group, count, contract, means, weights**0.6, _RECORDS)[0]

    def _outcomes(self) -> Array:
        """(contracts, 3), as `SimilarContracts.outcomes` describes them."""

        def mean(values: Array, weight: Array) -> Array:
            weight = weight * self.share**0.75 * ~np.isnan(values)
            sums = np.bincount(self.contract, weight * np.nan_to_num(values))
            return np.asarray(sums / (np.bincount(self.contract, weight) + 0.1))

        gap = self.history.pooled[self.rows] - self.fit.sample.own[self.rows]
        gap = (gap - self.facts[Fact.OWN_BIAS][self.item]).clip(-1, 1)
        bids = np.log(self.history.contracts.bid_counts[self.span])
        level, owned = mean(self.residual, self.free), mean(gap, self.fit.is_bid[self.rows])
        return np.column_stack([level, bids - bids.mean(), owned])

    def _schedules(self) -> tuple[Array, sparse.csr_array]:
        """The contracts' signatures, and the items' weights before hashing (contracts, items)."""
        width = len(self.catalogue.group_of)
        _, firsts = np.unique(self.contract * width + self.item, return_index=True)
        contract, item = self.contract[firsts], self.item[firsts]
        is_measured = self.fit.is_bid[self.rows][firsts] & ~self.fit.is_lump_sum[item]
        weight = presence(self.facts[Fact.SHARE])[item] * is_measured
        signed = signatures(contract, self.count, item, self.group[firsts], weight)
        weight = weight / (np.sqrt(np.bincount(contract, weight**2)) + 1e-12)[contract]
        return signed, sparse.csr_array((weight, (contract, item)), shape=(self.count, width))


def _records(
    keys: Array, count: int, contract: Array, value: Array, weight: Array, most: int
) -> tuple[Records, Array]:
    """The latest `most` records under each of `count` keys, and where each was taken from."""
    order, counts = np.argsort(keys, kind="stable"), np.bincount(keys, minlength=count)
    kept = order[np.repeat(np.cumsum(counts), counts) - np.arange(len(keys)) <= most]
    starts = np.append(0, np.cumsum(np.minimum(counts, most))).astype(np.int32)
    # Three digits are plenty for a residual, and take half the room in a compressed edition.
    values, weights = (each[kept].astype(np.float16).astype(np.float32) for each in (value, weight))
    return Records(starts, contract[kept].astype(np.int16), values, weights), kept
