"""Joining a file's values to those of a series that is already stored."""

from statistics import median
from typing import NamedTuple

from costcast.errors import InputError, quoted
from costcast.periods import QUARTERLY, Period

Values = dict[Period, float]
# Offices revise the latest months by a few percent. A new base year moves every value alike,
# apart from the rounding of small values to one decimal.
_LARGEST_REVISION = 0.10
_REBASED_BY_AT_LEAST = 0.01
_REBASED_WITHIN = 0.004
_REBASED_OVER_PERIODS = 3


class Merged(NamedTuple):
    """`link` is what the stored values were multiplied by to meet the file's base year."""

    values: Values
    added: int
    revised: int
    link: float = 1.0


def merge(name: str, stored: Values, new: Values, *, is_index: bool = True) -> Merged:
    """The file's values win, and stored ones that it lacks stay, on the file's base."""
    if len({period.per_year for period in (*stored, *new)}) > 1:
        had = "quarterly" if min(stored).per_year == QUARTERLY else "monthly"
        raise InputError(
            f"{quoted(name)} is stored as {had}, and the file's is not. Import the file under "
            "another --name, or with --replace."
        )
    both = sorted(stored.keys() & new.keys())
    link = _link(name, stored, new, both) if is_index and len(both) < len(stored) else 1.0
    values = {period: value * link for period, value in stored.items()} | new
    revised = sum(stored[period] != new[period] for period in both) if link == 1 else 0
    return Merged(dict(sorted(values.items())), len(new) - len(both), revised, link)


def _link(name: str, stored: Values, new: Values, both: list[Period]) -> float:
    if not both:
        _check_join(name, stored, new)
        return 1.0
    ratios = [new[period] / stored[period] for period in both]
    usual = median(ratios)
    alike = sum(abs(ratio / usual - 1) <= _REBASED_WITHIN for ratio in ratios)
    if abs(usual - 1) >= _REBASED_BY_AT_LEAST and alike >= max(
        _REBASED_OVER_PERIODS, len(both) / 2
    ):
        return usual
    if abs(usual - 1) > _LARGEST_REVISION:
        raise _other_base(name, both[0], stored[both[0]], both[0], new[both[0]])
    return 1.0


def _check_join(name: str, stored: Values, new: Values) -> None:
    """With no period in common, a new base year shows only as a step that the series never took."""
    first = min(new)
    nearest = min(stored, key=lambda period: abs(period.ordinal - first.ordinal))
    start = min(new, key=lambda period: abs(period.ordinal - nearest.ordinal))
    levels, gap = list(stored.values()), abs(start.ordinal - nearest.ordinal)
    steps = [_size(a, b) for a, b in zip(levels, levels[gap:], strict=False)]
    if steps and _size(stored[nearest], new[start]) > max(_LARGEST_REVISION, 1.5 * max(steps)):
        raise _other_base(name, nearest, stored[nearest], start, new[start])


def _size(one: float, other: float) -> float:
    return max(one / other, other / one) - 1


def _other_base(name: str, was: Period, old: float, now: Period, value: float) -> InputError:
    return InputError(
        f"{quoted(name)} is stored as {old:g} for {was}, and the file has {value:g} for {now}: "
        f"another base year, or a slip? Import a file that shares at least "
        f"{_REBASED_OVER_PERIODS} periods with the stored values, so that the two can be compared, "
        "or the whole series with --replace."
    )
