"""A contract's id, letting date and estimate, from the cells above a bid tab's header."""

import re
from collections.abc import Iterable

from costcast.imports.histories import headings as h
from costcast.tables.cell_text import Cell, text
from costcast.tables.dates import is_date
from costcast.tables.header import TableFact
from costcast.tables.numbers import is_number

_ID = re.compile(
    r"\b(?P<label>contract|project|job|proposal|solicitation|ifb|itb|cip|bid(?= *(?:no|num|#)))"
    r" *(?P<numbered>no\b\.?|number|id\b|#)? *[:#]? *(?P<id>[\w./-]*\d(?:[\w./-]*\w)?)"
    r"(?(numbered)|(?= *(?:$|[-,;:(\u2013\u2014])))",
    re.IGNORECASE,
)
_BID_NUMBER = re.compile(r"bid (?:no|number|id)")
_DAY = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}\b|"
    r"\b[^\W\d]{3,9}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}|\b\d\d?[ -][^\W\d]{3,9}\.?[ -](?:\d\d){1,2}\b"
)
# The words before a letting's date. Any other may announce the day of printing or of the award.
_OPENING = re.compile(
    r"(?:^|\b(?=bids?\b|let|tender|open))"
    r"(?:\b(?:bids?|let|letting|tenders?|opening|opened|open|received|due|closing|tab|tabulation|"
    r"results|date|time|and|of|on|for|held|\w+day)\b ?)*$"
)


def contract_facts(facts: Iterable[TableFact]) -> dict[str, Cell]:
    """By role. `day` stands for `date` where nothing says that the date is the letting's."""
    ids: list[tuple[int, str]] = []
    days: dict[str, set[Cell]] = {"date": set(), "day": set()}
    found: dict[str, Cell] = {}
    for label, value in facts:
        said, whole = h.spoken(label), f"{label} {text(value)}".strip()
        if _is_id(said) and not (said in ("project", "job") and _ID.search(text(value))):
            ids.append((_precedence(said, text(value)), text(value)))
        elif named := _ID.search(whole):
            ids.append((_precedence(named["label"].lower(), named["id"]), named["id"]))
        if (estimate := _estimate(said, value)) is not None:
            found["estimate"] = estimate
        if dated := _dated(said, value):
            days[dated[0]].add(dated[1])
    found |= {role: next(iter(each)) for role, each in days.items() if len(each) == 1}
    return found | ({"id": min(ids, key=lambda each: each[0])[1]} if ids else {})


def _is_id(said: str) -> bool:
    is_named = h.ID.search(said) or h.NAME.search(said) or _BID_NUMBER.fullmatch(said)
    return bool(is_named) and not h.BARE_ID.search(said) and said not in ("name", "title")


def _precedence(said: str, value: str) -> int:
    """A contract's number comes before a project's, and any number before a name."""
    return ("contract" not in said) + 2 * (" " in value or not re.search(r"\d", value))


def _estimate(said: str, value: Cell) -> Cell | None:
    if not said and (parted := re.fullmatch(r"(\D+?) *([$€£][\d., ]+)", text(value))):
        said, value = h.spoken(parted[1]), parted[2]
    return value if h.ESTIMATE.search(said) and is_number(value) else None


def _dated(said: str, value: Cell) -> tuple[str, Cell] | None:
    written = _DAY.search(text(value))
    if written and is_date(written[0]):
        said, value = f"{said} {h.spoken(text(value)[: written.start()])}".strip(), written[0]
    elif not (h.DAY.search(said) and is_number(value) and is_date(value)):
        return None
    if not _OPENING.search(said) or h.OTHER_DAY.search(said):
        return None
    return "date" if h.LETTING.search(said) else "day", value
