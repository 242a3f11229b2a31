"""The report's pipeline, from training rows to the best regressor in each segment of cost."""

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, RidgeCV

from costcast.arrays import Array
from costcast.lumpsums.paper.boruta import important
from costcast.lumpsums.paper.design import learn_design
from costcast.lumpsums.paper.model import Design, Neighbours, Piecewise, Regressor, Stack
from costcast.lumpsums.paper.smote import rebalanced
from costcast.projects.learner import TrainingSample
from costcast.projects.models.ensemble import PointModel
from costcast.projects.models.evaluators import Linear, Trees
from costcast.projects.rows import Rows

LATEST = 2000
SEGMENTS = 5
REGRESSORS = ("random forest", "bagging", "KNN", "ridge stack", "OLS")
_SEGMENT_ROWS, _FOLDS = 50, 3


@dataclass(frozen=True)
class SegmentModels:
    """Every segment's regressors, in the order of `REGRESSORS`, and the place of its best."""

    design: Design
    borders: Array
    columns: tuple[Array, ...]
    regressors: tuple[tuple[Regressor, ...], ...]
    best: tuple[int, ...]
    rates: tuple[float, float]

    def model(self, chosen: tuple[int, ...]) -> Piecewise:
        regressors = tuple(own[k] for own, k in zip(self.regressors, chosen, strict=True))
        return Piecewise(self.design, self.borders, self.columns, regressors, self.rates)


def paper_candidates(sample: TrainingSample) -> dict[str, PointModel]:
    rows = sample.features.rows[-LATEST:]
    prices = np.exp(sample.target[-LATEST:, 0]) * rows.size
    segmented = fit_segments(learn_design(sample.attributes, rows)[0], rows, prices, SEGMENTS)
    return {"piecewise regression": segmented.model(segmented.best)}


def fit_segments(design: Design, rows: Rows, prices: Array, most_segments: int) -> SegmentModels:
    """Oversample, segment, select variables, and fit and rank the five regressors."""
    rng, inputs = np.random.default_rng(0), design(rows)
    borders = segment_borders(inputs[:, 0], most_segments)
    segments = np.digitize(inputs[:, 0], borders)
    # Dealt in order of cost, so that each fold holds its share of every segment.
    folds = np.argsort(np.argsort(rows.size, kind="stable")) % _FOLDS
    # Each fold is oversampled apart: synthetic neighbours would leak a test row's price.
    samples = [rebalanced(inputs[folds != k], prices[folds != k], rng) for k in range(_FOLDS)]
    samples.append(rebalanced(inputs, prices, rng))
    rates = float((prices / rows.size).min()), float((prices / rows.size).max())
    columns, regressors, best = [], [], []
    for segment in range(len(borders) + 1):
        inside = [np.digitize(x[:, 0], borders) == segment for x, _ in samples]
        parts = [(x[own], y[own]) for (x, y), own in zip(samples, inside, strict=True)]
        chosen = important(*parts[-1], rng)
        chosen = chosen if 0 in chosen else np.append(chosen, 0)
        own = segments == segment
        fitted, answers = _cross_fitted(
            [(x[:, chosen], y) for x, y in parts], inputs[own][:, chosen], prices[own], folds[own]
        )
        sizes = rows.size[own, None]
        errors = percentage_errors((answers / sizes).clip(*rates) * sizes, prices[own, None])
        columns.append(chosen)
        regressors.append(fitted)
        best.append(int(errors.mean(axis=0).argmin()))
    return SegmentModels(design, borders, (*columns,), (*regressors,), (*best,), rates)


def percentage_errors(answers: Array, prices: Array) -> Array:
    return np.asarray(100 * np.abs(answers / prices - 1))


def segment_borders(costs: Array, most: int) -> Array:
    """Quantiles of cost, less those that equal costs would leave with too small a segment."""
    count = np.clip(len(costs) // _SEGMENT_ROWS, 1, most)
    borders = [-np.inf]
    for border in np.quantile(costs, np.arange(1, count) / count):
        below, above = np.sum((costs >= borders[-1]) & (costs < border)), np.sum(costs >= border)
        if min(below, above) >= 0.8 * _SEGMENT_ROWS:
            borders.append(border)
    return np.array(borders[1:])


def forests() -> tuple[RandomForestRegressor, RandomForestRegressor]:
    """The random forest, and bagging, which is a forest whose splits may use every variable."""
    return (
        RandomForestRegressor(30, max_features=1 / 3, random_state=0),
        RandomForestRegressor(10, max_features=None, random_state=1),
    )


def base_regressors(inputs: Array, prices: Array) -> tuple[Trees, Trees, Neighbours, Linear]:
    forest, bagging = (Trees.of(each.fit(inputs, prices).estimators_) for each in forests())
    line = LinearRegression().fit(inputs, prices[:, None])
    return forest, bagging, Neighbours(inputs, prices), Linear(line.coef_.T, line.intercept_)


def ridge_blend(answers: Array, prices: Array) -> Linear:
    penalties = (prices.var() + 1) * np.array([0.1, 1, 10, 100])
    ridge = RidgeCV(penalties).fit(answers, prices)
    return Linear(ridge.coef_[:, None], np.array([ridge.intercept_]))


def _cross_fitted(
    samples: list[tuple[Array, Array]], inputs: Array, prices: Array, folds: Array
) -> tuple[tuple[Regressor, ...], Array]:
    """The regressors of the last sample, and the answers (n, 5) of each row's own fold's."""
    answers, stacked = np.empty((len(prices), 4)), np.empty(len(prices))
    for fold in range(_FOLDS):
        fitted = base_regressors(*samples[fold])
        answers[folds == fold] = np.hstack([each(inputs[folds == fold]) for each in fitted])
    for fold in range(_FOLDS):
        blend = ridge_blend(answers[folds != fold, :3], prices[folds != fold])
        stacked[folds == fold] = blend(answers[folds == fold, :3])[:, 0]
    forest, bagging, nearest, line = base_regressors(*samples[-1])
    stack = Stack((forest, bagging, nearest), ridge_blend(answers[:, :3], prices))
    return (forest, bagging, nearest, stack, line), np.insert(answers, 3, stacked, axis=1)
