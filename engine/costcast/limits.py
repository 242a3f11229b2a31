"""The sizes past which Costcast refuses."""

from typing import TYPE_CHECKING

from costcast.errors import InputError

if TYPE_CHECKING:
    from zipfile import ZipFile

FILE_BYTES = 200_000_000
PANEL_SERIES = 500
PROJECTS = 200_000
CALL_CELLS = 1_000_000
FORECAST_YEARS = 15


def check_bytes(size: int, name: str) -> None:
    if size > FILE_BYTES:
        raise InputError(
            f"{name} holds {size / 1e6:,.1f} MB unpacked, and the limit is "
            f"{FILE_BYTES / 1e6:.0f} MB. Save a copy with only the part that you need."
        )


def check_unpacked(archive: "ZipFile", name: str) -> None:
    """Refuse a zip, a workbook or a Word file before any of it is unpacked."""
    check_bytes(sum(member.file_size for member in archive.infolist()), name)
