"""A workspace's home page: first steps, the state of each data set, and Refresh."""

import json
import re
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue

from costcast.calendar.dates import read_date
from costcast.calendar.periods import month_of
from costcast.editions.backtest_records import model_record, panel_record
from costcast.editions.edition import Edition, newest_edition
from costcast.editions.manifest import DataSet
from costcast.errors import CostcastError, InputError, quoted
from costcast.imports.offices.credentials import FRED_KEY, GENESIS_TOKEN
from costcast.imports.offices.presets import fred_id
from costcast.kinds import KINDS
from costcast.phrases import counted
from costcast.starter import CREDIT, EXAMPLE_FORMULA, rests_on_starter
from costcast.workspace.datasets import Key, dataset_name
from costcast.workspace.folder import SETTINGS_FILE, Workspace
from costcast.workspace.general_index import country_of
from costcast.workspace.journal import Journal, dataset_keys
from costcast.workspace.journal_files import entry_files
from costcast.workspace.registry import Registry
from costcast_server.buttons.caller import Caller
from costcast_server.buttons.choices import use_workspace
from costcast_server.buttons.refresh import last_state, launch

routes = Blueprint("home", __name__)
PRESETS = {
    "us-ppi": "United States: producer and contractor prices",
    "de-office": "Germany: office buildings",
    "de-residential": "Germany: residential buildings",
    "de-industrial": "Germany: industrial buildings",
    "fred": "Only the FRED series named below",
}


class DataSetState(NamedTuple):
    """`published` is how the newest edition has it. `waiting` counts the entries that it lacks."""

    key: Key
    published: DataSet | None
    waiting: int
    age: str = ""
    record: str = ""


def newest_or_none(workspace: Workspace) -> Edition | None:
    with suppress(CostcastError):
        return newest_edition(workspace)
    return None


def dataset_states(workspace: Workspace, edition: Edition | None) -> list[DataSetState]:
    """Of every data set, even a removed one, which can be brought back."""
    published = {each.key: each for each in edition.manifest.datasets} if edition else {}
    states = []
    for key in dataset_keys(workspace):
        if edition and (dataset := published.get(key)):
            unseen = set(entry_files(workspace, key)) - set(dataset.entries)
            waiting = sum(not each.startswith("000000") for each in unseen)
            states.append(
                DataSetState(key, dataset, waiting, _age(dataset), _record(edition, dataset))
            )
        else:
            states.append(DataSetState(key, None, len(Journal.open(workspace, key).unpublished)))
    return states


def _age(dataset: DataSet) -> str:
    if not (last := re.search(r" to (\d{4}\S*)$", dataset.summary)):
        return "Undated"
    months = max(month_of(date.today()) - round(read_date(last[1]).end), 0)
    return counted(months // 12, "year") if months >= 36 else counted(months, "month")


def _record(edition: Edition, dataset: DataSet) -> str:
    if dataset.kind == "indices":
        name = dataset.name
        return panel_record(edition.panels[name], edition.panel_report(name)).headline
    for model in (each for each in edition.histories.fitted if each.dataset is dataset):
        return f"{model.item}: " * bool(model.item) + model_record(model).headline
    return "Too few projects for a model"


def _has_new_settings(workspace: Workspace, edition: Edition | None) -> bool:
    """A Refresh adds ready baskets to its edition's settings, so those are left out."""
    if not edition:
        return False
    published = edition.manifest.settings
    own = {name: basket for name, basket in published.baskets.items() if not basket.ready}
    is_later = (
        workspace.folder / SETTINGS_FILE
    ).stat().st_mtime > edition.manifest.published.timestamp()
    return is_later and workspace.settings() != published.model_copy(update={"baskets": own})


def _lacks_country(edition: Edition) -> bool:
    """Whether some indices are a known country's, and the team has not said where it works."""
    is_unsaid = edition.manifest.settings.country is None
    if not (is_unsaid and any(map(country_of, edition.catalogue.trades))):
        return False
    with suppress(CostcastError):
        return edition.workspace.settings().country is None
    return False


@routes.get("/")
def page(problem: str = "") -> str:
    workspace, edition = g.workspace, newest_or_none(g.workspace)
    states = [each for each in dataset_states(workspace, edition) if each.published or each.waiting]
    return render_template(
        "home.html",
        edition=edition,
        states=states,
        has_new_settings=workspace.folder.is_dir() and _has_new_settings(workspace, edition),
        has_indices=any(each.key.kind == "indices" for each in states),
        asks_country=bool(edition and _lacks_country(edition)),
        starter=(CREDIT, EXAMPLE_FORMULA) if edition and rests_on_starter(edition) else None,
        job=last_state(workspace),
        kinds=KINDS,
        presets=PRESETS,
        workspaces=Registry.load().folders,
        problem=problem,
    )


@routes.post("/refresh")
def refresh() -> ResponseReturnValue:
    launch(g.workspace, "start" if "start" in request.form else "refresh")
    return redirect(f"/w/{g.workspace.id}/", 303)


@routes.post("/country")
def country() -> ResponseReturnValue:
    try:
        with g.workspace.editing_settings() as settings:
            settings["country"] = request.form.get("country", "")
    except CostcastError as error:
        return page(str(error)), 400
    launch(g.workspace, "refresh")
    return redirect(f"/w/{g.workspace.id}/", 303)


@routes.post("/download")
def download() -> ResponseReturnValue:
    form = request.form
    try:
        if (preset := form.get("preset", "")) not in PRESETS:
            raise InputError(f"{quoted(preset)} is no source of data. Choose one from the list.")
        asked = {
            "name": dataset_name(form.get("name", "").strip() or preset),
            "preset": preset,
            "series": {
                fred_id(each): "" for each in re.findall(r"[^\s,;]+", form.get("series", ""))
            },
            "accepted_warning": form.get("accepted_warning", "")[:64],
        }
        if token := form.get("token", "").strip():
            GENESIS_TOKEN.save(token)
        if (key := form.get("key", "").strip()) or "no_key" in form:
            FRED_KEY.save(key)
    except CostcastError as error:
        return page(str(error)), 400
    launch(g.workspace, json.dumps(asked))
    return redirect(f"/w/{g.workspace.id}/", 303)


@routes.get("/progress")
def progress() -> dict[str, str]:
    return {"progress": last_state(g.workspace).get("progress", "")}


@routes.post("/workspace")
def switch() -> ResponseReturnValue:
    """Joining never starts a workspace, or a typing error in a path would split a team in two."""
    folder = Path(request.form.get("folder", "").strip().strip('"'))
    try:
        if not folder.is_absolute():
            raise InputError(f"{quoted(str(folder))} is no full path. Copy the folder's address.")
        if "start" not in request.form and not (folder / SETTINGS_FILE).is_file():
            raise InputError(
                f"{folder} holds no workspace. Check the path and that its drive has synced, or "
                "press Start a new one."
            )
        used = use_workspace(Caller(g.choice, None), folder)
    except (CostcastError, OSError, ValueError) as error:
        return page(str(error)), 400
    return redirect(f"/w/{used['id']}/", 303)


@routes.get("/forecasts")
def forecasts() -> ResponseReturnValue:
    edition = newest_or_none(g.workspace)
    return redirect(f"/{edition.pin}/" if edition else f"/w/{g.workspace.id}/")
