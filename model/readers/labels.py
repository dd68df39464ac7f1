"""Where labels come from: a column, the names of files or those of folders."""

import calendar
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..angle.format import MAX_CLASSES
from ..dataset import label_key, spelling
from ..errors import InputError
from .cells import is_number, tidy
from .headings import AMOUNT_UNIT
from .options import MAX_FILES, Expected, LabelSource, ReadOptions
from .sampled import CLASS_NUMBERS
from .shapes import filled_down
from .table import Table, numbered
from .trace import Trace

_ROWS_TO_JUDGE = 20_000
_COUNTED = "run|trial|rep|repeat|sample|take|test|data|log|rec|recording|clip|exp|measurement"
_PERIODS = "batch|day|week|month|session|train|training|test|testing|val|valid|validation"
_MADE_UP = "sheet|tabelle|feuil|hoja|planilha|лист|工作表|board_.*_poweronoff_.*"
_PHASE = re.compile(
    r"(?:idle|hold|purg|flush|clean|base|wait|recover|warm|sampl|expos|measur|inject|sensing|"
    r"response|adsor|desor)[a-z_]*|air|rest|(?:gas|pump|valve)?_?(?:on|off|open|closed)?|pre|post"
)
_WORD = rf"(?:{_COUNTED}|{_PERIODS})"
_NUMBERING = re.compile(
    rf"(?:[._ #-]+(?:[0-9][^\W_]*|(?=[a-f]*[0-9])[0-9a-f]{{6,}}|copy|{_WORD}[0-9]*)"
    r"|[._ -]*\([0-9]+\)|(?<=[0-9])[._ -]raw)$",
    re.IGNORECASE,
)
# The digit of `2-propanol` or `1_butanol` is part of the name, but not that of `20-4-clove`.
_CHAIN = r"[0-9][-_ ](?i:prop|but|pent|hex|hept|oct)"
_LOCANT = rf"{_CHAIN}|(?<![0-9]-)[0-9]-[^\W\d]"
_LEADING_NUMBERS = re.compile(
    rf"^(?:(?!{_LOCANT})(?:{_WORD}[_ -]?)?[0-9]+(?:T[0-9]+)?[._ -]+)+", re.IGNORECASE
)
_COUNTING = re.compile(rf"[0-9].*|{_WORD}[0-9]*", re.IGNORECASE)
_NO_GAS = re.compile(rf"(?:{_WORD}|file|{_MADE_UP})?[0-9._ -]*", re.IGNORECASE)
_MONTHS = "|".join(f"{name}|{name[:3]}" for name in calendar.month_name[1:])
_PERIOD = re.compile(
    rf"[0-9._ -]*(?:{_PERIODS}|{_MONTHS}|board|device)[0-9._ -]*|[0-9]{{4}}[0-9._ -]*",
    re.IGNORECASE,
)
_NAMED_AMOUNT = re.compile(rf"(?<![0-9,])([0-9]+(?:\.[0-9]+)?)[ _]?({AMOUNT_UNIT.pattern})", re.I)
_FORMULA = re.compile(r"[cns]o2|nh3|ch4|[hno]2|o3|cl2|sf6|c[0-9]+h[0-9]+", re.IGNORECASE)


def file_labels(paths: Sequence[Path]) -> list[str]:
    """Each file's name less its numbering: `Acetone12`, `acetone_3` and `acetone (2)` agree."""
    stems = [_text(path.stem) for path in paths]
    known = set(map(spelling, stems))
    labels = []
    for path, stem in zip(paths, stems, strict=True):
        if path.suffix == ".json" and "." in stem:  # as Edge Impulse names its samples
            labels.append("" if _NO_GAS.fullmatch(name := stem.split(".")[0]) else name)
            continue
        name = bare = _LEADING_NUMBERS.sub("", stem)
        while (shorter := _NUMBERING.sub("", name)) != name:
            name = shorter
        base = name.rstrip("0123456789")
        # `CO2` is a gas, unless it stands beside `CO1`.
        if name == bare and (not _FORMULA.fullmatch(name) or spelling(base + "1") in known):
            name = base
        labels.append("" if _NO_GAS.fullmatch(name) else name)
    return labels


def _unnumbered(name: str) -> str:
    """A name less its numbering wherever that stands: `S1_tea_20ppm_am` is `S_tea_am`."""
    if re.search(rf"^(?:{_LOCANT})|{_CHAIN}", name):
        return name
    words = (word for word in re.split(r"[._ #-]+", name) if not _COUNTING.fullmatch(word))
    return "_".join(w if _FORMULA.fullmatch(w) else w.rstrip("0123456789") for w in words)


