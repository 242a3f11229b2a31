"""A file's tables as one: bidders unpivoted, sections joined, and titles turned into columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from costcast.errors import InputError
from costcast.imports.histories import headings as h
from costcast.imports.histories.facts import contract_facts
from costcast.imports.histories.shapes import holds_items, is_counter, is_line_number, role_of
from costcast.imports.histories.unpivot import ACROSS, unpivot, with_one_header
from costcast.tables.cell_text import Cell, text, words
from costcast.tables.cells import Cells, carried_on, each, mostly
from costcast.tables.columnar import Columnar
from costcast.tables.dates import is_date
from costcast.tables.header import TableFact, facts_in
from costcast.tables.table import FileTable

# The columns for what is said above a header or between the rows.
ABOVE = {
    "id": "Contract above the header",
    "date": "Date above the header",
    "estimate": "Estimate above the header",
    "ignore": "Section titles",
}
UNNAMED = "unnamed contract"
LAID_OUT = {heading: role for role, heading in (ACROSS | ABOVE).items()}


@dataclass(eq=False)
class Part:
    """A table of a file. `frame` has a row for each bidder, and is indexed by the file's rows."""

    table: FileTable
    sheet: str
    known: Mapping[str, str]
    frame: pd.DataFrame = field(init=False)
    has_items: bool = field(init=False)
    facts: dict[str, Cell] = field(init=False)

    def __post_init__(self) -> None:
        table = with_one_header(self.table)
        self.has_items = holds_items(table.own, table.cells.T, self.known)
        long = unpivot(table, self.known)
        plain = pd.DataFrame(table.cells, table.rows, table.headings, object)
        self.frame = plain if long is None else long
        self.facts = contract_facts(table.facts)

    def column(self, role: str) -> str | None:
        """The heading of the column that is likeliest to have a role."""
        found = [name for name in self.frame if self._role(str(name)) == role]
        found.sort(key=lambda name: (name not in LAID_OUT, not self._is_preferred(role, str(name))))
        return str(found[0]) if found else None

    def cells(self, role: str) -> Cells:
        name = self.column(role)
        return self.frame[name].to_numpy() if name else np.empty(0, object)

    def names(self, role: str) -> set[str]:
        return {words(cell) for cell in set(self.cells(role))} - {""}

    @property
    def has_bids(self) -> bool:
        return bool(self.column("bidder") and self.column("amount"))

    @property
    def has_ids(self) -> bool:
        if not (name := self.column("id")):
            return any(h.NAME.search(h.spoken(str(c))) and c != "Name" for c in self.frame)
        if h.spoken(name) in self.known or not h.BARE_ID.search(h.spoken(name)):
            return True
        ids = self.cells("id")
        if not self.has_items:
            return not is_counter(ids)
        return not is_line_number(ids, self.cells("item"), map(self.cells, ("unit", "quantity")))

    def _role(self, heading: str) -> str | None:
        said = h.spoken(heading)
        if role := LAID_OUT.get(heading) or role_of(heading, self.known):
            return "date" if role == "year" else role
        if h.BID.search(said):
            return "amount"
        is_day = h.DAY.search(said) and mostly(is_date, self.frame[heading].to_numpy())
        return "date" if h.YEAR.search(said) or (is_day and not h.OTHER_DAY.search(said)) else None

    def _is_preferred(self, role: str, heading: str) -> bool:
        if role == "id":
            return not h.BARE_ID.search(h.spoken(heading))
        return role != "item" or "desc" in h.spoken(heading)


