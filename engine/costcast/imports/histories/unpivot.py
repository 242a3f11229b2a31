"""Tables that give each bidder columns of its own, turned into a row for each bidder."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from costcast.errors import InputError
from costcast.imports.histories import headings as h
from costcast.imports.histories.shapes import holds_items, role_of
from costcast.tables.cell_text import text
from costcast.tables.cells import Cells, each, mostly
from costcast.tables.header import is_label, kind_of
from costcast.tables.numbers import is_number
from costcast.tables.table import FileTable

# The columns that stand for all bidders' own. A `price` is a unit price or an amount.
ACROSS = {
    "bidder": "Bidders across",
    "unit-price": "Unit prices across",
    "amount": "Amounts across",
    "price": "Prices across",
}
_MEASURES = {
    "unit-price": r"(?:bid )?unit(?: bid)?(?: (?:price|cost|rate|bid|amount))?|price per unit|rate",
    "amount": r"(?:(?:ext|extended|total|bid|item|line) )*"
    r"(?:amount|amt|total|extension|extended|ext)(?: (?:price|cost|bid|amount))*",
    "price": r"(?:bid )?(?:price|cost)|bid",
    "bidder": r"name",
}
_SPLITS = [
    (role, re.compile(form.format(measure), re.IGNORECASE))
    for form in ("(?:{})()", "(.+?) (?:{})", "(?:{}) (.+)")
    for role, measure in _MEASURES.items()
]
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_NUMBERED = re.compile(
    r"(?:(?:bid|bidder|contractor|vendor|tender|tenderer|offer) )?(?:no )?"
    rf"([1-9]\d?|[a-h]|{'|'.join(_ORDINALS)})(?: ?(?:st|nd|rd|th))?"
    r"(?: (?:low|lowest))?(?: (?:bid|bidder))?"
)
_NO_BID = re.compile(r"contract|project|job|final|paid|actual|to date|as built")


@dataclass
class _Block:
    """One bidder's columns, by role."""

    name: str
    places: dict[str, int] = field(default_factory=dict)


@lru_cache(maxsize=1024)
def split_heading(heading: str) -> tuple[str, str | None]:
    """Whose a column is and what it holds: `Acme (Unit Price)` is Acme's `unit-price`."""
    # A program that writes repeated headings numbers them: `Amount.1`.
    bare = re.sub(r"(?<=[a-z])\.\d+$|['\u2019]|\b(?:USD|EUR|GBP)\b", "", heading)
    parted = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|\d)|(?<=\d)(?=[A-Z][a-z])", " ", bare)
    said = " ".join(re.findall(r"[^\W_]+|%", parted))
    if said.casefold() == "own price":  # The estimate's column in a table for `fit_unit_prices`.
        return "Estimate", "unit-price"
    for role, pattern in _SPLITS:
        if found := pattern.fullmatch(said):
            return found[1], role
    return said, None


def with_one_header(table: FileTable) -> FileTable:
    """The table with a header of two rows read as one, and in `head` only the rows above it.

    Owners put `Item` beside the bidders' names and `Unit Price` below them, or `Unit` over `Price`.
    """
    head = each(text, table.head.ravel()).reshape(table.head.shape)
    header = table.above
    below = [cell for cell in head[header + 1 : header + 2].ravel() if cell]
    last = header + (sum(map(_is_measure, below)) > 1)
    own, above = head[last].tolist(), head[:last].copy()
    for place, upper in enumerate(above[-1] if last else []):
        both = f"{upper} {own[place]}".strip()
        is_known = _is_measure(both) or h.tab_role(h.spoken(both)) or h.ID.search(h.spoken(both))
        if upper and (is_known or not own[place]) and not h.is_owner(upper):
            own[place], above[-1, place] = both, ""
    counts = Counter(own)
    headings = [
        new if new and counts[new] == 1 and new != old else heading
        for new, old, heading in zip(own, table.own, table.headings, strict=True)
    ]
    return replace(table, own=own, headings=headings, head=above)


def _is_measure(heading: str) -> bool:
    name, role = split_heading(heading)
    return role is not None and not name


