"""The cost plan's two lists: its lines, and its risk register."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from costcast.escalation.fixed_price import FIXED_PRICE
from costcast.formulas.risk_tables import SIMULATED_AMOUNT
from costcast_templates.builder.book import (
    EXEMPT,
    NO,
    RISK_NOTES,
    YES,
    Book,
    Sheet,
    SheetColumn,
    call,
    unless_blank,
)
from costcast_templates.builder.checks import (
    MOVED_LINE,
    STRAY_LINE,
    STRAY_RISK,
    UNCLEAR_EXEMPTION,
    RowTest,
    first_fault,
    first_faulty_row,
    show_fault,
)
from costcast_templates.builder.line_list import LineList
from costcast_templates.templates.plan_setup import BASIS, SetupSheet

# The Summary warns while any row's name starts with this.
EXAMPLE = "Example"
NOT_REPLAYED = "No data"
_LINES = [
    SheetColumn("Description", "input text long", 30),
    SheetColumn("Trade", "input text long", 28),
    SheetColumn("Base cost", "input money", 11.5),
    SheetColumn("Low (P10)", "input money", 11.5),
    SheetColumn("High (P90)", "input money", 11.5),
    SheetColumn("Base date", "input date", 11.5),
    SheetColumn("Spending starts", "input date", 11.5),
    SheetColumn("Spending ends", "input date", 11.5),
    SheetColumn(EXEMPT, "input text indented", 14),
    SheetColumn("Profile", "row right minor", 7.5),
    SheetColumn(SIMULATED_AMOUNT, "row money minor", 11.5),
    SheetColumn("Escalation", "row money", 11.5),
    SheetColumn("Escalated cost (P50)", "row money", 11.5),
    SheetColumn("Escalated subtotal", "row money", 11.5),
    SheetColumn("In the replay", "row money", 11.5),
    SheetColumn("Base cost per area", "row rate", 10),
]
_COST, _BASE, _START, _END, _EXEMPT, _PROFILE, _SIMULATED = 2, *range(5, 11)
_ESCALATION, _ESCALATED, _SUBTOTAL, _REPLAYED, _PER_AREA = range(11, 16)
_LINES_NOTE = (
    "Leave mark-ups out. Low and High may be blank. A row with no trade and no dates is a heading "
    f"or a subtotal. For a cost that does not escalate, choose the trade {FIXED_PRICE}."
)
_RISKS = [
    SheetColumn("Risk", "input text long", 40),
    SheetColumn("Chance", "input chance", 9),
    SheetColumn("Cost (if it happens)", "input money", 12),
    SheetColumn("Low (P10)", "input money", 12),
    SheetColumn("High (P90)", "input money", 12),
    SheetColumn("Delay (months)", "input right", 10),
    SheetColumn("Date (may be blank)", "input date", 13),
    SheetColumn("Trade (may be blank)", "input text long indented", 28),
    SheetColumn(RISK_NOTES, "input text long indented", 40),
]
_RISKS_NOTE = (
    "Give each risk a chance, and a cost, a delay or both. Costs are in base prices, without "
    "mark-ups. A delay costs the escalation of all spending after its date."
)
_RISK_ROWS = 24


class PlanLine(NamedTuple):
    """Neighbours with the same `section` get a heading and a subtotal."""

    description: str
    trade: str
    cost: float
    base: date
    start: date
    end: date
    low: float | None = None
    high: float | None = None
    section: str = ""
    is_exempt: bool = False


class PlanRisk(NamedTuple):
    name: str
    chance: float
    cost: float | None = None
    low: float | None = None
    high: float | None = None
    delay_months: float | None = None
    start: date | None = None
    trade: str | None = None


class Lines(LineList):
    """Every row has the same formulas, so a line, a heading or a subtotal may stand in any.

    Every outcome of the work is multiplied by one factor for the mark-ups. So a line that is exempt
    from them is simulated at its cost over that factor, which a hidden column holds.
    """

    TRADE = 1

    def __init__(self, book: Book, lines: Sequence[PlanLine], setup: SetupSheet) -> None:
        sheet = Sheet(book, "Cost plan", f"{BASIS} {_LINES_NOTE}", [c.width for c in _LINES])
        given = list(_in_sections(lines))
        super().__init__(sheet, _LINES, len(given))
        self._setup = setup
        self.table = self.with_headings(_SIMULATED + 1)
        self.inputs = sheet.block(self.rows, range(_PROFILE))
        # A line's cost, trade and three dates, in the order that the formulas take them.
        self.arguments = [self.cells(c) for c in (_COST, self.TRADE, _BASE, _START, _END)]
        self.simulated_arguments = [self.cells(_SIMULATED), *self.arguments[1:]]
        sheet.page.set_column(_SIMULATED, _SIMULATED, None, None, {"hidden": True})
        sheet.offer(self.rows, _EXEMPT, ["Yes", "No"])
        for place, row in enumerate(self.rows):
            self._write_row(row, given[place] if place < len(given) else ())
        self._write_totals()
        self.base, self.escalated = self.total(_COST), self.total(_ESCALATED)
        self.exempt_base, self.exempt_escalated = self._exempt(_COST), self._exempt(_ESCALATED)
        self.unchecked_base = self._of_lines(_COST)
        self._mark_sections()

    def simulate_with(self, factor: str) -> None:
        """`factor` is the cell with 1 plus the mark-ups' share of the lines that bear them."""
        self._factor = factor
        trade, cost, exempt = (
            self.sheet.cell(self.rows[0], column, fixed=False)
            for column in (self.TRADE, _COST, _EXEMPT)
        )
        is_exempt = ",".join(f'{exempt}="{each}"' for each in YES)
        amount = f"IF(OR({is_exempt}),{cost}/{factor},{cost})"
        self.fill_down(_SIMULATED, f'IF(AND({trade}<>"",ISNUMBER({cost})),{amount},"")')

    @property
    def simulated_base(self) -> str:
        return self._as_simulated(self.base, self.exempt_base)

    @property
    def simulated_escalated(self) -> str:
        return self._as_simulated(self.escalated, self.exempt_escalated)

    @property
    def replayed(self) -> str:
        """The total as simulated, in which lines with no data rise as much as the others."""
        no_data = f'{self.cells(_REPLAYED)},"{NOT_REPLAYED}"'
        lost = f"SUMIF({no_data},{self.cells(_ESCALATED)})"
        lost = self._as_simulated(lost, self._exempt(_ESCALATED, f",{no_data}"))
        found = self._as_simulated(self._of_lines(_REPLAYED), self._exempt(_REPLAYED))
        expected = self.simulated_escalated
        return (
            f'IF(ABS({expected}-{lost})<1,"{NOT_REPLAYED}",{found}*{expected}/({expected}-{lost}))'
        )

    @property
    def unreplayed(self) -> str:
        return f'COUNTIF({self.cells(_REPLAYED)},"{NOT_REPLAYED}")'

    def _write_row(self, row: int, given: Sequence[object]) -> None:
        entries = [*given, *[None] * _PROFILE][:_PROFILE]
        amount = entries[_COST]
        entries[_COST] = None if isinstance(amount, _Subtotal) else amount
        _, trade, cost, _, _, base, start, end, _ = (self.put(row, *e) for e in enumerate(entries))
        if isinstance(amount, _Subtotal):
            above = range(row - amount.lines, row)
            summed = self.sheet.block(above, range(_COST, _COST + 1), fixed=False)
            self.formula(row, _COST, f"SUM({summed})")

        def of_line(column: int, formula: str) -> str:
            return self.formula(row, column, unless_blank(formula, cost, trade))

        line = (cost, trade, base, start, None, end)
        profile = of_line(_PROFILE, f'{self._setup.profile}&""')
        escalated = of_line(_ESCALATED, call("ESCALATE", *line, profile=profile))
        of_line(_ESCALATION, f"{escalated}-{cost}")
        replay = call("ESCALATE", *line, f'"replay "&{self._setup.replayed}', profile=profile)
        of_line(_REPLAYED, f'IF(ISNUMBER({escalated}),IFERROR({replay},"{NOT_REPLAYED}"),"")')
        self.formula(row, _PER_AREA, self._setup.per_area(cost))
        self.formula(
            row, _SUBTOTAL, f'IF(AND({trade}="",ISNUMBER({cost})),{self._subtotal(row)},"")'
        )

    def _subtotal(self, row: int) -> str:
        """Of the lines since the last subtotal, or of all so far: whichever the base cost sums."""

        def down(column: int, last: int = row) -> str:
            top = self.sheet.cell(self.heads_row, column)
            return f"{top}:{self.sheet.cell(last, column, fixed=False)}"

        own = self.sheet.cell(row, _COST, fixed=False)
        base, escalated = (f'SUMIF({down(self.TRADE)},"<>",{down(c)})' for c in (_COST, _ESCALATED))
        earlier = down(_SUBTOTAL, row - 1)
        summed = f"SUMPRODUCT(--ISNUMBER({earlier}),{down(_COST, row - 1)})"
        whole = f'IF(ABS({base}-{own})<1,{escalated},"")'
        return f"IF(ABS({base}-{summed}-{own})<1,{escalated}-SUM({earlier}),{whole})"

    def _of_lines(self, column: int) -> str:
        return f'SUMPRODUCT(--({self.cells(self.TRADE)}<>""),{self.cells(column)})'

    def _exempt(self, column: int, condition: str = "") -> str:
        lines = f'{self.cells(column)},{self.cells(self.TRADE)},"<>"'
        sums = (f'SUMIFS({lines},{self.cells(_EXEMPT)},"{each}"{condition})' for each in YES)
        return f"({'+'.join(sums)})"

    def _as_simulated(self, total: str, exempt: str) -> str:
        return f"({total}-{exempt}*(1-1/{self._factor}))"

    def _write_totals(self) -> None:
        """Each line must have its result, and each result its line, or no total is shown."""
        sheet, costs, results = self.sheet, self.cells(_COST), self.cells(_ESCALATED)
        bare = f'({self.cells(self.TRADE)}<>"")*({costs}<>"")*(1-ISNUMBER({results}))'
        answers = self.cells(_EXEMPT)
        is_unclear = "*".join(f'({answers}<>"{each}")' for each in ("", *YES, *NO))
        in_rows = [
            RowTest(sheet, answers, is_unclear, UNCLEAR_EXEMPTION),
            RowTest(sheet, costs, bare, STRAY_LINE, quotes_cell=False),
            RowTest(sheet, costs, f'({costs}="")*ISNUMBER({results})', MOVED_LINE, False),
        ]
        outside = {STRAY_LINE: f"COUNTA({self.watched(_COST)})-1>COUNTA({costs})"}
        self.fault = show_fault(sheet, results, outside, first_faulty_row(in_rows))
        sheet.put_total_row(self.totals_row, len(_LINES), "The work")
        totals = {c: self._of_lines(c) for c in (_COST, _ESCALATION, _ESCALATED)}
        for column, total in (
            totals | {_PER_AREA: self._setup.per_area(self.total(_COST))}
        ).items():
            style = "total rate" if column == _PER_AREA else "total money"
            sheet.formula(self.totals_row, column, self.if_whole(total), style)

    def _mark_sections(self) -> None:
        first = self.rows[0] + 1
        test = f'AND($A{first}<>"",$B{first}="",$G{first}="")'
        self.sheet.highlight(self.rows, range(len(_LINES)), test, "section")


