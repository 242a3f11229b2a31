"""A schedule as a spreadsheet copies it, made into the ranges that a formula would be given."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from flask import request

from costcast.errors import InputError, quoted
from costcast.formulas.cells import CellRange
from costcast.formulas.schedules import Schedule, read_schedule
from costcast.limits import CALL_CELLS, LimitError
from costcast.tables.cell_text import text, words
from costcast.tables.numbers import decimal_mark, is_missing, is_number, read_numbers
from costcast.unitprices.wording import unit_key

# A spreadsheet quotes a cell that holds a line break, and may leave an inch mark as it is.
_QUOTED = re.compile(r'(?<![^\t\n])"((?:[^"\t]|"")+)"(?![^\t\n])')
_THREE_DIGITS = re.compile(r"\D*[1-9]\d{0,2}([.,])\d{3}\D*")
# The first that matches a heading gives its column's role.
_HEADINGS = {
    "quantity": r"\b(quantit(y|ies)|qu?n?ty|quant|menge)\b",
    "unused": r"\b(amount|total|extension|extended|ext|line|p\d\d)\b",
    "price": r"\b(prices?|rate|unit cost|einheitspreis|preis|ep)\b",
    "unit": r"^(units?( of measure)?|uom|u ?m|einheit)$",
    "name": r"\b(items?|code|desc\w*|name|work|position|\w*text|bezeichnung)\b",
}
_LONGEST_UNIT = 6
_LAYOUT = (
    "Copy the items, the quantities and any unit prices of your own from your sheet, in that "
    "order. Other columns need their heading row, with Item, Quantity and Unit price."
)


class PastedRow(NamedTuple):
    """A cell that holds no number stays text, for the schedule's reader to judge."""

    item: str
    quantity: float | str
    own_price: float | str


class PastedSchedule(NamedTuple):
    """`rows` has one for each pasted row. `unused` has the headings of the columns left out."""

    rows: list[PastedRow]
    unused: list[str]

    def schedule(self, *, with_prices: bool) -> Schedule:
        names = ("items", "quantities", "own_prices")[: 3 if with_prices else 2]
        columns = zip(names, zip(*self.rows, strict=True), strict=False)
        if not (found := read_schedule({name: CellRange.of(list(c)) for name, c in columns})):
            raise InputError("The schedule has no lines. Give at least one item with a quantity.")
        return found


class Vocabulary(NamedTuple):
    """What a history knows of pay items. `has_unit` says whether an item is bid in a unit."""

    knows: Callable[[str], bool]
    units: Collection[str] = ()
    has_unit: Callable[[str, str], bool] = lambda item, unit: True


def read_pasted(pasted: str, known: Vocabulary) -> PastedSchedule:
    rows = _rows(pasted)
    heading = next((row for row in rows if _is_heading(row)), None)
    if heading:
        roles = list(map(_role, heading))
        rows = [[""] * len(row) if row == heading else row for row in rows]
    columns = [list(column) for column in zip(*rows, strict=True)]
    if not heading:
        roles = _roles_by_content(columns, known)
    names, quantities, prices, units = (
        [column for column, role in zip(columns, roles, strict=True) if role == wanted]
        for wanted in ("name", "quantity", "price", "unit")
    )
    if not names or len(quantities) != 1 or len(prices) > 1:
        raise InputError(f"It is not clear which columns to price. {_LAYOUT}")
    blank = [""] * len(rows)
    own = ["" if is_missing(cell.strip("$€£ ")) else cell for cell in (prices or [blank])[0]]
    number = _number_reader(quantities[0] + own)
    # Of a code, a description and a line's number, the history knows the first two at most.
    names.sort(key=lambda column: -sum(map(known.knows, filter(None, column))))
    cells = zip(zip(*names, strict=True), (units or [blank])[0], quantities[0], own, strict=True)
    return PastedSchedule(
        [PastedRow(_item(known, name, unit), number(q), number(p)) for name, unit, q, p in cells],
        [each for each in heading or () if each and _role(each) == "unused"],
    )


def _rows(pasted: str) -> list[list[str]]:
    lines = _QUOTED.sub(
        lambda cell: cell[1].replace('""', '"').replace("\n", " "), re.sub(r"\r\n?", "\n", pasted)
    )
    # A whole row that is copied brings all of the sheet's empty columns with it.
    rows = [list(map(text, line.rstrip("\t").split("\t"))) for line in lines.split("\n")]
    width = max(map(len, rows))
    if width * len(rows) > CALL_CELLS:
        raise LimitError(
            f"The pasted text spreads over {len(rows):,} rows and {width:,} columns, and the limit "
            f"is {CALL_CELLS:,} cells. Copy only the schedule's own rows and columns."
        )
    return [row + [""] * (width - len(row)) for row in rows]


def _role(heading: str) -> str:
    matching = (role for role, pattern in _HEADINGS.items() if re.search(pattern, words(heading)))
    return next(matching, "unused")


def _is_heading(row: list[str]) -> bool:
    return {"name", "quantity"} <= set(map(_role, row)) and not any(map(is_number, row))


def _roles_by_content(columns: list[list[str]], known: Vocabulary) -> list[str]:
    """The first column names the items. After it, numbers are quantities and then prices."""
    roles = list[str]()

    def is_unit(cell: str) -> bool:
        """One that the history lacks, such as m2, is known by being short."""
        is_short = len(cell) <= _LONGEST_UNIT and not (is_number(cell) or known.knows(cell))
        return is_short or unit_key(cell) in known.units

    for column in columns:
        if not (filled := [cell for cell in column if cell and not is_missing(cell)]):
            roles.append("unused")
        elif "name" not in roles:
            roles.append("name")
        elif 2 * sum(map(is_unit, filled)) > len(filled):
            roles.append("unit")
        elif "quantity" in roles:
            roles.append("price")
        else:
            roles.append("quantity" if 2 * sum(map(is_number, filled)) >= len(filled) else "name")
    return roles


def _number_reader(cells: list[str]) -> Callable[[str], float | str]:
    """With the decimal mark that the form gives, or else the one that the numbers show.

    Beside whole numbers, 1,250 is taken as 1250, but only from a browser that is set to English.
    """
    decimal, language = request.values.get("decimal"), request.accept_languages.best or ""
    numbers = list(filter(is_number, cells))
    mark = decimal if decimal in ("point", "comma") else decimal_mark(np.array(numbers, object))
    doubtful = [] if mark else list(filter(None, map(_THREE_DIGITS.fullmatch, numbers)))
    for each in doubtful:
        if each[1] == "." or not language.startswith("en") or len(doubtful) == len(numbers):
            raise InputError(
                f"{quoted(each[0])} may have a decimal mark or a thousands mark, and no other "
                "number settles it. Choose the decimal mark below."
            )

    def number(cell: str) -> float | str:
        if is_number(cell) and "%" not in cell:
            with suppress(InputError):
                one = np.array([cell], object)
                return float(read_numbers(one, np.array([0]), mark or "point", None)[0])
        return cell

    return number


def _item(known: Vocabulary, names: tuple[str, ...], unit: str) -> str:
    """A unit that is not the history's stays in the name, so that it never gets that price."""
    given = list(filter(None, names))
    both = [" ".join(given[:2]), " ".join(given[:2][::-1])]
    name = next(filter(known.knows, filter(None, [*both, *given[:1]])), next(iter(given), ""))
    is_other = unit and name and known.knows(name) and not known.has_unit(name, unit)
    return f"{name} ({unit})" if is_other else name
