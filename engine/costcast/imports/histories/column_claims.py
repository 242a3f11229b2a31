"""The role that one column claims by its heading and its values."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from statistics import median_low

from costcast.history_kind import ROLES, HistoryKind
from costcast.imports.histories import headings as h
from costcast.imports.histories.roles import AFTERWARDS, EMPTY
from costcast.imports.histories.shapes import Shape
from costcast.imports.histories.unpivot import split_heading
from costcast.imports.histories.values import middle_month_of, project_year, rank_in
from costcast.tables.cell_text import Cell, text
from costcast.tables.cells import Cells, mostly
from costcast.tables.columnar import Strip, as_cells, is_filled
from costcast.tables.dates import is_date
from costcast.tables.numbers import is_missing, is_number

PRICE, IDENTIFIER = "another price", "an identifier"
UNSURE = "may be a price or a quantity"
_NOT_WHOLE = re.compile(r"[.,](\d\d?|\d{4,})\D*$|\D")
_PLACEHOLDER = re.compile(r"tb[acd]|unknown|varies|pending|incl(?:uded|\.)?|\?+|#.*", re.I)
# A role, how strong a claim the column has to it, and why it is not used if it loses.
Claim = tuple[str, int, str]


@dataclass(frozen=True)
class ColumnSample:
    """A column's heading as `spoken`, and an even sample of its filled cells."""

    said: str
    cells: Cells
    is_numeric: bool
    has_words: bool

    @classmethod
    def at(cls, heading: str, strip: Strip) -> "ColumnSample":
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

    @property
    def is_code(self) -> bool:
        return self.says(h.CODE) or any(re.fullmatch(r"0\d+", text(cell)) for cell in self.cells)


def _written(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.0f}"


def usual_claim(kind: HistoryKind, sample: ColumnSample, *, is_tab: bool, is_marked: bool) -> Claim:
    if not len(sample.cells):
        return "ignore", 0, EMPTY
    if is_tab and (sample.is_money or sample.says(h.LUMP_SUM)) and not sample.says(h.ESTIMATE):
        return "ignore", 0, PRICE
    if claim := _time_claim(sample) or _total_claim(kind, sample) or _name_claim(sample):
        return claim
    if sample.is_numeric and (claim := _part_claim(kind, sample, is_marked=is_marked)):
        return claim
    if sample.says(h.AFTERWARDS):
        return "ignore", 0, AFTERWARDS
    if sample.is_money or (
        sample.is_numeric and sample.says(h.ESTIMATED) and not sample.says(h.MEASURE)
    ):
        return "ignore", 0, PRICE
    if sample.says(h.CONTRACT_TYPE):
        return "contract-type", 1 + sample.said.startswith("contract"), ""
    if sample.reaches(4) and not (sample.says(h.MEASURE) or sample.is_code):
        return "ignore", 0, UNSURE
    is_token = not sample.is_numeric and sample.shows(r"^(?=.*\d)\S+$")
    if is_token and len(sample.cells) >= 20 and sample.is_distinct and not sample.says(h.CODE):
        return "id", 0, IDENTIFIER
    return "attribute", 0, ""


def tab_claim(shape: Shape, sample: ColumnSample) -> Claim | None:
    """The roles that only a tab has."""
    if shape == "projects" or not len(sample.cells):
        return None
    if sample.says(h.ID) and not sample.says(h.BARE_ID):
        return "id", 2 + bool(re.search("contract|proposal", sample.said)), IDENTIFIER
    role = h.tab_role(sample.said)
    if role == "rank" and mostly(lambda cell: not math.isnan(rank_in(cell)), sample.cells):
        return role, 2, AFTERWARDS
    if role == "bidder" and not (
        sample.is_numeric and sample.says(h.BIDDERS) and "s" in sample.said
    ):
        return role, 2 + (not sample.is_numeric), AFTERWARDS
    if sample.says(h.BIDDER_NUMBER):
        return "bidder", 1, AFTERWARDS
    if shape == "items":
        return _line_claim(sample, role)
    if sample.is_numeric and (sample.says(h.BID) or role == "amount"):
        is_corrected = bool(re.search("base|corrected", sample.said))
        return "amount", 4 + sample.says(h.BID) + is_corrected, PRICE
    if sample.says(h.NAME) and sample.said != "name":
        return "id", 1, IDENTIFIER
    is_firms = not sample.is_numeric and mostly(lambda cell: h.is_company(text(cell)), sample.cells)
    return ("bidder", 0, AFTERWARDS) if is_firms and not sample.says(h.BEFOREHAND) else None


def _line_claim(sample: ColumnSample, role: str | None) -> Claim | None:
    if role and sample.is_numeric == (role not in ("item", "unit")):
        is_code = role == "item" and sample.shows(r"^\S*\d\S*$")
        return role, 0 if is_code else 2 + ("desc" in sample.said), f"not {ROLES[role]}"
    if sample.says(h.DESCRIPTION):
        return "item", 1, ""
    if sample.says(h.BARE_ID):
        return "id", 1, IDENTIFIER
    name, measure = split_heading(sample.said)
    is_per_line = not sample.says(h.ESTIMATE) and re.search(r"unit|ext|item|line|own", sample.said)
    if sample.is_numeric and h.is_owner(name) and measure not in (None, "bidder") and is_per_line:
        return "item-estimate", 1, PRICE
    return ("ignore", 0, "it describes a line, not a contract") if sample.says(h.LINE) else None


