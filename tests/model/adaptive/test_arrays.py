"""Floors for each real array, a few points under what benchmarks/arrays.py measures."""

import numpy as np
import pytest
from trial import (
    LABELS,
    SIX,
    WITH_STRANGERS,
    Array,
    array,
    fold_accuracy,
    frozen,
    learning,
    run,
    scores,
    stranger_scores,
    strangers_within_batches,
)

import enose
from enose.sim.native import accelerated

# The least right and the most wrong, with 0, 1 and 5 labels.
FLOORS = {
    "uci-sparse": [(52, 12), (87, 2.5), (90, 1)],
    "cqu-boards": [(50, 34), (60, 21), (75, 12)],
    "home": [(62, 21), (66, 18), (76, 12)],
    "rooms": [(15, 13), (42, 20), (50, 11)],
    "twin-boards": [(80, 4), (96, 1), (96, 1)],
    "uniman": [(94, 2), (90, 4), (92, 4.5)],
}


@pytest.fixture(scope="module")
def runs(real_data):
    return {
        name: [[run(learning, array(name), labels, seed) for seed in range(5)] for labels in LABELS]
        for name in SIX
    }


@pytest.fixture(scope="module")
def whole(real_data):
    return array("uci")


@pytest.mark.parametrize("name", SIX)
def test_right_and_wrong(runs, name):
    for seeds, (least, most) in zip(runs[name], FLOORS[name], strict=True):
        _, right, wrong = np.mean([each.percentages[:3] for each in seeds], axis=0)
        assert right >= least
        assert wrong <= most


def test_the_means_over_the_arrays(runs):
    """Nearest, right and wrong, with 0, 1 and 5 labels."""
    table = [[[each.percentages[:3] for each in seeds] for seeds in runs[name]] for name in SIX]
    got = np.mean(table, axis=(0, 2))
    assert (got * [1, 1, -1] >= [[72, 60, -14], [83, 76, -9.5], [88, 82, -7]]).all(), got


def test_confidence_and_health_tell_the_truth_on_every_array(runs):
    healthy_rows = []
    for name, by_labels in runs.items():
        parts = [
            np.array([*each.verdicts.columns().values(), each.hit])[:, each.batch >= 0]
            for seeds in by_labels
            for each in seeds
        ]
        gas, _, _, health, confidence, _, hit = np.hstack(parts)
        hit, healthy, sure = hit.astype(bool), health > 0.9, confidence > 0.9
        assert (~hit & (gas != "unknown"))[healthy].sum() <= 0.05 * healthy.sum(), name
        assert hit[sure].sum() >= 0.9 * sure.sum(), name
        healthy_rows.append(healthy)
    assert np.concatenate(healthy_rows).mean() >= 0.25


@pytest.mark.parametrize("name", SIX)
def test_self_training_does_not_end_below_frozen(runs, name):
    learnt = runs[name][0][0].percentages[0]
    assert learnt >= scores(frozen, array(name), 0, [0])[0] - 2


def test_a_frozen_model_names_gases_on_a_later_day(whole):
    _, right, wrong = scores(frozen, Array(whole.batches[:2]), 0, [0])
    assert right >= 75
    assert wrong <= 5


def test_strangers_are_refused_under_drift(real_data):
    table = [stranger_scores(learning, array(name)) for name in WITH_STRANGERS]
    _, right, _, refused = np.mean(table, axis=0)
    assert table[0][3] >= 75
    assert refused >= 55
    assert right >= 80


@pytest.mark.long
def test_strangers_are_refused_over_the_whole_uci_stream(whole):
    assert stranger_scores(learning, whole)[3] >= 70


def test_strangers_within_a_batch(whole):
    """The model's own limit leaves room for drift, so it refuses fewer than a limit of 5% does."""
    refused, falsely, at_five = strangers_within_batches(whole.batches)
    assert at_five >= 90
    assert falsely <= 5
    assert refused >= 65


@pytest.mark.parametrize(
    ("labels", "order", "nearest", "right", "wrong"),
    [
        (0, "shuffled", 95.5, 91, 2.5),
        (1, "bursts", 95, 91, 3),
        (5, "shuffled", 95.5, 92, 1),
        (0, "file", 93.5, 88, 4),
        pytest.param(0, "bursts", 93.5, 88, 4, marks=pytest.mark.long),
    ],
)
def test_the_whole_uci_stream(whole, labels, order, nearest, right, wrong):
    got = scores(learning, whole, labels, [0], order)
    assert (got * [1, 1, -1] >= [nearest, right, -wrong]).all(), got


@pytest.mark.parametrize(("path", "least"), [("qcm", 0.93), ("pollutants.csv", 0.97)])
def test_one_days_table(real_data, path, least):
    assert fold_accuracy(enose.read(real_data / "field-logs" / path)) >= least


@pytest.mark.parametrize(
    ("path", "least"), [("field-logs/kitchen", 0.9), ("solvents", 0.94), ("vanilla", 0.84)]
)
def test_one_days_recordings(real_data, path, least):
    assert fold_accuracy(enose.read(real_data / path), by_file=True) >= least


def test_true_labels_in_the_order_of_a_log_do_no_harm(real_data):
    data = enose.read(real_data / "field-logs" / "pollutants.csv")
    rows = np.random.default_rng(0).permutation(len(data))
    model, scored = enose.train(data.take(rows[:1000])), data.take(rows[4000:])
    _, after = accelerated(model).learn(data.take(np.sort(rows[1000:4000])))
    before, later = ((each.classify(scored).gas == scored.labels).mean() for each in (model, after))
    assert later >= max(before - 0.03, 0.92)


def test_a_stream_in_which_every_row_has_a_label_does_better_than_one_with_none(whole):
    (x, y), *later = whole.batches
    rng, parts = np.random.default_rng(0), []
    for values, gases in later:
        rows = rng.permutation(len(gases))[:400]
        parts.append((values[rows], gases[rows]))
    stream, truth = map(np.concatenate, zip(*parts, strict=True))
    taught, blind = ((learning(x, y, stream, given).gas == truth).mean() for given in (truth, None))
    assert taught >= max(blind, 0.92)
