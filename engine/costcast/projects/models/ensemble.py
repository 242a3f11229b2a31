"""The default's point models, as they are stored and run."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from costcast.arrays import Array
from costcast.projects.encoding import Features
from costcast.projects.models.evaluators import Kernel, Linear, Trees, middle_mean, tree_mean
from costcast.projects.models.network import Networks
from costcast.projects.price_level import Trend

# In standard deviations of log size.
_SIZE_STEP = 0.4


class PointModel(Protocol):
    """A frozen dataclass, listed in `storage`, that needs NumPy only.

    It returns (n, 1 + trades): log(value / size), then each trade's share if there are trades.
    With a linked index, values are in the prices of the history's last date.
    """

    def __call__(self, features: Features) -> Array: ...


@dataclass(frozen=True)
class Rule:
    """The same answer for every project."""

    answer: Array

    def __call__(self, features: Features) -> Array:
        return np.tile(self.answer, (len(features.rows), 1))


@dataclass(frozen=True)
class GaussianProcess:
    """A Gaussian process's mean. `linear` and `kernels` read the leading dense columns."""

    linear: Linear
    term_weights: Array
    kernels: tuple[Kernel, ...]
    trend: Trend

    def __call__(self, features: Features) -> Array:
        dense = features.dense[:, : len(self.linear.weights)]
        answer = self.linear(dense) + sum(kernel(dense) for kernel in self.kernels)
        answer += features.terms[:, : len(self.term_weights)] @ self.term_weights
        answer[:, 0] += self.trend(features.rows.year)
        return answer


@dataclass(frozen=True)
class Forest:
    """Trees for the rate and, if there are trades, for the split, added to a linear base.

    The base is `centre`, plus `slope` times the size column and the `trend` for the rate. A tree
    jumps at each split, so trees are evaluated at the two nearest sizes on a fixed grid, and the
    answer is interpolated. Their `median` finds a cap that most bids sit on.
    """

    centre: Array
    slope: float
    trend: Trend
    last_year: float
    numbers: Array
    terms: Array
    trees: tuple[Trees, ...]
    median: bool = False

    def inputs(self, features: Features, size: Array) -> Array:
        """The dense columns at these sizes, each number for its size, some terms and the date."""
        dense, age = features.at_size(size), self.last_year - features.rows.year
        relative = dense[:, self.numbers] - dense[:, :1]
        return np.column_stack([dense, relative, features.terms[:, self.terms], age])

    def __call__(self, features: Features) -> Array:
        size = features.dense[:, 0]
        step, part = np.divmod(size / _SIZE_STEP, 1)
        # The mean and the median are two models on the same trees, which are walked only once.
        if (key := id(self.trees[0].children)) not in features.leaf_values:
            inputs = np.vstack([self.inputs(features, (step + up) * _SIZE_STEP) for up in (0, 1)])
            features.leaf_values[key] = [trees.each(inputs) for trees in self.trees]
        found = list(map(middle_mean if self.median else tree_mean, features.leaf_values[key]))
        below, above = np.split(np.hstack(found), 2)
        answer = self.centre + below + part[:, None] * (above - below)
        answer[:, 0] += self.slope * size + self.trend(features.rows.year)
        return np.asarray(answer)


def rooted(target: Array) -> Array:
    """With shares as their square roots, on which small trades and zeros are learnt better."""
    return np.column_stack([target[:, 0], np.sqrt(target[:, 1:])])


def unrooted(answer: Array) -> Array:
    shares = answer[:, 1:].clip(1e-9) ** 2
    return np.column_stack([answer[:, 0], shares / shares.sum(axis=1, keepdims=True)])


@dataclass(frozen=True)
class Rooted:
    """A point model from one that learnt the rooted target."""

    model: GaussianProcess | Forest

    def __call__(self, features: Features) -> Array:
        return unrooted(self.model(features))


@dataclass(frozen=True)
class ShareNetwork:
    """Small networks that correct a base model's log unit rate and square-root shares."""

    base: GaussianProcess
    networks: Networks

    def __call__(self, features: Features) -> Array:
        return unrooted(self.base(features) + self.networks(features.dense))
