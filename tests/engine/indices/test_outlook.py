from functools import cache

import numpy as np
import pandas as pd
import pytest

from costcast import InputError, UnavailableError, fit_indices
from costcast.indices.outlook import PATH_COUNT, PATH_UNIT
from costcast.indices.report import IndexReport
from needs import shared

METHODS = ["default", "paper"]
WHOLE, LATE, HOLED, ENDED, NEW, CPI = range(6)


@pytest.fixture(scope="module", params=[(m, n) for m in METHODS for n in (4, 12)], ids=str)
def ragged(request, simulate):
    method, per_year = request.param
    values = simulate.walks(5, 12 * per_year + 1)
    values[LATE, -2:] = values[HOLED, :5] = values[HOLED, 20:23] = np.nan
    values[ENDED, 6 * per_year :] = values[NEW, :-3] = np.nan
    return fit_indices(simulate.table(values, per_year), simulate.macro(51), method=method), values


def test_published_values_are_kept_and_holes_are_bridged(ragged):
    outlook, values = ragged[0].outlook, ragged[1]
    length = values.shape[1]
    assert outlook.published.shape == (6, length + 15 * outlook.per_year)
    np.testing.assert_array_equal(outlook.published[:CPI, :length], values)
    known = np.isfinite(outlook.published)
    assert (outlook.median[:, known] == outlook.published[known]).all()
    middle = np.sqrt(values[HOLED, 19] * values[HOLED, 23])
    np.testing.assert_allclose(outlook.median[:, HOLED, 21], middle)
    assert np.isnan(outlook.median[:, HOLED, :5]).all()


def test_short_and_discontinued_series_are_refused_by_name(ragged):
    model, values = ragged
    refused = model.outlook.refused
    assert sorted(refused) == ["d", "e"]
    assert refused["d"].startswith("d ends in 2005-")
    assert (
        f"e is too short to forecast: it has 3 of the {2 * model.outlook.per_year}" in refused["e"]
    )
    assert np.isnan(model.outlook.median[:, [ENDED, NEW], values.shape[1] :]).all()
    assert set(model.forecast(2)["series"]) == {"a", "b", "c"}


def test_each_range_starts_after_its_rows_last_value(ragged):
    outlook = ragged[0].outlook
    steps = outlook.paths.shape[1]
    assert outlook.paths.shape == (6, 15 * outlook.per_year + 2, PATH_COUNT)
    assert not np.median(outlook.paths, axis=2).any()
    for row in (WHOLE, LATE, CPI):
        last = np.flatnonzero(np.isfinite(outlook.published[row]))[-1]
        ahead = np.arange(outlook.published.shape[1])[-steps:] > last
        assert (outlook.paths[row].any(axis=1) == ahead).all()
        assert np.isfinite(outlook.median[:, row, last:]).all()


def test_dynamic_is_above_unconditional_is_above_calm(ragged):
    outlook = ragged[0].outlook
    usual, calm, dynamic = outlook.median[:, [WHOLE, LATE, HOLED, CPI], -14 * outlook.per_year :]
    assert ((calm < usual) & (usual < dynamic)).all()


def test_forecast_reads_the_paths_ranks(ragged):
    model, values = ragged
    first = model.forecast(3, scenario="calm").iloc[0]
    assert first["period"] == {4: "2012-Q2", 12: "2012-02"}[model.outlook.per_year]
    ranked = np.sort(model.outlook.paths[WHOLE, 2])[[100, 500, 900]]
    expected = model.outlook.median[1, WHOLE, values.shape[1]] * np.exp(PATH_UNIT * ranked)
    assert first[["p10", "p50", "p90"]].tolist() == expected.tolist()
    with pytest.raises(InputError, match="181 steps"):
        model.forecast(181)
    with pytest.raises(InputError, match="'stormy' is no scenario"):
        model.forecast(1, scenario="stormy")
    with pytest.raises(ValueError, match="read-only"):
        model.outlook.median[0, 0, 0] = 1


def test_paths_move_together_across_trades_and_time(ragged):
    outlook = ragged[0].outlook
    year = outlook.per_year
    paths = outlook.paths.astype(float)
    assert 0.2 < np.corrcoef(paths[WHOLE, year], paths[HOLED, year])[0, 1] < 0.9
    assert 0.55 < np.corrcoef(paths[WHOLE, year], paths[WHOLE, 2 * year])[0, 1] < 0.95


