"""Forecasting past projects from other past projects."""

from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from costcast.arrays import Array
from costcast.projects.calibration import choose_weights, fit_errors, fit_local_scale
from costcast.projects.cap import learn_cap
from costcast.projects.encoding import Encoder
from costcast.projects.forecaster import Forecaster, Predictions
from costcast.projects.history import FEWEST, History
from costcast.projects.learner import Learner, Subject, TrainingSample
from costcast.projects.models.ensemble import rooted
from costcast.projects.models.gaussian_process import fit_process
from costcast.projects.models.missing_attributes import MissingAttributes
from costcast.projects.outliers import mild_outliers
from costcast.projects.spread import Spread

# A model learns from the latest rows up to this many, which bounds its time and memory.
LEARNT_ROWS = 20_000
_TESTED_ROWS, _FEWEST_IN_TIME, _BLOCKS = 2500, 150, 5
OUTLIER_WEIGHT, _SIBLINGS = 0.2, 8


class Fold(NamedTuple):
    """Places in the history: the rows that a model learns from, and those that test it."""

    train: Array
    test: Array


def plan_backtest(history: History, scored: Array | None = None) -> tuple[bool, list[Fold]]:
    """Whether the back-test is in time order, and its blocks. One day's lettings stay together.

    scored: the places that may test a model, if not all that can.
    """
    everything = np.arange(len(history.rows))
    scored = _scorable(history) if scored is None else scored
    years, count = history.rows.year[scored], len(scored)
    firsts = np.unique(years, return_index=True)[1]
    start = max(0.4 * count, count - _TESTED_ROWS)
    # Long histories are slow to fit, and their blocks hold plenty of rows.
    marks = np.linspace(start, count, _BLOCKS if count < _TESTED_ROWS else 3, endpoint=False)
    cuts = np.unique(np.searchsorted(years, years[marks.astype(int)]))
    cuts = cuts if len(cuts) >= 3 else firsts[-3:]
    starts = np.searchsorted(history.rows.year, years)
    # A model that has not seen a trade underestimates the total, which would look like a bias.
    has_unseen_trade = np.isnan(history.costs.amounts[: starts[cuts[0]]]).all(axis=0).any()
    if count >= _FEWEST_IN_TIME and cuts[0] >= count / 5 and not has_unseen_trade:
        spans = zip(cuts, [*cuts[1:], count], strict=True)
        return True, [Fold(everything[: starts[a]], scored[a:b][:_TESTED_ROWS]) for a, b in spans]
    fold = _folds(history)
    return False, [
        Fold(np.flatnonzero(fold != k), scored[fold[scored] == k][-_TESTED_ROWS // _BLOCKS :])
        for k in np.unique(fold[scored])
    ]


def _folds(history: History) -> Array:
    """(n,): each row's fold. Siblings share one.

    Families are shuffled by a checksum of their date and their place among that day's projects. A
    project that is added or corrected then moves few others, and the weights stay much the same.
    """
    _, firsts, family = np.unique(_families(history), return_index=True, return_inverse=True)
    places = firsts - np.searchsorted(history.rows.year, history.rows.year[firsts])
    keys = [
        sha256(f"{history.days[row]} {place}".encode()).hexdigest()
        for row, place in zip(firsts, places, strict=True)
    ]
    ranks = np.argsort(np.argsort(keys, kind="stable"))
    return np.asarray(ranks[family] * _BLOCKS // len(firsts))


def _scorable(history: History) -> Array:
    """The rows that may test a model. A few small trades have larger errors than a total."""
    places = np.flatnonzero(~history.mostly_unknown)
    return places if len(places) >= FEWEST else np.arange(len(history.rows))


def _families(history: History) -> Array:
    """(n,): a number that siblings share, since across folds they would leak the target.

    The buildings of one scheme tend to repeat a size, a total or a unit rate to the last digit. A
    figure that many projects share is a convention, and makes no siblings.
    """
    count = len(history.size)
    ties = []
    for figures in (history.size, history.value, history.value / history.size):
        order = np.argsort(figures, kind="stable")
        runs = np.cumsum(np.append(0, np.diff(np.log(figures[order])) > 1e-5))
        tied = (np.diff(runs) == 0) & (np.bincount(runs)[runs[1:]] <= _SIBLINGS)
        ties.append([order[:-1][tied], order[1:][tied]])
    pairs = np.hstack(ties)
    links = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(count, count))
    family: Array = connected_components(links, directed=False)[1]
    return family if np.bincount(family).max() <= count / _BLOCKS else np.arange(count)


def _sibling_shares(history: History, train: Array) -> Array:
    """(n,): weights by which the buildings of one scheme count as one project between them.

    Unrelated contracts often repeat a round price, so those each count in full.
    """
    if history.roles.size_is_money:
        return np.ones(len(train))
    family = _families(history)[train]
    return np.asarray(1 / np.bincount(family)[family])


@dataclass(frozen=True)
class FoldFit:
    """A block's model, the names of its members, and why it down-weighted rows, by place.

    shift: (n,), by how much its targets exceed the history's; see `History.trend_shift`.
    """

    block: Fold
    names: tuple[str, ...]
    forecaster: Forecaster
    outliers: dict[int, str]
    shift: Array


def fit_block(history: History, subject: Subject, learner: Learner, block: Fold) -> FoldFit:
    train = block.train[-LEARNT_ROWS:]
    encoder, features = Encoder.learn(
        history.attributes, history.rows[train], history.target[train, 0]
    )
    target, outlier_weights = history.imputed_target(train, features.dense), np.ones(len(train))
    shift = history.trend_shift(block.train)
    target[:, 0] += shift[train]
    shares = _sibling_shares(history, train)
    sample = TrainingSample(
        subject, history.attributes, encoder, features, target, outlier_weights, shares
    )
    bare = fit_process(replace(sample, target=rooted(target)), bare=True)
    residuals = rooted(target) - bare(features)
    partial = MissingAttributes.learn(features, residuals)
    left = residuals[:, 0] - partial(encoder, features)[0][:, 0]
    outliers = mild_outliers(target, left, history.roles.values)
    is_outlier = np.isin(train, train[list(outliers)]) | history.mostly_unknown[train]
    members = learner(replace(sample, outlier_weights=np.where(is_outlier, OUTLIER_WEIGHT, 1)))
    forecaster = Forecaster(
        encoder, bare, partial, tuple(members.values()), len(members) == 1, keeps_rules=True
    )
    if subject.follows_index:
        forecaster = replace(forecaster, span=(features.rows.year[0], features.rows.year[-1]))
    reasons = {int(train[p]): outliers[p] for p in outliers}
    return FoldFit(block, tuple(members), forecaster, reasons, shift)


@dataclass(frozen=True)
class BacktestResults:
    """What was forecast for the rows at `places`, with their attributes and without.

    Where a cost is unknown, the forecast is of the known ones, like the history's target.
    families: (n,), a number that siblings share. is_rule: (members,), as in `Forecaster`.
    """

    places: Array
    families: Array
    is_rule: Array
    full: Predictions
    bare: Predictions

    @classmethod
    def of(cls, history: History, trials: list[FoldFit], final: Forecaster) -> "BacktestResults":
        places = np.concatenate([trial.block.test for trial in trials])
        # Each block has an encoding of its own, and distances need the final one.
        dense = final.encoder(history.rows[places]).dense

        def joined(predictions: list[Predictions]) -> Predictions:
            parts = ((each.answers, each.informed, each.width_inputs) for each in predictions)
            answers, informed, width_inputs = map(np.concatenate, zip(*parts, strict=True))
            answers[:, :, 0] -= np.concatenate([t.shift[t.block.test] for t in trials])[:, None]
            return Predictions(
                history.costs[places].as_given(answers), informed, width_inputs, dense
            )

        tests = [(trial.forecaster, history.rows[trial.block.test]) for trial in trials]
        return cls(
            places,
            _families(history)[places],
            final.is_rule,
            joined([forecaster(rows) for forecaster, rows in tests]),
            joined([forecaster(rows.bare()) for forecaster, rows in tests]),
        )

    def __getitem__(self, chosen: Array) -> "BacktestResults":
        full, bare = (Predictions(*(part[chosen] for part in o)) for o in (self.full, self.bare))
        return BacktestResults(self.places[chosen], self.families[chosen], self.is_rule, full, bare)


def calibrate(
    history: History, subject: Subject, results: BacktestResults, train: Array
) -> tuple[Array, Spread]:
    """The members' weights and the spread, for a model that learnt from the rows `train`."""
    target, years = history.target[results.places], history.rows.year[train]
    rule_share = subject.rule_projects / (subject.rule_projects + len(train))
    weights = choose_weights(results.full.answers, target, results.is_rule, rule_share)
    centre = results.full.blend(weights)[:, 0]
    residuals = target[:, 0] - centre
    local, scales = fit_local_scale(results.full.dense, residuals, results.families)
    full = fit_errors(centre, results.full.width_inputs, residuals / scales)
    # With no attributes, the forecast and the roughness only repeat the size. A slope on either
    # would be arbitrary, and would widen the range of a project that gives an attribute or two.
    residuals = target[:, 0] - results.bare.blend(weights)[:, 0]
    bare = fit_errors(np.zeros(len(residuals)), results.bare.width_inputs * [1, 0], residuals)
    informed = max(float(results.full.informed.mean()), 0.01)
    drift = subject.drift if history.roles.date else 0.0
    cap = learn_cap(history.target[train, 0]) if subject.may_be_capped else None
    return weights, Spread(full, bare, informed, drift, (years.min(), years.max()), local, cap)
