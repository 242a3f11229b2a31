"""An outlook as a part of an edition. This is a released format: later releases must read it.

Formats 1 and 2 hold the arrays as they are. From format 3 they are packed. Unpacking takes integer
arithmetic only, so that every library finds the same numbers.

Monthly paths, which are the largest, are also rounded. At each step, every fifth percentile, P1,
P99 and the extremes are kept exactly, as `knots`. Evenly spaced levels lie between those, and each
path is stored as the number of its nearest level.
"""

import zlib
from dataclasses import fields
from pathlib import Path

import numpy as np

from costcast.arrays import Array
from costcast.calendar.periods import MONTHLY
from costcast.editions.parts import load_part, store_part
from costcast.escalation.trades import FittedPanel
from costcast.indices.outlook import PATH_COUNT, Outlook
from costcast.workspace.datasets import IndexData

_KNOT_RANKS = np.r_[0, 10, 50:951:50, 990, PATH_COUNT - 1]
# How many levels lead from each knot to the next. On a normal distribution they would be about a
# fortieth of a standard deviation apart, and closer in the upper tail, which is the longer.
_LEVELS_BETWEEN = (20, 24, 14, 10, 8, 7, 6, 5, 5, 5, 5, 5, 5, 5, 5, 6, 7, 8, 10, 16, 40, 40)
# Added to differences, so that small ones of either sign have a high byte of zero.
_OFFSET = np.int16(128)


def store_outlook(editions: Path, outlook: Outlook, data: IndexData) -> str:
    values = {field.name: getattr(outlook, field.name) for field in fields(outlook)}
    arrays = {key: value for key, value in values.items() if isinstance(value, np.ndarray)}
    facts = {key: value for key, value in values.items() if key not in arrays}
    facts["naming"] = data.model_dump(include={"labels", "aliases", "covers"})
    if outlook.per_year == MONTHLY:
        facts["knot_levels"] = knot_levels = np.cumsum([0, *_LEVELS_BETWEEN]).tolist()
        arrays["knots"] = knots = np.sort(outlook.paths)[..., _KNOT_RANKS]
        arrays["paths"] = _nearest_levels(outlook.paths, knots, knot_levels)
    facts["packed"] = {key: (array.dtype.str, array.shape) for key, array in arrays.items()}
    return store_part(editions, facts, {key: _packed(array) for key, array in arrays.items()})


def load_panel(editions: Path, digest: str, name: str) -> FittedPanel:
    facts, arrays = load_part(editions, digest)
    for key, (dtype, shape) in facts.pop("packed", {}).items():
        arrays[key] = _unpacked(arrays[key], dtype, shape)
    if knot_levels := facts.pop("knot_levels", None):
        for own, knots in zip(arrays["paths"], arrays.pop("knots"), strict=True):
            own[:] = np.take_along_axis(_levels(knots, knot_levels), own, 1)
    naming = facts.pop("naming")
    facts |= {"names": tuple(facts["names"]), "models": tuple(facts["models"])}
    return FittedPanel(name, Outlook(**(facts | arrays)), **naming)


def _nearest_levels(paths: Array, knots: Array, knot_levels: list[int]) -> Array:
    nearest = np.empty_like(paths)
    for place in np.ndindex(paths.shape[:2]):
        nearest[place] = np.rint(np.interp(paths[place], knots[place], knot_levels))
    return nearest


def _levels(knots: Array, knot_levels: list[int]) -> Array:
    """(steps, levels) from (steps, knots): a linear interpolation, rounded to whole numbers."""
    counts = np.diff(knot_levels)
    below = np.arange(len(counts)).repeat(counts)
    above_knot = np.concatenate([np.arange(count) for count in counts])
    rise = np.diff(knots.astype(np.int64))[:, below] * above_knot
    between = knots[:, below] + (rise + counts[below] // 2) // counts[below]
    return np.hstack([between, knots[:, -1:]])


def _packed(array: Array) -> Array:
    """Every number's first byte, then every second byte, and so on, compressed.

    Whole numbers run through time, and are stored as the change from the step before. Such changes
    seldom repeat, so zlib codes them shorter when it looks only for runs.
    """
    strategy = zlib.Z_DEFAULT_STRATEGY
    if array.dtype == np.int16:
        array, strategy = np.diff(array, axis=1, prepend=np.int16(0)) + _OFFSET, zlib.Z_RLE
    planes = array.ravel().view(np.uint8).reshape(-1, array.itemsize).T
    compressor = zlib.compressobj(strategy=strategy)
    return np.frombuffer(compressor.compress(planes.tobytes()) + compressor.flush(), np.uint8)


def _unpacked(content: Array, dtype: str, shape: list[int]) -> Array:
    planes = np.frombuffer(zlib.decompress(content.tobytes()), np.uint8)
    numbers = np.stack(list(planes.reshape(np.dtype(dtype).itemsize, -1)), axis=1)
    array = numbers.view(dtype).reshape(shape)
    if array.dtype == np.int16:
        array -= _OFFSET
        array.cumsum(axis=1, out=array)
    return array
