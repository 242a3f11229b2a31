"""Fitting every item's curve at once: a robust hierarchical regression, solved by backfitting.

    log price = variant's level + item's slope x log quantity + contract's effect + group's drift

Contracts' effects scatter about the market's level, which is a random walk with a season. Each
group drifts from the market by a random walk of its own. Levels scatter about what their codes and
words predict, and slopes about those of their group and unit.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from costcast.arrays import Array
from costcast.projects.price_level import Trend, seasons
from costcast.unitprices.curves import Curves, Fact
from costcast.unitprices.history import BidHistory

# A bid of this age in years weighs half. Older ones fade slowly, so that rare items keep some bids.
_HALF_LIFE = 1.25
# A line counts by its share of the contract to this power, since large lines are priced with care.
_IMPORTANCE = 0.6
# The prior standard deviations of a year's change in the market and in a group's log price.
_MARKET, _DRIFT = 0.06, 0.07
# Those of the season, a contract's effect, and an item's and a variant's level about similar ones.
_SEASON, _CONTRACT, _ITEM, _VARIANT = 0.01, 0.12, 0.25, 0.2
# Those of the slopes of a unit, a group and an item, each about the one before.
_SLOPES, _SIZE_SLOPES = (0.08, 0.07, 0.07), (0.03, 0.06, 0.06)
_SWEEPS = 3
# How strongly each repeat of a description suggests that its code always means the same work.
_REPEATS = 0.15
# The ages in years at which the random walks may step.
_AGES = np.array([0, 0.17, 0.33, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 7])
_MIDDLES = np.append((_AGES[:-1] + _AGES[1:]) / 2, _AGES[-1] + 1)
# The covariance of a random walk with a variance of 1 a year, back from the present.
_WALK = np.minimum.outer(_MIDDLES, _MIDDLES)
# Prior slopes on log quantity: within an item, and between items. A lump sum's is on log size.
_MEASURED_SLOPE, _BETWEEN_SLOPE, _LUMP_SUM_SLOPE = -0.15, -0.3, 0.7


@dataclass(frozen=True)
class Sample:
    """What the regression needs of each line, whatever the date. Each array is (lines,).

    size: the log of the contract's measured work, over the index.
    x: the log quantity, or for a lump sum the size.
    share: of the contract's pooled total. weight: next to 0 where every bid was a penny.
    low, own: the log of the low bidder's price and of the own price, over the index, or NaN.
    """

    size: Array
    x: Array
    share: Array
    weight: Array
    low: Array
    own: Array

    @classmethod
    def of(cls, history: BidHistory) -> "Sample":
        catalogue, contract = history.catalogue, history.contract
        unit = catalogue.item_units[history.item]
        is_lump_sum, level = catalogue.is_lump_sum[unit], history.contracts.levels[contract]
        amount = history.quantity * np.exp(history.pooled)
        total = np.bincount(contract, amount)
        measured = np.bincount(contract, amount * ~(is_lump_sum | catalogue.is_allowance[unit]))
        size, share = np.log(np.maximum(measured, total / 20))[contract], amount / total[contract]
        is_penny = history.pooled + level < np.log(1.1 * history.penny)
        return cls(
            size,
            np.where(is_lump_sum, size, np.log(history.quantity)),
            share,
            np.where(is_penny, 1e-3, 1.0),
            np.where(history.is_token, np.nan, np.log(history.price) - level),
            np.log(history.own_price) - level,
        )


def ridge(
    design: sparse.csr_array, values: Array, weights: Array, start: Array | None = None
) -> Array:
    """The posterior mean of coefficients with a standard normal prior, by conjugate gradients."""
    transposed, shape = design.T, (design.shape[1],) * 2
    diagonal = transposed.power(2) @ weights + 1
    normal = LinearOperator(shape, lambda b: transposed @ (weights * (design @ b)) + b, dtype=float)
    scaling = LinearOperator(shape, lambda b: b / diagonal, dtype=float)
    target = transposed @ (weights * values)
    return np.asarray(cg(normal, target, start, rtol=3e-4, maxiter=50, M=scaling)[0])


class CurveRegression:
    """The fit to the first `count` contracts.

    residuals: (lines,), from the curves and the market, so with the contracts' `effects` left in.
    u: (lines,), the distance from the item's centre. free: (lines,), 1 less the leverage.
    share: (lines,), of the contract, at the curve's price.
    """

    def __init__(self, history: BidHistory, sample: Sample, count: int) -> None:
        self.history, self.sample, self.catalogue = history, sample, history.catalogue
        self.rows = rows = slice(history.contracts.starts[count])
        self.contract, self.y = history.contract[rows], history.pooled[rows]
        self.item, self.variant = (a[rows].astype(np.intp) for a in (history.item, history.variant))
        self.years = history.contracts.years[:count]
        self.ages = self.years[-1] - self.years
        self.period = np.searchsorted(_AGES, self.ages, side="right") - 1
        self.cell = self.catalogue.group_of[self.item] * len(_AGES) + self.period[self.contract]
        self.recency = sample.weight[rows] / (1 + (self.ages / _HALF_LIFE) ** 2)[self.contract]
        self.is_lump_sum = self.catalogue.is_lump_sum[self.catalogue.item_units]
        self.is_bid = ~self.catalogue.is_allowance[self.catalogue.item_units][self.item]
        self.facts = np.zeros((len(self.catalogue.group_of), len(Fact)))
        self._describe()
        self._backfit()
        levels, variances, terms = self._levels()
        self.residuals = self.y - self.timing - self.slopes[self.item] * self.u
        self.residuals -= levels[self.variant]
        self._fit_sizes()
        self._fit_biases()
        single = [each.astype(np.float32) for each in (levels, variances, self.facts, terms)]
        self.curves = Curves(single[0], single[1], single[2], single[3], self.market)

    def _by_item(self, values: Array) -> Array:
        return np.bincount(self.item, values, len(self.facts))

    def _by_variant(self, values: Array) -> Array:
        return np.bincount(self.variant, values, len(self.catalogue.item_of))

    def _shrunk(
        self, sums: Array, weights: Array, prior: Array | float, *strengths: float
    ) -> Array:
        """(items,): means shrunk toward their groups', those toward their units', those to `prior`.

        strengths: the weight of the prior for a unit, a group and an item.
        """
        mean = np.broadcast_to(prior, len(sums))
        # This limits the influence of any one item on its group's mean.
        damping = strengths[2] / (strengths[2] + weights)
        parents = self.catalogue.item_units, self.catalogue.group_of
        for parent, strength in zip(parents, strengths, strict=False):
            gap = np.bincount(parent, damping * (sums - weights * mean))
            mean = mean + (gap / (np.bincount(parent, damping * weights) + strength))[parent]
        return np.asarray((sums + strengths[2] * mean) / (weights + strengths[2]))

    def _describe(self) -> None:
        """Set the facts that need no prices, and each line's distance from its item's centre."""
        sample, rows, facts, recency = self.sample, self.rows, self.facts, self.recency
        weight = facts[:, Fact.WEIGHT] = self._by_item(recency)

        def usual(values: Array, strength: float) -> Array:
            sums = self._by_item(recency * values)
            return self._shrunk(sums, weight, sums.sum() / weight.sum(), *[strength] * 3)

        facts[:, Fact.CENTRE] = usual(sample.x[rows], 1e-4)
        self.u = sample.x[rows] - facts[:, Fact.CENTRE][self.item]
        facts[:, Fact.SPREAD] = np.sqrt(usual(self.u**2, 1))
        facts[:, Fact.AGE] = usual(self.ages[self.contract], 1e-4)
        facts[:, Fact.SIZE] = usual(sample.size[rows], 0.3)
        facts[:, Fact.SHARE] = usual(sample.share[rows], 0.3)

    def _backfit(self) -> None:
        item, variant, u = self.item, self.variant, self.u
        self.slopes = np.where(self.is_lump_sum, _LUMP_SUM_SLOPE, _MEASURED_SLOPE)
        self.noise, self.timing = np.full(len(self.facts), 0.4), np.zeros(len(u))
        weight, effects = self.recency, np.zeros(len(u))
        for _ in range(_SWEEPS):
            target = self.y - self.timing - effects
            total = self._by_variant(weight) + 1e-12
            within = u - (self._by_variant(weight * u) / total)[variant]
            self._fit_slopes(target, weight, within)
            target -= self.slopes[item] * u
            misses = target - (self._by_variant(weight * target) / total)[variant]
            # A line that sets its own variant's level says nothing about anything else.
            free = (1 - weight / total[variant]).clip(0, 1)
            self._fit_noise(misses, free)
            # The share is at the curve's price, or high bids would weigh more than low ones.
            share = self.sample.share[self.rows] * np.exp(-misses)
            importance, noise = (share.clip(1e-4, 0.2) / 0.01) ** _IMPORTANCE, self.noise[item]
            robust = importance / np.maximum(np.abs(misses) / noise, 1)  # Huber's weights
            usual = self._by_item(self.recency * importance) / (self.facts[:, Fact.WEIGHT] + 1e-12)
            weight = self.recency * robust / usual[item]
            precision = self.sample.weight[self.rows] * robust * free * self.is_bid / noise**2
            effects = self._fit_timing(misses + self.timing + effects, precision)
        self.target, self.weight = self.y - self.timing - effects, weight
        self.free, self.share, self.effects = free, share, effects
        self.facts[:, Fact.SLOPE], self.facts[:, Fact.NOISE] = self.slopes, self.noise
        last_year = self.drifts[self.catalogue.group_of, np.searchsorted(_AGES, 1)]
        self.facts[:, Fact.DRIFT] = -last_year

    def _fit_slopes(self, target: Array, weight: Array, within: Array) -> None:
        prior = np.where(self.is_lump_sum, _LUMP_SUM_SLOPE, _MEASURED_SLOPE)
        leverage, variance = weight * within, self.noise**2
        sums, squares = self._by_item(leverage * target), self._by_item(leverage * within)
        strengths = (1 / deviation**2 for deviation in _SLOPES)
        slopes = self._shrunk(sums / variance, squares / variance, prior, *strengths)
        self.slopes = np.where(self.is_lump_sum, slopes.clip(0, 1.2), slopes.clip(-0.8, 0.05))

    def _fit_noise(self, misses: Array, free: Array) -> None:
        sums = self._by_item(self.recency * np.sqrt(free) * np.minimum(np.abs(misses), 2))
        weights = self._by_item(self.recency * free)
        usual = (sums.sum() + 0.3) / (weights.sum() + 1)
        self.noise = np.maximum(1.25 * self._shrunk(sums, weights, usual, 4, 4, 4), 0.03)

    def _fit_timing(self, misses: Array, precision: Array) -> Array:
        """Set the market's level and the groups' drifts. Return each line's contract effect."""
        count, contract = len(self.years), self.contract
        weights = np.bincount(contract, precision, count) + 1e-9
        means = np.bincount(contract, precision * misses, count) / weights
        periods = np.eye(len(_AGES))[self.period]
        design = np.column_stack([periods, seasons(self.years), np.ones(count)])
        prior = np.diag([*np.zeros(len(_AGES)), *[_SEASON**2] * 4, 1])
        prior[: len(_AGES), : len(_AGES)] = _MARKET**2 * _WALK
        across = design.T / (_CONTRACT**2 + 1 / weights)
        found = np.linalg.solve(
            prior @ across @ design + np.eye(len(prior)), prior @ across @ means
        )
        effects = (means - design @ found) * weights / (weights + 1 / _CONTRACT**2)
        levels, season = found[: len(_AGES)], found[len(_AGES) : -1]
        self.market = Trend(
            self.years[-1] - np.append(_MIDDLES[::-1], 0), np.append(levels[::-1], 0), season
        )
        left = misses - (design @ found + effects)[contract]
        # The errors of one group's lines in one contract are correlated, so they weigh less.
        self.drifts = self._drifts(left, precision / 3)
        self.timing = (design @ found - found[-1])[contract] + self.drifts.ravel()[self.cell]
        return np.asarray(effects[contract])

    def _drifts(self, misses: Array, precision: Array) -> Array:
        """(groups, periods): each group's past level against its present one."""
        shape = len(self.catalogue.unit_of), len(_AGES)
        weights = np.bincount(self.cell, precision, np.prod(shape)).reshape(shape)
        sums = np.bincount(self.cell, precision * misses, np.prod(shape)).reshape(shape)
        busy, walk = weights.sum(axis=1) > 20, _DRIFT**2 * _WALK
        systems = weights[busy, :, None] * (walk + 1) + np.eye(len(_AGES))
        drifts = np.zeros(shape)
        drifts[busy] = np.linalg.solve(systems, sums[busy, :, None])[:, :, 0] @ walk
        return drifts

    def _fit_sizes(self) -> None:
        """How an item's price moves with the size of its contract, at the same quantity."""
        facts, u = self.facts, self.u
        weight = self.weight * self.free * ~self.is_lump_sum[self.item]
        size = self.sample.size[self.rows] - facts[:, Fact.SIZE][self.item]
        sums, squares = self._by_item(weight * u * size), self._by_item(weight * u**2)
        facts[:, Fact.IMPLIED_SIZE] = self._shrunk(sums, squares, 0.3, 3, 3, 3)
        size -= facts[:, Fact.IMPLIED_SIZE][self.item] * u
        variance, strengths = self.noise**2 + 0.15**2, (1 / each**2 for each in _SIZE_SLOPES)
        sums = self._by_item(weight * size * self.residuals.clip(-1, 1)) / variance
        squares = self._by_item(weight * size**2) / variance
        facts[:, Fact.SIZE_SLOPE] = self._shrunk(sums, squares, 0, *strengths)

    def _fit_biases(self) -> None:
        """The bias and the noise of the low bidders' prices and of the own prices."""
        facts = self.facts
        low, own = self.sample.low[self.rows], self.sample.own[self.rows]
        facts[:, Fact.LOW_BID] = self._mean((low - self.y).clip(-1, 1), 0, 10)
        deviations = np.abs(low - self.y - facts[:, Fact.LOW_BID][self.item]).clip(0, 2)
        relative = self._mean(1.25 * deviations / self.noise[self.item], 0.7, 4)
        bidder_noise = self.noise * relative.clip(0)
        facts[:, Fact.SCATTER] = np.sqrt(self.noise**2 + bidder_noise**2 + 0.1**2)
        gaps = (self.y - own).clip(-1.5, 1.5)
        facts[:, Fact.OWN_BIAS] = self._mean(gaps, 0, 4)
        # With no record, an own price is taken to be a little worse than the curve.
        usual = facts[:, Fact.SCATTER]
        distances = np.abs(low - own - facts[:, Fact.OWN_BIAS][self.item]).clip(0, 2)
        ratios = self._mean(1.25 * distances / usual[self.item], 1.1, 4)
        facts[:, Fact.OWN_NOISE] = usual * ratios.clip(0.02)

    def _mean(self, values: Array, prior: float, strength: float) -> Array:
        weights = self.recency * ~np.isnan(values)
        sums = self._by_item(weights * np.nan_to_num(values))
        return self._shrunk(sums, self._by_item(weights), prior, *[strength] * 3)

    def _levels(self) -> tuple[Array, Array, Array]:
        """Each variant's level and its variance, and the terms' effects."""
        facts, item_of, units = self.facts, self.catalogue.item_of, self.catalogue.item_units
        total = self._by_variant(self.weight)
        means = self._by_variant(self.weight * (self.target - self.slopes[self.item] * self.u))
        means /= total + 1e-12
        # Age makes a bid a worse guide, but one old bid still says much more than none.
        counts = self._by_variant(self.sample.weight[self.rows])
        error = self.noise[item_of] ** 2 / (np.maximum(total, 0.5 * np.minimum(counts, 1)) + 1e-12)
        seen, centre = np.flatnonzero(total > 0), facts[:, Fact.CENTRE]
        centre = centre - (np.bincount(units, centre) / np.bincount(units))[units]
        between = np.where(self.is_lump_sum, _LUMP_SUM_SLOPE, _BETWEEN_SLOPE)
        offset, of_items = means[seen].mean() + between * centre, self._item_design(centre)
        design = sparse.hstack([of_items[item_of], self.history.terms], format="csr")
        scatter, gaps = np.full(len(item_of), _VARIANT**2), means - offset[item_of]
        of_seen, found = design[seen], np.zeros(design.shape[1])
        for _ in range(2):
            found = ridge(of_seen, gaps[seen], 1 / (scatter + error)[seen], found)
            priors, trust = offset[item_of] + design @ found, scatter / (scatter + error)
            # Heavy tails: a variant that is clearly unlike similar ones keeps its own level.
            squares = (trust * (means - priors)) ** 2 + (1 - trust) * scatter
            scatter = (_VARIANT**2 + squares) / 2
        levels = priors + scatter / (scatter + error) * (means - priors)
        shared, terms = np.split(found, [of_items.shape[1]])
        is_new, slopes = facts[:, Fact.WEIGHT] == 0, shared[units.max() + 1 + units]
        facts[is_new, Fact.SLOPE] = (between + 0.15 * slopes)[is_new].clip(-0.8, 1.2)
        self._expect_variants(offset + of_items @ shared, levels, squares, counts)
        prior, novelty = facts[item_of, Fact.PRIOR], facts[item_of, Fact.NOVELTY]
        return (
            np.where(total > 0, levels, prior + novelty * (self.history.terms @ terms)),
            np.where(total > 0, 1 / (1 / error + 3), facts[item_of, Fact.PRIOR_VARIANCE]),
            terms,
        )

    def _item_design(self, centre: Array) -> sparse.csr_array:
        """Columns for each unit's level and slope, each group and each item, times their priors."""
        units, rows = self.catalogue.item_units, np.arange(len(centre))
        ones = np.ones(len(centre))
        parts = [
            (units, 3 * ones),
            (units, 0.15 * centre),
            (self.catalogue.group_of, 0.4 * ones),
            (rows, _ITEM * ones),
        ]
        blocks = [sparse.csr_array((values, (rows, keys))) for keys, values in parts]
        return sparse.hstack(blocks, format="csr")

    def _expect_variants(self, priors: Array, levels: Array, squares: Array, counts: Array) -> None:
        """Set what to expect of a description that each item has not had yet.

        Where an item has kept to one description, another is only new wording for the same work.
        """

        def summed(values: Array) -> Array:
            return np.bincount(self.catalogue.item_of, values, len(priors))

        variants, lines = summed(counts > 0), summed(np.ceil(counts))
        novelty = (variants + 1e-9) / (variants + _REPEATS * (lines - variants) + 1e-9)
        usual = summed(counts * levels) / (summed(counts) + 1e-12)
        unlike = (summed(squares * (counts > 0)) + _VARIANT**2) / (variants + 1)
        self.facts[:, Fact.NOVELTY] = novelty
        self.facts[:, Fact.PRIOR] = novelty * priors + (1 - novelty) * usual
        self.facts[:, Fact.PRIOR_VARIANCE] = np.where(variants > 0, 2 * unlike * novelty, 0.8)
