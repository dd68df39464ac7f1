import csv
import io
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from enose.model.comparison.gain_drift import drifted
from enose.model.dataset import Dataset, Recording
from enose.model.errors import InputError
from enose.model.frontend.exposures import exposures
from enose.model.frontend.training import fit_frontend
from enose.model.lda.events import normalise
from enose.model.lda.sampling import Sampling
from enose.model.modelfile import Model
from enose.model.options import TrainingOptions
from enose.model.readers.sources import read
from enose.model.scoring import cross_validate
from enose.model.synthetic_raw import RawArray, synthetic_recordings
from enose.model.training import train

SELF_TRAINING = TrainingOptions(lda_self_training=True)


@pytest.fixture(scope="module")
def recordings():
    return synthetic_recordings(each=8)


@pytest.fixture(scope="module")
def raw(recordings):
    return exposures(fit_frontend(recordings), recordings)


@pytest.fixture(params=["synthetic", "raw"])
def data(request):
    return request.getfixturevalue(request.param)


def labelled_only(data, rows):
    return replace(data, labels=np.where(np.isin(np.arange(len(data)), rows), data.labels, ""))


def test_it_names_held_out_exposures(data):
    score = cross_validate(data, "lda")
    assert score.accuracy > 0.95
    assert score.rejected < 0.05


@pytest.mark.parametrize(("each", "sensors"), [(10, 4), (10, 100), (2, 16), (10, 2)])
def test_a_small_signed_table_with_a_constant_column(each, sensors):
    rng = np.random.default_rng(0)
    turns = np.array([0.3, 2.2, 4.4])[:, None]
    centres = np.cos(turns + np.arange(sensors) * 1.5) * 10.0 ** (np.arange(sensors) % 2)

    def table(count):
        values = np.repeat(centres, count, axis=0) * rng.normal(1, 0.03, (3 * count, sensors))
        values[:, 3:4] = 0
        return Dataset.from_arrays(values, np.repeat(list("abc"), count))

    model, test = train(table(each), "lda"), table(50)
    verdicts = model.classify(test)
    assert (verdicts.nearest == test.targets(model.classes)).mean() > 0.97
    assert verdicts.unknown.mean() < 0.1


def test_one_row_a_class_and_identical_rows_train():
    data = Dataset.from_arrays([[1, 2, 3], [3, 2, 1], [3, 2, 1]], list("abb"))
    assert train(data, "lda").classify(data).nearest.tolist() == [0, 1, 1]
    assert train(data.take(slice(2)), "lda").classify(data).nearest.tolist() == [0, 1, 1]


def test_a_strange_row_is_other_a_silent_one_an_error_and_neither_is_learnt(synthetic):
    model = train(synthetic, "lda", SELF_TRAINING)
    rows = Dataset.from_arrays([100 * np.eye(16)[5] + 1, np.zeros(16)])
    verdicts, after = model.learn(rows)
    assert verdicts.extras["outcome"].tolist() == ["other", "error"]
    assert verdicts.unknown.all()
    assert after == model


def test_an_event_that_looks_like_air_is_an_error(raw):
    air = raw.samplings[0].air
    dimmed = Sampling(air, air / 2)  # the median falls, and the profile stays that of air
    verdicts = train(raw, "lda").classifier.classify([dimmed, raw.samplings[0]])
    assert verdicts.extras["outcome"].tolist() == ["error", "recognised"]


def test_a_sampling_is_the_deepest_points_over_the_air_just_before(raw):
    log = RawArray.make().log(np.random.default_rng(1), ["CO", "ethanol"])
    first, second = exposures(raw.frontend, [log]).samplings
    for sampling, begins in ((first, 40), (second, 280)):
        want = log.samples[begins - 20 : begins].mean(axis=0) / log.samples[begins + 45]
        assert sampling.gas.shape == (20, 16)
        assert sampling.gas.mean(axis=0) == pytest.approx(want, rel=0.05)
        assert sampling.air == pytest.approx(1, abs=0.05)


def test_each_sensors_own_resistance_cancels(recordings):
    def profiles(factors):
        ohms = [replace(each, samples=factors * 1e9 / each.samples) for each in recordings[:12]]
        data = exposures(fit_frontend(ohms), ohms)
        return np.array([each.gas.mean(axis=0) for each in data.samplings])

    assert profiles(np.linspace(1, 3, 16)) == pytest.approx(profiles(1), rel=0.02)


def test_gain_drift_reaches_the_samplings(raw):
    before, after = raw.samplings[0], drifted(raw, np.full(16, 0.3)).samplings[0]
    assert 1 / after.gas - 1 == pytest.approx(1.3 * (1 / before.gas - 1))


