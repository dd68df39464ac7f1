from contextlib import closing

import numpy as np
import pytest
import trial
from adaptive_cases import blind, blobs, dosed, drawn, eventful
from amaranth import Module
from amaranth.hdl import Assert, Assume
from formal import conserved, prove, steady, transfer
from icarus import stream_in_icarus

from enose.hdl.adaptive.core import AdaptiveCore
from enose.hdl.adaptive.logarithm import Logarithm
from enose.hdl.export import to_verilog
from enose.model.adaptive import stream as twin
from enose.model.adaptive.arithmetic import log2
from enose.model.adaptive.format import FIELDS
from enose.model.dataset import Dataset, concatenate
from enose.model.options import TrainingOptions
from enose.model.protocol import Setting, schedule
from enose.model.readers.sources import read
from enose.model.training import train
from enose.sim.compare import RunOptions, compare
from enose.sim.cores import read_state
from enose.sim.harness import simulation, simulation_maker, stream, unpack


def assert_equal(model, rows, **options):
    result = compare(model, rows, RunOptions(**options))
    assert (result.mismatches, result.state_mismatches) == (0, 0), result.first_mismatch
    return result


@pytest.mark.parametrize(
    ("features", "classes", "lanes", "words"),
    [
        (2, 2, None, {}),
        (7, 15, 3, {"whitener": 12, "cosine": 10, "table": 6}),
        pytest.param(19, 31, None, {"cosine": 18, "order": 2}, marks=pytest.mark.long),
    ],
)
def test_it_equals_the_twin_through_every_kind_of_event(features, classes, lanes, words):
    rng = np.random.default_rng(features)
    data = blobs(rng, features, classes)
    model = train(data, options=TrainingOptions(words=words, threshold_degrees=30))
    rows = concatenate([eventful(data, rng) for _ in range(2)])
    assert_equal(model, rows, lanes=lanes)
    assert_equal(model, rows, lanes=lanes, learn=True)
    assert_equal(model, rows.take(slice(100)), lanes=lanes, learn=True, stall_seed=1)


def test_it_equals_the_twin_with_concentrations():
    rng = np.random.default_rng(0)
    data = dosed(rng, 5, 2, each=30)
    assert_equal(train(data), concatenate([eventful(data, rng, rows=8), data]), learn=True)


def test_it_equals_the_twin_where_exemplars_lead(cases):
    data = read(cases / "several-clusters")
    model = train(data)
    assert model.classifier.state.mean_odds < 0
    assert_equal(model, eventful(data, np.random.default_rng(0)), learn=True)


@pytest.mark.long
@pytest.mark.parametrize("name", trial.SIX)
def test_it_equals_the_twin_on_each_array(real_data, name):
    x, y, rows, labels, _, _ = trial.stream_of(trial.array(name), 1, 0, None, "shuffled")
    model = train(Dataset.from_arrays(x, y))
    assert_equal(model, Dataset.from_arrays(rows, labels), learn=True)


@pytest.mark.long
def test_it_equals_the_twin_on_real_drift(uci):
    first, *later = uci.by_batch()
    rng, parts = np.random.default_rng(0), []
    for batch in later:
        taught, rest = schedule(batch.targets(batch.classes), Setting(1), rng)
        parts += [batch.take(taught), blind(batch.take(rest[:80]))]
    assert_equal(train(first), concatenate(parts), learn=True)


def test_sixteen_classes_of_128_features_take_under_150_000_cycles():
    rng = np.random.default_rng(0)
    data = blobs(rng, 128, 15)
    model, rows = train(data), eventful(data, rng, rows=12)
    core = AdaptiveCore(model.classifier.format, model.classifier.state)
    cycles = []
    with simulation(core) as running:
        running["learn"] = 1
        for row, target in zip(
            model.encode(rows), rows.targets(model.classes_after(rows)), strict=True
        ):
            running["label"] = int(target) + 1
            cycles.append(stream(running, row, 1, cycle_limit=core.latency_bound).cycles)
        assert running["classes"] == 16
        _, after = model.learn_all(rows)
        words = np.fromiter(read_state(running, core.format.state_words), np.uint16)
    assert words.astype(np.int16).tolist() == after.classifier.words
    assert 60_000 < max(cycles) <= 150_000


@pytest.fixture(scope="module")
def model(synthetic):
    return train(synthetic)


@pytest.fixture(scope="module")
def core(model):
    return AdaptiveCore(model.classifier.format, model.classifier.state, spare_words=5)


@pytest.fixture(scope="module")
def power_on(core):
    make = simulation_maker(core)
    return lambda: closing(make(None))


