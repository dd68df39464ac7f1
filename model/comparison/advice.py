"""What a score means, in sentences. A function gives an empty one where it has nothing to say."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..dataset import Dataset
from ..scoring import Score
from ..support.display import brief
from ..support.tally import interval
from .splits import classes_within_one

if TYPE_CHECKING:
    from .evaluation import Evaluation

TRAINING_ROWS = (
    "These rows trained the model, all or in part, so the figures flatter. Give recordings that it "
    "never saw, or run `enose evaluate` on the data alone."
)
CANNOT_TELL = (
    "This model file does not record its training rows. If these are among them, the figures "
    "flatter."
)
LEARNT_SINCE = (
    "This model has changed since it was trained, and does not record which rows it learnt from. "
    "If these are among them, the figures flatter."
)
_CLEAR = 0.05  # a smaller gap is not worth a word, however sure it is
_WIDE = 0.2


def passing_of_time(data: Dataset) -> str:
    """Why the labels may say no more than when a row was recorded."""
    return one_run(data) or _same_order(data)


def _same_order(data: Dataset) -> str:
    order = np.argsort(data.groups, kind="stable")
    groups, targets = data.groups[order], data.targets(data.classes)[order]
    changes = np.r_[True, (np.diff(groups) != 0) | (np.diff(targets) != 0)]
    runs = np.unique(groups[changes], return_counts=True)[1]
    if (runs != len(data.classes)).any() or np.ptp(
        targets[changes].reshape(len(runs), -1), 0
    ).any():
        return ""
    return (
        "Every run has the classes in the same order, so nothing can tell the gas from the passing "
        "of time within a run, and the figures may flatter. Record them in another order too."
    )


def one_run(data: Dataset) -> str:
    if not (names := classes_within_one(data, data.groups)):
        return ""
    which = "Each class" if len(names) == len(data.classes) else _each(names)
    return (
        f"{which} was recorded in one run, so nothing can tell the gas from the passing of time. "
        "Long blocks of the run are held out, and the figures may flatter. Record each gas again, "
        "on another day and in another order."
    )


def one_batch(data: Dataset) -> str:
    if not (names := classes_within_one(data, data.batches)):
        return ""
    return f"{_each(names)} is in one batch only, so it is tested within it, which flatters."


def later_is_worse(folds: Score, ordered: Score) -> str:
    """Clearly: by five points, and beyond the later half's interval, in right or in wrong."""
    wrong = (ordered.nearest != ordered.truth) & ~ordered.unknown
    fewer = folds.right > max(ordered.interval[1], ordered.right + _CLEAR)
    more = folds.wrong < min(interval(wrong, ordered.groups)[0], ordered.wrong - _CLEAR)
    if not (fewer or more):
        return ""
    return (
        "Later recordings do clearly worse: trained on the earlier half of each class, the later "
        f"half is {ordered.right:.1%} right and {ordered.wrong:.1%} wrong, against "
        f"{folds.right:.1%} and {folds.wrong:.1%} in mixed folds. Expect that of new recordings."
    )


def batches_differ(batches: Mapping[str, Score]) -> str:
    if not batches:
        return ""
    worst, *_, best = sorted(batches, key=lambda name: batches[name].right)
    low, high = batches[worst], batches[best]
    if high.interval[0] - low.interval[1] < _CLEAR:
        return ""
    return (
        f"The batches differ, from {low.right:.1%} right in {worst} to {high.right:.1%} in {best}. "
        "The interval is for these batches together; a new one may fall far outside it."
    )


def lacking(score: Score) -> str:
    if not (names := score.names[len(score.classes) :]):
        return ""
    return (
        f"The model has no class for {brief(names)}. Such a row is never right: it is wrong if "
        "it gets a name, and unknown if not."
    )


def next_steps(score: "Evaluation", *, learns: bool) -> list[str]:
    """What to do about a held-out score, the most pressing first."""
    steps, named = [], score.gas_confusion[:, :-1].copy()
    np.fill_diagonal(named, 0)
    teach = "Teach it a few labelled exposures of each gas (`enose classify --learn`)"
    if score.ordered and later_is_worse(score, score.ordered):
        cure = f"{teach} in each session" if learns else "Train it again in each session"
        steps.append(
            f"The sensors or the conditions changed while this was recorded. {cure}, and record "
            "the gases in turn, over several days."
        )
    if score.wrong > _CLEAR:
        label, gas = np.unravel_index(named.argmax(), named.shape)
        steps.append(
            f"The commonest mistake is to call {score.names[label]} {score.classes[gas]} "
            f"({named.max():,} of {named.sum():,} wrong names). Record more of both, in turn, and "
            "check their labels."
        )
    if score.rejected > 2 * _CLEAR:
        cure = f"{teach} on each new day or board, or train" if learns else "Train"
        steps.append(
            f"It refuses {score.rejected:.0%} of the exposures. {cure} on recordings from more "
            "days, boards and doses."
        )
    if (width := score.interval[1] - score.interval[0]) > _WIDE:
        steps.append(
            f"The interval is {100 * width:.0f} points wide. Four times as many separate "
            "recordings would halve that."
        )
    if (refused := score.refused) is not None and refused < 0.5:
        steps.append(
            f"An untaught gas usually gets a name ({1 - refused:.0%}). Train on whatever else the "
            "sensors will meet, as classes of its own."
        )
    return steps or ["Confirm this on recordings from a later day: `enose evaluate MODEL LATER`."]


def _each(names: Sequence[str]) -> str:
    return f"Each of {brief(names)}" if len(names) > 1 else f"The class {names[0]}"
