"""Short histories, and ranges that follow the errors on like projects."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import costcast
from needs import shared

BENCHMARK = Path(__file__).parents[3] / "benchmarks" / "short_histories.py"


def mean_scores(kind, draws):
    """Each real case's mean scores over seeded histories of 20, 40 and 60 projects."""
    shared("data/bids/michigan.csv")
    benchmark = runpy.run_path(str(BENCHMARK))
    rows = pd.DataFrame(
        row
        for case in benchmark["cases"]()
        if case.kind == kind
        for count in benchmark["COUNTS"]
        for row in benchmark["trials"](case, count, draws, seed=0)
    )
    return rows.groupby("case").mean(numeric_only=True)


@pytest.mark.parametrize(("kind", "draws"), [("bidratios", 3), ("lumpsums", 2)])
def test_short_real_histories_match_the_rule_and_hold_their_range(kind, draws):
    scores = mean_scores(kind, draws)
    assert np.log(scores["loss"] / scores["rule"]).mean() <= 0
    assert 0.76 <= scores["coverage"].mean() <= 0.86


def weight_of_par(history):
    model = costcast.fit_bid_ratio(
        history, estimate="cost", low_bid="bid", date="let", attributes=["district"]
    )
    return next(s.weight for s in model.report.scores if (s.name, s.kind) == ("at par", "model"))


def test_a_short_history_leans_on_par_unless_its_bids_lie_clearly_elsewhere(lettings):
    history = lettings(30)
    history["bid"] /= (history["bid"] / history["cost"]).median()
    assert weight_of_par(history) > 0.2
    assert weight_of_par(history.assign(bid=0.6 * history["bid"])) < 0.1


@pytest.mark.slow
def test_the_back_test_removes_a_rule_that_fails(lettings, fit_price):
    history = lettings(40)
    history["price"] *= np.where(history["Work type"] == "Bridge", 10, 1)
    assert "percentage" not in fit_price(history).report.model


@pytest.mark.slow
def test_the_range_is_narrow_where_like_projects_agree(buildings):
    history, rng = buildings(80), np.random.default_rng(0)
    deviations = np.where(history["use"] == "House", 0.1, 0.6)
    history["frame"] = 200 * history["area"] * np.exp(rng.normal(0, deviations))
    model = costcast.fit_subcosts(history, costs=["frame"], size="area", attributes=["use"])
    found = model.predict(pd.DataFrame({"area": 3000, "use": ["House", "Office"]}))
    house, office = np.log(found["p90"] / found["p10"])
    assert house < office / 2.5


@pytest.mark.slow
def test_the_buildings_of_one_scheme_count_as_one_project(buildings):
    history = buildings(40)
    history["frame"] = (
        200 * history["area"] * np.exp(np.random.default_rng(0).normal(0, 0.3, len(history)))
    )
    scheme = pd.DataFrame({"area": 3000 + np.arange(7), "use": "House"})
    scheme["frame"] = 300 * scheme["area"]

    def rate(count):
        table = pd.concat([history, scheme.head(count)], ignore_index=True)
        model = costcast.fit_subcosts(table, costs=["frame"], size="area", attributes=["use"])
        return model.predict(scheme[["area", "use"]].head(1))["p50"].item() / 3000

    assert rate(7) < (rate(1) + 300) / 2
