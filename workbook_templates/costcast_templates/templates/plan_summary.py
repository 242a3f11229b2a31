"""The cost plan's Summary: one page with the budget, how sure it is, and when it is spent."""

from costcast.formulas.risk import BASE_COST, CAUSES, DATA_END, SUM_AT_P50, YEARLY_RATE
from costcast_templates.builder.book import (
    AMBER,
    NAVY,
    TEAL,
    Book,
    Sheet,
    SheetColumn,
    Workings,
    call,
    call_about,
    unless_blank,
)
from costcast_templates.builder.charts import stretching_columns
from costcast_templates.builder.checks import (
    FALSE_SUBTOTAL,
    LINE_AS_TOTAL,
    TYPED_OVER,
    RowTest,
    first_fault,
    first_faulty_row,
)
from costcast_templates.builder.early_starts import EARLY_LINE, EARLY_RISK, early_start, first_year
from costcast_templates.builder.line_list import LineList
from costcast_templates.templates.outcomes import Outcomes, s_curve, table_row, tornado
from costcast_templates.templates.plan_lists import EXAMPLE, Lines, Register
from costcast_templates.templates.plan_setup import BASIS, SetupSheet
from costcast_templates.xlsx.tokens import text_constant

_WIDTHS = [38, 14, 14, 14, 14, 2, 73]
_TROUBLE_ROW, _BUDGET_ROW, _FACTS_ROW, _STRESS_ROW, _FLOW_ROW = 4, 5, 18, 26, 32
_FLOW = ["Base cost", "Escalation", "Contingency", "Spending"]
_YEARS, _EXPLAINED_ROWS = 10, 16
_CHART_COLUMN, _CHART_WIDTH, _CHART_HEIGHT = 6, 520, 275
_ERROR_IN_INPUT = "A cell of the lists or of Setup holds an error, or Costcast is not running."
_ERROR_IN_ROW = "A cell holds an error. Correct it, or clear it."
_ERROR_IN_RESULT = "An escalated cost or a mark-up shows an error. Correct that row."
_NO_LINES = "Enter the work on the Cost plan sheet."
_EXAMPLES = "Example rows count in these figures. Type over them, or clear them."
_BAD_YEAR = "There is no cash flow. On Setup, choose the month in which the fiscal year starts."
_BAD_AREA = "The area on Setup is text. Type it as a number, without its unit."
_BAD_FUNDING = "The funding on Setup cannot be used. Type the whole amount, as a number."
_NO_REPLAY = " No line has data to replay. On Setup, give a past quarter, such as 2020-Q4."
# A scenario that moves the cost by less than this share gets no row.
_LEAST_CHANGE = 0.0001


