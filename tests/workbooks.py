"""Reading what a saved workbook shows."""

from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest


def values(path):
    """Each filled cell's stored value, by sheet and address."""
    book = openpyxl.load_workbook(path, data_only=True)
    cells = (cell for sheet in book for row in sheet.iter_rows() for cell in row)
    return {(c.parent.title, c.coordinate): c.value for c in cells if c.value not in (None, "")}


def assert_same_values(written, recalculated):
    before, after = values(written), values(recalculated)
    assert not [cell for cell, value in after.items() if str(value).startswith("#")]
    near = {c: pytest.approx(v, abs=1e-4) if type(v) is float else v for c, v in before.items()}
    assert after == near


def rewrite_part(path, part, old, new):
    """Replace some XML in a workbook or a Word file."""
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[part]
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in (parts | {part: parts[part].replace(old, new)}).items():
            archive.writestr(name, content)
