"""The built-in trade of a cost that does not escalate, such as land or a signed contract."""

from functools import cache, cached_property

import numpy as np

from costcast.calendar.dates import When
from costcast.calendar.periods import MONTHLY
from costcast.errors import UnavailableError
from costcast.escalation.trades import FittedPanel, Trade
from costcast.indices.outlook import PATH_COUNT, SCENARIOS, Outlook

FIXED_PRICE = "Fixed price"
# As `plain` gives them.
FIXED_NAMES = ("fixed price", "fixed-price", "fixed")
# They hold every date that a formula takes.
_YEARS = range(1913, 2200)


class _FixedPanel(FittedPanel):
    def check_date(self, when: When) -> None:
        """A whole year will do, since all its months are the same."""

    @cached_property
    def cpi(self) -> Trade:
        raise UnavailableError(
            f'The basis "real" needs a CPI, and {FIXED_PRICE} belongs to no data set that has '
            "one. Leave the basis blank."
        )


class _FixedTrade(Trade):
    is_fixed = True

    @property
    def full_name(self) -> str:
        return self.name

    def status(self, column: int) -> str:
        return "fixed"


@cache
def fixed_price() -> Trade:
    """An index that is known to be 100 in every month, so it has no forecast and no range."""
    flat = np.full(MONTHLY * len(_YEARS), 100.0)
    median = np.tile(flat, (len(SCENARIOS), 1))
    calendar = Outlook(
        names=(),
        per_year=MONTHLY,
        first=MONTHLY * _YEARS[0],
        has_cpi=False,
        published=np.empty((0, len(flat))),
        median=np.empty((len(SCENARIOS), 0, len(flat))),
        paths=np.empty((0, 0, PATH_COUNT), np.int16),
        errors=np.empty((0, 0)),
        models=(),
        refused={},
        is_aligned=True,
    )
    panel, remark = _FixedPanel(FIXED_PRICE, calendar), "Built in. The cost does not escalate"
    return _FixedTrade(panel, FIXED_PRICE, flat, median, "", np.empty(0), remark=remark)
