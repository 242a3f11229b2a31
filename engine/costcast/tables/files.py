"""Opening a file of text, a workbook, or a zip of either."""

import io
import re
import zlib
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, PasswordError

from costcast import remedies
from costcast.errors import InputError
from costcast.limits import check_bytes, check_unpacked
from costcast.phrases import some_of
from costcast.tables.cells import SAVE_AGAIN, Grid
from costcast.tables.formats import LOCKED, OLD_OFFICE, ZIP, check_archive, check_format
from costcast.tables.sheets import read_sheets
from costcast.tables.text import Text, read_text

_EMPTY_ZIP = b"PK\5\6"
_NO_TABLE = "Get the table as Excel or CSV"
_TABLE = re.compile(r"[^.].*\.(csv|tsv|txt|xls[xmb]?|ods)", re.IGNORECASE)
_COMPANION = re.compile(r"meta_?data|read_?me|licen[cs]e|ch?aract.{1,3}risti", re.IGNORECASE)


def open_file(path: Path, sheet: str | None) -> Grid | Text:
    """Read a file by what it holds, whatever its extension says."""
    sheets = open_sheets(path, sheet)
    if len(sheets) > 1:
        raise InputError(
            f"Several sheets hold a table: {some_of(list(sheets), 10)}.",
            remedies.using("Choose one with {}.", remedies.SHEET),
        )
    return next(iter(sheets.values()))


def open_sheets(
    path: Path, sheet: str | None, usual_sheet: str | None = None
) -> dict[str, Grid | Text]:
    """Each sheet that may hold a table, by its name. A text file is one sheet named "".

    `usual_sheet` is read if there is one of that name and `sheet` names none.
    """
    try:
        check_bytes(path.stat().st_size, "The file")
        content = _unpack(path.read_bytes())
        check_format(content)
        if content.startswith((ZIP, OLD_OFFICE)):
            sheets = read_sheets(content, sheet, usual_sheet)
            return {name: Grid(cells, None) for name, cells in sheets.items()}
        return {"": read_text(content)}
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"The file cannot be opened ({cause}). Check the path {path}.") from error
    except PasswordError as error:
        raise InputError(LOCKED) from error
    # zipfile raises RuntimeError for an unknown kind of compression.
    except (BadZipFile, CalamineError, EOFError, RuntimeError, zlib.error) as error:
        raise InputError(f"The file is damaged or cut short ({error}). {SAVE_AGAIN}") from error


def _unpack(content: bytes, nested: bool = False) -> bytes:
    """The one table in a zip. A workbook, which is a zip too, only has its size checked."""
    if not content.startswith((ZIP, _EMPTY_ZIP)):
        return content
    with ZipFile(io.BytesIO(content)) as archive:
        check_unpacked(archive, "The file")
        check_archive(archive)
        names = archive.namelist()
        if nested or {"[Content_Types].xml", "content.xml"} & set(names):
            return content
        tables = [name for name in names if _TABLE.fullmatch(PurePosixPath(name).name)]
        tables = [name for name in tables if not _COMPANION.search(name)] or tables
        if len(tables) != 1:
            remedy = "Unpack it and import the one that you need" if tables else _NO_TABLE
            raise InputError(
                f"The zip holds {len(tables) or 'no'} tables, among: "
                f"{some_of(tables or names, 10) or 'nothing'}. {remedy}."
            )
        return _unpack(archive.read(tables[0]), nested=True)
