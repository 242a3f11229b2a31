import numpy as np
import pytest
from joblib import Memory, parallel_config

from costcast import fit_indices
from costcast.indices.calibration import calibration
from costcast.indices.default import fit_default, shares_of
from costcast.indices.history import HORIZON
from costcast.indices.inputs import read_panel
from costcast.indices.paper.method import fit_paper
from costcast.indices.parallel import Runner

both_methods = pytest.mark.parametrize("method", ["default", "paper"])


def assert_same(one, other):
    assert one.report == other.report
    np.testing.assert_array_equal(one.outlook.median, other.outlook.median)
    np.testing.assert_array_equal(one.outlook.paths, other.outlook.paths)


@pytest.mark.slow
@pytest.mark.parametrize("fit", [fit_default, fit_paper])
def test_data_after_an_origin_leaves_its_forecast_unchanged(simulate, fit):
    values, macro, origin = simulate.walks(3, 60), simulate.macro(60), 43
    values[1, 42:46] = np.nan  # A hole across the origin must not be bridged from its far side.
    tables = [simulate.table(values), macro]
    changed = [
        table.assign(
            value=table["value"].where(
                table["period"] <= "2010-Q4",
                table["value"] * np.random.default_rng(0).uniform(1, 2, len(table)),
            )
        )
        for table in tables
    ]
    one, other = (
        fit(read_panel(*data, None), 0.03, Runner()).backtest for data in (tables, changed)
    )
    known = one.origins.index(origin) + 1
    np.testing.assert_array_equal(one.forecast[:known], other.forecast[:known])
    np.testing.assert_array_equal(one.widths[:, :known], other.widths[:, :known])
    for name, said in one.candidates.items():
        np.testing.assert_array_equal(said[:known], other.candidates[name][:known])
    assert np.isfinite(one.forecast[known - 1]).all()
    assert not np.allclose(one.forecast[known], other.forecast[known])


@pytest.mark.slow
@both_methods
def test_rebasing_changes_no_factor(simulate, method):
    values, macro = simulate.walks(3, 56), simulate.macro(56)
    bases = np.array([[1], [0.037], [19.0]])
    one = fit_indices(simulate.table(values), macro, method=method).outlook
    macro["value"] *= np.where(macro["series"] == "rate", 1, 2.5)
    other = fit_indices(simulate.table(values * bases), macro, method=method).outlook
    np.testing.assert_allclose(other.median[:, :3] / bases, one.median[:, :3], rtol=1e-7)
    np.testing.assert_array_equal(other.paths, one.paths)


@pytest.mark.slow
@both_methods
@pytest.mark.parametrize("per_year", [4, 12])
def test_memory_changes_nothing_and_a_new_period_adds_little(simulate, tmp_path, method, per_year):
    values, macro = simulate.walks(2, 10 * per_year + 2), simulate.macro(44)
    options = {"method": method, "memory": Memory(tmp_path, verbose=0)}
    fit_indices(simulate.table(values[:, :-1], per_year), macro, **options)
    kept = len(list(tmp_path.rglob("output.pkl")))
    prices = simulate.table(values, per_year)
    assert_same(fit_indices(prices, macro, **options), fit_indices(prices, macro, method=method))
    assert kept > 10
    # The forecast, and the study or its training.
    assert len(list(tmp_path.rglob("output.pkl"))) <= kept + 2


@pytest.mark.parametrize(("per_year", "ends"), [(4, (48, 49, 50, 52)), (12, (146, 147, 148, 158))])
def test_the_default_trains_its_study_once_a_year(simulate, tmp_path, per_year, ends):
    values, macro = simulate.walks(2, ends[-1]), simulate.macro(56)
    memory, held, trainings = Memory(tmp_path, verbose=0), [], []
    for end in ends:
        prices = simulate.table(values[:, :end], per_year)
        values[:, end - 1] *= 1.01  # The next release revises it.
        model = fit_indices(prices, macro, memory=memory)
        held.append(model.report.hold_out_periods[0][:4])
        trainings.append(len(list(tmp_path.rglob("train/*/output.pkl"))))
    assert held == ["2008", "2009", "2009", "2009"]
    assert trainings == [1, 2, 2, 2]
    assert_same(model, fit_indices(prices, macro))


@pytest.mark.slow
@both_methods
def test_workers_change_nothing_and_progress_runs_to_the_end(simulate, method):
    values, macro, told = simulate.walks(3, 40), simulate.macro(40), []
    values[1, :3] = values[2, :6] = np.nan  # Three vintages, which the study gives to workers.
    prices = simulate.table(values)
    with parallel_config(n_jobs=2):
        shared = fit_indices(prices, macro, method=method, progress=lambda *now: told.append(now))
    assert_same(shared, fit_indices(prices, macro, method=method))
    total = told[0][1]
    assert told == sorted(told)
    assert set(told) == {(done, total) for done in range(total + 1)}


def test_the_reports_errors_can_be_worked_out_by_hand(simulate):
    values = simulate.walks(2, 24)
    report = fit_indices(simulate.table(values), long_run_rate=0.05).report
    assert report.origins[:2] == ("2001-Q4", "2002-Q2")
    origins = np.arange(7, 20, 2)
    expected = 100 * np.abs(values[:, origins] * 1.05 / values[:, origins + 4] - 1).mean()
    flat = next(score for score in report.scores if score.name == "flat rate")
    assert flat.mape_by_horizon[3] == pytest.approx(expected)


def test_shares_start_at_the_prior_and_follow_the_record():
    errors = np.ones((2, 30, 2, HORIZON))
    errors[1, :, 0] = 0.5
    prior_weight = np.array([[0.8, 0.8], [0.2, 0.2]])
    np.testing.assert_allclose(shares_of(errors, np.zeros((30, 1, HORIZON)), prior_weight)[1], 0.2)
    better, level = shares_of(errors, np.ones((30, 1, HORIZON)), prior_weight)[1]
    assert (better > 0.4).all()
    assert (level < better).all()


@pytest.mark.parametrize("truth", [0.5, 2])
def test_a_long_record_calibrates_the_range(truth):
    misses = truth / 1.2816 * np.abs(np.random.default_rng(0).standard_normal((900, 4, HORIZON)))
    multiples = calibration(misses, np.ones((900, 1, HORIZON)))
    np.testing.assert_allclose((misses <= multiples).mean(axis=(0, 1)), 0.8, atol=0.04)
    assert (calibration(misses, np.zeros((900, 1, HORIZON))) == 1).all()
