"""The buttons about editions, workspaces and templates."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from costcast.editions.edition import Edition, newest_edition
from costcast.errors import CostcastError
from costcast.formulas.declarations import FORMULAS
from costcast.workspace.files import write_new
from costcast.workspace.folder import SETTINGS_FILE, Workspace
from costcast.workspace.registry import Registry
from costcast_server.buttons.caller import Caller
from costcast_server.landing import landing_path

MenuItem = tuple[str, str, str]  # Its group, its label and its value.


def edition_status(caller: Caller) -> dict[str, str]:
    """A few words for the ribbon, and the details behind them."""
    try:
        edition = caller.edition()
        newest = newest_edition(edition.workspace)
    except CostcastError as error:
        return {
            "label": "Unknown edition" if caller.pin else "No edition",
            "details": error.for_cell,
        }
    if not caller.pin:
        details = "With no pin, a workbook takes the newest edition at its first calculation: "
        return {"label": "No pin yet", "details": details + _described(edition)}
    number, details = edition.manifest.number, f"This workbook uses edition {_described(edition)}"
    if newest.id == edition.id:
        return {
            "label": f"Edition {number}, the newest",
            "details": f"{details}\nIt is the newest.",
        }
    return {
        "label": f"Edition {number}, and {newest.manifest.number} is newer",
        "details": f"{details}\nRefresh Forecasts offers the newer {_described(newest)}",
    }


def _described(edition: Edition) -> str:
    manifest = edition.manifest
    return (
        f"{edition.pin} of {edition.workspace.name}, published by {manifest.publisher} on "
        f"{manifest.published:%Y-%m-%d}.{' Its data is SIMULATED.' * manifest.simulated}"
    )


def dashboard(caller: Caller) -> str:
    return f"/{caller.edition().pin}/" if caller.pin else landing_path(caller.choice)


def workspace_choices(caller: Caller) -> list[MenuItem]:
    registry = Registry.load()
    known = [
        ("", f"{folder.name}{' (current)' * (key == registry.current)}: {folder}", str(folder))
        for key, folder in registry.folders.items()
    ]
    return [*known, ("", "Another folder...", "")]


def is_workspace(caller: Caller, folder: Path) -> bool:
    """One that was added counts while its drive is away, so that no new one takes its place."""
    return folder in Registry.load().folders.values() or (folder / SETTINGS_FILE).exists()


def use_workspace(caller: Caller, folder: Path) -> dict[str, str | None]:
    join = Workspace.open if is_workspace(caller, folder) else Workspace.create
    workspace, newest = join(folder.resolve()), None
    Registry.load().add(workspace, use=True)
    with suppress(CostcastError):
        newest = newest_edition(workspace).pin
    return {"id": workspace.id, "newest": newest}


def template_choices(caller: Caller) -> list[MenuItem]:
    from costcast_templates.templates.catalogue import template_names

    names = template_names(caller.newest_of_current_workspace().workspace)
    return [("", f"{name}: {about}", name) for name, about in names.items()]


def new_from_template(caller: Caller, template: str, path: Path) -> None:
    from costcast_templates.templates.catalogue import new_workbook

    write_new(path, new_workbook(template, caller.newest_of_current_workspace()))


def formula_choices(caller: Caller) -> list[MenuItem]:
    """Each formula has only its name filled in, so that no made-up amount gets into an estimate."""
    subjects = sorted(_subjects(caller.edition()), key=lambda each: list(FORMULAS).index(each[0]))
    return [(formula, label, _typed(formula, name)) for formula, label, name in subjects]


def _subjects(edition: Edition) -> Iterator[tuple[str, str, str]]:
    """A formula, with the label and the full name of something that it can be asked about."""
    for name, formula in FORMULAS.items():
        if not formula.lines and any(each.name == "trade" for each in formula.arguments):
            for trade in edition.catalogue.trades:
                yield name, f"{trade.full_name} {trade.label}".strip(), trade.full_name
    for model in edition.histories.fitted:
        for formula in model.kind.formulas:
            yield from ((formula.name, *each) for each in model.subjects(formula))


def _typed(formula: str, name: str) -> str:
    text = '"' + name.replace('"', '""') + '"'
    required = [each for each in FORMULAS[formula].arguments if each.required]
    return f"={formula}({','.join(text if each.kind == 'name' else '' for each in required)})"
