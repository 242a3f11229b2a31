"""From a checked history and a method's learner to a predictor and its report."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from itertools import compress
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from costcast.arrays import Array
from costcast.methods import Progress
from costcast.projects.backtest import (
    LEARNT_ROWS,
    BacktestResults,
    Fold,
    FoldFit,
    calibrate,
    fit_block,
    plan_backtest,
)
from costcast.projects.columns import number_attribute
from costcast.projects.comparables import Archive
from costcast.projects.forecaster import Forecaster
from costcast.projects.history import History
from costcast.projects.learner import Learner, Subject
from costcast.projects.parallel import run_each
from costcast.projects.predictor import Predictor
from costcast.projects.report import Outlier, ProjectReport, ReportTable
from costcast.projects.scores import scored
from costcast.projects.spread import Spread

Study = Callable[[History, ProjectReport], tuple[ReportTable, ...]]
_MOST_LISTED = 1000


def fit_projects(
    history: History,
    subject: Subject,
    learner: Learner,
    study: Study | None,
    progress: Progress | None,
) -> tuple[Predictor, ProjectReport]:
    """Back-test the learner's candidates, weight and calibrate them, and fit them to all rows.

    A paper's method comes with a `study`, which adds its own comparisons to the report.
    """
    return from_blocks(history, subject, *fit_blocks(history, subject, learner, progress), study)


def fit_blocks(
    history: History, subject: Subject, learner: Learner, progress: Progress | None
) -> tuple[bool, list[FoldFit]]:
    """Whether the back-test is in time order, and a fit for each block and then for all rows."""
    in_time, blocks = plan_backtest(history)
    everything = np.arange(len(history.rows))
    blocks.append(Fold(everything, everything[:0]))
    return in_time, run_each(fit_block, [(history, subject, learner, b) for b in blocks], progress)


def assess(
    history: History, subject: Subject, in_time: bool, trials: list[FoldFit], final: FoldFit
) -> tuple[Array, Spread, dict[str, Any]]:
    """The members' weights, the spread, and the report's fields on accuracy."""
    with threadpool_limits(1):
        results = BacktestResults.of(history, trials, final.forecaster)
        weights, spread = calibrate(history, subject, results, final.block.train)
        return weights, spread, scored(history, subject, trials, results, in_time, weights)


def from_blocks(
    history: History, subject: Subject, in_time: bool, fits: list[FoldFit], study: Study | None
) -> tuple[Predictor, ProjectReport]:
    *trials, final = fits
    weights, spread, accuracy = assess(history, subject, in_time, trials, final)
    with threadpool_limits(1):
        archive = _archive(history, subject, final.forecaster)
    predictor = _predictor(history, subject, final, weights, spread, archive)
    report = ProjectReport(
        method="paper" if study else "default",
        model=predictor.model,
        rows_used=len(history.rows),
        rows_left_out=len(history.left_out),
        slips=_outliers(history, None if study else final.outliers),
        notes=_notes(history),
        **accuracy,
    )
    if study:
        with threadpool_limits(1):
            report = report.model_copy(update={"tables": study(history, report)})
    return predictor, report


def _predictor(
    history: History,
    subject: Subject,
    final: FoldFit,
    weights: Array,
    spread: Spread,
    archive: Archive,
) -> Predictor:
    """Candidates without weight are dropped."""
    roles, used = history.roles, np.flatnonzero(weights.any(axis=1))
    return Predictor(
        model_name(final.names, weights),
        subject.rule,
        float(np.exp(np.median(history.imputed_target(final.block.train)[:, 0]))),
        number_attribute(roles.size, history.size),
        roles.size_is_money,
        roles.date or "date",
        (str(history.days[0]), str(history.days[-1])) if roles.date else None,
        history.attributes,
        history.index,
        replace(final.forecaster, members=tuple(final.forecaster.members[k] for k in used)),
        weights[used],
        spread,
        archive,
    )


def model_name(names: Sequence[str], weights: Array) -> str:
    """The candidates in order of weight. Those with under 5% are not named."""
    ranked = np.argsort(-weights[:, 0], kind="stable")
    return " + ".join(names[k] for k in ranked if weights[k, 0] >= 0.05)


def fields_of(whole: Predictor | Forecaster) -> dict[str, Any]:
    """Its fields by name, from which each kind of history builds its own subclass."""
    return {field.name: getattr(whole, field.name) for field in fields(whole)}


def _archive(history: History, subject: Subject, forecaster: Forecaster) -> Archive:
    """The projects whose total is known, since an imputed one is no evidence."""
    encoder, rows, kept = forecaster.encoder, history.rows, history.costs.has_total
    batches = (encoder(rows[start : start + 2000]) for start in range(0, len(rows), 2000))
    parts = [
        (f.dense.astype(np.float32), f.known, np.packbits(encoder.words(f) > 0, axis=1))
        for f in batches
    ]
    places, known, words = (np.vstack(each)[kept] for each in zip(*parts, strict=True))
    alone = np.eye(len(encoder.codes), dtype=bool)
    explained = np.sqrt(
        [max(forecaster.partial.explained(encoder, each), 0) + 1e-9 for each in alone]
    )
    importance = np.append(explained / explained.sum(), 0.4)
    days = [str(day) if history.roles.date else None for day in history.days]
    costs = np.where(np.isnan(history.costs.amounts), np.array(None), history.costs.amounts)
    columns = (history.size, history.outcomes(subject.is_ratio), rows.values, costs)
    records = zip(history.labels, days, *(c.tolist() for c in columns), strict=True)
    written = Archive.written(list(compress(records, kept)))
    return Archive(places, known, rows.year[kept], importance, *written, words, skips_siblings=True)


def _outliers(history: History, outliers: dict[int, str] | None) -> tuple[Outlier, ...]:
    """`outliers` is None for a method that gives every row the same weight."""
    sparse = np.flatnonzero(history.mostly_unknown).tolist()
    reasons = (
        {} if outliers is None else outliers | dict.fromkeys(sparse, "Its main costs are unknown.")
    )
    down_weighted = (
        Outlier(label=history.labels[place], action="down-weighted", reason=reasons[place])
        for place in sorted(reasons)[:_MOST_LISTED]
    )
    return (*history.left_out, *down_weighted)[:_MOST_LISTED]


def _notes(history: History) -> tuple[str, ...]:
    notes = list(history.notes)
    if len(history.rows) > LEARNT_ROWS:
        notes.append(f"The model learns from the latest {LEARNT_ROWS:,} projects at most.")
    if not history.roles.date:
        notes.append("The history has no dates, so answers are in its own prices at every date.")
    return tuple(notes)
