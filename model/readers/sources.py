"""The one way in: files, folders and named sets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..dataset import Dataset, Recording, plain_columns, spelling
from ..errors import InputError
from ..frontend.settings import FrontEnd
from ..inputs import match_names
from ..support.files import PathLike
from ..support.progress import log, track
from ..synthetic.ageing import synthetic_ageing
from ..synthetic.array import synthetic_array
from ..synthetic_raw import synthetic_recordings
from .behaviour import drop_other_columns
from .folders import data_files, matching_paths, require_size
from .formats import read_tables
from .health import drop_failed_sensors, mend, without_spikes
from .joining import batch_name, join
from .kinds import guess_kind
from .labels import file_labels, label_tables
from .marks import with_marks
from .options import GUESS, Expected, LabelSource, ReadOptions
from .shapes import without_copies
from .sheet import EmptyError
from .survey import Survey
from .table import Table
from .uci import batch_paths

# Sets that are files, and sets that are made on the spot.
STORED_SETS: dict[str, Callable[[], list[Path]]] = {"uci-drift": batch_paths}
MADE_SETS: dict[str, Callable[[], Dataset | Sequence[Recording]]] = {
    "synthetic": synthetic_array,
    "synthetic-ageing": synthetic_ageing,
    "synthetic-raw": synthetic_recordings,
}

_LABELS_FROM = {"file": "file names", "stem": "file names", "folder": "folder names", "none": ""}


def read(
    *sources: PathLike,
    options: ReadOptions = GUESS,
    frontend: FrontEnd | None = None,
    expected: Expected | None = None,
) -> Dataset:
    """The exposures in `sources`, in order. The arguments are those of `survey`."""
    return survey(*sources, options=options, frontend=frontend, expected=expected).dataset


def survey(
    *sources: PathLike,
    options: ReadOptions = GUESS,
    frontend: FrontEnd | None = None,
    expected: Expected | None = None,
) -> Survey:
    """Read files, folders and named sets, and say what was understood.

    To read data for a trained model, give `expected=Expected.of(model)`, which brings the model's
    front end along. Without a front end, raw recordings get one that is fitted to them.
    """
    if not sources:
        raise InputError("no data given; give files, folders or a named set")
    if frontend is not None:
        expected = replace(expected or Expected(()), frontend=frontend)
    made = [source for source in sources if source in MADE_SETS]
    if made and len(sources) > 1:
        raise InputError(f"{made[0]} cannot be mixed with other data; give it alone")
    try:
        found = _made(str(made[0]), options) if made else _stored(sources, options, expected)
    except InputError as error:
        raise InputError(options.sift_advice(str(error), bool(expected))) from None
    except OSError as error:
        raise InputError(
            f"cannot read {error.filename or sources[0]}: {error.strerror}; give a readable file "
            f"or folder, or one of {', '.join([*STORED_SETS, *MADE_SETS])}"
        ) from None
    options.require_use(found.kind, found.forms, found.samples.name)
    frontend = expected.frontend if expected else None
    return replace(found, frontend=frontend, for_model=bool(expected))


def _made(name: str, options: ReadOptions) -> Survey:
    if isinstance(made := MADE_SETS[name](), Dataset):
        table = Table(name, Path(), "", made.values, made.columns, None, made.groups)
        table = table.chosen(options)
        samples = replace(made, values=table.values, columns=table.columns, reading=options)
        return Survey(kind="table", samples=samples, sensor_keys=table.keys)
    tables = []
    for each in made:
        columns, lines = plain_columns(each.sensors), np.arange(len(each.samples))
        table = Table(each.source, Path(), "", each.samples, columns, each.labels, lines)
        tables.append(replace(table, rate_hz=each.rate_hz).chosen(options))
    found = join(tables, "raw", [name] * len(tables), options, cut=False)
    return replace(found, samples=replace(found.samples, synthetic=True, files=None, lines=None))


def _stored(sources: Sequence[PathLike], options: ReadOptions, expected: Expected | None) -> Survey:
    stored = (STORED_SETS[s]() if s in STORED_SETS else matching_paths(s) for s in sources)
    listed = [(path, *data_files(path)) for paths in stored for path in paths]
    files = [file for _, data, _ in listed for file in data]
    require_size(files)
    tables = _read_all(files, options, expected)
    if expected is None:
        _require_ignored(options, tables)
    labels_from, tables = label_tables(_align(tables), options, expected)
    tables = drop_other_columns(tables if expected else without_copies(tables))
    tables = list(map(with_marks, tables))  # A valve's column would pass for fresh starts.
    windows = bool(expected and expected.frontend and expected.frontend.continuous)
    kind = options.kind or guess_kind(tables, expected)
    kind = "clips" if windows and options.kind != "raw" else kind
    if kind != "table" and expected is None:
        tables = list(map(without_spikes, tables))
        if not options.columns:
            tables = drop_failed_sensors(tables)
    # A model answers for every row that it is given, so none may be left out.
    tables = [mend(table, "table" if expected and kind == "clips" else kind) for table in tables]
    tables = [_at_rate(table, options.rate_hz) for table in tables]

    given = {file: path for path, data, _ in listed for file in data}
    batches = [batch_name(table, given[table.path], labels_from) for table in tables]
    reading = _to_store(options, tables, labels_from)
    read = {table.path for table in tables}
    label_column = next((table.label_column for table in tables if table.label_column), "")
    pages_named = labels_from == "file" and any(table.page for table in tables)
    return replace(
        # A label must not tell a model where its windows start.
        join(tables, kind, batches, reading, cut=kind == "clips" and not windows),
        files=tuple(str(file) for file in files if file in read),
        labels_from="sheet names" if pages_named else _LABELS_FROM.get(labels_from, label_column),
        other_files=tuple(str(file) for _, _, others in listed for file in others),
    )


def _read_all(
    files: Sequence[Path], options: ReadOptions, expected: Expected | None
) -> list[Table]:
    """An empty file is passed over where others of its name and folder keep its class alive."""
    tables: list[Table] = []
    empty, filled = [], set()
    for file, name in track(zip(files, file_labels(files), strict=True), "reading", len(files)):
        try:
            tables += read_tables(file, options, expected)
            filled.add((file.parent, name))
        except EmptyError as error:
            empty.append(((file.parent, name), error))
    for place, fault in empty:
        if place not in filled:
            raise fault
        log.warning("%s, and is left out", str(fault).rpartition(";")[0])
    return tables


def _at_rate(table: Table, rate_hz: float | None) -> Table:
    """The user's rate overrides the clock; and a rate gives the times that no column does."""
    if (rate := rate_hz or table.rate_hz) and (rate_hz or table.times is None):
        return replace(table, rate_hz=rate, times=np.arange(len(table.values)) / rate)
    return table


