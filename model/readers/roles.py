"""Which columns of a sheet are sensors, which one is the label, and which are neither."""

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace

import numpy as np

from ..dataset import spelling
from ..errors import InputError
from ..support.progress import log
from . import headings
from .cells import is_moment, number
from .clocks import clock_unit, unix_unit
from .options import Expected, ReadOptions
from .sampled import Sampled
from .sheet import Sheet, column_title, find_column, matching

NAMES_NO_CLASS = "names no class"
UP, _DOWN = {"1", "1.0", "True", "TRUE"}, {"0", "0.0", "False", "FALSE"}
_ROWS_TO_SHOW_A_COUNTER = 6


@dataclass
class Roles:
    """Positions of columns, by what they hold.

    ignored:       why each other column is not read.
    label_guessed: no heading or option named the label column; only its cells suggest it.
    hints:         with no `label`, ignored columns that may name the class if nothing else does:
                   a status in words, or flags that are each headed by one.
    settled:       the options or the model named the sensors, so none is to be doubted.
    clock, amount: the numeric columns of time and of concentration.
    step:          the usual time between rows, in `seconds` where that unit is known; None if no
                   column ticks regularly.
    """

    sensors: list[int]
    label: int | None = None
    group: int | None = None
    ignored: dict[int, str] = field(default_factory=dict)
    label_guessed: bool = False
    hints: list[int] = field(default_factory=list)
    settled: bool = False
    clock: int | None = None
    amount: int | None = None
    step: float | None = None
    seconds: float | None = None

    def ignore(self, column: int, reason: str) -> None:
        """Take a column out of the sensors."""
        self.sensors.remove(column)
        self.ignored[column] = reason

    def take_label(self, column: int, guessed: bool = True) -> None:
        """Take a column out of the sensors, for the label."""
        self.sensors.remove(column)
        self.label, self.label_guessed = column, guessed


def assign_roles(sheet: Sheet, options: ReadOptions, expected: Expected | None) -> Roles:
    """Go by the options, then by the model's headings, then by the file's, then by the cells."""
    columns = [Sampled(sheet, position) for position in range(len(sheet.names))]
    options = _with_stored(options, expected.reading, sheet) if expected else options
    roles = _as_asked(sheet, options, lenient=expected is not None)
    chosen = [find_column(key, sheet.names, sheet.source, "--columns") for key in options.columns]
    known = set(map(spelling, (*expected.columns, *expected.sensors) if expected else ())) - {""}
    wanted = [i for i, name in enumerate(sheet.names) if spelling(name) in known]
    # What was asked for by name is beyond doubt, and stands aside while the rest is judged.
    sure = [i for i in dict.fromkeys(chosen or wanted) if i in roles.sensors]
    roles.sensors = [i for i in roles.sensors if i not in sure]
    flags = _set_flags_aside(roles, columns)
    _go_by_headings(roles, columns)
    _place_text(roles, columns, sheet, options, expected.classes if expected else ())
    states = [i for i, why in roles.ignored.items() if why == "status" and columns[i].is_words]
    complete = expected and len(wanted) in (len(expected.columns), len(expected.sensors))
    if chosen or (wanted and complete):
        roles.ignored |= dict.fromkeys(
            roles.sensors, "not asked for" if chosen else "not in the model"
        )
        roles.sensors = sure
    elif expected is None:
        _guess_from_numbers(roles, columns, options)
    else:
        roles.sensors = sorted(sure + roles.sensors)
        _fit_to_model(roles, columns, expected)
    roles.hints = (flags or states[:1]) if roles.label is None else []
    if not roles.sensors:
        raise InputError(f"{sheet.source} has no column of sensor readings; name some in --columns")
    roles.settled = bool(chosen) or len(roles.sensors) <= len(expected.sensors if expected else ())
    _find_clock(roles, columns)
    amounts = [i for i, why in roles.ignored.items() if why == "concentration"]
    roles.amount = next((i for i in sorted(amounts) if not columns[i].is_text), None)
    return roles


