import json
from dataclasses import replace

import numpy as np
import pytest
from adaptive_cases import accuracy, blind, blobs, drawn, eventful, halves, labelled, of
from hypothesis import given
from hypothesis import strategies as st

from enose.model.comparison.gain_drift import drifted
from enose.model.dataset import Dataset
from enose.model.errors import InputError
from enose.model.modelfile import Model
from enose.model.options import TrainingOptions
from enose.model.scoring import cross_validate, held_out_folds
from enose.model.training import train


@pytest.fixture(scope="module")
def model(synthetic):
    return train(synthetic)


def test_it_is_the_default_method(model):
    assert model.classifier.method == "adaptive"


def test_the_twin_stays_near_floating_point_on_every_uci_row(uci):
    model = train(uci.by_batch()[0])
    fixed, exact = model.classify(uci), model.classify(uci, "float")
    assert (fixed.nearest == exact.nearest).mean() >= 0.998
    assert (fixed.unknown == exact.unknown).mean() >= 0.998
    assert np.quantile(np.abs(fixed.degrees - exact.degrees), 0.99) < 0.25


def test_a_row_gets_the_same_verdict_alone_as_in_a_block(model, synthetic):
    whole = model.classify(synthetic)
    for row in range(0, len(synthetic), 40):
        alone, _ = model.learn(synthetic.take(slice(row, row + 1)))
        assert (alone.nearest[0], alone.degrees[0]) == (whole.nearest[row], whole.degrees[row])


def test_a_row_is_judged_before_its_label_is_seen(model, synthetic):
    rows = eventful(synthetic, np.random.default_rng(0))
    rows = rows.take(slice(100))
    for label in ("", "CO", "CH4", "something new"):
        labels = np.r_[rows.labels[:-1], [label]]
        got, wanted = model.learn(replace(rows, labels=labels))[0], model.learn(rows)[0]
        assert np.array_equal(got.unknown, wanted.unknown)
        assert np.array_equal(got.degrees, wanted.degrees)


@pytest.mark.parametrize("cut", [1, 47, 95, 200])
def test_stopping_and_resuming_changes_no_bit(model, synthetic, tmp_path, cut):
    rows = eventful(synthetic, np.random.default_rng(1))
    whole, final = model.learn_all(rows)
    model.learn_all(rows.take(slice(cut)))[1].save(tmp_path / "half.json")
    rest, resumed = Model.load(tmp_path / "half.json").learn_all(rows.take(slice(cut, None)))
    assert resumed == final != model
    assert np.array_equal(rest.degrees, whole.degrees[cut:])


def test_the_state_survives_the_way_through_the_chips_words(model, synthetic):
    stored = model.learn_all(eventful(synthetic, np.random.default_rng(2)))[1].classifier
    assert len(stored.words) % 128 == 0
    assert model.classifier.with_words([word & 0xFFFF for word in stored.words]) == stored


@given(st.data())
def test_a_damaged_state_is_refused_or_still_runs(model, synthetic, tmp_path_factory, data):
    content = json.loads(model.model_dump_json())
    state = content["classifier"]["state"]
    name = data.draw(st.sampled_from(sorted(state)))
    bad = data.draw(st.sampled_from([-1, 0, 32767, -32768, 32768, 10**30, 1.5, None, [], "x"]))
    holder, key = state, name
    while isinstance(holder[key], list) and data.draw(st.booleans()):
        holder, key = holder[key], 0
    holder[key] = bad
    path = tmp_path_factory.mktemp("damaged") / "model.json"
    path.write_text(json.dumps(content))
    try:
        loaded = Model.load(path)
    except InputError as error:
        assert "damaged" in str(error)
    else:
        assert len(loaded.learn(synthetic.take(slice(20)))[0].nearest) == 20


@pytest.mark.parametrize("unit", [1e-200, 1e-3, 1e6, 1e200])
def test_the_unit_of_a_column_does_not_matter(model, synthetic, unit):
    scaled = replace(synthetic, values=synthetic.values * np.r_[unit, np.ones(15)])
    difference = train(scaled).classify(scaled).degrees - model.classify(synthetic).degrees
    assert np.abs(difference).max() < 0.5


