"""Recalculates a saved workbook on an edition, with no spreadsheet program.

Only formulas that depend on Costcast's are worked. Every other cell stands at its stored value.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import formualizer

from costcast.editions.edition import Edition
from costcast.editions.pins import PIN_NAME
from costcast.errors import CostcastError, UnavailableError
from costcast.formulas.cells import CellRange, Result, is_blank
from costcast.formulas.declarations import FORMULAS
from costcast.phrases import some_of
from costcast_templates.xlsx.answers import PER_PROJECT, Answers, Question
from costcast_templates.xlsx.areas import Place
from costcast_templates.xlsx.arrays import NotFollowedError, for_calculator
from costcast_templates.xlsx.dependents import Dependents
from costcast_templates.xlsx.functions import PREFIX, each_cell, new_calculator
from costcast_templates.xlsx.translation import PIN_FUNCTION, Translator
from costcast_templates.xlsx.workbook import CellFormula, ErrorValue, SavedWorkbook, Value

_ERROR_KINDS = {
    "#N/A": "Na",
    "#VALUE!": "Value",
    "#DIV/0!": "Div",
    "#REF!": "Ref",
    "#NAME?": "Name",
    "#NUM!": "Num",
    "#NULL!": "Null",
}
_ERROR_CODES = {kind: code for code, kind in _ERROR_KINDS.items()}
# What the calculator gives when it has no answer, where a spreadsheet might have one.
_NO_ANSWER = {
    "Circ": "a circular reference",
    "NImpl": "a use of a function that is not supported",
    "Name": "a name that is not known",
    "Spill": "a range that cannot spill",
}
_REFUSALS = (formualizer.FormualizerHostError, formualizer.ExcelEvaluationError)
_MOST_REPEATS = 10
_PLAIN = {float, int, str, bool, type(None)}
_LOOKUPS = {"HLOOKUP", "LOOKUP", "MATCH", "VLOOKUP", "XLOOKUP", "XMATCH"}
_ASK = f"{PREFIX}ASK"
# With fewer cells that price a project, a trial run takes longer than it saves.
_FEWEST_FOR_A_TRIAL = 100
_CALL_OR_TEXT = re.compile(rf"\"[^\"]*\"|'[^']*'|(?<![\w.])({'|'.join(FORMULAS)})\(")
_Answer = Callable[[Place, Question], Result]
_SCRATCH_SHEET = "Costcast scratch sheet, too long a name to be a user's"


class Outcome(NamedTuple):
    """A workbook on one edition.

    values: each cell that depends on Costcast's formulas, and could be worked out.
    unknown: each that could not, and why.
    calls: each distinct call of a Costcast formula, by its name and arguments.
    calls_by_cell: the calls that each formula makes, with the values of their arguments.
    failures: why any of those failed.
    """

    edition: Edition
    values: dict[Place, Value]
    unknown: dict[Place, str]
    calls: list[Question]
    calls_by_cell: dict[Place, list[Question]]
    failures: list[CostcastError]

    def at(self, place: Place, book: SavedWorkbook) -> Value:
        """A cell that cannot be followed, or that was typed in, stands at its stored value."""
        return self.values.get(place, book.values.get(place))


class Calculator:
    """It works the formulas that a change of edition can reach, and any with no stored value."""

    def __init__(self, book: SavedWorkbook) -> None:
        self.book = book
        pin_cells = [
            area.first for name in book.every_name(PIN_NAME) if (area := book.area(name.text))
        ]
        pins = {place: CellFormula(PIN_NAME, place.area, "cell") for place in pin_cells}
        self._formulas = book.formulas | pins
        translator = Translator(book)
        self.translations = {p: translator.of(p, f.text) for p, f in self._formulas.items()}
        self.dependents = Dependents(self._formulas, self.translations)
        starts = [p for p, each in self.translations.items() if each.calls or each.reads_pin]
        live = list(self.dependents.reached(starts, by_roaming=True))
        unstored = [place for place in self._formulas if place not in book.values]
        unstored += [
            place
            for place, each in self.translations.items()
            if place in book.placeholders and not each.obstacle and not each.roams
        ]
        # A subtotal leaves out the subtotals in its range, which it tells by their formulas.
        subtotals = [
            p for p, each in self.translations.items() if each.is_subtotal and not each.obstacle
        ]
        self._worked = list(dict.fromkeys([*live, *unstored, *subtotals]))
        self._obstacles = {p: why for p in self._worked if (why := self.translations[p].obstacle)}
        self._entered: dict[Place, str] = {}
        self._asking: list[Place] = []
        for place in self._followed():
            self._enter(place)
        self.called = set[str]().union(*(each.calls for each in self.translations.values()))
        self._inputs = self._stored_inputs()

    def on(self, edition: Edition) -> Outcome:
        answers = Answers(edition, self.book.date1904, self._likely(edition))
        calls = defaultdict[Place, list[Question]](list)

        def answer(place: Place, question: Question) -> Result:
            calls[place].append(question)
            return answers.to(question)

        sheets = self._worked_out(edition, answer)
        found = {p: sheets.get_value(*p) for start in self._worked for p in self.filled(start)}
        obstacles = dict(self._obstacles)
        for place in self._worked:
            if isinstance(cell := found[place], dict) and cell["kind"] in _NO_ANSWER:
                obstacles.setdefault(place, _NO_ANSWER[cell["kind"]])
        unknown = self._reached_by(obstacles)
        values = {place: _value(each) for place, each in found.items() if place not in unknown}
        # A formula that points at an empty cell shows 0.
        values |= {p: 0.0 for p in self._worked if p in values and values[p] is None}
        given = list(answers.given.values())
        # A cell may be worked once before an array that it reads is filled, and then again.
        if not any(isinstance(each, ErrorValue) for each in (self._inputs | values).values()):
            given = [each for each in given if not _has_error(each[0])]
        cells = (cell for _, result in given for cell in CellRange.of(result).cells)
        failures = [cell for cell in cells if isinstance(cell, CostcastError)]
        questions = [question for question, _ in given]
        return Outcome(edition, values, unknown, questions, dict(calls), failures)

    def filled(self, start: Place) -> list[Place]:
        formula = self._formulas[start]
        return [start] if formula.kind == "cell" else list(formula.area.places())

    def differing(self, outcome: Outcome) -> list[Place]:
        """The cells whose stored value is not the one worked out.

        A program without the add-in stores #NAME? for our formulas, and its values are no check.
        """
        stored = self.book.values
        calling = (place for place, each in self.translations.items() if each.calls)
        if any(stored.get(place) == ErrorValue("#NAME?") for place in calling):
            return []
        return [p for p, v in outcome.values.items() if p in stored and not _agree(stored[p], v)]

    def confirmed(self, outcome: Outcome) -> Outcome:
        """An outcome on the workbook's own pin, less what its stored values contradict.

        Where one of Costcast's functions disagrees, or a plain sum of them, the stored value is
        stale. Elsewhere it may as well be that the calculator works the formula differently.
        """
        reason = "a stored value that Costcast does not arrive at (if it is stale, recalculate)"
        differing = set(self.differing(outcome)) - self.book.placeholders
        formulas = {
            place: self.translations[place]
            for place in self._followed()
            if not differing.isdisjoint(self.filled(place))
        }
        stale = [place for place, each in formulas.items() if each.calls or each.reads_pin]
        explained = self.dependents.reached(stale, by_roaming=False) if stale else {}
        doubtful = [p for p, e in formulas.items() if e.others - {"SUM"} or p not in explained]
        unknown = self._reached_by(dict.fromkeys(doubtful, reason)) | outcome.unknown
        values = {place: value for place, value in outcome.values.items() if place not in unknown}
        return outcome._replace(values=values, unknown=unknown)

    def doubts(self, outcome: Outcome) -> list[str]:
        """A warning if the stored values differ from the outcome on the workbook's own pin."""
        if not (places := self.differing(outcome)):
            return []
        pin = outcome.edition.pin
        stored, sure = self.book.values, self.confirmed(outcome).values
        cells = [
            f"{p} ({_shown(stored[p])}, not {_shown(sure[p])})" if p in sure else str(p)
            for p in places
        ]
        return [
            f"Some stored values are not what edition {pin} gives: {some_of(cells)}. "
            "Recalculate the workbook and save it. If they still differ, Costcast works those "
            "formulas differently from your spreadsheet program: trust the program."
        ]

    def _reached_by(self, obstacles: dict[Place, str]) -> dict[Place, str]:
        reached = self.dependents.reached(obstacles, by_roaming=True) if obstacles else {}
        return {
            place: f"{origin} has {obstacles[origin]}"
            for start, origin in reached.items()
            for place in self.filled(start)
        }

    def _followed(self) -> list[Place]:
        return [place for place in self._worked if place not in self._obstacles]

    def _stored_inputs(self) -> dict[Place, Value]:
        """The stored values on the sheets that the worked formulas, or names, may read."""
        book = self.book
        formulas = [self.translations[place] for place in self._followed()]
        sheets = {area.sheet for each in formulas for area in each.reads}
        if any(each.roams for each in formulas) or any("(" in n.text for n in book.names.values()):
            sheets = set(book.sheets)
        worked = {place for start in self._followed() for place in self.filled(start)}
        return {p: v for p, v in book.values.items() if p.sheet in sheets and p not in worked}

    def _likely(self, edition: Edition) -> Iterable[Question]:
        """The calls about projects, gathered by a trial run that answers none of them."""
        questions: list[Question] = []

        def note(_: Place, question: Question) -> Result:
            questions.append(question)
            return UnavailableError("This is a trial run.")

        pricing = sum(bool(each.calls & PER_PROJECT) for each in self.translations.values())
        if pricing >= _FEWEST_FOR_A_TRIAL:
            self._worked_out(edition, note)
        return questions

    def _worked_out(self, edition: Edition, answer: _Answer) -> formualizer.Workbook:
        sheets = self._loaded(edition, answer)
        try:
            sheets.evaluate_all()
            self._repeat_lookups(sheets)
        except formualizer.ExcelEvaluationError as error:
            raise UnavailableError(
                f"{self.book.path} cannot be worked out here ({error}). Move the pin of a copy in "
                "your spreadsheet program."
            ) from None
        return sheets

    def _repeat_lookups(self, sheets: formualizer.Workbook) -> None:
        """The calculator may index a range before an array has filled it, and keep that index."""
        places = [place for place in self._late_lookups if place not in self._obstacles]
        for _ in places[:_MOST_REPEATS]:
            before = [sheets.get_value(*place) for place in places]
            for place in places:
                sheets.set_formula(*place, self._entered[place])
            sheets.evaluate_all()
            if before == [sheets.get_value(*place) for place in places]:
                return

    @cached_property
    def _late_lookups(self) -> list[Place]:
        arrays = [place for place in self._entered if self._formulas[place].kind != "cell"]
        readers = self.dependents.readers(arrays) if arrays else set()
        return [p for p in self._entered if p in readers and self.translations[p].others & _LOOKUPS]

    def _loaded(self, edition: Edition, answer: _Answer) -> formualizer.Workbook:
        def ask(number: float, name: str, *given: Any) -> Any:
            question = Question(name, [_with_errors_as(_for_formula, each) for each in given])
            return _with_errors_as(_for_calculator, answer(self._asking[int(number)], question))

        sheets = _with_values(self.book, self._inputs)
        sheets.register_function(_ASK, ask)
        sheets.register_function(PIN_FUNCTION, lambda: edition.pin)
        for place in self._followed():
            try:
                sheets.set_formula(*place, self._entered[place])
            except _REFUSALS:
                self._obstacles[place] = "a formula that cannot be read"
        return sheets

    def _enter(self, place: Place) -> None:
        _, area, kind = self._formulas[place]
        try:
            text = for_calculator(self.translations[place], kind != "cell", self.book.corner)
        except NotFollowedError as reason:
            self._obstacles[place] = str(reason)
            return
        if self.translations[place].calls:
            # Each call says which cell it is from. Quoted text is matched too, and stays as it is.
            asker = f"{_ASK}({len(self._asking)}"
            text = _CALL_OR_TEXT.sub(lambda m: f'{asker},"{m[1]}",' if m[1] else m[0], text)
            self._asking.append(place)
        if kind == "fixed":
            text = f"{PREFIX}FIT({text},{area.shape[0]},{area.shape[1]})"
        self._entered[place] = f"=@({text})" if kind == "cell" else f"={text}"


