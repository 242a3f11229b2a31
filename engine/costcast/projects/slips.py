"""Past projects whose figures cannot be meant: token bids and typing slips."""

import numpy as np

from costcast.projects.storage import Array


def deviation(misses: Array) -> float:
    """A standard deviation that a few wild values do not move."""
    return float(np.quantile(np.abs(misses - np.median(misses)), 0.7) / 1.036)


def implausible(size: Array, value: Array, size_is_money: bool) -> dict[int, str]:
    """Reasons by place, for values that are out of all proportion to their size."""
    rates = np.log(value / size)
    misses = rates - np.median(rates)
    wild = np.abs(misses) > max(5 * deviation(misses), np.log(8))
    cause = "a token bid or a typing slip" if size_is_money else "a typing slip"
    return {
        int(place): f"{value[place]:,.10g} for a size of {size[place]:,.10g} is "
        f"{np.exp(abs(misses[place])):,.0f} times {'above' if misses[place] > 0 else 'below'} "
        f"the usual: probably {cause}."
        for place in np.flatnonzero(wild)
    }
