"""Scoring a back-test beside the weighted average and the agency's own estimate."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from costcast.arrays import Array
from costcast.methods import ForecasterKind
from costcast.projects.report import Point, ProjectScore, ReportTable
from costcast.unitprices.calibration import TestedLines, calibrate
from costcast.unitprices.explain import MODEL
from costcast.unitprices.history import BidHistory, left_out_notes
from costcast.unitprices.networks import LogForecast
from costcast.unitprices.ranges import Ranges, ScheduleSums
from costcast.unitprices.report import Accuracy, UnitPriceReport

_LEVELS = np.array([0.1, 0.5, 0.9])
_AVERAGE, _AGENCY = "two-year weighted average", "agency's estimate"
_POINTS = 500


class _Outcomes(NamedTuple):
    """Log outcomes (n,) in the money of their day, their forecasts (n, 3), and the rules' (n,)."""

    contract: Array
    actual: Array
    forecast: Array
    weight: Array
    rules: dict[str, Array]


def report(
    history: BidHistory,
    trials: tuple[TestedLines, ...],
    cuts: list[int],
    folds: list[int],
    in_time: bool,
) -> UnitPriceReport:
    """`trials` are from `fold_forecasts`. A fold's ranges are calibrated on the earlier folds."""
    modelled, owned, bare = trials
    earlier = ([each.rows(each.contract < first) for each in trials[:2]] for first in folds[:-1])
    scorer = _Scorer(history, cuts, folds, [calibrate(*pair) for pair in earlier])
    outcomes = {
        "Lines": scorer.lines(modelled),
        "Measured total": scorer.totals(scorer.measured(modelled)),
        "Lines with own prices": scorer.lines(owned),
        "Whole bid with own prices": scorer.totals(owned),
    }
    outcomes = {name: each for name, each in outcomes.items() if len(each.actual)}
    accuracies = [_accuracy(name, each) for name, each in outcomes.items()]
    alone = scorer.lines(bare)
    unaided = _accuracy("", alone) if len(alone.actual) else None
    lines = accuracies[0] if "Lines" in outcomes else None
    notes = left_out_notes(history.left_out)
    if not in_time:
        notes.append("The history has few letting dates, so the back-test splits lettings.")
    return UnitPriceReport(
        model=MODEL,
        rows_used=history.bid_count,
        rows_left_out=sum(history.left_out.values()),
        contracts=len(history.contracts),
        items=len(history.catalogue),
        backtest="time-ordered" if in_time else "by contract",
        rows_tested=lines.rows_tested if lines else 0,
        scores=lines.scores if lines else (),
        coverage=lines.coverage if lines else None,
        bare_loss=unaided.scores[0].loss if unaided else None,
        bare_coverage=unaided.coverage if unaided else None,
        accuracies=tuple(accuracies),
        points=_points(history, list(outcomes.values())[-1]) if outcomes else (),
        notes=tuple(notes),
        tables=(_table(accuracies),),
    )


