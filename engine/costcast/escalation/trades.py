"""A trade: one series of a panel, or a team's basket of them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from costcast import remedies
from costcast.arrays import Floats
from costcast.calendar.dates import When, read_date
from costcast.calendar.periods import FREQUENCIES, MONTHLY, YEARLY, Period
from costcast.errors import InputError, UnavailableError, quoted
from costcast.indices.outlook import PATH_COUNT, PATH_UNIT, Outlook
from costcast.indices.yearly import JULY, by_month
from costcast.limits import FORECAST_YEARS
from costcast.workspace.settings import View


@dataclass(frozen=True, eq=False)
class FittedPanel:
    """A fitted data set of indices. A column is a place on its outlook's calendar."""

    name: str
    outlook: Outlook
    labels: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, list[str]] = field(default_factory=dict)
    covers: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def columns(self) -> int:
        return int(self.outlook.published.shape[1])

    @cached_property
    def latest(self) -> int:
        """The column of the panel's latest published period."""
        return self.columns - 1 - FORECAST_YEARS * self.outlook.per_year

    @property
    def path_group(self) -> "FittedPanel | None":
        """Equal for panels whose paths are joint. In an older edition, each panel stands alone."""
        return None if self.outlook.is_aligned else self

    def column(self, when: When) -> int:
        return self.column_of_month(when.month)

    def column_of_month(self, month: int) -> int:
        return month * self.outlook.per_year // 12 - self.outlook.first

    def check_date(self, when: When) -> None:
        """A year could mean its average or any of its periods, unless the index is yearly."""
        if when.is_year and not self.is_yearly:
            example = self.period(self.column(when))
            raise InputError(
                f"{when} is a whole year, and the indices of {self.name} are "
                f"{FREQUENCIES[example.per_year]}. Use a date, or a period such as {example}."
            )

    def period(self, column: int) -> Period:
        return Period(self.outlook.per_year, self.outlook.first + column)

    def published_period(self, column: int) -> Period:
        """The period, as the index is published, that holds a column."""
        return Period.holding(self.period(column).middle_month, self.frequency)

    @property
    def frequency(self) -> int:
        """Published periods in a year."""
        return self.outlook.per_year

    @property
    def is_yearly(self) -> bool:
        return self.frequency == YEARLY

    @property
    def horizon_unit(self) -> tuple[str, int]:
        """What a back-test's horizons are shown in, and how many quarters that is."""
        return ("year", 4) if self.is_yearly else ("quarter", 1)

    @cached_property
    def in_months(self) -> "_PanelInMonths":
        """A yearly panel's calendar in months. Its trades hold the values, so it has no rows."""
        outlook, months = self.outlook, MONTHLY * self.columns
        steps = MONTHLY * (outlook.paths.shape[1] + 1) - JULY - 1
        calendar = replace(
            outlook,
            names=(),
            per_year=MONTHLY,
            first=MONTHLY * outlook.first,
            published=np.empty((0, months)),
            median=np.empty((len(outlook.median), 0, months)),
            paths=np.empty((0, steps, PATH_COUNT), np.int16),
        )
        return _PanelInMonths(self.name, calendar, covers=self.covers, yearly=self)

    def series(self) -> list["Trade"]:
        outlook = self.outlook
        return [
            self._row(row, name, outlook.models[row], outlook.errors[row])
            for row, name in enumerate(outlook.names)
        ]

    @cached_property
    def cpi(self) -> "Trade":
        if not self.outlook.has_cpi:
            raise UnavailableError(
                f'The basis "real" needs a CPI, and the data set {self.name} has none.',
                remedies.on_page(
                    "Import one with --macro and refresh, or leave the basis blank.",
                    "Import one into that data set on the Data page and refresh, or leave the "
                    "basis blank.",
                ),
            )
        return self._row(len(self.outlook.names), "CPI", "", np.empty(0))

    def _row(self, row: int, name: str, model: str, errors: Floats) -> "Trade":
        outlook = self.outlook
        return Trade(
            panel=self,
            name=name,
            published=outlook.published[row],
            median=outlook.median[:, row],
            model=model,
            errors=errors,
            label=self.labels.get(name, ""),
            refusal=outlook.refused.get(name, ""),
            row=row,
        )


class BacktestError(NamedTuple):
    """A forecast's horizon, and the mean % error at the `tested` one, in `horizon_unit`s."""

    ahead: int
    tested: int
    error: float | None


class Member(NamedTuple):
    """A series in a basket: its cost share, and the basket's points for each point of its own."""

    trade: "Trade"
    share: float
    points: float


