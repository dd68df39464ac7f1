"""The stream handshakes of the angle core and its parts, proved for all inputs and resets."""

import numpy as np
import pytest
from amaranth import Module, Signal
from amaranth.hdl import Assert, Assume
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from formal import Refuted, conserved, past, prove, steady, transfer, within

from enose.hdl.angle.arccos import Arccos
from enose.hdl.angle.core import AngleCore
from enose.hdl.angle.cosine import Cosine
from enose.hdl.angle.nearest import NearestCentroid
from enose.hdl.streams import Alternating, Buffer, count_up
from enose.model.angle.format import AngleFormat, AngleParameters

WORDS = {"sample_width": 4, "centroid_width": 4, "cosine_frac_bits": 4, "angle_frac_bits": 4}
SMALL = AngleFormat(sensors=2, **WORDS)
TABLE = AngleFormat(sensors=2, arccos_table_bits=2, **WORDS)
CENTROIDS = np.array([[7, 1], [-2, 7]])


def prove_stream(block, *, holds, latency=None, words=1, given=1):
    """For each `words` inputs one output comes, within `latency` cycles, and waits unchanged."""
    m = Module()
    m.submodules.block = block
    m.d.comb += [Assume(steady(m, block.i) & given), Assert(steady(m, block.o))]
    entering = transfer(block.i)
    if words > 1:
        with m.If(entering):
            entering &= count_up(m, Signal(range(words)), words)
    inside = conserved(m, entering, transfer(block.o), most=holds)
    m.d.comb += Assert(~block.o.valid | (inside != 0) | block.i.valid)
    if latency:
        owed = inside != 0 if holds else block.i.valid
        within(m, owed & ~block.o.valid, latency)
    prove(m, block, covers=[transfer(block.o) & past(m, block.o.valid) & (inside == holds)])


def test_buffer():
    prove_stream(Buffer(3), holds=1, latency=1)


def test_buffers_that_take_turns():
    prove_stream(Alternating(Buffer(3), Buffer(3)), holds=2, latency=1)


def test_buffer_gives_what_it_took():
    m = Module()
    m.submodules.block = block = Buffer(3)
    taken = Signal(3)
    with m.If(transfer(block.i)):
        m.d.sync += taken.eq(block.i.payload)
    m.d.comb += Assert(~block.o.valid | (block.o.payload == taken))
    prove(m, block, covers=[block.o.valid & (taken == 5)])


@pytest.mark.parametrize(("sensors", "lanes", "holds"), [(2, 2, 2), (2, 8, 3), (7, 8, 3)])
def test_nearest_centroid(sensors, lanes, holds):
    format = AngleFormat(sensors=sensors, **WORDS)
    block = NearestCentroid(format, np.pad(CENTROIDS, [(0, 0), (0, sensors - 2)]), lanes=lanes)
    prove_stream(block, holds=holds, latency=block.busy_cycles + 8, words=sensors)


def test_nearest_centroid_without_ram():
    block = NearestCentroid(SMALL, CENTROIDS, lanes=4, ram=False)
    prove_stream(block, holds=2, latency=block.loading_cycles + block.busy_cycles, words=2)


def test_cosine():
    latency = SMALL.root_width + SMALL.cosine_frac_bits + 2 + SMALL.norm_width
    block = Cosine(SMALL, 1)
    match = block.i.payload
    prove_stream(block, holds=1, latency=latency, given=match.zero == (match.energy == 0))


@pytest.mark.parametrize(("format", "latency"), [(SMALL, 18), (TABLE, 1)], ids=["series", "table"])
def test_arccos(format, latency):
    prove_stream(Arccos(format, 1), holds=0, latency=latency)


@pytest.mark.parametrize(
    ("format", "lanes", "holds", "timely"),
    [
        (SMALL, 4, 3, False),  # the bound on its latency takes most of the time to prove
        pytest.param(SMALL, 4, 3, True, marks=pytest.mark.long),
        pytest.param(TABLE, 8, 6, True, marks=pytest.mark.long),
    ],
)
def test_core(format, lanes, holds, timely):
    core = AngleCore(AngleParameters(format, CENTROIDS, np.array([0, 1]), 12), lanes=lanes)
    prove_stream(core, holds=holds, latency=core.latency_bound if timely else None, words=2)


class BrokenBuffer(wiring.Component):
    i: In(stream.Signature(3))
    o: Out(stream.Signature(3))

    def __init__(self, fault):
        self.fault = fault
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        m.d.comb += self.i.ready.eq(~self.o.valid)
        rare = self.i.payload == 5
        with m.If(self.i.ready):
            arrives = self.i.valid & ~(rare & (self.fault == "loses"))
            m.d.sync += [self.o.payload.eq(self.i.payload), self.o.valid.eq(arrives)]
        with m.Elif(self.o.ready):
            m.d.sync += self.o.valid.eq(rare & (self.fault == "repeats"))
        with m.Elif(rare & (self.fault == "changes")):
            m.d.sync += self.o.payload.eq(0)
        return m


def test_the_broken_buffer_is_sound_without_a_fault():
    prove_stream(BrokenBuffer(None), holds=1, latency=1)


@pytest.mark.parametrize("fault", ["loses", "repeats", "changes"])
def test_a_broken_block_is_refuted(fault):
    with pytest.raises(Refuted):
        prove_stream(BrokenBuffer(fault), holds=1, latency=1)


def test_arccos_needs_its_input_held():
    m = Module()
    m.submodules.block = block = Arccos(SMALL, 1)
    m.d.comb += Assert(steady(m, block.o))
    with pytest.raises(Refuted):
        prove(m, block)


def test_a_fault_is_found_however_late():
    m, counter = Module(), Signal(7)
    m.d.sync += counter.eq(counter + 1)
    m.d.comb += Assert(counter != 100)
    with pytest.raises(Refuted, match="cycle 100"):
        prove(m)


def test_assumptions_that_forbid_everything_are_noticed():
    m = Module()
    m.submodules.block = block = Buffer(3)
    m.d.comb += [Assume(~block.i.valid), Assert(steady(m, block.o))]
    with pytest.raises(AssertionError, match="no run reaches"):
        prove(m, block, covers=[block.o.valid])
