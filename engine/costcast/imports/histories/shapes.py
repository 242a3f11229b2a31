"""What one row of a table stands for: a project, a bid, or one bidder's price for a pay item."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from costcast.imports.histories import headings as h
from costcast.tables.cell_text import text
from costcast.tables.cells import Cells, carried_on, mostly
from costcast.tables.numbers import is_number

# A row is a project, a bidder's whole offer, or its price for one pay item.
Shape = Literal["projects", "offers", "items"]
# In a list of projects, a contract seldom comes twice on one day with two contractors.
_SHARED_ROWS = 0.2
_NAMES = {"id": h.ID, "low-bid": h.LOW_BID, "estimate": h.ESTIMATE, "item": h.DESCRIPTION}


def role_of(heading: str, known: Mapping[str, str]) -> str | None:
    """A first guess from the heading alone. `known` has the user's roles, by `spoken` heading."""
    said = h.spoken(heading)
    named = (role for role, pattern in _NAMES.items() if pattern.search(said))
    return known.get(said) or h.tab_role(said) or next(named, None)


def holds_items(
    headings: Sequence[str], columns: Iterable[Cells], known: Mapping[str, str]
) -> bool:
    """Whether a table's rows are pay items. A list of projects may have a description too."""
    roles = set()
    for heading, cells in zip(headings, columns, strict=True):
        role, said = role_of(heading, known), h.spoken(heading)
        if role == "item" and known.get(said) == role:
            return True
        if role == "id" and not h.BARE_ID.search(said):
            if len(set(cells)) == len(cells) > 2 and "" not in cells:
                return False
        elif role == "item" and not mostly(is_number, cells):
            roles.add("item" if h.ITEM.search(said) else "description")
        elif role in ("unit", "quantity") and mostly(is_number, cells) == (role == "quantity"):
            roles.add("measure")
    is_listed = any(h.LOW_BID.search(h.spoken(heading)) for heading in headings)
    return {"item", "measure"} <= roles or (
        not is_listed and ("item" in roles or {"description", "measure"} <= roles)
    )


def holds_bids(contracts: Sequence[Cells], bidders: Cells) -> bool:
    """Whether rows with the same `contracts` cells, which may be written once, differ in bidder."""
    keys = [pd.factorize(carried_on(cells))[0] for cells in contracts] or [
        np.zeros(len(bidders), int)
    ]
    named = pd.Series(bidders).mask(bidders == "")
    counts = named.groupby(list(map(pd.Series, keys))).transform("nunique")
    return bool((counts > 1).mean() > _SHARED_ROWS)


def has_rivals(contracts: Sequence[Cells], bidders: Cells, amounts: Cells) -> bool:
    """Whether any rows agree in all the `contracts` cells, and differ in bidder and in amount."""
    rows = pd.DataFrame({"bidder": bidders, "amount": amounts}).mask(lambda cells: cells == "")
    keys = [pd.Series(pd.factorize(carried_on(cells))[0]) for cells in contracts]
    return bool((rows.groupby(keys).nunique() > 1).all(axis=1).any())


def is_line_number(ids: Cells, items: Cells, measures: Iterable[Cells]) -> bool:
    """Whether a column such as `No.` changes with the item, where a contract's id would stay.

    Rows that lack one of the `measures`, a unit or a quantity, may be totals and are passed over.
    """
    is_line = np.all([cells != "" for cells in (items, *measures) if len(cells)], axis=0)
    ids, items = carried_on(ids[is_line]), items[is_line]
    if not (turns := items[1:] != items[:-1]).any():
        return len(set(ids)) == 1
    return bool((ids[1:] != ids[:-1])[turns].mean() > 0.5)


def is_counter(cells: Cells) -> bool:
    said = [text(cell).rstrip(".") for cell in cells if cell != ""]
    return said == [str(number + 1) for number in range(len(said))]
