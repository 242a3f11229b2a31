"""The summary of a letting and its flagged prices, then two sheets for each contract."""

from costcast.phrases import counted
from costcast.unitprices.review.flags import FlagKind
from costcast.unitprices.review.letting import ContractReview, LettingReview
from costcast_templates.builder.book import SheetColumn
from costcast_templates.builder.report import Report, ReportSheet
from costcast_templates.review import statements
from costcast_templates.review.bids import write_bids
from costcast_templates.review.common import (
    FLAGS,
    SUMMARY,
    SheetNames,
    on_letting,
    quantity_style,
    whole,
)
from costcast_templates.review.memo import write_memo

_Ranked = list[tuple[ContractReview, SheetNames]]
_CONTRACTS = [
    SheetColumn("Contract", "left long", 16),
    SheetColumn("Low bidder", "left long", 35),
    SheetColumn("Bids", "quantity", 6),
    SheetColumn("Low bid", "money", 12.5),
    SheetColumn("Estimate", "money", 12.5),
    SheetColumn("Low bid\nvs.\nestimate", "change", 9.5),
    SheetColumn("Expected\nP10", "money", 12.5),
    SheetColumn("Expected\nP90", "money", 12.5),
    SheetColumn("Second\nbid vs.\nlow", "change", 9),
    SheetColumn("Flags", "quantity", 7),
    SheetColumn("At stake: penny and low", "money", 10.5),
    SheetColumn("At stake: high", "money", 10.5),
    SheetColumn("At stake:\nfront-\nloaded", "money", 10.5),
    SheetColumn("Nearest break-even", "change", 9),
    SheetColumn("Points to check", "left long indented", 27),
]
_MARKED = ("Flags", "Points to check")
_FLAGS = [
    SheetColumn("Contract", "left long", 16),
    SheetColumn("Line", "left", 6),
    SheetColumn("Item", "left long", 50),
    SheetColumn("Unit", "left indented", 8),
    SheetColumn("Quantity", "", 11),
    SheetColumn("Flag", "left indented", 15),
    SheetColumn("Bid price", "price", 13),
    SheetColumn("Reference price", "cents", 13),
    SheetColumn("Reference", "left indented", 13),
    SheetColumn("Other bids at a penny", "quantity", 10),
    SheetColumn("Median of the rest", "cents", 13),
    SheetColumn("At stake", "money", 12),
    SheetColumn("Share of bid", "percent", 8),
    SheetColumn("Break-even", "change", 9),
]


def review_workbook(letting: LettingReview) -> bytes:
    book = Report(letting.basis.edition)
    book.sheet_name(SUMMARY)
    book.sheet_name(FLAGS)
    names = [
        SheetNames(
            book.sheet_name(each.contract.name), book.sheet_name(each.contract.name, " bids")
        )
        for each in letting.reviews
    ]
    pairs = zip(letting.reviews, names, strict=True)
    ranked = sorted(pairs, key=lambda pair: pair[0].urgency, reverse=True)
    _write_summary(book, letting, ranked)
    _write_flags(book, letting, ranked)
    for review, own in zip(letting.reviews, names, strict=True):
        write_memo(book, own, review, letting.source)
        write_bids(book, own, review, letting.source)
    return book.finish()


def overview(letting: LettingReview) -> list[str]:
    """The review in a few sentences, with the edition and every contract that was not reviewed."""
    reviews = letting.reviews
    said = (
        f"Reviewed {counted(len(reviews), 'contract')}, with low bids of "
        f"{whole(sum(each.contract.low_bid for each in reviews))} in all. Flagged "
        f"{sum(len(each.flags) for each in reviews):,} of their "
        f"{counted(sum(len(each.contract.lines) for each in reviews), 'line')}, in "
        f"{counted(sum(bool(each.flags) for each in reviews), 'contract')}."
    )
    unread = [f"NOT REVIEWED: {name}. {reason}" for name, reason in letting.unread]
    return [" ".join([said, *statements.first_to_read(reviews)]), letting.basis.statement, *unread]


def _sheet(
    book: Report, name: str, title: str, letting: LettingReview, columns: list[SheetColumn]
) -> ReportSheet:
    basis = on_letting(letting.reviews, letting.source)
    return ReportSheet(book, name, title, basis, [column.width for column in columns])


def _write_summary(book: Report, letting: LettingReview, ranked: _Ranked) -> None:
    sheet = _sheet(book, SUMMARY, "Bid review", letting, _CONTRACTS)
    sheet.row = 3
    for place, text in enumerate(overview(letting)):
        sheet.add_text(text, "warning" * (place > 1 or (place == 1 and not letting.basis.edition)))
    top = sheet.row
    sheet.add_heads(_CONTRACTS, has_filter=True)
    for review, own in ranked:
        values = _summed_up(review)
        styles = [
            f"row {column.style} {'flagged' * bool(value and column.heading in _MARKED)}"
            for column, value in zip(_CONTRACTS, values, strict=True)
        ]
        sheet.add_row(values, styles)
        sheet.link(sheet.row - 1, 0, review.contract.name, own.memo, "row long")
    _finish_table(sheet, top)
    sheet.row += 1
    sheet.add_heading("Notes")
    for text in [*letting.notes, *statements.RULES, statements.DEFINITIONS]:
        sheet.add_text(text, "note")


def _summed_up(review: ContractReview) -> list[object]:
    contract, total = review.contract, review.expected.total
    low, estimate, bids = contract.low_bid, contract.estimate, len(contract.bidders)
    groups = ((FlagKind.PENNY, FlagKind.LOW), (FlagKind.HIGH,), (FlagKind.FRONT_LOADED,))
    return [
        *(contract.name, contract.bidders[0], bids, low, estimate, estimate and low / estimate - 1),
        *(total[::2] if total else (None, None)),
        contract.totals[1] / low - 1 if bids > 1 else None,
        len(review.flags) or None,
        *(review.flagged(*kinds)[1] or None for kinds in groups),
        review.break_evens[0].change if review.break_evens else None,
        statements.points(review) or None,
    ]


def _write_flags(book: Report, letting: LettingReview, ranked: _Ranked) -> None:
    sheet = _sheet(book, FLAGS, "Flagged prices in the low bids", letting, _FLAGS)
    sheet.row = 3
    if not any(review.flags for review in letting.reviews):
        sheet.add_text("No price is flagged.")
        return
    sheet.add_heads(_FLAGS, has_filter=True)
    for review, own in ranked:
        contract, changes = review.contract, {b.line: b.change for b in review.break_evens}
        for n, kind, price, reference, source, others, at_stake in review.flags:
            line = contract.lines[n]
            named = contract.name, contract.numbers[n], contract.labels[n], line.unit, line.quantity
            prices = price, reference, source, int(contract.is_penny[n, 1:].sum()) or None, others
            stakes = at_stake, at_stake / contract.low_bid, changes.get(n)
            styles = [f"row {each.style or quantity_style(line.quantity)}" for each in _FLAGS]
            sheet.add_row([*named, kind.value, *prices, *stakes], styles)
            sheet.link(sheet.row - 1, 0, contract.name, own.bids, "row long")
    _finish_table(sheet, 3)


def _finish_table(sheet: ReportSheet, top: int) -> None:
    sheet.page.autofilter(top, 0, sheet.row - 1, len(sheet.widths) - 1)
    sheet.page.repeat_rows(top)
    # A long list of contracts that were not reviewed would fill a frozen window.
    if top < 8:
        sheet.page.freeze_panes(top + 1, 0)
