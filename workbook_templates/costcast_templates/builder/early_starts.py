"""Spending that starts long before its prices' date, which is usually a slip in the year.

The formulas take it as meant, and carry the cost back in time. So a template warns of it.
"""

from costcast_templates.builder.book import Sheet, Workings
from costcast_templates.builder.checks import PAST_ALL_ROWS, at_row

EARLY_LINE = (
    "Spending starts over a year before the base date, so the cost is carried back in time. "
    "Check the year of each."
)
EARLY_TRADE = EARLY_LINE.replace("base date", "price date")
EARLY_RISK = "The date is over a year before every line's base date. Check its year."
EARLY_STARTS = (EARLY_LINE, EARLY_TRADE, EARLY_RISK)
# A smaller number is a year, and a larger one is a spreadsheet's count of days.
LAST_YEAR = 3000


def early_start(
    workings: Workings, sheet: Sheet, starts: str, bases: str, words: str, otherwise: str = '""'
) -> str:
    """A formula that names the first row whose start is over a year before its base date.

    Where either is a period or other text, only their years are compared.
    """
    are_days = f"{_is_day(starts)}*{_is_day(bases)}"
    is_early = f"IF({are_days},{starts}<{bases}-366,{_year(starts)}<{_year(bases)}-1)"
    rows = f'IF(IFERROR(({starts}<>"")*{is_early},0),ROW({starts}),{PAST_ALL_ROWS})'
    row = _least(workings, f"First early row of {sheet.name}", rows)
    return f"IF({row}<{PAST_ALL_ROWS},{at_row(sheet, row, words)},{otherwise})"


def first_year(workings: Workings, dates: str) -> str:
    """Gives a cell with the year of the earliest of the dates."""
    return _least(workings, "First year", f'IF({dates}="","",IFERROR({_year(dates)},""))')


def _least(workings: Workings, label: str, numbers: str) -> str:
    (row,) = rows = workings.table([label], 1)
    workings.array(rows, range(1), f"MIN({numbers})")
    return workings.cell(row, 0)


def _is_day(dates: str) -> str:
    return f"ISNUMBER({dates})*({dates}>{LAST_YEAR})"


def _year(dates: str) -> str:
    """Text has its year at one end. The exponent keeps "8-01" from being read as a date."""
    spelt = f'IFERROR(VALUE(RIGHT({dates},4)&"E0"),VALUE(LEFT({dates},4)))'
    return f"IF({_is_day(dates)},YEAR({dates}),{spelt})"
