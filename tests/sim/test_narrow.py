"""The small runtime for CXXRTL, against Amaranth's simulator and values worked by hand."""

import operator
from contextlib import closing

import numpy as np
import pytest
from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.back import rtlil
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from ip_cases import needs

from enose.hdl.classifier import classifier_for
from enose.hdl.toolchain.tools import yosys
from enose.model.training import train
from enose.sim import cxxrtl
from enose.sim.engine import PythonSimulation

pytestmark = needs("c++")

BINARY = "add sub mul and_ or_ xor eq ne lt le gt ge".split()  # noqa: SIM905
INPUTS = {"a": 64, "b": 64, "by": 7}


def results(a, b, by):
    """Each cell that narrow.h has, at the widths at which a word or its half is full."""
    for first, second in [(1, 1), (5, 32), (33, 30), (63, 1), (64, 64)]:
        x, y = a[:first], b[:second]
        for p, q in [(x, y), (x.as_signed(), y.as_signed())]:
            yield from (getattr(operator, name)(p, q) for name in BINARY)
            yield from (~p, -p, p >> by, p << by[:3], p << by[:5])
        yield from (x.all(), x.any(), x.xor(), x == 0, x // y, x % y, x.bit_select(by, 3))
    yield from (a[0].replicate(64), Cat(a[7:40], b[33:]), Mux(a[0], b, 0xFEDC_BA98_7654_3210))


class Everything(wiring.Component):
    def __init__(self):
        members = {name: wiring.In(width) for name, width in INPUTS.items()}
        self.count = len(self.narrow(*map(Signal, INPUTS.values())))
        members |= {f"y{n}": wiring.Out(signed(64)) for n in range(self.count)}
        super().__init__(members | {"word": wiring.Out(40), "fresh": wiring.Out(40)})

    def narrow(self, *inputs):
        return [result for result in results(*inputs) if len(result) <= 64]

    def elaborate(self, platform):
        m, a, b = Module(), self.a, self.b
        for n, result in enumerate(self.narrow(a, b, self.by)):
            m.d.comb += getattr(self, f"y{n}").eq(result)
        m.submodules.memory = memory = Memory(shape=40, depth=4, init=[7, 1 << 39])
        write = memory.write_port(granularity=10)
        old, fresh = memory.read_port(), memory.read_port(transparent_for=[write])
        m.d.comb += [write.addr.eq(a), write.en.eq(self.by), write.data.eq(b)]
        m.d.comb += [old.addr.eq(b), fresh.addr.eq(a[2:])]
        m.d.comb += [self.word.eq(old.data), self.fresh.eq(fresh.data)]
        return m


@pytest.fixture
def compiled(monkeypatch):
    """Compiles a design anew, and tells which header each attempt had."""
    attempts, compile_ = [], cxxrtl._compile

    def noting(command, sources, usual):
        attempts.append("narrow" if "narrow.h" in sources else "whole")
        return compile_(command, sources, usual)

    def power_on(text, reader="read_rtlil"):
        script = f"{reader} top; {cxxrtl.FLATTEN}"
        library = cxxrtl.compile_design(cxxrtl.find_compiler(), script, {"top": text}, clock="clk")
        return closing(cxxrtl.CompiledSimulation(library))

    monkeypatch.setattr(cxxrtl, "_compile", noting)
    return power_on, attempts


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ENOSE_CACHE", str(tmp_path))


def test_every_cell_agrees_with_amaranth_at_the_edges_of_a_word(compiled):
    (power_on, attempts), rng = compiled, np.random.default_rng(0)
    edges = [0, 1, 2**64 - 1, *(2**bits - less for bits in (4, 31, 32, 62, 63) for less in (0, 1))]
    design = Everything()
    outputs = (*(f"y{n}" for n in range(design.count)), "word", "fresh")
    with (
        power_on(rtlil.convert(design)) as fast,
        closing(PythonSimulation(Everything(), None)) as slow,
    ):
        for _ in range(300):
            for port, width in INPUTS.items():
                word = int.from_bytes(rng.bytes(8)) >> int(rng.choice([0, 0, 60]))
                word = edges[rng.integers(len(edges))] if rng.random() < 0.4 else word
                fast[port] = slow[port] = word % 2**width
            assert fast.run(1) == slow.run(1) and fast.read(outputs) == slow.read(outputs)
    assert attempts == ["narrow"]


def test_assignments_to_slices_and_to_several_values(compiled):
    power_on, attempts = compiled
    text = """module top(input clk, input [7:0] a, output [39:0] y, output [3:0] low, output carry);
        assign {carry, y[35:32], low} = a + 9'd255;
        assign {y[39:36], y[31:0]} = ~{a, 28'd0};
    endmodule"""
    with power_on(text, "read_verilog") as running:
        running["a"] = 0x5B  # the sum is 0x15A
        assert running.read(("carry", "y", "low")) == [1, 0xA5_4FFF_FFFF, 0xA]
    assert attempts == ["narrow"]


def test_a_value_of_65_bits_takes_yosyss_header(compiled):
    power_on, attempts = compiled
    text = """module top(input clk, input [63:0] a, output [63:0] mean);
        assign mean = (a + 65'hFFFFFFFFFFFFFFFF) >> 1;
    endmodule"""
    with power_on(text, "read_verilog") as running:
        running["a"] = 2**64 - 3
        assert running["mean"] == 2**64 - 2
    assert attempts == ["narrow", "whole"]


def test_the_smallest_core_is_narrow_and_settles_in_one_pass(compiled, synthetic):
    """Either loss would leave the results right, and make them three times as slow."""
    power_on, attempts = compiled
    text = rtlil.convert(classifier_for(train(synthetic, "angle")), emit_src=False)
    script = f"read_rtlil top; {cxxrtl.FLATTEN}; write_cxxrtl design.cc"
    assert "converged = true" in yosys(script, {"top": text}, "design.cc")
    with power_on(text):
        assert attempts == ["narrow"]
