"""Iterated forecasts, on simulated data."""

import numpy as np
import pytest

from costcast.errors import InputError
from costcast.indices.varxl import LaggedSample, fit


@pytest.mark.parametrize(("m", "exogenous_lags"), [(0, (0,)), (2, (0,)), (2, (1, 3)), (2, ())])
def test_the_residuals_as_shocks_retrace_the_sample(simulate, m, exogenous_lags):
    y, x = simulate(m=m)
    model = fit(LaggedSample(y, x, 2, exogenous_lags), "EFX", 2)
    first = len(y) - len(model.residuals)
    path = model.forecast(y[:first], x[first - max(exogenous_lags, default=0) :], model.residuals)
    np.testing.assert_allclose(path, y[first:], atol=1e-10)


def test_a_batch_equals_its_paths_one_by_one(simulate):
    y, x = simulate()
    model = fit(LaggedSample(y, x), "Basic", 2)
    rng = np.random.default_rng(0)
    futures, shocks = rng.normal(size=(5, 8, 2)), rng.normal(size=(5, 8, 4))
    singly = [model.forecast(y, *pair) for pair in zip(futures, shocks, strict=True)]
    np.testing.assert_allclose(model.forecast(y, futures, shocks), singly)
    np.testing.assert_allclose(model.forecast(y, x[:8], 0 * shocks)[3], model.forecast(y, x[:8]))


def test_a_model_cannot_be_changed(simulate):
    with pytest.raises(ValueError, match="read-only"):
        fit(LaggedSample(*simulate()), "Basic", 2).phi[0] = 1


@pytest.mark.parametrize(
    ("name", "shape"), [("y_recent", (3, 4)), ("x_future", (8, 1)), ("shocks", (5, 1, 4))]
)
def test_arrays_that_do_not_fit_the_model_are_refused(simulate, name, shape):
    y, x = simulate()
    with pytest.raises(InputError, match=f"{name} has shape"):
        fit(LaggedSample(y, x), "Basic", 2).forecast(
            **{"y_recent": y, "x_future": x[:8], name: np.ones(shape)}
        )
