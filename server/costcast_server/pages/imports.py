"""The import page: upload files, see what was understood, correct it, and save."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter, ValidationError

from costcast.errors import CostcastError, InputError, quoted
from costcast.imports.histories.roles import Choices
from costcast.imports.pending import Decisions, common_obstacle, read_links, save_all
from costcast.kinds import KINDS
from costcast.phrases import one_line
from costcast.remedies import MEANINGS
from costcast.tables.options import ReadOptions
from costcast.unitprices.kind import UNIT_PRICES
from costcast.workspace.datasets import NAME, dataset_name
from costcast.workspace.folder import Workspace
from costcast.workspace.journal import dataset_keys, dataset_names
from costcast_server.pages.uploads import Upload

if TYPE_CHECKING:
    from costcast_server.pages.previews import ImportPreview

CONTENTS = {key: kind.purpose for key, kind in KINDS.items()} | {
    "indices": "Price indices, for ESCALATE",
    "macro": "CPI, GDP and interest rate, beside price indices",
    "labels": "Names for series, beside price indices",
}
_BID_KINDS = {key: kind.noun for key, kind in KINDS.items() if kind.is_bid}
# Words of a file's name that do not say whose data it holds.
_GENERAL = re.compile(
    r"copy|kopie|of|von|the|new|final|export|download|data|book|sheet|table|bids?|tabs?"
    r"|tabulations?|letting|results?|unit|prices?|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may"
    r"|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?"
)

routes = Blueprint("imports", __name__)


@routes.route("/import", methods=["GET", "POST"])
def page() -> ResponseReturnValue:
    if request.method == "GET":
        return redirect(f"/w/{g.workspace.id}/data")
    try:
        return _answer(g.workspace)
    except CostcastError as error:
        return _show(problem=str(error)), 400


def typed_labels() -> dict[Path, dict[str, str]]:
    """The series' names that the user changed, as if they came from a file of labels."""
    rows = zip(*map(request.form.getlist, ("series", "label", "was")), strict=False)
    labels = {
        series: one_line(label) for series, label, was in rows if one_line(label) not in (was, "")
    }
    return {Path("names typed on a page"): labels} if labels else {}


def _show(**facts: object) -> str:
    names = dataset_names(g.workspace)
    facts |= {"kinds": CONTENTS, "names": names, "meanings": MEANINGS, "bid_kinds": _BID_KINDS}
    return render_template("import.html", **facts)


def _answer(workspace: Workspace) -> ResponseReturnValue:
    """Only what the user has seen is saved: the form carries the checksum of its preview."""
    form = request.form
    upload = (
        Upload(form["upload"]) if "upload" in form else Upload.of(request.files.getlist("files"))
    )
    name, kind = _name_and_kind(workspace, upload)
    # Roles that were chosen for another kind mean nothing for this one.
    choices = _choices(keeps_roles=form.get("shown_kind", kind) == kind)
    if kind:
        preview = _preview(workspace, [kind, *form.getlist("also")], name, upload, choices)
    else:
        preview = _recognised(workspace, name, upload, choices)
    kinds, pending, problem = (
        preview.kinds,
        preview.pending,
        upload.without_folders(preview.problem),
    )
    if "save" in form and pending:
        if form.get("seen") != preview.checksum:
            problem = "Nothing is saved yet, as the preview has changed. Check it, and save again."
        elif common_obstacle(pending):
            problem = "Nothing is saved, because some values look wrong. See below."
        else:
            save_all(pending)
            upload.discard()
            return _show(saved=f"{name} now holds {preview.outcome}.")
    facts = {"upload": upload, "chosen": choices.roles, "name": name, "fed": kinds}
    stored = kinds[0] if kinds[0] in KINDS else "indices"
    facts["of_its_kind"] = [key.name for key in dataset_keys(workspace) if key.kind == stored]
    return _show(preview=preview, problem=problem, **facts)


def _name_and_kind(workspace: Workspace, upload: Upload) -> tuple[str, str]:
    """As the user chose them. A file of labels goes to the data set that has its series."""
    from costcast_server.pages.previews import labelled_data_set

    name, kind = request.form.get("name", "").strip(), request.form.get("kind", "")
    if kind in ("", "labels") and (owner := labelled_data_set(workspace, upload.paths())):
        name, kind = name or owner, "labels"
    return dataset_name(re.sub(r"\s+", "-", name or _name_after(upload, workspace))), kind


