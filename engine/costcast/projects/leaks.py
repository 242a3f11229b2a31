"""Detects target leakage: attributes that give the answer away, whatever their headings say."""

import numpy as np
import pandas as pd

from costcast.arrays import Array, Floats

_SAMPLE, _FEWEST = 500, 15
# Nothing that is known beforehand explains a price this well, once size is allowed for.
_TOO_CLOSE = 0.97


def is_price(column: Floats, prices: Floats) -> bool:
    """Whether a column (n,) copies one of each project's prices (prices, n), however few they are.

    It may be rounded, or in thousands or millions. A column that stays near the first of the
    prices, the low bid or the total, is another bid.
    """
    is_given = (column > 0) & (prices[0] > 0)
    if not is_given.any():
        return False
    ratios = column[is_given] / np.where(prices > 0, prices, np.nan)[:, is_given]
    for scale in (1, 1e3, 1e6):
        is_same = np.abs(ratios * scale - 1) < 0.002
        # Of a project's many prices, a small number may match one by chance.
        is_same[1:] &= (column[is_given] >= 1000) | (is_given.sum() > 3)
        if is_same.any(axis=0).mean() > 0.7:
            return True
    lowest, highest = (0.6, 1.7) if is_given.sum() > 2 else (1, 1.3)
    is_near = (ratios[0] > lowest) & (ratios[0] < highest) & (column[is_given] > 10_000)
    return bool(is_near.mean() > 0.9)


def gives_away(column: Array, prices: Floats, sizes: Floats) -> bool:
    """Whether a column (n,) is nearly a function of a price (n,), or of that price and its size."""
    at = np.flatnonzero((prices > 0) & (sizes > 0))
    at = at[:: len(at) // _SAMPLE + 1]
    at = at[~pd.isna(column[at])]
    if len(at) < _FEWEST:
        return False
    column, prices, sizes = column[at], prices[at], sizes[at]
    rates: Floats = np.round(np.log(prices / sizes), 9).astype(float)
    if column.dtype == object or len(np.unique(column)) <= 3:
        return _are_bands_of_the_rate(column, rates)
    numbers: Floats = column.astype(float)
    pairs = [(numbers, rates), (numbers, prices - sizes), (numbers / sizes, rates)]
    if (numbers > 0).all():
        pairs[2] = _size_residuals(numbers, sizes), _size_residuals(prices, sizes)
    # A difference from a much larger size only follows that size.
    if abs(np.median(rates)) > np.log(2) or abs(_rank_correlation(prices - sizes, sizes)) > 0.8:
        del pairs[1]
    return any(abs(_rank_correlation(*pair)) > _TOO_CLOSE for pair in pairs)


def _size_residuals(numbers: Floats, sizes: Floats) -> Floats:
    """What size leaves unexplained, in logs."""
    inputs = np.column_stack([np.ones(len(sizes)), np.log(sizes)])
    rest: Floats = np.log(numbers) - inputs @ np.linalg.lstsq(inputs, np.log(numbers))[0]
    return np.round(rest, 9)


def _rank_correlation(first: Floats, second: Floats) -> float:
    """Spearman's rank correlation, and 0 where either is constant."""
    one, other = _centred_ranks(first), _centred_ranks(second)
    return float(one @ other / spread) if (spread := np.sqrt(one @ one * (other @ other))) else 0.0


def _centred_ranks(numbers: Floats) -> Floats:
    """Equal numbers share their mean rank. pandas takes ten times as long on so few."""
    _, places, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - (counts + len(numbers)) / 2)[places]
    return ranks


def _are_bands_of_the_rate(column: Array, rates: Floats) -> bool:
    """Whether a few classes, such as over and under, are cuts through an unbroken range."""
    order = np.argsort(rates)
    codes, ordered = pd.factorize(column[order])[0], rates[order]
    cuts, counts = np.flatnonzero(np.diff(codes)), np.bincount(codes)
    if not 2 <= len(counts) <= 5 or len(cuts) >= len(counts) or counts.min() < _FEWEST / 2:
        return False
    # Kinds of project that truly differ in price lie apart, with a gap between them.
    return bool(np.diff(ordered)[cuts].max() < ordered.std() / 4)