class _Subtotal(NamedTuple):
    lines: int


def _in_sections(lines: Sequence[PlanLine]) -> Iterator[Sequence[object]]:
    """The entries of each row."""
    for section, group in groupby(lines, key=lambda line: line.section):
        rows = [
            (*line[:3], line.low, line.high, *line[3:6], "Yes" if line.is_exempt else None)
            for line in group
        ]
        if section:
            yield (section,)
        yield from rows
        if section:
            yield "Subtotal", None, _Subtotal(len(rows))


class Register(LineList):
    """It has no formulas of its own, so an inserted row counts as it is."""

    TRADE = 7

    def __init__(self, book: Book, risks: Sequence[PlanRisk]) -> None:
        sheet = Sheet(book, "Risks", _RISKS_NOTE, [column.width for column in _RISKS])
        super().__init__(sheet, _RISKS, len(risks), _RISK_ROWS)
        self.table = self.with_headings(self.TRADE + 1)
        self.inputs, self.dates = sheet.block(self.rows, range(self.TRADE + 1)), self.cells(6)
        for place, row in enumerate(self.rows):
            entries = [*(risks[place] if place < len(risks) else ()), *[None] * len(_RISKS)]
            for column in range(len(_RISKS)):
                self.put(row, column, entries[column])
        listed = range(self.heads_row, self.rows.stop)
        strays = (f"COUNTA({self.watched(c)})>COUNTA({sheet.cells(listed, c)})" for c in (1, 2, 5))
        self.fault = sheet.formula(
            0, 1, first_fault({STRAY_RISK: f"OR({','.join(strays)})"}), "warning"
        )
