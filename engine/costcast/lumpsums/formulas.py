"""LSPRICE, and what EXPLAIN and COMPARABLES add for its schedule and its limits."""

import math
import re

import numpy as np

from costcast.calendar.dates import When
from costcast.editions.edition import Edition
from costcast.editions.histories import Model
from costcast.errors import InputError, UnavailableError, about, quoted
from costcast.formulas import projects
from costcast.formulas.arguments import percentile_label
from costcast.formulas.cells import Table
from costcast.formulas.explain import projects as tables
from costcast.formulas.projects import Job, Known
from costcast.formulas.schedules import Schedule
from costcast.imports.histories.headings import item_name
from costcast.item_names import printed_limits, without_limits
from costcast.lumpsums.kind import LUMP_SUMS
from costcast.lumpsums.pay_items import checked_quantity
from costcast.lumpsums.predictor import LumpSumPredictor, ScheduledProject, used_schedule
from costcast.names import plain
from costcast.phrases import shortened
from costcast.projects.rows import Project
from costcast.unitprices.kind import UNIT_PRICES

_UNKNOWN_SHOWN = 20
# What may stand before an item's name in a schedule: its data set, and its code.
_PREFIX = re.compile(r"^(?:[^/\s]+/)?(?:\S*\d\S*\W+)?")


def lump_sum(
    item: str,
    construction_cost: float,
    price_date: When,
    attribute_values: Known,
    percentile: int,
    edition: Edition,
    schedule: Schedule | None,
    cap: float | None,
) -> Job:
    model = edition.histories.find(LUMP_SUMS.key, without_limits(item))
    limits = printed_limits(item)
    project = model.predictor.project(construction_cost, price_date.day, attribute_values)
    if schedule and schedule.rows:
        project = _with_schedule(edition, model, project, schedule)
        if not (limits or edition.manifest.keeps_early_rules):
            limits = _limits_in_schedule(model, schedule)
    if cap is not None and cap <= 1:
        raise InputError(
            f"cap: {quoted(cap)} is not an amount above 1. Give the most that may be bid, in money "
            "and not as a percentage, or leave it blank."
        )
    least, most = limits or (0, math.inf)
    return Job(edition, model, project, percentile, (least, cap or most))


def _with_schedule(edition: Edition, model: Model, project: Project, schedule: Schedule) -> Project:
    if not isinstance(predictor := model.predictor, LumpSumPredictor):
        raise UnavailableError(
            f"This edition's model of {model.full_name} is from an earlier release, and cannot "
            "use a schedule. Refresh and use the new edition, or leave items and quantities blank."
        )
    datasets = {each.dataset.name for each in edition.histories.of_kind(UNIT_PRICES.key)}
    quantities: dict[str, float] = {}
    for row in schedule.rows:
        # UNITPRICE may need its data set before an item's name, and the range is the same here.
        prefix, _, rest = row.item.partition("/")
        name = rest if rest and plain(prefix) in datasets else row.item
        if row.may_be_heading and not predictor.is_measured(name):
            continue
        with about(f"Line {row.number}"):
            if row.problem:
                raise row.problem.with_traceback(None)
            quantity = checked_quantity(name, row.quantity)
        is_capped = "$" in name and not edition.manifest.keeps_early_rules
        if not (is_capped and predictor.scheduled and predictor.scheduled.items.is_lump_sum(name)):
            quantities[name] = quantities.get(name, 0) + quantity
    return predictor.with_schedule(project, quantities)


def _limits_in_schedule(model: Model, schedule: Schedule) -> tuple[float, float] | None:
    """The limits that the item's own line prints, unless it has several lines that differ."""
    found = {
        printed_limits(row.item)
        for row in schedule.rows
        if "$" in row.item
        if item_name(_PREFIX.sub("", without_limits(row.item))) == item_name(model.item)
    }
    return found.pop() if len(found) == 1 else None


def prices(jobs: list[Job]) -> list[float]:
    """The limits are applied outside the model, so they hold for every edition."""
    least, most = np.array([job.bounds for job in jobs]).T
    found: list[float] = np.clip(projects.quantiles(jobs), least, most).tolist()
    return found


def explain(job: Job) -> Table:
    return tables.working(job, [*_result_rows(job), *_cap_and_schedule_rows(job)])


def comparables(job: Job) -> Table:
    """A last column says so if a schedule was given and could not be compared."""
    heads, *rows = table = tables.comparables(job)
    predictor = job.model.predictor
    if isinstance(job.project, ScheduledProject):
        assert isinstance(predictor, LumpSumPredictor)
        if not predictor.compares_schedule(job.project):
            return [[*heads, "Schedule (not used)"], *([*row, ""] for row in rows)]
    return table


def _result_rows(job: Job) -> Table:
    assert job.bounds
    assert LUMP_SUMS.rate
    (least, most), unlimited = job.bounds, tables.range_rows(job)
    limits: Table = [["Minimum", least, "As printed in the item's name"]] if least else []
    if most and most < math.inf:
        limits.append(["Cap", most, "As given, or as printed in the item's name"])
    if not limits:
        return unlimited
    (factor, (_, price, _), *_), (result,) = unlimited, prices([job])
    return [
        factor,
        ["Before the cap", price, f"P50 * Range factor, the {percentile_label(job.rank)}"],
        *limits,
        ["Result", result, "That price, held within the limits"],
        [LUMP_SUMS.rate.heading, 100 * result / job.project.size, "Result over Size"],
    ]


def _cap_and_schedule_rows(job: Job) -> Table:
    predictor, table = job.model.predictor, Table()
    if not isinstance(predictor, LumpSumPredictor):
        return table
    if predictor.usual_cap:
        note = "Many past bids sit on a cap, so P50 is held to this percentage of Size"
        table.append(["Usual cap, %", 100 * predictor.usual_cap, note])
    if (model := predictor.scheduled) and (schedule := used_schedule(job.project)):
        known = len(schedule.items) - len(schedule.unknown)
        tested = f"Median % error on {model.rows_tested:,} unseen projects, with their schedules"
        table += [
            ["Pay items known", known, f"Of {len(schedule.items):,} in the schedule"],
            ["Error with a schedule", model.median_error, tested],
            ["Coverage with a schedule", model.coverage, "Share of those between P10 and P90"],
        ]
        for name in schedule.unknown[:_UNKNOWN_SHOWN]:
            near = model.items.nearest(name)
            hint = f"Did you mean {quoted(near)}?" if near else ""
            table.append(["Not in the history", shortened(name), hint])
    return table
