"""The onsets in whole recordings, and the thresholds and times with which a detector finds them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy  # loads a subpackage at its first use, which clips never come to

from ..support.arrays import Bools, Floats, Ints
from .beliefs import Run
from .peaks import find_peaks
from .playback import play_codes
from .settings import FRAC_BITS, FULL_SCALE, FrontEnd
from .shape import QUARTILE_SIGMAS, Shape, noise, thinned
from .steps import cleaned, step_levels

_NOISE_SIGMAS, _LONE_SIGMAS = 5, 7  # the least thresholds
_SHARE, _LONE_SHARE, _MOST_SHARE = 1 / 8, 1 / 4, 0.7  # of a weak response
_WEAK_PERCENTILE = 10
_WEAKEST_SHARE = 1 / 20  # an onset beside the largest, unless labels tell of it
_GAP = 2.2  # between the weakest onset and the strongest stir of the air
_RAISES = ((1, 1), (1, 2), (2, 2), (2, 4), (4, 4))  # of both kinds of threshold, tried in turn
_RECOVERY_BLOCKS = 4
_ENOUGH_ONSETS = 300


class Onsets(NamedTuple):
    """A run's quick rises: (onsets,) frames, and (onsets, sensors) sizes in codes."""

    frames: Ints
    sizes: Floats

    def take(self, chosen: Bools) -> "Onsets":
        return Onsets(self.frames[chosen], self.sizes[chosen])


def fit_detector(
    draft: FrontEnd, runs: Sequence[Run], smooth: Sequence[Ints], shape: Shape
) -> FrontEnd:
    """`draft` with the thresholds and times that find the runs' onsets, and nothing else."""
    levels = [step_levels(draft, codes) / (1 << FRAC_BITS) for codes in smooth]
    sigmas = _air_noise(draft, runs, smooth, shape)
    answers = shape.sizes.any(axis=0)
    units = np.where(answers, np.maximum(shape.units, 16 * sigmas), np.inf)
    rises = [_rises(draft, each) for each in levels]
    stirs = [_stirs(draft, each, units, _LONE_SIGMAS * sigmas) for each in rises]
    floors = [np.maximum(_LONE_SIGMAS * sigmas, _wander(each, units)) for each in rises]
    onsets: Sequence[Onsets] = _true_onsets(runs, stirs, units, floors)

    weak = _weak_responses(runs, onsets, units, _NOISE_SIGMAS * sigmas)
    # A sensor that no gas has moved may yet answer another, about as much as the rest do.
    air, known = np.maximum(draft.row("air"), 1), np.isfinite(weak)
    usual = np.median((weak / air)[known]) * air if known.any() else np.zeros_like(weak)
    stirred = np.percentile([each.max(axis=0, initial=0) for each in rises], 90, axis=0)
    weak = np.where(known, weak, np.maximum(usual, 1.25 * stirred / _LONE_SHARE))

    many = np.maximum(_NOISE_SIGMAS * sigmas, _SHARE * weak)
    # One sensor is more easily fooled than half of the array, so it is trusted with a small
    # response only where some exposure depends on it.
    alone = _needed_alone(draft, onsets, many, sigmas)
    lone = np.where(alone, weak, 2 * np.maximum(weak, usual))
    lone = np.maximum(_LONE_SIGMAS * sigmas * np.where(alone, 1, 2), _LONE_SHARE * lone)

    runs, onsets = zip(*map(_opening, runs, onsets), strict=True)
    trials = []
    for factor, lone_factor in _RAISES:
        raised = np.minimum(factor * many, np.maximum(many, _MOST_SHARE * weak))
        limit = np.where(alone, np.maximum(lone, _MOST_SHARE * weak), np.inf)
        frontend = draft.changed(
            thresholds=as_codes(raised),
            lone_thresholds=as_codes(np.minimum(lone_factor * lone, limit)),
        )
        frontend = _timed(frontend, runs, onsets)
        trials.append((_errors(frontend, runs, onsets), frontend))
        if not trials[-1][0]:
            break
    return min(trials, key=lambda trial: trial[0])[1]


def _opening(run: Run, onsets: Onsets) -> tuple[Run, Onsets]:
    """As much of a long run as it takes to try thresholds on."""
    if len(onsets.frames) <= _ENOUGH_ONSETS:
        return run, onsets
    stop = onsets.frames[_ENOUGH_ONSETS - 1 : _ENOUGH_ONSETS + 1].sum() // 2
    return replace(run, codes=run.codes[:stop]), onsets.take(onsets.frames < stop)


