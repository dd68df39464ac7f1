"""A recording as the chip would have seen it: warmed up before it, and left to finish after it."""

from dataclasses import dataclass

import numpy as np

from ..dataset import Recording
from ..support.arrays import Floats, Ints, Texts
from .detector import Event, find_events
from .settings import FrontEnd
from .steps import bridged
from .units import frame_rows, frames_of, require_unit

_EDGE_STEPS = 3  # an event this early, or in a block's first quarter, was already under way
# Gaps that tell gas from a baseline that has drifted: with a second sign of gas, and without.
_NEAR_THRESHOLDS, _FAR_THRESHOLDS = 2, 6
_MEMORY_BLOCKS = 4  # an onset is judged against baselines that are up to this old


@dataclass(frozen=True, eq=False)
class Playback:
    """What to play into the hardware, from its reset, to get a recording's features.

    codes:    (frames, sensors) clean air for the warm-up, the recording, and then its last level
              until any event is over.
    recorded: the frames that come from the recording.
    events:   all that the front end finds in `codes`.
    """

    codes: Ints
    recorded: slice
    events: tuple[Event, ...]


def playback(frontend: FrontEnd, recording: Recording) -> Playback:
    """Bring `recording` to the front end's sensor order, rate and codes, and frame it."""
    return play_codes(frontend, frontend.encode(recorded_readings(frontend, recording)))


def recorded_readings(frontend: FrontEnd, recording: Recording) -> Floats:
    """The (frames, sensors) readings that a board would have taken, if their unit is right."""
    readings = frames_of(recording, frontend.sensors, frontend.rate_hz)
    require_unit(frontend, readings, recording.source)
    return readings


def play_codes(frontend: FrontEnd, codes: Ints) -> Playback:
    """`playback` of samples that are codes already."""
    sound = sound_codes(frontend, codes)
    opening = sound[0] if frontend.continuous else _air_before(frontend, sound)
    lead = np.tile(opening, (frontend.warmup_steps * frontend.step_frames, 1))
    recorded = slice(len(lead), len(lead) + len(codes))
    if frontend.continuous:
        return Playback(np.vstack([lead, codes]), recorded, ())
    # A log that ends in failed readings has ended before them.
    stop = sound_frames(frontend, codes)
    last = np.median(sound[:stop][-frontend.step_frames :], axis=0).astype(np.int64)
    rest = np.tile(
        last, (len(codes) - stop + (frontend.longest_steps + 2) * frontend.step_frames, 1)
    )
    padded = np.vstack([lead, codes[:stop], rest])
    # The last level alone is no proof of an event, however often it is repeated.
    latest = recorded.start + stop - frontend.step_frames
    events = tuple(event for event in find_events(frontend, padded) if event.start < latest)
    frames = max([recorded.stop, *(event.end + 1 for event in events)])
    return Playback(padded[:frames], recorded, events)


def sound_codes(frontend: FrontEnd, codes: Ints) -> Ints:
    """A recording's codes with no failed readings: at its start, the first good one stands in."""
    first = (codes >= frontend.row("least_codes")).argmax(axis=0)
    return bridged(frontend, codes, codes[first, np.arange(codes.shape[1])])


def sound_frames(frontend: FrontEnd, codes: Ints) -> int:
    """How many frames come before those at the end in which every reading has failed."""
    sound = np.flatnonzero((codes >= frontend.row("least_codes")).any(axis=1))
    return int(sound[-1]) + 1 if len(sound) else len(codes)


def frame_labels(frontend: FrontEnd, recording: Recording) -> Texts:
    """The label of each recorded frame."""
    return recording.labels[frame_rows(recording, frontend.rate_hz)]


def drift_between(frontend: FrontEnd, start: Ints, end: Ints) -> Ints:
    """(frames, sensors) air that moves from one level to another too slowly to start an event.

    It rests before and after, until the detector has forgotten what came earlier.
    """
    if frontend.continuous:
        return np.zeros((0, len(start)), dtype=np.int64)
    memory = _MEMORY_BLOCKS * frontend.block_frames
    gaps = frontend.upright(end) - frontend.upright(start)
    gaps = np.abs(gaps) if frontend.two_way else np.maximum(gaps, 0)
    many = np.sort(gaps / np.maximum(frontend.row("thresholds"), 1))[-frontend.quorum]
    lone = frontend.row("lone_thresholds")
    frames = int(2 * memory * (gaps[lone > 0] / lone[lone > 0]).max(initial=many))
    ramp = np.linspace(start, end, frames + 2).round().astype(np.int64)
    rest = max(memory, frontend.recovery_blocks * frontend.block_frames - frames)
    return np.vstack([ramp, np.tile(end, (rest, 1))])


def _air_before(frontend: FrontEnd, codes: Ints) -> Ints:
    """The air that the recording opens with; if it opens in gas, that of the training files."""
    opening, step = codes[: frontend.longest_frames], frontend.step_frames
    events = find_events(frontend.changed(warmup_frames=1), opening)
    clean = min(events[0].start // 2 if events else step, frontend.block_frames)
    own = np.median(opening[: max(clean, 1)], axis=0).astype(np.int64)
    last, typical = np.median(opening[-step:], axis=0).astype(np.int64), frontend.row("air")

    def past(codes: Ints, base: Ints, thresholds: int) -> bool:
        gaps = frontend.upright(codes) - frontend.upright(base)
        return bool((gaps > thresholds * frontend.row("thresholds")).sum() >= frontend.quorum)

    def lingers(stop: int) -> bool:
        """Gas stays a while and then goes; sensors that are warming up fall fastest at first."""
        blocks = np.array_split(
            frontend.upright(codes[:stop]), max(stop // frontend.block_frames, 3)
        )
        falls = -np.diff([block.mean(axis=0).sum() for block in blocks])
        return bool(falls.max() > 1.5 * falls[0])

    # A raised start may be gas, or a baseline that has drifted since training.
    if events:
        early = events[0].start <= max(_EDGE_STEPS * step, frontend.block_frames // 4)
        in_gas = early or (past(own, last, _FAR_THRESHOLDS) and lingers(events[0].start))
    else:
        brief = len(codes) < frontend.longest_frames
        in_gas = past(own, last, _NEAR_THRESHOLDS) or (
            brief and past(own, typical, _FAR_THRESHOLDS)
        )
    if in_gas and past(own, typical, _NEAR_THRESHOLDS):
        return typical
    # A sensor that is still settling begins above the rest of its air, and must start no event.
    first = np.median(opening[:step], axis=0).astype(np.int64)
    settling = frontend.upright(first) - frontend.upright(own) > frontend.row("thresholds") / 2
    return np.asarray(np.where(settling, first, own))
