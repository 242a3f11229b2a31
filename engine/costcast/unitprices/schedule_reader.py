"""Turning a typed schedule into the lines that a model prices.

The formulas, the pages and the bid review all read their schedules here, so that they agree.
"""

import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from costcast.errors import CostcastError, InputError, quoted
from costcast.formulas.plan_tables import is_total_label
from costcast.formulas.schedules import Schedule, ScheduleRow
from costcast.item_names import lump_sum_name, measured_name, printed_limits
from costcast.names import plain
from costcast.phrases import some_of
from costcast.unitprices.predictor import UnitPricePredictor
from costcast.unitprices.schedule import Line

# Only on a line with at least this quantity can an amount be told from a unit price.
_LARGE_QUANTITY = 50
_LINES_CHECKED = 9
_NAME_AND_UNIT = re.compile(r"(.*\S)( *\([^()\d]+\))")


class ScheduleLines(NamedTuple):
    """A schedule as one history reads it, without its headings. Rows are numbered from 1.

    lines: those that can be priced. numbers: the row of each.
    problems: by row, why each of the other rows cannot be priced.
    places: by row, the line's place in `lines`.
    rows_with: the rows that have each item and quantity.
    """

    lines: tuple[Line, ...]
    numbers: tuple[int, ...]
    problems: dict[int, CostcastError]
    places: dict[int, int]
    rows_with: dict[tuple[str, float | None], list[int]]

    def first_of_like_rows(self, rows: list[int]) -> int:
        """Rows with one item and quantity can stand for each other only if priced alike."""
        if len({self.lines[self.places[row]] for row in rows if row in self.places}) > 1:
            raise InputError(
                f"Lines {some_of(list(map(str, rows)))} all have this item and quantity, and their "
                "own prices differ. Use one formula over the schedule's ranges, which gives each "
                "row its own result."
            )
        return rows[0]


def names_dataset(item: str, dataset: str) -> bool:
    """Whether an item starts with a data set's name, as in `michigan/Clearing`."""
    name, slash, _ = item.partition("/")
    return bool(slash) and plain(name) == dataset


class ScheduleReader:
    """Many cells name one schedule, so `read` and `item_name` keep their latest results."""

    def __init__(self, predictor: UnitPricePredictor, dataset: str = "") -> None:
        self.predictor, self._dataset = predictor, dataset
        self.item_name = lru_cache(maxsize=20_000)(self._item_name)
        self.read = lru_cache(maxsize=32)(self._read)

    def knows(self, typed: str) -> bool:
        """An item that is bid in several units is known, though it needs its unit."""
        try:
            return self.predictor.catalogue.match(self.item_name(typed)) is not None
        except InputError:
            return True

    def line(self, typed: str, quantity: float, own_price: float | None) -> Line:
        return Line(self.item_name(typed), quantity, own_price, limits=printed_limits(typed))

    def _item_name(self, typed: str) -> str:
        """An item as typed, without its data set and any cap or structure number."""
        name = typed.partition("/")[2].strip() if names_dataset(typed, self._dataset) else typed
        catalogue = self.predictor.catalogue
        head, unit = parts.groups() if (parts := _NAME_AND_UNIT.fullmatch(name)) else (name, "")
        lump_sums = [lump_sum_name(name), lump_sum_name(head) + unit]
        measured = [measured_name(name)]
        if catalogue.reads_free_wording:
            measured.append(measured_name(head) + unit)
        with suppress(InputError):
            if catalogue.has_wording(name):
                return name
            for each in lump_sums:
                if catalogue.has_wording(each) and catalogue.find(each).is_lump_sum:
                    return each
            for each in filter(catalogue.has_wording, measured):
                return each
            if (found := catalogue.match(name)) is not None:
                return lump_sums[-1] if found.is_lump_sum else measured[-1]
        return name

    def _read(self, schedule: Schedule) -> ScheduleLines:
        lines, problems, rows_with = dict[int, Line](), {}, defaultdict(list)
        for row in schedule.rows:
            if row.may_be_heading and not self.knows(row.item):
                continue
            line = self.line(row.item, row.quantity or 0, row.own_price)
            if problem := row.problem or self._subtotal_error(row) or self.predictor.problem(line):
                problems[row.number] = problem
            else:
                lines[row.number] = line
            rows_with[row.item, row.quantity].append(row.number)
        self._refuse_amounts(list(lines.values()))
        # The typed wording has priority, since it alone tells two structures' lines apart.
        for (typed, quantity), rows in list(rows_with.items()):
            rows_with.setdefault((self.item_name(typed), quantity), rows[:1])
        places = {number: place for place, number in enumerate(lines)}
        return ScheduleLines(tuple(lines.values()), tuple(lines), problems, places, rows_with)

    def _subtotal_error(self, row: ScheduleRow) -> CostcastError | None:
        if row.own_price and is_total_label(row.item) and not self.knows(row.item):
            return InputError(
                f"{quoted(row.item)} reads as a subtotal, and would be counted twice. Clear its "
                "quantity if it is one, or else rename it."
            )
        return None

    def _refuse_amounts(self, lines: list[Line]) -> None:
        """The lines with the largest quantities show whether own prices are extended amounts."""
        large = [line for line in lines if line.has_own_price and line.quantity >= _LARGE_QUANTITY]
        are_amounts, predictor = [], self.predictor
        for line in sorted(large, key=lambda each: -each.quantity)[:_LINES_CHECKED]:
            if item := predictor.catalogue.match(line.item):
                ratio = (line.own_price or 0) / predictor.past.average(item.item).price
                are_amounts.append(ratio > max(line.quantity / 5, 10))
        if sum(are_amounts) >= max(2, len(are_amounts) / 2):
            raise InputError(
                "own_prices holds amounts, to judge by the history's prices. Give the column of "
                "prices for one unit."
            )
