"""The adaptive classifier's geometry in floating point, independent of the twin's arithmetic.

It starts from the same state and in the same units, and rounds only the levels of a `Sighting`.
"""

from typing import Any

import numpy as np

from ..angle.reference import arccos, unit
from ..angle.twin import degrees_of_codes
from ..support.arrays import Floats, Ints, saturate
from . import rules
from .arithmetic import LOG_FRAC_BITS, OCTAVE, ONE, WEIGHT_BITS, WORD_MAX
from .distances import HIGHEST_COSINE, SHORTEST_OFFSET
from .format import FEATURE_LIMIT, AdaptiveFormat
from .judgement import Sighting
from .state import AdaptiveState
from .twin import is_faulty, least_and_lead


def logarithms(floors: Ints, samples: Floats) -> Floats:
    """`log2(1 + |sample| / floor)` with the sample's sign, in the twin's units."""
    sizes = np.log2(1 + np.abs(samples) / floors) * 2**LOG_FRAC_BITS
    return np.asarray(np.copysign(np.minimum(sizes, FEATURE_LIMIT), samples))


def centroids_of(patterns: Floats | Ints, classes: int, whitener: Floats) -> Floats:
    """The means are whitened about their centre, and the exemplars' offsets as they are."""
    centred = patterns.reshape(classes, -1, len(whitener)).astype(np.float64)
    centred[:, 0] -= centred[:, 0].mean(axis=0)
    return centred.reshape(patterns.shape) @ whitener


def sight(
    patterns: Floats, whitener: Floats, features: Floats, mean_odds: int, spreads: Ints
) -> tuple[Sighting, Ints, Ints]:
    """Measure one vector of features, or each row of a block. `angle` is in degrees.

    Also gives the distance to each class, and each one's row that is the nearest exemplar.
    """
    classes = centroids_of(patterns, len(spreads), whitener).reshape(
        len(spreads), -1, len(whitener)
    )
    means, step = classes[:, 0], classes.shape[1]
    whitened = (features - patterns[::step].mean(axis=0)) @ whitener
    to_means, distances, nearest = _to_classes(whitened, classes, _factor(mean_odds) ** 2)

    # Angles are seen from a point above the centre, so that a class at the centre has one too.
    size, lengths = _length(whitened), _length(means)
    height = max(lengths.max(), 1) * _factor(rules.HEIGHT)
    reaches = np.hypot(lengths, height)
    cosines = (whitened @ means.T + height**2) / np.multiply.outer(np.hypot(size, height), reaches)
    chords = np.log2(2 - 2 * cosines + rules.LEAST_CHORD / ONE) * OCTAVE / 2
    scores = np.log2(np.maximum(distances, 1)) * OCTAVE
    if mean_odds >= 0:
        scores = (scores + chords - spreads * rules.WIDE_FAVOUR / 2**WEIGHT_BITS) / 2
    gas, own, lead = least_and_lead(scores)

    units = unit(means)
    residual = whitened - means[gas] - (mean_odds < 0) * classes[gas, nearest[own]]
    seen = Sighting(
        gas,
        np.degrees(arccos(np.vecdot(whitened, units[gas]) / np.maximum(size, 1e-300))),
        beyond=size == 0,
        faulty=is_faulty(features, patterns[gas * step]),
        stranger=WORD_MAX,
        distance=_level(distances[own]),
        fit=_level(distances[own]) - _level(to_means[own]),
        chord=np.rint(chords[own]).astype(np.int64),
        lead=np.rint(lead).astype(np.int64),
        shift=_level(np.maximum(_length(residual @ units.T), 2)) - _level(reaches[gas]),
    )
    return seen, _level(distances), nearest


def _to_classes(whitened: Floats, classes: Floats, odds: float) -> tuple[Floats, Floats, Ints]:
    means, offsets = classes[:, 0], classes[:, 1:]
    squares = np.maximum(_length(whitened[..., None, :] - means), 1) ** 2
    dots = np.tensordot(whitened, offsets, (-1, -1)) - np.vecdot(offsets, means[:, None])
    sizes = _length(offsets)
    apart = np.maximum(squares[..., None] - 2 * dots + sizes**2, 0)
    along = np.square(dots / np.maximum(sizes, _factor(SHORTEST_OFFSET))).max(axis=-1)
    to_lines = squares - np.minimum(along, squares * _factor(HIGHEST_COSINE) ** 2)
    distances = np.sqrt((odds * to_lines + apart.min(axis=-1)) / (odds + 1))
    return np.sqrt(squares), distances, 1 + apart.argmin(axis=-1)


