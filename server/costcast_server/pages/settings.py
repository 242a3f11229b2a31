"""Forms for the team's settings. Each changes one entry of costcast.toml and keeps comments."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from pydantic_core import to_json

from costcast.editions.edition import Edition
from costcast.errors import CostcastError, InputError, quoted
from costcast.escalation.catalogue import TradeCatalogue
from costcast.escalation.views import check_in_force
from costcast.frozen import faults
from costcast.names import plain, suggestion
from costcast.phrases import one_line
from costcast.places import Places
from costcast.workspace.files import checksum
from costcast.workspace.migration import migrate
from costcast.workspace.settings import Settings
from costcast_server.pages.form import read_typed_number
from costcast_server.pages.home import newest_or_none
from costcast_server.pages.imports import read_options
from costcast_server.pages.panel import forecast_chart, trade_title
from costcast_server.pages.uploads import Upload

routes = Blueprint("settings", __name__)
# The keys that lead to an entry in the settings, and its new value, or None to remove it.
Change = tuple[tuple[str, ...], Any]
_LIKELY_FRACTION = 0.2


@routes.app_template_global()
def entry_checksum(*keys: str) -> str:
    """A form sends it back, so that a colleague's later change is never overwritten."""
    return _checksum(g.settings, keys)


def _checksum(settings: dict[str, Any], keys: tuple[str, ...]) -> str:
    return checksum(to_json(_entry(settings, keys)))[:16]


def _entry(settings: dict[str, Any], keys: tuple[str, ...]) -> Any:
    entry: Any = settings
    for key in keys:
        entry = (entry or {}).get(key)
    return entry


def _plain_settings() -> dict[str, Any]:
    settings: dict[str, Any] = g.workspace.settings().model_dump(mode="json", exclude_defaults=True)
    return settings


@routes.route("/settings", methods=["GET", "POST"])
def page() -> ResponseReturnValue:
    edition, problem, section = newest_or_none(g.workspace), "", request.form.get("section", "")
    # An entry that was just removed stays in its form, so that it can be put back.
    stored, shown_names, removed = g.workspace.settings(), request.args.to_dict(), ""
    if request.method == "POST" and "more" not in request.form:
        try:
            if "file" in request.files:
                _import_places()
            else:
                _save(_change(section), edition)
            if "remove" not in request.form or section not in ("views", "baskets", "places"):
                return redirect(f"{request.path}?saved={section}#{section}", 303)
            removed = request.form.getlist("remove")[-1]
            shown_names = {section: removed}
        except CostcastError as error:
            problem = str(error)
    g.settings = _plain_settings()
    trades = edition.catalogue.trades if edition else []
    shown = render_template(
        "settings.html",
        edition=edition,
        settings=g.workspace.settings(),
        trades={trade.full_name: trade_title(trade) for trade in trades},
        histories=[d for d in edition.manifest.datasets if d.kind != "indices"] if edition else [],
        problem=problem,
        section=section,
        stored=stored,
        shown_names=shown_names,
        removed=removed,
    )
    return shown, 400 if problem else 200


@routes.post("/settings/preview")
def preview() -> str:
    """A house view, drawn on its trade's forecast as it is typed."""
    edition = newest_or_none(g.workspace)
    try:
        if not edition:
            raise InputError("There is no forecast to draw it on yet.")
        (_, name), view = _view()
        model = _catalogue(edition, (("views", name), None))
        own = (
            _catalogue(edition, (("views", name), view | {"reason": "Preview"}))
            if view.keys() - {"reason"}
            else model
        )
        chart = forecast_chart(own.curve(own.find(name)), 6, beside=model.curve(model.find(name)))
        return render_template("view_chart.html", drawn=chart)
    except CostcastError as error:
        return render_template("view_chart.html", problem=str(error))


def _change(section: str) -> Change:
    if section not in _SECTIONS:
        raise InputError("The form is incomplete. Load the page again.")
    if keys := request.form.getlist("remove"):
        if len(keys) < 2 or keys[0] in ("id", "demo", "format"):
            raise InputError("The form is incomplete. Load the page again.")
        return tuple(keys), None
    return _SECTIONS[section]()


