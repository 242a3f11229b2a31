"""A fitted model as plain facts and arrays. The keys and their fields are a released format."""

import json
from dataclasses import fields
from pkgutil import resolve_name
from typing import Any

import numpy as np

from costcast.arrays import Array
from costcast.errors import UnavailableError, quoted

# The frozen dataclasses that may be stored, by their stored keys. A class may move or be renamed,
# and its key never changes. Stored facts can name nothing else.
_CLASSES = {
    "Attribute": "costcast.projects.attributes:Attribute",
    "Archive": "costcast.projects.comparables:Archive",
    "Encoder": "costcast.projects.encoding:Encoder",
    "NumberCode": "costcast.projects.encoding:NumberCode",
    "TermCode": "costcast.projects.encoding:TermCode",
    "Kernel": "costcast.projects.models.evaluators:Kernel",
    "Linear": "costcast.projects.models.evaluators:Linear",
    "Trees": "costcast.projects.models.evaluators:Trees",
    "Forecaster": "costcast.projects.forecaster:Forecaster",
    "Forest": "costcast.projects.models.ensemble:Forest",
    "Process": "costcast.projects.models.ensemble:GaussianProcess",
    "Rooted": "costcast.projects.models.ensemble:Rooted",
    "Rule": "costcast.projects.models.ensemble:Rule",
    "Networks": "costcast.projects.models.network:Networks",
    "Partial": "costcast.projects.models.missing_attributes:MissingAttributes",
    "Predictor": "costcast.projects.predictor:Predictor",
    "Errors": "costcast.projects.spread:Errors",
    "LocalScale": "costcast.projects.spread:LocalScale",
    "Spread": "costcast.projects.spread:Spread",
    "PriceIndex": "costcast.projects.price_level:PriceIndex",
    "SteadyRate": "costcast.projects.price_level:SteadyRate",
    "Trend": "costcast.projects.price_level:Trend",
    "Variables": "costcast.projects.models.variables:Variables",
    "YearlyRatios": "costcast.bidratios.paper.model:YearlyRatios",
    "BidRatioPredictor": "costcast.bidratios.predictor:BidRatioPredictor",
    "Competition": "costcast.bidratios.predictor:Competition",
    "LumpSumPredictor": "costcast.lumpsums.predictor:LumpSumPredictor",
    "PastSchedules": "costcast.lumpsums.schedule_model:PastSchedules",
    "PayItems": "costcast.lumpsums.pay_items:PayItems",
    "ScheduleCode": "costcast.lumpsums.schedule_model:ScheduleCode",
    "ScheduleForecaster": "costcast.lumpsums.schedule_model:ScheduleForecaster",
    "ScheduleModel": "costcast.lumpsums.predictor:ScheduleModel",
    "Design": "costcast.lumpsums.paper.model:Design",
    "Neighbours": "costcast.lumpsums.paper.model:Neighbours",
    "Piecewise": "costcast.lumpsums.paper.model:Piecewise",
    "Stack": "costcast.lumpsums.paper.model:Stack",
    "Wording": "costcast.lumpsums.paper.model:Wording",
    "CostNetwork": "costcast.subcosts.paper.model:CostNetwork",
    "ShareNetwork": "costcast.projects.models.ensemble:ShareNetwork",
    "Levelling": "costcast.subcosts.levelling:Levelling",
    "Absence": "costcast.subcosts.absence:Absence",
    "SubcostPredictor": "costcast.subcosts.predictor:SubcostPredictor",
    "Catalogue": "costcast.unitprices.catalogue:Catalogue",
    "Curves": "costcast.unitprices.curves:Curves",
    "Evidence": "costcast.unitprices.similar_contracts:SimilarContracts",
    "Records": "costcast.unitprices.similar_contracts:Records",
    "Knowledge": "costcast.unitprices.features:MarketSnapshot",
    "Corrections": "costcast.unitprices.networks:Corrections",
    "Perceptrons": "costcast.unitprices.networks:Perceptrons",
    "Numbers": "costcast.unitprices.past_bids:Numbers",
    "PastBids": "costcast.unitprices.past_bids:PastBids",
    "UnitPricePredictor": "costcast.unitprices.predictor:UnitPricePredictor",
    "Calibration": "costcast.unitprices.ranges:Calibration",
    "Ranges": "costcast.unitprices.ranges:Ranges",
}
_KEYS = {place: key for key, place in _CLASSES.items()}


class Storable:
    """A predictor that an edition can hold."""

    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """Facts for JSON, and named arrays of numbers, which `unpack` takes back."""
        arrays: dict[str, Array] = {}
        return _pack(self, arrays), arrays


def as_bytes(facts: Any) -> Array:
    """Long lists of text are stored as an array of JSON, which keeps a model's facts small."""
    return np.frombuffer(json.dumps(facts, separators=(",", ":")).encode(), dtype=np.uint8)


def _pack(part: Any, arrays: dict[str, Array]) -> Any:
    """The facts of a dataclass, tuple, array or scalar. Its arrays are added to `arrays`."""
    if isinstance(part, np.ndarray):
        name = next((name for name, held in arrays.items() if held is part), f"a{len(arrays)}")
        arrays[name] = part
        return {"array": name}
    if isinstance(part, tuple):
        return [_pack(each, arrays) for each in part]
    if key := _KEYS.get(f"{type(part).__module__}:{type(part).__name__}"):
        held = {field.name: _pack(getattr(part, field.name), arrays) for field in fields(part)}
        return {"kind": key, "fields": held}
    return part.item() if isinstance(part, np.generic) else part


def unpack(facts: Any, arrays: Any) -> Any:
    """The inverse of `_pack`. `arrays` maps names to arrays."""
    if isinstance(facts, list):
        return tuple(unpack(each, arrays) for each in facts)
    if not isinstance(facts, dict):
        return facts
    if "array" in facts:
        return arrays[facts["array"]]
    kind = facts["kind"]
    if kind not in _CLASSES:
        raise UnavailableError(
            f"This model has a part, {quoted(kind)}, from a later release. Upgrade Costcast."
        )
    build = resolve_name(_CLASSES[kind])
    return build(**{name: unpack(held, arrays) for name, held in facts["fields"].items()})
