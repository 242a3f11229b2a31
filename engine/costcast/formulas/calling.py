"""Calling a formula on values or ranges. Every interface comes through here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from costcast.errors import CostcastError, InputError, UnavailableError, about, quoted
from costcast.formulas import escalation, working
from costcast.formulas.arguments import default, read_cell, read_name, reader, refuse_error_cell
from costcast.formulas.cells import BLANK, Grid, Lines, Result, Table, check_size, is_blank
from costcast.formulas.declarations import FORMULAS, Argument, Formula
from costcast.names import suggestion
from costcast.workspace.pins import Pins


@dataclass(frozen=True)
class _Body:
    """`lines` names the arguments that list a plan's lines, which come first and as one."""

    compute: Callable[..., Result]
    explain: Callable[..., Table]
    lines: tuple[str, ...] = ()
    gives_table: bool = False


_BODIES = {
    "ESCALATE": _Body(escalation.escalate, working.escalate),
    "PRICEINDEX": _Body(escalation.price_index, working.price_index),
    "ESCALATETOTAL": _Body(
        escalation.escalate_total,
        working.escalate_total,
        lines=("cost", "trade", "base_date", "target_date", "end_date"),
    ),
    "ESCALATEFLOW": _Body(
        escalation.escalate_flow,
        working.escalate_flow,
        lines=("cost", "trade", "base_date", "start_date", "end_date"),
        gives_table=True,
    ),
    "PRICEADJUST": _Body(escalation.price_adjust, working.price_adjust),
}
_Given = list[tuple[Argument, Grid]]
# One row's arguments as read, or why they cannot be, or None for a blank row.
_Row = tuple[Any, ...] | CostcastError | None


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
    if formula.name == "EXPLAIN" and named and arguments:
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
    try:
        formula = declared(name)
        if formula.name == "EXPLAIN":
            return _explain(arguments, pins, date1904)
        body = _BODIES[formula.name]
        single = f"{formula.name} gives one table" if body.gives_table else ""
        return _Call(formula, arguments, pins, date1904).run(body.compute, single)
    except CostcastError as error:
        return error


def _explain(arguments: Sequence[Any], pins: Pins, date1904: bool) -> Result:
    with about("formula"):
        cell = Grid.of(arguments[0] if arguments else None).cells[0]
        formula = declared(read_cell(cell, FORMULAS["EXPLAIN"].arguments[0], read_name))
        if formula.name not in _BODIES:
            raise InputError(f"{formula.name} has no working. Name one of {', '.join(_BODIES)}.")
    try:
        call = _Call(formula, arguments[1:], pins, date1904)
        result = call.run(_BODIES[formula.name].explain, "EXPLAIN shows one number's working")
    except CostcastError as error:
        result = error
    if isinstance(result, CostcastError):
        return [["Error", result.code], ["Reason", str(result)]]
    return result


