"""The figures in docs/develop/adaptive.md for one day's data, endurance and speed.

ENOSE_DATA=FOLDER python benchmarks/adaptive.py [PART...]    # FOLDER holds uci-drift/
"""

import logging
import sys

import numpy as np
from common import heading, seconds
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from threadpoolctl import threadpool_limits
from trial import LABELS, array, learning, scores, stream_of

import enose
from enose.model.comparison.gain_drift import drifted
from enose.model.scoring import held_out_folds
from enose.sim.native import accelerated


def nearest(model: enose.Model, data: enose.Dataset) -> float:
    return float((model.classify(data).nearest == data.targets(model.classes)).mean())


def within() -> None:
    rng, shares = np.random.default_rng(0), []
    for batch in enose.read("uci-drift").by_batch():
        hits = np.zeros(2)
        for test in held_out_folds(batch):
            model, rows = enose.train(batch.take(~test)), batch.take(test)
            aged = drifted(rows, rng.uniform(0, 0.3, 16))
            hits += len(rows) * np.array([nearest(model, rows), nearest(model, aged)])
        shares.append(hits / len(batch))
    fresh, aged = 100 * np.mean(shares, axis=0)
    print(f"\nNearest in ten folds, mean of ten batches: {fresh:.2f}%; with gain drift {aged:.2f}%")


def engines() -> None:
    def exact(*given):
        return learning(*given, engine="float")

    heading("uci-sparse, right", "Integer", "Floating point")
    for labels in LABELS:
        fixed, real = (scores(each, array("uci-sparse"), labels)[1] for each in (learning, exact))
        print(f"| {labels} labels | {fixed:.1f} | {real:.1f} |")


def million() -> None:
    """Rows without labels, drawn from the 16 steady responses of batch 7."""
    (values, gases), rng = array("uci").batches[6], np.random.default_rng(0)
    values, trains = values[:, ::8], rng.random(len(gases)) < 0.2
    model = accelerated(enose.train(values[trains], gases[trains]))
    heading("Events", "Right %", "Wrong %", "Longest row of the whitener", "Saturated words")
    for events in range(0, 1_000_001, 250_000):
        if events:
            model = model.learn(values[rng.integers(len(gases), size=250_000)], anyway=True)[1]
        state, verdicts = model.classifier.state, model.classify(values[~trains])
        right = (verdicts.gas == gases[~trains]).mean()
        wrong = 1 - right - verdicts.unknown.mean()
        longest = np.linalg.norm(state.whitener, axis=1).max()
        full = sum((np.abs(words) >= 32767).sum() for words in (state.whitener, state.centroids))
        print(f"| {events} | {100 * right:.1f} | {100 * wrong:.1f} | {longest:.0f} | {full} |")


def speed() -> None:
    x, y, rows, labels, _, _ = stream_of(array("uci"), 1, 0, None, "shuffled")
    model, peer = enose.train(x, y), LinearDiscriminantAnalysis()
    step = seconds(lambda: model.learn(rows[:2000], labels=labels[:2000]), runs=3) / 2000
    refit = seconds(lambda: peer.fit(x, y), runs=20)
    print(
        f"\nA learning step in NumPy: {1e6 * step:.0f} us; an LDA refit: {refit / step:.0f} times"
    )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with threadpool_limits(1):
        for part in (within, engines, million, speed):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
