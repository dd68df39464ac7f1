"""The classifier that learns: a small processor that runs `AdaptiveProgram`."""

import numpy as np
from amaranth import Array, Cat, Const, Module, Mux, Shape, Signal, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from enose.model.adaptive.format import AMOUNT_WIDTH, SAMPLE_WIDTH, AdaptiveFormat
from enose.model.adaptive.state import LOG_BIAS, AdaptiveState
from enose.model.angle.format import AngleParameters

from ..angle.core import AngleCore, verdict_layout
from ..cells import ram_port
from ..firmware.expressions import Mode
from ..firmware.program import Condition, Instruction
from ..streams import BLOCK_RAM, add_with_carry, saturated
from .instructions import Op, Register, Source
from .logarithm import Logarithm, Power
from .memory import BankedMemory
from .program import AdaptiveProgram
from .vectors import LATENCY, SUM_WIDTH, WORD, VectorUnit

_INSTRUCTION = data.StructLayout({"operand": 16, "mode": 2, "op": Shape.cast(Op)})
# What the program sets of the verdict, by the `Register` of each name.
_REPORTED = {"confidence": 7, "cause": 2, "concentration": AMOUNT_WIDTH, "outside": 1}
_LOGARITHM_CYCLES = 13  # at most: 2, four leaps and seven single steps
_SCALAR_PRODUCTS = (Op.MULTIPLY, Op.MULTIPLY_ADD)
_WRITES = (Op.WRITE, Op.PUBLISH, Op.SWEEP)
_PRODUCTS = (*_SCALAR_PRODUCTS, Op.DOT, Op.DOT_ACROSS, Op.SQUARE, Op.MIX, *_WRITES)


