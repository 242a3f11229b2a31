"""The plausibility check, which every import passes before it reaches a data set's journal."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from costcast import remedies
from costcast.errors import InputError, Remedy

_SHOWN = 8


class Cause(Enum):
    """Why a value was flagged. Each cause holds the advice to give if the value is wrong."""

    TYPING_ERROR = "Look for a typing error or a misplaced decimal mark, and correct the file."
    CUT_OFF = "Download or save the file again."
    NEW_BASE = remedies.using(
        "If this is a new base year, import a file that shares a year or more with the "
        "stored values (three years of a yearly index), or give {} the factor from the old "
        'base to the new, as in "SERIES=0.8".',
        remedies.LINK,
    )
    OTHER_SCALE = remedies.using(
        "Put them on the stored scale, or import the whole table with {}.", remedies.REPLACE
    )
    TWO_BASES = (
        "If the base year changes there, import the earlier values first, and then the later ones "
        "with the factor from the old base to the new."
    )
    FORECAST = "If some values are forecasts, delete them, or write Forecast beside each."
    OTHER_UNIT = (
        "If the unit differs, convert the values to the stored one. A workbook holds a cell that "
        "shows 4.5% as 0.045, and a text file as 4.5."
    )
    MIXED_UNITS = "Give every row's amounts in full, in one currency, and its size in one unit."
    UNSCALED = (
        "If the amounts are in thousands or millions, say so in their headings, as in ($000)."
    )
    RATES = "If the costs are for each unit of area, multiply them by the area."
    ESCALATED = (
        "If the amounts were brought to one date's prices, they would be escalated twice. Give "
        "each project's amounts as they were at its own date."
    )
    OTHER_MONEY = "If those prices are in cents or in thousands, convert them and import again."
    SOME_LINES = (
        "A contract that is imported again replaces all its lines. To correct one, import the "
        "whole contract with all its bids."
    )
    OTHER_SERIES = "If it is another series, import it under a name of its own."
    OTHER_AGENCY = (
        "If the bids are another agency's, import them under a name of their own, since its codes "
        "and prices would be mixed with the stored ones."
    )
    OLDER = (
        "If the file is out of date, leave it, or import only the rows that are new. A wrong "
        "import can be undone."
    )
    OTHER_PROJECTS = remedies.using(
        "If they are other projects with the same numbers, keep both with {}.", remedies.ID_PREFIX
    )
    OTHER_IDS = remedies.using(
        "If they are the same projects, give them their stored ids, or leave out the ids' "
        "column with {}.",
        remedies.role("ignore"),
    )
    RENAMED = "If it is the same trade, give its column the stored name, or it would count twice."
    RENAMED_ATTRIBUTE = (
        "If it is the same attribute, give its column the stored name, or the model would learn "
        "each from a part of the projects."
    )
    ESTIMATE_AS_BID = "If those prices are the estimate, add the word Estimate to that name."
    REJECTED_BID = "If that bid did not count, add the word Rejected to the bidder's name."
    SOME_BIDS = "To correct one bid, import all the bids for its contract."

    @property
    def remedy(self) -> Remedy:
        return self.value if isinstance(self.value, Remedy) else Remedy(self.value, self.value)


class Doubt(NamedTuple):
    """A warning that stops an import until the user accepts it. `finding` quotes the values."""

    cause: Cause
    finding: str

    def within(self, place: str) -> "Doubt":
        return Doubt(self.cause, f"{place}: {self.finding}")


class DoubtError(InputError):
    """Values that may be wrong, and that the user can confirm."""


def shown_doubts(doubts: Sequence[Doubt]) -> list[Doubt]:
    """A few, with one of each cause among them, so that accepting them all hides no cause."""
    firsts = list({doubt.cause: doubt for doubt in reversed(doubts)}.values())
    others = [doubt for doubt in doubts[: 2 * _SHOWN] if doubt not in firsts]
    return sorted(firsts + others[: _SHOWN - len(firsts)], key=doubts.index)


def doubt_error(
    doubts: Sequence[Doubt],
    outcome: str = "Nothing was imported, because some values look wrong.",
    confirm: Remedy = remedies.ACCEPT,
    *,
    advice: bool = True,
) -> DoubtError:
    """The error that lists doubts. Without `advice`, it does not say how to correct a file."""
    shown = shown_doubts(doubts)
    lines = [outcome, *(f"  {doubt.finding}" for doubt in shown)]
    if more := len(doubts) - len(shown):
        lines.append(f"  There are {more:,} more.")
    steps = [*dict.fromkeys(doubt.cause.remedy for doubt in shown if advice)]
    steps.append(remedies.using("Only if the values are right as they stand, {}.", confirm))
    return DoubtError("\n".join(lines), remedies.using("\n".join(["{}"] * len(steps)), *steps))
