"""What one line and one cell of a table hold."""

import csv
import math
import re
import unicodedata

_MISSING = frozenset(
    ("", "?", "-", "--", "na", "n/a", "nan", "-nan", "null", "inf", "-inf", "+inf", "infinity",
     "-infinity", "ovf", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?")
)  # fmt: skip
DITTO = ('"', "〃")
_NO_LABEL = frozenset(("", "?", "-", "na", "n/a", "nan", "null", "#n/a", *DITTO))
_PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[, '\u2019][0-9]{3})+(?:\.[0-9]*)?")
_CLOCK = re.compile(
    r"(?<![0-9:])\d\d?:(?:\d\d?:\d\d?(?:[.,]\d+)?|\d\d(?:[.,]\d$)?)(?!\d)", re.ASCII
)
_DATE = re.compile(r"(?<!\d)(?:\d{4}|\d\d?)([-/.])(?:\d\d?|[A-Za-z]{3})\1(?:\d{4}|\d\d?)(?!\d)")
# The case matters, since `1a` and `2f` are names.
UNIT = (
    r"[mkKMµμun]?(?:[Vv]|Ω|(?i:ohms?)|Hz)|[hk]?Pa|[mµμun]A|(?i:pp[mb]v?)|%(?:RH)?|°[CF]|m?s|"
    r"[mµμu]g/(?:m3|m³|[Ll])|raw|counts"
)
_WITH_UNIT = re.compile(rf"([-+\u2212]?[0-9.,]*[0-9](?:[eE][-+]?[0-9]+)?)\s?({UNIT})")
_SPACED_UNIT = re.compile(rf"(?<=[0-9]) (?=(?:{UNIT})(?!\S))")
_QUOTED_OR_BARE = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')


def split(line: str, separator: str) -> list[str]:
    """The cells of a line, less their quotes and outer spaces."""
    if separator == " " and '"' not in line:
        line = _SPACED_UNIT.sub("", line)
    if '"' not in line:
        cells = line.split(None if separator == " " else separator)
    elif separator == " ":
        cells = [bare or text.replace('""', '"') for text, bare in _QUOTED_OR_BARE.findall(line)]
    else:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def swap_marks(text: str) -> str:
    """Exchange points and commas in text that holds no NUL. Twice gives the text back."""
    return text.replace(",", "\0").replace(".", ",").replace("\0", ".")


def unit_of(cell: str) -> str:
    """The unit after the number in a cell; empty if there is none."""
    return match[2] if (match := _WITH_UNIT.fullmatch(cell)) else ""


def number(cell: str, decimal: str | None = ".") -> float | None:
    """The cell's value, less any unit; NaN for a missing reading, and None for text.

    With no known `decimal` mark a point is taken as one, and `1,234` is not a number.
    """
    if decimal == ",":
        cell = swap_marks(cell)
    if _PLAIN.fullmatch(cell):
        return float(cell)
    cell = (
        unicodedata.normalize("NFKC", cell.removesuffix(unit_of(cell)))
        .replace("\u2212", "-")
        .strip()
    )
    if _GROUPED.fullmatch(cell) and (decimal or "," not in cell):
        cell = re.sub(r"[, '\u2019]", "", cell)
    if _PLAIN.fullmatch(cell):
        return float(cell)
    return math.nan if cell.casefold() in _MISSING else None


def is_number(cell: str) -> bool:
    """The cell is a number under one decimal mark or the other."""
    if _PLAIN.fullmatch(cell):
        return True
    values = (number(cell, decimal) for decimal in ".,")
    return any(value is not None and not math.isnan(value) for value in values)


def is_missing(cell: str) -> bool:
    """The cell is empty, or says that there is no reading."""
    return cell.casefold() in _MISSING


def is_moment(cell: str) -> bool:
    """The cell is a date or a time of day."""
    return bool(_DATE.match(cell) or _CLOCK.search(cell))


def mostly_digits(line: str) -> bool:
    """The line looks more like readings, however damaged, than like words or a date."""
    line = _CLOCK.sub("", _DATE.sub("", line))
    return sum(map(str.isdigit, line)) > sum(map(str.isalpha, line))


def clock_seconds(cell: str) -> float:
    """The seconds since midnight in a time of day; NaN for any other cell."""
    if not (match := _CLOCK.search(cell)):
        return math.nan
    parts = match[0].replace(",", ".").split(":")
    # Excel saves a time that has fractions as minutes and seconds: `59:07.3`.
    parts += ["0"] * (len(parts) == 2 and parts[1].isdigit())
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(parts)))


def tidy(text: str) -> str:
    """Text on one line, with single spaces and composed accents."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def label(cell: str) -> str:
    """The class that a label cell names; empty for none."""
    return "" if (name := re.sub(r"^'(.+)'$", r"\1", tidy(cell))).casefold() in _NO_LABEL else name