class AdaptiveCore(wiring.Component):
    """Names the gas, and learns, as `enose.model.adaptive.stream` does with the integer twin.

        i -> Logarithm -> BankedMemory <-> VectorUnit -> AngleCore -> o
                              ^                ^             |
                              +--- program: whitener, learner and guards

    An instruction takes two cycles, and one on vectors `features + 6`. Nothing is kept between
    vectors except in the state's memory. A reset leaves that memory as it is, so one that comes
    while a vector is being learnt leaves that step half done.

    Parameters
    ----------
    state : the memory's contents at power-on, where the platform's memory can have any.
    lanes : of the angle core; by default, a whole sample in each cycle.
    spare_words : more memory after the state's, which only `state` reaches.

    Members
    -------
    i : `features` samples a vector. None is taken until the last verdict has been.
    learn, label : hold both from a vector's first sample until its verdict is offered. `label` is
        0 for none, or the class plus 1; `classes + 1` adds a gas, and any higher counts as 0.
    amount : the code of a labelled vector's concentration, or 0. Hold it with `label`.
    o : the members of `AdaptiveOutput`. It is offered once the vector has been learnt.
    classes : how many are in use.
    state : `ram_port`; it has the memory from a reset or a verdict's offer until `i.valid`.
    """

    def __init__(
        self,
        format: AdaptiveFormat,
        state: AdaptiveState | None,
        *,
        lanes: int | None = None,
        spare_words: int = 0,
    ) -> None:
        self.format, self._initial = format, state
        reachable = format.state_words + spare_words
        self._program = AdaptiveProgram(format, reachable + reachable % 2)
        # The angle core measures one angle, to the nearest class; but it has room for two.
        empty = np.zeros((2, format.features), dtype=np.int64)
        parameters = AngleParameters(format.angle, empty, np.arange(2), 0)
        self._angle = AngleCore(
            parameters, lanes=WORD.width if lanes is None else lanes, writable=True
        )
        named = verdict_layout(format.angle, ceil_log2(format.slots)).members
        verdict = data.StructLayout(named | {"health": 16} | _REPORTED)
        super().__init__(
            {
                "i": In(stream.Signature(signed(SAMPLE_WIDTH))),
                "learn": In(1),
                "label": In(range(format.slots + 1)),
                "amount": In(AMOUNT_WIDTH),
                "o": Out(stream.Signature(verdict)),
                "classes": Out(range(format.slots + 1), init=state.classes if state else 0),
                "state": In(ram_port(reachable)),
            }
        )

    @property
    def latency_bound(self) -> int:
        """No vector takes more cycles than this from its first sample to its verdict."""
        return self._program.longest(self._cycles) + self._angle.latency_bound

    def _cycles(self, instruction: Instruction) -> int:
        if instruction.op in _PRODUCTS:
            return LATENCY + 1 + (1 if instruction.op in _SCALAR_PRODUCTS else self.format.features)
        return 2 + (_LOGARITHM_CYCLES if instruction.op in (Op.LEVEL, Op.RECEIVE) else 0)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        format, code = self.format, self._program.code
        words = [{"operand": i.operand & 0xFFFF, "mode": i.mode.value, "op": i.op} for i in code]
        m.submodules.code = rom = Memory(
            shape=_INSTRUCTION, depth=len(code), init=words, attrs=BLOCK_RAM
        )
        m.submodules.memory = ram = BankedMemory(
            self._program.free, self._initial.to_words(format).tolist() if self._initial else ()
        )
        m.submodules.vectors = unit = VectorUnit(format.features)
        m.submodules.logarithm = log = Logarithm(SUM_WIDTH - 1)
        m.submodules.power = power = Power()
        m.submodules.angle = angle = self._angle
        fetch = rom.read_port()
        op, mode, operand = fetch.data.op, fetch.data.mode, fetch.data.operand

        acc = Signal(WORD, reset_less=True)
        index = Signal(
            range(format.slots * format.class_rows + max(format.features, format.doses) + 2)
        )
        count = Signal.like(index, reset_less=True)
        next_address = Signal.like(fetch.addr)
        fetched = Signal()  # low only in the first cycle, as a reset does not clear `fetch.data`
        executing = Signal()  # an instruction's word has been read
        resting = Signal(init=1)  # the memory belongs to `state`
        waiting, jumping, was_negative = Signal(), Signal(), Signal()
        address, source, target = (
            Signal.like(ram.read_address, reset_less=True, name=name)
            for name in ("address", "source", "target")
        )
        word = Mux(mode == Mode.CONSTANT.value, operand, ram.read_data).as_signed()

        row = index * format.pitch
        offset = Mux(mode == Mode.VECTOR.value, row, Mux(mode == Mode.ITEM.value, index, 0))
        m.d.comb += [
            address.eq(operand + offset),
            fetch.addr.eq(Mux(jumping, operand, next_address)),
            fetch.en.eq(~fetched | (executing & ~waiting)),
        ]
        m.d.sync += executing.eq(~fetch.en)
        with m.If(fetch.en):
            m.d.sync += [next_address.eq(fetch.addr + 1), fetched.eq(1)]

        # A vector's first element is addressed while its instruction is decoded, as a word is.
        decoding, running = fetched & ~executing, Signal()
        starting = decoding & op.matches(*_PRODUCTS)
        m.d.comb += [
            ram.read_address.eq(Mux(resting, self.state.address, Mux(running, source, address))),
            self.state.read.eq(ram.read_data),
            unit.step.eq(starting | running),
            unit.clear.eq(starting & (op != Op.MULTIPLY_ADD)),
            unit.scalar.eq(op.matches(*_SCALAR_PRODUCTS)),
            unit.square.eq(op == Op.SQUARE),
            unit.lagging.eq(op == Op.SWEEP),
            unit.to_v.eq(op == Op.MIX),
            unit.a.eq(word),
            unit.factor.eq(acc),
            power.level.eq(acc),
        ]
        m.d.sync += [
            running.eq(unit.step & ~unit.last),
            source.eq(ram.read_address + Mux(op == Op.DOT_ACROSS, format.pitch, 1)),
        ]

        with m.If(resting):
            m.d.comb += [ram.write_address.eq(self.state.address), ram.write.eq(self.state.write)]
            m.d.comb += ram.write_data.eq(self.state.data)
        with m.Elif(op == Op.STORE):
            m.d.comb += [ram.write_address.eq(address), ram.write_data.eq(acc)]
            m.d.comb += ram.write.eq(executing)
        with m.Else():
            m.d.comb += [ram.write_address.eq(target), ram.write_data.eq(unit.result)]
            m.d.comb += ram.write.eq(unit.valid & op.matches(*_WRITES))
        with m.If(unit.done | (op == Op.TARGET)):
            m.d.sync += target.eq(address)
        with m.Elif(unit.valid):
            m.d.sync += target.eq(target + 1)
        with m.If(ram.write & (ram.write_address == format.regions["classes"].start)):
            m.d.sync += self.classes.eq(ram.write_data)

        threshold = Signal(angle.threshold.shape().width - format.threshold_shift, reset_less=True)
        m.d.comb += [
            angle.count.eq(1),
            angle.threshold.eq(Cat(Const(-1, format.threshold_shift + 1)[1:], threshold)),
            angle.write.sensor.eq(unit.position),
            angle.write.code.eq(unit.result),
            angle.write.enable.eq(unit.valid & (op == Op.PUBLISH)),
            angle.i.payload.eq(acc),
            self.o.payload.angle.eq(angle.o.payload.angle),
            self.o.payload.health.eq(acc),
        ]
        registers = {"alpha": unit.alpha, "beta": unit.beta, "index": index, "threshold": threshold}
        for name in ("unknown", "gas", *_REPORTED):
            if format.doses or name not in ("concentration", "outside"):
                registers[name] = Signal.like(self.o.payload[name], name=name, reset_less=True)
                m.d.comb += self.o.payload[name].eq(registers[name])

        sample, negative = self.i.payload, self.i.payload[-1]
        size = add_with_carry(Mux(negative, ~sample, sample), word, negative)
        m.d.comb += log.i.payload.eq(Mux(op == Op.RECEIVE, size[:SAMPLE_WIDTH], unit.sum))
        # One adder serves sums, differences and comparisons.
        subtracting = op != Op.ADD
        total = add_with_carry(acc, Mux(subtracting, ~word, word), subtracting)

        with m.If(executing):
            with m.Switch(op):
                with m.Case(Op.LOAD):
                    m.d.sync += acc.eq(word)
                with m.Case(Op.ADD, Op.SUBTRACT):
                    m.d.sync += acc.eq(saturated(total, WORD.width))
                with m.Case(Op.AT_MOST, Op.AT_LEAST):
                    with m.If(total[-1] == (op == Op.AT_LEAST)):
                        m.d.sync += acc.eq(word)
                with m.Case(Op.SENSE):
                    sources = dict.fromkeys(range(8), Const(0)) | {
                        Source.INDEX: index,
                        Source.LEARN: self.learn,
                        Source.LABEL: self.label,
                        Source.AMOUNT: self.amount,
                        Source.FAR: angle.o.payload.unknown,
                    }
                    m.d.sync += acc.eq(Array(sources.values())[operand[:3]])
                    m.d.comb += waiting.eq(operand[2] & ~angle.o.valid)
                with m.Case(Op.READ):
                    m.d.sync += acc.eq(unit.result)
                with m.Case(Op.LEVEL):
                    m.d.comb += [log.i.valid.eq(1), log.o.ready.eq(1), waiting.eq(~log.o.valid)]
                    m.d.sync += acc.eq(log.o.payload[2:])
                with m.Case(Op.RECEIVE):
                    m.d.comb += [log.i.valid.eq(self.i.valid), self.i.ready.eq(log.i.ready)]
                    m.d.comb += [log.o.ready.eq(1), waiting.eq(~log.o.valid)]
                    m.d.sync += acc.eq(log.o.payload ^ LOG_BIAS)
                    with m.If(self.i.ready):
                        m.d.sync += was_negative.eq(negative)
                with m.Case(Op.SIGN):
                    with m.If(was_negative):
                        m.d.sync += acc.eq(-acc)
                with m.Case(Op.POWER):
                    m.d.sync += [acc.eq(power.mantissa), unit.shift.eq(power.shift)]
                with m.Case(Op.SHIFT):
                    m.d.sync += unit.shift.eq(word)
                with m.Case(Op.SET):
                    for name, register in registers.items():
                        with m.If(operand & Register[name.upper()]):
                            m.d.sync += register.eq(acc)
                with m.Case(Op.COUNT):
                    m.d.sync += [count.eq(word), index.eq(0)]
                with m.Case(Op.NEXT):
                    following = (index + 1)[: len(index)]
                    m.d.sync += index.eq(following)
                    m.d.comb += jumping.eq(following != count)
                with m.Case(Op.JUMP):
                    tests = {
                        Condition.ALWAYS: Const(1),
                        Condition.NOT_ZERO: acc.any(),
                        Condition.NEGATIVE: acc[-1],
                        Condition.NOT_NEGATIVE: ~acc[-1],
                    }
                    m.d.comb += jumping.eq(Array(tests[each] for each in Condition)[mode])
                with m.Case(Op.WAIT):
                    m.d.comb += waiting.eq(~self.i.valid)
                    m.d.sync += resting.eq(~self.i.valid)
                with m.Case(Op.FEED):
                    m.d.comb += [angle.i.valid.eq(1), waiting.eq(~angle.i.ready)]
                with m.Case(Op.SEND):
                    m.d.comb += [self.o.valid.eq(1), angle.o.ready.eq(self.o.ready)]
                    m.d.comb += waiting.eq(~self.o.ready)
                with m.Case(*_PRODUCTS):
                    m.d.comb += waiting.eq(~unit.done)
        with m.If(decoding & (op == Op.SEND)):
            m.d.sync += resting.eq(1)
        return m
