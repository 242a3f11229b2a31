"""Simulated bid tabs of road contracts, with all unit prices and the agency's estimate."""

from collections.abc import Mapping

import numpy as np
from numpy.random import Generator

from costcast.arrays import Array
from costcast.calendar.periods import month_start
from costcast.sample.indices import levels_on
from costcast.unitprices.bid_lines import BidLines
from costcast.unitprices.ledger import ESTIMATE, PAY_ITEMS
from costcast.workspace.datasets import HistoryData

_COUNTIES = {"North": 1.12, "Central": 1.0, "South": 0.92}
_BIDDERS = [f"Sample contractor {letter}" for letter in "ABCDEFG"]
# Code, description, unit, the latest price at the usual quantity, that quantity, and the scatter of
# one bidder's log price.
_COMMON = [
    ("150-110", "Flagging", "HR", 42, 600, 0.15),
    ("653-150", "Thermoplastic stripe, 5 in", "LF", 0.85, 30_000, 0.2),
    ("700-600", "Permanent grassing", "AC", 2400, 4, 0.3),
    ("636-100", "Highway signs", "SF", 28, 250, 0.2),
]
_PAVING = [
    ("402-310", "Asphalt surface course", "TON", 105, 5000, 0.06),
    ("402-320", "Asphalt base course", "TON", 88, 4000, 0.06),
    ("413-100", "Tack coat", "GAL", 3.2, 3000, 0.2),
    ("432-500", "Milling", "SY", 3.4, 35_000, 0.18),
    ("641-120", "Guardrail", "LF", 29, 1500, 0.1),
]
_WIDENING = [
    ("205-100", "Unclassified excavation", "CY", 19, 12_000, 0.22),
    ("310-110", "Graded aggregate base", "TON", 38, 7000, 0.12),
    ("441-600", "Concrete curb and gutter", "LF", 27, 4000, 0.14),
    ("441-010", "Concrete sidewalk, 4 in", "SY", 58, 1500, 0.14),
    ("550-118", "Storm drain pipe, 18 in", "LF", 72, 1200, 0.14),
    ("550-124", "Storm drain pipe, 24 in", "LF", 95, 600, 0.14),
    ("668-110", "Catch basin", "EA", 4800, 14, 0.14),
]
_WORK = {"Resurfacing": _COMMON + _PAVING, "Widening": _COMMON + _PAVING[:3] + _WIDENING}
# Each lump sum's usual share of the measured work.
_LUMP_SUMS = [("151-100", "Mobilization", "LS", 0.07), ("150-100", "Traffic control", "LS", 0.04)]
_QUANTITY_SLOPE = -0.15


def sample_bid_tabs(index: Mapping[str, float], count: int = 96) -> HistoryData:
    """Two contracts a month, up to June 2026."""
    random = np.random.default_rng(402)
    months = [2026 * 12 + 5 - (count - 1 - number) // 2 for number in range(count)]
    days = [month_start(month).replace(day=12) for month in months]
    levels = levels_on(index, days)
    counties = random.choice(list(_COUNTIES), count).tolist()
    levels *= np.array([_COUNTIES[county] for county in counties]) / levels[-1]
    parts = [_contract(random, number, level) for number, level in enumerate(levels)]
    lines = BidLines.joined(parts)
    estimates = [part.schedule["quantity"] @ part.schedule["own_price"] for part in parts]
    return HistoryData(
        kind="unitprices",
        simulated=True,
        ids=[f"SIM-U{number:03}" for number in range(1, count + 1)],
        dates=list(days),
        size_name="low bid",
        sizes=lines.low_bids(count).tolist(),
        amounts={
            PAY_ITEMS: [len(part.schedule["contract"]) for part in parts],
            ESTIMATE: np.round(estimates, 2).tolist(),
        },
        attributes={"County": counties},
        bidders=[float(part.bids["rank"].max()) for part in parts],
        lines=lines.packed(),
    )


def _contract(random: Generator, number: int, level: float) -> BidLines:
    items = [item for item in _WORK[random.choice(list(_WORK))] if random.random() < 0.85]
    usual_price, usual_quantity, scatter = np.array([item[3:] for item in items]).T
    sizes = random.lognormal(0, 0.6) * random.lognormal(0, 0.5, len(items))
    quantity = np.ceil(usual_quantity * sizes)
    worth = usual_price * sizes**_QUANTITY_SLOPE * level * random.lognormal(0, 0.06)
    worth = np.append(worth, [share * (worth @ quantity) for *_, share in _LUMP_SUMS])
    quantity, scatter = np.append(quantity, [1, 1]), np.append(scatter, [0.3, 0.35])
    # The first column is the agency's estimate, which errs more than a bidder does.
    bidders = random.choice(_BIDDERS, random.integers(2, 6), replace=False).astype(object)
    spreads = np.outer(scatter, [1.3, *np.ones(len(bidders))])
    prices = (
        worth[:, None] * random.lognormal(0, spreads) * random.lognormal(0, 0.06, len(spreads.T))
    )
    prices = prices.round(2)
    code, description, unit = np.array([item[:3] for item in items + _LUMP_SUMS], object).T
    schedule: dict[str, Array] = {
        "contract": np.full(len(code), number),
        "line": np.array([str(10 * line) for line in range(1, len(code) + 1)], object),
        "code": code,
        "description": description,
        "unit": unit,
        "quantity": quantity,
        "own_price": prices[:, 0],
    }
    ranks = (quantity @ prices[:, 1:]).argsort().argsort() + 1
    bids = {"bidder": np.tile(bidders, len(code)), "rank": np.tile(ranks, len(code))}
    line = np.arange(len(code)).repeat(len(bidders))
    return BidLines.of(schedule, line, bids | {"unit_price": prices[:, 1:].ravel()})
