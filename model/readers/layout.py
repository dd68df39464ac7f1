"""How a text table is laid out: its separator, its headings and its decimal mark."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..errors import InputError
from . import headings
from .cells import is_missing, is_moment, is_number, mostly_digits, number, split, tidy, unit_of
from .options import SEPARATORS

Row = list[str]
_LINES_TO_SCORE = 12
_RULE = re.compile(r"[-#=*~>]{3}|(?i:cycle)(?: [0-9]|$)")
_COMMENT = re.compile(r"^\s*(?:#|//) *(?=\w)")
_EITHER_MARK = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


@dataclass(frozen=True)
class Top:
    """The top of a table, with positions among its non-empty lines.

    names:  a heading for each column; empty strings where there are none.
    header: where the headings are.
    start:  where the rows begin.
    """

    names: tuple[str, ...]
    header: int | None
    start: int


def guess_separator(lines: Sequence[str]) -> str:
    """The separator that cuts the most numbers, and the least text, out of `lines`."""
    lines = lines[:: -max(1, len(lines) // _LINES_TO_SCORE)]

    def score(separator: str) -> tuple[int, int]:
        rows = (split(line, separator) for line in lines)
        rows = (row for row in rows if len(row) > 1 and any(map(is_number, row)))
        numbers = [is_number(cell) for row in rows for cell in row if cell]
        return sum(numbers), -numbers.count(False)

    scores = {mark: score(mark) for mark in SEPARATORS.values()}
    spaces = scores.pop(" ")
    best = max(scores, key=scores.__getitem__)
    if not scores[best][0] and not spaces[0]:
        return max(scores, key=lambda mark: (sum(line.count(mark) for line in lines), mark == ","))
    # Spaces also occur inside cells, so they only ever displace the comma, which does too.
    doubtful = best == "," or scores[best][0] <= len(lines) // 2
    return " " if doubtful and spaces > scores[best] else best


def guess_decimals(
    rows: Sequence[Row], lines: Sequence[int], separator: str, given: str | None, source: str
) -> list[str | None]:
    """Each column's decimal mark: the one that it shows, else `given`, else that of the file."""
    votes: list[Counter[str]] = [Counter() for _ in rows[0]]
    doubts: dict[int, tuple[int, str]] = {}
    for line, row in zip(lines, rows, strict=True):
        for column, cell in enumerate(row):
            if cell.isdigit() or votes[column].total() > 2:
                continue
            if _EITHER_MARK.fullmatch(cell.removesuffix(unit_of(cell)).strip()):
                doubts.setdefault(column, (line, cell.removesuffix(unit_of(cell)).strip()))
            else:
                votes[column].update(m for m in ".," if m in cell and number(cell, m) is not None)
    shown = [count.most_common(1)[0][0] if count else None for count in votes]
    usual = given or max(filter(None, shown), key=shown.count, default=None)
    usual = usual or _doubtful_mark(rows, doubts, separator, source)
    return [mark or usual for mark in shown]


def _doubtful_mark(
    rows: Sequence[Row], doubts: dict[int, tuple[int, str]], separator: str, source: str
) -> str | None:
    for column, (line, cell) in doubts.items():
        # Beside 987, the cell 1,234 is probably a little more, and not a thousand times less.
        hundreds = any(re.fullmatch("[0-9]{3}", row[column]) for row in rows)
        if (hundreds or separator != ";") if "," in cell else (hundreds and separator == ";"):
            raise InputError(
                f"{source}, line {line}: {cell!r} may have a decimal mark or a thousands mark; "
                "give --decimal , or --decimal ."
            )
    return next((cell[-4] for _, cell in doubts.values()), None)


