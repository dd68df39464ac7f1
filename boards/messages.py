"""What a device tells its host."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from enose.hdl.converters.interface import MAX_CHANNELS
from enose.hdl.device.image import Layout
from enose.hdl.device.wire import (
    COUNT_WIDTH,
    SAMPLE,
    SENSING,
    VERDICT,
    VERSION,
    fields,
    unpack_text,
    words_per_sample,
)
from enose.model.adaptive.arithmetic import ONE
from enose.model.adaptive.format import SAMPLE_WIDTH, AdaptiveFormat
from enose.model.adaptive.migration import v1_state_words
from enose.model.adaptive.stored import AdaptiveModel
from enose.model.adaptive.stream import AdaptiveOutput
from enose.model.angle.format import AngleFormat
from enose.model.angle.twin import degrees_of_codes
from enose.model.errors import CheckError, InputError
from enose.model.modelfile import Model
from enose.model.support.arrays import Ints
from enose.model.support.schema import Stored
from enose.model.verdicts import Verdicts

_RATE_TOLERANCE = 0.02
UPGRADE = "`enose dump` it, and then `enose build --program` the file that this writes"


class Description(Stored):
    """What cannot change without a rebuild; see `DeviceConfig.description`.

    method: None for a board that only records.
    shape:  the classifier's sizes and word lengths.
    extras: the names of a verdict's words after the first two. A continuous board adds one more.
    classes, sensors, fingerprint: of a model in ROM. A learning device has none.
    """

    protocol: int
    adc: str | None
    channels: int = Field(default=0, ge=0, le=MAX_CHANNELS)
    rate_hz: float = Field(default=1, gt=0)
    method: Literal["angle", "adaptive"] | None = None
    shape: dict[str, Any] = Field(default_factory=dict)
    continuous: bool = False
    extras: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    sensors: tuple[str, ...] = ()
    fingerprint: int | None = None

    @classmethod
    def of(cls, words: list[int]) -> Self:
        """From the body of the reply to DESCRIBE."""
        try:
            facts = unpack_text(words)
            if facts["protocol"] in range(1, VERSION + 1):
                return cls.model_validate(facts)
        except (ValueError, LookupError, TypeError, zlib.error):
            pass
        raise CheckError("the board was built by another version of enose; build it again")

    @property
    def learns(self) -> bool:
        return self.method == "adaptive"

    @property
    def layout(self) -> Layout:
        """Of a learning device's state."""
        if self.protocol == 1:
            features = self.shape["features"]
            return Layout(features, v1_state_words(features, self.shape["slots"]))
        return Layout.of(AdaptiveFormat(**self.shape))

    def require_fit(self, model: Model) -> None:
        """Refuse a model that this learning device cannot run."""
        rebuild = "build the board again from this model"
        if self.protocol != VERSION:
            raise InputError(f"the board was built by an older enose; {UPGRADE}")
        if not isinstance(model.classifier, AdaptiveModel):
            raise InputError("only a learning model can be loaded; train with --method adaptive")
        for name, value in asdict(model.classifier.format).items():
            if value != self.shape[name]:
                raise InputError(
                    f"the model has {name} = {value}, and the board {self.shape[name]}; {rebuild}"
                )
        if not self.adc:
            return
        if not (frontend := model.frontend) or len(frontend.sensors) != self.channels:
            raise InputError(
                f"the board reads {self.channels} sensors; train on raw recordings of as many"
            )
        if frontend.continuous != self.continuous:
            kinds = ["exposures", "steady clips"]
            raise InputError(
                f"the model is of {kinds[frontend.continuous]}, and the board's of "
                f"{kinds[self.continuous]}; {rebuild}"
            )
        if abs(frontend.frame_hz / self.rate_hz - 1) > _RATE_TOLERANCE:
            raise InputError(
                f"the model scans at {frontend.frame_hz:g} Hz, and the board at {self.rate_hz:g}; "
                f"{rebuild}"
            )

    def vectors(self, samples: Ints) -> list[list[int]]:
        """The body of a CLASSIFY or LEARN for each row of `samples`."""
        width = SAMPLE_WIDTH if self.learns else self.shape["sample_width"]
        shifts = 16 * np.arange(words_per_sample(width))
        words = samples[:, :, None] >> shifts & 0xFFFF
        return list(words.reshape(len(samples), samples.shape[1] * len(shifts)).tolist())

    def verdicts(self, bodies: Sequence[Sequence[int]], *, health: bool = False) -> Verdicts:
        """From the words that follow the status in each of some replies or events."""
        words = np.array(bodies, dtype=np.int64).reshape(len(bodies), -1 if bodies else 16)
        core = fields(VERDICT, words[:, 0] | words[:, 1] << 16)
        core["unknown"] = core["unknown"].astype(bool)
        core |= {name: words[:, place] for place, name in enumerate(self.extras, start=2)}
        if self.learns and self.protocol == 1:
            degrees = degrees_of_codes(AdaptiveFormat(**self.shape).angle, core["angle"])
            return Verdicts(core["gas"], core["unknown"], degrees, {"health": words[:, 2] / ONE})
        if self.learns:
            # Decoding needs the format alone.
            decoder = AdaptiveModel.model_construct(format=AdaptiveFormat(**self.shape))
            return decoder.decode(AdaptiveOutput(**core), learning=health)
        degrees = degrees_of_codes(AngleFormat(**self.shape), core["angle"])
        return Verdicts(core["gas"], core["unknown"], degrees)


