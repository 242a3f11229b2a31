"""Fitting the models that read a schedule, on top of a forecaster that does not."""

from dataclasses import replace

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from costcast.arrays import Array
from costcast.lumpsums.schedule_model import (
    OFFSET,
    ScheduleCode,
    ScheduledRows,
    ScheduleForecaster,
    with_context,
)
from costcast.projects.fit import fields_of
from costcast.projects.forecaster import Forecaster
from costcast.projects.models.evaluators import Kernel, Linear, Trees
from costcast.projects.models.gaussian_process import nystrom_kernel
from costcast.projects.models.regression import regress

_ITEMS, _FAMILIES, _MOST_CORRELATED, _CENTRES = 400, 400, 300, 300
_ROUNDS, _STEP = 100, 0.1
# Each split of a tree tries this many columns.
_COLUMNS_PER_SPLIT = 30
_HALF_LIFE_YEARS = 4


def fit_schedules(
    base: Forecaster,
    rows: ScheduledRows,
    target: Array,
    row_weights: Array,
    counts: tuple[int, int],
) -> ScheduleForecaster:
    """Every row has a schedule. target, row_weights: (n,). counts: of items and families."""
    code = _learn_code(rows, *counts)
    blocks = code(code.totals(rows.schedules), rows.size)
    inputs = with_context(np.hstack(blocks), rows.size)
    # The base's members have nearly memorised these rows, so its ridge regression is used instead.
    features = base.encoder(rows)
    plain = (base.bare(features) + base.partial(base.encoder, features)[0])[:, 0]
    residuals, rest = target - plain, target - OFFSET * plain
    reach = 1.5 * np.quantile(np.abs(residuals), 0.7)
    correlations = _correlations(inputs, rest - residuals + residuals.clip(-reach, reach))
    spreads = [np.full(block.shape[1], block.var(axis=0).sum() + 1e-6) for block in blocks]
    scales = np.append([0, 0], np.concatenate(spreads)[:-1] ** -0.5)
    linear, kernels = _gaussian_process(inputs, scales, correlations, rest, row_weights)
    wide = np.column_stack([inputs, rows.year]).astype(np.float32)
    recent = row_weights * 0.5 ** ((rows.year.max() - rows.year) / _HALF_LIFE_YEARS)
    threshold = float(np.quantile(np.abs(residuals), 0.3))
    with config_context(skip_parameter_validation=True, assume_finite=True):
        boosted = _boosted(wide, _tree_columns(correlations, _MOST_CORRELATED), rest, threshold)
        forest = _forest(wide, _tree_columns(correlations, 2 * _MOST_CORRELATED), target, recent)
    return ScheduleForecaster(
        **fields_of(base), code=code, linear=linear, kernels=kernels, boosted=boosted, forest=forest
    )


def _learn_code(rows: ScheduledRows, item_count: int, family_count: int) -> ScheduleCode:
    items = np.concatenate([each.items for each in rows.schedules])
    pairs = zip(rows.schedules, rows.size, strict=True)
    logs = np.log(np.concatenate([each.quantities / size for each, size in pairs]))
    counts = np.bincount(items, minlength=item_count + 1)
    means = np.bincount(items, logs, item_count + 1) / counts.clip(1)
    held = np.zeros(family_count, int)
    for each in rows.schedules:
        held[each.families] += 1

    def commonest(counts: Array, most: int, fewest: int) -> Array:
        ranked = np.argsort(-counts, kind="stable")[:most]
        return np.asarray(ranked[counts[ranked] >= fewest])

    usual, size = np.where(counts >= 2, np.exp(means), np.inf), np.exp(np.log(rows.size).mean())
    return ScheduleCode(
        usual, commonest(counts, _ITEMS, 2), commonest(held, _FAMILIES, 3), family_count, size
    )


