"""Finding a cap in a history: many bids at one share of the size, and few above it."""

import numpy as np

from costcast.arrays import Array
from costcast.projects.spread import ODDS

# An agency may change its cap, so only this many of the latest projects are read.
_RECENT, _FEWEST_AT_CAP = 300, 15
# In logs. A cap is a share of the whole estimate, so as a share of the size it varies a little.
_WIDTHS = (0.02, 0.06, 0.12)
# P50 is held to the lowest bid at the cap, since few contracts' own caps lie below that. Above P50
# the limit rises through those bids at this rate, and reaches their 94th percentile at P90.
_RISE = 1.3


def learn_cap(rates: Array) -> Array | None:
    """(odds,): the most that each quantile may be, from log(value / size) (n,), oldest first."""
    rates = rates[-_RECENT:]
    ordered = np.sort(rates)
    for width in _WIDTHS:
        ends = np.searchsorted(ordered, ordered + width, "right")
        first = int(np.argmax(ends - np.arange(len(ordered))))
        low, count = ordered[first], ends[first] - first
        just_below = np.sum((rates < low) & (rates >= low - width))
        is_cluster = count >= max(0.3 * len(rates), _FEWEST_AT_CAP, 3 * just_below)
        # A narrow distribution is concentrated too, but it has no long tail below.
        has_tail = np.mean(rates < low - 3 * _WIDTHS[-1]) >= 0.1
        is_above = rates > low + 2 * width
        is_lifted = is_above[-max(len(rates) // 10, _FEWEST_AT_CAP) :].mean() > 1 / 3
        is_top = is_above.sum() <= min(0.4 * count, 0.15 * len(rates))
        if is_cluster and has_tail and is_top and not is_lifted:
            levels = 1 - np.exp(-_RISE * ODDS.clip(0))
            return np.asarray(np.quantile(ordered[first:], levels))
    return None
