"""The one interface of the methods. `modelfile.METHODS` lists those that implement it."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from .angle.format import AngleFormat
from .dataset import Dataset
from .errors import InputError
from .inputs import Inputs
from .options import WORDS, TrainingOptions
from .support.arrays import Floats, Ints
from .support.schema import Stored
from .verdicts import Engine, Verdicts


@dataclass(frozen=True)
class Examples:
    """What a method trains on.

    read:       gives what the method's `read` makes of those rows, or with None of all.
    targets:    each row's class, counted from 0.
    sensors:    which sensor each feature comes from.
    groups:     which recording each row comes from.
    chip_codes: the features are the front end's codes, so only the chip may scale them.
    The last two are the `Dataset`'s.
    """

    read: Callable[[Ints | None], Any]
    targets: Ints
    sensors: Ints
    groups: Ints
    chip_codes: bool = False
    concentrations: Floats | None = None
    concentration_unit: str = ""

    @property
    def vectors(self) -> Any:
        """Of all rows. They may be a copy of the data, which lasts only while it is held."""
        return self.read(None)


class Classifier(Stored):
    """A trained method, as the model file holds it.

    takes:       the training options and word lengths that apply to it, the seed aside.
    steady_only: it reads only each sensor's steady response.
    learns:      it implements `learn`.
    """

    takes: ClassVar[frozenset[str]] = frozenset()
    steady_only: ClassVar[bool] = True
    learns: ClassVar[bool] = False

    method: str

    @classmethod
    def check(cls, options: TrainingOptions) -> None:
        """Refuse, before any data is read, values that this method cannot have."""

    @classmethod
    def read(cls, inputs: Inputs, data: Dataset) -> Any:
        """Its input, with an entry for each row."""
        return inputs.select(data)

    @classmethod
    @abstractmethod
    def fit(cls, examples: Examples, options: TrainingOptions) -> Self: ...

    @property
    @abstractmethod
    def features(self) -> int: ...

    @property
    @abstractmethod
    def class_count(self) -> int: ...

    @abstractmethod
    def classify(self, vectors: Any, /, engine: Engine = "fixed") -> Verdicts: ...

    def amounts(self, data: Dataset) -> Ints | None:
        """The codes of the rows' concentrations, as `learn` takes them, if it has a use for any."""
        return None

    def learn(
        self, vectors: Any, /, targets: Ints, engine: Engine = "fixed", amounts: Ints | None = None
    ) -> tuple[Verdicts, Self]:
        """Targets past the classes add gases, and must first come in ascending order."""
        self.require_learning()
        raise NotImplementedError

    def require_learning(self) -> None:
        if not self.learns:
            raise InputError(
                f"an `{self.method}` model is fixed; train with --method adaptive to learn"
            )

    def profiles(self, vectors: Any, /) -> tuple[Floats, Floats]:
        """Each row's responses, and each class's typical ones in the same unit; for a learner."""
        raise NotImplementedError

    def regrouped(self, groups: Sequence[Sequence[int]]) -> Self:
        """Class i of the result is the classes `groups[i]` as one. Those in no group are gone."""
        raise InputError(f"the classes of an `{self.method}` model can only be renamed")

    def embed(self, vectors: Any, /) -> Floats:
        """Each row in the space in which it is compared."""
        return vectors  # type: ignore[no-any-return]

    def novelty(self, vectors: Any, /) -> Floats | None:
        """Octaves above the level beyond which a row is unknown, if there is such a level."""
        return None

    @property
    def limit_degrees(self) -> float | None:
        """The angle beyond which a row is unknown, if there is one that a row can pass."""
        return None

    def implied_options(self) -> TrainingOptions:
        """What it shows of its training, for a file that does not hold the options."""
        return TrainingOptions()


class ChipClassifier(Classifier):
    """A method that has hardware: it has a line in `hdl.classifier.CORES` and `sim.fault.FAULTS`.

    output: the named tuple of what its core gives for each vector.
    """

    output: ClassVar[type[Any]]

    format: Any

    @property
    @abstractmethod
    def angle_format(self) -> AngleFormat: ...

    @property
    def feature_shift(self) -> int:
        """The bits that go between the front end's features and the classifier's samples."""
        return 0

    @abstractmethod
    def encode(self, vectors: Floats) -> Ints:
        """The sample codes that the hardware takes. They saturate."""

    @abstractmethod
    def twin(
        self, samples: Ints, targets: Ints | None = None, amounts: Ints | None = None
    ) -> tuple[Any, Self]:
        """The integer model's output, and itself afterwards. It learns if given `targets`."""

    @abstractmethod
    def decode(self, output: Any, *, learning: bool = False) -> Verdicts:
        """Verdicts from what the twin or the hardware gives."""

    def require_room(self, targets: Ints) -> None:
        """Refuse labels that it cannot learn."""
        self.require_learning()

    @property
    def words(self) -> list[int]:
        """The state as the chip holds it, in signed 16-bit words; none if it does not learn."""
        return []

    def with_words(self, words: Sequence[int] | Ints) -> Self:
        """This model with a state that was read from a chip, in signed or unsigned words."""
        return self

    def implied_options(self) -> TrainingOptions:
        words = {name: getattr(self.format, WORDS[name]) for name in WORDS if name in self.takes}
        del words["order" if words["table"] else "table"]
        return TrainingOptions(words=words)
