"""Training the networks on lines that were described with earlier lettings only."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from costcast.arrays import Array
from costcast.unitprices.features import Inputs, prior_weights
from costcast.unitprices.networks import (
    INPUT_LIMIT,
    NORMAL_WIDTH,
    Corrections,
    LogForecast,
    OwnPriceBlend,
    Perceptrons,
    adjusted,
    curve_inputs,
    own_inputs,
)

# From the outputs (members, batch, outputs) for some rows (members, batch) to the loss's gradient.
Gradient = Callable[[Array, Array], Array]
_MEMBERS, _HIDDEN, _BATCH = 5, (48, 24), 128
_EPOCHS, _MOST_STEPS, _LEARNING_RATE, _PENALTY = 8, 1500, 4e-3, 0.5
# The noise added to inputs, in their standard deviations, with 200 contracts to learn from. Inputs
# that describe a whole contract get more, or the networks would recognise contracts by them.
_LINE_NOISE, _CONTRACT_NOISE = 0.3, 2.0
_FEWEST_CONTRACTS, _DRAWS = 8, 150_000
# The prior standard deviation of a signal's weight.
_SIGNALS = 0.3
# The age in years at which an example weighs half, and the pooled price's part in P50's loss.
_HALF_LIFE, _POOLED_PART = 4.0, 0.4


@dataclass(frozen=True)
class Examples:
    """Lines at their own quantities, with their outcomes. Each array is (n,).

    row: in the history. low, pooled: log prices over the index, `low` being NaN for a token.
    weight: how much each counts. is_whole: whether it had its schedule and all attributes.
    """

    inputs: Inputs
    row: Array
    contract: Array
    year: Array
    low: Array
    pooled: Array
    weight: Array
    is_whole: Array

    def rows(self, chosen: Array) -> "Examples":
        inputs, *others = vars(self).values()
        return Examples(inputs.rows(chosen), *(each[chosen] for each in others))


def train(examples: Examples, end: int, effort: float) -> Corrections:
    """Learn from the contracts before `end`. `effort`, up to 1, scales the limit on steps."""
    examples = _sampled(examples, end)
    if len(np.unique(examples.contract)) < _FEWEST_CONTRACTS:
        return Corrections(prior_weights(examples.inputs.signals.shape[2]), None, None)
    inputs, weights = examples.inputs, _signal_weights(examples)
    base, width = (inputs.base + inputs.signals @ weights)[:, 0], NORMAL_WIDTH * inputs.deviation
    shocks = _market_shocks(examples, base)
    examples = replace(examples, low=examples.low - shocks, pooled=examples.pooled - shocks)

    def of_curves(outputs: Array, rows: Array) -> Array:
        of_middle, below, above = _loss_gradients(
            adjusted(base[rows], width[rows], outputs), examples, rows
        )
        return np.stack([of_middle * width[rows], below, above], axis=-1)

    first = Corrections(weights, _fit(examples, curve_inputs(inputs), of_curves, 3, effort), None)
    owned = examples.rows(np.flatnonzero(~np.isnan(inputs.own)))
    if len(np.unique(owned.contract)) < _FEWEST_CONTRACTS:
        return first
    blend = OwnPriceBlend.of(owned.inputs, first.modelled(owned.inputs, np.float32))

    def of_own_prices(outputs: Array, rows: Array) -> Array:
        prior = OwnPriceBlend(*(each[rows, 0] for each in blend))
        of_middle, below, above = _loss_gradients(prior.forecast(outputs), owned, rows)
        weight = prior.weight(outputs)
        shift = 2 * prior.gap.clip(-2, 2) * weight * (1 - weight)
        return np.stack([of_middle * prior.width, below, above, of_middle * shift], axis=-1)

    second = _fit(owned, own_inputs(owned.inputs, blend), of_own_prices, 4, effort)
    return replace(first, of_own_prices=second)


def _sampled(examples: Examples, end: int) -> Examples:
    """The usable lines before a contract. Very small ones are sampled, and reweighted."""
    is_usable = ~np.isnan(examples.low) & ~examples.inputs.is_allowance & (examples.contract < end)
    weight = examples.weight * is_usable
    least = weight.sum() / _DRAWS
    chosen = np.flatnonzero(least * np.random.default_rng(0).random(len(weight)) < weight)
    return replace(examples.rows(chosen), weight=weight[chosen].clip(least))


def _signal_weights(examples: Examples) -> Array:
    """A median regression on the signals, shrunk toward their prior weights."""
    signals = examples.inputs.signals[:, 0].astype(float)
    prior = prior_weights(signals.shape[1])
    target = (examples.low + examples.pooled) / 2 - examples.inputs.base[:, 0] - signals @ prior
    # The intercept absorbs the drift of past markets, and is not used in forecasts.
    design = np.column_stack([signals, np.ones(len(signals))])
    steps = np.zeros(design.shape[1])
    for _ in range(4):
        across = design.T * examples.weight / np.maximum(np.abs(target - design @ steps), 0.1)
        steps = np.linalg.solve(across @ design + np.eye(len(steps)) / _SIGNALS**2, across @ target)
    return np.asarray(prior + steps[:-1])


def _market_shocks(examples: Examples, forecast: Array) -> Array:
    """(n,): the mean forecast error over all the lines of each line's quarter.

    No input predicts the market's next move, so it is subtracted from the training prices.
    """
    quarter = np.unique((4 * examples.year).astype(int), return_inverse=True)[1]
    sums = np.bincount(quarter, examples.weight * (examples.pooled - forecast).clip(-0.5, 0.5))
    return np.asarray((sums / (np.bincount(quarter, examples.weight) + 10))[quarter])


def _loss_gradients(
    forecast: LogForecast, examples: Examples, rows: Array
) -> tuple[Array, Array, Array]:
    """The gradients of the quantile losses: for P50, and for the log distances to P10 and P90.

    P50 learns in part from the pooled price, which is less noisy than one bidder's. Small lines
    weigh more in the distances than in P50, since their ranges must be right too.
    """
    miss = examples.low[rows] - forecast.middle
    pooled_miss = examples.pooled[rows] - forecast.middle
    signs = (miss / 0.05).clip(-1, 1), (pooled_miss / 0.05).clip(-1, 1)
    of_middle = -2 * ((1 - _POOLED_PART) * signs[0] + _POOLED_PART * signs[1])
    balance = examples.weight[rows] ** -0.3
    balance *= 2 / balance.mean()
    return (
        of_middle,
        balance * ((miss > -forecast.below) - 0.9),
        balance * ((miss < forecast.above) - 0.9),
    )


def _fit(
    examples: Examples, parts: tuple[Array, Array], gradient: Gradient, outputs: int, effort: float
) -> Perceptrons:
    """Train an ensemble with Adam, on batches that are drawn in proportion to weight."""
    rng, inputs = np.random.default_rng(0), np.hstack([parts[0], parts[1][:, 0]])
    chance = examples.weight * 0.5 ** ((examples.year.max() - examples.year) / _HALF_LIFE)
    chance /= chance.sum()
    centre, scale = _standardise(inputs, chance.astype(np.float32))
    effective = 1 / (chance @ chance)
    steps = int(np.clip(_EPOCHS * effective / _BATCH, 100, effort * _MOST_STEPS))
    drawn = np.repeat(np.arange(len(chance)), rng.multinomial(steps * _MEMBERS * _BATCH, chance))
    draws = rng.permutation(drawn).reshape(steps, _MEMBERS, _BATCH)
    noise = np.full(inputs.shape[1], _LINE_NOISE, np.float32)
    noise[examples.inputs.line.shape[1] :][: examples.inputs.contract.shape[1]] = _CONTRACT_NOISE
    noise *= min((200 / len(np.unique(examples.contract))) ** 0.5, 2)
    noise = noise * rng.standard_normal((_MEMBERS * _BATCH + 1009, len(noise)), np.float32)
    layers = _Layers([inputs.shape[1], *_HIDDEN, outputs], rng, _PENALTY / effective**0.5)
    for step, rows in enumerate(draws):
        batch = inputs.take(rows, axis=0)
        # Drawing new noise for each batch would be slow, so each takes another window of it.
        batch += noise[37 * step % 1009 :][: rows.size].reshape(batch.shape)
        activations = layers.forward(batch)
        layers.backward(activations, gradient(activations[-1], rows).astype(np.float32) / _BATCH)
        layers.update(step + 1, _LEARNING_RATE * min((step + 1) / 30, 1) * (1 - step / steps))
    weights, biases = (tuple(map(np.copy, each)) for each in (layers.weights, layers.biases))
    return Perceptrons(centre, scale, weights, biases)


def _standardise(inputs: Array, chance: Array) -> tuple[Array, Array]:
    """Standardise the inputs (n, d) in place, and return their centres and scales."""
    is_share = (inputs.min(axis=0) >= 0) & (inputs.max(axis=0) <= 1)
    centre = chance @ inputs
    inputs -= centre
    deviation = np.sqrt(np.einsum("n,nd,nd->d", chance, inputs, inputs))
    # A rare family's indicator would otherwise be huge wherever it is not zero.
    least = np.where(is_share, 1 / 3, 1e-3)
    scale = ((deviation > 1e-3) / np.maximum(deviation, least)).astype(np.float32)
    inputs *= scale
    np.clip(inputs, -INPUT_LIMIT, INPUT_LIMIT, out=inputs)
    return centre, scale


class _Layers:
    """All members' parameters, as views of one vector so that an update is a few operations."""

    def __init__(self, sizes: list[int], rng: np.random.Generator, penalty: float) -> None:
        shapes = [(_MEMBERS, *pair) for pair in pairwise(sizes)]
        shapes += [(_MEMBERS, 1, size) for size in sizes[1:]]
        ends, depth = np.cumsum([np.prod(shape) for shape in shapes]), len(sizes) - 1
        self.values, self.slopes, self.mean, self.square = np.zeros((4, ends[-1]), np.float32)
        views, self.gradients = (
            [part.reshape(shape) for part, shape in zip(np.split(each, ends), shapes, strict=False)]
            for each in (self.values, self.slopes)
        )
        self.weights, self.biases = views[:depth], views[depth:]
        self.penalty = np.float32(penalty) * (np.arange(ends[-1]) < ends[depth - 1])
        # The last layer starts at zero, so that training starts from the prior answer.
        for weights, gain in zip(self.weights, (0.5, 1), strict=False):
            weights[:] = gain * rng.normal(size=weights.shape) / weights.shape[1] ** 0.5

    def forward(self, batch: Array) -> list[Array]:
        found = [batch]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            sums = found[-1] @ weights
            sums += biases
            found.append(sums if weights is self.weights[-1] else np.maximum(sums, 0, out=sums))
        return found

    def backward(self, activations: list[Array], slope: Array) -> None:
        depth = len(self.weights)
        for layer in reversed(range(depth)):
            np.matmul(activations[layer].transpose(0, 2, 1), slope, out=self.gradients[layer])
            slope.sum(axis=1, keepdims=True, out=self.gradients[depth + layer])
            if layer:
                slope = slope @ self.weights[layer].transpose(0, 2, 1)
                slope *= activations[layer] > 0

    def update(self, step: int, rate: float) -> None:
        self.slopes += self.penalty * self.values
        self.mean += 0.1 * (self.slopes - self.mean)
        self.square += 0.01 * (self.slopes**2 - self.square)
        self.values -= rate * (1 - 0.99**step) ** 0.5 * self.mean / (np.sqrt(self.square) + 1e-5)
