"""Excel workbooks and NumPy files, as a `Sheet`. Loading them runs no code."""

import re
import warnings
import zipfile
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dataset import spelling
from ..errors import InputError
from .cells import is_number, tidy
from .headings import label_rank
from .layout import find_top
from .options import MAX_BYTES, MAX_LINES, MAX_WORKBOOK_BYTES, ReadOptions
from .rows import RowReader
from .sheet import HEAD_ROWS, Body, Sheet, column_title, require_width, sample_rows

Array = NDArray[Any]
_PAPERWORK = re.compile(
    r"summar|read ?me|statist|normali[sz]|\b(?:notes?|info|settings|means?|scaled|charts?)\b", re.I
)
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)([0-9]+):[A-Z]+([0-9]+)"')


@contextmanager
def loading(path: Path, what: str, limit: int) -> Iterator[None]:
    """Refuse an archive that unpacks beyond `limit`, and report a damaged file as bad input."""
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > limit:
                    raise InputError(
                        f"{path} unpacks to more than the limit of {limit >> 20} MiB; split it"
                    )
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, PermissionError):
        raise
    except Exception:  # These libraries raise whatever a damaged file leads them into.
        raise InputError(f"{path} is not {what}; save it again, or as CSV") from None


def workbook_sheets(path: Path, options: ReadOptions) -> list[Sheet]:
    """The sheets of a workbook that hold numbers, or the one that `options` names."""
    from openpyxl import load_workbook

    with loading(path, "an Excel workbook", MAX_WORKBOOK_BYTES), path.open("rb") as file:
        book = load_workbook(file, read_only=True, data_only=True)
        pages = {
            sheet.title: _sheet_rows(sheet, str(path))
            for sheet in book.worksheets
            if spelling(sheet.title) == spelling(options.sheet or sheet.title)
        }
    if not pages:
        raise InputError(
            f"{path} has no sheet named {options.sheet!r}; give --sheet with one of "
            f"{', '.join(book.sheetnames)}"
        )
    if not (titles := [title for title, rows in pages.items() if _holds_numbers(rows)]):
        raise InputError(f"{path} has no rows of numbers; give a sheet that holds readings")
    titles, sheets = [title for title in titles if not _PAPERWORK.search(title)] or titles, []
    for title in titles:
        page = title * (len(titles) > 1)
        source, rows = f"{path}" + f" [{page}]" * bool(page), pages[title]
        width, lines = max(map(len, rows.values()), default=0), list(rows)
        padded = [row + [None] * (width - len(row)) for row in rows.values()]
        head = list(map(_cells, padded[: HEAD_ROWS + (options.header or 0)]))
        top = find_top(head, lines[: len(head)], [], options.header, source)
        reader = RowReader(source, padded, np.array(lines), top, _cells, _read_block)
        sheets.append(replace(reader.sheet("Excel", "\t", options.decimal), unit="row", page=page))
    return sheets


def _sheet_rows(sheet: Any, source: str) -> dict[int, list[object]]:
    """The rows that hold anything, by their number."""
    from openpyxl.utils import column_index_from_string

    sheet.reset_dimensions()
    rows = {}
    for line, cells in enumerate(sheet.values, start=1):
        row = list(cells)
        while row and (row[-1] is None or not str(row[-1]).strip()):
            row.pop()
        require_width(len(row), source)
        if row:
            rows[line] = row
    # A merged cell stands for each of its rows. Sheets that are only read do not list them.
    with sheet._get_source() as file:
        merges = _MERGED.findall(file.read())
    lines = list(rows)
    for letters, first, last in merges:
        column, top = column_index_from_string(letters.decode()) - 1, rows.get(int(first), [])
        below = lines[bisect(lines, int(first)) : bisect(lines, int(last))]
        for line in below if column < len(top) else ():
            rows[line] += [None] * (column + 1 - len(rows[line]))
            rows[line][column] = top[column]
    return rows


def _holds_numbers(rows: dict[int, list[object]]) -> bool:
    return any(sum(map(is_number, _cells(row))) > 1 for row in rows.values())


