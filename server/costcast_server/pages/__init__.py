"""The web pages. A forecast's address holds its edition, so it never changes under a reader."""

from flask import Blueprint, g, redirect, request
from flask.typing import ResponseReturnValue

from costcast.editions.edition import edition_ids
from costcast.editions.pins import Pins
from costcast.errors import UnavailableError, quoted
from costcast.workspace.folder import Workspace
from costcast.workspace.registry import Registry
from costcast_server.landing import landing_path
from costcast_server.pages import data, editions, home, imports, settings, workbooks
from costcast_server.pages.history import history_page
from costcast_server.pages.panel import diagnostics_page, trade_page, trade_search
from costcast_server.pages.uploads import delete_old_uploads


def pages(choice: str | None) -> Blueprint:
    """Each page finds its workspace in `g.workspace`, and any edition in `g.edition`."""
    delete_old_uploads()
    routes = Blueprint("pages", __name__)
    for module in (home, data, imports, settings, workbooks, editions):
        routes.register_blueprint(module.routes, url_prefix="/w/<workspace_id>")

    @routes.url_value_preprocessor
    def note_address(_: str | None, values: dict[str, str] | None) -> None:
        g.address = [(values or {}).pop(name, None) for name in ("workspace_id", "edition_id")]

    @routes.before_request
    def find_subject() -> None:
        """This runs after the guard, so that a stranger learns nothing of what exists."""
        workspace_id, edition_id = g.address
        g.choice = choice
        if edition_id:
            g.edition = Pins(choice).edition(f"{workspace_id}/{edition_id}")
            g.workspace = g.edition.workspace
            g.newest = next(reversed(edition_ids(g.workspace)), edition_id)
        elif workspace_id:
            if not (workspace := Registry.load().with_id(workspace_id, choice)):
                raise UnavailableError(f"You have added no workspace {quoted(workspace_id)}.")
            # The home page stays open while a drive is away, to let the user choose another.
            is_home = request.blueprint == "pages.home"
            g.workspace = workspace if is_home else Workspace.open(workspace.folder)

    @routes.get("/")
    def landing() -> ResponseReturnValue:
        return redirect(landing_path(choice))

    @routes.get("/<workspace_id>/<edition_id>/")
    def forecasts() -> ResponseReturnValue:
        return trade_search(g.edition)

    @routes.route("/<workspace_id>/<edition_id>/<kind>/<name>", methods=["GET", "POST"])
    def dataset(kind: str, name: str) -> ResponseReturnValue:
        page = trade_page if kind == "indices" else history_page
        return page(g.edition, g.edition.dataset(kind, name))

    @routes.get("/<workspace_id>/<edition_id>/indices/<name>/diagnostics")
    def diagnostics(name: str) -> str:
        return diagnostics_page(g.edition, g.edition.dataset("indices", name))

    return routes
