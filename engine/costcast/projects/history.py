"""A table of past projects, checked and with its slips set aside."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from costcast.errors import InputError, quoted
from costcast.limits import PROJECTS
from costcast.names import plain
from costcast.projects import columns
from costcast.projects.attributes import Attribute
from costcast.projects.report import Slip
from costcast.projects.rows import Rows, year_of
from costcast.projects.slips import implausible
from costcast.projects.storage import Array
from costcast.projects.timing import PriceIndex

FEWEST = 20
UNDATED = date(2000, 1, 1)


@dataclass(frozen=True)
class Roles:
    """Which column is which. `values` is the price or low bid alone, or each trade's cost."""

    values: tuple[str, ...]
    size: str
    date: str | None
    attributes: Sequence[str] | None
    size_is_money: bool
    bidders: str | None = None


@dataclass(frozen=True)
class History:
    """Usable projects, oldest first.

    places: (n,), where each stood in the table. size, value: (n,), in the prices of their day.
    costs: (n, trades), with NaN for a gap; no columns unless the value is split by trade.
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


def read_history(table: pd.DataFrame, roles: Roles, index: pd.DataFrame | None) -> History:
    if len(table) > PROJECTS:
        raise InputError(
            f"The history has {len(table):,} projects, and the limit is {PROJECTS:,}. "
            "Leave out the oldest."
        )
    if index is not None and roles.date is None:
        raise InputError("An index needs each project's date. Name that column with date=.")
    names = _attribute_names(table, roles)
    labels = [label if isinstance(label, int) else str(label) for label in table.index.tolist()]
    size = columns.amounts(table[roles.size])
    costs = np.column_stack([columns.amounts(table[name]) for name in roles.values])
    read = columns.days(table[roles.date]) if roles.date else [UNDATED] * len(table)
    reasons = _unusable(roles, size, costs, read)
    days = [day or UNDATED for day in read]
    usable = np.array([p for p in range(len(table)) if p not in reasons], dtype=int)
    _require_enough(len(usable), reasons)
    costs = _completed(costs, usable)
    value = costs.sum(axis=1)
    doubts = implausible(size[usable], value[usable], roles.size_is_money)
    reasons |= {int(usable[place]): reason for place, reason in doubts.items()}
    kept = np.array(sorted(set(usable.tolist()) - set(reasons), key=lambda p: (days[p], p)))
    _require_enough(len(kept), reasons)

    read_columns = [columns.read_attribute(table[name].iloc[kept]) for name in names]
    values = np.array([column for _, column in read_columns], dtype=object)
    years = np.array([year_of(days[place]) for place in kept])
    prices = None if index is None else columns.read_index(index)
    inflation = prices(years) / prices(years[-1:]) if prices else np.ones(len(kept))
    real_size = size[kept] / inflation if roles.size_is_money else size[kept]
    trades = costs[kept, : 0 if roles.size_is_money else None]
    rates = np.log(value[kept] / inflation / real_size)
    return History(
        roles,
        tuple(attribute for attribute, _ in read_columns),
        prices,
        kept,
        tuple(labels[place] for place in kept),
        tuple(days[place] for place in kept),
        size[kept],
        value[kept],
        trades,
        Rows(real_size, years, values.reshape(len(names), len(kept)).T),
        np.column_stack([rates, trades / value[kept, None]]),
        tuple(Slip(label=labels[p], action="left out", reason=reasons[p]) for p in sorted(reasons)),
    )


def _attribute_names(table: pd.DataFrame, roles: Roles) -> list[str]:
    named = [*roles.values, roles.size, *filter(None, (roles.date, roles.bidders))]
    others = [name for name in table.columns if name not in named]
    names = others if roles.attributes is None else list(roles.attributes)
    columns.require(table, [*named, *names])
    for name, count in pd.Series([plain(str(n)) for n in (*named, *names)]).value_counts().items():
        if count > 1:
            raise InputError(f"The column {quoted(name)} is named twice. Give it one role.")
    return names


def _unusable(roles: Roles, size: Array, costs: Array, days: list[date | None]) -> dict[int, str]:
    value = "The total" if len(roles.values) > 1 else quoted(roles.values[0])
    faults = {
        f"{quoted(roles.date)} is blank.": np.array([day is None for day in days], dtype=bool),
        f"{quoted(roles.size)} is blank or not above zero.": ~(size > 0),
        "A cost is negative.": (costs < 0).any(axis=1),
        f"{value} is blank or not above zero.": ~(np.nansum(costs, axis=1) > 0),
    }
    return {int(p): reason for reason, found in faults.items() for p in np.flatnonzero(found)}


def _completed(costs: Array, usable: Array) -> Array:
    return np.nan_to_num(costs)


def _require_enough(count: int, reasons: dict[int, str]) -> None:
    if count < FEWEST:
        why = f" Left out: {len(reasons)}. {next(iter(reasons.values()))}" if reasons else ""
        raise InputError(
            f"The history has {count} usable projects, and a model needs at least {FEWEST}. "
            f"Add {FEWEST - count} more.{why}"
        )
