"""From a line's inputs to its median and range: two ensembles of small neural networks.

The first corrects the item's curve. The second blends that forecast with an own price. Where
the networks give zero, the curve is unchanged and the blend depends on past errors alone.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from costcast.arrays import Array
from costcast.projects.spread import logistic
from costcast.unitprices.features import Inputs

# The distance from P50 to P90 of a normal distribution, in standard deviations.
NORMAL_WIDTH = 1.28
# Standardised inputs are clipped at this many standard deviations.
INPUT_LIMIT = 4
# Few enough for the working arrays to stay in the processor's cache.
_ROWS_AT_ONCE = 1024
# Fitting uses single precision for speed. Pricing needs double, or a line's cents would depend on
# how many lines are priced with it.
Precision = type[np.float32 | np.float64]


@dataclass(frozen=True)
class Perceptrons:
    """The mean of several networks with two hidden layers, on standardised and clipped inputs.

    centre, scale: (inputs,). weights: (members, in, out), and biases: (members, 1, out), by layer.
    """

    centre: Array
    scale: Array
    weights: tuple[Array, ...]
    biases: tuple[Array, ...]

    def __call__(self, fixed: Array, varying: Array, precision: Precision) -> Array:
        """(n, k, outputs), from inputs (n, a) and (n, k, b)."""
        step = _ROWS_AT_ONCE // varying.shape[1]
        parts = (slice(start, start + step) for start in range(0, len(fixed), step))
        return np.concatenate([self._mean(fixed[p], varying[p], precision) for p in parts])

    def _mean(self, fixed: Array, varying: Array, precision: Precision) -> Array:
        (count, knots, _), width = varying.shape, fixed.shape[1]
        fixed = ((fixed - self.centre[:width]) * self.scale[:width]).clip(-INPUT_LIMIT, INPUT_LIMIT)
        varying = ((varying - self.centre[width:]) * self.scale[width:]).clip(
            -INPUT_LIMIT, INPUT_LIMIT
        )
        fixed = fixed.astype(precision, copy=False)
        varying = varying.reshape(count * knots, -1).astype(precision, copy=False)
        total = np.zeros(1)
        for first, second, third, *biases in zip(*self.weights, *self.biases, strict=True):
            hidden = (varying @ first[width:]).reshape(count, knots, -1)
            hidden += (fixed @ first[:width] + biases[0])[:, None]
            hidden = np.maximum(hidden, 0, out=hidden).reshape(count * knots, -1) @ second
            hidden += biases[1]
            total = total + (np.maximum(hidden, 0, out=hidden) @ third + biases[2])
        return np.asarray(total / len(self.weights[0])).reshape(count, knots, -1)


class LogForecast(NamedTuple):
    """Log prices over the index: the P50, and the distances down to P10 and up to P90."""

    middle: Array
    below: Array
    above: Array

    @property
    def width(self) -> Array:
        return np.asarray(np.sqrt(self.below * self.above))


class OwnPriceBlend(NamedTuple):
    """The model's P50, the own price's gap from it, and the prior log-odds and width of a blend."""

    middle: Array
    gap: Array
    odds: Array
    width: Array

    @classmethod
    def of(cls, inputs: Inputs, forecast: LogForecast) -> "OwnPriceBlend":
        gap = np.nan_to_num(inputs.own[:, None] - forecast.middle)
        width, own_width = forecast.width, NORMAL_WIDTH * inputs.own_noise[:, None]
        # Both errors include the bidder's own noise, so inverse-variance weights would be too even.
        odds = np.where(inputs.is_new[:, None], 60, 3 * np.log(width / own_width))
        weight = logistic(odds)
        blended = (1 - weight) * width + weight * own_width
        return cls(forecast.middle, gap, odds, np.sqrt(blended**2 + weight * (1 - weight) * gap**2))

    def weight(self, outputs: Array) -> Array:
        return logistic(self.odds + 2 * outputs[..., 3])

    def forecast(self, outputs: Array) -> LogForecast:
        return adjusted(self.middle + self.weight(outputs) * self.gap, self.width, outputs)


def adjusted(middle: Array, width: Array, outputs: Array) -> LogForecast:
    """A prior median and width, moved by a network's first three outputs."""
    below, above = (width * np.exp(outputs[..., k].clip(-4, 2)) for k in (1, 2))
    return LogForecast(middle + width * outputs[..., 0], below, above)


def curve_inputs(inputs: Inputs) -> tuple[Array, Array]:
    return np.hstack([inputs.line, inputs.contract]), inputs.varying


def own_inputs(inputs: Inputs, blend: OwnPriceBlend) -> tuple[Array, Array]:
    gap, odds = blend.gap.clip(-2, 2), blend.odds.clip(-6, 6)
    added = np.stack([gap, np.abs(gap), odds, blend.middle - inputs.base], axis=2)
    fixed = np.hstack([inputs.line, inputs.contract, inputs.owned])
    return fixed, np.concatenate([inputs.varying, added], axis=2, dtype=np.float32)


@dataclass(frozen=True)
class Corrections:
    """weights: (signals,). An ensemble is None where the history gave it nothing to learn from."""

    weights: Array
    of_curves: Perceptrons | None
    of_own_prices: Perceptrons | None

    def modelled(self, inputs: Inputs, precision: Precision = np.float64) -> LogForecast:
        """The forecast without own prices. Each array is (n, k)."""
        outputs = np.zeros((*inputs.base.shape, 3))
        if self.of_curves:
            outputs = self.of_curves(*curve_inputs(inputs), precision)
        middle = inputs.base + inputs.signals @ self.weights
        return adjusted(middle, NORMAL_WIDTH * inputs.deviation[:, None], outputs)

    def weighed(
        self, inputs: Inputs, modelled: LogForecast, precision: Precision = np.float64
    ) -> LogForecast:
        """The forecast `modelled`, blended with the own price on each line that has one."""
        rows = np.flatnonzero(~np.isnan(inputs.own))
        if not len(rows):
            return modelled
        owned = inputs.rows(rows)
        blend = OwnPriceBlend.of(owned, LogForecast(*(each[rows] for each in modelled)))
        outputs = np.zeros((*owned.base.shape, 4))
        if self.of_own_prices:
            outputs = self.of_own_prices(*own_inputs(owned, blend), precision)
        found = np.array(modelled)
        found[:, rows] = blend.forecast(outputs)
        return LogForecast(*found)


def with_allowances(forecast: LogForecast, inputs: Inputs, level: Array | float) -> LogForecast:
    """An allowance is not bid on, so its price is the own price or 1. `level` is the log index."""
    is_fixed = inputs.is_allowance[:, None]
    fixed = np.where(np.isnan(inputs.own), -level, inputs.own)[:, None]
    below, above = (np.where(is_fixed, 0, side) for side in forecast[1:])
    return LogForecast(np.where(is_fixed, fixed, forecast.middle), below, above)
