"""Buildings' sizes and their costs by trade, from a table with a row for each."""

from collections.abc import Iterator, Mapping

import numpy as np

from costcast import remedies
from costcast.arrays import Floats
from costcast.errors import InputError, quoted
from costcast.imports.checks import Cause, Doubt
from costcast.imports.checks.histories import NARROW, HistoryCheck, Limits
from costcast.imports.checks.indices import OUTLIER_LOG_RATIO
from costcast.imports.histories import headings as h
from costcast.imports.histories.column_claims import UNSURE
from costcast.imports.histories.projects import (
    Projects,
    given_sum,
    named_amounts,
    one_amount,
    sum_of,
)
from costcast.imports.histories.reader import HistoryReader
from costcast.imports.histories.roles import Column, places
from costcast.imports.histories.values import Values
from costcast.phrases import counted
from costcast.projects import REMAINDER

# As shares of a total: the most by which rounded trades fall short of it, and the excess over it
# at which a figure must be wrong.
_ROUNDING, _EXCESS = 1e-4, 5e-3
# Within this share of the total, doubtful columns are taken to complete it.
_CLOSE = 0.002


class _SubcostCheck(HistoryCheck):
    def own_doubts(self) -> Iterator[Doubt]:
        """A new trade in place of a stored one. With totals, nothing can count twice."""
        if not self.stored or self.given.totals:
            return
        new = [name for name in self.given.amounts if name not in self.trades]
        absent = [name for name in self.trades if name not in (*self.given.amounts, REMAINDER)]
        row = self.rows[0]
        if max(self.rows) < self.stored:
            held = self.ledger.amounts(row)
            absent = [n for n in absent if held.get(n) and held[n] in map(held.get, new)]
        if new and absent:
            yield Doubt(
                Cause.RENAMED,
                f"The file has the new trade {', '.join(map(quoted, new))}, and lacks the stored "
                f"{', '.join(map(quoted, absent))}.",
            )

    def amounts(self) -> dict[str, Floats]:
        """A sum with an unknown trade in it is no total, unless a remainder covers that trade."""
        amounts = super().amounts()
        parts, rest = list(amounts.values()), amounts.pop(REMAINDER, np.zeros(1))
        return amounts | {"": np.where(rest > 0, np.nansum(parts, axis=0), np.sum(parts, axis=0))}

    def limits(self, name: str, usual: Limits) -> tuple[float, float]:
        """A single trade is judged only where the buildings agree on it."""
        if not name:
            return usual.lowest, usual.highest
        if usual.spread >= NARROW:
            return -np.inf, np.inf
        low = np.quantile(usual.record, 0.1, method="higher")
        return min(usual.lowest, low - OUTLIER_LOG_RATIO), usual.highest


class SubcostReader(HistoryReader):
    amounts_noun = "Trades"
    check = _SubcostCheck

    def settle_roles(self, columns: list[Column], values: Values) -> None:
        """Columns under unknown headings are trades if they are what the total lacks."""
        doubtful = [
            place
            for place, (heading, role, why) in enumerate(columns)
            if why == UNSURE or (role == "attribute" and not why and h.may_be_trade(heading))
        ]
        unsure = [columns[p].heading for p in doubtful if columns[p].why == UNSURE]
        if not (totals := places(columns, "total")) and unsure:
            raise InputError(
                f"'{unsure[0]}' may be a trade's cost or a quantity, and there is no total to "
                "tell by.",
                remedies.using(
                    "Name it with {}, {} or {}.",
                    remedies.role("cost"),
                    remedies.role("attribute"),
                    remedies.role("ignore"),
                ),
            )
        if not totals or not doubtful:
            return
        total = values.measures(totals[0])
        known = {str(place): values.measures(place) for place in places(columns, "cost")}
        more = {str(place): values.measures(place) for place in doubtful}
        # A flag or a count would pass for a trade that costs next to nothing.
        more = {p: cost for p, cost in more.items() if np.nansum(cost) > _CLOSE * np.nansum(total)}
        matches = np.isclose(sum_of(known | more), total, rtol=_CLOSE)
        if 2 * matches.sum() > (total > 0).sum():
            for place in more:
                columns[int(place)] = Column(columns[int(place)].heading, "cost")

    def read_amounts(
        self, found: Projects, values: Values, columns: list[Column], saved: Mapping[str, str]
    ) -> None:
        found.sizes = one_amount(found, values, columns, "size")
        found.amounts = costs = named_amounts(found, values, columns, "cost")
        found.size_name = "".join(columns[place].heading for place in places(columns, "size"))
        found.require("no size above zero", found.sizes)
        given = given_sum(costs, len(found.rows))
        # A correction may well set its one trade to zero.
        found.require("no trade has a cost", np.where(found.known & (given == 0), np.nan, given))
        lowest = np.fmin.reduce([np.zeros(len(given)), *costs.values()])
        found.faults["a trade's cost is below zero"] = lowest < 0
        if not places(columns, "total"):
            return
        found.totals = totals = one_amount(found, values, columns, "total")
        rest = np.round(totals - sum_of(costs), 6)
        over = np.asarray(rest < -_EXCESS * totals)
        found.faults["the trades add up to more than the total"] = over
        if over.mean() > 0.5:
            raise InputError(
                f"The trades ({', '.join(costs)}) add up to more than the total in most rows, as "
                f"in row {found.rows[over][0]}.",
                remedies.using("Leave out a subtotal with {}.", remedies.role("ignore")),
            )
        is_short = rest > _ROUNDING * totals
        for cost in costs.values():
            cost[np.isnan(cost) & ~is_short & ~np.isnan(totals)] = 0
        if is_short.any():
            shortfall = np.where(is_short, rest, 0)
            costs[REMAINDER] = np.nan_to_num(costs.get(REMAINDER, 0.0)) + shortfall
            found.notes.append(
                f"In {counted(is_short.sum(), 'project')} the trades fall short of the total. "
                f"The rest is kept as the trade '{REMAINDER}'."
            )