def test_report_survives_json(ragged):
    report = ragged[0].report
    assert IndexReport.model_validate_json(report.model_dump_json()) == report
    model = {"default": "momentum", "paper": "VARX-L"}[report.method]
    assert {"flat rate", "drift", "no change", model} < {score.name for score in report.scores}
    assert sum(score.weight or 0 for score in report.scores) == pytest.approx(1)
    assert report.scores[0].outcomes == sum(report.outcomes_by_horizon)


@pytest.mark.parametrize("quarters", [1, 7])
def test_a_panel_with_nothing_to_forecast_keeps_its_values(simulate, quarters):
    model = fit_indices(simulate.table(simulate.walks(2, quarters)), simulate.macro(quarters))
    assert np.isfinite(model.outlook.median[:, :, :quarters]).all()
    with pytest.raises(UnavailableError, match=r"a is too short.*b is too short"):
        model.forecast(1)


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", ["single", "constant", "straight", "twins", "two years"])
def test_degenerate_panels_give_ordered_ranges(simulate, method, case):
    values = {
        "single": simulate.walks(1, 40),
        "constant": np.full((2, 40), 100.0),
        "straight": 100 * 1.01 ** np.arange(40),
        "twins": simulate.walks(1, 40).repeat(2, axis=0),
        "two years": simulate.walks(2, 8),
    }[case]
    model = fit_indices(simulate.table(values), simulate.macro(40), method=method)
    forecast, last = model.forecast(60), np.atleast_2d(values)[:, -1]
    assert (forecast["p10"] < forecast["p50"]).all()
    assert (forecast["p50"] < forecast["p90"]).all()
    assert forecast["p50"].between(0.9 * last.min(), 2.5 * last.max()).all()
    assert (model.outlook.median[2, :, -1] > model.outlook.median[1, :, -1]).all()


@pytest.mark.parametrize("quarters", [12, 48])
def test_high_inflation_is_not_dragged_to_the_prior(simulate, yearly_rates, quarters):
    growth = np.log(1.25) / 4
    prices = simulate.table(simulate.walks(4, quarters, growth))
    model = fit_indices(prices, simulate.macro(quarters, inflation=growth))
    for years in (3, 15):
        assert yearly_rates(model, years)[[0, -1]] == pytest.approx(0.25, abs=0.04)


def test_a_teams_long_run_rate_moves_the_long_run(simulate, yearly_rates):
    prices = simulate.table(simulate.walks(2, 20))
    low, high = (yearly_rates(fit_indices(prices, long_run_rate=r), 15)[0] for r in (0.02, 0.04))
    assert 0.008 < high - low < 0.02


def test_the_latest_month_moves_a_monthly_forecast(simulate):
    values = simulate.walks(2, 61, 0.002, 0.003)
    jumped = values * np.append(np.ones(60), 1.05)
    usual, after = (fit_indices(simulate.table(v, 12)).forecast(3) for v in (values, jumped))
    assert (after["p50"] / usual["p50"] > 1.04).all()
    widths = np.log(usual["p90"] / usual["p10"])[:3]
    np.testing.assert_allclose(widths / widths[2], np.sqrt([1 / 3, 2 / 3, 1]), rtol=0.05)


@cache
def published(name):
    return pd.read_csv(shared(f"data/indices/{name}.csv"))


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_the_spike_of_2022_does_not_last_ten_years(yearly_rates, method):
    prices, macro = (published(name).query("period <= '2022-Q3'") for name in ("de", "de_macro"))
    model = fit_indices(prices, macro, method=method)
    assert all(0.02 < rate < 0.075 for rate in yearly_rates(model, 10)[:8])
    last = model.forecast(40).query("period == '2032-Q3'")
    assert (last["p90"] / last["p10"]).between(1.25, 2.5).all()


@pytest.mark.slow
def test_six_years_of_months_without_macro_data():
    model = fit_indices(published("fr_monthly"))
    assert len(model.forecast(180)) == 37 * 180
    assert "VECM" not in {score.name for score in model.report.scores}
    assert any("VECM are left out" in note for note in model.report.notes)