def _needed_alone(draft: FrontEnd, onsets: Sequence[Onsets], many: Floats, sigmas: Floats) -> Bools:
    """The sensors that show, most clearly, an onset which the quorum might miss."""
    sizes = np.vstack([each.sizes for each in onsets])
    clarity = sizes[(sizes > 3 * many).sum(axis=1) < draft.quorum] / sigmas
    return np.asarray((2 * clarity >= clarity.max(axis=1, keepdims=True)).any(axis=0))


def as_codes(values: Floats) -> tuple[int, ...]:
    return tuple(np.clip(np.rint(values), 0, FULL_SCALE).astype(int).tolist())


def _air_noise(
    draft: FrontEnd, runs: Sequence[Run], smooth: Sequence[Ints], shape: Shape
) -> Floats:
    """Each sensor's noise from step to step, near its air: in gas it can be far larger."""
    weights = shape.sizes.any(axis=0) / shape.units
    each_run = []
    for run, codes in zip(runs, smooth, strict=True):
        trace = step_levels(draft, codes) @ weights
        if len(trace):
            calm = trace <= trace.min() + np.ptp(trace) / 4
            each_run.append(
                noise(step_levels(draft, cleaned(draft, run.codes)[0])[calm] / (1 << FRAC_BITS))
            )
    # A mean of many frames has more of the response's own bends in it, and no more noise.
    measured = np.minimum(np.median(each_run, axis=0), 2 * shape.noise)
    return np.asarray(np.maximum(measured, shape.flicker))


