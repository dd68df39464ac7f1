"""The adaptive classifier, as the model file holds it."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import ValidationError, model_validator

from ..angle.format import MAX_CLASSES, AngleFormat
from ..angle.twin import degrees_of_codes
from ..classifier import ChipClassifier, Examples
from ..dataset import Dataset
from ..errors import InputError
from ..options import ANGLE_WORDS, TrainingOptions
from ..support.arrays import Floats, Ints
from ..support.schema import FloatVector
from ..verdicts import Engine, Verdicts
from . import concentration, stream
from .arithmetic import LOG_FRAC_BITS, OCTAVE, ONE
from .editing import regrouped
from .format import USUAL_DOSES, USUAL_SLOTS, AdaptiveFormat
from .judgement import CAUSES, PERCENT
from .scaling import fit_scaling, samples_of
from .state import AdaptiveState
from .stream import AdaptiveOutput
from .training import fit_state
from .twin import logarithms


def _plain(unit: str) -> str:
    return unit.casefold().replace("ppmv", "ppm").replace("ppbv", "ppb")


class AdaptiveModel(ChipClassifier):
    """A state, and the factor that turns each feature into the chip's sample codes.

    The factors are 1 for features that come from the chip's own front end. `unit` is that of
    concentrations.
    """

    takes = ANGLE_WORDS | {"whitener", "threshold_degrees"}
    steady_only = False
    learns = True
    output = AdaptiveOutput

    method: Literal["adaptive"] = "adaptive"
    format: AdaptiveFormat
    scales: FloatVector
    state: AdaptiveState
    unit: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.scales) != self.features or (self.scales <= 0).any():
            raise ValueError("`scales` must hold a factor above 0 for each feature")
        self.state.check(self.format)
        return self

    @classmethod
    def check(cls, options: TrainingOptions) -> None:
        AdaptiveFormat(features=2, slots=2, **options.lengths(AdaptiveFormat))

    @classmethod
    def fit(cls, examples: Examples, options: TrainingOptions) -> Self:
        lengths = options.lengths(AdaptiveFormat)
        slots = USUAL_SLOTS if examples.targets.max() < USUAL_SLOTS else MAX_CLASSES
        dosed = examples.concentrations is not None and (examples.concentrations > 0).any()
        format = AdaptiveFormat(
            features=len(examples.sensors),
            slots=slots,
            doses=USUAL_DOSES if dosed else 0,
            **lengths,
        )
        scales, floors = fit_scaling(examples.vectors, examples.chip_codes)
        state = fit_state(format, scales, floors, examples, options)
        return cls(format=format, scales=scales, state=state, unit=examples.concentration_unit)

    @property
    def features(self) -> int:
        return self.format.features

    @property
    def class_count(self) -> int:
        return self.state.classes

    @property
    def angle_format(self) -> AngleFormat:
        return self.format.angle

    @property
    def limit_degrees(self) -> float | None:
        code = self.state.threshold << self.format.threshold_shift
        codes = np.array([min(code, 2**self.angle_format.angle_width - 1), -1])
        degrees, widest = degrees_of_codes(self.angle_format, codes)
        return float(degrees) if degrees < widest - 1 else None

    @property
    def words(self) -> list[int]:
        return list(self.state.to_words(self.format).tolist())

    def with_words(self, words: Sequence[int] | Ints) -> Self:
        try:
            return self.changed(state=AdaptiveState.from_words(self.format, words))
        except ValidationError as error:
            raise InputError(f"the state is damaged: {error.errors()[0]['msg']}") from None

    def encode(self, vectors: Floats) -> Ints:
        return samples_of(vectors, self.scales).astype(np.int64)

    def amounts(self, data: Dataset) -> Ints | None:
        if not self.format.doses or data.concentrations is None:
            return None
        if len({_plain(self.unit), _plain(data.concentration_unit)} - {""}) > 1:
            raise InputError(
                f"{data.name} gives concentrations in {data.concentration_unit}, and the model "
                f"was trained on {self.unit}; convert that column, or remove it"
            )
        return concentration.amounts(data.concentrations)

    def twin(
        self, samples: Ints, targets: Ints | None = None, amounts: Ints | None = None
    ) -> tuple[AdaptiveOutput, Self]:
        if targets is None:
            return stream.classify(self.format, self.state, samples), self
        output, state = stream.learn(self.format, self.state, samples, targets, amounts)
        return output, self.changed(state=state)

    def decode(self, output: AdaptiveOutput, *, learning: bool = False) -> Verdicts:
        """Health and confidence are 0 to 1."""
        return self._verdicts(output, "fixed", learning)

    def classify(self, vectors: Floats, engine: Engine = "fixed") -> Verdicts:
        samples = samples_of(vectors, self.scales, engine)
        return self._verdicts(stream.classify(self.format, self.state, samples, engine), engine)

    def learn(
        self, vectors: Floats, targets: Ints, engine: Engine = "fixed", amounts: Ints | None = None
    ) -> tuple[Verdicts, Self]:
        self.require_room(targets)
        samples = samples_of(vectors, self.scales, engine)
        output, state = stream.learn(self.format, self.state, samples, targets, amounts, engine)
        return self._verdicts(output, engine, learning=True), self.changed(state=state)

    def require_room(self, targets: Ints) -> None:
        """Refuse labels that would add more gases than there are slots."""
        if (classes := targets.max(initial=0) + 1) > self.format.slots:
            raise InputError(
                f"these labels would make {classes} classes, and the model has room for "
                f"{self.format.slots}; check their spelling, or train a new model"
            )

    def profiles(self, vectors: Floats) -> tuple[Floats, Floats]:
        means = self.state.means / 2**LOG_FRAC_BITS
        return vectors * self.scales, np.sign(means) * (2 ** np.abs(means) - 1) * self.state.floors

    def regrouped(self, groups: Sequence[Sequence[int]]) -> Self:
        return self.changed(state=regrouped(self.format, self.state, groups))

    def embed(self, vectors: Floats) -> Floats:
        features = logarithms(self.state.floors, self.encode(vectors))
        return np.asarray((features - self.state.means.mean(axis=0)) @ self.state.whitener)

    def novelty(self, vectors: Floats) -> Floats:
        samples = samples_of(vectors, self.scales)
        learner = stream.Learner(self.format, self.state, "fixed")
        rows = (learner.geometry.features(each) for each in stream.blocks(samples))
        return np.concatenate([learner.look(each)[1].strangeness / OCTAVE for each in rows])

    def _verdicts(self, output: AdaptiveOutput, engine: Engine, learning: bool = False) -> Verdicts:
        exact, unknown = engine == "float", output.unknown.astype(bool)
        degrees = output.angle if exact else degrees_of_codes(self.format.angle, output.angle)
        extras = {"health": output.health / ONE} if learning else {}
        extras["confidence"] = output.confidence / PERCENT
        extras["cause"] = np.array(CAUSES, dtype=object)[output.cause]
        if self.format.doses:
            codes = output.concentration * ~unknown
            extras["concentration"] = concentration.concentrations_of(codes)
            extras["out_of_range"] = output.outside.astype(bool) & ~unknown
        return Verdicts(output.gas, unknown, degrees, extras)
