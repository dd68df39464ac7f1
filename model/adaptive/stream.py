"""Runs the classifier over rows: at once if it is frozen, and one at a time if it learns."""

from typing import Any, NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints
from ..support.progress import track
from ..verdicts import UNLABELLED, Engine
from .arithmetic import ONE, times, within
from .concentration import Lines
from .format import AdaptiveFormat
from .guards import LEAST_SHRINK, Guards, Lesson
from .judgement import PERCENT, Judgement, Sighting, judge
from .reference import FloatGeometry
from .state import AdaptiveState
from .twin import IntegerGeometry
from .upkeep import TRIM, Suspect, Upkeep

Geometry = IntegerGeometry | FloatGeometry

_GEOMETRIES: dict[Engine, type[Geometry]] = {"fixed": IntegerGeometry, "float": FloatGeometry}
_BLOCK_VALUES = 1 << 15  # rows are taken in blocks that stay in the processor's cache


class AdaptiveOutput(NamedTuple):
    """What the core gives for each vector.

    angle:         the angle core's code; in floating point, degrees.
    health:        a share, as it stands once the row is learnt.
    confidence:    in percent.
    cause:         a `Cause`.
    concentration: a code of `concentration.amounts`, and whether it is `outside` the taught range.
    """

    gas: Any
    angle: Any
    unknown: Any
    health: Any
    confidence: Any
    cause: Any
    concentration: Any
    outside: Any


class Learner:
    """The whole state, at work."""

    def __init__(self, format: AdaptiveFormat, state: AdaptiveState, engine: Engine) -> None:
        self._format, self._state = format, state
        self.geometry, self._guards = _GEOMETRIES[engine](format, state), Guards(format, state)
        self._upkeep = Upkeep(format, state)
        self._lines = Lines(state) if format.doses else None

    def state(self) -> AdaptiveState:
        fields = self.geometry.fields() | self._guards.fields() | self._upkeep.fields()
        return self._state.changed(**fields | (self._lines.fields() if self._lines else {}))

    def look(self, features: Floats) -> tuple[Sighting, Judgement, AdaptiveOutput]:
        """At one row, or at each of a block."""
        record = self._guards.record()
        seen = self.geometry.look(features, record.spreads)
        judged, nothing = judge(seen, record), 0 * seen.gas
        amount = self._lines.estimate(features, seen.gas) if self._lines else (nothing, nothing)
        percent = times(within(judged.confidence, 0, self._state.ceiling), PERCENT)
        shares = self._health() + nothing, percent
        output = AdaptiveOutput(
            seen.gas, seen.angle, judged.unknown, *shares, judged.cause, *amount
        )
        return seen, judged, output

    def step(self, features: Floats, label: int, amount: int) -> AdaptiveOutput:
        """Classify a row, and then learn from it. A label one past the classes adds a gas."""
        geometry, guards, rows = self.geometry, self._guards, self._format.class_rows
        seen, judged, output = self.look(features)
        taught = label != UNLABELLED
        if taught and judged.alien:
            geometry.forget_stranger()
        elif not taught and judged.odd:
            geometry.move_stranger()
        if label == guards.classes:
            guards.admit(int(seen.gas))
            if self._lines:
                self._lines.admit(int(seen.gas))
            geometry.add_class()
            geometry.aim(label)
            geometry.move(ONE)
        else:
            gas = label if taught else int(seen.gas)
            distance = int(geometry.distances[gas])
            suspect = self._upkeep.suspect(features, distance, guards.spread(gas))
            if not judged.unknown:  # the chip has spent this time on finding the cause
                geometry.refresh()
            self._follow(gas, guards.lesson(seen, judged, gas, distance, taught), suspect)
        if self._lines and taught and amount:
            self._lines.teach(features, label, amount, geometry.patterns[label * rows])
        return output._replace(health=self._health())

    def _health(self) -> int:
        return int(min(self._guards.health, self._state.ceiling))

    def _follow(self, gas: int, lesson: Lesson, suspect: Suspect) -> None:
        geometry = self.geometry
        geometry.aim(gas)
        if lesson.news:
            geometry.replace(lesson.replaced, lesson.move)
        if lesson.move:
            geometry.move(lesson.move)
        if lesson.common:
            geometry.move_all(lesson.common)
        # There is time for one pass over the whitener, and its upkeep comes first.
        if geometry.aim_at_overgrowth(*suspect):
            geometry.shrink(TRIM, grow=False)
        elif lesson.shrink > LEAST_SHRINK:
            geometry.shrink(lesson.shrink, lesson.grow)


def blocks(samples: Floats | Ints) -> list[Any]:
    return np.array_split(samples, samples.size // _BLOCK_VALUES + 1)


def classify(
    format: AdaptiveFormat, state: AdaptiveState, samples: Any, engine: Engine = "fixed"
) -> AdaptiveOutput:
    """Verdicts for (rows, features) samples from a state that stays as it is."""
    learner = Learner(format, state, engine)
    parts = [learner.look(learner.geometry.features(block))[-1] for block in blocks(samples)]
    return AdaptiveOutput(*map(np.concatenate, zip(*parts, strict=True)))


def learn(
    format: AdaptiveFormat,
    state: AdaptiveState,
    samples: Any,
    targets: Ints,
    amounts: Ints | None = None,
    engine: Engine = "fixed",
) -> tuple[AdaptiveOutput, AdaptiveState]:
    """`Learner.step` for each row. `amounts` has the code of its concentration, or 0."""
    learner = Learner(format, state, engine)
    *_, empty = learner.look(learner.geometry.features(samples[:0]))
    outputs = AdaptiveOutput(*(np.empty(len(samples), each.dtype) for each in empty))
    rows = (row for block in blocks(samples) for row in learner.geometry.features(block))
    for n, features in enumerate(track(rows, "learning", len(samples))):
        output = learner.step(features, int(targets[n]), 0 if amounts is None else int(amounts[n]))
        for column, value in zip(outputs, output, strict=True):
            column[n] = value
    return outputs, learner.state()
