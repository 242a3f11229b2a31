"""`costcast editions`: the list of editions, and what changes from one to another."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from costcast.errors import CostcastError, InputError
from costcast_server.cli.options import WorkspaceOption, pins_for, registry
from costcast_server.cli.output import print_table, shown

if TYPE_CHECKING:
    from costcast.editions.edition import Edition
    from costcast_templates.issue import MovePreview

_SHOWN_ROWS = 20
commands = typer.Typer()


@commands.command()
def editions(
    pins: Annotated[
        list[str] | None,
        typer.Argument(metavar="[OLD] [NEW]", help="Pins. NEW is the newest if it is left out."),
    ] = None,
    workbook: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Show how its total would change. Its pin is OLD."),
    ] = None,
    cell: Annotated[
        str | None, typer.Option(help="The workbook's total, such as Summary!B13, or a name.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Cut no table short.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List the editions, compare two, or preview a workbook on another."""
    pins = pins or []
    if len(pins) > (1 if workbook else 2) or (cell and not workbook):
        raise InputError(
            "Write `costcast editions OLD [NEW]`, or "
            "`costcast editions --workbook FILE [--cell CELL] [NEW]`."
        )
    if workbook:
        from costcast_templates.issue import preview_move

        _print_preview(preview_move(workbook, pins[0] if pins else None, cell, workspace))
    elif pins:
        from costcast.editions.diff import destination

        old = pins_for(workspace).edition(pins[0])
        new = destination(old, pins[1] if pins[1:] else None)
        _print_comparison(old, new, None if every else _SHOWN_ROWS)
    else:
        _print_list(workspace)


def _print_list(workspace: str | None) -> None:
    from costcast.editions.edition import edition_ids, read_manifest

    chosen, rows = registry().workspace(workspace), []
    for edition_id in edition_ids(chosen):
        try:
            manifest = read_manifest(chosen, edition_id)
            data = "; ".join(f"{each.name}: {each.summary}" for each in manifest.datasets)
            facts = [f"{manifest.published:%Y-%m-%d %H:%M}", manifest.publisher, data]
        except CostcastError as error:
            facts = ["", "", error.for_terminal]
        rows.append([f"{chosen.id}/{edition_id}", *facts])
    if rows:
        print_table([["Pin", "Published (UTC)", "By", "Data"], *rows])
    else:
        print(f"{chosen.folder} has no edition yet. `costcast refresh` publishes one.")


def _print_pins(old: "Edition", new: "Edition") -> None:
    print_table(
        [
            [word, e.pin, f"{e.manifest.published:%Y-%m-%d %H:%M} UTC, by {e.manifest.publisher}"]
            for word, e in (("From", old), ("To", new))
        ]
    )
    if old.manifest.simulated or new.manifest.simulated:
        print("The data is simulated.")


def _print_comparison(old: "Edition", new: "Edition", limit: int | None) -> None:
    from costcast.editions.diff import change_tables

    tables = change_tables(old, new)
    _print_pins(old, new)
    for heads, rows in tables.items():
        if rows:
            print()
            print_table([heads, *rows[:limit]])
        if limit and len(rows) > limit:
            print(f"and {len(rows) - limit:,} more, which --all shows")
    if not any(tables.values()):
        print("\nNothing differs.")


def _print_preview(preview: "MovePreview") -> None:
    form = f"z,.{preview.decimals}f"
    rows = [
        ("As pinned", f"{preview.before:{form}}"),
        *((f"  {cause}", f"{amount:+{form}}") for cause, amount in preview.causes.items()),
        ("After the move", f"{preview.after:{form}}"),
        ("Change", f"{preview.after - preview.before:+{form}}"),
    ]
    width = max(len(amount) for _, amount in rows)
    _print_pins(preview.old, preview.new)
    print(f"\nTotal: {shown(preview.total)}")
    print_table([[label, amount.rjust(width)] for label, amount in rows])
    if preview.old.pin == preview.new.pin:
        print("\nThe workbook is on that edition already.")
    for note in preview.notes:
        print(f"\n{shown(note)}")
