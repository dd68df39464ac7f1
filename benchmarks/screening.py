"""How many true lessons the screening holds back on the drift protocol, which is at best none.

python benchmarks/screening.py [DATA...]    # by default uci-drift
"""

import logging
import sys
from collections.abc import Iterator, Sequence

from enose.model.dataset import Dataset
from enose.model.lessons.screening import screen
from enose.model.modelfile import Model
from enose.model.protocol import Setting, follow
from enose.model.readers.sources import read
from enose.model.training import train
from enose.model.verdicts import Verdicts

SEEDS = range(3)


def held_back(model: Model, later: Sequence[Dataset]) -> str:
    """Over one and five labels a gas."""
    given, held = [], []

    def follower(batches: Iterator[Dataset]) -> Iterator[tuple[Verdicts, Sequence[str]]]:
        now = model
        for batch in batches:
            given.extend(batch.labels != "")
            held.extend(batch.labels[screen(now, batch, quiet=True) != ""] != "")
            verdicts, now = now.learn(batch)
            yield verdicts, now.classes

    for labels in (1, 5):
        for seed in SEEDS:
            follow(follower, later, Setting(labels), seed)
    unlabelled = f"{len(held) - sum(held)} of {len(given) - sum(given)} other rows"
    return f"{sum(held)} of {sum(given)} lessons, and {unlabelled}"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for name in sys.argv[1:] or ["uci-drift"]:
        first, *later = read(name).by_batch()
        print(f"{name}: {held_back(train(first), later)}")
