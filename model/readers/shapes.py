"""Tables whose rows are not simply one reading after another, as people lay out spreadsheets."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from ..errors import InputError
from ..support.arrays import Floats, Texts
from ..support.progress import log
from .cells import clock_seconds, number
from .clocks import tick, unix_unit
from .headings import names_sensor
from .roles import Roles
from .sheet import HEAD_ROWS, Sheet, column_title
from .table import Table

_SUMMARY = re.compile(r"(totals?|sum|mean|average|avg|std(ev)?|median|min|max):?", re.IGNORECASE)
_MOST_SUMMED = 20_000  # rows; nobody scrolls further to add a formula
_SLOWEST_LOG = 60  # seconds between rows


def require_upright(sheet: Sheet, roles: Roles) -> None:
    """Refuse a table whose rows are sensors: their names are its labels, or gases head it."""
    names = [row[roles.label] for row in sheet.sample] if roles.label is not None else []
    heads = Counter(re.sub(r"\.[0-9]+$", "", sheet.names[i]) for i in roles.sensors)
    sensors = len(set(names)) > 1 and 2 * sum(map(names_sensor, names)) > len(names)
    gases = 1 < len(heads) <= len(roles.sensors) / 3 and not any(map(names_sensor, heads))
    worded = all(name[:1].isalpha() for name in heads)
    wide = 1 < len(sheet.sample) < len(roles.sensors) and len(set(names)) == len(names)
    if sensors:
        assert roles.label is not None
        sign = f"{column_title(sheet.names, roles.label)} holds {names[0]!r} and {names[1]!r}"
    elif gases and worded and wide:
        sign = "{1} columns are headed {0!r}".format(*heads.most_common(1)[0])
    else:
        return
    raise InputError(
        f"{sheet.source}: {sign}, so its rows seem to be sensors; transpose or pivot it to a "
        "column for each sensor, or if it has those, name them in --columns"
    )


def oldest_first(table: Table, sheet: Sheet, roles: Roles) -> Table:
    """Turn round a log whose clock ticks backwards, as web services export them."""
    for column in (i for i, why in roles.ignored.items() if why == "time" and not table.timed):
        cells = [row[column] for row in sheet.sample[:HEAD_ROWS]][::-1]
        first = number(cells[0], sheet.decimals[column])
        unit = 1.0 if first is None else unix_unit(first)
        times = [number(cell, sheet.decimals[column]) or clock_seconds(cell) for cell in cells]
        step = tick(np.array(times)) if len(cells) > 9 else None
        if unit and step and step * unit <= _SLOWEST_LOG:
            log.warning("%s has its newest row first, and is read from the last", table.source)
            return table.take(np.arange(len(table.values))[::-1]).with_clock(None, step, unit)
    return table


def require_no_summary(table: Table, sheet: Sheet) -> None:
    """Refuse a row that is the mean of those above it, or a last row that is called a total."""
    fault = "{}: {} sums up other rows; remove all such rows"
    for cell in sheet.sample[-1] if len(table.values) > 2 else ():
        if _SUMMARY.fullmatch(cell) and sum(cell in row for row in sheet.sample) == 1:
            raise InputError(fault.format(table.place(-1), repr(cell)))
    count, labels = len(table.values), table.labels
    starts = np.flatnonzero(labels[1:] != labels[:-1]) + 1 if labels is not None else np.zeros(0)
    edges = [0, *starts.tolist()]
    spans = [*pairwise(edges), *((0, count - back) for back in (3, 2, 1))]
    for first, row in spans if count <= _MOST_SUMMED else ():
        if row - first > 2 and _is_mean(table.values[row], table.values[first:row]):
            raise InputError(fault.format(table.place(row), "this row"))


def _is_mean(row: Floats, above: Floats) -> bool:
    """A reading that glides through the mean lies close to the last, too."""
    spread = above.std(axis=0)
    moving = spread > 1e-9 * np.abs(row)
    near, leaps = (np.abs(row - other)[moving] for other in (above.mean(axis=0), above[-1]))
    exact = moving.sum() > 2 and (near < 0.01 * spread[moving]).all()
    return bool(exact and (leaps > 0.2 * spread[moving]).any())


def filled_down(table: Table) -> Texts:
    """Merged cells saved as text leave each label on the first of its rows, and no other.

    Labels that recur may be spot checks instead, so their rows must then read alike.
    """
    assert table.labels is not None
    if not table.label_gaps or (table.labels == "").sum() < 2:
        return table.labels
    starts = np.flatnonzero(table.labels != "")
    names, sizes = table.labels[starts], np.diff(starts, append=len(table.labels))
    if not len(starts) or starts[0] or np.mean(sizes > 1) < 0.8 or any(names[1:] == names[:-1]):
        return table.labels
    labels = np.repeat(names, sizes)
    if len(set(names)) < len(names):
        values = np.nan_to_num(table.values)
        within = sum(np.var(values[labels == n], axis=0) * np.mean(labels == n) for n in set(names))
        if not (within < 0.5 * values.var(axis=0)).any():
            return table.labels
    log.warning("%s: each label is taken for the empty cells below it, too", table.source)
    return labels
