"""Each column's role, from what the user said, what earlier files had, and headings and values."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import median_low

from costcast.errors import InputError
from costcast.history_kind import REPEATABLE, ROLES, TAB_ROLES, HistoryKind
from costcast.imports.histories import headings as h
from costcast.imports.histories.layouts import LAID_OUT
from costcast.imports.histories.roles import (
    AFTERWARDS,
    CHOSEN,
    EMPTY,
    SAVED,
    Column,
    places,
)
from costcast.imports.histories.shapes import (
    Shape,
    has_rivals,
    holds_bids,
    holds_items,
    is_counter,
    numbers_lines,
)
from costcast.imports.histories.unpivot import ACROSS, split_heading
from costcast.imports.histories.values import project_year
from costcast.tables.cells import Cell, Cells, mostly, text
from costcast.tables.columnar import Columnar, Strip, as_cells, is_filled
from costcast.tables.dates import is_date
from costcast.tables.numbers import is_missing, is_number

PRICE, IDENTIFIER = "another price", "an identifier"
UNSURE = "may be a price or a quantity"
_START = 2000
_WHOLES = ("low-bid", "size", "price")
_NOT_WHOLE = re.compile(r"[.,](\d\d?|\d{4,})\D*$|\D")
_PLACEHOLDER = re.compile(r"tb[acd]|unknown|varies|pending|incl(?:uded|\.)?|\?+|#.*", re.I)
# A role, how strong a claim the column has to it, and why it is not used if it loses.
Claim = tuple[str, int, str]


@dataclass(frozen=True)
class Look:
    """A column's heading as `spoken`, and an even sample of its filled cells."""

    said: str
    cells: Cells
    is_numeric: bool
    has_words: bool

    @classmethod
    def at(cls, heading: str, strip: Strip) -> "Look":
        some = strip[:: len(strip) // 2000 + 1]
        some = some[is_filled(some)] if is_filled(some).any() else strip[is_filled(strip)]
        filled = as_cells(some[:: len(some) // 200 + 1])
        filled = filled[[not is_missing(cell) for cell in filled]]
        words = [cell for cell in filled if not is_number(cell)]
        unexplained = sum(not _PLACEHOLDER.fullmatch(cell) for cell in words)
        is_numeric = 2 * unexplained <= len(filled) and len(words) < max(1, len(filled))
        has_words = not is_numeric or unexplained > max(len(filled) > 2, len(filled) / 10)
        return cls(h.spoken(heading), filled, is_numeric, has_words)

    def says(self, pattern: re.Pattern[str]) -> bool:
        return pattern.search(self.said) is not None

    def shows(self, pattern: str) -> bool:
        return mostly(lambda cell: re.search(pattern, text(cell)), self.cells)

    def reaches(self, digits: int) -> bool:
        """Whether most of its numbers, zeros aside, have so many digits before the decimal mark."""
        return self.is_numeric and self._usual_digits >= digits

    @cached_property
    def _usual_digits(self) -> int:
        wholes = (_NOT_WHOLE.sub("", _written(cell)).lstrip("0") for cell in self.cells)
        return median_low([len(whole) for whole in wholes if whole] or [0])

    @cached_property
    def is_money(self) -> bool:
        return self.is_numeric and (self.says(h.MONEY) or self.shows("[$€£]"))

    @property
    def is_distinct(self) -> bool:
        return len(set(self.cells)) >= 0.9 * len(self.cells)


def _written(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.0f}"


def guess_roles(
    kind: HistoryKind,
    table: Columnar,
    chosen: Mapping[str, str],
    saved: Mapping[str, str],
    insisted: Collection[str],
) -> tuple[list[Column], list[str]]:
    """The columns, and a value from each. `chosen` is by heading, `saved` by `spoken` heading.

    `insisted` are the saved headings whose role a user gave. Where columns have an equal claim to
    a role, each is given it, for `check_single` to refuse.
    """
    head = table.head
    looks = [Look.at(*each) for each in zip(_telling(table), table.strips, strict=True)]
    for role in set(chosen.values()) - set(kind.roles):
        raise InputError(
            f"A history of {kind.noun} has no column for '{role}'. Choose another role."
        )
    said = list(map(h.spoken, head.headings))
    known: dict[int, Claim] = {
        place: (saved[name], 8, "another column was chosen")
        for place, name in enumerate(said)
        if name in saved
    }
    known |= {
        p: (LAID_OUT[name], 7, "") for p, name in enumerate(head.headings) if name in LAID_OUT
    }
    for heading, role in chosen.items():
        known[head.find(heading)] = role, 9, "another column was chosen"
    firm = {p: claim for p, claim in known.items() if claim[1] != 8 or said[p] in insisted}
    start = [as_cells(strip[:_START]) for strip in table.strips]
    shape = _shape(kind, looks, start, firm, known)
    claims = _claims(kind, shape, looks, firm, known)
    _doubt_ids(claims, looks, start)
    columns = _settled(kind, head.headings, looks, claims)
    return columns, [text(look.cells[0]) if len(look.cells) else "" for look in looks]


def _telling(table: Columnar) -> list[str]:
    """A column's own heading shows its role, unless it repeats and so needs its group's."""
    own, headings = table.head.own or table.head.headings, table.head.headings
    return [a if a and own.count(a) == 1 else b for a, b in zip(own, headings, strict=True)]


def _shape(
    kind: HistoryKind,
    looks: list[Look],
    start: list[Cells],
    firm: Mapping[int, Claim],
    known: Mapping[int, Claim],
) -> Shape:
    """`start` has the first cells of each column, and `firm` the roles that are no guesses."""
    if not kind.is_bid:
        return "projects"
    given = {looks[place].said: claim[0] for place, claim in firm.items()}
    if holds_items([look.said for look in looks], start, given):
        roles = {claim[0] for claim in _claims(kind, "items", looks, firm, known)}
        if roles & {"amount", "unit-price", "price"} and roles & {"bidder", "rank", "quantity"}:
            return "items"
    if any(look.said == h.spoken(ACROSS["bidder"]) for look in looks):
        return "offers"
    claims = _claims(kind, "offers", looks, firm, known)
    _doubt_ids(claims, looks, start)

    def best(*roles: str) -> list[Cells]:
        found = [(claim[1], -place) for place, claim in enumerate(claims) if claim[0] in roles]
        return [start[-max(found)[1]]] if found else []

    contracts = (best("id") or best("estimate")) + best("date", "year")
    bidders = best("bidder") or best("rank")
    if not (bidders and (amounts := best("amount"))):
        return "projects"
    # Under `Bid Amount`, unlike `Low Bid`, one contract with two bids shows that all are listed.
    is_any_bid = any(
        claim[0] == "amount" and (look.says(h.BID) or look.says(h.AMOUNT))
        for look, claim in zip(looks, claims, strict=True)
    )
    keys = best("id") + best("estimate") + best("date")
    is_listed = is_any_bid and len(keys) > 1 and has_rivals(keys, bidders[0], amounts[0])
    return "offers" if is_listed or holds_bids(contracts, bidders[0]) else "projects"


def _claims(
    kind: HistoryKind,
    shape: Shape,
    looks: list[Look],
    firm: Mapping[int, Claim],
    known: Mapping[int, Claim],
) -> list[Claim]:
    """A role that was guessed for a file of another shape is guessed again."""
    is_marked = any(look.said.startswith("ls ") for look in looks)
    claims = []
    for place, look in enumerate(looks):
        own = _own_claim(shape, look)
        claim = known.get(place)
        is_foreign = claim and (claim[0] in TAB_ROLES if shape != "items" else claim[0] in _WHOLES)
        if claim is None or (place not in firm and (own[0] != claim[0] if own else is_foreign)):
            claim = own or _claim(kind, look, is_tab=shape == "items", is_marked=is_marked)
        role, strength, why = claim
        if (
            shape == "offers"
            and role in ("low-bid", "price")
            and (role != "price" or strength == 7)
        ):
            role = "amount"
        elif shape == "offers" and role == "ignore" and own and own[0] == "bidder":
            # Bidders are never stored, and without them every bid would pass for a low bid.
            role, strength = "bidder", 0
        elif shape == "projects" and role in TAB_ROLES:
            role = "low-bid" if role == "amount" else "ignore"
        claims.append((role, strength, why))
    return claims


def _doubt_ids(claims: list[Claim], looks: list[Look], start: list[Cells]) -> None:
    """In a tab, a column such as `No.` is the contract's id only if it stays from row to row."""
    roles = [claim[0] for claim in claims]
    turning = next((role for role in ("item", "bidder") if role in roles), None)
    measures = [start[at] for at, role in enumerate(roles) if role in ("unit", "quantity")]
    for place, (role, strength, _) in enumerate(claims):
        if turning and role == "id" and strength < 9 and looks[place].says(h.BARE_ID):
            rival = max(
                (at for at, each in enumerate(roles) if each == turning),
                key=lambda at: claims[at][1],
            )
            is_lines = numbers_lines(start[place], start[rival], measures)
            if is_lines and (turning == "item" or is_counter(start[place])):
                claims[place] = "ignore", 0, "a row counter"


def _settled(
    kind: HistoryKind, headings: list[str], looks: list[Look], claims: list[Claim]
) -> list[Column]:
    """The strongest claim to each role wins."""
    columns = []
    for heading, look, (role, strength, why) in zip(headings, looks, claims, strict=True):
        best = max(claim[1] for claim in claims if claim[0] == role)
        is_foreign = role not in kind.roles and heading not in LAID_OUT
        if is_foreign or (strength < best and role not in REPEATABLE):
            role, strength = ("ignore" if why or heading in LAID_OUT else "attribute"), 0
        is_worded = look.has_words or (strength < 8 and _is_code(look))
        if role == "attribute" and is_worded and strength != 8:
            role = "category"
        why = {9: CHOSEN, 8: SAVED}.get(strength, why if role == "ignore" else "")
        columns.append(Column(heading, role, why))
    is_fiscal = any(looks[place].says(h.FISCAL) for place in places(columns, "year"))
    for place in places(columns, "year", "month"):
        if places(columns, "date"):
            columns[place] = Column(headings[place], "ignore", "the date says it")
        elif is_fiscal and looks[place].says(h.QUARTER) and not columns[place].why:
            columns[place] = Column(headings[place], "ignore", "it may count from any month")
    return columns


def _is_code(look: Look) -> bool:
    return look.says(h.CODE) or any(re.fullmatch(r"0\d+", text(cell)) for cell in look.cells)


def _claim(kind: HistoryKind, look: Look, *, is_tab: bool, is_marked: bool) -> Claim:
    if not len(look.cells):
        return "ignore", 0, EMPTY
    if is_tab and (look.is_money or look.says(h.LUMP_SUM)) and not look.says(h.ESTIMATE):
        return "ignore", 0, PRICE
    if claim := _time_claim(look) or _total_claim(kind, look) or _name_claim(look):
        return claim
    if look.is_numeric and (claim := _part_claim(kind, look, is_marked=is_marked)):
        return claim
    if look.says(h.AFTERWARDS):
        return "ignore", 0, AFTERWARDS
    if look.is_money or (look.is_numeric and look.says(h.ESTIMATED) and not look.says(h.MEASURE)):
        return "ignore", 0, PRICE
    if look.says(h.CONTRACT_TYPE):
        return "contract-type", 1 + look.said.startswith("contract"), ""
    if look.reaches(4) and not (look.says(h.MEASURE) or _is_code(look)):
        return "ignore", 0, UNSURE
    is_token = not look.is_numeric and look.shows(r"^(?=.*\d)\S+$")
    if is_token and len(look.cells) >= 20 and look.is_distinct and not look.says(h.CODE):
        return "id", 0, IDENTIFIER
    return "attribute", 0, ""


def _own_claim(shape: Shape, look: Look) -> Claim | None:
    """The roles that only a tab has."""
    if shape == "projects" or not len(look.cells):
        return None
    if look.says(h.ID) and not look.says(h.BARE_ID):
        return "id", 2 + bool(re.search("contract|proposal", look.said)), IDENTIFIER
    role = h.tab_role(look.said)
    if role == "rank" and look.shows(r"^#?\d+(\.0*|st|nd|rd|th)?$"):
        return role, 2, AFTERWARDS
    if role == "bidder" and not (look.is_numeric and look.says(h.BIDDERS) and "s" in look.said):
        return role, 2 + (not look.is_numeric), AFTERWARDS
    if look.says(h.BIDDER_NUMBER):
        return "bidder", 1, AFTERWARDS
    if shape == "items":
        return _line_claim(look, role)
    if look.is_numeric and (look.says(h.BID) or role == "amount"):
        is_corrected = bool(re.search("base|corrected", look.said))
        return "amount", 4 + look.says(h.BID) + is_corrected, PRICE
    if look.says(h.NAME) and look.said != "name":
        return "id", 1, IDENTIFIER
    is_firms = not look.is_numeric and mostly(lambda cell: h.is_company(text(cell)), look.cells)
    return ("bidder", 0, AFTERWARDS) if is_firms and not look.says(h.BEFOREHAND) else None


def _line_claim(look: Look, role: str | None) -> Claim | None:
    if role and look.is_numeric == (role not in ("item", "unit")):
        is_code = role == "item" and look.shows(r"^\S*\d\S*$")
        return role, 0 if is_code else 2 + ("desc" in look.said), f"not {ROLES[role]}"
    if look.says(h.DESCRIPTION):
        return "item", 1, ""
    if look.says(h.BARE_ID):
        return "id", 1, IDENTIFIER
    name, measure = split_heading(look.said)
    is_per_line = not look.says(h.ESTIMATE) and re.search(r"unit|ext|item|line|own", look.said)
    if look.is_numeric and h.is_owner(name) and measure not in (None, "bidder") and is_per_line:
        return "item-estimate", 1, PRICE
    return ("ignore", 0, "it describes a line, not a contract") if look.says(h.LINE) else None


def _time_claim(look: Look) -> Claim | None:
    if look.says(h.YEAR) and mostly(project_year, look.cells):
        return "year", 1 + look.says(h.LETTING), "another date"
    if look.says(h.MONTH) and look.says(h.QUARTER) and look.shows(r"^\D*0?[1-4](\.0+)?\D*$"):
        return "month", 0, "another date"
    if look.says(h.PERIOD) and look.says(h.OTHER_DAY):
        return "ignore", 0, "another date"
    # A plain number such as 45000 is a date only under a heading that says so.
    is_month = look.says(h.MONTH) and not look.says(h.QUARTER)
    if look.is_numeric and not look.says(h.DAY):
        return ("month", 1, "another date") if is_month else None
    if mostly(lambda cell: is_date(cell) or project_year(cell), look.cells):
        if look.says(h.OTHER_DAY):
            return "ignore", 0, "another date"
        return "date", 1 + look.says(h.LETTING), "another date"
    return ("month", 1, "another date") if is_month else None


def _name_claim(look: Look) -> Claim | None:
    if look.says(h.SIBLINGS) and (look.is_numeric or look.says(h.IDENTIFIER)):
        return "ignore", 0, "a group of sibling projects"
    if look.says(h.ID) and not (look.said == "building" and look.reaches(4)):
        # Next month's file counts from 1 again, for other projects.
        counts = look.is_numeric and text(look.cells[0]) in ("0", "1") and " " not in look.said
        if counts and look.said != "id":
            return "ignore", 0, "a row counter"
        return "id", 2 + look.is_distinct, IDENTIFIER
    if look.says(h.NAME):
        return ("id", 1, IDENTIFIER) if look.is_distinct else ("ignore", 0, IDENTIFIER)
    if look.says(h.IDENTIFIER) and not look.says(h.CODE):
        return "ignore", 0, IDENTIFIER
    return None


def _total_claim(kind: HistoryKind, look: Look) -> Claim | None:
    if not look.is_numeric:
        return None
    if "cost" in kind.roles:
        if look.says(h.TOTAL) or look.says(h.AWARD):
            return "total", 1 + look.says(h.TOTAL), PRICE
        if look.says(h.MONEY) or look.says(h.RATE):
            return None
        is_size = look.says(h.FLOOR_AREA) or look.says(h.EXTENT)
        return ("size", 1 + look.says(h.FLOOR_AREA), "") if is_size else None
    for pattern, claim in (
        (h.CONSTRUCTION_COST, ("size", 1, PRICE)),
        (h.ESTIMATE, ("estimate", 1, PRICE)),
        (h.LOW_BID, ("low-bid", 3, AFTERWARDS)),
        (h.AWARD, ("low-bid", 2, AFTERWARDS)),
        (h.BIDDERS, ("bidders", 1, AFTERWARDS)),
    ):
        if look.says(pattern):
            return claim
    return ("low-bid", 1, PRICE) if "price" in kind.roles and look.says(h.TOTAL) else None


def _part_claim(kind: HistoryKind, look: Look, *, is_marked: bool) -> Claim | None:
    """A lump sum or a trade. Where some headings are marked as lump sums, the others are none."""
    is_part = look.says(h.TRADE if "cost" in kind.roles else h.LUMP_SUM_ITEM)
    if "%" in look.said or look.shows("%") or re.search(r"\b(pct|percent|share)\b", look.said):
        return ("ignore", 0, "a share of a price") if is_part or look.says(h.MONEY) else None
    if look.says(h.RATE) or look.says(h.SUBTOTAL):
        is_price = look.is_money or look.says(h.LUMP_SUM) or (is_part and look.reaches(3))
        return ("ignore", 0, PRICE) if is_price else None
    is_named = is_part and (look.is_money or (look.reaches(3) and not look.says(h.MEASURE)))
    if look.says(h.AFTERWARDS) and not (is_named and look.says(re.compile(r"\bbid\b"))):
        return None
    if "cost" in kind.roles:
        is_trade = (is_named or look.is_money) and not look.says(h.NO_TRADE)
        return ("cost", 1, PRICE) if is_trade else None
    if look.says(h.ESTIMATED):
        is_item = is_named or look.said.startswith("ee ") or look.says(h.LUMP_SUM)
        return ("item-estimate", 1, PRICE) if is_item else None
    is_lump_sum = look.says(h.LUMP_SUM) and (look.reaches(3) or look.said.startswith("ls "))
    if is_lump_sum or (is_named and not is_marked):
        return "price", 1, PRICE
    return None
