"""The highway estimate's lump sums. Each prices a line of the schedule, and counts only there."""

from collections.abc import Sequence

from costcast_templates.builder.book import Book, Sheet, SheetColumn, call
from costcast_templates.templates.highway_cells import LettingCells, LumpSumCells
from costcast_templates.templates.highway_pay_items import USUAL, LumpSum
from costcast_templates.templates.highway_schedule import PERCENTILES, PricedSchedule

_BASIS = "A lump sum counts only as a line of the Items sheet, which takes its price from here."
_COLUMNS = [
    SheetColumn("Lump sum", "row left", 34),
    SheetColumn("Past contracts with it", "row chance", 14),
    SheetColumn("Another cap", "input money", 13),
    SheetColumn("Low (P10)", "row money", 15),
    SheetColumn("Expected (P50)", "row money", 15),
    SheetColumn("High (P90)", "row money", 15),
    SheetColumn("In the estimate", "row money", 17),
    SheetColumn("Priced from", "row left indented", 48),
]
_FIELDS = ("Lump sum's code", "Line", "Quantity", *PERCENTILES, "Usual, but missing", "Model")
_FIRST_ROW = 7


def lump_sums_sheet(book: Book) -> Sheet:
    return Sheet(book, "Lump sums", _BASIS, [each.width for each in _COLUMNS])


class LumpSumTable:
    """`missing` is a formula for the first that most contracts have and the schedule lacks."""

    def __init__(
        self,
        sheet: Sheet,
        schedule: PricedSchedule,
        lump_sums: Sequence[LumpSum],
        letting: LettingCells,
    ) -> None:
        self._sheet, self._schedule, self._letting = sheet, schedule, letting
        workings, modelled = schedule.workings, sum(bool(each.model) for each in lump_sums)
        label = "Cost before lump sums" if modelled else "Cost of the schedule"
        before = f"SUM({schedule.cells('Before lump sums')})"
        self._cost = workings.figure(label, before)
        if modelled:
            sheet.labelled_formula(4, label, self._cost, "row money")
        sheet.heads(_FIRST_ROW - 1, _COLUMNS)
        rows = workings.table(_FIELDS, len(lump_sums))
        for number, (row, lump_sum) in enumerate(zip(rows, lump_sums, strict=True), 1):
            self._write(number, row, lump_sum)
        note = "A cap in a line's name, as in Mobilization, Max$59,700, need not be typed here."
        sheet.put(_FIRST_ROW + len(rows) + 1, 0, note, "note")
        codes, _, quantities, *prices, missing, _ = (
            workings.cells(rows, column) for column in range(len(_FIELDS))
        )
        self.cells = LumpSumCells(codes, quantities, prices, modelled)
        names = sheet.cells(range(_FIRST_ROW, _FIRST_ROW + len(rows)), 0)
        self.missing = f'IFERROR(INDEX({names},MATCH(1,{missing},0)),"")'

    def _write(self, number: int, row: int, lump_sum: LumpSum) -> None:
        sheet, schedule, shown = self._sheet, self._schedule, _FIRST_ROW + number - 1
        workings, places = schedule.workings, schedule.cells("Lump sum")
        workings.put(row, 0, lump_sum.code, "text")
        line = workings.formula(row, 1, f"IFERROR(MATCH({number},{places},0),0)")
        workings.formula(row, 2, f"SUMIF({places},{number},{schedule.cells('Quantity')})")
        workings.formula(row, 6, f"IF({line}=0,{int(lump_sum.share >= USUAL)},0)")
        model = workings.put(row, 7, lump_sum.model and lump_sum.model.full_name, "text")
        item = _with_printed_cap(model, f"INDEX({schedule.cells('Item')},{line})", line)
        sheet.put(shown, 0, lump_sum.label, "row left")
        sheet.put(shown, 1, lump_sum.share or None, "row chance")
        cap = sheet.put(shown, 2, None, "input money")
        for column, percentile in enumerate(PERCENTILES, 3):
            price, is_unpriced = f"INDEX({schedule.cells(percentile)},{line})", f"{line}=0"
            if lump_sum.model:
                price = self._modelled(item, percentile)
                is_unpriced = f"{self._cost}=0"
            # A cap that is text, or a percentage, must not pass as no cap or as the price.
            most = f'IF({cap}="",1E+15,IF(N({cap})>1,{cap},NA()))'
            price = workings.formula(row, column, f'IF({is_unpriced},"",MIN({price},{most}))')
            sheet.formula(shown, column, price, "row money")
        amount = f"SUMIF({places},{number},{schedule.cells('Amount')})"
        sheet.formula(shown, 6, f'IF({line}=0,"Not in Items",{amount})', "row money")
        source = lump_sum.model or schedule.history
        sheet.put(shown, 7, f"The {source.kind.noun} of {source.dataset.name}", "row left indented")

    def _modelled(self, item: str, percentile: str) -> str:
        schedule = {name: self._schedule.ranges[name] for name in ("items", "quantities")}
        day, known = self._letting
        return call("LSPRICE", item, self._cost, day, *known, f'"{percentile}"', **schedule)


def _with_printed_cap(model: str, typed: str, line: str) -> str:
    """The model's name and the line's words from `Max` on, in which LSPRICE reads the amount.

    On an edition from release 0.2, it would not look for them in the schedule.
    """
    start = f'SEARCH("max",{typed})'
    words = f'IF(FIND("$",{typed},{start})>0," "&MID({typed},{start},99),"")'
    return f'{model}&IF({line}=0,"",IFERROR({words},""))'
