"""From a call's values and ranges to rows of arguments that a formula's body can take."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from costcast.editions.pins import Pins
from costcast.errors import CostcastError, InputError, about, quoted
from costcast.formulas.arguments import (
    default,
    read_cell,
    read_name,
    read_number,
    reader,
    refuse_error_cells,
)
from costcast.formulas.cells import CellRange, Lines, PlanRow, are_plain, check_size, is_blank
from costcast.formulas.plan_tables import HeadedRange, is_total_label, sums_lines
from costcast.formulas.schedules import read_schedule
from costcast.formulas.signature import Argument, Formula

_Given = list[tuple[Argument, CellRange]]
# One result's arguments as read, by name; or why they cannot be; or None for a blank row.
Row = dict[str, Any] | CostcastError | None


class CallArguments:
    """A call's arguments. A range gives a result for each cell, unless it lists a plan's lines."""

    def __init__(
        self, formula: Formula, arguments: Sequence[Any], pins: Pins, date1904: bool
    ) -> None:
        lines = formula.lines
        count = len(formula.arguments)
        if not all(map(is_blank, arguments[count:])):
            raise InputError(f"There are too many arguments. Write {formula.signature}.")
        grids = [CellRange.of(value) for value in (*arguments, *[None] * count)[:count]]
        check_size(sum(len(grid.cells) for grid in grids if not grid.is_single))
        given = list(zip(formula.arguments, grids, strict=True))
        self._lines = [pair for pair in given if pair[0].name in lines]
        self._spilling = list(
            _with_lists_as_cells([pair for pair in given if pair[0].name not in lines])
        )
        self._pins, self._date1904 = pins, date1904

    def shape(self, why_single: str = "") -> tuple[int, int]:
        """The result's rows and columns. `why_single`, if given, is why a range is refused."""
        given = self._spilling
        height, width = max(g.height for _, g in given), max(g.width for _, g in given)
        if height * width == 1:
            return 1, 1
        if why_single:
            name = next(argument.name for argument, grid in given if not grid.is_single)
            raise InputError(f"{name} is a range, and {why_single}. Give {name} a single value.")
        if any(g.height not in (1, height) or g.width not in (1, width) for _, g in given):
            raise _mismatch(given)
        check_size(height * width)
        return height, width

    def rows(self, height: int, width: int) -> list[Row]:
        rows = self._read_rows(self._spilling, height, width)
        if not self._lines:
            return rows
        if not (lines := self._plan()):
            return [None]
        return [row | {"lines": lines} if isinstance(row, dict) else row for row in rows]

    def _plan(self) -> Lines:
        """Lines pair up cell by cell, across or down, and never multiply out into a table."""
        sizes = {len(grid.cells) for _, grid in self._lines if not grid.is_single}
        blocks = {grid[:2] for _, grid in self._lines if min(grid.height, grid.width) > 1}
        if len(sizes) > 1 or len(blocks) > 1:
            raise _mismatch(self._lines)
        columns = [(argument, CellRange(len(g.cells), 1, g.cells)) for argument, g in self._lines]
        count, lines = max(sizes, default=1), {}
        rows = self._read_rows(columns, count, 1)
        sums = _subtotals([grid.stretched(count, 1) for _, grid in columns], rows)
        for place, row in enumerate(rows):
            if isinstance(row, CostcastError) and place not in sums:
                raise row.within(f"Line {place + 1}")
            if isinstance(row, dict):
                lines[place + 1] = PlanRow(*row.values())
        return lines

    def _read_rows(self, given: _Given, height: int, width: int) -> list[Row]:
        read = [CellRange(g.height, g.width, self._read(argument, g)) for argument, g in given]
        names = [argument.name for argument, _ in given]
        cells = zip(*(grid.stretched(height, width) for grid in read), strict=True)
        rows: list[Row] = [dict(zip(names, values, strict=True)) for values in cells]
        kinds = {kind for grid in read for kind in set(map(type, grid.cells))}
        if not any(issubclass(kind, CostcastError) for kind in kinds):
            return rows
        # A row is blank if its amount is blank, or if all the required ranges are blank there.
        needed = [pair for pair in given if pair[0].required and not pair[0].may_be_blank]
        needed.sort(key=lambda pair: pair[0].kind != "number")
        subject = needed[0][1].stretched(height, width) if needed else ()
        varying = [grid.stretched(height, width) for _, grid in needed if not grid.is_single]
        for place, row in enumerate(rows):
            assert isinstance(row, dict)
            if failure := next((v for v in row.values() if isinstance(v, CostcastError)), None):
                unused = bool(varying) and all(is_blank(cells[place]) for cells in varying)
                rows[place] = None if unused or (subject and is_blank(subject[place])) else failure
        return rows

    def _read(self, argument: Argument, grid: CellRange) -> list[Any]:
        """Each cell's value, or its failure. A value that fills many cells is read once."""
        read = self._reader(argument)

        def attempt(cell: Any) -> Any:
            try:
                return read(cell)
            except CostcastError as error:
                return error.within(argument.name)

        if argument.kind == "number" and set(map(type, grid.cells)) == {float}:
            with suppress(CostcastError):
                return list(map(read_number, grid.cells))
        if grid.is_single or not are_plain(grid.cells):
            return list(map(attempt, grid.cells))
        values = {cell: attempt(cell) for cell in set(grid.cells)}
        return [values[cell] for cell in grid.cells]

    def _reader(self, argument: Argument) -> Callable[[Any], Any]:
        read = reader(argument, self._date1904)
        match argument.kind:
            case "list" | "schedule":
                return lambda cell: cell if cell or not argument.required else default(argument)
            case "table":
                return lambda cell: HeadedRange(cell, self._date1904) if cell else default(argument)
            case "edition":
                return lambda cell: self._pins.edition(read_cell(cell, argument, read))
            case _:
                return lambda c: read(c) if type(c) is float else read_cell(c, argument, read)