@dataclass(frozen=True)
class Status:
    """The status word; docs/develop/protocol.md describes each flag.

    armed: the gas that the next exposure will be taught as.
    """

    no_model: bool
    frozen: bool
    factory_fallback: bool
    unsaved: bool
    save_waiting: bool
    save_failed: bool
    suspect: bool
    armed: str | None
    lesson_taken: bool

    @classmethod
    def of(cls, flags: Mapping[str, int], armed: str | None) -> Self:
        """A flag that is not among `flags` is clear."""
        names = cls.__annotations__.keys() - {"armed"}
        return cls(armed=armed, **{name: bool(flags.get(name)) for name in names})

    @property
    def troubles(self) -> list[str]:
        """Each flag that means a fault, in words."""
        texts = {
            "no_model": "the board's flash holds no model; use `enose load`",
            "factory_fallback": "both saved states were damaged, so the factory model is in use",
            "save_failed": "the last save to flash failed; the flash may be protected or worn out",
            "suspect": "a sensor or a converter is at fault",
        }
        return [text for flag, text in texts.items() if getattr(self, flag)]


@dataclass(frozen=True)
class Samples:
    """One scan of the sensors.

    frame:   counts scans from the first that the host saw; a gap means lost frames.
    codes:   15 bits, left-aligned.
    faulty:  the sensor is dead, stuck or saturated.
    found, warming: an exposure is under way; the warm-up is not over.
    missing: a converter did not answer, and its channels read 0.
    """

    frame: int
    time_s: float
    codes: tuple[int, ...]
    faulty: tuple[bool, ...]
    found: bool
    warming: bool
    missing: bool


class Scans:
    """Reads SAMPLES frames, and keeps count of them past the wrap of the board's own counter."""

    def __init__(self, board: Description) -> None:
        self._board, self._frame = board, 0
        self._count: int | None = None

    @property
    def time_s(self) -> float:
        return self._frame / self._board.rate_hz

    def decode(self, header: int, words: Sequence[int]) -> Samples | None:
        """None for a frame of the wrong length, as a board that has been rebuilt may send."""
        if len(words) != self._board.channels + 1:
            return None
        count = header >> 16 - COUNT_WIDTH
        if self._count is not None:
            self._frame += 1 + (count - self._count - 1) % (1 << COUNT_WIDTH)
        self._count = count
        samples = [fields(SAMPLE, word) for word in words[:-1]]
        return Samples(
            frame=self._frame,
            time_s=self.time_s,
            codes=tuple(sample["code"] for sample in samples),
            faulty=tuple(bool(sample["faulty"]) for sample in samples),
            **{name: bool(flag) for name, flag in fields(SENSING, words[-1]).items()},
        )


@dataclass(frozen=True)
class Event:
    """The verdict on one exposure.

    time_s: that of the last scan before it; None for a vector that the host sent.
    gas:    a class or `unknown`; `nearest` is always a class. A continuous board's `gas` is
            steadied, and `extras` has this window's own as `window`.
    angle:  true degrees.
    extras: what else the method reports, such as `health`.
    taught: the gas that this exposure was then learnt as, if the board was armed.
    """

    time_s: float | None
    gas: str
    nearest: str
    angle: float
    extras: dict[str, Any]
    taught: str | None
    status: Status

    @classmethod
    def of(
        cls,
        verdicts: Verdicts,
        time_s: float | None,
        steadied: str | None,
        taught: str | None,
        status: Status,
    ) -> Self:
        """From the first of `verdicts`, and what a continuous board shows after it."""
        gas, nearest = verdicts.gas[0], verdicts.classes[verdicts.nearest[0]]
        extras = {name: values.tolist()[0] for name, values in verdicts.extras.items()}
        if steadied is not None:
            extras["window"], gas = gas, steadied
        return cls(time_s, gas, nearest, float(verdicts.degrees[0]), extras, taught, status)
