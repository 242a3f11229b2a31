"""The paper's forecast: each series' chosen model, with its scenarios and bootstrap intervals."""

from dataclasses import dataclass

import numpy as np

from costcast.arrays import Floats
from costcast.indices.averages import known_mean, known_median
from costcast.indices.backtest import Backtest, by_name, origins_of, outcomes
from costcast.indices.calibration import prior_widths, widened
from costcast.indices.dynamics import DYNAMIC_QUARTERS, LEAST_SURGE, dynamic_chance, scenario_gap
from costcast.indices.forecasters import MOMENTUM, RULES
from costcast.indices.history import HORIZON, QUARTERS, QuarterlyHistory, history_of
from costcast.indices.inflation import deflator_ahead, inflation_widths
from costcast.indices.outlook import PATH_COUNT, RANKS
from costcast.indices.panel import Panel
from costcast.indices.paper.diagnostics import findings_of
from costcast.indices.paper.study import CLASSES, Specification, Study, run_study
from costcast.indices.paper.systems import System
from costcast.indices.parallel import Runner
from costcast.indices.paths import SEED
from costcast.indices.projection import Projection, Result
from costcast.indices.trends import long_run_rates, to_long_run

_YEARS, _MONTHS_APART = 10, 12
_REVIEW_YEARS = 5  # The back-test repeats the study this often, and refits at every origin.
_PAPER_QUARTERS = 4  # As far as the paper forecasts.
# Beyond them the model's weight in real growth fades, or a twice-differenced spike would never end.
_MODEL_WEIGHT = 0.75 ** (np.arange(1, QUARTERS + 1) - _PAPER_QUARTERS).clip(0)
_NAMES = (*CLASSES, *(rule.name for rule in RULES))
_LEAST_WIDTH = 0.001


@dataclass(frozen=True, eq=False)
class Application:
    """A study applied at one origin. `forecasts` is (classes + rules, series, HORIZON)."""

    projection: Projection
    forecasts: Floats
    chosen: list[str]


def fit_paper(panel: Panel, long_run_rate: float, runner: Runner) -> Result:
    origins = origins_of(panel, _YEARS, _MONTHS_APART)
    reviews = [_last_review(panel, origin) for origin in origins[:-1]] + origins[-1:]
    histories = {n: history_of(panel.until(n), long_run_rate) for n in {*origins, *reviews}}
    dates = sorted(set(reviews))
    found = runner.run([(run_study, (histories[date],)) for date in dates], after=len(origins))
    studies = dict(zip(dates, found, strict=True))
    pairs = [(studies[review], histories[n]) for review, n in zip(reviews, origins, strict=True)]
    applied = runner.run([(apply_study, pair) for pair in pairs], before=len(dates))
    forecasts = by_name(panel, origins, [each.forecasts for each in applied])
    forecast = by_name(panel, origins, [each.projection.change[None] for each in applied])[0]
    widths = by_name(panel, origins, [each.projection.widths for each in applied])
    candidates, latest = dict(zip(_NAMES, forecasts, strict=True)), applied[-1]
    return Result(
        latest.projection,
        Backtest(origins, outcomes(panel, origins), candidates, forecast, widths),
        {name: latest.chosen.count(name) / len(latest.chosen) for name in CLASSES},
        findings_of(found[-1], panel, histories[origins[-1]]),
    )


def _last_review(panel: Panel, origin: int) -> int:
    """The column of the last review up to `origin`; `origin` itself before a panel's first."""
    review = origin - panel.period(origin).middle_month // 12 % _REVIEW_YEARS * panel.per_year
    return review if review >= 0 and panel.until(review).forecastable.any() else origin


def apply_study(study: Study | None, history: QuarterlyHistory) -> Application:
    """Refit each series' models. A series that the study could not model follows momentum."""
    change = to_long_run(MOMENTUM.forecast(history), long_run_rates(history))
    widths, gap = prior_widths(history), scenario_gap(history, history.growth)
    forecasts = np.full((len(CLASSES), len(change), HORIZON), np.nan)
    chosen = [MOMENTUM.name] * len(change)
    models = [f"{MOMENTUM.name} (too little data for the paper's models)"] * len(change)
    prior, specs = widths.copy(), _specifications_by_row(study, history)
    used = {spec for each in specs.values() for spec in each}
    fitted = {spec: study.fit(spec, history) for spec in used} if study else {}
    outlooks = {
        spec: _outlooks(system, history, prior) for spec, system in fitted.items() if system
    }
    for row, ranked in specs.items():
        usable = [spec for spec in ranked if spec in outlooks]
        for spec in usable:
            forecasts[CLASSES.index(spec.model), row] = outlooks[spec][row][0, :HORIZON]
        if usable:
            best = usable[0]
            calm, response, widths[0, row], widths[1, row] = outlooks[best][row]
            # A penalty often removes the flag, but the scenarios must still differ.
            if response.min() >= LEAST_SURGE:
                gap[row] = response
            change[row] = calm + dynamic_chance(history) * gap[row]
            chosen[row] = best.model
            models[row] = f"{best.model} ({best.penalty} penalty)" if best.penalty else best.model
    rules = [rule.forecast(history) for rule in RULES]
    projection = Projection(change, widths, gap, tuple(models))
    return Application(projection, np.concatenate([forecasts, rules]), chosen)


def _specifications_by_row(
    study: Study | None, history: QuarterlyHistory
) -> dict[int, list[Specification]]:
    trials = study.trials if study else {}
    return {
        row: [trial.spec for trial in trials.get(name, [])]
        for row, name in enumerate(history.names)
    }


def _outlooks(system: System, history: QuarterlyHistory, prior: Floats) -> dict[int, Floats]:
    """By row, (4, QUARTERS): the calm nominal change, dynamic less calm, and the two widths."""
    means = known_mean(np.diff(history.real), 1)
    usual = (means[system.rows, None] + known_median(means)) / 2

    def scenario(dynamic_quarters: int) -> Floats:
        flags = (np.arange(QUARTERS) < dynamic_quarters).astype(float)
        growth = np.diff(system.change(history, flags), prepend=0)
        return np.cumsum(usual + _MODEL_WEIGHT * (growth - usual), axis=1)

    calm, prior = scenario(0), prior[:, system.rows]
    first_year = _bootstrap(system, history) / prior[..., :_PAPER_QUARTERS]
    widths = [widened(prior[[side]], first_year[side])[0] for side in (0, 1)]
    outlooks = [calm + deflator_ahead(history), scenario(DYNAMIC_QUARTERS) - calm, *widths]
    return dict(zip(system.rows.tolist(), np.stack(outlooks, axis=1), strict=True))


def _bootstrap(system: System, history: QuarterlyHistory) -> Floats:
    """(2, rows, _PAPER_QUARTERS), nominal widths, by resampling whole rows of residuals."""
    residuals = system.model.residuals
    drawn = np.random.default_rng(SEED).integers(len(residuals), size=(PATH_COUNT, _PAPER_QUARTERS))
    paths = system.change(history, np.zeros(_PAPER_QUARTERS), residuals[drawn])
    widths = np.diff(np.sort(paths, axis=0)[list(RANKS)], axis=0).clip(_LEAST_WIDTH)
    if "cpi" in history.macro:
        widths = np.hypot(widths, inflation_widths(history.macro["cpi"])[..., :_PAPER_QUARTERS])
    return np.asarray(widths)
