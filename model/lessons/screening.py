"""Holds back lessons that would spoil a model.

Each row is judged by the model as it was before the run, and by no later row.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ..dataset import Dataset
from ..errors import InputError
from ..support.arrays import Bools, Texts
from ..support.display import printable
from ..support.progress import log
from ..verdicts import Engine, Verdicts
from .faults import faults
from .names import near_misses

if TYPE_CHECKING:
    from ..modelfile import Model

M = TypeVar("M", bound="Model")
_MOST_REPORTS = 8


def screen(
    model: Model,
    data: Dataset,
    new: Collection[str] = (),
    anyway: bool = False,
    *,
    must_teach: bool = False,
    quiet: bool = False,
) -> Texts:
    """Why each row is held back; empty for one that may be learnt. A warning tells of them.

    new:        names that are meant as new classes, however like an old one.
    anyway:     the readings are trusted, and only names are checked.
    must_teach: refuse data of whose labelled rows none is left.
    """
    reasons = np.full(len(data), "", dtype=object)
    if not model.classifier.learns or not len(data):
        return reasons
    if not anyway:
        reasons = faults(model, data)
    misses = near_misses(data.labels[reasons == ""], model.classes, new)
    for label, doubt in misses.items():
        reasons[data.labels == label] = doubt
    if not quiet:
        _report(data, reasons, {doubt: label for label, doubt in misses.items()})
    labelled = data.labels != ""
    if must_teach and labelled.any() and (reasons[labelled] != "").all():
        raise InputError(f"every lesson of {data.name} is held back, so nothing was taught")
    return reasons


def learn_around(model: M, data: Dataset, held: Bools, engine: Engine) -> tuple[Verdicts, M]:
    """A verdict for every row, though those `held` teach nothing.

    They are taken without their labels, and what that does to the model is dropped.
    """
    if not held.any():
        return model.learn_all(data, engine)
    edges, parts = [0, *(np.flatnonzero(np.diff(held)) + 1), len(data)], []
    for start, stop in pairwise(edges):
        rows = data.take(slice(start, stop))
        if held[start]:
            unlabelled = replace(rows, labels=np.full(len(rows), "", dtype=object))
            verdicts = model.learn_all(unlabelled, engine)[0]
        else:
            verdicts, model = model.learn_all(rows, engine)
        parts.append(verdicts)
    return Verdicts.joined(parts), model


def learn_elsewhere(
    model: M, data: Dataset, held: Bools, learn: Callable[[Dataset], tuple[Verdicts, M]]
) -> tuple[Verdicts, M]:
    """`learn_around` for an engine that is slow to start, which takes the good rows in one run.

    The verdicts on the others are the integer model's.
    """
    if held.all():
        return learn_around(model, data, held, "fixed")
    verdicts, after = learn(data.take(~held))
    if held.any():
        order = np.where(held, np.arange(len(data)), len(data) + np.cumsum(~held) - 1)
        verdicts = Verdicts.joined([learn_around(model, data, held, "fixed")[0], verdicts], order)
    return verdicts, model.succeeded_by(after)


def _report(data: Dataset, reasons: Texts, new_names: dict[str, str]) -> None:
    counts = Counter(reasons[reasons != ""].tolist())
    for reason, count in counts.most_common(_MOST_REPORTS):
        row = int(np.argmax(reasons == reason))
        place = f"{data.name}, row {row + 1}"
        if data.files is not None and data.lines is not None:
            place = f"{data.files[row]}, line {data.lines[row]}"
        more = f" and {count - 1} more" if count > 1 else ""
        consent = f"--new {new_names[reason]!r}" if reason in new_names else "--anyway"
        text = f"held back {place}{more}: {reason}; if that is meant, give {consent}"
        log.warning("%s", printable(text))
    if len(counts) > _MOST_REPORTS:
        log.warning("in all, %d of %d rows are held back", counts.total(), len(data))
