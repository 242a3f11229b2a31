"""The form for a new project, made from a history's attributes."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from flask import request

from costcast.calendar.dates import read_date
from costcast.errors import CostcastError, InputError, quoted
from costcast.history_kind import HistoryKind
from costcast.projects.attributes import Attribute
from costcast.projects.predictor import Predictor
from costcast.projects.rows import Project
from costcast_server.pages.documents import read_document
from costcast_server.pages.sections import Filing, file_report

_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_SCHEDULE_HELP = (
    "All the contract's pay items and their quantities in the history's units, pasted from a "
    "sheet as two columns, or as a whole table with its heading row."
)


@dataclass
class Field:
    """`key` is its name in the request, and `label` the history's name for it."""

    key: str
    label: str
    kind: str
    help: str
    choices: tuple[str, ...] = ()
    value: str = ""
    error: str = ""
    warning: str = ""

    @property
    def id(self) -> str:
        """An element's id may hold no space."""
        return quote(self.key)


class ProjectForm:
    def __init__(self, predictor: Predictor, kind: HistoryKind) -> None:
        self._predictor = predictor
        span = " to ".join(predictor.dates or ())
        dated = f"Past projects: {span}." if span else "The history has no dates."
        self.size = _field("size", predictor.size)
        if meaning := kind.role_help.get("size"):
            self.size.help = f"{meaning[0].upper()}{meaning[1:]}. {self.size.help}"
        self.day = Field(
            "date", "Date", "date", f"A day, month, quarter or year, as 2027-06. {dated}"
        )
        self.budget = Field(
            "budget",
            "Budget",
            "number",
            "An amount of money, for the chance of a low bid under it.",
        )
        self.attributes = [_field(f"a.{each.name}", each) for each in predictor.attributes]
        self.texts = [field for field in self.attributes if field.kind == "text"]
        self.cap = Field("cap", "Cap", "number", "The most that may be bid, as an amount of money.")
        self.schedule = Field("schedule", "Schedule of quantities", "schedule", _SCHEDULE_HELP)
        self.fields = [self.size, self.day, *[self.budget] * kind.is_ratio, *self.attributes]
        self.fields += [self.cap, self.schedule] * kind.reads_schedules
        self.known: dict[str, object] = {}
        self.upload = Field("report", "Report", "file", "")
        self.filing: Filing | None = None
        for field in self.fields:
            # A schedule's first cell may be empty.
            blanks = " \r\n" if field is self.schedule else None
            field.value = request.values.get(field.key, "").strip(blanks)

    @property
    def has_errors(self) -> bool:
        return any(field.error for field in (*self.fields, self.upload))

    @property
    def entries(self) -> dict[str, str]:
        """What was typed, by key, with what another item's form was given and this one lacks."""
        typed = {key: value for key, value in request.values.items() if key.startswith("a.")}
        typed |= {field.key: field.value for field in self.fields}
        typed["decimal"] = request.values.get("decimal", "") if self.schedule.value else ""
        return {key: value for key, value in typed.items() if value}

    def project(self) -> Project | None:
        """What was entered, or None with each fault beside its field."""
        self._read_upload()
        values = {}
        for field in self.fields:
            try:
                values[field.key] = self._read(field)
            except CostcastError as error:
                field.error = str(error)
        if self.has_errors:
            return None
        self.known = {field.label: values[field.key] for field in self.attributes}
        try:
            project = self._predictor.project(
                read_typed_number(self.size.value), read_date(self.day.value).day, self.known
            )
        except CostcastError as error:
            self._culprit().error = str(error)
            return None
        warnings = self._predictor.warnings(project)
        for field in self.fields:
            name = self._predictor.date_name if field is self.day else field.label
            field.warning = warnings.get(name, "")
        return project

    def _read(self, field: Field) -> object:
        if not field.value:
            if field in (self.size, self.day):
                raise InputError("This is needed.")
            return None
        if field in (self.size, self.budget, self.cap) and read_typed_number(field.value) <= 0:
            raise InputError(f"{field.value} is not above zero.")
        if field is self.day:
            return read_date(field.value)
        # The model itself reads yes and no, as it does from a cell.
        is_number = field.kind == "number" and any(map(str.isdigit, field.value))
        return read_typed_number(field.value) if is_number else field.value

    def _culprit(self) -> Field:
        """The field that the model refuses by itself."""
        size, day = read_typed_number(self.size.value), read_date(self.day.value).day
        for field in (self.day, *self.attributes):
            try:
                alone = {} if field is self.day else {field.label: self.known[field.label]}
                self._predictor.project(size, day, alone)
            except CostcastError:
                return field
        return self.size

    def _read_upload(self) -> None:
        file = request.files.get(self.upload.key)
        if not (file and file.filename and self.texts):
            return
        chosen = next((f.label for f in self.texts if f.key == request.form.get("into")), None)
        try:
            document = read_document(file.filename, file.read())
        except InputError as error:
            self.upload.error = str(error)
            return
        self.filing = file_report(document, [field.label for field in self.texts], chosen)
        if not self.filing.texts:
            self.upload.error = "No heading matches a field. Choose the field for its text."
        for field in self.texts:
            field.value = self.filing.texts.get(field.label, field.value)


def read_typed_number(text: str) -> float:
    """With a decimal point, and with any currency sign and commas between thousands."""
    bare = re.sub(r"(?<![\d.,])[$€£] ?| ?[$€£]$", "", text.strip())
    digits = bare.replace(",", "") if _GROUPED.fullmatch(bare) else bare
    if not re.fullmatch(r"-?(\d{1,15}(\.\d*)?|\.\d+)", digits):
        raise InputError(f"{quoted(text)} is not a number. Write it as 1250000 or 2.5.")
    return float(digits)


def _field(key: str, attribute: Attribute) -> Field:
    if attribute.kind == "number":
        low, middle, high = (
            f"{value or 0:,.0f}" if abs(value or 0) >= 100 else f"{value or 0:.3g}"
            for value in (attribute.low, attribute.median, attribute.high)
        )
        text = f"Past projects: {low} to {high}, typically {middle}."
    elif attribute.kind == "category":
        text = f"Most often {quoted(attribute.categories[0])}." if attribute.categories else ""
    else:
        text = "Paste the text, or take it from a report."
    return Field(key, attribute.name, attribute.kind, text, attribute.categories[:500])
