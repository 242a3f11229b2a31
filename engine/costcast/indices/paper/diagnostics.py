"""What a study found, as the report gives it."""

from typing import NamedTuple

import numpy as np

from costcast.indices.history import QuarterlyHistory
from costcast.indices.panel import Panel
from costcast.indices.paper.study import VARXL, Study
from costcast.indices.paper.systems import EXOGENOUS, LAGS, System, sample_lengths
from costcast.indices.report import Diagnostics


class Findings(NamedTuple):
    """The fields of these names in an `IndexReport`. They are empty without a study."""

    hold_out_periods: tuple[str, str] | None = None
    regressors: tuple[str, ...] = ()
    diagnostics: tuple[Diagnostics, ...] = ()


def findings_of(study: Study | None, panel: Panel, history: QuarterlyHistory) -> Findings:
    """`panel` and `history` are those that were studied."""
    if not study:
        return Findings()
    held = panel.quarters_back(study.hold_out - 1), panel.quarters_back(0)
    return Findings(held, _regressors(history), _diagnostics(study, panel, history))


def _regressors(history: QuarterlyHistory) -> tuple[str, ...]:
    lagged = [f"{name} lag {lag + 1}" for lag in range(LAGS) for name in history.names]
    return (*lagged, *EXOGENOUS)


def _diagnostics(study: Study, panel: Panel, history: QuarterlyHistory) -> tuple[Diagnostics, ...]:
    """One for each series studied. Coefficients are from a fit to all quarters."""
    penalised = {
        name: trial.spec
        for name, trials in study.trials.items()
        for trial in trials
        if trial.spec.model == VARXL
    }
    fitted = {spec: study.fit(spec, history) for spec in set(penalised.values())}
    lengths, found = sample_lengths(history), []
    for name, trials in study.trials.items():
        vintage = penalty = None
        coefficients: tuple[float | None, ...] = ()
        if (spec := penalised.get(name)) and (system := fitted[spec]):
            vintage = panel.quarters_back(int(lengths[system.rows].min()) - 1)
            penalty = spec.penalty
            coefficients = _equation(system, spec.names.index(name), len(history.names))
        found.append(
            Diagnostics(
                series=name,
                unit_roots=study.unit_roots[name],
                differences=study.orders[name],
                cointegration_rank=study.ranks.get(name),
                vintage=vintage,
                penalty=penalty,
                hold_out=tuple(trial.score for trial in trials),
                chosen=trials[0].spec.model if trials else None,
                coefficients=coefficients,
            )
        )
    return tuple(found)


def _equation(system: System, place: int, series: int) -> tuple[float | None, ...]:
    """In standard deviations of each differenced series, in the order of `_regressors`."""
    lagged = np.full((LAGS, series), np.nan)
    lagged[:, system.rows] = system.model.phi[:, place]
    values = np.append(lagged, system.model.beta[0, place]).round(4) + 0.0
    return tuple(None if np.isnan(value) else value for value in values.tolist())
