"""A building's cost by trade."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import costcast
from costcast.projects.backtest import plan_backtest
from costcast.projects.history import Roles, read_history

TRADES = ["frame", "services", "lifts"]


def test_trades_add_up_and_a_house_has_no_lift(costs, buildings):
    new = buildings(40, 1)
    found = costs.predict(new)
    np.testing.assert_allclose(found[TRADES].sum(axis=1), found["p50"])
    assert ((found["lifts"] == 0) == (new["use"] == "House")).all()
    assert np.abs(np.log(found["services"] / new["services"])).mean() < 0.15
    assert (costs.predict(new.drop(columns="use"))[TRADES] >= 0).all().all()


def test_a_trade_can_start_at_a_number_of_floors(buildings, fit_costs):
    history = buildings()
    history["floors"] = np.where(history.pop("use") == "House", 1, 4) + history.index % 2
    predictor = fit_costs(history).predictor
    low, high = (predictor.project(3000, date(2024, 1, 1), {"floors": n}) for n in (2, 4))
    assert (predictor.split([low, high], 0.5)[1][:, 2] > 0).tolist() == [False, True]


def test_typing_errors_and_gaps_are_reported_and_do_no_harm(costs, buildings, fit_costs):
    history, new = buildings(), buildings(40, 1)
    history.loc[0, "area"] /= 1000
    history.loc[[1, 2], "services"] = np.nan
    office = history.index[history["use"] == "Office"][-1]
    history.loc[office, "lifts"] *= 10
    model = fit_costs(history)
    reasons = {slip.label: slip.reason for slip in model.report.slips}
    assert "typing error" in reasons[0]
    assert 'unknown cost ("services"): 2' in model.report.notes[0]
    assert "lifts" in reasons[office]
    np.testing.assert_allclose(model.predict(new)[TRADES], costs.predict(new)[TRADES], rtol=0.2)


@pytest.mark.parametrize("linked", [True, False])
def test_old_projects_are_brought_to_the_price_date(buildings, fit_costs, linked):
    quarters = pd.period_range("2014Q1", "2038Q4", freq="Q")
    index = pd.Series(1.015 ** np.arange(len(quarters)), quarters)
    history = buildings()
    history[TRADES] = history[TRADES].mul(index[history["built"].dt.to_period("Q")].array, axis=0)
    table = pd.DataFrame({"period": quarters, "value": index.array})
    predictor = fit_costs(history, index=table if linked else None).predictor
    house = predictor.project(3000, date(2026, 2, 1), {"use": "House"})
    expected = 190 * 3000 * index["2026Q1"]
    assert predictor.quantiles([house], 0.5)[0] == pytest.approx(
        expected, rel=0.05 if linked else 0.15
    )
    old = predictor.comparables(house, 1)[0]
    rise = index["2026Q1"] / index[pd.Period(old.day, "Q")]
    assert old.adjusted == pytest.approx(old.value * rise, rel=1e-9 if linked else 0.2)


def test_without_dates_every_date_has_the_same_answer(buildings):
    model = costcast.fit_subcosts(buildings(30), costs=TRADES, size="area", attributes=[])
    projects = [model.predictor.project(3000, date(year, 5, 1), {}) for year in (1990, 2080)]
    first, last = model.predictor.quantiles(projects, 0.9)
    assert first == pytest.approx(last, rel=1e-6)


def test_sibling_buildings_stay_in_one_fold(buildings):
    first = buildings(30)
    history = pd.concat([first, first.assign(area=first["area"] * 1.02)])
    past = read_history(history, Roles(tuple(TRADES), "area", None, [], False), None)
    labels = np.array(past.labels)
    for train, test in plan_backtest(past)[1]:
        assert len(test) == 12
        assert not set(labels[train]) & set(labels[test])


def test_a_yearly_index_moves_prices_month_by_month(buildings, fit_costs):
    years = np.arange(2014, 2031)
    index = pd.DataFrame({"period": years, "value": 1.06 ** (years - 2014)})
    predictor = fit_costs(buildings(30), index=index).predictor
    projects = [predictor.project(3000, date(2027, month, 1), {}) for month in (2, 11)]
    early, late = (predictor.comparables(project, 1)[0].adjusted for project in projects)
    assert late / early == pytest.approx(1.06 ** (9 / 12))