class _Scorer:
    """average, agency: (lines,), the rules' log prices for the history's lines, or NaN."""

    def __init__(
        self, history: BidHistory, cuts: list[int], folds: list[int], ranges: list[Ranges]
    ) -> None:
        self.history, self.folds, self.ranges = history, folds, ranges
        self.average, self.agency = np.full(len(history.item), np.nan), np.log(history.own_price)
        starts = history.contracts.starts
        for first, end in pairwise(cut for cut in cuts if cut >= folds[0]):
            rows = slice(starts[first], starts[end])
            self.average[rows] = _averages(history, first)[history.item[rows]]

    def measured(self, trial: TestedLines) -> TestedLines:
        has_average = ~np.isnan(self.average[trial.row])
        return trial.rows(has_average & ~trial.is_lump_sum & ~np.isnan(trial.low))

    def lines(self, trial: TestedLines) -> _Outcomes:
        trial = self.measured(trial)
        forecast = np.zeros((len(trial.row), len(_LEVELS)))
        for ranges, rows in self._by_fold(trial.contract):
            logs = LogForecast(*(each[rows, None] for each in trial.forecast))
            has_own = ~np.isnan(trial.own[rows])
            found = [ranges.lines(logs, has_own, np.full(len(rows), q)) for q in _LEVELS]
            forecast[rows] = np.hstack(found)
        worth, level = trial.quantity * np.exp(self.average[trial.row]), self._level(trial.contract)
        weight = worth / np.bincount(trial.contract, worth)[trial.contract]
        rules = self._rules(trial)
        return _Outcomes(
            trial.contract, trial.low + level, forecast + level[:, None], weight, rules
        )

    def totals(self, trial: TestedLines) -> _Outcomes:
        if not len(trial.row):
            return _Outcomes(trial.row, trial.low, trial.low, trial.low, {})
        sums, actual, firsts = trial.totals()
        contract, forecast = trial.contract[firsts], np.zeros((len(firsts), len(_LEVELS)))
        for ranges, rows in self._by_fold(contract):
            forecast[rows] = ranges.totals(ScheduleSums(*(each[rows] for each in sums)), _LEVELS)
        rules = {
            name: np.log(np.bincount(trial.contract, trial.quantity * np.exp(logs))[contract])
            for name, logs in self._rules(trial).items()
        }
        level, weight = self._level(contract), np.ones(len(contract))
        return _Outcomes(contract, actual + level, forecast + level[:, None], weight, rules)

    def _rules(self, trial: TestedLines) -> dict[str, Array]:
        """The rules that price nearly all of the lines. The few gaps take the forecast's P50."""
        rules = {_AVERAGE: self.average[trial.row], _AGENCY: self.agency[trial.row]}
        forecast = trial.forecast.middle + self._level(trial.contract)
        return {
            name: np.where(np.isnan(logs), forecast, logs)
            for name, logs in rules.items()
            if np.isnan(logs).sum() <= (0 if name == _AVERAGE else 0.02 * len(logs))
        }

    def _level(self, contract: Array) -> Array:
        return np.asarray(self.history.contracts.levels[contract])

    def _by_fold(self, contract: Array) -> list[tuple[Ranges, Array]]:
        fold = np.searchsorted(self.folds, contract, side="right") - 1
        return [(ranges, np.flatnonzero(fold == k)) for k, ranges in enumerate(self.ranges)]


def _averages(history: BidHistory, count: int) -> Array:
    """(items,): the log two-year weighted average, or NaN with under three contracts."""
    contracts, width = history.contracts, len(history.catalogue)
    first = np.searchsorted(contracts.years, contracts.years[count - 1] - 2, side="right")
    rows = slice(contracts.starts[first], contracts.starts[count])
    item, quantity = history.item[rows], history.quantity[rows]
    pairs = pd.unique(history.contract[rows].astype(np.int64) * width + item)
    is_common = np.bincount(pairs % width, minlength=width) >= 3
    amounts = np.where(is_common, np.bincount(item, quantity * history.price[rows], width), np.nan)
    return np.asarray(np.log(amounts / np.bincount(item, quantity, width)))


def _accuracy(name: str, outcomes: _Outcomes) -> Accuracy:
    actual, (low, middle, high), weight = outcomes.actual, outcomes.forecast.T, outcomes.weight
    scores: list[ProjectScore] = []
    for each, guess in ({"forecast": middle} | outcomes.rules).items():
        errors = np.abs(np.expm1(guess - actual))
        median = np.quantile(errors, 0.5, weights=weight, method="inverted_cdf")
        loss = 100 * np.average(np.abs(guess - actual), weights=weight)
        kind: ForecasterKind = "rule" if scores else "forecast"
        scores.append(ProjectScore(name=each, kind=kind, loss=loss, median_error=100 * median))
    coverage = np.average((low <= actual) & (actual <= high), weights=weight)
    return Accuracy(name=name, rows_tested=len(actual), scores=tuple(scores), coverage=coverage)


def _points(history: BidHistory, totals: _Outcomes) -> tuple[Point, ...]:
    chosen = np.unique(np.linspace(0, len(totals.actual) - 1, _POINTS).astype(int))
    amounts = np.exp(np.column_stack([totals.actual, totals.forecast])[chosen]).tolist()
    return tuple(
        Point(label=history.contracts.names[place], actual=actual, p10=p10, p50=p50, p90=p90)
        for place, (actual, p10, p50, p90) in zip(totals.contract[chosen], amounts, strict=True)
    )


def _table(accuracies: list[Accuracy]) -> ReportTable:
    rows = []
    for each in accuracies:
        losses = {score.name: round(score.loss, 1) for score in each.scores}
        scores = (losses.get(name) for name in ("forecast", _AVERAGE, _AGENCY))
        rows.append((each.name, each.rows_tested, *scores, round(each.coverage, 2)))
    return ReportTable(
        title="Lines and totals in the back-test",
        headings=("", "Tested", "Forecast", "Weighted average", "Agency's estimate", "Coverage"),
        rows=tuple(rows),
        note="Errors are 100 x mean |log(P50 / actual)|. Coverage is the share of outcomes between "
        "P10 and P90, which should be 0.8. Totals leave out allowances.",
    )