def find_top(
    rows: Sequence[Row],
    lines: Sequence[int],
    spaced: Sequence[str],
    header: int | None,
    source: str,
) -> Top:
    """Tell titles, headings and rows apart in the first non-empty `rows` of a file.

    `lines` has their numbers, and `spaced` their text if spaces separate the cells. `header` is the
    user's line of headings, or 0 for none.
    """
    width, numeric = _shape(rows, source)
    start = _first_row(rows, width, numeric)
    if header and header not in lines:
        raise InputError(f"{source}: line {header} is empty or past the end; correct --header")
    labelled = _labelled_like([row for row in rows[start:] if _is_data(row, width, numeric)])
    found = lines.index(header) if header else None

    def named(index: int) -> Row:
        return _headings(rows[index], spaced[index] if spaced else None, width)

    if header is None:
        titles = [[] if labelled(rows[i]) else named(i) for i in range(start)]
        found = _choose_header(titles, width, numeric, bool(spaced))
        if _numbered_headings(rows[start], rows[start + 1 : start + 20], found is not None):
            found = start
    first = 0 if found is None else found + 1
    # A damaged first row is still a row, and not a title.
    damaged = (
        i
        for i in range(first, start)
        if not is_remark(rows[i]) and (labelled(rows[i]) or _is_damaged(rows[i], width, found))
    )
    start = next(damaged, max(first, start))
    if found is None:
        return Top(("",) * width, None, start)
    names = named(found)
    shifted = len(rows[found]) < width and any(rows[-1][len(names) :])
    shifted = shifted and any(map(headings.surely_label, names))
    if shifted or not max(numeric) < len(names) <= width:
        commas = ", as decimal commas may cause" * (width > len(names) + 2)
        raise InputError(
            f"{source}, line {lines[found]}: {len(names)} headings stand above rows of {width} "
            f"cells{commas}; give each column one heading, or give --header 0 if this line is a "
            "title"
        )
    return Top((*names, *[""] * (width - len(names))), found, start)


def _first_row(rows: Sequence[Row], width: int, numeric: set[int]) -> int:
    """`Gain,1,1,1` above the headings is a setting, if the rows begin with a number."""
    data = [i for i, row in enumerate(rows) if _is_data(row, width, numeric)] or [0]
    plain = next((i for i in data if 0 not in numeric or is_number(rows[i][0])), data[0])
    between = rows[data[0] : plain]
    headed = any(len(row) >= width and not any(map(is_number, row)) for row in between)
    return plain if headed else data[0]


def _labelled_like(rows: Sequence[Row]) -> Callable[[Row], bool]:
    """A test of whether a line begins or ends with a label that `rows` have in that place."""
    texts = {(edge, row[edge]) for row in rows for edge in (0, -1) if not is_missing(row[edge])}
    labels = {(e, x) for e, x in texts if not is_number(x) and headings.label_rank(x) is None}
    return lambda row: (0, row[0]) in labels or (-1, row[-1]) in labels


def _shape(rows: Sequence[Row], source: str) -> tuple[int, set[int]]:
    """The usual width of a row, and the columns that hold numbers."""
    # From the last row up, and by weight of numbers, so that titles lose.
    counted = [(row, [i for i, cell in enumerate(row) if is_number(cell)]) for row in rows[::-1]]
    widths: Counter[int] = Counter()
    for row, numbers in counted:
        widths[len(row)] += len(numbers)
    if not widths.total():
        raise InputError(
            f"{source} has no rows of numbers; give a table with a column of plain numbers for "
            "each sensor, or give --separator with the mark between them"
        )
    width = widths.most_common(1)[0][0]
    columns = Counter(i for row, numbers in counted if len(row) == width for i in numbers)
    most = max(columns.values())
    return width, {column for column, count in columns.items() if 2 * count > most}


def is_remark(row: Row) -> bool:
    """The line opens as a comment does, or with a rule such as `===`."""
    return bool(_RULE.match(row[0])) or (row[0].startswith(("#", "//")) and not is_missing(row[0]))


def _is_data(row: Row, width: int, numeric: set[int]) -> bool:
    cells = [row[column] for column in numeric if column < len(row)]
    numbers = sum(map(is_number, cells))
    text = sum(not is_number(cell) and not is_missing(cell) for cell in cells)
    fits = len(row) == width and not _RULE.match(row[0])
    return fits and numbers > 0 and (numbers > text or len(numeric) < 2)


