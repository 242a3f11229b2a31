"""The default's point models, as they are stored and run."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from costcast.projects.encoding import Features
from costcast.projects.evaluators import Kernel, Linear, Trees
from costcast.projects.storage import Array
from costcast.projects.timing import Trend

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
class Process:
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
    """Trees on top of a base model. They read the dense columns, then the chosen `terms`.

    A tree jumps at each split, so they are asked at the two nearest of a fixed ladder of sizes,
    and the answer lies on the line between.
    """

    base: Process
    terms: Array
    trees: Trees

    def __call__(self, features: Features) -> Array:
        rung, part = np.divmod(features.dense[:, 0] / _SIZE_STEP, 1)
        sized = np.vstack([features.at_size((rung + up) * _SIZE_STEP) for up in (0, 1)])
        inputs = np.hstack([sized, np.tile(features.terms[:, self.terms], (2, 1))])
        below, above = np.split(self.trees(inputs), 2)
        return np.asarray(self.base(features) + below + part[:, None] * (above - below))