@pytest.mark.parametrize("each", [1, 2, 10])
def test_a_few_rows_a_class_are_enough(synthetic, each):
    rows = np.concatenate([np.flatnonzero(synthetic.labels == c)[:each] for c in synthetic.classes])
    model = train(synthetic.take(rows))
    assert accuracy(model, synthetic.take(rows)) == 1
    assert accuracy(model, synthetic) > (0.99 if each == 10 else 0.5)


def test_ten_real_rows_a_class_of_a_plain_table(uci):
    batch = uci.by_batch()[6]
    plain = Dataset.from_arrays(batch.values[:, ::8], batch.labels)
    rng = np.random.default_rng(0)
    rows = [rng.choice(np.flatnonzero(plain.labels == c), 10, False) for c in plain.classes]
    assert accuracy(train(plain.take(np.concatenate(rows))), plain) > 0.97


def test_classes_that_differ_only_in_sign():
    rng = np.random.default_rng(0)
    targets = np.arange(90) % 3
    values = np.array([[1, 1, -1], [1, -1, 1], [-1, 1, 1]])[targets] + rng.normal(0, 0.2, (90, 3))
    assert cross_validate(Dataset.from_arrays(values, targets), "adaptive").accuracy == 1


def test_a_column_that_never_changed_in_training_does_not_count(synthetic):
    def with_first(value):
        return replace(synthetic, values=np.c_[np.full(432, value), synthetic.values[:, 1:]])

    for constant in (0, 5):
        assert accuracy(train(with_first(constant)), with_first(3)) == 1


def test_classes_with_one_mean_are_refused():
    with pytest.raises(InputError, match="same mean"):
        train(Dataset.from_arrays(np.ones((4, 3)), list("abab")))


def test_a_new_gas_is_learnt_from_five_labels(synthetic):
    past, future = halves(synthetic)
    model = train(past.take(past.labels != "ethanol"))
    verdicts, model = model.learn(of(past, "ethanol").take(slice(5)))
    assert verdicts.unknown[0]
    assert model.classes[-1] == "ethanol"
    assert accuracy(model, future) > 0.99


def test_labels_past_the_slots_are_refused_and_many_classes_get_more_slots():
    rng = np.random.default_rng(0)
    data = blobs(rng, 8, 16)
    with pytest.raises(InputError, match="room for 16"):
        train(data).learn(labelled(drawn(data, 1, rng), "one more"))
    assert train(blobs(rng, 8, 17)).classifier.format.slots == 32


def test_a_threshold_in_degrees_also_rejects(synthetic):
    model = train(synthetic, options=TrainingOptions(threshold_degrees=8))
    for engine in ("fixed", "float"):
        verdicts = model.classify(blind(synthetic), engine)
        assert verdicts.unknown[verdicts.degrees > 8.1].all()
        assert not verdicts.unknown[verdicts.degrees < 7.9].all()


def test_word_lengths_of_the_other_method_are_refused(synthetic):
    with pytest.raises(InputError, match="use --method angle"):
        train(synthetic, "adaptive", TrainingOptions(words={"sample": 12}))


@pytest.mark.long
def test_accuracy_within_a_batch_with_and_without_gain_drift(uci):
    rng, scores = np.random.default_rng(0), []
    for batch in uci.by_batch():
        hits = np.zeros(2)
        for test in held_out_folds(batch):
            model, rows = train(batch.take(~test)), batch.take(test)
            aged = drifted(rows, rng.uniform(0, 0.3, 16))
            hits += len(rows) * np.array([accuracy(model, rows), accuracy(model, aged)])
        scores.append(hits / len(batch))
    fresh, aged = np.mean(scores, axis=0)
    assert fresh >= 0.993
    assert fresh - aged < 0.01


def test_unlike_gases_merge_while_each_can_keep_an_exemplar():
    data = blobs(np.random.default_rng(0), 128, 5)
    stored, targets = train(data).classifier, data.targets(data.classes)
    verdicts = stored.regrouped([[0], [1], [2, 3, 4]]).classify(data.responses)
    assert np.array_equal(verdicts.nearest, targets.clip(max=2))
    assert not verdicts.unknown.any()
    with pytest.raises(InputError, match="3 unlike gases, not 4"):
        stored.regrouped([[0], [1, 2, 3, 4]])
