"""Reading one cell as the kind of argument that a declaration asks for."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any

from costcast.calendar.dates import read_date
from costcast.calendar.periods import ENGLISH_MONTHS
from costcast.errors import InputError, UnavailableError, quoted
from costcast.formulas.cells import are_plain, is_blank
from costcast.formulas.signature import Argument
from costcast.indices.outlook import MEDIAN_RANK, PATH_COUNT, level_of
from costcast.names import plain, suggestion

# Past this a double no longer holds a whole number exactly.
_LARGEST = 9e15
REPLAY = "replay"
cached_date = lru_cache(maxsize=16384, typed=True)(read_date)


def read_number(cell: object) -> float:
    if type(cell) is float and abs(cell) < _LARGEST:
        return cell
    if isinstance(cell, float | int | Real | Decimal) and not isinstance(cell, bool):
        with suppress(OverflowError, ValueError):
            if abs(number := float(cell)) < _LARGEST:
                return number
        raise InputError(f"{quoted(cell)} is no usable number. Give one below {_LARGEST:.0e}.")
    kind = "text, not a number" if isinstance(cell, str) else "not a number"
    raise InputError(f"{quoted(cell)} is {kind}. Enter it as a number, without units or quotes.")


def read_name(cell: object) -> str:
    """A cost code such as 300 may arrive as a number."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return quoted(cell)
    raise InputError(f"{quoted(cell)} is not a name. Give the name as text.")


def read_percentile(cell: object) -> int:
    """The rank among the sorted paths, from 0."""
    if isinstance(cell, str):
        found = re.fullmatch(r"(p ?)?(\d{1,3}(?:[.,]\d+)?)( ?%)?", plain(cell))
        number = float(found[2].replace(",", ".")) if found else -1
        in_percent = bool(found and (found[1] or found[3]))
    else:
        number, in_percent = read_number(cell), False
    if number == 1 and not in_percent:
        raise InputError('1 could mean P1 or P100. Write "P1", or a percentile up to "P99".')
    percent = number if in_percent or number > 1 else 100 * number
    if not 1 <= percent <= 99:
        raise InputError(f'{quoted(cell)} is no percentile from P1 to P99. Write 0.8, 80 or "P80".')
    return round(percent / 100 * (PATH_COUNT - 1))


def percentile_label(rank: int) -> str:
    return f"P{100 * level_of(rank):g}"


def read_choice(cell: object, choices: tuple[str, ...]) -> str:
    if isinstance(cell, str) and (word := plain(cell)) in choices:
        return word
    near = suggestion(cell, choices) if isinstance(cell, str) else ""
    raise InputError(f"{quoted(cell)} is not one of {', '.join(choices)}.{near}")


def read_scenario(cell: object, choices: tuple[str, ...]) -> str:
    """One of the choices, or `replay` and a period."""
    if isinstance(cell, str) and (word := plain(cell)).startswith(REPLAY):
        if not (period := word.removeprefix(REPLAY).strip()):
            raise InputError('"replay" needs the period to repeat from, as in "replay 2020-Q4".')
        return f"{REPLAY} {read_date(period)}"
    return read_choice(cell, choices)


def read_month(cell: object) -> int:
    """From 1 to 12, given as that number or by its English name."""
    word = plain(cell) if isinstance(cell, str) else quoted(cell)
    for number, name in enumerate(ENGLISH_MONTHS, 1):
        if word == str(number) or (len(word) >= 3 and name.startswith(word)):
            return number
    raise InputError(f"{quoted(cell)} is no month. Give a number from 1 to 12, or a name: July.")


def refuse_error_cell(cell: object) -> None:
    """An error in a cell that a formula reads goes on into its result, as in any spreadsheet."""
    if isinstance(cell, Mapping):
        code = cell.get("error")
        failure = UnavailableError if code == UnavailableError.code else InputError
        raise failure(f"Its cell holds the error {quoted(code)}. Fix that cell first.")
    if isinstance(cell, list | tuple):
        raise InputError("A cell holds a list. Give a value, or a list of rows of values.")


def refuse_error_cells(cells: Sequence[object]) -> None:
    if not are_plain(cells):
        for cell in cells:
            refuse_error_cell(cell)


def reader(argument: Argument, date1904: bool) -> Callable[[Any], Any]:
    """The function from a cell that is neither blank nor an error to the argument's value."""
    match argument.kind:
        case "number":
            return read_number
        case "date":
            return lambda cell: cached_date(cell, date1904)
        case "percentile":
            return read_percentile
        case "choice":
            return lambda cell: read_choice(cell, argument.choices)
        case "scenario":
            return lambda cell: read_scenario(cell, argument.choices)
        case "name" | "edition":
            return read_name
        case _:
            return lambda cell: cell


def default(argument: Argument) -> Any:
    """What a blank cell stands for."""
    if argument.required and not argument.may_be_blank:
        raise InputError(f"It is blank. {argument.help}")
    if argument.kind == "percentile":
        return MEDIAN_RANK
    return argument.choices[0] if argument.choices else None


def read_cell(cell: object, argument: Argument, read: Callable[[Any], Any]) -> Any:
    if is_blank(cell):
        return default(argument)
    refuse_error_cell(cell)
    return read(cell)
