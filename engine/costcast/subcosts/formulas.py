"""SUBCOSTS, and its rows in EXPLAIN."""

from typing import cast

import numpy as np

from costcast.calendar.dates import When
from costcast.editions.edition import Edition
from costcast.formulas.cells import Table
from costcast.formulas.explain.projects import range_rows, working
from costcast.formulas.projects import Job, Known, levels
from costcast.subcosts.kind import SUBCOSTS
from costcast.subcosts.predictor import SubcostPredictor


def building(
    history: str,
    size: float,
    price_date: When,
    attribute_values: Known,
    percentile: int,
    edition: Edition,
) -> Job:
    model = edition.histories.find(SUBCOSTS.key, history)
    project = model.predictor.project(size, price_date.day, attribute_values)
    return Job(edition, model, project, percentile)


def splits(jobs: list[Job]) -> list[Table]:
    """For each building, a row for each trade and one for the total."""
    predictor = jobs[0].model.predictor
    assert isinstance(predictor, SubcostPredictor)
    totals, shares = predictor.split([job.project for job in jobs], levels(jobs))
    names, costs = (*predictor.costs, "Total"), np.column_stack([totals[:, None] * shares, totals])
    return [list(map(list, zip(names, row, strict=True))) for row in costs.tolist()]


def explain_split(job: Job) -> Table:
    *trades, (_, total) = cast(list[tuple[str, float]], splits([job])[0])
    shares: Table = [[f"Share: {name}", cost / total, ""] for name, cost in trades]
    return working(job, range_rows(job) + shares)
