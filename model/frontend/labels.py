"""What a recording's labels and marker lines say about where its exposures are."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..dataset import spelling
from ..support.arrays import Texts

# Labels that mean no gas, in lower case and with nothing but letters.
AIR_LABELS = frozenset(
    {"air", "cleanair", "freshair", "normalair", "roomair", "ambientair", "zeroair", "空气"}
    | {"ambient", "background", "baseline", "none", "nogas", "nothing"}
    | {"purge", "purging", "recovery", "flush", "flushing", "cleaning", "idle"}
)


class Stretch(NamedTuple):
    """The frames from `start` up to `stop`, which have one label."""

    start: int
    stop: int
    label: str


def is_air(label: str) -> bool:
    """The label's name says that there is no gas."""
    return "".join(filter(str.isalnum, spelling(label))) in AIR_LABELS


def air_mask(classes: Sequence[str]) -> int:
    """Bit n says that class n is no gas."""
    return sum(1 << n for n, name in enumerate(classes) if is_air(name))


def stretches(labels: Texts) -> list[Stretch]:
    """Each run of equal labels."""
    edges = [0, *(np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist(), len(labels)]
    return [Stretch(start, stop, str(labels[start])) for start, stop in pairwise(edges)]


def pause_labels(logs: Sequence[Sequence[Stretch]], *, calm_opening: bool = True) -> set[str]:
    """The labels that mean no gas: by their name, or as they fill the pauses between the others.

    Where no name tells, a pause is the label that opens the logs and comes before every gas, such
    as `0`, if the readings have a `calm_opening` under it. With it goes one that comes after each
    of several gases.
    """
    named = {"", *filter(is_air, {each.label for log in logs for each in log})}
    orders = [[each.label for each in log] for log in logs if len(log) > 1]
    if not orders:
        return named
    pauses = set(named)
    opening, _ = Counter(order[0] for order in orders).most_common(1)[0]
    if not any(named.intersection(order) for order in orders):
        returns = any(order.count(opening) > 1 for order in orders) or len(orders) > 1
        others = max(Counter(x for order in orders for x in order if x != opening).values())
        if (
            not calm_opening
            or not returns
            or sum(order.count(opening) for order in orders) < others
        ):
            return named
        pauses.add(opening)
    after = [b for order in orders for a, b in pairwise(order) if a not in pauses]
    onsets = [b for order in orders for a, b in pairwise(order) if a in pauses and b not in pauses]
    if len(set(onsets)) > 1:
        followers = Counter(label for label in after if label not in onsets)
        pauses |= {label for label, times in followers.items() if times >= 0.9 * len(onsets)}
    crowded = sum(label not in pauses for label in after) > len(onsets) / 4
    return named if crowded else pauses


def gas_stretches(log: Sequence[Stretch], pauses: set[str]) -> list[Stretch]:
    """The stretches that mark exposures. A label of a whole recording marks none."""
    return [each for each in log if each.label not in pauses] if len(log) > 1 else []
