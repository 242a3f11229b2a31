"""Fitting extremely randomised trees to targets whose outliers the Gaussian process clips."""

from dataclasses import replace

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from costcast.arrays import Array
from costcast.projects.encoding import settled
from costcast.projects.learner import TrainingSample
from costcast.projects.models.ensemble import Forest, GaussianProcess
from costcast.projects.models.evaluators import Trees

_TERMS = 60
# A target is clipped to this many standard deviations from its leave-one-out prediction.
_CLIP_DEVIATIONS = 1.5
_HALF_LIFE_YEARS = 4


def fit_forest(sample: TrainingSample, process: GaussianProcess, residuals: Array) -> Forest:
    """`residuals` are the Gaussian process's, by leave-one-out."""
    features, years = sample.features, sample.features.rows.year
    reach = _CLIP_DEVIATIONS * np.quantile(np.abs(residuals), 0.7, axis=0)
    target = sample.target - residuals + residuals.clip(-reach, reach)
    # Trees cannot extrapolate, so season, future trend and a strong size effect are removed first.
    trend, size = process.trend, features.dense[:, 0]
    ahead = np.where(trend.years > years.max(), trend.levels - trend.level(years.max()), 0)
    trend = replace(trend, levels=ahead)
    target[:, 0] -= trend(years)
    rates = target[:, 0] - target[:, 0].mean()
    slope = size @ rates / (size @ size + 1e-9)
    slope *= slope * (size @ rates) / (rates @ rates + 1e-9)
    target[:, 0] -= slope * size

    centre = target.mean(axis=0)
    parts = [target[:, :1] - centre[:1], target[:, 1:] - centre[1:]][: min(len(centre), 2)]
    terms = np.unique([_most_correlated(features.terms, part) for part in parts]).astype(int)
    numbers = np.flatnonzero(sample.encoder.numbers)
    forest = Forest(centre, float(slope), trend, float(years.max()), numbers, terms, ())
    inputs = settled(forest.inputs(features, size))
    # Listed again, size and the numbers are drawn as often as a text with its many columns.
    offered = np.concatenate([np.arange(inputs.shape[1]), [0] * 8, *[numbers] * 4])
    offered = np.append(offered, inputs.shape[1] - 1)
    weights = sample.weights * 0.5 ** ((years.max() - years) / _HALF_LIFE_YEARS)
    return replace(forest, trees=tuple(_grown(inputs, offered, part, weights) for part in parts))


def _most_correlated(terms: Array, target: Array) -> Array:
    strength = np.linalg.norm(settled(target).T @ terms, axis=0)
    strength /= np.sqrt(np.einsum("ij,ij->j", terms, terms) + 1)
    return np.argsort(-settled(strength), kind="stable")[:_TERMS]


def _grown(inputs: Array, offered: Array, target: Array, weights: Array) -> Trees:
    """Trees are fitted singly, since on a short history a forest's input checks dominate."""
    leaf, state = 1 + int(np.sqrt(len(inputs) / 1000)), np.random.RandomState(0)
    seeds = state.randint(2**31 - 1, size=120 if len(inputs) < 2000 else 60)
    data = inputs[:, offered].astype(np.float32), settled(target), settled(weights) + 1e-3
    grown = []
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for seed in seeds:
            state.seed(seed)
            tree = ExtraTreeRegressor(min_samples_leaf=leaf, max_features=0.25, random_state=state)
            grown.append(tree.fit(*data, check_input=False))
    trees = Trees.of(grown)
    return replace(trees, column=offered[trees.column].astype(np.int32))
