"""What each rule of the learner is worth, and what tuning on five arrays does for a sixth.

ENOSE_DATA=FOLDER python benchmarks/rules.py [PART...]
"""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import heading
from threadpoolctl import threadpool_limits
from trial import (
    LABELS,
    SIX,
    WITH_STRANGERS,
    Array,
    array,
    frozen,
    learning,
    scores,
    stranger_scores,
)

import enose
from enose.model.adaptive import rules
from enose.model.adaptive.arithmetic import OCTAVE, ONE, REACH, WORD_MAX, within
from enose.model.support.parallel import run_all
from enose.sim import native

NEVER = -14 * OCTAVE
WITHOUT = {
    "Favour for wide classes": {"WIDE_FAVOUR": 0},
    "Seeing angles from above": {"HEIGHT": NEVER},
    "Angle in novelty": {"CHORD_NOVELTY": 0},
    "Shift in novelty": {"SHIFT_NOVELTY": 0},
    "Fit in novelty": {"FIT_NOVELTY": 0},
    "Floor on the margin in novelty": {"LEAST_MARGIN": -REACH},
    "Following recent rows": {"LIMIT_FOLLOWS": 0},
    "Stricter limit after labels": {"VOUCH_FADE": ONE},
    "Remembering a stranger": {"ODD_EXCESS": REACH},
    "Leeway under drift": {"LEEWAY_FADE": ONE, "LEAST_DRIFT": REACH},
    "Angle in the odds": {"CHORD_ODDS": 0},
    "Short steps for far labels": {"TAUGHT_MOVE_SLOPE": 0},
    "Long runs of labels": {"LONG_RUN": 127},
    "Caution with novel rows": {"CAUTION": 0},
    "Caution with close calls": {"SAFE_CLARITY": NEVER},
    "Small steps for frequent classes": {"CROWDING": 0},
    "Faster shrinking under drift": {"DRIFT_SHRINK": 0},
    "Growth of the whitener": {"GROWTH": NEVER},
    "Moving all classes together": {"COMMON_MOVE": NEVER},
    "Refusing wild rows": {"WILD_EXCESS": REACH},
    "Muting a failed sensor": {"STUCK_REPEATS": ONE},
}
CANDIDATES, SPREAD = 12, 0.25


@contextmanager
def changed(constants: dict[str, int]) -> Iterator[None]:
    """The compiled learners hold the old constants, so they are set aside."""
    logging.disable(logging.WARNING)
    with (
        threadpool_limits(1),
        patch.dict(vars(rules), constants),
        patch.dict(native._LEARNERS, clear=True),
    ):
        yield


@cache
def _log() -> enose.Dataset:
    return enose.read(Path(os.environ["ENOSE_DATA"], "field-logs", "pollutants.csv"))


def _after_a_labelled_log() -> float:
    rows = np.random.default_rng(0).permutation(len(_log()))
    model = native.accelerated(enose.train(_log().take(rows[:1000])))
    after, scored = model.learn(_log().take(np.sort(rows[1000:4000])))[1], _log().take(rows[4000:])
    return 100 * float((after.classify(scored).gas == scored.labels).mean())


def _with_a_dead_sensor() -> float:
    """As on the chip, where no row is screened."""
    x, y = array("uci").batches[6]
    rows, dead = np.random.default_rng(0).permutation(len(y)), x * (np.arange(128) // 8 != 2)
    model = native.accelerated(enose.train(x[rows[:2000]], y[rows[:2000]]))
    verdicts, _ = model.learn(dead[rows[2000:]], anyway=True)
    return 100 * float((verdicts.gas == y[rows[2000:]]).mean())


def _wild_strangers() -> float:
    """Synthetic: the training rows, ten times as large."""
    firsts = (array(name).batches[0] for name in SIX[1:])
    return 100 * float(
        np.mean([enose.train(x, y).classify(10 * x).unknown.mean() for x, y in firsts])
    )


def _a_lasting_stranger() -> float:
    """Each gas of a UCI batch is left out in turn, and is then part of a stream with no labels."""
    (x, y), rng, refused = array("uci").batches[6], np.random.default_rng(0), []
    for gas in np.unique(y):
        trains = (y != gas) & (rng.random(len(y)) < 0.3)
        rows = rng.permutation(np.flatnonzero(~trains))[:1200]
        verdicts = learning(x[trains], y[trains], x[rows], None)
        refused.append(verdicts.unknown[y[rows] == gas].mean())
    return 100 * float(np.mean(refused))


def _frozen() -> float:
    return float(scores(frozen, Array(array("uci").batches[:2]), 0, [0])[1])


def _measures(constants: dict[str, int]) -> np.ndarray:
    with changed(constants):
        six = np.mean(
            [scores(learning, array(name), n, range(2)) for name in SIX for n in LABELS], 0
        )
        refused = np.mean([stranger_scores(learning, array(name))[3] for name in WITH_STRANGERS])
        whole = [scores(learning, array("uci"), 0, [0], order)[1] for order in ("bursts", "file")]
        others = _after_a_labelled_log(), _with_a_dead_sensor(), _wild_strangers()
        return np.array([*six[1:], refused, _a_lasting_stranger(), _frozen(), *whole, *others])


def removal() -> None:
    """A row for each rule: what the learner loses or gains without it, in points."""
    names = (
        "Right",
        "Wrong",
        "Strangers",
        "Lasting stranger",
        "Frozen",
        "UCI bursts",
        "UCI file",
        "Labelled log",
        "Dead sensor",
        "Wild rows",
    )
    heading("Without", *names)
    whole, *lacking = run_all(_measures, [({},), *((each,) for each in WITHOUT.values())], "")
    print(f"| Nothing | {' | '.join(f'{each:.1f}' for each in whole)} |")
    for name, figures in zip(WITHOUT, lacking, strict=True):
        print(f"| {name} | {' | '.join(f'{each:+.1f}' for each in figures - whole)} |")


def _by_array(constants: dict[str, int]) -> np.ndarray:
    with changed(constants):
        return np.array(
            [[scores(learning, array(name), n, range(3)) for n in LABELS] for name in SIX]
        )


def held_out() -> None:
    """A random search on five arrays, by right less twice wrong, and its choice on the sixth.

    No candidate is the default itself, but each lies about a quarter from it in every constant.
    """
    rng = np.random.default_rng(0)
    tuned = {name: value for name, value in vars(rules).items() if name.isupper()}
    del tuned["OCTAVE"]
    candidates = [
        {
            name: within(round(value * rng.lognormal(0, SPREAD)), -WORD_MAX, WORD_MAX)
            for name, value in tuned.items()
        }
        for _ in range(CANDIDATES)
    ]
    table = np.array(run_all(_by_array, [(each,) for each in candidates], ""))
    worth = (table[..., 1] - 2 * table[..., 2]).mean(axis=2)
    best = (worth.sum(axis=1, keepdims=True) - worth).argmax(axis=0)
    figures = table[best, np.arange(len(SIX))].mean(axis=0)[:, [1, 2, 0]]
    heading("Right / wrong / nearest", "No labels", "1 label", "5 labels")
    cells = (" / ".join(f"{share:.1f}" for share in shares) for shares in figures)
    print(f"| Tuned on the other five | {' | '.join(cells)} |")


if __name__ == "__main__":
    for part in (removal, held_out):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