def unpivot(table: FileTable, known: Mapping[str, str]) -> pd.DataFrame | None:
    """A row for each row and bidder, indexed by the file's rows. None if no bidders run across.

    `known` has the roles that a user gave, by `spoken` heading.
    """
    blocks = _blocks(table, known)
    bids = _bids(table, blocks, known)
    if not bids:
        return None
    taken = {place for block in blocks for place in block.places.values()}
    columns = {
        heading: table.cells[:, place].repeat(len(bids))
        for place, heading in _shared(table, taken).items()
    }
    blank = np.full(len(table.rows), "", object)
    for role, heading in ACROSS.items():
        if role == "bidder" or any(role in bid.places for bid in bids):
            cells = [table.cells[:, b.places[role]] if role in b.places else blank for b in bids]
            if role == "bidder":
                cells = [np.where(c == "", b.name, c) for c, b in zip(cells, bids, strict=True)]
            columns[heading] = np.column_stack(cells).ravel()
    return pd.DataFrame(columns, index=table.rows.repeat(len(bids)), dtype=object)


def _shared(table: FileTable, taken: set[int]) -> dict[int, str]:
    """The columns of all bidders, under their own headings. A wide print repeats some of them."""
    firsts: dict[str, int] = {}
    shared = {}
    for place in (place for place in range(len(table.own)) if place not in taken):
        own, cells = table.own[place], table.cells[:, place]
        if own and firsts.setdefault(own, place) == place:
            shared[place] = own
        elif not own or ((cells != table.cells[:, firsts[own]]) & (cells != "")).any():
            shared[place] = table.headings[place]
    return shared


def _blocks(table: FileTable, known: Mapping[str, str]) -> list[_Block]:
    """Columns go together if their headings name one bidder, or else if they are neighbours."""
    has_items = holds_items(table.own, table.cells.T, known)
    found = {place: _measure(table, place, known, has_items) for place in range(len(table.own))}
    columns = [(place, *each) for place, each in found.items() if each]
    if any(role != "price" for _, _, role in columns) or not has_items:
        columns = [c for c in columns if split_heading(table.own[c[0]])[1] or _is_bidder(c[1])]
    unnamed = [role for _, name, role in columns if not name]
    opener = "amount" if unnamed[:1] + unnamed[-1:] == ["amount", "unit-price"] else "unit-price"
    blocks: list[_Block] = []
    for place, name, role in columns:
        block = next((b for b in blocks[::-1] if b.name.casefold() == name.casefold()), None)
        is_next = not name and block and role == opener and set(block.places) != {"bidder"}
        if block is None or role in block.places or is_next or (not name and role == "bidder"):
            blocks.append(block := _Block(name))
        block.places[role] = place
    for block in blocks:
        lacking = [role for role in ("amount", "unit-price") if role not in block.places]
        if "price" in block.places and (len(lacking) == 1 or (lacking and not has_items)):
            block.places[lacking[0]] = block.places.pop("price")
    _name_from_above(table.head, blocks)
    return blocks if has_items else [b for b in blocks if _is_bidder(b.name) or len(unnamed) > 1]


def _measure(
    table: FileTable, place: int, known: Mapping[str, str], has_items: bool
) -> tuple[str, str] | None:
    """The bidder that a column's heading names, if any, and the column's role."""
    own, cells = table.own[place], table.cells[:, place]
    said, (name, role) = h.spoken(own), split_heading(own)
    if known.get(h.spoken(table.headings[place])) not in (None, *ACROSS):
        return None
    if role is None and table.groups[place] and _is_measure(table.groups[place][-1]):
        role = split_heading(table.groups[place][-1])[1]
    if numbered := _NUMBERED.fullmatch(h.spoken(name)):
        number = numbered[1]
        name = f"Bidder {_ORDINALS.index(number) + 1 if number in _ORDINALS else number.upper()}"
    if not mostly(is_number, cells):
        if role in (None, "bidder") and numbered and not said.isalpha():
            return name, "bidder"
        if h.BIDDER.search(said) and table.own.count(own) > 1:
            return "", "bidder"
        return (name, role) if role and role != "bidder" and (cells == "").all() else None
    others = (h.QUANTITY, h.ITEM, h.RANK, h.ID, h.IDENTIFIER, h.BIDDERS, h.DAY, h.YEAR, h.CODE)
    if not numbered and any(pattern.search(said) for pattern in others):
        return None
    if role is None and not _is_bidder(name):
        is_free = has_items and own and not (h.LINE.search(said) or h.MEASURE.search(said))
        return (name, "price") if is_free else None
    if h.ESTIMATE.search(said) and (not has_items or len(set(cells) - {""}) == 1 < len(cells)):
        return None
    return None if role == "bidder" else (name, role or "price")


def _is_bidder(name: str) -> bool:
    return name.startswith("Bidder ") or h.is_company(name) or h.is_owner(name)


