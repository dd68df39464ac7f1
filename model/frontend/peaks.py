"""Peaks as `scipy.signal.find_peaks` gives them, whose import takes longer than most training."""

from collections.abc import Iterator

import numpy as np

from ..support.arrays import Floats, Ints


def find_peaks(signal: Floats, distance: int) -> tuple[Ints, Floats]:
    """The places of the peaks, the higher first to claim `distance`, and their prominences."""
    moves = np.flatnonzero(np.diff(signal))
    rising = signal[moves + 1] > signal[moves]
    turns = np.flatnonzero(rising[:-1] & ~rising[1:])
    tops = (moves[turns] + 1 + moves[turns + 1]) // 2  # the middle of a flat one
    heights, valleys = signal[tops], np.minimum.reduceat(signal, np.append(0, tops))
    left = list(_bases(heights, valleys[:-1]))
    right = list(_bases(heights[::-1], valleys[:0:-1]))[::-1]

    claimed, kept = np.zeros(len(signal), dtype=bool), np.zeros(len(tops), dtype=bool)
    for peak in np.argsort(heights)[::-1].tolist():
        if not claimed[top := tops[peak]]:
            kept[peak] = claimed[max(top - distance + 1, 0) : top + distance] = True
    return tops[kept], (heights - np.maximum(left, right))[kept]


def _bases(heights: Floats, valleys: Floats) -> Iterator[float]:
    """For each peak, the lowest of the valleys before it that come after any higher peak."""
    higher: list[tuple[float, float]] = []
    for height, base in zip(heights.tolist(), valleys.tolist(), strict=True):
        while higher and higher[-1][0] <= height:
            base = min(base, higher.pop()[1])
        higher.append((height, base))
        yield base
