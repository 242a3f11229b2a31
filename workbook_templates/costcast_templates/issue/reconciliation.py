"""Why two issues of an estimate differ, line by line and to the cent."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from costcast.editions.edition import Edition
from costcast.errors import CostcastError
from costcast.names import plain
from costcast.workspace.registry import Choice
from costcast_templates.issue.estimate import Issue
from costcast_templates.issue.lines import EstimateLine

ADDED, REMOVED, REPRICED, MOVED = "Lines added", "Lines removed", "Repriced", "Moved in time"
MARKUPS, RISK, ROUNDING = "Mark-ups and other formulas", "Risk allowance", "Rounding"
# These lines follow from the others, so they are never added, removed or repriced.
_CAUSE_OF_KIND = {"risk": RISK, "formula": MARKUPS}


class LineDifference(NamedTuple):
    """All amounts are in cents, and `causes` add up to `after - before`."""

    name: str
    trade: str
    before: int
    causes: dict[str, int]

    @property
    def after(self) -> int:
        return self.before + sum(self.causes.values())


@dataclass
class Reconciliation:
    """`causes` has those that changed any line, in the order in which they are applied."""

    old: Issue
    new: Issue
    causes: list[str]
    lines: list[LineDifference]

    def total(self, cause: str) -> int:
        return sum(line.causes.get(cause, 0) for line in self.lines)

    def by_trade(self) -> list[LineDifference]:
        groups = defaultdict[str, list[LineDifference]](list)
        for line in sorted(self.lines, key=lambda line: not line.trade):
            groups[line.trade or "No trade"].append(line)
        return [
            LineDifference(
                trade,
                trade,
                sum(line.before for line in lines),
                {cause: sum(line.causes.get(cause, 0) for line in lines) for cause in self.causes},
            )
            for trade, lines in groups.items()
        ]


def reconcile(
    old_path: Path, new_path: Path, cell: str | None = None, workspace: Choice = None
) -> Reconciliation:
    """The workbook's own changes are priced on the old edition, and the edition's come after."""
    old, new = Issue(old_path, cell, workspace), Issue(new_path, cell, workspace)
    start, is_moved = new.on(old.edition), old.edition.pin != new.edition.pin
    steps = new.by_cause(start, new.edition) if is_moved else {}
    stages = zip(*map(new.amounts_in, (start, *steps.values())), strict=True)
    earlier = list(map(_cents, old.amounts_in(old.outcome)))
    pairs, lines = _pairs(old.lines, new.lines), []
    for place, (line, stage) in enumerate(zip(new.lines, stages, strict=True)):
        was = pairs.get(place)
        before = 0 if was is None else earlier[was]
        first, *later = _filled(stage)
        amounts = _own_changes(line, None if was is None else old.lines[was], first, old.edition)
        amounts |= dict(zip(steps, later, strict=True))
        lines.append(LineDifference(line.name, line.trade, before, _differences(before, amounts)))
    for place in sorted(set(range(len(old.lines))) - set(pairs.values())):
        line, before = old.lines[place], earlier[place]
        cause = _CAUSE_OF_KIND.get(line.kind, REMOVED)
        lines.append(LineDifference(line.name, line.trade, before, {cause: -before}))
    lines = [line for line in lines if line.before or any(line.causes.values())]
    before = old.total - sum(line.before for line in lines)
    after = new.total - sum(line.after for line in lines)
    lines += [LineDifference(ROUNDING, "", before, {ROUNDING: after - before})] * bool(
        before or after
    )
    order = [ADDED, REMOVED, REPRICED, MOVED, MARKUPS, RISK, *steps, ROUNDING]
    causes = [cause for cause in order if any(line.causes.get(cause) for line in lines)]
    return Reconciliation(old, new, causes, lines)


def _cents(amount: float) -> int:
    return round(100 * amount)


def _filled(amounts: tuple[float, ...]) -> list[float]:
    """A line that an earlier edition cannot price, such as a new trade's, takes its next amount."""
    filled = list(amounts)
    for place in reversed(range(len(filled) - 1)):
        filled[place] = filled[place + 1] if math.isnan(filled[place]) else filled[place]
    return filled


def _own_changes(
    line: EstimateLine, was: EstimateLine | None, amount: float, edition: Edition
) -> dict[str, float]:
    """The line's amount after each of the workbook's own changes, the last being `amount`."""
    if line.kind in _CAUSE_OF_KIND:
        return {_CAUSE_OF_KIND[line.kind]: amount}
    if was is None:
        return {ADDED: amount}
    now, then = line.pricing, was.pricing
    if now and then and now.formula is then.formula and now.timing != then.timing:
        with suppress(CostcastError, ZeroDivisionError):
            unmoved = now.amount(edition, **then.timing) / now.amount(edition)
            return {REPRICED: amount * unmoved, MOVED: amount}
    return {REPRICED: amount}


def _differences(before: int, amounts: dict[str, float]) -> dict[str, int]:
    causes = {}
    for cause, amount in amounts.items():
        causes[cause], before = _cents(amount) - before, _cents(amount)
    return causes


def _pairs(old: list[EstimateLine], new: list[EstimateLine]) -> dict[int, int]:
    """Each new line's place among the old, by the closest likeness first."""
    pairs: dict[int, int] = {}
    for likeness in _likenesses():
        waiting, taken = defaultdict[Hashable, list[int]](list), set(pairs.values())
        for place, line in enumerate(old):
            if place not in taken and (key := likeness(line)):
                waiting[key].append(place)
        for place, line in enumerate(new):
            if place not in pairs and (alike := waiting.get(likeness(line))):
                pairs[place] = alike.pop(0)
    return pairs


def _likenesses() -> Iterator[Callable[[EstimateLine], Hashable]]:
    def cost(line: EstimateLine) -> Hashable:
        return (line.trade, round(line.base_cost, 2)) if line.base_cost else None

    def timing(line: EstimateLine) -> Hashable:
        return repr(line.pricing.timing) if line.pricing else None

    yield lambda line: (plain(line.name), cost(line), timing(line))
    yield lambda line: cost(line) and (plain(line.name), cost(line))
    yield lambda line: (plain(line.name), line.trade, timing(line))
    yield lambda line: (plain(line.name), line.trade)
    # A line that was renamed keeps its trade and its cost.
    yield cost
    yield lambda line: plain(line.name)
    yield lambda line: line.kind == "risk"
