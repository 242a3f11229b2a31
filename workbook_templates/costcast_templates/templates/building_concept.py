"""The building concept: an outline, its cost by trade, escalated, and the chance of the budget."""

from datetime import date
from typing import NamedTuple

from costcast.editions.edition import Edition
from costcast.editions.histories import Model
from costcast.errors import UnavailableError
from costcast.escalation.trades import Trade
from costcast.formulas.explain.projects import DATA_AGE, PRICE_INDEX
from costcast.phrases import column_label
from costcast.subcosts.predictor import SubcostPredictor
from costcast_templates.builder.book import (
    AGAINST_BUDGET,
    BY_ESTIMATOR,
    BY_MODEL,
    NAVY,
    OUTLINE_DATES,
    PRICED_BY,
    TEAL,
    TOTAL_NAME,
    TRADE_COST,
    Book,
    Sheet,
    SheetColumn,
    Workings,
    call,
    call_about,
    unless_blank,
)
from costcast_templates.builder.charts import chart
from costcast_templates.builder.checks import (
    BARE_TRADE,
    TYPED_OVER,
    at_row,
    block_tests,
    first_row,
    show_fault,
    unless_faulty,
)
from costcast_templates.builder.early_starts import EARLY_TRADE, LAST_YEAR, early_start
from costcast_templates.templates import attributes, subjects
from costcast_templates.templates.outcomes import Outcomes, s_curve
from costcast_templates.templates.subjects import trade_name
from costcast_templates.xlsx.tokens import text_constant

_BASIS = "Base costs are in the prices of the price date. All else is in money of the day."
_SEE_OUTLINE = "The past buildings say little about an entry. See the note in red on the Outline."
_BAD_AREA = "The area is not a number. Type it without its unit."
_NO_DATE = "The date is blank. Enter one."
_EARLY_END = "Construction ends before it starts. Check both dates."
_BAD_BUDGET = "The budget cannot be used. Type the whole amount, as a number."
_NO_FACTOR = "There is no location factor. Choose both places from their lists, or clear them."
_NO_ANSWER = "A cell holds an error, or Costcast is not running."
_TRADES = [
    SheetColumn("Trade", "left", 32),
    SheetColumn("Price index", "text", 32),
    SheetColumn(TRADE_COST, "money", 16),
    SheetColumn("Escalation", "money", 15),
    SheetColumn("Escalated cost", "money", 15),
    SheetColumn("Price date", "date", 12),
    SheetColumn("Spending starts", "date", 12),
    SheetColumn("Spending ends", "date", 12),
    SheetColumn(PRICED_BY, "text indented", 15),
]
_COST, _ESCALATED, _DATES, _PRICED_BY = 2, 4, range(5, 8), 8
_PERCENTS = (1, 5, 10, 20, 30, 40, 60, 70, 75, 80, 85, 90, 95, 99)
_SPARE_TRADES = 20
# Rows from the heading of the budget's table to the charts, which leaves room for the notes.
_CHARTS_BELOW = 11


class _Outline(NamedTuple):
    """`dates` are the price date, and the start and end of construction.

    `location_factor` is None if the model itself takes the place, or the team has no places.
    `has_warning` is a test of whether any entry is outside the history's experience.
    """

    sheet: Sheet
    project: str
    area: str
    building: tuple[str | None, ...]
    dates: tuple[str, str, str]
    budget: str
    location_factor: str | None
    has_warning: str


