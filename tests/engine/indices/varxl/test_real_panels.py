"""Convergence on real price indices, read as the benchmark reads them."""

import runpy
import shutil
from pathlib import Path

import pytest

from costcast.indices.varxl import PENALTIES, LaggedSample
from costcast.indices.varxl.selection import FRACTIONS
from needs import shared

BENCHMARK = Path(__file__).parents[4] / "benchmarks" / "varxl.py"


@pytest.mark.parametrize("standardised", [True, False])
@pytest.mark.parametrize("name", ["us", "de", "fr_monthly"])
def test_rolling_fits_reach_the_proven_optimum(name, standardised):
    shared(f"data/indices/{name}.csv")
    benchmark = runpy.run_path(BENCHMARK)
    y, x = next(benchmark["real_vintages"](name, standardised))
    origins = range(len(y) // 2, len(y) // 2 + 2)
    for penalty in PENALTIES:
        excesses = benchmark["excesses"](LaggedSample(y, x), penalty, origins, FRACTIONS[::3])
        assert -1e-9 < min(excesses) <= max(excesses) < 1e-5


def test_a_lasso_on_columns_of_very_different_scales_does_not_overshoot():
    shared("data/indices/us.csv")
    benchmark = runpy.run_path(BENCHMARK)
    sample = LaggedSample(*list(benchmark["real_vintages"]("us", False))[5])
    assert max(benchmark["excesses"](sample, "Basic", range(61, 72), FRACTIONS, 10)) < 1.5e-6


def test_the_benchmark_says_that_it_skipped_without_the_data(tmp_path, capsys):
    folder = tmp_path / "checkout" / "benchmarks"
    folder.mkdir(parents=True)
    runpy.run_path(shutil.copy(BENCHMARK, folder), run_name="__main__")
    assert "Skipped" in capsys.readouterr().out
