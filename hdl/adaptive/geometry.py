"""The whitener's part of the program. It follows the twin's `IntegerGeometry`, step by step."""

from enose.model.adaptive import rules
from enose.model.adaptive.arithmetic import FRAC_BITS, OCTAVE, ONE, UNITY, WORD_MAX, octaves
from enose.model.adaptive.distances import ROUNDED_OFF, UNIT_LEVEL
from enose.model.adaptive.format import FEATURE_LIMIT
from enose.model.adaptive.twin import FAULTY_CHANGE, PROJECTION_SHIFT, most_faulty

from ..firmware.expressions import Choice, Formula, Mode, Operand, Test, Value, Variable
from .assembler import (
    SUM,
    SUM_LEVEL,
    Assembler,
    dot,
    factor,
    length,
    level,
    mantissa,
    times,
    weighed,
)
from .distances import chord, to_class
from .instructions import Op, Register


class Geometry:
    """Each method adds its code to `program`. `look` leaves a `Sighting` in the attributes."""

    def __init__(self, program: Assembler) -> None:
        self._p, self._format, self._state = p, format, _ = program, program.format, program.state
        self.features, self._centre, self._whitened, self._residual, self.spare = (
            p.array(format.pitch) for _ in range(5)
        )
        self.distances, self._nearest, self._lengths, self._reaches, self._chords = (
            p.array(format.slots, Mode.ITEM) for _ in range(5)
        )
        self._stranger = program.state.stranger.viewed(Mode.ADDRESS)
        self._class_share, self._rows, self._mean = (p.word() for _ in range(3))
        self.gas, self.stranger, self.distance, self.fit = (p.word() for _ in range(4))
        self.chord, self.lead, self.shift = (p.word() for _ in range(3))

    def mean_row(self, gas: Operand) -> Value:
        return times(gas, self._format.class_rows, 0)

    def receive(self) -> None:
        p, state = self._p, self._state
        with p.each(self._format.features):
            size = Formula(Op.RECEIVE.name, None, state.floors) - state.origins
            p.let(self.features.viewed(Mode.ITEM), size.at_most(FEATURE_LIMIT).then(Op.SIGN))

    def look(self) -> None:
        p, state = self._p, self._state
        self._count_classes()
        p.weights(0, 0)
        p.do(Op.MIX, self._centre)
        p.weights(self._class_share, -ONE, FRAC_BITS)
        with p.counting(state.classes) as gas:
            p.set(Register.INDEX, self.mean_row(gas))
            p.do(Op.SHIFT, FRAC_BITS)
            p.do(Op.MIX, state.patterns)
        p.keep(self._centre)
        p.subtract_from(self.features)
        self._whiten(self._whitened)
        self._find_chords()
        self._find_nearest()
        self._find_shift()
        self._way(self.spare, self._whitened, self._stranger)
        p.let(self.stranger, Choice(self._has_stranger(), length(self.spare), WORD_MAX))

    def _has_stranger(self) -> Test:
        return length(self._stranger) > 0

    def _way(self, target: Variable, start: Variable, end: Variable) -> None:
        """target = end - start."""
        self._p.fetch(start)
        self._p.weights(1, 1)
        self._p.write(target, end)

    def _whiten(self, target: Variable) -> None:
        """target = v, whitened."""
        self._p.do(Op.SHIFT, self._state.shift)
        with self._p.each(self._format.features):
            whitened = dot(self._state.whitener.viewed(Mode.ITEM), Op.DOT_ACROSS)
            self._p.let(target.viewed(Mode.ITEM), whitened)

    def _find_chords(self) -> None:
        p, state = self._p, self._state
        with p.scope():
            height = p.local(0)
            with p.counting(state.classes) as gas:
                p.set(Register.INDEX, self.mean_row(gas))
                size = p.local(length(state.centroids))
                p.set(Register.INDEX, gas)
                p.let(self._lengths, size)
                p.let(height, size.at_least(height))
            p.let(height, height + rules.HEIGHT)
            own = p.local(p.hypot(length(self._whitened), height) + ROUNDED_OFF)
            p.weights(mantissa(UNIT_LEVEL - own), 0, None)
            p.do(Op.MIX, self._whitened)
            p.let(own, factor(height - own))
            with p.counting(state.classes) as gas:
                p.set(Register.INDEX, gas)
                reach = p.hypot(self._lengths, height)
                p.let(self._reaches, reach)
                p.set(Register.INDEX, self.mean_row(gas))
                angle = p.local(chord(p, own, reach, height, self.spare))
                p.set(Register.INDEX, gas)
                p.let(self._chords, angle)

    def _find_nearest(self) -> None:
        p, state = self._p, self._state
        with p.scope():
            blend = p.hypot(state.mean_odds, 0)
            best, next_best = p.local(WORD_MAX), p.local(WORD_MAX)
            with p.counting(state.classes) as gas:
                mean = p.local(self.mean_row(gas))
                p.set(Register.INDEX, mean)
                self._way(self._residual, state.centroids, self._whitened)
                to_mean, distance, nearest = to_class(p, mean, self._residual, self.spare)
                p.set(Register.INDEX, gas)
                p.let(self._nearest, nearest)
                p.let(distance, distance - blend)
                p.let(self.distances, distance)
                score = p.local(distance)
                with p.when(state.mean_odds >= 0):
                    favour = weighed((state.spreads, rules.WIDE_FAVOUR))
                    p.let(score, score + self._chords - favour)
                p.let(next_best, score.at_least(best).at_most(next_best))
                with p.when(score < best):
                    p.let(best, score)
                    p.let(self.gas, gas)
                    p.let(self.distance, distance)
                    p.let(self.fit, distance - to_mean)
                    p.let(self.chord, self._chords)
            p.let(self.lead, next_best - best)
            with p.when(state.mean_odds >= 0):
                p.let(self.lead, times(self.lead, ONE // 2))

    def _less(self, table: Variable, row: Variable, gas: Variable) -> None:
        """v = the row less the class's mean; and less its nearest exemplar, if exemplars lead."""
        p = self._p
        p.set(Register.INDEX, self.mean_row(gas))
        p.fetch(table)
        p.subtract_from(row)
        with p.when(self._state.mean_odds < 0):
            p.set(Register.INDEX, gas)
            p.set(Register.INDEX, self._nearest)
            p.weights(-1, -1)
            p.do(Op.MIX, table)

    def _find_shift(self) -> None:
        """It also sets the angle core to work on the nearest class."""
        p, state = self._p, self._state
        with p.scope():
            self._less(state.centroids, self._whitened, self.gas)
            with p.counting(state.classes) as gas:
                p.set(Register.INDEX, gas)
                size = p.local(self._lengths)
                p.set(Register.INDEX, self.mean_row(gas))
                p.weights(mantissa(UNIT_LEVEL - size), 0, None)
                p.write(self.spare, state.centroids)
                with p.when(gas == self.gas):
                    p.do(Op.TARGET, self.spare)
                    p.do(Op.PUBLISH, state.centroids)
                p.do(Op.SHIFT, PROJECTION_SHIFT)
                p.set(Register.INDEX, gas)
                p.let(self._lengths, dot(self.spare))  # from here on, the projections
            p.load(Formula(Op.MULTIPLY.name, 0, 0))
            with p.each(state.classes):
                p.load(self._lengths.then(Op.MULTIPLY_ADD, self._lengths))
            p.set(Register.INDEX, self.gas)
            p.let(self.shift, SUM_LEVEL + OCTAVE - self._reaches)
        with p.each(self._format.features):
            p.load(self._whitened.viewed(Mode.ITEM))
            p.do(Op.FEED)

    def faulty(self) -> Test:
        p = self._p
        p.set(Register.INDEX, self.mean_row(self.gas))
        self._way(self.spare, self._state.patterns, self.features)
        wild, change = p.local(0), self.spare.viewed(Mode.ITEM)
        with p.each(self._format.features), p.when((-change).at_least(change) > FAULTY_CHANGE):
            p.let(wild, wild + 1)
        return (wild > 0) & (wild <= most_faulty(self._format.features))

    def _count_classes(self) -> None:
        self._p.let(self._class_share, factor(-level(self._state.classes)))
        self._p.let(self._rows, self.mean_row(self._state.classes))

    def add_class(self) -> None:
        p, state = self._p, self._state
        p.weights(0, 0)
        with p.counting(self._format.class_rows) as row:
            p.set(Register.INDEX, row + self._rows)
            p.write(state.patterns)
            p.write(state.centroids)
        p.set(Register.INDEX, self._rows)
        p.weights(1, 0)
        p.write(state.patterns, self._centre)
        p.set(Register.INDEX, state.classes)
        p.let(self._nearest, self._rows + 1)
        p.let(state.classes, state.classes + 1)
        self._count_classes()

    def _tables(self) -> list[tuple[Variable, Variable, Variable]]:
        """Each with the row last looked at, and its way from the class that is aimed at."""
        return [
            (self._state.patterns, self.features, self.spare),
            (self._state.centroids, self._whitened, self._residual),
        ]

    def aim(self, gas: Variable) -> None:
        self._p.let(self._mean, self.mean_row(gas))
        for table, row, change in self._tables():
            self._less(table, row, gas)
            self._p.keep(change)

    def replace(self, exemplar: Variable, step: Variable) -> None:
        p = self._p
        for table, row, change in self._tables():
            p.set(Register.INDEX, self._mean)
            p.fetch(table)
            p.subtract_from(row)
            p.set(Register.INDEX, self._mean + exemplar + 1)
            p.weights(-step, -ONE, FRAC_BITS)
            p.write(table, change)

    def move(self, gas: Variable, step: Variable) -> None:
        p, state = self._p, self._state
        shared = p.local(times(step, self._class_share))
        p.fetch(self.spare)
        p.weights(ONE, -step, FRAC_BITS)
        p.set(Register.INDEX, self._mean)
        p.write(state.patterns)
        p.fetch(self._residual)
        with p.counting(state.classes) as each:
            p.set(Register.INDEX, self.mean_row(each))
            p.weights(ONE, Choice(each == gas, shared - step, shared), FRAC_BITS)
            p.write(state.centroids)

    def move_all(self, step: Variable) -> None:
        p = self._p
        p.fetch(self._centre)
        p.subtract_from(self.features)
        with p.counting(self._state.classes) as gas:
            p.set(Register.INDEX, self.mean_row(gas))
            p.weights(ONE, -step, FRAC_BITS)
            p.write(self._state.patterns)

    def move_stranger(self) -> None:
        p = self._p
        step = p.local(Choice(self._has_stranger(), rules.RATE, ONE))
        p.fetch(self._whitened)
        p.weights(ONE - step, -step, FRAC_BITS)
        p.write(self._stranger)

    def forget_stranger(self) -> None:
        self._p.weights(0, 0)
        self._p.write(self._stranger)

    def refresh(self) -> None:
        p, state = self._p, self._state
        centred = p.local(0)
        with p.counting(state.classes) as gas, p.when(self.mean_row(gas) == state.stale):
            p.let(centred, 1)
        p.set(Register.INDEX, state.stale)
        p.fetch(self._centre)
        p.weights(1, centred)
        p.do(Op.MIX, state.patterns)
        self._whiten(self.spare)
        p.set(Register.INDEX, state.stale)
        p.weights(1, 0)
        p.write(state.centroids, self.spare)
        p.advance(state.stale, self._rows)

    def overgrown(self, feature: Variable, limit: Variable) -> Test:
        """It leaves that row of the whitener as the index."""
        self._p.set(Register.INDEX, feature)
        return length(self._state.whitener) > limit

    def aim_at_overgrowth(self) -> None:
        self._p.weights(1, 0)
        self._p.write(self._residual, self._state.whitener)

    def shrink(self, shrink_level: Variable, grow: Variable) -> None:
        """Each row is read once: its dot product is taken while the one before is rewritten."""
        p, format, whitener = self._p, self._format, self._state.whitener
        growth = factor(shrink_level + (rules.GROWTH - octaves(format.features)))
        kept, size = p.local(Choice(grow != 0, growth, 0) + ONE), p.local(length(self._residual))
        p.weights(mantissa(times(shrink_level, ONE // 2) + UNITY - size), 0, None)
        p.do(Op.MIX, self._residual)
        p.set(Register.ALPHA, kept)
        p.do(Op.SHIFT, FRAC_BITS)
        p.do(Op.DOT, whitener.viewed(Mode.ADDRESS))
        # The stranger and the centroids follow the whitener in memory.
        others = format.features + 1
        with p.each(self._rows + others, format.slots * format.class_rows + others):
            p.set(Register.BETA, SUM)
            p.do(Op.SWEEP, whitener.viewed(Mode.VECTOR, format.pitch))
