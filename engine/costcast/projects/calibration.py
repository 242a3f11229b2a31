"""Learning the candidates' weights and the spread of outcomes from back-test errors."""

import numpy as np
from scipy.optimize import minimize
from scipy.stats import t as student

from costcast.arrays import Array
from costcast.projects.encoding import settled
from costcast.projects.models.evaluators import Linear, squared_distances
from costcast.projects.spread import MIDDLE, ODDS, Errors, LocalScale, credibility

_LEVELS = 1 / (1 + np.exp(-ODDS))
# A small sample of errors is shrunk toward Student's t, scaled to a mean absolute value of 1.
_PRIOR_SHAPE = student.ppf(_LEVELS, 5) / 0.949
_PRIOR_ROWS = 60
# Ridge penalties, in log-likelihood, on leaving the prior weights and on a width's slopes.
_WEIGHT_PENALTY, _WIDTH_PENALTY = 16.0, 40.0
# The local scale reads this many of the latest residuals, within this share of the median squared
# distance between projects.
_LOCAL_ROWS, _BANDWIDTH = 500, 0.3


def choose_weights(answers: Array, target: Array, is_rule: Array, rule_share: float) -> Array:
    """(members, 1 + trades), from answers (n, members, 1 + trades): for the total and the split.

    Both start from the first two members alike. For the total, the rules start with `rule_share`.
    """
    residuals = settled(answers - target[:, None])
    models = (np.arange(len(is_rule)) < 2) / min(len(is_rule), 2)
    rules = is_rule / is_rule.sum() if is_rule.any() else models
    columns = [_weights(residuals[:, :, :1], models + rule_share * (rules - models))]
    if target.shape[1] > 1:
        columns += [_weights(residuals[:, :, 1:], models)] * (target.shape[1] - 1)
    return np.column_stack(columns)


def _weights(residuals: Array, prior: Array) -> Array:
    """The weights with the least absolute error, under a penalty for leaving the prior ones."""
    count, members, _ = residuals.shape
    flat = residuals.transpose(0, 2, 1).reshape(-1, members)
    flat = flat / (np.abs(flat).mean() + 1e-9)

    def cost(weights: Array) -> tuple[float, Array]:
        blend, away = flat @ weights, weights - prior
        sizes, penalty = np.hypot(blend, 0.05), _WEIGHT_PENALTY / count
        slope = (blend / sizes) @ flat / sizes.sum() + 2 * penalty * away
        return np.log(sizes.mean()) + penalty * away @ away, slope

    whole = {"type": "eq", "fun": lambda weights: weights.sum() - 1, "jac": np.ones_like}
    found = minimize(cost, prior, jac=True, bounds=[(0, 1)] * members, constraints=whole, tol=1e-9)
    weights = np.where(found.x < 0.02, 0, found.x.round(3))
    return np.asarray(weights / weights.sum())


def fit_local_scale(dense: Array, residuals: Array, families: Array) -> tuple[LocalScale, Array]:
    """The local scale, and its value (n,) at each project without that project or its siblings."""
    centres, sizes = settled(dense[-_LOCAL_ROWS:]), np.abs(residuals[-_LOCAL_ROWS:]) + 1e-4
    bandwidth = _BANDWIDTH * float(np.median(squared_distances(centres, centres))) + 1e-3
    local = LocalScale(centres, sizes / sizes.mean(), bandwidth)
    return local, local(dense, families[:, None] != families[-_LOCAL_ROWS:])


def fit_errors(centre: Array, width_inputs: Array, residuals: Array) -> Errors:
    """From forecasts (n,), the inputs of their widths (n, 2) and their residuals (n,), in logs."""
    count = len(residuals)
    log_width, limits = _log_width(
        np.column_stack([centre, width_inputs]), np.abs(residuals) + 1e-4
    )
    errors = Errors(np.zeros(len(ODDS)), log_width, limits)
    scaled = residuals / errors.widths(centre, width_inputs)[:, 0]
    median = np.median(scaled)
    size = np.abs(scaled - median).mean() + 1e-3
    weight = credibility(_LEVELS, count, _PRIOR_ROWS)
    seen = np.quantile(scaled - median, _LEVELS, method="median_unbiased")
    shape = np.sort(weight * seen + (1 - weight) * size * _PRIOR_SHAPE) + 1e-3 * size * ODDS
    # The market moves a whole block of errors, so even many rows leave the median uncertain.
    swings = np.var([np.median(run) for run in np.array_split(scaled, 5)])
    variance = size**2 * (6 / count + 0.02) + 4 * swings
    bias = median * median**2 / (median**2 + variance)
    # The weights and widths were fitted to these same errors, which makes a small sample look good.
    widening = 1 + 2 / count
    return Errors((shape - shape[MIDDLE]) * widening + bias, log_width, limits)


def _log_width(inputs: Array, sizes: Array) -> tuple[Linear, tuple[float, float]]:
    """A ridge regression for the log of the mean absolute error, and its lower and upper limit."""
    means, spreads = inputs.mean(axis=0), inputs.std(axis=0) + 1e-3
    design = np.column_stack([np.ones(len(sizes)), (inputs - means) / spreads])
    penalty = _WIDTH_PENALTY * np.diag(np.arange(design.shape[1]) > 0)
    weights = np.zeros(design.shape[1])
    weights[0] = np.log(sizes.mean())
    for _ in range(12):
        ratios = np.minimum(sizes / np.exp(design @ weights), 5)
        slope = design.T @ (ratios - 1) - penalty @ weights
        weights += np.linalg.solve(design.T @ design + penalty, slope)
    slopes = weights[1:] / spreads
    low, high = np.quantile(design @ weights, [0.02, 0.99]).tolist()
    return Linear(slopes[:, None], weights[:1] - means @ slopes), (low, high)
