"""What the sampled cells of one column show."""

import re

import numpy as np

from ..angle.format import MAX_CLASSES
from ..support.arrays import Floats
from . import headings
from .cells import clock_seconds, number, unit_of
from .clocks import tick
from .sheet import HEAD_ROWS, Sheet

CLASS_NUMBERS = range(-1, MAX_CLASSES + 1)


class Sampled:
    """The sampled cells of one column."""

    def __init__(self, sheet: Sheet, position: int) -> None:
        self.name = sheet.names[position]
        self.cells = [row[position] for row in sheet.sample]
        parsed = [number(cell, sheet.decimals[position]) for cell in self.cells]
        self.values: Floats = np.array(parsed, dtype=np.float64)
        self.numbers = self.values[np.isfinite(self.values)]
        self.texts = [cell for cell, value in zip(self.cells, parsed, strict=True) if value is None]
        self.is_text = len(self.texts) > len(self.numbers)
        self.is_empty = not any(self.cells)
        self.unit = unit_of(self.cells[0])

    @property
    def is_code(self) -> bool:
        """It holds only small whole numbers, as numbered classes do."""
        small = np.isin(self.numbers, CLASS_NUMBERS)
        return not self.texts and bool(small.size and small.all())

    @property
    def label_rank(self) -> int | None:
        """Its place among the columns that are headed as labels; None if it is not one."""
        fits = headings.surely_label(self.name) or self.is_text or self.is_code or self.is_empty
        return headings.label_rank(self.name) if fits else None

    @property
    def is_words(self) -> bool:
        """It is text, and not readings that are badly written, which must fail where they stand."""
        readings = sum(bool(re.fullmatch(r"[-+0-9., ]+", cell)) for cell in self.texts)
        spoilt = headings.names_sensor(self.name) and any(c[:1].isdigit() for c in self.cells)
        return self.is_text and 2 * readings < len(self.texts) and not spoilt

    @property
    def rises(self) -> bool:
        return not np.isnan(self.values).any() and bool((self.values[1:] > self.values[:-1]).all())

    @property
    def is_notes(self) -> bool:
        """A few remarks or settings stand beside the first rows, and the rest is empty."""
        few = not any(self.cells[min(len(self.cells) // 3, HEAD_ROWS // 2) :])
        return few and len(self.cells) > 9 and 2 * len(set(self.texts)) >= len(self.texts)

    def mentions(self, name: str) -> bool:
        """A cell holds all words of this name, as `Tea_3` does of `tea`."""
        wanted = set(headings.words(name))
        return any(wanted <= set(headings.words(cell)) for cell in set(self.cells))

    def tick(self) -> float | None:
        """The even step between its first rows, if it has one."""
        head = self.cells[:HEAD_ROWS]
        return tick(
            np.array([*map(clock_seconds, head)]) if self.is_text else self.values[:HEAD_ROWS]
        )
