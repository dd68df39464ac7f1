"""A file as rows and columns, before anything is known of what the columns mean."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..dataset import spelling
from ..errors import InputError
from ..support.arrays import Floats, Ints, Texts
from .options import MAX_COLUMNS

HEAD_ROWS = 100
_SPREAD_ROWS = 100


class EmptyError(InputError):
    """A logger was switched off before this file held a reading."""


@dataclass(frozen=True)
class Body:
    """The chosen columns of every row.

    numbers: (rows, columns); NaN where a reading is missing.
    texts:   the cells of each text column, by its position.
    lines:   (rows,) each row's line in the file.
    skipped: the text of each line that is neither headings nor a row, by its number.
    cut:     what is wrong with each line that has too few or too many cells, by its number.
    """

    numbers: Floats
    texts: dict[int, Texts]
    lines: Ints
    skipped: dict[int, str] = field(default_factory=dict)
    cut: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Sheet:
    """Enough of a file to tell what its columns are, and the means to read them.

    names:    the headings; empty strings where there are none.
    sample:   the cells of the first `HEAD_ROWS` rows, then of some from all through the file.
    decimals: each column's decimal mark; None if nothing shows one.
    form:     how the file is written, in words.
    load:     reads the columns at the given positions: as numbers, as text, and as numbers in
              which any text is a missing value. The last follow the first in `Body.numbers`.
    unit:     what a message calls a line of this file.
    page:     its title, if it is one of several sheets of a workbook.
    """

    source: str
    names: tuple[str, ...]
    sample: list[list[str]]
    decimals: Sequence[str | None]
    form: str
    load: Callable[[Sequence[int], Sequence[int], Sequence[int]], Body]
    unit: str = "line"
    page: str = ""


def sample_rows(count: int) -> list[int]:
    """Which of `count` rows make up the sample."""
    step = max(1, count // _SPREAD_ROWS)
    return [*range(min(count, HEAD_ROWS)), *reversed(range(count - 1, HEAD_ROWS - 1, -step))]


def column_title(names: Sequence[str], column: int) -> str:
    """How a message refers to a column."""
    return names[column] or f"column {column + 1}"


def matching(key: str, names: Sequence[str]) -> list[int]:
    """The columns that an option means by this heading, or else by this number."""
    named = [i for i, name in enumerate(names) if name and spelling(name) == spelling(key)]
    return named or [i for i in range(len(names)) if key == str(i + 1)]


def find_column(key: str, names: Sequence[str], source: str, option: str) -> int:
    """The one column that an option means."""
    if len(found := matching(key, names)) != 1:
        known = ", ".join(filter(None, names[:32])) + " and so on" * (len(names) > 32)
        raise InputError(
            f"{source} has {'more than one' if found else 'no'} column {key!r}; give "
            f"{option} a number from 1 to {len(names)}" + f", or one of {known}" * any(names)
        )
    return found[0]


def require_width(width: int, source: str) -> None:
    """Refuse a table that has too many columns."""
    if width > MAX_COLUMNS:
        raise InputError(
            f"{source} has {width:,} columns, and the limit is {MAX_COLUMNS:,}; give each sensor "
            "a column, and each exposure or sample a row"
        )
