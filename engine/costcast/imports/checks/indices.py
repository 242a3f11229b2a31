"""New index values, judged against the series' own record. Steps are changes in the logarithm."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from statistics import median

import numpy as np

from costcast.arrays import Floats, Integers, Mask
from costcast.calendar.periods import Period, month_of
from costcast.errors import InputError, quoted
from costcast.imports.checks import Cause, Doubt
from costcast.workspace.base_years import REVISED_FOR_MONTHS, is_steady, relative_gap
from costcast.workspace.datasets import Revision

# A factor of 6.7: less than a misplaced decimal mark, and more than any market has moved at once.
OUTLIER_LOG_RATIO = 1.9
_FEWEST_STEPS = 8
_UNCHANGED = 0.005
_SMALLEST_BASE_CHANGE = 0.12
_LONE_YEARS = 5
_LARGEST_RATE_STEP = 10


@cache
def _middle_month(period: str) -> int:
    return Period.stored(period).middle_month


def check_past(series: str, values: Mapping[str, float]) -> None:
    """A value for a period that has not begun is never a published one, so none is accepted."""
    latest, today = Period.stored(max(values)), date.today()
    if latest > Period.holding(month_of(today), latest.per_year):
        raise InputError(
            f"{quoted(series)} has {values[str(latest)]:g} for {latest}, which is in the future: "
            f"today is {today}. Correct the date. If such rows are forecasts, delete them, and "
            "give them as a house view in the settings."
        )


@dataclass(frozen=True)
class IndexCheck:
    """One series before and after a file's values are applied.

    revised: what the file changes. superseded: what earlier entries changed.
    """

    name: str
    stored: Mapping[str, float]
    given: Mapping[str, float]
    merged: Mapping[str, float]
    revised: Sequence[Revision]
    superseded: Sequence[Revision]
    is_rate: bool = False

    def doubts(self) -> list[Doubt]:
        if self.merged == self.stored:
            return []
        if self.is_rate:
            return [
                *self._out_of_date(),
                *self._isolated_values(),
                *self._rate_steps(),
                *self._rate_fractions(),
            ]
        # Each of the first three findings explains any jumps that come with it.
        doubts = (
            list(self._out_of_date()) or list(self._other_base()) or list(self._isolated_values())
        )
        return doubts or [*self._revisions(), *self._jumps()] or list(self._unmarked_base())

    @cached_property
    def _periods(self) -> list[str]:
        return sorted(self.merged)

    @cached_property
    def _months(self) -> Integers:
        return np.array(list(map(_middle_month, self._periods)))

    @cached_property
    def _period_months(self) -> int:
        return 12 // Period.stored(self._periods[0]).per_year

    @cached_property
    def _values(self) -> Floats:
        return np.array([self.merged[period] for period in self._periods])

    @cached_property
    def _is_new(self) -> Mask:
        changed = {each.period for each in self.revised} | (self.given.keys() - self.stored.keys())
        return np.array([period in changed for period in self._periods])

    @cached_property
    def _steps(self) -> Floats:
        """(values - 1,), with one across a gap scaled to a single period as in a random walk."""
        steps: Floats = np.diff(np.log(self._values))
        return steps / np.sqrt(np.diff(self._months) / self._period_months)

    @cached_property
    def _ratios(self) -> list[float]:
        both = sorted(self.stored.keys() & self.given.keys())
        return [self.given[period] / self.stored[period] for period in both]

    @property
    def _link(self) -> float:
        return next((each.now / each.was for each in self.revised if not each.period), 1)

    def _out_of_date(self) -> Iterator[Doubt]:
        """A file that brings no later period, and values that later ones have replaced."""
        if not self.revised or max(self.given) > max(self.stored):
            return
        ends_earlier, last = max(self.given) < max(self.stored), Period.stored(max(self.given))
        if self._link != 1:
            links = (each.now / each.was for each in self.superseded if not each.period)
            if any(relative_gap(link * self._link, 1) < 2 * _UNCHANGED for link in links):
                yield Doubt(Cause.OLDER, f"{self._change(None)}, on its earlier base year.")
            return
        replaced = {(each.period, each.was) for each in self.superseded}
        is_vintage = ends_earlier and len(self.given) > 2 * len(self.revised)
        for each in self.revised:
            age = last.middle_month - _middle_month(each.period or "")
            if (each.period, each.now) in replaced:
                yield Doubt(Cause.OLDER, f"{self._change(each.period)}, as before a revision.")
            elif is_vintage and age < REVISED_FOR_MONTHS:
                ends = f"by a file that ends in {last}, before the stored {max(self.stored)}"
                yield Doubt(Cause.OLDER, f"{self._change(each.period)}, {ends}.")

    def _other_base(self) -> Iterator[Doubt]:
        """Values that nothing shows to be on the stored base."""
        ratios = self._ratios
        if ratios and self._link == 1 and (shift := relative_gap(median(ratios), 1)) > 0.01:
            first = self._change(min(self.stored.keys() & self.given.keys()))
            if len(ratios) >= _FEWEST_STEPS and shift > 0.02 and not is_steady(ratios):
                yield Doubt(Cause.OTHER_SERIES, f"{first}, and most other values differ too.")
            elif len(ratios) < len(self.stored) and (is_steady(ratios) or shift > 0.05):
                cause = Cause.TYPING_ERROR if len(self.given) == 1 else Cause.NEW_BASE
                yield Doubt(cause, f"{first}: a new base year, a revision or a typing error?")
        elif self.stored and not ratios:
            for at in np.flatnonzero(self._is_new[1:] != self._is_new[:-1]).tolist():
                if self._is_break(at):
                    finding = f"{self._step(at)}, and the file shares no period with the stored"
                    yield Doubt(
                        Cause.NEW_BASE, f"{finding} values to show that its base is theirs."
                    )

    def _is_break(self, at: int) -> bool:
        """Whether the step from stored to new values is unlike the series' own over that time.

        A later base year lowers an index, so falls are judged more strictly than rises. A lone
        new value gets more room, since a real shock comes that way each month.
        """
        logs, months = np.log(self._values), self._months[at + 1] - self._months[at]
        step, old = logs[at + 1] - logs[at], logs[~self._is_new]
        lag = min(months // self._period_months, max(len(old) // 2, 1))
        record = (old[lag:] - old[:-lag]) * np.sqrt(months / self._period_months / lag)
        largest = np.abs(record).max(initial=0)
        # A short record has not shown what the series can do.
        allowance = 1 + 10 / (len(record) + 2)
        if step > 0:
            return bool(step > max(0.15 * months**0.5 * allowance, 2.5 * largest))
        within = np.abs(np.diff(logs[self._is_new])).max(initial=0)
        usual = (
            2.5 * largest if len(self.given) == 1 else max(-1.25 * record.min(initial=0), within)
        )
        return bool(-step > max(0.04 * months**0.25 * allowance, usual))

    def _isolated_values(self) -> Iterator[Doubt]:
        """A year or less of values, far before all the others: its year is probably mistyped."""
        gaps = np.diff(self._months)
        for at in np.flatnonzero(gaps > 12 * _LONE_YEARS + self._period_months)[:1]:
            is_brief = (
                self._months[at] - self._months[0] < 12 < self._months[-1] - self._months[at + 1]
            )
            if is_brief and self._is_new[at] and gaps[at] > 3 * np.delete(gaps, at).max():
                yield Doubt(Cause.TYPING_ERROR, f"{self._step(at)}, with no value between them.")

    def _revisions(self) -> Iterator[Doubt]:
        """A change larger than the series' steps, unless it takes an outlier back into line."""
        if self._link != 1:
            return
        kept = ~(self._is_new[1:] | self._is_new[:-1])
        limit = np.clip(np.abs(self._steps[kept]).max(initial=0), 0.05, 0.2)
        for each in self.revised:
            if abs(np.log(each.now / each.was)) > limit:
                at = self._periods.index(each.period or "")
                around = np.delete(self._values[max(at - 1, 0) : at + 2], min(at, 1))
                was, now = (np.abs(np.log(around / value)).sum() for value in (each.was, each.now))
                if now >= was / 2:
                    yield Doubt(Cause.TYPING_ERROR, f"{self._change(each.period)}.")

    def _jumps(self) -> Iterator[Doubt]:
        """A step, or a step there and back, that is several times the largest of all the others."""
        steps, sizes = self._steps, np.abs(self._steps)
        revised, passed = {each.period for each in self.revised if self._link == 1}, -1
        for at in np.flatnonzero((self._is_new[1:] | self._is_new[:-1]) & (sizes > 0.1)).tolist():
            returns = at + 1 < len(steps) and abs(steps[at] + steps[at + 1]) < sizes[at] / 2
            others = np.delete(sizes, [at, at + returns])
            largest = others[others < OUTLIER_LOG_RATIO].max(initial=0)
            least = 0.1 if returns else 0.25 * self._period_months**0.25
            is_jump = sizes[at] > min(max(0.6, 2.5 * largest), OUTLIER_LOG_RATIO) or (
                len(others) >= _FEWEST_STEPS and sizes[at] > max(least, 4 * largest)
            )
            if is_jump and at != passed and revised.isdisjoint(self._periods[at : at + 2]):
                usual = f" Its other steps reach {np.expm1(largest):.0%}." * bool(largest)
                yield Doubt(Cause.TYPING_ERROR, f"{self._step(at)}.{usual}")
                passed = at + returns

    def _unmarked_base(self) -> Iterator[Doubt]:
        """A fall between two of a file's own values that is larger than any other step.

        A real fall of that size mostly undoes a recent rise, or is one of several. Months and
        quarters have more real shocks, so there the fall must also end near a base such as 100.
        """
        if len(steps := self._steps) < 3:
            return
        at = int(steps.argmin())
        if -steps[at] < _SMALLEST_BASE_CHANGE or not self._is_new[at + 1]:
            return
        others, logs = np.delete(steps, at), np.log(self._values)
        rise = logs[at] - logs[max(at - 24 // self._period_months, 0) : at + 1].min()
        usual = 2 * np.quantile(np.abs(others), 0.75)
        is_unusual = -steps[at] > max(others.max(), -2.5 * others.min(), usual, 0.8 * rise)
        is_near_base = 0.8 < self._values[at + 1] / 10 ** round(logs[at + 1] / np.log(10)) < 1.45
        is_within_file = self.given.keys() >= set(self._periods[at : at + 2])
        if is_unusual and is_within_file and (is_near_base or self._period_months == 12):
            largest = np.expm1(np.abs(others).max())
            yield Doubt(Cause.TWO_BASES, f"{self._step(at)}. Its other steps reach {largest:.0%}.")

    def _rate_steps(self) -> Iterator[Doubt]:
        """An interest rate may be zero, so its steps are in percentage points."""
        sizes = np.abs(np.diff(self._values))
        is_new = self._is_new[1:] | self._is_new[:-1]
        limit = max(
            _LARGEST_RATE_STEP, 10 * np.quantile(sizes, 0.9, method="lower") if len(sizes) else 0
        )
        for at in np.flatnonzero(is_new & (sizes > limit))[:1]:
            yield Doubt(Cause.TYPING_ERROR, f"{self._step(at)}.")

    def _rate_fractions(self) -> Iterator[Doubt]:
        """A workbook stores a cell that shows 4.5% as 0.045, and the rate is kept in percent."""
        if not self.stored:
            return
        first = min(self.stored.keys() & self.given.keys() or self.given)
        nearest = max(
            (period for period in self.stored if period <= first), default=min(self.stored)
        )
        was, now = self.stored[nearest], self.given[first]
        low, high = sorted((was, now))
        if high > 0.5 and 50 * low < high < 200 * low:
            finding = f"{quoted(self.name)} is {now:g} in {first}, and the stored one {was:g}"
            yield Doubt(Cause.OTHER_UNIT, f"{finding} in {nearest}.")

    def _step(self, at: int) -> str:
        (start, end), (was, now) = self._periods[at : at + 2], self._values[at : at + 2]
        share = "" if self.is_rate else f" ({now / was - 1:+,.0%})"
        return f"{quoted(self.name)} goes from {was:.9g} in {start} to {now:.9g} in {end}{share}"

    def _change(self, period: str | None) -> str:
        period = period or max(self.stored.keys() & self.given.keys())
        was, now = self.stored[period], self.given[period]
        return f"{quoted(self.name)} for {period} would change from {was:.9g} to {now:.9g}"
