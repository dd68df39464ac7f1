"""What may be learnt from an exposure, and the record of recent ones that decides it."""

from typing import Any, NamedTuple

import numpy as np

from . import rules
from .arithmetic import (
    OCTAVE,
    ONE,
    UNITY,
    WORD_MAX,
    factor,
    level,
    octaves,
    times,
    weighed,
    within,
)
from .format import LESSON, MOST_SPREAD, AdaptiveFormat
from .judgement import WHOLE, Judgement, Record, Sighting, shared_level
from .state import AdaptiveState

MOST_SHRINK = -OCTAVE
LEAST_SHRINK = -10 * OCTAVE  # a smaller step would be lost in rounding
LEAST_WEIGHT = -16 * OCTAVE
LONE_LABEL = LESSON + LESSON // 4  # a class with fewer recent labels has had only this one
LESSON_LEVEL = octaves(LESSON)
LEVEL_BITS = OCTAVE.bit_length() - 1
_BY_CLASS = ("spreads", "novelties", "drifts", "shares", "lessons", "vouched", "oldest")


class Lesson(NamedTuple):
    """The steps that one row asks for. Each is a share of its way to the row.

    news:     a label that tells something new. It takes the place of the exemplar `replaced`.
    move:     of its class.
    common:   of all classes together.
    shrink:   a level, for the whitener along the residual.
    grow:     the whitener also grows as a whole, and so forgets.
    """

    news: bool
    replaced: int
    move: int
    common: int
    shrink: int
    grow: bool


def _toward(value: int, target: int, rate: int) -> int:
    return value + int(times(target - value, rate))


