"""The models among which the back-test chooses by default."""

from dataclasses import replace

import numpy as np

from costcast.arrays import Array
from costcast.projects.encoding import settled
from costcast.projects.learner import TrainingSample
from costcast.projects.models.ensemble import PointModel, Rooted, Rule, ShareNetwork, rooted
from costcast.projects.models.forest import fit_forest
from costcast.projects.models.gaussian_process import fit_process, process_and_residuals
from costcast.projects.models.network import TrainingSettings, train

_NETWORK = TrainingSettings((32, 16), "none", "z-score", l2=0.003, rate=0.01, epochs=60, patience=8)
_NETWORKS, _NETWORK_ROWS = 8, 2000


def usual(target: Array) -> Array:
    """The rule's answer (1 + trades,): the median rate and the average split."""
    return np.append(np.median(target[:, 0]), target[:, 1:].mean(axis=0))


def default_candidates(sample: TrainingSample) -> dict[str, PointModel]:
    roots = replace(sample, target=rooted(sample.target))
    process, residuals = process_and_residuals(roots)
    forest = fit_forest(roots, process, residuals)
    candidates: dict[str, PointModel] = {
        "Gaussian process": Rooted(process),
        "randomised trees": Rooted(forest),
        "median of trees": Rooted(replace(forest, median=True)),
        sample.subject.rule: Rule(usual(sample.target)),
    }
    if sample.subject.is_ratio:
        candidates["at par"] = Rule(np.zeros(1))
    return candidates


def small_network(sample: TrainingSample) -> ShareNetwork:
    """A further candidate for sub-costs. It learns from the rows that are not outliers."""
    target = rooted(sample.target)
    base = fit_process(replace(sample, target=target), bare=True)
    residuals = settled(target - base(sample.features))[-_NETWORK_ROWS:]
    weights = sample.outlier_weights[-_NETWORK_ROWS:]
    trusted = np.tile(weights >= np.median(weights), (_NETWORKS, 1))
    inputs = settled(sample.features.dense[-_NETWORK_ROWS:])
    return ShareNetwork(base, train(inputs, residuals, trusted, _NETWORK))
