"""The default method: a weighted combination of all candidates, calibrated on its back-test."""

from dataclasses import replace

import numpy as np

from costcast.arrays import Floats
from costcast.indices.backtest import Backtest, by_name, origins_of, outcomes, relevance
from costcast.indices.calibration import calibrated, calibration, prior_widths
from costcast.indices.dynamics import scenario_gap
from costcast.indices.forecasters import CANDIDATES
from costcast.indices.history import HORIZON, QuarterlyHistory, history_of
from costcast.indices.panel import Panel
from costcast.indices.paper.diagnostics import Findings, findings_of
from costcast.indices.paper.study import hold_out_of, train, tried
from costcast.indices.parallel import Job, Runner
from costcast.indices.projection import Projection, Result
from costcast.indices.trends import long_run_rates, to_long_run

# The study only informs the report here, so a wider panel does not wait for it.
WIDEST_STUDY = 60
YEARS, MONTHS_APART = 20, 6  # Of the back-test.
_CLIP_WIDTHS = 2.0  # How far a candidate may lie from the momentum model, in prior widths.
_NAMES = [candidate.name for candidate in CANDIDATES]
_PRIOR_WEIGHTS = np.array([candidate.prior_weight for candidate in CANDIDATES])
_AHEAD = np.arange(1, HORIZON + 1)
# Each horizon also learns from its neighbours. Outcomes h quarters ahead overlap, so each adds only
# 1 / sqrt(h) to the effective sample size.
_NEARNESS = 0.6 ** np.abs(_AHEAD[:, None] - _AHEAD)
_SAMPLE_SIZES = _NEARNESS / _NEARNESS.sum(axis=0) / np.sqrt(_AHEAD)[:, None]
_LOSS_EXPONENT = 5.0
_PRIOR_COUNT = 10.0  # With an effective sample size of n, the back-test has weight n / (n + 10).
_OWN_RECORD = 0.5  # The weight of a series' own errors, where the whole panel's have 1.
_TINY = 1e-6


def fit_default(panel: Panel, long_run_rate: float, runner: Runner) -> Result:
    origins = origins_of(panel, YEARS, MONTHS_APART)
    histories = [history_of(panel.until(origin), long_run_rate) for origin in origins]
    history = histories[-1]
    is_narrow = len(history.names) <= WIDEST_STUDY
    # The study looks at whole quarters, so that every month of a year can share its training.
    whole = panel.until(panel.length - 1 - (panel.first + panel.length) % panel.stride)
    is_studied = is_narrow and not panel.is_yearly and whole.forecastable.any()
    studied = history_of(whole, long_run_rate) if is_studied else history
    hold_out = _hold_out(studied) if is_studied else 0
    studies: list[Job] = [(train, (studied.before(hold_out),))] if hold_out else []
    jobs = [*studies, *((candidate_forecasts, (past,)) for past in histories)]
    # A narrow panel's forecasts take less time than starting workers, and the study has its own.
    results = runner.run(jobs, in_workers=not is_narrow)
    study = tried(results[0], studied, hold_out) if studies else None
    result = combine(panel, history, origins, results[len(studies) :])
    return replace(result, findings=findings_of(study, whole, studied))


def _hold_out(history: QuarterlyHistory) -> int:
    """The paper's hold-out, shortened so that it starts with a year's first quarter.

    The study's training, which is most of a fit's time, then stays in the cache for a year.
    """
    quarters = hold_out_of(history)
    return quarters and quarters - (quarters - 1 - history.quarter) % 4


def combine(
    panel: Panel, history: QuarterlyHistory, origins: list[int], by_origin: list[Floats]
) -> Result:
    """The forecast from the last origin, given the result of `candidate_forecasts` at each."""
    rows = panel.forecastable
    forecasts, widths = np.split(by_name(panel, origins, by_origin), [len(CANDIDATES)])
    actual = outcomes(panel, origins)
    forecast, shares = _combined(panel, origins, forecasts, widths, actual)
    multiples = _calibrations(panel, origins, actual - forecast, widths)
    past_widths = [calibrated(widths[:, place], multiples[place]) for place in range(len(origins))]
    projection = Projection(
        change=to_long_run(forecast[-1, rows], long_run_rates(history)),
        widths=calibrated(prior_widths(history), multiples[-1, rows]),
        gap=scenario_gap(history, history.growth),
        models=tuple(_phrase(share) for share in shares[:, rows].mean(axis=2).T),
    )
    candidates = dict(zip(_NAMES, forecasts, strict=True))
    return Result(
        projection,
        Backtest(origins, actual, candidates, forecast, np.stack(past_widths, axis=1)),
        dict(zip(_NAMES, shares[:, rows].mean(axis=(1, 2)), strict=True)),
        Findings(),
    )


def candidate_forecasts(history: QuarterlyHistory) -> Floats:
    """(candidates + 2, series, HORIZON): each candidate's forecast, then the two prior widths."""
    forecasts = [candidate.forecast(history) for candidate in CANDIDATES]
    return np.array([*forecasts, *prior_widths(history)[..., :HORIZON]])


def _combined(
    panel: Panel, origins: list[int], forecasts: Floats, widths: Floats, actual: Floats
) -> tuple[Floats, Floats]:
    """The combination at every origin, and the last one's shares (candidates, names, HORIZON)."""
    errors, reach = np.abs(forecasts - actual), _CLIP_WIDTHS * widths.mean(axis=0)
    clipped = forecasts.clip(forecasts[0] - reach, forecasts[0] + reach)
    forecast = np.empty_like(actual)
    for place, origin in enumerate(origins):
        shares = shares_of(errors, relevance(panel, origins, origin), _PRIOR_WEIGHTS[:, None])
        forecast[place] = (shares * clipped[:, place]).sum(axis=0)
    return forecast, shares


def _calibrations(panel: Panel, origins: list[int], residuals: Floats, widths: Floats) -> Floats:
    errors = np.abs(residuals) / np.where(residuals < 0, *widths)
    multiples = np.array([calibration(errors, relevance(panel, origins, now)) for now in origins])
    # A quarter that no outcome falls in takes the multiple of the next one that is published.
    return multiples[..., panel.spacing - 1 :: panel.spacing].repeat(panel.spacing, axis=-1)


def _phrase(shares: Floats) -> str:
    leading = [place for place in np.argsort(-shares, kind="stable")[:3] if shares[place] >= 0.005]
    return "combination, led by " + ", ".join(f"{_NAMES[n]} {shares[n]:.0%}" for n in leading)


def shares_of(errors: Floats, relevance: Floats, prior_weight: Floats) -> Floats:
    """(candidates, names, HORIZON): weights in proportion to prior_weight * loss ** -5.

    errors: (candidates, origins, names, HORIZON), absolute, with NaN in the same places for all.
    relevance: (origins, 1, HORIZON).
    prior_weight: (candidates, 1), the weights before any outcome is known.
    """
    counted = relevance * np.isfinite(errors[0])
    losses = np.einsum("conh,onh->cnh", np.nan_to_num(errors), counted) @ _NEARNESS + _TINY
    sample_size = counted.sum(axis=0) @ _SAMPLE_SIZES
    credibility = sample_size / (sample_size + _PRIOR_COUNT)
    panel = np.log(losses.sum(axis=1, keepdims=True))
    own = np.log(losses) - panel
    record = credibility.max(axis=0) * panel + _OWN_RECORD * credibility * own
    shares = prior_weight[..., None] * np.exp(-_LOSS_EXPONENT * (record - record[0]))
    return np.asarray(shares / shares.sum(axis=0))
