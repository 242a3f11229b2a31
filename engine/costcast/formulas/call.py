"""Calling a formula on values or ranges. Every interface comes through here."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from os import PathLike
from pkgutil import resolve_name
from typing import Any, NamedTuple

from costcast.editions.pins import Pins
from costcast.errors import CostcastError, InputError, UnavailableError, about, quoted
from costcast.formulas.arguments import read_cell, read_name
from costcast.formulas.cells import BLANK, CellRange, PlanRow, Result, Table
from costcast.formulas.declarations import EXPLAIN, FORMULAS
from costcast.formulas.projects import Job, Price, price_in_place, row_for_each
from costcast.formulas.ranges import CallArguments, Row
from costcast.formulas.risk_tables import read_plan
from costcast.formulas.signature import Formula
from costcast.names import suggestion

# A formula's name and its arguments.
Asked = tuple[str, Sequence[Any]]
_CALLS_AT_ONCE = 1000
_function: Callable[[str], Callable[..., Any]] = cache(resolve_name)


class _PendingCall(NamedTuple):
    """A call's cells, row by row. A project's cell holds its `Job` until `price` answers it."""

    cells: list[Any]
    width: int = 1
    price: Price | None = None
    gives_tables: bool = False

    def result(self) -> Result:
        cells, width, _, gives_tables = self
        if len(cells) == 1:
            only: Result = cells[0]
            return only
        if gives_tables:
            return row_for_each(cells)
        return [cells[start : start + width] for start in range(0, len(cells), width)]


def calc(
    formula: str, /, *arguments: Any, workspace: str | PathLike[str] | None = None, **named: Any
) -> Result:
    """A formula's value, as a cell would get it: `calc("ESCALATE", 1e6, "Concrete", ...)`.

    A list, array or series is a range, and gives a list of rows in which a failed row holds its
    `CostcastError`. Any other failure is raised.
    """
    result = evaluate(formula, in_order(formula, arguments, named), Pins(workspace))
    if isinstance(result, CostcastError):
        raise result
    return result


def declared(name: str) -> Formula:
    formula = FORMULAS.get(name.strip().removeprefix("=").upper())
    if formula is None:
        raise UnavailableError(
            f"No formula is named {quoted(name)}.{suggestion(name, FORMULAS)} "
            f"The formulas are {', '.join(FORMULAS)}."
        )
    return formula


def in_order(name: str, arguments: Sequence[Any], named: dict[str, Any]) -> list[Any]:
    """Put arguments given by name in their places. EXPLAIN takes its formula's names."""
    formula = declared(name)
    if not formula.compute and named and arguments:
        return [arguments[0], *in_order(read_name(arguments[0]), arguments[1:], named)]
    open_names = [argument.name for argument in formula.arguments[len(arguments) :]]
    if unknown := [key for key in named if key not in open_names]:
        raise InputError(
            f"{formula.name} has no argument {quoted(unknown[0])} left to fill."
            f"{suggestion(unknown[0], open_names)} It takes {formula.signature}."
        )
    return [*arguments, *map(named.get, open_names)]


def evaluate(name: str, arguments: Sequence[Any], pins: Pins, date1904: bool = False) -> Result:
    """A formula's value, or its failure. In a range, each row fails alone."""
    return _evaluate_batch([(name, arguments)], pins, date1904)[0]


def evaluate_each(calls: Iterable[Asked], pins: Pins, date1904: bool) -> Iterator[Result]:
    """The same for many calls, whose projects are priced as quickly as the rows of one range."""
    waiting = iter(calls)
    while some := list(islice(waiting, _CALLS_AT_ONCE)):
        yield from _evaluate_batch(some, pins, date1904)


def _evaluate_batch(calls: list[Asked], pins: Pins, date1904: bool) -> list[Result]:
    pending = [_start(name, arguments, pins, date1904) for name, arguments in calls]
    price_in_place([(each.cells, each.price) for each in pending if each.price])
    return [each.result() for each in pending]


