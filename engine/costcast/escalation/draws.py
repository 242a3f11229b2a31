"""The quasi-random draws of a risk simulation. Issued budgets rest on them, so they never change.

Stream j is the Kronecker sequence `(k + 1/2) * sqrt(p) mod 1`, where p is the j-th prime. It covers
the unit interval more evenly than random numbers do, and needs only integer arithmetic.
"""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from costcast.arrays import Floats, Integers

# A uniform draw is a whole number below this.
UNIFORM_RANGE = 2**32
# The normal distribution is cut into 2 ** 14 slices of equal probability, which reach z = 4.
_NORMAL_BITS = 14
_Z_OF_P90 = 1.2815515655446004

Uniforms = NDArray[np.uint32]


def uniforms(stream: int, count: int) -> Uniforms:
    prime = int(_primes(stream.bit_length())[stream])
    step = math.isqrt(prime << 64) % UNIFORM_RANGE
    draws: Uniforms = _counter(count) * np.uint32(step) + np.uint32(step // 2)
    return draws


def normals(draws: Uniforms) -> Floats:
    return _normal_quantiles().take(draws >> (32 - _NORMAL_BITS))


def two_piece_normal(z: Floats, low: float, middle: float, high: float) -> Floats:
    """Amounts whose P10, P50 and P90 are `low`, `middle` and `high`, from standard normal draws.

    Each side of the median is half a normal distribution. An amount whose whole range has one sign
    stops at zero.
    """
    amounts: Floats = z * ((high - low) / (2 * _Z_OF_P90))
    amounts += np.abs(z) * ((high + low - 2 * middle) / (2 * _Z_OF_P90))
    amounts += middle
    return _with_one_sign(amounts, low, high)


def through_percentiles(z: Floats, points: Sequence[tuple[int, float]]) -> Floats:
    """Amounts with the given (percent, amount) points, in rising order, from normal draws.

    They are linear in z between two points, and keep their slope beyond the outermost.
    """
    knots = np.array([NormalDist().inv_cdf(percent / 100) for percent, _ in points])
    values = np.array([amount for _, amount in points], dtype=float)
    piece = np.searchsorted(knots[1:-1], z)
    amounts: Floats = values[piece] + (z - knots[piece]) * (np.diff(values) / np.diff(knots))[piece]
    return _with_one_sign(amounts, values[0], values[-1])


def _with_one_sign(amounts: Floats, low: float, high: float) -> Floats:
    if low >= 0:
        return np.maximum(amounts, 0, out=amounts)
    return np.minimum(amounts, 0, out=amounts) if high <= 0 else amounts


@cache
def _counter(count: int) -> Uniforms:
    return np.arange(count, dtype=np.uint32)


@cache
def _primes(bits: int) -> Integers:
    """At least the first 2 ** bits, as more than one in 16 numbers is prime up to 20 million."""
    is_prime = np.arange(16 << bits) >= 2
    for factor in range(2, math.isqrt(len(is_prime)) + 1):
        is_prime[factor * factor :: factor] = False
    return np.flatnonzero(is_prime)


@cache
def _normal_quantiles() -> Floats:
    slices, quantile = 2**_NORMAL_BITS, NormalDist().inv_cdf
    return np.array([quantile((each + 0.5) / slices) for each in range(slices)])
