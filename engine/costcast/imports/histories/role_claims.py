"""Each column's role, from what the user said, what earlier files had, and the columns' claims."""

from collections.abc import Collection, Mapping

from costcast.errors import InputError
from costcast.history_kind import REPEATABLE, TAB_ROLES, HistoryKind
from costcast.imports.histories import headings as h
from costcast.imports.histories.column_claims import Claim, ColumnSample, tab_claim, usual_claim
from costcast.imports.histories.layouts import LAID_OUT
from costcast.imports.histories.roles import CHOSEN, SAVED, Column, places
from costcast.imports.histories.shapes import (
    Shape,
    has_rivals,
    holds_bids,
    holds_items,
    is_counter,
    is_line_number,
)
from costcast.imports.histories.unpivot import ACROSS
from costcast.tables.cell_text import text
from costcast.tables.cells import Cells
from costcast.tables.columnar import Columnar, as_cells

_FIRST_ROWS = 2000
_CONTRACT_SUMS = ("low-bid", "size", "price")
# The strengths of roles that are known, which outrank any claim that a column makes for itself.
_BY_LAYOUT, _BY_EARLIER_FILE, _BY_USER = 7, 8, 9


def guess_roles(
    kind: HistoryKind,
    table: Columnar,
    chosen: Mapping[str, str],
    saved: Mapping[str, str],
    chosen_by_user: Collection[str],
) -> tuple[list[Column], list[str]]:
    """The columns, and a value from each. `chosen` is by heading, `saved` by `spoken` heading.

    `chosen_by_user` are the saved headings whose role a user gave. Where columns have an equal
    claim to a role, each is given it, for `check_single` to refuse.
    """
    head = table.head
    samples = [
        ColumnSample.at(*each) for each in zip(_headings_to_judge(table), table.strips, strict=True)
    ]
    for role in set(chosen.values()) - set(kind.roles):
        raise InputError(
            f"A history of {kind.noun} has no column for '{role}'. Choose another role."
        )
    said = list(map(h.spoken, head.headings))
    known: dict[int, Claim] = {
        place: (saved[name], _BY_EARLIER_FILE, "another column was chosen")
        for place, name in enumerate(said)
        if name in saved
    }
    known |= {
        p: (LAID_OUT[name], _BY_LAYOUT, "")
        for p, name in enumerate(head.headings)
        if name in LAID_OUT
    }
    for heading, role in chosen.items():
        known[head.find(heading)] = role, _BY_USER, "another column was chosen"
    certain = {
        p: claim
        for p, claim in known.items()
        if claim[1] != _BY_EARLIER_FILE or said[p] in chosen_by_user
    }
    start = [as_cells(strip[:_FIRST_ROWS]) for strip in table.strips]
    shape = _shape(kind, samples, start, certain, known)
    claims = _claims(kind, shape, samples, certain, known)
    _ignore_row_counters(claims, samples, start)
    columns = _settled(kind, head.headings, samples, claims)
    return columns, [text(sample.cells[0]) if len(sample.cells) else "" for sample in samples]


def _headings_to_judge(table: Columnar) -> list[str]:
    """A column's own heading shows its role, unless it repeats and so needs its group's."""
    own, headings = table.head.own or table.head.headings, table.head.headings
    return [a if a and own.count(a) == 1 else b for a, b in zip(own, headings, strict=True)]


def _shape(
    kind: HistoryKind,
    samples: list[ColumnSample],
    start: list[Cells],
    certain: Mapping[int, Claim],
    known: Mapping[int, Claim],
) -> Shape:
    """`start` has the first cells of each column, and `certain` the roles that are no guesses."""
    if not kind.is_bid:
        return "projects"
    given = {samples[place].said: claim[0] for place, claim in certain.items()}
    if holds_items([sample.said for sample in samples], start, given):
        roles = {claim[0] for claim in _claims(kind, "items", samples, certain, known)}
        if roles & {"amount", "unit-price", "price"} and roles & {"bidder", "rank", "quantity"}:
            return "items"
    if any(sample.said == h.spoken(ACROSS["bidder"]) for sample in samples):
        return "offers"
    claims = _claims(kind, "offers", samples, certain, known)
    _ignore_row_counters(claims, samples, start)

    def best(*roles: str) -> list[Cells]:
        found = [(claim[1], -place) for place, claim in enumerate(claims) if claim[0] in roles]
        return [start[-max(found)[1]]] if found else []

    contracts = (best("id") or best("estimate")) + best("date", "year")
    bidders = best("bidder") or best("rank")
    if not (bidders and (amounts := best("amount"))):
        return "projects"
    # Under `Bid Amount`, unlike `Low Bid`, one contract with two bids shows that all are listed.
    is_any_bid = any(
        claim[0] == "amount" and (sample.says(h.BID) or sample.says(h.AMOUNT))
        for sample, claim in zip(samples, claims, strict=True)
    )
    keys = best("id") + best("estimate") + best("date")
    is_listed = is_any_bid and len(keys) > 1 and has_rivals(keys, bidders[0], amounts[0])
    return "offers" if is_listed or holds_bids(contracts, bidders[0]) else "projects"


