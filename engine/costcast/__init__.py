"""Construction cost forecasts: the engine behind Costcast's spreadsheet formulas."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from costcast.errors import CostcastError, InputError, UnavailableError

if TYPE_CHECKING:
    from costcast.bidratios.fit import fit_bid_ratio
    from costcast.formulas.call import calc
    from costcast.indices.fit import fit_indices
    from costcast.lumpsums.fit import fit_lump_sum
    from costcast.subcosts.fit import fit_subcosts
    from costcast.unitprices.fit import fit_unit_prices

__version__ = "0.3.0"
__all__ = [
    "CostcastError",
    "InputError",
    "UnavailableError",
    "calc",
    "fit_bid_ratio",
    "fit_indices",
    "fit_lump_sum",
    "fit_subcosts",
    "fit_unit_prices",
]

# Loaded on first use: the add-in imports this package and must not pay for NumPy or pandas.
_HOMES = {
    "fit_bid_ratio": "costcast.bidratios.fit",
    "fit_lump_sum": "costcast.lumpsums.fit",
    "fit_subcosts": "costcast.subcosts.fit",
    "fit_unit_prices": "costcast.unitprices.fit",
    "calc": "costcast.formulas.call",
    "fit_indices": "costcast.indices.fit",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'costcast' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