class Guards:
    """The part of the state that decides; `FIELDS` says what each holds. It changes in place."""

    def __init__(self, format: AdaptiveFormat, state: AdaptiveState) -> None:
        self._exemplars, self.health, self._leeway = format.exemplars, state.health, state.leeway
        self._last_label = state.last_label
        self._lists: dict[str, list[int]] = {n: getattr(state, n).tolist() for n in _BY_CLASS}

    @property
    def classes(self) -> int:
        return len(self._lists["spreads"])

    def fields(self) -> dict[str, Any]:
        """Its part of an `AdaptiveState`."""
        words = {"health": self.health, "leeway": self._leeway, "last_label": self._last_label}
        return self._lists | words

    def spread(self, gas: int) -> int:
        return self._lists["spreads"][gas]

    def record(self) -> Record:
        spreads, vouched = (np.array(self._lists[name]) for name in ("spreads", "vouched"))
        usual = shared_level(self._lists["novelties"])
        return Record(spreads, vouched, usual, self.health, self._leeway)

    def admit(self, nearest: int) -> None:
        """Make room for a new gas. The whitener does not know its scatter, so it counts as wide."""
        spread = shared_level(self._lists["spreads"]) + 3 * rules.ODD_EXCESS
        first = {
            "spreads": min(spread, MOST_SPREAD),
            "novelties": self._lists["novelties"][nearest],
        }
        for name, values in self._lists.items():
            values.append(first.get(name, 0))
        self._lists["lessons"][-1], self._leeway = LESSON, ONE

    def lesson(
        self, seen: Sighting, judged: Judgement, gas: int, distance: int, taught: bool
    ) -> Lesson:
        """For a row of a known class, which is `gas` by its label or by its verdict."""
        spreads, _, drifts, shares, lessons, _, oldest = self._lists.values()
        excess, drift = int(within(distance - spreads[gas])), shared_level(drifts)
        explained = taught or drift > rules.LEAST_DRIFT
        self._leeway = ONE if explained else max(self._leeway - rules.LEEWAY_FADE, 0)
        in_a_run = self._count(gas, taught)
        if taught or not judged.alien:
            self._track(seen, judged, gas, taught, in_a_run)
        if taught or not judged.alien or judged.plausible:
            drifts[gas] = _toward(drifts[gas], within(excess, 0, OCTAVE), rules.RATE)

        rare = ONE - min(shares[gas], rules.MOST_SHARE)
        rarity = max(int(weighed((level(rare * rare) - UNITY, rules.CROWDING))), LEAST_WEIGHT)
        common = times(drift, int(factor(rarity + rules.COMMON_MOVE)), LEVEL_BITS)
        news = taught and self._is_news(gas, gas != seen.gas, excess, in_a_run)
        if taught:
            self._last_label = gas
        replaced = oldest[gas]
        # A label that gainsays a sure verdict on a usual row may be a slip. It counts if repeated.
        sure = judged.confidence >= rules.SURE and not judged.odd
        if sure and gas != seen.gas and lessons[gas] < LONE_LABEL:
            return Lesson(False, replaced, 0, 0, LEAST_SHRINK, False)
        fresh = LESSON_LEVEL - int(level(lessons[gas] ** 2))  # one over their number
        if news:
            oldest[gas] = (replaced + 1) % self._exemplars
            shrink = fresh + rules.TAUGHT_STEP
            move = weighed((shrink, WHOLE), (max(excess, 0), rules.TAUGHT_MOVE_SLOPE))
        else:
            if taught:  # a long run of labels is averaged, and not chased
                doubt = min(octaves(rules.LONG_RUN) + fresh, 0)
            else:
                strange = max(within(judged.strangeness) + rules.SAFE_NOVELTY, 0)
                doubt = min(weighed((strange, -rules.CAUTION)), judged.clarity - rules.SAFE_CLARITY)
            trust = max(rarity + 2 * within(doubt), LEAST_WEIGHT)
            move = trust + rules.SELF_MOVE
            shrink = weighed(
                (trust + rules.SELF_SHRINK, WHOLE),
                (2 * excess, WHOLE),
                (drift, rules.DRIFT_SHRINK),
            )
        move, shrink = int(factor(min(move, 0))), int(within(shrink, LEAST_SHRINK, MOST_SHRINK))
        return Lesson(news, replaced, move, common, shrink, excess < 0)

    def _is_news(self, gas: int, misnamed: bool, excess: int, in_a_run: bool) -> bool:
        """A few labels always are. Of many only a surprise is, and within a run only a wild row."""
        if max(self._lists["lessons"]) < rules.LONG_RUN * LESSON or excess > rules.WILD_EXCESS:
            return True
        if gas != self._last_label:
            return misnamed or excess > rules.ODD_EXCESS
        return misnamed and not in_a_run

    def _count(self, gas: int, taught: bool) -> bool:
        """Gives whether the row's label is one of a long run."""
        shares, lessons, vouched = (self._lists[name] for name in ("shares", "lessons", "vouched"))
        for each in range(len(shares)):
            shares[each] = _toward(shares[each], ONE * (each == gas), rules.SHARE_RATE)
            lessons[each] = _toward(lessons[each], 0, rules.RATE)
            vouched[each] = max(vouched[each] - rules.VOUCH_FADE, 0)
        lessons[gas] = min(lessons[gas] + LESSON * taught, WORD_MAX)
        return taught and lessons[gas] >= rules.LONG_RUN * LESSON

    def _track(
        self, seen: Sighting, judged: Judgement, gas: int, taught: bool, in_a_run: bool
    ) -> None:
        """The levels that follow recent rows."""
        novelties, vouched = self._lists["novelties"], self._lists["vouched"]
        credit = ONE if judged.confidence >= rules.SURE else int(judged.confidence)
        outcome = ONE * (gas == seen.gas) if taught else credit
        self.health = _toward(self.health, outcome, rules.RATE)
        if taught and not in_a_run:
            vouched[gas] = _toward(vouched[gas], ONE, rules.RATE)
        novelties[seen.gas] = _toward(novelties[seen.gas], int(judged.novelty), rules.RATE)
