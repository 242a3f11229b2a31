"""Remedies that differ between the terminal, the pages and a cell.

A page's words quote its labels exactly, and tests/server/test_remedies.py holds them to that.
"""

from costcast.errors import Remedy
from costcast.history_kind import ROLES

MEANINGS = ROLES | {"series": "the series", "period": "the periods", "value": "the values"}


def using(sentence: str, *controls: Remedy) -> Remedy:
    """A fixed sentence, with each `{}` filled by an option, or by the field that stands for it."""
    return Remedy(
        sentence.format(*(each.terminal for each in controls)),
        sentence.format(*(each.page for each in controls)),
    )


def role(name: str) -> Remedy:
    return Remedy(f"--{name} COLUMN", f'the role "{MEANINGS[name]}"')


# Options of an import, for `using`.
SHEET = Remedy("--sheet NAME", 'the field "Sheet"')
DECIMAL = Remedy("--decimal point or --decimal comma", 'the field "Decimal mark"')
DATES = Remedy("--dates dmy or --dates mdy", 'the field "Order of dates"')
LETTING = Remedy("--letting DATE", 'the field "A bid tab\'s date"')
SERIES_NAME = Remedy("--series-name NAME", 'the field "Name of a series that has none"')
LINK = Remedy("--link", 'the field "Factor to a new base year"')
ID_PREFIX = Remedy("--id-prefix TEXT", 'the field "Text before each id"')
REPLACE = Remedy("--replace", 'a tick at "Drop what is stored"')
AS_TRADES = Remedy("add --as-trades", 'tick "Keep a CPI as a trade"')
ACCEPT = Remedy("repeat this with --accept", "tick the box that says so, and try again")
PLACE_COLUMNS = Remedy("--place COLUMN", 'the field "Columns of places"')
FACTOR_COLUMN = Remedy("--factor COLUMN", 'the field "Column of factors"')


def on_page(terminal: str, page: str) -> Remedy:
    """A remedy that needs one of the pages, to which a cell also shows the way."""
    return Remedy(terminal, page, f'{page} The button "Open Dashboard" opens the pages.')


def listed(command: str, page: str, what: str = "the names") -> Remedy:
    return on_page(f"`costcast {command}` lists {what}.", f"The {page} page lists {what}.")


def import_history(kind: str) -> Remedy:
    return on_page(
        f"Run `costcast import {kind}`, then `costcast refresh`.",
        "Import one on the Data page, then refresh.",
    )


def undo(key: object, entry: object, purpose: str = "Take it back") -> Remedy:
    return on_page(
        f"{purpose} with `costcast data undo {key} {entry}`.",
        f'{purpose} with "Undo" on the Data page.',
    )


def add_workspace(before: str) -> Remedy:
    """`before` starts the sentence, as in "Add the right folder"."""
    return on_page(
        f"{before} with `costcast workspace add FOLDER`.",
        f'{before} under "Workspace" on the home page.',
    )


def new_credential(option: str, variable: str) -> Remedy:
    return on_page(
        f"Give it to `costcast fetch PRESET {option}`, or to {variable} if you set that.",
        f'Give it under "Download official indices" on the home page, or to {variable} if you set '
        "that.",
    )


NEW_EDITION = Remedy(
    "Or run `costcast refresh`, and move to the new edition.",
    'Or press "Refresh" on the home page, and move to the new edition.',
    'Or press "Refresh Forecasts", which moves this workbook to a new edition.',
)
FIRST_EDITION = Remedy(
    "Run `costcast refresh` after an import, or `costcast start` for US price indices.",
    'Press "Refresh" on the home page after an import, or "Add the starter data" for US price '
    "indices.",
    'Press "Refresh Forecasts". A workspace with no data then gets US price indices.',
)
FIRST_WORKSPACE = Remedy(
    "To start one with US price indices, run `costcast start`. To join a team's, run "
    "`costcast workspace add FOLDER`.",
    "Start one on the home page, or join a team's there.",
    'To start one with US price indices, press "Refresh Forecasts". To join a team\'s, press '
    '"Choose Workspace".',
)
FIRST_DATA = on_page(
    "Add US price indices with `costcast start`, or your own data with `costcast import`.",
    'Press "Add the starter data" on the home page, or import your own on the Data page.',
)
PINNED_COPY = on_page(
    "Or make a pinned copy with `costcast pin`.",
    'Or choose "Calculate it" on the Workbooks page, and use that copy.',
)
