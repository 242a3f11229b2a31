"""The highway estimate's schedule: the Items sheet, and the workings that price it.

A spreadsheet cannot insert a row into an array formula. So the Workings sheet copies the schedule
by position and prices it in one call, and each row of Items takes its results by position too.
Inserting, deleting, sorting and cutting then leave every price beside its own item.
"""

from typing import NamedTuple

from costcast.unitprices.explain import usual_quantities
from costcast.unitprices.published import PublishedUnitPrices
from costcast_templates.builder.book import (
    OWN_UNIT,
    Book,
    Sheet,
    SheetColumn,
    Workings,
    call,
    call_about,
    match,
)
from costcast_templates.builder.checks import (
    MOVED_LINE,
    PAST_LAST_ROW,
    STRAY_LINE,
    show_fault,
)
from costcast_templates.builder.line_list import LineList
from costcast_templates.templates import highway_pay_items
from costcast_templates.templates.highway_cells import (
    LettingCells,
    LumpSumCells,
    expected_price,
    is_blank,
    lacks_item,
    unit_price,
)
from costcast_templates.templates.highway_notes import (
    CHECK,
    REFUSALS,
    Failures,
    LineNotes,
    doubt_on_own_price,
)
from costcast_templates.xlsx.tokens import text_constant

SCHEDULE_ROWS = 500
PERCENTILES = ("P10", "P50", "P90")
_BASIS = (
    f"Paste up to {SCHEDULE_ROWS} rows of items, quantities and units, as values. A row with no "
    "quantity is a heading. To print no spare rows, filter the blanks out."
)
_ITEM, _QUANTITY, _OWN_UNIT, _OWN = range(4)
_FIELDS = (
    *("Item", "As typed", "Own price as typed", "Role", "Name", "Quantity", "Own price"),
    *PERCENTILES,
    *("Listed", "Unit", "Description", "Lump sum", "Before lump sums", "Heading", "Section"),
    *("Amount", "Range", "Note", "Number", "Unit as typed", "Listed in that unit"),
    *("Doubt on the quantity", "Amount to check"),
    *("Quantity of a known item", "P50 without own prices", "Doubt on the own price"),
)


class _Names(NamedTuple):
    """Ranges of the Lists sheet."""

    names: str
    codes: str
    units: str
    descriptions: str
    least_quantities: str
    most_quantities: str


