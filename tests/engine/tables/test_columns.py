"""Columns of numbers and of dates."""

from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from costcast.errors import InputError
from costcast.tables.dates import read_dates
from costcast.tables.numbers import read_numbers


def column(cells):
    return np.array(cells, dtype=object), np.arange(len(cells)) + 2


def numbers(*cells, decimal=None, separator=";"):
    return read_numbers(*column(cells), decimal, separator).tolist()


def dates(*cells, order=None, periods=False):
    return [str(when) for when in read_dates(*column(cells), order, periods=periods)]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("$1,234.50", 1234.5),
        ("1.234,5 €", 1234.5),
        ("CHF 1\u2019234.5", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1.234.567", 1234567),
        ("($12.5)", -12.5),
        ("\u22120,125", -0.125),
        ("1.25E+02", 125),
        ("4.5%", 4.5),
        ("101.5 r", 101.5),
        (1.234, 1.234),
    ],
)
def test_spellings_of_a_number(cell, value):
    assert numbers(cell) == [value]


@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'.", "\xa0,"]),
)
def test_cents_survive_any_marks(cents, marks):
    cells = [f"{c / 100:,.2f}".translate(str.maketrans(",.", marks)) for c in cents]
    assert numbers(*cells) == [c / 100 for c in cents]


@pytest.mark.parametrize("mark", ["", ".", "..", "...", "-", "/", "x", ":", "n/a", "#N/A", "(NA)"])
def test_missing_marks_are_never_zero(mark):
    assert np.isnan(numbers(mark, "1")[0])


@pytest.mark.parametrize("cell", ["inf", "1e999", "1,23,4", "12 5", "1-2", "(5", "105.2¹", "1_000"])
def test_what_is_no_number_is_refused(cell):
    with pytest.raises(InputError, match="in row 3 is not a number"):
        numbers("1", cell)


def test_three_digits_behind_a_mark():
    assert numbers("362.064", separator=",") == [362.064]
    assert numbers("1.234", "99.5") == [1.234, 99.5]
    assert numbers("1.234", "99,5") == [1234, 99.5]
    assert numbers("1.234", decimal="comma") == [1234]
    for cell, separator in [("1.234", ";"), ("1,234", ","), ("1,234", None)]:
        with pytest.raises(InputError, match=f"'{cell}' in row 3 .*Decimal mark"):
            numbers("7", cell, separator=separator)


def test_two_decimal_marks_are_refused():
    with pytest.raises(InputError, match=r"'2,5' in row 3 .* '1.5' in row 2"):
        numbers("1.5", "2,5")
    with pytest.raises(InputError, match=r"'1.5' in row 2 .*your choice"):
        numbers("1.5", decimal="comma")


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-31", "2024/3/31", "2024-03-31T00:00:00Z", "20240331", "31.03.2024", "31/3/24"),
        *("3/31/2024 12:00 AM", "31-Mar-24", "31. März 2024", "March 31st, 2024", "45382", 45382.0),
    ],
)
def test_spellings_of_a_date(cell):
    assert dates(cell) == [str(date(2024, 3, 31))]


def test_short_periods():
    cells = "Mar-24", "Q1 '24", "1Q98", "202403", "Jan-68", "31/02/2024", 2024.1
    assert dates(*cells) == ["2024-03", "2024-Q1", "1998-Q1", "2024-03", "1968-01", "None", "None"]


def test_order_of_day_and_month():
    assert dates("01/02/2024", "13/02/2024")[0] == "2024-02-01"
    assert dates("01/02/2024", "02/13/2024")[0] == "2024-01-02"
    assert dates("01.02.2024") == ["2024-02-01"]
    assert dates("01/02/2024", order="mdy") == ["2024-01-02"]
    assert dates("01/02/2024", "01/03/2024", periods=True) == ["2024-02-01", "2024-03-01"]
    assert dates("2/1/2024", "3/1/2024", periods=True) == ["2024-02-01", "2024-03-01"]


@pytest.mark.parametrize(
    ("cells", "keywords"),
    [
        (["01/02/2024", "01/03/2024"], {}),
        (["01/02/2024"], {"periods": True}),
        (["05/02/2024", "05/03/2024"], {"periods": True}),
        (["13/02/2024", "02/13/2024"], {}),
        (["13/02/2024"], {"order": "mdy"}),
    ],
)
def test_an_open_or_broken_order_is_refused(cells, keywords):
    with pytest.raises(InputError, match=f"'{cells[0]}' in row 2 .*Order of dates"):
        dates(*cells, **keywords)