def _is_damaged(row: Row, width: int, header: int | None) -> bool:
    numbers = sum(is_number(cell) or (bool(cell.strip("-")) and is_missing(cell)) for cell in row)
    text = sum(not is_missing(cell) and not is_number(cell) and not is_moment(cell) for cell in row)
    garbled = mostly_digits(" ".join(row)) or (numbers > 0 and header is not None)
    return numbers > text or (garbled and len(row) >= max(2, width - 1))


def _headings(row: Row, line: str | None, width: int) -> Row:
    if _RULE.match(row[0]):
        return []
    names = [_COMMENT.sub("", row[0]), *row[1:]]
    if line is not None and len(names := split(line := _COMMENT.sub("", line), " ")) != width:
        # `Channel 1` and `time (s)` are one heading each.
        joined = re.findall(r"\S+(?: (?:[0-9]+|[(\[]\S*)(?!\S))*", line)
        options = (re.split(r"\s{2,}|\t", line.strip()), joined, split(line, ","))
        names = next((option for option in options if len(option) == width), names)
    # Rows may stop short of a last column for remarks.
    while names and (not names[-1] or (len(names) > width and headings.role(names[-1]) == "note")):
        names.pop()
    return [tidy(name) for name in names]


def _choose_header(
    titles: Sequence[Row], width: int, numeric: set[int], spaced: bool
) -> int | None:
    """The last line that names the columns, or else one that fails to by a little."""
    wordy = [i for i, row in enumerate(titles) if 2 * sum(map(is_number, row)) < len(row)][::-1]
    fitting = [
        i
        for i in wordy
        if max(numeric) < len(titles[i]) <= width
        and 2 * sum(bool(titles[i][column]) for column in numeric) >= len(numeric)
        and not all(is_missing(titles[i][column]) for column in numeric)
        and any(map(headings.words, titles[i]))
    ]
    named = [
        i for i in fitting if not all(headings.is_unit(titles[i][column]) for column in numeric)
    ]
    distinct = [i for i in named if len({titles[i][column] for column in numeric}) == len(numeric)]
    if fitting:
        return (distinct or named or fitting)[0]
    if wordy:
        row = titles[i := wordy[0]]
        telling = any(headings.role(name) or headings.surely_label(name) for name in row)
        # Decimal commas between commas double the cells.
        doubled = 0 <= 2 * len(row) - width <= 2 and any(map(headings.names_sensor, row))
        close = doubled or abs(len(row) - width) <= max(1, width // 3)
        close = close and not any(map(is_number, row))
        if len(row) > 1 and close and all(row[1:]) and (telling or not spaced):
            return None if any(map(is_moment, row)) or not row[-1].strip("0123456789.") else i
    return None


def _numbered_headings(row: Row, below: Sequence[Row], headed: bool) -> bool:
    """The row is headings, though most are numbers: `label,2600,2602`, or pandas' `0,1,2`."""
    numbers = [cell for cell in row if is_number(cell)]
    cells = {cell for other in below if other != row for cell in other}
    words = [
        cell for cell in row if cell not in cells and headings.words(cell) and cell not in numbers
    ]
    if not below or any(map(is_moment, row)):
        return False
    dosed = not headed and "concentration" in map(headings.role, words)
    if dosed or any(cell.casefold() in (*headings.LABEL_WORDS, "time") for cell in words):
        return True
    # Heater voltages or times as headings go up by even steps, and readings do not.
    even = not headed and _evenly_spaced(row) and not any(map(_evenly_spaced, below))
    if even and (words or (len(numbers) > 3 and numbers[:2] not in (["0", "1"], ["1", "2"]))):
        return True
    counting = any(numbers == [str(first + i) for i in range(len(numbers))] for first in (0, 1))
    unlike = any(is_number(cell) and (len(cell) > 2 or not cell.isdigit()) for cell in cells)
    text = [cell for cell in row if cell and not is_number(cell)]
    corner = not row[0] and any(other[0] for other in below)
    return counting and not text and (corner or (len(numbers) > 2 and unlike))


def _evenly_spaced(row: Row) -> bool:
    values = [number(cell.replace(",", ".")) or 0 for cell in row if is_number(cell)]
    steps = {round(after - before, 9) for before, after in pairwise(values)}
    return len(values) > 2 and len(steps) == 1 and min(steps) > 0
