"""Finds outliers among past projects, such as token bids and typing errors."""

import numpy as np

from costcast.arrays import Array
from costcast.errors import quoted


def implausible(size: Array, value: Array, least_factor: float) -> dict[int, str]:
    """Reasons by place, for values more than `least_factor` out of proportion to their size."""
    rates = np.log(value / size)
    residuals = rates - np.median(rates)
    # Token bids can be a tenth of an item's history, so the upper side alone sets the limit.
    reach = max(4.5 * np.quantile(residuals, 0.84), np.log(least_factor))
    return {
        int(place): f"{value[place]:,.10g} for a size of {size[place]:,.10g} is "
        f"{_times(residuals[place])} the usual: probably a token amount or a typing error."
        for place in np.flatnonzero(np.abs(residuals) > reach)
    }


def misdated(years: Array) -> dict[int, str]:
    """Reasons by place, for dates so far from the rest that they would set the price level."""
    first, last = np.quantile(years, [0.05, 0.95], method="nearest")
    far = np.abs(years - years.clip(first, last)) > max(last - first, 10)
    return {
        int(place): f"Its year, {int(years[place])}, is far from the rest: probably a typing error."
        for place in np.flatnonzero(far)
    }


def mild_outliers(target: Array, residuals: Array, trades: tuple[str, ...]) -> dict[int, str]:
    """Reasons by place, for a value far from like projects', or a trade that swamps the others.

    target: (n, 1 + trades). residuals: (n,), log(value / a simple model's prediction).
    """
    reach = max(4 * np.quantile(np.abs(residuals), 0.7), np.log(2))
    reasons = {
        int(place): f"It is {_times(residuals[place])} what its size and attributes suggest."
        for place in np.flatnonzero(np.abs(residuals) > reach)
    }
    for trade, shares in zip(trades, target[:, 1:].T, strict=False):
        if (shares > 0).sum() >= 10:
            high = np.quantile(shares[shares > 0], 0.9, method="lower")
            for place in np.flatnonzero(shares > max(4 * high, 0.25)):
                reasons[int(place)] = (
                    f"{quoted(trade)} is {shares[place]:.0%} of the total, and seldom more than "
                    f"{high:.0%} elsewhere: perhaps a typing error."
                )
    return reasons


def _times(residual: float) -> str:
    return f"{np.exp(abs(residual)):,.1f} times {'above' if residual > 0 else 'below'}"