def _claims(
    kind: HistoryKind,
    shape: Shape,
    samples: list[ColumnSample],
    certain: Mapping[int, Claim],
    known: Mapping[int, Claim],
) -> list[Claim]:
    """A role that was guessed for a file of another shape is guessed again."""
    is_marked = any(sample.said.startswith("ls ") for sample in samples)
    claims = []
    for place, sample in enumerate(samples):
        own = tab_claim(shape, sample)
        claim = known.get(place)
        is_foreign = claim and (
            claim[0] in TAB_ROLES if shape != "items" else claim[0] in _CONTRACT_SUMS
        )
        if claim is None or (place not in certain and (own[0] != claim[0] if own else is_foreign)):
            claim = own or usual_claim(kind, sample, is_tab=shape == "items", is_marked=is_marked)
        role, strength, why = claim
        if (
            shape == "offers"
            and role in ("low-bid", "price")
            and (role != "price" or strength == _BY_LAYOUT)
        ):
            role = "amount"
        elif shape == "offers" and role == "ignore" and own and own[0] == "bidder":
            # Bidders are never stored, and without them every bid would pass for a low bid.
            role, strength = "bidder", 0
        elif shape == "projects" and role in TAB_ROLES:
            role = "low-bid" if role == "amount" else "ignore"
        claims.append((role, strength, why))
    return claims


def _ignore_row_counters(
    claims: list[Claim], samples: list[ColumnSample], start: list[Cells]
) -> None:
    """In a tab, a column such as `No.` is the contract's id only if it stays from row to row."""
    roles = [claim[0] for claim in claims]
    turning = next((role for role in ("item", "bidder") if role in roles), None)
    measures = [start[at] for at, role in enumerate(roles) if role in ("unit", "quantity")]
    for place, (role, strength, _) in enumerate(claims):
        if turning and role == "id" and strength < _BY_USER and samples[place].says(h.BARE_ID):
            rival = max(
                (at for at, each in enumerate(roles) if each == turning),
                key=lambda at: claims[at][1],
            )
            is_lines = is_line_number(start[place], start[rival], measures)
            if is_lines and (turning == "item" or is_counter(start[place])):
                claims[place] = "ignore", 0, "a row counter"


def _settled(
    kind: HistoryKind, headings: list[str], samples: list[ColumnSample], claims: list[Claim]
) -> list[Column]:
    """The strongest claim to each role wins."""
    columns = []
    for heading, sample, (role, strength, why) in zip(headings, samples, claims, strict=True):
        best = max(claim[1] for claim in claims if claim[0] == role)
        is_foreign = role not in kind.roles and heading not in LAID_OUT
        if is_foreign or (strength < best and role not in REPEATABLE):
            role, strength = ("ignore" if why or heading in LAID_OUT else "attribute"), 0
        is_worded = sample.has_words or (strength < _BY_EARLIER_FILE and sample.is_code)
        if role == "attribute" and is_worded and strength != _BY_EARLIER_FILE:
            role = "category"
        why = {_BY_USER: CHOSEN, _BY_EARLIER_FILE: SAVED}.get(
            strength, why if role == "ignore" else ""
        )
        columns.append(Column(heading, role, why))
    is_fiscal = any(samples[place].says(h.FISCAL) for place in places(columns, "year"))
    for place in places(columns, "year", "month"):
        if places(columns, "date"):
            columns[place] = Column(headings[place], "ignore", "the date says it")
        elif is_fiscal and samples[place].says(h.QUARTER) and not columns[place].why:
            columns[place] = Column(headings[place], "ignore", "it may count from any month")
    return columns
