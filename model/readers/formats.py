"""One file of any format, as tables."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..dataset import plain_columns
from ..errors import InputError
from ..support.arrays import Floats, Texts
from ..support.progress import log
from . import cells
from .binary import array_sheet, workbook_sheets
from .documents import JSON_SUFFIXES, json_sheet
from .headings import amount_unit
from .options import GUESS, Expected, ReadOptions
from .roles import NAMES_NO_CLASS, UP, assign_roles
from .scans import find_steps, fold_scans
from .shapes import oldest_first, require_no_summary, require_upright
from .sheet import Body, Sheet, column_title
from .table import Table, numbered
from .text import read_lines, text_sheet
from .uci import dat_table, is_dat

_SHEETS: dict[str, Callable[[Path, ReadOptions], list[Sheet]]] = {
    **dict.fromkeys((".xlsx", ".xlsm"), workbook_sheets),
    **dict.fromkeys((".npy", ".npz"), lambda path, _: [array_sheet(path)]),
    **dict.fromkeys((".bmerawdata", *JSON_SUFFIXES), lambda path, _: [json_sheet(path)]),
}
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".log", ".tab", ".data", ".lvm", *_SHEETS)
UNREADABLE_SUFFIXES = (".xls", ".ods", ".numbers", ".mat", ".parquet", ".cbor")

# What a 32-bit microcontroller prints for -1: as a whole number, and through a float.
_FAILED = (4294967295.0, 4294967296.0, 4294967040.0)
_NO_READING = (-999, -9999)  # as data loggers write it, where nothing else is negative
_LARGEST = 1e30


def read_tables(path: Path, options: ReadOptions, expected: Expected | None) -> list[Table]:
    """Read one file of any format. Each sheet of a workbook is a table.

    How a model's training files were written counts only where this file leaves a doubt.
    """
    stored = expected.reading if expected else GUESS
    options = replace(options, decimal=options.decimal or stored.decimal)
    names = [name for name in ("separator", "encoding", "header") if getattr(options, name) is None]
    again = replace(options, **{name: getattr(stored, name) for name in names})
    try:
        tables = _read(path, options, expected)
    except InputError:
        if again != options:
            with suppress(InputError):
                return _read(path, again, expected)
        raise
    if expected and again.header != options.header and tables[0].width:
        with suppress(InputError):  # Its headings may be numbers.
            if (headed := _read(path, again, expected))[0].names == expected.sensors:
                return headed
    return tables


def _read(path: Path, options: ReadOptions, expected: Expected | None) -> list[Table]:
    suffix = path.suffix.lower()
    if suffix in UNREADABLE_SUFFIXES:
        raise InputError(f"{path}: {suffix} files are not read; save it as CSV or .xlsx")
    if suffix in _SHEETS:
        sheets = _SHEETS[suffix](path, options)
    else:
        lines, encoding = read_lines(path, options.encoding)
        if is_dat(lines):
            table = dat_table(lines, path)
            return [replace(table, values=mark_failed(table.values)).chosen(options)]
        sheets = [text_sheet(lines, str(path), encoding, options)]
    tables = [sheet_table(sheet, path, options, expected) for sheet in sheets]
    longest = max(tables, key=lambda table: len(table.values))
    others = [table.source for table in tables if set(table.names).isdisjoint(longest.names)]
    for source in others:
        log.warning("%s has none of the columns of %s, and is left out", source, longest.source)
    return [table for table in tables if table.source not in others]


def sheet_table(sheet: Sheet, path: Path, options: ReadOptions, expected: Expected | None) -> Table:
    """Read the columns that matter. With `text_sheet`, this reads lines that are in no file."""
    roles = assign_roles(sheet, options, expected)
    steps = None if options.kind == "raw" else find_steps(sheet, roles)
    if not steps and not roles.settled and not options.label:
        require_upright(sheet, roles)
    strange = [sheet.names[i] for i, why in roles.ignored.items() if why == NAMES_NO_CLASS]
    if strange and roles.label is None:
        log.warning("%s names no class of the model; if it is the label, give --label", strange[0])
    empty = [column for column, reason in roles.ignored.items() if reason == "empty"]
    textual = [column for column in (roles.label, roles.group) if column is not None]
    textual += roles.hints
    lenient = [column for column in (roles.clock, roles.amount) if column is not None]
    body = sheet.load(roles.sensors, [*textual, *empty, *(steps or ())], lenient)
    if not len(body.lines):
        raise InputError(next(iter(body.cut.values()), f"{sheet.source} has no rows; add some"))
    _require_empty(sheet, body, empty)
    count = len(roles.sensors)
    extras: dict[int | None, Floats] = dict(zip(lenient, body.numbers[:, count:].T, strict=True))
    amount, naming = roles.amount, roles.hints if roles.label is None else [roles.label]
    unit = "" if amount is None else amount_unit(f"{sheet.names[amount]} {sheet.sample[0][amount]}")
    texts = () if roles.label is None else set(body.texts[roles.label])
    blanks = {text for text in texts if not cells.label(text)}
    table = Table(
        sheet.source,
        path,
        sheet.form,
        mark_failed(body.numbers[:, :count]),
        plain_columns(sheet.names[column] for column in roles.sensors),
        _labels(sheet, body, naming),
        body.lines,
        unit=sheet.unit,
        page=sheet.page,
        places=tuple(roles.sensors),
        label_place=roles.label,
        width=None if any(sheet.names) else len(sheet.names),
        parts=None if roles.group is None else numbered(body.texts[roles.group]),
        amounts=extras.get(amount),
        amount_unit=unit,
        label_column=", ".join(column_title(sheet.names, column) for column in naming),
        label_guessed=roles.label_guessed,
        label_hinted=bool(roles.hints),
        label_gaps=bool(blanks) and blanks <= {"", *cells.DITTO},
        settled=roles.settled,
        ignored={
            column_title(sheet.names, column): reason
            for column, reason in sorted(roles.ignored.items())
            if column not in naming and (sheet.names[column] or reason != "empty")
        },
        skipped=body.skipped | dict.fromkeys(body.cut, ""),
        cut=body.cut,
    ).with_clock(extras.get(roles.clock), roles.step, roles.seconds)
    require_no_summary(table, sheet)
    if steps:
        return fold_scans(table, *(body.texts[column] for column in steps))
    return oldest_first(table, sheet, roles)


def _require_empty(sheet: Sheet, body: Body, columns: Sequence[int]) -> None:
    """Columns that looked empty in the sample must be so throughout."""
    for column in columns:
        if (filled := body.texts[column] != "").any():
            row = filled.argmax()
            raise InputError(
                f"{sheet.source}, {sheet.unit} {body.lines[row]}: {body.texts[column][row]!r} is "
                f"in {column_title(sheet.names, column)}, which is otherwise empty; name that "
                "column in --label or --ignore"
            )


def mark_failed(values: Floats) -> Floats:
    """Turn what stands for a failed reading into NaN, in place."""
    if not -_LARGEST < values.min() <= values.max() < min(_FAILED):
        values[np.isin(values, _FAILED) | ~(np.abs(values) < _LARGEST)] = np.nan
    if (below := values < 0).any() and np.isin(values[below], _NO_READING).all():
        values[below] = np.nan
    return values


def _labels(sheet: Sheet, body: Body, columns: Sequence[int]) -> Texts | None:
    """From one column of names, or from several flags."""
    if not columns:
        return None
    if len(columns) > 1:
        ups = np.array([np.isin(body.texts[column], list(UP)) for column in columns])
        classes = np.array([sheet.names[column] for column in columns], object)
        return np.asarray(np.where(ups.sum(axis=0) == 1, classes[ups.argmax(axis=0)], ""))
    texts = body.texts[columns[0]]
    names = {text: cells.label(text) for text in set(texts)}
    if all(text == name for text, name in names.items()):
        return texts
    return np.fromiter(map(names.__getitem__, texts), object, len(texts))
