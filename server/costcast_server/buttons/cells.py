"""Explain Cell and Forecast Chart, from a call that the spreadsheet was seen to make."""

from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from costcast.editions.edition import Edition
from costcast.editions.pins import Pins
from costcast.errors import CostcastError, InputError, UnavailableError
from costcast.formulas.call import declared, explained, job_of, lines_of, read_call, table_about
from costcast.formulas.declarations import EXPLAIN
from costcast.formulas.signature import Formula
from costcast_server.buttons.caller import Caller

Place = tuple[int, int] | None


class _Line(NamedTuple):
    """One line of a call: its arguments as read, or why they cannot be."""

    formula: Formula
    heading: str
    arguments: dict[str, Any] | CostcastError


def explain(
    caller: Caller, formula: str, args: list[Any], edition: str | None, date1904: bool, place: Place
) -> str:
    heading = formula
    try:
        line = _line(formula, args, Pins(caller.choice, edition), date1904, place)
        heading = line.heading
        if isinstance(line.arguments, CostcastError):
            raise line.arguments
        rows = table_about(EXPLAIN, line.formula, line.arguments)
    except CostcastError as error:
        rows = explained(error)
    lines = [heading]
    for label, *rest in rows:
        if said := [_shown(cell) for cell in rest if cell != ""]:
            lines.append(f"{label}: {said[0]}" + "".join(f" ({note})" for note in said[1:]))
    return "\n".join(lines)


def page_of_call(
    caller: Caller, formula: str, args: list[Any], edition: str | None, date1904: bool, place: Place
) -> str:
    called, _, row = _line(formula, args, Pins(caller.choice, edition), date1904, place)
    if isinstance(row, CostcastError):
        raise row
    used: Edition = row["edition"]
    if called.price:
        model = job_of(called, row).model
        query = f"?{urlencode({'item': model.item})}" if model.item else ""
        return f"/{used.pin}/{model.dataset.kind}/{quote(model.dataset.name)}{query}"
    for line in lines_of(row)[:1]:
        return _trade_page(used, line.trade)
    trade = row.get("trade") or row.get("trades", [None])[0]
    return _trade_page(used, str(trade)) if trade else f"/{used.pin}/"


def page_of_trade(caller: Caller, trade: str) -> str:
    """Of the trade that a cell names, or else of the first."""
    edition = caller.edition()
    catalogue = edition.catalogue
    if not catalogue.trades:
        raise UnavailableError(f"Edition {edition.pin} has no price index. Import or fetch one.")
    is_named = trade.strip() and catalogue.directory.matches(trade)
    return _trade_page(edition, trade if is_named else catalogue.trades[0].full_name)


def _trade_page(edition: Edition, name: str) -> str:
    trade = edition.catalogue.find_or_fixed(name)
    if trade.is_fixed:
        return f"/{edition.pin}/"
    query = urlencode({"trade": trade.full_name})
    return f"/{edition.pin}/indices/{quote(trade.panel.name)}?{query}"


def _line(name: str, args: list[Any], pins: Pins, date1904: bool, place: Place) -> _Line:
    """Of a range, the line in the active cell; or else the first that is bad, or the first."""
    formula = declared(name)
    if not formula.compute:
        return _line(str(args[0]), args[1:], pins, date1904, None)
    rows, width = read_call(formula, args, pins, date1904)
    is_spilled = not formula.gives_table
    if place and is_spilled and place[0] < len(rows) // width and place[1] < width:
        number = place[0] * width + place[1]
    else:
        ranks = [0 if isinstance(row, CostcastError) else 1 if row else 2 for row in rows]
        number = ranks.index(min(ranks))
    heading = formula.name + (f", line {number + 1} of {len(rows)}" if len(rows) > 1 else "")
    if (row := rows[number]) is None:
        raise InputError("The line is blank, and so is its result. Fill in its amount.")
    return _Line(formula, heading, row)


def _shown(cell: object) -> str:
    return f"{cell:,.10g}" if isinstance(cell, float) else str(cell)