def _as_asked(sheet: Sheet, options: ReadOptions, lenient: bool) -> Roles:
    """Some files may lack a column to ignore; and if `lenient`, the label or the group."""

    def find(key: str | None, option: str) -> int | None:
        if not key or (lenient and not matching(key, sheet.names)):
            return None
        return find_column(key, sheet.names, sheet.source, option)

    for key in filter(str.isdigit, options.ignore):
        find_column(key, sheet.names, sheet.source, "--ignore")
    ignored = {i: "as asked" for key in options.ignore for i in matching(key, sheet.names)}
    label, group = find(options.label, "--label"), find(options.group, "--group")
    sensors = [i for i in range(len(sheet.names)) if i not in (*ignored, label, group)]
    return Roles(sensors, label, group, ignored)


def _with_stored(options: ReadOptions, stored: ReadOptions, sheet: Sheet) -> ReadOptions:
    """`options`, and what still applies of those that a model was trained with."""
    # Rows to classify may lack a last column of labels.
    short = stored.label == str(len(sheet.names) + 1)
    alike = stored.width == len(sheet.names) + short and not any(sheet.names)
    label, group = (
        k if k and (alike or not k.isdigit()) else None for k in (stored.label, stored.group)
    )
    return replace(
        options,
        width=len(sheet.names),
        columns=options.columns or (stored.columns if alike else ()),
        label=options.label or (None if options.labels_from else label),
        group=options.group or group,
    )


def _set_flags_aside(roles: Roles, columns: Sequence[Sampled]) -> list[int]:
    """Ignore headed flags of which each row has one up, as one-hot labels do; and give them."""
    flags = [i for i in roles.sensors if columns[i].name and set(columns[i].cells) <= UP | _DOWN]
    rows = zip(*(columns[i].cells for i in flags), strict=True)
    if len(flags) < 2 or any(sum(cell in UP for cell in row) != 1 for row in rows):
        return []
    for i in flags:
        roles.ignore(i, "flag")
    return flags


def _go_by_headings(roles: Roles, columns: Sequence[Sampled]) -> None:
    """Take the best column that is headed as a label, and ignore those of other quantities."""
    ranks = {i: columns[i].label_rank for i in roles.sensors if roles.label is None}
    labels = sorted(
        (rank, not columns[i].is_text, i) for i, rank in ranks.items() if rank is not None
    )
    if labels:
        roles.take_label(labels[0][-1], guessed=False)
    for *_, i in labels[1:]:
        roles.ignore(i, "another label")
    for i in list(roles.sensors):
        corner = i == 0 and all(column.name for column in columns[1:])
        if reason := _reason_to_ignore(columns[i], corner):
            roles.ignore(i, reason)
        if reason == "group" and roles.group is None:
            roles.group = i


def _reason_to_ignore(column: Sampled, corner: bool) -> str | None:
    if column.is_empty:
        return "empty"
    if column.is_text and 2 * sum(map(is_moment, column.texts)) > len(column.texts):
        return "time"
    if column.is_notes and not (column.name and column.is_text):
        return "note"
    if len(times := column.numbers) > 2 and unix_unit(times[0]) and column.tick():
        return "time"
    if corner and not column.name and (column.rises or not (column.numbers % 1).any()):
        return None if column.is_text else "index"
    role = headings.role(column.name) or headings.ROLE_OF_UNIT.get(column.unit)
    if column.name == "T" and column.rises:
        return "time"
    # Text under `sample` or `id` may name the gas.
    return None if role == "index" and column.is_text else role


def _place_text(
    roles: Roles,
    columns: Sequence[Sampled],
    sheet: Sheet,
    options: ReadOptions,
    classes: Sequence[str],
) -> None:
    """Take the one column of text as the label, unless there is one; ignore the others.

    A model must not learn rooms or sample codes, so under a heading it needs one of its `classes`.
    """
    for i in [i for i in roles.sensors if classes and columns[i].name and columns[i].is_words]:
        if not any(columns[i].mentions(name) for name in classes):
            roles.ignore(i, NAMES_NO_CLASS)
    texts = [i for i in roles.sensors if columns[i].is_words]
    if roles.label is None and options.labels_from in (None, "column"):
        repeating = [i for i in texts if 1 < len(set(columns[i].cells)) < len(columns[i].cells)]
        # Several words that every line has are what a sketch prints around its readings.
        varying = any(len(set(columns[i].cells)) > 1 for i in texts)
        if len(likely := repeating or (texts if varying or len(texts) == 1 else [])) > 1:
            raise InputError(
                f"{sheet.source}: the label may be in "
                f"{' or '.join(column_title(sheet.names, i) for i in likely)}; name it with "
                "--label, or give --labels-from file or --labels-from folder"
            )
        if likely:
            roles.take_label(likely[0])
    for i in (i for i in texts if i != roles.label):
        roles.ignore(i, "text")


