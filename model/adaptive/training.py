"""The first state, from labelled vectors. Its levels are those of rows that were held out."""

from typing import Any, NamedTuple

import numpy as np

from ..angle.twin import code_of_degrees
from ..classifier import Examples
from ..errors import InputError
from ..options import TrainingOptions
from ..support.arrays import Floats, Ints, saturate
from ..support.folds import deal_folds, group_count
from .arithmetic import OCTAVE, ONE, REACH, octaves, share
from .concentration import amounts, fit_line
from .fitting import evenly, fit_geometry
from .format import MOST_SPREAD, AdaptiveFormat
from .judgement import margin_of, novelty_of
from .reference import centroids_of, logarithms, sight
from .scaling import samples_of
from .state import AdaptiveState

# A mean's weight in a distance over an exemplar's, as a level: usually, and for several clusters.
MEAN_ODDS, CLUSTERED_ODDS = octaves(1.45), -REACH
FIRST_HEALTH = 0.89  # at most; more must be earned
_HEALTH_LOSS, _CEILING_LOSS = 0.4, 0.8  # for each share of held-out rows that were named wrongly
_MOST_ROWS = 3000  # of a class; more would hardly change the model
_FOLDS, _MOST_HELD_OUT = 3, 500  # rows of a class in a fold
_DOUBTED_ROWS = 12  # a class's own spread counts as much as that of all once it has so many
_COLUMN_HEADROOM = 3
_WHITENED_PEAK = 1 << 11
_LEAST_PEAK = 4  # standard deviations
_FINE = 1 << 10  # a standard deviation, while rows are held out


class _Trial(NamedTuple):
    """One way to measure distance, and how it did on held-out rows."""

    mean_odds: int
    errors: int
    distances: list[Ints]  # from the rows of each class to it
    novelty: float


def fit_state(
    format: AdaptiveFormat,
    scales: Floats,
    floors: Ints,
    examples: Examples,
    options: TrainingOptions,
) -> AdaptiveState:
    targets = examples.targets
    members = [np.flatnonzero(targets == gas) for gas in range(targets.max() + 1)]
    members = [
        rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_ROWS)).astype(int)]
        for rows in members
    ]
    classes = [logarithms(floors, samples_of(examples.read(rows), scales)) for rows in members]
    if not np.ptp(np.rint([rows.mean(axis=0) for rows in classes]), axis=0).any():
        raise InputError("every class has the same mean, so nothing tells them apart")

    def folds(groups: Ints) -> list[Ints]:
        dealt = deal_folds(groups, targets, _FOLDS, options.seed)
        return [_split(dealt[rows]) for rows in members]

    # Rows show the shape of a class, but only whole recordings how far the next one will lie.
    # The limit on novelty has room for that already, so it rests on the rows.
    trial = _best_trial(classes, folds(np.arange(len(targets))), format.exemplars)
    if group_count(examples.groups) < len(targets):
        by_recording = _trial(classes, folds(examples.groups), format.exemplars, trial.mean_odds)
        trial = by_recording._replace(novelty=trial.novelty)

    patterns, whitener = fit_geometry(classes, format.exemplars, local=trial.mean_odds < 0)
    patterns = np.rint(patterns)
    longest = np.linalg.norm(whitener, axis=1).max()
    fill = 2 ** (format.column_limit / OCTAVE) / _COLUMN_HEADROOM / longest
    peak = max(np.abs(centroids_of(patterns, len(classes), whitener)).max(), _LEAST_PEAK)
    shift = int(np.clip(np.ceil(np.log2(fill * peak / _WHITENED_PEAK)), 0, 31))
    columns = np.rint(whitener * fill)
    spreads = _spreads(trial.distances, format.features) + octaves(fill / 2**shift / _FINE)

    lines: dict[str, Any] = {}
    if format.doses:
        assert examples.concentrations is not None
        codes = (amounts(examples.concentrations[rows]) for rows in members)
        fitted = [fit_line(*each) for each in zip(classes, codes, strict=True)]
        lines = {name: [line[name] for line in fitted] for name in fitted[0]}
    error = (trial.errors + 1 / 2) / (sum(map(len, trial.distances)) + 1)
    threshold = code_of_degrees(format.angle, options.threshold_degrees or 180)
    return AdaptiveState.started(
        format,
        floors=floors,
        patterns=patterns.astype(np.int64),
        whitener=columns.astype(np.int64),
        shift=shift,
        centroids=saturate(np.rint(centroids_of(patterns, len(classes), columns / 2**shift)), 16),
        threshold=threshold >> format.threshold_shift,
        mean_odds=trial.mean_odds,
        spreads=np.rint(spreads.clip(0, MOST_SPREAD)).astype(np.int64),
        novelties=[round(trial.novelty)] * len(classes),
        shares=[ONE // len(classes)] * len(classes),
        health=share(min(FIRST_HEALTH, 1 - _HEALTH_LOSS * error)),
        ceiling=share(max(1 - _CEILING_LOSS * error, 1 / 2)),
        **lines,
    )


def _split(folds: Ints) -> Ints:
    """The folds of one class. One recording is split after all, and one row is not."""
    if np.ptp(folds):
        return folds
    return np.arange(len(folds)) * _FOLDS // len(folds) if len(folds) > 1 else np.array([-1])


def _best_trial(classes: list[Floats], folds: list[Ints], exemplars: int) -> _Trial:
    """Means hold up better under drift, so exemplars lead only if they do clearly better."""
    usual = _trial(classes, folds, exemplars, MEAN_ODDS)
    rows = sum(map(len, usual.distances))
    most_errors = min(usual.errors / 3 - 1, usual.errors - max(rows / 100, 5))
    if most_errors < 0:
        return usual
    clustered = _trial(classes, folds, exemplars, CLUSTERED_ODDS)
    return clustered if clustered.errors <= most_errors else usual


def _trial(classes: list[Floats], folds: list[Ints], exemplars: int, mean_odds: int) -> _Trial:
    """How each row looks to a model that was fitted without it."""
    alike, errors, novelties = np.zeros(len(classes), np.int64), 0, list[int]()
    distances = [np.empty(0, np.int64) for _ in classes]
    for fold in range(_FOLDS):
        kept = (rows[own != fold] for rows, own in zip(classes, folds, strict=True))
        patterns, whitener = fit_geometry(kept, exemplars, local=mean_odds < 0)
        for gas, (rows, own) in enumerate(zip(classes, folds, strict=True)):
            if not (own == fold).any():
                continue
            held = evenly(rows[own == fold], _MOST_HELD_OUT)
            seen, apart, _ = sight(patterns, whitener * _FINE, held, mean_odds, alike)
            errors += (seen.gas != gas).sum()
            novelties.extend(novelty_of(seen, margin_of(seen.lead)))
            distances[gas] = np.r_[distances[gas], apart[:, gas]]
    return _Trial(mean_odds, errors, distances, float(np.mean(novelties)) if novelties else 0)


def _spreads(distances: list[Ints], features: int) -> Floats:
    """The mean level of each class, drawn toward that of all as far as it has few rows."""
    # Identical rows would make every other one look far, so no distance counts as less than this.
    least, pooled = octaves(_FINE / 4), np.concatenate(distances)
    overall = np.maximum(pooled, least).mean() if len(pooled) else octaves(_FINE * features**0.5)
    sums = np.array([np.maximum(each, least).sum() for each in distances])
    counts = np.array([len(each) for each in distances])
    return np.asarray((sums + _DOUBTED_ROWS * overall) / (counts + _DOUBTED_ROWS))
