"""What every classifier gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from .support.arrays import Bools, Floats, Ints, Texts
from .support.display import Shown, Table, count

Engine = Literal["float", "fixed"]
ENGINES: tuple[Engine, ...] = get_args(Engine)

UNKNOWN = "unknown"
UNLABELLED = -1
_ROWS_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Verdicts(Shown):
    """One verdict a row.

    nearest: index of the nearest class, also where the row is unknown.
    unknown: the row is too far from every class.
    degrees: true angle to the nearest class.
    extras:  further columns that a method reports, by name.
    classes: the names that `nearest` counts. A `Model` fills them in.
    """

    nearest: Ints
    unknown: Bools
    degrees: Floats
    extras: dict[str, NDArray[Any]] = field(default_factory=dict)
    classes: tuple[str, ...] = ()

    @classmethod
    def joined(cls, parts: Sequence[Self], rows: Ints | slice = slice(None)) -> Self:
        """These rows of one or more parts, put end to end. The classes are the last part's."""

        def column(name: str, tables: Iterable[dict[str, Any]]) -> Any:
            return np.concatenate([table[name] for table in tables])[rows]

        own = {name: column(name, map(vars, parts)) for name in ("nearest", "unknown", "degrees")}
        extras = {name: column(name, (part.extras for part in parts)) for name in parts[0].extras}
        return replace(parts[-1], extras=extras, **own)

    def __len__(self) -> int:
        return len(self.nearest)

    @property
    def gas(self) -> Texts:
        """The name of each row's class, or `unknown`."""
        return np.asarray(np.where(self.unknown, UNKNOWN, self._nearest_names))

    def columns(self) -> dict[str, NDArray[Any]]:
        """The columns of `enose classify`, as `pandas.DataFrame` takes them."""
        own = {"gas": self.gas, "nearest": self._nearest_names, "angle": self.degrees}
        return own | self.extras

    def table(self) -> Table:
        columns = self.columns()
        first = zip(*(values[:_ROWS_SHOWN].tolist() for values in columns.values()), strict=True)
        rows = [[f"{x:.2f}" if isinstance(x, float) else x for x in row] for row in first]
        title = f"{count(len(self), 'verdict')}, {self.unknown.sum():,} unknown"
        if len(self) > _ROWS_SHOWN:
            title += f"; the first {_ROWS_SHOWN}"
        return Table(title, list(columns), rows)

    @property
    def _nearest_names(self) -> Texts:
        names = np.array(self.classes, dtype=object)
        return names[self.nearest] if self.classes else self.nearest.astype(object)
