"""A workbook's total, taken apart into lines that add up to it on any edition."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from costcast.calendar.dates import When, read_date
from costcast.editions.edition import Edition
from costcast.errors import CostcastError
from costcast.formulas.arguments import default
from costcast.formulas.call import read_call, value_of
from costcast.formulas.declarations import FORMULAS
from costcast.formulas.risk_tables import PLAN_HEADINGS, read_plan
from costcast.formulas.signature import Formula
from costcast.indices.outlook import SCENARIOS
from costcast.names import plain
from costcast_templates.builder.book import EXEMPT, OWN_UNIT
from costcast_templates.issue.costs import MONEY, CostReader
from costcast_templates.issue.mark_ups import exempt_rows, rate_behind
from costcast_templates.issue.measures import Measure, MeasureReader
from costcast_templates.issue.totals import Total
from costcast_templates.xlsx.answers import MovedPins
from costcast_templates.xlsx.areas import Area, Place
from costcast_templates.xlsx.calculator import Calculator, Outcome
from costcast_templates.xlsx.syntax import parse

_DEEPEST, _MOST_RANGES, _FARTHEST_RATE = 30, 6, 3
# A cell within this factor of its one range's sum is that sum, rounded or marked up.
_LARGEST_MARKUP = 2


class Pricing(NamedTuple):
    """A line's call of a formula, with its arguments as read."""

    formula: Formula
    arguments: dict[str, Any]

    @property
    def timing(self) -> dict[str, Any]:
        """When it is spent or let. A base date belongs to its price."""
        names = {each.name for each in self.formula.arguments if each.kind == "date"}
        names = (names - {"base_date"}) | {"profile"}
        return {name: value for name, value in self.arguments.items() if name in names}

    def amount(self, edition: Edition, **changed: Any) -> float:
        return float(value_of(self.formula, self.arguments | changed | {"edition": edition}))


@dataclass
class EstimateLine:
    """Its amount is a weighted sum of cells, and of the lines of a plan that has no such cells.

    kind: "priced" by one of Costcast's formulas, "typed" in, the "risk" allowance, or another
        "formula" such as a mark-up.
    rank: the percentile of the plan's total, for the allowance.
    terms: a mark-up's rate and what it is of, or that a line is exempt from mark-ups.
    measure: the quantity and the unit price of a highway estimate's line.
    """

    name: str
    kind: str
    cells: dict[Place, float] = field(default_factory=dict)
    pricing: Pricing | None = None
    unlisted: list[tuple[Pricing, float]] = field(default_factory=list)
    trade: str = ""
    base_cost: float = 0
    rank: int | None = None
    terms: str = ""
    measure: Measure | None = None


