"""A trained model, and the one JSON file that holds it."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PlainSerializer,
    PrivateAttr,
    SerializeAsAny,
    ValidationError,
    field_validator,
    model_validator,
)

from .adaptive.migration import from_version_1
from .adaptive.stored import AdaptiveModel
from .angle.stored import AngleModel
from .classifier import ChipClassifier, Classifier
from .dataset import Dataset, spelling
from .errors import InputError, require_choice
from .frontend.settings import FrontEnd
from .inputs import Inputs
from .intake import Data, Labels, dataset_of
from .lda.stored import LdaModel
from .lessons.editing import regroup
from .lessons.names import with_new
from .lessons.screening import learn_around, screen
from .options import TrainingOptions
from .readers.options import GUESS, ReadOptions
from .support.arrays import Ints
from .support.display import Shown, Table, printable
from .support.files import PathLike, locked, write_file
from .support.history import digest, forget_step, keep_copy, remember_step, step_before
from .support.outputs import MODEL, require_replaceable
from .support.progress import log
from .support.repeats import each_warning_once
from .support.schema import Stored, chosen
from .support.sketch import SKETCH
from .verdicts import ENGINES, UNKNOWN, Engine, Verdicts

FORMAT = "enose-model"
# For each earlier version, what turns the JSON of its files into that of the next.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {1: from_version_1}
VERSION = 1 + len(MIGRATIONS)
MAX_FILE_BYTES = 64 << 20
_CURE = "give a file that `enose train` wrote"

METHODS: dict[str, type[Classifier]] = {
    "angle": AngleModel,
    "lda": LdaModel,
    "adaptive": AdaptiveModel,
}


class Model(Shown, Stored):
    """Class names, input preparation and a classifier: all that is needed to name a gas.

    `reading` and `training` are the options that made it; a file may lack the latter.
    `as_trained` is the `fingerprint` that it had before it learnt anything, and `seen` the
    `sketch` of its training rows.
    """

    format: Literal["enose-model"] = "enose-model"
    version: int = Field(default=VERSION, ge=VERSION, le=VERSION)
    classes: tuple[str, ...]
    synthetic: bool = False
    frontend: FrontEnd | None = None
    reading: Annotated[ReadOptions, PlainSerializer(chosen)] = GUESS
    training: Annotated[TrainingOptions, PlainSerializer(chosen)] | None = None
    inputs: Inputs
    classifier: SerializeAsAny[Classifier]
    as_trained: str = ""
    seen: str = Field(default="", pattern=SKETCH)
    # The digest of the last file that it, or a model from which it learnt its way, was in.
    _descent: str = PrivateAttr(default="")

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, content: Any) -> Any:
        for version, migrate in MIGRATIONS.items():
            if isinstance(content, dict) and content.get("version") == version:
                content = migrate(content) | {"version": version + 1}
        return content

    @field_validator("classifier", mode="before")
    @classmethod
    def _of_its_method(cls, content: Any) -> Any:
        if isinstance(content, Classifier):
            return content
        method: Any = content.get("method") if isinstance(content, dict) else None
        require_choice("method", method, METHODS)
        return METHODS[method].model_validate(content)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(map(spelling, self.classes)) - {"", UNKNOWN}) != len(self.classes):
            raise ValueError(f"class names must differ, and none may be empty or {UNKNOWN!r}")
        if len(self.classes) != self.classifier.class_count:
            raise ValueError("the classifier has another number of classes than `classes`")
        if len(self.inputs.used) != self.classifier.features:
            raise ValueError("the classifier has another number of features than `inputs`")
        return self

    def table(self) -> Table:
        origin = "raw recordings" if self.frontend else "exposures"
        title = f"{self.classifier.method} model of {len(self.inputs.used)} features, from "
        title += f"synthetic {origin}" if self.synthetic else origin
        return Table(title, ["class", "index"], [[name, n] for n, name in enumerate(self.classes)])

    def classify(self, data: Data, engine: Engine = "fixed") -> Verdicts:
        """A verdict for each row. Labels in `data` change nothing."""
        require_choice("engine", engine, ENGINES)
        vectors = self.classifier.read(self.inputs, dataset_of(data, model=self))
        return replace(self.classifier.classify(vectors, engine), classes=self.classes)

    def learn(
        self,
        data: Data,
        engine: Engine = "fixed",
        *,
        labels: Labels = None,
        new: Collection[str] = (),
        anyway: bool = False,
        quiet: bool = False,
    ) -> tuple[Verdicts, Self]:
        """Take the rows in order, and give their verdicts and the model after the last one.

        Each row is classified before anything is learnt from it. A row with a label then
        teaches, and one without may self-train. A new label adds a class. A bad lesson is held
        back with a warning, unless `anyway`; so is a name that is nearly an old one, unless it
        is in `new`. `quiet` leaves out the warning.
        """
        require_choice("engine", engine, ENGINES)
        data = dataset_of(data, labels, model=self)
        with each_warning_once():
            held = screen(self, data, new, anyway, quiet=quiet) != ""
            return learn_around(self, data, held, engine)

    def learn_all(self, data: Dataset, engine: Engine = "fixed") -> tuple[Verdicts, Self]:
        """`learn` with no screening, as the chip does it."""
        classes, vectors = self.classes_after(data), self.classifier.read(self.inputs, data)
        targets, amounts = data.targets(classes), self.classifier.amounts(data)
        verdicts, classifier = self.classifier.learn(vectors, targets, engine, amounts)
        after = self.changed(classes=classes, classifier=classifier)
        return replace(verdicts, classes=classes), self.succeeded_by(after)

    def edit(
        self,
        *,
        remove: str | int | Collection[str] = (),
        merge: Mapping[str, str] | None = None,
        rename: Mapping[str, str] | None = None,
    ) -> Self:
        """The model with other classes. `merge` maps a class to the one that it joins."""
        gone = [remove] if isinstance(remove, str) or not isinstance(remove, Iterable) else remove
        classes, groups = regroup(self.classes, list(map(str, gone)), merge or {}, rename or {})
        if len(classes) == len(self.classes):
            return self.succeeded_by(self.changed(classes=classes))
        return self.changed(classes=classes, classifier=self.classifier.regrouped(groups))

    def succeeded_by(self, after: Self) -> Self:
        """Mark `after` as having learnt its way from this model."""
        after._descent = self._descent
        return after

    def classes_after(self, data: Dataset) -> tuple[str, ...]:
        """The classes once `data` has been learnt: new labels follow in order of arrival."""
        return with_new(self.classes, data.labels, data.name)

    @property
    def on_chip(self) -> ChipClassifier:
        """The classifier, which must be one that has hardware."""
        if not isinstance(self.classifier, ChipClassifier):
            raise InputError(
                f"an `{self.classifier.method}` model runs on the host; train with --method "
                "adaptive for a chip"
            )
        return self.classifier

    def encode(self, data: Data) -> Ints:
        """The (rows, features) sample codes that the hardware takes."""
        return self.on_chip.encode(self.inputs.select(dataset_of(data, model=self)))

    @property
    def fingerprint(self) -> str:
        return digest(self.model_dump_json(include={"classes", "classifier"}).encode())

    @property
    def holds_learning(self) -> bool:
        """Training again would not bring it back. A file that cannot tell is taken to."""
        return self.fingerprint != self.as_trained if self.as_trained else self.classifier.learns

    def text(self) -> str:
        """What its file holds."""
        return self.model_dump_json() + "\n"

    def save(self, path: PathLike, *, same_run: bool = False) -> Path | None:
        """Write the model file. It replaces nothing but a model.

        One that holds learning is first kept as a copy, whose path is returned, unless this one
        learnt its way from it. `undo` goes back either way; with `same_run`, past the last save.
        """
        content, copy = self.text().encode(), None
        require_replaceable(path, MODEL)
        if not Path(path).exists():
            write_file(path, content)
        else:
            with locked(path):
                copy = self._make_way(path, content, same_run)
                write_file(path, content)
        self._descent = digest(content)
        return copy

    def _make_way(self, path: PathLike, content: bytes, same_run: bool) -> Path | None:
        if (old := Path(path).read_bytes()) in (b"", content):
            return None
        remember_step(path, (step_before(path, old) if same_run else None) or old, content)
        if digest(old) == self._descent or not _worth_keeping(old):
            return None
        copy = keep_copy(path, old)
        log.warning("what %s had learnt is kept in %s", printable(path), printable(copy))
        return copy

    @classmethod
    def undo(cls, path: PathLike) -> Self:
        """Put back the model from before the file's last change. Learning stays in a copy."""
        cls.load(path)
        with locked(path):
            if (before := step_before(path, Path(path).read_bytes())) is None:
                raise InputError(f"{path} has no change that can be undone")
            model = cls._parse(before, f"the model from before {path}")
            model.save(path)
            forget_step(path)
        return model

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read and validate a model file. This runs no code from it."""
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES >> 20} MB, so no model; {_CURE}")
        content = Path(path).read_bytes()
        model = cls._parse(content, path)
        model._descent = digest(content)
        return model

    @classmethod
    def _parse(cls, text: bytes, path: PathLike) -> Self:
        try:
            content = json.loads(text)
            json.dumps(content, ensure_ascii=False).encode()  # half a surrogate pair is no text
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is damaged or no model file ({error}); {_CURE}") from None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise InputError(f"{path} is not an enose model file; {_CURE}")
        if content.get("version") not in range(1, VERSION + 1):
            raise InputError(
                f"{path} has format version {content.get('version')!r}, and this enose reads "
                f"up to version {VERSION}; upgrade enose"
            )
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(repr(part).strip("'") for part in fault["loc"]) or "model"
            cause = fault["msg"].removeprefix("Value error, ")
            raise InputError(f"{path} is damaged ({place}: {cause}); train it again") from None


def _worth_keeping(content: bytes) -> bool:
    """A file that is damaged, or of a later version, may hold learning too."""
    try:
        return Model._parse(content, "").holds_learning
    except InputError:
        return True