def _length(vectors: Floats) -> Any:
    return np.sqrt(np.vecdot(vectors, vectors))


def _level(lengths: Any) -> Any:
    return np.rint(np.log2(np.maximum(lengths, 1)) * OCTAVE).astype(np.int64)


def _factor(level: int) -> float:
    return float(2 ** (level / OCTAVE))


class FloatGeometry:
    """As `IntegerGeometry`, but the centroids are always computed from the patterns."""

    def __init__(self, format: AdaptiveFormat, state: AdaptiveState) -> None:
        self._format, self._state, self._scale = format, state, 2.0**-state.shift
        self._class_rows = format.class_rows
        self.patterns: Floats = state.patterns.astype(np.float64)
        self._whitener: Floats = state.whitener.astype(np.float64) * self._scale
        self._stranger: Floats = state.stranger.astype(np.float64)
        code = (state.threshold + 1 << format.threshold_shift) - 1
        self._most_degrees = float(degrees_of_codes(format.angle, np.array(code)))

    def fields(self) -> dict[str, Any]:
        arrays = {
            "patterns": self.patterns,
            "whitener": self._whitener / self._scale,
            "stranger": self._stranger,
            "centroids": centroids_of(self.patterns, len(self._means), self._whitener),
        }
        return {name: saturate(np.rint(array), 16) for name, array in arrays.items()}

    def features(self, samples: Floats) -> Floats:
        return logarithms(self._state.floors, samples)

    def look(self, features: Floats, spreads: Ints) -> Sighting:
        self._features, self._centre = features, self._means.mean(axis=0)
        self._whitened = (features - self._centre) @ self._whitener
        seen, self.distances, self._nearest = sight(
            self.patterns, self._whitener, features, self._state.mean_odds, spreads
        )
        if self._stranger.any():
            seen = seen._replace(stranger=_level(_length(self._whitened - self._stranger)))
        return seen._replace(beyond=seen.beyond | (seen.angle > self._most_degrees))

    def add_class(self) -> None:
        offsets = np.zeros((self._format.exemplars, self._format.features))
        self.patterns = np.vstack([self.patterns, self._centre, offsets])
        self._nearest = np.r_[self._nearest, 1]

    def aim(self, gas: int) -> None:
        self._class = self.patterns[gas * self._class_rows :][: self._class_rows]
        offset = self._class[self._nearest[gas]] * (self._state.mean_odds < 0)
        self._change = self._features - self._class[0] - offset
        self._residual = self._change @ self._whitener

    def replace(self, exemplar: int, step: int) -> None:
        self._class[1 + exemplar] = self._features - self._class[0] - self._change * (step / ONE)

    def move(self, step: int) -> None:
        self._class[0] += self._change * (step / ONE)

    def move_all(self, step: int) -> None:
        self._means[:] += (self._features - self._centre) * (step / ONE)

    def move_stranger(self) -> None:
        step = rules.RATE / ONE if self._stranger.any() else 1
        self._stranger += (self._whitened - self._stranger) * step

    def forget_stranger(self) -> None:
        self._stranger[:] = 0

    def refresh(self) -> None:
        """Nothing goes stale here."""

    def aim_at_overgrowth(self, feature: int, limit: int) -> bool:
        overgrown = bool(_level(_length(self._whitener[feature]) / self._scale) > limit)
        if overgrown:
            self._residual = self._whitener[feature]
        return overgrown

    def shrink(self, shrink_level: int, grow: bool) -> None:
        (along,), shrink = unit(self._residual[None]), _factor(shrink_level)
        growth = shrink * _factor(rules.GROWTH) / len(along) if grow else 0
        self._whitener, self._stranger = (
            (1 + growth) * rows - np.multiply.outer(rows @ along, shrink * along)
            for rows in (self._whitener, self._stranger)
        )

    @property
    def _means(self) -> Floats:
        return self.patterns[:: self._class_rows]
