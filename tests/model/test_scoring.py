from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enose.model.comparison.peers import PEERS, MixtureClassifier, SignedLogarithm, fit_peer
from enose.model.comparison.splits import later_half
from enose.model.dataset import Dataset
from enose.model.errors import InputError
from enose.model.options import TrainingOptions
from enose.model.scoring import (
    cross_validate,
    held_out_folds,
    held_out_splits,
    sample_rows,
    score_of,
)
from enose.model.support.sketch import recognise, sketch
from enose.model.support.tally import interval
from enose.model.verdicts import Verdicts


def recordings(labels, lengths, seed=0):
    """Each recording is one random row, repeated: it tells nothing of any other."""
    groups = np.repeat(np.arange(len(labels)), lengths)
    values = np.random.default_rng(seed).normal(size=(len(labels), 16))
    return replace(Dataset.from_arrays(values[groups], np.array(labels)[groups]), groups=groups * 3)


@given(st.lists(st.integers(2, 14), min_size=2, max_size=5), st.integers(0, 99))
def test_folds_never_split_a_recording(counts, seed):
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(counts)), counts)
    data = recordings(labels, rng.integers(1, 6, len(labels)))
    data = data.take(rng.permutation(len(data)))
    folds = held_out_folds(data, seed)
    assert len(folds) == min(10, len(labels))
    assert (np.sum(folds, axis=0) == 1).all()
    for test in folds:
        assert test.any()
        assert not set(data.groups[test]) & set(data.groups[~test])
        assert data.take(~test).classes == data.classes


def test_folds_are_even_and_follow_the_seed(synthetic):
    folds = held_out_folds(synthetic, 1)
    counts = [np.unique(synthetic.labels[test], return_counts=True)[1] for test in folds]
    assert set(np.ravel(counts)) == {7, 8}
    assert np.array_equal(folds, held_out_folds(synthetic, 1))
    assert not np.array_equal(folds, held_out_folds(synthetic, 2))


def test_a_class_of_one_recording_is_cut_into_blocks():
    folds = held_out_folds(recordings(["a", "a", "b"], 8))
    assert np.argmax(folds, axis=0)[16:].tolist() == [0, 0, 1, 1, 2, 2, 3, 3]


def test_remembering_a_recording_earns_nothing():
    data, options = recordings(["a", "b"] * 20, 8), TrainingOptions(centroids=20)
    assert cross_validate(data, "angle", options).accuracy < 0.7
    leaky = replace(data, groups=np.arange(len(data)))
    assert cross_validate(leaky, "angle", options).accuracy == 1


def test_a_score_worked_by_hand():
    data = Dataset.from_arrays([[1, 0]] * 5 + [[0, 1]] * 5, list("aaaabbbbbb"))
    score = cross_validate(data, "angle")
    assert (score.accuracy, score.folds, score.classes) == (0.9, 10, ("a", "b"))
    assert score.confusion.tolist() == [[4, 0], [1, 5]]


def test_a_sample_keeps_the_proportions_and_the_rare_classes():
    data = recordings(["a", "b", "c"], [3000, 990, 10])
    sample = sample_rows(data, 400)
    assert np.unique(sample.labels, return_counts=True)[1].tolist() == [300, 99, 10]
    assert sample_rows(data, 4000) is data


@pytest.mark.parametrize("name", PEERS)
def test_each_peer_learns_the_synthetic_array(synthetic, name):
    x, y = synthetic.values, synthetic.targets(synthetic.classes)
    assert fit_peer(name, x[:350], y[:350], 5).score(x[350:], y[350:]) > 0.8


def test_a_mixture_takes_a_class_of_one_row():
    x = np.array([[0.0, 0], [0, 1], [1, 0], [9, 9]])
    assert MixtureClassifier().fit(x, np.array([0, 0, 0, 1])).predict(x).tolist() == [0, 0, 0, 1]


def test_a_class_of_one_exposure_is_refused():
    with pytest.raises(InputError, match=r"only one exposure of 'b'.*add a second$"):
        held_out_folds(recordings(["a", "a", "b"], 1))