class PricedSchedule:
    """`rows` are its rows of the Workings sheet, and `lines` its list on the Items sheet."""

    def __init__(self, sheet: Sheet, workings: Workings, history: PublishedUnitPrices) -> None:
        self.sheet, self.workings, self.history = sheet, workings, history
        self._texts, self.is_described = history.predictor.catalogue.texts, _is_described(history)
        self.lines = LineList(sheet, _columns(self.is_described), least=SCHEDULE_ROWS)
        sheet.put(self.lines.rows[-1] + 2, 0, None)  # This list cannot be made longer.
        self._places = {each.heading: place for place, each in enumerate(self.lines.columns)}
        # Rows that inserting has pushed past the limit read one more row, which is blank.
        self._padded = workings.table(_FIELDS, SCHEDULE_ROWS + 1)
        self.rows = self._padded[:-1]
        for column in range(len(_FIELDS)):
            workings.formula(self._padded[-1], column, '""')
        self._names = _write_names(sheet.book, history)
        units = sorted({item.unit for item in highway_pay_items.lump_sum_items(history)} - {""})
        listed = sheet.book.choices("Units of lump sums", units)[1:] if units else ""
        self._notes = LineNotes(self.cells, self.shown, listed)
        self.heads = sheet.cell(self.lines.heads_row, 0)
        self.count = workings.figure("Lines", f'COUNTIF({self.cells("Role")},"Line")')

    def cells(self, field: str) -> str:
        """A column of the workings."""
        return self.workings.cells(self.rows, _FIELDS.index(field))

    def shown(self, heading: str, number: str) -> str:
        """A cell of the Items sheet, by its place below the headings."""
        return f"INDEX({self.lines.watched(self._places[heading])},{number}+1)"

    @property
    def total(self) -> str:
        return self.lines.total(self._places["Amount"])

    @property
    def unchecked_units(self) -> str:
        """The number of lines that take the history's price, and have no unit to compare."""
        role, own, unit = map(self.cells, ("Role", "Own price", "Unit as typed"))
        is_unchecked = f'({role}="Line")*({own}="")*({unit}="")*({self.cells("Unit")}<>"")'
        return f"IFERROR(SUMPRODUCT({is_unchecked}),0)"

    @property
    def ranges(self) -> dict[str, str]:
        """The schedule as UNITPRICE and BIDTOTAL take it."""
        fields = {"items": "Name", "quantities": "Quantity", "own_prices": "Own price"}
        return {argument: self.cells(field) for argument, field in fields.items()}

    def write(
        self,
        letting: LettingCells,
        lump_sums: LumpSumCells | None,
        low_bid: str,
        failures: Failures,
    ) -> None:
        """`low_bid` fails for a line that the sum would pass over, and the total fails with it."""
        workings, top = self.workings, self.rows[0]
        at = {field: workings.cell(top, c, fixed=False) for c, field in enumerate(_FIELDS)}
        formulas = self._read(at) | self._identified(at, lump_sums) | self._summed(at, lump_sums)
        formulas["Doubt on the own price"] = doubt_on_own_price(at, lump_sums)
        formulas["Note"] = self._notes.note(at, letting, lump_sums, failures)
        for field, formula in formulas.items():
            workings.fill_down(self.rows, _FIELDS.index(field), formula)
        for number, row in enumerate(self.rows, 1):
            workings.put(row, _FIELDS.index("Number"), number)
        self._write_prices(letting)
        self._write_items(lump_sums)
        self._write_total(low_bid)

    def _read(self, at: dict[str, str]) -> dict[str, str]:
        """A row as typed, and as the formulas are given it."""
        item, quantity, own, unit = (
            f"INDEX({self.lines.watched(column)},{at['Number']}+1)"
            for column in (_ITEM, _QUANTITY, _OWN, _OWN_UNIT)
        )
        name, typed, role = at["Item"], at["As typed"], at["Role"]
        # A known item, or one with a price, is a line whose quantity was forgotten.
        is_item = f"OR({at['Listed']}>0,ISNUMBER({at['Own price as typed']}))"
        bare = f'IF({name}="","",IF({_has("total", name)},"Total",IF({is_item},"Line","Heading")))'
        is_column_heading = f"OR({_has('quant', typed)},{_has('qty', typed)})"
        worded = f'IF({is_column_heading},"Skipped","Line")'
        filled = f'IF(ISNUMBER({typed}),IF({typed}=0,"Zero","Line"),{worded})'
        is_left_out = f'OR({name}="",{role}="Zero",{role}="Skipped")'
        prefix = text_constant(f"{self.history.dataset.name}/")
        # With its unit in brackets, an item is found only if the history has it in that unit.
        ending, has_units = f'"("&{at["Unit as typed"]}&")"', any(self._texts.spelt_units)
        is_named_so = f'OR({at["Unit as typed"]}="",RIGHT({name},LEN({ending}))={ending})'
        return {
            "Item": f'TRIM({item}&"")',
            "Unit as typed": f'TRIM({unit}&"")' if has_units else '""',
            "As typed": f'IF({quantity}&""="","",{quantity})',
            "Own price as typed": f'IF(TRIM({own}&"")="","",{own})',
            "Role": f"IF({is_blank(typed)},{bare},{filled})",
            "Name": f'IF({is_left_out},"",{prefix}&{name}&IF({is_named_so},""," "&{ending}))',
            "Quantity": f'IF({role}="Line",{typed},"")',
            "Own price": f'IF({role}="Line",{at["Own price as typed"]},"")',
        }

    def _identified(self, at: dict[str, str], lump_sums: LumpSumCells | None) -> dict[str, str]:
        """A listed spelling is looked up. For any other, EXPLAIN says which item it is.

        It also judges each quantity that the lists do not show to be usual. It is asked about a
        fixed day, so that a fault in the letting date leaves every item known.
        """
        names, listed, unit = self._names, at["Listed in that unit"], at["Unit as typed"]
        quantity, day = at["Quantity"], text_constant(self.history.predictor.dates[1])
        asked = f"IF(N({quantity})>0,{quantity},1)"
        working = call_about("EXPLAIN", "UNITPRICE", at["Name"], asked, day, own_prices="1")

        def fact(cells: str, row: int, column: int) -> str:
            explained = f'IFERROR(INDEX({working},{row},{column})&"","")'
            return f'IF({listed}>0,INDEX({cells},{listed})&"",{explained})'

        def for_line(formula: str) -> str:
            return f'IF({at["Role"]}="Line",{formula},"")'

        # For an unknown item, EXPLAIN has a remark in place of the description.
        described = f'IF(AND({listed}=0,{at["Unit"]}=""),"",{fact(names.descriptions, 2, 3)})'
        place = '""'
        if lump_sums:
            code = fact(names.codes, 2, 2)
            place = f'IFERROR({match(code, lump_sums.codes)},"")'
        row = at["Listed"]
        is_same_unit = f'OR({unit}="",{unit}=INDEX({names.units},{row})&"")'
        least, most = (
            f"INDEX({each},{listed})" for each in (names.least_quantities, names.most_quantities)
        )
        is_usual = f"IF({listed}=0,FALSE,AND({asked}>={least},{asked}<={most}))"
        warning = f'INDEX({working},MATCH("Quantity",INDEX({working},0,2),0),3)'
        return {
            "Doubt on the quantity": for_line(f'IF({is_usual},"",IFERROR({warning},""))'),
            "Listed": f'IF({at["Item"]}="",0,IFERROR({match(at["Item"], names.names)},0))',
            "Listed in that unit": f"IF({row}=0,0,IF({is_same_unit},{row},0))",
            "Unit": for_line(fact(names.units, 3, 3)),
            "Description": for_line(described) if self.is_described else '""',
            "Lump sum": for_line(place),
            "Quantity of a known item": f'IF({lacks_item(at)},"",{quantity})',
        }

    def _summed(self, at: dict[str, str], lump_sums: LumpSumCells | None) -> dict[str, str]:
        """What the lump sums, the sections and the lines that matter most are worked from."""
        role, own, place, number = (at[f] for f in ("Role", "Own price", "Lump sum", "Number"))
        above = self.workings.cell(self.rows[0] - 1, _FIELDS.index("Heading"), fixed=False)
        cost = f"{at['Quantity']}*{unit_price(own, at['P50'])}"
        if lump_sums:
            cost = f'IF({lump_sums.is_modelled(place)},"",{cost})'
        low, high = (self.shown(heading, number) for heading in ("Low (P10)", "High (P90)"))
        # A fraction that falls from row to row tells equal ranges apart.
        spread = f"ROUND({at['Quantity']}*({high}-{low}),0)+(1-{number}/1000)"
        is_noted = f'LEFT({at["Note"]},{len(CHECK)})="{CHECK}"'
        return {
            "Amount to check": f'IF({is_noted},IFERROR({at["Amount"]},0),"")',
            "Before lump sums": f'IF({role}="Line",{cost},"")',
            "Heading": f'IF({role}="Heading",{number},N({above}))',
            "Section": f'IF({role}="Line",{at["Heading"]},"")',
            "Amount": f'IF({role}="Line",N({self.shown("Amount", number)}),"")',
            "Range": f'IF({role}="Line",IFERROR({spread},""),"")',
        }

    def _write_prices(self, letting: LettingCells) -> None:
        first = _FIELDS.index(PERCENTILES[0])
        columns = range(first, first + len(PERCENTILES))
        levels = self.workings.across(self.rows[0] - 1, columns)
        line = self.cells("Name"), self.cells("Quantity")
        prices = call("UNITPRICE", *line, letting.day, *letting.known, levels, **self.ranges)
        self.workings.array(self.rows, columns, f'IF({self.count}=0,"",{prices})', "price")
        # An own price moves its line's range, so it is judged against a price that has none.
        known = {"items": line[0], "quantities": self.cells("Quantity of a known item")}
        prices = call("UNITPRICE", *known.values(), letting.day, *letting.known, **known)
        is_needed = f"COUNT({self.cells('Own price')})*COUNT({known['quantities']})>0"
        column = _FIELDS.index("P50 without own prices")
        prices = f'IF({is_needed},{prices},"")'
        self.workings.array(self.rows, range(column, column + 1), prices, "price")

    def _at_this_row(self, field: str) -> str:
        cells = self.workings.cells(self._padded, _FIELDS.index(field))
        return f"INDEX({cells},MIN(ROW()-ROW({self.heads}),{len(self._padded)}))"

    def _write_items(self, lump_sums: LumpSumCells | None) -> None:
        lines, here = self.lines, self._at_this_row
        formulas = {field: here(field) for field in ("Description", "Unit", "Note")}
        for place, heading in enumerate(("Low (P10)", "Expected (P50)", "High (P90)")):
            price = expected_price(here(PERCENTILES[place]), here("Lump sum"), lump_sums, place)
            formulas[heading] = f'IF({here("Role")}="Line",{price},"")'
        section = f"SUMIF({self.cells('Section')},{here('Heading')},{self.cells('Amount')})"
        is_section = f"COUNTIF({self.cells('Section')},{here('Heading')})>0"
        formulas["Section total"] = f'IF({here("Role")}="Heading",IF({is_section},{section},""),"")'
        middle, price = (
            self.sheet.cell(lines.rows[0], self._places[heading], fixed=False)
            for heading in ("Expected (P50)", "Unit price")
        )
        role, amount = here("Role"), f"{here('Quantity')}*{price}"
        formulas["Unit price"] = f'IF({role}="Line",{unit_price(here("Own price"), middle)},"")'
        formulas["Amount"] = f'IF({role}="Line",{amount},IF({role}="Zero",0,""))'
        for heading in formulas.keys() & self._places.keys():
            lines.fill_down(self._places[heading], formulas[heading])
        example = highway_pay_items.example_schedule(self.history)
        for number, row in enumerate(lines.rows):
            # The example has no units, which would outlast a paste of items and quantities.
            given = example[number] if number < len(example) else (None, None)
            for column, value in enumerate((*given, None, None)):
                lines.put(row, column, value)
        self.sheet.offer(lines.rows, _ITEM, f"={self._names.names}")
        self._highlight()

    def _highlight(self) -> None:
        rows, columns = self.lines.rows, range(len(self.lines.columns))
        total, note = (f"${chr(65 + column)}{rows[0] + 1}" for column in columns[-2:])
        self.sheet.highlight(rows, columns, f'{total}<>""', "section")
        self.sheet.highlight(rows, columns[-1:], f'LEFT({note},{len(CHECK)})="{CHECK}"', "flagged")

    def _write_total(self, low_bid: str) -> None:
        lines, amount = self.lines, self._places["Amount"]
        quantities, amounts = lines.watched(_QUANTITY), lines.watched(amount)
        read, notes = self.cells("As typed"), self.cells("Note")
        typed, copied = (f"ROWS({each})-COUNTBLANK({each})" for each in (quantities, read))
        counted = f'{self.count}+COUNTIF({self.cells("Role")},"Zero")'
        tests = {
            PAST_LAST_ROW: f"{typed}-1>{copied}",
            STRAY_LINE: f"{counted}>COUNT({amounts})",
            MOVED_LINE: f"COUNT({amounts})>{counted}",
            **{fault: f'COUNTIF({notes},"{note}")>0' for note, fault in REFUSALS.items()},
        }
        lines.fault = show_fault(self.sheet, amounts, tests)
        self.sheet.put_total_row(lines.totals_row, len(lines.columns))
        total = lines.if_whole(f"IF(ISERROR({low_bid}),NA(),SUM({amounts}))")
        self.sheet.formula(lines.totals_row, amount, total, "total money")


