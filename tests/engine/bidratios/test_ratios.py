"""Where the low bid lands."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import costcast
from costcast import InputError, UnavailableError

DAY = date(2024, 3, 1)


def test_chances_agree_with_quantiles(ratios):
    predictor, levels = ratios.predictor, np.array([0.01, 0.2, 0.5, 0.93])
    projects = [predictor.project(1e6, DAY, {"work type": "Bridge", "bidders": 3})] * 4
    bounds = predictor.quantiles(projects, levels)
    np.testing.assert_allclose(predictor.chance(projects, None, bounds), levels)
    np.testing.assert_allclose(predictor.chance(projects, bounds, np.nan), 1 - levels)
    np.testing.assert_allclose(
        predictor.chance(projects, bounds[0], bounds), levels - 0.01, atol=1e-12
    )
    assert predictor.chance(projects[:2], 0, [0.01, 100]) == pytest.approx([0, 1], abs=1e-6)


def test_more_bidders_lower_the_ratio_and_narrow_it(ratios):
    predictor = ratios.predictor
    projects = [predictor.project(1e6, DAY, {"bidders": count}) for count in (2, 8, None)]
    low, middle, high = (predictor.quantiles(projects, level) for level in (0.1, 0.5, 0.9))
    assert middle[1] / middle[0] == pytest.approx(4**-0.1, abs=0.03)
    assert high[0] / low[0] < high[2] / low[2]
    with pytest.raises(InputError, match="0 bidders"):
        predictor.project(1e6, DAY, {"bidders": 0})


def test_bidders_take_no_part_in_the_reported_accuracy(ratios, lettings):
    history = lettings().drop(columns=["price", "bidders"])
    model = costcast.fit_bid_ratio(
        history, estimate="cost", low_bid="bid", date="let", contract_type="Work type"
    )
    assert model.report == ratios.report
    assert model.predict(history).equals(ratios.predict(history))


def test_an_unknown_contract_type_is_an_error(ratios):
    with pytest.raises(UnavailableError, match='Did you mean "Bridge"'):
        ratios.predictor.project(1e6, DAY, {ratios.predictor.contract_type: "Brige"})


def test_the_record_counts_each_year(ratios, lettings):
    history = lettings()
    within = (history["bid"] / history["cost"]).between(0.9, 1.1).groupby(history["let"].dt.year)
    assert {year.year: year.within for year in ratios.report.record} == within.mean().to_dict()


def test_the_forecast_follows_the_market_and_then_lets_go(lettings):
    history = lettings(300)[["let", "cost", "bid"]]
    history.loc[history["let"] > "2023-03-01", "bid"] *= 1.25
    predictor = costcast.fit_bid_ratio(
        history, estimate="cost", low_bid="bid", date="let"
    ).predictor
    projects = [predictor.project(1e6, date(year, 1, 1), {}) for year in (2021, 2024, 2038)]
    before, now, later = predictor.quantiles(projects, 0.5)
    assert now > 1.15 * before
    assert later < now


def test_by_default_no_column_that_gives_the_low_bid_away_is_learnt_from():
    random = np.random.default_rng(0)
    estimate, ratio = random.lognormal(14, 1, 30), random.lognormal(0, 0.15, 30)
    history = pd.DataFrame(
        {
            "let": pd.date_range("2023-01-02", periods=30, freq="W"),
            "estimate": estimate,
            "low": estimate * ratio,
            "second": estimate * ratio * random.uniform(1, 1.2, 30),
            "over, %": 100 * (ratio - 1),
            "miles": [None, *random.uniform(1, 9, 29)],
            "county": random.choice(["North", "South"], 30),
        }
    )
    model = costcast.fit_bid_ratio(history, estimate="estimate", low_bid="low", date="let")
    assert {each.name for each in model.predictor.attributes} == {"miles", "county"}
    assert "give the answer away" in " ".join(model.report.notes)
    assert model.predict(history).equals(model.predict(history.drop(columns="second")))
