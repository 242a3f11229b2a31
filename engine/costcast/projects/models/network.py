"""Small dense networks, trained side by side by Adam with early stopping."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from costcast.arrays import Array

Scaling = Literal["none", "min-max", "z-score"]
_VALIDATION_SHARE, _BATCH, _STEPS = 0.15, 32, 6


def activations(weights: list[Array], biases: list[Array], inputs: Array) -> list[Array]:
    """The inputs, each hidden layer after its rectifier, and the outputs: (networks, n, ·)."""
    layers = [inputs]
    for weight, bias in zip(weights, biases, strict=True):
        layer = layers[-1] @ weight
        layer += bias
        layers.append(layer if len(layers) == len(weights) else np.maximum(layer, 0, out=layer))
    return layers


@dataclass(frozen=True)
class Networks:
    """Networks of one shape. A layer's weights: (networks, in, out). biases: (networks, 1, out)."""

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]

    def each(self, inputs: Array) -> Array:
        """(networks, n, k), from (n, d)."""
        return activations([*self.weights], [*self.biases], inputs)[-1]

    def __call__(self, inputs: Array) -> Array:
        """(n, k): their mean."""
        return np.asarray(self.each(inputs).mean(axis=0))


@dataclass(frozen=True)
class TrainingSettings:
    """The loss is the mean squared error, plus `l1` x sum |weight| and `l2` x sum weight²."""

    hidden: tuple[int, ...]
    inputs: Scaling
    outputs: Scaling
    l1: float = 0.0
    l2: float = 0.0
    rate: float = 0.001
    epochs: int = 1000
    patience: int = 20


class Adam:
    """Kingma and Ba's optimiser, on one row of parameters for each network."""

    def __init__(self, parameters: Array, rate: float) -> None:
        self.parameters, self._rate, self._steps = parameters, rate, 0
        self._mean, self._square = np.zeros_like(parameters), np.zeros_like(parameters)

    def step(self, gradient: Array) -> None:
        """Move the parameters. The gradient is overwritten."""
        self._steps += 1
        # In single precision, raw money's squares overflow, and a dead unit's moments decay into
        # subnormal numbers, which are very slow.
        np.clip(gradient, -1e17, 1e17, out=gradient)
        gradient += 1e-12
        self._mean *= 0.9
        self._mean += gradient
        self._square *= 0.999
        self._square += np.square(gradient, out=gradient)
        np.sqrt(self._square, out=gradient)
        root = (0.001 / (1 - 0.999**self._steps)) ** 0.5
        gradient += 1e-7 / root
        np.divide(self._mean, gradient, out=gradient)
        gradient *= self._rate * 0.1 / (1 - 0.9**self._steps) / root
        self.parameters -= gradient

    def keep(self, chosen: Array) -> None:
        self.parameters = self.parameters[chosen]
        self._mean, self._square = self._mean[chosen], self._square[chosen]


def layers_of(parameters: Array, widths: tuple[int, ...]) -> tuple[list[Array], list[Array]]:
    """Each layer's weights and biases, as views of (networks, parameters)."""
    weights, biases, start = [], [], 0
    for before, after in pairwise(widths):
        end = start + (before + 1) * after
        layer = parameters[:, start:end].reshape(len(parameters), before + 1, after)
        weights.append(layer[:, :-1])
        biases.append(layer[:, -1:])
        start = end
    return weights, biases


def gradient_of(
    parameters: Array, inputs: Array, targets: Array, settings: TrainingSettings
) -> Array:
    """Of each network's loss on its own inputs (networks, n, d) and targets (networks, n, k)."""
    widths, gradient = (
        (inputs.shape[2], *settings.hidden, targets.shape[2]),
        np.empty_like(parameters),
    )
    weights, biases = layers_of(parameters, widths)
    by_weight, by_bias = layers_of(gradient, widths)
    layers = activations(weights, biases, inputs)
    delta = (layers.pop() - targets) * (2 / targets[0].size)
    for depth in reversed(range(len(weights))):
        np.matmul(layers[depth].mT, delta, out=by_weight[depth])
        by_bias[depth][:] = np.ones_like(delta[:1, :, :1]).mT @ delta
        if settings.l1:
            by_weight[depth] += settings.l1 * np.sign(weights[depth])
        if settings.l2:
            by_weight[depth] += 2 * settings.l2 * weights[depth]
        if depth:
            delta = delta @ weights[depth].mT
            delta *= layers[depth] > 0
    return gradient