def _grouped(names: list[str]) -> list[str]:
    """Names of which no two agree, or that are too many for classes, may hide more numbering."""
    distinct = set(names) - {""}
    if min(len(names), MAX_CLASSES + 1) <= _count(distinct) <= MAX_FILES:
        bare = {name: _unnumbered(name) for name in distinct}
        if all(bare.values()) and 1 < _count(bare.values()) <= len(distinct) // 2:
            return [bare.get(name, "") for name in names]
    return names


def _text(name: str) -> str:
    """A name from the file system, whatever the locale, as text that can be stored."""
    return tidy(os.fsencode(name).decode(errors="replace"))


def _as_known(name: str, classes: set[str]) -> str:
    """`name`, or the class that `_grouped` made of such names."""
    bare = _unnumbered(name)
    return bare if spelling(name) not in classes and spelling(bare) in classes else name


def _folder_labels(folders: Sequence[Path], known: set[str]) -> list[str]:
    """Each folder's name; or the gas's, for a folder of one take: `tea_3` or `tea/run3`."""
    names = [_text(folder.name) for folder in folders]
    bare = file_labels([Path(f"{name}.csv") for name in names])
    gases = [name or _text(folder.parent.name) for name, folder in zip(bare, folders, strict=True)]
    if known:
        pairs = zip(names, gases, strict=True)
        return [b if spelling(b) in known and spelling(a) not in known else a for a, b in pairs]
    takes = len(set(folders)) == len(folders) if all(bare) else not any(bare)
    named = not any(_NO_GAS.fullmatch(gas) or _PERIOD.fullmatch(gas) for gas in gases)
    numbers = any(map(str.isdigit, names)) and len(set(folders)) < len(folders)
    grouped = 1 < _count(gases) <= len(set(folders)) / 2
    return gases if takes and named and grouped and not numbers else names


def _count(names: Iterable[str]) -> int:
    return len({spelling(name) for name in names} - {""})


class _Paths:
    """The labels that the files would have from each source. A model takes only its classes.

    tell:  they can tell the gas.
    takes: they name several gases, in two files or more on average.
    """

    def __init__(self, paths: Sequence[Path], classes: Sequence[str]) -> None:
        self._first, self._known = paths[0], set(map(spelling, classes))
        files = file_labels(paths)
        if classes:
            files = [_as_known(name, self._known) for name in files]
        self.labels: dict[LabelSource, list[str]] = {
            "none": [""] * len(paths),
            "folder": [_text(path.absolute().parent.name) for path in paths],
            "stem": [_text(path.stem) for path in paths],
            "file": files if classes else _grouped(files),
            "column": [""] * len(paths),
        }
        folders = _folder_labels([path.absolute().parent for path in paths], self._known)
        self._folders = ["" if _PERIOD.fullmatch(name) else name for name in folders]
        if classes:
            self.labels["folder"] = folders
        named = max(_count(self.labels["file"]), _count(self._folders))
        self.tell = self.guess()[0] != "none" if classes else named > 1
        self.takes = self.tell and (bool(classes) or 2 * named <= len(paths))

    def guess(self) -> tuple[LabelSource, list[str]]:
        if self._known:
            found = {
                source: [name if spelling(name) in self._known else "" for name in names]
                for source, names in self.labels.items()
            }
            return max(found.items(), key=lambda each: sum(map(bool, each[1])))
        files, folders = self.labels["file"], self._folders
        if _count(folders) < 2:
            return ("file", files) if _count(files) > 1 else ("none", self.labels["none"])
        pairs = {(spelling(a), spelling(b)) for a, b in zip(files, folders, strict=True) if a}
        if 1 < _count(files) < len(pairs):
            raise InputError(
                f"{self._first}: the gas may be named by each file or by its folder; give "
                "--labels-from file or --labels-from folder"
            )
        return "folder", folders


def label_tables(
    tables: Sequence[Table], options: ReadOptions, expected: Expected | None
) -> tuple[LabelSource, list[Table]]:
    """Give every table labels, with one spelling for each class, and say where they are from."""
    classes = expected.classes if expected else ()
    named = list(map(_naming_path, tables))
    paths, source = _Paths(named, classes), options.labels_from
    lacking = [table.source for table in tables if table.labels is None]
    if lacking and source == "column" and expected is None:
        raise InputError(f"{lacking[0]} has no label column; name one with --label")
    if source is None and _column_decides(tables, paths, options, expected):
        source = "column"
    source, names = (source, paths.labels[source]) if source else paths.guess()
    if source == "column" and lacking and not options.labels_from:
        # A file without the column may be named as one of the classes.
        gases = {cell for table in tables if table.labels is not None for cell in table.labels}
        names = _Paths(named, [*classes, *filter(None, gases)]).guess()[1]
    spelt = {label_key(name): name for name in classes}
    labelled = []
    for table, name in zip(tables, names, strict=True):
        if source != "column" or table.labels is None:
            labels = np.full(len(table.values), spelt.setdefault(label_key(name), name), object)
        else:
            # For a model, an empty cell is a row that must not teach it.
            cells = _grouped((table.labels if expected else filled_down(table)).tolist())
            same = {x: spelt.setdefault(label_key(x), x) for x in dict.fromkeys(cells)}
            labels = np.fromiter(map(same.__getitem__, cells), object, len(cells))
        if source != "column" and table.label_column:
            table = replace(table, ignored=table.ignored | {table.label_column: "not the label"})
        labelled.append(_with_named_amount(replace(table, labels=labels)))
    return source, labelled


