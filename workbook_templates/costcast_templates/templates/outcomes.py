"""A plan's outcomes in a workbook: COSTRISK and its relatives, and the charts that they give."""

from typing import Any, NamedTuple

from costcast_templates.builder.book import AMBER, NAVY, RED, Workings, call
from costcast_templates.builder.charts import FONT, VALUE_AXIS, series, titled_chart

_CURVE_POINTS, _LABEL_EVERY, _DRIVERS, _LONGEST_LABEL = 41, 5, 8, 30


class Outcomes(NamedTuple):
    """The workbook's totals are `factor * (simulated + typed)`. All fields are formula text.

    typed: what the user added by typing over escalated costs. factor: 1 plus the mark-ups.
    """

    plan: str
    risks: str | None
    correlation: str
    typed: str = "0"
    factor: str = "1"

    def arguments(self, third: str) -> tuple[str | None, ...]:
        return self.plan, self.risks, third, self.correlation

    def total(self, percentile: str) -> str:
        return f"{self.factor}*({call('COSTRISK', *self.arguments(percentile))}+{self.typed})"

    def chance(self, budget: str) -> str:
        """It takes a range of budgets too."""
        return call("COSTCHANCE", *self.arguments(f"{budget}/{self.factor}-{self.typed}"))


def s_curve(workings: Workings, outcomes: Outcomes, budget: str, name: str, shown: str) -> Any:
    """The chance of staying within each total, from P1 to P99, with a bar at the budget.

    The totals are the labels of a line chart, since Excel would start a scatter chart's axis at 0.
    They are evenly spaced, and one of them is the budget.

    name: a formula for the budget's name. shown: the test of whether there are outcomes at all.
    """

    def if_shown(formula: str) -> str:
        return f"IF({shown},{formula},0)"

    low, high = (
        workings.figure(f"Total at {level}", if_shown(outcomes.total(f'"{level}"')))
        for level in ("P1", "P99")
    )
    marked = workings.figure("Marked total", f"IF(ISNUMBER({budget}),{budget},{high})")
    least = f"MIN({low},{marked})"
    step = workings.figure("Step", f"MAX(MAX({high},{marked})-{least},1)/{_CURVE_POINTS - 3}")
    below = workings.figure("Steps below it", f"ROUND(({marked}-{least})/{step},0)+1")
    rows = workings.table(
        ["Label", "Chance of staying within it", "Budget", "Total", "Chance"], _CURVE_POINTS
    )
    workings.formula(rows[0] - 1, 2, name, "heading")
    # COSTCHANCE refuses a budget that is next to nothing.
    floor = f"({high}+49*{outcomes.factor}*{outcomes.typed})/50"
    for place, row in enumerate(rows):
        total = workings.formula(row, 3, f"MAX({marked}+({place}-{below})*{step},{floor})", "money")
        millions = f'FIXED({total}/10^6,IF({step}<10^5,2,1))&"M"'
        workings.formula(row, 0, f"IF({step}<10^4,FIXED({total},0),{millions})")
        # Without the add-in, Calc keeps the stored value of a plain cell, and not of an array.
        workings.formula(row, 1, workings.cell(row, 4), "chance")
        is_budget = f"AND({place}={below},ISNUMBER({budget}))"
        workings.formula(row, 2, f"IF({is_budget},{workings.cell(row, 1)},0)", "chance")
    workings.array(rows, range(4, 5), if_shown(outcomes.chance(workings.cells(rows, 3))), "chance")
    return _curve_chart(workings, rows)


def _curve_chart(workings: Workings, rows: range) -> Any:
    drawn = titled_chart(workings, {"type": "column"}, "Chance of staying within a total")
    label = {"value": True, "num_format": "0%;;", "font": FONT}
    bar = {"fill": {"color": RED}, "gap": 150, "data_labels": label}
    drawn.add_series(series(workings, rows, 2) | bar)
    line = workings.book.file.add_chart({"type": "line"})
    line.add_series(series(workings, rows, 1) | {"line": {"color": NAVY, "width": 2}})
    drawn.combine(line)
    labels = {"interval_unit": _LABEL_EVERY, "interval_tick": _LABEL_EVERY}
    drawn.set_x_axis(labels | {"num_font": FONT})
    drawn.set_y_axis(VALUE_AXIS | {"num_format": "0%", "max": 1, "major_unit": 0.2})
    return drawn


def tornado(workings: Workings, outcomes: Outcomes, percentile: str, shown: str) -> Any:
    """The lines and risks that take the most of the contingency, with their mark-ups."""
    table = call("COSTDRIVERS", *outcomes.arguments(percentile))
    count = workings.figure("Lines and risks", f"IF({shown},ROWS({table})-1,0)")
    found = workings.table(["Driver", "Kind", "Before mark-ups"], _DRIVERS)
    rows = workings.table(["Driver", "Lines: prices and range", "Risks"], _DRIVERS)
    for place, (source, row) in enumerate(zip(found, rows, strict=True), 1):
        workings.array(range(source, source + 1), range(3), table_row(table, place, count), "money")
        name, kind, amount = (workings.cell(source, column) for column in range(3))
        cut = f'LEFT({name},{_LONGEST_LABEL - 1})&"…"'
        workings.formula(row, 0, f"IF(LEN({name})>{_LONGEST_LABEL},{cut},{name})")
        for column, own in enumerate(("Line", "Risk"), 1):
            share = f'IF(EXACT({kind},"{own}"),{amount}*{outcomes.factor},0)'
            workings.formula(row, column, share, "money")
    drawn = titled_chart(workings, {"type": "bar"}, "Largest parts of the contingency")
    label = {"value": True, "num_format": "#,##0;-#,##0;", "font": FONT}
    for column, colour in ((1, NAVY), (2, AMBER)):
        look = {"fill": {"color": colour}, "gap": 40, "overlap": 100, "data_labels": label}
        drawn.add_series(series(workings, rows, column) | look)
    drawn.set_x_axis({"visible": False, "major_gridlines": {"visible": False}})
    drawn.set_y_axis({"num_font": FONT, "reverse": True, "label_position": "low"})
    return drawn


def table_row(table: str, number: int, count: str) -> str:
    """A row below a formula's headings, or blanks past its last. One call gives all its cells."""
    return f'IF({count}<{number},"",INDEX({table},{number + 1},0))'