def _to_store(
    options: ReadOptions, tables: Sequence[Table], labels_from: LabelSource
) -> ReadOptions:
    """The options for a model to keep. Without headings, only places can tell it its sensors."""
    first = tables[0]
    headings = {table.label_column if table.label_guessed else "" for table in tables}
    if labels_from == "column" and len(headings) == 1 and not first.width:
        options = replace(options, label=headings.pop() or options.label)
    if first.label_guessed and labels_from not in ("column", "none"):
        options = replace(options, labels_from=labels_from)  # lest that column teach it later
    if not first.ignored or not first.width or len({(t.width, t.places) for t in tables}) > 1:
        return replace(options, width=first.width)
    label = None if first.label_place is None or labels_from != "column" else first.label_place + 1
    columns, key = tuple(str(place + 1) for place in first.places), str(label) if label else None
    return replace(options, width=first.width, columns=columns, label=key, ignore=())


def _require_ignored(options: ReadOptions, tables: Sequence[Table]) -> None:
    """A column to ignore may be absent from some files, but from all only by a slip."""
    ignored = {spelling(title) for table in tables for title in table.ignored}
    for key in options.ignore:
        if not key.isdigit() and spelling(key) not in ignored:
            raise InputError(f"{tables[0].source} has no column {key!r}; correct --ignore")


def _align(tables: Sequence[Table]) -> list[Table]:
    """Bring every table's columns into the order of the first."""
    first = tables[0]
    aligned, leading = [first], spelling(first.title(0))
    for table in tables[1:]:
        if (where := match_names(first.names, table.names, table.source)) is not None:
            spare = (i for i in range(len(table.columns)) if i not in where)
            table = table.without(dict.fromkeys(spare, f"not in {first.source}"), where)
        elif len(table.columns) != len(first.columns):
            raise InputError(
                f"{table.source} has {len(table.columns)} sensor columns, but {first.source} has "
                f"{len(first.columns)}; give files from one array, or give --label and --columns"
            )
        elif all(first.names + table.names) and spelling(table.title(0)) != leading:
            log.warning(
                "%s: no column has a name from %s; taking them in order", table.source, first.source
            )
        aligned.append(table)
    return aligned
