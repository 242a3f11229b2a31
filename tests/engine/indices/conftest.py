"""Simulated panels. They test behaviour, and support no claim of accuracy."""

import numpy as np
import pandas as pd
import pytest

from costcast.calendar.periods import Period


class Simulate:
    @staticmethod
    def walks(series, periods, growth=0.008, noise=0.008, seed=0):
        """(series, periods) of index values, with half of each surprise shared."""
        random = np.random.default_rng(seed)
        shocks = random.standard_normal((series, periods)) + random.standard_normal(periods)
        return 100 * np.exp(np.cumsum(growth + noise * shocks, axis=1))

    @staticmethod
    def table(values, per_year=4, names=None):
        """A tidy table that starts in 2000, without the NaNs."""
        values = np.atleast_2d(values)
        periods = [str(Period(per_year, 2000 * per_year + n)) for n in range(values.shape[1])]
        wide = pd.DataFrame(values, list(names or "abcdefgh"[: len(values)]), periods)
        tidy = wide.rename_axis(index="series", columns="period").stack().dropna()
        return tidy.rename("value").reset_index()

    def macro(self, periods, per_year=4, inflation=0.006):
        cpi, gdp, rate = (
            self.walks(1, periods, growth, 0.003, seed)[0]
            for seed, growth in enumerate([inflation, 0.005, 0], 100)
        )
        return self.table([cpi, gdp, rate / 2 - 47], per_year, ["cpi", "gdp", "rate"])


@pytest.fixture(scope="session")
def simulate():
    return Simulate()


@pytest.fixture(scope="module")
def no_study():
    """The paper's study is most of a fit's time, and takes no part in the default's forecast."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("costcast.indices.default.WIDEST_STUDY", 0)
        yield


@pytest.fixture(scope="session")
def yearly_rates():
    def rates(model, years):
        """Each row's mean yearly growth of P50, from the latest period to that many years on."""
        median, per_year = model.outlook.median[0], model.outlook.per_year
        latest = median.shape[1] - 15 * per_year - 1
        return (median[:, latest + years * per_year] / median[:, latest]) ** (1 / years) - 1

    return rates
