"""The report's comparison tables and residual checks."""

from itertools import pairwise

import numpy as np
from scipy.stats import normaltest

from costcast.arrays import Array
from costcast.lumpsums.paper.design import learn_design, variable_names
from costcast.lumpsums.paper.pipeline import (
    LATEST,
    REGRESSORS,
    SEGMENTS,
    SegmentModels,
    fit_segments,
    percentage_errors,
)
from costcast.projects.history import History
from costcast.projects.report import ProjectReport, ReportTable
from costcast.projects.rows import Rows

_TESTED, _BANDS, _FEWEST_FOR_NORMALITY = 0.1, 5, 20


def paper_study(history: History, report: ProjectReport) -> tuple[ReportTable, ...]:
    rows = history.rows[-LATEST:]
    prices = np.exp(history.target[-LATEST:, 0]) * rows.size
    order = np.random.default_rng(0).permutation(len(rows))
    test, train = np.split(order, [round(_TESTED * len(rows))])
    design, inflated = learn_design(history.attributes, rows[train])
    split, whole = (
        fit_segments(design, rows[train], prices[train], most) for most in (SEGMENTS, 1)
    )
    names = np.array(variable_names(design, history.roles.size, history.attributes))
    note = (
        f"Of the latest {len(rows):,} projects, a random {len(test):,} were set aside before "
        "any weighting of words, oversampling, selection or choice of model."
    )
    selected = zip(_spans(split), split.columns, strict=True)
    actual, fitted = np.array([(point.actual, point.p50) for point in report.points]).T
    return (
        ReportTable(
            title="Variables dropped for a VIF over 10",
            headings=("Variable",),
            rows=tuple((name,) for name in names[inflated].tolist()),
            note=f"{len(design.kept)} variables are left.",
        ),
        ReportTable(
            title="Variables selected by Boruta",
            headings=("Segment", "Variables, most important first"),
            rows=tuple((span, "; ".join(names[design.kept[own]])) for span, own in selected),
            note="The construction cost is kept even where Boruta rejects it.",
        ),
        _by_segment(split, rows[test], prices[test], note),
        _overall(split, whole, rows[test], prices[test], note),
        _residual_bands(actual, fitted),
        _normality(actual, fitted),
    )


def _spans(segmented: SegmentModels) -> list[str]:
    costs = segmented.borders * segmented.design.spread[0] + segmented.design.centre[0]
    ends = ["", *(f"{cost:,.0f}" for cost in costs), ""]
    return [
        ", ".join([f"from {low}"] * bool(low) + [f"under {high}"] * bool(high)) or "all costs"
        for low, high in pairwise(ends)
    ]


def _errors(segmented: SegmentModels, rows: Rows, prices: Array) -> Array:
    """(n, regressors), in percent."""
    models = (segmented.model((k,) * len(segmented.best)) for k in range(len(REGRESSORS)))
    return np.column_stack([percentage_errors(model.prices(rows), prices) for model in models])


def _by_segment(segmented: SegmentModels, rows: Rows, prices: Array, note: str) -> ReportTable:
    errors = _errors(segmented, rows, prices)
    lines: list[tuple[str | float | None, ...]] = []
    segments = np.digitize(segmented.design(rows)[:, 0], segmented.borders)
    for segment, span in enumerate(_spans(segmented)):
        own = errors[segments == segment]
        means = [float(each.mean()) if len(own) else None for each in own.T]
        lines.append((span, len(own), REGRESSORS[segmented.best[segment]], *means))
    return ReportTable(
        title="Test MAPE in each segment, %",
        headings=("Segment", "Projects tested", "Chosen in training", *REGRESSORS),
        rows=tuple(lines),
        note=note,
    )


def _overall(
    split: SegmentModels, whole: SegmentModels, rows: Rows, prices: Array, note: str
) -> ReportTable:
    names = ["piecewise regression", *(f"{name}, unsegmented" for name in REGRESSORS)]
    piecewise = percentage_errors(split.model(split.best).prices(rows), prices)
    errors = zip(names, [piecewise, *_errors(whole, rows, prices).T], strict=True)
    return ReportTable(
        title="With and without segments",
        headings=("Model", "Test MAPE, %", "Median error, %"),
        rows=tuple((name, own.mean(), np.median(own)) for name, own in errors),
        note=note,
    )


def _residual_bands(actual: Array, fitted: Array) -> ReportTable:
    residuals = actual - fitted
    bands = np.array_split(np.argsort(fitted, kind="stable"), _BANDS)
    return ReportTable(
        title="Residuals against fitted prices",
        headings=("Median P50", "Projects", "Mean residual", "Deviation", "Above zero, %"),
        rows=tuple(
            (np.median(fitted[band]), len(own), own.mean(), own.std(), 100 * np.mean(own > 0))
            for band, own in ((band, residuals[band]) for band in bands)
        ),
        note="The back-test's projects, in fifths by P50. A residual is the price less P50.",
    )


def _normality(actual: Array, fitted: Array) -> ReportTable:
    logs = np.log(actual / fitted)
    testable = len(logs) >= _FEWEST_FOR_NORMALITY and logs.std() > 1e-6
    kinds = {"price less P50": actual - fitted, "log(price / P50)": logs}
    return ReportTable(
        title="D'Agostino's test of the residuals",
        headings=("Residual", "K squared", "p-value"),
        rows=tuple(
            (name, *(normaltest(own) if testable else (None, None))) for name, own in kinds.items()
        ),
        note="A p-value under 0.05 says that the back-test's residuals are not normal.",
    )
