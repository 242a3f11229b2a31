"""UNITPRICE and BIDTOTAL."""

from collections import defaultdict
from functools import lru_cache
from typing import Any, cast

from costcast import remedies
from costcast.calendar.dates import When
from costcast.editions.edition import Edition
from costcast.errors import InputError, UnavailableError, quoted
from costcast.formulas.projects import Job, Known
from costcast.formulas.schedules import Schedule
from costcast.indices.outlook import level_of
from costcast.unitprices.kind import UNIT_PRICES
from costcast.unitprices.published import AskedLines, PublishedUnitPrices
from costcast.unitprices.schedule import NO_LINES, Letting, Line, Prices


def line(
    item: str,
    quantity: float,
    letting_date: When,
    attribute_values: Known,
    percentile: int,
    schedule: Schedule | None,
    own_prices: float | None,
    edition: Edition,
    row_number: int | None = None,
) -> Job:
    """`own_prices` is the line's own price where there is no schedule to hold it.

    `row_number` is the line's row in the schedule, where one formula prices all of its rows.
    """
    model = history_for(edition, item, schedule)
    asked = model.schedules.line(item, quantity, own_prices)
    lines: tuple[Line, ...] = (asked,)
    place = 0
    if schedule:
        contract = model.contract(schedule)
        rows = contract.rows_with.get((item, quantity)) or contract.rows_with.get(asked[:2], [0])
        if edition.manifest.keeps_early_rules:
            row = rows[0]
        else:
            row = row_number or contract.first_of_like_rows(rows)
        if row in contract.problems:
            raise contract.problems[row].with_traceback(None)
        lines, place = contract.lines, contract.places.get(row, -1)
        if place < 0 or asked.limits not in (None, lines[place].limits):
            lines, place = model.predictor.placed(asked, lines)
    if problem := model.predictor.problem(lines[place]):
        raise problem
    question = AskedLines(lines, place, model.letting(letting_date.day, attribute_values))
    return Job(edition, model, cast(Any, question), percentile)


def whole_bid(
    schedule: Schedule,
    letting_date: When,
    attribute_values: Known,
    percentile: int,
    own_prices: None,
    edition: Edition,
) -> Job:
    """Every line must have a price, since a total without one would be too low."""
    model = history_for(edition, "", schedule)
    lines, numbers, problems, *_ = model.contract(schedule)
    for number, problem in problems.items():
        item = next(model.item_name(row.item) for row in schedule.rows if row.number == number)
        is_named = not item or quoted(item) in problem.cause
        raise problem.within(f"Line {number}" if is_named else f"Line {number}, {quoted(item)}")
    if not lines:
        raise InputError(NO_LINES)
    question = AskedLines(lines, None, model.letting(letting_date.day, attribute_values), numbers)
    return Job(edition, model, cast(Any, question), percentile)


def parts_of(job: Job) -> tuple[PublishedUnitPrices, AskedLines]:
    return cast(PublishedUnitPrices, job.model), cast(AskedLines, job.project)


def answers(jobs: list[Job]) -> list[float]:
    """Lines that stand alone are priced together. The predictor keeps each schedule's prices."""
    predictor = parts_of(jobs[0])[0].predictor
    questions, levels = [parts_of(job)[1] for job in jobs], [level_of(job.rank) for job in jobs]
    found, alone = [0.0] * len(jobs), defaultdict[Letting, list[int]](list)
    # Finding a schedule in the predictor's cache reads all its lines, so that is done once here.
    priced: dict[tuple[int, Letting], Prices] = {}
    for at, (lines, place, letting, _) in enumerate(questions):
        if place is not None and len(lines) == 1:
            alone[letting].append(at)
            continue
        if (key := (id(lines), letting)) not in priced:
            priced[key] = predictor.price(lines, letting)
        prices, level = priced[key], levels[at]
        found[at] = prices.total(level) if place is None else prices.unit_price(place, level)
    for letting, places in alone.items():
        prices = predictor.price_each([questions[at].lines[0] for at in places], letting)
        for at, price in zip(places, prices.unit_prices([levels[p] for p in places]), strict=True):
            found[at] = float(price)
    return found


def history_for(edition: Edition, item: str, schedule: Schedule | None) -> PublishedUnitPrices:
    """The data set that an item names, or else the only one that knows most of the items."""
    models = cast(list[PublishedUnitPrices], edition.histories.of_kind(UNIT_PRICES.key))
    if not models:
        raise UnavailableError(
            "This edition has no history of unit prices.", remedies.import_history(UNIT_PRICES.key)
        )
    if len(models) == 1:
        return models[0]
    listed = _items(schedule) if schedule else ()
    for items in ((item,), listed):
        named = [model for model in models if model.is_named_in_any(items)]
        if len(named) > 1:
            raise InputError("The schedule's items name more than one data set. Name only one.")
        if named:
            return named[0]
    fitted = [model for model in models if model.dataset.fits] or models[:1]
    knowing = [model for model in fitted if model.knows_most(listed or (item,))] or fitted
    if len(knowing) > 1:
        first = item or next(iter(listed), "")
        choices = " or ".join(quoted(f"{model.dataset.name}/{first}") for model in knowing)
        raise InputError(f"There is more than one history of unit prices. Write {choices}.")
    return knowing[0]


@lru_cache(maxsize=32)
def _items(schedule: Schedule) -> tuple[str, ...]:
    return tuple(row.item for row in schedule.rows if not row.may_be_heading)
