"""The formulas on project histories. Each row is checked alone, and all are priced in one go."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from costcast.bidratios.predictor import WITHIN, BidRatioPredictor
from costcast.dates import When
from costcast.errors import InputError, UnavailableError, quoted
from costcast.formulas.cells import Result, Table
from costcast.indices.outlook import MEDIAN_RANK, level_of
from costcast.names import plain
from costcast.projects.rows import Project
from costcast.subcosts.predictor import SubcostPredictor
from costcast.workspace.editions import Edition
from costcast.workspace.models import Model

Known = dict[str, Any]
# A bound under this share of the estimate was meant as a ratio.
_SMALLEST_BOUND = 0.01
# As quick as larger ones, whose working arrays would stay in the server's memory.
_BATCH = 128


class Job(NamedTuple):
    """A checked project, and what is asked of it: a percentile's rank, or bounds on its ratio."""

    edition: Edition
    model: Model
    project: Project
    rank: int = MEDIAN_RANK
    bounds: tuple[float | None, float | None] | None = None


# Answers jobs of one model.
Price = Callable[[list[Job]], list[Any]]


def lump_sum(item: str, cost: float, when: When, known: Known, rank: int, edition: Edition) -> Job:
    model = edition.histories.item(item)
    return Job(edition, model, model.predictor.project(cost, when.day, known), rank)


def building(name: str, size: float, when: When, known: Known, rank: int, edition: Edition) -> Job:
    model = edition.histories.buildings(name)
    return Job(edition, model, model.predictor.project(size, when.day, known), rank)


def letting(
    estimate: float, typed: str | None, when: When, known: Known, rank: int, edition: Edition
) -> Job:
    model, contract_type = edition.histories.bids(typed)
    predictor = model.predictor
    assert isinstance(predictor, BidRatioPredictor)
    if contract_type:
        if not (column := predictor.contract_type):
            raise UnavailableError(
                f"The history {model.full_name} has no contract types, so none is "
                f"{quoted(contract_type)}. Leave it blank, or import with --contract-type."
            )
        if any(plain(name) == plain(column) for name in known):
            raise InputError(f"{quoted(column)} is the contract type. Give it once.")
        known = known | {column: contract_type}
    return Job(edition, model, predictor.project(estimate, when.day, known), rank)


def bounded_letting(
    estimate: float,
    typed: str | None,
    when: When,
    at_most: float | None,
    at_least: float | None,
    known: Known,
    edition: Edition,
) -> Job:
    job = letting(estimate, typed, when, known, MEDIAN_RANK, edition)
    for name, bound in (("at_most", at_most), ("at_least", at_least or None)):
        if bound is not None and bound < _SMALLEST_BOUND * estimate:
            raise InputError(
                f"{name} is {quoted(bound)} against an estimate of {quoted(estimate)}. Give an "
                "amount of money in the estimate's unit, not a ratio."
            )
    if at_most is not None and at_least is not None and at_most < at_least:
        raise InputError(f"at_most, {quoted(at_most)}, is below at_least. Swap the two.")
    low, high = (None if bound is None else bound / estimate for bound in (at_least, at_most))
    return job._replace(bounds=WITHIN if low is None and high is None else (low, high))


def quantiles(jobs: list[Job]) -> list[float]:
    projects, levels = [job.project for job in jobs], [level_of(job.rank) for job in jobs]
    found: list[float] = jobs[0].model.predictor.quantiles(projects, levels).tolist()
    return found


def chances(jobs: list[Job]) -> list[float]:
    predictor = jobs[0].model.predictor
    assert isinstance(predictor, BidRatioPredictor)
    low, high = np.array([job.bounds for job in jobs], dtype=float).T
    found: list[float] = predictor.chance([job.project for job in jobs], low, high).tolist()
    return found


def splits(jobs: list[Job]) -> list[Table]:
    """For each building, a row for each trade and one for the total."""
    predictor = jobs[0].model.predictor
    assert isinstance(predictor, SubcostPredictor)
    shares = predictor.shares([job.project for job in jobs]).tolist()
    tables: list[Table] = []
    for total, own in zip(quantiles(jobs), shares, strict=True):
        tables.append([[name, total * s] for name, s in zip(predictor.costs, own, strict=True)])
        tables[-1].append(["Total", total])
    return tables


def price_in_place(calls: list[tuple[list[Any], Price]]) -> None:
    """Put each job's answer in its place among its call's cells, in batches of one model's."""
    waiting = defaultdict[tuple[Model, Price], list[tuple[list[Any], int]]](list)
    for cells, price in calls:
        for place, cell in enumerate(cells):
            if isinstance(cell, Job):
                waiting[cell.model, price].append((cells, place))
    for (_, price), places in waiting.items():
        for start in range(0, len(places), _BATCH):
            batch = places[start : start + _BATCH]
            answers = price([cells[place] for cells, place in batch])
            for (cells, place), answer in zip(batch, answers, strict=True):
                cells[place] = answer


def row_for_each(cells: list[Any]) -> Result:
    """Several buildings' tables as one: the trades across, and a failure filling its row."""
    headings = {tuple(row[0] for row in cell) for cell in cells if isinstance(cell, list)}
    if len(headings) > 1:
        return InputError("These histories have different trades. Use one formula for each.")
    names = headings.pop() if headings else ("Total",)
    rows = [[row[1] for row in c] if isinstance(c, list) else [c] * len(names) for c in cells]
    return [list(names), *rows]
