"""The rows of a plan and of a risk register, as the lines and risks of a simulation."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import Any

from costcast.calendar.dates import When
from costcast.editions.edition import Edition
from costcast.errors import InputError, about, quoted
from costcast.escalation.curves import Curve
from costcast.escalation.plans import CarriedLine
from costcast.escalation.risk import Range, RangedLine, Risk
from costcast.escalation.spending import Profile, even
from costcast.formulas.arguments import read_name, read_number
from costcast.formulas.cells import Lines, PlanRow
from costcast.formulas.escalation import carried_line, curve_of, read_profile
from costcast.formulas.plan_tables import HeadedRange, Heading, TableRow, is_total_label, sums_lines
from costcast.indices.outlook import SCENARIOS
from costcast.limits import FORECAST_YEARS, RISK_LINES, RISKS, LimitError
from costcast.names import plain

_NAMES = ("description", "item", "line", "element")
_COSTS = ("base cost", "amount", "most likely", "likely", "estimate", "impact", "cost impact")
_TRADES = ("price index", "index", "division")
_STARTS = ("start date", "spending starts", "starts", "from", "date")
_RANGE = (
    Heading("Low", others=("p10", "low cost", "range p10")),
    Heading("High", others=("p90", "high cost", "range p90")),
)
# A plain "P80" would as often head a column of results.
_FURTHER_PERCENTILE = re.compile(r"range p([1-9]\d?)\b(?![.,]\d)")
_OTHER_TIME_UNIT = re.compile(r"\b(?:days|weeks|wks|quarters|years)\b")
# It takes the place of a line's Cost, and the line's range is scaled with it.
SIMULATED_AMOUNT = "Simulated amount"
PLAN_HEADINGS = (
    Heading("Cost", True, _COSTS),
    Heading("Trade", True, _TRADES),
    Heading("Base date", True, ("price date", "base")),
    Heading("Start", True, _STARTS),
    Heading("End", others=("end date", "spending ends", "ends", "finish", "finish date", "to")),
    Heading("Name", others=_NAMES),
    *_RANGE,
    Heading("Profile", others=("spending profile",)),
    Heading(SIMULATED_AMOUNT),
)
_RISK_HEADINGS = (
    Heading("Name", True, ("risk", "event", *_NAMES)),
    Heading("Chance", True, ("probability", "likelihood")),
    Heading("Cost", others=_COSTS),
    *_RANGE,
    Heading("Trade", others=_TRADES),
    Heading("Base date", others=("price date",)),
    Heading("Start", others=_STARTS),
    Heading("Delay months", others=("months of delay", "delay in months")),
)
# A bound below this share of its cost was meant as a percentage or a factor.
_SMALLEST_BOUND = 0.01


def read_plan(table: HeadedRange, edition: Edition) -> tuple[list[RangedLine], Lines]:
    """The lines, and the same as they were given, by their rows. Subtotals are left out."""
    further = _further_percentiles(table)
    rows, lines, given = list(table.rows([*PLAN_HEADINGS, *further.values()])), [], {}
    _check_count(sum("Cost" in row.cells for row in rows), RISK_LINES, "lines")
    amounts = [_amount(row) if _is_line(row) else None for row in rows]
    for place, row in enumerate(rows):
        with _about_row(row):
            if not _is_line(row):
                _check_skipped(row, place, amounts)
            elif not (
                is_total_label(row.cells.get("Name")) and sums_lines(amounts[place], place, amounts)
            ):
                given[row.number] = own = _plan_row(row)
                profile = row.read("Profile", _profile) or even
                line = carried_line(*own[1:], edition, profile)
                name = row.read("Name", _name) or f"{own.trade} (row {row.number})"
                cost = _range(row, own.cost)
                ranged = RangedLine(name, line, cost, _points(row, cost, further))
                lines.append(_with_simulated_amount(row, ranged))
    return lines, given


def _with_simulated_amount(row: TableRow, line: RangedLine) -> RangedLine:
    amount, cost = row.read(SIMULATED_AMOUNT, read_number), line.cost.middle
    if amount is None or amount == cost:
        return line
    if amount * cost <= 0:
        raise InputError(
            f"Its {SIMULATED_AMOUNT} is {quoted(amount)} for a Cost of {quoted(cost)}. Give one of "
            "the same sign, or leave it blank."
        )
    points = tuple((percent, each * amount / cost) for percent, each in line.points)
    return line._replace(cost=Range(*(each * amount / cost for each in line.cost)), points=points)


def _further_percentiles(table: HeadedRange) -> dict[int, Heading]:
    """The plan's columns such as Range P70, by their percents."""
    found = (_FURTHER_PERCENTILE.match(plain(each)) for each in table.headings)
    percents = {int(each[1]) for each in found if each} - {10, 50, 90}
    return {percent: Heading(f"Range P{percent}") for percent in percents}


