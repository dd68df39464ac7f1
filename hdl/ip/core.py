"""The front end and the classifier behind AXI4-Stream and AXI4-Lite ports."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from enose.model.frontend.labels import air_mask
from enose.model.modelfile import Model

from ..classifier import classifier_for
from ..device.steadier import Steadier
from ..frontend.core import FrontEndCore
from ..streams import count_up, delayed, saturated
from .axi import DATA_WIDTH, LiteSubordinate, axi_lite, axi_stream
from .framer import Framer
from .loader import Loader
from .registers import Register, RegisterMap, Window, anything

IDENTITY = int.from_bytes(b"NOSE")
CONTROL_BITS = {"hold": 0, "learn": 1, "direct": 2}
_COUNTER_WIDTH = 16


def _plain_members(component: wiring.Component, flow: wiring.Flow) -> dict[str, Any]:
    """The ports that are single signals, and not streams or buses."""
    members = component.signature.members
    names = [name for name, member in members.items() if member.is_port and member.flow == flow]
    return {name: getattr(component, name) for name in names}


def _in_bytes(fields: dict[str, Any]) -> data.FlexibleLayout:
    """A layout in which each field starts a byte."""
    placed, offset = {}, 0
    for name, shape in fields.items():
        placed[name] = data.Field(shape, offset)
        offset += -(-placed[name].width // 8) * 8
    return data.FlexibleLayout(offset, placed)


class AxiNose(wiring.Component):
    """
        s_axis -> Framer -> FrontEndCore -> classifier -> m_axis
                     +--------- direct ---------^   ^
        s_axi  -> registers, settings and state ----+

    The registers follow from the two cores' signatures: each plain output is one that is read,
    and each plain input of the classifier one that teaches. One vector is classified at a time.
    A continuous model's verdicts pass a `Steadier`, as on a board.

    After a reset, the buses wait while the front end's RAM is loaded.

    Parameters
    ----------
    options : those of `classifier_for`.

    Members
    -------
    s_axis : samples, or features while `direct` is set or if the model has no front end.
    m_axis : one beat of the layout `beat` for each vector.
    s_axi : the registers and memories of `map`.
    """

    def __init__(self, model: Model, **options: Any) -> None:
        stored = model.on_chip
        self._shift = stored.feature_shift if model.frontend else 0
        self.classifier = classifier_for(model, **options)
        self.frontend = (
            FrontEndCore(model.frontend, steady_only=stored.steady_only, loadable=True)
            if model.frontend
            else None
        )
        self.features = len(model.inputs.used)
        self.learns = stored.learns
        self.teaching = _plain_members(self.classifier, In)
        self.teaching.pop("learn", None)

        self._air = air_mask(model.classes)
        self.steadier = None
        if model.frontend and model.frontend.continuous:
            self.steadier = Steadier(self.classifier.o.payload.shape())
        self._judged = (self.steadier or self.classifier).o

        verdict = dict(self._judged.payload.shape().members)
        self.beat = _in_bytes(verdict | ({"suspect": 1} if self.frontend else {}))
        self._verdict = {
            name: Signal(field.shape, name=f"verdict_{name}") for name, field in self.beat
        }
        present = {"hold": True, "learn": self.learns, "direct": self.frontend is not None}
        control = {name: data.Field(1, bit) for name, bit in CONTROL_BITS.items() if present[name]}
        self._control = Signal(
            data.FlexibleLayout(len(CONTROL_BITS), control),
            init={"learn": 1} if self.learns else {},
        )
        self._outputs = _plain_members(self.classifier, Out)
        if self.frontend:
            self._outputs |= _plain_members(self.frontend, Out)
        if self.steadier:
            self._outputs["found"] = self.steadier.found
        self._flags = [name for name, value in self._outputs.items() if len(Value.cast(value)) == 1]
        self._status = Signal(data.StructLayout(dict.fromkeys(["idle", "held", *self._flags], 1)))
        self._verdicts, self._dropped = Signal(_COUNTER_WIDTH), Signal(_COUNTER_WIDTH)
        self._armed = {
            name: Signal.like(port, name=f"teach_{name}") for name, port in self.teaching.items()
        }
        self.map = RegisterMap(self._registers(), self._windows(model))
        super().__init__(
            {
                "s_axis": In(axi_stream(DATA_WIDTH)),
                "m_axis": Out(axi_stream(self.beat.size)),
                "s_axi": In(axi_lite(self.map.address_width)),
            }
        )

    def _registers(self) -> dict[str, Register]:
        known = sum(1 << field.offset for _, field in self._control.shape())
        registers = {
            "id": Register(Const(IDENTITY, DATA_WIDTH)),
            "control": Register(self._control, lambda word: word[:8] | known == known),
            "status": Register(self._status),
            "verdicts": Register(self._verdicts),
            "dropped": Register(self._dropped),
        }
        for name, armed in self._armed.items():
            allows = self._teachable if name == "label" else anything
            registers[f"teach_{name}"] = Register(armed, allows)
        for name, value in self._outputs.items():
            if name not in self._flags:
                registers[name] = Register(value)
        return registers | {f"last_{name}": Register(v) for name, v in self._verdict.items()}

    def _teachable(self, word: Value) -> Value:
        classifier: Any = self.classifier
        label = word[:8]
        return (label <= classifier.classes + 1) & (label <= classifier.format.slots)

    def _windows(self, model: Model) -> dict[str, Window]:
        windows = {}
        if model.frontend and self.frontend:
            port, words = self.frontend.write, len(model.frontend.words())
            windows["settings"] = Window(words, port.address, port.data, port.enable)
        if self.learns:
            classifier: Any = self.classifier
            port, words = classifier.state, classifier.format.state_words
            windows["state"] = Window(
                words, port.address, port.data, port.write, port.read, self._status.held
            )
        return windows

    def elaborate(self, platform: object) -> Module:
        m = Module()
        frontend = self.frontend
        m.submodules.classifier = classifier = self.classifier
        bus, loading = LiteSubordinate(self.map.address_width), Signal()
        m.submodules.bus = ResetInserter(loading)(bus)
        width = len(classifier.i.payload)
        m.submodules.framer = framer = Framer(
            samples=frontend.sensors if frontend else self.features,
            features=self.features,
            width=max(width, len(frontend.i.payload) + 1) if frontend else width,
        )
        wiring.connect(m, wiring.flipped(self.s_axi), bus.bus)
        wiring.connect(m, wiring.flipped(self.s_axis), framer.i)
        with m.If(framer.dropped):
            m.d.sync += self._dropped.eq(self._dropped + 1)

        sensed, suspect = Signal(), Signal()  # of the vector that is under way
        feeding, judging = Signal(), Signal()
        offered = framer.o.valid
        direct_vector = saturated(framer.o.payload, width)
        m.d.comb += [
            classifier.i.payload.eq(direct_vector),
            classifier.i.valid.eq(feeding & framer.o.valid),
            framer.o.ready.eq(feeding & ~sensed & classifier.i.ready),
            self._status.idle.eq(framer.empty & ~feeding & ~judging),
            self._status.held.eq(self._control.hold & ~feeding & (~judging | classifier.o.valid)),
        ]
        m.d.comb += [self._status[name].eq(self._outputs[name]) for name in self._flags]
        if frontend:
            m.submodules.frontend = ResetInserter(loading)(frontend)
            offered = frontend.o.valid | framer.o.valid & framer.is_direct
            self._sense(m, frontend, framer, sensed, feeding)

        with m.If(feeding):
            with m.If(classifier.i.valid & classifier.i.ready):
                with m.If(count_up(m, Signal(range(self.features), name="fed"), self.features)):
                    m.d.sync += [feeding.eq(0), judging.eq(1)]
        with m.Elif(~judging & offered & ~self._control.hold):
            m.d.sync += feeding.eq(1)
            if frontend:
                m.d.sync += sensed.eq(frontend.o.valid)
                m.d.sync += suspect.eq(frontend.o.valid & frontend.faulty.any())
            if self.learns:
                self._begin_lesson(m, frontend.o.valid if frontend else Const(0))

        m.d.comb += [self.m_axis.tlast.eq(1), self._judged.ready.eq(~self.m_axis.tvalid)]
        m.d.comb += self.m_axis.tdata.eq(Cat(map(_whole_bytes, self._verdict.values())))
        with m.If(self._judged.valid & self._judged.ready):
            m.d.sync += [self.m_axis.tvalid.eq(1), self._verdicts.eq(self._verdicts + 1)]
            m.d.sync += judging.eq(0)
            for name, kept in self._verdict.items():
                m.d.sync += kept.eq(suspect if name == "suspect" else self._judged.payload[name])
        with m.Elif(self.m_axis.tready):
            m.d.sync += self.m_axis.tvalid.eq(0)
        # Last, so that a label that is written as a vector starts waits for the next one.
        self.map.serve(m, bus)
        if self.learns:
            self._recount(m)
        if frontend:
            port = frontend.write
            m.submodules.loader = loader = Loader(port.signature.flip(), frontend.initial_words)
            m.d.comb += loading.eq(loader.busy)
            with m.If(loading):
                wiring.connect(m, loader.write, port)
        return m

    def _sense(
        self, m: Module, frontend: FrontEndCore, framer: Framer, sensed: Value, feeding: Value
    ) -> None:
        """Send samples to the front end, and its features to the classifier."""
        vector, value = self.classifier.i, framer.o.payload
        m.d.comb += [
            framer.direct.eq(self._control.direct),
            frontend.i.payload.eq(Mux(value < 0, 0, saturated(value, len(frontend.i.payload) + 1))),
            frontend.i.valid.eq(framer.o.valid & ~framer.is_direct),
        ]
        with m.If(~framer.is_direct):
            m.d.comb += framer.o.ready.eq(frontend.i.ready)
        with m.If(~frontend.i.ready):
            m.d.comb += self._status.idle.eq(0)
        with m.If(sensed):
            feature = frontend.o.payload.shift_right(self._shift)
            m.d.comb += [
                vector.payload.eq(saturated(feature, len(vector.payload))),
                vector.valid.eq(feeding & frontend.o.valid),
                frontend.o.ready.eq(feeding & vector.ready),
            ]
        if steadier := self.steadier:
            m.submodules.steadier = steadier
            wiring.connect(m, self.classifier.o, steadier.i)
            m.d.comb += [
                steadier.sensing.eq(sensed),
                steadier.clear.eq(frontend.warming),
                steadier.air.eq(self._air),
            ]

    def _recount(self, m: Module) -> None:
        """A reset keeps the state but not the port `classes`, which follows writes of its word."""
        classifier: Any = self.classifier
        port, reading = classifier.state, Signal(init=1)
        m.d.sync += reading.eq(0)
        writing = delayed(m, reading, reset=True)
        with m.If(reading | writing):
            m.d.comb += [
                port.address.eq(classifier.format.regions["classes"].start),
                port.data.eq(port.read),
                port.write.eq(writing),
            ]

    def _begin_lesson(self, m: Module, sensed: Value) -> None:
        """A label teaches one vector. It waits while learning is off or a sensor is broken."""
        classifier: Any = self.classifier
        labelled, broken, wary = self._armed["label"].any(), Const(0), Const(0)
        if self.frontend:
            broken = sensed & (self.frontend.dead.any() | self.frontend.stuck.any())
        if self.steadier:
            # One window of each stay self-trains, so a long one cannot crowd out the other gases.
            wary = sensed & ~self.steadier.changed
        teaches = self._control.learn & labelled & ~broken
        m.d.sync += classifier.learn.eq(teaches | self._control.learn & ~labelled & ~wary)
        for name, armed in self._armed.items():
            m.d.sync += self.teaching[name].eq(Mux(teaches, armed, armed.init))
            with m.If(teaches):
                m.d.sync += armed.eq(armed.init)


def _whole_bytes(field: Signal) -> Value:
    """`field`, extended by its sign or by zeros."""
    value = Value.cast(field)
    filling = value[-1] if value.shape().signed else Const(0)
    return Cat(value, filling.replicate(-len(value) % 8))
