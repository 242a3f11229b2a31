"""What a forecaster may know at an origin: quarterly logs with no holes and no ragged ends."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from costcast.arrays import Floats, Integers, Mask
from costcast.indices.averages import known_mean
from costcast.indices.constants import LEARNT, Constants
from costcast.indices.panel import STALEST_YEARS, Panel, bridge_holes, last_known
from costcast.limits import FORECAST_YEARS

HORIZON = 12  # Quarters ahead that forecasters forecast and the back-test scores.
QUARTERS = 4 * FORECAST_YEARS
_NOWCAST_YEARS = 10


@dataclass(frozen=True, eq=False)
class QuarterlyHistory:
    """The forecastable series at every third month, or every quarter, ending at the origin.

    logs: (series, quarters), the log of the nominal index; NaN only before a series starts.
    macro: (quarters,) by name, likewise complete to the origin: logs of cpi and gdp, and the
        rate as a fraction a year.
    quarter: the ordinal of the origin's quarter.
    weights: (series,), each one's share of the aggregate.
    prior: the long-run prior, in logs a quarter.
    spacing: quarters from one published value to the next. Where that is 4, the quarters between
        are interpolated, and so leak the next published value.
    constants: those that are shipped, unless a benchmark has learnt others.
    """

    names: tuple[str, ...]
    logs: Floats
    macro: dict[str, Floats]
    quarter: int
    weights: Floats
    prior: float
    spacing: int = 1
    constants: Constants = LEARNT

    @property
    def growth(self) -> Floats:
        """(series, quarters), each quarter's change in logs."""
        return np.diff(self.logs, prepend=np.nan)

    @property
    def length(self) -> int:
        return int(self.logs.shape[1])

    @property
    def is_yearly(self) -> bool:
        return self.spacing > 1

    @property
    def noise_scale(self) -> float:
        """True quarterly volatility / that of `growth`, which in a yearly history averages 4."""
        return float(np.sqrt(self.spacing))

    @property
    def is_published(self) -> Mask:
        """(quarters,), false between the values of a yearly history."""
        return np.asarray(np.arange(self.length)[::-1] % self.spacing == 0)

    @property
    def real(self) -> Floats:
        """(series, quarters), `logs` deflated by the CPI; nominal if there is none."""
        return self.logs - self.macro.get("cpi", 0.0)

    def rows(self, names: Iterable[str]) -> Integers:
        """The rows of those of `names` that are here."""
        return np.flatnonzero(np.isin(self.names, list(names)))

    def before(self, quarters: int) -> "QuarterlyHistory":
        """Without its last `quarters`. A series that had not started by then is all NaN."""
        # Copies, since joblib's cache tells a view from an equal array.
        macro = {name: values[:-quarters].copy() for name, values in self.macro.items()}
        logs = self.logs[:, :-quarters].copy()
        return replace(self, logs=logs, macro=macro, quarter=self.quarter - quarters)


def history_of(
    panel: Panel, long_run_rate: float, constants: Constants = LEARNT
) -> QuarterlyHistory:
    """The history at the panel's latest period, of the series that are `panel.forecastable`."""
    quarters = slice((panel.length - 1) % panel.stride, None, panel.stride)
    macro = {}
    for name, values in panel.macro.items():
        if (complete := _complete_macro(name, values[: panel.length], panel)) is not None:
            macro[name] = complete[quarters].copy()
    return QuarterlyHistory(
        names=tuple(compress(panel.names, panel.forecastable)),
        logs=complete_logs(panel)[:, quarters].copy(),
        macro=macro,
        quarter=panel.month(panel.length - 1) // 3,
        weights=panel.weights[panel.forecastable],
        prior=float(np.log1p(long_run_rate) / 4),
        spacing=panel.spacing,
        constants=constants,
    )


def complete_logs(panel: Panel) -> Floats:
    """(forecastable series, periods) in logs, with gaps interpolated and late series nowcast.

    The nowcast regresses a late series' growth on the mean growth of those already published.
    """
    logs = bridge_holes(np.log(panel.prices[panel.forecastable]))
    growth = np.diff(logs, prepend=np.nan)
    for column in range(last_known(logs).min(initial=panel.length) + 1, panel.length):
        late = np.isnan(growth[:, column])
        recent = growth[:, max(column - _NOWCAST_YEARS * panel.per_year, 0) : column + 1]
        others = known_mean(recent[~late], axis=0)
        others = np.nan_to_num(others - known_mean(others))
        usual = np.nan_to_num(known_mean(recent[late], axis=1))
        own = recent[late] - usual[:, None]
        spread = np.isfinite(own) @ others**2
        # A ridge penalty worth one year of data shrinks a short series' slope toward zero.
        slope = np.nan_to_num(own) @ others / (spread + panel.per_year * others.var() + 1e-12)
        logs[late, column] = logs[late, column - 1] + usual + slope.clip(0, 1.5) * others[-1]
    return logs


def _complete_macro(name: str, values: Floats, panel: Panel) -> Floats | None:
    """A macro series carried to the latest period; None if it is too short or too old for that."""
    if np.isfinite(values).sum() < 2:
        return None
    known = bridge_holes((values / 100 if name == "rate" else np.log(values))[None])[0]
    known = known[: last_known(known) + 1]
    if (late := panel.length - len(known)) > STALEST_YEARS * panel.per_year:
        return None
    drift = 0.0 if name == "rate" else np.nanmean(np.diff(known)[-2 * panel.per_year :])
    return np.concatenate([known, known[-1] + drift * np.arange(1, late + 1)])