def test_the_pool_holds_the_last_six_of_each_gas_and_twelve_of_air(raw):
    after = train(raw.take(slice(20)), "lda").learn(raw.take(slice(20, None)))[1]
    for name, kept in zip(after.classes, after.classifier.pool, strict=True):
        want = [normalise(each.gas) for each in raw.samplings[raw.labels == name][-6:]]
        assert np.array_equal(np.vstack(kept), np.vstack(want))
    want = [normalise(each.air) for each in raw.samplings[-12:]]
    assert np.array_equal(np.vstack(after.classifier.air), np.vstack(want))
    means = [np.vstack(kept).mean(axis=0) for kept in (*after.classifier.pool, want)]
    assert after.classifier.space.means == pytest.approx(np.array(means))


def test_add_training_follows_a_slow_drift_that_defeats_the_frozen_model(synthetic):
    model = train(synthetic, "lda", SELF_TRAINING)
    aged = drifted(synthetic, np.tile([3.0, 0, -0.6, 0], 4), np.linspace(0, 1, len(synthetic)))
    truth = aged.targets(model.classes)[-100:]
    assert (model.classify(aged).nearest[-100:] == truth).mean() < 0.7
    assert (model.learn(labelled_only(aged, []))[0].nearest[-100:] == truth).mean() > 0.95


def test_only_labels_teach_by_default_but_a_released_model_still_self_trains(cases):
    stream = labelled_only(read(cases / "learning/test.csv"), [])
    model = train(read(cases / "learning/train.csv"), "lda")
    released = Model.load(cases / "released/lda.json")
    assert model.learn(stream)[1] == model
    assert released.learn(stream)[1] != released


def test_stopping_and_resuming_changes_no_bit(data, tmp_path):
    model = train(data, "lda", SELF_TRAINING)
    stream = labelled_only(data.take(slice(40)), [3, 20, 21])
    whole, end = model.learn(stream)
    parts = []
    for rows in (slice(1), slice(1, 1), slice(1, 21), slice(21, None)):
        verdicts, model = model.learn(stream.take(rows))
        parts.append(verdicts)
        model.save(tmp_path / "model.json")
        model = Model.load(tmp_path / "model.json")
    assert model == end
    distances = np.concatenate([part.extras["distance"] for part in parts])
    assert distances.tobytes() == whole.extras["distance"].tobytes()


def test_a_verdict_depends_neither_on_its_own_label_nor_on_later_rows(synthetic):
    model, stream = train(synthetic, "lda"), synthetic.take(slice(30))
    other = replace(stream, labels=stream.labels.copy(), values=stream.values.copy())
    other.labels[14:], other.values[15:] = "new", 1.0
    ours, theirs = (model.learn(each)[0].extras["distance"] for each in (stream, other))
    assert ours[:15].tolist() == theirs[:15].tolist()
    assert (ours[15:] != theirs[15:]).all()


def test_a_new_label_adds_a_class(data):
    model = train(data.take(data.labels != "ethanol"), "lda")
    ethanol = data.take(data.labels == "ethanol")
    after = model.learn(ethanol.take(slice(5)))[1]
    assert after.classes == (*model.classes, "ethanol")
    assert set(after.classify(ethanol).nearest) == {5}


def test_too_many_classes_and_the_wrong_kind_of_data_are_refused(synthetic, raw):
    many = Dataset.from_arrays(synthetic.values[:40], range(40))
    with pytest.raises(InputError, match="at most 32 classes"):
        train(synthetic, "lda").learn(many, new=many.classes)
    with pytest.raises(InputError, match="trained on raw recordings"):
        train(raw, "lda").classify(replace(raw, samplings=None))


def test_recordings_without_an_event_give_no_verdicts(raw):
    air = Recording(np.tile(raw.frontend.air, (500, 1)), np.full(500, ""), ("",) * 16, "air")
    verdicts = train(raw, "lda").classify(exposures(raw.frontend, [air]))
    assert len(verdicts.nearest) == len(verdicts.extras["outcome"]) == 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored["pool"].pop(),
        lambda stored: stored["pool"][0].clear(),
        lambda stored: stored["pool"][0][0][0].pop(),
        lambda stored: stored["space"]["axes"].pop(),
        lambda stored: stored["pool"][0][0][0].__setitem__(0, 1e300),
    ],
)
def test_a_damaged_model_file_is_refused(synthetic, tmp_path, damage):
    content = json.loads(train(synthetic, "lda").model_dump_json())
    damage(content["classifier"])
    (tmp_path / "model.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="is damaged"):
        Model.load(tmp_path / "model.json")


def test_train_and_classify_raw_recordings_from_the_command_line(enose, tmp_path, real_data):
    model, folder = tmp_path / "model.json", real_data / "vanilla"
    assert enose("train", folder, "--method", "lda", "-o", model).status == 0
    rows = list(csv.DictReader(io.StringIO(enose("classify", model, folder).out)))
    assert len(rows) == 70
    assert {(row["gas"], row["outcome"]) for row in rows} == {(x, "recognised") for x in "AB"}


def test_a_model_file_loads_without_scipy_or_scikit_learn():
    code = "import sys, enose.model.modelfile; print({'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
