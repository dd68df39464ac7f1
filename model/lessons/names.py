"""A label that is nearly the name of a class is more often a slip than a new gas."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from ..angle.format import MAX_CLASSES
from ..dataset import Dataset, label_key, spelling
from ..errors import InputError
from ..support.display import printable
from ..support.progress import log
from ..verdicts import UNKNOWN

_ALIKE = 0.8  # the share of two names' letters that match; `methane` and `methanol` reach it
_SHORTEST_WORD = 4  # below that, a swap makes another formula
_MOST_SLIPPED = 2  # letters more or fewer; `CO+ethanol` is no slip for `ethanol`
_STAND_IN = re.compile(r"-?[0-9]+|test|sample|unlabell?ed")  # for a name, or for the lack of one
_LOOKALIKES = str.maketrans("01", "ol", "-_.'")


def resembles(name: str, other: str) -> bool:
    """Numbers tell names apart, as in `CO` and `CO2`, unless they stand for letters as in `C0`."""
    one, two = label_key(name), label_key(other)
    if one.translate(_LOOKALIKES) == two.translate(_LOOKALIKES) and re.search("[a-z]", one + two):
        return True
    if re.findall(r"\d+", one) != re.findall(r"\d+", two) or not re.search(r"[^\W\d]", one):
        return False
    if abs(len(one) - len(two)) > _MOST_SLIPPED:
        return False
    swapped = len(one) >= _SHORTEST_WORD and sorted(one) == sorted(two)
    return swapped or SequenceMatcher(None, one, two).ratio() > _ALIKE


def near_misses(
    labels: Iterable[str], classes: Sequence[str], new: Collection[str] = ()
) -> dict[str, str]:
    """Why each doubtful label is so. Names in `new` have consent; earlier labels count as names."""
    names = {label_key(name): name for name in classes}
    agreed = set(map(label_key, [new] if isinstance(new, str) else new))
    worded = bool(names) and not any(map(_STAND_IN.fullmatch, names))
    doubts = {}
    for label in dict.fromkeys(labels):
        if not label or (key := label_key(label)) in names:
            continue
        alike = [name for name in names.values() if key not in agreed and resembles(label, name)]
        if alike:
            doubts[label] = f"{label!r} is nearly {alike[0]!r}"
        elif worded and key not in agreed and _STAND_IN.fullmatch(key):
            doubts[label] = f"{label!r} looks like a code or a stand-in, and the classes have names"
        else:
            names[key] = label
        if len(names) > MAX_CLASSES:
            break  # no model has room, as learning will say
    return doubts


def require_clear(name: str, classes: Sequence[str], new: Collection[str] = ()) -> None:
    """Refuse a name that is nearly that of a class, unless it is in `new`."""
    if doubt := near_misses([name], classes, new).get(name):
        raise InputError(f"{doubt}; correct it, or if it is another gas give --new {name!r}")


def require_name(gas: str) -> None:
    if not spelling(gas):
        raise InputError("a gas needs a name")
    if label_key(gas) == UNKNOWN:
        raise InputError(f"the name {UNKNOWN!r} cannot teach; give the gas's own")


def with_new(classes: Sequence[str], labels: Iterable[str], source: str) -> tuple[str, ...]:
    """The classes, and after them the labels that are new, in order of arrival."""
    known = set(map(label_key, classes))
    new = [name for name in dict.fromkeys(labels) if name and label_key(name) not in known]
    if UNKNOWN in map(label_key, new):
        raise InputError(f"{source}: the label {UNKNOWN!r} cannot teach; empty it")
    return (*classes, *new)


def announce(before: Sequence[str], after: Sequence[str]) -> None:
    for name in after[len(before) :]:
        log.info("added the class %s", printable(name))


def with_gas(data: Dataset, gas: str) -> Dataset:
    """Every row labelled `gas`. Refuses data whose own labels say otherwise."""
    if others := [name for name in data.classes if label_key(name) != label_key(gas)]:
        raise InputError(
            f"{data.name} has its own label {others[0]!r}, which is not {gas!r}; leave out --gas, "
            "or give --labels-from none"
        )
    return replace(data, labels=np.full(len(data), gas, dtype=object))