def building_concept(edition: Edition, history: str | None) -> bytes:
    (model,) = subjects.required_models(edition, "subcosts", history)
    trades = subjects.forecast_trades(edition)
    if not trades:
        raise UnavailableError("This template needs price indices too. Import some, and refresh.")
    book = Book(edition)
    sheet = Sheet(book, "Concept", _BASIS, [column.width for column in _TRADES])
    sheet.page.fit_to_pages(1, 1)
    outline = _write_outline(Sheet(book, "Outline", _BASIS, [36, 30, 90]), model)
    assert isinstance(model.predictor, SubcostPredictor)
    names = model.predictor.costs
    rows = range(5, 5 + len(names))
    name = f'IF({outline.project}="","Name the project on the Outline sheet",{outline.project})'
    sheet.formula(3, 0, name, "heading")
    sheet.heads(4, _TRADES)
    sheet.page.freeze_panes(5, 0)
    split = call("SUBCOSTS", *outline.building)
    for row, name in zip(rows, names, strict=True):
        label = sheet.put(row, 0, name, "row", fixed=False)
        index = _index_for(edition, model, name, trades)
        trade = sheet.put(row, 1, index, "input text", fixed=False)
        placed = "*".join(filter(None, (_looked_up(label, split, 2), outline.location_factor)))
        cost = sheet.formula(row, 2, placed, "row money", fixed=False)
        base, start, end = (
            sheet.formula(row, column, unless_blank(day, day), "row date minor", fixed=False)
            for column, day in zip(_DATES, outline.dates, strict=True)
        )
        price = call("ESCALATE", cost, trade, base, start, None, end)
        escalated = sheet.formula(row, 4, unless_blank(price, trade), "row money", fixed=False)
        sheet.formula(row, 3, unless_blank(f"{escalated}-{cost}", trade), "row money")
        # By value, since a known cost may well be typed as a formula that adds up its parts.
        gap = f'ABS({cost}-{placed})+IF({trade}="",0,ABS({escalated}-{price}))'
        whose = f'IF(IFERROR({gap},1)<0.005,"{BY_MODEL}","{BY_ESTIMATOR}")'
        whose = f'IF(ISERROR({escalated}),"",{unless_blank(whose, cost)})'
        sheet.formula(row, _PRICED_BY, whose, "row left indented minor")
    sheet.offer(rows, 1, book.choices("Trades", subjects.offered_trades(edition, trades)))
    book.name(TOTAL_NAME, _write_totals(sheet, rows, split))
    workings = Workings(book)
    is_bad_budget = _write_chance(sheet, workings, rows, outline)
    _write_warning(sheet, workings, rows, outline, is_bad_budget)
    _write_price_basis(sheet, rows[-1] + 11, outline)
    colours = {2: NAVY, 3: TEAL}
    drawn = chart(sheet, {"type": "bar", "subtype": "stacked"}, "Cost by trade", rows, colours)
    sheet.place(drawn, rows[-1] + 4 + _CHARTS_BELOW, 0, 540, 300)
    return book.finish()


def _looked_up(label: str, table: str, column: int) -> str:
    """By its label, since a later edition may have other rows, or another order."""
    # Calc's VLOOKUP finds nothing in a table that an add-in gives.
    return f"INDEX({table},MATCH({label},INDEX({table},0,1),0),{column})"


def _write_warning(
    sheet: Sheet, workings: Workings, rows: range, outline: _Outline, is_bad_budget: str
) -> None:
    """Why there is no cost, or else what to check, at the head of both sheets."""

    def about(cell: str, words: str, quotes_cell: bool = False) -> str:
        return at_row(outline.sheet, f"ROW({cell})", words, cell if quotes_cell else None)

    price_date, start, end = outline.dates
    failure = _why_a_trade_fails(sheet, workings, rows)
    working = call_about("EXPLAIN", "SUBCOSTS", *outline.building)
    split = call("SUBCOSTS", *outline.building)
    causes = [
        (f"NOT(ISNUMBER({outline.area}))", about(outline.area, _BAD_AREA, True)),
        *((f'{day}=""', about(day, _NO_DATE)) for day in (price_date, start)),
        (f"AND(COUNT({start},{end})=2,{end}>{LAST_YEAR},{end}<{start})", about(end, _EARLY_END)),
        (
            f"ISERROR(INDEX({split},2,2))",
            f'"Outline: "&INDEX({working},2,2)',
        ),
    ]
    if factor := outline.location_factor:
        causes.append((f"ISERROR({factor})", about(factor, _NO_FACTOR)))
    for test, words in reversed(causes):
        failure = f"IF({test},{words},{failure})"
    doubt = f'IF({is_bad_budget},{about(outline.budget, _BAD_BUDGET, True)}&" ","")'
    doubt += f'&IF({outline.has_warning},"{_SEE_OUTLINE}","")'
    bases, starts, _ = (sheet.cells(rows, column) for column in _DATES)
    doubt = early_start(workings, sheet, starts, bases, EARLY_TRADE, doubt)
    doubt = early_start(workings, outline.sheet, start, price_date, EARLY_TRADE, doubt)
    fails = f"ISERROR(SUM({sheet.block(rows, range(_COST, _ESCALATED + 1))}))"
    text = f'IF({fails},IFERROR({failure},"{_NO_ANSWER}"),{doubt})'
    for each, columns in ((sheet, range(2, len(_TRADES))), (outline.sheet, range(3))):
        each.put_across(3, columns, "", "warning wrap")
        each.page.set_row(3, 25)
        text = each.formula(3, columns[0], text, "warning wrap")


