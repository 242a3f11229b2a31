"""Fitting a lump-sum item's price to past projects."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from costcast.lumpsums.model import LumpSumModel, schedule_column, schedules_in
from costcast.lumpsums.paper.pipeline import paper_candidates
from costcast.lumpsums.paper.study import paper_study
from costcast.lumpsums.pay_items import Listing
from costcast.lumpsums.predictor import LumpSumPredictor, ScheduleModel
from costcast.lumpsums.schedule_backtest import Schedules
from costcast.methods import LONG_RUN_RATE, Method, Progress, check_method
from costcast.projects.fit import fields_of, fit_blocks, fit_projects, from_blocks
from costcast.projects.history import FEWEST, History, Roles, read_history
from costcast.projects.learner import Subject
from costcast.projects.model import ProjectModel
from costcast.projects.models.candidates import default_candidates
from costcast.projects.predictor import Predictor
from costcast.projects.report import ProjectReport

LUMP_SUM = Subject("percentage", persistence=1, drift=0.1**2, may_be_capped=True)


def fit_lump_sum(
    history: pd.DataFrame,
    *,
    price: str,
    size: str,
    date: str,
    attributes: Sequence[str] | None = None,
    index: pd.DataFrame | None = None,
    long_run_rate: float = LONG_RUN_RATE,
    method: Method = "default",
    progress: Progress | None = None,
    listings: Iterable[Listing] = (),
) -> ProjectModel[LumpSumPredictor]:
    """Learn an item's price from past projects, one a row, named by the table's index.

    A column of mappings from pay item to quantity, or None, holds each project's schedule.

    price, size: columns in the money of each project's day. Size is the cost before lump sums.
    attributes: the columns known before pricing; by default all the others.
    index: columns period and value, covering the history and every date to be priced.
    long_run_rate: the yearly growth of prices, where there is no index.
    progress: called with the fits done and their total.
    listings: (code, description, is_lump_sum) for the schedules' pay items, so that either name
        finds an item. The schedules' lump sums are then passed over.
    """
    check_method(method)
    column, table = schedule_column(history), history
    if column is not None:
        table = history.drop(columns=column)
        attributes = attributes and [name for name in attributes if name != column]
    roles = Roles((price,), size, date, attributes, True, long_run_rate=long_run_rate)
    past, scheduled = read_history(table, roles, index), None
    if method == "paper":
        subject = replace(LUMP_SUM, may_be_capped=False)
        base, report = fit_projects(past, subject, paper_candidates, paper_study, progress)
    elif column is None:
        base, report = fit_projects(past, LUMP_SUM, default_candidates, None, progress)
    else:
        schedules = Schedules(past, schedules_in(history[column]), map(Listing._make, listings))
        base, scheduled, report = _fit_both(past, schedules, progress)
    predictor = LumpSumPredictor(**fields_of(base), scheduled=scheduled)
    return LumpSumModel.of(predictor, _with_cap(report, predictor), history)


def _fit_both(
    past: History, schedules: Schedules, progress: Progress | None
) -> tuple[Predictor, ScheduleModel | None, ProjectReport]:
    """The models that read no schedule come first, and the others build on them."""
    stages = 2 if schedules.count >= FEWEST else 1

    def stage(number: int) -> Progress | None:
        return progress and (lambda done, total: progress(number * total + done, stages * total))

    in_time, fits = fit_blocks(past, LUMP_SUM, default_candidates, stage(0))
    base, report = from_blocks(past, LUMP_SUM, in_time, fits, None)
    if stages == 1:
        return base, None, schedules.add_to_report(report, None)
    scheduled, accuracy = schedules.fit(LUMP_SUM, in_time, fits, stage(1))
    return base, scheduled, schedules.add_to_report(report, accuracy)


def _with_cap(report: ProjectReport, predictor: LumpSumPredictor) -> ProjectReport:
    if predictor.usual_cap is None:
        return report
    note = (
        f"Many recent bids sit on a cap, and few lie above it. P50 is held to "
        f"{predictor.usual_cap:.2%} of the size, and higher percentiles to the bids at the cap."
    )
    return report.model_copy(update={"notes": (*report.notes, note)})
