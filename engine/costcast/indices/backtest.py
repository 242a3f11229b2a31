"""The rolling-origin record: what each forecaster said at each past origin, and what followed."""

import numpy as np

from costcast.indices.history import HORIZON, known_mean
from costcast.indices.panel import Floats, Panel


def outcomes(panel: Panel, origins: list[int]) -> Floats:
    """(origins, names, HORIZON), log changes between published values; NaN where there is none."""
    reach = HORIZON * panel.stride
    logs = np.pad(np.log(panel.prices), ((0, 0), (0, reach)), constant_values=np.nan)
    changes = np.empty((len(origins), len(logs), HORIZON))
    for change, origin in zip(changes, origins, strict=True):
        window = logs[:, origin : origin + reach + 1 : panel.stride]
        change[:] = window[:, 1:] - window[:, :1]
    return changes


def percentage_errors(forecasts: Floats, actual: Floats) -> Floats:
    return np.asarray(100 * np.abs(np.expm1(forecasts - actual)))


def by_horizon(values: Floats) -> tuple[float | None, ...]:
    """The mean of (origins, names, HORIZON) at each horizon."""
    return tuple(overall(values[..., step]) for step in range(HORIZON))


def overall(values: Floats) -> float | None:
    return float(known_mean(values)) if np.isfinite(values).any() else None
