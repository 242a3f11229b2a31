"""Scores the back-test, for the report."""

from typing import Any

import numpy as np

from costcast.arrays import Array
from costcast.projects.backtest import BacktestResults, FoldFit, calibrate
from costcast.projects.history import History
from costcast.projects.learner import Subject
from costcast.projects.models.candidates import usual
from costcast.projects.report import Point, ProjectScore
from costcast.projects.spread import deciles

_POINTS = 500


def scored(
    history: History,
    subject: Subject,
    trials: list[FoldFit],
    results: BacktestResults,
    in_time: bool,
    weights: Array,
) -> dict[str, Any]:
    """The report's fields on accuracy.

    A block's weights and spread come from the other blocks, and in time order from earlier ones,
    so that the first block is not scored.
    """
    parts = []
    for trial in trials[in_time:]:
        train, test = trial.block
        own = results[np.isin(results.places, test)]
        others = results[np.isin(results.places, train)]
        chosen, spread = calibrate(history, subject, others, train)
        blend, years = own.full.blend(chosen), history.rows.year[test]
        ranges = [
            deciles(spread(predictions.blend(chosen)[:, 0], predictions, years))
            for predictions in (own.full, own.bare)
        ]
        blend[:, 0] = ranges[0][:, 1]
        rules = _rules(history, subject, train)
        fixed = np.tile(np.array(list(rules.values())), (len(test), 1, 1))
        fixed = history.costs[test].as_given(fixed)
        parts.append((test, *ranges, np.hstack([blend[:, None], own.full.answers, fixed])))
    places, full, bare, answers = map(np.concatenate, zip(*parts, strict=True))
    target = history.target[places]
    roles = [("forecast", "forecast", None)]
    roles += [(n, "model", w) for n, w in zip(trials[0].names, weights[:, 0].tolist(), strict=True)]
    roles += [(name, "rule", None) for name in rules]
    return {
        "backtest": "time-ordered" if in_time else "k-fold",
        "rows_tested": len(places),
        "scores": [_score(*role, answers[:, k], target) for k, role in enumerate(roles)],
        "coverage": _coverage(full, target),
        "bare_loss": 100 * np.abs(bare[:, 1] - target[:, 0]).mean(),
        "bare_coverage": _coverage(bare, target),
        "points": _points(history, subject, places, full),
    }


def _coverage(ranges: Array, target: Array) -> float:
    return float(((ranges[:, 0] <= target[:, 0]) & (target[:, 0] <= ranges[:, 2])).mean())


def _rules(history: History, subject: Subject, train: Array) -> dict[str, Array]:
    target, years = history.imputed_target(train), history.rows.year[train]
    rules = {subject.rule: usual(target)}
    if history.roles.date:
        rules[f"last year's {subject.rule}"] = usual(target[years > years.max() - 1])
    if subject.is_ratio:
        rules["at par"] = np.zeros(1)
    return rules


def _score(
    name: str, kind: Any, weight: float | None, answers: Array, target: Array
) -> ProjectScore:
    residuals, shares = answers[:, 0] - target[:, 0], answers[:, 1:].clip(0)
    shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-12)
    split = 50 * np.abs(shares - target[:, 1:]).sum(axis=1).mean()
    return ProjectScore(
        name=name,
        kind=kind,
        loss=100 * np.abs(residuals).mean(),
        median_error=100 * np.median(np.abs(np.expm1(residuals))),
        weight=weight,
        split_error=split if shares.size else None,
    )


def _points(history: History, subject: Subject, places: Array, ranges: Array) -> list[Point]:
    actual = history.outcomes(subject.is_ratio)
    points, rows = [], np.flatnonzero(history.costs.has_total[places])
    spaced = np.unique(np.linspace(0, len(rows) - 1, _POINTS).astype(int))
    for row in rows[spaced[: len(rows)]]:
        place = places[row]
        p10, p50, p90 = actual[place] * np.exp(ranges[row] - history.target[place, 0])
        label = history.labels[place]
        points.append(Point(label=label, actual=float(actual[place]), p10=p10, p50=p50, p90=p90))
    return points