def _take_counter(roles: Roles, columns: Sequence[Sampled]) -> bool:
    """Ignore the first column if it counts rows or time."""
    first = columns[roles.sensors[0]]
    rises = np.mean(first.values[1:] > first.values[:-1]) > 0.9 if len(first.cells) > 1 else False
    if len(first.cells) < _ROWS_TO_SHOW_A_COUNTER or not rises or not (step := first.tick()):
        return False
    others = [columns[i] for i in roles.sensors[1:]]
    # Where the others rise as evenly, they are all readings on a ramp.
    if len(others) < 2 or all(other.rises and other.tick() for other in others):
        return False
    if first.name and not (step == 1 and first.values[0] in (0, 1)):
        return False
    roles.ignore(roles.sensors[0], "index" if step == 1 else "time")
    return True


def _guess_from_numbers(roles: Roles, columns: Sequence[Sampled], options: ReadOptions) -> None:
    """Find a counter and numbered classes that no heading announces."""
    while roles.sensors and _take_counter(roles, columns):
        pass
    codes = [i for i in roles.sensors if columns[i].is_code and len(set(columns[i].numbers)) > 1]
    free = roles.label is None and options.labels_from in (None, "column")
    if free and len(codes) == 1 and len(roles.sensors) > 2:
        column = columns[codes[0]]
        others = [columns[i].name for i in roles.sensors if i != codes[0]]
        odd = not re.search(r"\d", column.name) and all(re.search(r"\d", n) for n in others)
        if codes[0] in (roles.sensors[0], roles.sensors[-1]) and (odd or not column.name):
            roles.take_label(codes[0])


def _fit_to_model(roles: Roles, columns: Sequence[Sampled], expected: Expected) -> None:
    """Explain the columns that the model has no use for as a label and a counter."""
    count = len(expected.sensors)
    classes = [value for name in expected.classes if (value := number(name)) is not None]
    while 0 < len(roles.sensors) != count and _take_counter(roles, columns):
        pass
    unheaded = roles.sensors and not columns[roles.sensors[0]].name
    if unheaded and len(columns[0].cells) > 9 and _take_counter(deepcopy(roles), columns):
        log.warning("the first column rises as a clock does, but the model needs it as a sensor")
    # From the surest sign to the weakest: which outer column, whether it is the label, the sign.
    signs: tuple[tuple[int, bool, Callable[[Sampled], object]], ...] = (
        (-1, True, lambda column: np.isin(column.numbers, classes).all()),
        (0, True, lambda column: np.isin(column.numbers, classes).all()),
        (0, False, lambda column: column.rises and column.values[0] in (0, 1) and not column.name),
        (-1, True, lambda column: classes and column.is_code),
    )
    for edge, is_label, shows in signs:
        if len(roles.sensors) > count > 0 and shows(columns[roles.sensors[edge]]):
            if not is_label:
                roles.ignore(roles.sensors[edge], "index")
            elif roles.label is None:
                roles.take_label(roles.sensors[edge])


def _find_clock(roles: Roles, columns: Sequence[Sampled]) -> None:
    # A column that was passed over may be the clock all the same.
    clocks = [i for i, why in roles.ignored.items() if why in ("time", "not asked for")]
    for i in sorted(clocks):
        column = columns[i]
        if roles.seconds or not (step := column.tick()):
            continue
        if roles.ignored[i] == "time" or (column.rises and step != 1):
            heading = column.unit or column.name
            roles.step, roles.clock = step, None if column.is_text else i
            roles.seconds = 1.0 if column.is_text else clock_unit(heading, column.numbers, step)
            if re.fullmatch("0?0:0[0-9]", column.cells[0]):  # a stopwatch's minutes and seconds
                roles.seconds = 1 / 60
