"""What `enose evaluate` finds: a held-out score, and the tests that show whether it flatters."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..dataset import Dataset
from ..errors import InputError
from ..modelfile import Model
from ..options import TrainingOptions
from ..scoring import Score, Split, score_of, score_split, score_tests, split_by
from ..support.arrays import Bools
from ..support.display import Table, printable
from ..support.outputs import MODEL
from ..support.progress import log, track
from ..support.sketch import recognise
from ..training import labelled_rows, train, without_unlabelled
from . import advice
from .periods import in_periods, short_names
from .splits import classes_within_one, held_out_batches, held_out_folds, later_half

if TYPE_CHECKING:
    from .peers import PeerComparison

# `nothing`: the scored rows trained the model, or some of them did.
HeldOut = Literal["batches", "recordings", "blocks", "test", "nothing"]


@dataclass(frozen=True, repr=False, kw_only=True)
class Evaluation(Score):
    """A score, and what bears on it.

    sources:   the name of each batch.
    cautions:  what a reader must know before the figures.
    ordered:   the later half of each class, scored by a model of the earlier half.
    strangers: by gas, the share of its rows that a model without that gas calls unknown.
    """

    method: str
    held_out: HeldOut
    synthetic: bool
    sources: tuple[str, ...]
    cautions: tuple[str, ...] = ()
    ordered: Score | None = None
    strangers: dict[str, float] = field(default_factory=dict)
    comparison: "PeerComparison | None" = None

    @property
    def by_batch(self) -> dict[str, Score]:
        """Empty where there is one batch."""
        batches = np.unique(self.batches)
        if len(batches) < 2:
            return {}
        return {self.sources[batch]: self.take(self.batches == batch) for batch in batches}

    @property
    def refused(self) -> float | None:
        """The mean of `strangers`."""
        return float(np.mean(list(self.strangers.values()))) if self.strangers else None

    @property
    def what(self) -> str:
        """The scored rows, in words."""
        rows, recordings = self.tally.rows, self.tally.recordings
        of = f" in {recordings:,} recording{'s' * (recordings > 1)}" * (recordings < rows)
        how = {
            "batches": f"with whole batches held out, in {self.folds} folds",
            "recordings": f"with whole recordings held out, in {self.folds} folds",
            "blocks": f"with long blocks of a recording held out, in {self.folds} folds",
            "test": "apart from the training data",
            "nothing": "with training rows among them",
        }
        return f"{rows:,} {'synthetic ' * self.synthetic}exposures{of}, {how[self.held_out]}"

    def lines(self) -> list[str]:
        """The figures in sentences, without the cautions."""
        lines = [f"{self.method}: {self.tally}", f"Scored: {self.what}."]
        if self.ordered:
            lines.append(f"The later half, by a model of the earlier: {self.ordered.tally}")
        if self.refused is not None:
            lines.append(f"A gas that was never taught is called unknown in {self.refused:.1%}.")
        if (error := self.concentration_error) is not None:
            lines.append(f"Concentration: a median error of {error:.1%} where the name is right.")
        return lines

    def __repr__(self) -> str:
        lines = map(printable, (*self.cautions, *self.lines()))
        return "\n".join([*lines, "", self.confusion_table().text()])

    __str__ = __repr__

    def _repr_html_(self) -> str:
        tables = [*map(Table, (*self.cautions, *self.lines())), self.confusion_table()]
        return "".join(table.html() for table in tables)

    def figures(self) -> dict[str, Any]:
        strangers = {"refused": self.refused, "by_class": self.strangers}
        batches = [
            {"name": name, "concentration_error": score.concentration_error} | score.tally.figures()
            for name, score in self.by_batch.items()
        ]
        return {
            "cautions": list(self.cautions),
            "method": self.method,
            "held_out": self.held_out,
            **super().figures(),
            "synthetic": self.synthetic,
            "batches": batches,
            "ordered": self.ordered and self.ordered.figures(),
            "strangers": strangers if self.strangers else None,
            "comparison": self.comparison and self.comparison.figures(),
        }


def evaluate(
    data: Dataset,
    method: str,
    options: TrainingOptions | None = None,
    *,
    strangers: bool = True,
    peers: bool = False,
) -> Evaluation:
    """Hold out whole batches if several share their gases; else folds, and the later half."""
    data, options = in_periods(labelled_rows(data)), options or TrainingOptions()
    fit = partial(train, method=method, options=options)
    batches = held_out_batches(data, options.seed)
    tests = batches or held_out_folds(data, options.seed)
    score, halves = score_tests(fit, data, tests), None
    if not batches:
        (halves,) = split_by(data, [later_half(data)])
    ordered = halves and _unless_too_few("the later half", partial(score_split, fit, halves))
    one_run = classes_within_one(data, data.groups)
    result = Evaluation(
        **vars(score),
        method=method,
        held_out="batches" if batches else "blocks" if one_run else "recordings",
        synthetic=data.synthetic,
        sources=short_names(data.sources),
        ordered=ordered,
        strangers=_strangers(fit, (data, data)) if strangers else {},
    )
    cautions = [advice.passing_of_time(data)]
    cautions += [advice.later_is_worse(score, ordered)] if ordered else []
    cautions += [advice.one_batch(data) if batches else "", advice.batches_differ(result.by_batch)]
    if peers:
        from .peers import compare_with_peers

        splits, halves = split_by(data, tests), halves if ordered else None
        result = replace(result, comparison=compare_with_peers(splits, method, options, halves))
    return replace(result, cautions=tuple(filter(None, cautions)))


def evaluate_on(
    data: Dataset,
    read_test: Callable[[Model], Dataset],
    method: str,
    options: TrainingOptions,
    *,
    peers: bool = False,
) -> Evaluation:
    """Train on `data`, and score the rows that `read_test` reads for that model."""
    data, fit = labelled_rows(data), partial(train, method=method, options=options)
    model = fit(data)
    test, held_out, cautions = _rows_to_score(model, read_test(model))
    result = _of_saved(model, test, held_out, cautions)
    result = replace(result, strangers=_strangers(fit, (data, test)) | result.strangers)
    if not peers:
        return result
    from .peers import compare_with_peers

    return replace(result, comparison=compare_with_peers([(data, test)], method, options))


def evaluate_model(model: Model, data: Dataset) -> Evaluation:
    """Score a model as it is. Batches that trained it are left out, if others remain."""
    return _of_saved(model, *_rows_to_score(model, data))


def is_model_file(given: object) -> bool:
    """Whether an argument that may be a model or data is the path of a model."""
    return isinstance(given, str | os.PathLike) and Path(given).is_file() and MODEL.is_in(given)


def refuse_training(method: str | None, options: TrainingOptions, within: float | None) -> None:
    """A saved model is scored as it is."""
    given = options.given | {name for name, on in (("method", method), ("within", within)) if on}
    if given:
        raise InputError(
            f"`{min(given)}` is for training, and a saved model is scored as it is; leave it out"
        )


def unseen_rows(model: Model, data: Dataset) -> Bools | None:
    """The rows of the batches that did not train `model`; None if its file cannot tell."""
    if not model.seen:
        return None
    inside, outside = recognise(model.seen, model.inputs.select(data))
    if not inside.any():
        return np.ones(len(data), dtype=np.bool_)
    batches = in_periods(data).batches
    return np.isin(batches, np.setdiff1d(batches[outside], batches[inside]))


def _rows_to_score(model: Model, data: Dataset) -> tuple[Dataset, HeldOut, list[str]]:
    data.require_rows()
    if not data.classes:
        raise InputError(
            f"{data.name} has no labels, so nothing can be scored; give recordings of gas with a "
            "label column, or one file or folder for each gas"
        )
    data = in_periods(without_unlabelled(data))
    unseen = unseen_rows(model, data)
    if unseen is None:
        return data, "test", [advice.CANNOT_TELL]
    if not unseen.any():
        return data, "nothing", [advice.TRAINING_ROWS]
    trained = np.unique(data.batches[recognise(model.seen, model.inputs.select(data))[0]])
    reasons = {
        "it trained the model": trained,
        "it is too small to tell whether it did": np.setdiff1d(data.batches[~unseen], trained),
    }
    names = np.array(short_names(data.sources))
    left_out = [
        f"Left out, since {why}: {', '.join(names[batches])}."
        for why, batches in reasons.items()
        if len(batches)
    ]
    return data.take(unseen), "test", [advice.LEARNT_SINCE] * model.holds_learning + left_out


def _of_saved(
    model: Model, data: Dataset, held_out: HeldOut, cautions: Sequence[str]
) -> Evaluation:
    try:
        model.classifier.amounts(data)
    except InputError as other_unit:
        cautions = [*cautions, f"The concentration is not scored: {other_unit}."]
        data = replace(data, concentrations=None)
    score = score_of(model.classify(data), data)
    lacking = range(len(score.classes), len(score.names))
    result = Evaluation(
        **vars(score),
        method=model.classifier.method,
        held_out=held_out,
        synthetic=data.synthetic,
        sources=short_names(data.sources),
        strangers={score.names[n]: float(score.unknown[score.truth == n].mean()) for n in lacking},
    )
    more = advice.lacking(score), advice.batches_differ(result.by_batch)
    return replace(result, cautions=(*cautions, *filter(None, more)))


def _strangers(fit: Callable[[Dataset], Model], split: Split) -> dict[str, float]:
    """Leave each gas out of training in turn. At least two must remain."""
    past, future = split
    names = past.classes if len(past.classes) > 2 else ()
    refused = {}
    for name in track(names, "leaving out each gas", len(names)):
        if (rows := future.targets([name]) == 0).any():
            others = past.take(past.labels != name), future.take(rows)
            if score := _unless_too_few(f"{name} as a stranger", partial(score_split, fit, others)):
                refused[name] = score.rejected
    return refused


def _unless_too_few(what: str, part: Callable[[], Score]) -> Score | None:
    try:
        return part()
    except InputError as fault:
        log.warning("%s is not scored: %s", what, fault)
        return None
