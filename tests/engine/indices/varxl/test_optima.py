"""The solver against optima found by a general convex solver, on simulated data."""

import json

import numpy as np
import pytest

from costcast.indices.varxl import PENALTIES, LaggedSample, fit
from needs import shared


@pytest.mark.parametrize("strength", [20, 8, 2])
@pytest.mark.parametrize("penalty", PENALTIES)
def test_matches_the_reference_optimum(penalty, strength):
    data = json.loads(shared("data/varxl/optima.json").read_text())
    (case,) = (c for c in data["cases"] if (c["structure"], c["lambda"]) == (penalty, strength))
    model = fit(
        LaggedSample(data["Y"], data["X"], lags=2, exogenous_lags=(1, 2)), penalty, strength
    )
    coef = np.column_stack([model.intercept, *model.phi, *model.beta])
    np.testing.assert_allclose(coef, case["coef"], rtol=0, atol=1e-6)
    np.testing.assert_array_equal(coef == 0, np.abs(case["coef"]) < 1e-7)
