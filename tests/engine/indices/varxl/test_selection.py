"""Rolling cross-validation, on simulated data."""

import numpy as np
import pytest

from costcast.errors import InputError
from costcast.indices.varxl import (
    PENALTIES,
    LaggedSample,
    best_fractions,
    fit,
    fit_fraction,
    select,
    solver,
)


def refitted_errors(y, x, penalty, fraction, origins):
    models = {t: fit_fraction(LaggedSample(y[:t], x[:t]), penalty, fraction) for t in origins}
    return np.array([y[t] - model.forecast(y[:t], x[[t]])[0] for t, model in models.items()])


@pytest.mark.parametrize("penalty", PENALTIES)
def test_equals_refitting_on_the_past_alone_at_each_origin(simulate, penalty):
    y, x = simulate()
    chosen = select(LaggedSample(y, x), penalty, window=(20, 36), stride=4)
    fractions = np.geomspace(1, 0.02, 10)
    trials = [refitted_errors(y, x, penalty, f, range(20, 36, 4)) for f in fractions]
    np.testing.assert_allclose(chosen.msfe, np.square(trials).sum(axis=2).mean(axis=1), rtol=3e-3)
    assert chosen.fraction == pytest.approx(fractions[chosen.msfe.argmin()])
    assert list(chosen.origins) == [36, 40, 44]
    later = refitted_errors(y, x, penalty, chosen.fraction, chosen.origins)
    np.testing.assert_allclose(chosen.errors, later, atol=5e-3)
    final = fit(LaggedSample(y, x), penalty, chosen.model.strength)
    np.testing.assert_allclose(chosen.model.phi, final.phi, atol=1e-8)


def test_the_best_fractions_are_those_that_select_chooses(simulate):
    y, x = simulate()
    chosen = {penalty: select(LaggedSample(y, x), penalty).fraction for penalty in PENALTIES}
    assert best_fractions(y, x, 4) == chosen


def test_rows_after_the_middle_third_take_no_part_in_the_choice(simulate):
    y, x = simulate()
    before = select(LaggedSample(y, x), "SparseOO")
    y[32:] *= 100
    np.testing.assert_array_equal(select(LaggedSample(y, x), "SparseOO").msfe, before.msfe)
    assert before.origins == range(32, 48)


def test_a_window_may_run_to_the_end(simulate):
    assert select(LaggedSample(*simulate()), "Lag", window=(40, 48)).errors.shape == (0, 4)


def test_the_default_window_fits_a_very_short_panel(simulate):
    assert select(LaggedSample(*simulate(periods=12)), "Basic").origins == range(8, 12)


def test_slow_trial_fits_are_finished_exactly(simulate, monkeypatch):
    usual = select(LaggedSample(*simulate()), "EFX", stride=4).msfe
    monkeypatch.setattr(solver, "TRIAL_ROUNDS", 1)
    np.testing.assert_allclose(
        select(LaggedSample(*simulate()), "EFX", stride=4).msfe, usual, rtol=3e-3
    )


@pytest.mark.parametrize(("window", "stride"), [((5, 20), 1), ((9, 9), 1), ((9, 49), 1), (None, 0)])
def test_an_impossible_window_is_refused(simulate, window, stride):
    with pytest.raises(InputError, match="within rows 6 to 48"):
        select(LaggedSample(*simulate()), "Lag", window=window, stride=stride)
