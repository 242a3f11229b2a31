"""The largest inputs that Costcast accepts."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from costcast.errors import InputError

if TYPE_CHECKING:
    from zipfile import ZipFile

FILE_BYTES = 200_000_000
TEXT_LINES = 10_000_000
TABLE_CELLS = 100_000_000
# A sheet is loaded as one rectangle, at up to 140 bytes for each cell.
SHEET_CELLS = 20_000_000
# A workbook to calculate or to issue is held as XML, at about 700 bytes for each cell.
WORKBOOK_CELLS = 3_000_000
REPORT_PAGES = 300
REPORT_CHARACTERS = 200_000
# The XML of a Word file, without its pictures.
REPORT_MARKUP_BYTES = 30_000_000
# Room for a call of a million cells, each with a long name.
REQUEST_BYTES = 100_000_000
FORM_BYTES = 2_000_000
FORM_PARTS = 1_000
PANEL_SERIES = 500
PROJECTS = 200_000
HISTORY_COLUMNS = 5_000
HISTORY_CELLS = 20_000_000
BID_LINES = 5_000_000
CALL_CELLS = 1_000_000
SCHEDULE_LINES = 10_000
RISK_LINES = 5_000
RISKS = 500
PLACES = 5_000
FORECAST_YEARS = 15


class LimitError(InputError):
    """Input that is too large, whatever else it holds."""


@contextmanager
def limits_only() -> Iterator[None]:
    """Ignore all errors but LimitError, while reading only the start of a long file."""
    try:
        yield
    except LimitError:
        raise
    except InputError:
        return


def check_series(count: int, holder: str) -> None:
    if count > PANEL_SERIES:
        raise LimitError(
            f"{holder} {count:,} series, and the limit is {PANEL_SERIES}. Leave some out, or split "
            "them among data sets."
        )


def check_projects(count: int, holder: str) -> None:
    if count > PROJECTS:
        raise LimitError(
            f"{holder} {count:,} projects, and the limit is {PROJECTS:,}. Leave out the oldest, or "
            "split them among data sets."
        )


def check_columns(count: int) -> None:
    if count > HISTORY_COLUMNS:
        raise LimitError(
            f"The table has {count:,} columns, and the limit is {HISTORY_COLUMNS:,}. Delete those "
            "that have no bearing on the price."
        )


def check_history_cells(count: int) -> None:
    if count > HISTORY_CELLS:
        raise LimitError(
            f"The table of projects has {count:,} cells, and the limit is {HISTORY_CELLS:,}. Leave "
            "out the oldest projects, or the columns that have no bearing on the price."
        )


def check_sheet(cells: int) -> None:
    if cells > SHEET_CELLS:
        raise LimitError(
            f"A sheet spreads over at least {cells:,} cells, and the limit is {SHEET_CELLS:,}. "
            "Press Ctrl+End there and delete the rows and columns past the table, or save it as "
            "CSV."
        )


def check_workbook(cells: int, name: str) -> None:
    if cells > WORKBOOK_CELLS:
        raise LimitError(
            f"{name} has at least {cells:,} cells in use, and the limit is {WORKBOOK_CELLS:,}. "
            "Save a copy without the large sheets and arrays that the estimate does not need."
        )


def check_bid_lines(count: int, holder: str) -> None:
    if count > BID_LINES:
        raise LimitError(
            f"{holder} {count:,} bid lines, and the limit is {BID_LINES:,}. Leave out the oldest, "
            "or split them among data sets."
        )


def check_bytes(size: int, name: str) -> None:
    if size > FILE_BYTES:
        raise LimitError(
            f"{name} holds {size / 1e6:,.1f} MB unpacked, and the limit is "
            f"{FILE_BYTES / 1e6:.0f} MB. Save a copy with only the part that you need."
        )


def check_unpacked(archive: "ZipFile", name: str) -> None:
    """Refuse a zip, a workbook or a Word file before any of it is unpacked."""
    check_bytes(sum(member.file_size for member in archive.infolist()), name)
