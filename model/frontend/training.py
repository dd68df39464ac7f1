"""The front end's settings from recordings."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..dataset import Recording
from ..errors import InputError
from ..support.arrays import Ints
from ..support.display import brief
from ..support.progress import log
from .beliefs import Run, split_runs
from .labels import is_air
from .onsets import as_codes, fit_detector
from .playback import play_codes, sound_codes, sound_frames
from .settings import (
    ASSUMED_RATE_HZ,
    FRAC_BITS,
    FULL_SCALE,
    MAX_SENSORS,
    FrontEnd,
    board_codes,
    to_codes,
)
from .shape import Shape, response_shape, thinned
from .steps import medians, repeats
from .units import fit_units, frames_of

WARMUP_SECONDS = 300  # a recording cannot tell: it begins with warm sensors
WINDOW_SECONDS = 1
_LEAST_STUCK_FRAMES = 32
_CLIP_FRAMES = 50_000
_ENDING_FRAMES = 16
_RARE_SPIKES = 1e-3  # a frame
_AMPLE_SIGMAS = 100  # a response that stands so far above the noise needs no averaging


class NoExposureError(InputError):
    """The recordings, or all those of one gas, show no response that stands out from the noise.

    `frontend` holds the settings that suit the other gases, if there are any.
    """

    def __init__(self, message: str, frontend: FrontEnd | None = None) -> None:
        super().__init__(message)
        self.frontend = frontend


def fit_frontend(
    recordings: Sequence[Recording],
    full_scale: float | None = None,
    *,
    within: float | None = None,
    continuous: bool = False,
) -> FrontEnd:
    """Settings that suit these recordings. Labels and marks help by saying where exposures are.

    full_scale: the reading that a board's converter has as its limit; without it, one is chosen.
    within:     give the features so many seconds after an exposure starts, and not at its end.
    continuous: the recordings are steady clips, and every window is to give a row.
    """
    if continuous and within is not None:
        raise InputError("steady clips get a verdict for every window; leave out --within")
    draft, codes = _converter(recordings, full_scale, continuous=continuous)
    if continuous:
        frames = min(WINDOW_SECONDS * draft.frame_hz * 1.1, np.median([len(x) for x in codes]))
        shift = int(np.clip(np.log2(frames), 0, FRAC_BITS))
        return draft.changed(mean_shift=shift)

    runs = split_runs(recordings, [_sound(draft, each) for each in codes], draft.rate_hz)
    smooth = [_without_spikes(run.codes) for run in runs]
    shape = response_shape(runs, smooth)
    if not shape.sizes.any() and not any(run.gases for run in runs):
        raise _nothing_found(recordings)
    draft = _timescales(_oriented(draft, smooth, shape), shape)
    draft = draft.changed(spiky=(_has_spikes(runs, shape),) * len(draft.sensors))
    frontend = fit_detector(draft, runs, smooth, shape)
    _require_every_gas(frontend, recordings, runs)
    gases = {gas.label for run in runs for gas in run.gases} | {run.label for run in runs}
    for label in sorted({each.label for run in runs for each in run.log} - gases - {""}):
        if not is_air(label):
            log.warning(
                "the label %r fills the pauses between gases, so it is taken for air", label
            )
    return frontend if within is None else frontend.within(within)


def _converter(
    recordings: Sequence[Recording], full_scale: float | None, *, continuous: bool
) -> tuple[FrontEnd, list[Ints]]:
    """The settings that need no exposures, and each recording's codes."""
    if not recordings:
        raise InputError("there are no recordings to fit the front end to")
    sensors, source = recordings[0].sensors, recordings[0].source
    if not 2 <= len(sensors) <= MAX_SENSORS:
        raise InputError(
            f"{source} has {len(sensors)} sensor columns, and the front end takes 2 to "
            f"{MAX_SENSORS}"
        )
    rates = sorted(recording.rate_hz for recording in recordings if recording.rate_hz)
    rate_hz = rates[len(rates) // 2] if rates else None
    readings = [frames_of(each, sensors, rate_hz) for each in recordings]
    if continuous:  # a long clip's opening and its extremes tell all that is needed
        most = max(_CLIP_FRAMES // len(readings), 1 << FRAC_BITS)
        readings = [
            np.vstack([x[:most], x.min(0), x.max(0)]) if len(x) > most else x for x in readings
        ]
    # With each sensor's samples together in memory, their statistics come several times sooner.
    readings = [np.asfortranarray(each) for each in readings]
    zeros, scales = fit_units(np.vstack(readings), full_scale, source, shared=not continuous)
    codes = [to_codes(each, zeros, scales) for each in readings]
    pooled = np.vstack(codes)
    middle = np.median(thinned(pooled), axis=0)
    ceiling = _ceiling(pooled)
    counts = not full_scale and (scales == 1).all()
    if counts and board_codes(sensors, pooled):
        full_scale = FULL_SCALE + 1
    draft = FrontEnd(
        sensors=sensors,
        zeros=tuple(zeros),
        scales=tuple(scales),
        full_scale=full_scale,
        code_step=max(int(np.gcd.reduce(pooled, axis=None)), 1) if counts else None,
        rate_hz=rate_hz,
        air=as_codes(middle),
        least_codes=tuple(int(_zero_is_failure(column)) for column in pooled.T),
        warmup_frames=_count(WARMUP_SECONDS * (rate_hz or ASSUMED_RATE_HZ)),
        floor=min(FULL_SCALE >> 9, int(middle.min()) >> 6, ceiling - 1),
        ceiling=ceiling,
        stuck_frames=_stuck_frames(codes),
        continuous=True,
    )
    pooled = np.vstack([sound_codes(draft, each) for each in codes])
    lowest, highest = as_codes(pooled.min(axis=0)), as_codes(pooled.max(axis=0))
    return draft.changed(lowest=lowest, highest=highest), codes


def _zero_is_failure(codes: Ints) -> bool:
    """The sensor does not come to zero by itself: if it reads that, it gets there in one leap."""
    if not np.median(thinned(codes)) or ((codes > 0) & (codes <= 2)).any():
        return False
    if codes.all():
        return True
    zero, beside, beyond = np.hstack([(x[:-2], x[1:-1], x[2:]) for x in (codes, codes[::-1])])
    edges = (zero == 0) & (beside > 0) & (beyond > 0)
    return not edges.any() or bool(np.median(np.abs(beyond - beside)[edges] / beside[edges]) < 0.25)


def _sound(draft: FrontEnd, codes: Ints) -> Ints:
    """Codes with no failed readings. The mean of the last few stands for any at the end."""
    sound, stop = sound_codes(draft, codes).copy(), sound_frames(draft, codes)
    sound[stop:] = sound[:stop][-_ENDING_FRAMES:].mean(axis=0)
    return sound


def _without_spikes(codes: Ints) -> Ints:
    """The median of each frame and two on either side."""
    padded = np.pad(codes.astype(np.uint16), ((2, 2), (0, 0)), mode="reflect")
    lows, highs = np.minimum(padded[:-1], padded[1:]), np.maximum(padded[:-1], padded[1:])
    # The middle two of the four neighbours, in either order, bound the median.
    one, other = np.maximum(lows[:-3], lows[3:]), np.minimum(highs[:-3], highs[3:])
    middle = np.clip(padded[2:-2], np.minimum(one, other), np.maximum(one, other))
    return np.asarray(middle, dtype=np.int64)


def _has_spikes(runs: Sequence[Run], shape: Shape) -> bool:
    """Lone readings leap far from both neighbours, by more than the noise and a weak response."""
    spikes = 0
    for run in runs:
        codes: Any = run.codes.astype(np.int16)  # holds any difference, and is quicker
        leaps = np.abs(codes[1:-1] - medians(codes))
        far = leaps > np.maximum(shape.units / 16, 10 * shape.noise)
        spikes += int((leaps[far] / 3 > np.abs(codes[2:][far] - codes[:-2][far])).sum())
    return spikes > _RARE_SPIKES * sum(len(run.codes) for run in runs)


def _oriented(draft: FrontEnd, smooth: Sequence[Ints], shape: Shape) -> FrontEnd:
    falling = 2 * shape.falls.sum() > len(shape.falls)
    sign = np.where(shape.falls, -1, 1)
    ends = [each[:1] if shape.two_way else each[[0, -1]] for each in smooth]
    air = sign * np.median([(sign * each).min(axis=0) for each in ends], axis=0)
    return draft.changed(
        continuous=False,
        polarity="falling" if falling else "rising",
        contrary=tuple((shape.falls != falling).tolist()),
        two_way=shape.two_way,
        air=as_codes(air),
        floor=min(draft.floor, int(np.median(air)) >> 6),
        thresholds=(0,) * len(air),
        quorum=(len(air) + 1) // 2,
    )


def _timescales(draft: FrontEnd, shape: Shape) -> FrontEnd:
    """Steps as short as the filters' range and the noise allow, and at most half a rise time."""
    rise_shift = round(np.log2(shape.rise_frames))
    sigmas = (shape.sizes / shape.noise).max(axis=1)
    weak = np.percentile(sigmas[sigmas > 0], 10) if sigmas.any() else _AMPLE_SIGMAS
    wanted = np.clip(np.ceil(2 * np.log2(_AMPLE_SIGMAS / weak)), rise_shift - 5, rise_shift - 1)
    mean_shift = int(np.clip(wanted, 0, FRAC_BITS))
    steps = rise_shift - mean_shift
    slow = int(np.clip(steps + 3, 2, FRAC_BITS))
    middle = int(np.clip(steps, 1, slow - 1))
    return draft.changed(
        mean_shift=mean_shift,
        air_shift=int(np.clip(steps + 1, 2, FRAC_BITS)),
        tail_frames=max(1 << rise_shift, 2),
        longest_frames=min(256 << rise_shift, FULL_SCALE << mean_shift),
        slope_shifts=(slow, middle, max(middle - 3, 0)),
    )


def _require_every_gas(
    frontend: FrontEnd, recordings: Sequence[Recording], runs: Sequence[Run]
) -> None:
    """Refuse to let a class vanish. Where labels or marks say where it is, it cannot."""
    heard = {gas.label for run in runs for gas in run.gases}
    for run in runs:
        wanted = run.label not in heard if run.label else not heard
        if wanted and play_codes(frontend, run.codes).events:
            heard.add(run.label)
    if not heard:
        raise _nothing_found(recordings)
    if lost := {run.label: run for run in reversed(runs) if run.label not in {*heard, ""}}:
        label, run = lost.popitem()
        raise NoExposureError(
            f"{recordings[run.recording].source}: no exposure to {label!r} stands out from the "
            "noise, so that class would be lost; record some clean air and then the gas, add a "
            "label column that says when the gas was on, or call it 'air' if it is none",
            frontend,
        )


def _nothing_found(recordings: Sequence[Recording]) -> NoExposureError:
    files = brief([each.source for each in recordings], 1)
    return NoExposureError(
        f"{files}: no exposure stands out from the noise; record some "
        "clean air and then the gas, and leave out columns that are no gas sensors"
    )


def _count(frames: float) -> int:
    return int(np.clip(round(frames), 3, FULL_SCALE))


def _ceiling(codes: Ints) -> int:
    """Just below the converter's limit, or below a lower rail at which several sensors clip."""
    top = int(codes.max())
    clipping = (codes >= top - (top >> 9)).mean(axis=0) > 0.002
    rail = top if clipping.sum() > 1 and top > np.median(thinned(codes)) * 1.25 else FULL_SCALE
    return rail - (rail >> 7)


def _stuck_frames(codes: Sequence[Ints]) -> int:
    """Well beyond the runs of one code that a quiet sensor gives."""
    runs = np.median([repeats(each).max(axis=0) for each in codes], axis=0)
    return _count(max(8 * np.percentile(runs, 75, method="lower"), _LEAST_STUCK_FRAMES))