def _cells(row: Sequence[object]) -> list[str]:
    """Cells as text, for the guesses. A number must not look as if it had a thousands mark."""
    texts = ["" if cell is None else tidy(str(cell)) for cell in row]
    pairs = zip(row, texts, strict=True)
    return [text + "0" * (isinstance(cell, float) and text[-4:-3] == ".") for cell, text in pairs]


def _read_block(reader: RowReader, block: slice, numeric: Sequence[int], body: Body) -> bool:
    rows = np.array(reader.rows[block], object)
    if not set(map(type, rows[:, numeric].flat)) <= {int, float}:
        return False
    body.numbers[block] = rows[:, numeric]
    for column, cells in body.texts.items():
        cells[block] = ["" if cell is None else str(cell) for cell in rows[:, column]]
    return True


def array_sheet(path: Path) -> Sheet:
    """A `.npy` matrix or record array, or an `.npz` of one matrix and perhaps its labels."""
    with loading(path, "a NumPy file of numbers and text, free of Python objects", MAX_BYTES):
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            arrays = {"": loaded}
        else:
            with loaded:
                arrays = {name: np.asarray(loaded[name]) for name in loaded.files}
    return column_sheet(*_array_columns(arrays, str(path)), str(path), "NumPy")


def column_sheet(names: Sequence[str], columns: Sequence[Array], path: str, form: str) -> Sheet:
    """A sheet of columns that are arrays already."""
    count = len(columns[0])
    if count > MAX_LINES:
        raise InputError(f"{path} has more than the limit of {MAX_LINES:,} rows; split it")

    def load(strict: Sequence[int], textual: Sequence[int], lenient: Sequence[int]) -> Body:
        numeric = [*strict, *lenient]
        numbers = np.empty((count, len(numeric)))
        for place, column in enumerate(numeric):
            try:
                numbers[:, place] = columns[column]
            except (TypeError, ValueError, OverflowError):
                raise InputError(
                    f"{path}: {column_title(names, column)} holds text; store it as numbers, or "
                    f"give --ignore {column + 1}"
                ) from None
        texts = {column: np.array(_texts(columns[column]), object) for column in textual}
        return Body(numbers, texts, np.arange(1, count + 1))

    picked = zip(*(_texts(column[sample_rows(count)]) for column in columns), strict=True)
    return Sheet(path, tuple(names), list(map(list, picked)), "." * len(names), form, load, "row")


def _texts(column: Array) -> list[str]:
    return [
        cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
        for cell in column.tolist()
    ]


def _array_columns(arrays: dict[str, Array], source: str) -> tuple[tuple[str, ...], list[Array]]:
    """The heading and the cells of each column."""
    matrices = [name for name, array in arrays.items() if array.ndim > 1 or array.dtype.names]
    if len(arrays) == 1:
        matrices = list(arrays)
    shapes = ", ".join(f"{name} {array.shape}".strip() for name, array in arrays.items())
    refusal = InputError(
        f"{source} holds the arrays {shapes or 'none'}; save one matrix with a row for each "
        "exposure or sample, and in an .npz its labels as `y`"
    )
    if len(matrices) != 1 or not (matrix := arrays[matrices[0]]).size or matrix.ndim not in (1, 2):
        raise refusal
    if matrix.dtype.names:
        names, columns = list(matrix.dtype.names), [matrix[name] for name in matrix.dtype.names]
    else:
        matrix = np.atleast_2d(matrix)
        require_width(matrix.shape[1], source)
        names, columns = [""] * matrix.shape[1], list(matrix.T)
    others = {name: array for name, array in arrays.items() if name != matrices[0]}
    for name in ("columns", "sensors", "feature_names"):
        if name in others and others[name].shape == (len(columns),):
            names = _texts(others.pop(name))
    labels = [name for name in others if label_rank(name) is not None] or list(others)
    if len(labels) > 1:
        labels = [name for name in labels if others[name].shape == columns[0].shape]
    if len(labels) > 1:
        raise refusal
    if labels:
        names, columns = [*names, "label"], [*columns, others[labels[0]]]
    if any(
        c.ndim != 1 or c.dtype.kind not in "biufUS" or c.shape != columns[0].shape for c in columns
    ):
        raise refusal
    return tuple(names), columns
