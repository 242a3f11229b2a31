"""GENESIS, the database of Germany's Federal Statistical Office (Destatis), and its trades."""

import json
import os
import re
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

import numpy as np

from costcast.calendar.periods import MONTHLY, QUARTERLY, ByPeriod, Period
from costcast.errors import InputError, UnavailableError, quoted
from costcast.imports.offices.connection import Connection, Service, as_file
from costcast.imports.offices.credentials import GENESIS_TOKEN
from costcast.tables.cell_text import text
from costcast.tables.numbers import read_numbers
from costcast.tables.options import ReadOptions
from costcast.tables.table import read_table

ADDRESS = "https://genesis.destatis.de/genesisWS/rest/2020/data/tablefile"
REPLY_SECONDS = 90.0
_BAD_LOGIN, _TOO_LARGE, _NO_MATCH = 2, 98, 104
_TRY_AGAIN = "Try again later, and upgrade Costcast if this lasts."
_NEW_TOKEN = (
    "GENESIS did not accept the token. Copy it again from your account at genesis.destatis.de."
)
# The index's trades, in full and in English. GENESIS shortens long labels, and each new base year
# may reword them, so a trade is known by the start of its label.
_TRADES = [
    ("erdarb", "Erdarbeiten", "earthworks"),
    ("verbau", "Verbauarbeiten", "shoring works"),
    ("entwässerungskanal", "Entwässerungskanalarbeiten", "drainage channel works"),
    ("mauer", "Mauerarbeiten", "masonry works"),
    ("betonarb", "Betonarbeiten", "concrete works"),
    ("zimmer", "Zimmer- und Holzbauarbeiten", "carpentry and woodworks"),
    ("stahlbau", "Stahlbauarbeiten", "steel construction works"),
    ("abdichtung", "Abdichtungsarbeiten", "sealing works"),
    ("dachdeck", "Dachdeckungsarbeiten", "roofing works"),
    ("klempner", "Klempnerarbeiten", "sheet metal works"),
    ("gerüst", "Gerüstarbeiten", "scaffolding works"),
    ("naturwerkstein", "Naturwerksteinarbeiten", "natural stoneworks"),
    ("betonwerkstein", "Betonwerksteinarbeiten", "concrete stoneworks"),
    ("putz", "Putz- und Stuckarbeiten", "plastering and stucco works"),
    ("wärmedämm", "Wärmedämm-Verbundsysteme", "thermal insulation composite system"),
    ("trockenbau", "Trockenbauarbeiten", "drywall works"),
    ("vorgeh", "Vorgehängte hinterlüftete Fassaden", "curtain-type ventilated facade"),
    ("fliesen", "Fliesen- und Plattenarbeiten", "tiling and slab works"),
    ("estrich", "Estricharbeiten", "screed works"),
    ("tischler", "Tischlerarbeiten", "joinery works"),
    ("parkett", "Parkett- und Holzpflasterarbeiten", "parquet and wood paving works"),
    ("roll+aden", "Rollladenarbeiten", "roller shutter works"),
    ("metallbau", "Metallbauarbeiten", "metal construction works"),
    ("verglasung", "Verglasungsarbeiten", "glazing works"),
    ("maler", "Maler- und Lackierarbeiten", "painting and varnishing works, coatings"),
    ("bodenbelag", "Bodenbelagarbeiten", "flooring works"),
    ("tapezier", "Tapezierarbeiten", "wallpapering works"),
    ("raumluft", "Raumlufttechnische Anlagen", "air-conditioning plants"),
    (
        "heiz",
        "Heizanlagen und zentrale Wassererwärmungsanlagen",
        "heating and central water heating systems",
    ),
    (
        "gas-",
        "Gas-, Wasser- und Entwässerungsanlagen innerhalb von Gebäuden",
        "gas, water, and drainage systems within buildings",
    ),
    (
        "elektro",
        "Elektro-, Sicherheits- und Informationstechnische Anlagen",
        "electrical, security, and information technology systems",
    ),
    ("gebäudeautom", "Gebäudeautomation", "building automation"),
    (
        "blitzschutz",
        "Blitzschutzanlagen",
        "lightning protection, surge protection, grounding systems",
    ),
    (
        "dämm",
        "Dämm- und Brandschutzarbeiten an technischen Anlagen",
        "insulation and fire protection works on techn. systems",
    ),
    (
        "förder|aufzug",
        "Aufzugsanlagen, Fahrtreppen und Fahrsteige sowie Förderanlagen",
        "conveyor and elevator systems, escalators, moving walkways",
    ),
    ("bauleistungen am bauwerk", "Bauleistungen am Bauwerk", "all construction works"),
]
_GROUP = re.compile("bauleistungen|rohbau|ausbau", re.IGNORECASE)


class Query(NamedTuple):
    """A table's index levels from `first_year` on, where each variable has the chosen code.

    `months` is the variable that holds the month, and `series` the one that tells series apart.
    """

    table: str
    first_year: int
    per_year: int
    months: str
    series: str
    chosen: Mapping[str, str]


class GenesisSeries(NamedTuple):
    label: str
    values: ByPeriod


class _Row(NamedTuple):
    code: str
    label: str
    period: Period
    value: float
    base: str


