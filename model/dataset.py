"""Exposures and raw recordings, as the rest of the package sees them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .frontend.settings import FrontEnd
from .readers.options import GUESS, ReadOptions
from .support.arrays import Bools, Floats, Ints, Texts
from .support.display import Shown, Table, brief
from .verdicts import UNLABELLED

# The fields of `Dataset` that have an entry for each row.
ROW_FIELDS = (
    *("values", "labels", "groups", "batches", "samplings"),
    *("files", "lines", "times", "concentrations", "faults"),
)


def spelling(name: str) -> str:
    """The form in which two names that differ only in case or spaces are equal."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def label_text(label: object) -> str:
    """A label as a class name: empty for None, NaN and pandas' NA, and `1` for 1.0."""
    if isinstance(label, str | bytes):
        text = label if isinstance(label, str) else label.decode(errors="replace")
        return " ".join(text.split())
    return "" if str(label) in ("None", "nan", "<NA>", "NaT") else str(label).removesuffix(".0")


def label_key(label: object) -> str:
    """The form in which two labels of one class are equal: `Eth` and `eth`, or `2.0` and `2`."""
    return re.sub(r"^([+-]?[0-9]+)\.0+$", r"\1", spelling(label_text(label)))


def clean_labels(labels: Any) -> Texts:
    """Labels as class names. Of the spellings of one class, the commonest stands for all."""
    labels = np.asarray(labels, dtype=object)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise InputError(f"expected one label for each row, not shape {labels.shape}")
    distinct = set(labels.tolist())
    tidy = all(type(label) is str and label == label_text(label) for label in distinct)
    if tidy and len(set(map(label_key, distinct))) == len(distinct):
        return np.asarray(labels)
    spellings: dict[str, str] = {}
    names = {
        label: spellings.setdefault(label_key(label), label_text(label))
        for label, _ in Counter(labels.tolist()).most_common()
    }
    return np.array([names[label] for label in labels], dtype=object)


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts `batch2` before `batch10`."""
    parts = re.split(r"([0-9]+)", spelling(name))
    return [(len(part) if i % 2 else 0, part) for i, part in enumerate(parts)]


@dataclass(frozen=True)
class Column:
    """One feature.

    name:   its heading; empty where the file has none.
    sensor: index of the sensor that it comes from, since one sensor's features drift together.
    steady: it is that sensor's steady response, which is what the `angle` method reads.
    rest:   what it reads when there is no response: 1 for a ratio, else 0.
    """

    name: str
    sensor: int
    steady: bool = True
    rest: float = 0.0


def plain_columns(names: Iterable[str]) -> tuple[Column, ...]:
    """Columns that each hold one sensor's steady response."""
    return tuple(Column(name, sensor) for sensor, name in enumerate(names))


