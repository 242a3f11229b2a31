"""A table of past projects, checked and with its outliers left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress

import numpy as np
import pandas as pd

from costcast.arrays import Array
from costcast.errors import InputError, quoted
from costcast.limits import check_projects
from costcast.names import plain
from costcast.projects import columns
from costcast.projects.attributes import Attribute
from costcast.projects.encoding import Encoder
from costcast.projects.leaks import gives_away, is_price
from costcast.projects.missing_costs import Costs, listed
from costcast.projects.outliers import implausible, misdated
from costcast.projects.price_level import PriceIndex, SteadyRate, own_trend
from costcast.projects.report import Outlier
from costcast.projects.rows import Rows, year_of

FEWEST = 20
UNDATED = date(2000, 1, 1)
# Known costs under this share of a project's likely total are too little to estimate it from.
_LEAST_KNOWN = 0.1
_TREND_ROWS = 3000


@dataclass(frozen=True)
class Roles:
    """Which column is which. `values` is the price or low bid alone, or each trade's cost.

    outlier_factor: a value within this factor of the usual for its size is never left out.
    long_run_rate: the yearly growth of prices to expect without an index, or None for no growth.
    """

    values: tuple[str, ...]
    size: str
    date: str | None
    attributes: Sequence[str] | None
    size_is_money: bool
    bidders: str | None = None
    outlier_factor: float = 30
    long_run_rate: float | None = None


@dataclass(frozen=True)
class History:
    """Usable projects, oldest first.

    places: (n,), where each stood in the table. size, value: (n,), in the prices of their day.
    costs: by trade, with none unless the value is split by trade.
    target: (n, 1 + trades), in the form of `ensemble.PointModel`.
    mostly_unknown: (n,), whether the unknown costs are likely to be over half of the total.

    Nothing here is imputed: `value` and `target` are of the known costs alone.
    """

    roles: Roles
    attributes: tuple[Attribute, ...]
    index: PriceIndex | SteadyRate | None
    places: Array
    labels: tuple[int | str, ...]
    days: tuple[date, ...]
    size: Array
    value: Array
    costs: Costs
    rows: Rows
    target: Array
    left_out: tuple[Outlier, ...]
    mostly_unknown: Array
    notes: tuple[str, ...]

    def outcomes(self, is_ratio: bool) -> Array:
        """(n,): each project's actual value, or its actual ratio."""
        return self.value / self.size if is_ratio else self.value

    def imputed_target(self, places: Array, inputs: Array | None = None) -> Array:
        """The target for these projects, with unknown costs imputed from these projects alone."""
        costs = self.costs[places]
        if costs.is_complete.all():
            return np.asarray(self.target[places])
        whole = costs.imputed(inputs)
        totals = whole.sum(axis=1)
        rates = self.target[places, 0] + np.log(totals / self.value[places])
        return np.column_stack([rates, whole / totals[:, None]])

    def trend_shift(self, train: Array) -> Array:
        """(n,): what `target` would gain if its steady rate were learnt from these places alone.

        A back-test needs this, since the whole history's rate has seen the rows that test it.
        """
        if not (isinstance(self.index, SteadyRate) and self.index.is_learnt):
            return np.zeros(len(self.rows))
        return self._shift(self.index, self._trend(self.index, train))

    def with_own_trend(self) -> "History":
        """The same projects, brought to the last date by their own trend where they need one."""
        if not isinstance(self.index, SteadyRate) or self.roles.size_is_money:
            return self
        trend, target = self._trend(self.index, np.arange(len(self.rows))), self.target.copy()
        target[:, 0] += self._shift(self.index, trend)
        return replace(self, index=trend, target=target)

    def _shift(self, old: SteadyRate, new: SteadyRate) -> Array:
        ages = self.rows.year[-1] - self.rows.year
        return np.asarray(ages * np.log((1 + new.rate) / (1 + old.rate)))

    def _trend(self, present: SteadyRate, train: Array) -> SteadyRate:
        known = train[self.costs.has_total[train]]
        known = known if len(known) >= FEWEST / 2 else train
        known = known[:: 1 + len(known) // _TREND_ROWS]
        rows = self.rows[known]
        _, features = Encoder.learn(self.attributes, rows, self.target[known, 0])
        logs = self.imputed_target(known)[:, 0] + np.log(present(rows.year))
        return own_trend(rows.year, features.dense, logs, present.long_run_rate)


def read_history(table: pd.DataFrame, roles: Roles, index: pd.DataFrame | None) -> History:
    names = _attribute_names(table, roles)
    prices = _price_index(index, roles)
    labels = [label if isinstance(label, int) else str(label) for label in table.index.tolist()]
    size = columns.amounts(table[roles.size])
    costs = np.column_stack([columns.amounts(table[name]) for name in roles.values])
    days = columns.days(table[roles.date]) if roles.date else [UNDATED] * len(table)
    kept, known_share, reasons = _screened(roles, size, costs, days)
    is_given = ~np.isnan(costs[kept]).all(axis=0)
    never_given = list(compress(roles.values, ~is_given))
    roles = replace(roles, values=tuple(compress(roles.values, is_given)))
    costs = costs[np.ix_(kept, is_given)]

    read = [columns.read_attribute(table[name].iloc[kept]) for name in names]
    leaks = _leaks(read, np.nansum(costs, axis=1), size[kept]) if roles.attributes is None else []
    read = [each for each in read if each[0].name not in leaks]
    values = np.array([column for _, column in read], dtype=object).reshape(len(read), len(kept))
    dated = tuple(days[place] or UNDATED for place in kept)
    years, size = np.array([year_of(day) for day in dated]), size[kept]
    value = np.nansum(costs, axis=1)
    inflation = prices(years) / prices(years[-1:]) if prices else 1
    rows = Rows(size / inflation if roles.size_is_money else size, years, values.T)
    split = slice(0 if roles.size_is_money else None)
    trades = Costs(roles.values[split], costs[:, split])
    shares = np.nan_to_num(trades.amounts) / value[:, None]
    unused = {"no project gives their cost": never_given, "they give the answer away": leaks}
    notes = [f"Left out, since {why}: {listed(each)}." for why, each in unused.items() if each]
    return History(
        roles,
        tuple(attribute for attribute, _ in read),
        prices,
        kept,
        tuple(labels[place] for place in kept),
        dated,
        size,
        value,
        trades,
        rows,
        np.column_stack([np.log(value / inflation / rows.size), shares]),
        tuple(
            Outlier(label=labels[p], action="left out", reason=reasons[p]) for p in sorted(reasons)
        ),
        known_share < 0.5,
        (*notes, *trades.notes()),
    ).with_own_trend()


def _leaks(read: list[tuple[Attribute, Array]], value: Array, size: Array) -> list[str]:
    """Of columns that nobody chose, those that cannot have been known beforehand."""
    numbers = {each.name: cells.astype(float) for each, cells in read if each.kind == "number"}
    return [
        each.name
        for each, cells in read
        if gives_away(numbers.get(each.name, cells), value, size)
        or (each.name in numbers and is_price(numbers[each.name], value[None]))
    ]


def _price_index(index: pd.DataFrame | None, roles: Roles) -> PriceIndex | SteadyRate | None:
    if index is not None and roles.date is None:
        raise InputError("An index needs each project's date. Name that column with date=.")
    if index is not None:
        return columns.read_index(index)
    if roles.long_run_rate is None:
        return None
    steady = SteadyRate.long_run(roles.long_run_rate)
    return steady if roles.date else None


def _screened(
    roles: Roles, size: Array, costs: Array, days: Sequence[date | None]
) -> tuple[Array, Array, dict[int, str]]:
    """The usable places by date, each one's known share of its cost, and why others are out."""
    reasons = _unusable(roles, size, costs, days)
    places = [place for place in range(len(size)) if place not in reasons]
    _require_enough(len(places), reasons)
    usable = np.array(sorted(places, key=lambda place: days[place] or UNDATED))
    known = Costs(roles.values, costs[usable])
    value = known.imputed().sum(axis=1)
    share = known.given / value
    outliers = implausible(size[usable], value, roles.outlier_factor)
    for place in np.flatnonzero(~known.has_total).tolist():
        if share[place] < _LEAST_KNOWN:
            outliers[place] = "Its main costs are unknown."
        elif place in outliers:
            outliers[place] = f"With its unknown costs estimated, {outliers[place]}"
    outliers |= misdated(np.array([year_of(days[place] or UNDATED) for place in usable]))
    reasons |= {int(usable[place]): reason for place, reason in outliers.items()}
    _require_enough(len(usable) - len(outliers), reasons)
    return np.delete(usable, list(outliers)), np.delete(share, list(outliers)), reasons


def _attribute_names(table: pd.DataFrame, roles: Roles) -> list[str]:
    check_projects(len(table), "The history has")
    _require_enough(len(table), {})
    named = [*roles.values, roles.size, *filter(None, (roles.date, roles.bidders))]
    others = [name for name in table.columns if name not in named]
    names = others if roles.attributes is None else list(roles.attributes)
    columns.require(table, [*named, *names])
    for name, count in pd.Series([plain(str(n)) for n in (*named, *names)]).value_counts().items():
        if count > 1:
            raise InputError(f"The column {quoted(name)} is named twice. Give it one role.")
    return names


def _unusable(
    roles: Roles, size: Array, costs: Array, days: Sequence[date | None]
) -> dict[int, str]:
    value = "The total" if len(roles.values) > 1 else quoted(roles.values[0])
    faults = {
        f"{quoted(roles.date)} is blank.": np.array([day is None for day in days], dtype=bool),
        f"{quoted(roles.size)} is blank or not above zero.": ~(size > 0),
        "A cost is negative.": (costs < 0).any(axis=1),
        f"{value} is blank or not above zero.": ~(np.nansum(costs, axis=1) > 0),
    }
    return {int(p): reason for reason, found in faults.items() for p in np.flatnonzero(found)}


def _require_enough(count: int, reasons: dict[int, str]) -> None:
    if count < FEWEST:
        why = f" Left out: {len(reasons)}. {next(iter(reasons.values()))}" if reasons else ""
        raise InputError(
            f"The history has {count} usable projects, and a model needs at least {FEWEST}. "
            f"Add {FEWEST - count} more.{why}"
        )