def trades_query(building: str) -> Query:
    """Without VAT, since a change in its rate, as in late 2020, is no move in prices."""
    chosen = {"STEMW1": "STEMW2", "BAUAR1": building}
    return Query("61261-0002", 1958, QUARTERLY, "QUARM1", "BAUAR4", chosen)


CPI = Query("61111-0002", 1991, MONTHLY, "MONAT", "DINSG", {})


def genesis_series(connection: Connection, token: str, query: Query) -> dict[str, GenesisSeries]:
    """Each series by its code, with its German label."""
    series: dict[str, GenesisSeries] = {}
    bases: dict[str, str] = {}
    years = range(query.first_year, date.today().year + 1)
    for row in sorted(_rows(connection, token, query, years)):
        values = series.setdefault(row.code, GenesisSeries(row.label, {})).values
        if values.setdefault(row.period, row.value) != row.value:
            raise _unexpected(query, f"{row.code} has two values for {row.period}")
        if bases.setdefault(row.code, row.base) != row.base:
            raise _unexpected(query, f"{row.code} is on two bases")
    if not series:
        raise _unexpected(query, "it holds no index level that was asked for")
    return series


def _rows(connection: Connection, token: str, query: Query, years: range) -> list[_Row]:
    """A table that is too large comes in halves, since a background job needs a password."""
    service = Service("GENESIS", os.environ.get("COSTCAST_GENESIS_URL") or ADDRESS, REPLY_SECONDS)
    status, body = connection.post(
        service, _form(query, years), {"username": token, "password": ""}
    )
    if status == 200 and body.startswith(b"PK"):
        try:
            return _read(query, body)
        except InputError as error:
            raise _unexpected(query, str(error).partition(". ")[0]) from None
    code, reason = _status(status, body.replace(token.encode(), b"***"))
    if code == _BAD_LOGIN or status == 401:
        raise UnavailableError(_NEW_TOKEN, GENESIS_TOKEN.remedy)
    if code == _TOO_LARGE and len(years) > 1:
        halves = years[: len(years) // 2], years[len(years) // 2 :]
        return [row for half in halves for row in _rows(connection, token, query, half)]
    # Some kinds of building start later, and the newest year may have no value yet.
    is_whole = years.start == query.first_year and years.stop > date.today().year
    if code == _NO_MATCH and not is_whole:
        return []
    raise UnavailableError(f"GENESIS did not send table {query.table}: {reason}. {_TRY_AGAIN}")


def _form(query: Query, years: range) -> dict[str, str]:
    form = {"name": query.table, "area": "all", "format": "ffcsv", "language": "de"}
    form |= {"startyear": str(years[0]), "endyear": str(years[-1])}
    for place, (variable, code) in enumerate(query.chosen.items(), 1):
        form |= {f"classifyingvariable{place}": variable, f"classifyingkey{place}": code}
    return form


def _status(http_status: int, body: bytes) -> tuple[int | None, str]:
    """GENESIS's own code and words, which mostly come with HTTP 200."""
    try:
        reply = json.loads(body)
        status = reply.get("Status", reply)
        code, words = int(status["Code"]), " ".join(status["Content"].split())
    except (ValueError, KeyError, TypeError, AttributeError):
        return None, f"the reply is a web page or the like (HTTP {http_status})"
    return code, f"status {code}, {quoted(words)}"


def _read(query: Query, body: bytes) -> list[_Row]:
    """The rows that were asked for: the choice is checked, since VAT shows nowhere else."""
    with as_file(body, f"{query.table}.zip") as path:
        table = read_table(path, ReadOptions(), ("time", "value"))
    values = table.cells[:, table.find("value")]
    numbers = read_numbers(values, table.rows, "comma", table.separator)
    variables = [
        h[: -len("_code")] for h in table.headings if re.fullmatch(r"\d+_variable_code", h)
    ]
    rows = []
    try:
        for cells, value in zip(table.cells, numbers, strict=True):
            row = dict(zip(table.headings, map(text, cells), strict=True))
            if np.isnan(value) or not row["value_unit"].endswith("=100"):
                continue
            column = {row[f"{each}_code"]: f"{each}_attribute" for each in variables}
            codes = {variable: row[f"{each}_code"] for variable, each in column.items()}
            if all(codes[variable] == code for variable, code in query.chosen.items()):
                month = int(row["time"]) * 12 + int(codes[query.months].removeprefix("MONAT")) - 1
                label = row[f"{column[query.series]}_label"]
                period = Period.holding(month, query.per_year)
                rows.append(
                    _Row(codes[query.series], label, period, float(value), row["value_unit"])
                )
    except (KeyError, ValueError) as error:
        raise _unexpected(query, f"its layout is new ({error})") from None
    return rows


def _unexpected(query: Query, cause: str) -> UnavailableError:
    return UnavailableError(f"GENESIS's table {query.table} cannot be used: {cause}. {_TRY_AGAIN}")


def other_names(labels: Mapping[str, str]) -> dict[str, list[str]]:
    """Further names by series code. A name that would fit two series goes to neither."""
    names = {}
    for start, german, english in _TRADES:
        codes = [code for code, label in labels.items() if re.match(start, label, re.IGNORECASE)]
        if len(codes) == 1:
            names[codes[0]] = [german, english]
    return names


def covers(label: str) -> str:
    work = "a group of trades" if _GROUP.match(label) else "this trade"
    return f"Contractors' prices for {work}, with labour, overhead and profit, without VAT"
