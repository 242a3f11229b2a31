"""Files that are no table, each with what it is and what to do."""

import re
from zipfile import ZipFile

from costcast.errors import InputError

_COPY = "Copy the table into a spreadsheet, check its figures and import that."
_ASK = (
    "Get the table from its publisher as Excel or CSV, or copy it into a spreadsheet and check "
    "its figures."
)
_WORD = f"The file is a Word or text document. {_COPY}"
_SLIDES = f"The file is a presentation. {_COPY}"
LOCKED = "The file is protected by a password. Open it, and save a copy without the password."
_BY_START = [
    (rb"(?s).{0,1000}?%PDF-\d", f"The file is a PDF, which Costcast cannot import. {_ASK}"),
    (
        rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP"
        rb"|.{4}ftyp(hei|avif|mif1)",
        f"The file is a picture. {_ASK}",
    ),
    (rb"\{\\rtf", _WORD),
    (
        rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY",
        "The file is an archive other than a zip. Unpack it and import the table inside.",
    ),
    (rb"PAR1\x15|SQLite format 3", "The file is a database. Export its table as CSV."),
]
# The names of the streams of an older Office file, which is also how a locked xlsx is stored.
_BY_STREAM = {"EncryptedPackage": LOCKED, "WordDocument": _WORD, "PowerPoint Document": _SLIDES}
_BY_MEMBER = {
    "word/document.xml": _WORD,
    "ppt/presentation.xml": _SLIDES,
    "Index/Document.iwa": "The file is from Numbers or Pages. Export its table as Excel or CSV.",
}
_BY_MIME_TYPE = {b"opendocument.text": _WORD, b"opendocument.presentation": _SLIDES}
# How the files start.
OLD_OFFICE, ZIP = b"\xd0\xcf\x11\xe0", b"PK\3\4"


def check_format(content: bytes) -> None:
    """Refuse a document, a picture or a locked workbook, whatever its extension says."""
    if content.startswith(OLD_OFFICE):
        # A workbook may have a document embedded in it, and the other way round.
        places = {
            place: name
            for name in (*_BY_STREAM, "Workbook")
            if (place := content.find(f"{name}\0".encode("utf-16-le"))) >= 0
        }
        if places and (message := _BY_STREAM.get(places[min(places)])):
            raise InputError(message)
    elif not content.startswith(ZIP):
        for start, message in _BY_START:
            if re.match(start, content):
                raise InputError(message)


def check_archive(archive: ZipFile) -> None:
    """Refuse a zip that is a document, or is locked."""
    names = archive.namelist()
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise InputError(LOCKED)
    mime_type = archive.read("mimetype") if "mimetype" in names else b""
    messages = [message for member, message in _BY_MEMBER.items() if member in names]
    for message in messages + [m for kind, m in _BY_MIME_TYPE.items() if kind in mime_type]:
        raise InputError(message)
    if "encrypted-package" in names:
        raise InputError(LOCKED)


def check_text(whole: str) -> None:
    """Refuse markup and JSON."""
    if re.match(r'\s*\[?\s*\{\s*"', whole):
        raise InputError("The file is JSON, not a table. Download the data as CSV or Excel.")
    if not re.match(r"\s*(<[!?a-zA-Z]|MIME-Version:)", whole):
        return
    is_page = re.search(r"<(!doctype html|html|body|table[\s>])", whole[:5000], re.IGNORECASE)
    kind = "a web page" if is_page and "<Workbook" not in whole[:5000] else "XML"
    if re.search(r"<table[\s>]", whole, re.IGNORECASE):
        raise InputError(
            f"The file is {kind} with a table in it. Open it in a spreadsheet, and save it as xlsx."
        )
    hint = ", perhaps an error or a sign-in page" if is_page else ""
    raise InputError(f"The file is {kind}{hint}. Download the data itself, as CSV or Excel.")
