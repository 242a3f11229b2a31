"""Telling changes from index levels, by the words around them and by their values."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from costcast.arrays import Floats, Integers
from costcast.tables.cell_text import Cell, words

A_CHANGE = "a change, not an index level"
_CHANGE = re.compile(
    r"\b(changes?|chg|growth|veränderung\w*|veraenderung\w*|gegenüber|variations?|[ée]volution"
    r"|glissement|variação|variación|variazione|pch|rch|pc1|pca|yoy|mom|qoq|y y|m m|q q"
    r"|(year|month|quarter) o(n|ver) \w+|(previous|preceding) (year|month|quarter|period))\b"
)
_PERCENT = re.compile(r"(?<!\d)(?<!\d )%|\b(per ?cent\w*|pct|prozent|inflation(?! adjusted))\b")
_ESCALATION = re.compile(r"\b(escalation|increase)\b")
_LARGEST_USUAL_STEP = 0.4
# An index stays near its base of 100, and a change in percent near zero.
_LARGEST_USUAL_CHANGE = 20
# Offices work changes out from unrounded levels, which moves them by up to this many points.
_ROUNDING = 0.15
_AGREEING = 0.8


class Observed(NamedTuple):
    """One series' values (n,), at rising ordinals (n,) of its periods."""

    per_year: int
    ordinals: Integers
    values: Floats


class _Reading(NamedTuple):
    """Values (n,) taken as changes in percent, or in `points`, and their rounding error.

    A `rare` way to write changes needs more evidence. A `ratio` looks like an index, and in the
    year after its base an index is its own change for the year to date.
    """

    changes: Floats
    error: float
    rare: bool
    points: bool = False
    ratio: bool = False


def is_change(cell: Cell) -> bool:
    """Whether a heading, a unit or a name speaks of a change rather than a level."""
    return _CHANGE.search(words(cell)) is not None


def is_small(values: Floats) -> bool:
    """Whether values have the size of percentages."""
    return bool(np.median(abs(values)) < _LARGEST_USUAL_CHANGE)


def says_percent(said: Cell) -> bool:
    return _PERCENT.search(words(said)) is not None


def is_percentage(said: str, values: Floats) -> bool:
    """Whether small values are called percentages, or go up and down as no price does."""
    if not is_small(values):
        return False
    steps = np.diff(values)
    if says_percent(said):
        return True
    if _ESCALATION.search(words(said)) and not re.search(r"\bind(ex|ice)", words(said)):
        # Factors that have been multiplied up from 1 are an index.
        return not ((steps > 0).mean() >= 0.75 and 0.5 < values[0] < 1.5) if len(steps) else False
    is_wavy = len(steps) > 2 and steps.min() < 0 < steps.max()
    return bool(is_wavy and np.median(abs(steps)) > _LARGEST_USUAL_STEP * np.median(abs(values)))


def find_changes(series: Sequence[Observed]) -> set[int]:
    """The series that are the changes of another, or that swing about zero beside an index."""
    found = set()
    for per_year in {each.per_year for each in series}:
        own = {at: each for at, each in enumerate(series) if each.per_year == per_year}
        first = min(each.ordinals[0] for each in own.values()) - per_year
        end = max(each.ordinals[-1] for each in own.values()) + 1
        levels = np.full((len(own), end - first), np.nan)
        for row, each in zip(levels, own.values(), strict=True):
            row[each.ordinals - first] = np.where(each.values > 0, each.values, np.nan)
        for row, (at, each) in enumerate(own.items()):
            if len(own) > 1 and _follows_another(each, levels, row, first):
                found.add(at)
    swinging = {
        at for at, each in enumerate(series) if each.values.min() < 0 and is_small(each.values)
    }
    return found | swinging if len(found | swinging) < len(series) else found


def _follows_another(series: Observed, levels: Floats, row: int, first: int) -> bool:
    """Whether a series, in `row` of the levels (series, periods), is the changes of another."""
    now, per_year = series.ordinals, series.per_year
    lags = sorted({1, per_year, max(1, per_year // 4), max(1, per_year // 2)})
    # Against earlier periods, and against the end of the year before.
    before = np.array([*(now - lag for lag in lags), now - now % per_year - 1]) - first
    for reading in _readings(series.values):
        # A few periods rule out nearly every pair, so that a wide file takes little longer.
        few = np.unique(np.linspace(len(now) // 2, len(now) - 1, 8).astype(int))
        expected = _changes(levels[:, None, now[few] - first], levels[:, before[:, few]], reading)
        misses = abs(expected - reading.changes[few]) > reading.error + _ROUNDING
        known = np.isfinite(expected)
        likely = (4 * misses.sum(axis=2) <= known.sum(axis=2) + 1) & known.any(axis=2)
        likely[row] = False
        likely[:, -1] &= not reading.ratio
        for other, lag in np.argwhere(likely):
            expected = _changes(levels[other, now - first], levels[other, before[lag]], reading)
            if _agree(expected, reading):
                return True
    return False


def _changes(now: Floats, before: Floats, reading: _Reading) -> Floats:
    return now - before if reading.points else 100 * (now / before - 1)


def _readings(values: Floats) -> Iterator[_Reading]:
    """The ways in which values of this size could be changes."""
    size = np.median(abs(values))
    is_jumpy = len(values) > 1 and np.median(abs(np.diff(values))) > 0.03 * size
    could_be_ratio = 0.7 * size < values.min() and values.max() < 1.4 * size
    if not (size < _LARGEST_USUAL_CHANGE or is_jumpy or could_be_ratio):
        return
    places = next((p for p in range(6) if abs(values.round(p) - values).max() < 1e-9), 6)
    error = 0.51 * 10.0**-places
    if size < _LARGEST_USUAL_CHANGE or is_jumpy:
        yield _Reading(values, error, rare=False)
        yield _Reading(values, error, rare=True, points=True)
    if size < 0.5:
        yield _Reading(100 * values, 100 * error, rare=False)
    # With the earlier period as 100 or as 1.
    for base in (100, 1):
        if 0.9 * base < size < 1.3 * base:
            yield _Reading(100 * (values / base - 1), 100 * error / base, rare=True, ratio=True)
    # Factors that bring old prices up to date fall as their index rises.
    if values.min() > 0 and values[-1] < values[0] and size < _LARGEST_USUAL_CHANGE:
        steps = -100 * np.diff(values, prepend=np.nan) / values
        yield _Reading(steps, 200 * error / size, rare=True)
    # Added up since a period that the file does not hold.
    if size < _LARGEST_USUAL_CHANGE and values.min() > -100:
        steps = 100 * np.diff(values, prepend=np.nan) / (100 + np.roll(values, 1))
        yield _Reading(steps, 2 * error, rare=True)


def _agree(expected: Floats, reading: _Reading) -> bool:
    known = np.isfinite(expected + reading.changes)
    expected, errors = expected[known], abs(expected - reading.changes)[known]
    if len(errors) < (9 if reading.ratio else 4 if reading.rare else 2):
        return False
    error = np.sort(errors)[math.ceil(_AGREEING * len(errors)) - 1]
    if error > reading.error + _ROUNDING:
        return False
    if error <= reading.error and not reading.rare:
        # Whole numbers match by chance, unless there are several.
        return len(errors) > 2 or reading.error < 0.1
    # Two steady series are close without being related, so the ups and downs must match too.
    spread = np.median(abs(expected - np.median(expected)))
    return bool(len(errors) > 3 and (3 if reading.ratio else 1) * error < spread)