@dataclass(frozen=True, eq=False)
class Trade:
    """`published`, `median` and `errors` are one row of the outlook's arrays of those names."""

    panel: FittedPanel
    name: str
    published: Floats
    median: Floats
    model: str
    errors: Floats
    label: str = ""
    refusal: str = ""
    row: int = -1
    members: tuple[Member, ...] = ()
    view: View | None = None
    remark: str = ""
    is_fixed: ClassVar[bool] = False

    @property
    def full_name(self) -> str:
        return f"{self.panel.name}/{self.name}"

    @property
    def description(self) -> str:
        """Its label, and what its prices cover, where these are known."""
        return "; ".join(filter(None, (self.label, self.panel.covers.get(self.name), self.remark)))

    @cached_property
    def span(self) -> tuple[int, int]:
        """The first and the last published column."""
        columns = np.flatnonzero(np.isfinite(self.published))
        return int(columns[0]), int(columns[-1])

    @cached_property
    def dated(self) -> "Trade":
        """The trade on the calendar that a formula's dates fall on: months, if it is yearly."""
        if self.panel.outlook.per_year != YEARLY:
            return self
        published = np.full(MONTHLY * self.panel.columns, np.nan)
        published[JULY::MONTHLY] = self.published
        same = {each.name: getattr(self, each.name) for each in fields(self)}
        return replace(
            _TradeInMonths(**same, yearly=self),
            panel=self.panel.in_months,
            published=published,
            median=by_month(self.median),
        )

    def status(self, column: int) -> str:
        if column > self.span[1]:
            return "house view" if self.view else "forecast"
        return "published" if np.isfinite(self.published[column]) else "interpolated"

    def backtest_error(self, column: int) -> BacktestError:
        """The back-test's error for a forecast column, from as far ahead as it was tested."""
        quarters = math.ceil(4 * (column - self.span[1]) / self.panel.outlook.per_year)
        measured = np.flatnonzero(np.isfinite(self.errors[:quarters]))
        tested, unit = int(measured.max(initial=-1)) + 1, self.panel.horizon_unit[1]
        error = float(self.errors[tested - 1]) if tested else None
        return BacktestError(quarters // unit, tested // unit, error)

    def spread(self, scenario: int) -> Floats:
        """Each path's index divided by the median, as (steps, paths), to the calendar's end."""
        if not self.members:
            own: Floats = np.exp(PATH_UNIT * self.panel.outlook.paths[self.row])
            return own
        steps = self.panel.outlook.paths.shape[1]
        parts = np.array([m.points * m.trade.median[scenario, -steps:] for m in self.members])
        total = np.zeros(self.panel.outlook.paths.shape[1:])
        for member, part in zip(self.members, parts / parts.sum(axis=0), strict=True):
            total += part[:, None] * member.trade.spread(scenario)
        return total


@dataclass(frozen=True, eq=False, kw_only=True)
class _PanelInMonths(FittedPanel):
    yearly: FittedPanel

    @property
    def frequency(self) -> int:
        return YEARLY

    @cached_property
    def latest(self) -> int:
        return MONTHLY * self.yearly.latest + JULY

    @cached_property
    def cpi(self) -> Trade:
        return self.yearly.cpi.dated


@dataclass(frozen=True, eq=False, kw_only=True)
class _TradeInMonths(Trade):
    """A yearly trade whose values stand in July, with the months between at a steady rate."""

    yearly: Trade

    def status(self, column: int) -> str:
        first, last = self.span
        if column < first or (column > last and self.refusal and not self.view):
            return "extrapolated"
        return super().status(column)

    def backtest_error(self, column: int) -> BacktestError:
        return self.yearly.backtest_error(math.ceil((column - JULY) / MONTHLY))

    def spread(self, scenario: int) -> Floats:
        years = np.vstack([np.ones(PATH_COUNT), self.yearly.spread(scenario)])
        return by_month(years.T).T[JULY + 1 :]


def basket(name: str, base: str, weights: list[tuple[Trade, float]]) -> Trade:
    """A Laspeyres index of series of one panel, 100 in the period `base`."""
    panel = weights[0][0].panel
    panel.check_date(when := read_date(base))
    column, total = panel.column(when), sum(weight for _, weight in weights)
    members = []
    for trade, weight in weights:
        if trade.panel is not panel:
            raise InputError(
                f"It mixes the data sets {panel.name} and {trade.panel.name}, and a basket has "
                "one calendar and one CPI. Import its series into one data set."
            )
        if not (0 <= column < panel.columns and np.isfinite(trade.published[column])):
            first, last = map(panel.period, trade.span)
            raise InputError(
                f"{trade.full_name} has no published value for the base {quoted(base)}. "
                f"Choose a published period from {first} to {last}."
            )
        share = weight / total
        members.append(Member(trade, share, 100 * share / float(trade.published[column])))
    return Trade(
        panel=panel,
        name=name,
        published=np.sum([m.points * m.trade.published for m in members], axis=0),
        median=np.sum([m.points * m.trade.median for m in members], axis=0),
        model=f"Basket of {len(members)} series, 100 in {panel.period(column)}",
        errors=np.sum([m.share * m.trade.errors for m in members], axis=0),
        refusal=next((m.trade.refusal for m in members if m.trade.refusal), ""),
        members=tuple(members),
    )
