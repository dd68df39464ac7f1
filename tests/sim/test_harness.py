import re
import shutil
import sys

import numpy as np
import pytest
from amaranth import Fragment, signed
from amaranth.lib import data
from payloads import as_values, pack

from enose.hdl.streams import Buffer
from enose.hdl.toolchain.tools import ToolError
from enose.model.errors import CheckError, InputError
from enose.sim import cxxrtl, harness
from enose.sim.cores import RunOptions
from enose.sim.harness import simulation, stall_pattern, stream, unpack

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")

WORD = signed(40)  # CXXRTL keeps this in two parts
VALUES = [0, -1, 2**39 - 1, -(2**39), 2**32, 5]


@pytest.fixture
def compiler():
    if not cxxrtl.find_compiler():
        pytest.skip("no C++ compiler")


@pytest.fixture(params=["cxxrtl", "amaranth"])
def simulator(request):
    if request.param == "cxxrtl":
        request.getfixturevalue("compiler")
    return request.param


@pytest.fixture
def running(simulator):
    with simulation(Buffer(WORD), simulator) as running:
        assert running.name == simulator
        yield running


def test_what_goes_in_comes_out(running):
    run = stream(running, VALUES, 6, cycle_limit=12)
    assert (as_values(run.payloads, WORD).tolist(), run.cycles) == (VALUES, 12)


def test_the_cycle_limit(running):
    with pytest.raises(CheckError, match="took 6 of 6 inputs and gave 5 of 6 outputs in 11 cycles"):
        stream(running, VALUES, 6, cycle_limit=11)


def test_the_cycle_limit_under_stalls(running):
    with pytest.raises(CheckError, match="took 1 of 6 inputs"):
        stream(running, VALUES, 0, cycle_limit=10, stall_seed=0, longest_stall=2)


def test_stepping_watching_and_resetting(running):
    assert running.run(5, watch=["o__valid"]) == 5
    running["i__payload"] = -2
    running["i__valid"] = 1
    assert running.run(5, watch=["o__valid"]) == 1
    assert running.read(("o__valid", "i__ready", "o__payload")) == [1, 0, 2**40 - 2]
    running.reset()
    assert running["o__valid"] == 0


def test_both_engines_stall_alike(compiler):
    cycles = []
    for simulator in ("cxxrtl", "amaranth"):
        with simulation(Buffer(WORD), simulator) as running:
            runs = [stream(running, range(50), 50, cycle_limit=100, stall_seed=s) for s in (0, 1)]
        assert [run.payloads.tolist() for run in runs] == [list(range(50))] * 2
        cycles.append([run.cycles for run in runs])
    assert cycles[0] == cycles[1]
    assert 100 < min(cycles[0]) < max(cycles[0])


def test_stalls_are_seeded_and_of_every_kind():
    assert stall_pattern(None, 64).tolist() == [0]
    assert set(stall_pattern(3, 64)) == {0, 1, 2, 3}
    assert np.array_equal(stall_pattern(3, 64), stall_pattern(3, 64))
    with pytest.raises(InputError, match="seed"):
        RunOptions(stall_seed=-1)


def test_a_vcd_holds_the_payloads(simulator, tmp_path):
    with simulation(Buffer(WORD), simulator, tmp_path / "a.vcd") as running:
        stream(running, [0x5A5, 0x3C3], 2, cycle_limit=4)
    header, changes = (tmp_path / "a.vcd").read_text().split("$enddefinitions")
    code = re.search(r"\$var \w+ 40 (\S+) o__payload", header)[1]
    values = [int(bits, 2) for bits in re.findall(rf"^b(\d+) {re.escape(code)}$", changes, re.M)]
    assert [value for value in values if value] == [0x5A5, 0x3C3]
    assert len(list(tmp_path.iterdir())) == 1


def test_without_a_compiler_it_says_so_once_and_falls_back(monkeypatch, tmp_path, caplog):
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "ziglang", None)  # as if it were not installed
    harness._say_no_compiler.cache_clear()
    for _ in range(2):
        with simulation(Buffer(WORD)) as running:
            assert running.name == "amaranth"
            assert stream(running, [7], 1, cycle_limit=2).payloads.tolist() == [7]
    assert caplog.text.count("no C++ compiler found") == 1
    with pytest.raises(InputError, match="needs a C"):
        harness.choose_simulator("cxxrtl")


def test_a_design_is_compiled_once(compiler, monkeypatch):
    harness.simulation_maker(Buffer(WORD), "cxxrtl")
    monkeypatch.setattr(cxxrtl, "yosys", lambda *_: pytest.fail("compiled again"))
    with simulation(Buffer(WORD), "cxxrtl") as running:
        assert running["i__ready"] == 1


@pytest.mark.skipif(not shutil.which("false"), reason="needs the program `false`")
def test_a_failed_compilation_is_reported_and_not_cached(monkeypatch, tmp_path):
    monkeypatch.setenv("CXX", "false")
    monkeypatch.setenv("ENOSE_CACHE", str(tmp_path))
    with pytest.raises(ToolError, match="false failed"):
        harness.simulation_maker(Buffer(WORD))
    assert not list(tmp_path.rglob("*.so"))


def test_fields_worked_by_hand():
    layout = data.StructLayout({"low": signed(4), "none": 0, "high": 3})
    payloads = pack(layout, low=[-1, 7], high=[2, 0])
    assert payloads.tolist() == [0b010_1111, 0b000_0111]
    fields = {name: values.tolist() for name, values in unpack(payloads, layout).items()}
    assert fields == {"low": [-1, 7], "none": [0, 0], "high": [2, 0]}


def test_a_port_wider_than_64_bits_is_refused(simulator):
    design = Buffer(65)
    Fragment.get(design, None)  # or Amaranth warns later that it was never used
    with pytest.raises(InputError, match="__payload has 65 bits"):
        with simulation(design, simulator):
            pass