def _points(
    row: TableRow, cost: Range, further: dict[int, Heading]
) -> tuple[tuple[int, float], ...]:
    amounts = ((percent, row.read(each.name, read_number)) for percent, each in further.items())
    if not (given := [(percent, amount) for percent, amount in amounts if amount is not None]):
        return ()
    points = tuple(sorted([*zip((10, 50, 90), cost, strict=True), *given]))
    for (percent, amount), (higher, more) in pairwise(points):
        if more < amount:
            raise InputError(
                f"Its P{higher} is {quoted(more)}, which is below its P{percent} of "
                f"{quoted(amount)}. Give amounts of money that rise with their percentiles."
            )
    return points


def _is_line(row: TableRow) -> bool:
    """A base date alone does not make a line, since it is often filled down a whole column."""
    has_dates = "Start" in row.cells or "End" in row.cells
    has_work = has_dates or ("Trade" in row.cells and not _is_labelled_total(row))
    return has_work and "Cost" in row.cells and not _repeats_headings(row)


def _is_labelled_total(row: TableRow) -> bool:
    return is_total_label(row.cells.get("Name")) or is_total_label(row.cells.get("Trade"))


def _repeats_headings(row: TableRow) -> bool:
    """As at the top of each section. No line lacks digits in both its cost and its start."""
    cells = (row.cells.get("Cost"), row.cells.get("Start"))
    return all(isinstance(cell, str) and not re.search(r"\d", cell) for cell in cells)


def _amount(row: TableRow) -> float:
    return cost if isinstance(cost := row.cells["Cost"], int | float) else 0


def _check_skipped(row: TableRow, place: int, amounts: Sequence[float | None]) -> None:
    cost = row.cells.get("Cost")
    if cost is None and row.cells.keys() & {"Low", "High"} and "Start" in row.cells:
        raise InputError("It has a range and no Cost. Give the cost that you expect.")
    if not (_is_labelled_total(row) or sums_lines(cost, place, amounts)):
        row.read("Cost", read_number)
        raise InputError(
            f"It has a cost of {quoted(cost)} and no trade or dates, and is not the sum of the "
            "lines next to it. Give it a trade and dates, or put Total in its name to skip it."
        )


def _plan_row(row: TableRow) -> PlanRow:
    return PlanRow(
        row.require("Cost", read_number),
        row.require("Trade", read_name),
        row.require("Base date", row.read_date),
        row.require("Start", row.read_date),
        row.read("End", row.read_date),
    )


def read_risks(table: HeadedRange, given: Lines, edition: Edition) -> list[Risk]:
    rows, risks = [row for row in table.rows(_RISK_HEADINGS) if row.cells.keys() - {"Name"}], []
    _check_count(len(rows), RISKS, "risks")
    if not edition.manifest.keeps_early_rules and not any("Delay months" in r.cells for r in rows):
        _refuse_other_delays(table)
    defaults = _PlanDefaults(given.values(), edition)
    for row in rows:
        if "Chance" in row.cells or not is_total_label(row.cells.get("Name")):
            with _about_row(row):
                risks.append(_risk(row, defaults))
    return risks


def _refuse_other_delays(table: HeadedRange) -> None:
    """Delays in weeks or days would be left out unseen, like any column that is not read."""
    for heading in table.headings:
        if "delay" in plain(heading) and _OTHER_TIME_UNIT.search(plain(heading)):
            raise InputError(
                f"{quoted(heading)} is not read. Give delays in months, headed Delay months."
            )


