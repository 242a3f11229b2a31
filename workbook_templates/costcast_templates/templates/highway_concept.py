"""A road project before it has quantities: its lump sums, their comparables, and its low bid."""

from costcast.editions.edition import Edition
from costcast.editions.histories import Model
from costcast_templates.builder.book import (
    AMBER,
    NAVY,
    ROWS_NAME,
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
from costcast_templates.builder.checks import block_tests, show_fault, unless_faulty
from costcast_templates.templates import attributes, subjects

_BASIS = "All amounts are in the prices of the letting date."
_ITEMS = [
    SheetColumn("Lump-sum item", "input text"),
    SheetColumn("Price (P50)", "row money"),
    SheetColumn("Low (P10)", "row money"),
    SheetColumn("High (P90)", "row money"),
    SheetColumn("% of cost", "row percent"),
    SheetColumn("In this project?", "input right"),
]
_PERCENTILES = (None, '"P10"', '"P90"')
_SPARE_ITEMS, _COMPARABLES = 4, 10


def highway_concept(edition: Edition, history: str | None) -> bytes:
    models = subjects.required_models(edition, "lumpsums", history)
    bids = subjects.companion_models(edition, "bids", models[0])
    book, asked = Book(edition), attributes.asked_of_contract(models, bids)
    sheet = Sheet(book, "Estimate", _BASIS, [36, 22, 15, 15, 11, 10, 3, 58])
    inputs = Sheet(book, "Project", _BASIS, [36, 44, 40])
    cost, day = _write_contract(sheet, models[0])
    known = attributes.write_down(inputs, 4, asked.attributes)
    inputs.page.freeze_panes(5, 0)
    project = (cost, day, *attributes.known_down(inputs, known[asked.for_items]))
    items = book.choices("Lump-sum items", [model.full_name for model in models])
    starting = models[: subjects.STARTING_ITEMS]
    rows = range(10, 10 + len(starting) + _SPARE_ITEMS)
    estimate = _write_items(sheet, rows, starting, project)
    sheet.offer(rows, 0, items)
    book.name(TOTAL_NAME, estimate)
    book.name(ROWS_NAME, sheet.cells(rows, 0))
    for model in bids:
        top, place = rows[-1] + 5, asked.contract_type
        typed = None if place is None else inputs.cell(known[place], 1)
        letting = (estimate, _write_type(sheet, top + 1, model, typed), day)
        own = attributes.known_down(inputs, known[asked.for_bids])
        _write_low_bid(sheet, top, model, letting, own)
    _write_comparables(book, models[0], items, project)
    return book.finish()


def _write_contract(sheet: Sheet, model: Model) -> tuple[str, str]:
    """Gives the cells of the cost before lump sums, and of the letting date."""
    size, day = subjects.typical_size(model), subjects.example_day(sheet.book.edition, model)
    sheet.put(4, 0, "Project", "row")
    sheet.put_across(4, range(1, 4), "", "input text")
    note = "Everything but the items that this history prices"
    cost = sheet.labelled(5, "Cost before lump sums", size, "input money", note)
    sheet.put(7, 0, "Enter what else is known on the Project sheet.", "note")
    sheet.page.freeze_panes(3, 0)
    return cost, sheet.labelled(6, "Letting date", day, "input letting")


def _usual_answer(model: Model, commonest: Model) -> str:
    """Whether a project is likely to have this item."""
    return "Yes" if 2 * model.report.rows_used >= commonest.report.rows_used else "No"


def _write_items(
    sheet: Sheet, rows: range, models: list[Model], project: tuple[str | None, ...]
) -> str:
    sheet.heads(rows[0] - 1, _ITEMS)
    cost = project[0]
    for place, row in enumerate(rows):
        name = models[place].full_name if place < len(models) else None
        item = sheet.put(row, 0, name, "input text", fixed=False)
        answer = _usual_answer(models[place], models[0]) if name else None
        wanted = sheet.put(row, 5, answer, "input right", fixed=False)
        for column, percentile in enumerate(_PERCENTILES, 1):
            price = call("LSPRICE", item, *project, percentile)
            price = f'IF(LEFT(TRIM({wanted}))="N","",{price})'
            sheet.formula(row, column, unless_blank(price, item), "row money")
        middle = sheet.cell(row, 1, fixed=False)
        sheet.formula(row, 4, unless_blank(f"{middle}/{cost}", middle), "row percent")
    sheet.offer(rows, 5, ["Yes", "No"])
    sheet.put(rows[-1] + 1, 0, "Lump sums", "row")
    prices = sheet.cells(rows, 1)
    fault = show_fault(sheet, prices, block_tests(sheet, rows, 1))
    lump_sums = sheet.formula(rows[-1] + 1, 1, unless_faulty(fault, f"SUM({prices})"), "row money")
    sheet.put(rows[-1] + 2, 0, "Estimate", "total")
    note = "Check each Yes and No: an item that few past projects had starts at No."
    sheet.put(rows[-1] + 3, 0, f"{note} Ranges do not add up.", "note")
    colours = {2: TEAL, 1: NAVY, 3: AMBER}
    drawn = chart(
        sheet, {"type": "bar"}, "Lump sums and their ranges", rows[: len(models)], colours
    )
    sheet.place(drawn, 4, 7, 420, 380)
    return sheet.formula(rows[-1] + 2, 1, f"{cost}+{lump_sums}", "total money")


def _write_type(sheet: Sheet, row: int, model: Model, typed: str | None) -> str:
    """`typed` is its cell on the Project sheet, if it has one."""
    if typed:
        cell = sheet.labelled_formula(row, "Contract type", unless_blank(typed, typed), "row right")
    else:
        cell = sheet.labelled(row, attributes.type_heading(model), None, "input text right")
        attributes.offer_types(sheet, range(row, row + 1), 1, model)
    return attributes.qualified_type(model, cell)


def _write_low_bid(
    sheet: Sheet, row: int, model: Model, letting: tuple[str, ...], known: attributes.Known
) -> None:
    heads = [SheetColumn(head, "money") for head in ("Expected (P50)", "Low (P10)", "High (P90)")]
    sheet.heads(row, [SheetColumn(f"The low bid, from {model.dataset.title}", "left"), *heads])
    sheet.put(row + 2, 0, "Low bid over estimate", "row")
    sheet.put(row + 3, 0, "Low bid", "total")
    for column, percentile in enumerate(_PERCENTILES, 1):
        ratio = call("BIDRATIO", *letting, *known, percentile)
        ratio = sheet.formula(row + 2, column, ratio, "row ratio")
        sheet.formula(row + 3, column, f"{ratio}*{letting[0]}", "total money")
    chance = call("BIDCHANCE", *letting, None, None, *known)
    sheet.labelled_formula(row + 4, "Chance of a bid within 10%", chance, "row chance")


def _write_comparables(
    book: Book, model: Model, items: str, project: tuple[str | None, ...]
) -> None:
    basis = "A past project's cost and price are as bid. The next column brings the price to date."
    sheet = Sheet(book, "Comparables", basis, [22, 34, 18, 16, 18, 12, 12])
    item = sheet.labelled(4, "Item", model.full_name, "input text")
    sheet.offer(range(4, 5), 1, items)
    table = call_about("COMPARABLES", "LSPRICE", item, *project)
    columns = [
        *(SheetColumn(head, "left") for head in ("Past project", "Let on")),
        *(SheetColumn(head, "money") for head in ("Its cost", "Its price", "At the letting date")),
        *(SheetColumn(head, "hundredths") for head in ("% of cost", "Similarity")),
    ]
    sheet.heads(6, columns)
    sheet.page.freeze_panes(7, 0)
    for place in range(_COMPARABLES):
        for column, each in enumerate(columns):
            cell = f"INDEX({table},{place + 2},{column + 1})"
            sheet.formula(7 + place, column, cell, f"row {each.style}")
