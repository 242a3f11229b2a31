"""The highway estimate: a project's lump sums with ranges and comparables, and its low bid."""

from costcast.projects.attributes import Attribute
from costcast.workspace.editions import Edition
from costcast.workspace.models import Model
from costcast_templates import projects
from costcast_templates.book import AMBER, NAVY, TEAL, Book, Column, Sheet
from costcast_templates.terms import Term, choose, pick, total, unless_blank

_BASIS = "All amounts are in the prices of the letting date."
_ITEMS = [
    Column("Lump-sum item", "input text"),
    Column("Price (P50)", "row money"),
    Column("Low (P10)", "row money"),
    Column("High (P90)", "row money"),
    Column("% of cost", "row percent"),
    Column("In this project?", "input right"),
]
_FILLED_ITEMS, _SPARE_ITEMS, _COMPARABLES = 12, 4, 10


def highway_estimate(edition: Edition, history: str | None) -> bytes:
    models = sorted(projects.required(edition, "lumpsums", history), key=_rarity)
    book = Book(edition)
    sheet = Sheet(book, "Estimate", _BASIS, [36, 22, 15, 15, 11, 10, 3, 58])
    inputs = Sheet(book, "Project", _BASIS, [36, 44, 40])
    sheet.put(4, 0, "Project", "row")
    sheet.page.merge_range(4, 1, 4, 3, "", book.format("input text"))
    size, day = projects.typical_size(models[0]), projects.example_day(edition, models[0])
    note = "Everything but the items that this history prices"
    cost = projects.labelled(sheet, 5, "Cost before lump sums", size, "input money", note)
    letting = projects.labelled(sheet, 6, "Letting date", day, "input date")
    sheet.put(7, 0, "Enter what else is known on the Project sheet: the lump sums use it.", "note")
    sheet.page.freeze_panes(3, 0)
    known = projects.write_attributes(inputs, 4, _shared_attributes(models))
    inputs.page.freeze_panes(5, 0)
    project = (cost, letting, known.names, known.values)
    items = book.choices("Lump-sum items", [model.full_name for model in models])
    rows = range(10, 10 + min(len(models), _FILLED_ITEMS) + _SPARE_ITEMS)
    estimate = _write_items(sheet, rows, models[:_FILLED_ITEMS], project)
    sheet.offer(rows, 0, items)
    book.name("Costcast_Total", estimate)
    if bids := projects.fitted(edition, "bids", models[0].dataset.name):
        _write_low_bid(sheet, rows[-1] + 5, bids[0], estimate, letting)
    _write_comparables(book, models[0], items, project)
    return book.finish()


def _rarity(model: Model) -> int:
    return -model.report.rows_used


def _shared_attributes(models: list[Model]) -> list[Attribute]:
    names = set.intersection(*({a.name for a in m.predictor.attributes} for m in models))
    return [each for each in models[0].predictor.attributes if each.name in names]


def _usual_answer(model: Model, commonest: Model) -> str:
    """Whether a project is likely to have this item."""
    return "Yes" if 2 * model.report.rows_used >= commonest.report.rows_used else "No"


def _write_items(
    sheet: Sheet, rows: range, models: list[Model], project: tuple[Term | None, ...]
) -> Term:
    sheet.heads(rows[0] - 1, _ITEMS)
    cost = Term.of(project[0])
    for place, row in enumerate(rows):
        name = models[place].full_name if place < len(models) else None
        item = sheet.put(row, 0, name, "input text", fixed=False)
        answer = _usual_answer(models[place], models[0]) if name else None
        wanted = sheet.put(row, 5, answer, "input right", fixed=False)
        is_left_out = Term(f'{wanted.text}="No"', answer == "No")
        for column, percentile in enumerate([None, "P10", "P90"], 1):
            price = choose(is_left_out, "", sheet.book.call("LSPRICE", item, *project, percentile))
            sheet.put(row, column, unless_blank(item, price), "row money")
        middle = sheet.cell(row, 1, fixed=False)
        sheet.put(row, 4, unless_blank(middle, middle / cost), "row percent")
    sheet.offer(rows, 5, ["Yes", "No"])
    sheet.put(rows[-1] + 1, 0, "Lump sums", "row")
    lump_sums = sheet.put(rows[-1] + 1, 1, total(sheet.cells(rows, 1)), "row money")
    sheet.put(rows[-1] + 2, 0, "Estimate", "total")
    note = "Check each Yes and No: an item that few past projects had starts at No."
    sheet.put(rows[-1] + 3, 0, f"{note} Ranges do not add up.", "note")
    chart = sheet.chart({"type": "bar"}, "Lump sums and their ranges")
    for column, colour in ((2, TEAL), (1, NAVY), (3, AMBER)):
        sheet.plot(chart, _ITEMS[column].heading, colour, rows[: len(models)], 0, column)
    sheet.place(chart, 4, 7, 420, 380)
    return sheet.put(rows[-1] + 2, 1, cost + lump_sums, "total money")


def _write_low_bid(sheet: Sheet, row: int, model: Model, estimate: Term, letting: Term) -> None:
    heads = ["Expected (P50)", "Low (P10)", "High (P90)"]
    sheet.heads(row, [Column("The low bid", "left"), *(Column(head, "money") for head in heads)])
    label = projects.offer_types(sheet, range(row + 1, row + 2), 1, model)
    typed = projects.labelled(sheet, row + 1, label, None, "input text right")
    kind = projects.qualified_type(model, typed)
    sheet.put(row + 2, 0, "Low bid over estimate", "row")
    sheet.put(row + 3, 0, "Low bid", "total")
    for column, percentile in enumerate([None, "P10", "P90"], 1):
        ratio = sheet.book.call("BIDRATIO", estimate, kind, letting, None, None, percentile)
        ratio = sheet.put(row + 2, column, ratio, "row ratio")
        sheet.put(row + 3, column, ratio * estimate, "total money")
    chance = sheet.book.call("BIDCHANCE", estimate, kind, letting)
    projects.labelled(sheet, row + 4, "Chance of a bid within 10%", chance, "row chance")


def _write_comparables(
    book: Book, model: Model, items: str, project: tuple[Term | None, ...]
) -> None:
    basis = "A past project's cost and price are as bid. The next column brings the price to date."
    sheet = Sheet(book, "Comparables", basis, [22, 34, 18, 16, 18, 12, 12])
    item = projects.labelled(sheet, 4, "Item", model.full_name, "input text")
    sheet.offer(range(4, 5), 1, items)
    table = book.call("COMPARABLES", "LSPRICE", item, *project)
    columns = [
        *(Column(head, "left") for head in ("Past project", "Let on")),
        *(Column(head, "money") for head in ("Its cost", "Its price", "At the letting date")),
        *(Column(head, "hundredths") for head in ("% of cost", "Similarity")),
    ]
    sheet.heads(6, columns)
    sheet.page.freeze_panes(7, 0)
    for place in range(_COMPARABLES):
        for column, (_, style) in enumerate(columns):
            sheet.put(7 + place, column, pick(table, place + 2, column + 1), f"row {style}")
