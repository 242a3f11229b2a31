"""What a template holds only to be filled in, and a client's copy goes without."""

import re

from costcast.formulas.cells import is_blank
from costcast_templates.book import LISTS_NOTE, ROWS_NAME
from costcast_templates.listing import HINT
from costcast_templates.saved.areas import Place
from costcast_templates.saved.package import Element, drop
from costcast_templates.saved.workbook import SavedWorkbook


def hide_spare_rows(book: SavedWorkbook) -> None:
    """Those after a list's last line. Deleting them would move what other formulas point at."""
    for name in book.every_name(ROWS_NAME):
        if not (area := book.area(name.text)):
            continue
        used = [
            place.row
            for place, value in book.values.items()
            if place.sheet == area.sheet and not is_blank(value) and value != HINT
        ]
        last = max((row for row in used if area.top <= row <= area.bottom), default=area.top)
        for row in book.package.edit(book.sheets[area.sheet]).iterfind("{*}sheetData/{*}row"):
            if last < int(row.get("r")) <= area.bottom:
                row.set("hidden", "1")


def remove_lists(book: SavedWorkbook) -> None:
    """The sheet behind the drop-down lists names all of a team's trades, items and categories.

    It stays if anything but those lists reads it.
    """
    for sheet in [s for s in book.sheets if book.values.get(Place(s, 2, 1)) == LISTS_NOTE]:
        mention = re.compile(re.escape(sheet.replace("'", "''")) + "'?[!:]", re.IGNORECASE)
        own = [name.element for name in book.names.values() if name.sheet == sheet]
        rules = [
            (part, next(element.iterancestors("{*}dataValidation"), None))
            for part, element in book.package.formula_elements()
            if mention.search(element.text) and part != book.sheets[sheet] and element not in own
        ]
        if all(rule is not None for _, rule in rules):
            for part, rule in dict.fromkeys(rules):
                book.package.edit(part)
                _drop_rule(rule)
            book.remove_sheet(sheet)


def _drop_rule(rule: Element) -> None:
    """With any section that it leaves empty, which the format forbids."""
    rule.getparent().attrib.pop("count", None)
    while len(rule.getparent()) == 1:
        rule = rule.getparent()
    drop(rule)
