"""Version 1 of the JSON API."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from flask import Blueprint, Response, request
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import to_json

from costcast import __version__
from costcast.editions.pins import Pins
from costcast.errors import CostcastError, InputError
from costcast.formulas.call import evaluate, evaluate_each, spilled_cells
from costcast.formulas.cells import CellRange, check_size
from costcast.formulas.declarations import FORMULAS
from costcast.frozen import faults
from costcast.limits import CALL_CELLS

# Room for a call's options and single values, beside ranges that reach the limit.
_MOST_COMMAS = CALL_CELLS + 20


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
        check_size(sum(spilled_cells(call.formula, call.args, pins) for call in body.calls))
        asked = ((call.formula, call.args) for call in body.calls)
        for value in evaluate_each(asked, pins, body.date1904):
            values.append(value)
            check_size(cells := cells + len(CellRange.of(value).cells) - 1)
        return reply({"values": values, "edition": pins.standing()})

    @routes.post("/stop")
    def stop_server() -> Response:
        stop()
        return reply({})

    return routes


def reply(content: object, status: int = 200) -> Response:
    return Response(to_json(content, fallback=_error_cell), status, content_type="application/json")


def _error_cell(error: CostcastError) -> dict[str, str]:
    return {"error": error.code, "reason": error.for_cell}


def _body(model: type[Body]) -> Body:
    content = request.get_data()
    # Parsing takes a hundred times a cell's bytes, so the cells are counted first.
    if content.count(b",") > _MOST_COMMAS and _separators(content) > _MOST_COMMAS:
        raise InputError(
            f"The request holds too many cells: the limit is {CALL_CELLS:,}. Select only the rows "
            "in use, or split the request."
        )
    try:
        return model.model_validate_json(content)
    except ValidationError as error:
        raise InputError(f"The request is not as the API describes. {faults(error)}") from None


def _separators(content: bytes) -> int:
    """The commas of a JSON text that stand outside its strings."""
    letters = np.frombuffer(content.replace(b"\\\\", b"").replace(b'\\"', b""), np.uint8)
    in_string = np.logical_xor.accumulate(letters == ord('"'))
    return int(np.count_nonzero((letters == ord(",")) > in_string))
