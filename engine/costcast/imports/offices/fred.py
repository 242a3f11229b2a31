"""FRED, the St. Louis Fed's copy of US and international statistics.

Its documented API needs a key. Without one, the address behind its site's download button serves.
"""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from typing import Annotated

from pydantic import BaseModel, StringConstraints, ValidationError

from costcast.calendar.periods import ByPeriod
from costcast.errors import InputError, UnavailableError
from costcast.imports.indices.index_file import read_indices
from costcast.imports.offices.connection import Connection, Service, as_file
from costcast.imports.offices.credentials import FRED_KEY
from costcast.tables.options import ReadOptions

ADDRESS = "https://fred.stlouisfed.org/graph/fredgraph.csv"
API_ADDRESS = "https://api.stlouisfed.org/fred/series/observations"
REPLY_SECONDS = 20.0
_AT_ONCE = 4


class _Observation(BaseModel):
    """A missing value is a point."""

    date: date
    value: Annotated[str, StringConstraints(pattern=r"^-?[0-9]*\.?[0-9]*$")]


class _Observations(BaseModel):
    observations: list[_Observation]


def _hide_key(record: logging.LogRecord) -> bool:
    """The API takes its key in the address, and httpx logs each request's address."""
    record.msg, record.args = re.sub(r"api_key=\w+", "api_key=HIDDEN", record.getMessage()), ()
    return True


logging.getLogger("httpx").addFilter(_hide_key)


def fred_series(
    connection: Connection, ids: Sequence[str], key: str | None
) -> Iterator[tuple[str, ByPeriod | None]]:
    """Each id with its whole published history, or with None if FRED has no such series."""
    ask = partial(_from_api, connection, key) if key else partial(_from_site, connection)
    # The first goes alone, so that a service that is down is asked by one request only.
    yield ids[0], _read(ids[0], ask(ids[0]))
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        for each, table in zip(ids[1:], pool.map(ask, ids[1:]), strict=True):
            yield each, _read(each, table)
    finally:
        pool.shutdown(cancel_futures=True)


def _from_site(connection: Connection, series: str) -> bytes | None:
    """The series as CSV."""
    service = Service("FRED", os.environ.get("COSTCAST_FRED_URL") or ADDRESS, REPLY_SECONDS)
    status, body = connection.get(service, {"id": series})
    if status in (400, 404) or (status == 200 and body.lstrip().startswith(b"<")):
        return None
    _check_status(series, status, "fred.stlouisfed.org")
    # A reply with no stated length can stop in the middle of a number.
    if not body.endswith(b"\n"):
        raise UnavailableError(f"FRED's reply for {series} is cut short. Try again later.")
    return body


def _from_api(connection: Connection, key: str, series: str) -> bytes | None:
    """The series as the site's CSV. No message quotes the reply, which may repeat the key."""
    service = Service("FRED", os.environ.get("COSTCAST_FRED_API_URL") or API_ADDRESS, REPLY_SECONDS)
    query = {"series_id": series, "api_key": key, "file_type": "json"}
    status, body = connection.get(service, query)
    if status == 400 and b"series does not exist" in body:
        return None
    if status == 400 and b"api_key" in body:
        raise UnavailableError(
            "FRED does not accept your API key. Copy it again. An empty key downloads without one.",
            FRED_KEY.remedy,
        )
    _check_status(series, status, "api.stlouisfed.org")
    try:
        rows = _Observations.model_validate_json(body).observations
    except ValidationError:
        raise UnavailableError(
            f"FRED's reply for {series} is cut short, or is no list of observations. Try again "
            "later, and sign in to the network if it asks you to."
        ) from None
    return "".join([f"DATE,{series}\n", *(f"{row.date},{row.value}\n" for row in rows)]).encode()


def _check_status(series: str, status: int, host: str) -> None:
    if status != 200:
        raise UnavailableError(
            f"The request to FRED for {series} was refused (HTTP {status}). Try again later, or "
            f"ask whether your office blocks {host}."
        )


def _read(series: str, body: bytes | None) -> ByPeriod | None:
    if body is None:
        return None
    try:
        with as_file(body, f"{series}.csv") as path:
            file = read_indices(path, ReadOptions(decimal="point"), value_column=series)
    except InputError as error:
        raise UnavailableError(
            f"FRED's reply is no monthly, quarterly or yearly series. {error}"
        ) from None
    return next(iter(file.series.values()))
