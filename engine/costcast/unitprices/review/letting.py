"""The findings on each contract of a letting."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from costcast.errors import InputError, Remedy
from costcast.imports.checks import doubt_error
from costcast.imports.histories.roles import Choices
from costcast.unitprices.review.break_even import (
    BreakEven,
    JointBreakEven,
    break_evens,
    joint_break_even,
)
from costcast.unitprices.review.contracts import ContractBids
from costcast.unitprices.review.editions import ReviewBasis, find_basis
from costcast.unitprices.review.expected import Expected, expected_of
from costcast.unitprices.review.flags import Flag, FlagKind, References, flags_of, references_of
from costcast.unitprices.review.tab import Unread, read_opening
from costcast.unitprices.schedule_reader import ScheduleReader
from costcast.workspace.registry import Choice

# Quantities commonly differ from the plan by this share.
COMMON_CHANGE = 0.25


@dataclass(frozen=True)
class ContractReview:
    contract: ContractBids
    expected: Expected
    references: References
    flags: list[Flag]
    break_evens: list[BreakEven]
    joint: JointBreakEven | None

    @property
    def position(self) -> str | None:
        """Where the low bid lies against the expected range, if there is one."""
        if (total := self.expected.total) is None:
            return None
        low_bid = self.contract.low_bid
        return "Below" if low_bid < total[0] else "Above" if low_bid > total[-1] else "Inside"

    @property
    def decisive(self) -> list[BreakEven]:
        """The flagged lines on which a common change of quantity would alter the low bidder."""
        flagged = {flag.line for flag in self.flags}
        return [b for b in self.break_evens if b.line in flagged and abs(b.change) <= COMMON_CHANGE]

    @property
    def remarks(self) -> list[str]:
        return [*self.contract.remarks, *filter(None, [self.expected.remark])]

    @property
    def at_stake(self) -> float:
        """The amount on all flagged lines together."""
        return self.flagged(*FlagKind)[1]

    @property
    def urgency(self) -> tuple[bool, float, bool]:
        """A key that is greater for a contract that a reviewer should read sooner.

        A doubt about who is lowest comes first. Then comes the amount at stake, or the distance
        outside the expected range if that is more, and then any remark on the tab.
        """
        low_bid, total = self.contract.low_bid, self.expected.total
        outside = max(total[0] - low_bid, low_bid - total[-1]) if total else 0
        is_irregular = bool(self.flags or self.contract.remarks)
        return bool(self.decisive), max(self.at_stake, outside), is_irregular

    def flagged(self, *kinds: FlagKind) -> tuple[int, float]:
        """The number of lines with such flags, and the amount known to be at stake."""
        stakes = [flag.at_stake for flag in self.flags if flag.kind in kinds]
        return len(stakes), float(np.nansum(stakes))


class LettingReview(NamedTuple):
    source: str
    basis: ReviewBasis
    reviews: list[ContractReview]
    unread: list[Unread]
    notes: list[str]


def review_contract(contract: ContractBids, reader: ScheduleReader | None) -> ContractReview:
    expected = expected_of(contract, reader)
    references = references_of(contract, expected.prices)
    flags = flags_of(contract, references)
    return ContractReview(
        contract, expected, references, flags, break_evens(contract), joint_break_even(contract)
    )


def review_letting(
    path: Path,
    choices: Choices | None = None,
    workspace: Choice = None,
    pin: str | None = None,
    *,
    confirm: str | None,
) -> LettingReview:
    """Nothing is stored. A tab whose low bids are in doubt is refused.

    `confirm` tells the user how to have it taken as it stands, and is None once they have.
    """
    contracts, unread, notes, doubts = read_opening(path, choices)
    if doubts and confirm:
        outcome = "Nothing was reviewed, because the tab may be misread."
        raise doubt_error(doubts, outcome, Remedy(confirm, confirm))
    if not contracts:
        reasons = "".join(f"\n  {name}: {reason}" for name, reason in unread)
        raise InputError(f"No contract in {path.name} can be read whole.{reasons}")
    basis = find_basis(contracts, workspace, pin)
    reader = ScheduleReader(basis.predictor) if basis.predictor else None
    reviews = [review_contract(contract, reader) for contract in contracts]
    notes += [f"Accepted as it stands: {doubt.finding}" for doubt in doubts]
    return LettingReview(path.name, basis, reviews, unread, notes)