def items_sheet(book: Book, history: PublishedUnitPrices) -> Sheet:
    return Sheet(book, "Items", _BASIS, [each.width for each in _columns(_is_described(history))])


def _is_described(history: PublishedUnitPrices) -> bool:
    """Without codes, an item goes by its description, which then needs no column."""
    return any(history.predictor.catalogue.texts.descriptions)


def _columns(is_described: bool) -> list[SheetColumn]:
    return [
        SheetColumn("Item", "input text", 25 if is_described else 58),
        SheetColumn("Quantity", "input right", 11),
        SheetColumn(OWN_UNIT, "input text indented", 10),
        SheetColumn("Own price", "input price", 13),
        *[SheetColumn("Description", "row left indented", 42)] * is_described,
        SheetColumn("Unit", "row left indented", 8),
        SheetColumn("Low (P10)", "row cents minor", 14),
        SheetColumn("Expected (P50)", "row cents minor", 14),
        SheetColumn("High (P90)", "row cents minor", 14),
        SheetColumn("Unit price", "row price", 13),
        SheetColumn("Amount", "row money", 13),
        SheetColumn("Section total", "row money", 13),
        SheetColumn("Note", "row left indented", 28),
    ]


def _write_names(book: Book, history: PublishedUnitPrices) -> _Names:
    listed = highway_pay_items.listed_names(history)
    codes, units, descriptions = zip(*(item[:3] for item in listed.values()), strict=True)
    columns = {"Pay items": list(listed), "Codes": codes, "Units": units}
    usual = (usual_quantities(history.predictor, item) for item in listed.values())
    least, most = zip(*usual, strict=True)
    columns |= {"Descriptions": descriptions, "Least quantities": least, "Most quantities": most}
    return _Names(*(book.choices(*each).removeprefix("=") for each in columns.items()))


def _has(word: str, cell: str) -> str:
    return f'ISNUMBER(SEARCH("{word}",{cell}))'
