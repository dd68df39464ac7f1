"""From the lines of a text file, or the rows of a workbook, to a `Sheet`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..support.arrays import Ints, Texts
from ..support.progress import track
from .cells import is_missing, is_number, mostly_digits, number, tidy, unit_of
from .layout import Row, Top, guess_decimals, is_remark
from .sheet import Body, Sheet, column_title, sample_rows

_BLOCK_ROWS = 4096
_FEW_CUT_LINES = 2  # besides one in a hundred, which a serial line may garble


@dataclass
class RowReader:
    """Reads blocks of regular rows at a library's speed, and any other block cell by cell.

    rows, lines: every non-empty row of the file, and its number.
    cells:       a row's cells as text.
    read_block:  fills in the body for some rows; False unless they are all regular.
    """

    source: str
    rows: Sequence[Any]
    lines: Ints
    top: Top
    cells: Callable[[Any], Row]
    read_block: Callable[["RowReader", slice, Sequence[int], Body], bool]

    def sheet(self, form: str, separator: str, decimal: str | None) -> Sheet:
        """Sample the rows below the top, and learn how each column writes its numbers."""
        top, names = self.top, self.top.names
        self.header = None if top.header is None else self.cells(self.rows[top.header])
        above = (i for i in range(top.start) if i != top.header)
        self.titles = {int(self.lines[i]): " ".join(self.cells(self.rows[i])) for i in above}
        self.rows, self.lines = self.rows[top.start :], self.lines[top.start :]
        picked = {
            int(self.lines[i]): row
            for i in sample_rows(len(self.rows))
            if len(row := self.cells(self.rows[i])) == len(names) and row != self.header
            if not is_remark(row) or sum(map(is_number, row)) > len(row) / 2
        }
        if not picked:
            raise InputError(f"{self.source} has no rows below its headings; add some")
        sample = list(picked.values())
        self.decimals = guess_decimals(sample, list(picked), separator, decimal, self.source)
        first = (next(filter(is_number, cells[:9]), "") for cells in zip(*sample, strict=True))
        self.units = list(map(unit_of, first))
        form += ", decimal comma" * ("," in self.decimals) + ", no header" * (not any(names))
        return Sheet(self.source, names, sample, self.decimals, form, self._load)

    def value(self, cell: str, column: int) -> float | None:
        """The reading in a cell; None if it is text, or in another unit than its column."""
        found = number(cell, self.decimals[column])
        return found if cell[-1:].isdigit() or unit_of(cell) in ("", self.units[column]) else None

    def _load(self, strict: Sequence[int], textual: Sequence[int], lenient: Sequence[int]) -> Body:
        count, numeric = len(self.rows), [*strict, *lenient]
        texts: dict[int, Texts] = {column: np.full(count, "", object) for column in textual}
        # Columns are filled and judged one by one, which is quickest if each lies in one piece.
        body = Body(
            np.empty((count, len(numeric)), order="F"), texts, self.lines, dict(self.titles)
        )
        kept = np.ones(count, bool)
        starts = range(0, count, _BLOCK_ROWS)
        for start in track(starts, f"reading {self.source}", len(starts)):
            block = slice(start, min(count, start + _BLOCK_ROWS))
            if not self.read_block(self, block, numeric, body):
                for row in range(block.start, block.stop):
                    kept[row] = self._read_row(row, strict, lenient, body)
        if kept.all():
            return body
        texts = {column: cells[kept] for column, cells in texts.items()}
        return Body(body.numbers[kept], texts, self.lines[kept], body.skipped, body.cut)

    def _read_row(
        self, row: int, strict: Sequence[int], lenient: Sequence[int], body: Body
    ) -> bool:
        """Fill in one row; False where the line is no row."""
        names, line = self.top.names, int(self.lines[row])
        cells, width = self.cells(self.rows[row]), len(names)
        needed = max(*strict, *(i for i, name in enumerate(names) if name), 0) + 1
        fits = len(cells) >= needed and not any(cells[width:])
        values = [self.value(cells[column], column) for column in strict] if fits else [None]
        remark = is_remark(cells) and (None in values or not any(cells[1:]))
        if cells == self.header or remark or (not fits and _is_message(cells)):
            body.skipped[line] = "" if cells == self.header else " ".join(cells)
            return False
        if not fits:
            quoting = ", and quote any label that holds the separator" if cells[width:] else ""
            body.cut[line] = (
                f"{self.source}, line {line}: {len(cells)} cells, where other rows have {width}; "
                f"correct or remove that line{quoting}"
            )
            if len(body.cut) > _FEW_CUT_LINES + len(self.rows) // 100:
                raise InputError(next(iter(body.cut.values())))
            return False
        if None in values:
            column = strict[values.index(None)]
            fault = "written like the rest" if is_number(cells[column]) else "a number"
            raise InputError(
                f"{self.source}, line {line}: {tidy(cells[column])[:40]!r} in "
                f"{column_title(names, column)} is not {fault}; correct it, or give "
                f"--ignore {column + 1}"
            )
        cells += [""] * (width - len(cells))
        values += [self.value(cells[column], column) for column in lenient]
        body.numbers[row] = [math.nan if value is None else value for value in values]
        for column, texts in body.texts.items():
            texts[row] = cells[column]
        return True


def _is_message(cells: Row) -> bool:
    """The line is something that the logger said, and holds no reading."""
    wordy = not all(map(is_missing, cells)) and not any(map(is_number, cells))
    return wordy and not mostly_digits(" ".join(cells))
