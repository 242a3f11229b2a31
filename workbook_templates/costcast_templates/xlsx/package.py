"""An .xlsx file as its parts. A part that nobody edits is copied byte for byte."""

import io
import posixpath
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from lxml import etree

from costcast.errors import InputError
from costcast.limits import check_unpacked, check_workbook

Element = Any
TRUE = ("1", "true")
_CONTENT_TYPES = "[Content_Types].xml"
_CELL_STARTS = (b"<c ", b"<c>", b":c ", b":c>")
_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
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
    def __init__(self, path: Path, content: bytes | None = None) -> None:
        """`content` stands for the file, where that is not written yet."""
        self.path = path
        self._trees: dict[str, Element] = {}
        self._edited: set[str] = set()
        if path.suffix.lower() not in (".xlsx", ".xlsm"):
            raise InputError(f"{path} is not an .xlsx or .xlsm file. Save it as .xlsx.")
        try:
            with ZipFile(path if content is None else io.BytesIO(content)) as archive:
                check_unpacked(archive, str(path))
                self.parts = {name: archive.read(name) for name in archive.namelist()}
        except (BadZipFile, zlib.error, EOFError, RuntimeError):
            raise self.damaged() from None
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error.strerror}). Check its name.") from None
        sheets = (xml for name, xml in self.parts.items() if "sheets/" in name)
        check_workbook(sum(xml.count(start) for xml in sheets for start in _CELL_STARTS), str(path))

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

    def add(self, owner: str, kind: str, name: str, content_type: str, content: bytes) -> str:
        """A new part beside its owner, and the id of the link to it."""
        part = posixpath.join(posixpath.dirname(owner), name)
        self.parts[part] = content
        # Strict and transitional files name the types of their links differently.
        family = self.links("", "officeDocument")[0].element.get("Type").rpartition("/")[0]
        link = add_child(self.edit(_links_part(owner)), "Relationship")
        link.attrib.update({"Id": PurePosixPath(name).stem, "Type": f"{family}/{kind}"})
        link.set("Target", name)
        self.set_type(part, content_type)
        return str(link.get("Id"))

    def set_type(self, part: str, content_type: str) -> None:
        types = self.edit(_CONTENT_TYPES)
        own = (e for e in types if e.get("PartName", "").lower() == f"/{part.lower()}")
        if (entry := next(own, None)) is None:
            entry = add_child(types, "Override")
        entry.attrib.update({"PartName": f"/{part}", "ContentType": content_type})

    def keep_only(self, is_wanted: Callable[[str, Link], bool]) -> None:
        """Keep the parts that wanted links lead to from the package's root, and nothing else."""
        reached = [""]
        for part in reached:
            for link in self.links(part):
                if not is_wanted(part, link):
                    self.edit(_links_part(part)).remove(link.element)
                elif not link.is_external and link.target not in reached:
                    reached.append(link.target)
        kept = {_CONTENT_TYPES, *reached, *(_links_part(p) for p in reached if self.links(p))}
        self.parts = {name: content for name, content in self.parts.items() if name in kept}
        listed = {f"/{name}".lower() for name in self.parts}
        listed |= {name.rpartition(".")[2] for name in listed}
        for entry in list(self.edit(_CONTENT_TYPES)):
            if entry.get("PartName", entry.get("Extension", "")).lower() not in listed:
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


def tag(element: Element) -> str:
    """Its name, without the namespace."""
    return str(element.tag).rpartition("}")[2]


def keep_children(parent: Element, names: Collection[str]) -> None:
    for child in list(parent):
        if tag(child) not in names:
            drop(child)


def keep_attributes(element: Element, names: Collection[str]) -> None:
    for key in set(element.keys()) - set(names):
        del element.attrib[key]


def section(root: Element, name: str, order: Sequence[str]) -> Element:
    """A child that is made if it is absent, at its place in the order that the format demands."""
    if (found := root.find(f"{{*}}{name}")) is not None:
        return found
    ahead = root.iterchildren(*(f"{{*}}{each}" for each in order[: order.index(name)]))
    return add_child(root, name, max(map(root.index, ahead)) + 1)


def add_child(parent: Element, name: str, place: int | None = None) -> Element:
    """A new element in its parent's namespace, last unless it has a place."""
    child = etree.SubElement(parent, parent.tag.removesuffix(tag(parent)) + name)
    if place is not None:
        parent.insert(place, child)
    return child


def link_id(element: Element) -> str | None:
    return next((value for key, value in element.items() if key.endswith("}id")), None)


def _links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")
