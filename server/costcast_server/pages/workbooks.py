"""Workbooks with no add-in: a template to download, or a file to calculate, compare or issue."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from flask import Blueprint, g, render_template, request, send_file
from flask.typing import ResponseReturnValue

from costcast.editions.edition import newest_edition
from costcast.errors import CostcastError, InputError
from costcast.workspace.files import write_whole
from costcast_server.pages.home import newest_or_none
from costcast_server.pages.uploads import Upload

routes = Blueprint("workbooks", __name__)


class Results(NamedTuple):
    """Files by name, figures to show by their labels, and notes for the user."""

    files: dict[str, bytes]
    figures: list[tuple[str, float]]
    notes: list[str]


@routes.get("/workbooks")
def page(problem: str = "", made: Results | None = None, token: str = "") -> str:
    from costcast_templates.templates.catalogue import template_names

    edition, templates = newest_or_none(g.workspace), template_names(g.workspace)
    facts = {"problem": problem, "made": made, "token": token}
    return render_template("workbooks.html", edition=edition, templates=templates, **facts)


@routes.get("/workbooks/new/<name>")
def template(name: str) -> ResponseReturnValue:
    from costcast_templates.templates.catalogue import new_workbook

    try:
        content = new_workbook(name, newest_edition(g.workspace))
    except CostcastError as error:
        return page(str(error)), 400
    return send_file(io.BytesIO(content), as_attachment=True, download_name=f"{name}.xlsx")


@routes.post("/workbooks")
def work() -> ResponseReturnValue:
    """Only the results are kept, for a day, and never the user's own files."""
    try:
        job = _JOBS.get(request.form.get("job", ""), _calculate)
        upload = Upload.of([*request.files.getlist("file"), *request.files.getlist("second")])
    except CostcastError as error:
        return page(str(error)), 400
    try:
        made = job(*upload.paths()[:2])
        made = made._replace(notes=list(map(upload.without_folders, dict.fromkeys(made.notes))))
        return page(made=made, token=Upload.of_results(made.files).token)
    except CostcastError as error:
        return page(upload.without_folders(str(error))), 400
    finally:
        upload.discard()


@routes.get("/workbooks/result/<token>/<int:number>")
def result(token: str, number: int) -> ResponseReturnValue:
    for path in Upload(token).paths()[number : number + 1]:
        return send_file(path, as_attachment=True)
    raise InputError("There is no such file. Send the workbook again.")


def _calculate(path: Path, _: Path | None = None) -> Results:
    """On its own edition, so that nothing moves unasked."""
    from costcast_templates.issue import pinned_copy
    from costcast_templates.xlsx.workbook import SavedWorkbook

    pin = SavedWorkbook(path).pin
    workbook, edition, notes = pinned_copy(path, pin, g.choice if pin else g.workspace.folder)
    notes = [f"It is calculated on {edition.manifest.title}.", *notes]
    return Results({f"{path.stem} (calculated){path.suffix}": workbook}, [], notes)


def _move(path: Path, _: Path | None = None) -> Results:
    from costcast_templates.issue import pinned_copy, preview_move

    workbook, edition, notes = pinned_copy(path, newest_edition(g.workspace).pin, g.choice)
    figures = []
    try:
        move = preview_move(path, edition.pin, workspace=g.choice)
        figures = [("As pinned", move.before), *move.causes.items(), ("After the move", move.after)]
    except CostcastError as error:
        notes.append(f"The change of its total cannot be shown. {error}")
    return Results(
        {f"{path.stem} (e{edition.manifest.number}){path.suffix}": workbook}, figures, notes
    )


def _issue(path: Path, entries: Path | None = None) -> Results:
    """A program without the add-in saves errors in Costcast's cells, so it is calculated first."""
    from costcast_templates.issue import basis_of, basis_workbook, export_values

    write_whole(path, *_calculate(path).files.values(), private=True)
    basis, copy = (
        basis_of(path, g.choice, path.name, entries),
        export_values(path, g.choice, ".xlsx"),
    )
    files = {
        f"{path.stem} (values).xlsx": copy.workbook,
        f"{path.stem} (basis).xlsx": basis_workbook(basis),
    }
    return Results(files, [], [*basis.notes, *copy.notes])


def _compare(path: Path, earlier: Path | None = None) -> Results:
    from costcast_templates.issue.reconciliation import reconcile
    from costcast_templates.issue.reconciliation_workbook import reconciliation_workbook

    if not earlier:
        raise InputError("A comparison needs two workbooks. Choose the earlier issue as well.")
    found = reconcile(earlier, path, workspace=g.choice)
    causes = [(cause, found.total(cause)) for cause in found.causes]
    cents = [("Earlier issue", found.old.total), *causes, ("Later issue", found.new.total)]
    files = {f"{path.stem} (reconciliation).xlsx": reconciliation_workbook(found)}
    return Results(
        files, [(label, each / 100) for label, each in cents], found.old.notes + found.new.notes
    )


def _review(tab: Path, _: Path | None = None) -> Results:
    from costcast.unitprices.review.letting import review_letting
    from costcast_templates.review.workbook import overview, review_workbook

    confirm = None if "accept" in request.form else "tick the box below and send the tab again"
    found = review_letting(tab, workspace=g.workspace.folder, confirm=confirm)
    files = {f"{tab.stem} (review).xlsx": review_workbook(found)}
    return Results(files, [], [*overview(found), *found.notes])


_JOBS: dict[str, Callable[..., Results]] = {
    "move": _move,
    "issue": _issue,
    "compare": _compare,
    "review": _review,
}
