from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from pytest import approx

import costcast
from made import outlook, publish

PANEL = outlook(["Concrete", "Steel"])
BASKET = '[baskets.Frame]\nbase = "2025-Q4"\nweights = {Concrete = 50, Steel = 50}\n'


def with_settings(folder, settings, panel=PANEL):
    publish(folder, {"q": panel}, settings)
    return partial(costcast.calc, workspace=folder)


def test_a_basket_is_its_series_at_their_shares(calc):
    assert calc("PRICEINDEX", 300, "2022-Q1") == approx(100)
    assert calc("PRICEINDEX", "q/300", "2027-Q1") == approx(60 * 1.01**20 + 40 * 1.02**20)
    split = calc("ESCALATETOTAL", [60, 40], ["Concrete", "q/Steel"], "2022-Q1", "2028-Q1", "P80")
    # The basket's range is centred on its series' P50s, a little off the median of their sum.
    assert calc("ESCALATE", 100, 300, "2022-Q1", "2028-Q1", "P80") == approx(split, rel=2e-3)


def test_a_view_moves_the_middle_and_keeps_range_and_scenarios(calc):
    line = (1, "Glass", "2025-Q4", "2027-Q4")
    assert calc("ESCALATE", *line) == approx(1.1**2)
    assert calc("ESCALATE", *line, scenario="dynamic") == approx(1.05 * 1.1**2)
    assert calc("ESCALATE", *line, "P90") > 1.03 * 1.1**2
    assert calc("ESCALATE", 1, "Glass", "2020-Q1", "2020-Q2") == approx(1.03)


def test_views_by_year_by_data_set_and_through_baskets(tmp_path):
    views = """
    [views."q/"]
    rate = 0
    reason = "Flat"
    [views.Steel]
    rates = {2026 = 0.2}
    reason = "Tariff"
    """
    calc = with_settings(tmp_path, BASKET + views)
    assert calc("ESCALATE", 1, "Steel", "2025-Q4", "2027-Q1") == approx(1.2 * 1.02)
    assert calc("PRICEINDEX", "Frame", "2026-Q4") == approx(50 + 50 * 1.2)


def test_an_outside_forecast_is_met_and_then_follows_the_model(tmp_path):
    view = '[views.Concrete]\nvalues = {2025-Q1 = 1, 2026-Q4 = 140}\nreason = "Bank forecast"'
    calc = with_settings(tmp_path, view)
    periods = ["2025-Q1", "2026-Q2", "2026-Q4", "2027-Q1"]
    expected = [100 * 1.01**20, (140 * 100 * 1.01**23) ** 0.5, 140, 141.4]
    assert np.ravel(calc("PRICEINDEX", "Concrete", periods)) == approx(expected)


def test_a_view_of_a_short_series_gives_a_middle_and_no_false_range(tmp_path):
    median = PANEL.median.copy()
    median[:, :2, 24:] = np.nan
    short = replace(PANEL, median=median, refused=dict.fromkeys(PANEL.names, "It is too short."))
    calc = with_settings(tmp_path, '[views.Steel]\nrate = 0.04\nreason = "Usual"', short)
    assert calc("ESCALATE", 1, "Steel", "2025-Q4", "2026-Q4") == approx(1.04)
    for trade, percentile in (("Steel", "P80"), ("Concrete", None)):
        with pytest.raises(costcast.UnavailableError, match="too short"):
            calc("ESCALATE", 1, trade, "2025-Q4", "2026-Q4", percentile)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        (BASKET.replace("Steel", "Steal"), 'Did you mean "Steel"'),
        (BASKET.replace("= 50}", "= 30}"), "add up to 80"),
        (BASKET.replace("2025-Q4", "2020-Q1"), "no published value for the base"),
        (BASKET.replace("Frame", "steel"), "Another trade has that name"),
        ("[views.Steel]\nrate = 0.04", "reason: Field required"),
        ('[views.Steel]\nrate = 4\nreason = "x"', "rate is 4: a rate is a fraction"),
        ('[views.Steel]\nrate = 4%\nreason = "x"', "not valid TOML"),
        ('[views.Wood]\nrate = 0.04\nreason = "x"', 'No trade is named "Wood"'),
        ('[views.Steel]\nvalues = {2026-Q1 = 400}\nreason = "x"', "another base year"),
        ('[views.Steel]\nvalues = {2026-Q1 = 160, 2027-Q1 = 1700}\nreason = "x"', "a typing error"),
        ("[indices.q]\nlong_run = 0.02", "no such key"),
    ],
)
def test_a_mistake_in_the_settings_is_named(tmp_path, settings, reason):
    with pytest.raises(costcast.CostcastError, match=reason):
        with_settings(tmp_path, settings)("PRICEINDEX", "Concrete", "2022-Q1")
