"""The note beside each line of the highway estimate, as a formula."""

from collections.abc import Callable
from typing import NamedTuple

from costcast.unitprices.explain import FAR_FACTOR
from costcast_templates.builder.book import (
    OWN_UNIT,
    call_about,
    match,
    without_wildcards,
)
from costcast_templates.builder.checks import (
    MULTIPLIED_LUMP_SUM,
    NUMBER_AS_UNIT,
    REPEATED_LUMP_SUM,
    first_fault,
)
from costcast_templates.templates.highway_cells import (
    LettingCells,
    LumpSumCells,
    expected_price,
    is_blank,
    lacks_item,
    unit_price,
)

_NO_QUANTITY = "Give a quantity: 1 for a lump sum, or 0 to leave it out. Or reword the heading."
_WAITING = "Fix the other lines, or its cap"
_REPEATED, _MULTIPLIED = "This lump sum is repeated", "Give this lump sum a quantity of 1"
_MISPLACED = "The unit is a number"
_TYPED_OVER = "typed over, so the low bid and lump sums ignore it. Undo that, and use Own price."
# The notes that leave the sheet with no total, each with the fault that says so.
REFUSALS = {
    _MISPLACED: NUMBER_AS_UNIT,
    _MULTIPLIED: MULTIPLIED_LUMP_SUM,
    _REPEATED: REPEATED_LUMP_SUM,
}
# A lump sum may be bid once for each of a few sites. A larger quantity is an amount of money.
_MOST_SITES = 10
# The notes that the Estimate sheet counts start with this.
CHECK = "Check: "


class Failures(NamedTuple):
    """The cells that say why there is no low bid. Each is empty text where it does not apply.

    project: what is wrong on the Project sheet.
    line, reason: the first line that has no price, by its place below the headings, and why.
    """

    project: str
    line: str
    reason: str


class LineNotes:
    """`cells` and `shown` are the schedule's, and `lump_sum_units` is a range, if there are any."""

    def __init__(
        self, cells: Callable[[str], str], shown: Callable[[str, str], str], lump_sum_units: str
    ) -> None:
        self.cells, self.shown, self._lump_sum_units = cells, shown, lump_sum_units

    def _is_lump_sum(self, unit: str) -> str:
        units = self._lump_sum_units
        return f"ISNUMBER({match(unit, units)})" if units else "FALSE"

    def _lump_sum_refusals(
        self, at: dict[str, str], lump_sums: LumpSumCells | None
    ) -> dict[str, str]:
        """By note. A history that bids an item in dollars has no doubt on such a quantity."""
        quantity, place = f"N({at['Quantity']})", at["Lump sum"]
        is_odd = f'AND({self._is_lump_sum(at["Unit"])},{at["Doubt on the quantity"]}<>"")'
        is_amount = f"AND({is_odd},{quantity}>{_MOST_SITES})"
        if not lump_sums:
            return {_MULTIPLIED: is_amount}

        def if_priced_once(test: str) -> str:
            return f'IF(OR({place}="",N({at["Own price"]})>0),FALSE,{test})'

        is_multiple = f"AND({quantity}>1.001,OR({is_odd},{place}<={lump_sums.modelled}))"
        has_twin = f"COUNTIF({self.cells('Lump sum')},{place})>1"
        is_repeated = f"AND({has_twin},INDEX({lump_sums.quantities},{place})>1.001)"
        return {
            _MULTIPLIED: f"OR({is_amount},{if_priced_once(is_multiple)})",
            _REPEATED: if_priced_once(is_repeated),
        }

    def note(
        self,
        at: dict[str, str],
        letting: LettingCells,
        lump_sums: LumpSumCells | None,
        failures: Failures,
    ) -> str:
        name, quantity, own, unit = (at[f] for f in ("Name", "Quantity", "Own price", "Unit"))
        number, doubt = at["Number"], at["Doubt on the quantity"]
        twins = f"IFERROR(COUNTIF({self.cells('Name')},{without_wildcards(name)}),1)>1"
        is_unknown, far = lacks_item(at), at["Doubt on the own price"]
        typed = self.shown("Item", number)
        low, high = (self.shown(heading, number) for heading in ("Low (P10)", "High (P90)"))
        is_new_lump_sum = f"AND({is_unknown},{self._is_lump_sum(at['Unit as typed'])})"
        amount = (
            f"{quantity}*{unit_price(own, expected_price(at['P50'], at['Lump sum'], lump_sums, 1))}"
        )
        is_typed_over = f"IFERROR(ABS({at['Amount']}-{amount})>0.005,FALSE)"
        first = {
            _NO_QUANTITY: is_blank(quantity),
            **self._lump_sum_refusals(at, lump_sums),
            f"{CHECK}a repeated lump sum": f"IF({self._is_lump_sum(unit)},{twins},FALSE)",
            f"{CHECK}{_TYPED_OVER}": is_typed_over,
        }
        tests = {
            f"{CHECK}a lump sum's quantity is not 1": f"AND({is_new_lump_sum},{quantity}<>1)",
            f"{CHECK}the code is a number": f"IF(ISNUMBER({typed}),MOD({typed},1)>0,FALSE)",
            f"{CHECK}past bids have another unit": f"AND({is_unknown},{at['Listed']}>0)",
            "Not in the history": is_unknown,
            "": f"N({own})<=0",
            f"{CHECK}far from the range": f"IFERROR(OR({own}>3*{high},3*{own}<{low}),FALSE)",
            "Own price above the range": f"IFERROR({own}>{high}+0.005,FALSE)",
            "Own price below the range": f"IFERROR({own}<{low}-0.005,FALSE)",
        }
        working = call_about("EXPLAIN", "UNITPRICE", name, quantity, letting.day, own_prices=own)
        reason = f'IF({failures.line}={number},{failures.reason},"{_WAITING}")'
        reason = f'IF(INDEX({working},1,1)="Error",INDEX({working},2,2),{reason})'
        reason = first_fault({"Fix the Project sheet": f'{failures.project}<>""'}, reason)
        other = f'IF(OR({at["Role"]}="",{at["Role"]}="Heading"),"","Not counted")'
        doubts = f'"{CHECK}"&TRIM({doubt}&" "&{far})'
        note = first_fault(first, f'IF({doubt}&{far}="",{first_fault(tests)},{doubts})')
        note = f"IF(ISERROR({self.shown('Expected (P50)', number)}),{reason},{note})"
        # A column that is formatted as text turns a typed number into text.
        is_misplaced = f'ISNUMBER(VALUE(TRIM({self.shown(OWN_UNIT, number)}&"")))'
        is_misplaced = f'IF({self.shown(OWN_UNIT, number)}&""="",FALSE,{is_misplaced})'
        of_line = first_fault({_MISPLACED: is_misplaced}, note)
        return f'IF({at["Role"]}="Line",{of_line},{other})'


def doubt_on_own_price(at: dict[str, str], lump_sums: LumpSumCells | None) -> str:
    """The Basis warns of the same lines. LSPRICE is never given an own price."""
    own, usual, place = at["Own price"], at["P50 without own prices"], at["Lump sum"]
    if lump_sums:
        modelled = f"INDEX({lump_sums.prices[1]},{place})"
        usual = f"IF({lump_sums.is_modelled(place)},{modelled},{usual})"
    is_far = f"ABS(LN({own}/{usual}))>LN({FAR_FACTOR})"
    words = f'"The own price is far from the history\'s "&ROUND({usual},2)&"."'
    return f'IF(N({own})>0,IFERROR(IF({is_far},{words},""),""),"")'
