"""Ranges from Python's tables, and a CPI that barely meets its panel."""

import numpy as np
import pandas as pd
import pytest

import costcast
from costcast import names
from made import outlook, publish

LINE = ("Concrete", "2022-Q1", "2023-Q1")


def test_a_pandas_table_gives_its_cells_and_a_gap_is_blank(calc):
    one = calc("ESCALATE", 1000, *LINE)
    for costs in (pd.DataFrame([[1000], [None]]), pd.Series([1000, None])):
        assert calc("ESCALATE", costs, *LINE) == [[one], [""]]
    ends = pd.Series(pd.to_datetime([None, "2023-02-01"]))
    assert calc("ESCALATE", 1000, *LINE, end_date=ends) == [[one], [one]]


def test_a_numpy_number_is_a_date(calc):
    assert calc("PRICEINDEX", "Concrete", np.int64(45000)) == calc("PRICEINDEX", "Concrete", 45000)


def test_a_misspelt_name_that_fills_a_range_is_looked_up_once(calc, monkeypatch):
    searches = []
    monkeypatch.setattr(names, "suggestion", lambda name, _: searches.append(name) or "")
    assert len(calc("ESCALATE", [1] * 50, "Concrete in situ", *LINE[1:])) == 50
    assert searches == ["Concrete in situ"]


def test_a_cpi_that_starts_after_the_panel_ends_serves_only_its_own_periods(tmp_path):
    made = outlook(["Concrete", "Steel"])
    made.published[-1] = made.median[0, -1]
    made.published[-1, :25] = made.published[-1, 27:] = made.median[:, -1, :25] = np.nan
    publish(tmp_path, {"q": made})
    real = {"basis": "real", "workspace": tmp_path}
    with pytest.raises(costcast.UnavailableError, match="before q/CPI starts, in 2026-Q2"):
        costcast.calc("ESCALATE", 1, *LINE, **real)
    factor = costcast.calc("ESCALATE", 1, "Concrete", "2026-Q2", "2027-Q2", **real)
    assert factor == pytest.approx((1.01 / 1.005) ** 4)
    table = costcast.calc("EXPLAIN", "PRICEINDEX", "Concrete", "2027-Q2", **real)
    assert table[2][:2] == ["Latest index", ""]
