"""From the files' unit, order and rate to the chip's frames of codes."""

import numpy as np

from ..dataset import Recording
from ..errors import InputError
from ..inputs import match_names
from ..support.arrays import Floats, Ints
from .settings import FULL_SCALE, FrontEnd

_HEADROOM = 2  # full scale over the largest training reading
_RATE_TOLERANCE = 0.1
_MOST_SLOWER, _MOST_FASTER = 30, 500  # a recording's rate beside the model's
_OTHER_UNIT = 6  # no drift moves most of an array by this factor


def fit_units(
    readings: Floats, full_scale: float | None, source: str, *, shared: bool
) -> tuple[Floats, Floats]:
    """Each sensor's zero and scale.

    A converter's counts, or its `full_scale`, give all sensors one scale. Otherwise each gets the
    whole range, or where the scale is to be `shared` at least an eighth of it: resistances differ
    by decades.
    """
    lows, highs = readings.min(axis=0), readings.max(axis=0)
    if full_scale:
        if (top := np.quantile(readings, 0.99)) > 1.05 * full_scale:
            raise InputError(
                f"{source}: readings reach {top:g}, which is past --full-scale {full_scale:g}; "
                "give the converter's limit in the files' own unit"
            )
        return np.zeros_like(lows), np.full_like(lows, (FULL_SCALE + 1) / full_scale)
    if lows.min() >= 0 and highs.max() <= FULL_SCALE and (readings == np.rint(readings)).all():
        return np.zeros_like(lows), np.ones_like(lows)
    # A converter reads slightly negative near zero; only a real excursion moves the zero.
    zeros = np.where(lows < -0.01 * np.abs(highs), _HEADROOM * lows, 0)
    spans = np.where(highs > zeros, highs - zeros, (highs - zeros).max() or 1)
    scales = FULL_SCALE / _HEADROOM / (np.minimum(spans.max(), 8 * spans) if shared else spans)
    # Short numbers leave a board more room for its notes.
    zeros, scales = np.vectorize(lambda value: float(f"{value:.4g}"))([zeros, scales])
    return zeros, scales


def frames_of(recording: Recording, sensors: tuple[str, ...], rate_hz: float | None) -> Floats:
    """The (frames, sensors) readings that a board would take, at this rate and in this order."""
    samples, rows = in_order(recording, sensors), frame_rows(recording, rate_hz)
    return samples if len(rows) == len(samples) else samples[rows]


def in_order(recording: Recording, sensors: tuple[str, ...]) -> Floats:
    """The samples of these sensors: found by name, or by position where names cannot tell."""
    if not len(recording.samples):
        raise InputError(f"{recording.source} has no samples")
    if (where := match_names(sensors, recording.sensors, recording.source)) is not None:
        return recording.samples[:, where]
    if recording.samples.shape[1] != len(sensors):
        raise InputError(
            f"{recording.source} has {recording.samples.shape[1]} sensor columns, not "
            f"{len(sensors)}; give recordings from one array"
        )
    return recording.samples


def frame_rows(recording: Recording, rate_hz: float | None) -> Ints:
    """The row of `recording` that a board would read in each frame at this rate."""
    step = rows_per_frame(recording.rate_hz, rate_hz, recording.source)
    return np.arange(0, len(recording.samples) - 0.5, step).astype(np.int64)


def rows_per_frame(own_hz: float | None, rate_hz: float | None, source: str) -> float:
    """Rates that are unknown or nearly alike count as the same. A clock far off is refused."""
    step = own_hz / rate_hz if own_hz and rate_hz else 1
    if not 1 / _MOST_SLOWER <= step <= _MOST_FASTER:
        raise InputError(
            f"{source} has {own_hz:.3g} samples a second by its clock, and the training files "
            f"have {rate_hz:.3g}; correct the clock's unit, or give --rate {rate_hz:g}"
        )
    return 1 if abs(step - 1) <= _RATE_TOLERANCE else step


def require_unit(frontend: FrontEnd, readings: Floats, source: str) -> None:
    """Refuse (frames, sensors) readings of which most sensors are off by a large factor.

    Gas can move readings as far, but only one way, and not far past the training files.
    """
    air = frontend.decode(frontend.row("air"))
    # The level of a sensor that rests at zero says nothing of its unit.
    sample = readings[:: len(readings) // 1000 + 1]
    telling = (frontend.row("air") > frontend.row("thresholds") / 2) & (sample > 0).any(axis=0)
    if any(frontend.zeros) or not telling.any():
        return
    sample = np.where(sample > 0, sample, sample.max(axis=0))[:, telling]  # zeros have no unit
    low, high = np.sort(sample, axis=0)[[len(sample) // 50, -1 - len(sample) // 50]]
    # Version 1 kept no range, but it left headroom above the largest reading.
    top = frontend.decode(np.array(frontend.highest or FULL_SCALE // _HEADROOM))[telling]
    bottom = (frontend.decode(frontend.row("lowest")) if frontend.lowest else air / 50)[telling]
    air, falls = air[telling], frontend.falls[telling]
    if frontend.continuous or frontend.two_way:
        own, above, below = np.sqrt(low * high), low > 3 * top, high < bottom / 3
    else:
        own = np.where(falls, high, low)
        above, below = falls | (high > 2 * top), ~falls | (low < bottom / 2)
    above, below = above & (own > _OTHER_UNIT * air), below & (own < air / _OTHER_UNIT)
    if max(above.mean(), below.mean()) > 0.5:
        read, known = np.median(own), np.median(air)
        points = ", or --decimal , if its points are thousands points" if 500 * read < known else ""
        raise InputError(
            f"{source} reads about {read:.4g} where the training files read {known:.4g}, so it is "
            f"in another unit; give it in the unit of the training files{points}"
        )