def _risk(row: TableRow, defaults: "_PlanDefaults") -> Risk:
    low, high = row.read("Low", read_number), row.read("High", read_number)
    cost, months = row.read("Cost", read_number), row.read("Delay months", _months)
    if cost is None and low is not None and high is not None:
        cost = (low + high) / 2
    if cost is None and months is None:
        raise InputError("It has no Cost and no Delay months. Give either, or both.")
    start = row.read("Start", row.read_date)
    carried = defaults.carried(row, start) if cost or high else ()
    name = row.read("Name", _name) or f"Risk in row {row.number}"
    chance = row.require("Chance", _chance)
    return Risk(name, chance, _range(row, cost or 0), carried, months or 0, start)


class _PlanDefaults:
    """A plan as a whole, which supplies whatever a risk does not state about its prices."""

    def __init__(self, lines: Collection[PlanRow], edition: Edition) -> None:
        find = edition.catalogue.find_or_fixed
        lines = [line for line in lines if not find(line.trade).is_fixed] or lines
        self._lines, self._edition = lines, edition
        self._first = min((line.start_date for line in lines), key=lambda when: when.start)
        self._last = max((line.end_date or line.start_date for line in lines), key=lambda w: w.end)
        self._shares = cache(self._shares_by_base)

    def carried(self, row: TableRow, start: When | None) -> tuple[tuple[CarriedLine, float], ...]:
        """The lines whose prices a risk's cost follows. With none, it follows the plan itself."""
        trade, base = row.read("Trade", read_name), row.read("Base date", row.read_date)
        if not (trade or base or start):
            return ()
        shares = self._shares(trade, base)
        dates = (start, None) if start else (self._first, self._last)
        spending = {curve: curve.spending(*dates) for curve in dict.fromkeys(c for c, _ in shares)}
        return tuple(
            (CarriedLine(curve, column, spending[curve]), share)
            for (curve, column), share in shares.items()
        )

    def _shares_by_base(
        self, trade: str | None, base: When | None
    ) -> dict[tuple[Curve, int], float]:
        """The plan's shares of cost by curve and base column, with any given trade or base date."""
        sizes = [abs(line.cost) or 1e-9 for line in self._lines]
        shares, total = defaultdict[tuple[Curve, int], float](float), math.fsum(sizes)
        for line, size in zip(self._lines, sizes, strict=True):
            curve = _curve(trade or line.trade, self._edition)
            shares[curve, curve.column(base or line.base_date)] += size / total
        return shares


def _range(row: TableRow, cost: float) -> Range:
    """A side that is left blank has no spread."""
    low, high = (row.read(name, read_number) for name in ("Low", "High"))
    found = Range(cost if low is None else low, cost, cost if high is None else high)
    is_share = any(0 < abs(each) < min(_SMALLEST_BOUND * abs(cost), 2) for each in found)
    if is_share or not found.low <= cost <= found.high:
        raise InputError(
            f"Low, Cost and High are {', '.join(map(quoted, found))}. Give Low and High as amounts "
            "of money, with the cost between them: the P10 and the P90 in base prices."
        )
    return found


def _chance(cell: Any) -> float:
    if isinstance(cell, str) and (found := re.fullmatch(r"(\d+(?:[.,]\d+)?) ?%", cell.strip())):
        cell = float(found[1].replace(",", ".")) / 100
    if not 0 <= (chance := read_number(cell)) <= 1:
        raise InputError(f"{quoted(cell)} is no chance from 0 to 1. Write 0.3 or 30%.")
    return chance


def _months(cell: Any) -> float:
    if not 0 <= (months := read_number(cell)) <= 12 * FORECAST_YEARS:
        raise InputError(
            f"{quoted(cell)} is no delay. Give months from 0 to {12 * FORECAST_YEARS}."
        )
    return months


def _name(cell: Any) -> str:
    return cell if isinstance(cell, str) else quoted(cell)


def _profile(cell: Any) -> Profile:
    return read_profile([read_name(cell)])


def _curve(trade: str, edition: Edition) -> Curve:
    return curve_of(trade, SCENARIOS[0], "nominal", edition)


def _check_count(count: int, limit: int, noun: str) -> None:
    if count > limit:
        raise LimitError(f"It has {count:,} {noun}, and the limit is {limit:,}. Combine some.")


@contextmanager
def _about_row(row: TableRow) -> Iterator[None]:
    name = row.cells.get("Name")
    with about(f"Row {row.number}" + (f" ({quoted(name)})" if isinstance(name, str) else "")):
        yield
