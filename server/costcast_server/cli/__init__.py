"""The `costcast` command. Each command loads what it needs, so that the others start quickly."""

import atexit
import gc
import io
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from costcast.errors import CostcastError
from costcast_server.cli import (
    data,
    editions,
    first_use,
    formulas,
    imports,
    review,
    server,
    workbooks,
    workspaces,
)
from costcast_server.cli.options import WorkspaceOption, remember_workspace
from costcast_server.cli.output import shown

_SECTIONS = {
    "Start": ("start", "demo", "install", "workspace"),
    "Bring in data": ("fetch", "import", "data", "refresh"),
    "Estimate": ("new", "calc", "trades", "histories", "open"),
    "Check and issue": ("backtest", "revisions", "editions", "pin", "compare", "basis", "export"),
    "After a letting": ("review",),
    "Maintain": ("doctor", "serve", "stop", "uninstall"),
}


class _InWorkingOrder(TyperGroup):
    """Typer groups commands only through Rich, which is slow to load."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(n.ljust(width), self.commands[n].get_short_help_str(200)) for n in names]
                )


app = typer.Typer(
    cls=_InWorkingOrder,
    help="Construction cost forecasts as spreadsheet formulas. Begin with `costcast start`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in (first_use, workspaces, editions, imports, data, formulas, workbooks, review, server):
    app.add_typer(module.commands)


def _show_version(wanted: bool) -> None:
    if wanted:
        from costcast import __version__

        print(f"Costcast {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    workspace: WorkspaceOption = None,
    version: bool = typer.Option(
        False, "--version", callback=_show_version, help="Show the version."
    ),
) -> None:
    remember_workspace(workspace)


def main() -> None:
    # Most of a command's time goes on loading libraries, whose objects are never garbage.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe cannot carry every letter of a series' name.
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="costcast")
    except CostcastError as error:
        sys.exit("\n".join(map(shown, error.for_terminal.split("\n"))))
