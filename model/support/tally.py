"""Right, wrong and unknown, with an interval that counts recordings and not rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Bools, Ints

_NORMAL = 1.959964  # 97.5% of a normal distribution lies below this
_BAD_LUCK = 0.1  # the chance, at most, of having missed every recording that fails whole


@dataclass(frozen=True)
class Tally:
    """Shares of the scored rows. The first three are of the column `gas`, and add up to 1.

    right, wrong: a gas was named, rightly or wrongly.
    nearest:      the nearest class is right, whether or not it was named.
    interval:     the 95% interval of `right`.
    """

    right: float
    wrong: float
    unknown: float
    nearest: float
    interval: tuple[float, float]
    rows: int
    recordings: int

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"{self.right:.1%} right (95% interval {100 * low:.1f} to {100 * high:.1f}), "
            f"{self.wrong:.1%} wrong, {self.unknown:.1%} unknown; nearest {self.nearest:.1%}"
        )

    @property
    def counts(self) -> dict[str, int]:
        return {
            name: round(getattr(self, name) * self.rows) for name in ("right", "wrong", "unknown")
        }

    def figures(self) -> dict[str, Any]:
        """Plain values that JSON can hold. `accuracy` is `nearest`, and `rejected` is `unknown`."""
        return {
            "right": self.right,
            "wrong": self.wrong,
            "rejected": self.unknown,
            "interval": list(self.interval),
            "accuracy": self.nearest,
            "counts": self.counts,
            "rows": self.rows,
            "recordings": self.recordings,
        }


def tally(truth: Ints, nearest: Ints, unknown: Bools, groups: Ints) -> Tally:
    """Of one row or more. `truth` is negative for a gas that has no class: any name is wrong."""
    hits = nearest == truth
    right = hits & ~unknown
    return Tally(
        right=float(right.mean()),
        wrong=float((~hits & ~unknown).mean()),
        unknown=float(unknown.mean()),
        nearest=float(hits.mean()),
        interval=interval(right, groups),
        rows=len(hits),
        recordings=int(np.count_nonzero(np.bincount(groups))),
    )


def keeps(tally: Tally, whole: Tally, loss: float) -> bool:
    """Whether it is at most `loss` worse than `whole`, in each of right, wrong and nearest.

    The loss is rounded up to whole rows, since among few rows one verdict is chance.
    """
    losses = whole.right - tally.right, tally.wrong - whole.wrong, whole.nearest - tally.nearest
    return bool(max(losses) * whole.rows < np.ceil(loss * whole.rows) + 0.5)


def interval(hits: Bools, groups: Ints) -> tuple[float, float]:
    """Wilson's 95% interval of the share of `hits`, for as many rows as the groups are worth.

    A group whose rows all go the same way is worth one row. Rows that go their own ways are worth
    more, but that is only known from the groups' scatter, so Student's t then widens the interval.
    No scatter shows the groups that fail whole but have not come up, so the lower end leaves room
    for as many of those as could have been missed.
    """
    sizes = np.bincount(groups)
    sizes, scored = sizes[sizes > 0], np.bincount(groups, hits)[sizes > 0]
    share, squares = hits.mean(), np.square(sizes, dtype=float)
    worth, z = len(hits) ** 2 / squares.sum(), _NORMAL
    floor = share * _BAD_LUCK ** (1 / worth)
    # Where few groups differ from the rest, their scatter says little.
    differing = min(np.count_nonzero(scored), np.count_nonzero(sizes - scored))
    doubt = squares.mean() / (1 + (differing / 2) ** 3)
    scatter = np.square(scored - share * sizes).sum()
    together = (scatter + doubt) / (share * (1 - share) * squares.sum() + doubt)
    if together < 0.999 and len(sizes) > 1:
        from scipy.special import stdtrit

        widening = 1 + (stdtrit(max(worth - 1, 1), 0.975) / z - 1) * (1 - together)
        worth = np.clip((worth - 1 + together) / together / widening**2, worth, len(hits))
    middle = share + z * z / (2 * worth)
    half = z * np.sqrt(share * (1 - share) / worth + (z / (2 * worth)) ** 2)
    low, high = np.clip((middle + np.array([-half, half])) / (1 + z * z / worth), 0, 1)
    return float(min(low, floor)), float(max(high, share))
