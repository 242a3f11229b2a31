"""Commands that import past projects."""

from collections.abc import Callable, Iterable, Iterator
from inspect import Parameter, Signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from costcast.errors import InputError
from costcast.history_kind import LINE_ROLES, REPEATABLE, ROLES, TAB_ROLES, HistoryKind
from costcast.kinds import KINDS
from costcast_server.cli.options import Accept, Dates, Decimal, Sheet, WorkspaceOption
from costcast_server.cli.output import print_account, print_saved

if TYPE_CHECKING:
    from costcast.imports.histories.roles import Choices
    from costcast.imports.history_import import HistoryImport

commands = typer.Typer()

Files = Annotated[list[Path], typer.Argument(help="CSV, xlsx, xls, ods or zip.")]
Name = Annotated[str, typer.Option(help="The data set to start or add to, such as michigan.")]
Replace = Annotated[bool, typer.Option("--replace", help="Drop the stored projects first.")]
IdPrefix = Annotated[
    str, typer.Option(metavar="TEXT", help="Put before each id, where offices share numbers.")
]
Letting = Annotated[str | None, typer.Option(metavar="DATE", help="Bid tabs: the letting's date.")]


def reading_options(kind: HistoryKind) -> Iterator[tuple[str, Any, Any]]:
    """Each parameter's name, type and default. There is an option for each of the kind's roles."""
    for role in kind.roles:
        meaning = kind.role_help.get(role, ROLES[role])
        is_for_tabs = role in (*TAB_ROLES, *LINE_ROLES)
        text = f"Bid tabs: {meaning}." if is_for_tabs else f"{meaning[0].upper()}{meaning[1:]}."
        option = typer.Option(metavar="COLUMN", help=text + " Repeatable." * (role in REPEATABLE))
        takes = list[str] | None if role in REPEATABLE else str | None
        yield role.replace("-", "_"), Annotated[takes, option], None
    if kind.is_bid:
        yield "letting", Letting, None
    yield from (("decimal", Decimal, None), ("dates", Dates, None), ("sheet", Sheet, None))


def choices_in(given: dict[str, Any]) -> "Choices":
    """What the values of `reading_options` say about a file."""
    from costcast.imports.histories.roles import Choices
    from costcast.tables.options import ReadOptions

    options = ReadOptions(given["decimal"], given["dates"], given["sheet"])
    return Choices(_roles(given), options, given.get("letting"))


def signature_of(options: Iterable[tuple[str, Any, Any]]) -> Signature:
    return Signature(
        [
            Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
            for name, annotation, default in options
        ]
    )


def _options(kind: HistoryKind) -> Iterator[tuple[str, Any, Any]]:
    yield from (("files", Files, Parameter.empty), ("name", Name, Parameter.empty))
    yield from reading_options(kind)
    if kind.is_bid:
        others = " or ".join(k for k, each in KINDS.items() if each.is_bid and each is not kind)
        also = typer.Option(metavar="KIND", help=f"Feed {others} from the same files. Repeatable.")
        yield "also", Annotated[list[str] | None, also], None
    yield from (("replace", Replace, False), ("accept", Accept, False), ("id_prefix", IdPrefix, ""))
    yield "workspace", WorkspaceOption, None


def _command(kind: HistoryKind) -> Callable[..., None]:
    def run(**given: Any) -> None:
        _import(kind.key, given)

    run.__signature__ = signature_of(_options(kind))  # type: ignore[attr-defined]
    return run


for _kind in KINDS.values():
    commands.command(_kind.key, help=f"{_kind.purpose}.")(_command(_kind))


def _import(kind: str, given: dict[str, Any]) -> None:
    from costcast.imports.history_import import preview_histories
    from costcast.imports.pending import Decisions, common_obstacle, save_all
    from costcast.workspace.registry import workspace_for_import

    choices = choices_in(given)
    target, paths = workspace_for_import(given["workspace"]), list(map(Path, given["files"]))
    decisions = Decisions(given["replace"], given["accept"], id_prefix=given["id_prefix"])
    kinds = [kind, *(given.get("also") or [])]
    imports = preview_histories(target, kinds, given["name"], paths, choices, decisions)
    obstacle = common_obstacle(imports)
    for pending in imports:
        if len(imports) > 1:
            print(f"For {pending.journal.key}:")
        _print_accounts(pending, is_stopped=obstacle is not None)
    if obstacle:
        raise obstacle
    save_all(imports)
    for pending in imports:
        print_saved(pending, pending.outcome)


def _print_accounts(pending: "HistoryImport", *, is_stopped: bool) -> None:
    for file in (each for each in pending.accounts if each.columns):
        used_first = sorted(file.columns, key=lambda column: column.role == "ignore")
        roles = [(name, f"{role} ({why})" if why else role) for name, role, why in used_first]
        summary = "not imported" if is_stopped else file.summary
        print_account(f"{file.path}: {summary}", roles, file.remarks(is_stopped=is_stopped))


def _roles(given: dict[str, Any]) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role in ROLES:
        named = given.get(role.replace("-", "_")) or []
        for heading in [named] if isinstance(named, str) else named:
            if roles.setdefault(heading, role) != role:
                raise InputError(
                    f"'{heading}' is given to --{roles[heading]} and to --{role}. A column has "
                    "one role: drop one of them."
                )
    return roles