def lay_out(parts: Sequence[Part]) -> Columnar | None:
    """The table of all the pay items, or else of all the bids. None if the file has neither."""
    is_itemised = any(part.has_items for part in parts)
    parts = [piece for part in parts for piece in _by_contract(part)]
    main = [part for part in parts if (part.has_items if is_itemised else part.has_bids)]
    if not main:
        return None
    _share_facts(parts, main)
    left_out = [_on_sheet(part, *noted) for part in parts for noted in part.table.left_out]
    for side in (part for part in parts if part not in main):
        if not _attach(side, parts, main):
            left_out += [_on_sheet(side, row, "another table") for row in side.table.rows.tolist()]
    for part in main:
        _add_facts(part, is_alone=len(main) == 1)
        if part.has_items and (len(main) > 1 or _notes(part.table)):
            _add_titles(part)
    frame = pd.concat(list(_under_one_heading(main))).astype(object)
    cells = np.where(frame.isna(), "", frame.to_numpy())
    headings, first = list(frame.columns), main[0].table
    table = FileTable(
        headings=headings,
        cells=cells,
        rows=frame.index.to_numpy(),
        header_row=first.header_row,
        title=first.title,
        separator=first.separator,
        left_out=left_out,
        own=[dict(zip(first.headings, first.own, strict=True)).get(n, n) for n in headings],
    )
    return Columnar.of(table)


def _on_sheet(part: Part, row: int, reason: str) -> tuple[int, str]:
    return row, f"{reason} (sheet {part.sheet})" if part.sheet else reason


def _notes(table: FileTable) -> list[tuple[int, str]]:
    """The rows of text between a table's lines."""
    noted = [(row, reason.partition(": ")[2]) for row, reason in table.left_out]
    return sorted((row, said) for row, said in noted if said and row > table.header_row)


def _by_contract(part: Part) -> Iterator[Part]:
    """A row such as `Contract 12` between the lines starts another contract."""
    table = part.table
    notes = [(row, facts_in(np.array(said.split(" | "), object))) for row, said in _notes(table)]
    starts = [row for row, facts in notes if "id" in contract_facts(facts) and row < table.rows[-1]]
    if not starts or part.has_ids or not (part.has_items or part.has_bids):
        yield part
        return
    shared = [fact for fact in table.facts if "id" not in contract_facts([fact])]
    for start, end in pairwise([0, *starts, np.inf]):
        if not (within := (table.rows > start) & (table.rows < end)).any():
            continue
        own = [
            fact for row, facts in notes if start <= row < table.rows[within][0] for fact in facts
        ]
        piece = Part(replace(table, left_out=[]), part.sheet, part.known)
        piece.table = replace(table, left_out=[n for n in table.left_out if start <= n[0] < end])
        piece.frame = part.frame[(part.frame.index > start) & (part.frame.index < end)].copy()
        piece.facts = contract_facts(shared if start else table.facts) | contract_facts(own)
        yield piece


def _share_facts(parts: Sequence[Part], main: Sequence[Part]) -> None:
    """Give each table its contract. Sections and further bidders go with the table before."""
    before: Part | None = None
    pending: dict[str, Cell] = {}
    for number, part in enumerate(parts, 1):
        if part not in main:
            is_apart = part.sheet and not any(part.sheet == other.sheet for other in main)
            pending = {} if is_apart and len(main) > 1 else pending | part.facts
            continue
        part.facts, pending = pending | part.facts, {}
        if before and _continues(part, before):
            part.facts = before.facts | part.facts
            _drop_repeated_estimate(part, parts[: number - 1])
        elif before and before.sheet == part.sheet and "date" in main[0].facts:
            # A list of one letting's results names the day once.
            is_dated = sum("date" in other.facts or "day" in other.facts for other in main[1:])
            part.facts = ({} if is_dated else {"letting": main[0].facts["date"]}) | part.facts
        part.facts.setdefault("id", f"{UNNAMED} {number}")
        before = part


def _drop_repeated_estimate(part: Part, earlier: Sequence[Part]) -> None:
    """A tab with more bidders than fit on a page prints the estimate beside each group of them."""

    def estimate(table: Part) -> list[tuple[Cell, ...]]:
        roles = [role for role in ("bidder", "item", "unit-price", "amount") if table.column(role)]
        rows = zip(*map(table.cells, roles), strict=True)
        return [row for row in rows if h.is_owner(text(row[0]))] if "bidder" in roles else []

    others = [other for other in earlier if other.facts.get("id") == part.facts["id"]]
    if (own := estimate(part)) and own in map(estimate, others):
        is_offer = ~each(lambda name: h.is_owner(text(name)), part.cells("bidder"), bool)
        part.frame = part.frame[is_offer].copy() if is_offer.any() else part.frame


