"""Fitting unit prices to a history of bids."""

from itertools import pairwise

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from costcast.methods import LONG_RUN_RATE, Progress
from costcast.names import plain
from costcast.projects.columns import read_index
from costcast.projects.parallel import run_each
from costcast.projects.price_level import SteadyRate
from costcast.projects.storage import as_bytes
from costcast.unitprices.backtest import concatenated, examples_of, fold_forecasts, plan_backtest
from costcast.unitprices.calibration import calibrate
from costcast.unitprices.history import OPTIONAL, REQUIRED, BidHistory, read_bids
from costcast.unitprices.learner import Learner
from costcast.unitprices.model import UnitPriceModel
from costcast.unitprices.past_bids import Numbers, PastBids
from costcast.unitprices.predictor import UnitPricePredictor
from costcast.unitprices.scores import report
from costcast.unitprices.train import train

# The back-test's networks train for this part of the steps, which slightly understates accuracy.
_FOLD_EFFORT = 0.4


def fit_unit_prices(
    bids: pd.DataFrame,
    index: pd.DataFrame | None = None,
    *,
    long_run_rate: float = LONG_RUN_RATE,
    progress: Progress | None = None,
) -> UnitPriceModel:
    """Learn the low bidder's unit prices from past bids, one row for each bidder on each line.

    bids: columns contract, letting_date, item, unit, quantity, bidder_rank (1 is the low bid) and
        unit_price, in the money of the day. Optional columns are line, description, bidder and
        own_price, which is the agency's estimate. Other columns are the contract's attributes, and
        must be known before the letting. Put those for its place first.
    index: columns period and value, covering the history and every date to be priced.
    long_run_rate: the yearly growth of prices past the history, where there is no index.
    progress: called with the steps done and their total.
    """
    steady = SteadyRate.long_run(long_run_rate)
    history = read_bids(bids, steady if index is None else read_index(index))
    cuts, folds, in_time = plan_backtest(history)
    last = len(history.contracts)
    # With one thread, sums are added in the same order however many cores the machine has.
    with threadpool_limits(1):
        learner = Learner(history, folds[0])
        blocks = [(learner, first, end) for first, end in pairwise(cuts)]
        examples = concatenated(run_each(examples_of, blocks, progress, after=len(folds)))
        fits = [(examples, end, 1 if end == last else _FOLD_EFFORT) for end in folds]
        *tested, corrections = run_each(train, fits, progress, before=len(blocks))
        trials = fold_forecasts(learner, examples, folds, tested)
        del examples, fits
        predictor = UnitPricePredictor(
            (str(history.contracts.days[0]), str(history.contracts.days[-1])),
            history.attributes,
            history.index,
            tuple(learner.vocabulary),
            learner.snapshot(last),
            corrections,
            calibrate(*trials[:2]),
            _past_bids(history),
        )
        scored = report(history, trials, cuts, folds, in_time)
    others = {plain(str(name)) for name in (*bids.columns, *REQUIRED, *OPTIONAL)}
    attributes = {plain(attribute.name) for attribute in history.attributes}
    return UnitPriceModel(predictor, scored, frozenset(others - attributes))


def _past_bids(history: BidHistory) -> PastBids:
    contracts, lines = history.contracts, np.argsort(history.item, kind="stable")
    written = zip(contracts.names, map(str, contracts.days), contracts.values, strict=True)
    columns = history.contract, history.variant, history.quantity, history.price
    contract, variant, quantity, price = (Numbers.of(column[lines]) for column in columns)
    starts = np.append(0, np.cumsum(np.bincount(history.item))).astype(np.int32)
    return PastBids(
        as_bytes(list(written)), contracts.years, starts, contract, variant, quantity, price
    )
