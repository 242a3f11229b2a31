"""The cost plan's Setup sheet: the project, the planner's choices, and the mark-ups."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from costcast.calendar.periods import ENGLISH_MONTHS
from costcast.escalation.risk import DEFAULT_CORRELATION
from costcast.formulas.escalation import PROFILES
from costcast_templates.builder.book import Book, Sheet, SheetColumn, unless_blank
from costcast_templates.builder.checks import (
    ADDED_MARK_UP,
    LARGE_MARK_UP,
    TEXT_AMOUNT,
    TEXT_RATE,
    UNCLEAR_BASE,
    RowTest,
    first_fault,
    first_faulty_row,
)

BASIS = "Base costs are in the prices of their base dates. All else is in money of the day."
_MARK_UPS = ("Design allowance", "General conditions", "Contractor's fee", "Owner's costs")
_MARK_UP_ROWS = range(17, 24)
_OF_SUBTOTAL, _OF_WORK = "All above", "The work"
_COLUMNS = [
    SheetColumn("Mark-ups", "left", 32),
    SheetColumn("Rate", "percent", 16),
    SheetColumn("Of", "text indented", 14),
    SheetColumn("Base cost", "money", 17),
    SheetColumn("Escalated cost", "money", 17),
    SheetColumn("With its contingency", "money", 17),
]
_RATE, _OF, _BASE, _ESCALATED, _BUDGET = range(1, 6)
_NOTES = (
    "Mark-ups are escalated with the work, and are added to its ranges and its risks too.",
    "They are not charged on a line that the Cost plan sheet marks as exempt, such as land.",
    "Do not enter one here if the plan has it as a line. For a fixed sum, type over its base cost.",
)


class Setup(NamedTuple):
    """`mark_ups` are rates by name. Each is a share of the work and the mark-ups above it."""

    area: float | None = None
    unit: str | None = None
    profile: str = "even"
    year_starts: str = "January"
    mark_ups: Mapping[str, float | None] = dict.fromkeys(_MARK_UPS)


class SetupSheet:
    """Its attributes are the addresses of its input cells."""

    def __init__(self, book: Book, project: str, setup: Setup) -> None:
        self.sheet = Sheet(book, "Setup", BASIS, [column.width for column in _COLUMNS])
        self._mark_ups, self._row = setup.mark_ups, 5
        self.sheet.put(4, 0, "Project", "row")
        self.sheet.put_across(4, range(1, 5), project, "input text")
        self.project = self.sheet.cell(4, 1)
        self.area = self._ask("Gross floor area", setup.area, "money", "It may be blank.")
        self.unit = self._ask("Unit of area", setup.unit, "text", "", ["sq ft", "m²"])
        note = "At P80, the cost stays within the budget in 8 outcomes of 10."
        self.percentile = self._ask("Budget at", "P80", "text", note, ["P50", "P70", "P80", "P90"])
        note = "Enter it to see the chance that it is enough."
        self.funding = self._ask("Funding available", None, "money", note)
        note = "An s-curve spends most of a line in the middle of its time."
        self.profile = self._ask("Spending profile", setup.profile, "text", note, list(PROFILES))
        note, months = (
            "A fiscal year is named by the year of its end.",
            [m.title() for m in ENGLISH_MONTHS],
        )
        self.year_starts = self._ask("Fiscal year starts", setup.year_starts, "text", note, months)
        note = "From 0, if each line's cost strays on its own, to 1, if all stray together."
        self.correlation = self._ask(
            "Correlation of lines", DEFAULT_CORRELATION, "hundredths", note
        )
        note = "The stress test repeats what prices did after this period."
        self.replayed = self._ask("Replay prices after", "2020-Q4", "text", note)
        self.inputs = self.sheet.block(range(4, _MARK_UP_ROWS.stop), range(_RATE, _BASE))

    def _ask(
        self, label: str, value: object, style: str, note: str, choices: Sequence[str] = ()
    ) -> str:
        row, self._row = self._row, self._row + 1
        if choices:
            self.sheet.offer(range(row, row + 1), 1, list(choices))
        return self.sheet.labelled(row, label, value, f"input {style} right", note)

    def per_area(self, amount: str) -> str:
        return f'IF(AND(ISNUMBER({amount}),N({self.area})<>0),{amount}/{self.area},"")'

    @property
    def per_area_heading(self) -> str:
        per = f'"Per "&IF({self.unit}="","unit of area",{self.unit})'
        return unless_blank(per, self.area)

    def write_mark_ups(self, work: str, exempt: str) -> tuple[str, str, str]:
        """On the work's base cost, less its exempt part.

        Gives the work's cell, a formula for the mark-ups' sum, and the cell of any fault.
        """
        sheet, rows = self.sheet, _MARK_UP_ROWS
        sheet.heads(rows[0] - 2, _COLUMNS)
        sheet.put(rows[0] - 1, 0, "The work, from the cost plan", "row")
        own = sheet.formula(rows[0] - 1, _BASE, work, "row money")
        given: list[tuple[str | None, float | None]] = [*self._mark_ups.items()]
        for row, (name, share) in zip(rows, given + [(None, None)] * len(rows), strict=False):
            sheet.put(row, 0, name, "input text")
            rate = sheet.put(row, _RATE, share, "input percent", fixed=False)
            of = sheet.put(row, _OF, _OF_SUBTOTAL if name else None, "input text indented", False)
            above = f"SUM({sheet.cells(range(rows[0] - 1, row), _BASE)})"
            charged = (
                f'IF({of}="{_OF_WORK}",{own},IF(OR({of}="",{of}="{_OF_SUBTOTAL}"),{above},NA()))'
            )
            sheet.formula(
                row, _BASE, unless_blank(f"{rate}*({charged}-{exempt})", rate), "row money"
            )
        sheet.offer(rows, _OF, [_OF_SUBTOTAL, _OF_WORK])
        sheet.put_total_row(rows.stop, len(_COLUMNS))
        for row, note in enumerate(_NOTES, rows.stop + 1):
            sheet.put(row, 0, note, "note")
        return own, f"SUM({sheet.cells(rows, _BASE)})", self._show_fault()

    def _show_fault(self) -> str:
        sheet, rows = self.sheet, _MARK_UP_ROWS
        rates, bases = sheet.cells(rows, _RATE), sheet.cells(rows, _OF)
        amounts = sheet.cells(range(rows[0] - 1, rows.stop), _BASE)
        is_unclear = "*".join(f'({bases}<>"{each}")' for each in ("", _OF_SUBTOTAL, _OF_WORK))
        tests = [
            RowTest(sheet, rates, f'ISTEXT({rates})*({rates}<>"")', TEXT_RATE),
            RowTest(sheet, bases, f'({rates}<>"")*{is_unclear}', UNCLEAR_BASE),
            RowTest(sheet, rates, f"ISNUMBER({rates})*({rates}>=1)", LARGE_MARK_UP),
            RowTest(sheet, amounts, f'ISTEXT({amounts})*({amounts}<>"")', TEXT_AMOUNT),
        ]
        framed = sheet.cells(range(rows[0] - 2, rows.stop + 1), 0)
        fault = first_fault(
            {ADDED_MARK_UP: f"ROWS({framed})>{len(rows) + 3}"}, first_faulty_row(tests)
        )
        # The Summary names a cell that holds an error.
        return sheet.formula(0, 1, f'IFERROR({fault},"")', "warning")

    def write_base_cost(self, total: str) -> str:
        return self.sheet.formula(_MARK_UP_ROWS.stop, _BASE, total, "total money")

    def escalate(self, work: str, growth: str, shown: Callable[[str], str]) -> str:
        """Each mark-up is multiplied by `growth`. Gives the cell of the whole escalated cost."""
        sheet, rows = self.sheet, range(_MARK_UP_ROWS[0] - 1, _MARK_UP_ROWS.stop)
        sheet.formula(rows[0], _ESCALATED, shown(work), "row money")
        self._write_multiples(rows[1:], _ESCALATED, growth, shown)
        total = shown(f"SUM({sheet.cells(rows, _ESCALATED)})")
        return sheet.formula(rows.stop, _ESCALATED, total, "total money")

    def share_out(self, budget: str, shown: Callable[[str], str]) -> None:
        """Give the work and each mark-up its share of the budget, by its escalated cost."""
        rows = range(_MARK_UP_ROWS[0] - 1, _MARK_UP_ROWS.stop)
        growth = f"{budget}/{self.sheet.cell(rows.stop, _ESCALATED)}"
        self._write_multiples(rows, _BUDGET, growth, shown)
        self.sheet.formula(rows.stop, _BUDGET, budget, "total money")

    def _write_multiples(
        self, rows: range, column: int, factor: str, shown: Callable[[str], str]
    ) -> None:
        """Each cell is the one on its left times `factor`."""
        for row in rows:
            left = self.sheet.cell(row, column - 1, fixed=False)
            multiple = shown(f"IF({left}=0,0,{left}*{factor})")
            self.sheet.formula(row, column, unless_blank(multiple, left), "row money")