def _continues(part: Part, before: Part) -> bool:
    if "id" in part.facts:
        return part.facts["id"] == before.facts["id"]
    if any(part.facts.get(role) not in (None, before.facts.get(role)) for role in part.facts):
        return False
    titles = {words(title) for title in _titles(part)} - set(map(words, _titles(before)))
    titles -= part.names("bidder")
    if not part.has_items:
        return not titles
    if any(h.ALTERNATE.search(title) for title in titles):
        return True
    items, earlier = part.names("item"), before.names("item")
    bidders, others = (
        {name for name in one.names("bidder") if not h.is_owner(name)} for one in (part, before)
    )
    if not bidders & others:
        return items == earlier and _quantities(part) == _quantities(before)
    is_section = any(h.SECTION.search(title) for title in titles - {words(part.sheet)})
    return bidders == others and (is_section or 2 * len(items & earlier) <= len(items))


def _quantities(part: Part) -> set[str]:
    return {name for name in part.names("quantity") if re.search(r"\d", name)}


def _titles(part: Part) -> list[str]:
    return [*part.table.title, part.sheet]


def _attach(side: Part, parts: Sequence[Part], main: Sequence[Part]) -> bool:
    """Use a table beside the main ones as a list of bidders or of contracts, if it is one."""
    if side.column("unit-price") or len(re.findall("(?i)unit", str(side.table.own))) > 1:
        raise InputError(
            f"The table in row {side.table.header_row} has unit prices but no column of items. "
            "Give it the items' descriptions, units and quantities."
        )
    if side.has_bids or (side.column("bidder") and _bidder_numbers(side) is not None):
        return sum(_add_bidders(side, part) for part in _neighbours(side, parts, main)) > 0
    if side.has_ids and side.column("id"):
        return sum(_add_contracts(side, part) for part in main) > 0
    return len(side.table.rows) == 1 and any(
        TableFact(side.table.own[0], side.table.cells[0, 0]) in part.table.facts for part in main
    )


def _neighbours(side: Part, parts: Sequence[Part], main: Sequence[Part]) -> list[Part]:
    """The tables of the contract that a list of bidders stands next to, or all if it has ids."""
    if side.has_ids:
        return list(main)
    order = [part for part in parts if part.has_items or part.column("bidder")]
    # Either every list of bidders precedes its items, or every one follows them.
    order = order[::-1] if order[0].has_items else order
    rest = order[order.index(side) :]
    near = next((part for part in rest if part.has_items), None)
    return [
        part
        for part in main
        if near and (part is near or (not part.has_ids and part.facts["id"] == near.facts["id"]))
    ]


def _bidder_numbers(side: Part) -> Cells | None:
    found = [name for name in side.frame if h.BIDDER_NUMBER.search(h.spoken(str(name)))]
    found += [name for name in side.frame if h.BARE_ID.search(h.spoken(str(name)))]
    return side.frame[found[0]].to_numpy() if found else None


def _bidder_key(name: Cell) -> str:
    return re.sub(r"^(?:bidder )?0*", "", words(name))


def _ids(part: Part) -> Cells:
    if part.has_ids and part.column("id"):
        return carried_on(part.cells("id"))
    return np.full(len(part.frame), text(part.facts.get("id", "")), object)


