"""An .xlsx file as its parts. A part that nobody edits is copied byte for byte."""

import io
import posixpath
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from lxml import etree

from costcast.errors import InputError
from costcast.limits import check_unpacked

Element = Any
_CONTENT_TYPES = "[Content_Types].xml"
_PARSER = etree.XMLParser(resolve_entities=False)
_FORMULA_TAGS = ["f", "formula", "formula1", "formula2", "definedName"]
_FORMULA_TAGS += ["calculatedColumnFormula", "totalsRowFormula"]


class Link(NamedTuple):
    """A relationship. `kind` is the last word of its type; `target` is a part, unless external."""

    id: str
    kind: str
    target: str
    is_external: bool
    element: Element


class Package:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._trees: dict[str, Element] = {}
        self._edited: set[str] = set()
        if path.suffix.lower() not in (".xlsx", ".xlsm"):
            raise InputError(f"{path} is not an .xlsx or .xlsm file. Save it as .xlsx.")
        try:
            with ZipFile(path) as archive:
                check_unpacked(archive, str(path))
                self.parts = {name: archive.read(name) for name in archive.namelist()}
        except (BadZipFile, zlib.error, EOFError, RuntimeError):
            raise self.damaged() from None
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error.strerror}). Check its name.") from None

    def damaged(self) -> InputError:
        return InputError(
            f"{self.path} is damaged, has a password, or is no workbook. Open it in your "
            "spreadsheet program, and save a copy as .xlsx without a password."
        )

    def read(self, part: str) -> Element:
        if part not in self._trees:
            try:
                self._trees[part] = etree.fromstring(self.parts[part], _PARSER)
            except (KeyError, etree.XMLSyntaxError):
                raise self.damaged() from None
        return self._trees[part]

    def edit(self, part: str) -> Element:
        self._edited.add(part)
        return self.read(part)

    def links(self, part: str, kind: str | None = None) -> list[Link]:
        """A part's relationships. Those of the package itself are under the empty name."""
        if _links_part(part) not in self.parts:
            return []
        links = []
        for element in self.read(_links_part(part)).iterchildren("{*}Relationship"):
            target, is_external = element.get("Target", ""), element.get("TargetMode") == "External"
            if not is_external:
                target = posixpath.join("/", posixpath.dirname(part), unquote(target))
                target = posixpath.normpath(target).lstrip("/")
            own = element.get("Type", "").rpartition("/")[2]
            links.append(Link(element.get("Id"), own, target, is_external, element))
        return [link for link in links if kind in (None, link.kind)]

    def remove(self, part: str, link: Link) -> None:
        """Take out what a part links to, and every mention of it in the package's own lists."""
        self.edit(_links_part(part)).remove(link.element)
        for name in (link.target, _links_part(link.target)):
            self.parts.pop(name, None)
        for entry in self.edit(_CONTENT_TYPES).findall("{*}Override"):
            if entry.get("PartName").lstrip("/") in (link.target, _links_part(link.target)):
                drop(entry)

    def types(self) -> dict[str, str]:
        """Each part's content type, which is listed under its name or else its extension."""
        entries = self.read(_CONTENT_TYPES).iterchildren("{*}Default", "{*}Override")
        known = {
            e.get("PartName", e.get("Extension", "")).lower(): e.get("ContentType", "")
            for e in entries
        }
        return {
            name: known.get(f"/{name.lower()}") or known.get(name.lower().rpartition(".")[2], "")
            for name in self.parts
        }

    def parts_of_type(self, *endings: str) -> list[str]:
        return [name for name, kind in self.types().items() if kind.endswith(endings)]

    def formula_elements(self) -> Iterator[tuple[str, Element]]:
        """Wherever a formula is written: cells, names, rules, tables and charts."""
        tags = [f"{{*}}{tag}" for tag in _FORMULA_TAGS]
        for part in self.parts_of_type("main+xml", "sheet+xml", "table+xml", "chart+xml"):
            yield from ((part, each) for each in list(self.read(part).iter(*tags)) if each.text)

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
            for name, content in self.parts.items():
                if name in self._edited:
                    content = etree.tostring(self._trees[name], encoding="UTF-8", standalone=True)
                archive.writestr(name, content)
        return buffer.getvalue()


def drop(element: Element) -> None:
    element.getparent().remove(element)


def add_child(parent: Element, name: str, place: int | None = None) -> Element:
    """A new element in its parent's namespace, last unless it has a place."""
    child = etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name))
    if place is not None:
        parent.insert(place, child)
    return child


def link_id(element: Element) -> str | None:
    return next((value for key, value in element.items() if key.endswith("}id")), None)


def _links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")
