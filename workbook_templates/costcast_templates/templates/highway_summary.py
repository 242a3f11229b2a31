"""The highway estimate's first sheet: its total, the low bid, its sections and its main lines."""

from costcast_templates.builder.book import (
    AMBER,
    NAVY,
    TEAL,
    TOTAL_NAME,
    Book,
    Sheet,
    SheetColumn,
    call,
    call_about,
    unless_blank,
)
from costcast_templates.builder.charts import chart
from costcast_templates.templates.highway_cells import LettingCells
from costcast_templates.templates.highway_notes import CHECK, REFUSALS, Failures
from costcast_templates.templates.highway_pay_items import EXAMPLE_END
from costcast_templates.templates.highway_schedule import PERCENTILES, PricedSchedule

_BASIS = "All amounts are in the prices of the letting date."
_NO_UNIT = "Lines with no unit from the plans, whose quantities must be in the history's unit: "
_RANGE = [SheetColumn(head, "money") for head in ("Low (P10)", "Expected (P50)", "High (P90)")]
_WARNINGS_ROW, _TOTALS_ROW, _LINES_ROW, _CHART_ROW, _SECTIONS_ROW = 6, 9, 16, 29, 45
_MAIN_LINES, _SECTIONS = 10, 15


def summary_sheet(book: Book) -> Sheet:
    sheet = Sheet(book, "Estimate", _BASIS, [54, 15, 15, 15, 15, 11])
    sheet.page.set_portrait()
    sheet.page.fit_to_pages(1, 1)
    return sheet


def write_low_bids(
    schedule: PricedSchedule, letting: LettingCells, project_fault: str
) -> tuple[list[str], Failures]:
    """Gives their cells on the Workings sheet, by percentile, and the cells with any failure."""
    items, quantities, own_prices = schedule.ranges.values()
    contract, bids = (items, quantities, letting.day, *letting.known), []
    for level in PERCENTILES:
        bid = call("BIDTOTAL", *contract, f'"{level}"', own_prices)
        bid = f'IF({schedule.count}=0,"",{bid})'
        bids.append(schedule.workings.figure(f"Low bid, {level}", bid))
    working = call_about("EXPLAIN", "BIDTOTAL", *contract, None, own_prices)
    reason = f'IF(ISERROR({bids[1]}),INDEX({working},2,2),"")'
    figure = schedule.workings.figure
    reason = figure("Why there is none", reason, "left")
    # A line's failure starts with `Line 47: ` or `Line 47, "Milling": `.
    digits = f'MID({reason},6,FIND(":",SUBSTITUTE({reason},",",":"))-6)'
    line = figure("The line at fault", f'IF(LEFT({reason},5)="Line ",VALUE({digits}),"")')
    start = f'IF(MID({reason},6+LEN({line}),1)=",",FIND(""": ",{reason})+3,8+LEN({line}))'
    cause = figure("Its fault", f'IF({line}="",{reason},MID({reason},{start},999))', "left")
    return bids, Failures(project_fault, line, cause)


def _row_of(schedule: PricedSchedule, place: str) -> str:
    """A line as the user finds it: by its row on the Items sheet, and its item."""
    item = f"INDEX({schedule.cells('Item')},{place})"
    return f'"row "&({place}+ROW({schedule.heads}))&IF({item}="",""," ("&LEFT({item},60)&")")'


def _why_no_total(schedule: PricedSchedule, failures: Failures) -> str:
    """The first cause that holds, with the place where it can be fixed."""
    fault, (project, line, reason) = schedule.lines.fault, failures
    causes = {
        f'AND({project}<>"",ISERROR({schedule.total}))': f'"See the Project sheet. "&{project}'
    }
    for note, refusal in REFUSALS.items():
        found = f'IFERROR(MATCH("{note}",{schedule.cells("Note")},0),0)'
        place = schedule.workings.figure(f"First line noted: {note}", found)
        causes[f"{place}>0"] = f'"See Items, "&{_row_of(schedule, place)}&". {refusal}"'
    causes |= {
        f'{line}<>""': f'"See Items, "&{_row_of(schedule, line)}&". "&{reason}',
        f'{reason}<>""': f'"See Items. "&{reason}',
        f'{fault}<>""': fault,
        f"ISERROR({schedule.total})": '"Fix the errors on the Items and Lump sums sheets."',
    }
    why = '""'
    for test, words in reversed(causes.items()):
        why = f'IF({test},"No total. "&{words},{why})'
    return why


def _notes_to_check(schedule: PricedSchedule) -> str:
    """How many there are, and the one on the largest amount."""
    amounts = schedule.cells("Amount to check")
    found = f"IF(COUNT({amounts})=0,0,MATCH(MAX({amounts}),{amounts},0))"
    place = schedule.workings.figure("Largest line to check", found)
    note = f"MID(INDEX({schedule.cells('Note')},{place}),{len(CHECK) + 1},999)"
    return (
        f'IF({place}=0,"","Lines with a note to check on the Items sheet: "&COUNT({amounts})&'
        f'". The largest is "&{_row_of(schedule, place)}&": "&{note}&'
        f'IF(RIGHT({note})="."," ",". "))'
    )


