"""From the converter's pins to the classifier's vectors."""

from typing import Any

from amaranth import Module, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from enose.model.frontend.settings import WORD_COUNT

from ..converters.catalogue import CONVERTERS
from ..frontend.core import SETTINGS_PORT, FrontEndCore
from ..streams import saturated
from .config import DeviceConfig
from .sampler import Sampler
from .uart import WORD


class Sensing(wiring.Component):
    """A `Sampler` with its converter, and for a device that has a model, a `FrontEndCore`.

    Members
    -------
    adc : the converter's pins.
    o : the samples of each exposure or window.
    report : SAMPLES frames, into which `found` is copied.
    settings : words for the front end; those past its own are passed over.
    enable : no scan starts while this is low.
    exposed, warming : the front end's `found` and `warming`.
    suspect : a sensor or a converter is at fault.
    broken : and not only saturated, which a strong gas explains.
    """

    def __init__(self, config: DeviceConfig, sample_width: int) -> None:
        self._config = config
        self._shift = config.classifier.feature_shift if config.classifier else 0
        self._converter: Any = CONVERTERS[str(config.adc)](
            clock_hz=config.clock_hz, hurried=bool(config.frame_cycles)
        )
        super().__init__(
            {
                "adc": Out(self._converter.pins.signature),
                "o": Out(stream.Signature(signed(sample_width))),
                "report": Out(stream.Signature(WORD)),
                "found": In(1),
                "settings": In(SETTINGS_PORT),
                "enable": In(1, init=1),
                "exposed": Out(1),
                "warming": Out(1),
                "suspect": Out(1),
                "broken": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config = self._config
        m.submodules.sampler = sampler = Sampler(
            self._converter,
            channels=config.channel_count,
            frame_cycles=config.frame_cycles or round(config.clock_hz / config.frame_hz),
        )
        wiring.connect(m, self._converter.pins, wiring.flipped(self.adc))
        wiring.connect(m, sampler.report, wiring.flipped(self.report))
        m.d.comb += [
            sampler.enable.eq(self.enable),
            sampler.found.eq(self.found),
            sampler.warming.eq(self.warming),
            self.suspect.eq(sampler.missing | sampler.faulty.any()),
        ]
        if not config.frontend or not config.classifier:
            m.d.comb += sampler.codes.ready.eq(1)
            return m

        m.submodules.frontend = frontend = FrontEndCore(
            config.frontend, steady_only=config.classifier.steady_only
        )
        wiring.connect(m, sampler.codes, frontend.i)
        feature = frontend.o.payload.shift_right(self._shift)
        m.d.comb += [
            frontend.write.address.eq(self.settings.address),
            frontend.write.data.eq(self.settings.data),
            frontend.write.enable.eq(self.settings.enable & (self.settings.address < WORD_COUNT)),
            self.o.payload.eq(saturated(feature, len(self.o.payload))),
            self.o.valid.eq(frontend.o.valid),
            frontend.o.ready.eq(self.o.ready),
            sampler.faulty.eq(frontend.faulty),
            self.broken.eq(sampler.missing | frontend.dead.any() | frontend.stuck.any()),
            self.exposed.eq(frontend.found),
            self.warming.eq(frontend.warming),
        ]
        return m