class TotalReader:
    """`outcome` is the workbook on its own pin."""

    def __init__(self, calculator: Calculator, outcome: Outcome) -> None:
        self._calculator, self._book = calculator, calculator.book
        self._outcome, self._edition = outcome, outcome.edition
        self._sums = CostReader(calculator, outcome)
        self._measures = MeasureReader(calculator, outcome)
        self._in_row = defaultdict[tuple[str, int], list[Pricing]](list)
        self._plans: dict[Place, Pricing] = {}
        self._units = self._book.columns_headed("Unit", OWN_UNIT)
        self._rates = {
            place
            for start, translation in calculator.translations.items()
            if any(FORMULAS[name].is_rate for name in translation.calls)
            for place in calculator.filled(start)
        }
        for start, questions in sorted(outcome.calls_by_cell.items()):
            for name, arguments in questions:
                with suppress(CostcastError):
                    self._note_call(start, FORMULAS[name], arguments)

    def lines(self, total: Total) -> list[EstimateLine]:
        """Cells of one row make one line, as do a base cost and its escalation."""
        rows: dict[tuple[str, int], EstimateLine] = {}
        for start in total.places:
            for place, cells in self._parts(start, 0):
                line = rows.setdefault(place[:2], self._line(place))
                line.kind = "formula" if line.kind == "typed" and len(cells) > 1 else line.kind
                for cell, weight in cells.items():
                    line.cells[cell] = line.cells.get(cell, 0) + weight
        lines, exempt = list(rows.values()), exempt_rows(self._book)
        for line in lines:
            place = next(iter(line.cells))
            line.measure = self._measures.of(place)
            if line.kind == "formula":
                line.terms = rate_behind(self._calculator, place)
            elif place[:2] in exempt:
                line.terms = EXEMPT.lower()
            # The call may give only a factor, so the cost is taken from the line's amount.
            if line.pricing and "cost" in line.pricing.arguments:
                amount = self.amount(line, self._outcome)
                with suppress(CostcastError):
                    line.base_cost = amount / line.pricing.amount(self._edition, cost=1.0)
        if not any(line.kind == "priced" for line in lines):
            return [each for line in lines for each in self._with_plan_lines(line)]
        return lines

    def amount(self, line: EstimateLine, outcome: Outcome) -> float:
        """A cell that is not a number on that edition, such as an error, gives NaN."""
        values = ((outcome.at(cell, self._book), weight) for cell, weight in line.cells.items())
        amounts = [weight * v if isinstance(v, float) else math.nan for v, weight in values]
        with suppress(CostcastError):
            unlisted = [weight * each.amount(outcome.edition) for each, weight in line.unlisted]
            return math.fsum([*amounts, *unlisted])
        return math.nan

    def _note_call(self, start: Place, formula: Formula, arguments: list[Any]) -> None:
        if formula.name not in MONEY:
            return
        rows, width = read_call(formula, arguments, MovedPins(self._edition), self._book.date1904)
        for number, row in enumerate(rows):
            if not isinstance(row, dict) or row.get("scenario", SCENARIOS[0]) != SCENARIOS[0]:
                continue
            if "lines" in row or "plan" in row:
                self._plans.setdefault(start, Pricing(formula, row))
            elif not formula.is_total and self._is_listed(start, len(rows)):
                self._in_row[start.sheet, start.row + number // width].append(Pricing(formula, row))

    def _is_listed(self, start: Place, results: int) -> bool:
        """Whether each of a call's results has a cell, unlike one inside a SUM or a remark."""
        shown = self._outcome.at(start, self._book)
        is_remark = isinstance(shown, str) and bool(shown)
        return (results == 1 and not is_remark) or len(self._calculator.filled(start)) > 1

    def _line(self, place: Place) -> EstimateLine:
        own = self._calculator.translations.get(place)
        pricing = next(iter(self._in_row.get(place[:2], [])), None)
        if not pricing:
            name = self._label(place, "") or str(place)
            if plan := self._plan_behind(place):
                return EstimateLine(name, "risk", rank=plan.arguments.get("percentile"))
            if self._is_extension(place):
                return EstimateLine(name, "priced")
            return EstimateLine(name, "formula" if own else "typed")
        subject = str(pricing.arguments.get("trade") or pricing.arguments.get("item") or "")
        choices = {plain(each) for each in pricing.arguments.values() if isinstance(each, str)}
        name = self._label(place, subject, choices - {plain(subject)}) or subject or str(place)
        return EstimateLine(name, "priced", pricing=pricing, trade=self._trade(pricing))

    def _is_extension(self, place: Place) -> bool:
        """Whether the cell multiplies a quantity by a unit price, or is typed in its place."""
        if self._measures.of(place):
            return True
        own = self._calculator.translations.get(place)
        return bool(self._rates and own and "*" in own.text) and self._takes_rate(place, 0)

    def _takes_rate(self, place: Place, depth: int) -> bool:
        """From a formula for unit prices, by way of its own row and with no sum between."""
        own = self._calculator.translations.get(place)
        if place in self._rates or not own or depth > _FARTHEST_RATE:
            return place in self._rates
        return not any(name.startswith(("SUM", "SUBTOTAL")) for name in own.others) and any(
            area.first in self._rates
            or (area.first[:2] == place[:2] and self._takes_rate(area.first, depth + 1))
            for area in own.reads
        )

    def _plan_behind(self, place: Place, depth: int = 0) -> Pricing | None:
        """A total of a whole plan that the cell calls, or takes from a cell nearby."""
        if place in self._plans or depth > 1:
            return self._plans.get(place)
        own = self._calculator.translations.get(place)
        singles = (area.first for area in own.reads if area.shape == (1, 1)) if own else ()
        is_difference = own and ("-" in own.text or not any(c in own.text for c in "*/"))
        found = (self._plan_behind(each, depth + 1) for each in singles if is_difference)
        return next(filter(None, found), None)

    def _trade(self, pricing: Pricing) -> str:
        if not (typed := pricing.arguments.get("trade")):
            return ""
        trade = self._edition.catalogue.find_or_fixed(typed)
        return trade.label or trade.name

    def _label(self, place: Place, subject: str, choices: Collection[str] = ()) -> str:
        """The first words in its row, apart from its trade, unit, dates and other choices.

        Where the trade stands twice, the line is named after it.
        """
        columns = (n for n in range(1, place.column) if (place.sheet, n) not in self._units)
        cells = (self._outcome.at(place._replace(column=n), self._book) for n in columns)
        texts = [" ".join(cell.split()) for cell in cells if isinstance(cell, str)]
        trades = [number for number, text in enumerate(texts) if plain(text) == plain(subject)]
        if trades:
            del texts[trades[-1]]
        return next((t for t in texts if plain(t) not in choices and _is_wording(t)), "")

    def _parts(self, place: Place, depth: int) -> Iterator[tuple[Place, dict[Place, float]]]:
        """The cells that a cell adds up. Whatever they leave of it is a part of its own."""
        if not isinstance(value := self._outcome.at(place, self._book), float):
            return
        own = self._calculator.translations.get(place)
        # A building concept's total calls SUBCOSTS only to check that no trade is missing.
        is_own_work = own and (not own.calls or (own.calls == {"SUBCOSTS"} and "SUM" in own.others))
        may_be_sum = is_own_work and not self._is_extension(place)
        addends = self._addends(place, value) if may_be_sum and depth < _DEEPEST else []
        for each in addends:
            yield from self._parts(each, depth + 1)
        if not addends or not _is_same(self._sum(addends), value):
            yield place, {place: 1.0} | dict.fromkeys(addends, -1.0)

    def _addends(self, place: Place, value: float) -> list[Place]:
        """Found by their sum, so that guards such as IF and IFERROR do not matter."""
        own = self._calculator.translations[place]
        ranges = [self._numbers(area, own.is_subtotal) for area in dict.fromkeys(own.reads)]
        ranges = [cells for cells in ranges if cells]
        sizes = range(len(ranges), 0, -1) if len(ranges) <= _MOST_RANGES else [len(ranges)]
        choices = [
            sorted({cell for cells in some for cell in cells})
            for size in sizes
            for some in combinations(ranges, size)
        ]
        if own.others & {"SUMIF", "SUMIFS"}:
            choices.insert(0, sorted(self._sums.addends(parse(own.text), 0) or ()))
        if exact := next((c for c in choices if c and _is_same(self._sum(c), value)), None):
            return exact
        is_in_line = place[:2] in self._in_row or (self._plan_behind(place) and "-" in own.text)
        if "*" in own.text:
            # A marked-up sum holds the largest amount that the cell reads, and none of its factors.
            singles = (cells for cells in ranges if len(cells) == 1)
            factors = {cells[0] for cells in singles if abs(self._sum(cells)) < abs(value) / 100}
            largest = set(max(ranges, key=self._sum, default=()))
            choices = [c for c in choices if factors.isdisjoint(c) and largest.issubset(c)]
        near = (
            c for c in choices if 1 / _LARGEST_MARKUP < self._sum(c) / (value or math.inf) <= 1.01
        )
        return [] if is_in_line else next(near, [])

    def _numbers(self, area: Area, skips_subtotals: bool) -> list[Place]:
        formulas = self._calculator.translations
        return [
            cell
            for cell in self._book.used(area).places()
            if isinstance(self._outcome.at(cell, self._book), float)
            if not (skips_subtotals and cell in formulas and formulas[cell].is_subtotal)
        ]

    def _sum(self, cells: list[Place]) -> float:
        values = (self._outcome.at(cell, self._book) for cell in cells)
        return math.fsum(each for each in values if isinstance(each, float))

    def _with_plan_lines(self, line: EstimateLine) -> Iterator[EstimateLine]:
        """A total that is one call on a plan is that plan's lines at P50, and their allowance."""
        place = next(iter(line.cells))
        if plan := self._plans.get(place):
            for name, pricing in self._plan_lines(place, plan):
                line.unlisted.append((pricing, -1))
                trade = self._trade(pricing)
                cost = pricing.arguments["cost"]
                yield EstimateLine(
                    name or trade, "priced", {}, pricing, [(pricing, 1)], trade, cost
                )
            line.name = "Risk allowance"
        yield line

    def _plan_lines(self, place: Place, plan: Pricing) -> Iterator[tuple[str, Pricing]]:
        escalate, given = FORMULAS["ESCALATE"], plan.arguments
        usual = {each.name: default(each) for each in escalate.arguments if not each.required}
        usual |= {n: given[n] for n in ("basis", "profile") if isinstance(given.get(n), str)}
        if "plan" in given:
            cells = {row.number: row.cells for row in given["plan"].rows(PLAN_HEADINGS)}
            lines = read_plan(given["plan"], self._edition)[1]
        else:
            lines = given["lines"]
            cells = {
                n: {"Name": self._name_in_range(place, n, each.cost, each.trade)}
                for n, each in lines.items()
            }
        for number, (cost, trade, base_date, start_date, end_date) in lines.items():
            own: dict[str, str | float | When | None] = {
                "cost": cost,
                "trade": trade,
                "base_date": base_date,
                "target_date": start_date,
                "end_date": end_date,
            }
            if profile := cells[number].get("Profile"):
                own["profile"] = profile.strip().lower()
            yield str(cells[number].get("Name", "")), Pricing(escalate, usual | own)

    def _name_in_range(self, place: Place, number: int, cost: float, trade: str) -> str:
        """From the row of the range that holds that cost in that place."""
        reads = self._calculator.translations[place].reads
        cells = (area.first._replace(row=area.top + number - 1) for area in reads)
        found = (cell for cell in cells if self._outcome.at(cell, self._book) == cost)
        return next((self._label(cell, trade) for cell in found), "")


def _is_wording(text: str) -> bool:
    with suppress(CostcastError):
        read_date(text)
        return False
    return sum(map(str.isalpha, text)) > 1


def _is_same(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-12, abs_tol=1e-4)
