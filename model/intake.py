"""Data as a caller gives it: paths, a `Dataset`, an array or a pandas frame."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from io import IOBase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .dataset import Dataset, Recording, clean_labels, plain_columns, spelling
from .errors import InputError
from .frontend.settings import FrontEnd
from .readers import headings
from .readers.behaviour import drop_other_columns
from .readers.options import GUESS, Expected, ReadOptions
from .readers.runs import number_runs
from .readers.table import Table, numbered
from .support.arrays import Texts
from .support.files import PathLike
from .support.folds import group_count
from .support.progress import log
from .support.schema import chosen

if TYPE_CHECKING:
    from .modelfile import Model

Data: TypeAlias = Dataset | PathLike | Sequence[PathLike] | ArrayLike
# A label for each row, or the name of the column that holds them.
Labels: TypeAlias = str | ArrayLike | Sequence[object] | None

_FRAME_OPTIONS = ("label", "columns", "ignore", "group")
_LOG_OPTIONS = ("kind", "rate_hz", "full_scale", "within")


def dataset_of(
    data: Data, labels: Labels = None, options: ReadOptions = GUESS, model: "Model | None" = None
) -> Dataset:
    """The exposures in `data`, as `model` expects them if there is one."""
    if isinstance(labels, str):
        if isinstance(data, np.ndarray):
            raise InputError(f"an array has no column {labels!r}; give a label for each row")
        options, labels = replace(options, label=labels), None
    if isinstance(data, Iterator) and not isinstance(data, IOBase):
        data = list(data)
    given: Any = data
    paths = given if isinstance(data, list | tuple) else [data]
    if isinstance(data, Dataset):
        _refuse_others(options, "a Dataset")
        return _labelled(_as_model_sees(data, model) if model else data, labels)
    if all(isinstance(path, str | os.PathLike) for path in paths):
        from .readers.sources import read  # arrays need none of the file formats' libraries

        expected = Expected.of(model) if model else None
        return _labelled(read(*paths, options=options, expected=expected), labels)
    if hasattr(data, "iloc"):
        _refuse_others(options, "a frame", _FRAME_OPTIONS + _LOG_OPTIONS)
        frame = given.to_frame().T.infer_objects() if given.ndim == 1 else given
        if isinstance(name := getattr(labels, "name", None), str):
            frame = frame.drop(columns=name, errors="ignore")  # the labels are no sensor
        if frame.index.dtype.kind == "M":
            frame = frame.reset_index(names="time", allow_duplicates=True)
        if _is_log(frame, options, model):
            if labels is not None:
                frame = frame.assign(label=_one_each(labels, len(frame)))
            return _of_log(frame, options, model)
        found = _of_frame(frame, options, model)
    else:
        _refuse_others(options, "an array")
        values: Any = np.ma.asarray(given, object if isinstance(data, list | tuple) else None)
        if np.ma.is_masked(values):
            raise InputError("the array has masked readings; correct or remove those rows")
        found = Dataset.from_arrays(values[None] if model and values.ndim == 1 else values)
        frontend = model.frontend if model else None
        if frontend and not frontend.continuous and len(found.columns) == len(frontend.sensors):
            return _of_samples(_labelled(found, labels), frontend)
    found = _labelled(found, labels)
    return found if model else _judged(found, options)


def _labelled(data: Dataset, labels: Labels) -> Dataset:
    return data if labels is None else replace(data, labels=_one_each(labels, len(data)))


def _as_model_sees(data: Dataset, model: "Model") -> Dataset:
    """Recordings that were read without the model have been through a front end of their own."""
    if data.through is None or model.frontend in (None, data.frontend):
        return data
    again = data.through(model.frontend)
    # The caller may have given the rows other labels since.
    same = np.array_equal(np.asarray(again.lines), np.asarray(data.lines))
    return replace(again, labels=data.labels) if same else again


def _judged(data: Dataset, options: ReadOptions) -> Dataset:
    """As in a file, headed columns are judged by how they behave, and rows may be runs."""
    if any(column.name for column in data.columns) and not options.columns:
        table = Table(data.name, Path(), "", data.values, data.columns, data.labels, data.groups)
        (table,) = drop_other_columns([table])
        _warn_of_ignored(table.ignored)
        data = replace(data, values=table.values, columns=table.columns)
    if options.group or group_count(data.groups) < len(data):
        return data
    return replace(data, groups=number_runs(data.values, numbered(data.labels), data.batches))


def _warn_of_ignored(reasons: dict[str, str]) -> None:
    if reasons:
        said = ", ".join(f"{name} ({why})" for name, why in reasons.items())
        log.warning("the frame's ignored columns: %s", said)


def _one_each(labels: Labels, rows: int) -> Texts:
    if len(names := clean_labels(labels)) != rows:
        raise InputError(f"the data has {rows} rows, but there are {len(names)} labels")
    return names


def _refuse_others(options: ReadOptions, what: str, allowed: Collection[str] = ()) -> None:
    if foreign := [name for name in chosen(options) if name not in allowed]:
        raise InputError(f"`{foreign[0]}` says how to read files, and does nothing for {what}")


def _is_log(frame: Any, options: ReadOptions, model: "Model | None") -> bool:
    """Whether its rows may be samples in time, among which exposures must first be found."""
    if chosen(options).keys() & _LOG_OPTIONS:
        return True
    names = [str(name) for name in frame.columns]
    if model is None:
        return "time" in map(headings.role, names)
    sensors = set(map(spelling, model.frontend.sensors)) if model.frontend else set()
    return not sensors.isdisjoint(map(spelling, names))


def _of_samples(samples: Dataset, frontend: FrontEnd) -> Dataset:
    """The exposures in an array that has a column for each sensor, and so is a raw log."""
    from .frontend.exposures import exposures

    unnamed = ("",) * len(frontend.sensors)
    return exposures(frontend, [Recording(samples.values, samples.labels, unnamed, samples.name)])


def _of_log(frame: Any, options: ReadOptions, model: "Model | None") -> Dataset:
    """As the reader takes the file of this frame."""
    with TemporaryDirectory(prefix="enose-") as folder:
        frame.to_csv(path := Path(folder, "data.csv"), index=False)
        try:
            found = dataset_of(path, None, options, model)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "the frame as CSV")) from None
    return replace(found, sources=("frame",) * len(found.sources), files=None, lines=None)


def _of_frame(frame: Any, options: ReadOptions, model: "Model | None") -> Dataset:
    """Each row is an exposure. Headings mean what they mean in a file."""
    names = [name if isinstance(name, str) else "" for name in frame.columns]
    numeric = [dtype.kind in "biuf" for dtype in frame.dtypes]

    def find(key: object) -> int:
        keys = [spelling(str(name)) for name in frame.columns]
        if keys.count(spelling(str(key))) != 1:
            fault = "more than one column" if spelling(str(key)) in keys else "no column"
            raise InputError(f"the frame has {fault} named {key!r}")
        return keys.index(spelling(str(key)))

    wanted = [column.name for column in model.inputs.features] if model else [""]
    by_name = all(wanted) and any(names)
    sensors = list(map(find, options.columns or (wanted if by_name else ())))
    ranked = sorted(
        (rank, index)
        for index, name in enumerate(names)
        if (rank := headings.label_rank(name)) is not None
        and (headings.surely_label(name) or not numeric[index])
        and index not in sensors
    )
    label_columns = [find(options.label)] if options.label else []
    label_columns += [index for _, index in ranked]
    group = find(options.group) if options.group else None
    roles = {index: role for index, name in enumerate(names) if (role := headings.role(name))}
    if group is None:
        group = next((index for index, role in roles.items() if role == "group"), None)
    aside = {*label_columns, group, *sensors, *map(find, options.ignore)}
    amounts = (i for i, role in roles.items() if role == "concentration" and i not in aside)
    amount = next((index for index in amounts if numeric[index]), None)
    if not sensors:
        aside.add(amount)
        _warn_of_ignored({names[i]: role for i, role in roles.items() if i not in aside})
        sensors = [index for index in range(len(names)) if index not in {*aside, *roles}]

    values = np.empty((len(frame), len(sensors)))
    for place, index in enumerate(sensors):
        try:
            kind = np.float64 if numeric[index] else object  # a date must not pass for a number
            values[:, place] = frame.iloc[:, index].to_numpy(kind, na_value=np.nan)
        except (TypeError, ValueError):
            raise InputError(
                f"the frame's column {frame.columns[index]!r} holds more than numbers; give it as "
                "`labels`, or leave it out"
            ) from None
    labels = frame.iloc[:, label_columns[0]] if label_columns else None
    data = Dataset.from_arrays(values, labels, plain_columns(names[i] for i in sensors), "frame")
    if amount is not None:
        amounts_given = frame.iloc[:, amount].to_numpy(np.float64, na_value=np.nan)
        unit = headings.amount_unit(names[amount])
        data = replace(data, concentrations=amounts_given, concentration_unit=unit)
    if group is None:
        return data
    return replace(data, groups=frame.iloc[:, group].factorize(use_na_sentinel=False)[0])
