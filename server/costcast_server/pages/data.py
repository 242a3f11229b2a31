"""The data sets, and each one's journal with undo, removal and its series' labels."""

import csv
import io
from functools import lru_cache
from typing import Any, NamedTuple

from flask import Blueprint, Response, g, redirect, render_template, request
from flask.typing import ResponseReturnValue

from costcast.errors import CostcastError
from costcast.imports.checks import DoubtError
from costcast.imports.undo import remove, undo
from costcast.workspace.datasets import IndexData, Key
from costcast.workspace.folder import Workspace
from costcast.workspace.journal import Journal, dataset_names, load_dataset
from costcast.workspace.journal_files import journal_state
from costcast.workspace.journal_tables import entry_rows, holding, revision_rows, table_of
from costcast_server.pages.home import dataset_states, newest_or_none
from costcast_server.pages.imports import CONTENTS, typed_labels

routes = Blueprint("data", __name__)
_SHOWN_REVISIONS = 200


class _Listing(NamedTuple):
    """`entries` ends each row with whether it can be undone. `series` has names and labels."""

    holding: str
    entries: list[list[Any]]
    revisions: list[Any]
    series: list[tuple[str, str, str, float]]
    is_removed: bool


@routes.get("/data")
def overview() -> str:
    states = dataset_states(g.workspace, newest_or_none(g.workspace))
    return render_template(
        "data.html", states=states, kinds=CONTENTS, names=dataset_names(g.workspace)
    )


@routes.route("/data/<kind>/<name>", methods=["GET", "POST"])
def journal(kind: str, name: str) -> ResponseReturnValue:
    key, problem = Key(kind, name), None
    if request.method == "POST":
        try:
            _change(Journal.named(g.workspace, kind, name))
            return redirect(f"{request.path}?changed", 303)
        except CostcastError as error:
            problem = error
    edition, state = newest_or_none(g.workspace), journal_state(g.workspace, key)
    listing = _listing(g.workspace, key, state, edition and edition.id)
    facts = {
        "problem": problem,
        "is_doubted": isinstance(problem, DoubtError),
        "seen": state,
    }
    return render_template(
        "journal.html", key=key, listing=listing, **facts
    ), 400 if problem else 200


@routes.get("/data/<kind>/<name>/csv")
def download(kind: str, name: str) -> Response:
    key, text = Journal.named(g.workspace, kind, name).key, io.StringIO()
    csv.writer(text).writerows(table_of(load_dataset(g.workspace, key)))
    return csv_file(text.getvalue(), f"{key.name} {key.kind}")


def csv_file(text: str, name: str) -> Response:
    """With a byte-order mark, by which Excel knows UTF-8."""
    response = Response(text.encode("utf-8-sig"), mimetype="text/csv")
    response.headers.set("Content-Disposition", "attachment", filename=f"{name}.csv")
    return response


def _change(journal: Journal) -> None:
    """Entries go by their numbers, so a page that is out of date must not act on them."""
    form = request.form
    if form.get("seen") != journal_state(journal.workspace, journal.key):
        raise CostcastError("A colleague has changed this data set. Look at it, and try again.")
    if "undo" in form:
        undo(journal, form.get("undo", 0, type=int), accept="accept" in form)
    elif "remove" in form:
        remove(journal)
    else:
        from costcast.imports.index_files import preview_indices
        from costcast.imports.pending import Decisions

        preview_indices(
            journal.workspace, journal.key.name, {}, Decisions(), {}, typed_labels()
        ).save()


@lru_cache(maxsize=8)
def _listing(workspace: Workspace, key: Key, state: str, edition: str | None) -> _Listing:
    """The state of the journal's files and the edition's id stand for all that is read here."""
    journal, series, revisions = Journal.named(workspace, *key), [], []
    try:
        revisions, data = revision_rows(journal), journal.data()
    except CostcastError:  # `holding` gives the reason.
        data = None
    if isinstance(data, IndexData):
        series = [
            (n, data.labels.get(n, ""), *max(each.items())) for n, each in data.prices.items()
        ]
    rows = [
        [*row[1:], own not in journal.cancelled]
        for row, own in zip(entry_rows(journal), journal.entries, strict=True)
    ]
    newest_first = [*revisions[:1], *revisions[:0:-1][:_SHOWN_REVISIONS]]
    return _Listing(holding(journal), rows[::-1], newest_first, series, not journal.in_force)
