"""A workbook's total: the cell that is named for it, or else each cost priced once."""

import math
from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from costcast import remedies
from costcast.errors import InputError, Remedy, UnavailableError, quoted
from costcast.formulas.cells import is_blank
from costcast.formulas.declarations import FORMULAS
from costcast.phrases import counted, some_of
from costcast_templates.builder.book import TOTAL_NAME
from costcast_templates.issue.costs import MONEY, CostReader, Priced
from costcast_templates.xlsx.areas import Area, Place
from costcast_templates.xlsx.calculator import Calculator, Outcome
from costcast_templates.xlsx.workbook import ErrorValue, SavedWorkbook

REMEDY = f"Name the total's cell {TOTAL_NAME}."
_NAME_THE_TOTAL = Remedy(f"{REMEDY} Or give it with --cell.", REMEDY)


class Total(NamedTuple):
    """`words` says what is added up."""

    words: str
    places: list[Place]

    def amount(self, book: SavedWorkbook, outcome: Outcome) -> float:
        amounts = []
        for place in self.places:
            if place in outcome.unknown:
                raise UnavailableError(
                    f"{place} cannot be worked out here: {outcome.unknown[place]}. Choose a cell "
                    "ahead of that as the total.",
                    remedies.PINNED_COPY,
                )
            value = outcome.at(place, book)
            if isinstance(value, ErrorValue):
                pin = outcome.edition.pin
                reason = [*outcome.failures, "Fix the cells that it reads."][0]
                raise UnavailableError(f"{place} is {value} on edition {pin}. {reason}")
            if isinstance(value, float):
                amounts.append(value)
            elif len(self.places) == 1:
                held = "nothing" if is_blank(value) else quoted(value)
                raise InputError(f"{place} holds {held}, not a total.", _NAME_THE_TOTAL)
        return math.fsum(amounts)


def named_total(book: SavedWorkbook, cell: str | None = None) -> Total | None:
    if not cell and not book.name(TOTAL_NAME):
        return None
    typed = (cell or TOTAL_NAME).strip().removeprefix("=")
    name = book.name(typed)
    alone = Area.of(next(iter(book.sheets)), typed) if len(book.sheets) == 1 else None
    area = book.area(name.text if name else typed) or alone
    if not area or area.shape != (1, 1):
        meant = f"{typed}, which is ={name.text}," if name else quoted(typed)
        raise InputError(
            f"{meant} is not one cell of {book.path}.",
            Remedy(f'Give its sheet too, as in --cell "{next(iter(book.sheets))}!B13".', REMEDY),
        )
    return Total(f"{name.name} ({area.first})" if name else str(area.first), [area.first])


def inferred_total(calculator: Calculator, outcome: Outcome) -> Total:
    """One of the workbook's own cells if it can be, since Costcast then adds nothing up itself."""
    book = calculator.book
    chosen = _each_cost_once(list(CostReader(calculator, outcome).priced()))
    places = sorted(place for each in chosen for place in each.places)
    if rates := _unit_prices(calculator, outcome, chosen):
        if cell := _own_sum(calculator, outcome, sorted(places + rates)):
            return Total(labelled(book, outcome, cell), [cell])
        raise InputError(f"No cell of {book.path} adds up all its priced lines.", _NAME_THE_TOTAL)
    if not places:
        raise InputError(f"{book.path} has no one total to follow.", _NAME_THE_TOTAL)
    if cell := places[0] if len(places) == 1 else _own_sum(calculator, outcome, places):
        return Total(labelled(book, outcome, cell), [cell])
    cells = some_of(list(map(str, places)), 3)
    # Figures in different places may be parts of one job, or options of which one will be built.
    used = list(dict.fromkeys(each.function for each in chosen))
    if (
        len({(place.sheet, place.column) for place in places}) > 1
        or (len(used) > 1 and any(FORMULAS[name].lines for name in used))
        or calculator.dependents.readers(places) & set(places)
    ):
        raise InputError(
            f"No cell of {book.path} adds up {cells}, which may price the same work.",
            _NAME_THE_TOTAL,
        )
    return Total(
        f"the sum of {counted(len(places), 'cell')} with {' or '.join(used)} ({cells})", places
    )


def _unit_prices(calculator: Calculator, outcome: Outcome, chosen: list[Priced]) -> list[Place]:
    """The cells with unit prices, unless a formula gives the total of their schedule."""
    if any(FORMULAS[each.function].arguments[0].kind == "schedule" for each in chosen):
        return []
    return [
        place
        for start, translation in calculator.translations.items()
        if any(FORMULAS[name].is_rate for name in translation.calls)
        for place in calculator.filled(start)
        if isinstance(outcome.at(place, calculator.book), float)
    ]


def labelled(book: SavedWorkbook, outcome: Outcome, place: Place) -> str:
    """A cell, with the first words in its row."""
    label = book.label(place, outcome.values) or "Total"
    return str(place) + f" ({label})" * (label != "Total")


def _each_cost_once(priced: list[Priced]) -> list[Priced]:
    """From one column, if any prices every cost. Empty if the formulas cannot be told apart."""
    costs = set[Hashable]().union(*(each.costs for each in priced))
    columns = defaultdict[tuple[str, int], list[Priced]](list)
    for each in priced:
        if each.places:
            columns[each.places[0].sheet, each.places[0].column].append(each)
    sheets = list(dict.fromkeys(sheet for sheet, _ in columns))
    # Of several versions of a figure, with none at P50, the leftmost is taken.
    groups = [columns[key] for key in sorted(columns, key=lambda k: (sheets.index(k[0]), k[1]))]
    covers = [_without_overlap(group) for group in groups]
    covers.sort(key=lambda cover: _preference(cover[0]))
    covers.append(_without_overlap([each for group in groups for each in group]))
    return next((c for c in covers if sum(len(each.costs) for each in c) == len(costs)), [])


def _without_overlap(priced: list[Priced]) -> list[Priced]:
    chosen, covered = [], set[Hashable]()
    for each in sorted(priced, key=_preference):
        if covered.isdisjoint(each.costs):
            chosen.append(each)
            covered |= each.costs
    return chosen


def _preference(each: Priced) -> tuple[int, ...]:
    formula = FORMULAS[each.function]
    rank = not formula.is_total, list(FORMULAS).index(each.function)
    return not each.is_plain, formula.gives_table, -len(each.costs), *rank, not each.is_median


def _own_sum(calculator: Calculator, outcome: Outcome, places: list[Place]) -> Place | None:
    """The least of the cells that take in all of these, and come to their sum or more."""
    book = calculator.book
    amounts = [value for place in places if isinstance(value := outcome.at(place, book), float)]
    least = math.fsum(amounts) - 0.005
    firsts = {(place.sheet, place.column): place for place in reversed(places)}
    lasts = {(place.sheet, place.column): place for place in places}
    readers = [calculator.dependents.readers([end]) for end in {*firsts.values(), *lasts.values()}]
    sums = [
        (value, place)
        for place in set.intersection(*readers)
        if isinstance(value := outcome.at(place, book), float) and value >= least
        if calculator.translations[place].calls.isdisjoint(MONEY)
    ]
    return min(sums)[1] if sums else None
