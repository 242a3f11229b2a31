"""Version 1 of the JSON API."""

from collections.abc import Callable
from typing import Any, TypeVar

from flask import Blueprint, Response, request
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import to_json

from costcast import __version__
from costcast.errors import CostcastError, InputError
from costcast.formulas.calling import evaluate
from costcast.formulas.cells import Grid, check_size
from costcast.formulas.declarations import FORMULAS
from costcast.settings import faults
from costcast.workspace.pins import Pins


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class _Call(_Strict):
    formula: str
    args: list[Any] = []


class _Workbook(_Strict):
    edition: str | None = None
    date1904: bool = False


class _Single(_Call, _Workbook):
    pass


class _Batch(_Workbook):
    calls: list[_Call]


Body = TypeVar("Body", bound=_Strict)


def api(workspace: str | None, stop: Callable[[], None]) -> Blueprint:
    routes = Blueprint("api", __name__, url_prefix="/api/v1")

    @routes.get("/ping")
    def ping() -> Response:
        return reply({"version": __version__})

    @routes.get("/formulas")
    def formulas() -> Response:
        return reply({"formulas": list(FORMULAS.values())})

    @routes.post("/calc")
    def calc() -> Response:
        body = _body(_Single)
        pins = Pins(workspace, body.edition)
        value = evaluate(body.formula, body.args, pins, body.date1904)
        return reply({"value": value, "edition": pins.standing()})

    @routes.post("/batch")
    def batch() -> Response:
        body = _body(_Batch)
        pins, values, cells = Pins(workspace, body.edition), [], len(body.calls)
        check_size(cells)
        for call in body.calls:
            values.append(evaluate(call.formula, call.args, pins, body.date1904))
            check_size(cells := cells + len(Grid.of(values[-1]).cells) - 1)
        return reply({"values": values, "edition": pins.standing()})

    @routes.post("/stop")
    def stop_server() -> Response:
        stop()
        return reply({})

    return routes


def reply(content: object, status: int = 200) -> Response:
    return Response(to_json(content, fallback=_error_cell), status, content_type="application/json")


def _error_cell(error: CostcastError) -> dict[str, str]:
    return {"error": error.code, "reason": str(error)}


def _body(model: type[Body]) -> Body:
    try:
        return model.model_validate_json(request.get_data())
    except ValidationError as error:
        raise InputError(f"The request is not as the API describes. {faults(error)}") from None
