"""Columns that count rows or time, and the sample rate that they give."""

import math

import numpy as np

from ..support.arrays import Floats
from .headings import seconds_per_unit

EPOCH_SECONDS = 0.94e9  # A clock that starts beyond this tells the date.
_TICKS_TO_JUDGE = 200


def tick(times: Floats) -> float | None:
    """The step between the first rows, if they advance evenly as a counter or a clock does."""
    times = times[:_TICKS_TO_JUDGE]
    steps = np.diff(np.where(np.abs(times) < 1e30, times, np.nan))
    steps = steps[steps >= 0]
    if len(steps) < 0.9 * (len(times) - 1) or not steps.any():
        return None
    usual = float(np.median(steps))
    if np.mean(steps == 0) > 0.1:  # A clock that is coarser than the samples.
        changes = np.flatnonzero(steps)
        span = changes[-1] - changes[0]
        return float(steps[changes[1:]].sum() / span) if span else None
    even = np.abs(steps - usual) <= 0.25 * usual
    return float(steps[even].mean()) if even.mean() >= 0.8 else None


def unix_unit(value: float) -> float | None:
    """The seconds in one unit, if `value` is a Unix time of this century."""
    units = (1.0, 1e-3, 1e-6, 1e-9)
    return next((unit for unit in units if EPOCH_SECONDS < value * unit < 4.1e9), None)


def clock_unit(heading: str, times: Floats, step: float) -> float | None:
    """The seconds in a clock's unit: by its heading, its size, or its fractions."""
    by_fractions = 1.0 if step < 10 and not math.isclose(step, round(step)) else None
    if step < 0.0009:  # No gas sensor is read so often. Spreadsheets count days.
        by_fractions = 86400.0
    return seconds_per_unit(heading) or unix_unit(times[0]) or by_fractions
