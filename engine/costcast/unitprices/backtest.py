"""Walking through a history in date order, so that every line is priced from earlier ones only."""

from itertools import pairwise

import numpy as np

from costcast.arrays import Array
from costcast.unitprices.calibration import TestedLines
from costcast.unitprices.features import ContractFeatures, Inputs, LettingTerms, MarketSnapshot
from costcast.unitprices.history import BidHistory
from costcast.unitprices.learner import Learner
from costcast.unitprices.networks import Corrections, LogForecast
from costcast.unitprices.train import Examples

# The networks learn from the latest lines only, in blocks of contracts that span about these years.
_MOST_LINES, _BLOCK_YEARS, _FEWEST_BLOCKS, _MOST_BLOCKS = 220_000, 0.4, 8, 14
_FIRST_CONTRACTS = 4
_FOLDS = 3
# A line's weight is its share of the contract to this power.
_IMPORTANCE = 0.75


def plan_backtest(history: BidHistory) -> tuple[list[int], list[int], bool]:
    """The first contract of each block and of each fold, and whether they are cut by date.

    Both lists end with the number of contracts. Blocks start with a letting, unless the history has
    too few lettings for that.
    """
    contracts, years = history.contracts, history.contracts.years
    count, recent = len(contracts), contracts.starts[-1] - _MOST_LINES
    first = max(_FIRST_CONTRACTS, count // 12, int(np.searchsorted(contracts.starts, recent)))
    first = min(first, count - _FEWEST_BLOCKS // 2)
    blocks = int(np.clip((years[-1] - years[first]) / _BLOCK_YEARS, _FEWEST_BLOCKS, _MOST_BLOCKS))
    cuts = np.unique(np.linspace(first, count, blocks, endpoint=False).astype(int))
    by_date = np.unique(np.searchsorted(years, years[cuts]))
    by_date = by_date[by_date >= _FIRST_CONTRACTS]
    in_time = len(by_date) >= _FOLDS
    starts = (by_date if in_time else cuts).tolist()
    folds = np.linspace(0.3 * len(starts), len(starts), _FOLDS, endpoint=False).astype(int)
    return [*starts, count], [*(starts[fold] for fold in np.unique(folds)), count], in_time


def examples_of(learner: Learner, first: int, end: int) -> Examples:
    """Training examples from the contracts `first` to `end`, using only the earlier contracts.

    Every other contract appears a second time with its schedule, some attributes or some own prices
    hidden, so that the networks also learn to price lines without them.
    """
    known, rng = learner.snapshot(first), np.random.default_rng(first)
    parts = []
    for contract in range(first, end):
        parts.append(_described(learner, known, contract, None))
        if contract % 2:
            parts.append(_described(learner, known, contract, rng))
    inputs, row, weight, is_whole = zip(*parts, strict=True)
    rows, history = np.concatenate(row), learner.history
    return Examples(
        Inputs(*map(np.concatenate, zip(*inputs, strict=True))),
        rows,
        history.contract[rows],
        history.contracts.years[history.contract[rows]],
        learner.sample.low[rows],
        history.pooled[rows],
        np.concatenate(weight),
        np.concatenate(is_whole),
    )


def _described(
    learner: Learner, known: MarketSnapshot, contract: int, rng: np.random.Generator | None
) -> tuple[Inputs, Array, Array, Array]:
    """A contract's inputs, rows, weights and `is_whole`. Any `rng` chooses what to hide."""
    rows = np.arange(*learner.history.contracts.starts[contract : contract + 2])
    lines, letting = learner.lines(known, rows), learner.lettings[contract]
    is_schedule, own = len(rows) > 1, lines.own
    if rng:
        is_schedule = is_schedule and contract % 4 == 1
        kept = rng.random(len(letting.terms)) < (0.3 if is_schedule else 0.5)
        pairs = zip(letting.terms, kept, strict=True)
        letting = LettingTerms(
            letting.year, [t if keep else (t[0][:0], t[1][:0]) for t, keep in pairs]
        )
        own = np.where(rng.random(len(rows)) < (rng.random() if is_schedule else 1), own, np.nan)
    seen = ContractFeatures(known, lines._replace(own=own), letting, is_schedule, trusts_own=False)
    share = learner.sample.share[rows] * np.exp(seen.price - learner.history.pooled[rows])
    weight = (share / share.sum()).clip(1e-4) ** _IMPORTANCE * np.where(seen.is_new, 0.5, 1)
    if rng:
        # A sample of these lines is enough, and they weigh less than those with nothing hidden.
        chosen = rng.random(len(rows)) < weight / 0.05
        inputs = seen.inputs(at_knots=False, wanted=chosen).rows(chosen)
        return inputs, rows[chosen], 0.7 * weight[chosen].clip(0.05), np.full(chosen.sum(), False)
    return seen.inputs(at_knots=False), rows, weight, np.full(len(rows), True)


def concatenated(blocks: list[Examples]) -> Examples:
    inputs, *others = zip(*(vars(block).values() for block in blocks), strict=True)
    inputs = Inputs(*map(np.concatenate, zip(*inputs, strict=True)))
    return Examples(inputs, *map(np.concatenate, others))


def fold_forecasts(
    learner: Learner, examples: Examples, folds: list[int], fitted: list[Corrections]
) -> tuple[TestedLines, TestedLines, TestedLines]:
    """The folds' lines as priced by networks that never saw them, leaving out allowances.

    The first result is priced without own prices, and so lacks new items. The second has the
    contracts with own prices. The third has lines that stood alone, with no attributes.
    """
    chosen = np.flatnonzero((examples.contract >= folds[0]) & ~examples.inputs.is_allowance)
    tested, found = examples.rows(chosen), np.zeros((2, 3, len(chosen)))
    for (first, end), corrections in zip(pairwise(folds), fitted, strict=True):
        rows = np.flatnonzero((tested.contract >= first) & (tested.contract < end))
        if len(rows):
            inputs = tested.inputs.rows(rows)
            modelled = corrections.modelled(inputs, np.float32)
            weighed = corrections.weighed(inputs, modelled, np.float32)
            found[:, :, rows] = np.array([modelled, weighed])[..., 0]
    history, row, is_new = learner.history, tested.row, tested.inputs.is_new
    quantity, own = history.quantity[row], learner.sample.own[row]
    amount = quantity * history.price[row] / np.exp(history.contracts.levels[tested.contract])
    is_lump_sum = history.catalogue.is_lump_sum[history.catalogue.item_units[history.item[row]]]

    def trial(forecast: Array, own: Array, kept: Array) -> TestedLines:
        worth = quantity * np.exp(forecast[0]) * kept
        share = worth / (np.bincount(tested.contract, worth) + 1e-300)[tested.contract]
        facts = tested.contract, tested.year, quantity, tested.low, amount, own, share, is_lump_sum
        return TestedLines(LogForecast(*forecast), row, *facts).rows(kept)

    has_own, blank = ~np.isnan(own), np.full(len(row), np.nan)
    is_estimated = np.bincount(tested.contract, has_own)[tested.contract] > 0
    return (
        trial(found[0], blank, tested.is_whole & ~is_new),
        trial(found[1], own, tested.is_whole & is_estimated & (has_own | ~is_new)),
        trial(found[0], blank, tested.inputs.is_bare & ~is_new),
    )