def _save(change: Change, edition: Edition | None) -> None:
    keys, _ = change
    migrate(g.workspace)
    with g.workspace.editing_settings() as document:
        edited = (*keys[:-1], _edited() or keys[-1])
        absent = _checksum({}, keys)
        shown = {keys: absent, edited: absent if _is_copy() else request.form.get("seen", absent)}
        for each, was in shown.items():
            if was != _checksum(_plain_settings(), each):
                raise InputError(
                    f"{quoted(each[-1])} is set already, or a colleague has just changed it. "
                    "Nothing was saved. Look at it in the list, and edit it there."
                )
        if edition and keys[0] in ("baskets", "views"):
            _check(edition, [(edited, None), change] if edited != keys else [change])
        if edited != keys and edited[-1] in document.get(keys[0], {}):
            # Moved whole, so that its comments go with it.
            document[keys[0]][keys[-1]] = document[keys[0]].pop(edited[-1])
        _apply(document, change)


def _is_copy() -> bool:
    return "copy" in request.form


def _edited() -> str:
    """The entry that the form was opened on, whose place the saved one takes."""
    return "" if _is_copy() else request.form.get("editing", "")


def _check(edition: Edition, changes: list[Change]) -> None:
    """A removal is never refused for another entry's fault, or two faults would lock each other."""
    if changes[-1][1] is None:
        try:
            check_in_force(_catalogue(edition).trades)
        except CostcastError:
            return
    check_in_force(_catalogue(edition, *changes).trades)


def _apply(settings: Any, change: Change) -> None:
    (*tables, last), value = change
    for key in tables:
        if key not in settings:
            settings[key] = {}
        settings = settings[key]
    if value is None:
        settings.pop(last, None)
    elif isinstance(value, dict) and last in settings:
        # Changed in place, so that comments inside the entry stay.
        for key in set(settings[last]) - value.keys():
            del settings[last][key]
        for key, each in value.items():
            _apply(settings[last], ((key,), each))
    else:
        settings[last] = value


def _catalogue(edition: Edition, *changes: Change) -> TradeCatalogue:
    """The edition's trades under the changed settings. Making it checks every name."""
    changed, published = _plain_settings(), edition.manifest.settings
    for change in changes:
        _apply(changed, change)
    try:
        settings = Settings.model_validate(changed)
    except ValidationError as error:
        raise InputError(faults(error)) from None
    taken = {plain(each) for n, b in settings.baskets.items() for each in (n, *b.aliases)}
    ready = {n: b for n, b in published.baskets.items() if b.ready and plain(n) not in taken}
    settings = settings.model_copy(update={"baskets": ready | settings.baskets})
    return TradeCatalogue(edition.panels.values(), settings)


def _text(name: str, label: str) -> str:
    if not (text := one_line(request.form.get(name, ""))):
        raise InputError(f"{label} is blank. Fill it in.")
    return text


def _pairs(names: str, numbers: str, read: Callable[[str], float]) -> dict[str, float]:
    """Rows of two fields, without the empty ones."""
    pairs = {}
    for name, number in zip(*map(request.form.getlist, (names, numbers)), strict=False):
        if name.strip() in pairs or bool(name.strip()) != bool(number.strip()):
            raise InputError(f"{quoted(name or number)} is given twice, or its row is half filled.")
        if name.strip():
            pairs[name.strip()] = read(number)
    return pairs


def _percent(text: str) -> float:
    return read_typed_number(text.strip().removesuffix("%"))


def _rate(text: str) -> float:
    """As a fraction. A cell shows 4% as 0.04, so such a number needs its sign to mean 0.04%."""
    percent = _percent(text)
    if 0 < abs(percent) <= _LIKELY_FRACTION and "%" not in text:
        raise InputError(
            f"Rates are in percent. Write {100 * percent:g} for {100 * percent:g}% a year, or "
            f"{percent:g}% if you mean so little."
        )
    if not -50 < percent < 100:
        raise InputError(f"{percent:g}% a year is no likely rate. Write 4 for 4%.")
    return round(percent / 100, 10)


