"""Scores each width of the adaptive classifier's whitener, frozen and while it learns."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...adaptive.arithmetic import WORD_MAX
from ...adaptive.format import SAMPLE_WIDTH, AdaptiveFormat
from ...adaptive.stored import AdaptiveModel
from ...dataset import Dataset
from ...modelfile import Model
from ...options import TrainingOptions
from ...protocol import Learning, Setting, follow, leaves_rows_to_score
from ...scoring import sample_rows
from ...support.arrays import Bools
from ...support.parallel import run_all
from ...support.tally import Tally, tally
from ...training import train
from ...verdicts import Engine, Verdicts
from ..periods import in_periods
from ..splits import held_out_splits
from .points import Limits, Point, Sweep, loss_of, losses

Faster = Callable[[Model], Model]

WIDTHS = (6, 8, 10, 12, 14, 16)
MOST_ROWS = 2000  # that are cross-validated, since every width fits its own whiteners
PROTOCOL = Setting(labels=1, order="shuffled")


def sweep_whitener(data: Dataset, options: TrainingOptions, faster: Faster | None = None) -> Sweep:
    """Cross-validate labelled rows, and run the drift protocol if they span several periods.

    Floating point starts from the widest whitener. A width in `options` is the only one tried.
    `faster` gives a model that learns the same in less time.
    """
    widths = [options.words["whitener"]] if "whitener" in options.words else list(WIDTHS)
    runs: list[tuple[int, Engine]] = [(AdaptiveFormat.whitener_width, "float")]
    runs += [(width, "fixed") for width in widths]
    chosen = [replace(options, words={**options.words, "whitener": width}) for width, _ in runs]
    sample = sample_rows(data, MOST_ROWS, options.seed)
    tests, batches = held_out_splits(sample, options.seed), in_periods(data).by_batch()
    jobs = [
        (sample, tests, batches, each, engine, faster)
        for each, (_, engine) in zip(chosen, runs, strict=True)
    ]
    (real, _, real_learning), *results = run_all(_run, jobs, "sweeping the whitener")

    tested = np.concatenate([np.flatnonzero(test) for test in tests])
    truth, groups = sample.targets(sample.classes)[tested], sample.groups[tested]
    floating, points = tally(truth, real.nearest, real.unknown, groups), []
    for each, (got, saturated, learning) in zip(chosen[1:], results, strict=True):
        counted = tally(truth, got.nearest, got.unknown, groups)
        changed, errors = float((got.unknown != real.unknown).mean()), got.degrees - real.degrees
        lost = losses(floating, counted)
        if real_learning and learning:
            lost += losses(real_learning, learning)
        point = Point(
            words=each.words,
            tally=counted,
            agreement=float((got.nearest == real.nearest).mean()),
            unknown_agreement=1 - changed,
            mean_error_degrees=float(np.abs(errors).mean()),
            worst_error_degrees=float(np.abs(errors).max()),
            saturated=saturated,
            loss=loss_of(*lost, changed),
            learning=learning,
        )
        points.append(point)
    return Sweep(len(tests), floating, points, real_learning)


def narrowest_within(sweep: Sweep, limits: Limits) -> Point | None:
    """Every wider whitener must be within `limits` too, so that luck cannot choose."""
    found = None
    for point in reversed(sweep.points):
        if not limits.admit(point):
            break
        found = point
    return found


def _run(
    data: Dataset,
    tests: Sequence[Bools],
    batches: Sequence[Dataset],
    options: TrainingOptions,
    engine: Engine,
    faster: Faster | None,
) -> tuple[Verdicts, dict[str, int], Tally | None]:
    """Held-out verdicts fold after fold, the words that saturated, and the protocol's score."""
    parts, saturated = [], {"samples": 0, "state": 0}
    for test in tests:
        model, rows = train(data.take(~test), "adaptive", options), data.take(test)
        assert isinstance(model.classifier, AdaptiveModel)
        parts.append(model.classify(rows, engine))
        state = model.classifier.state
        saturated["samples"] += int((abs(model.encode(rows)) >= 2 ** (SAMPLE_WIDTH - 1) - 1).sum())
        for words in (state.whitener, state.centroids):
            saturated["state"] += int((abs(words) >= WORD_MAX).sum())
    first, *later = batches
    drift = None
    if leaves_rows_to_score(later, PROTOCOL):
        model = train(first, "adaptive", options)
        learner = Learning(faster(model) if faster else model, engine)
        drift = follow(learner, later, PROTOCOL, options.seed).tally
    return Verdicts.joined(parts), saturated, drift
