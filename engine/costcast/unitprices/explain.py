"""The steps, the warnings and the past bids behind a unit price."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from costcast.arrays import Array
from costcast.errors import quoted
from costcast.phrases import counted
from costcast.projects.predictor import Driver, Working
from costcast.projects.price_level import distant_date_warning
from costcast.projects.rows import year_of
from costcast.unitprices.catalogue import PayItem
from costcast.unitprices.curves import Fact
from costcast.unitprices.past_bids import PastBid
from costcast.unitprices.predictor import UnitPricePredictor
from costcast.unitprices.schedule import Letting, Line
from costcast.unitprices.similar_contracts import GENERAL_KERNELS, attribute_terms

MODEL = "item curves + neural networks"
_FEW_CONTRACTS, FAR_FACTOR, _QUANTITY_FACTOR = 3, 5, 2


def working(
    predictor: UnitPricePredictor, line: Line, letting: Letting, schedule: Sequence[Line] = ()
) -> Working:
    """How the P50 of `predictor.unit_price` comes about: `baseline` times every driver's factor.

    `rate` and `baseline` are both the item's weighted average, which `rule` names, or the own price
    of an item with no history. The drivers, of which those that do not apply are left out:

    - Market level: from the dates of the average's bids to the history's last date.
    - Typical line: from an average that large lines dominate to the median at the item's usual
      quantity, using all bidders and similar items.
    - Quantity, Letting date (the index and the season), each attribute by name, Rest of the
      schedule, Own price: the change in P50 as the model is given each in turn.

    `warnings` are by attribute name, or by "item", "quantity", "letting_date" or "own_price".
    """
    lines, place = predictor.placed(line, schedule)
    prices = predictor.price(lines, letting)
    p50, item, line = prices.unit_price(place), prices.items[place], lines[place]
    if line.limits:
        free = (*lines[:place], line._replace(limits=None), *lines[place + 1 :])
        found = working(predictor, free[place], letting, free if schedule else ())
        drivers = (*found.drivers, Driver("Printed limit", p50 / found.p50))
        return replace(found, drivers=drivers, p50=p50)
    if item is None:
        own = line.own_price or p50
        record = Driver("Record of own prices", p50 / own)
        warnings = _line_warnings(predictor, line, math.nan)
        return Working(MODEL, "own price", own, own, (record,), p50, warnings)
    average = predictor.past.average(item.item)
    moved = average.price / float(predictor.price_level(np.array([average.year]))[0])
    steps = [("Market level", moved), *_steps(predictor, item, lines, place, letting)]
    warnings = _line_warnings(predictor, line, steps[-1][1]) | letting_warnings(predictor, letting)
    if line.has_own_price:
        steps.append(("Own price", p50))
    names, values = zip(*steps, strict=True)
    factors = np.array(values) / [average.price, *values[:-1]]
    span = "two-year" if average.is_recent else "all-time"
    rule = f"{span} weighted average of {counted(average.contracts, 'contract')}"
    drivers = tuple(map(Driver, names, factors.tolist()))
    return Working(MODEL, rule, average.price, average.price, drivers, p50, warnings)


def _steps(
    predictor: UnitPricePredictor,
    item: PayItem,
    lines: tuple[Line, ...],
    place: int,
    letting: Letting,
) -> list[tuple[str, float]]:
    """The P50 without an own price, as the model is given one input after another."""
    line, blank = lines[place]._replace(own_price=None), (None,) * len(letting.values)
    last, usual = Letting(date.fromisoformat(predictor.dates[1]), blank), line
    if not item.is_lump_sum:
        centre = float(predictor.knowledge.curves.items[item.item, Fact.CENTRE])
        usual = line._replace(quantity=math.exp(centre))
    asked = [("Typical line", usual, last)]
    if not item.is_lump_sum:
        asked.append(("Quantity", line, last))
    asked.append(("Letting date", line, Letting(letting.day, blank)))
    for count, (attribute, value) in enumerate(
        zip(predictor.attributes, letting.values, strict=True), 1
    ):
        if value is not None:
            given = Letting(letting.day, letting.values[:count] + blank[count:])
            asked.append((attribute.name, line, given))
    steps = [(name, predictor.unit_price(each, given)) for name, each, given in asked]
    if len(lines) > 1:
        others = predictor.price((*lines[:place], line, *lines[place + 1 :]), letting)
        steps.append(("Rest of the schedule", others.unit_price(place)))
    return steps


def line_warnings(
    predictor: UnitPricePredictor, lines: tuple[Line, ...], letting: Letting
) -> list[dict[str, str]]:
    """The warnings on each line of a schedule, with no regard to the other lines' own prices."""
    modelled = [math.nan] * len(lines)
    if any(line.has_own_price for line in lines):
        without_own = [line._replace(own_price=None) for line in lines]
        modelled = predictor.price(without_own, letting).unit_prices().tolist()
    return [_line_warnings(predictor, *pair) for pair in zip(lines, modelled, strict=True)]