def on_stored_values(book: SavedWorkbook, formulas: list[tuple[Place, str]]) -> list[Value]:
    """What each formula would give in that cell, with no edition. None if it cannot be said."""
    if not formulas:
        return []
    sheets, depths, entered = _with_values(book, book.values), Counter[tuple[int, int]](), {}
    translator = Translator(book)
    for number, (place, formula) in enumerate(formulas):
        translation = translator.of(place, formula)
        if translation.obstacle or translation.calls or translation.reads_pin or translation.roams:
            continue
        # It stands in its own row and column, for the sake of ROW() and COLUMN().
        depths[place[1:]] += 1
        scratch = place._replace(sheet=f"{_SCRATCH_SHEET} {depths[place[1:]]}")
        if scratch.sheet not in sheets.sheet_names:
            sheets.add_sheet(scratch.sheet)
        with suppress(NotFollowedError, *_REFUSALS):
            text = for_calculator(translation, False, book.corner)
            sheets.set_formula(*scratch, f"=@({text})")
            entered[number] = scratch
    sheets.evaluate_all()
    return [
        _value(sheets.get_value(*entered[n])) if n in entered else None
        for n in range(len(formulas))
    ]


def _has_error(question: Question) -> bool:
    return any(
        isinstance(cell, dict) for each in question.arguments for cell in CellRange.of(each).cells
    )


