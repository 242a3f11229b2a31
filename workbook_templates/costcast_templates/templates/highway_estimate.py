"""The highway estimate: a schedule of pay items with prices and ranges, and its low bid."""

from costcast.editions.edition import Edition
from costcast.editions.histories import Model
from costcast.names import plain
from costcast.unitprices.kind import UNIT_PRICES
from costcast.unitprices.published import PublishedUnitPrices
from costcast_templates.builder.book import (
    Book,
    Sheet,
    SheetColumn,
    Workings,
    call_about,
    unless_blank,
)
from costcast_templates.templates import attributes, highway_pay_items, highway_summary, subjects
from costcast_templates.templates.highway_cells import LettingCells
from costcast_templates.templates.highway_concept import highway_concept
from costcast_templates.templates.highway_lump_sums import LumpSumTable, lump_sums_sheet
from costcast_templates.templates.highway_schedule import PricedSchedule, items_sheet
from costcast_templates.templates.outcomes import table_row
from costcast_templates.xlsx.tokens import text_constant

_COMPARABLES = 10
_NO_DATE = "The letting date is blank. Enter the day on which the bids will be opened."
_COMPARED = [
    SheetColumn("Past contract", "left", 30),
    SheetColumn("Let on", "left", 14),
    SheetColumn("Quantity", "right", 14),
    SheetColumn("Low bidder's price", "cents", 20),
    SheetColumn("At the letting date", "cents", 20),
    SheetColumn("Similarity", "hundredths", 12),
]


def highway_estimate(edition: Edition, name: str | None) -> bytes:
    """Without a history of unit prices, it is the estimate of the lump sums alone."""
    fitted = edition.histories.fitted
    kinds = {m.dataset.kind for m in fitted if not name or m.dataset.name == plain(name)}
    if "lumpsums" in kinds and UNIT_PRICES.key not in kinds:
        return highway_concept(edition, name)
    (history,) = subjects.required_models(edition, UNIT_PRICES.key, name)
    assert isinstance(history, PublishedUnitPrices)
    return _priced_schedule(Book(edition), history)


def _priced_schedule(book: Book, history: PublishedUnitPrices) -> bytes:
    models = subjects.companion_models(book.edition, "lumpsums", history)
    singles = highway_pay_items.single_lump_sums(history, models)
    summary = highway_summary.summary_sheet(book)
    basis = "Enter the project here, and its schedule on Items."
    project = Sheet(book, "Project", basis, [36, 44, 40])
    letting, of_lump_sums = _write_project(project, summary, history, models)
    items = items_sheet(book, history)
    single_sheet = lump_sums_sheet(book) if singles else None
    basis = "The low bidders' prices on the past lines that are most like one of yours."
    comparables = Sheet(book, "Comparables", basis, [each.width for each in _COMPARED])
    schedule = PricedSchedule(items, Workings(book), history)
    lump_sums = (
        LumpSumTable(single_sheet, schedule, singles, of_lump_sums) if single_sheet else None
    )
    fault = _write_project_fault(project, schedule, letting, of_lump_sums, models)
    low_bids, failures = highway_summary.write_low_bids(schedule, letting, fault)
    schedule.write(letting, lump_sums.cells if lump_sums else None, low_bids[1], failures)
    total = highway_summary.write_totals(summary, schedule, low_bids)
    missing = lump_sums.missing if lump_sums else '""'
    highway_summary.write_warnings(summary, schedule, failures, missing)
    widest = highway_summary.write_main_lines(summary, schedule, total)
    highway_summary.write_sections(summary, schedule, total)
    _write_comparables(comparables, schedule, letting, widest)
    return book.finish()