def _line_warnings(predictor: UnitPricePredictor, line: Line, modelled: float) -> dict[str, str]:
    """By field, where the history says little. `modelled` is the P50 without the own price."""
    found = {}
    if (item := predictor.catalogue.match(line.item, line.unit, line.description)) is None:
        return {"item": "The history lacks this item, so its own price is the only source."}
    if item.contracts < _FEW_CONTRACTS:
        found["item"] = (
            f"The item was in only {counted(item.contracts, 'contract')}, so its price borrows "
            "from similar items."
        )
    elif item.description and predictor.catalogue.split(line.item)[2]:
        found["item"] = (
            "The history has this code only with other descriptions, such as "
            f"{quoted(item.description)}."
        )
    least, most = usual_quantities(predictor, item)
    if not least <= line.quantity <= most:
        found["quantity"] = f"{line.quantity:,.10g} " + (
            "is not 1, and the item is a lump sum."
            if least == most
            else "is far outside the item's past quantities, which run from "
            f"{least * _QUANTITY_FACTOR:,.10g} to {most / _QUANTITY_FACTOR:,.10g}."
        )
    own = line.own_price or math.nan
    if abs(math.log(own / modelled)) > math.log(FAR_FACTOR):
        found["own_price"] = (
            f"The own price, {own:,.2f}, is far from the history's {modelled:,.2f}. Check its unit."
        )
    return found


def usual_quantities(predictor: UnitPricePredictor, item: PayItem) -> tuple[float, float]:
    """The least and the most that get no warning.

    A lump sum's is 1, unless the agency mostly bids it in fractions or in dollars.
    """
    quantities = predictor.past.quantity[predictor.past.lines(item.item)]
    if item.is_lump_sum and 2 * np.count_nonzero(quantities == 1) > len(quantities):
        return 1, 1
    return float(quantities.min()) / _QUANTITY_FACTOR, float(quantities.max()) * _QUANTITY_FACTOR


def letting_warnings(predictor: UnitPricePredictor, letting: Letting) -> dict[str, str]:
    """By field, where the date or an attribute is far from the history's."""
    found = {}
    if warning := distant_date_warning(letting.day, predictor.dates):
        found["letting_date"] = warning
    for place, attribute in enumerate(predictor.attributes):
        value = letting.values[place]
        # A list of known categories, such as "Denver, El Paso", needs no warning.
        terms = attribute_terms(attribute, value)
        is_known = isinstance(value, str) and all((place, t) in predictor.vocabulary for t in terms)
        if not is_known and (warning := attribute.warning(value)):
            found[attribute.name] = warning
    return found


def past_bids(
    predictor: UnitPricePredictor, item: PayItem, day: date | None = None
) -> list[PastBid]:
    """The low bids on an item, oldest first, adjusted to `day` or else to the history's last."""
    lines = predictor.past.lines(item.item)
    return _records(predictor, lines, day, [None] * len(lines))


def comparables(
    predictor: UnitPricePredictor,
    line: Line,
    letting: Letting,
    count: int,
    schedule: Sequence[Line] = (),
) -> list[PastBid]:
    """The low bids on the item's most similar past lines, best first.

    Similarity goes by quantity, age, description, attributes and any schedule's kind of work.
    """
    lines, place = predictor.placed(line, schedule)
    prices, past = predictor.price(lines, letting), predictor.past
    prices.unit_price(place)  # This raises the line's error, if it has one.
    if (item := prices.items[place]) is None:
        return []
    priced = [lines[each] for each in prices.priced]
    kernels = predictor.describe(priced, letting, len(priced) > 1).likeness
    rows, evidence = past.lines(item.item), predictor.knowledge.evidence
    contract, alike = past.contract[rows], np.zeros(len(past.years))
    given = [np.sqrt(kernels[0] / evidence.recency[0])] * (len(priced) > 1)
    pairs = zip(kernels[GENERAL_KERNELS:], letting.values, strict=False)
    given += [each / evidence.recency[0] for each, value in pairs if value is not None]
    alike[-len(evidence.ages) :] = np.mean(given, axis=0).clip(0, 1) if given else 1
    ages = past.years[-1] - past.years[contract]
    similarity = (0.3 + 0.7 * alike[contract]) * 0.5 ** (ages / 4)
    similarity /= 1 + np.log(past.quantity[rows] / line.quantity) ** 2
    similarity *= np.where(past.variant[rows] == item.variant, 1, 0.3)
    best = np.argsort(-similarity, kind="stable")[:count]
    return _records(predictor, rows[best], letting.day, similarity[best].tolist())


def _records(
    predictor: UnitPricePredictor,
    lines: Array,
    day: date | None,
    similarities: Sequence[float | None],
) -> list[PastBid]:
    past, descriptions = predictor.past, predictor.catalogue.texts.descriptions
    contract, price = past.contract[lines], past.prices(lines)
    level = predictor.price_level(np.array([year_of(day)])) if day else 1
    adjusted = price * level / predictor.price_level(past.years[contract])
    names = [attribute.name for attribute in predictor.attributes]
    contracts = {}
    for place in np.unique(contract).tolist():
        name, let, values = past.contracts[place]
        contracts[place] = name, let, dict(zip(names, values, strict=True))
    columns = contract, past.variant[lines], past.quantity[lines], price, adjusted
    rows = zip(*(column.tolist() for column in columns), similarities, strict=True)
    return [
        PastBid(*contracts[place], descriptions[variant], *rest) for place, variant, *rest in rows
    ]
