"""A series with a long, steady trend keeps it. The simulated panels support no accuracy claim."""

import numpy as np
import pandas as pd
import pytest

from costcast import fit_indices
from needs import shared

pytestmark = pytest.mark.usefixtures("no_study")


@pytest.mark.parametrize(
    ("file", "bounds"),
    [
        ("fast-among-slow", {"wages10": (1.24, 1.40), "mat0": (1.06, 1.15)}),
        ("thirty-among-three", {"mix30": (1.85, 2.5), "mixdefl": (0.72, 0.84), "m0": (1.06, 1.12)}),
    ],
)
def test_mixed_files(yearly_rates, file, bounds):
    model = fit_indices(pd.read_csv(shared(f"faults/{file}.csv")))
    found = dict(zip(model.outlook.names, (1 + yearly_rates(model, 3)) ** 3, strict=True))
    for name, (low, high) in bounds.items():
        assert low < found[name] < high


@pytest.mark.slow
@pytest.mark.parametrize("per_year", [1, 4, 12])
@pytest.mark.parametrize(
    ("own", "others", "count"),
    [
        (0.09, 0.03, 4),
        (0.3, 0.03, 1),
        (0.02, 0.3, 4),
        (0.03, 0.1, 2),
        (-0.05, 0.03, 4),
        (0.07, 0.03, 4),
    ],
)
def test_each_keeps_its_rate_in_a_mixed_panel(simulate, yearly_rates, per_year, own, others, count):
    def walks(series, rate, seed):
        growth, noise = np.log1p(rate) / per_year, 0.008 / np.sqrt(per_year)
        return simulate.walks(series, 14 * per_year, growth, noise, seed)

    values = np.vstack([walks(1, own, 1), walks(count, others, 2)])
    model = fit_indices(simulate.table(values, per_year))
    for years in (3, 15):
        found = yearly_rates(model, years)
        assert found[0] == pytest.approx(own, abs=0.012 + 0.05 * abs(own))
        assert found[1] == pytest.approx(others, abs=0.012 + 0.05 * others)


def test_a_spike_is_no_trend(simulate, yearly_rates):
    values = simulate.walks(4, 48)
    values[0, -8:] *= np.linspace(1.07, 1.8, 8)
    assert yearly_rates(fit_indices(simulate.table(values)), 15)[0] < 0.05
