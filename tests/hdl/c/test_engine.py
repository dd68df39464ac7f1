import pickle
from pathlib import Path

import numpy as np
import pytest
from adaptive_cases import blind, blobs, eventful
from ip_cases import needs

from enose.model.adaptive.format import FIELDS
from enose.model.dataset import concatenate
from enose.model.errors import InputError
from enose.model.options import TrainingOptions
from enose.model.protocol import Setting, schedule
from enose.model.training import train
from enose.sim import native
from enose.sim.native import accelerated, run_c

pytestmark = needs("cc")


def assert_equal(stored, samples, targets=None):
    (got, words), (wanted, after) = run_c(stored, samples, targets), stored.twin(samples, targets)
    for name in wanted._fields:
        assert np.array_equal(getattr(got, name), getattr(wanted, name)), name
    assert words.tolist() == after.words


@pytest.mark.parametrize("most", [100, pytest.param(None, marks=pytest.mark.long)])
def test_it_equals_the_twin_on_the_uci_stream(uci, most):
    first, *later = uci.by_batch()
    rng, parts, model = np.random.default_rng(0), [], train(first)
    for batch in later:
        taught, rest = schedule(batch.targets(batch.classes), Setting(1), rng)
        parts += [batch.take(taught), blind(batch.take(rest[:most]))]
    rows = concatenate(parts)
    assert_equal(model.classifier, model.encode(rows), rows.targets(model.classes))
    assert_equal(model.classifier, model.encode(rows))


@pytest.mark.parametrize(
    "words",
    [
        {},
        {"sample": 4, "centroid": 5, "cosine": 4, "order": 0},
        {"sample": 16, "centroid": 16, "cosine": 18, "order": 7},
        {"cosine": 10, "table": 6},
    ],
)
def test_angle_equals_the_twin_in_any_format(synthetic, words):
    stored = train(synthetic, "angle", TrainingOptions(words=words, centroids=2)).classifier
    vectors = np.random.default_rng(0).normal(size=(3000, stored.features)) ** 5
    samples = stored.encode(np.vstack([synthetic.values, -synthetic.values, vectors, 0 * vectors]))
    assert_equal(stored, samples)


@pytest.fixture(scope="module")
def data():
    return blobs(np.random.default_rng(0), 7, 5)


@pytest.fixture(scope="module")
def model(data):
    return train(data)


@pytest.mark.parametrize("seed", range(8))
def test_it_equals_the_twin_from_extreme_states_and_samples(model, seed):
    rng, start = np.random.default_rng(seed), model.classifier.state

    def extreme(shape, lowest, highest):
        values = [lowest, highest, max(lowest, 0), rng.integers(lowest, highest)]
        return rng.choice(values, shape, p=rng.dirichlet(np.ones(4) / 2))

    changes = {
        name: extreme(np.shape(getattr(start, name)), *field.span).tolist()
        for name, field in FIELDS.items()
        if field.axes and not field.derived and not isinstance(field.span, str)
    }
    stored = model.classifier.changed(state=start.changed(**changes))
    assert_equal(stored, extreme((30, 7), -(2**23), 2**23 - 1), rng.integers(-1, 5, 30))


def test_an_accelerated_model_learns_the_same_also_in_another_process(model, data, monkeypatch):
    rows = eventful(data, np.random.default_rng(0))
    wanted, after = model.learn(rows)
    monkeypatch.delattr("enose.model.adaptive.stream.learn")
    got, faster = pickle.loads(pickle.dumps(accelerated(model))).learn(rows)
    assert np.array_equal(got.degrees, wanted.degrees)
    assert faster.model_dump_json() == after.model_dump_json()


def test_with_no_compiler_studies_go_on_and_the_engine_says_why(model, synthetic, monkeypatch):
    monkeypatch.setattr(native, "find_c_compiler", lambda: None)
    assert accelerated(model) is model
    angle = train(synthetic, "angle", TrainingOptions(threshold_degrees=77))
    with pytest.raises(InputError, match="needs a C compiler"):
        run_c(angle.classifier, angle.encode(synthetic))


def test_a_compiler_that_fails_leaves_the_model_as_it_is(monkeypatch):
    monkeypatch.setenv("CC", "cc -no-such-option")
    model = train(blobs(np.random.default_rng(0), 11, 2))  # a shape that is not compiled yet
    assert accelerated(model) is model


def test_the_command_learns_a_long_stream_in_c(enose, model, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("rows.csv", data.values, delimiter=",")

    def learn(path):
        model.save(path)
        first, second = (
            enose("classify", path, "rows.csv", "--learn", "--save", path) for _ in "12"
        )
        assert first.status == second.status == 0 and "kept in" not in second.err
        return second.out, Path(path).read_bytes()

    in_numpy = learn("numpy.json")
    monkeypatch.setattr("enose.cli.commands.classify.ROWS_WORTH_COMPILING", len(data))
    monkeypatch.delattr("enose.model.adaptive.stream.learn")
    assert learn("c.json") == in_numpy
