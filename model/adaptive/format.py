"""The adaptive classifier's sizes and number formats, and where its state lies in memory."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, prod
from typing import NamedTuple

from ..angle.format import MAX_CLASSES, AngleFormat
from ..errors import require_range
from .arithmetic import OCTAVE, ONE, REACH, WORD_MAX, WORD_MIN

SAMPLE_WIDTH = 24
FEATURE_LIMIT = 32_000  # of a logarithm's code
USUAL_SLOTS = 16
MOST_EXEMPLARS = 10
MOST_SPREAD = 20 * OCTAVE
LESSON = 1 << 8  # one label, in a class's count of recent ones
AMOUNT_WIDTH = 12  # of a concentration's code; see `concentration.amounts`
USUAL_DOSES = 48
_PAGE_WORDS = 128

_FEATURES, _CLASSES, _DOSES = ("features",), ("classes",), ("doses",)
_BY_CLASS, _BY_ROW = ("classes", "features"), ("rows", "features")


class Field(NamedTuple):
    """A part of the state, made of 16-bit words.

    axes:    each is a key of `AdaptiveFormat.sizes`. A single word has none.
    span:    the least and the most; or an axis, if the word is an index along it.
    first:   the value of each word in a new state, unless training gives it.
    derived: the chip holds it, but the model file does not; it is a property of the state.
    """

    meaning: str
    axes: tuple[str, ...] = ()
    span: tuple[int, int] | str = (WORD_MIN, WORD_MAX)
    first: int | None = None
    derived: bool = False


_SHARE, _COUNT, _RATIO = (0, ONE), (0, WORD_MAX), (-REACH, REACH)
_AMOUNT = (0, 2**AMOUNT_WIDTH - 1)

# In the order of memory. `AdaptiveState`, its checks, the addresses, the firmware's variables, the
# C struct and the manual's table all come from these.
FIELDS = {
    "whitener": Field("Row j multiplies feature j", ("features", "features")),
    "stranger": Field("The mean of recent odd rows, whitened; all 0 for none", _FEATURES, first=0),
    "centroids": Field("The patterns, whitened; each mean less the centre of all", _BY_ROW),
    "patterns": Field("The features of each class's mean, then its exemplars' offsets", _BY_ROW),
    "floors": Field("A feature is log2(1 + size of sample / floor)", _FEATURES, (1, WORD_MAX)),
    "origins": Field("The logarithms of the floors", _FEATURES, derived=True),
    "previous": Field("The last row", _FEATURES, first=0),
    "repeats": Field("How long each feature has been stuck or silent", _FEATURES, _COUNT, 0),
    "spreads": Field("The level of a usual distance to each class", _CLASSES, (0, MOST_SPREAD)),
    "novelties": Field("The usual novelty of rows near each class", _CLASSES, _RATIO),
    "drifts": Field("How far recent rows lay beyond each spread", _CLASSES, (0, REACH), 0),
    "shares": Field("Each class's share of recent rows", _CLASSES, _SHARE),
    "lessons": Field("Each class's recent labels; 256 is one", _CLASSES, _COUNT, 0),
    "vouched": Field("How far recent labels vouch for each class", _CLASSES, _SHARE, 0),
    "oldest": Field("The exemplar that a label replaces next", _CLASSES, "exemplars", 0),
    "classes": Field("Classes in use", derived=True),
    "shift": Field("Bits by which the whitener's product is shifted down", span=(0, 31)),
    "threshold": Field("The limit on the angle code's top 15 bits", span=_COUNT),
    "mean_odds": Field("A mean's weight over an exemplar's, as a level", span=_RATIO),
    "health": Field("The mean confidence in recent rows, and agreement with labels", span=_SHARE),
    "leeway": Field("Above 0, drift or a label lately explains odd rows", span=_SHARE, first=0),
    "last_label": Field("The class that was taught last", span=(0, MAX_CLASSES - 1), first=0),
    "ceiling": Field("The most confidence and health that are reported", span=_SHARE),
    "turn": Field("The whitener's row that was checked last", span="features", first=0),
    "stale": Field("The centroid that is computed afresh next", span="rows", first=0),
}
# These follow, in a model that says how much gas there is.
DOSE_FIELDS = {
    "slopes": Field("Of log concentration on each feature; 4096 is 1", _BY_CLASS),
    "pivots": Field("The features at which `offsets` hold", _BY_CLASS),
    "dosed": Field("The latest rows taught with a concentration", ("doses", "features"), first=0),
    "dose_labels": Field("The class of each, plus 1", _DOSES, (0, MAX_CLASSES), 0),
    "dose_amounts": Field("The concentration code of each", _DOSES, _AMOUNT, 0),
    "offsets": Field("Log concentration at each pivot; 512 is a factor of two", _CLASSES),
    "least": Field("The lowest concentration code taught; 0 for none", _CLASSES, _AMOUNT),
    "most": Field("The highest", _CLASSES, _AMOUNT),
    "next_dose": Field("The oldest of `dosed`", span="doses", first=0),
}


class Region(NamedTuple):
    """Words from `start`, in rows of `shape[-1]`."""

    start: int
    shape: tuple[int, ...]

    @property
    def stop(self) -> int:
        return self.start + prod(self.shape)


@dataclass(frozen=True, kw_only=True)
class AdaptiveFormat:
    """All that the hardware is built to. Models of one format load without a rebuild.

    features:       samples in a vector, each a signed whole number of `SAMPLE_WIDTH` bits.
    slots:          the most classes that there is room for.
    doses:          rows kept to calibrate concentration; with 0 the model gives none.
    whitener_width: bits of each 16-bit word that the whitener may fill.
    The rest are the angle core's, as in `AngleFormat`.
    """

    features: int
    slots: int = USUAL_SLOTS
    doses: int = 0
    whitener_width: int = 16
    cosine_frac_bits: int = 15
    angle_frac_bits: int = 15
    arccos_order: int = 1
    arccos_table_bits: int = 0

    def __post_init__(self) -> None:
        require_range("the number of class slots", self.slots, 2, MAX_CLASSES)
        require_range("whitener_width", self.whitener_width, 6, 16)
        require_range("the number of doses", self.doses, 0, USUAL_DOSES)
        _ = self.angle

    @property
    def angle(self) -> AngleFormat:
        return AngleFormat(
            sensors=self.features,
            sample_width=16,
            centroid_width=16,
            cosine_frac_bits=self.cosine_frac_bits,
            angle_frac_bits=self.angle_frac_bits,
            arccos_order=self.arccos_order,
            arccos_table_bits=self.arccos_table_bits,
        )

    @property
    def threshold_shift(self) -> int:
        """Low bits of an angle code that the state's threshold does not see."""
        return max(0, self.angle.angle_width - WORD_MAX.bit_length())

    @property
    def column_limit(self) -> int:
        """The level of the longest that a feature's column of the whitener may stay."""
        return (self.whitener_width - 1) * OCTAVE

    @property
    def pitch(self) -> int:
        """Words from one vector to the next. It is even, for the memory's two banks."""
        return self.features + self.features % 2

    @property
    def exemplars(self) -> int:
        """Of each class. Long vectors get fewer, so that the state fits a small FPGA."""
        return min(max(5120 // self.features, 64, 3 * self.slots) // self.slots - 1, MOST_EXEMPLARS)

    @property
    def class_rows(self) -> int:
        return 1 + self.exemplars

    @property
    def fields(self) -> dict[str, Field]:
        return FIELDS | DOSE_FIELDS if self.doses else FIELDS

    def sizes(self, classes: int) -> dict[str, int]:
        """The length of each axis of the state."""
        fixed = {"features": self.features, "exemplars": self.exemplars, "doses": self.doses}
        return fixed | {"classes": classes, "rows": classes * self.class_rows}

    @cached_property
    def regions(self) -> dict[str, Region]:
        sizes, regions, start = self.sizes(self.slots), {}, 0
        for name, field in self.fields.items():
            shape = [sizes[axis] for axis in field.axes]
            if shape:  # a vector starts in the even bank
                start += start % 2
                shape[-1] += shape[-1] % 2
            regions[name] = Region(start, tuple(shape))
            start = regions[name].stop
        return regions

    @property
    def state_words(self) -> int:
        used = max(region.stop for region in self.regions.values())
        return ceil(used / _PAGE_WORDS) * _PAGE_WORDS
