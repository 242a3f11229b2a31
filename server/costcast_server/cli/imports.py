"""Commands that bring in data: `costcast import`, and `fetch` from a statistics office."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from costcast_server.cli import history_imports
from costcast_server.cli.options import Accept, Dates, Decimal, Sheet, WorkspaceOption
from costcast_server.cli.output import print_account, print_saved, progress_bars, shown

commands = typer.Typer()
imports = typer.Typer(help="Bring files into the workspace.", no_args_is_help=True)
commands.add_typer(imports, name="import")
imports.add_typer(history_imports.commands)

Column = Annotated[str | None, typer.Option(metavar="COLUMN", help="That column's heading.")]


@imports.command()
def indices(
    name: Annotated[str, typer.Option(help="The data set to start or add to, such as us.")],
    files: Annotated[list[Path] | None, typer.Argument(help="CSV, xlsx, xls, ods or zip.")] = None,
    macro: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Series named cpi, gdp and rate.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A readable name for each series.")
    ] = None,
    series: Column = None,
    period: Column = None,
    value: Column = None,
    decimal: Decimal = None,
    dates: Dates = None,
    sheet: Sheet = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop stored series and periods that the files lack.")
    ] = False,
    accept: Accept = False,
    link: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[SERIES=]FACTOR",
            help="For a new base year with no overlap: what the stored values are multiplied by.",
        ),
    ] = None,
    series_name: Annotated[
        str, typer.Option(metavar="NAME", help="The series, where the file does not name it.")
    ] = "",
    as_trades: Annotated[
        bool, typer.Option("--as-trades", help="Keep a CPI as a trade, to escalate by it.")
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Import monthly, quarterly or yearly price indices."""
    from costcast.imports.index_files import preview_indices
    from costcast.imports.indices.index_file import read_indices
    from costcast.imports.indices.labels import read_labels
    from costcast.imports.pending import Decisions, read_links
    from costcast.tables.options import ReadOptions
    from costcast.workspace.datasets import dataset_name
    from costcast.workspace.registry import workspace_for_import

    name, options = dataset_name(name), ReadOptions(decimal, dates, sheet)
    decisions = Decisions(replace, accept, read_links(link or []), series_name, as_trades)
    columns = {"series_column": series, "period_column": period, "value_column": value}
    prices = {path: read_indices(path, options, **columns) for path in files or []}
    economy = {path: read_indices(path, ReadOptions(decimal, dates)) for path in macro or []}
    names = {labels: read_labels(labels, ReadOptions())} if labels else {}
    for path, file in (prices | economy).items():
        print_account(f"{path}: {file.summary}", file.roles.items(), file.remarks())
    target = workspace_for_import(workspace)
    pending = preview_indices(target, name, prices, decisions, economy, names)
    pending.save()
    for remark in pending.remarks():
        print(shown(remark))
    print_saved(pending, pending.outcome)


@imports.command()
def places(
    file: Annotated[Path, typer.Argument(help="A row for each place, with its factor.")],
    place: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="The place's name. Repeatable.")
    ] = None,
    factor: Column = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the stored places that the file lacks.")
    ] = False,
    accept: Accept = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Location factors, for LOCATIONFACTOR."""
    from costcast.imports.places import import_places, read_places
    from costcast.tables.options import ReadOptions
    from costcast.workspace.registry import workspace_for_import

    given = read_places(file, ReadOptions(decimal, None, sheet), place or (), factor)
    target = workspace_for_import(workspace)
    for line in import_places(target, file, given, replace=replace, accept=accept):
        print(shown(line))
    print("Run `costcast refresh` to publish them.")


@commands.command()
def fetch(
    preset: Annotated[
        str, typer.Argument(help="us-ppi, de-office, de-residential, de-industrial or fred.")
    ],
    name: Annotated[
        str | None, typer.Option(help="The data set, if not the preset's name.")
    ] = None,
    series: Annotated[
        list[str] | None,
        typer.Option(metavar="ID[=LABEL]", help="A FRED series to add, now and at each Refresh."),
    ] = None,
    new_token: Annotated[
        bool, typer.Option("--new-token", help="Ask for your GENESIS token, and keep it.")
    ] = False,
    new_key: Annotated[
        bool, typer.Option("--new-key", help="Ask for your FRED API key, and keep it.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Start afresh: drop stored values and added series.")
    ] = False,
    accept: Accept = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Download official price indices. Each Refresh then updates them."""
    from costcast.imports.offices.credentials import FRED_KEY, GENESIS_TOKEN
    from costcast.imports.offices.fetch import fetch
    from costcast.imports.offices.presets import PRESETS, preset_name
    from costcast.imports.pending import Decisions
    from costcast.workspace.datasets import dataset_name
    from costcast.workspace.registry import workspace_for_import

    preset = preset_name(preset)
    name = dataset_name(name or preset)
    if new_token or (PRESETS[preset].building and sys.stdin.isatty() and not GENESIS_TOKEN.load()):
        GENESIS_TOKEN.save(_ask_for_secret("Your GENESIS token (free at genesis.destatis.de)"))
    if new_key:
        FRED_KEY.save(_ask_for_secret("Your FRED API key (or nothing, to use none)"))
    added = {key: label.strip() for key, _, label in (each.partition("=") for each in series or [])}
    target = workspace_for_import(workspace)
    with progress_bars() as progress:
        lines = fetch(target, name, preset, added, progress, Decisions(replace, accept))
    print(*map(shown, lines), sep="\n")
    print(f"It is in {target.folder}. Run `costcast refresh` to publish it.")


def _ask_for_secret(question: str) -> str:
    """It is no option's value, which would show in the shell's history and the process list."""
    if not sys.stdin.isatty():
        return sys.stdin.readline()
    return str(typer.prompt(question, default="", show_default=False, hide_input=True))
