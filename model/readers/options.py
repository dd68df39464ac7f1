"""What a user may say about their files, and the limits on them. Imports nothing heavy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from ..errors import InputError, require_range

if TYPE_CHECKING:
    from ..frontend.settings import FrontEnd
    from ..modelfile import Model

Kind = Literal["table", "raw", "clips"]
LabelSource = Literal["column", "file", "stem", "folder", "none"]
KINDS: tuple[Kind, ...] = get_args(Kind)
LABEL_SOURCES: tuple[LabelSource, ...] = get_args(LabelSource)

# A space stands for any run of spaces and tabs.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}

MAX_FILES = 100_000
MAX_BYTES = 1 << 30
MAX_WORKBOOK_BYTES = 1 << 28
MAX_JSON_BYTES = 1 << 28
MAX_LINES = 10_000_000
MAX_COLUMNS = 1024


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Each field overrides one guess. A column is given by its heading, or its number from 1.

    label:       the column that names the gas.
    columns:     the sensor columns; all others are ignored.
    ignore:      columns that are not sensors.
    group:       the column that tells which recording a row is from.
    labels_from: a `column`; the `file` name less its numbering; its whole `stem`; the `folder`;
                 or `none`.
    kind:        a `table` of exposures, `raw` recordings, or steady `clips`.
    rate_hz:     samples a second in raw recordings.
    full_scale:  what raw recordings would read at the converter's full scale, in their own unit.
    separator:   one character, or a key of `SEPARATORS`.
    decimal:     the decimal mark, a point or a comma.
    header:      the line that holds the headings, from 1; 0 where there is none.
    sheet:       the name of a workbook's sheet.
    within:      the seconds after its start at which an exposure is judged.
    width:       set by the reader: the files had this many columns, and no headings.
    """

    label: str | None = None
    columns: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    group: str | None = None
    labels_from: LabelSource | None = None
    kind: Kind | None = None
    rate_hz: float | None = None
    full_scale: float | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None
    sheet: str | None = None
    within: float | None = None
    width: int | None = None

    def __post_init__(self) -> None:
        for name in ("columns", "ignore"):  # From Python they may come as a list, or as one text.
            keys = given.split(",") if isinstance(given := getattr(self, name), str) else given
            object.__setattr__(self, name, tuple(str(key).strip() for key in keys or ()))
        for name, value, allowed in (
            ("the kind", self.kind, KINDS),
            ("the source of labels", self.labels_from, LABEL_SOURCES),
            ("the decimal mark", self.decimal, (".", ",")),
        ):
            if value is not None and value not in allowed:
                choices = " or ".join(map(repr, allowed))
                raise InputError(f"{name} must be {choices}, not {value!r}")
        mark = self.separator_mark
        if mark is not None and (len(mark) != 1 or mark.isalnum() or mark in '".\r\n\0'):
            raise InputError(
                f"{mark!r} cannot separate columns; give one mark, or {', '.join(SEPARATORS)}"
            )
        if self.label and self.labels_from not in (None, "column", "none"):
            raise InputError("--label and --labels-from name two sources of labels; give one")
        uses = [key for key in (self.label, self.group, *{*self.columns}, *{*self.ignore}) if key]
        for key in (key for key in uses if uses.count(key) > 1 and not self.width):
            raise InputError(f"the options give the column {key!r} two uses; name it once")
        if self.rate_hz is not None:
            require_range("the sample rate in Hz", self.rate_hz, 0.001, 100_000)
        if self.full_scale is not None:
            require_range("the full scale", self.full_scale, 1e-9, 1e12)
        if self.within is not None:
            require_range("--within", self.within, 0.001, 100_000)
        if self.header is not None:
            require_range("the header's line", self.header, 0, MAX_LINES)
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise InputError(
                    f"no text encoding is named {self.encoding!r}; try utf-8, cp1252 or gbk"
                ) from None

    def sift_advice(self, message: str, for_model: bool) -> str:
        """A refusal less its last way out, where that was tried or would cost a needed column."""
        shut = ["--ignore"] * bool(self.columns or for_model)
        shut += ["--separator"] * bool(self.separator) + ["--sheet"] * bool(self.sheet)
        kept, _, last = message.rpartition(", or give ")
        return kept if kept and last.startswith(tuple(shut)) else message

    def require_use(self, kind: Kind, forms: Sequence[str], source: str) -> None:
        """Refuse an option that does nothing for data of this kind, written in these forms."""
        text, book = (any(sign in form for form in forms) for sign in ("-separated", "Excel"))
        headed = bool(set(forms) - {"UCI"})
        needs: dict[str, tuple[bool, *tuple[str, ...]]] = {
            "raw recordings and clips": (kind != "table", "rate_hz", "full_scale"),
            "raw recordings": (kind == "raw", "within"),
            "text files": (text or "UCI" in forms, "encoding"),
            "text tables": (text, "separator"),
            "text tables and workbooks": (text or book, "decimal", "header"),
            "workbooks": (book, "sheet"),
            "files with named or numbered columns": (headed, "label", "group"),
            "files": (bool(forms), "labels_from"),
        }
        for what, (applies, *names) in needs.items():
            for name in (name for name in names if not applies and getattr(self, name) is not None):
                option = "--" + name.removesuffix("_hz").replace("_", "-")
                raise InputError(f"{option} is for {what}, which {source} is not; leave it out")
        if not forms and self.kind not in (None, kind):
            raise InputError(f"{source} is of the kind {kind}; leave out --kind")

    @property
    def separator_mark(self) -> str | None:
        """`separator` as one character."""
        return self.separator and (SEPARATORS | {r"\t": "\t"}).get(self.separator, self.separator)


GUESS = ReadOptions()


@dataclass(frozen=True)
class Expected:
    """What a trained model reads. It settles guesses that a short or unlabelled file cannot.

    columns:  the headings of its training columns; empty strings where they had none.
    classes:  its class names.
    frontend: what turns raw recordings into those columns, if it was trained on such.
    reading:  how its training files were read.
    """

    columns: tuple[str, ...]
    classes: tuple[str, ...] = ()
    frontend: FrontEnd | None = None
    reading: ReadOptions = GUESS

    @classmethod
    def of(cls, model: Model) -> Expected:
        """What `model` reads."""
        names = tuple(column.name for column in model.inputs.columns)
        return cls(names, model.classes, model.frontend, model.reading)

    @property
    def sensors(self) -> tuple[str, ...]:
        """The headings that its files have."""
        return self.frontend.sensors if self.frontend else self.columns
