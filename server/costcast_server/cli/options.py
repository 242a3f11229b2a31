"""Options that several commands take."""

import os
from typing import Annotated

import typer

WorkspaceOption = Annotated[
    str | None,
    typer.Option(
        "--workspace",
        metavar="FOLDER",
        help="A workspace's folder, name or id, in place of the current one.",
    ),
]
EditionOption = Annotated[
    str | None, typer.Option("--edition", metavar="PIN", help="An edition other than the newest.")
]
BrowserOption = Annotated[bool, typer.Option(help="Open the page in a web browser.")]


def remember_workspace(workspace: str | None) -> None:
    """Let `--workspace` stand before the command as well as after it."""
    if workspace:
        os.environ["COSTCAST_WORKSPACE"] = workspace