def _with_values(book: SavedWorkbook, values: dict[Place, Value]) -> formualizer.Workbook:
    sheets = new_calculator(book.date1904)
    for name in book.sheets:
        sheets.add_sheet(name)
    for place, value in values.items():
        sheets.set_value(*place, _for_calculator(value))
    return sheets


def _with_errors_as(convert: Callable[[Any], Any], value: Any) -> Any:
    """Most large ranges hold no error, and are handed on as they are."""
    is_plain = isinstance(value, list) and _PLAIN.issuperset(map(type, chain.from_iterable(value)))
    return value if is_plain else each_cell(convert, value)


def _for_calculator(value: Any) -> Any:
    if isinstance(value, ErrorValue | CostcastError):
        return {"type": "Error", "kind": _ERROR_KINDS.get(value.code, "Value")}
    return value


def _for_formula(value: Any) -> Any:
    return {"error": str(_value(value))} if isinstance(value, dict) else value


def _value(value: Any) -> Value:
    if isinstance(value, dict):
        return ErrorValue(_ERROR_CODES.get(value["kind"], "#VALUE!"))
    own: Value = float(value) if type(value) is int else value
    return own


def _agree(stored: Value, worked: Value) -> bool:
    if isinstance(stored, int | float) and isinstance(worked, int | float):
        return math.isclose(stored, worked, rel_tol=1e-11, abs_tol=1e-6)
    return stored == worked or (is_blank(stored) and is_blank(worked))


def _shown(value: Value) -> str:
    return (
        f"{value:,.10g}" if isinstance(value, float) else "blank" if is_blank(value) else str(value)
    )
