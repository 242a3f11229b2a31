"""A table of past projects, checked and with its slips set aside."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from costcast.arrays import Array
from costcast.errors import InputError, quoted
from costcast.limits import check_projects
from costcast.names import plain
from costcast.projects import columns
from costcast.projects.attributes import Attribute
from costcast.projects.report import Slip
from costcast.projects.rows import Rows, year_of
from costcast.projects.slips import blank_means_none, completed, implausible, misdated
from costcast.projects.timing import PriceIndex

FEWEST = 20
UNDATED = date(2000, 1, 1)


@dataclass(frozen=True)
class Roles:
    """Which column is which. `values` is the price or low bid alone, or each trade's cost.

    slip_factor: a value within this factor of the usual for its size is never left out.
    """

    values: tuple[str, ...]
    size: str
    date: str | None
    attributes: Sequence[str] | None
    size_is_money: bool
    bidders: str | None = None
    slip_factor: float = 30


@dataclass(frozen=True)
class History:
    """Usable projects, oldest first.

    places: (n,), where each stood in the table. size, value: (n,), in the prices of their day.
    costs: (n, trades), with no columns unless the value is split by trade.
    completed: by place here, the reason for each project whose costs had a gap filled in.
    target: (n, 1 + trades), what a point model learns: see `members.PointModel`.
    """

    roles: Roles
    attributes: tuple[Attribute, ...]
    index: PriceIndex | None
    places: Array
    labels: tuple[int | str, ...]
    days: tuple[date, ...]
    size: Array
    value: Array
    costs: Array
    rows: Rows
    target: Array
    slips: tuple[Slip, ...]
    completed: dict[int, str]
    notes: tuple[str, ...]

    def outcomes(self, is_ratio: bool) -> Array:
        """(n,): what a formula would have had to answer for each project."""
        return self.value / self.size if is_ratio else self.value


def read_history(table: pd.DataFrame, roles: Roles, index: pd.DataFrame | None) -> History:
    names = _attribute_names(table, roles)
    prices = _linked(index, roles)
    labels = [label if isinstance(label, int) else str(label) for label in table.index.tolist()]
    size = columns.amounts(table[roles.size])
    costs = np.column_stack([columns.amounts(table[name]) for name in roles.values])
    days = columns.days(table[roles.date]) if roles.date else [UNDATED] * len(table)
    lacking = blank_means_none(costs) & (len(roles.values) > 1)
    costs[:, lacking] = np.nan_to_num(costs[:, lacking])
    gaps = np.isnan(costs)
    kept, costs, reasons = _screened(roles, size, costs, days)

    read = [columns.read_attribute(table[name].iloc[kept]) for name in names]
    values = np.array([column for _, column in read], dtype=object).reshape(len(names), len(kept))
    dated = tuple(days[place] or UNDATED for place in kept)
    years, size, value = np.array([year_of(day) for day in dated]), size[kept], costs.sum(axis=1)
    inflation = prices(years) / prices(years[-1:]) if prices else 1
    rows = Rows(size / inflation if roles.size_is_money else size, years, values.T)
    trades = costs[:, : 0 if roles.size_is_money else None]
    blanks = {int(p): _listed(roles, gaps[kept[p]]) for p in np.flatnonzero(gaps[kept].any(axis=1))}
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
        np.column_stack([np.log(value / inflation / rows.size), trades / value[:, None]]),
        tuple(Slip(label=labels[p], action="left out", reason=reasons[p]) for p in sorted(reasons)),
        {p: f"Blank, and filled in from projects of its size: {b}." for p, b in blanks.items()},
        (f"A blank counts as none in: {_listed(roles, lacking)}.",) * bool(lacking.any()),
    )


def _listed(roles: Roles, chosen: Array) -> str:
    return ", ".join(quoted(roles.values[trade]) for trade in np.flatnonzero(chosen))


def _linked(index: pd.DataFrame | None, roles: Roles) -> PriceIndex | None:
    if index is not None and roles.date is None:
        raise InputError("An index needs each project's date. Name that column with date=.")
    return None if index is None else columns.read_index(index)


def _screened(
    roles: Roles, size: Array, costs: Array, days: Sequence[date | None]
) -> tuple[Array, Array, dict[int, str]]:
    """The usable places by date, their completed costs, and why each other place is left out."""
    reasons = _unusable(roles, size, costs, days)
    places = [place for place in range(len(size)) if place not in reasons]
    _require_enough(len(places), reasons)
    usable = np.array(sorted(places, key=lambda place: days[place] or UNDATED))
    given, whole = np.nansum(costs[usable], axis=1), completed(costs[usable], size[usable])
    value = whole.sum(axis=1)
    doubts = implausible(size[usable], value, roles.slip_factor)
    doubts |= misdated(np.array([year_of(days[place] or UNDATED) for place in usable]))
    doubts |= dict.fromkeys(np.flatnonzero(given < value / 2).tolist(), "Its main costs are blank.")
    reasons |= {int(usable[place]): reason for place, reason in doubts.items()}
    _require_enough(len(usable) - len(doubts), reasons)
    return np.delete(usable, list(doubts)), np.delete(whole, list(doubts), axis=0), reasons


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
