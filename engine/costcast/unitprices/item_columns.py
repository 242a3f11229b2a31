"""Which columns of a bid tab hold a line's number, its item's code and further words on it."""

import re

import numpy as np

from costcast.history_kind import LINE_ROLES
from costcast.imports.histories import headings as h
from costcast.imports.histories.roles import CHOSEN, EMPTY, Column, places
from costcast.tables.cell_text import text
from costcast.tables.cells import Cells, each
from costcast.tables.columnar import Columnar, as_cells, is_filled

_REQUIRED = {
    "contract": "id",
    "letting_date": "date",
    "item": "item",
    "unit": "unit",
    "quantity": "quantity",
    "bidder_rank": "rank",
    "unit_price": "unit-price",
}
_OPTIONAL = {"line": "line", "description": "description", "bidder": "bidder"}
_LINE = re.compile(r"(?:line|ln|seq|sequence)(?: (?:no|nr|num|number|id))?")
_SUPPLEMENT = re.compile(r"\bsuppl")
# A count that starts at ten or below: 1, 0010, A-1 or 1.01.
_FIRST_LINE = re.compile(r"[^\W\d]?\W?0*(?:\d|10)(?:\W\d\d?|[^\W\d]|\.)?")
_ROWS_READ = 5000
# Within one contract there are nearly as many codes as descriptions, where sections are few.
_CODES_FOR_EACH_ITEM = 0.7


def plain_roles(headings: list[str]) -> dict[str, str]:
    """The roles in a table with the columns of `fit_unit_prices`. Any other table has none."""
    if not set(_REQUIRED) <= set(headings):
        return {}
    return {name: role for name, role in (_REQUIRED | _OPTIONAL).items() if name in headings}


def is_supplement(columns: list[Column]) -> bool:
    """Whether the description adds to the item's name, and does not explain its code."""
    return any(
        _SUPPLEMENT.search(h.spoken(columns[p].heading)) for p in places(columns, "description")
    )


def settle_item_columns(columns: list[Column], table: Columnar) -> None:
    """Give each of those roles to the likeliest free column, unless a column has it already."""
    item = places(columns, "item")[0]
    is_line = is_filled(table.strips[item][:_ROWS_READ])
    for place in places(columns, "unit"):
        is_line &= is_filled(table.strips[place][:_ROWS_READ])

    def first_cells(place: int) -> Cells:
        return each(text, as_cells(table.strips[place][:_ROWS_READ][is_line]))

    contracts = [*map(first_cells, places(columns, "id")), np.zeros(is_line.sum(), object)][0]
    items, item_heading = first_cells(item), h.spoken(columns[item].heading)
    claims: dict[str, list[tuple[int, int]]] = {role: [] for role in LINE_ROLES}
    for place in places(columns, "ignore", "category", "attribute"):
        if columns[place].why not in (CHOSEN, EMPTY) and is_line.any():
            heading = h.spoken(columns[place].heading)
            if role := _role(heading, first_cells(place), items, contracts, item_heading):
                claims[role].append((-("item" in heading) - ("code" in heading), place))
    for role, found in claims.items():
        if found and not places(columns, role):
            place = min(found)[1]
            columns[place] = Column(columns[place].heading, role)


def _role(
    heading: str, cells: Cells, items: Cells, contracts: Cells, item_heading: str
) -> str | None:
    """The arrays are the first lines of the file."""
    if _SUPPLEMENT.search(heading):
        return "description"
    if _LINE.fullmatch(heading):
        return "line"
    distinct = [len(set(zip(contracts, column, strict=True))) for column in (cells, items)]
    if distinct[0] < _CODES_FOR_EACH_ITEM * distinct[1]:
        return None
    if h.DESCRIPTION.search(heading):
        return None if "desc" in item_heading else "description"
    if not h.ITEM_NUMBER.search(heading):
        return None
    firsts = dict(zip(contracts[::-1], cells[::-1], strict=True)).values()
    is_counted = 2 * sum(bool(_FIRST_LINE.fullmatch(cell)) for cell in firsts) >= len(firsts)
    return "line" if is_counted or _rise_evenly(cells) else "item-code"


def _rise_evenly(cells: Cells) -> bool:
    """Whether whole numbers mostly rise by one step, as lines numbered from 101 do."""
    numbers = [int(cell) for cell in dict.fromkeys(cells) if re.fullmatch(r"[0-9]{1,4}", cell)]
    steps = np.unique(np.diff(numbers), return_counts=True)[1]
    return len(numbers) > 3 and steps.max() >= 0.7 * steps.sum()