def train(
    inputs: Array, targets: Array, in_training: Array, settings: TrainingSettings
) -> Networks:
    """One network for each row of `in_training` (networks, n), which marks the rows it may see.

    It takes its scales from them, learns from 85%, and keeps the epoch that did best on the rest.
    The scales are folded into the result, which maps inputs (n, d) to targets (n, k) as given.
    """
    shift, spread = _scales(inputs, in_training, settings.inputs)
    centre, reach = _scales(targets, in_training, settings.outputs)
    factor = _inverse(spread)
    parameters = _descend(
        ((inputs - shift) * factor).astype(np.float32),
        ((targets - centre) * _inverse(reach)).astype(np.float32),
        in_training,
        settings,
    )
    widths = (inputs.shape[1], *settings.hidden, targets.shape[1])
    weights, biases = layers_of(parameters.astype(float), widths)
    weights[0] = weights[0] * factor.mT
    biases[0] = biases[0] - shift @ weights[0]
    weights[-1], biases[-1] = weights[-1] * reach, biases[-1] * reach + centre
    return Networks((*map(np.ascontiguousarray, weights),), (*map(np.ascontiguousarray, biases),))


def glorot(rng: np.random.Generator, count: int, before: int, after: int) -> Array:
    """(count, (before + 1) x after): a layer's uniform starting weights, then its zero biases."""
    weights = rng.uniform(-1, 1, (count, before * after)) * np.sqrt(6 / (before + after))
    return np.hstack([weights, np.zeros((count, after))])


def _scales(values: Array, in_training: Array, scaling: Scaling) -> tuple[Array, Array]:
    """Each network's origin and unit, (networks, 1, d). A constant's unit is zero."""

    def scale(own: Array) -> tuple[Array, Array]:
        if scaling == "min-max":
            return own.min(axis=0), np.ptp(own, axis=0)
        if scaling == "z-score":
            return own.mean(axis=0), own.std(axis=0) * (np.ptp(own, axis=0) > 0)
        return np.zeros(own.shape[1]), np.ones(own.shape[1])

    found = np.array([scale(values[rows]) for rows in in_training])
    return found[:, :1], found[:, 1:]


def _inverse(units: Array) -> Array:
    return np.asarray(1 / np.where(units > 0, units, np.inf))


def _descend(
    inputs: Array, targets: Array, in_training: Array, settings: TrainingSettings
) -> Array:
    """(networks, parameters), from scaled inputs and targets (networks, n, ·)."""
    rng, count = np.random.default_rng(0), len(in_training)
    widths = (inputs.shape[2], *settings.hidden, targets.shape[2])
    best = np.hstack([glorot(rng, count, *pair) for pair in pairwise(widths)]).astype(np.float32)
    own = [rng.permutation(np.flatnonzero(rows)) for rows in in_training]
    held, most = max(round(_VALIDATION_SHARE * min(map(len, own))), 1), max(map(len, own))
    validating = np.array([rows[:held] for rows in own])
    # A network with fewer rows than the others sees some of them twice in an epoch.
    learnt = np.array([np.resize(rows[held:], most - held) for rows in own])
    steps = min(-(-(most - held) // _BATCH), _STEPS)
    adam, going = Adam(best.copy(), settings.rate), np.arange(count)
    least, waited = np.full(count, np.inf), np.zeros(count)
    for _ in range(settings.epochs):
        for batch in np.array_split(rng.permutation(most - held), steps):
            at = going[:, None], learnt[going[:, None], batch]
            adam.step(gradient_of(adam.parameters, inputs[at], targets[at], settings))
        at = going[:, None], validating[going]
        outputs = activations(*layers_of(adam.parameters, widths), inputs[at])[-1]
        errors = np.square(outputs.astype(float) - targets[at]).mean(axis=(1, 2))
        better = errors < least[going]
        best[going[better]], least[going[better]] = adam.parameters[better], errors[better]
        waited[going] = np.where(better, 0, waited[going] + 1)
        patient = waited[going] < settings.patience
        if not patient.any():
            break
        if not patient.all():
            going = going[patient]
            adam.keep(patient)
    return best
