"""The adaptive classifier's geometry as integer mathematics. The hardware equals it bit for bit.

Every vector is made of 16-bit words, sums of products are exact, and each result is rounded
once and saturates. Whole numbers are held as float64, which lets BLAS do the sums.
"""

from typing import Any

import numpy as np

from ..angle.twin import angle
from ..support.arrays import Floats, Ints
from . import rules
from .arithmetic import (
    LOG_FRAC_BITS,
    OCTAVE,
    ONE,
    UNITY,
    WORD_MAX,
    WORD_MIN,
    factor,
    length,
    log2,
    octaves,
    power,
    times,
    weighed,
    word,
)
from .distances import chords_to, to_classes, units_of
from .format import FEATURE_LIMIT, AdaptiveFormat
from .judgement import Sighting, reciprocal
from .state import AdaptiveState

PROJECTION_SHIFT = 16  # a projection on a unit vector is kept at half its size
FAULTY_CHANGE = 3 << LOG_FRAC_BITS  # an eightfold one


def logarithms(floors: Ints, samples: Ints | Floats) -> Floats:
    """The features of sample codes."""
    sizes = log2(np.abs(samples) + floors) - log2(floors)
    return np.asarray(np.where(samples < 0, -1.0, 1.0) * np.minimum(sizes, FEATURE_LIMIT))


