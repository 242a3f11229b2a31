"""Robust Bayesian regression on blocks of columns, each with its own prior variance."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from costcast.projects.encoding import settled
from costcast.projects.storage import Array


def regress(blocks: list[Array], target: Array) -> tuple[list[Array], Array]:
    """Weights (p, k) for each block (n, p), and an intercept (k,), for a target (n, k)."""
    design = np.hstack(blocks)
    means, centre = design.mean(axis=0), target.mean(axis=0)
    design -= means
    products = design.T @ design + 5 * np.eye(len(means))
    weights = cho_solve(cho_factor(products), design.T @ settled(target - centre))
    ends = np.cumsum([block.shape[1] for block in blocks])[:-1]
    return np.split(weights, ends), centre - means @ weights
