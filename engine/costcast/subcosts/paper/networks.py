"""Training the paper's network, and the paper's tables."""

from dataclasses import replace

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import RepeatedKFold

from costcast.arrays import Array
from costcast.projects.history import FEWEST, History
from costcast.projects.learner import TrainingSample
from costcast.projects.models.ensemble import PointModel
from costcast.projects.models.network import TrainingSettings, train
from costcast.projects.models.variables import Variables
from costcast.projects.report import ProjectReport, ReportTable
from costcast.projects.rows import Rows
from costcast.subcosts.paper.model import CostNetwork, inputs_of

_LATEST = 2000
_PLAIN = TrainingSettings((100, 64), "none", "none", rate=0.003)
_MIN_MAX = replace(_PLAIN, inputs="min-max", outputs="min-max")
_Z_SCORE = replace(_PLAIN, inputs="z-score", outputs="z-score")
_FINAL = replace(_Z_SCORE, l2=1e-3)
# The six cases of the paper's Table 1, then the final model with its lowest error rate.
CASES = {
    "1: unscaled": _PLAIN,
    "2: inputs scaled": replace(_PLAIN, inputs="min-max"),
    "3: min-max": _MIN_MAX,
    "4: z-score": _Z_SCORE,
    "5: min-max, L1": replace(_MIN_MAX, l1=1e-5),
    "6: min-max, L2": replace(_MIN_MAX, l2=1e-4),
    "final: z-score, L2": _FINAL,
}
_STUDIED, _FOLDS, _REPEATS, _CORRELATED = 700, 5, 3, 12
_HEADINGS = ("Case", "Sum of trades", "Deviation", "Direct total", "Deviation")


def costs_of(rows: Rows, target: Array) -> Array:
    """(n, trades + 1): each trade's cost, then the total."""
    total = np.exp(target[:, :1]) * rows.size[:, None]
    return np.hstack([target[:, 1:] * total, total])


def paper_candidates(sample: TrainingSample) -> dict[str, PointModel]:
    rows, target = sample.features.rows[-_LATEST:], sample.target[-_LATEST:]
    variables, everything = Variables.learn(sample.attributes, rows), np.ones((1, len(rows)), bool)
    network = train(inputs_of(variables, rows), costs_of(rows, target), everything, _FINAL)
    rates, split = np.exp(target[:, 0]), target[:, 1:].mean(axis=0)
    years = rows.year.min() - np.ptp(rows.year), rows.year.max() + np.ptp(rows.year)
    model = CostNetwork(variables, years, network, (rates.min(), rates.max()), split)
    return {"multi-output network": model}


def paper_study(history: History, report: ProjectReport) -> tuple[ReportTable, ...]:
    """On the projects whose every cost is known, since each is scored. With too few, none."""
    complete = np.flatnonzero(history.costs.is_complete)[-_STUDIED:]
    if len(complete) < FEWEST:
        return ()
    rows = history.rows[complete]
    costs = costs_of(rows, history.target[complete])
    splits = RepeatedKFold(n_splits=_FOLDS, n_repeats=_REPEATS, random_state=0).split(costs)
    in_training = np.array([np.isin(np.arange(len(rows)), places) for places, _ in splits])
    variables = Variables.learn(history.attributes, rows)
    inputs = inputs_of(variables, rows)
    predictions = {
        name: train(inputs, costs, in_training, settings).each(inputs)
        for name, settings in CASES.items()
    }
    names = [*variables.names(history.roles.size, history.attributes), history.roles.date or ""]
    note = (
        f"{_FOLDS} folds of the latest {len(rows)} projects with no unknown cost, drawn "
        f"{_REPEATS} times. These are the networks' own outputs, so a trade may be negative."
    )
    return (
        *_accuracy(predictions, costs, ~in_training, history.roles.values, note),
        *_influences(inputs, costs[:, -1], names),
    )


def r_squared(predictions: Array, actual: Array) -> float | None:
    """None where the actual values do not vary."""
    if np.ptp(actual) <= 1e-9 * actual.max():
        return None
    return float(1 - np.mean((predictions - actual) ** 2) / actual.var())


def _summary(values: list[float | None]) -> tuple[float | None, float | None]:
    given = [value for value in values if value is not None]
    return (float(np.mean(given)), float(np.std(given))) if given else (None, None)


def _accuracy(
    predictions: dict[str, Array], costs: Array, tested: Array, trades: tuple[str, ...], note: str
) -> tuple[ReportTable, ...]:
    """answers: (folds, n, trades + 1) for each case. tested: (folds, n)."""
    fits, errors, total = [], [], costs[:, -1]
    for name, found in predictions.items():
        ways = found[..., :-1].sum(axis=2), found[..., -1]
        scores = [
            [r_squared(way[k, own], total[own]) for k, own in enumerate(tested)] for way in ways
        ]
        summed, direct = (100 * np.abs(way / total - 1)[tested] for way in ways)
        negative = 100 * (found[tested][:, :-1] < 0).any(axis=1).mean()
        fits.append((name, *_summary(scores[0]), *_summary(scores[1])))
        errors.append((name, summed.mean(), summed.std(), direct.mean(), direct.std(), negative))
    actual = costs[tested.nonzero()[1]]
    by_trade = tuple(
        (trade, *(r_squared(found[tested][:, k], actual[:, k]) for found in predictions.values()))
        for k, trade in enumerate(trades)
    )
    return (
        ReportTable(
            title="Mean R squared of the total", headings=_HEADINGS, rows=(*fits,), note=note
        ),
        ReportTable(
            title="Mean error rate of the total, %",
            headings=(*_HEADINGS, "Projects with a negative trade, %"),
            rows=(*errors,),
            note=note,
        ),
        ReportTable(
            title="R squared of each trade", headings=("Trade", *CASES), rows=by_trade, note=note
        ),
    )


def _influences(inputs: Array, total: Array, names: list[str]) -> tuple[ReportTable, ReportTable]:
    forest = RandomForestRegressor(100, random_state=0).fit(inputs, total)
    importances = forest.feature_importances_
    ranked = [k for k in np.argsort(-importances, kind="stable") if np.ptp(inputs[:, k])]
    shown = ranked[:_CORRELATED]
    centred = inputs[:, shown] - inputs[:, shown].mean(axis=0)
    centred /= np.linalg.norm(centred, axis=0)
    return (
        ReportTable(
            title="Correlations of the inputs",
            headings=("Input", *(names[k] for k in shown)),
            rows=tuple((names[k], *own) for k, own in zip(shown, centred.T @ centred, strict=True)),
            note=f"Up to {_CORRELATED} inputs, the most important first.",
        ),
        ReportTable(
            title="Importance of the inputs",
            headings=("Input", "Importance"),
            rows=tuple((names[k], importances[k]) for k in ranked),
            note="Each input's share of what a random forest explains of the total.",
        ),
    )
