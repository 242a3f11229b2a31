"""A saved estimate on its own edition, and on each step of the way to another."""

from functools import cached_property
from pathlib import Path

from costcast import remedies
from costcast.editions.attribution import steps_between
from costcast.editions.edition import Edition
from costcast.editions.pins import Pins
from costcast.errors import CostcastError, InputError
from costcast.formulas.declarations import FORMULAS
from costcast.kinds import KINDS
from costcast.workspace.registry import Choice
from costcast_templates.builder.checks import FAULTS
from costcast_templates.issue.lines import EstimateLine, TotalReader
from costcast_templates.issue.totals import inferred_total, named_total
from costcast_templates.xlsx.answers import Question
from costcast_templates.xlsx.calculator import Calculator, Outcome
from costcast_templates.xlsx.workbook import SavedWorkbook

_ON_HISTORIES = {formula.name for kind in KINDS.values() for formula in kind.formulas}


class Issue:
    """One saved workbook on its own pin. `total` is in cents, and `total_cell` says where it is."""

    def __init__(self, path: Path, cell: str | None, workspace: Choice) -> None:
        self.title, self._calculator = path.name, open_estimate(path)
        calculator, book = self._calculator, self._calculator.book
        self.edition = pinned_edition(book, workspace)
        named, outcome = named_total(book, cell), calculator.on(self.edition)
        self.notes, self.outcome = calculator.doubts(outcome), calculator.confirmed(outcome)
        self._total = named or inferred_total(calculator, self.outcome)
        self.is_total_named, self.total_cell = bool(named), self._total.words
        self.total = round(100 * self.total_in(self.outcome))

    @cached_property
    def lines(self) -> list[EstimateLine]:
        return self._reader.lines(self._total)

    def total_in(self, outcome: Outcome) -> float:
        return self._total.amount(self._calculator.book, outcome)

    def amounts_in(self, outcome: Outcome) -> list[float]:
        """Each line's, with NaN for one that cannot be priced on the outcome's edition."""
        return [self._reader.amount(line, outcome) for line in self.lines]

    def on(self, edition: Edition) -> Outcome:
        return self.outcome if edition.pin == self.edition.pin else self._calculator.on(edition)

    def by_cause(self, start: Outcome, new: Edition) -> dict[str, Outcome]:
        """The workbook after each cause of change, from the edition of `start` to the new one.

        A step loses the total when an old house view does not fit the new data. The next step then
        takes both causes.
        """
        outcomes, together = {}, []
        # Project models change only with the last step.
        reads_indices = not all(map(_is_on_history, start.calls))
        for cause, step in steps_between(start.edition, new):
            together.append(cause)
            outcome = self.on(step) if reads_indices or step is new else start
            if step is new or self._has_total(outcome) or not self._has_total(start):
                outcomes[" and ".join(together).capitalize()] = outcome
                together = []
        return outcomes

    @cached_property
    def _reader(self) -> TotalReader:
        return TotalReader(self._calculator, self.outcome)

    def _has_total(self, outcome: Outcome) -> bool:
        try:
            self.total_in(outcome)
        except CostcastError:
            return False
        return True


def _is_on_history(call: Question) -> bool:
    """EXPLAIN and COMPARABLES go by the formula that they are asked about."""
    name = call.name if FORMULAS[call.name].compute else str(call.arguments[0]).upper()
    return name in _ON_HISTORIES


def open_estimate(path: Path) -> Calculator:
    calculator = Calculator(SavedWorkbook(path))
    if not calculator.called:
        raise InputError(
            f"{path} has no Costcast formula. Give the working estimate, not a copy with values "
            "only."
        )
    texts = (value for value in calculator.book.values.values() if isinstance(value, str))
    # A fault may stand behind its sheet and row.
    for fault in (text for text in texts if text.endswith(FAULTS)):
        raise InputError(f"{path} has no total. {fault} Then save it, and try again.")
    return calculator


def pinned_edition(book: SavedWorkbook, workspace: Choice) -> Edition:
    if not book.pin:
        raise InputError(
            f"{book.path} has no pin, so nothing says which edition gave its numbers. Recalculate "
            "and save it with the add-in.",
            remedies.PINNED_COPY,
        )
    return Pins(workspace, book.pin).edition()