def _rises(draft: FrontEnd, levels: Floats) -> Floats:
    """How far each step is past a baseline like the detector's."""
    block = 1 << draft.air_shift
    if not len(levels):
        return levels
    lead = np.tile(np.median(levels[: max(block // 8, 1)], axis=0), (3 * block, 1))
    means = scipy.ndimage.uniform_filter1d(np.vstack([lead, levels]), block, axis=0, mode="nearest")
    rises = levels - means[3 * block // 2 :][: len(levels)]
    if draft.two_way:
        # A move counts where it leads away from the level at which the run dwells.
        dwelling = np.median(levels, axis=0) if len(levels) > 16 * block else lead[0]
        rises = rises * np.sign(levels - dwelling)
    return np.asarray(np.minimum(rises, np.vstack([rises[1:], rises[-1:]])))


def _wander(rises: Floats, units: Floats) -> Floats:
    """How far the air's own drift and wander reach. In a run with little air this is too high."""
    if not len(rises):
        return np.zeros_like(units)
    rises = thinned(rises)
    drift = np.median(rises, axis=0)
    spread = np.percentile(np.abs(rises - drift), 25, axis=0) / QUARTILE_SIGMAS
    return np.asarray(np.minimum(np.maximum(drift, 0) + _NOISE_SIGMAS * spread, units / 12))


def _stirs(draft: FrontEnd, rises: Floats, units: Floats, least: Floats) -> Onsets:
    """Every peak of `rises` in which some sensor is above its `least`, and that nothing dwarfs."""
    block = 1 << draft.air_shift
    strength = np.pad(((rises > least) * rises / units).max(axis=1, initial=0), 1)
    peaks, prominences = find_peaks(strength, block)
    nearby = scipy.ndimage.maximum_filter1d(strength, 4 * block + 1)[peaks]
    peaks = peaks[(2 * prominences > strength[peaks]) & (nearby < 8 * strength[peaks])] - 1
    sizes = (
        scipy.ndimage.maximum_filter1d(rises, block + 1, axis=0)[peaks] if len(peaks) else rises[:0]
    )
    return Onsets(peaks * draft.step_frames, sizes)


def _true_onsets(
    runs: Sequence[Run], stirs: Sequence[Onsets], units: Floats, floors: Sequence[Floats]
) -> list[Onsets]:
    """The stirs that are exposures: those that labels tell of, or that stand apart by size.

    Stirs of the air come in all sizes from the noise up, and a gap parts them from the exposures.
    """
    strengths = [(each.sizes / units).max(axis=1) for each in stirs]
    clear = [(each.sizes > floor).any(axis=1) for each, floor in zip(stirs, floors, strict=True)]
    pooled = np.concatenate(strengths)
    if not len(pooled):
        return list(stirs)
    ladder = np.sort(np.append(pooled, np.median(np.array(floors) / units, axis=0).max() / 2))
    tops = np.array([each.max() for each in strengths if len(each)])
    typical = np.median(tops[tops >= tops.max() / 8])
    above = ladder[1:][(ladder[1:] >= _GAP * ladder[:-1]) & (ladder[1:] <= typical)]
    cut = min(above[above >= _WEAKEST_SHARE * typical], default=typical / 4)

    chosen = []
    for run, stir, strength, above_air in zip(runs, stirs, strengths, clear, strict=True):
        true = above_air & (strength >= max(cut, _WEAKEST_SHARE * strength.max(initial=0)))
        if run.label and not true.any():
            true = strength >= strength.max(initial=0) / 2
        if run.gases:
            true = _told(run, stir.frames, strength, true)
        chosen.append(stir.take(true))
    return chosen


def _told(run: Run, frames: Ints, strength: Floats, true: Bools) -> Bools:
    """The strongest stir of each stretch of gas, and in stretches that are sessions any other."""
    starts = [gas.start for gas in run.gases]
    owners = np.searchsorted(starts, frames, side="right") - 1
    reach = np.array([gas.stop + (gas.stop - gas.start) // 2 for gas in run.gases])
    owners[frames >= reach[owners]] = -1
    counts = np.bincount(owners[true & (owners >= 0)], minlength=len(starts))
    told = true & (owners >= 0) & (not run.marked and np.median(counts) > 1.5)
    strongest = np.argsort(-strength, kind="stable")
    found, firsts = np.unique(owners[strongest], return_index=True)
    told[strongest[firsts[found >= 0]]] = True
    return np.asarray(told)


def _weak_responses(
    runs: Sequence[Run], onsets: Sequence[Onsets], units: Floats, least: Floats
) -> Floats:
    """Each sensor's weak response to the gas that moves it least, of those that do; else inf."""
    by_label: dict[str, list[Floats]] = {}
    for run, (frames, sizes) in zip(runs, onsets, strict=True):
        owners = np.searchsorted([gas.start for gas in run.gases], frames, side="right") - 1
        for owner, size in zip(owners, sizes, strict=True):
            answers = (size > least) & (size / units >= (size / units).max() / 4)
            label = run.gases[owner].label if run.gases else run.label
            by_label.setdefault(label, []).append(np.where(answers, size, np.nan))
    weak = np.full(len(units), np.inf)
    for responses in by_label.values():
        for sensor, column in enumerate(np.transpose(responses)):
            if len(answered := column[~np.isnan(column)]):
                weak[sensor] = min(weak[sensor], np.percentile(answered, _WEAK_PERCENTILE))
    return weak


def _timed(frontend: FrontEnd, runs: Sequence[Run], onsets: Sequence[Onsets]) -> FrontEnd:
    """With the times that suit the events which begin at the onsets."""
    times = []
    for run, (frames, _) in zip(runs, onsets, strict=True):
        played = play_codes(frontend, run.codes)
        true, stop = np.append(frames + played.recorded.start, np.inf), played.recorded.stop
        # A marked cycle is one exposure, however often the response dies down in it.
        for parts in [played.events] if run.marked else zip(played.events, strict=True):
            if not parts:
                continue
            start, held = parts[0].start, parts[-1].held
            own, following = true[np.searchsorted(true, [start - frontend.step_frames, held + 1])]
            if run.marked or own <= parts[-1].end:
                lull = max((after.start - one.held for one, after in pairwise(parts)), default=0)
                length = min(held + 1, stop) - start
                times.append((length, following - held, lull, stop - start, run.marked))
    if not times:
        return frontend
    lengths, pauses, lulls, spans, marked = np.transpose(times)
    typical, most = np.median(lengths), FULL_SCALE * frontend.step_frames
    pause = np.percentile(pauses, 30, method="lower") - frontend.block_frames / 2
    tail = max(min(typical / 2, pause / 2), 1.25 * np.percentile(lulls, 90), 1)
    longest = min(round(max(4 * typical, 2 * np.percentile(lengths, 90), 3)), most)
    # Where the recovery is not logged, a board must not wait for it either.
    cut_short = np.mean(spans <= lengths + marked * tail) > 0.5
    within = max(int(np.percentile(spans, 20)), 2 * frontend.step_frames)
    return frontend.changed(
        tail_frames=min(round(tail), most),
        longest_frames=longest,
        within_frames=within if cut_short else None,
        recovery_blocks=min(max(longest // frontend.block_frames, _RECOVERY_BLOCKS), FULL_SCALE),
    )


def _errors(frontend: FrontEnd, runs: Sequence[Run], onsets: Sequence[Onsets]) -> int:
    """Onsets that begin no event, and events that begin at no onset."""
    errors = 0
    for run, (frames, _) in zip(runs, onsets, strict=True):
        played = play_codes(frontend, run.codes)
        starts = np.array([event.start for event in played.events]) - played.recorded.start
        ends = np.array([event.end for event in played.events]) - played.recorded.start
        first = np.searchsorted(frames, starts - frontend.block_frames)
        stop = np.searchsorted(
            frames, np.minimum(ends, starts + 3 * frontend.block_frames), "right"
        )
        # An event at the first frame is gas that was there already.
        errors += int(((first == stop) & (starts > 0)).sum())
        errors += len(frames) - len(set().union(*map(range, first, stop)))
    return errors