def _naming_path(table: Table) -> Path:
    """A sheet with a name of its own is like a file in a folder."""
    page = table.path.with_suffix("") / f"{table.page}.xlsx"
    return page if table.page and file_labels([page])[0] else table.path


def _with_named_amount(table: Table) -> Table:
    """Take the concentration from a name such as `acetone_100ppm`."""
    match = _NAMED_AMOUNT.search(_naming_path(table).stem)
    if not match or table.amounts is not None:
        return table
    amounts = np.full(len(table.values), float(match[1]))
    return replace(table, amounts=amounts, amount_unit=match[2])


def _column_decides(
    tables: Sequence[Table], paths: _Paths, options: ReadOptions, expected: Expected | None
) -> bool:
    """A label column outranks the paths, unless it holds phases, or was guessed and says little."""
    labelled = [table for table in tables if table.labels is not None]
    columns = [table.labels for table in tables if table.labels is not None]
    orders = {tuple(map(label_key, dict.fromkeys(column))) for column in columns}
    classes = set(map(label_key, expected.classes if expected else ()))
    if not (labels := {label for order in orders for label in order} - {""}):
        if expected is None and len(tables) > 1:
            _refuse_class_numbers(tables)
        return False
    if options.label or labels & classes:
        return True
    if all(table.label_hinted for table in labelled):
        return expected is None and not paths.tell and len(labels) > 1
    guessed = all(table.label_guessed for table in labelled)
    if guessed and expected and expected.reading.labels_from not in (None, "column"):
        return False
    if options.kind in (None, "raw") and _holds_phases(labelled, orders, paths, bool(classes)):
        return False
    if expected is None and paths.tell and len(labels) == 1 and len(labelled) == len(tables):
        return False
    if not paths.tell or not guessed:
        return True
    if 2 * sum(map(_is_alarm, labelled)) > len(labelled):
        return False
    if expected is None and all(map(is_number, labels)):
        if paths.takes and all(set(order) == labels for order in orders):
            return False  # a flag, such as a valve's
        raise _ambiguous(labelled[0], labelled[0].label_column)
    remarks = np.mean([np.mean(column != "") for column in columns]) <= 0.1
    return not remarks and (len(labels) > 1 or expected is not None)


def _is_alarm(table: Table) -> bool:
    """The labels are a sketch's thresholds on one sensor. A gas's label leads the readings."""
    assert table.labels is not None
    codes = numbered(table.labels[:_ROWS_TO_JUDGE])
    ranked = (codes[np.lexsort((codes, column))] for column in table.values[: len(codes)].T)
    banded = any(np.count_nonzero(np.diff(each)) == codes.max() for each in ranked)
    return banded and Trace(table.values).leaves_air


def _holds_phases(
    tables: Sequence[Table], orders: set[tuple[str, ...]], paths: _Paths, for_model: bool
) -> bool:
    """The labels, which come in these `orders`, tell what the rig does during an exposure."""
    labels = {label for order in orders for label in order} - {""}
    gases = [label for label in labels if not _PHASE.fullmatch(label)]
    if len(labels) < 2 or not (paths.tell or (for_model and not gases)):
        return False
    # In any language, takes of a gas go once through the same few phases.
    columns = (table.labels for table in tables if table.labels is not None)
    once = all((each[1:] != each[:-1]).sum() < 4 for each in columns) and (
        paths.takes or all(t.label_guessed and Trace(t.values).leaves_air for t in tables)
    )
    alike = not gases or (len(orders) == 1 and (once or len(gases) < 2))
    return alike and 2 * sum(Trace(table.values).has_event for table in tables) > len(tables)


def _refuse_class_numbers(tables: Sequence[Table]) -> None:
    """Refuse an outer column without a heading that holds one small number a file."""
    for edge, title in ((-1, "the last column"), (0, "the first column")):
        found = [np.unique(table.values[:, edge]) for table in tables if not table.names[edge]]
        codes = np.concatenate(found or [np.empty(0)])
        one_each = len(codes) == len(tables) < sum(len(table.values) for table in tables)
        if one_each and np.isin(codes, CLASS_NUMBERS).all() and np.ptp(codes):
            raise _ambiguous(tables[0], title)


def _ambiguous(table: Table, column: str) -> InputError:
    return InputError(
        f"{table.source}: {column} may hold labels or a sensor's readings; name it with --label, "
        "or give --labels-from file or --labels-from folder"
    )