def _why_a_trade_fails(sheet: Sheet, workings: Workings, rows: range) -> str:
    """A formula for ESCALATE's own words about the first row that shows an error."""
    results = sheet.block(rows, range(_COST, _ESCALATED + 1))
    row = workings.figure("First row with an error", first_row(results, f"ISERROR({results})"))
    place = f"{row}-ROW({sheet.cell(rows[0], 0)})+1"
    name, cost, trade, base, start, end = (
        f"INDEX({sheet.cells(rows, column)},{place})" for column in (0, _COST, 1, *_DATES)
    )
    working = call_about("EXPLAIN", "ESCALATE", cost, trade, base, start, None, end)
    unpriced = '"The model has no trade of this name. Restore the name, or type a base cost."'
    return f"{at_row(sheet, row, '', name)}&IF(ISERROR({cost}),{unpriced},INDEX({working},2,2))"


def _write_price_basis(sheet: Sheet, row: int, outline: _Outline) -> None:
    """What brought the past buildings to the price date, and how old they are."""
    working = call_about("EXPLAIN", "SUBCOSTS", *outline.building)
    for place, label in enumerate((PRICE_INDEX, DATA_AGE), row):
        sheet.formula(place, 0, _looked_up(text_constant(label), working, 3), "note")


def _write_totals(sheet: Sheet, rows: range, split: str) -> str:
    """The escalated total stays blank until every trade has an index."""
    row, blanks = rows[-1] + 1, f"COUNTBLANK({sheet.cells(rows, 1)})"
    sheet.put_total_row(row, len(_TRADES))
    is_bare = f"COUNT({sheet.cells(rows, 2)})>COUNT({sheet.cells(rows, 4)})+{blanks}"
    tests = block_tests(sheet, rows, 2) | {BARE_TRADE: is_bare}
    fault = show_fault(sheet, sheet.block(rows, range(2, 5)), tests)
    for column in (2, 3, 4):
        whole = unless_faulty(fault, f"SUM({sheet.cells(rows, column)})")
        # A later edition may have more trades than this sheet has rows, and must not lose them.
        whole = f"IF(ROWS({split})>{len(rows) + 1},NA(),{whole})"
        shown = whole if column == 2 else f'IF({blanks}>0,"",{whole})'
        sheet.formula(row, column, shown, "total money")
    prompt = "Choose a price index for each trade, to see the escalated cost and the chance."
    sheet.formula(row + 1, 0, f'IF({blanks}>0,"{prompt}","")', "warning")
    return sheet.cell(row, 4)


def _index_for(edition: Edition, model: Model, name: str, trades: list[Trade]) -> str | None:
    """The series of the trade's own name, or else the history's linked one, or else none."""
    for each in filter(None, (name, model.index)):
        if found := [t for t in edition.catalogue.directory.matches(each) if t in trades]:
            return trade_name(edition, found[0])
    return None


def _write_outline(sheet: Sheet, model: Model) -> _Outline:
    day = subjects.example_day(sheet.book.edition, model, 0)
    project = sheet.labelled(4, "Project", None, "input text")
    history = sheet.labelled(5, "History", model.full_name, "row right")
    size = subjects.typical_size(model)
    area = sheet.labelled(6, column_label(model.predictor.size.name), size, "input right")
    days = (day, date(day.year + 2, 1, 1), date(day.year + 3, 6, 30))
    price_date, start, end = (
        sheet.labelled(row, label, when, "input date")
        for row, label, when in zip(range(7, 10), OUTLINE_DATES, days, strict=True)
    )
    known = attributes.write_down(sheet, 12, model.predictor.attributes)
    building = (history, area, price_date, *attributes.known_down(sheet, known))
    example = 1.25 * model.predictor.quantiles([model.predictor.project(size, day, {})], [0.5])[0]
    budget = sheet.labelled(10, "Budget", float(f"{example:.2g}"), "input money")
    factor = _write_place(sheet, known.stop + 1, model)
    entries = {6: model.predictor.size, **dict(zip(known, model.predictor.attributes, strict=True))}
    working = call_about("EXPLAIN", "SUBCOSTS", *building)
    has_warning = attributes.show_warnings(sheet, entries, working)
    dates = (price_date, start, end)
    return _Outline(sheet, project, area, building, dates, budget, factor, has_warning)


def _write_place(sheet: Sheet, row: int, model: Model) -> str | None:
    """Gives the cell of the factor from the past buildings' place to this one's."""
    places = sheet.book.edition.manifest.settings.places
    assert isinstance(model.predictor, SubcostPredictor)
    if model.predictor.levelling or not places:
        return None
    sheet.heads(row, [SheetColumn("Another place (optional)", "left"), SheetColumn("", "right")])
    past = sheet.labelled(row + 1, "Place of the past buildings", None, "input text right")
    own = sheet.labelled(row + 2, "Place of this building", None, "input text right")
    sheet.offer(range(row + 1, row + 3), 1, sheet.book.choices("Places", sorted(places)))
    factor = f'IF({own}="",1,IF({past}="",NA(),{call("LOCATIONFACTOR", past, own)}))'
    sheet.put(row + 3, 2, " It needs both places", "note")
    return sheet.labelled_formula(row + 3, "Location factor", factor, "row ratio")


