"""The expressions and statements that are the learner's processor's own.

Every product overwrites `sum`, and `times`, `weighed`, `factor` and `mantissa` overwrite `shift`.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from types import SimpleNamespace
from typing import ClassVar

from enose.model.adaptive.arithmetic import (
    FRAC_BITS,
    HIGHEST_LEVEL,
    LOWEST_LEVEL,
    ONE,
    REACH,
    UNITY,
    WEIGHT_BITS,
    WORD_MAX,
)
from enose.model.adaptive.format import AdaptiveFormat

from ..firmware.expressions import Choice, Formula, Mode, Operand, Value, Variable
from ..firmware.program import Condition, Instruction, Program
from .instructions import Op, Register, Source

SUM, SUM_LEVEL = Formula(Op.READ.name), Formula(Op.LEVEL.name)
_THEN = "THEN"  # no instruction: its left side runs, and then its right


def sensed(source: Source) -> Value:
    return Formula(Op.SENSE.name, None, source)


def times(value: Operand, factor: Operand, shift: int = FRAC_BITS) -> Value:
    """`value * factor >> shift`, rounded and saturated."""
    return Formula(Op.MULTIPLY.name, value, factor).then(Op.SHIFT, shift).then(Op.READ)


def level(size: Variable) -> Value:
    return size.then(Op.MULTIPLY, size).then(Op.LEVEL)


def mantissa(level: Value) -> Value:
    """The factor of this level, whose exponent goes to `shift`."""
    return level.at_least(LOWEST_LEVEL).at_most(HIGHEST_LEVEL).then(Op.POWER)


def factor(level: Value) -> Value:
    return mantissa(level + UNITY).then(Op.MULTIPLY, 1).then(Op.READ)


def within(value: Value, lowest: int = -REACH, highest: int = REACH) -> Value:
    return value.at_least(lowest).at_most(highest)


def summed(*terms: tuple[Operand, Operand]) -> Value:
    """Leaves the products of the pairs in `sum`. Only the first pair may hold a product."""
    total = Formula(Op.MULTIPLY.name, *terms[0])
    for pair in terms[1:]:
        total = Formula(_THEN, total, Formula(Op.MULTIPLY_ADD.name, *pair))
    return total


def weighed(*terms: tuple[Operand, int]) -> Value:
    return summed(*terms).then(Op.SHIFT, WEIGHT_BITS).then(Op.READ)


def length(vector: Variable) -> Value:
    """As a level."""
    return Formula(Op.SQUARE.name, None, vector).then(Op.LEVEL)


def dot(vector: Variable, op: Op = Op.DOT) -> Value:
    """`vector . v >> shift`."""
    return Formula(op.name, None, vector).then(Op.READ)


class Assembler(Program):
    """Code, and the working memory that it takes from address `free` on. Sums saturate.

    `state` has the state's variables by name. The index picks a row of a matrix, or an item of
    a list.
    """

    ops = Op
    jumps: ClassVar = {each: Instruction(Op.JUMP, mode=each) for each in Condition}

    def __init__(self, format: AdaptiveFormat, free: int) -> None:
        super().__init__()
        self.format, self.free = format, free
        modes = (Mode.ADDRESS, Mode.ITEM, Mode.VECTOR)
        self.state = SimpleNamespace()
        for name, (start, shape) in format.regions.items():
            setattr(self.state, name, Variable(start, modes[len(shape)], lone=not shape))

    def array(self, words: int, mode: Mode = Mode.ADDRESS) -> Variable:
        """Every address is even, so that a vector is read and written in opposite banks."""
        start = self.free
        self.free += words + words % 2
        return Variable(start, mode)

    def word(self) -> Variable:
        return Variable(self.array(1).address, lone=True)

    def set(self, register: Register, value: Operand) -> None:
        self.load(value)
        self.do(Op.SET, register)

    def weights(self, alpha: Operand, beta: Operand, shift: int | None = 0) -> None:
        """Prepare a mix. With no `shift`, `alpha` is a `mantissa`."""
        self.set(Register.ALPHA, alpha)
        self.set(Register.BETA, beta)
        if shift is not None:
            self.do(Op.SHIFT, shift)

    def fetch(self, vector: Variable) -> None:
        """v = vector."""
        self.weights(1, 0)
        self.do(Op.MIX, vector)

    def write(self, target: Variable, vector: Variable | None = None) -> None:
        """target = the mix of `vector`, or of itself."""
        self.do(Op.TARGET, target)
        self.do(Op.WRITE, target if vector is None else vector)

    def subtract_from(self, vector: Variable) -> None:
        """v = vector - v."""
        self.weights(1, 1)
        self.do(Op.MIX, vector)

    def hypot(self, a: Operand, b: Operand) -> Variable:
        """The level of `sqrt(x**2 + y**2)`, from the levels of x and y."""
        longer = self.local(a)
        with self.scope():
            ratio = self.local(longer.at_most(b))
            self.let(longer, longer.at_least(b))
            self.let(ratio, factor(ratio - longer))
            self.let(longer, summed((ratio, ratio), (ONE, ONE)).then(Op.LEVEL) - UNITY + longer)
        return longer

    def keep(self, vector: Variable) -> None:
        """vector = v."""
        self.weights(0, -1)
        self.write(vector)

    def each(self, count: Operand, most: int | None = None) -> AbstractContextManager[None]:
        """A loop in which the index counts from 0. There is one index, so these do not nest.

        A `count` that varies is from 1 to `most`, which by default is the class slots.
        """
        self.do(Op.COUNT, count)
        most = count if isinstance(count, int) else most or self.format.slots
        return self.loop(Instruction(Op.NEXT), most=most)

    @contextmanager
    def counting(self, count: Operand, most: int | None = None) -> Iterator[Variable]:
        """As `each`, with a counter of its own. It is slower, and leaves the index free."""
        with self.scope():
            counter = self.local(0)
            most = count if isinstance(count, int) else most or self.format.slots
            with self.loop(counter < count, most=most):
                yield counter
                self.let(counter, counter + 1)

    def advance(self, counter: Variable, length: Operand) -> None:
        """Count up, and wrap after `length` values."""
        self.let(counter, Choice(counter + 1 == length, 0, counter + 1))

    def _apply(self, op: str, left: Operand | None, right: Operand | None) -> None:
        if op == _THEN and left is not None and right is not None:
            self.load(left)
            self.load(right)
        else:
            super()._apply(op, left, right)

    def _instruction(self, op: str, operand: Operand | None) -> Instruction:
        if isinstance(operand, int) and not ~WORD_MAX <= operand <= WORD_MAX:
            raise ValueError(f"the constant {operand} does not fit a word")
        return super()._instruction(op, operand)
