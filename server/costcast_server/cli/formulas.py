"""Commands that read an edition: formulas, trades and back-tests."""

import csv
import re
import sys
from typing import Annotated

import typer

from costcast.errors import CostcastError, InputError
from costcast_server.cli.options import EditionOption, WorkspaceOption, pins_for
from costcast_server.cli.output import print_table, shown

commands = typer.Typer()


@commands.command(context_settings={"ignore_unknown_options": True})
def calc(
    formula: str,
    arguments: Annotated[list[str] | None, typer.Argument()] = None,
    edition: EditionOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Print a formula's value, or the reason for its error.

    costcast calc ESCALATE 1000000 WPU1333 2019-Q2 2029-Q1 P80

    Give arguments in order ("" skips one) or by name (scenario=calm). Write a range as a
    spreadsheet does: "{100;200}" down, "{100,200}" across.
    """
    from costcast.formulas.call import declared, evaluate, in_order
    from costcast.formulas.cells import Table

    placed, named = [], {}
    for text in arguments or []:
        if text.startswith("--"):
            raise InputError(f"calc has no option {text}. Name an argument as in percentile=P80.")
        if found := re.fullmatch(r"([a-z_]+)=(.*)", text):
            named[found[1]] = _typed(found[2])
        else:
            placed.append(_typed(text))
    pins = pins_for(workspace, edition)
    result = evaluate(formula, in_order(formula, placed, named), pins)
    if isinstance(result, CostcastError):
        sys.exit(shown(f"{result.code} {result.for_terminal}"))
    rows: Table = result if isinstance(result, list) else [[result]]
    print_table(rows, declared(formula).decimals)
    if pins.used_simulated_data():
        print("This comes from simulated data.", file=sys.stderr)
    reasons = [
        f"Row {number}: {cell.code} {cell.for_terminal}"
        for number, row in enumerate(rows, 1)
        for cell in row
        if isinstance(cell, CostcastError)
    ]
    if reasons:
        sys.exit("\n".join(map(shown, reasons)))


def _typed(text: str) -> object:
    """What a cell would hold if this were typed into it. A code such as 03 stays text."""
    if text.startswith("{") and text.endswith("}"):
        rows = csv.reader(text[1:-1].split(";"), skipinitialspace=True)
        return [[_typed(cell) for cell in row or [""]] for row in rows]
    if re.fullmatch(r"[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?", text):
        return _Number(text)
    return text


class _Number(float):
    """A number that remembers its spelling, for where it turns out to be a name such as 1.10."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __format__(self, _: str) -> str:
        return self._text


@commands.command()
def trades(edition: EditionOption = None, workspace: WorkspaceOption = None) -> None:
    """List the series and baskets that formulas can name."""
    chosen, rows = pins_for(workspace, edition).edition(), [["Trade", "From", "To", "Label", ""]]
    for trade in chosen.catalogue.trades:
        notes = {
            "basket": trade.members,
            "house view": trade.view,
            "no forecast": trade.refusal,
            "simulated": chosen.manifest.simulated,
        }
        first, last = (str(trade.panel.period(column)) for column in trade.span)
        note = ", ".join(word for word, holds in notes.items() if holds)
        rows.append([trade.full_name, first, last, trade.description, note])
    print_table(rows)


@commands.command()
def histories(edition: EditionOption = None, workspace: WorkspaceOption = None) -> None:
    """List the items, histories and attributes that formulas can name."""
    known = pins_for(workspace, edition).edition().histories
    for model in known.fitted:
        print(*map(shown, model.listing()), sep="\n")
    for dataset in {model.dataset.key: model.dataset for model in known.models}.values():
        if dataset.refused:
            print(
                f"{dataset.title}: {len(dataset.refused)} without a model. See `costcast backtest`."
            )
    if not known.models:
        print("This edition has none. `costcast import --help` shows how to add one.")


@commands.command()
def backtest(
    name: Annotated[str, typer.Argument(help="A data set, or one lump-sum item.")],
    edition: EditionOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show a data set's past errors beside the simple rules'."""
    from costcast_server.cli.backtests import print_records

    print_records(pins_for(workspace, edition).edition(), name)