def _correlations(inputs: Array, target: Array) -> Array:
    """(d,): each column's absolute correlation with what size leaves of the target, unscaled."""
    centred, target = inputs - inputs.mean(axis=0), target - target.mean()
    size = centred[:, 0]
    left = (target - size * (size @ target) / (size @ size + 1e-9)).astype(np.float32)
    return np.asarray(np.abs(left @ centred) / np.sqrt((centred**2).sum(axis=0) + 1e-6))


def _tree_columns(correlations: Array, count: int) -> Array:
    """The most correlated columns. Size, lines and the year repeat, to be drawn more often."""
    best = np.argsort(-correlations, kind="stable")[:count]
    return np.append(best, np.repeat([0, 1, len(correlations)], 1 + len(best) // 100))


def _gaussian_process(
    inputs: Array, scales: Array, correlations: Array, target: Array, row_weights: Array
) -> tuple[Linear, tuple[tuple[Array, Kernel], ...]]:
    """A Gaussian process with a kernel on all columns, and one on the most correlated."""
    variances, size_spread = inputs.var(axis=0), max(float(inputs[:, 0].std()), 0.1)
    correlated = 2 + np.argsort(-correlations[2:], kind="stable")[:_MOST_CORRELATED]
    kernels, blocks = [], [inputs[:, :1] / size_spread, inputs[:, 1:2]]
    for read, weights in (
        (np.arange(2, len(scales)), scales),
        (correlated, scales * correlations**1.5),
    ):
        length = np.sqrt(weights[read] ** 2 @ variances[read] + 1e-12)
        own, read = 0.5 * np.append(0.3 / size_spread, weights[read] / length), np.append(0, read)
        chosen = np.unique(np.linspace(0, len(inputs) - 1, _CENTRES).astype(int))
        kernel = nystrom_kernel(own, inputs[chosen][:, read] * own)
        kernels.append((read, kernel))
        blocks.append(kernel(inputs[:, read]))
    blocks = [block.astype(float) for block in blocks]
    fit = regress(blocks, target[:, None], row_weights, np.full(len(blocks), 2.0))
    slopes = np.vstack(fit.weights[:2]) / [[size_spread], [1]]
    fitted = zip(kernels, fit.weights[2:], strict=True)
    return Linear(slopes, fit.intercept), tuple(
        (read, replace(kernel, weights=kernel.weights @ each)) for (read, kernel), each in fitted
    )


def _boosted(inputs: Array, offered: Array, target: Array, reach: float) -> Trees:
    """Gradient boosting under Huber's loss, each randomised tree on half of the rows."""
    state, columns = np.random.RandomState(0), np.asfortranarray(inputs[:, offered])
    start, depth = np.median(target), 3 if len(target) < 500 else 5
    residuals, grown = target - start, []
    for _ in range(_ROUNDS):
        tree = ExtraTreeRegressor(
            max_depth=depth, min_samples_leaf=4, max_features=_COLUMNS_PER_SPLIT, random_state=state
        )
        half = (state.permutation(len(target)) % 2).astype(float)
        grown.append(tree.fit(columns, residuals.clip(-reach, reach), half, check_input=False))
        residuals = residuals - _STEP * tree.predict(columns, check_input=False)
    trees = _as_trees(grown, offered)
    return replace(trees, values=(start + _STEP * _ROUNDS * trees.values).astype(np.float32))


def _forest(inputs: Array, offered: Array, target: Array, weights: Array) -> Trees:
    state, columns = np.random.RandomState(0), np.asfortranarray(inputs[:, offered])
    leaf, count = (1, 40) if len(target) < 600 else (len(target) // 1000 + 2, 20)
    trees = (
        ExtraTreeRegressor(
            min_samples_leaf=leaf, max_features=_COLUMNS_PER_SPLIT, random_state=state
        )
        for _ in range(count)
    )
    return _as_trees([t.fit(columns, target, weights, check_input=False) for t in trees], offered)


def _as_trees(grown: list[ExtraTreeRegressor], offered: Array) -> Trees:
    trees = Trees.of(grown)
    return replace(trees, column=offered[trees.column].astype(np.int32))