def _start(name: str, arguments: Sequence[Any], pins: Pins, date1904: bool) -> _PendingCall:
    try:
        formula = declared(name)
        if not formula.compute:
            return _PendingCall([_about_formula(formula, arguments, pins, date1904)])
        rows, width = read_call(formula, arguments, pins, date1904)
        price = _function(formula.price) if formula.price else None
        return _PendingCall(
            _result_of_each(_function(formula.compute), rows), width, price, formula.gives_table
        )
    except CostcastError as error:
        return _PendingCall([error])


def read_call(
    formula: Formula, arguments: Sequence[Any], pins: Pins, date1904: bool
) -> tuple[list[Row], int]:
    """The arguments for each cell of the result, row by row, and the result's width."""
    call = CallArguments(formula, arguments, pins, date1904)
    is_one_table = formula.gives_table and not formula.price
    height, width = call.shape(f"{formula.name} gives one table" if is_one_table else "")
    return call.rows(height, width), width


def job_of(formula: Formula, row: dict[str, Any]) -> Job:
    """The checked project, for a formula that has a `price`."""
    job: Job = computed(formula, row)
    return job


def computed(formula: Formula, row: dict[str, Any]) -> Any:
    return _function(formula.compute)(**row)


def value_of(formula: Formula, row: dict[str, Any]) -> Any:
    """One result of a formula, from its arguments as read."""
    found = computed(formula, row)
    return _function(formula.price)([found])[0] if formula.price else found


def lines_of(row: dict[str, Any]) -> list[PlanRow]:
    """The lines of a formula's plan, whether they came as columns or as a table."""
    lines = read_plan(row["plan"], row["edition"])[1] if "plan" in row else row.get("lines", {})
    return list(lines.values())


def table_about(asker: Formula, formula: Formula, row: dict[str, Any]) -> Table:
    """The table that EXPLAIN or COMPARABLES gives for one row of a formula's arguments."""
    make = _function(_table_function(asker, formula))
    table: Table = make(job_of(formula, row)) if formula.price else make(**row)
    return table


def _table_function(asker: Formula, formula: Formula) -> str:
    return formula.explain if asker is EXPLAIN else formula.comparables


def explained(error: CostcastError) -> Table:
    """What EXPLAIN gives for a formula that fails."""
    return [["Error", error.code], ["Reason", error.for_cell]]


def spilled_cells(name: str, arguments: Sequence[Any], pins: Pins) -> int:
    """How many answers a call asks for, with none worked out. A call that is wrong has one."""
    if any(isinstance(value, list) for value in arguments):
        with suppress(CostcastError):
            if (formula := declared(name)).compute:
                return math.prod(CallArguments(formula, arguments, pins, date1904=False).shape())
    return 1


def _about_formula(asker: Formula, arguments: Sequence[Any], pins: Pins, date1904: bool) -> Result:
    """EXPLAIN or COMPARABLES, whose first argument names the formula that takes the rest."""
    with about("formula"):
        cell = CellRange.of(arguments[0] if arguments else None).cells[0]
        formula = declared(read_cell(cell, asker.arguments[0], read_name))
        subjects = [name for name, each in FORMULAS.items() if _table_function(asker, each)]
        if formula.name not in subjects:
            raise InputError(f"{asker.name} is not for {formula.name}. Use {', '.join(subjects)}.")
    try:
        call = CallArguments(formula, arguments[1:], pins, date1904)
        rows = call.rows(*call.shape(f"{asker.name} is about one number"))
        result: Result = _result_of_each(lambda **row: table_about(asker, formula, row), rows)[0]
    except CostcastError as error:
        result = error
    if isinstance(result, CostcastError) and asker is EXPLAIN:
        return explained(result)
    return result


def _result_of_each(compute: Callable[..., Any], rows: list[Row]) -> list[Any]:
    """Each row's result or failure. A blank row gives a blank."""
    cells: list[Any] = [row or BLANK for row in rows]
    # An edition keeps the paths of only so many trades, so each trade's rows go together.
    places = defaultdict[str | None, list[int]](list)
    for place, row in enumerate(rows):
        if isinstance(row, dict):
            places[row.get("trade")].append(place)
    for place in chain.from_iterable(places.values()):
        try:
            cells[place] = compute(**cells[place])
        except CostcastError as error:
            cells[place] = error.with_traceback(None)
    return cells
