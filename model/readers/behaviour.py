"""Columns of numbers that do not behave as a sensor does, whatever they are called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..support.arrays import Floats, Ints
from .clocks import clock_unit, tick
from .headings import amount_unit
from .runs import spread_rows
from .table import Table, numbered

_MOST_ROWS = 20_000
_FEWEST_ROWS = 8
_MOST_SETTINGS = 16
_GAS = re.compile(
    r"gas|sens|voc|co|no|nh|lpg|smoke|iaq|pid|ammon|ol\b|[aeo]ne\b|gen\b|pp[mb]|\d", re.IGNORECASE
)


class _Column:
    """How one column behaves over all files.

    kin:    its heading is numbered like others, as `MQ2`, `MQ3` and `MQ135` are.
    levels: the values that it takes, each on `counts` rows.
    steps:  from each row to the next of the same file.
    moves:  how often it differs from the last row of the same file and class.
    dosed:  it is zero all through half of the classes or more, and ranges widely in the others.
    tells:  each of several classes has a range of it to itself.
    """

    def __init__(self, name: str, kin: bool, values: Floats, files: Ints, labels: Ints) -> None:
        self.name, self.kin = name, kin and not amount_unit(name)
        self.levels, self.counts = np.unique(values[~np.isnan(values)], return_counts=True)
        self.whole = not (self.levels % 1).any()
        self.steps = np.diff(values)[np.diff(files) == 0]
        self.wanders = abs(np.nansum(np.sign(self.steps))) < 0.5 * np.count_nonzero(self.steps)
        order = np.lexsort((labels, files))
        alike = (np.diff(files[order]) == 0) & (np.diff(labels[order]) == 0)
        self.moves = np.count_nonzero(np.diff(values[order])[alike]) / max(alike.sum(), 8)
        zeros = np.bincount(labels, values == 0) / np.bincount(labels)
        apart = np.isin(zeros, (0, 1)).all() and zeros.mean() >= 0.5
        self.dosed = bool(apart and len(self.levels) > 2 and self.levels[-1] >= 2 * self.levels[1])
        ranked = labels[np.argsort(values)]
        self.tells = 0 < np.count_nonzero(np.diff(ranked)) == labels.max()

    @property
    def swing(self) -> float:
        """How far it ranges, beside its size."""
        return float(np.ptp(self.levels) / (np.abs(self.levels).max() or 1))

    @property
    def is_roomy(self) -> bool:
        """It keeps to the range of a room's °C, % or kPa."""
        return bool(self.levels[0] > 0 and 5 < self.levels[-1] < 110)

    @property
    def is_counter(self) -> bool:
        """It takes even steps that it never takes back, or only goes up unless to start again."""
        each = self.counts[0] if self.whole else 1
        if len(self.levels) >= 8 and _even(np.diff(self.levels)) and (self.counts == each).all():
            return True  # in any order of the rows
        ups, downs = self.steps[self.steps > 0], self.steps[self.steps < 0]
        if not len(downs) or not len(ups):
            moved = np.abs(self.steps[self.steps != 0])
            return len(ups) > 14 or (_even(moved) and len(moved) > len(self.steps) / 8)
        if _even(ups) and self.steps.all() and (-downs > 1.5 * np.median(ups)).all():
            return True
        return bool(len(ups) > 14 * len(downs) and (-downs > 5 * np.median(ups)).all())

    @property
    def is_setting(self) -> bool:
        """It takes a few values that lie far apart. A coarse sensor flickers between neighbours."""
        gaps, changes = np.diff(self.levels), self.steps[self.steps != 0]
        if len(gaps) >= _MOST_SETTINGS:
            return False
        if np.median(gaps) < 0.05 * np.median(np.abs(self.levels)):
            return len(changes) == len(gaps) > 2  # Each is held once, and for good.
        turns = np.sum(changes[1:] * changes[:-1] < 0)
        if np.median(gaps) > 1 or self.levels.tolist() == [0, 1] or turns < 5:
            return True
        near = self.wanders and np.mean(np.abs(changes) < 1.1 * gaps.min()) > 0.8
        return not (near and np.median(np.diff(np.flatnonzero(self.steps))) < 5)


def _even(steps: Floats) -> bool:
    return len(steps) > 4 and bool(np.isclose(steps, np.median(steps), 0.01, 0).mean() > 0.9)


def drop_other_columns(tables: Sequence[Table]) -> list[Table]:
    """Leave out copies of the label, counters, flags and recipes. The tables are labelled."""
    if all(t.settled for t in tables) or sum(len(t.values) for t in tables) < _FEWEST_ROWS:
        return list(tables)
    reasons = _reasons(_columns(tables))
    usable = reasons and len(tables[0].columns) - len(reasons) > 1
    return [_without(table, reasons) if usable else table for table in tables]


