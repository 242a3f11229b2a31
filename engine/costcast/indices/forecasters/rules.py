"""What estimators type today."""

import numpy as np

from costcast.arrays import Floats
from costcast.indices.history import HORIZON, History
from costcast.indices.smoothing import known_mean

_DRIFT_QUARTERS = 20
_AHEAD = np.arange(1.0, HORIZON + 1)


def flat_rate(history: History) -> Floats:
    return np.outer(np.full(len(history.logs), history.prior), _AHEAD)


def drift(history: History) -> Floats:
    """The last five years' mean growth goes on."""
    return np.outer(known_mean(history.growth[:, -_DRIFT_QUARTERS:], 1), _AHEAD)


def no_change(history: History) -> Floats:
    return np.zeros((len(history.logs), HORIZON))
