"""How an outlook is stored, on made-up outlooks."""

from dataclasses import replace

import numpy as np
import pytest

from costcast.editions.outlooks import load_panel, store_outlook
from costcast.editions.parts import part_file
from costcast.workspace.datasets import IndexData
from made import outlook


def stored(folder, made):
    digest = store_outlook(folder, made, IndexData())
    return load_panel(folder, digest, "x").outlook, part_file(folder, digest).stat().st_size


@pytest.mark.parametrize("per_year", [1, 4])
def test_yearly_and_quarterly_outlooks_come_back_exactly(tmp_path, per_year):
    made = outlook("ab", per_year)
    made.paths[0, 3:5, 0] = 32767, -32767
    np.testing.assert_equal(vars(stored(tmp_path, made)[0]), vars(made))


def test_monthly_paths_are_small_and_keep_their_percentiles(tmp_path):
    made = outlook("ab", 12)
    made.paths[1, :2] = 0
    back, size = stored(tmp_path, made)
    assert size < made.paths.nbytes / 3
    np.testing.assert_equal(vars(replace(back, paths=None)), vars(replace(made, paths=None)))
    before, after = np.sort(made.paths), np.sort(back.paths)
    exact = [0, 10, *range(50, 951, 50), 990, 1000]
    np.testing.assert_array_equal(after[..., exact], before[..., exact])
    ranges = before[..., [900]] - before[..., [100]]
    assert (np.abs(after - before)[..., 10:991] <= 0.02 * ranges).all()
    assert (np.abs(back.paths - made.paths) <= 0.04 * ranges).all()


def test_monthly_paths_may_span_all_that_their_type_holds(tmp_path):
    made = outlook("ab", 12)
    wide = (made.paths * 40.0).clip(-32767, 32767).astype(np.int16)
    back, _ = stored(tmp_path, replace(made, paths=wide))
    assert np.abs(back.paths.astype(int) - wide).max() < 2000
