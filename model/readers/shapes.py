"""Tables whose rows are not simply one reading after another, as people lay out spreadsheets."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..errors import InputError
from ..support.arrays import Floats, Ints, Texts
from ..support.progress import log
from .cells import clock_seconds, number
from .clocks import tick, unix_unit
from .headings import names_sensor
from .roles import NAMES_NO_CLASS, Roles
from .sheet import HEAD_ROWS, Sheet, column_title
from .table import Table

_SUMMARY = re.compile(r"(totals?|sum|mean|average|avg|std(ev)?|median|min|max):?", re.IGNORECASE)
_MOST_SUMMED = 20_000  # rows; nobody scrolls further to add a formula
_SLOWEST_LOG = 60  # seconds between rows


def require_upright(sheet: Sheet, roles: Roles) -> None:
    """Refuse a table whose rows are sensors: their names are its labels, or gases head it."""
    strange = (i for i, why in roles.ignored.items() if why == NAMES_NO_CLASS)
    column = next(strange, None) if roles.label is None else roles.label
    names = [] if column is None else [row[column] for row in sheet.sample]
    heads = Counter(re.sub(r"\.[0-9]+$", "", sheet.names[i]) for i in roles.sensors)
    sensors = len(set(names)) > 1 and 2 * sum(map(names_sensor, names)) > len(names)
    gases = 1 < len(heads) <= len(roles.sensors) / 3 and not any(map(names_sensor, heads))
    worded = all(name[:1].isalpha() for name in heads)
    wide = 1 < len(sheet.sample) < len(roles.sensors) and len(set(names)) == len(names)
    if sensors and column is not None:
        sign = f"{column_title(sheet.names, column)} holds {names[0]!r} and {names[1]!r}"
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


def without_copies(tables: Sequence[Table]) -> list[Table]:
    """Leave out a file that only repeats others, which would be scored by a model of itself.

    Such are `tea.xlsx` beside `tea.csv`, and `all.csv` beside its parts. The tables are labelled.
    """
    if len(tables) < 2:
        return list(tables)
    # Without counts, NumPy hashes them again, which is slower than sorting.
    owns = [np.unique(_row_hashes(table), return_counts=True)[0] for table in tables]
    hashes, holders = np.unique(np.concatenate(owns), return_counts=True)
    copies = set()
    for i in sorted(range(len(tables)), key=lambda i: (len(owns[i]), i), reverse=True):
        rows = np.searchsorted(hashes, owns[i])
        # The few rows of quiet sensors recur by themselves.
        if len(rows) > max(9, len(tables[i].values) / 2) and (holders[rows] > 1).all():
            log.warning("%s only repeats rows of other files, and is left out", tables[i].source)
            holders[rows] -= 1
            copies.add(i)
    return [table for i, table in enumerate(tables) if i not in copies]


def _row_hashes(table: Table) -> Ints:
    assert table.labels is not None
    hashes = np.fromiter(map(hash, table.labels), np.int64, len(table.labels))
    for column in table.values.T:
        hashes = (hashes ^ (hashes >> 29)) * 1_000_003 + column.view(np.int64)  # It wraps round.
    return hashes
