"""Pictures, shapes and the frames of charts."""

import struct
from collections.abc import Iterator

from costcast.phrases import some_of
from costcast_templates.issue.client_copy.paths import without_paths
from costcast_templates.issue.client_copy.visibility import Visibility
from costcast_templates.xlsx.areas import Area, Place
from costcast_templates.xlsx.package import TRUE, Element, Package, drop, keep_attributes, tag
from costcast_templates.xlsx.workbook import SavedWorkbook

_KNOWN_FRAMES = ("/chart", "/chartex", "/diagram")
_UNSEEN = ("{*}hlinkClick", "{*}hlinkHover", "{*}hlinkMouseOver", "{*}extLst")
_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"
_PNG_CHUNKS = {b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP"}
_PNG_CHUNKS |= {b"pHYs"}
# Comments, and the application segments but for JFIF, the colour profile and Adobe's transform.
_JPEG_NOTES = {0xFE, *range(0xE0, 0xF0)} - {0xE0, 0xE2, 0xEE}
_JPEG_SCAN = 0xDA


def clean_drawings(book: SavedWorkbook, visibility: Visibility) -> list[str]:
    """Gives notes for the user."""
    package, cropped, lost, covered = book.package, [], [], list[str]()
    for sheet, part in book.sheets.items():
        for link in package.links(part, "drawing"):
            root = package.edit(link.target)
            for anchor in list(root):
                if _is_folded(anchor, visibility.rows[sheet], visibility.columns[sheet]):
                    drop(anchor)
                elif not _is_self_contained(anchor):
                    drop(anchor)
                    lost.append(sheet)
            _drop_hidden_shapes(root)
            covered += [str(place) for anchor in root for place in _covered(book, sheet, anchor)]
            cropped += [sheet for each in root.iter("{*}srcRect") if set(each.values()) - {"0"}]
    for part in package.parts_of_type("drawing+xml", "chartshapes+xml"):
        _clean_shapes(package.edit(part))
    notes = {
        "Linked pictures, slicers or ink were removed from {}.": lost,
        "A cropped picture on {} still holds the part that was cut off.": cropped,
        "These cells lie under a picture, a shape or a chart, but are in the copy: {}.": covered,
    }
    return [text.format(some_of(list(dict.fromkeys(on)))) for text, on in notes.items() if on]


def clean_pictures(package: Package) -> None:
    """A camera or an editor writes places, names and paths into a picture."""
    for name, content in package.parts.items():
        if content.startswith(_PNG):
            package.parts[name] = _PNG + b"".join(_png_chunks(content))
        elif content.startswith(_JPEG):
            package.parts[name] = _JPEG + b"".join(_jpeg_segments(content))


def _is_folded(anchor: Element, rows: set[int], columns: set[int]) -> bool:
    """Whether it has no size, or shrank to nothing with the rows or columns under it."""
    start, end = anchor.find(".//{*}from"), anchor.find(".//{*}to")
    if start is None or end is None:
        return False
    if [each.text for each in start] == [each.text for each in end]:
        return True
    if start.getparent().get("editAs", "twoCell") != "twoCell":
        return False
    for name, hidden in (("row", rows), ("col", columns)):
        last = int(end.findtext(f"{{*}}{name}")) + (int(end.findtext(f"{{*}}{name}Off")) > 0)
        span = range(int(start.findtext(f"{{*}}{name}")) + 1, last + 1)
        if span and hidden.issuperset(span):
            return True
    return False


def _covered(book: SavedWorkbook, sheet: str, anchor: Element) -> list[Place]:
    """The filled cells that it hides wholly. A line, or a shape with no fill, hides none."""
    ends = [anchor.find(f".//{{*}}{name}") for name in ("from", "to")]
    is_clear = anchor.findall("{*}sp/{*}spPr/{*}noFill") or anchor.findall("{*}cxnSp")
    if is_clear or None in ends:
        return []
    start, end = ({tag(each): int(each.text) for each in corner} for corner in ends)
    top, left = (start[name] + 1 + (start[f"{name}Off"] > 0) for name in ("row", "col"))
    area = book.used(Area(sheet, top, left, end["row"], end["col"]))
    return [place for place in area.places() if place in book.values]


def _is_self_contained(anchor: Element) -> bool:
    return (
        all(each.get("uri", "").endswith(_KNOWN_FRAMES) for each in anchor.iter("{*}graphicData"))
        and all(any(k.endswith("}embed") for k in each.attrib) for each in anchor.iter("{*}blip"))
        and next(anchor.iter("{*}contentPart"), None) is None
    )


def _drop_hidden_shapes(root: Element) -> None:
    """Controls and embedded files leave a hidden shape in the drawing, too."""
    for properties in [each for each in root.iter("{*}cNvPr") if each.get("hidden") in TRUE]:
        shape = properties.getparent().getparent()
        while shape.getparent() is not None and tag(shape.getparent()) not in ("grpSp", "wsDr"):
            shape = shape.getparent()
        if shape.getparent() is not None:
            drop(shape)


def _clean_shapes(root: Element) -> None:
    for element in list(root.iter(*_UNSEEN)):
        drop(element)
    for element in root.iter():
        for key in element.attrib:
            if key in ("macro", "textlink") or key.endswith("}link"):
                del element.attrib[key]
        if tag(element) == "cNvPr":
            # A picture's name and description start as its file's name or path.
            keep_attributes(element, ("id",))
            element.set("name", f"Object {element.get('id')}")
        elif tag(element) == "t" and element.text:
            element.text = without_paths(element.text)


def _png_chunks(content: bytes) -> Iterator[bytes]:
    start = len(_PNG)
    while start + 8 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, start)
        if kind in _PNG_CHUNKS:
            yield content[start : start + length + 12]
        start += length + 12


def _jpeg_segments(content: bytes) -> Iterator[bytes]:
    start = len(_JPEG)
    while start + 4 <= len(content):
        mark, kind, length = struct.unpack_from(">BBH", content, start)
        if mark != 0xFF or kind in (_JPEG_SCAN, 0xFF):
            break
        if kind not in _JPEG_NOTES:
            yield content[start : start + length + 2]
        start += length + 2
    yield content[start:]
