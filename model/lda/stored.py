"""The trained LDA classifier and its add-training, as the model file holds them."""

from collections import deque
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ..angle.format import MAX_CLASSES
from ..classifier import Classifier, Examples
from ..dataset import Dataset
from ..errors import InputError
from ..inputs import Inputs
from ..options import TrainingOptions
from ..support.arrays import Floats, Ints
from ..support.schema import FloatMatrix
from ..verdicts import UNLABELLED, Engine, Verdicts
from .discriminant import Discriminant
from .events import LARGEST_PROFILE, Events, Exposures, Points
from .recognition import ENLARGEMENT, fit_events, fit_space, recognise

GAS_EVENTS, AIR_EVENTS = 6, 12
_BLOCK_EXPOSURES = 1 << 12  # bounds the memory of the (classes, points, dimensions) offsets


class LdaModel(Classifier):
    """An LDA space, and the pool from which add-training makes the next one.

    space:         from all the training data at first, and from the pool once that has changed.
    pool:          for each gas the profiles of its last `gas_events` exposures, oldest first.
    air:           the same of the air before the last `air_events`; empty for a table.
    enlargement:   the factor on the radii of the confidence ellipsoids.
    self_training: a recognised exposure without a label joins the pool, as in the paper.
                   Where gases are alike, its mistakes spoil the pool.

    Both engines are the same floating-point code.
    """

    takes = frozenset({"lda_self_training"})
    learns = True

    method: Literal["lda"] = "lda"
    space: Discriminant
    pool: tuple[tuple[FloatMatrix, ...], ...] = Field(min_length=2, max_length=MAX_CLASSES)
    air: tuple[FloatMatrix, ...] = ()
    gas_events: int = Field(default=GAS_EVENTS, ge=1, le=1 << 20)
    air_events: int = Field(default=AIR_EVENTS, ge=1, le=1 << 20)
    enlargement: float = Field(default=ENLARGEMENT, gt=0, le=1e6)
    self_training: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        classes = self.class_count + (1 if self.air else 0)
        if len(self.space.means) != classes or not all(self.pool):
            raise ValueError("`pool` and `air` must hold an event of each class of `space`")
        events = [event for kept in (*self.pool, self.air) for event in kept]
        if any(event.shape[1] != self.features or not len(event) for event in events):
            raise ValueError("an event of the pool has other sensors than `space`")
        if max(np.abs(event).max() for event in events) > LARGEST_PROFILE:
            raise ValueError("an event of the pool is not normalised")
        return self

    @classmethod
    def read(cls, inputs: Inputs, data: Dataset) -> Exposures:
        """Of raw recordings it reads the samplings."""
        vectors = inputs.select(data)
        return vectors if data.samplings is None else data.samplings

    @classmethod
    def fit(cls, examples: Examples, options: TrainingOptions) -> Self:
        """Train on exposures, oldest first."""
        events, targets = Events.of(examples.vectors), examples.targets

        def last(points: Points, rows: Ints, count: int) -> tuple[Floats, ...]:
            return tuple(points.take(np.isin(np.arange(len(targets)), rows[-count:])).split())

        gases = (np.flatnonzero(targets == gas) for gas in range(targets.max() + 1))
        return cls(
            space=fit_events(events, targets),
            pool=tuple(last(events.gas, rows, GAS_EVENTS) for rows in gases),
            air=last(events.air, np.arange(len(targets)), AIR_EVENTS) if events.air else (),
            self_training=options.lda_self_training,
        )

    @property
    def features(self) -> int:
        return len(self.space.origin)

    @property
    def class_count(self) -> int:
        return len(self.pool)

    def classify(self, exposures: Exposures, engine: Engine = "fixed") -> Verdicts:
        starts = range(0, len(exposures), _BLOCK_EXPOSURES)
        blocks = (self._events(exposures[i : i + _BLOCK_EXPOSURES]).gas for i in starts)
        return self._joined(
            [recognise(self.space, self.class_count, each, self.enlargement) for each in blocks]
        )

    def learn(
        self,
        exposures: Exposures,
        targets: Ints,
        engine: Engine = "fixed",
        amounts: Ints | None = None,
    ) -> tuple[Verdicts, Self]:
        """Add-training: classify an exposure, put it in the pool, drop the oldest, and refit."""
        if not len(exposures):
            return self._joined([]), self
        if targets.max() >= MAX_CLASSES:
            raise InputError(f"a model holds at most {MAX_CLASSES} classes; check the labels")
        events, space, verdicts = self._events(exposures), self.space, []
        pool = [deque(kept, self.gas_events) for kept in self.pool]
        air = deque(self.air, self.air_events)
        airs = events.air.split() if events.air else []
        for index, profiles in enumerate(events.gas.split()):
            points = Points(profiles, events.gas.counts[index : index + 1])
            verdicts.append(verdict := recognise(space, len(pool), points, self.enlargement))
            gas = targets[index]
            if gas == UNLABELLED:
                if verdict.unknown[0] or not self.self_training:
                    continue
                gas = verdict.nearest[0]
            if gas == len(pool):
                pool.append(deque(maxlen=self.gas_events))
            pool[gas].append(profiles)
            air.extend(airs[index : index + 1])
            space = _fit_pool(pool, air)
        after = self.changed(space=space, pool=tuple(map(tuple, pool)), air=tuple(air))
        return self._joined(verdicts), after

    def profiles(self, exposures: Exposures) -> tuple[Floats, Floats]:
        points = self._events(exposures).gas
        return points.means(points.profiles), self.space.means[: self.class_count]

    def regrouped(self, groups: Sequence[Sequence[int]]) -> Self:
        """It is fitted again on the pool, as after a lesson."""
        pool = tuple(tuple(event for gas in group for event in self.pool[gas]) for group in groups)
        return self.changed(space=_fit_pool(pool, self.air), pool=pool)

    def implied_options(self) -> TrainingOptions:
        return TrainingOptions(lda_self_training=self.self_training)

    def embed(self, exposures: Exposures) -> Floats:
        points = Events.of(exposures).gas
        return self.space.project(points.means(points.profiles))

    def _events(self, exposures: Exposures) -> Events:
        events = Events.of(exposures)
        if bool(events.air) != bool(self.air):
            kind = "raw recordings" if self.air else "a table"
            raise InputError(f"this model was trained on {kind}; give it data of that kind")
        if (sensors := events.gas.profiles.shape[1]) != self.features:
            raise InputError(f"the data has {sensors} sensors, but the model reads {self.features}")
        return events

    def _joined(self, parts: Sequence[Verdicts]) -> Verdicts:
        nothing = Points(np.empty((0, self.features)), np.empty(0, dtype=np.int64))
        return Verdicts.joined(parts or [recognise(self.space, self.class_count, nothing)])


def _fit_pool(pool: Sequence[Sequence[Floats]], air: Sequence[Floats]) -> Discriminant:
    events = [event for kept in pool for event in kept]
    points = Points(np.concatenate(events), np.array([len(event) for event in events]))
    targets = np.repeat(np.arange(len(pool)), [len(kept) for kept in pool])
    return fit_space(points, targets, np.concatenate(air) if air else None)
