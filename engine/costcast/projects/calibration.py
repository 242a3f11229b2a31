"""Learning the candidates' weights and the spread of outcomes from back-test errors."""

import numpy as np
from scipy.stats import t as student

from costcast.projects.evaluators import Linear
from costcast.projects.spread import MIDDLE, ODDS, Errors
from costcast.projects.storage import Array

_LEVELS = 1 / (1 + np.exp(-ODDS))


def choose_weights(answers: Array, target: Array) -> Array:
    """(members, 1 + trades), from answers (n, members, 1 + trades)."""
    losses = np.abs(answers[:, :, 0] - target[:, :1]).mean(axis=0) + 1e-9
    weights = (losses.min() / losses) ** 20
    return np.tile((weights / weights.sum())[:, None], target.shape[1])


def fit_errors(centre: Array, dense: Array, actual: Array) -> Errors:
    misses = actual - centre
    shape = np.quantile(misses, _LEVELS) + 1e-3 * student.ppf(_LEVELS, 5)
    return Errors(0.0, shape - shape[MIDDLE], Linear(np.zeros((1, 1)), np.zeros(1)), (0.0, 0.0))
