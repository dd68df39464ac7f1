"""Text files: from bytes to lines, and from lines to a `Sheet`."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from charset_normalizer import CharsetMatch, from_bytes

from ..errors import InputError
from ..support.arrays import Ints
from .cells import is_number, mostly_digits, split, swap_marks
from .layout import find_top, guess_separator
from .options import MAX_LINES, SEPARATORS, ReadOptions
from .rows import RowReader
from .sheet import HEAD_ROWS, Body, EmptyError, Sheet, require_width

CODE_PAGES = ("cp1252", "gb18030")
_ENCODINGS = ["utf_8", "utf_16", "utf_32", *CODE_PAGES]
_MOST_CHAOS = 0.25
_MAX_LINE, _OPENING = 100_000, 20_000  # characters
_BLANK = ',;|"\x1a' + "".join(filter(str.isspace, map(chr, range(0x3001))))
# What a terminal or a logger puts before each line. It is a column only if it is set off like one.
_TIME = r"^\[?(?:[-0-9/.]{8,10}[ T])?[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]+)?\]?"
_STAMPED = re.compile(rf"{_TIME}(?: -?>| - |[ \t](?:(?:\w+[:=] ?)?[-0-9.]+[,;|] ?){{2}})", re.M)
_STAMP = re.compile(rf"{_TIME}[ \t](?:-?> ?|- )?(?:(?:INFO|DEBUG)[ :-]+)?", re.M)
# A whole line as Python prints bytes, in quotes or brackets, ended by its only semicolons, or by a
# checksum.
_WRAPPED = re.compile(
    r"""^(?:b'(.*?)(?:\\[rn]?)*'?|"([^"\n]*)"|[\[{(<](.*[0-9'])[\]})>],?|([^;\n]*);+"""
    r"|(\$.*)\*[0-9A-F]{2})$",
    re.M,
)
_GLUED = re.compile(
    r"(?P<before>.{0,59}?\S.??)(?<![-+/.,0-9])(?<![0-9]:)(?P<first>-?[0-9]+(?:\.[0-9]+)?)"
    r"(?P<mark>[,;|\t]) ?[-0-9.]+(?P=mark) ?[-0-9.][^,;|\t]*(?:(?P=mark)[^,;|\t]*)*"
)
NAMED_VALUE = re.compile(
    r"""['">]?([^\W\d][\w.-]*(?: [0-9]{1,2})?(?: ?\([^()]{1,9}\))?)"""
    r"""(?i: sensor| value| reading| level)*['"]? ?[:=] *(?=[-+.0-9]|nan|inf|ovf)"""
)


def read_lines(path: Path, encoding: str | None) -> tuple[list[str], str]:
    """The lines of a text file, and the name of its encoding."""
    text, encoding = _decode(path.read_bytes(), encoding, str(path))
    return _unglued(text_lines(text, str(path))), encoding


def _unglued(lines: list[str]) -> list[str]:
    """Free the outer readings of each line from what a sketch or a terminal printed around them."""
    head = list(filter(None, lines[:HEAD_ROWS]))
    found = [m for m in map(_GLUED.fullmatch, head) if m and m["mark"] not in m["before"]]
    frames = Counter(re.sub("[0-9]+", "0", match["before"]) for match in found)
    if not frames or 2 * max(frames.values()) <= len(head):
        return lines
    frame, mark = frames.most_common(1)[0][0], found[0]["mark"]
    if frame[-1] in ";\t":  # A column, set off by another mark.
        return [line.replace(frame[-1], mark, 1) for line in lines]
    # A reading moves often and by little. The number in a label such as `tea 20` does not.
    first = np.array([float(match["first"]) for match in found])
    moves = np.abs(np.diff(first))
    reading = np.count_nonzero(moves) > len(found) / 2 > 9 and np.median(moves) < first.min() / 20
    if not reading and not frame.rstrip().endswith((":", ">", "=")):
        return lines
    before = re.escape(frame).replace("0", "[0-9]+")
    ends = {re.sub(".*[0-9]", "", match[0]) for match in found}
    after = re.escape(end) if len(ends) == 1 and mark not in (end := ends.pop()) else ""
    around = re.compile(f"^{before}|(?<=[0-9]){after}$")
    return [around.sub("", line) for line in lines]


