"""The front end: a small accumulator processor that runs `FrontEndProgram`."""

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value, signed, unsigned
from amaranth.lib import data, stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from enose.model.frontend.settings import (
    FEATURE_WIDTH,
    FRAC_BITS,
    MAX_SENSORS,
    SAMPLE_WIDTH,
    WORD_COUNT,
    WORD_WIDTH,
    FrontEnd,
)

from ..firmware.expressions import Mode
from ..streams import BLOCK_RAM, count_up
from .assembler import Flag, Op
from .program import FrontEndProgram


def settings_port(words: int) -> wiring.Signature:
    """Writes one of so many words."""
    members = {"address": Out(range(words)), "data": Out(WORD_WIDTH), "enable": Out(1)}
    return wiring.Signature(members)


SETTINGS_PORT = settings_port(WORD_COUNT)

_WORD = signed(WORD_WIDTH + FRAC_BITS)
_OP = Shape.cast(Op)  # or Amaranth works it out anew for each word of the program
_SENSOR_BITS = exact_log2(MAX_SENSORS)


class FrontEndCore(wiring.Component):
    """Finds exposures in a stream of samples, and gives the features of each, or of every window.

    It equals `enose.model.frontend.twin.front_end`, which defines the arithmetic. An instruction
    takes two cycles and a shift one more for each bit, so `i.ready` is low for most of a frame:
    for at most `cycle_limit` cycles in all, plus the time for which `o` is held up. State, settings
    and program are in block RAM, and there is no multiplier.

    Parameters
    ----------
    frontend : the number of sensors and `continuous`, which are fixed, and the settings at
        power-on.
    steady_only : give only each sensor's steady response.
    loadable : `write` reaches all of `initial_words`, for a RAM that has no contents at power-on.

    Members
    -------
    i : unsigned 15-bit codes, one for each sensor in order, frame after frame from the reset.
    o : the feature codes of each event or window, in the order of `feature_columns`, after the
        frame at which they are due. They have 16 signed bits. No sample is taken until all have
        gone.
    found : high from an event's second step until it is over and its features have gone.
    warming : high from a reset or a write until the warm-up is over. No event starts meanwhile.
    dead, stuck, saturated : bit n is sensor n's flag, renewed after each frame.
    faulty : any of those three. A design that reads only this has a third of the flip-flops.
    write : with `enable`, `data` replaces word `address` of `FrontEnd.words()`. It is taken in any
        cycle, and outlasts a reset. The next frame to complete drops any event and is the first of
        a new warm-up; features that have begun to leave are all sent.
    """

    def __init__(
        self, frontend: FrontEnd, *, steady_only: bool = False, loadable: bool = False
    ) -> None:
        self.sensors = len(frontend.sensors)
        self._program = FrontEndProgram(frontend, steady_only=steady_only)
        self.initial_words = [word >> FRAC_BITS for word in self._program.memory]
        super().__init__(
            {
                "i": In(stream.Signature(unsigned(SAMPLE_WIDTH))),
                "o": Out(stream.Signature(signed(FEATURE_WIDTH))),
                "found": Out(1),
                "warming": Out(1),
                "dead": Out(self.sensors),
                "stuck": Out(self.sensors),
                "saturated": Out(self.sensors),
                "faulty": Out(self.sensors),
                "write": In(settings_port(len(self.initial_words) if loadable else WORD_COUNT)),
            }
        )
        self.cycle_limit = self._program.longest(lambda i: 2 + FRAC_BITS * (i.op is Op.SHIFT_DOWN))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        code, words = self._program.code, self._program.memory
        layout = data.StructLayout(
            {"operand": ceil_log2(max(len(code), len(words))), "per_sensor": 1, "op": _OP}
        )
        init = [{"operand": i.operand, "per_sensor": i.mode is Mode.ITEM, "op": i.op} for i in code]
        m.submodules.code = rom = Memory(shape=layout, depth=len(code), init=init, attrs=BLOCK_RAM)
        m.submodules.words = ram = Memory(
            shape=_WORD, depth=len(words), init=words, attrs=BLOCK_RAM
        )
        fetch, read, store = rom.read_port(), ram.read_port(), ram.write_port()
        op, operand = fetch.data.op, fetch.data.operand

        accumulator = Signal(_WORD, reset_less=True)
        negative = accumulator[-1]
        sensor = Signal(range(self.sensors))
        shifted = Signal(range(FRAC_BITS + 1))
        next_address = Signal.like(fetch.addr)
        fetched = Signal()  # low only in the first cycle, as a reset does not clear `fetch.data`
        executing = Signal()  # an instruction's word has been read
        restarted = Signal(init=1)
        cold = Signal(init=1)
        waiting, jumping = Signal(), Signal()

        low = Mux(fetch.data.per_sensor, sensor, operand[:_SENSOR_BITS])
        address = Cat(low, operand[_SENSOR_BITS:])
        m.d.comb += [
            read.addr.eq(address),
            read.en.eq(fetched & ~executing & ~self.write.enable),
            store.addr.eq(address),
            store.data.eq(accumulator),
            fetch.addr.eq(Mux(jumping, operand, next_address)),
            fetch.en.eq(~fetched | (executing & ~waiting)),
            self.o.payload.eq(accumulator[FRAC_BITS:]),
            self.warming.eq(cold | restarted),
        ]
        with m.If(fetch.en):
            m.d.sync += [next_address.eq(fetch.addr + 1), fetched.eq(1), executing.eq(0)]
            m.d.sync += shifted.eq(0)
        with m.Elif(read.en):
            m.d.sync += executing.eq(1)

        changing = Signal()
        with m.If(changing):
            m.d.sync += accumulator.eq(self._result(op, accumulator, read.data))

        with m.If(executing):
            with m.Switch(op):
                with m.Case(Op.ADD, Op.SUBTRACT, Op.LOAD, Op.NEGATE):
                    m.d.comb += changing.eq(1)
                with m.Case(Op.SHIFT_DOWN):
                    with m.If(shifted != read.data[FRAC_BITS:][: len(shifted)]):
                        m.d.comb += [waiting.eq(1), changing.eq(1)]
                        m.d.sync += shifted.eq(shifted + 1)
                with m.Case(Op.RECEIVE):
                    m.d.comb += [self.i.ready.eq(1), waiting.eq(~self.i.valid), changing.eq(1)]
                with m.Case(Op.STORE):
                    m.d.comb += [store.en.eq(1), waiting.eq(self.write.enable)]
                with m.Case(Op.SEND):
                    m.d.comb += [self.o.valid.eq(1), waiting.eq(~self.o.ready)]
                with m.Case(Op.FLAG):
                    self._set_flags(m, operand, sensor, negative, cold)
                with m.Case(Op.JUMP):
                    m.d.comb += jumping.eq(1)
                with m.Case(Op.JUMP_IF_NEGATIVE):
                    m.d.comb += jumping.eq(negative)
                with m.Case(Op.JUMP_UNLESS_NEGATIVE):
                    m.d.comb += jumping.eq(~negative)
                with m.Case(Op.JUMP_UNLESS_RESTARTED):
                    m.d.comb += jumping.eq(~restarted)
                    m.d.sync += [restarted.eq(0), cold.eq(self.warming)]
                with m.Case(Op.NEXT_SENSOR):
                    m.d.comb += jumping.eq(~count_up(m, sensor, self.sensors))

        with m.If(self.write.enable):
            m.d.comb += [
                store.addr.eq(self.write.address),
                store.data.eq(self.write.data << FRAC_BITS),
                store.en.eq(1),
            ]
            m.d.sync += restarted.eq(1)
        return m

    def _result(self, op: Value, accumulator: Value, word: Value) -> Value:
        """The accumulator's next value; see `Op` for the meaning of the bits."""
        subtract, discard, bypass = op[0], op[1], op[2]
        left = Mux(discard, 0, accumulator.as_unsigned())
        right = word.as_unsigned() ^ subtract.replicate(len(word))
        total = (Cat(Const(1), left) + Cat(subtract, right))[1:]
        other = Mux(discard, self.i.payload << FRAC_BITS, accumulator >> 1)
        return Mux(bypass, other, total)

    def _set_flags(
        self, m: Module, chosen: Value, sensor: Value, value: Value, cold: Signal
    ) -> None:
        with m.If(chosen[Flag.FOUND]):
            m.d.sync += self.found.eq(value)
        with m.If(chosen[Flag.WARMING]):
            m.d.sync += cold.eq(value)
        faults = {Flag.DEAD: self.dead, Flag.STUCK: self.stuck, Flag.SATURATED: self.saturated}
        # The program judges dead, saturated and stuck in that order.
        at_rail = Signal()
        with m.If(chosen[Flag.DEAD] | chosen[Flag.SATURATED]):
            m.d.sync += at_rail.eq(value | at_rail & chosen[Flag.SATURATED])
        updates = [(flag, bits, value) for flag, bits in faults.items()]
        for flag, bits, level in [*updates, (Flag.STUCK, self.faulty, value | at_rail)]:
            with m.If(chosen[flag]):
                # Gates, not an enable for each bit, which would cost a second cell.
                mask = Cat(sensor == index for index in range(self.sensors))
                m.d.sync += bits.eq(bits & ~mask | level.replicate(self.sensors) & mask)
