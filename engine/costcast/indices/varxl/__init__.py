"""Penalised vector autoregressions with exogenous terms (VARX-L). See docs/solver.md."""

from costcast.indices.varxl.model import Varx
from costcast.indices.varxl.penalties import PENALTIES
from costcast.indices.varxl.problem import LaggedSample
from costcast.indices.varxl.selection import Selection, best_fractions, fit, fit_fraction, select
from costcast.indices.varxl.solver import ConvergenceError

__all__ = [
    "PENALTIES",
    "ConvergenceError",
    "LaggedSample",
    "Selection",
    "Varx",
    "best_fractions",
    "fit",
    "fit_fraction",
    "select",
]