def _name_from_above(above: Cells, blocks: list[_Block]) -> None:
    """Names stand in the rows that have text over most blocks, with addresses and remarks."""
    unnamed = [block for block in blocks if not block.name]
    over = [[_texts(row, block) for row in above] for block in unnamed]
    counts = [sum(map(bool, row)) for row in zip(*over, strict=True)]
    for block, rows in zip(unnamed, over, strict=True):
        shared = [row for row, n in zip(rows, counts, strict=True) if 2 * n > len(unnamed)]
        texts = [cell for row in shared for cell in row] or [c for row in rows[::-1] for c in row]
        near = [cell for row in rows[-2:] for cell in row]
        others = [cell for other in over if other is not rows for row in other for cell in row]
        own = [cell for cell in texts if cell not in others]
        names = [cell for cell in own if not _is_place(cell)]
        firms = [cell for cell in names if h.is_company(cell)]
        owners = [cell for cell in own + near if h.is_owner(cell) and cell not in others]
        block.name = next(iter(owners + firms + names + own), "")
        if remark := next((c for row in rows for c in row if h.REJECTED.search(h.spoken(c))), ""):
            block.name += "" if remark == block.name else f" ({remark})"


def _texts(row: Cells, block: _Block) -> list[str]:
    """The cells over a block that could name it. A fact such as `Opened: 2 May` does not."""
    places = sorted(block.places.values())
    cells = [re.sub(r"(?i)^(?:bidder|contractor|name) ?: *", "", row[p]) for p in places]
    return [
        cell
        for cell in cells
        if kind_of(cell) in ("text", "number") and not is_label(cell) and ": " not in cell
    ]


def _is_place(cell: str) -> bool:
    """`Bidder 2` or `Low bid`, which say less than a name."""
    said = h.spoken(cell)
    return kind_of(cell) == "number" or bool(_NUMBERED.fullmatch(said) or h.LOWEST.search(said))


def _bids(table: FileTable, blocks: list[_Block], known: Mapping[str, str]) -> list[_Block]:
    """The blocks that are bids or the estimate, or none if the table has a row for each bid."""
    roles = [role_of(heading, known) for heading in table.own]
    bids = [b for b in blocks if _has_prices(table, b) and not _is_statistic(table, b, blocks)]
    offers = [bid for bid in bids if not h.is_owner(bid.name)]
    unnamed = [bid for bid in offers if not bid.name and "bidder" not in bid.places]
    if not holds_items(table.own, table.cells.T, known):
        names = {bid.name for bid in offers}
        lacks_first = "Bidder 2" in names and "Bidder 1" not in names
        is_single = len(offers) < 2 and names != {"Bidder 1"}
        has_low_bid = "low-bid" in roles
        return [] if has_low_bid or lacks_first or is_single or unnamed else bids
    is_long = any(roles.count(role) == 1 for role in ("bidder", "rank"))
    # Beside a column of bidders, a further amount is the whole bid and no other bidder's.
    has_one_price = bool(unnamed) and sum("unit-price" in bid.places for bid in unnamed) < 2
    if (is_long and (len(offers) < 2 or has_one_price)) or bids == unnamed[:1] or not offers:
        return []
    # An unnamed block could be the estimate, which must never pass for a bid.
    if unnamed and len(offers) == len(bids):
        heading = table.headings[min(unnamed[0].places.values())]
        raise InputError(
            f"The prices under '{heading}' have no bidder's name. Write each bidder's name, or "
            "Estimate, above its first column."
        )
    for number, bid in enumerate(bids, 1):
        bid.name = bid.name or f"Bidder in block {number}"
    return bids


def _has_prices(table: FileTable, block: _Block) -> bool:
    """A form's spare columns are empty, or hold formulas that give zero."""
    places = [place for role, place in block.places.items() if role != "bidder"]
    return any(re.search("[1-9]", text(cell)) for cell in table.cells[:, places].ravel())


def _is_statistic(table: FileTable, block: _Block, blocks: list[_Block]) -> bool:
    """An average, a difference, or a `Low` that only repeats the others' lowest prices."""
    said = h.spoken(block.name)
    if h.STATISTIC.search(said) or _NO_BID.fullmatch(said):
        return True
    if not h.LOWEST.search(said):
        return False
    role, place = next(iter(block.places.items()))
    others = [other.places[role] for other in blocks if other is not block and role in other.places]
    repeats = (table.cells[:, others] == table.cells[:, [place]]).any(axis=1)
    return bool(repeats.mean() > 0.7)
