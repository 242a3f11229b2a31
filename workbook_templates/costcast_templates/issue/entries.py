"""The parts of a Basis of Estimate that the estimator writes, and that a remake keeps."""

import re
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

from costcast.calendar.days import SERIAL_ZERO
from costcast.formulas.cells import is_blank
from costcast_templates.issue.records import Row
from costcast_templates.xlsx.areas import Place
from costcast_templates.xlsx.workbook import SavedWorkbook, Value

SHEET_NAME = "Basis of Estimate"
ESTIMATE, SIGN_OFF = "The estimate", "Sign-off"
WARNINGS = "To check before issue"
PROJECT_IN_WORKBOOK = "Project in the workbook"
_TO_FILL = "To fill in: "
_PROMPTS = {
    "Project": {
        "Name": "the project's name and number",
        "Owner and place": "who it is for, and where",
        "Purpose": "the decision that this estimate is to support",
    },
    "Scope": {
        "Work included": "what is to be built, and its size",
        "Design basis": "the drawings and specifications used, with their dates",
        "Delivery": "how it will be contracted, and the programme",
    },
    "Estimate class": {
        "Class": "from 5 (a concept) to 1 (a full design), and how complete the design is",
        "Source of base costs": "quotes, cost books or past projects",
    },
    "Assumptions": {"Assumptions": "what was taken as given, such as access, ground and hours"},
    "Exclusions": {"Not included": "such as land, financing, taxes and furniture"},
    SIGN_OFF: {
        "Prepared by": "name and date",
        "Checked by": "name and date",
        "Approved by": "name and date",
    },
}
# Spreadsheets turn a typed date into a number of days, which lies between these.
_SERIAL_DAYS = (36_000, 75_000)


def basis_files(folder: Path, stem: str) -> dict[int, Path]:
    """The Basis files that the command made for a workbook, by their numbers."""
    pattern = re.compile(rf"{re.escape(stem)} \(basis(?: (\d+))?\)")
    found = ((pattern.fullmatch(path.stem), path) for path in folder.glob("*.xlsx"))
    return {int(match[1] or 1): path for match, path in found if match}


def last_basis_file(estimate: Path) -> Path | None:
    """The estimate's own, or else that of the workbook from which `costcast pin` copied it."""
    if made := basis_files(estimate.parent, estimate.stem):
        return made[max(made)]
    copied = re.fullmatch(r"(.+) \(e\d+\)", estimate.stem)
    return last_basis_file(estimate.with_stem(copied[1])) if copied else None


def basis_sheets(book: SavedWorkbook) -> list[str]:
    """One that was renamed is known by its title."""
    return [
        name
        for name in book.sheets
        if name.startswith(SHEET_NAME) or book.values.get(Place(name, 1, 1)) == SHEET_NAME
    ]


def earlier_basis(book: SavedWorkbook) -> dict[str, list[Row]]:
    """The rows under each heading of a workbook's last Basis sheet, if it has one."""
    sheets = basis_sheets(book)
    cells = defaultdict[int, dict[int, Value]](dict)
    for place, value in book.values.items():
        if place.sheet in sheets[-1:] and not is_blank(value):
            cells[place.row][place.column] = value
    sections, heading = defaultdict[str, list[Row]](list), ""
    for _, row in sorted(cells.items()):
        heading = str(row.pop(1, heading)).strip()
        is_dated = heading == SIGN_OFF
        item = _text(row.pop(2, ""), book, is_dated)
        statement = " ".join(_text(row[column], book, is_dated) for column in sorted(row))
        if item or statement:
            sections[heading].append((item, statement))
    return sections


def own_sections(earlier: dict[str, list[Row]], name: str) -> dict[str, list[Row]]:
    """Each section as the estimator left it, or else with a prompt in each row.

    name: the project's in the workbook. It replaces the earlier entry if it has changed since.
    """
    prompts = {
        heading: [(item, f"{_TO_FILL}{hint}.") for item, hint in rows.items()]
        for heading, rows in _PROMPTS.items()
    }
    sections = {heading: earlier.get(heading) or rows for heading, rows in prompts.items()}
    entered = dict(sections["Project"]).get("Name", "")
    was = dict(earlier.get(ESTIMATE, [])).get(PROJECT_IN_WORKBOOK)
    is_renamed = was != name if was else name not in entered
    if name and (is_renamed or is_prompt(entered)):
        rows = sections["Project"]
        sections["Project"] = [(item, name if item == "Name" else text) for item, text in rows]
    return sections


def is_prompt(statement: str) -> bool:
    return statement.startswith(_TO_FILL)


def project_name(book: SavedWorkbook) -> str:
    """The text beside a cell that says Project, as in the templates."""
    labels = (
        p for p, v in book.values.items() if v == "Project" and not p.sheet.startswith(SHEET_NAME)
    )
    beside = (book.values.get(place._replace(column=place.column + 1)) for place in labels)
    return next((each for each in beside if isinstance(each, str)), "")


def _text(value: Value, book: SavedWorkbook, is_dated: bool) -> str:
    if not isinstance(value, float):
        return str(value)
    if is_dated and _SERIAL_DAYS[0] < value < _SERIAL_DAYS[1]:
        return str(SERIAL_ZERO[book.date1904] + timedelta(int(value)))
    return f"{value:.15g}"