@dataclass(frozen=True, repr=False)
class Dataset(Shown):
    """Exposures in input order: one row of finite features each.

    values:  (rows, columns), as the files give them.
    labels:  (rows,) class names; empty where there is none. `clean_labels` is applied.
    groups:  (rows,) rows of one group come from one recording, and are never split by a test.
    batches: (rows,) index into `sources`, which names each file, folder or period of time.
    frontend: what made `values` from raw recordings, if they came from such.
    samplings: (rows,) in that case, each event's `lda.sampling.Sampling`.
    reading: the options with which the files were read.
    through: gives the same recordings as another front end sees them; None for a part of them.

    Where they are known, each row also has an entry in these:
    files, lines:   its file, and its line there from 1; of an event, the line where it starts.
    times:          seconds from the start of its recording, or NaN.
    concentrations: in `concentration_unit`, or NaN.
    faults:         what is wrong with its readings, in words; empty for nothing.
    """

    values: Floats
    labels: Texts
    columns: tuple[Column, ...]
    groups: Ints
    batches: Ints
    sources: tuple[str, ...]
    synthetic: bool = False
    frontend: FrontEnd | None = None
    samplings: NDArray[np.object_] | None = None
    files: Texts | None = None
    lines: Ints | None = None
    times: Floats | None = None
    concentrations: Floats | None = None
    faults: Texts | None = None
    concentration_unit: str = ""
    reading: ReadOptions = GUESS
    through: "Callable[[FrontEnd | None], Dataset] | None" = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", clean_labels(self.labels))

    @classmethod
    def from_arrays(
        cls,
        values: Any,
        labels: Any = None,
        columns: Sequence[Column] | None = None,
        source: str = "array",
    ) -> Self:
        """One batch of independent exposures."""
        try:
            values = np.asarray(values, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"{source}: expected rows of numbers ({error})") from None
        if values.ndim != 2 or not values.size:
            raise InputError(f"{source}: expected rows of numbers, not shape {values.shape}")
        rows, width = values.shape
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values))[0]
            raise InputError(
                f"{source}, row {row + 1}, column {column + 1}: {values[row, column]} is not a "
                "reading; correct or remove that row"
            )
        names = clean_labels([""] * rows if labels is None else labels)
        columns = plain_columns([""] * width) if columns is None else tuple(columns)
        if len(names) != rows or len(columns) != width:
            raise InputError(
                f"{source}: {len(names)} labels and {len(columns)} columns do not fit "
                f"{rows} rows of {width} values"
            )
        return cls(values, names, columns, np.arange(rows), np.zeros(rows, np.int64), (source,))

    def __len__(self) -> int:
        return len(self.values)

    def table(self) -> Table:
        counts = Counter(self.labels)
        kind = "synthetic exposures" if self.synthetic else "exposures"
        rows = [[name or "(none)", counts[name]] for name in (*self.classes, "") if counts[name]]
        title = f"{self.name}: {len(self):,} {kind} of {len(self.columns)} features"
        return Table(title, ["label", "rows"], rows)

    @property
    def name(self) -> str:
        """How a message refers to this data."""
        return brief(self.sources, 1)

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels that occur, in natural order."""
        return tuple(sorted(set(self.labels) - {""}, key=lambda name: (natural_order(name), name)))

    @property
    def responses(self) -> Floats:
        """`values`, with zero meaning no response in every column."""
        return np.asarray(self.values - [column.rest for column in self.columns])

    def targets(self, classes: Sequence[str]) -> Ints:
        """Each row's index in `classes`; `UNLABELLED` for no label, or one that is not there."""
        known = {label_key(name): index for index, name in enumerate(classes)}
        index = {label: known.get(label_key(label), UNLABELLED) for label in set(self.labels)}
        return np.fromiter(map(index.__getitem__, self.labels), np.int64, len(self))

    def require_rows(self) -> None:
        """Refuse data that holds no exposure."""
        if not len(self):
            raise InputError(f"{self.name} holds no exposure; give recordings of gas")

    def take(self, rows: Ints | Bools | slice) -> Self:
        """The chosen rows."""
        known = (name for name in ROW_FIELDS if getattr(self, name) is not None)
        return replace(self, through=None, **{name: getattr(self, name)[rows] for name in known})

    def by_batch(self) -> list[Self]:
        """One dataset for each batch that has rows."""
        return [self.take(self.batches == batch) for batch in np.unique(self.batches)]


def concatenate(parts: Sequence[Dataset]) -> Dataset:
    """Join datasets of the same columns; their groups and batches stay apart."""
    if len(parts) == 1:
        return parts[0]
    groups = np.cumsum([0, *(part.groups.max(initial=-1) + 1 for part in parts)])
    batches = np.cumsum([0, *(len(part.sources) for part in parts)])
    joined: dict[str, Any] = {}
    for name in ROW_FIELDS:
        arrays = [getattr(part, name) for part in parts]
        joined[name] = None if any(each is None for each in arrays) else np.concatenate(arrays)
    lengths = [len(part) for part in parts]
    joined["groups"] += np.repeat(groups[:-1], lengths)
    joined["batches"] += np.repeat(batches[:-1], lengths)
    sources = tuple(source for part in parts for source in part.sources)
    synthetic = any(part.synthetic for part in parts)
    return replace(parts[0], sources=sources, synthetic=synthetic, through=None, **joined)


@dataclass(frozen=True)
class Recording:
    """Raw sensor readings over time: one exposure, or a long log of many.

    samples: (times, sensors), finite, in the file's own units.
    labels:  (times,) the gas at each time; empty where it is not known.
    sensors: column headings; empty strings where the file has none.
    rate_hz: samples a second, where the file tells.
    marks:   the first sample of each cycle, where marker lines tell.
    """

    samples: Floats
    labels: Texts
    sensors: tuple[str, ...]
    source: str
    rate_hz: float | None = None
    marks: tuple[int, ...] = ()
