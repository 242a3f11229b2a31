"""The CPI's own forecast, which links real and nominal prices."""

import numpy as np

from costcast.indices.history import fading_mean, known_mean
from costcast.indices.panel import Floats
from costcast.limits import FORECAST_YEARS

_AHEAD = np.arange(1.0, 4 * FORECAST_YEARS + 1)


def inflation_ahead(cpi: Floats, prior: float) -> Floats:
    """(1, quarters), the median change of the log CPI (quarters,) from its last value."""
    growth = np.diff(cpi, prepend=np.nan)
    anchor = np.nan_to_num(fading_mean(growth, 20), nan=prior)
    recent = np.nan_to_num(known_mean(growth[-4:]), nan=prior)
    return np.cumsum(anchor + (recent - anchor) * 0.8**_AHEAD)[None]


def inflation_widths(cpi: Floats) -> Floats:
    """(2, 1, quarters), the log distance from P50 down to P10 and up to P90."""
    return np.tile(0.005 * _AHEAD**0.85, (2, 1, 1))
