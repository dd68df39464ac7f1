"""Rounding, logarithms and powers, as the chip does them.

Vectors of whole numbers pass through float64. None reaches 2**52, so all are exact. Each function
takes a number or an array; some treat a number apart, since NumPy is slow at it.
"""

import math
from typing import Any

import numpy as np

from ..support.arrays import Ints

WORD_MIN, WORD_MAX = -(1 << 15), (1 << 15) - 1
FRAC_BITS = 14  # of a factor or a share
ONE = 1 << FRAC_BITS
LOG_FRAC_BITS = 11  # of `log2`, and so of a feature
OCTAVE = 1 << 10  # a factor of two in a level, which is the logarithm of a length or a step
LOWEST_LEVEL, HIGHEST_LEVEL = -17 * OCTAVE, 15 * OCTAVE - 1  # that `power` tells apart
UNITY = FRAC_BITS * OCTAVE  # the level of `ONE`
REACH = 7 * OCTAVE  # of a ratio of two lengths; so a sum of four such levels fits a word
WEIGHT_BITS = 12
TABLE_BITS = 9

# Both functions are a straight line between powers of two, and a small correction from a table.
_MIDDLES = (np.arange(1 << TABLE_BITS) + 0.5) / (1 << TABLE_BITS)
LOG_CORRECTIONS: Ints = np.rint((np.log2(1 + _MIDDLES) - _MIDDLES) * 2048).astype(np.int64)
POWER_CORRECTIONS: Ints = np.rint((1 + _MIDDLES - 2**_MIDDLES) * 2048).astype(np.int64)

_FRACTIONS = np.arange(1 << LOG_FRAC_BITS)
# By the twelve leading bits of a number, less one octave, since `frexp` counts from a half.
_LOGS = np.r_[_FRACTIONS * 0, _FRACTIONS + LOG_CORRECTIONS[_FRACTIONS >> 2] - 2048]
_OCTAVES, _STEPS = np.divmod(np.arange(LOWEST_LEVEL, HIGHEST_LEVEL + 1), OCTAVE)
_POWERS = np.ldexp(2048.0 + 2 * _STEPS - POWER_CORRECTIONS[_STEPS >> 1], _OCTAVES - 11)
_LEAST_FACTOR = UNITY + 2 * OCTAVE  # a level so far below 0 rounds to nothing
_FACTORS = np.floor(_POWERS[-2 * OCTAVE - LOWEST_LEVEL :] + 0.5).astype(np.int64)
_FACTORS = np.r_[_FACTORS, WORD_MAX]


def word(values: Any) -> Any:
    """Round to the nearest whole number, halves upward, and saturate to 16 signed bits."""
    return np.minimum(np.maximum(np.floor(values + 0.5), WORD_MIN), WORD_MAX)


def times(value: Any, factor: Any, shift: int = FRAC_BITS) -> Any:
    """`value * factor >> shift`, rounded as `word` does, for results that are known to fit."""
    return (value * factor + (1 << shift - 1)) >> shift


def log2(numbers: Any) -> Any:
    """With `LOG_FRAC_BITS` fraction bits, and within three codes of the truth. Zero counts as 1."""
    if not isinstance(numbers, np.ndarray):
        mantissa, exponent = math.frexp(max(numbers, 1))
        return int(_LOGS[int(mantissa * 4096)]) + (exponent << LOG_FRAC_BITS)
    mantissas, exponents = np.frexp(np.maximum(numbers, 1.0))
    return _LOGS[(mantissas * 4096).astype(np.intp)] + (exponents << LOG_FRAC_BITS)


def level(energies: Any) -> Any:
    """The logarithm of a length, in `OCTAVE`s, from its square."""
    return log2(energies) >> 2


def length(vectors: Any) -> Any:
    """As a level."""
    return level(np.vecdot(vectors, vectors))


def power(levels: Any) -> Any:
    """`2 ** (levels / OCTAVE)` to twelve significant bits."""
    return _POWERS[within(levels, LOWEST_LEVEL, HIGHEST_LEVEL) - LOWEST_LEVEL]


def factor(levels: Any) -> Any:
    """The code of the factor that has this level. It saturates just below 2."""
    return _FACTORS[within(levels, -_LEAST_FACTOR, OCTAVE) + _LEAST_FACTOR]


def hypot(a: Any, b: Any) -> Any:
    """The level of `sqrt(x**2 + y**2)`, from the levels of x and y."""
    longer = np.maximum(a, b)
    ratio = factor(np.minimum(a, b) - longer)
    return longer + level(ONE * ONE + ratio * ratio) - UNITY


def within(values: Any, lowest: Any = -REACH, highest: Any = REACH) -> Any:
    if not isinstance(values, np.ndarray):
        return lowest if values < lowest else highest if values > highest else values
    return np.minimum(np.maximum(values, lowest), highest)


def weighed(*terms: tuple[Any, int]) -> Any:
    """The exact sum of some values times their `weight`s, rounded once and saturated."""
    total = sum(value * weight for value, weight in terms) + (1 << WEIGHT_BITS - 1)
    return within(total >> WEIGHT_BITS, WORD_MIN, WORD_MAX)


def weight(number: float) -> int:
    """The code of a constant between -8 and 8."""
    return round(number * (1 << WEIGHT_BITS))


def octaves(factor: float) -> int:
    """The level of a constant."""
    return round(math.log2(factor) * OCTAVE)


def share(fraction: float) -> int:
    """The code of a constant factor."""
    return round(fraction * ONE)
