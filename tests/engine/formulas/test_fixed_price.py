"""The built-in trade for a cost that does not escalate."""

from functools import partial

import pytest
from pytest import approx

import costcast
from made import outlook, publish

HEADINGS = ["Name", "Cost", "Trade", "Base date", "Start", "End"]
FRAME = ["Frame", 2e6, "Concrete", "2025-Q4", "2027-Q1", "2027-Q4"]
LAND = ["Land", 5e6, "Fixed price", "1999-05", "2026-Q1", "2028-Q4"]
RISKS = [
    ["Name", "Chance", "Cost", "Trade", "Start", "Delay months"],
    ["Ground", 0.5, 3e5, None, None, 6],
    ["Tariffs", 0.4, 2e5, "Concrete", None, None],
    ["Strike", 0.3, 1e5, None, "2027-Q3", None],
]


@pytest.fixture(params=[4, 12, 1], ids=["quarterly", "monthly", "yearly"])
def ask(request, tmp_path):
    publish(tmp_path, {"us": outlook(["Concrete", "Steel"], request.param)})
    return partial(costcast.calc, workspace=tmp_path)


@pytest.mark.parametrize("scenario", [None, "dynamic", "replay 2020-Q4"])
def test_a_cost_stays_as_it_is_at_any_date_and_percentile(ask, scenario):
    fixed = partial(ask, "ESCALATE", 1000, scenario=scenario)
    assert fixed("Fixed price", "2025-Q4", "2031-Q1", "P95") == 1000
    assert fixed("fixed", 1999, 2060) == 1000
    assert fixed("Fixed-Price", "2028-01", "2029-01", "P5", "2031-06") == approx(1000)


def test_it_adds_its_own_cost_to_a_total_and_a_cash_flow(ask):
    _, costs, trades, bases, starts, ends = map(list, zip(FRAME, LAND, strict=True))
    alone = ask("ESCALATETOTAL", *FRAME[1:5], "P80", FRAME[5])
    assert ask("ESCALATETOTAL", costs, trades, bases, starts, "P80", ends) == approx(alone + 5e6)
    _, first, _, last = ask("ESCALATEFLOW", costs, trades, bases, starts, ends, "P80")
    for year, row in ((2026, first), (2028, last)):
        assert row == approx([year, 5e6 / 3, 0, 0, 5e6 / 3], abs=1e-6)


def test_risks_and_delays_follow_the_other_lines(ask):
    alone = ask("COSTRISK", [HEADINGS, FRAME], RISKS, "P80")
    assert ask("COSTRISK", [HEADINGS, FRAME, LAND], RISKS, "P80") == approx(alone + 5e6)


def test_a_plan_of_fixed_prices_alone_has_its_risks_and_no_index(ask):
    plan, risks = [HEADINGS, LAND], RISKS[:2]
    assert ask("COSTRISK", plan, risks, "P80") == approx(5.3e6)
    working = {row[0]: row[1] for row in ask("EXPLAIN", "COSTRISK", plan, risks, "P80")}
    assert (working["Index data up to"], working["Delays"]) == ("No index is used", approx(0))


def test_its_working_says_that_it_is_fixed_and_it_has_no_real_price(ask):
    line = (1000, "Fixed price", "2025-01", "2030-01")
    working = {row[0]: row[1:] for row in ask("EXPLAIN", "ESCALATE", *line)}
    assert working["Target index"] == [100, "2030-01, fixed"]
    with pytest.raises(costcast.UnavailableError, match="Fixed price belongs to no data set"):
        ask("ESCALATE", *line, basis="real")


def test_a_teams_own_trade_keeps_the_name(tmp_path):
    publish(tmp_path, {"us": outlook(["Fixed price", "Steel"])})
    line = (1000, "Fixed price", "2025-Q3", "2025-Q4")
    assert costcast.calc("ESCALATE", *line, workspace=tmp_path) == approx(1010)
