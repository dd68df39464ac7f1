"""Removes and merges the classes of a state."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..support.arrays import Ints, saturate
from .arithmetic import OCTAVE
from .format import AdaptiveFormat
from .reference import centroids_of
from .state import AdaptiveState
from .training import CLUSTERED_ODDS


def regrouped(
    format: AdaptiveFormat, state: AdaptiveState, groups: Sequence[Sequence[int]]
) -> AdaptiveState:
    """Each group keeps what its first class has learnt. The others lend it exemplars."""
    firsts, fields = [group[0] for group in groups], dict[str, Any]()
    for name, field in format.fields.items():
        if field.axes[:1] == ("classes",):
            fields[name] = getattr(state, name)[firsts]
    by_class = state.patterns.reshape(state.classes, format.class_rows, format.features)
    patterns = np.vstack([_merged(by_class[list(group)], state.whitener) for group in groups])
    centroids = centroids_of(patterns, len(groups), state.whitener / 2**state.shift)
    if clusters := max(len(group) * _apart(format, state, group) for group in groups):
        if clusters > format.exemplars:
            raise InputError(
                f"a class of this model can hold {format.exemplars} unlike gases, not {clusters}; "
                "give them one label, and train again"
            )
        fields["mean_odds"] = CLUSTERED_ODDS
    if format.doses:
        labels = np.zeros(format.slots + 1, np.int64)
        for gas, group in enumerate(groups):
            labels[np.add(group, 1)] = gas + 1
        fields["dose_labels"] = labels[state.dose_labels.clip(max=format.slots)]
    fields |= {"patterns": saturate(patterns, 16), "centroids": saturate(np.rint(centroids), 16)}
    return state.changed(**fields, stranger=0 * state.stranger, stale=0)


def _apart(format: AdaptiveFormat, state: AdaptiveState, group: Sequence[int]) -> bool:
    """The classes are clusters of their own, for which one mean cannot stand."""
    means = state.centroids[:: format.class_rows][list(group)].astype(float)
    gap = np.linalg.norm(means - means[0], axis=1).max()
    return bool(gap > 2 * 2 ** (state.spreads[group[0]] / OCTAVE))


def _merged(classes: Ints, whitener: Ints) -> Ints:
    """The first's mean; and as exemplars that mean and the other patterns, farthest first."""
    if len(classes) == 1:
        return np.asarray(classes[0])
    offsets = classes * (np.arange(classes.shape[1]) > 0)[:, None]
    rows = np.vstack(offsets + classes[:, :1] - classes[0, 0])
    whitened, chosen, gaps = rows @ whitener.astype(float), [0], np.full(len(rows), np.inf)
    while len(chosen) < classes.shape[1] - 1:
        gaps = np.minimum(gaps, np.linalg.norm(whitened - whitened[chosen[-1]], axis=1))
        chosen.append(int(gaps.argmax()))
    return np.vstack([classes[0, 0], rows[chosen]])
