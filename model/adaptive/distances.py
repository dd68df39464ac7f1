"""How far a whitened row lies from each class, in the chip's arithmetic. All results are levels."""

from typing import Any

import numpy as np

from ..support.arrays import Floats
from . import rules
from .arithmetic import (
    FRAC_BITS,
    OCTAVE,
    ONE,
    UNITY,
    WORD_MAX,
    factor,
    hypot,
    length,
    level,
    power,
    times,
    within,
    word,
)

UNIT_LEVEL, COSINE_SHIFT = 15 * OCTAVE, 16  # of a unit vector; and of the product of two
# Rounding hides the direction of a shorter offset, and a cosine nearer to 1.
SHORTEST_OFFSET, HIGHEST_COSINE = 4 * OCTAVE, -4
ROUNDED_OFF = 2  # codes that the levels of two lengths lose between them, as each rounds down


def units_of(vectors: Floats, lengths: Any) -> Any:
    return word(vectors * np.expand_dims(power(UNIT_LEVEL - lengths), -1))


def to_classes(whitened: Floats, classes: Floats, mean_odds: int) -> tuple[Any, Any, Any]:
    """For one row, or each of a block: its distance to each class's mean, its distance to the
    class, and the class's row that is the nearest exemplar.

    Each of `classes` is a mean and the offsets of its exemplars. The distance blends two: to the
    nearest exemplar, and to the nearest of the lines that join the exemplars to the mean.
    """
    offsets, across = classes[:, 1:], classes[:, 1:].mT
    residuals = word(np.atleast_2d(whitened) - classes[:, :1])  # by class, and then by row
    energies, sizes = np.vecdot(residuals, residuals), np.vecdot(offsets, offsets)[:, None]
    if np.abs(residuals).max(initial=0) + np.abs(offsets).max() > WORD_MAX:
        apart = length(word(offsets[:, None] - residuals[:, :, None]))
    else:
        apart = level(energies[..., None] + sizes - 2 * (residuals @ across))
    to_means = level(energies)
    along = word(units_of(residuals, to_means) @ across * 2.0**-FRAC_BITS)  # at twice its size
    cosines = level(along * along) - np.maximum(level(sizes), SHORTEST_OFFSET)
    cosine = factor(np.minimum(cosines.max(axis=-1) - OCTAVE, HIGHEST_COSINE))
    to_lines = to_means + level(ONE * ONE - cosine * cosine) - UNITY
    distances = hypot(to_lines + mean_odds, apart.min(axis=-1)) - hypot(mean_odds, 0)
    shape = (*whitened.shape[:-1], len(classes))
    nearest = 1 + apart.argmin(axis=-1)
    return to_means.T.reshape(shape), distances.T.reshape(shape), nearest.T.reshape(shape)


def chords_to(whitened: Floats, means: Floats, lengths: Any) -> tuple[Any, Any]:
    """The chord of the angle to each mean, and each mean's distance, from a point above the centre.

    From there a class at the centre has a direction too.
    """
    height = lengths.max() + rules.HEIGHT
    own, reaches = hypot(length(whitened), height) + ROUNDED_OFF, hypot(lengths, height)
    flat = word(units_of(whitened, own) @ units_of(means, reaches).T * 2.0**-COSINE_SHIFT)
    upright = times(np.expand_dims(factor(height - own), -1), factor(height - reaches))
    versine = within(ONE - upright - flat, 0, WORD_MAX)
    return level(versine * 2 * ONE + rules.LEAST_CHORD * ONE) - UNITY, reaches
