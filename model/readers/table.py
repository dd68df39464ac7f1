"""One file or sheet, read: its sensor columns, its labels and what was left aside."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..dataset import Column
from ..errors import InputError
from ..support.arrays import Bools, Floats, Ints, Texts
from .clocks import EPOCH_SECONDS
from .options import ReadOptions
from .sheet import find_column, matching


@dataclass(frozen=True)
class Table:
    """The rows of one file, or of one `page` of a workbook.

    values:  (rows, columns); NaN where a reading is missing or failed.
    labels:  (rows,) or None where the file has no label column.
    lines:   (rows,) the line of each row, which a message calls a `unit`.
    places:  where the columns are in the file, as `label_place` is for the label.
    width:   how many columns the file has, if it has no headings.
    parts:   (rows,) the recording that each row is from, where a column tells.
    times:   (rows,) in seconds; and `amounts` are concentrations, where columns tell.
    marks:   the rows at which marker lines start a cycle.
    label_guessed, label_hinted: only its cells suggest the label column; it is a last resort.
    label_gaps: some of its cells are empty or ditto marks, and none says that it has no label.
    settled: the options or a model named the sensors.
    timed:   a time column ticks regularly.
    is_exposures: the format says that each row is one.
    ignored: why each column is not read, by its title.
    skipped: the text of the lines that hold no row, such as titles, by their number.
    cut:     what is wrong with each line that has too few or too many cells, by its number.
    """

    source: str
    path: Path
    form: str
    values: Floats
    columns: tuple[Column, ...]
    labels: Texts | None
    lines: Ints
    unit: str = "line"
    page: str = ""
    places: tuple[int, ...] = ()
    label_place: int | None = None
    width: int | None = None
    parts: Ints | None = None
    times: Floats | None = None
    amounts: Floats | None = None
    amount_unit: str = ""
    marks: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    label_column: str = ""
    label_guessed: bool = False
    label_hinted: bool = False
    label_gaps: bool = False
    settled: bool = False
    timed: bool = False
    is_exposures: bool = False
    rate_hz: float | None = None
    ignored: dict[str, str] = field(default_factory=dict)
    skipped: dict[int, str] = field(default_factory=dict)
    cut: dict[int, str] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        """The headings of the sensor columns."""
        return tuple(column.name for column in self.columns)

    def title(self, column: int) -> str:
        """How a message refers to a sensor column: as an option would name it."""
        place = self.places[column] if self.places else column
        return self.names[column] or f"column {place + 1}"

    @property
    def keys(self) -> tuple[str, ...]:
        """What `--columns` takes for each sensor. It cannot choose heater steps."""
        if self.is_exposures and self.form != "UCI":
            return ()
        names = [n if self.places else n.split(".")[0] for n in self.names]
        numbers = [str(place + 1) for place in self.places or range(len(names))]
        steady = [i for i, column in enumerate(self.columns) if column.steady]
        usable = [name and "," not in name and self.names.count(name) < 2 for name in names]
        return tuple(names[i] if usable[i] else numbers[i] for i in steady)

    def place(self, row: int) -> str:
        """How a message refers to a row."""
        return f"{self.source}, {self.unit} {self.lines[row]}"

    def with_clock(self, clock: Floats | None, step: float | None, seconds: float | None) -> Self:
        """With a clock that ticks by `step`, in a unit of `seconds` if that is known."""
        if not step or not seconds:
            return replace(self, timed=bool(step))
        if clock is not None:
            clock = (clock - (clock[0] if clock[0] * seconds > EPOCH_SECONDS else 0)) * seconds
        return replace(self, timed=True, times=clock, rate_hz=float(f"{1 / step / seconds:.6g}"))

    def chosen(self, options: ReadOptions) -> Self:
        """The columns that the options leave, in a format whose columns are all features."""
        ignored = self._named(options.ignore, "--ignore")
        asked = self._named(options.columns, "--columns") or range(len(self.columns))
        if not (kept := [i for i in asked if i not in ignored]):
            raise InputError(f"{self.source} has no other columns; name fewer in --ignore")
        chosen = self.keep_columns(kept) if options.columns or ignored else self
        return replace(chosen, ignored=dict.fromkeys(options.ignore, "as asked"))

    def _named(self, keys: Sequence[str], option: str) -> list[int]:
        """`s3` names the features `s3.steady`, `s3.ratio` and so on."""
        sensors = [name.partition(".")[0] for name in self.names]
        found = (
            matching(key, sensors) or [find_column(key, self.names, self.source, option)]
            for key in keys
        )
        return list(dict.fromkeys(column for columns in found for column in columns))

    def keep_columns(self, kept: Sequence[int]) -> Self:
        """The columns `kept`, in that order."""
        sensors = numbered([self.columns[i].sensor for i in kept]).tolist()
        columns = tuple(replace(self.columns[i], sensor=sensors[n]) for n, i in enumerate(kept))
        places = self.places and tuple(self.places[i] for i in kept)
        return replace(self, values=self.values[:, kept], columns=columns, places=places)

    def without(self, reasons: dict[int, str], order: Sequence[int] = ()) -> Self:
        """With these columns ignored, each for its reason; and the others perhaps in an `order`."""
        kept = order or [i for i in range(len(self.columns)) if i not in reasons]
        ignored = self.ignored | {self.title(i): why for i, why in reasons.items()}
        return replace(self.keep_columns(kept), ignored=ignored)

    def take(self, rows: Ints | Bools) -> Self:
        """The chosen rows."""
        names = ("values", "labels", "lines", "parts", "times", "amounts")
        arrays = {name: getattr(self, name) for name in names}
        taken: dict[str, Any] = {name: a[rows] for name, a in arrays.items() if a is not None}
        return replace(self, **taken)


def numbered(cells: Sequence[object] | Texts) -> Ints:
    """Number the different cells from 0, in the order in which they first appear."""
    numbers = {cell: index for index, cell in enumerate(dict.fromkeys(cells))}
    return np.fromiter(map(numbers.__getitem__, cells), np.int64, len(cells))
