"""What a history of unit prices expects of a contract's low bid."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from costcast.arrays import Floats
from costcast.errors import CostcastError
from costcast.formulas.schedules import Schedule, ScheduleRow
from costcast.unitprices.predictor import UnitPricePredictor
from costcast.unitprices.review.contracts import ContractBids
from costcast.unitprices.schedule_reader import ScheduleReader

_LEVELS = (0.1, 0.5, 0.9)
# With more of the low bid than this on lines that have no expected price, the total has no range.
_MOST_UNKNOWN = 0.25


class Expected(NamedTuple):
    """P10, P50 and P90: of each unit price (lines, 3), with NaN for none, and of the total."""

    prices: Floats
    total: tuple[float, ...] | None = None
    remark: str = ""


def expected_of(contract: ContractBids, reader: ScheduleReader | None) -> Expected:
    """What UNITPRICE and BIDTOTAL give for the low bid's lines, with the estimate as own prices.

    The model sees no bidder's price.
    """
    found = np.full((len(contract.lines), len(_LEVELS)), np.nan)
    if reader is None:
        return Expected(found)
    predictor = reader.predictor
    try:
        letting = predictor.letting(contract.day, _known_attributes(contract, predictor))
        schedule = reader.read(_schedule(contract, reader))
    except CostcastError as error:
        return Expected(found, remark=f"There is no expected range. {error}")
    prices = predictor.price(schedule.lines, letting)
    priced = np.array(schedule.numbers, np.intp) - 1
    found[priced] = np.column_stack([prices.unit_prices(level) for level in _LEVELS])
    amounts = np.delete(np.nan_to_num(contract.quantities * contract.prices[:, 0]), priced)
    share = np.abs(amounts).sum() / contract.low_bid
    said = f"Lines with no expected price make up {share:.1%} of the low bid"
    if share > _MOST_UNKNOWN:
        return Expected(found, remark=f"{said}, so the total has no expected range.")
    totals = prices.totals(_LEVELS) + amounts.sum()
    remark = f"{said}. The expected range counts them at the low bidder's prices."
    return Expected(found, tuple(totals.tolist()), remark if share >= 0.0005 else "")


def _schedule(contract: ContractBids, reader: ScheduleReader) -> Schedule:
    """The low bid's lines, each named as the tab prints it, with its unit in brackets."""
    rows = []
    for place in np.flatnonzero(~np.isnan(contract.prices[:, 0])).tolist():
        line = contract.lines[place]
        printed, code = (name + line.bracketed_unit for name in (contract.labels[place], line.item))
        name = code if not reader.knows(printed) and reader.knows(code) else printed
        rows.append(ScheduleRow(place + 1, name, line.quantity, line.own_price))
    return Schedule(tuple(rows))


def _known_attributes(contract: ContractBids, predictor: UnitPricePredictor) -> dict[str, object]:
    """A tab may have columns that the history lacks."""
    known = {}
    for name, value in contract.attributes.items():
        with suppress(CostcastError):
            predictor.letting(contract.day, {name: value})
            known[name] = value
    return known
