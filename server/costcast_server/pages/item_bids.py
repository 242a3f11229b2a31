"""A pay item's past bids beside its fitted prices: by quantity, by date and by region."""

import re
from collections import defaultdict
from datetime import date
from statistics import median

import numpy as np

from costcast.projects.report import ReportTable
from costcast.projects.rows import year_of
from costcast.unitprices.catalogue import PayItem
from costcast.unitprices.explain import past_bids
from costcast.unitprices.predictor import UnitPricePredictor
from costcast.unitprices.schedule import Letting, Line
from costcast_server.pages.charts import Axis, Chart, Mark, band, short

_REGION = re.compile(r"region|district|division|county|location|place", re.IGNORECASE)
_MOST_DOTS, _MOST_REGIONS, _CURVE_POINTS, _DATE_POINTS = 600, 12, 30, 13


class ItemBids:
    """The low bidders' prices. `name` is what a formula calls the item."""

    def __init__(
        self, predictor: UnitPricePredictor, item: PayItem, name: str, letting: Letting
    ) -> None:
        self._predictor, self._name, self._letting = predictor, name, letting
        self._bids = past_bids(predictor, item, letting.day)
        self._drawn = self._bids[:: len(self._bids) // _MOST_DOTS + 1]
        self.usual_quantity = float(f"{median(bid.quantity for bid in self._bids):.2g}")
        # The region that the user named, or else the coarsest that the history has.
        pairs = list(zip(predictor.attributes, letting.values, strict=True))
        regions = [(a, v) for a, v in pairs if a.kind == "category" and _REGION.search(a.name)]
        regions.sort(key=lambda pair: (pair[1] is None, len(pair[0].categories)))
        self._region, self._own_region = (
            (regions[0][0].name, regions[0][1]) if regions else ("", None)
        )

    def by_quantity(self) -> Chart:
        past = [bid.quantity for bid in self._bids]
        quantities = np.geomspace(min(past) / 1.1, max(past) * 1.1, _CURVE_POINTS).tolist()
        prices = self._predictor.price_each(
            [Line(self._name, q) for q in quantities], self._letting
        )
        low, middle, high = (prices.unit_prices(level).tolist() for level in (0.1, 0.5, 0.9))
        marks = [
            band("P10 to P90", "range", quantities, low, high),
            *self._dots([(bid.quantity, bid.adjusted) for bid in self._drawn]),
            Mark("line", "forecast", "P50", quantities, middle),
        ]
        title = f"Price against quantity, in the prices of {self._letting.day:%Y-%m}"
        return Chart(title, marks, *(Axis(t, label=short, log=True) for t in ("Quantity", "Price")))

    def by_date(self, quantity: float) -> Chart:
        ends = self._bids[0].day.toordinal(), max(self._bids[-1].day, self._letting.day).toordinal()
        days = [date.fromordinal(round(each)) for each in np.linspace(*ends, _DATE_POINTS)]
        line = Line(self._name, quantity)
        fitted = [self._predictor.unit_price(line, self._letting._replace(day=d)) for d in days]
        marks = [
            *self._dots([(year_of(bid.day), bid.price) for bid in self._drawn]),
            Mark("line", "forecast", f"P50 for {quantity:,.10g}", list(map(year_of, days)), fitted),
        ]
        price = Axis("Price", label=short, log=True)
        years = Axis("", covers=[days[0].year, days[-1].year + 1], whole=True)
        return Chart("Price against date, as it was bid", marks, years, price)

    def by_region(self, quantity: float) -> ReportTable | None:
        """For the regions with the most bids, and the user's own."""
        prices, line = defaultdict(list), Line(self._name, quantity)
        for bid in self._bids:
            if region := bid.attributes.get(self._region):
                prices[region].append(bid.adjusted)
        ranked = sorted(prices, key=lambda each: (each != self._own_region, -len(prices[each])))
        names = [attribute.name for attribute in self._predictor.attributes]
        known, rows = dict(zip(names, self._letting.values, strict=True)), []
        for region in ranked[:_MOST_REGIONS]:
            there = self._predictor.letting(self._letting.day, known | {self._region: region})
            fitted = self._predictor.unit_price(line, there)
            rows.append((region, len(prices[region]), median(prices[region]), fitted))
        if not rows:
            return None
        return ReportTable(
            title=f"By {self._region.replace('_', ' ').lower()}",
            headings=(self._region, "Low bids", "Their median", f"P50 for {quantity:,.10g}"),
            rows=tuple(rows),
            note=f"In the prices of {self._letting.day:%Y-%m}. The median is over all quantities.",
        )

    def _dots(self, points: list[tuple[float, float]]) -> list[Mark]:
        """Those of the user's own region stand out."""
        sides: dict[tuple[str, str], list[tuple[float, float]]] = {("history", "A low bid"): []}
        for bid, point in zip(self._drawn, points, strict=True):
            is_own = self._own_region and bid.attributes.get(self._region) == self._own_region
            look = ("colour1", f"In {self._own_region}") if is_own else ("history", "A low bid")
            sides.setdefault(look, []).append(point)
        return [
            Mark("dots", *look, [x for x, _ in each], [y for _, y in each])
            for look, each in sides.items()
        ]
