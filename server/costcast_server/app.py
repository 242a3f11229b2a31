"""The Flask application: the API and the pages, open only to this user on this machine."""

import secrets
import time
from collections.abc import Callable
from hmac import compare_digest
from urllib.parse import quote, urlencode

from flask import Flask, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response
from werkzeug.exceptions import HTTPException, InternalServerError, RequestEntityTooLarge

from costcast.errors import CostcastError, InputError, UnavailableError
from costcast.limits import FORM_BYTES, FORM_PARTS, REQUEST_BYTES
from costcast.phrases import column_label
from costcast_server.api import api, reply
from costcast_server.buttons import actions
from costcast_server.pages import pages

_TICKET_SECONDS = 600
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Programs send the token. A browser trades a one-time ticket for a cookie.

    Browsers hand a cookie to every port of a host, so it is not the token and opens pages only.
    """

    def __init__(self, token: str, port: int) -> None:
        self._bearer = f"Bearer {token}"
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self._origins = (None, *(f"http://{host}" for host in self._hosts))
        self._cookie_name, self._cookie = f"costcast-{port}", secrets.token_urlsafe()
        self._tickets: dict[str, float] = {}

    def protect(self, app: Flask) -> None:
        app.before_request(self._check)
        app.after_request(_harden)
        app.add_url_rule("/api/v1/tickets", "ticket", self._issue_ticket, methods=["POST"])

    def _check(self) -> Response | None:
        sent = request.environ.get
        if sent("HTTP_HOST") not in self._hosts or sent("HTTP_ORIGIN") not in self._origins:
            abort(403, f"The request came from another site. Use http://{self._hosts[0]}.")
        if _same(sent("HTTP_AUTHORIZATION", ""), self._bearer):
            return None
        if request.path.startswith("/api/"):
            abort(401, "The token is missing or old. Send the one in server.json as a Bearer.")
        if self._tickets.pop(request.args.get("ticket", ""), 0) > time.monotonic():
            rest = urlencode([pair for pair in request.args.items(True) if pair[0] != "ticket"])
            path = quote("/" + request.path.lstrip("/\\"))
            response = redirect(f"{path}?{rest}" if rest else path)
            response.set_cookie(self._cookie_name, self._cookie, httponly=True, samesite="Strict")
            return response
        if not _same(request.cookies.get(self._cookie_name, ""), self._cookie):
            abort(401, "This link is used or old.")
        return None

    def _issue_ticket(self) -> dict[str, str]:
        ticket = secrets.token_urlsafe()
        self._tickets[ticket] = time.monotonic() + _TICKET_SECONDS
        return {"ticket": ticket}


def _same(sent: str, secret: str) -> bool:
    return compare_digest(sent.encode(errors="replace"), secret.encode())


def _harden(response: Response) -> Response:
    # Only pages need these, and a cell should not wait while they are written and parsed.
    if not request.path.startswith("/api/"):
        response.headers.update(_HEADERS)
    return response


def create_app(token: str, port: int, workspace: str | None, stop: Callable[[], None]) -> Flask:
    """`workspace` overrides the user's current one."""
    app = Flask(__name__)
    app.config["MAX_FORM_MEMORY_SIZE"] = FORM_BYTES
    app.config["MAX_FORM_PARTS"] = FORM_PARTS
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.add_template_filter(column_label, "label")
    app.add_template_global(zip)
    app.jinja_env.globals["most_bytes"] = REQUEST_BYTES
    Guard(token, port).protect(app)
    app.register_blueprint(api(workspace, stop))
    app.register_blueprint(actions(workspace))
    app.register_blueprint(pages(workspace))
    app.register_error_handler(CostcastError, _explain_failure)
    app.register_error_handler(HTTPException, _explain_status)
    return app


def _explain_failure(error: CostcastError, status: int | None = None) -> ResponseReturnValue:
    status = status or (400 if isinstance(error, InputError) else 404)
    if request.path.startswith("/api/"):
        return reply(error, status)
    return render_template("failure.html", reason=str(error), status=status), status


def _explain_status(error: HTTPException) -> ResponseReturnValue:
    reason = error.description or error.name
    if isinstance(error, InternalServerError):
        reason = "Costcast met a fault of its own. Its log, server.log, has the details."
    if isinstance(error, RequestEntityTooLarge):
        reason = (
            f"A form takes up to {FORM_BYTES / 1e6:.0f} MB of text, and {FORM_PARTS:,} files and "
            "fields. Go back, and paste less text or choose fewer files at a time."
        )
    return _explain_failure(UnavailableError(reason), error.code)
