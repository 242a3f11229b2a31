"""A contract's award memo, on one page."""

from collections.abc import Sequence

from costcast.phrases import counted
from costcast.unitprices.review.letting import ContractReview
from costcast_templates.builder.book import SheetColumn
from costcast_templates.builder.report import Report, ReportSheet
from costcast_templates.review import statements
from costcast_templates.review.common import SUMMARY, SheetNames, on_letting, quantity_style

_WIDTHS = (7, 42, 16.5, 14, 14, 15)
# What fits the page. The sheet of bids has the rest.
_MOST_BIDS, _MOST_FLAGS, _MOST_BREAK_EVENS = 8, 10, 3
_CHOICES = (
    "☐ Award     ☐ Ask the bidder to explain     ☐ Check the quantities     ☐ Reject     ☐ Other"
)


def write_memo(book: Report, names: SheetNames, review: ContractReview, source: str) -> None:
    title = f"Award memo: {review.contract.name}"
    sheet = ReportSheet(book, names.memo, title, on_letting([review], source), _WIDTHS)
    sheet.page.set_portrait()
    sheet.page.fit_to_pages(1, 1)
    sheet.row = 3
    # The links stand beside the page, and are not printed.
    sheet.page.set_column(len(_WIDTHS), len(_WIDTHS), 20)
    sheet.link(0, len(_WIDTHS), "Summary", SUMMARY, "right")
    sheet.link(1, len(_WIDTHS), "Bids side by side", names.bids, "right")
    _write_bids(sheet, review)
    _write_flags(sheet, review)
    _write_break_evens(sheet, review)
    lacks = [] if book.source else ["No edition gave an expected range. The summary says why."]
    if remarks := review.remarks + lacks:
        sheet.add_heading("Remarks")
        sheet.add_text(" ".join(remarks))
    _write_decision(sheet)
    sheet.page.print_area(0, 0, sheet.row - 1, len(_WIDTHS) - 1)


def _table(sheet: ReportSheet, heads: dict[str, str], rows: Sequence[Sequence[object]]) -> None:
    sheet.add_heads([SheetColumn(*each) for each in heads.items()])
    for row in rows:
        sheet.add_row(row, [f"row {style}" for style in heads.values()])


def _write_bids(sheet: ReportSheet, review: ContractReview) -> None:
    contract, estimate = review.contract, review.contract.estimate
    sheet.add_heading("Bids")
    sheet.add_text(" ".join(statements.on_totals(review)))
    heads = {"Rank": "left", "Bidder": "left long", "Total": "cents", "vs. low bid": "change"}
    bases = contract.low_bid, estimate, review.expected.total and review.expected.total[1]
    heads |= {
        "vs. estimate" if estimate else "": "change",
        "vs. P50" if bases[2] else " ": "change",
    }
    rows: list[list[object]] = [
        [1 + (contract.totals < total).sum(), name, total, *(b and total / b - 1 for b in bases)]
        for name, total in zip(contract.bidders[:_MOST_BIDS], contract.totals, strict=False)
    ]
    rows[0][3] = None
    if estimate:
        rows.append([None, "Agency's estimate", estimate, None, None, None])
    _table(sheet, heads, rows)
    if (more := len(contract.bidders) - _MOST_BIDS) > 0:
        sheet.add_text(f"The sheet of bids has {counted(more, 'higher bid')} as well.", "note")


def _write_flags(sheet: ReportSheet, review: ContractReview) -> None:
    contract, shown = review.contract, review.flags[:_MOST_FLAGS]
    sheet.add_heading("The low bidder's prices")
    sheet.add_text(" ".join(statements.on_flags(review)))
    if not shown:
        return
    sources = {flag.source for flag in shown}
    reference = sources.pop() if len(sources) == 1 else "Reference"
    heads = {"Line": "left", "Item": "left long", "Flag": "left", "Bid price": "price"}
    heads |= {reference: "cents", "At stake": "money"}
    rows = [
        [contract.numbers[n], contract.labels[n], kind.value, price, usual, at_stake]
        for n, kind, price, usual, _, _, at_stake in shown
    ]
    _table(sheet, heads, rows)
    if more := len(review.flags) - len(shown):
        sheet.add_text(f"The sheet of bids has {counted(more, 'smaller flag')} as well.", "note")


def _write_break_evens(sheet: ReportSheet, review: ContractReview) -> None:
    contract = review.contract
    sheet.add_heading("If quantities change")
    sheet.add_text(" ".join(statements.on_quantities(review)))
    # The flagged lines that the text counts are listed, even where others come before them.
    shown = {*review.break_evens[:_MOST_BREAK_EVENS], *review.decisive[:_MOST_BREAK_EVENS]}
    if not shown:
        return
    heads = {"Line": "left", "Item (unit)": "left long", "Quantity": "", "Break-even": "change"}
    heads |= {"At quantity": "", "Ties with rank": "quantity"}
    sheet.add_heads([SheetColumn(*each) for each in heads.items()])
    for line, change, rival in (each for each in review.break_evens if each in shown):
        quantity = contract.quantities[line]
        item = f"{contract.labels[line]} ({contract.lines[line].unit})"
        then = round(quantity * (1 + change), 0 if quantity >= 100 else 2)
        styles = heads | {"Quantity": quantity_style(quantity), "At quantity": quantity_style(then)}
        values = [contract.numbers[line], item, quantity, change, then, rival + 1]
        sheet.add_row(values, [f"row {style}" for style in styles.values()])


def _write_decision(sheet: ReportSheet) -> None:
    sheet.add_heading("Decision, for the agency to fill in")
    sheet.add_text(_CHOICES)
    for label, height in (("Reasons", 48), ("Name, signature and date", 30)):
        sheet.put_across(sheet.row, range(len(_WIDTHS)), f"{label}: ", "input wrap")
        sheet.page.set_row(sheet.row, height)
        sheet.row += 1
    sheet.add_text(statements.DEFINITIONS, "note")