def text_lines(text: str, source: str) -> list[str]:
    """The lines of some text, less a terminal's additions."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{source} has more than the limit of {MAX_LINES:,} lines; split it")
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text)
    text = text.replace("\ufeff", "")
    if _most_lines(_STAMPED, text):
        text = _STAMP.sub("", text)
    if _most_lines(_WRAPPED, text):
        text = _WRAPPED.sub(r"\1\2\3\4\5", text)
    return text.replace("\0", " ").split("\n")


def _most_lines(pattern: re.Pattern[str], text: str) -> bool:
    lines = list(filter(None, text[:_OPENING].split("\n")))
    return 2 * sum(bool(pattern.match(line)) for line in lines) > len(lines)


def _decode(content: bytes, encoding: str | None, source: str) -> tuple[str, str]:
    if encoding is None:
        # Left to itself, the library scores valid UTF-8 such as `CO₂` below a wrong code page.
        matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100)
        match = min(matches, key=_doubt, default=None)
        if match is None or _doubt(match)[0] > _MOST_CHAOS:
            raise InputError(
                f"{source} is not text in a known encoding; unpack it, save it as UTF-8, or name "
                "its --encoding, such as cp1251 or shift-jis"
            )
        return str(match), match.encoding.replace("_", "-")
    try:
        return content.decode(encoding), encoding
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{source}, line {line}: not {encoding}; correct --encoding") from None


def _doubt(match: CharsetMatch) -> tuple[float, float]:
    return -1 if match.encoding.startswith("utf") else match.chaos, match.multi_byte_usage


def text_sheet(lines: list[str], source: str, encoding: str, options: ReadOptions) -> Sheet:
    """Find the table in the lines of a file."""
    filled = ["0" <= line < ":" or bool(line.lstrip(_BLANK)) for line in lines]
    numbers, rows = np.flatnonzero(filled) + 1, list(compress(lines, filled))
    if not rows:
        raise EmptyError(f"{source} is empty; give a file that holds readings")
    if len(longest := max(rows, key=len)) > _MAX_LINE:
        raise InputError(
            f"{source}, line {numbers[rows.index(longest)]}: longer than the limit of "
            f"{_MAX_LINE:,} characters; give each exposure or sample a line"
        )
    # Titles may fill the first lines, so look on until rows of numbers outweigh them.
    end = next((i for i, row in enumerate(rows[:1000]) if mostly_digits(row)), 0) + HEAD_ROWS // 2
    end += options.header or 0
    if _gather_values(lines, rows[:end]):
        return text_sheet(lines, source, encoding, options)
    plotted = _strip_value_names(rows, end, numbers, source)
    separator = options.separator_mark or guess_separator(rows[:end])
    if separator != " " and _unwrap_cells(lines, separator):
        return text_sheet(lines, source, encoding, options)
    cells = partial(split, separator=separator)
    head = list(map(cells, rows[:end]))
    require_width(len(head[-1]), source)
    spaced = rows[:end] if separator == " " else []
    top = find_top(head, numbers[:end].tolist(), spaced, options.header, source)
    if plotted and not any(top.names):
        names = (*[""] * (len(top.names) - len(plotted)), *plotted)
        top = replace(top, names=names[: len(top.names)])
    mark = next((name for name, mark in SEPARATORS.items() if mark == separator), separator)
    reader = RowReader(source, rows, numbers, top, cells, partial(_read_block, separator))
    return reader.sheet(f"{encoding}, {mark}-separated", separator, options.decimal)


def _unwrap_cells(lines: list[str], separator: str) -> bool:
    """Put a record that runs over a few lines onto its first. True if there was one."""
    found = False
    for first in [i for i, line in enumerate(lines) if '"' in line and line.count('"') % 2]:
        records = csv.reader(lines[first : first + 4], delimiter=separator, strict=True)
        with suppress(csv.Error):  # A stray quote opens no cell.
            next(records)
            if (count := records.line_num) > 1:
                record = slice(first, first + count)
                lines[record], found = [" ".join(lines[record]), *[""] * (count - 1)], True
    return found


def _gather_values(lines: list[str], head: Sequence[str]) -> bool:
    """Put named values that have a line each, in turn, onto one line. True if there were such."""
    names = [found[0] for found in map(NAMED_VALUE.findall, head) if len(found) == 1]
    turn = [name for name, count in Counter(names).items() if count > 2]
    if len(turn) < 2 or 2 * len(names) < len(head):
        return False
    first, found = None, False
    for index, line in enumerate(lines):
        name = next(iter(NAMED_VALUE.findall(line)), None)
        if name == turn[0]:
            first = index
        elif name in turn and first is not None:
            lines[first], lines[index], found = f"{lines[first]}\t{line}", "", True
        elif not line.strip("-=*_ "):
            lines[index] = ""
    return found


def _strip_value_names(rows: list[str], end: int, numbers: Ints, source: str) -> list[str]:
    """Turn `MQ2:310,MQ3:95`, as Arduino's plotter reads it, into numbers; give the names."""
    head = [tuple(NAMED_VALUE.findall(row)) for row in rows[:end] if re.search("[0-9]", row)]
    names = list(max(head, key=head.count, default=()))
    if len(names) < 2 or 2 * head.count(tuple(names)) < len(head):
        return []
    for index, row in enumerate(rows):
        found = NAMED_VALUE.findall(row)
        if len(found) == len(names) and found != names:
            raise InputError(
                f"{source}, line {numbers[index]}: expected the values {', '.join(names)} in "
                "that order; correct or remove that line"
            )
        # A logger's `Ro=9.83` is a message, and no row that was cut short.
        rows[index] = NAMED_VALUE.sub("", row) if set(found) & set(names) else row
    return names


