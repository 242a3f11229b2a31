"""The formulas on project histories. Each row is checked alone, and all are priced together."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from costcast.editions.edition import Edition
from costcast.editions.histories import Model
from costcast.errors import InputError
from costcast.formulas.cells import Result
from costcast.indices.outlook import MEDIAN_RANK, level_of
from costcast.projects.rows import Project

# What is known of a project, by the names of attributes.
Known = dict[str, Any]
# A larger batch is hardly quicker, and its working arrays would stay in the server's memory.
_BATCH = 512


class Job(NamedTuple):
    """A checked project and a percentile's rank.

    bounds: the ratios between which BIDCHANCE counts, or the limits on a lump sum's price.
    """

    edition: Edition
    model: Model
    project: Project
    rank: int = MEDIAN_RANK
    bounds: tuple[float | None, float | None] | None = None


# A function that answers several jobs, all of one model.
Price = Callable[[list[Job]], list[Any]]


def levels(jobs: list[Job]) -> list[float]:
    return [level_of(job.rank) for job in jobs]


def quantiles(jobs: list[Job]) -> list[float]:
    projects = [job.project for job in jobs]
    found: list[float] = jobs[0].model.predictor.quantiles(projects, levels(jobs)).tolist()
    return found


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
    """Several projects' tables as one: each is a row, and a failure fills its row."""
    headings = {tuple(row[0] for row in cell) for cell in cells if isinstance(cell, list)}
    if len(headings) > 1:
        return InputError("These histories have different trades. Use one formula for each.")
    names = headings.pop() if headings else ("Total",)
    rows = [[row[1] for row in c] if isinstance(c, list) else [c] * len(names) for c in cells]
    return [list(names), *rows]
