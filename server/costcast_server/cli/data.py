"""`costcast data` and `costcast revisions`: what the journals hold, and taking it back."""

import csv
import io
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from costcast import remedies
from costcast.errors import UnavailableError, quoted
from costcast.kinds import dataset_kinds
from costcast_server.cli.options import (
    Accept,
    WorkspaceOption,
    pins_for,
    registry,
    remember_workspace,
)
from costcast_server.cli.output import print_table, shown

if TYPE_CHECKING:
    from costcast.workspace.journal import Journal

commands = typer.Typer()
data = typer.Typer(help="List the data sets and their entries; show, undo or remove one.")
commands.add_typer(data, name="data")

Kind = Annotated[str, typer.Argument(help=f"One of {', '.join(dataset_kinds())}.")]
Name = Annotated[str, typer.Argument(help="The data set.")]


def _journal(workspace: str | None, kind: Kind, name: str) -> "Journal":
    from costcast.workspace.journal import Journal

    return Journal.named(registry().connected(workspace), kind, name)


@data.callback(invoke_without_command=True)
def listing(context: typer.Context, workspace: WorkspaceOption = None) -> None:
    remember_workspace(workspace)
    if context.invoked_subcommand:
        return
    from costcast.workspace.journal import Journal, dataset_keys
    from costcast.workspace.journal_tables import entry_rows, holding

    chosen = registry().connected(workspace)
    journals = [Journal.open(chosen, key) for key in dataset_keys(chosen)]
    for journal in journals:
        print(f"{journal.key}: {shown(holding(journal))}")
        print_table([["", "Entry", "When (UTC)", "By", "What", "State"], *entry_rows(journal)])
        print()
    if not journals:
        print(f"{chosen.folder} has no data yet. Start with `costcast import` or `costcast fetch`.")
    elif any(journal.unpublished for journal in journals):
        print("`costcast refresh` publishes the entries that are in no edition yet.")


@data.command()
def show(
    kind: Kind,
    name: Name,
    edition: Annotated[
        str | None, typer.Option(metavar="PIN", help="Show it as this edition holds it.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Write a data set as CSV to standard output."""
    from costcast.workspace.journal import load_dataset
    from costcast.workspace.journal_tables import table_of

    if edition:
        published = pins_for(workspace).edition(edition)
        held = published.data(published.dataset(kind, name))
    else:
        journal = _journal(workspace, kind, name)
        held = load_dataset(journal.workspace, journal.key)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    csv.writer(sys.stdout, lineterminator="\n").writerows(table_of(held))


@data.command()
def undo(
    kind: Kind,
    name: Name,
    entry: Annotated[
        int | None, typer.Argument(metavar="[N]", help="Its number in `costcast data`.")
    ] = None,
    accept: Accept = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Take back the last entry that is in force, or entry N."""
    from costcast.imports.undo import undo
    from costcast.workspace.journal_tables import described, holding

    journal = _journal(workspace, kind, name)
    undone = undo(journal, entry, accept=accept)
    print(shown(f"Entry {journal.position(undone)} is undone: {described(journal, undone)}."))
    print(f"{journal.key}: {shown(holding(_journal(workspace, kind, name)))}")
    if (taken := journal.entries[undone]) and taken.action == "fetch":
        print("A Refresh downloads again for as long as an earlier download is in force.")
    _print_next(journal)


@data.command()
def remove(kind: Kind, name: Name, workspace: WorkspaceOption = None) -> None:
    """Leave a data set out of new editions. Published ones keep it."""
    from costcast.imports.undo import remove

    remove(journal := _journal(workspace, kind, name))
    print(f"{journal.key} is removed. Published editions keep it.")
    _print_next(journal)


def _print_next(journal: "Journal") -> None:
    print(
        f"Run `costcast refresh` to publish this. `costcast data undo {journal.key} "
        f"{len(journal.entries) + 1}` takes it back."
    )


@commands.command()
def revisions(name: Name, workspace: WorkspaceOption = None) -> None:
    """List the stored values that a download or an import has changed, newest last."""
    from costcast.workspace.datasets import dataset_name
    from costcast.workspace.journal import Journal, dataset_keys
    from costcast.workspace.journal_tables import revision_rows

    chosen = registry().connected(workspace)
    keys = [key for key in dataset_keys(chosen) if key.name == dataset_name(name)]
    if not keys:
        raise UnavailableError(
            f"No data set is named {quoted(name)}.", remedies.listed("data", "Data")
        )
    for key in keys:
        heads, *rows = revision_rows(Journal.open(chosen, key))
        if not rows:
            print(f"No value of {key} has been revised.")
            continue
        if len(keys) > 1:
            print(f"{key}:")
        print_table([heads, *rows], decimals=3)