def most_faulty(features: int) -> int:
    """The most features that can be blamed on a sensor."""
    return max(features // 4, 1)


def is_faulty(features: Floats, means: Floats) -> Any:
    wild = (np.abs(features - means) > FAULTY_CHANGE).sum(axis=-1)
    return (wild > 0) & (wild <= most_faulty(features.shape[-1]))


def least_and_lead(scores: Any) -> tuple[Any, Any, Any]:
    """The place of the least, where the first of equals wins; its index in `scores`; its lead."""
    place, ranked = scores.argmin(axis=-1), np.sort(scores)
    index = (np.arange(len(place)), place) if place.ndim else place
    return place, index, ranked[..., 1] - ranked[..., 0]


class IntegerGeometry:
    """The whitener, the patterns, their centroids and the stranger. It changes in place.

    `look` leaves the `distances` to each class.
    """

    def __init__(self, format: AdaptiveFormat, state: AdaptiveState) -> None:
        self._format, self._angle_format, self._state = format, format.angle, state
        self._scale, self._class_rows = 2.0**-state.shift, format.class_rows
        self.patterns: Floats = state.patterns.astype(np.float64)
        # A step of learning maps all of these rows alike.
        self._rows = np.vstack([state.whitener, state.stranger, state.centroids], dtype=np.float64)
        self._stale = state.stale
        self._split()

    def fields(self) -> dict[str, Any]:
        """Its part of an `AdaptiveState`."""
        arrays = {
            "patterns": self.patterns,
            "whitener": self._whitener,
            "stranger": self._stranger,
            "centroids": self._centroids,
        }
        return {name: array.astype(np.int64) for name, array in arrays.items()} | {
            "stale": self._stale
        }

    def features(self, samples: Floats) -> Floats:
        return logarithms(self._state.floors, samples)

    def look(self, features: Floats, spreads: Ints) -> Sighting:
        """Measure one vector of features, or each row of a block."""
        step, odds = self._class_rows, self._state.mean_odds
        means, centroids = self.patterns[::step], self._centroids[::step]
        self._centre = word(np.floor(means * (self._class_share / ONE) + 0.5).sum(axis=0))
        self._features = features
        self._whitened = whitened = self._whiten(word(features - self._centre))
        classes = self._centroids.reshape(len(means), step, -1)
        to_means, self.distances, self._nearest = to_classes(whitened, classes, odds)

        lengths = length(centroids)
        chords, reaches = chords_to(whitened, centroids, lengths)
        if odds >= 0:
            favours = weighed((spreads, rules.WIDE_FAVOUR))
            gas, own, lead = least_and_lead(self.distances + chords - favours)
            lead = times(lead, ONE // 2)
        else:
            gas, own, lead = least_and_lead(self.distances)

        units, energy = units_of(centroids, lengths), np.vecdot(whitened, whitened)
        codes = angle(self._angle_format, np.vecdot(whitened, units[gas]), energy)
        residual = self._less(self._centroids, whitened, gas, self._nearest[own])
        across = length(word(residual @ units.T * 2.0**-PROJECTION_SHIFT)) + OCTAVE
        return Sighting(
            gas,
            codes,
            beyond=(codes >> self._format.threshold_shift > self._state.threshold) | (energy == 0),
            faulty=is_faulty(features, means[gas]),
            stranger=np.where(
                self._has_stranger(), length(word(self._stranger - whitened)), WORD_MAX
            ),
            distance=self.distances[own],
            fit=self.distances[own] - to_means[own],
            chord=chords[own],
            lead=lead,
            shift=across - reaches[gas],
        )

    def add_class(self) -> None:
        """Start a class at the centre, from where a whole move takes it to the row."""
        new = np.zeros((self._class_rows, self._format.features))
        self.patterns = np.vstack([self.patterns, self._centre, new[1:]])
        self._rows, self._nearest = np.vstack([self._rows, new]), np.r_[self._nearest, 1]
        self._split()

    def aim(self, gas: int) -> None:
        """The residual is the way from this class to the row last looked at."""
        self._mean = gas * self._class_rows
        self._change = self._less(self.patterns, self._features, gas, self._nearest[gas])
        self._residual = self._less(self._centroids, self._whitened, gas, self._nearest[gas])

    def replace(self, exemplar: int, step: int) -> None:
        """The row takes this exemplar's place, as it will lie once its class has moved."""
        for table, row, change in (
            (self.patterns, self._features, self._change),
            (self._centroids, self._whitened, self._residual),
        ):
            offset = word(row - table[self._mean])
            table[self._mean + 1 + exemplar] = word(offset - change * (step / ONE))

    def move(self, step: int) -> None:
        """Move the class along the residual. The centre follows."""
        self.patterns[self._mean] = word(self.patterns[self._mean] + self._change * (step / ONE))
        means = self._centroids[:: self._class_rows]
        steps = np.full((len(means), 1), -times(step, self._class_share) / ONE)
        steps[self._mean // self._class_rows] += step / ONE
        means[:] = word(means + steps * self._residual)

    def move_all(self, step: int) -> None:
        """Move the centre toward the row. The centroids stay as they are."""
        means = self.patterns[:: self._class_rows]
        means[:] = word(means + word(self._features - self._centre) * (step / ONE))

    def move_stranger(self) -> None:
        """Toward the row; or to it, if there was none."""
        step = rules.RATE / ONE if self._has_stranger() else 1
        self._stranger[:] = word(self._stranger * (1 - step) + self._whitened * step)

    def forget_stranger(self) -> None:
        self._stranger[:] = 0

    def refresh(self) -> None:
        """Compute one centroid afresh, so that rounding errors cannot pile up."""
        origin = 0 if self._stale % self._class_rows else self._centre
        self._centroids[self._stale] = self._whiten(word(self.patterns[self._stale] - origin))
        self._stale = (self._stale + 1) % len(self.patterns)

    def aim_at_overgrowth(self, feature: int, limit: int) -> bool:
        """If this row of the whitener is too long, it takes the place of the residual."""
        overgrown = bool(length(self._whitener[feature]) > limit)
        if overgrown:
            self._residual = self._whitener[feature]
        return overgrown

    def shrink(self, shrink_level: int, grow: bool) -> None:
        """Every row c becomes `(1 + growth) c - shrink (u . c) u`, for the unit residual u."""
        gain = power(UNITY + times(shrink_level, ONE // 2) - length(self._residual))
        scaled, rows = word(self._residual * gain) / ONE, self._rows
        change = np.multiply.outer(word(rows @ scaled), scaled)
        if grow:
            rows *= 1 + factor(shrink_level + rules.GROWTH - octaves(len(scaled))) / ONE
        rows -= change
        rows += 0.5
        np.floor(rows, out=rows).clip(WORD_MIN, WORD_MAX, out=rows)

    def _has_stranger(self) -> bool:
        return bool(length(self._stranger) > 0)

    def _less(self, table: Floats, rows: Floats, gas: Any, nearest: Any) -> Any:
        """Rows less the mean of their class; and less its nearest exemplar, if exemplars lead."""
        mean = gas * self._class_rows
        rest = word(rows - table[mean])
        return rest if self._state.mean_odds >= 0 else word(rest - table[mean + nearest])

    def _whiten(self, change: Floats) -> Any:
        return word(change @ self._whitener * self._scale)

    def _split(self) -> None:
        count = self._format.features
        self._whitener, (self._stranger,), self._centroids = np.split(
            self._rows, [count, count + 1]
        )
        self._class_share = reciprocal(len(self.patterns) // self._class_rows)