def _write_plan(sheet: Sheet, workings: Workings, rows: range, outline: _Outline) -> str:
    """The trades as they stand, as a table for COSTRISK. Gives a test of whether all are in it.

    Each that the model prices has the whole building's percentiles, since three alone would not
    follow their skew.
    """

    def building(percent: int) -> str:
        split = call("SUBCOSTS", *outline.building, f'"P{percent}"')
        return workings.figure(f"The building at P{percent}", _looked_up('"Total"', split, 2))

    middle, totals = building(50), [building(percent) for percent in _PERCENTS]
    copied = {"Name": 0, "Trade": 1, "Cost": _COST}
    copied |= dict(zip(("Base date", "Start", "End"), _DATES, strict=True))
    headings = [*copied, *(f"Range P{percent}" for percent in _PERCENTS)]
    slots, count = (
        workings.table(headings, len(rows) + _SPARE_TRADES),
        f"ROWS({sheet.cells(rows, 0)})",
    )
    for number, row in enumerate(slots, 1):
        for place, column in enumerate(copied.values()):
            cell = f"INDEX({sheet.cells(rows, column)},{number})"
            copy = f'IF({count}<{number},"",{unless_blank(cell, cell)})'
            workings.formula(row, place, copy, "date" if column in _DATES else "money")
        cost, whose = workings.cell(row, _COST), f"INDEX({sheet.cells(rows, _PRICED_BY)},{number})"
        for place, total in enumerate(totals, len(copied)):
            # A credit has no range.
            scaled = f'IF({whose}="{BY_MODEL}",{cost}*{total}/{middle},"")'
            workings.formula(row, place, f'IF(SUM({cost})>0,{scaled},"")', "money")
    table = workings.block(range(slots[0] - 1, slots.stop), range(len(headings)))
    sheet.book.name("Plan_Lines", table)
    return f"{count}<={len(slots)}"


def _write_chance(sheet: Sheet, workings: Workings, rows: range, outline: _Outline) -> str:
    """The trades' costs move as one, since the range is that of whole buildings.

    Gives a test of whether there are outcomes, and yet no chance for the budget.
    """
    escalated, top = sheet.cell(rows[-1] + 1, _ESCALATED), rows[-1] + 4
    is_whole = _write_plan(sheet, workings, rows, outline)
    base, start, end = (sheet.cells(rows, column) for column in _DATES)
    lines = (sheet.cells(rows, _COST), sheet.cells(rows, 1), base, start)
    typed = f"IF({is_whole},{escalated}-SUM({call('ESCALATE', *lines, None, end)}),NA())"
    typed = workings.figure("Typed over escalated costs", f'IF({escalated}="",0,{typed})')
    sheet.formula(top - 1, 0, f'IF(IFERROR(ABS({typed}),0)>0.5,"{TYPED_OVER}","")', "warning")
    outcomes = Outcomes("Plan_Lines", None, "1", typed)
    sheet.heads(top, [SheetColumn(AGAINST_BUDGET, "left"), SheetColumn("", "right")], 16)
    budget = unless_blank(outline.budget, outline.budget)
    budget = sheet.labelled_formula(top + 1, "Budget", budget, "row money")
    sheet.put(top + 2, 0, "Chance of staying in it", "total")
    chance = f"IF(ISNUMBER({budget}),{outcomes.chance(budget)},NA())"
    chance = sheet.formula(top + 2, 1, unless_blank(chance, escalated, budget), "total chance")
    for row, level in enumerate(("P10", "P80", "P90"), top + 3):
        cost = unless_blank(outcomes.total(text_constant(level)), escalated)
        sheet.labelled_formula(row, f"Escalated cost at {level}", cost, "row money")
    note = '"This counts the spread of like buildings and of prices, and no change of scope."'
    has_own = f'COUNTIF({sheet.cells(rows, _PRICED_BY)},"{BY_ESTIMATOR}")>0'
    own = '" A trade that the estimator prices has none of the buildings\' spread."'
    sheet.formula(top + 6, 0, f'{note}&IF({has_own},{own},"")', "note")
    drawn = s_curve(workings, outcomes, budget, '"Budget"', f"ISNUMBER({escalated})")
    sheet.place(drawn, top + _CHARTS_BELOW, 3, 500, 300)
    return f"AND(ISERROR({chance}),ISNUMBER({sheet.cell(top + 3, 1)}))"
