"""How a workbook's total would change on another edition, and why."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from costcast.editions.diff import destination
from costcast.editions.edition import Edition
from costcast.workspace.registry import Choice
from costcast_templates.issue.estimate import Issue
from costcast_templates.issue.totals import REMEDY
from costcast_templates.xlsx.calculator import Outcome

# A total below this is taken for a ratio or a chance, which cents would hide.
_SMALLEST_MONEY = 10


class MovePreview(NamedTuple):
    """`causes` add up to `after - before`. All are rounded to `decimals`: for money, to the cent.

    total: what was added up, in words. notes: sentences that the user must see with the numbers.
    """

    old: Edition
    new: Edition
    total: str
    before: float
    after: float
    causes: dict[str, float]
    decimals: int
    notes: list[str]


def preview_move(
    path: Path, edition: str | None = None, cell: str | None = None, workspace: Choice = None
) -> MovePreview:
    """From the workbook's pin to `edition`, or else to the newest of the pin's workspace."""
    issue = Issue(path, cell, workspace)
    old, start = issue.edition, issue.outcome
    new = destination(old, edition)
    words = issue.total_cell
    if not issue.is_total_named:
        words += f". No cell is named as the total. {REMEDY}"
    decimals = 2 if abs(issue.total_in(start)) >= _SMALLEST_MONEY else 6
    steps = issue.by_cause(start, new)
    totals = [round(issue.total_in(each), decimals) for each in (start, *steps.values())]
    changes = (round(after - before, decimals) for before, after in pairwise(totals))
    causes = dict(zip(steps, changes, strict=True))
    notes = issue.notes + _new_failures(start, [*steps.values()][-1])
    return MovePreview(old, new, words, totals[0], totals[-1], causes, decimals, notes)


def _new_failures(start: Outcome, end: Outcome) -> list[str]:
    """IFERROR may hide these, or they may lie outside the total."""
    if len(end.failures) <= len(start.failures):
        return []
    earlier = set(map(str, start.failures))
    reason = next((each for each in end.failures if str(each) not in earlier), end.failures[0])
    return [f"Some formulas that work now would fail on the new edition. The first: {reason}"]