def write_words(running, words):
    running["state__write"] = 1
    for address, word in enumerate(words):
        running["state__address"], running["state__data"] = address, int(word) & 0xFFFF
        running.run(1)
    running["state__write"] = 0


def assert_learns(running, core, state, samples, label=0):
    running["learn"], running["label"] = 1, label
    run = stream(running, samples, len(samples), cycle_limit=len(samples) * core.latency_bound)
    target = label - 1 if label <= state.classes + 1 else -1
    wanted, after = twin.learn(core.format, state, samples, np.full(len(samples), target))
    got = unpack(run.payloads, core.o.payload.shape())
    for name, values in wanted._asdict().items():
        assert np.array_equal(got[name], values), name
    words = np.fromiter(read_state(running, core.format.state_words), np.uint16)
    assert np.array_equal(words.astype(np.int16), after.to_words(core.format))


@pytest.mark.parametrize("seed", range(12))
def test_it_equals_the_twin_from_extreme_states_and_samples(model, core, power_on, seed):
    rng, start = np.random.default_rng(seed), model.classifier.state

    def extreme(like, lowest, highest):
        values = [lowest, highest, max(lowest, 0), rng.integers(lowest, highest)]
        return rng.choice(values, np.shape(like), p=rng.dirichlet(np.ones(4) / 2))

    ranges = {
        name: field.span
        for name, field in FIELDS.items()
        if not field.derived and not isinstance(field.span, str)
    }
    state = start.changed(
        **{name: extreme(getattr(start, name), *span).tolist() for name, span in ranges.items()}
    )
    samples = extreme(np.empty((30, 16)), -(2**23), 2**23 - 1)
    with power_on() as running:
        write_words(running, state.to_words(core.format))
        assert_learns(running, core, state, samples, label=seed % 3)


def test_a_label_out_of_range_counts_as_none(model, core, power_on, synthetic):
    with power_on() as running:
        assert_learns(running, core, model.classifier.state, model.encode(synthetic)[:5], label=9)


def test_a_loaded_state_takes_over_and_outlasts_resets(model, core, power_on, synthetic):
    rng = np.random.default_rng(0)
    other = model.learn(eventful(synthetic, rng))[1].classifier
    samples = model.encode(drawn(synthetic, 10, rng))
    with power_on() as running:
        write_words(running, [*other.words, 1, 2, 3, 4, 5])
        assert running["classes"] == 7
        for cycles in rng.integers(1, 2500, 20):
            running["i__valid"] = 1
            running.run(int(cycles))
            running["i__valid"] = 0
            running.reset()
        assert_learns(running, core, other.state, samples)
        assert list(read_state(running, len(other.words) + 5))[-5:] == [1, 2, 3, 4, 5]


def test_a_planted_fault_shows(model, synthetic):
    assert compare(model, synthetic.take(slice(5)), RunOptions(plant_fault=True)).mismatches


def test_amaranths_simulator_agrees():
    data = blobs(np.random.default_rng(0), 3, 2)
    assert_equal(train(data), data.take(slice(2)), learn=True, simulator="amaranth")


@pytest.mark.parametrize("count", [2, pytest.param(8, marks=pytest.mark.long)])
def test_the_exported_verilog_learns_in_icarus(model, core, synthetic, count):
    rows = eventful(synthetic, np.random.default_rng(0), rows=2).take(slice(count))
    samples, targets = model.encode(rows), rows.targets(model.classes)
    held = np.full(count, targets[-1])
    wanted, _ = twin.learn(core.format, model.classifier.state, samples, held)
    got = stream_in_icarus(
        to_verilog(model),
        len(rows),
        cycle_limit=len(rows) * core.latency_bound,
        held={"learn": 1, "label": targets[-1] + 1},
        i_sample=samples,
    )
    for name, values in wanted._asdict().items():
        assert np.array_equal(got[f"o_{name}"], values), name


def test_the_logarithm_equals_the_twin():
    rng = np.random.default_rng(0)
    numbers = np.r_[0:5000, 2**38 - 1, (2 ** rng.uniform(0, 38, 20_000)).astype(np.int64)]
    with simulation(Logarithm(38)) as running:
        run = stream(running, numbers, len(numbers), cycle_limit=16 * len(numbers), stall_seed=0)
    assert np.array_equal(run.payloads, log2(numbers))


@pytest.mark.parametrize("width", [8, pytest.param(12, marks=pytest.mark.long)])
def test_proof_that_the_logarithm_loses_and_repeats_nothing(width):
    m = Module()
    m.submodules.block = block = Logarithm(width)
    m.d.comb += [Assume(steady(m, block.i)), Assert(steady(m, block.o))]
    conserved(m, transfer(block.i), transfer(block.o), most=1)
    prove(m, block, covers=[transfer(block.o)])
