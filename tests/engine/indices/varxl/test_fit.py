"""Single fits, on simulated data."""

import numpy as np
import pytest
from sklearn.linear_model import LassoLars

from costcast.errors import InputError
from costcast.indices.varxl import (
    PENALTIES,
    ConvergenceError,
    LaggedSample,
    fit,
    fit_fraction,
    select,
    solver,
)

each_penalty = pytest.mark.parametrize("penalty", PENALTIES)


def coefficients(model):
    return np.hstack([*model.phi, *model.beta])


def regressors(y, x):
    return np.hstack([y[3:-1], y[2:-2], y[1:-3], y[:-4], x[4:]])


def penalty_by_hand(penalty, coef):
    k, norm = len(coef), np.linalg.norm
    *phi, beta = np.hsplit(coef, k * np.arange(1, 5))
    if penalty == "EFX":
        nests = [np.hstack([phi[0], beta]), beta, *phi[1:]]
        return sum(norm(nest, axis=1).sum() for nest in nests)
    groups = [*beta.T]
    for lag in phi:
        own = np.eye(k, dtype=bool)
        groups += [lag[own], lag[~own]] if penalty in ("OwnOther", "SparseOO") else [lag]
    alpha = {"Basic": 1, "SparseLag": 1 / (k + 1), "SparseOO": 1 / (k + 1)}.get(penalty, 0)
    return (1 - alpha) * sum(g.size**0.5 * norm(g) for g in groups) + alpha * np.abs(coef).sum()


@each_penalty
@pytest.mark.parametrize("shape", [(40, 1, 0), (40, 1, 2), (40, 3, 0), (12, 5, 2)])
def test_no_nudge_improves_the_objective(simulate, penalty, shape):
    y, x = simulate(*shape)
    model = fit_fraction(LaggedSample(y, x), penalty, 0.1)

    def objective(coef):
        errors = y[4:] - model.intercept - regressors(y, x) @ coef.T
        return np.square(errors).sum() / 2 + model.strength * penalty_by_hand(penalty, coef)

    best = coefficients(model)
    nudges = 1e-4 * np.vstack([np.eye(best.size), best.ravel()]).reshape(-1, *best.shape)
    assert min(objective(best + nudge) for nudge in [*nudges, *-nudges]) > objective(best)


def test_a_short_wide_lasso_equals_least_angle_regression(simulate):
    y, x = simulate(24, 20)
    model = fit_fraction(LaggedSample(y, x), "Basic", 0.005)
    peer = LassoLars(alpha=model.strength / 20).fit(regressors(y, x), y[4:])
    np.testing.assert_allclose(coefficients(model), peer.coef_, atol=1e-7)
    np.testing.assert_allclose(model.intercept, peer.intercept_, atol=1e-6)


@each_penalty
def test_lambda_max_is_the_least_strength_that_empties_the_model(simulate, penalty):
    y, x = simulate()
    empty = fit_fraction(LaggedSample(y, x), penalty, 1)
    assert not coefficients(empty).any()
    np.testing.assert_allclose(empty.intercept, y[4:].mean(axis=0))
    assert coefficients(fit(LaggedSample(y, x), penalty, 0.9999 * empty.strength)).any()


@each_penalty
@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_scale_of_the_data_changes_nothing(simulate, penalty, scale):
    y, x = simulate()
    plain, scaled = (
        fit(LaggedSample(y, x), penalty, 9),
        fit(LaggedSample(scale * y, scale * x), penalty, 9 * scale**2),
    )
    np.testing.assert_allclose(coefficients(scaled), coefficients(plain), atol=1e-8)
    np.testing.assert_array_equal(coefficients(scaled) == 0, coefficients(plain) == 0)
    msfe = select(LaggedSample(scale * y, scale * x), penalty, stride=4).msfe / scale**2
    np.testing.assert_allclose(msfe, select(LaggedSample(y, x), penalty, stride=4).msfe, rtol=1e-5)


@each_penalty
def test_constant_columns_get_no_coefficients(simulate, penalty):
    y, x = simulate()
    y[:, 0], x[:, 0], x[:, 1] = 0.1, 0, 0.3
    model = select(LaggedSample(y, x), penalty, stride=4).model
    assert model.phi.any()
    assert not model.beta.any()
    assert not model.phi[:, 0].any()
    assert not model.phi[:, :, 0].any()


@each_penalty
def test_a_panel_that_never_moves_forecasts_its_level(penalty):
    y, x = np.full((30, 2), 0.1), np.zeros((30, 1))
    for model in select(LaggedSample(y, x), penalty).model, fit(LaggedSample(y, x), penalty, 1):
        np.testing.assert_allclose(model.forecast(y, x[:3]), 0.1)


@each_penalty
def test_a_series_given_twice_gets_the_same_forecast_twice(simulate, penalty):
    y, x = simulate(20, 6)
    y[:, 1] = y[:, 0]
    forecast = fit_fraction(LaggedSample(y, x), penalty, 0.02).forecast(y, x[:3])
    np.testing.assert_allclose(forecast[:, 0], forecast[:, 1], atol=1e-6)


@pytest.mark.parametrize(
    "run",
    [
        lambda y, x: fit(LaggedSample(y, x), "Lag", 1),
        lambda y, x: select(LaggedSample(y, x), "EFX"),
    ],
)
def test_running_out_of_steps_is_an_error(simulate, monkeypatch, run):
    monkeypatch.setattr(solver, "TRIAL_ROUNDS", 1)
    monkeypatch.setattr(solver, "ROUND_STEPS", 1)
    with pytest.raises(ConvergenceError, match=r"did not converge.*duality gap"):
        run(*simulate())


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"penalty": "Ridge"}, "'Ridge' is not a VARX-L penalty"),
        ({"strength": 0}, "above 0"),
        ({"strength": np.nan}, "above 0"),
        ({"lags": 0}, "at least 1 lag"),
        ({"exogenous_lags": (-1,)}, "0 or more"),
        ({"lags": 47}, "48 periods are too few"),
        ({"x": np.zeros((47, 2))}, "same periods"),
        ({"y": np.zeros(48)}, "a row per period"),
        ({"y": np.full((48, 2), np.nan)}, "nan in row 0, column 0"),
    ],
)
def test_bad_input_is_refused(simulate, change, reason):
    y, x = simulate()
    given = {"y": y, "x": x, "penalty": "Basic", "strength": 1} | change
    penalty, strength = given.pop("penalty"), given.pop("strength")
    with pytest.raises(InputError, match=reason):
        fit(LaggedSample(**given), penalty, strength)
