"""Fitted functions as plain arrays. Each maps inputs (n, d) to outputs (n, k)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from costcast.arrays import Array


@dataclass(frozen=True)
class Linear:
    """weights: (d, k). intercept: (k,)."""

    weights: Array
    intercept: Array

    def __call__(self, inputs: Array) -> Array:
        return np.asarray(inputs @ self.weights + self.intercept)


def squared_distances(points: Array, centres: Array) -> Array:
    """(n, m), from (n, d) and (m, d)."""
    squares = points @ (-2 * centres.T)
    squares += (points**2).sum(axis=1)[:, None]
    squares += (centres**2).sum(axis=1)
    return np.asarray(np.maximum(squares, 0, out=squares))


@dataclass(frozen=True)
class Kernel:
    """A sum of Matérn 3/2 kernels. scales: (d,). centres: (m, d), scaled. weights: (m, k)."""

    scales: Array
    centres: Array
    weights: Array

    def similarities(self, inputs: Array) -> Array:
        distance = squared_distances(inputs * self.scales, self.centres)
        np.sqrt(np.multiply(distance, 3, out=distance), out=distance)
        decay = np.exp(-distance)
        distance += 1
        return np.asarray(np.multiply(distance, decay, out=decay))

    def __call__(self, inputs: Array) -> Array:
        return np.asarray(self.similarities(inputs) @ self.weights)


@dataclass(frozen=True)
class Trees:
    """The mean of regression trees, with all their nodes in one table.

    roots: (trees,). column, threshold: (nodes,). values: (nodes, k).
    children: (nodes, 2): where to go at or below the threshold, and above. A leaf names itself.
    """

    roots: Array
    column: Array
    threshold: Array
    children: Array
    values: Array

    @classmethod
    def of(cls, estimators: Sequence[Any]) -> "Trees":
        """From scikit-learn's fitted trees, all of which saw the same columns."""
        trees = [estimator.tree_ for estimator in estimators]
        counts = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *counts[:-1]])
        children = np.vstack([np.c_[tree.children_left, tree.children_right] for tree in trees])
        itself = np.arange(len(children))[:, None]
        children = np.where(children < 0, itself, children + np.repeat(roots, counts)[:, None])
        return cls(
            roots.astype(np.int32),
            np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32),
            np.concatenate([tree.threshold for tree in trees]),
            children.astype(np.int32),
            np.vstack([tree.value[:, :, 0] for tree in trees]).astype(np.float32),
        )

    def each(self, inputs: Array) -> Array:
        """(trees, n, k): every tree's answer."""
        # Trees are grown on single precision, and a value on a threshold must fall the same way.
        flat, steps = inputs.astype(np.float32).ravel(), self.children.ravel()
        # Tree by tree, so that the nodes in use stay in the processor's cache.
        nodes = np.repeat(self.roots.astype(np.intp), len(inputs))
        starts = np.tile(np.arange(len(inputs)) * inputs.shape[1], len(self.roots))
        moving, at = np.arange(len(nodes)), nodes.copy()
        while len(moving):
            for _ in range(4):
                before = at
                # No index is out of range, and "wrap" is quicker than checking that.
                given = flat.take(starts + self.column.take(at, mode="wrap"), mode="wrap")
                is_above = given > self.threshold.take(at, mode="wrap")
                at = steps.take(2 * at + is_above, mode="wrap").astype(np.intp)
            nodes[moving] = at
            going = np.flatnonzero(at != before)
            moving, at, starts = moving.take(going), at.take(going), starts.take(going)
        return self.values.take(nodes.reshape(len(self.roots), len(inputs)), axis=0)

    def __call__(self, inputs: Array) -> Array:
        return tree_mean(self.each(inputs))


def tree_mean(answers: Array) -> Array:
    """(n, k), from (trees, n, k)."""
    return np.asarray(answers.mean(axis=0, dtype=float))


def middle_mean(answers: Array) -> Array:
    """(n, k): the mean of the middle fifth of the answers (trees, n, k), a steadier median."""
    first = 2 * len(answers) // 5
    return tree_mean(np.sort(answers, axis=0)[first : len(answers) - first])
