"""The adaptive classifier as a program. It follows the model's `Learner`."""

from enose.model.adaptive.arithmetic import ONE
from enose.model.adaptive.format import AdaptiveFormat
from enose.model.adaptive.guards import LEAST_SHRINK
from enose.model.adaptive.upkeep import TRIM

from .assembler import Assembler, sensed
from .concentration import Lines
from .geometry import Geometry
from .guards import Guards
from .instructions import Op, Register, Source
from .judgement import Judgement
from .upkeep import suspect


class AdaptiveProgram(Assembler):
    """Memory begins with the state. The working memory, from `free` on, needs no set-up."""

    def __init__(self, format: AdaptiveFormat, free: int) -> None:
        super().__init__(format, free)
        self._geometry = geometry = Geometry(self)
        self._judged = judgement = Judgement(self, geometry)
        self._guards = Guards(self, geometry, judgement)
        self._lines = Lines(self, geometry) if format.doses else None
        with self.loop():
            self.do(Op.WAIT)
            # The port `classes` follows each write of this word, and a reset has cleared it.
            self.let(self.state.classes, self.state.classes)
            self.set(Register.THRESHOLD, self.state.threshold)
            geometry.receive()
            geometry.look()
            judgement.judge()
            if self._lines:
                self._lines.estimate()
            with self.when(sensed(Source.LEARN) != 0):
                self._learn()
            self.load(self.state.health.at_most(self.state.ceiling))
            self.do(Op.SEND)

    def _learn(self) -> None:
        geometry, guards, classes = self._geometry, self._guards, self.state.classes
        self.let(guards.gas, geometry.gas)
        self.let(guards.taught, 0)
        label = self.local(sensed(Source.LABEL) - 1)
        with self.when((label >= 0) & (label <= classes.at_most(self.format.slots - 1))):
            self.let(guards.gas, label)
            self.let(guards.taught, 1)
        with self.when((guards.taught != 0) & (self._judged.alien != 0)):
            geometry.forget_stranger()
        with self.when((guards.taught == 0) & (self._judged.odd != 0)):
            geometry.move_stranger()
        new = self.local(guards.gas == classes)
        with self.when(new != 0):
            guards.admit()
            if self._lines:
                self._lines.admit(guards.gas)
            geometry.add_class()
            self.let(guards.move, ONE)
            self.let(guards.news, 0)
            self.let(guards.common, 0)
        with self.otherwise():
            guards.lesson()
            with self.when(self._judged.unknown == 0):
                geometry.refresh()
        self._move()
        with self.when(new == 0):
            self._reshape()
        if self._lines:
            amount = self.local(sensed(Source.AMOUNT))
            with self.when((guards.taught != 0) & (amount != 0)):
                self._lines.teach(guards.gas, amount)

    def _move(self) -> None:
        geometry, guards = self._geometry, self._guards
        geometry.aim(guards.gas)
        with self.when(guards.news != 0):
            geometry.replace(guards.replaced, guards.move)
        with self.when(guards.move != 0):
            geometry.move(guards.gas, guards.move)
        with self.when(guards.common != 0):
            geometry.move_all(guards.common)

    def _reshape(self) -> None:
        geometry, guards = self._geometry, self._guards
        with self.when(geometry.overgrown(*suspect(self, geometry, guards.gas))):
            geometry.aim_at_overgrowth()
            self.let(guards.shrink, TRIM)
            self.let(guards.grow, 0)
        with self.when(guards.shrink > LEAST_SHRINK):
            geometry.shrink(guards.shrink, guards.grow)