def _read_block(
    separator: str, reader: RowReader, block: slice, numeric: Sequence[int], body: Body
) -> bool:
    rows, header = reader.rows[block], reader.header or []
    joined = "\n".join(rows)
    # A quote after a space opens a cell for `split`, but not for NumPy.
    # Finding one character is many times quicker than finding two.
    spaced = '"' in joined and ' "' in joined and separator != " "
    if spaced or ("#" in joined and "\n#" in "\n" + joined):
        return False
    # Headings that are numbers would pass for readings where they are repeated.
    if any(map(is_number, header)):
        sign = max(header, key=lambda cell: (not is_number(cell), len(cell)))
        if any(sign in row and split(row, separator) == header for row in rows):
            return False
    commas = any(reader.decimals[column] == "," for column in numeric)
    swap = swap_marks if commas else str

    def unusual(column: int, cell: str) -> float:
        cell = cell.strip().removesuffix(reader.units[column])
        return float(swap_marks(cell) if commas and reader.decimals[column] != "," else cell)

    odd = [i for i in numeric if reader.units[i] or (commas and reader.decimals[i] != ",")]
    kinds = dict.fromkeys(body.texts, "O") | dict.fromkeys(numeric, "f8")
    try:
        table = np.loadtxt(
            swap(joined).split("\n") if commas else rows,
            dtype=[(str(i), kinds.get(i, "U1")) for i in range(len(reader.top.names))],
            delimiter=None if separator == " " else swap(separator),
            converters={column: partial(unusual, column) for column in odd},
            comments=None,
            quotechar='"',
            ndmin=1,
        )
    except ValueError:
        return False
    if len(table) != len(rows):
        return False
    for place, column in enumerate(numeric):
        body.numbers[block, place] = table[str(column)]
    for column, cells in body.texts.items():
        found = table[str(column)].tolist()
        shared = {cell: swap(cell).strip() for cell in set(found)}
        cells[block] = [shared[cell] for cell in found]
    return True