def _write_project(
    sheet: Sheet, summary: Sheet, history: PublishedUnitPrices, models: list[Model]
) -> tuple[LettingCells, LettingCells]:
    """Gives the letting as the unit prices take it, and as the lump sums do."""
    title = sheet.labelled(4, "Project", None, "input text")
    day = sheet.labelled(
        5, "Letting date", subjects.example_day(sheet.book.edition, history), "input letting"
    )
    summary.formula(4, 0, unless_blank(title, title), "heading")
    summary.labelled_formula(5, "Letting date", unless_blank(day, day), "row letting")
    asked = attributes.asked_of_contract(models, [history], has_schedule=True)
    rows = attributes.write_down(sheet, 7, asked.attributes)
    for_prices, for_lump_sums = (
        LettingCells(day, attributes.known_down(sheet, rows[part]))
        for part in (asked.for_bids, asked.for_items)
    )
    return for_prices, for_lump_sums


def _write_project_fault(
    sheet: Sheet,
    schedule: PricedSchedule,
    letting: LettingCells,
    of_lump_sums: LettingCells,
    models: list[Model],
) -> str:
    """Gives its cell. The date and the attributes are tried on lines that are otherwise sound."""
    item = text_constant(f"{schedule.history.dataset.name}/Any item")
    day, known = letting
    trials = [call_about("EXPLAIN", "UNITPRICE", item, "1", day, *known, own_prices="1")]
    for model in models[:1]:
        lump_sum = text_constant(model.full_name), f"{subjects.typical_size(model):.0f}"
        trials.append(call_about("EXPLAIN", "LSPRICE", *lump_sum, day, *of_lump_sums.known))
    reason = '""'
    for trial in reversed(trials):
        # #N/A says that the edition lacks something, which no entry on this sheet can mend.
        reason = f'IF(INDEX({trial},1,2)="#VALUE!",INDEX({trial},2,2),{reason})'
    reason = f'SUBSTITUTE({reason},"letting_date:","Letting date:")'
    return sheet.formula(3, 0, f'IF(TRIM({day}&"")="","{_NO_DATE}",{reason})', "warning")


def _write_comparables(
    sheet: Sheet, schedule: PricedSchedule, letting: LettingCells, widest: str
) -> None:
    workings, heads = schedule.workings, f"ROW({schedule.heads})"
    first = unless_blank(f"{widest}+{heads}", widest)
    row = sheet.labelled_formula(4, "Row of the Items sheet", first, "input right")
    sheet.put(4, 2, " It starts at the line with the widest range. Type any other row.", "note")
    is_line = (
        f'IFERROR(AND({row}>{heads},INDEX({schedule.cells("Role")},{row}-{heads})="Line"),FALSE)'
    )
    place = workings.figure("Compared line", f'IF({is_line},{row}-{heads},"")')
    label = highway_summary.line_label(schedule, place)
    sheet.formula(6, 0, f'IF({place}="","That row has no priced line.",{label})', "heading")
    for column, heading in ((2, "Quantity"), (4, "Unit price")):
        style = _COMPARED[column].style
        sheet.formula(
            8, column, unless_blank(schedule.shown(heading, place), place), f"total {style}"
        )
    for column in (0, 1, 3, 5):
        sheet.put(8, column, None if column else "This estimate", "total")
    sheet.heads(7, _COMPARED)
    line = (f"INDEX({schedule.cells(field)},{place})" for field in ("Name", "Quantity"))
    table = call_about(
        "COMPARABLES", "UNITPRICE", *line, letting.day, *letting.known, **schedule.ranges
    )
    # This call stands on the sheet itself, so that an export warns of the past prices there.
    count = f'IF({place}="",0,IFERROR(ROWS({table})-1,0))'
    count = sheet.labelled_formula(5, "Past lines shown", count, "row quantity")
    rows = workings.table([each.heading for each in _COMPARED], _COMPARABLES)
    for number, source in enumerate(rows, 1):
        workings.array(
            range(source, source + 1), range(len(_COMPARED)), table_row(table, number, count)
        )
        for column, each in enumerate(_COMPARED):
            cell = f'IF({count}<{number},"",{workings.cell(source, column)})'
            sheet.formula(8 + number, column, cell, f"row {each.style}")