class Summary:
    """Mark-ups are a share of the work, so they multiply each of its outcomes by one factor."""

    def __init__(self, book: Book) -> None:
        self.sheet = Sheet(book, "Summary", BASIS, _WIDTHS)
        self.sheet.page.fit_to_pages(1, 1)

    def write(self, workings: Workings, setup: SetupSheet, plan: Lines, register: Register) -> str:
        """Gives the budget's cell."""
        self._workings, self._setup, self._plan = workings, setup, plan
        self.sheet.book.name("Plan_Lines", plan.table)
        self.sheet.book.name("Plan_Risks", register.table)
        self._exempt = workings.figure("Base cost of the exempt lines", plan.exempt_base)
        work, mark_ups, fault = setup.write_mark_ups(plan.unchecked_base, self._exempt)
        self._base = setup.write_base_cost(plan.if_whole(f"{work}+{mark_ups}"))
        # Calc would find a false circle if the factor depended on the plan's checks.
        self._bearing = workings.figure("Base cost of the other lines", f"{work}-{self._exempt}")
        factor = f"IF({self._bearing}=0,1,1+{mark_ups}/{self._bearing})"
        self._factor = workings.figure("Factor for mark-ups", factor, "ratio")
        plan.simulate_with(self._factor)
        self._is_empty = workings.figure("No lines", f"COUNTA({plan.arguments[0]})=0", "right")
        self._simulate()
        self._check(register, [plan.fault, register.fault, fault])
        budget = self._write_budget()
        setup.share_out(budget, self._shown)
        self._write_header(register, self._write_facts())
        self._write_stress_tests(budget)
        spending = self._write_flow(budget)
        name = self.sheet.cell(_BUDGET_ROW + 11, 0)
        charts = [
            s_curve(workings, self._outcomes, budget, name, self._is_sound),
            tornado(workings, self._outcomes, setup.percentile, self._is_sound),
            spending,
        ]
        for row, drawn in zip((3, _FACTS_ROW - 1, _FLOW_ROW - 1), charts, strict=True):
            self.sheet.place(drawn, row, _CHART_COLUMN, _CHART_WIDTH, _CHART_HEIGHT)
        return budget

    def _simulate(self) -> None:
        workings, plan, setup = self._workings, self._plan, self._setup
        bare = Outcomes("Plan_Lines", "Plan_Risks", setup.correlation)
        self._explained = workings.table(["The work, before mark-ups"], _EXPLAINED_ROWS)
        working = call_about("EXPLAIN", "COSTRISK", *bare.arguments(setup.percentile))
        workings.array(self._explained, range(2), f'IF({self._is_empty},"",{working})')
        # Calc does not match an add-in's text with other text until it has been copied.
        for row in self._explained:
            workings.formula(row, 2, f'{workings.cell(row, 0)}&""')
        years = f"IF({self._is_empty},0,ROWS({self._flow()})-1)"
        self._years = workings.figure("Years of spending", years)
        typed = f"IF({self._is_empty},0,{plan.simulated_escalated}-{self._found(SUM_AT_P50)})"
        typed = workings.figure("Typed over escalated costs", typed)
        self._outcomes = bare._replace(typed=typed, factor=self._factor)

    def _found(self, label: str) -> str:
        values, labels = (self._workings.cells(self._explained, column) for column in (1, 2))
        return f'INDEX({values},MATCH("{label}",{labels},0))'

    def _flow(self, scenario: str | None = None) -> str:
        profile, month = self._setup.profile, self._setup.year_starts
        lines = self._plan.simulated_arguments
        return call("ESCALATEFLOW", *lines, profile=profile, scenario=scenario, year_starts=month)

    def _check(self, register: Register, faults: list[str]) -> None:
        """Work out why there is no budget, if there is none."""
        workings, plan, top = self._workings, self._plan, self._explained[0]
        *lines, end = plan.arguments
        later = {
            _ERROR_IN_RESULT: f"ISERROR({plan.escalated}+{self._base})",
            LINE_AS_TOTAL: f"ABS({plan.simulated_base}-{self._found(BASE_COST)})>0.5",
            FALSE_SUBTOTAL: f"ISERROR({call('ESCALATETOTAL', *lines, end_date=end)})",
        }
        message = workings.cell(top + 1, 1)
        located = _at_row(message, "plan", plan, _at_row(message, "risks", register, message))
        reason = f'IF({workings.cell(top, 2)}="Error",{located},{first_fault(later)})'
        reason = first_fault(
            {_NO_LINES: self._is_empty, _ERROR_IN_INPUT: f"ISERROR({workings.cell(top, 0)})"},
            reason,
        )
        for fault in reversed(faults):
            reason = f'IF({fault}<>"",{fault},{reason})'
        errors = [
            RowTest(each.sheet, each.inputs, f"ISERROR({each.inputs})", _ERROR_IN_ROW, False)
            for each in (plan, register, self._setup)
        ]
        # An error in a cell that no figure reads, such as a note, leaves the budget whole.
        reason = workings.figure("The first fault", reason, "left")
        reason = f'IF(IFERROR({reason}="",FALSE),"",{first_faulty_row(errors, reason)})'
        self._reason = workings.figure("Why there is no budget", reason, "left")
        self._is_sound = workings.figure("There is a budget", f'{self._reason}=""', "right")

    def _shown(self, formula: str) -> str:
        return f'IF({self._is_sound},{formula},IF({self._reason}="{_NO_LINES}","",NA()))'

    def _write_header(self, register: Register, chance: str) -> None:
        """`chance` is the cell with the chance that the funding is enough."""
        sheet, project = self.sheet, self._setup.project
        sheet.formula(
            3, 0, f'IF({project}="","Name the project on the Setup sheet",{project})', "heading"
        )
        examples = "+".join(
            f'COUNTIF({each.cells(0)},"{EXAMPLE}*")' for each in (self._plan, register)
        )
        sheet.put_across(_TROUBLE_ROW, range(5), "", "warning wrap")
        sheet.page.set_row(_TROUBLE_ROW, 25)
        mistakes = {
            _EXAMPLES: f"{examples}>0",
            _BAD_YEAR: f"IFERROR({self._years},0)<1",
            _BAD_AREA: f"ISTEXT({self._setup.area})",
            _BAD_FUNDING: f"ISERROR({chance})",
            TYPED_OVER: f"ABS({self._outcomes.typed})>0.5",
        }
        workings, (_, _, bases, starts, _) = self._workings, self._plan.arguments
        year, warning = first_year(workings, bases), first_fault(mistakes)
        warning = early_start(workings, register.sheet, register.dates, year, EARLY_RISK, warning)
        warning = early_start(workings, self._plan.sheet, starts, bases, EARLY_LINE, warning)
        warning = f"IF({self._is_sound},{warning},{self._reason})"
        sheet.formula(_TROUBLE_ROW, 0, warning, "warning wrap")

    def _heads(self, row: int, first: str, *others: str) -> None:
        heads = [SheetColumn(first, "left"), *(SheetColumn(each, "right") for each in others)]
        self.sheet.heads(row, heads, height=16)

    def _write_budget(self) -> str:
        sheet, plan, setup, outcomes = self.sheet, self._plan, self._setup, self._outcomes
        self._heads(_BUDGET_ROW, "Budget", "Amount", "", "Of base cost")
        sheet.formula(_BUDGET_ROW, 2, setup.per_area_heading, "head right")
        rows = iter(range(_BUDGET_ROW + 1, _FACTS_ROW))

        def put(label: str, formula: str, style: str = "row") -> str:
            row = next(rows)
            sheet.put(row, 0, label, style + " indented" * ("minor" in style))
            amount = sheet.formula(row, 1, self._shown(formula), f"{style} money")
            sheet.formula(row, 2, setup.per_area(amount), f"{style} rate")
            share = f'IF(ISNUMBER({amount}),IF({self._base}=0,"",{amount}/{self._base}),"")'
            sheet.formula(row, 3, share, f"{style} percent")
            return amount

        put("The work", plan.base)
        put("Mark-ups", f"{self._base}-{plan.base}")
        base = put("Base cost", self._base, "row heading")
        growth = f"({plan.escalated}-{plan.exempt_escalated})/{self._bearing}"
        growth = self._workings.figure("Growth of the mark-ups", f"IFERROR({growth},1)", "ratio")
        escalated = setup.escalate(plan.escalated, growth, self._shown)
        escalation = put("Escalation", f"{escalated}-{base}")
        self._escalated = put("Escalated cost", escalated, "row heading")
        contingency = put("Contingency", f"{outcomes.total(setup.percentile)}-{self._escalated}")
        for cause in CAUSES:
            put(cause, f"{outcomes.factor}*{self._found(cause)}", "row minor")
        budget = put("Budget", f"{self._escalated}+{contingency}", "total")
        level = f'IF({setup.percentile}="","P50",{setup.percentile})'
        sheet.formula(_BUDGET_ROW + 11, 0, f'"Budget at "&{level}', "total")
        self._parts = base, escalation, contingency
        return budget

    def _write_facts(self) -> str:
        """Gives the cell with the chance that the funding is enough."""
        sheet, outcomes, funding = self.sheet, self._outcomes, self._setup.funding
        self._heads(_FACTS_ROW, "Behind the budget", "")
        chance = f'IF({funding}="","None entered",{outcomes.chance(funding)})'
        facts = [
            ("Escalation a year", self._found(YEARLY_RATE), "percent"),
            ("Price indices are published up to", self._found(DATA_END), "right"),
            ("Total with all risks, at P50", outcomes.total('"P50"'), "money"),
            ("Total with all risks, at P95", outcomes.total('"P95"'), "money"),
            ("Chance of needing no contingency", outcomes.chance(self._escalated), "chance"),
            ("Chance that the funding is enough", chance, "chance"),
        ]
        for row, (label, formula, style) in enumerate(facts, _FACTS_ROW + 1):
            sheet.labelled_formula(row, label, self._shown(formula), f"row {style}")
        given = f'IF(ISNUMBER({funding}),"  of "&FIXED({funding},0),"")'
        sheet.formula(_FACTS_ROW + len(facts), 2, given, "note")
        return sheet.cell(_FACTS_ROW + len(facts), 1)

    def _write_stress_tests(self, budget: str) -> None:
        """Calm and dynamic prices part only just after the data ends, so they often add nothing."""
        sheet, plan, setup, outcomes = self.sheet, self._plan, self._setup, self._outcomes
        self._heads(_STRESS_ROW, "If prices…", "Escalated cost", "Change", "Budget left")
        replayed = self._workings.figure("The work in the replay", self._shown(plan.replayed))
        cost = f"IF(ISNUMBER({replayed}),{outcomes.factor}*{replayed},{replayed})"
        tests = [(f'"repeat what they did after "&{setup.replayed}', cost)]
        for scenario in ("calm", "dynamic"):
            change = (
                f"SUM(INDEX({self._flow(text_constant(scenario))},0,3))-{self._found('Escalation')}"
            )
            change = self._workings.figure(
                f"Change if {scenario}", f"IF({self._is_sound},{change},0)"
            )
            is_slight = f"ABS({change})<=IF({self._is_sound},{_LEAST_CHANGE}*ABS({plan.base}),0)"
            cost = f'IF({is_slight},"",{self._escalated}+{outcomes.factor}*{change})'
            tests.append((f'IF({is_slight},"","are {scenario}")', cost))
        for row, (label, cost) in enumerate(tests, _STRESS_ROW + 1):
            sheet.formula(row, 0, label)
            amount = sheet.formula(row, 1, self._shown(cost), "money")
            for column, gap in ((2, f"{amount}-{self._escalated}"), (3, f"{budget}-{amount}")):
                sheet.formula(row, column, f'IF(ISNUMBER({amount}),{gap},"")', "money")
        lost = f'" Lines with no data to replay ("&{plan.unreplayed}&") rise as the others do."'
        lost = f'IF(ISNUMBER({replayed}),{lost},"{_NO_REPLAY}")'
        note = f'"These are before ranges, risks and delays."&IF({plan.unreplayed}>0,{lost},"")'
        sheet.formula(_STRESS_ROW + 4, 0, note, "note")

    def _write_flow(self, budget: str) -> object:
        """The contingency follows the escalated spending. Gives the chart."""
        sheet, workings, factor = self.sheet, self._workings, self._outcomes.factor
        self._heads(_FLOW_ROW, "Cash flow by year", *_FLOW)
        rows = range(_FLOW_ROW + 2, _FLOW_ROW + 2 + _YEARS)
        found = workings.table(["Year, before mark-ups", *_FLOW[:2]], _YEARS)
        count = workings.figure(
            "Years shown", f"IF({self._is_sound},MIN({self._years},{_YEARS}),0)"
        )
        at_p50 = self._found(SUM_AT_P50)
        rate = f"IF({count}=0,0,IF({at_p50}=0,0,{self._parts[2]}/{at_p50}))"
        rate = workings.figure("Contingency on each unit of the work", rate, "ratio")
        for place, (source, row) in enumerate(zip(found, rows, strict=True), 1):
            workings.array(
                range(source, source + 1), range(3), table_row(self._flow(), place, count)
            )
            year, base, escalation = (workings.cell(source, column) for column in range(3))
            parts = [f"{factor}*{base}", f"{factor}*{escalation}", f"{rate}*({base}+{escalation})"]
            spending = f"SUM({sheet.across(row, range(1, 4))})"
            for column, part in enumerate([year, *parts, spending]):
                sheet.formula(row, column, unless_blank(part, year), "money" if column else "left")
        self._write_flow_totals(rows, budget)
        sources = {
            _FLOW[column - 1]: (sheet.cells(rows, column), colour)
            for column, colour in enumerate((NAVY, TEAL, AMBER), 1)
        }
        kind, years = {"type": "column", "subtype": "stacked"}, sheet.cells(rows, 0)
        return stretching_columns(workings, kind, "Spending by fiscal year", sources, count, years)

    def _write_flow_totals(self, rows: range, budget: str) -> None:
        """A last row takes later years, deleted ones and typed-over costs, so the years add up."""
        sheet, rests = self.sheet, []
        sheet.put(rows[0] - 1, 0, "Total", "total")
        for column, part in enumerate([*self._parts, budget], 1):
            whole = sheet.formula(rows[0] - 1, column, part, "total money")
            rests.append(f"{whole}-SUM({sheet.cells(rows, column)})")
        has_rest = f"IF({self._is_sound},ABS({rests[-1]})>0.5,FALSE)"
        label = f'IF({self._years}>{_YEARS},"Later years","Not placed in a year")'
        for column, rest in enumerate([label, *rests]):
            sheet.formula(rows.stop, column, f'IF({has_rest},{rest},"")', "money" if column else "")


def _at_row(message: str, argument: str, listed: LineList, otherwise: str) -> str:
    """COSTRISK counts a table's rows from its headings. This gives the sheet's own row instead."""
    start = f"{argument}: Row "
    rest = f"MID({message},{len(start) + 1},LEN({message}))"
    end = f'FIND(" ",SUBSTITUTE({rest},":"," "))'
    row = f"VALUE(LEFT({rest},{end}-1))+ROW({listed.sheet.cell(listed.heads_row, 0)})-1"
    located = f'"{listed.sheet.name}, row "&({row})&MID({rest},{end},LEN({message}))'
    return f'IF(EXACT(LEFT({message},{len(start)}),"{start}"),{located},{otherwise})'
