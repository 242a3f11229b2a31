"""The link that Excel saves to the add-in, which holds a path on its user's computer."""

import re
from collections.abc import Callable

from costcast_templates.xlsx.package import Package, drop, link_id
from costcast_templates.xlsx.tokens import Token, tokens
from costcast_templates.xlsx.workbook import SavedWorkbook

_ADDIN = re.compile(r"(^|[\\/])costcast\.xlam$", re.IGNORECASE)
# Another workbook's number opens a reference. In `Lines[2027]` the same marks hold a heading.
_NUMBER = re.compile(r"^\[(\d+)\]|(?<=^')\[(\d+)\]")
_LINKED = re.compile(r"\[\d+\]|![\w.@]+\(")


def unlink_addin(book: SavedWorkbook) -> None:
    """Write Costcast's formulas under their bare names, and take the link out."""
    package, called, used = book.package, set[int](), set[int]()

    def bare(token: Token) -> str:
        if number := _number(token):
            (called if token.is_costcast else used).add(number)
        return f"{token.function}(" if token.is_costcast else token.text

    _rewrite(package, bare)
    links, kept = {link.id: link for link in package.links(book.part)}, dict[int, int]()
    for number, entry in enumerate(list(package.read(book.part).iter("{*}externalReference")), 1):
        link = links.get(link_id(entry) or "")
        paths = [each.target for each in package.links(link.target)] if link else []
        if link and number not in used and (number in called or any(map(_ADDIN.search, paths))):
            package.edit(book.part)
            package.remove(book.part, link)
            drop(entry)
        else:
            kept[number] = len(kept) + 1
    for entries in package.read(book.part).findall("{*}externalReferences"):
        if not len(entries):
            drop(entries)

    def renumbered(token: Token) -> str:
        number = _number(token)
        return _NUMBER.sub(f"[{kept[number]}]", token.text) if number in kept else token.text

    if any(number != new for number, new in kept.items()):
        _rewrite(package, renumbered)


def _number(token: Token) -> int:
    found = _NUMBER.search(token.text)
    return int(found[1] or found[2]) if found else 0


def _rewrite(package: Package, word: Callable[[Token], str]) -> None:
    for part, element in package.formula_elements():
        if _LINKED.search(element.text):
            text = "".join(map(word, tokens(element.text)))
            if text != element.text:
                package.edit(part)
                element.text = text
