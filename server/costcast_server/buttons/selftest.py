"""Formulas for a scratch workbook, with the numbers that they must give."""

from dataclasses import replace
from typing import Any

from costcast import remedies
from costcast.editions.pins import Pins
from costcast.errors import UnavailableError
from costcast.formulas.call import evaluate
from costcast.formulas.declarations import FORMULAS
from costcast_server.buttons.caller import Caller
from costcast_server.buttons.refresh import has_data


def self_test(caller: Caller) -> dict[str, Any] | None:
    """`checks` holds a label, a formula and a number for each. The cell C1 is blank.

    None for a user who has no data yet, to whom the button then offers the starter data.
    """
    try:
        edition = caller.edition()
    except UnavailableError:
        if has_data(caller):
            raise
        return None
    trade = next((each for each in edition.catalogue.trades if not each.refusal), None)
    if trade is None:
        raise UnavailableError(
            f"The self-test needs a price index, and edition {edition.pin} has none.",
            remedies.FIRST_DATA,
        )
    name, year = trade.full_name, trade.panel.period(trade.panel.latest).middle_month // 12
    dates = (f"{year + 1}-02-15", f"{year + 3}-02-15")
    value = evaluate("ESCALATE", [1000, name, *dates], Pins(caller.choice, edition.pin))
    if not isinstance(value, float):
        raise UnavailableError(f"The engine itself fails the self-test: {value}")

    def call(*arguments: object) -> str:
        return replace(FORMULAS["ESCALATE"], example=arguments).example_text[1:]

    line, serials = call(1000, name, *dates), f"DATE({year + 1},2,15),DATE({year + 3},2,15)"
    checks = [
        ("a forecast equals the engine's", f"={line}", value),
        ("dates pass as dates", f"={call(1000, name)[:-1]},{serials})", value),
        ("a blank cell means the default", f"={line[:-1]},C1)", value),
        (
            "an array gives an array",
            f"=SUMPRODUCT({call([[1000], [2000]], name, *dates)})",
            3 * value,
        ),
        ("a text cost gives #VALUE!", f"=1*ISERR({call('lots', name, *dates)})", 1),
        ("an unknown trade gives #N/A", f"=1*ISNA({call(1000, 'Zoë?', *dates)})", 1),
    ]
    return {"pin": edition.pin, "checks": checks}
