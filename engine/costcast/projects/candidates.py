"""The models among which the back-test chooses by default."""

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from costcast.projects.encoding import settled
from costcast.projects.evaluators import Trees
from costcast.projects.learning import Sample
from costcast.projects.members import Forest, PointModel, Rule
from costcast.projects.process import fit_process


def usual(target: np.ndarray) -> np.ndarray:
    """The rule's answer (1 + trades,): the median rate and the average split."""
    return np.append(np.median(target[:, 0]), target[:, 1:].mean(axis=0))


def default_candidates(sample: Sample) -> dict[str, PointModel]:
    base = fit_process(sample, bare=True)
    misses = settled(sample.target - base(sample.features))
    grown = ExtraTreesRegressor(60, min_samples_leaf=3, max_features=0.3, random_state=0)
    grown.fit(settled(sample.features.dense), misses if misses.shape[1] > 1 else misses[:, 0])
    return {
        "Gaussian process": fit_process(sample),
        "randomised trees": Forest(base, np.arange(0), Trees.of(grown.estimators_)),
        sample.subject.rule: Rule(usual(sample.target)),
    }
