"""Commands that read an edition: formulas, trades and back-tests."""

import csv
import re
import sys
from typing import Annotated

import typer

from costcast.errors import CostcastError, InputError
from costcast_server.cli.options import EditionOption, WorkspaceOption
from costcast_server.cli.printing import print_table, shown

commands = typer.Typer()
_SHOWN_QUARTERS = (1, 2, 4, 8, 12, 20)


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
    from costcast.formulas.calling import declared, evaluate, in_order
    from costcast.formulas.cells import Table
    from costcast.workspace.pins import Pins

    placed, named = [], {}
    for text in arguments or []:
        if text.startswith("--"):
            raise InputError(f"calc has no option {text}. Name an argument as in percentile=P80.")
        if found := re.fullmatch(r"([a-z_]+)=(.*)", text):
            named[found[1]] = _typed(found[2])
        else:
            placed.append(_typed(text))
    result = evaluate(formula, in_order(formula, placed, named), Pins(workspace, edition))
    if isinstance(result, CostcastError):
        sys.exit(f"{result.code} {result}")
    rows: Table = result if isinstance(result, list) else [[result]]
    print_table(rows, declared(formula).decimals)
    reasons = [
        f"Row {number}: {cell.code} {cell}"
        for number, row in enumerate(rows, 1)
        for cell in row
        if isinstance(cell, CostcastError)
    ]
    if reasons:
        sys.exit("\n".join(reasons))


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
    from costcast.workspace.pins import Pins

    rows = [["Trade", "Label", "From", "To", ""]]
    for trade in Pins(workspace, edition).edition().catalogue.trades:
        notes = {
            "basket": trade.members,
            "house view": trade.view,
            "no forecast": trade.refusal,
            "simulated": trade.panel.simulated,
        }
        first, last = (str(trade.panel.period(column)) for column in trade.span)
        note = ", ".join(word for word, holds in notes.items() if holds)
        rows.append([trade.full_name, trade.label, first, last, note])
    print_table(rows)


@commands.command()
def backtest(name: str, edition: EditionOption = None, workspace: WorkspaceOption = None) -> None:
    """Show a data set's past errors beside the simple rules'."""
    from costcast.workspace.pins import Pins

    chosen, name = Pins(workspace, edition).edition(), name.lower()
    report = chosen.report(name)
    print(f"{name}: {chosen.manifest.datasets[name].summary}, method {report.method}")
    if report.origins:
        print(
            f"{len(report.origins)} origins from {report.origins[0]} to {report.origins[-1]}, each "
            "forecast from what was known by then.\n\nMean absolute % error, by quarters ahead"
        )
        steps = [step for step in _SHOWN_QUARTERS if step <= len(report.outcomes_by_horizon)]
        rows: list[list[object]] = [["", "", *steps, "All", "Weight %"]]
        for score in report.scores:
            errors = [score.mape_by_horizon[step - 1] for step in steps]
            rows.append([score.name, score.kind, *errors, score.mape, _percent(score.weight)])
        inside = [_percent(report.coverage_by_horizon[step - 1]) for step in steps]
        rows.append(["% inside P10 to P90", "aim: 80", *inside, _percent(report.coverage), None])
        print_table(rows)
    if report.diagnostics:
        print("\nThe paper's study")
        heads = ["Series", "Differences", "Cointegration rank", "Vintage", "Penalty", "Best model"]
        facts = [
            [d.series, d.differences, d.cointegration_rank, d.vintage, d.penalty, d.chosen]
            for d in report.diagnostics
        ]
        print_table([heads, *facts])
    for note in report.notes:
        print(f"\n{shown(note)}")


def _percent(share: float | None) -> int | None:
    return None if share is None else round(100 * share)
