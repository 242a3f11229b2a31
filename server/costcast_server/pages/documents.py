"""The text of an uploaded PDF or Word report, by section."""

import io
import re
from collections.abc import Sequence
from zipfile import ZipFile

from costcast.errors import InputError, quoted
from costcast.limits import check_unpacked
from costcast.names import plain

_PAGES, _CHARACTERS = 300, 200_000
_NUMBERING = re.compile(r"^[\d.\s]+")


def document_lines(name: str, content: bytes) -> list[str]:
    kind = name.rpartition(".")[2].lower()
    if kind not in _READERS:
        raise InputError(f"{quoted(name)} is no PDF or .docx file. Save it as one, or paste it.")
    try:
        lines = [line.strip() for line in _READERS[kind](content) if line.strip()]
    except InputError:
        raise
    except Exception:  # Both libraries let many kinds of error out of a damaged file.
        raise InputError(
            f"{quoted(name)} is damaged, or has a password. Save it again, or paste its text."
        ) from None
    if not lines:
        raise InputError(f"{quoted(name)} holds no text: is it a scan? Paste the text instead.")
    if sum(map(len, lines)) > _CHARACTERS:
        raise InputError(
            f"{quoted(name)} holds over {_CHARACTERS:,} characters. Paste the sections that matter."
        )
    return lines


def sections(lines: list[str], headings: Sequence[str]) -> dict[str, str]:
    """The text after each of these headings, up to the next of them."""
    known = {plain(heading.replace("_", " ")): heading for heading in headings}
    found, current = dict[str, list[str]](), list[str]()
    for line in lines:
        title, _, rest = line.partition(":")
        if heading := known.get(plain(_NUMBERING.sub("", title))):
            current, line = found.setdefault(heading, []), rest
        current.append(line)
    return {heading: " ".join(text).strip() for heading, text in found.items()}


def _pdf(content: bytes) -> list[str]:
    from pypdf import PdfReader

    pages = PdfReader(io.BytesIO(content)).pages
    if len(pages) > _PAGES:
        raise InputError(f"The PDF has {len(pages)} pages, and the limit is {_PAGES}. Split it.")
    return [line for page in pages for line in page.extract_text().splitlines()]


def _word(content: bytes) -> list[str]:
    from docx import Document
    from docx.oxml.ns import qn

    with ZipFile(io.BytesIO(content)) as archive:
        check_unpacked(archive, "The document")
    # Walking the XML takes in the paragraphs inside tables, in their order.
    return [each.text for each in Document(io.BytesIO(content)).element.body.iter(qn("w:p"))]


_READERS = {"pdf": _pdf, "docx": _word}
