"""Fitting the ratio of low bid to estimate to an owner's past lettings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from costcast.arrays import Array
from costcast.bidratios.paper.stages import TwoStages
from costcast.bidratios.predictor import WITHIN, BidRatioPredictor, Competition
from costcast.errors import InputError, quoted
from costcast.methods import Method, Progress, check_method
from costcast.projects import columns
from costcast.projects.backtest import LEARNT_ROWS
from costcast.projects.fit import fields_of, fit_projects
from costcast.projects.history import FEWEST, History, Roles, read_history
from costcast.projects.learner import Subject
from costcast.projects.model import ProjectModel
from costcast.projects.models.candidates import default_candidates
from costcast.projects.models.evaluators import Linear
from costcast.projects.models.missing_attributes import ridge
from costcast.projects.predictor import Predictor
from costcast.projects.report import YearRecord

# The estimate has already priced the project's attributes, so a model has little left to learn.
BID_RATIO = Subject("median ratio", persistence=0, drift=0.03**2, is_ratio=True, rule_projects=60)


def fit_bid_ratio(
    history: pd.DataFrame,
    *,
    estimate: str,
    low_bid: str,
    date: str,
    contract_type: str | None = None,
    bidders: str | None = None,
    attributes: Sequence[str] | None = None,
    index: pd.DataFrame | None = None,
    method: Method = "default",
    progress: Progress | None = None,
) -> ProjectModel[BidRatioPredictor]:
    """Learn low bid / estimate from past lettings. See `fit_lump_sum` for the shared arguments.

    contract_type: a column of categories, which is always an attribute.
    bidders: a column with the number of bidders. It serves what-ifs, and no accuracy figure.
    """
    check_method(method)
    if contract_type:
        columns.require(history, [contract_type])
        history = history.astype({contract_type: "category"})
        if attributes is not None:
            attributes = list(dict.fromkeys([contract_type, *attributes]))
    roles = Roles((low_bid,), estimate, date, attributes, True, bidders, outlier_factor=5)
    past = read_history(history, roles, index)
    paper = TwoStages.of(past, contract_type) if method == "paper" else None
    learner = paper.candidates if paper else default_candidates
    base, report = fit_projects(past, BID_RATIO, learner, paper.study if paper else None, progress)
    parts, competition = fields_of(base), None
    if bidders:
        counts = columns.amounts(history[bidders])[past.places]
        counts[counts < 1] = np.nan
        competition = _competition(past, base, counts, bidders)
        parts["attributes"] += (columns.number_attribute(bidders, counts),)
        parts["archive"] = base.archive.with_attribute(counts.tolist())
    predictor = BidRatioPredictor(
        **parts, contract_type=contract_type, bidders=bidders, competition=competition
    )
    return ProjectModel.of(predictor, report.model_copy(update={"record": _record(past)}), history)


def _competition(past: History, base: Predictor, counts: Array, name: str) -> Competition:
    """Regress the log ratio on log bidders, after partialling the attributes out of both."""
    given = np.flatnonzero(~np.isnan(counts))[-LEARNT_ROWS:]
    if len(given) < FEWEST:
        raise InputError(
            f"{quoted(name)} is filled in for {len(given)} lettings, and a what-if needs {FEWEST}. "
            "Fill in more, or leave that column out."
        )
    dense = base.archive.places[given].astype(float)
    ratios = past.target[given, 0] - base.forecaster.bare.trend(past.rows.year[given])
    both = np.column_stack([np.log(counts[given]), ratios])
    inputs, outputs = dense - dense.mean(axis=0), both - both.mean(axis=0)
    weights = ridge(inputs, outputs)
    unexpected_bidders, residuals = (outputs - inputs @ weights).T
    slope = unexpected_bidders @ residuals / (unexpected_bidders @ unexpected_bidders + 1)
    narrowing = (np.std(residuals - slope * unexpected_bidders) + 1e-9) / (np.std(residuals) + 1e-9)
    intercept = both.mean(axis=0) - dense.mean(axis=0) @ weights
    return Competition(Linear(weights[:, :1], intercept[:1]), float(slope), float(narrowing))


def _record(past: History) -> tuple[YearRecord, ...]:
    years, ratios = past.rows.year.astype(int), np.round(past.value / past.size, 12)
    low, high = WITHIN
    return tuple(
        YearRecord(
            year=year,
            contracts=len(own),
            median_ratio=np.median(own),
            under=np.mean(own < low),
            within=np.mean((own >= low) & (own <= high)),
            over=np.mean(own > high),
        )
        for year, own in ((year, ratios[years == year]) for year in np.unique(years).tolist())
    )
