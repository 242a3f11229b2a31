"""A file's projects, judged against the history's own record."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from statistics import median
from typing import ClassVar, NamedTuple

import numpy as np

from costcast.arrays import Floats, Mask
from costcast.errors import quoted
from costcast.imports.checks import Cause, Doubt
from costcast.imports.checks.indices import OUTLIER_LOG_RATIO
from costcast.phrases import counted, some_of
from costcast.projects import REMAINDER
from costcast.projects.attributes import category_key
from costcast.workspace.base_years import relative_gap
from costcast.workspace.history_ledger import (
    BIDDERS,
    DATE,
    SIZE,
    Change,
    HistoryLedger,
    HistoryValues,
)

_FEWEST_PROJECTS = 5
# In a wider spread of logs than this, a tenfold error looks like an unusual project.
NARROW = 0.5
_LARGEST_CORRECTION = np.log(2)
# A year given alone stands for its 1 July.
DAYS_AHEAD = 185
_LONE_YEARS = 15
_MOST_EXAMINED = 1000
# Less than the 100 between a fraction and a percentage.
_OTHER_UNIT = 30


def described(ledger: HistoryLedger, change: Change, label: str) -> str:
    """As in `project A-17: low bid from 900 to 950`."""
    was, now = (f"{v:,.12g}" if isinstance(v, float) else v for v in (change.was, change.now))
    return f"project {label}: {ledger.heading(change.field)} from {was} to {now}"


class Limits(NamedTuple):
    """The usual limits of an amount's log rate, from the `record` of such rates and its `spread`.

    has_record: whether stored projects gave that record, and not the file itself.
    """

    lowest: float
    highest: float
    record: Floats
    spread: float
    has_record: bool


@dataclass(frozen=True)
class HistoryCheck:
    """A ledger to which one file has just been applied, and what it was before.

    rows: those of the file's projects. stored: how many projects, changes: how many changes,
    trades: which amounts, and attributes: which attributes it had before. Each kind of history may
    refine the public methods.
    """

    ledger: HistoryLedger
    given: HistoryValues
    rows: list[int]
    stored: int
    changes: int
    trades: list[str]
    attributes: list[str]
    # An amount over its size that needs no record to be known, and the largest token amount.
    usual_rate: ClassVar[float | None] = None
    token_amount: ClassVar[float] = 1e-300

    @cached_property
    def revised(self) -> list[Change]:
        return self.ledger.changes[self.changes :]

    @cached_property
    def labels(self) -> list[str]:
        return list(self.ledger.rows)

    def doubts(self) -> list[Doubt]:
        # Other projects under the stored ids would raise every other warning as well.
        return list(self._other_projects()) or [
            *self._revisions(),
            *self._counted_twice(),
            *self.own_doubts(),
            *self._dates(),
            *self._other_units(),
            *self._renamed_attributes(),
            *(doubt for doubt, stops in self._outliers if stops),
        ]

    def lost_low_bids(self, *, is_tab: bool) -> Iterator[Doubt]:
        """Low bids that rise in a file with fewer bids than are stored, as when one is corrected.

        A file that is no tab has one bid for each contract.
        """
        fewer = {c.row for c in self.revised if c.field == BIDDERS and c.now < c.was}
        counts = self.ledger.columns.get(BIDDERS)
        for each in self.revised:
            if counts and each.field == ("amount", "low_bid") and each.now > each.was:
                is_alone = not (is_tab or self.given.bidders) and (counts[each.row] or 0) > 1
                if is_alone or each.row in fewer:
                    finding = f"{self._described(each)}, by a file that lacks some of its bids."
                    yield Doubt(Cause.SOME_BIDS, finding)

    def unusual(self) -> list[str]:
        """Outliers in a first import whose projects vary too much to be sure of an error."""
        return [doubt.finding for doubt, stops in self._outliers if not stops]

    def own_doubts(self) -> Iterable[Doubt]:
        return ()

    def amounts(self) -> dict[str, Floats]:
        """Those that are judged against size, each (projects,). A total has the empty name."""
        names = self.ledger.names("amount")
        return {name: np.array(self.ledger.columns["amount", name], float) for name in names}

    def limits(self, name: str, usual: Limits) -> tuple[float, float]:
        """The lowest and the highest log rate of an amount that pass."""
        return usual.lowest, usual.highest

    def _other_projects(self) -> Iterator[Doubt]:
        """A correction changes a value or two. Another project differs in size and in price."""
        resized = {each.row: each for each in self.revised if each.field == SIZE}
        repriced = {each.row: each for each in self.revised if each.field[0] == "amount"}
        both = [row for row in resized if row in repriced]
        known = sum(row < self.stored for row in self.rows)
        if len(both) < max(3, known / 2):
            both = [row for row in both if min(_gap(resized[row]), _gap(repriced[row])) > 0.1]
        for row in both[:_MOST_EXAMINED]:
            size, price = (self._described(each[row]) for each in (resized, repriced))
            price = price.removeprefix(f"project {self.labels[row]}:")
            yield Doubt(Cause.OTHER_PROJECTS, f"Another project would replace {size}, and{price}.")

    def _revisions(self) -> Iterator[Doubt]:
        replaced = {(c.row, c.field, c.was) for c in self.ledger.changes[: self.changes]}
        for each in self.revised:
            if each.field == ("amount", REMAINDER):
                continue
            if (each.row, each.field, each.now) in replaced:
                yield Doubt(Cause.OLDER, f"{self._described(each)}, as before a revision.")
            elif each.field[0] in ("size", "amount") and each.was and not self._is_correction(each):
                yield Doubt(Cause.TYPING_ERROR, f"{self._described(each)}.")

    def _is_correction(self, change: Change) -> bool:
        """A change by less than half, or one that takes an outlier back into line."""
        if _gap(change) < _LARGEST_CORRECTION:
            return True
        name = change.field[1] if change.field != SIZE else ""
        rates = self._rates.get(name, self._rates.get("", next(iter(self._rates.values()))))
        if not np.isfinite(rates[change.row]) or np.isfinite(rates).sum() < _FEWEST_PROJECTS:
            return False
        now = rates[change.row] - np.median(rates[np.isfinite(rates)])
        was = now + np.log(change.was / change.now) * (-1 if change.field == SIZE else 1)
        return bool(abs(now) < abs(was) / 2)

    def _counted_twice(self) -> Iterator[Doubt]:
        """Stored projects that come again under other ids."""
        dates, sizes = self.ledger.columns[DATE], self.ledger.columns[SIZE]
        added, pairs = range(self.stored, len(self.labels)), []
        known = {(dates[row], sizes[row]): row for row in range(self.stored)} if added else {}
        for row in added if known else []:
            if (twin := known.get((dates[row], sizes[row]))) is not None:
                old, new = self.ledger.amounts(twin), self.ledger.amounts(row)
                if (both := old.keys() & new.keys()) and all(old[n] == new[n] for n in both):
                    pairs.append((self.labels[row], self.labels[twin]))
        if 2 * len(pairs) > len(added):
            new_id, old_id = map(quoted, pairs[0])
            yield Doubt(
                Cause.OTHER_IDS,
                f"{counted(len(pairs), 'project')} would count twice: {new_id} has the date, the "
                f"size and the prices of the stored {old_id}.",
            )

    def _dates(self) -> Iterator[Doubt]:
        days = self.ledger.columns[DATE]
        distinct = sorted(filter(None, set(days)))
        latest = date.today() + timedelta(DAYS_AHEAD)
        odd = {day: f"which is after today, {date.today()}" for day in distinct if day > latest}
        if len(distinct) >= _FEWEST_PROJECTS:
            first, second, last = distinct[0], distinct[1], distinct[-1]
            if second.year - first.year > max(_LONE_YEARS, last.year - second.year):
                odd[first] = f"and the next project {second}"
        for row in np.flatnonzero(self._is_changed).tolist() if odd else []:
            if (day := days[row]) in odd:
                yield Doubt(
                    Cause.TYPING_ERROR, f"project {self.labels[row]} is dated {day}, {odd[day]}."
                )

    def _other_units(self) -> Iterator[Doubt]:
        """An attribute whose new values all lie far from the stored ones, like 0.045 and 4.5."""
        for name, given in self.given.attributes.items() if self.stored else ():
            stored = self.ledger.columns.get(("attribute", name), [])[: self.stored][
                -_MOST_EXAMINED:
            ]
            # A file may revise stored projects, whose values before it are the ones to go by.
            stored += [each.was for each in self.revised if each.field == ("attribute", name)]
            new = {
                value for value in given[:_MOST_EXAMINED] if isinstance(value, float) and value > 0
            }
            old = [v for v in stored if isinstance(v, float) and v > 0 and v not in new]
            if len(new) < 2 or len(old) < _FEWEST_PROJECTS:
                continue
            is_apart = max(new) < min(old) or min(new) > max(old)
            if is_apart and relative_gap(median(new), median(old)) > _OTHER_UNIT:
                finding = f"{quoted(name)} is about {median(new):g} here, and {median(old):g}"
                yield Doubt(Cause.OTHER_UNIT, f"{finding} in the history.")

    def _renamed_attributes(self) -> Iterator[Doubt]:
        """A new attribute whose values would suit a stored one that the file lacks.

        A file that only adds columns to stored projects must repeat the stored values.
        """
        columns, given = self.ledger.columns, self.given.attributes
        absent = [n for n in self.attributes if n not in given and ("attribute", n) in columns]

        def are_alike(new: str, old: str) -> bool:
            stored = columns["attribute", old]
            if max(self.rows) < self.stored:
                return given[new] == [stored[row] for row in self.rows]
            return _mostly_within(given[new][:_MOST_EXAMINED], stored[: self.stored])

        for name in (name for name in given if name not in self.attributes):
            if alike := [quoted(old) for old in absent if are_alike(name, old)]:
                yield Doubt(
                    Cause.RENAMED_ATTRIBUTE,
                    f"The file has the new attribute {quoted(name)}, and lacks the stored "
                    f"{some_of(alike, 3)}, with like values.",
                )

    @cached_property
    def _is_changed(self) -> Mask:
        changed = np.arange(len(self.labels)) >= self.stored
        changed[[each.row for each in self.revised if each.field[0] != "attribute"]] = True
        return changed

    @cached_property
    def _sizes(self) -> Floats:
        return np.array(self.ledger.columns[SIZE], float)

    @cached_property
    def _rates(self) -> dict[str, Floats]:
        """The log of each amount over size (projects,)."""
        amounts = self.amounts()
        with np.errstate(divide="ignore", invalid="ignore"):
            rates = {name: np.log(amount / self._sizes) for name, amount in amounts.items()}
        return rates or {"": np.full(len(self.labels), np.nan)}

    @cached_property
    def _outliers(self) -> list[tuple[Doubt, bool]]:
        """One for each project at most, with whether it stops the import."""
        found: dict[int, tuple[Doubt, bool]] = {}
        for name in sorted(self._rates):
            for row, usual, stops in self._outliers_of(name):
                if row not in found or stops > found[row][1]:
                    found[row] = Doubt(Cause.TYPING_ERROR, self._outlier(name, row, usual)), stops
        return list(found.values())

    def _outliers_of(self, name: str) -> Iterator[tuple[int, float, bool]]:
        """Each outlier's row, with the usual log rate and whether it stops the import."""
        rates = self._rates[name]
        known = np.isfinite(rates)
        has_record = (known & ~self._is_changed).sum() >= 2 * _FEWEST_PROJECTS
        record = rates[known & ~self._is_changed] if has_record else rates[known]
        if not has_record and self.usual_rate is not None:
            record = np.log([self.usual_rate])
        elif len(record) < _FEWEST_PROJECTS:
            return
        low, usual, high = np.quantile(record, [0.2, 0.5, 0.8], method="nearest")
        spread = (high - low) / 1.7
        reach = max(OUTLIER_LOG_RATIO, 4 * spread)
        lowest, highest = self.limits(
            name, Limits(usual - reach, usual + reach, record, spread, has_record)
        )
        is_real = known & (rates + np.log(self._sizes) > np.log(self.token_amount) + 1e-9)
        for row in np.flatnonzero(
            is_real & self._is_changed & ((rates < lowest) | (rates > highest))
        ):
            yield int(row), usual, has_record or spread < NARROW

    def _outlier(self, name: str, row: int, usual: float) -> str:
        rate, size = self._rates[name][row], self._sizes[row]
        amount = self.ledger.heading(("amount", name)) if name else "the total"
        return (
            f"project {self.labels[row]}: {amount} is "
            f"{size * np.exp(rate):,.10g} where {self.ledger.size_name} is {size:,.10g}. About "
            f"{size * np.exp(usual):,.0f} would be usual."
        )

    def _described(self, change: Change) -> str:
        return described(self.ledger, change, self.labels[change.row])


def _gap(change: Change) -> float:
    return float(abs(np.log(change.now / change.was))) if change.now and change.was else np.inf


def _mostly_within(new: Sequence[object], stored: Sequence[object]) -> bool:
    """Whether most of the new values are stored categories, or within the stored numbers."""
    stored = stored[-_MOST_EXAMINED:]
    numbers = [each for each in stored if isinstance(each, float)]
    categories = {category_key(each) for each in stored if isinstance(each, str)}
    low, high = min(numbers, default=np.inf), max(numbers, default=-np.inf)
    fits = [
        low <= each <= high if isinstance(each, float) else category_key(str(each)) in categories
        for each in new
        if each is not None
    ]
    return 2 * sum(fits) > len(fits)
