"""A contract's bids side by side, with a column in which to try changes of quantity."""

import numpy as np

from costcast.arrays import Floats
from costcast.unitprices.review.letting import ContractReview
from costcast_templates.builder.book import SheetColumn
from costcast_templates.builder.report import Report, ReportSheet
from costcast_templates.review.common import SUMMARY, SheetNames, on_letting, quantity_style

_SCHEDULE = [
    SheetColumn("Line", "left", 6),
    SheetColumn("Item", "left long", 42),
    SheetColumn("Unit", "left indented", 7.5),
    SheetColumn("Quantity", "", 10),
    SheetColumn("Try a change", "input change", 8.5),
    SheetColumn("Break-even", "change", 8.5),
    SheetColumn("Flag", "left indented", 14),
    SheetColumn("At stake", "money", 10.5),
    SheetColumn("Low bid's amount", "money", 13),
]
_QUANTITY, _TRIED, _FLAG = 3, 4, 6
_PRICE_WIDTH = 14.5
# A page takes this many columns of prices, and stays legible. Any more go on further pages.
_PRICES_ON_A_PAGE, _SMALLEST_SCALE = 7, 56
_TOTAL_ROWS = 3


def write_bids(book: Report, names: SheetNames, review: ContractReview, source: str) -> None:
    contract, views = review.contract, _views(review)
    heads = [*views, *(f"{rank}. {name}" for rank, name in enumerate(contract.bidders, 1))]
    width = max(_PRICE_WIDTH, len(f"{contract.totals[-1]:,.2f}") + 1)
    columns = _SCHEDULE + [SheetColumn(each, "price", width) for each in heads]
    basis = (
        on_letting([review], source) + " Type a percentage under Try a change to test a quantity."
    )
    title, widths = f"Unit prices: {contract.name}", [column.width for column in columns]
    sheet = ReportSheet(book, names.bids, title, basis, widths)
    sheet.link(2, _FLAG, "Summary", SUMMARY, "right")
    sheet.link(2, _FLAG + 1, "Memo", names.memo, "right")
    sheet.row = 3
    sheet.add_heads(columns)
    lines = range(sheet.row + _TOTAL_ROWS, sheet.row + _TOTAL_ROWS + len(contract.lines))
    _write_totals(sheet, review, [total for _, total in views.values()], lines)
    prices = np.column_stack([*(each for each, _ in views.values()), contract.prices])
    _write_lines(sheet, review, columns, prices.tolist())
    rule = {"validate": "decimal", "criteria": ">=", "value": -1}
    rule |= {"error_message": "Type a change of -100% or more, such as 20%."}
    sheet.page.data_validation(lines[0], _TRIED, lines[-1], _TRIED, rule)
    sheet.page.freeze_panes(lines[0], 2)
    sheet.page.repeat_rows(3)
    if len(heads) > _PRICES_ON_A_PAGE:
        sheet.page.repeat_columns(0, _QUANTITY)
        sheet.page.set_print_scale(_SMALLEST_SCALE)


def _views(review: ContractReview) -> dict[str, tuple[Floats, float | None]]:
    """By heading, the prices and total of the estimate and the expected range, where they exist."""
    contract, (prices, total, _) = review.contract, review.expected
    views = {"Agency's estimate": (contract.estimated_prices, contract.estimate)}
    for place, level in enumerate(("P10", "P50", "P90")):
        views[f"Expected {level}"] = prices[:, place].round(2), total[place] if total else None
    if np.isfinite(contract.estimated_prices).all():
        del views["Expected P50"]  # It is no line's reference price, and the page is full.
    return {name: view for name, view in views.items() if view[1] or np.isfinite(view[0]).any()}


def _write_totals(
    sheet: ReportSheet, review: ContractReview, others: list[float | None], lines: range
) -> None:
    """The formulas carry their values, for programs that do not calculate."""
    totals, top = review.contract.totals, sheet.row
    labels = ("Total", "Total with the changes tried", "Rank with the changes tried")
    for label in labels:
        values = [None] * len(sheet.widths)
        sheet.add_row([None, label, *values[2:]], ["total"] * len(values))
    for column, total in enumerate(others, len(_SCHEDULE)):
        sheet.put(top, column, total, "total money")
    bidders = range(len(sheet.widths) - len(totals), len(sheet.widths))
    changes = f"{sheet.cells(lines, _QUANTITY)},{sheet.cells(lines, _TRIED)}"
    for column, total in zip(bidders, totals.tolist(), strict=True):
        own = sheet.put(top, column, total, "total cents")
        tried = f"=ROUND({own}+SUMPRODUCT({changes},{sheet.cells(lines, column)}),2)"
        rank = f"=RANK({sheet.cell(top + 1, column)},{sheet.across(top + 1, bidders)},1)"
        place = 1 + int((totals < total).sum())
        for row, formula, style, value in ((1, tried, "cents", total), (2, rank, "right", place)):
            looks = sheet.book.format(f"total {style}")
            local = formula.replace(f"'{sheet.name}'!", "")
            sheet.page.write_formula(top + row, column, local, looks, value)


def _write_lines(
    sheet: ReportSheet,
    review: ContractReview,
    columns: list[SheetColumn],
    prices: list[list[float]],
) -> None:
    contract = review.contract
    flags = {flag.line: flag for flag in review.flags}
    changes = {each.line: each.change for each in review.break_evens}
    low_bidder = len(columns) - len(contract.bidders)
    for place, line in enumerate(contract.lines):
        flag = flags.get(place)
        styles = [f"row {column.style}" for column in columns]
        styles[_QUANTITY] += quantity_style(line.quantity)
        for column in (_FLAG, _FLAG + 1, low_bidder) if flag else ():
            styles[column] += " flagged"
        named = contract.numbers[place], contract.labels[place], line.unit, line.quantity
        found = (flag.kind.value, flag.at_stake) if flag else (None, None)
        amount = round(line.quantity * contract.prices[place, 0], 2)
        sheet.add_row([*named, None, changes.get(place), *found, amount, *prices[place]], styles)
