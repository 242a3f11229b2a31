"""The lines of an uploaded PDF or Word report, with the type that each is set in."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any, NamedTuple
from zipfile import ZipFile

from costcast.errors import InputError, quoted
from costcast.limits import (
    REPORT_CHARACTERS,
    REPORT_MARKUP_BYTES,
    REPORT_PAGES,
    LimitError,
    check_unpacked,
)
from costcast.phrases import some_of
from costcast.tables.formats import OLD_OFFICE

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_BOLD_FONT = re.compile(r"bold|black|heavy|demi|cmbx", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"\W*(page\W*)?([a-z]-)?(\d+|[ivx]+)(\s*(of|/)\s*\d+)?\W*", re.IGNORECASE)
# Running headers and footers are among this many lines at each end of a page. The margin is a
# share of the page's height.
_EDGE_LINES, _MARGIN = 4, 0.1


class DocLine(NamedTuple):
    """A paragraph of a Word document, or a printed line of a PDF.

    size: in points. bold: as much of its start as is bold.
    level: that of its heading style, from 1, or 0 if it has none.
    list_level: its depth in Word's automatic numbering, from 1, or 0.
    """

    text: str
    size: float
    bold: str = ""
    level: int = 0
    list_level: int = 0

    @property
    def is_bold(self) -> bool:
        return self.bold == self.text


class Document(NamedTuple):
    """`notes` tell the user what could not be read."""

    lines: list[DocLine]
    notes: list[str]


class _Run(NamedTuple):
    text: str
    size: float
    is_bold: bool


class _Printed(NamedTuple):
    """`height` is in points above the foot of the page."""

    line: DocLine
    height: int
    in_margin: bool


def read_document(name: str, content: bytes) -> Document:
    kind = name.rpartition(".")[2].lower()
    if kind not in _READERS:
        raise InputError(f"{quoted(name)} is no PDF or .docx file. Save it as one, or paste it.")
    try:
        document = _READERS[kind](name, content)
    except InputError:
        raise
    except Exception:  # Both libraries let many kinds of error out of a damaged file.
        raise InputError(f"{quoted(name)} is damaged. Save it again, or paste its text.") from None
    if not document.lines:
        raise InputError(
            f"{quoted(name)} holds no text: it is empty, or a scan. Upload the document that it "
            "was made from, run text recognition (OCR) on it, or type the text in."
        )
    _check_length(sum(len(line.text) for line in document.lines), name)
    return document


def _check_length(characters: int, name: str) -> None:
    if characters > REPORT_CHARACTERS:
        raise LimitError(
            f"{quoted(name)} holds over {REPORT_CHARACTERS:,} characters. Paste the sections that "
            "matter."
        )


def body_size(lines: Iterable[DocLine]) -> float:
    """The size of most of the prose. Tables and labels may outweigh it, and are often smaller."""
    prose, everything = Counter[float](), Counter[float]()
    for line in lines:
        everything[line.size] += len(line.text)
        if not line.is_bold and len(re.findall(r"\b[a-z]{2,}", line.text)) > 4:
            prose[line.size] += len(line.text)
    sizes = prose or everything
    return max(sizes, key=sizes.__getitem__, default=0)


def _line(runs: list[_Run]) -> DocLine:
    inked = [run for run in runs if run.text.strip()]
    bold = takewhile(lambda run: run.is_bold or not any(map(str.isalpha, run.text)), runs)
    size = max(inked, key=lambda run: len(run.text.strip())).size if inked else 0
    return DocLine(_text(runs), size, _text(bold) if any(run.is_bold for run in inked) else "")


def _text(runs: Iterable[_Run]) -> str:
    """Ligatures become letters, so that "traffic" is the same word as when it is typed."""
    return " ".join(unicodedata.normalize("NFKC", "".join(run.text for run in runs)).split())


def _split_at_breaks(runs: Iterable[_Run]) -> list[list[_Run]]:
    lines: list[list[_Run]] = [[]]
    for run in runs:
        first, *others = run.text.split("\n")
        lines[-1].append(run._replace(text=first))
        lines += [[run._replace(text=text)] for text in others]
    return lines


def _pdf(name: str, content: bytes) -> Document:
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(content))
    # A PDF that is only protected against editing opens with an empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        raise InputError(
            f"{quoted(name)} needs a password to open. Save a copy without one, or paste its text."
        )
    if (count := len(reader.pages)) > REPORT_PAGES:
        raise InputError(f"The PDF has {count} pages, and the limit is {REPORT_PAGES}. Split it.")
    pages = [_printed_lines(page) for page in reader.pages]
    body = body_size(each.line for page in pages for each in page)
    pages = _without_running_lines(pages, body)
    scans = [str(n + 1) for n, page in enumerate(pages) if not page and reader.pages[n].images]
    note = f"These pages are scans or pictures, and were not read: {some_of(scans)}."
    lines = [line for page in pages for line in _with_whole_headings(page, body)]
    return Document(lines, [note] if scans else [])


def _printed_lines(page: Any) -> list[_Printed]:
    from pypdf import mult

    lines: list[list[_Run]] = [[]]
    heights: dict[int, float] = {}

    def visit(text: str, outer: Any, inner: Any, font: Any, size: float) -> None:
        _, _, across, up, _, height = mult(inner, outer)
        points = round(2 * size * abs(complex(across, up))) / 2
        is_bold = bool(font and _BOLD_FONT.search(str(font.get("/BaseFont"))))
        for place, (run,) in enumerate(_split_at_breaks([_Run(text, points, is_bold)])):
            # A header that is drawn last follows the page's last line with no break.
            has_moved = abs(heights.get(len(lines) - 1, height) - height) > points
            if place or (has_moved and run.text.strip()):
                lines.append([])
            lines[-1].append(run)
            if run.text.strip():
                heights.setdefault(len(lines) - 1, height)

    page.extract_text(visitor_text=visit)
    foot, span = float(page.mediabox.bottom), float(page.mediabox.height)
    return [
        _Printed(_line(lines[n]), round(height), not _MARGIN < (height - foot) / span < 1 - _MARGIN)
        for n, height in heights.items()
    ]


def _without_running_lines(pages: list[list[_Printed]], body: float) -> list[list[_Printed]]:
    """Headers and footers recur at one height, or are small print or a number in the margin."""

    def key(each: _Printed) -> tuple[int, str]:
        text = each.line.text
        # "Section 1" and "Section 2" may each open a page, and are no running header.
        is_heading = each.line.size > body or (each.line.is_bold and not each.in_margin)
        return each.height, text if is_heading else re.sub(r"\d+", "0", text)

    edges = [_edges(page) for page in pages]
    counts = Counter(found for edge in edges for found in set(map(key, edge)))
    # A header that names its chapter differs from page to page, but keeps its height and start.
    starts = Counter(found for edge in edges for found in set(map(_start, edge)))
    heights = {height for (height, _), count in starts.items() if count > max(2, len(pages) / 2)}

    def is_running(each: _Printed) -> bool:
        recurs = counts[key(each)] > (1 if each.in_margin else max(1, len(pages) / 3))
        is_minor = each.line.size < body or bool(_PAGE_NUMBER.fullmatch(each.line.text))
        return recurs or each.height in heights or (each.in_margin and is_minor)

    return [
        [each for each in page if not (each in edge and is_running(each))]
        for page, edge in zip(pages, edges, strict=True)
    ]


def _start(each: _Printed) -> tuple[int, str]:
    return each.height, " ".join(each.line.text.split()[:3])


def _edges(page: list[_Printed]) -> list[_Printed]:
    ordered = sorted(page, key=lambda each: each.height)
    return ordered[:_EDGE_LINES] + ordered[-_EDGE_LINES:]


def _with_whole_headings(page: list[_Printed], body: float) -> list[DocLine]:
    """A heading or a bold paragraph that wraps becomes one line."""
    lines: list[DocLine] = []
    for above, (line, height, _) in zip([None, *page], page, strict=False):
        if (
            above
            and (line.is_bold or line.size > body)
            and (line.size, line.is_bold) == (above.line.size, above.line.is_bold)
            and 0 < above.height - height < 1.4 * line.size
            and len(above.line.text) * line.size > 600
        ):
            text = f"{lines.pop().text} {line.text}"
            line = line._replace(text=text, bold=text if line.is_bold else "")
        lines.append(line)
    return lines


def _word(name: str, content: bytes) -> Document:
    import docx

    if content.startswith(OLD_OFFICE):
        raise InputError(
            f"{quoted(name)} needs a password to open, or is an old .doc file. Save it as a .docx "
            "file without a password, or paste its text."
        )
    with ZipFile(io.BytesIO(content)) as archive:
        check_unpacked(archive, "The document")
        markup = sum(each.file_size for each in archive.infolist() if each.filename.endswith("xml"))
    if markup > REPORT_MARKUP_BYTES:
        raise LimitError(
            f"{quoted(name)} holds {markup / 1e6:,.0f} MB of text and formatting, and the limit is "
            f"{REPORT_MARKUP_BYTES / 1e6:.0f} MB. Paste the sections that matter."
        )
    document = docx.Document(io.BytesIO(content))
    formats = _WordFormats(document)
    # Walking the XML takes in the paragraphs inside tables, in their order. Word stores a text
    # box twice, the second time as a fallback.
    paragraphs = document.element.body.xpath(".//w:p[not(ancestor::*[local-name()='Fallback'])]")
    lines, characters = [], 0
    for line in (line for each in paragraphs for line in formats.lines(each)):
        _check_length(characters := characters + len(line.text), name)
        lines.append(line)
    return Document(lines, [])


class _WordFormats:
    """Finds a paragraph's format in itself, then in its style, then in that style's parents."""

    def __init__(self, document: Any) -> None:
        styles = document.styles.element
        self._styles = {each.styleId: each for each in styles.iter(f"{_WORD}style")}
        self._defaults = styles.xpath(
            "w:style[@w:default='1' and @w:type='paragraph'] | w:docDefaults/w:rPrDefault"
        )[::-1]
        self._numbered = {
            each.get(f"{_WORD}numId")
            for link in document.part.rels.values()
            if link.reltype.endswith("/numbering")
            for each in link.target_part.element.xpath(
                "w:num[w:abstractNumId/@w:val = ../w:abstractNum"
                "[w:lvl[1]/w:numFmt/@w:val != 'bullet']/@w:abstractNumId]"
            )
        }

    def lines(self, paragraph: Any) -> Iterator[DocLine]:
        holders = self._holders(paragraph, "pPr/pStyle")
        names = [(_setting([each], "name") or "").lower() for each in holders[1:]]
        if names and names[0].startswith(("toc ", "table of figures")):
            return
        # Word's outline levels run from 0, and 9 is body text.
        level = (int(_setting(holders, "pPr/outlineLvl") or 9) + 1) % 10
        named = (int(name[-1]) for name in names if re.fullmatch(r"heading \d", name))
        level = level or next(named, 0)
        is_listed = _setting(holders, "pPr/numPr/numId") in self._numbered
        list_level = is_listed * (int(_setting(holders, "pPr/numPr/ilvl") or 0) + 1)
        for runs in _split_at_breaks(self._runs(paragraph, holders[1:])):
            if (line := _line(runs)).text:
                if not level and _is_in_grid(paragraph):
                    line = line._replace(size=0, bold="")
                yield line._replace(level=level, list_level=list_level)
                level = list_level = 0

    def _runs(self, paragraph: Any, styles: list[Any]) -> Iterator[_Run]:
        """As they read with tracked changes accepted, and without hidden text."""
        for run in paragraph.iter(f"{_WORD}r"):
            holders = [*self._holders(run, "rPr/rStyle"), *styles, *self._defaults]
            owner = next(run.iterancestors(f"{_WORD}p", f"{_WORD}del", f"{_WORD}moveFrom"))
            if owner is paragraph and not _is_on(holders, "rPr/vanish"):
                parts = ((each.tag.rpartition("}")[2], each.text or "") for each in run)
                text = "".join(
                    own if tag == "t" else _WORD_MARKS.get(tag, "") for tag, own in parts
                )
                size = float(_setting(holders, "rPr/sz") or 20) / 2
                yield _Run(text, size, _is_on(holders, "rPr/b"))

    def _holders(self, element: Any, style_path: str) -> list[Any]:
        holders, style = [element], self._styles.get(_setting([element], style_path))
        while style is not None and style not in holders:
            holders.append(style)
            style = self._styles.get(_setting([style], "basedOn"))
        return holders


def _setting(holders: list[Any], path: str) -> str | None:
    path = "/".join(_WORD + step for step in path.split("/"))
    found = (each for holder in holders if (each := holder.find(path)) is not None)
    return next((each.get(f"{_WORD}val", "1") for each in found), None)


def _is_on(holders: list[Any], path: str) -> bool:
    return _setting(holders, path) in ("1", "true", "on")


def _is_in_grid(paragraph: Any) -> bool:
    """Whether it is in a table of data, as opposed to a form with a label beside each text."""
    cells = paragraph.xpath("ancestor::w:tr[1]/w:tc")
    texts = ["".join(each.text or "" for each in cell.iter(f"{_WORD}t")) for cell in cells]
    return len(texts) > 2 or (len(texts) == 2 and len(texts[1].split()) < 4)


_READERS = {"pdf": _pdf, "docx": _word}