def _time_claim(sample: ColumnSample) -> Claim | None:
    if sample.says(h.YEAR) and mostly(project_year, sample.cells):
        return "year", 1 + sample.says(h.LETTING), "another date"
    if sample.says(h.MONTH) and sample.says(h.QUARTER) and mostly(middle_month_of, sample.cells):
        return "month", 0, "another date"
    if sample.says(h.PERIOD) and sample.says(h.OTHER_DAY):
        return "ignore", 0, "another date"
    # A plain number such as 45000 is a date only under a heading that says so.
    is_month = sample.says(h.MONTH) and not sample.says(h.QUARTER)
    if sample.is_numeric and not sample.says(h.DAY):
        return ("month", 1, "another date") if is_month else None
    if mostly(lambda cell: is_date(cell) or project_year(cell), sample.cells):
        if sample.says(h.OTHER_DAY):
            return "ignore", 0, "another date"
        return "date", 1 + sample.says(h.LETTING), "another date"
    return ("month", 1, "another date") if is_month else None


def _name_claim(sample: ColumnSample) -> Claim | None:
    if sample.says(h.SIBLINGS) and (sample.is_numeric or sample.says(h.IDENTIFIER)):
        return "ignore", 0, "a group of sibling projects"
    if sample.says(h.ID) and not (sample.said == "building" and sample.reaches(4)):
        # Next month's file counts from 1 again, for other projects.
        counts = (
            sample.is_numeric and text(sample.cells[0]) in ("0", "1") and " " not in sample.said
        )
        if counts and sample.said != "id":
            return "ignore", 0, "a row counter"
        return "id", 2 + sample.is_distinct, IDENTIFIER
    if sample.says(h.NAME):
        return ("id", 1, IDENTIFIER) if sample.is_distinct else ("ignore", 0, IDENTIFIER)
    if sample.says(h.IDENTIFIER) and not sample.says(h.CODE):
        return "ignore", 0, IDENTIFIER
    return None


def _total_claim(kind: HistoryKind, sample: ColumnSample) -> Claim | None:
    if not sample.is_numeric:
        return None
    if "cost" in kind.roles:
        if sample.says(h.TOTAL) or sample.says(h.AWARD):
            return "total", 1 + sample.says(h.TOTAL), PRICE
        if sample.says(h.MONEY) or sample.says(h.RATE):
            return None
        is_size = sample.says(h.FLOOR_AREA) or sample.says(h.EXTENT)
        return ("size", 1 + sample.says(h.FLOOR_AREA), "") if is_size else None
    for pattern, claim in (
        (h.CONSTRUCTION_COST, ("size", 1, PRICE)),
        (h.ESTIMATE, ("estimate", 1, PRICE)),
        (h.LOW_BID, ("low-bid", 3, AFTERWARDS)),
        (h.AWARD, ("low-bid", 2, AFTERWARDS)),
        (h.BIDDERS, ("bidders", 1, AFTERWARDS)),
    ):
        if sample.says(pattern):
            return claim
    return ("low-bid", 1, PRICE) if "price" in kind.roles and sample.says(h.TOTAL) else None


def _part_claim(kind: HistoryKind, sample: ColumnSample, *, is_marked: bool) -> Claim | None:
    """A lump sum or a trade. Where some headings are marked as lump sums, the others are none."""
    is_part = sample.says(h.TRADE if "cost" in kind.roles else h.LUMP_SUM_ITEM)
    if (
        "%" in sample.said
        or sample.shows("%")
        or re.search(r"\b(pct|percent|share)\b", sample.said)
    ):
        return ("ignore", 0, "a share of a price") if is_part or sample.says(h.MONEY) else None
    if sample.says(h.RATE) or sample.says(h.SUBTOTAL):
        is_price = sample.is_money or sample.says(h.LUMP_SUM) or (is_part and sample.reaches(3))
        return ("ignore", 0, PRICE) if is_price else None
    is_named = is_part and (sample.is_money or (sample.reaches(3) and not sample.says(h.MEASURE)))
    if sample.says(h.AFTERWARDS) and not (is_named and sample.says(re.compile(r"\bbid\b"))):
        return None
    if "cost" in kind.roles:
        is_trade = (is_named or sample.is_money) and not sample.says(h.NO_TRADE)
        return ("cost", 1, PRICE) if is_trade else None
    if sample.says(h.ESTIMATED):
        is_item = is_named or sample.said.startswith("ee ") or sample.says(h.LUMP_SUM)
        return ("item-estimate", 1, PRICE) if is_item else None
    is_lump_sum = sample.says(h.LUMP_SUM) and (sample.reaches(3) or sample.said.startswith("ls "))
    if is_lump_sum or (is_named and not is_marked):
        return "price", 1, PRICE
    return None
