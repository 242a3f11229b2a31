"""Simulated project histories, with the columns that the source papers use."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
from numpy.random import Generator

from costcast.arrays import Floats
from costcast.sample.indices import levels_on
from costcast.workspace.datasets import HistoryData

_Effects = dict[str, tuple[float, float]]
_FIRST_DAY, _DAYS = date(2015, 1, 10), 4150
# Each choice, and what it adds to the log price of traffic control and of grading.
_CHOICES: dict[str, _Effects] = {
    "Project type": {
        "Widening": (0.35, 0.3),
        "Bridge replacement": (-0.1, 0.0),
        "Intersection": (0.25, -0.3),
        "New location": (-0.5, 0.45),
    },
    "Road type": {"State route": (0, 0), "Interstate": (0.3, -0.1), "County road": (-0.25, 0.05)},
    "Traffic control plan": {"Lane closures": (0.15, 0), "Detour": (-0.2, 0), "Flagging": (0, 0)},
    "Functional classification": {"Urban arterial": (0.15, -0.1), "Rural collector": (-0.1, 0.1)},
    "Major structure": {"No": (0, 0), "Yes": (0, -0.1)},
    "Major interchange": {"No": (0, 0), "Yes": (0.1, 0)},
    "Major intersection": {"No": (0, 0), "Yes": (0.1, 0)},
}
# The sentences that each text section is drawn from, with the same two effects.
_SECTIONS: dict[str, _Effects] = {
    "Need and purpose": {
        "The corridor is congested at peak hours.": (0.1, 0),
        "Crash rates exceed the state average.": (0, 0),
        "The pavement and drainage are worn out.": (0, 0),
        "Freight needs a route around the town.": (0, 0.1),
    },
    "Project description": {
        "Deep cuts in rock are expected.": (0, 0.4),
        "The road follows the existing grade.": (0, -0.25),
        "High embankments need borrow material.": (0, 0.3),
        "Curb, gutter and sidewalks are added.": (0, 0),
        "Turn lanes are added at the side streets.": (0.05, 0),
    },
    "Special provisions": {
        "Lanes may be closed at night only.": (0.35, 0),
        "A police escort is needed for rolling closures.": (0.2, 0),
        "Work stops during the nesting season.": (0, 0),
        "Utilities are moved before the start.": (0, 0),
    },
    "Construction staging": {
        "Traffic is shifted in four stages behind temporary barrier.": (0.3, 0.05),
        "The work is built in one stage.": (-0.2, 0),
        "Driveways stay open throughout.": (0, 0),
        "Temporary shoring holds the fill.": (0, 0.1),
    },
}
_TRADES = {
    "Architectural": 0.55,
    "Civil": 0.07,
    "Landscaping": 0.02,
    "Mechanical": 0.17,
    "Electrical": 0.11,
    "Communications": 0.04,
    "Fire protection": 0.04,
}


def sample_highways(index: Mapping[str, float], count: int = 180) -> HistoryData:
    random = np.random.default_rng(150)
    days, cost = _days(random, count), random.lognormal(15.3, 0.9, count)
    length, traffic = (cost / 3e6) ** 0.7 * _noise(random, 0.4, count), _noise(random, 0.8, count)
    attributes: dict[str, Any] = {
        "Length": length.round(2),
        "Average daily traffic": (9000 * traffic).round(-2),
        "Right-of-way parcels": random.poisson(9 * length),
        "Contract months": (18 * (cost / 4e6) ** 0.3 * _noise(random, 0.2, count)).round(),
    }
    effects = np.outer(np.log(traffic), [0.2, 0]) + np.outer(np.log(cost / 4e6), [-0.15, 0.05])
    for name, options in (_CHOICES | _SECTIONS).items():
        picks = [random.permutation(list(options))[: 1 if name in _CHOICES else 3] for _ in days]
        opening = "" if name in _CHOICES else "On route {}: "
        attributes[name] = [opening.format(random.integers(400)) + " ".join(p) for p in picks]
        effects += [np.sum([options[pick] for pick in each], axis=0) for each in picks]
    cost *= _price_level(index, days)
    prices = cost[:, None] * [0.018, 0.11] * np.exp(effects + random.normal(0, 0.25, (count, 2)))
    amounts = dict(zip(("Traffic Control", "Grading Complete"), prices.T, strict=True))
    return _history("lumpsums", "H", days, "Construction cost", cost, amounts, attributes)


def sample_buildings(index: Mapping[str, float], count: int = 110) -> HistoryData:
    random = np.random.default_rng(10)
    days, area = _days(random, count), random.lognormal(8.7, 0.7, count)
    floors = np.maximum(1, (area / 300) ** 0.55 * _noise(random, 0.3, count)).round()
    basements, storey = random.integers(0, 3, count), random.uniform(3.4, 4.5, count)
    footprint = area / (floors + basements)
    site = footprint * random.uniform(1.6, 4, count)
    green = site * random.uniform(0.08, 0.25, count)
    attributes = {
        "Building area": footprint.round(),
        "Total height": (floors * storey).round(1),
        "Floors": floors,
        "Basement floors": basements,
        "Site area": site.round(),
        "Landscape area": green.round(),
        "Typical floor height": storey.round(1),
        "Parking spaces": random.poisson(area / 130),
    }
    rate = 2600 * _price_level(index, days) * (area / 6000) ** -0.08 * (storey / 4) ** 0.5
    plain = area * rate * _noise(random, 0.1, count)
    pulls = {"Civil": 0.5 + 0.6 * basements, "Landscaping": (12 * green / area) ** 0.7}
    amounts = {
        trade: plain * share * pulls.get(trade, 1) * _noise(random, 0.12, count)
        for trade, share in _TRADES.items()
    }
    return _history("subcosts", "B", days, "Total area", area, amounts, attributes)


def sample_bids(count: int = 240) -> HistoryData:
    random, types = np.random.default_rng(94), {"Building": 0.03, "Electric": -0.06, "Mechanic": 0}
    days, estimate = _days(random, count), random.lognormal(13.8, 1.1, count)
    kinds, bidders = random.choice(list(types), count).tolist(), 1 + random.poisson(3, count)
    market = 0.06 * np.sin([day.toordinal() / 420 for day in days])
    logs = market + [types[kind] for kind in kinds] - 0.08 * np.log(bidders / 3)
    low_bid = estimate * np.exp(logs) * _noise(random, 0.1, count)
    data = _history(
        "bids", "L", days, "Estimate", estimate, {"low_bid": low_bid}, {"Contract type": kinds}
    )
    extras = {"contract_type": "Contract type", "bidders": bidders.astype(float).tolist()}
    return data.model_copy(update=extras)


def _days(random: Generator, count: int) -> list[date]:
    return [
        _FIRST_DAY + timedelta(day) for day in sorted(random.integers(0, _DAYS, count).tolist())
    ]


def _noise(random: Generator, spread: float, count: int) -> Floats:
    return random.lognormal(0, spread, count)


def _price_level(index: Mapping[str, float], days: list[date]) -> Floats:
    levels = levels_on(index, days)
    return np.asarray(levels / levels[-1])


def _history(
    kind: str,
    letter: str,
    days: Sequence[date],
    size_name: str,
    sizes: Floats,
    amounts: Mapping[str, Floats],
    attributes: Mapping[str, Any],
) -> HistoryData:
    return HistoryData(
        kind=kind,
        simulated=True,
        ids=[f"SIM-{letter}{number:03}" for number in range(1, len(days) + 1)],
        dates=list(days),
        size_name=size_name,
        sizes=sizes.round(-1).tolist(),
        amounts={name: values.round(-2).tolist() for name, values in amounts.items()},
        attributes={name: np.asarray(values).tolist() for name, values in attributes.items()},
    )