def write_warnings(
    sheet: Sheet, schedule: PricedSchedule, failures: Failures, missing: str
) -> None:
    """Why there is no total, and then what may make it wrong."""
    why = _why_no_total(schedule, failures)
    items = schedule.cells("Item")
    examples = f'COUNTIF({items},"{EXAMPLE_END}")+COUNTIF({items},"Example:*")'
    unchecked = schedule.workings.figure("Lines with no unit", schedule.unchecked_units)
    doubts = [
        f'IF({examples}>0,"The Items sheet still has rows of the example. Clear them. ","")',
        f'IF({missing}="","","Most past contracts have "&{missing}&", and this one does not. ")',
        _notes_to_check(schedule),
        f'IF({unchecked}>0,"{_NO_UNIT}"&{unchecked}&".","")',
    ]
    for row, formula in enumerate((why, "&".join(doubts)), _WARNINGS_ROW):
        sheet.put_across(row, range(6), "", "warning wrap")
        sheet.formula(row, 0, formula, "warning wrap")
        sheet.page.set_row(row, 36 if row == _WARNINGS_ROW else 50)


def write_totals(sheet: Sheet, schedule: PricedSchedule, low_bids: list[str]) -> str:
    """Gives the estimate's cell."""
    row = _TOTALS_ROW
    sheet.heads(
        row, [SheetColumn("The whole contract", "left"), SheetColumn("Estimate", ""), *_RANGE]
    )
    sheet.put_total_row(row + 1, 5, "Engineer's estimate")
    sheet.put_total_row(row + 2, 5, "Low bid")
    for column in range(5):
        sheet.put(row + 3, column, None if column else "Low bid against the estimate", "row")
    total = sheet.formula(row + 1, 1, schedule.total, "total money")
    sheet.book.name(TOTAL_NAME, total)
    for column, bid in enumerate(low_bids, 2):
        bid = sheet.formula(row + 2, column, f"IF(ISERROR({total}),NA(),{bid})", "total money")
        sheet.formula(row + 3, column, unless_blank(f"{bid}/{total}-1", bid), "row change")
    notes = (
        "The estimate adds up the lines, each at its own price or else its expected one.",
        "The low bid is forecast as a whole, since a price can be much further above its usual "
        "level than below it.",
    )
    for place, note in enumerate(notes, row + 4):
        sheet.put(place, 0, note, "note")
    return total


def write_main_lines(sheet: Sheet, schedule: PricedSchedule, total: str) -> str:
    """Those with the widest ranges in money. Gives the first one's place in the schedule."""
    heads = [SheetColumn("The lines that matter most: the widest ranges", "left")]
    heads += [SheetColumn("Amount", ""), *_RANGE, SheetColumn("Share of estimate", "")]
    sheet.heads(_LINES_ROW, heads)
    workings, ranges = schedule.workings, schedule.cells("Range")
    rows = range(_LINES_ROW + 1, _LINES_ROW + 1 + _MAIN_LINES)
    places = []
    for rank, row in enumerate(rows, 1):
        found = f'IF(COUNT({ranges})<{rank},"",MATCH(LARGE({ranges},{rank}),{ranges},0))'
        places.append(place := workings.figure(f"Main line {rank}", found))
        sheet.formula(row, 0, unless_blank(line_label(schedule, place), place), "row left")
        amount = f"INDEX({schedule.cells('Amount')},{place})"
        amount = sheet.formula(row, 1, unless_blank(amount, place), "row money")
        for column, each in enumerate(_RANGE, 2):
            price = schedule.shown(each.heading, place)
            extended = f"INDEX({schedule.cells('Quantity')},{place})*{price}"
            sheet.formula(row, column, unless_blank(extended, place), "row money")
        sheet.formula(row, 5, unless_blank(f"{amount}/{total}", place), "row percent")
    sheet.put(rows.stop, 0, "The lines' ranges do not add up to the low bid's.", "note")
    drawn = chart(sheet, {"type": "bar"}, "Their ranges", rows, {2: TEAL, 3: NAVY, 4: AMBER})
    sheet.place(drawn, _CHART_ROW, 0, 900, 305)
    return places[0]


def line_label(schedule: PricedSchedule, place: str) -> str:
    """A line's item, with its description unless it was typed by that."""
    item, description = (f"INDEX({schedule.cells(f)},{place})" for f in ("Item", "Description"))
    is_told = f'OR({description}="",{description}={item})'
    return f'{item}&IF({is_told},""," "&{description})' if schedule.is_described else item


def write_sections(sheet: Sheet, schedule: PricedSchedule, total: str) -> None:
    """The last row takes in any further sections."""
    heads = [SheetColumn("Section", "left"), SheetColumn("Amount", "")]
    sheet.heads(_SECTIONS_ROW, [*heads, SheetColumn("Share", ""), SheetColumn("Lines", "")])
    sections, before = schedule.cells("Section"), "0"
    for number, row in enumerate(range(_SECTIONS_ROW + 1, _SECTIONS_ROW + 1 + _SECTIONS), 1):
        # A section goes by its heading's place, and the next starts at the first line not yet seen.
        found = f'IF({before}>=COUNT({sections}),"",SMALL({sections},{before}+1))'
        heading = schedule.workings.figure(f"Section {number}: heading", found)
        seen = f'IF({heading}="",{before},COUNTIF({sections},"<="&{heading}))'
        before = schedule.workings.figure(f"Section {number}: lines so far", seen)
        name = f'IF({heading}=0,"Lines under no heading",INDEX({schedule.cells("Item")},{heading}))'
        wanted = heading
        if number == _SECTIONS:
            name = f'IF({before}<COUNT({sections}),"All further sections",{name})'
            wanted = f'">="&{heading}'
        sheet.formula(row, 0, unless_blank(name, heading), "left")
        amount = f"SUMIF({sections},{wanted},{schedule.cells('Amount')})"
        amount = f"IF(ISERROR({total}),NA(),{amount})"
        amount = sheet.formula(row, 1, unless_blank(amount, heading), "money")
        sheet.formula(row, 2, unless_blank(f"{amount}/{total}", heading), "percent")
        sheet.formula(row, 3, unless_blank(f"COUNTIF({sections},{wanted})", heading), "quantity")
