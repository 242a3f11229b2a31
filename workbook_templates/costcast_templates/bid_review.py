"""The bid review: a letting programme's expected low bids, and the actual ones against them."""

from collections.abc import Sequence
from datetime import timedelta

from costcast.workspace.editions import Edition
from costcast.workspace.models import Model, contract_types
from costcast_templates import projects
from costcast_templates.book import AMBER, LIST_ROWS, NAVY, Book, Column, Sheet
from costcast_templates.terms import Term, choose, function, numbers_in, unless_blank

_BASIS = "Each contract is in the prices of its letting date."
_COLUMNS = [
    Column("Contract", "input text"),
    Column("Contract type", "input text"),
    Column("Letting date", "input date"),
    Column("Estimate", "input money"),
    Column("Budget", "input money"),
    Column("Ratio, low (P10)", "row ratio"),
    Column("Ratio, expected", "row ratio"),
    Column("Ratio, high (P90)", "row ratio"),
    Column("Expected low bid", "row money"),
    Column("Chance within 10%", "row chance"),
    Column("Chance under budget", "row chance"),
    Column("Actual low bid", "input money"),
    Column("Actual ratio", "row ratio"),
    Column("Against the range", "row right"),
]
_ROWS, _EXAMPLES, _CHARTED = range(5, 5 + LIST_ROWS), 3, 12


def bid_review(edition: Edition, history: str | None) -> bytes:
    (model,) = projects.required(edition, "bids", history)
    book = Book(edition)
    sheet = Sheet(book, "Lettings", _BASIS, [26, 26, 13, 13, 13, 10, 10, 10, 13, 11, 11, 13, 9, 11])
    sheet.list_heads(_ROWS, _COLUMNS)
    sheet.page.set_row(_ROWS[0] - 1, 42)
    sheet.put(_ROWS[0] - 1, 1, projects.offer_types(sheet, _ROWS, 1, model), "head left")
    for place, row in enumerate(_ROWS):
        example = _example(edition, model, place) if place < _EXAMPLES else [None] * 5
        _write_letting(sheet, row, model, example)
    sheet.list_totals(_ROWS, _COLUMNS, (3, 4, 8, 11))
    book.name("Costcast_Total", sheet.cell(_ROWS[0] - 2, 8))
    _write_review(Sheet(book, "Review", _BASIS, [40, 14, 14, 14, 14, 14]), sheet)
    return book.finish()


def _example(edition: Edition, model: Model, place: int) -> list[object]:
    day = projects.example_day(edition, model) + timedelta(weeks=6 * place)
    estimate, types = projects.typical_size(model) * (place + 1), contract_types(model)
    kind = types[place % len(types)] if types else None
    return [f"Example {place + 1}", kind, day, estimate, round(1.05 * estimate)]


def _write_letting(sheet: Sheet, row: int, model: Model, inputs: Sequence[object]) -> None:
    def put(column: int, content: object) -> Term:
        return sheet.put(row, column, content, _COLUMNS[column].style, fixed=False)

    _, kind, day, estimate, budget = (put(column, value) for column, value in enumerate(inputs))
    letting, call = (estimate, projects.qualified_type(model, kind), day), sheet.book.call
    low, middle, high = (
        put(column, unless_blank(estimate, call("BIDRATIO", *letting, None, None, percentile)))
        for column, percentile in enumerate(["P10", None, "P90"], 5)
    )
    put(8, unless_blank(estimate, estimate * middle))
    put(9, unless_blank(estimate, call("BIDCHANCE", *letting)))
    put(10, unless_blank(budget, call("BIDCHANCE", *letting, budget)))
    actual = put(11, None)
    ratio = put(12, unless_blank(actual, actual / estimate))
    verdict = choose(ratio.exceeds(high), "Above", choose(low.exceeds(ratio), "Below", "Inside"))
    put(13, unless_blank(actual, verdict))


def _write_review(sheet: Sheet, lettings: Sheet) -> None:
    ratios, verdicts = lettings.cells(_ROWS, 12), lettings.cells(_ROWS, 13)
    sheet.heads(4, [Column("Bids opened so far", "left"), Column("Contracts", "right")])
    opened = function("COUNT", len(numbers_in(ratios)), ratios)
    projects.labelled(sheet, 5, "Opened", opened, "row right")
    within = function("COUNTIFS", 0, ratios, Term('">="&0.9', ""), ratios, Term('"<="&1.1', ""))
    projects.labelled(sheet, 6, "Within 10% of the estimate", within, "row right")
    shares = {"Below": "1 in 10", "Inside": "8 in 10", "Above": "1 in 10"}
    for row, (verdict, share) in enumerate(shares.items(), 7):
        count = function("COUNTIF", 0, verdicts, verdict)
        projects.labelled(sheet, row, f"{verdict} the range", count, "row right", f"Expect {share}")
    chart = lettings.chart({"type": "column"}, f"Low bids of the first {_CHARTED} contracts")
    for column, colour in ((3, "#B8C2CE"), (8, NAVY), (11, AMBER)):
        lettings.plot(chart, _COLUMNS[column].heading, colour, _ROWS[:_CHARTED], 0, column)
    sheet.place(chart, 11, 0, 780, 340)
