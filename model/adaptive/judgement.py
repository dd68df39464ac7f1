"""The verdict on an exposure, from a few levels. Nothing here sees a vector's geometry."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from . import rules
from .arithmetic import (
    OCTAVE,
    ONE,
    REACH,
    UNITY,
    WORD_MAX,
    factor,
    level,
    times,
    weighed,
    weight,
    within,
)

WHOLE, HALF = weight(1), weight(1 / 2)
STRANGE = OCTAVE // 2  # the least strangeness of a row that is taken for the stranger
PERCENT = 100


class Cause(IntEnum):
    """Why a row is unknown."""

    NONE = 0
    FAR = 1
    BETWEEN = 2
    FAULT = 3


CAUSES = ("", "far from all", "between two", "sensor fault")


class Sighting(NamedTuple):
    """How an exposure lies to the classes. The last six are levels.

    gas:      the nearest class.
    angle:    to that class, seen from the centre of all, and whether it is `beyond` the threshold.
    faulty:   a few features, and only a few, are nothing like that class's.
    stranger: the distance to the state's `stranger`, or `WORD_MAX` if it holds none.
    distance: to that class.
    fit:      that distance over the one to its mean.
    chord:    of the angle to that mean, seen from a point above the centre.
    lead:     of the second class's score over it.
    shift:    the residual's projections on the classes, over the mean's distance from that point.
    """

    gas: Any
    angle: Any
    beyond: Any
    faulty: Any
    stranger: Any
    distance: Any
    fit: Any
    chord: Any
    lead: Any
    shift: Any


class Record(NamedTuple):
    """What the state says of recent rows, with an entry of `spreads` and `vouched` a class."""

    spreads: Any
    vouched: Any
    usual_novelty: int
    health: int
    leeway: int


class Judgement(NamedTuple):
    """`strangeness` is the level by which `novelty` passes its limit, `clarity` that of the odds
    against the second class, and `confidence` a share. An `odd` row lies well beyond its class's
    usual distance, and an `alien` one is also taken for the stranger. A `plausible` one lies well
    within the limit on novelty.
    """

    novelty: Any
    odd: Any
    alien: Any
    plausible: Any
    strangeness: Any
    clarity: Any
    confidence: Any
    unknown: Any
    cause: Any


def shared_level(levels: list[int]) -> int:
    """The mean of all but the highest, so that one class alone cannot raise it."""
    return int(times(sum(levels) - max(levels), reciprocal(len(levels) - 1)))


def reciprocal(count: int) -> int:
    return int(factor(-level(count * count)))


def margin_of(lead: Any) -> Any:
    """The level of `sqrt(second**2 - first**2) / first`, for the two least distances."""
    lead = within(lead, 0)
    rest = ONE - factor(-2 * lead)
    return within(lead + weighed((level(rest * rest) - UNITY, HALF)))


def novelty_of(seen: Sighting, margin: Any, excess: Any = 0) -> Any:
    """`excess` is the level of the row's distance over its class's usual one."""
    return within(
        weighed(
            (within(seen.shift), rules.SHIFT_NOVELTY),
            (seen.chord, rules.CHORD_NOVELTY),
            (within(seen.fit), rules.FIT_NOVELTY),
            (np.maximum(margin, rules.LEAST_MARGIN), -HALF),
            (within(excess - rules.WILD_EXCESS, 0), HALF),
        )
    )


def judge(seen: Sighting, record: Record) -> Judgement:
    """For one row, or for each of a block."""
    margin, vouched = margin_of(seen.lead), record.vouched[seen.gas]
    excess = within(seen.distance - record.spreads[seen.gas])
    novelty = novelty_of(seen, margin, excess)
    rise = novelty - record.usual_novelty
    stricter = weighed((rise, rules.VOUCHED_NOVELTY), (rules.VOUCHED_LIMIT, -WHOLE))
    strangeness = weighed(
        (novelty - rules.LIMIT, WHOLE),
        (record.usual_novelty, -rules.LIMIT_FOLLOWS),
        (times(stricter, vouched), WHOLE),
    )
    odd = excess > rules.ODD_EXCESS
    unexplained = (record.leeway == 0) | (vouched > 0)
    alien = odd & unexplained & (seen.stranger < seen.distance + rules.LIKENESS)
    plausible = strangeness < rules.PLAUSIBLE
    strangeness = np.where(alien, np.maximum(strangeness, STRANGE), strangeness)
    clarity = weighed(
        (margin + rules.ODDS, WHOLE),
        (seen.chord, rules.CHORD_ODDS),
        (record.health, rules.HEALTH_ODDS),
    )
    odds = within(np.minimum(clarity, weighed((strangeness, rules.NOVELTY_ODDS))))
    odds = np.where(seen.beyond, -REACH, odds)
    unknown = odds < 0
    between = (np.minimum(clarity, margin) < 0) & (excess < OCTAVE) & ~np.asarray(seen.beyond)
    cause = np.where(seen.faulty, Cause.FAULT, Cause.FAR + between) * unknown
    return Judgement(
        novelty, odd, alien, plausible, strangeness, clarity, _chance(odds), unknown, cause
    )


def _chance(odds: Any) -> Any:
    """The share `x / (1 + x)`, where `odds` is the level of the root of x."""
    whole = np.minimum(ONE + factor(-2 * abs(odds)), WORD_MAX)
    likelier = factor(UNITY - level(whole * whole))
    return np.where(odds < 0, ONE - likelier, likelier)