def test_verdicts_worked_by_hand():
    """Three right, one wrong, one unknown, a stranger that is named, and a row with no label."""
    data = Dataset.from_arrays(np.ones((7, 2)), ["a", "a", "b", "b", "b", "z", ""])
    data = replace(data, concentrations=np.array([10, 10, 20, 20, 20, 5, 5.0]))
    amounts = {"concentration": np.array([11, 7, 24, 99, 99, 99, 99.0])}
    nearest, unknown = np.array([0, 0, 1, 0, 1, 1, 0]), np.arange(7) == 4
    score = score_of(Verdicts(nearest, unknown, np.zeros(7), amounts, ("a", "b")), data)
    assert score.tally.counts == {"right": 3, "wrong": 2, "unknown": 1}
    assert score.accuracy == 4 / 6
    assert score.gas_confusion.tolist() == [[2, 0, 0], [1, 1, 1], [0, 1, 0]]
    assert (score.precision, score.recall) == ({"a": 2 / 3, "b": 1 / 2}, {"a": 1, "b": 1 / 3})
    assert score.concentration_error == pytest.approx(0.2)


def test_the_interval_is_wilsons_and_copies_of_a_row_do_not_narrow_it():
    hits = np.arange(10) < 8
    assert interval(hits, np.arange(10)) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    copies = interval(hits.repeat(50), np.arange(10).repeat(50))
    assert copies == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert interval(np.ones(500, bool), np.arange(10).repeat(50))[0] == pytest.approx(0.7225, 1e-3)


@pytest.mark.parametrize("alike", [0.02, 0.3, 0.999])
@pytest.mark.parametrize(("count", "truth"), [(12, 0.7), (30, 0.9), (80, 0.5), (80, 0.96)])
def test_the_interval_covers_a_known_truth(count, truth, alike):
    """Each synthetic recording has its own chance of being right; `alike` is the correlation."""
    rng, weight, covered = np.random.default_rng(0), 1 / alike - 1, 0
    for _ in range(500):
        groups = np.arange(count).repeat(rng.integers(5, 30, count))
        chances = rng.beta(truth * weight, (1 - truth) * weight, count)
        low, high = interval(rng.random(len(groups)) < chances[groups], groups)
        covered += low <= truth <= high
    assert 0.9 <= covered / 500 <= 0.99


@pytest.mark.parametrize("count", [6, 12, 20])
@pytest.mark.parametrize(("rows", "right"), [(10, 0.92), (100, 0.8), (100, 0.97)])
def test_the_interval_allows_for_recordings_that_fail_whole(count, rows, right):
    """One synthetic recording in ten does, so that of twelve, often none has."""
    rng, groups, covered = np.random.default_rng(0), np.arange(count).repeat(rows), 0
    for _ in range(400):
        chances = right * (rng.random(count) > 0.1)
        low, high = interval(rng.random(len(groups)) < chances[groups], groups)
        covered += low <= 0.9 * right <= high
    assert covered / 400 >= 0.9


def in_batches(labels, batches):
    data = recordings(list(labels), 1)
    return replace(data, batches=np.array(batches), sources=tuple(map(str, set(batches))))


def test_batches_that_share_their_gases_are_held_out_whole():
    data = in_batches("aabb" + "ab" + "abcc", [0] * 4 + [1] * 2 + [2] * 4)
    folds = np.argmax(held_out_splits(data), axis=0)
    assert folds[:8].tolist() == data.batches[:8].tolist()
    assert folds[8] != folds[9]


def test_batches_of_different_gases_are_not():
    data = in_batches("aabb" + "ccdd", [0] * 4 + [1] * 4)
    assert np.array_equal(held_out_splits(data), held_out_folds(data))


def test_the_later_half_keeps_recordings_whole():
    data = recordings(list("abababcdd"), [1, 1, 1, 5, 1, 2, 4, 1, 9])
    later = later_half(data)
    assert [later[data.groups == 3 * n].mean() for n in range(9)] == [0, 0, 0, 0, 1, 1, 0.5, 0, 1]


@pytest.mark.parametrize("rows", [5, 3000])
def test_a_sketch_knows_its_rows_in_any_order_and_no_others(rows):
    own, others = np.random.default_rng(0).normal(size=(2, rows, 4))
    inside, outside = recognise(sketch(own), own[::-1].astype(np.float32).astype(float))
    assert (inside.sum(), outside.sum()) == (min(rows, 24), 0)
    inside, outside = recognise(sketch(own), others)
    assert not inside.any()
    assert outside.any()


def test_the_peers_logarithm_has_no_unit():
    x = np.array([[16.0, -1, 0], [16, 1, 0], [48, 1, 0], [0, -1, 0]])
    wanted = np.log([[17, 1 / 3, 1], [17, 3, 1], [49, 3, 1], [1, 1 / 3, 1]])
    for unit in (1, 1e-6):
        assert SignedLogarithm().fit_transform(x * unit) == pytest.approx(wanted)
