"""The guards' part of the program. It follows the model's `Guards`, step by step."""

from enose.model.adaptive import rules
from enose.model.adaptive.arithmetic import OCTAVE, ONE, REACH, UNITY, octaves
from enose.model.adaptive.format import LESSON, MOST_SPREAD
from enose.model.adaptive.guards import (
    LEAST_SHRINK,
    LEAST_WEIGHT,
    LESSON_LEVEL,
    LEVEL_BITS,
    LONE_LABEL,
    MOST_SHRINK,
)
from enose.model.adaptive.judgement import WHOLE

from ..firmware.expressions import Choice, Operand, Variable
from .assembler import Assembler, factor, level, sensed, times, weighed, within
from .geometry import Geometry
from .instructions import Register, Source
from .judgement import Judgement, shared_level


class Guards:
    """Each method adds its code to `program`. Flags are 0 or 1.

    `lesson` reads `gas` and `taught`, and leaves a `Lesson` in the other attributes.
    """

    def __init__(self, program: Assembler, seen: Geometry, judged: Judgement) -> None:
        self._p, self._state, self._seen, self._judged = program, program.state, seen, judged
        self.gas, self.taught, self.news, self.replaced = (program.word() for _ in range(4))
        self.move, self.common = program.word(), program.word()
        self.shrink, self.grow = program.word(), program.word()

    def admit(self) -> None:
        p, state = self._p, self._state
        spread = shared_level(p, state.spreads) + 3 * rules.ODD_EXCESS
        p.set(Register.INDEX, self._seen.gas)
        novelty = p.local(state.novelties)
        p.set(Register.INDEX, self.gas)
        p.let(state.spreads, spread.at_most(MOST_SPREAD))
        p.let(state.novelties, novelty)
        for counts in (state.drifts, state.shares, state.vouched, state.oldest):
            p.let(counts, 0)
        p.let(state.lessons, LESSON)
        p.let(state.leeway, ONE)

    def lesson(self) -> None:
        p, state, seen, judged = self._p, self._state, self._seen, self._judged
        with p.scope():
            drift = shared_level(p, state.drifts)
            p.set(Register.INDEX, self.gas)
            excess = p.local(within(seen.distances - state.spreads))
            explained = (self.taught != 0) | (drift > rules.LEAST_DRIFT)
            p.let(
                state.leeway, Choice(explained, ONE, (state.leeway - rules.LEEWAY_FADE).at_least(0))
            )
            in_a_run = self._count()
            counts = (self.taught != 0) | (judged.alien == 0)
            with p.when(counts | (judged.plausible != 0)):
                self._toward(state.drifts, within(excess, 0, OCTAVE), rules.RATE)
            with p.when(counts):
                self._track(in_a_run)
            p.set(Register.INDEX, self.gas)
            rarity = p.local((ONE - state.shares).at_least(ONE - rules.MOST_SHARE))
            p.let(rarity, weighed((level(rarity) - UNITY, rules.CROWDING)).at_least(LEAST_WEIGHT))
            p.let(self.common, times(factor(rarity + rules.COMMON_MOVE), drift, LEVEL_BITS))
            p.let(self.news, 0)
            with p.when(self.taught != 0):
                self._find_news(excess, in_a_run)
            p.let(self.grow, excess < 0)
            fresh = p.local(LESSON_LEVEL - level(state.lessons))
            sure = (judged.confidence >= rules.SURE) & (judged.odd == 0)
            with p.when((self.gas != seen.gas) & sure & (state.lessons < LONE_LABEL)):
                for nothing in (self.news, self.common):
                    p.let(nothing, 0)
                for least in (self.move, self.shrink):
                    p.let(least, LEAST_WEIGHT)
            with p.otherwise(), p.when(self.news != 0):
                self._teach(excess, fresh)
            with p.otherwise():
                self._self_train(excess, fresh, rarity, drift)
            p.let(self.move, factor(self.move.at_most(0)))
            p.let(self.shrink, within(self.shrink, LEAST_SHRINK, MOST_SHRINK))

    def _find_news(self, excess: Variable, in_a_run: Variable) -> None:
        p, state, most = self._p, self._state, self._p.local(0)
        with p.each(state.classes):
            p.let(most, state.lessons.at_least(most))
        p.set(Register.INDEX, self.gas)
        always = (most < rules.LONG_RUN * LESSON) | (excess > rules.WILD_EXCESS)
        changed, misnamed = self.gas != state.last_label, self.gas != self._seen.gas
        surprising = misnamed & (changed | (in_a_run == 0)) | changed & (excess > rules.ODD_EXCESS)
        p.let(self.news, always | surprising)
        p.let(state.last_label, self.gas)

    def _count(self) -> Variable:
        """Gives whether the row's label is one of a long run."""
        p, state = self._p, self._state
        with p.each(state.classes):
            own = Choice(sensed(Source.INDEX) == self.gas, ONE, 0)
            self._toward(state.shares, own, rules.SHARE_RATE)
            self._toward(state.lessons, 0, rules.RATE)
            p.let(state.vouched, (state.vouched - rules.VOUCH_FADE).at_least(0))
        p.set(Register.INDEX, self.gas)
        in_a_run = p.local(0)
        with p.when(self.taught != 0):
            p.let(state.lessons, state.lessons + LESSON)
            p.let(in_a_run, state.lessons >= rules.LONG_RUN * LESSON)
        return in_a_run

    def _track(self, in_a_run: Variable) -> None:
        p, state, seen, judged = self._p, self._state, self._seen, self._judged
        agrees = Choice(self.gas == seen.gas, ONE, 0)
        credit = Choice(judged.confidence >= rules.SURE, ONE, judged.confidence)
        self._toward(state.health, Choice(self.taught != 0, agrees, credit), rules.RATE)
        with p.when((self.taught != 0) & (in_a_run == 0)):
            self._toward(state.vouched, ONE, rules.RATE)
        p.set(Register.INDEX, seen.gas)
        self._toward(state.novelties, judged.novelty, rules.RATE)

    def _teach(self, excess: Variable, fresh: Variable) -> None:
        p = self._p
        p.let(self.replaced, self._state.oldest)
        p.advance(self._state.oldest, p.format.exemplars)
        p.let(self.shrink, fresh + rules.TAUGHT_STEP)
        slope = (excess.at_least(0), rules.TAUGHT_MOVE_SLOPE)
        p.let(self.move, weighed((self.shrink, WHOLE), slope))

    def _self_train(
        self, excess: Variable, fresh: Variable, rarity: Variable, drift: Variable
    ) -> None:
        p, judged = self._p, self._judged
        doubt = p.local((fresh + octaves(rules.LONG_RUN)).at_most(0))
        with p.when(self.taught == 0):
            strange = (within(judged.strangeness) + rules.SAFE_NOVELTY).at_least(0)
            p.let(doubt, judged.clarity - rules.SAFE_CLARITY)
            p.let(doubt, weighed((strange, -rules.CAUTION)).at_most(doubt).at_least(-REACH))
        trust = p.local((doubt + doubt + rarity).at_least(LEAST_WEIGHT))
        p.let(self.move, trust + rules.SELF_MOVE)
        shrink = weighed(
            (trust + rules.SELF_SHRINK, WHOLE),
            (excess + excess, WHOLE),
            (drift, rules.DRIFT_SHRINK),
        )
        p.let(self.shrink, shrink)

    def _toward(self, value: Variable, target: Operand, rate: Operand) -> None:
        self._p.let(value, times(target - value, rate) + value)
