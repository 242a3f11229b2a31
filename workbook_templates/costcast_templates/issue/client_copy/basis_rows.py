"""The rows of a client's Basis: without hidden lines and risks, or prompts that are unanswered."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from costcast.phrases import counted, some_of
from costcast_templates.issue.client_copy.hidden_names import HIDDEN_LINE, HIDDEN_RISK, HiddenNames
from costcast_templates.issue.entries import WARNINGS, is_prompt
from costcast_templates.issue.records import REASON
from costcast_templates.xlsx.areas import Place
from costcast_templates.xlsx.workbook import SavedWorkbook

# How the statement on one line starts, with its amount, and that on one risk.
_LINE, _RISK = re.compile(r"(-?[\d,]+): "), "A chance of "
_ON_MODELS = ("Appendix B", "House views")
_NO_DETAILS = "details are not shown."


class BasisRow(NamedTuple):
    """`place` is the item's cell. A heading stands to its left, and the statement to its right."""

    place: Place
    heading: str
    item: str
    statement: str

    @property
    def is_line_or_risk(self) -> bool:
        return bool(_LINE.match(self.statement)) or self.statement.startswith(_RISK)


def basis_rows(book: SavedWorkbook, sheet: str) -> Iterator[BasisRow]:
    heading = ""
    for row in sorted({place.row for place in book.values if place.sheet == sheet}):
        first, item, statement = (str(book.values.get(Place(sheet, row, n), "")) for n in (1, 2, 3))
        heading = first.strip() or heading
        if item or statement:
            yield BasisRow(Place(sheet, row, 2), heading, " ".join(item.split()), statement)


def withheld_rows(book: SavedWorkbook, sheet: str, hidden: HiddenNames) -> Iterator[BasisRow]:
    """Those that tell of something hidden, as the client is to read them."""
    for row in basis_rows(book, sheet):
        if (new := _withheld(row, hidden)) != row:
            yield new


def _withheld(row: BasisRow, hidden: HiddenNames) -> BasisRow:
    if row.is_line_or_risk and (row.item in hidden.texts or row.item in hidden.partly_hidden):
        # A line keeps its amount, so that the lines still add up to the total.
        amount = _LINE.match(row.statement)
        name = HIDDEN_LINE if amount else HIDDEN_RISK
        return row._replace(
            item=name if row.item in hidden.texts else row.item,
            statement=f"{amount[1]}: its {_NO_DETAILS}" if amount else f"Its {_NO_DETAILS}",
        )
    if row.heading == WARNINGS:
        whole = (n for n in hidden.names if n in row.statement)
        if any(re.search(rf"(?<![\w,.]){re.escape(n)}(?!\w)", row.statement) for n in whole):
            return row._replace(statement=f"It is about {HIDDEN_LINE.lower()}.")
        return row._replace(statement=hidden.reworded(row.statement))
    if row.heading.startswith(_ON_MODELS) and row.item.rpartition(" (")[0] in hidden.names:
        return row._replace(item=HIDDEN_LINE)
    return row


def withhold_in_basis(book: SavedWorkbook, sheet: str, hidden: HiddenNames) -> list[Place]:
    """Gives the rows that were changed."""
    rows = list(withheld_rows(book, sheet, hidden))
    for row in rows:
        _write(book, row.place, row.item)
        _write(book, row.place._replace(column=3), row.statement)
    return [row.place for row in rows]


def drop_prompts(book: SavedWorkbook, sheet: str) -> Iterator[str]:
    """A heading moves down to its first row that is left, or goes with the last. Gives notes."""
    rows, gone = list(basis_rows(book, sheet)), set[int]()
    filled = {place.row for place in book.values if place.sheet == sheet}
    beside = {place.row for place in book.values if place.sheet == sheet and place.column > 3}
    prompts = [row for row in rows if is_prompt(row.statement) and row.place.row not in beside]
    for heading, group in groupby(rows, lambda row: row.heading):
        own = list(group)
        kept = [row for row in own if row not in prompts]
        gone |= {row.place.row for row in own if row in prompts}
        if not kept:
            gone |= {own[-1].place.row + 1} - filled
        elif own[0] in prompts and (start := own[0].place._replace(column=1)) in book.values:
            _write(book, goal := kept[0].place._replace(column=1), heading)
            book.cells[goal].set("s", book.cells[start].get("s", "0"))
    for place in [p for p in book.values if p.sheet == sheet and p.row in gone]:
        _write(book, place, "")
    for line in book.package.edit(book.sheets[sheet]).iterfind("{*}sheetData/{*}row"):
        if int(line.get("r")) in gone:
            line.set("hidden", "1")
    if prompts:
        items = some_of([row.item for row in prompts])
        yield f"Rows of {sheet} that nobody filled in were left out: {items}."


def surprises_in_basis(book: SavedWorkbook, sheet: str, title: str) -> Iterator[str]:
    """`title` is what to call the Basis."""
    rows = list(basis_rows(book, sheet))
    if prompts := [row.item for row in rows if is_prompt(row.statement)]:
        yield f"{title} has rows that nobody filled in: {some_of(prompts)}."
    if warnings := [row.statement for row in rows if row.heading == WARNINGS]:
        said = " ".join(f'"{each}"' for each in [*warnings[:-1][:2], warnings[-1]])
        yield (
            f"{title} shows {counted(len(warnings), 'warning')} under {WARNINGS}: {said} "
            "Delete the row of each one that you have dealt with."
        )
    if reasons := [row.item for row in rows if REASON in row.statement]:
        yield (
            f"{title} gives your team's reasons for these: {some_of(reasons)}. If a reason is "
            "internal, delete it there."
        )


def _write(book: SavedWorkbook, place: Place, text: str) -> None:
    book.values.pop(place, None)
    if text:
        book.values[place] = text
    book.store(place, text or None)
