"""Ridge regression on whichever attributes are given, for projects where others are missing."""

from dataclasses import dataclass

import numpy as np

from costcast.arrays import Array
from costcast.projects.encoding import Encoder, Features, patterns
from costcast.projects.models.evaluators import Linear

_PENALTIES = np.geomspace(1, 3000, 15)


def ridge_penalty(inputs: Array, outputs: Array) -> float:
    """The ridge penalty with the least leave-one-out error, for centred (n, d) and (n, k)."""
    variances, axes = np.linalg.eigh(inputs.T @ inputs)
    turned = inputs @ axes
    squares, along = turned**2, turned.T @ outputs

    def error(penalty: float) -> float:
        shrink = 1 / (variances + penalty)
        residuals = outputs - turned @ (shrink[:, None] * along)
        return float(((residuals / (1 - squares @ shrink)[:, None]) ** 2).sum())

    return float(min(_PENALTIES, key=error))


def ridge(inputs: Array, outputs: Array) -> Array:
    """(d, k): weights for centred inputs and outputs."""
    penalty = ridge_penalty(inputs, outputs) * np.eye(inputs.shape[1])
    return np.asarray(np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ outputs))


@dataclass(frozen=True)
class MissingAttributes:
    """Sums of products, from which a ridge regression on any set of attributes follows.

    Its inputs are the dense columns less their regression on size (`by_size`, (d,)), and its
    outputs what size and date leave unexplained. products: (d, d), with penalty. moments: (d, k).
    roughness: from the dense columns, a project's expected |residual| / the mean one - 1.
    """

    by_size: Array
    products: Array
    moments: Array
    roughness: Linear

    @classmethod
    def learn(cls, features: Features, residuals: Array) -> "MissingAttributes":
        size, root = features.dense[:, 0], np.sqrt(features.completeness())[:, None]
        weighted = size * root[:, 0] ** 2
        by_size = weighted @ features.dense / (weighted @ size + 1e-9)
        inputs = (features.dense - np.outer(size, by_size)) * root
        reach = 2.5 * np.quantile(np.abs(residuals), 0.7, axis=0)
        residuals = residuals.clip(-reach, reach)
        residuals = residuals - np.average(residuals, axis=0, weights=root[:, 0] ** 2)
        penalty = ridge_penalty(inputs, residuals[:, :1] * root) * np.eye(len(by_size))
        products, moments = inputs.T @ inputs + penalty, inputs.T @ (residuals * root)
        left = np.abs(residuals[:, :1] - inputs / root @ np.linalg.solve(products, moments[:, :1]))
        left = (left - left.mean()) / (left.mean() + 1e-9)
        return cls(by_size, products, moments, Linear(ridge(features.dense, left), np.zeros(1)))

    def _solved(self, given: Array) -> tuple[Array, float]:
        weights = np.linalg.solve(self.products[given][:, given], self.moments[given])
        return weights, float(weights[:, 0] @ self.moments[given, 0])

    def explained(self, encoder: Encoder, known: Array) -> float:
        """How much of the sum of squares these attributes explain."""
        return self._solved(encoder.columns(known))[1]

    def __call__(self, encoder: Encoder, features: Features) -> tuple[Array, Array]:
        """Corrections (n, k), and each row's share (n,) of what all attributes would explain."""
        inputs = features.dense - np.outer(features.dense[:, 0], self.by_size)
        corrections = np.zeros((len(inputs), self.moments.shape[1]))
        informed = np.zeros(len(inputs))
        whole = self.explained(encoder, np.ones(len(encoder.codes), dtype=bool))
        for known, places in patterns(features.known):
            given = encoder.columns(known)
            weights, explained = self._solved(given)
            corrections[places] = inputs[places][:, given] @ weights
            informed[places] = explained / whole if whole > 1e-9 else known.all()
        return corrections, informed if encoder.codes else np.ones(len(inputs))