def _name_after(upload: Upload, workspace: Workspace) -> str:
    """The data set that the first file's name mentions, or else its first distinctive word."""
    stem = unicodedata.normalize("NFKD", upload.paths()[0].stem).encode("ascii", "ignore")
    words = re.findall(r"[a-z]{2,40}", stem.decode().lower())
    distinctive = [word for word in words if NAME.fullmatch(word) and not _GENERAL.fullmatch(word)]
    for name in sorted(dataset_names(workspace), key=len, reverse=True):
        parts = set(re.split(r"[-_]", name))
        # "Ohio bids" is no file of the data set "bids".
        if parts <= set(words) and (not distinctive or parts & set(distinctive)):
            return name
    # North Carolina and North Dakota must not share a history.
    count = 2 if distinctive[:1] in (["north"], ["south"], ["east"], ["west"]) else 1
    return "-".join(distinctive[:count])[:40] or "data"


def _recognised(
    workspace: Workspace, name: str, upload: Upload, choices: Choices
) -> "ImportPreview":
    """The first kind that reads the files, or else the one that knows most of their columns.

    Any column of numbers passes for an index, so a kind that has this data set comes before it.
    """
    tried, known = [], [key.kind for key in dataset_keys(workspace) if key.name == name]
    for kinds in _by_likelihood(known):
        tried.append(preview := _preview(workspace, kinds, name, upload, choices, is_guess=True))
        if not preview.problem:
            preview.unfed = list(map(upload.without_folders, preview.unfed))
            return preview
    tried = [each for each in tried if each.kinds[0] in known and each.recognised_columns] or tried
    return max(reversed(tried), key=lambda each: each.recognised_columns)


def _by_likelihood(known: list[str]) -> Iterator[list[str]]:
    """Each kind, with the others that the same bid tab would feed.

    The `known` kinds have a data set of this name. They come first, and only they are fed.
    """
    kinds = dict.fromkeys([UNIT_PRICES.key, *KINDS, "indices"])
    together = [kind for kind in kinds if kind in _BID_KINDS]
    fed = [kind for kind in together if kind in known] or together
    for kind in sorted(kinds, key=lambda each: each not in known):
        leads = kind in fed and (kind in known or kind == UNIT_PRICES.key)
        yield fed[fed.index(kind) :] if leads else [kind]


def _decisions() -> Decisions:
    form = request.form
    return Decisions(
        replace="replace" in form,
        accept="accept" in form,
        links=read_links([each for each in form.get("link", "").split(";") if each.strip()]),
        series_name=form.get("series_name", ""),
        as_trades="as_trades" in form,
        id_prefix=form.get("id_prefix", ""),
    )


def read_options() -> ReadOptions:
    given = {option: request.form.get(option) or None for option in ("decimal", "dates", "sheet")}
    try:
        return TypeAdapter(ReadOptions).validate_python(given)
    except ValidationError:
        raise InputError(
            "The form names an unknown decimal mark or order. Send it again."
        ) from None


def _choices(*, keeps_roles: bool) -> Choices:
    form = request.form
    pairs = zip(form.getlist("heading"), form.getlist("role"), strict=False)
    return Choices(
        {heading: role for heading, role in pairs if role and keeps_roles},
        read_options(),
        form.get("letting"),
    )


def _preview(
    workspace: Workspace,
    kinds: list[str],
    name: str,
    upload: Upload,
    choices: Choices,
    *,
    is_guess: bool = False,
) -> "ImportPreview":
    # The readers load pandas, which would double the wait for the first cell.
    from costcast_server.pages.previews import history_preview, index_preview, label_preview

    if (kind := kinds[0]) in KINDS:
        kinds = list(dict.fromkeys([kind, *(each for each in kinds if each in _BID_KINDS)]))
        return history_preview(
            workspace, kinds, name, upload.paths(), choices, _decisions(), is_guess=is_guess
        )
    if kind not in CONTENTS:
        raise InputError(f"{quoted(kind)} is no kind of data. Choose one from the list.")
    if kind == "labels":
        return label_preview(workspace, name, upload.paths(), choices.options, typed_labels())
    return index_preview(
        workspace,
        name,
        upload.paths(),
        choices,
        _decisions(),
        typed_labels(),
        is_macro=kind == "macro",
    )