def _columns(tables: Sequence[Table]) -> list[_Column]:
    parts = [t.take(spread_rows(len(t.values), _MOST_ROWS // len(tables))) for t in tables]
    values, names = np.concatenate([part.values for part in parts]), tables[0].names
    files = np.repeat(np.arange(len(parts)), [len(part.values) for part in parts])
    labels = numbered([label for part in parts if part.labels is not None for label in part.labels])
    stems = [match[1].casefold() if (match := re.match(r"(\D+)\d", name)) else "" for name in names]
    shared = Counter(filter(None, stems))
    return [
        _Column(name, shared[stem] > 1, column, files, labels)
        for name, stem, column in zip(names, stems, values.T, strict=True)
    ]


def _reasons(columns: Sequence[_Column]) -> dict[int, str]:
    """Why each column is no sensor. The others are the measure: at least two must look alive."""
    rich = sorted(len(column.levels) for column in columns)[-2:][0]
    moving = sum(column.moves > 0.5 for column in columns) > 1
    liveliest = max(column.moves for column in columns)
    wandering = sum(column.wanders for column in columns)
    # Several gases, each dosed in whole numbers beside readings that have fractions.
    recipe = sum(c.dosed for c in columns) > 1 and sum(not c.whole for c in columns) > 2
    family = [column for column in columns if column.kin]
    telling = sum(column.tells for column in columns)
    fine_family = len(family) > 2 and not any(column.whole for column in family)

    def reason(column: _Column) -> str:
        name, levels = column.name, column.levels
        if len(levels) < 2:
            return "flag" if levels.tolist() in ([0], [1]) and not name and rich > 5 else ""
        if re.fullmatch(r"ch\d+", name) and column.kin:
            return ""
        if moving and not column.moves:
            return "constant in each class or file"
        if column.kin:
            return "flag" if levels.tolist() == [0, 1] and rich > 5 else ""
        if wandering - column.wanders > 1 and column.is_counter:
            return "counter"
        if 2.5 * len(levels) <= rich and column.is_setting:
            return "flag" if len(levels) == 2 else "setting"
        amount = family and amount_unit(name)
        if amount and (column.dosed or column.moves < 0.1 * liveliest):
            return "recipe"
        if recipe and column.dosed and column.whole:
            return "recipe"
        if not name or _GAS.search(name):
            return ""
        # Such as the laboratory's value from which the labels were made.
        if column.tells and telling == 1 and (len(family) > 2 or 2.5 * len(levels) <= rich):
            return "copy of the label"
        small = column.whole and levels[0] >= 0 and levels[-1] <= 120
        return "unlike the sensors" if fine_family and small else ""

    reasons = {i: why for i, column in enumerate(columns) if (why := reason(column))}
    left = {i: c for i, c in enumerate(columns) if i not in reasons and len(c.levels)}
    return reasons | dict.fromkeys(_weather(left), "weather")


def _weather(columns: dict[int, _Column]) -> list[int]:
    """Two or three outer columns that read as a room's weather, and as no sensor beside them."""
    order = list(columns)
    for edge in (order[:3], order[-3:], order[:2], order[-2:]):
        sensors = [columns[i] for i in order if i not in edge]
        if len(sensors) < 3 or any(column.is_roomy for column in sensors):
            continue
        outer = [columns[i] for i in edge]
        if any(c.kin or (c.name and _GAS.search(c.name)) for c in outer):
            continue
        roomy = [column for column in outer if column.is_roomy]
        barometers = [c for c in outer if 900 < c.levels[0] < 1050 and c.swing < 0.04]
        degrees = [column for column in roomy if column.levels[-1] < 50]
        if len(roomy) < 2 or len(roomy + barometers) < len(outer) or not degrees:
            continue
        # Weak sensors read as low, but swing as the others do.
        calm = min(c.swing for c in degrees) < np.median([c.swing for c in sensors]) / 2
        if calm or min(np.median(column.levels) for column in sensors) > 1000:
            return edge
    return []


def _without(table: Table, reasons: dict[int, str]) -> Table:
    for i, why in reasons.items():
        clock = table.values[:, i]
        if why == "counter" and not table.timed and (step := tick(clock) or 1) != 1:
            table = table.with_clock(clock, step, clock_unit(table.names[i], clock, step))
    # A recipe of one gas at a time is its concentration.
    doses = [i for i in reasons if amount_unit(table.names[i])]
    if doses and table.amounts is None and (table.values[:, doses] != 0).sum(axis=1).max() < 2:
        unit = amount_unit(table.names[doses[0]])
        table = replace(table, amounts=table.values[:, doses].sum(axis=1), amount_unit=unit)
    return table.without(reasons)
