"""The whole device, from converter pins to UART pins."""

from typing import Any

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from enose.model.frontend.labels import air_mask

from ..adaptive.core import AdaptiveCore
from ..classifier import classifier_for
from .config import DeviceConfig
from .controller import Controller, FixedDispatcher
from .image import AIR_WORD, Layout
from .keeper import Keeper
from .learning import LearningDispatcher
from .sensing import Sensing
from .spi import FLASH_PINS
from .steadier import Steadier
from .uart import FrameMerger, FrameReceiver, FrameSender
from .wire import BLOCK_WORDS, pack_text

LAMPS = data.StructLayout({"red": 1, "green": 1, "gas": 5})
_NO_VERDICT = data.StructLayout({"angle": 0, "unknown": 0, "gas": 0})


class Device(wiring.Component):
    """
        adc -> Sensing -----------------> Controller <-> classifier
                  |                        ^      |
        tx <- FrameSender <- FrameMerger <-|------+
        rx -> FrameReceiver ---------------+

    `DeviceConfig` says which parts there are. A dispatcher chooses the controller's jobs, and a
    learning one comes with a `Keeper`. A continuous model's verdicts pass a `Steadier`.

    Members
    -------
    rx, tx : the UART.
    adc : the converter's pins, if there is one.
    flash, button : if the model learns.
    found : an exposure is under way; for a continuous model, a gas is there.
    lamps : `LAMPS`. Green is a known gas, red an unknown one or a fault, and `gas` the nearest
        class's index. Both are lit while the next exposure is to be taught as `gas`.
    """

    def __init__(self, config: DeviceConfig) -> None:
        self.config = config
        members: dict[str, Any] = {"rx": In(1, init=1), "tx": Out(1, init=1)}
        members |= {"found": Out(1), "lamps": Out(LAMPS)}
        self._classifier: Any = None
        if config.classifier and config.learns:
            format = config.classifier.format
            self._layout = Layout.of(format)
            spare_words = self._layout.words - format.state_words
            # Its state comes from the flash.
            self._classifier = AdaptiveCore(
                format, None, lanes=config.lanes, spare_words=spare_words
            )
            members |= {"flash": Out(FLASH_PINS), "button": In(1)}
        elif config.model:
            self._classifier = classifier_for(config.model, lanes=config.lanes)
        self._sample_width = len(self._classifier.i.payload) if self._classifier else 1
        if config.adc:
            self._sensing = Sensing(config, self._sample_width)
            members["adc"] = self._sensing.signature.members["adc"]
        super().__init__(members)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, classifier = self.config, self._classifier
        verdicts = classifier.o if classifier else None
        dispatcher: Any = self._learning(m) if config.learns else FixedDispatcher()
        if config.learns:
            wiring.connect(m, verdicts, dispatcher.i)
            verdicts = dispatcher.o
        if verdicts and config.continuous:
            m.submodules.steadier = steadier = Steadier(verdicts.payload.shape())
            wiring.connect(m, verdicts, steadier.i)
            verdicts = steadier.o

        m.submodules.dispatcher = dispatcher
        m.submodules.controller = controller = Controller(
            features=config.classifier.features if config.classifier else 0,
            sample_width=self._sample_width,
            verdict=verdicts.payload.shape() if verdicts else _NO_VERDICT,
            extras=[*config.extras, "steady"] if config.continuous else config.extras,
            description=pack_text(config.description()),
            block_words=BLOCK_WORDS if config.learns else 0,
        )
        wiring.connect(m, dispatcher.orders, controller.orders)
        if classifier:
            m.submodules.classifier = classifier
            wiring.connect(m, controller.vector, classifier.i)
            wiring.connect(m, verdicts, controller.verdict)
        self._line(m, controller)
        if config.adc:
            self._sense(m, controller, dispatcher)

        shown = Signal.like(controller.shown)
        m.d.comb += shown.eq(controller.shown)
        if config.continuous:
            self._steady(m, steadier, controller, dispatcher)
            known = steadier.shown.any()
            m.d.comb += [shown.known.eq(known), shown.unknown.eq(~known & steadier.found)]
            m.d.comb += shown.gas.eq(steadier.shown - known)
        status = controller.orders.status
        fault = status.suspect | status.no_model | status.factory_fallback | status.save_failed
        with m.If(status.armed.any()):
            m.d.comb += self.lamps.eq(Cat(Const(0b11), status.armed - 1))
        with m.Else():
            m.d.comb += self.lamps.eq(Cat(shown.unknown | fault, shown.known, shown.gas))
        return m

    def _line(self, m: Module, controller: Controller) -> None:
        bit_cycles = self.config.bit_cycles
        m.submodules.receiver = receiver = FrameReceiver(
            bit_cycles=bit_cycles, most_words=controller.most_words
        )
        m.submodules.sender = sender = FrameSender(bit_cycles=bit_cycles)
        m.d.comb += [receiver.rx.eq(self.rx), self.tx.eq(sender.tx)]
        wiring.connect(m, receiver.frame, controller.command)
        if self.config.adc:
            m.submodules.merger = merger = FrameMerger()
            wiring.connect(m, controller.reply, merger.i[0])
            wiring.connect(m, self._sensing.report, merger.i[1])
            wiring.connect(m, merger.o, sender.i)
        else:
            wiring.connect(m, controller.reply, sender.i)

    def _learning(self, m: Module) -> LearningDispatcher:
        config, classifier = self.config, self._classifier
        dispatcher = LearningDispatcher(
            verdict=classifier.o.payload.shape(),
            slots=classifier.format.slots,
            state_words=self._layout.words,
            settings_block=self._layout.settings_block,
            save_seconds=config.save_seconds,
        )
        m.submodules.keeper = keeper = Keeper(
            words=self._layout.words,
            first_block=config.flash_block,
            clock_hz=config.clock_hz,
            second_cycles=config.second_cycles or config.clock_hz,
        )
        wiring.connect(m, dispatcher.store, keeper.store)
        wiring.connect(m, dispatcher.memory, keeper.memory)
        wiring.connect(m, keeper.state, classifier.state)
        wiring.connect(m, keeper.flash, wiring.flipped(self.flash))
        m.d.comb += [
            classifier.learn.eq(dispatcher.learn),
            classifier.label.eq(dispatcher.label),
            classifier.amount.eq(dispatcher.amount),
            dispatcher.classes.eq(classifier.classes),
            keeper.button.eq(self.button),
            dispatcher.press.eq(keeper.press),
            dispatcher.second.eq(keeper.second),
        ]
        return dispatcher

    def _sense(self, m: Module, controller: Controller, dispatcher: Any) -> None:
        m.submodules.sensing = sensing = self._sensing
        wiring.connect(m, sensing.adc, wiring.flipped(self.adc))
        wiring.connect(m, sensing.o, controller.sensed)
        m.d.comb += [
            dispatcher.suspect.eq(sensing.suspect),
            self.found.eq(sensing.exposed),
            sensing.found.eq(self.found),
        ]
        if self.config.learns:
            wiring.connect(m, dispatcher.settings, sensing.settings)
            m.d.comb += sensing.enable.eq(dispatcher.configured)
            m.d.comb += [
                dispatcher.between.eq(~sensing.exposed),
                dispatcher.broken.eq(sensing.broken),
            ]

    def _steady(
        self, m: Module, steadier: Steadier, controller: Controller, dispatcher: Any
    ) -> None:
        assert self.config.model
        m.d.comb += [
            steadier.sensing.eq(controller.reporting),
            steadier.clear.eq(self._sensing.warming),
            self.found.eq(steadier.found),
        ]
        if not self.config.learns:
            m.d.comb += steadier.air.eq(air_mask(self.config.model.classes))
            return
        settings = dispatcher.settings
        with m.If(settings.enable & (settings.address >= AIR_WORD)):
            m.d.sync += steadier.air.word_select(settings.address[0], 16).eq(settings.data)
        # One window of each stay self-trains, so that a long one cannot crowd out the other gases.
        m.d.comb += dispatcher.wary.eq(~steadier.changed)
        m.d.comb += dispatcher.between.eq(controller.sensed.ready)