def _basket() -> Change:
    weights = _pairs("series", "share", _percent)
    if not weights:
        raise InputError("The basket has no series. Give each one with its share.")
    name = _text("name", "The basket's name")
    basket: dict[str, Any] = {"base": _text("base", "The base period"), "weights": weights}
    if aliases := _aliases(name):
        basket["aliases"] = aliases
    return ("baskets", name), basket


def _aliases(name: str) -> list[str]:
    """A renamed basket still answers to its earlier names, so that workbooks go on working."""
    others = dict(g.workspace.settings().baskets)
    own = others.pop(_edited(), None)
    for other, basket in others.items():
        if plain(name) in map(plain, basket.aliases):
            raise InputError(
                f"Formulas that say {quoted(name)} get the basket {quoted(other)}. Choose another "
                "name, or edit that basket and have it forget this one."
            )
    dropped = {plain(each) for each in (name, *request.form.getlist("forget"))}
    return [each for each in (*own.aliases, _edited()) if plain(each) not in dropped] if own else []


def _view() -> Change:
    view: dict[str, Any] = {"reason": one_line(request.form.get("reason", ""))}
    if rate := request.form.get("rate", "").strip():
        view["rate"] = _rate(rate)
    if rates := _pairs("year", "year_rate", _rate):
        view["rates"] = rates
    if values := _pairs("period", "level", read_typed_number):
        view["values"] = values
    return ("views", _text("name", "The trade")), view


def _place() -> Change:
    name, factor = _text("name", "The place"), read_typed_number(_text("factor", "The factor"))
    places = g.workspace.settings().places
    others = {each: own for each, own in places.items() if each not in (name, _edited())}
    if factor <= 0:
        raise InputError(f"The factor is {factor:g}. Give one above zero, such as 1.18.")
    if name not in places and (same := Places(others).match(name)):
        raise InputError(
            f"{quoted(name)} is set already, as {quoted(same)}. Edit it in the list, or add the "
            "state of another place of that name."
        )
    if others and not min(others.values()) / 3 < factor < 3 * max(others.values()):
        usual = sorted(others.values())[len(others) // 2]
        raise InputError(
            f"{factor:g} is on another scale than the others, which are near {usual:g}."
        )
    return ("places", name), factor


def _import_places() -> None:
    from costcast.imports.places import import_places, read_places

    upload, form = Upload.of(request.files.getlist("file")), request.form
    try:
        path = upload.paths()[0]
        naming = [each.strip() for each in form.get("columns", "").split(";") if each.strip()]
        given = read_places(path, read_options(), naming, form.get("column") or None)
        import_places(g.workspace, path, given, replace="replace" in form, accept="accept" in form)
    except InputError as error:
        raise InputError(upload.without_folders(str(error))) from None
    finally:
        upload.discard()


def _history() -> tuple[Edition, str, str]:
    kind, _, name = _text("history", "The history").partition("/")
    edition = newest_or_none(g.workspace)
    if not edition:
        raise InputError("There is no edition yet. Press Refresh on the home page.")
    return edition, kind, edition.dataset(kind, name).name


def _linked_index() -> Change:
    edition, kind, name = _history()
    index = request.form.get("index", "").strip()
    if index and index.casefold() != "none":
        index = edition.catalogue.find(index).full_name
    return (kind, name, "index"), index or None


def _exclusion() -> Change:
    edition, kind, name = _history()
    project, ids = (
        _text("name", "The project's id"),
        getattr(edition.data(edition.dataset(kind, name)), "ids", []),
    )
    if project not in ids:
        raise InputError(f"{name} has no project {quoted(project)}.{suggestion(project, ids)}")
    return (kind, name, "exclude", project), _text("reason", "The reason")


_SECTIONS: dict[str, Callable[[], Change]] = {
    "baskets": _basket,
    "views": _view,
    "places": _place,
    "links": _linked_index,
    "exclusions": _exclusion,
}
