"""The patterns and the whitener of labelled features, in floating point."""

import warnings
from collections.abc import Iterable

import numpy as np

from ..support.arrays import Floats, Ints
from .arithmetic import LOG_FRAC_BITS

_NEPER = 2**LOG_FRAC_BITS / np.log(2)  # a feature's change when its sample grows e-fold
SHRINKAGE, _MOST_SHRINKAGE = 0.01, 0.5
# Of each feature: in nepers, but at most a share of all features' spread; and of its own spread.
EXPECTED_DRIFT, MOST_DRIFT, OWN_DRIFT = 0.009, 0.2, 0.037
EXPECTED_DOSES, MOST_DOSES = 0.07, 0.4  # in nepers; and as a share of the features' spread
_ASSUMED_NOISE, _ASSUMED_DOSES = 0.05, 1.0  # spreads in nepers, where no rows show any
_MOST_CLUSTERED = 400  # rows of a class in which exemplars and neighbours are sought


def fit_geometry(
    classes: Iterable[Floats], exemplars: int, *, local: bool = False
) -> tuple[Floats, Floats]:
    """From the rows of each class: its mean and its exemplars' offsets in turn, and the whitener.

    The whitener gives the scatter about the means a variance of 1. A `local` one does so for the
    scatter between neighbours, which suits classes that are several clusters.
    """
    parts = [
        (
            rows.mean(axis=0),
            len(rows),
            _squares(rows - rows.mean(axis=0)),
            evenly(rows, _MOST_CLUSTERED).copy(),
        )
        for rows in classes
    ]
    means, sizes, squares, some = zip(*parts, strict=True)
    counts, scatter = np.array(sizes), np.sum(squares, axis=0)
    centred = means - np.average(means, axis=0, weights=counts)
    variances = (np.diagonal(scatter) + counts @ centred**2) / counts.sum()
    slopes = np.copysign(np.expm1(-np.abs(means) / _NEPER), means).mean(axis=0) * _NEPER
    whitener = _whitener(scatter, counts.sum() - len(counts), variances, slopes)
    if local:
        steps = np.vstack([rows - rows[_neighbours(rows @ whitener)] for rows in some])
        whitener = _whitener(_squares(steps) / 2, len(steps), variances, slopes)
    patterns = [
        [mean, *_centres(rows - mean, whitener, exemplars)]
        for mean, rows in zip(means, some, strict=True)
    ]
    return np.vstack(patterns), whitener


def evenly(rows: Floats, most: int) -> Floats:
    return rows[:: -(-len(rows) // most)]


def _squares(rows: Floats) -> Floats:
    return rows.T @ rows


def _whitener(squares: Floats, freedom: int, variances: Floats, slopes: Floats) -> Floats:
    """The scatter is widened first: the more the fewer rows there are for each feature, and by
    the drift and the doses that are to come. `slopes` is the way that a larger dose moves a row.
    """
    width, scatter = len(variances), squares / max(freedom, 1)
    shrinkage = min(SHRINKAGE * (width / max(freedom, 1)) ** 2, _MOST_SHRINKAGE)
    spread = np.sqrt(variances.mean())
    drift = min(EXPECTED_DRIFT * _NEPER, MOST_DRIFT * spread)
    guessed = 1 / (1 + freedom) ** 2
    widening = shrinkage * scatter.diagonal() + drift**2 + OWN_DRIFT**2 * variances + 1
    widening += guessed * (_ASSUMED_NOISE * _NEPER) ** 2
    # Training says nothing of a feature that never changed, so it must not count if it does.
    widening[variances < 1e-6] += (16 * _NEPER) ** 2
    dose = min(EXPECTED_DOSES, MOST_DOSES * spread / _NEPER)
    doses = (dose**2 + guessed * _ASSUMED_DOSES**2) * np.outer(slopes, slopes)
    values, axes = np.linalg.eigh(scatter + doses + np.diag(widening))
    # A rotation changes no distance. This one spreads each row evenly over its words.
    places = np.arange(width)
    rotation = np.cos(np.pi / width * np.outer(places + 0.5, places + 0.5)) * np.sqrt(2 / width)
    return np.asarray((axes / np.sqrt(values)) @ axes.T @ rotation)


def _neighbours(rows: Floats) -> Ints:
    squares = np.vecdot(rows, rows) - 2 * rows @ rows.T
    np.fill_diagonal(squares, np.inf)
    return np.asarray(squares.argmin(axis=1))


def _centres(rows: Floats, whitener: Floats, count: int) -> Floats:
    """Of `count` clusters by k-means. Where there are too few, some come twice."""
    from scipy.cluster.vq import kmeans2  # slow to import, and only training needs it

    whitened = rows @ whitener
    members = np.unique(whitened[:, 0], return_inverse=True)[1]
    if members.max() >= count:
        with warnings.catch_warnings(action="ignore"):  # of empty clusters
            _, members = kmeans2(whitened, count, iter=4, minit="++", seed=0, check_finite=False)
    centres = np.array([rows[members == each].mean(axis=0) for each in np.unique(members)])
    return centres[np.arange(count) % len(centres)]