def _add_bidders(side: Part, part: Part) -> bool:
    """Name the numbered bidders, and add each bid as a total that its lines must match."""
    bidder, item, ids = part.column("bidder"), part.column("item"), set(_ids(part))
    if not (bidder and item) or (len(ids - {""}) > 1 and not side.has_ids):
        return False
    is_own = np.isin(_ids(side), list(ids)) if side.has_ids else np.ones(len(side.frame), bool)
    names, numbers = side.cells("bidder")[is_own], _bidder_numbers(side)
    if numbers is not None:
        by_number = dict(zip(map(_bidder_key, numbers[is_own]), names, strict=True))
        named = each(lambda name: by_number.get(_bidder_key(name), name), part.cells("bidder"))
        part.frame[bidder] = pd.Series(named, part.frame.index, object)
    if side.has_bids:
        listed = side.frame[is_own]
        remarks = [[c for c in row if h.REJECTED.search(words(c))] for row in listed.to_numpy()]
        columns = {
            item: [" ".join(["Total listed", *remark]) for remark in remarks],
            bidder: names,
            part.column("amount") or part.column("unit-price") or ACROSS["price"]: side.cells(
                "amount"
            )[is_own],
        }
        if side.has_ids and part.has_ids:
            columns[str(part.column("id"))] = _ids(side)[is_own]
        added = pd.DataFrame(columns, listed.index, dtype=object)
        part.frame = pd.concat([part.frame, added]).astype(object).fillna("")
    return bool(is_own.any())


def _add_contracts(side: Part, part: Part) -> bool:
    """Look each contract up by its id, and take the columns that the main table lacks."""
    ids = _ids(part)
    if not part.has_ids and len(side.frame) == 1 and ids[0].startswith(UNNAMED):
        part.facts["id"] = ids[:] = _ids(side)[0]
    listed = side.frame.set_axis(pd.Index(_ids(side), dtype=object))
    if listed.index.has_duplicates or not listed.index.isin(ids).any():
        return False
    present = {h.spoken(str(name)) for name in part.frame}
    for name in map(str, listed):
        role = role_of(name, side.known)
        is_said = role in ("id", "estimate") and part.column(role)
        if h.spoken(name) not in present and not is_said and role in (None, "estimate"):
            cells = listed[name].reindex(ids).fillna("").to_numpy()
            part.frame[name] = pd.Series(cells, part.frame.index, object)
    return True


def _add_facts(part: Part, *, is_alone: bool) -> None:
    """A list of several projects takes no title for each one's id, estimate or date."""
    facts, is_dated = dict(part.facts), bool(part.column("date"))
    is_list = not part.has_items and is_alone and (is_dated or bool(part.column("estimate")))
    is_single = len(set(_ids(part)) - {""}) == 1 and not is_list
    if part.has_ids or is_list:
        del facts["id"]
    if not is_single:
        facts.pop("day", None)
        facts.pop("estimate", None)
    if day := facts.get("date") or facts.get("day") or facts.get("letting"):
        facts["date"] = day
    for role in ("id", "date", "estimate"):
        if role in facts and (role == "id" or not part.column(role)):
            part.frame[ABOVE[role]] = pd.Series(facts[role], part.frame.index, object)


def _add_titles(part: Part) -> None:
    """Put the titles of sections back between the lines, since they mark the alternates."""
    first = next((title for title in _titles(part)[::-1] if h.ALTERNATE.search(words(title))), "")
    notes = [(row, said) for row, said in _notes(part.table) if row < part.table.rows[-1]]
    rows, titles = zip((0, first), *notes, strict=True)
    added = pd.DataFrame({ABOVE["ignore"]: titles}, pd.Index(rows), dtype=object)
    for name in set(ABOVE.values()) & set(part.frame):
        added[name] = part.frame[name].iloc[0]
    # A list of bidders was put last, wherever it stands in the file.
    order = np.concatenate([np.maximum.accumulate(part.frame.index), rows]).argsort(kind="stable")
    added.index = pd.Index([part.table.header_row, *rows[1:]])
    part.frame = pd.concat([part.frame, added]).iloc[order].astype(object).fillna("")


def _under_one_heading(parts: Sequence[Part]) -> Iterator[pd.DataFrame]:
    """One table's `Qty` is the next one's `Quantity`."""
    firsts: dict[str, str] = {}
    roles = ("item", "unit", "quantity", "bidder", "unit-price", "amount", "date", "estimate", "id")
    for part in parts:
        keys = {part.column(role): f"<{role}>" for role in roles}
        names = {
            name: firsts.setdefault(keys.get(str(name)) or str(name).casefold(), str(name))
            for name in part.frame
        }
        is_distinct = len(set(names.values())) == len(names)
        yield part.frame.rename(columns=names) if is_distinct else part.frame
