"""Reading what a saved workbook shows."""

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