def _subtotals(columns: list[Sequence[Any]], rows: list[Row]) -> set[int]:
    """The places of the headings and subtotals among a plan's lines, which have no start."""
    if all(isinstance(row, dict) for row in rows):
        return set()
    costs, trades, _, starts, _ = columns
    bare = {
        p
        for p, row in enumerate(rows)
        if isinstance(row, CostcastError) and (is_blank(starts[p]) or is_blank(trades[p]))
    }
    amounts = [row["cost"] if isinstance(row, dict) else None for row in rows]
    return {
        place
        for place in bare
        if is_total_label(trades[place])
        or (is_blank(trades[place]) and sums_lines(costs[place], place, amounts))
    }


def _with_lists_as_cells(given: _Given) -> Iterator[tuple[Argument, CellRange]]:
    """Each list as one cell, and the two attribute ranges as one cell for each project."""
    names = CellRange.of(None)
    yield from _schedule([pair for pair in given if pair[0].kind == "schedule"])
    yield from _row_numbers(given)
    for argument, grid in (pair for pair in given if pair[0].kind != "schedule"):
        if argument.name == "attribute_names":
            names = grid
        elif argument.name == "attribute_values":
            yield argument, _projects(names, grid)
        elif argument.kind == "table":
            yield argument, CellRange(1, 1, [grid if not all(map(is_blank, grid.cells)) else None])
        else:
            yield argument, _as_list(argument, grid) if argument.kind == "list" else grid


def _schedule(given: _Given) -> Iterator[tuple[Argument, CellRange]]:
    """A schedule's ranges as one cell. Without items, any further range is of plain numbers."""
    if not given:
        return
    items, quantities, *others = given
    has_lines = items[0].required or not all(map(is_blank, (*items[1].cells, *quantities[1].cells)))
    schedule = (
        read_schedule({argument.name: grid for argument, grid in given}) if has_lines else None
    )
    yield replace(items[0], name="schedule"), CellRange(1, 1, [schedule])
    for argument, grid in others:
        yield replace(argument, kind="number"), CellRange.of(None) if has_lines else grid


def _row_numbers(given: _Given) -> Iterator[tuple[Argument, CellRange]]:
    """Where a formula prices every row of its own schedule, each result is given its row."""
    grids = {argument.name: grid for argument, grid in given}
    if "quantity" not in grids or grids["item"].is_single:
        return
    if (grids["item"], grids["quantity"]) == (grids["items"], grids["quantities"]):
        rows = grids["item"]._replace(cells=range(1, len(grids["item"].cells) + 1))
        yield Argument("row_number", "schedule", "", False), rows


def _as_list(argument: Argument, grid: CellRange) -> CellRange:
    """A range's cells up to the last filled one, with None for a blank."""
    cells = [None if is_blank(cell) else cell for cell in grid.cells]
    with about(argument.name):
        refuse_error_cells(cells)
    while cells and cells[-1] is None:
        cells.pop()
    return CellRange(1, 1, [cells])


def _projects(names: CellRange, values: CellRange) -> CellRange:
    """Under names that run across, each row is a project. Beside names that run down, a column."""
    with about("attribute_names"):
        if min(names.height, names.width) > 1:
            raise InputError("They fill a block. Give one row or one column of names.")
        refuse_error_cells(names.cells)
        labels = [None if is_blank(cell) else read_name(cell) for cell in names.cells]
    count, (height, width, cells) = len(labels), values
    if width == count and (height != count or names.height == 1):
        rows = (cells[start : start + width] for start in range(0, len(cells), width))
        return CellRange(height, 1, [_attributes(labels, row) for row in rows])
    if height == count:
        return CellRange(
            1, width, [_attributes(labels, cells[start::width]) for start in range(width)]
        )
    raise InputError(
        f"There are {count} attribute_names, and attribute_values is {height} by {width}. "
        "Give each project one value for each name."
    )


def _attributes(labels: list[str | None], cells: Sequence[Any]) -> dict[str, Any] | CostcastError:
    """A name with no value is kept, so that a misspelt one is refused all the same."""
    try:
        refuse_error_cells(cells)
        values = [None if isinstance(cell, str) and not cell.strip() else cell for cell in cells]
        known: dict[Any, Any] = dict(zip(labels, values, strict=True))
        if len(known) < len(labels) or None in known:
            _check_labels(labels, values)
            known.pop(None)
    except CostcastError as error:
        return error.within("attribute_values")
    return known


def _check_labels(labels: list[str | None], values: list[Any]) -> None:
    for place, (label, value) in enumerate(zip(labels, values, strict=True)):
        if label is None and value is not None:
            raise InputError(f"{quoted(value)} has no name. Name it, or leave it out.")
        if label is not None and labels.index(label) < place:
            raise InputError(f"{quoted(label)} is given twice. Keep one.")


def _mismatch(given: _Given) -> InputError:
    shapes = ", ".join(f"{a.name} is {g.height} by {g.width}" for a, g in given if not g.is_single)
    return InputError(f"The ranges do not match: {shapes}. Give them the same rows.")
