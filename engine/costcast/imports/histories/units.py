"""Signs that amounts are not all whole sums, in one currency and in the prices of their day."""

import re
from collections.abc import Iterator

import numpy as np

from costcast.errors import quoted
from costcast.imports.checks import Cause, Doubt
from costcast.imports.histories import headings as h
from costcast.imports.histories.projects import Projects, sum_of
from costcast.imports.histories.roles import Column, places
from costcast.imports.histories.scales import scale_of
from costcast.imports.histories.values import Values
from costcast.phrases import some_of
from costcast.tables.cell_text import text
from costcast.tables.table import notes_in

MONEY_ROLES = (
    *("size", "estimate", "low-bid", "price", "item-estimate"),
    *("cost", "total", "unit-price", "amount"),
)
_SIGNS = "$€£¥₹"
_UNIT_HEADING = re.compile(r"currency|währung|(?:area|size|gfa|floor area) (?:units?|uom)")
_MONEY = re.compile(
    r"[$€£]|cost|price|amount|figure|value|dollar|euro|pound|usd|gbp", re.IGNORECASE
)
_RATE = re.compile(
    r"\b(?:costs?|prices?|amounts?|figures|values|rates|usd|eur|gbp|dollars) "
    r"(?:(?:are|in|given|shown|per) )*(?:m2|sqm|sf|gsf|sq (?:ft|m)|square (?:f[eo]+t|met\w+))\b"
)
_PRICE_DATE = re.compile(
    r"\b(?<!not )(?:(?:constant|real) (?:\d{4} )?(?:dollars|prices|usd|euros?|pounds|terms)"
    r"|in (?:q[1-4] )?\d{4} (?:q[1-4] )?(?:dollars|prices|usd|euros?|pounds)|inflation adjusted"
    r"|adjusted for inflation|(?:escalated|rebased|indexed|normali[sz]ed) to (?:\w+ )?\d{4})\b"
)
_FEWEST = 8


def unit_doubts(found: Projects, values: Values, columns: list[Column]) -> Iterator[Doubt]:
    table, has_trades = values.table, bool(places(columns, "cost"))
    for said in dict.fromkeys([*table.head.title, *(n for _, n in notes_in(table.left_out))]):
        finding = f"The file says {quoted(said)}."
        if scale_of(said) > 1 and not values.scales and _MONEY.search(said):
            yield Doubt(Cause.UNSCALED, finding)
        elif has_trades and _RATE.search(h.spoken(said)):
            yield Doubt(Cause.RATES, finding)
        elif _PRICE_DATE.search(h.spoken(said)) and len(np.unique(found.dates.astype("M8[Y]"))) > 1:
            yield Doubt(Cause.ESCALATED, finding)
    yield from _mixed_units(values, columns)
    if has_trades:
        yield from _rates(found)


def _mixed_units(values: Values, columns: list[Column]) -> Iterator[Doubt]:
    signs = set[str]()
    for (heading, role, _), strip in zip(columns, values.table.strips, strict=False):
        is_unit = _UNIT_HEADING.fullmatch(h.spoken(heading))
        if strip.dtype != object or not (is_unit or role in MONEY_ROLES):
            continue
        cells = [cell for cell in strip.tolist() if type(cell) is str]
        if is_unit:
            units = sorted({text(cell).casefold() for cell in set(cells)} - {""})
            if len(units) > 1:
                yield Doubt(Cause.MIXED_UNITS, f"{quoted(heading)} holds {some_of(units)}.")
            continue
        written = "".join(cells)
        signs |= {sign for sign in _SIGNS if sign in written}
        if "%" in written and not places(columns, "item"):
            share = next(cell for cell in cells if "%" in cell)
            yield Doubt(Cause.MIXED_UNITS, f"{quoted(heading)} holds {share} among its amounts.")
    if len(signs) > 1:
        yield Doubt(Cause.MIXED_UNITS, f"The amounts are in {' and '.join(sorted(signs))}.")


def _rates(found: Projects) -> Iterator[Doubt]:
    """Costs that hardly differ between small and large buildings are for a unit of area."""
    totals = sum_of(found.amounts)
    is_priced = (totals > 0) & (found.sizes > 0)
    if is_priced.sum() >= _FEWEST:
        totals, sizes = totals[is_priced], found.sizes[is_priced]
        if 2 * np.log(totals).std() < np.log(sizes).std() > 0.3:
            yield Doubt(
                Cause.RATES,
                f"The sizes run from {sizes.min():,.0f} to {sizes.max():,.0f}, and the costs only "
                f"from {totals.min():,.0f} to {totals.max():,.0f}.",
            )
