"""The verdict's part of the program. It follows the model's `judge`, step by step."""

from enose.model.adaptive import rules
from enose.model.adaptive.arithmetic import FRAC_BITS, OCTAVE, ONE, REACH, UNITY
from enose.model.adaptive.judgement import HALF, PERCENT, STRANGE, WHOLE, Cause

from ..firmware.expressions import Choice, Value, Variable
from .assembler import SUM, Assembler, factor, level, sensed, times, weighed, within
from .geometry import Geometry
from .instructions import Op, Register, Source


def shared_level(p: Assembler, levels: Variable) -> Variable:
    """The mean of all but the highest."""
    classes = p.state.classes
    highest, share = p.local(-REACH), p.local(classes - 1)
    p.let(share, factor(-level(share)))
    with p.each(classes):
        p.let(highest, levels.at_least(highest))
    p.load((-highest).then(Op.MULTIPLY, share))
    with p.each(classes):
        p.load(levels.then(Op.MULTIPLY_ADD, share))
    p.do(Op.SHIFT, FRAC_BITS)
    p.let(highest, SUM)
    return highest


class Judgement:
    """`judge` adds the code that sets the verdict's registers, and these attributes."""

    def __init__(self, program: Assembler, seen: Geometry) -> None:
        self._p, self._seen = program, seen
        self.novelty, self.odd, self.alien, self.plausible = (program.word() for _ in range(4))
        self.strangeness, self.clarity, self.confidence = (program.word() for _ in range(3))
        self.unknown = program.word()

    def judge(self) -> None:
        p, seen, state = self._p, self._seen, self._p.state
        with p.scope():
            usual, margin = shared_level(p, state.novelties), self._margin()
            p.set(Register.INDEX, seen.gas)
            excess = p.local(within(seen.distance - state.spreads))
            novelty = weighed(
                (within(seen.shift), rules.SHIFT_NOVELTY),
                (seen.chord, rules.CHORD_NOVELTY),
                (within(seen.fit), rules.FIT_NOVELTY),
                (margin.at_least(rules.LEAST_MARGIN), -HALF),
                ((excess - rules.WILD_EXCESS).at_least(0), HALF),
            )
            p.let(self.novelty, within(novelty))
            stricter = weighed(
                (self.novelty - usual, rules.VOUCHED_NOVELTY),
                (rules.VOUCHED_LIMIT, -WHOLE),
            )
            strangeness = weighed(
                (p.local(times(stricter, state.vouched)), WHOLE),
                (self.novelty - rules.LIMIT, WHOLE),
                (usual, -rules.LIMIT_FOLLOWS),
            )
            p.let(self.strangeness, strangeness)
            p.let(self.plausible, self.strangeness < rules.PLAUSIBLE)
            p.let(self.odd, excess > rules.ODD_EXCESS)
            alike = seen.stranger < seen.distance + rules.LIKENESS
            unexplained = (state.leeway == 0) | (state.vouched > 0)
            p.let(self.alien, (self.odd != 0) & unexplained & alike)
            with p.when(self.alien != 0):
                p.let(self.strangeness, self.strangeness.at_least(STRANGE))
            clarity = weighed(
                (margin + rules.ODDS, WHOLE),
                (seen.chord, rules.CHORD_ODDS),
                (state.health, rules.HEALTH_ODDS),
            )
            p.let(self.clarity, clarity)
            odds = p.local(
                within(weighed((self.strangeness, rules.NOVELTY_ODDS)).at_most(self.clarity))
            )
            between = p.local((self.clarity.at_most(margin) < 0) & (excess < OCTAVE))
            with p.when(sensed(Source.FAR) != 0):
                p.let(odds, -REACH)
                p.let(between, 0)
            self._report(odds, between + Cause.FAR)

    def _margin(self) -> Variable:
        p = self._p
        lead = p.local(self._seen.lead.at_most(REACH))
        rest = p.local(ONE - factor(-lead - lead))
        p.let(rest, within(weighed((level(rest) - UNITY, HALF)) + lead))
        return rest

    def _report(self, odds: Variable, cause: Value) -> None:
        p = self._p
        against = p.local((-odds).at_most(odds))
        whole = p.local(factor(against + against) + ONE)
        p.let(self.confidence, factor(UNITY - level(whole)))
        p.set(Register.CAUSE, Cause.NONE)
        with p.when(odds < 0):
            p.let(self.confidence, ONE - self.confidence)
            p.set(Register.CAUSE, Choice(self._seen.faulty(), Cause.FAULT, cause))
        p.let(self.unknown, odds < 0)
        p.set(Register.UNKNOWN, self.unknown)
        p.set(Register.GAS, self._seen.gas)
        p.set(Register.CONFIDENCE, times(self.confidence.at_most(p.state.ceiling), PERCENT))
