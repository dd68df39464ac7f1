"""Deals rows into folds, so that no recording is on both sides of a split."""

import numpy as np

from .arrays import Ints


def deal_folds(groups: Ints, targets: Ints, count: int, seed: int) -> Ints:
    """Each row's fold. Each class is dealt out evenly, a group at a time."""
    _, first_rows, groups = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(first_rows)), targets[first_rows]))
    folds = np.empty(len(order), dtype=np.int64)
    folds[order] = np.arange(len(order)) % count
    return folds[groups]


def group_count(groups: Ints) -> int:
    """By sorting. `np.unique` hashes, which takes half a second where a million all differ."""
    return int(np.count_nonzero(np.diff(np.sort(groups)))) + bool(len(groups))
