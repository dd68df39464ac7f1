"""Results as tables, for a terminal and a notebook. Users' text stays text in both."""

from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple


def printable(text: object) -> str:
    """`text` without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def count(number: int, noun: str) -> str:
    """`1 row`, `1,200 rows`, `3 classes`."""
    plural = noun + ("es" if noun.endswith(("s", "ch")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def brief(items: Sequence[str], most: int = 8) -> str:
    """The first `most` of `items`, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


class Table(NamedTuple):
    """With no header, it is its title alone."""

    title: str
    header: Sequence[object] = ()
    rows: Sequence[Sequence[Any]] = ()

    def text(self) -> str:
        """Aligned columns, the first to the left and the rest to the right. Nothing is cut off."""
        from rich.cells import cell_len

        cells = [[printable(cell) for cell in row] for row in (self.header, *self.rows) if row]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        lines = [printable(self.title)]
        for first, *rest in cells:
            line = "  " + first + " " * (widths[0] - cell_len(first))
            for cell, width in zip(rest, widths[1:], strict=True):
                line += " " * (width - cell_len(cell) + 2) + cell
            lines.append(line)
        return "\n".join(lines)

    def html(self) -> str:
        def line(tag: str, cells: Sequence[object]) -> str:
            return "".join(f"<{tag}>{escape(printable(cell))}</{tag}>" for cell in cells)

        rows = [line("th", self.header), *(line("td", row) for row in self.rows)]
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return line("p", [self.title]) + (f"<table>{body}</table>" if self.header else "")


class Shown:
    """Prints as its `table`. A dataclass needs `repr=False` for that."""

    def table(self) -> Table:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.table().text()

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return self.table().html()
