"""The answers that one edition gives to a workbook's calls of Costcast's formulas."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from costcast.formulas.calling import evaluate
from costcast.formulas.cells import Result
from costcast.formulas.declarations import FORMULAS
from costcast.workspace.editions import Edition
from costcast.workspace.pins import Pins

# Each gives one number for a project, and a range of projects in a twentieth of the time each.
PER_PROJECT = {"LSPRICE", "BIDRATIO", "BIDCHANCE"}


class Question(NamedTuple):
    """A call of a formula. A range among its arguments is a list of rows."""

    name: str
    arguments: list[Any]


class MovedPins(Pins):
    """One edition stands for the workbook's pin. A formula that names another keeps it."""

    def __init__(self, edition: Edition) -> None:
        super().__init__(edition.workspace.folder)
        self.own = edition

    def edition(self, pin: str | None = None) -> Edition:
        return self.own if pin in (None, "", self.own.pin) else super().edition(pin)


class Answers:
    """`given` has each distinct question that was asked, with its answer."""

    def __init__(self, edition: Edition, date1904: bool, likely: Iterable[Question]) -> None:
        self.pins, self._date1904 = MovedPins(edition), date1904
        self.given: dict[str, tuple[Question, Result]] = {}
        self._foreseen: dict[str, float] = {}
        alike = defaultdict[str, list[Question]](list)
        for question in likely:
            if form := _form(question):
                alike[form].append(question)
        for questions in alike.values():
            self._foresee(questions)

    def to(self, question: Question) -> Result:
        if (key := repr(question)) not in self.given:
            found = self._foreseen.get(key) or evaluate(*question, self.pins, self._date1904)
            self.given[key] = question, found
        return self.given[key][1]

    def _foresee(self, questions: list[Question]) -> None:
        """Ask as one range. Only numbers are kept: a blank or a failure is asked again alone."""
        name, first = questions[0]
        columns = [
            first[place]
            if argument.name == "attribute_names"
            else [_row(each.arguments[place]) for each in questions]
            for place, argument in enumerate(FORMULAS[name].arguments[: len(first)])
        ]
        rows = evaluate(name, columns, self.pins, self._date1904)
        if isinstance(rows, list):
            for question, (cell,) in zip(questions, rows, strict=True):
                if isinstance(cell, float):
                    self._foreseen[repr(question)] = cell


def _form(question: Question) -> str | None:
    """What calls must share to be rows of one range. None unless it is about one project."""
    name, arguments = question
    declared = [argument.name for argument in FORMULAS[name].arguments]
    if name not in PER_PROJECT or len(arguments) > len(declared):
        return None
    given = dict(zip(declared, arguments, strict=False))
    names, values = given.pop("attribute_names", None), given.pop("attribute_values", None)
    is_one_row = all(len(each) == 1 for each in (names, values) if isinstance(each, list))
    has_range = any(isinstance(each, list) for each in given.values())
    if has_range or not is_one_row or len(_row(names)) != len(_row(values)):
        return None
    return repr((name, len(arguments), names))


def _row(argument: Any) -> list[Any]:
    return argument[0] if isinstance(argument, list) else [argument]