class _Call:
    def __init__(
        self, formula: Formula, arguments: Sequence[Any], pins: Pins, date1904: bool
    ) -> None:
        count = len(formula.arguments)
        if not all(map(is_blank, arguments[count:])):
            raise InputError(f"There are too many arguments. Write {formula.signature}.")
        grids = [Grid.of(value) for value in (*arguments, *[None] * count)[:count]]
        check_size(sum(len(grid.cells) for grid in grids if not grid.is_single))
        self._given = list(zip(formula.arguments, grids, strict=True))
        self._line_names = _BODIES[formula.name].lines
        self._pins, self._date1904 = pins, date1904

    def run(self, compute: Callable[..., Result], single: str) -> Result:
        """`single` is the reason, if there is one, why the arguments cannot spill."""
        given = [
            (argument, _as_list(argument, grid) if argument.kind == "list" else grid)
            for argument, grid in self._given
            if argument.name not in self._line_names
        ]
        height, width = _spilled_shape(given, single)
        plan = (self._lines(),) if self._line_names else ()
        if plan and not plan[0].rows:
            return BLANK
        cells: list[Any] = []
        for row in self._rows(given, height, width):
            try:
                cells.append(compute(*plan, *row) if type(row) is tuple else row or BLANK)
            except CostcastError as error:
                cells.append(error.with_traceback(None))
        if len(cells) == 1:
            first: Result = cells[0]
            return first
        return [cells[start : start + width] for start in range(0, len(cells), width)]

    def _lines(self) -> Lines:
        """Lines pair up cell by cell, across or down, and never multiply out into a table."""
        given = [pair for pair in self._given if pair[0].name in self._line_names]
        sizes = {argument.name: len(grid.cells) for argument, grid in given if not grid.is_single}
        blocks = {grid[:2] for _, grid in given if min(grid.height, grid.width) > 1}
        if len(set(sizes.values())) > 1 or len(blocks) > 1:
            raise _mismatch(given)
        columns = [(argument, Grid(len(grid.cells), 1, grid.cells)) for argument, grid in given]
        rows = {}
        for number, row in enumerate(self._rows(columns, max(sizes.values(), default=1), 1), 1):
            if isinstance(row, CostcastError):
                raise row.within(f"Line {number}")
            if row:
                rows[number] = row
        return Lines(rows)

    def _rows(self, given: _Given, height: int, width: int) -> list[_Row]:
        read = [grid._replace(cells=list(self._read(argument, grid))) for argument, grid in given]
        rows: list[_Row] = list(zip(*(g.stretched(height, width) for g in read), strict=True))
        if not any(isinstance(value, CostcastError) for grid in read for value in grid.cells):
            return rows
        # A row is blank when its subject is, or when all that it alone supplies is.
        needed = [grid for argument, grid in given if argument.required]
        subject = needed[0].stretched(height, width) if needed else ()
        varying = [grid.stretched(height, width) for grid in needed if not grid.is_single]
        for place, values in enumerate(rows):
            assert isinstance(values, tuple)
            if failure := next((v for v in values if isinstance(v, CostcastError)), None):
                unused = bool(varying) and all(is_blank(cells[place]) for cells in varying)
                rows[place] = None if unused or (subject and is_blank(subject[place])) else failure
        return rows

    def _read(self, argument: Argument, grid: Grid) -> Iterator[Any]:
        """Each cell's value, or its failure."""
        read = reader(argument, self._date1904)
        for cell in grid.cells:
            try:
                if argument.kind == "list":
                    yield cell or default(argument) or []
                elif argument.kind == "edition":
                    yield self._pins.edition(read_cell(cell, argument, read))
                else:
                    yield read(cell) if type(cell) is float else read_cell(cell, argument, read)
            except CostcastError as error:
                yield error.within(argument.name)


def _as_list(argument: Argument, grid: Grid) -> Grid:
    """A range taken as one value: its cells up to the last filled one, with None for a blank."""
    cells = [None if is_blank(cell) else cell for cell in grid.cells]
    with about(argument.name):
        for cell in cells:
            refuse_error_cell(cell)
    while cells and cells[-1] is None:
        cells.pop()
    return Grid(1, 1, [cells])


def _spilled_shape(given: _Given, single: str) -> tuple[int, int]:
    height, width = max(g.height for _, g in given), max(g.width for _, g in given)
    if height * width == 1:
        return 1, 1
    if single:
        name = next(argument.name for argument, grid in given if not grid.is_single)
        raise InputError(f"{name} is a range, and {single}. Give {name} a single value.")
    if any(g.height not in (1, height) or g.width not in (1, width) for _, g in given):
        raise _mismatch(given)
    check_size(height * width)
    return height, width


def _mismatch(given: _Given) -> InputError:
    shapes = ", ".join(f"{a.name} is {g.height} by {g.width}" for a, g in given if not g.is_single)
    return InputError(f"The ranges do not match: {shapes}. Give them the same rows.")
