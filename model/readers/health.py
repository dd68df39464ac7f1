"""Missing and failed readings, and sensors that look faulty."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..support.arrays import Floats, Texts
from ..support.progress import log
from .options import Kind
from .table import Table

_MOST_FAILURES = 0.1
_LONGEST_GAP = 5
_ROWS_TO_JUDGE = 20
_SPIKE = 10  # times the highest reading that lasts


def without_spikes(table: Table) -> Table:
    """Two readings that a serial line ran together, as `151149`, would set the sensor's scale."""
    values = table.values
    for column in range(values.shape[1]) if len(values) >= _ROWS_TO_JUDGE else ():
        readings = np.nan_to_num(values[:, column])
        if readings.max() <= _SPIKE * readings[:_ROWS_TO_JUDGE].min():
            continue
        # A response takes several samples, so the lower of two neighbours reaches its top.
        top = np.minimum(readings[1:], readings[:-1]).max()
        if top > 0 and (spikes := readings > _SPIKE * top).any():
            values = values.copy() if values is table.values else values
            values[spikes, column] = np.nan
    return replace(table, values=values)


def drop_failed_sensors(tables: Sequence[Table]) -> list[Table]:
    """Leave out, with a warning, each sensor that fails in a good part of all rows."""
    counts = np.sum([np.isnan(table.values).sum(axis=0) for table in tables], axis=0)
    share = counts / sum(len(table.values) for table in tables)
    failed = share > _MOST_FAILURES
    # Where few sensors would be left, the fault is in the rows.
    if not failed.any() or 2 * failed.sum() >= len(failed):
        return list(tables)
    reasons = dict.fromkeys(np.flatnonzero(failed).tolist(), "failed readings")
    for column in reasons:
        title = tables[0].title(column)
        log.warning("%s fails in %.0f%% of the rows and is left out", title, 100 * share[column])
    return [table.without(reasons) for table in tables]


def mend(table: Table, kind: Kind) -> Table:
    """A table with no missing reading.

    Among exposures, one is an error. A recording holds the last reading over a short gap, and a
    clip loses the row; both with a warning.
    """
    if table.cut:
        fault, *others = table.cut.values()
        if kind == "table":
            raise InputError(fault)
        more = f", as are {len(others)} more" if others else ""
        log.warning("%s; it is left out%s", fault.rpartition(";")[0], more)
    missing = np.isnan(table.values)
    if not missing.any():
        return table
    first, column = np.argwhere(missing)[0]
    opening = f"{table.place(first)}: a reading is missing or failed"
    if kind == "clips" and (rows := np.asarray(missing.any(axis=1))).mean() <= 2 * _MOST_FAILURES:
        log.warning("%s; %d such rows are left out", opening, rows.sum())
        skipped = table.skipped | dict.fromkeys(table.lines[rows].tolist(), "")
        return replace(table.take(~rows), skipped=skipped)
    if kind == "raw":
        times = np.arange(len(missing))[:, None]
        latest = np.maximum.accumulate(np.where(missing, -1, times), axis=0)
        too_long = (times - latest > _LONGEST_GAP) | missing.all(axis=0)
        if not too_long.any():
            log.warning("%s; %d such take the value next to them", opening, missing.sum())
            nearest = np.where(latest < 0, missing.argmin(axis=0), latest)
            return replace(table, values=np.take_along_axis(table.values, nearest, axis=0))
        row, column = np.argwhere(too_long)[0]
        first = latest[row, column] + 1
    number = table.names[column] if not table.places else table.places[column] + 1
    raise InputError(
        f"{table.place(first)}: the reading of {table.title(int(column))} is missing or failed; "
        f"correct or remove the {missing[:, column].sum()} such row(s), or give --ignore {number}"
    )


def suspect_sensors(tables: Sequence[Table]) -> tuple[dict[str, str], Texts]:
    """What is wrong with each stuck or saturated sensor, by its title; and with each row."""
    faults, found = [np.full(len(table.values), "", object) for table in tables], {}
    long = [i for i, table in enumerate(tables) if len(table.values) >= _ROWS_TO_JUDGE]
    for column in (i for i, each in enumerate(tables[0].columns) if each.steady and long):
        title, readings = tables[0].title(column), {i: tables[i].values[:, column] for i in long}
        top = max(each.max() for each in readings.values())
        failing = {i: fault for i, each in readings.items() if (fault := _fault(each, top))}
        for i, fault in failing.items():
            rows = readings[i] == readings[i].max()
            said = {old: f"{old}, " * bool(old) + f"{title} {fault}" for old in set(faults[i])}
            faults[i][rows] = [said[old] for old in faults[i][rows]]
        if failing:
            stuck = list(failing.values()).count("stuck")
            where = f" in {stuck or len(failing)} of {len(tables)} files" * (len(tables) > 1)
            found[title] = ("never changes" if stuck else f"saturates at {top:g}") + where
    return found, np.concatenate(faults)


def _fault(readings: Floats, top: float) -> str:
    """`top` is the sensor's highest reading in any file."""
    low, high = readings.min(), readings.max()
    if low == high:
        return "stuck"
    # A quiet sensor sits at its highest code too, but then it has no range to speak of.
    ranges = low < top - 0.2 * abs(top) and high >= top - 0.01 * abs(top)
    if not ranges or (readings == high).sum() < max(5, 0.01 * len(readings)):
        return ""
    # On a noisy plateau the top value is rarer than the next.
    counts = np.unique(readings, return_counts=True)[1]
    return "saturated" if counts[-1] > 1.5 * counts[-2] else ""
