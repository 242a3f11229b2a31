"""Commands that run the server, install the add-in, and find what is wrong with either."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from costcast.errors import CostcastError, UnavailableError
from costcast_server.cli.options import BrowserOption, WorkspaceOption, registry
from costcast_server.cli.output import shown

if TYPE_CHECKING:
    from costcast_addin.client import Client

commands = typer.Typer()


@commands.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    workspace: WorkspaceOption = None,
) -> None:
    """Run the calculation server here. A spreadsheet starts it by itself when it needs it."""
    # Before NumPy loads: a cell's sums are small, and a pool of threads would only take memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from costcast.home import home
    from costcast_server.process import serve as run

    def announce(address: str) -> None:
        print(f"Costcast answers at {address}, with the token in {home() / 'server.json'}.")
        print("`costcast open` shows its pages, and Ctrl+C stops it.", flush=True)

    run(port, workspace, announce)


@commands.command()
def stop() -> None:
    """Stop the calculation server."""
    print("The server has stopped." if connect().stop() else "No server was running.")


@commands.command("open")
def open_pages(browser: BrowserOption = True, workspace: WorkspaceOption = None) -> None:
    """Show the workspace's forecasts and their back-tests in a web browser."""
    from costcast_server.landing import landing_path

    print(f"The page is at {show_page(landing_path(workspace), browser)}")


def show_page(path: str, browser: bool) -> str:
    """Start the server if need be, and give a link to a page that works once."""
    import webbrowser

    with running_engine() as client:
        # With no screen, webbrowser would wait on a text browser in this terminal.
        has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
        if browser and has_screen:
            webbrowser.open(client.link(path))
        return client.link(path)


@contextmanager
def running_engine() -> Iterator["Client"]:
    from costcast_addin.client import EngineDownError

    # The server outlives this command, and must not carry its choice of workspace into cells.
    os.environ.pop("COSTCAST_WORKSPACE", None)
    try:
        with closing(connect()) as client:
            yield client
    except EngineDownError as error:
        raise UnavailableError(str(error)) from None


def connect() -> "Client":
    from costcast import __version__
    from costcast.home import home
    from costcast_addin.client import Client

    return Client(home(), sys.executable, __version__)


@commands.command()
def install() -> None:
    """Add Costcast to Excel on Windows, and to LibreOffice Calc. It is safe to repeat."""
    connect().stop()  # One that is running may be from before an upgrade.
    _in_each_program("install")


@commands.command()
def uninstall() -> None:
    """Take Costcast out of them again. Workspaces stay as they are."""
    _in_each_program("uninstall")


def _in_each_program(verb: str) -> None:
    """On Windows, LibreOffice is a second program, whose failure is reported but stops nothing."""
    from costcast_addin.libreoffice import installer as calc

    if sys.platform != "win32":
        print(getattr(calc, verb)())
    else:
        from costcast_addin.excel import installer as excel

        print(getattr(excel, verb)())
        try:
            if calc.find_soffice():
                print(getattr(calc, verb)())
        except CostcastError as error:
            print(error.for_terminal)


@commands.command()
def doctor(workspace: WorkspaceOption = None) -> None:
    """Check each link from a cell to its edition, and name the fix for any that is broken."""
    is_well = True
    for subject, check in _checks(workspace).items():
        try:
            print(f"ok    {subject}: {shown(check())}", flush=True)
        except CostcastError as error:
            print(f"FIX   {subject}: {shown(error.for_terminal)}", flush=True)
            is_well = False
    raise typer.Exit(0 if is_well else 1)


def _checks(workspace: str | None) -> dict[str, Callable[[], str]]:
    from costcast_addin.libreoffice.installer import check_extension, find_soffice

    checks = {"Edition": lambda: _check_edition(workspace), "Engine": _check_engine}
    if sys.platform == "win32":
        from costcast_addin.excel.checks import check_addin, check_link, check_policies

        checks |= {"Excel add-in": check_addin, "Excel link": check_link, "Office": check_policies}
    if sys.platform != "win32" or find_soffice():
        checks["LibreOffice"] = check_extension
    return checks


def _check_edition(choice: str | None) -> str:
    from costcast.editions.edition import newest_edition
    from costcast.editions.parts import verified_part

    workspace = registry().workspace(choice)
    workspace.settings()
    edition = newest_edition(workspace)
    for dataset in edition.manifest.datasets:
        for part in dataset.parts:
            verified_part(workspace.editions, part)
    return f"{edition.pin} in {workspace.folder} is whole"


def _check_engine() -> str:
    with running_engine() as client:
        server = client.ensure_running()
    return f"Costcast {server['version']} answers on port {server['port']}"
