"""Learning must be safe on the chip, where no lesson is screened.

Each case runs on the synthetic array and on a real batch.
"""

from dataclasses import replace

import numpy as np
import pytest
from adaptive_cases import accuracy, blind, blobs, drawn, halves, labelled, of, wild, with_sensor

from enose.model import training
from enose.model.comparison.gain_drift import drifted
from enose.model.dataset import concatenate
from enose.model.protocol import Frozen, Learning, Setting, follow
from enose.model.readers.sources import read
from enose.sim.native import accelerated


def train(data):
    return accelerated(training.train(data))


@pytest.fixture(scope="module", params=["synthetic", "uci"])
def data(request):
    found = request.getfixturevalue(request.param)
    return found.by_batch()[6] if request.param == "uci" else found


@pytest.fixture(scope="module")
def case(data):
    past, future = halves(data)
    return train(past), future


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def assert_unharmed(model, after, rows):
    assert accuracy(after, rows) >= accuracy(model, rows) - 0.005
    assert after.classify(rows).unknown.mean() < 0.15


def test_an_early_wrong_label_swaps_nothing(case, rng):
    model, rows = case
    for gas, other in zip(model.classes, np.roll(model.classes, 1), strict=True):
        slip = labelled(drawn(of(rows, gas), 1, rng), other)
        _, after = model.learn_all(concatenate([slip, blind(drawn(rows, 300, rng))]))
        assert_unharmed(model, after, rows)


def test_a_label_that_is_given_again_and_again_is_believed(case, rng):
    model, rows = case
    one = drawn(of(rows, model.classes[0]), 1, rng).take(np.zeros(20, dtype=int))
    verdicts, _ = model.learn_all(labelled(one, model.classes[1]))
    assert verdicts.nearest[[0, -1]].tolist() == [0, 1]


@pytest.mark.parametrize("has_label", [False, True])
def test_a_wild_reading_does_no_harm(case, rng, has_label):
    model, rows = case
    for _ in range(5):
        row = wild(drawn(rows, 1, rng), rng)
        verdicts, after = model.learn_all(row if has_label else blind(row))
        assert verdicts.unknown[0]
        assert_unharmed(model, after, rows)


@pytest.mark.parametrize("has_labels", [False, True])
def test_a_long_run_of_one_gas_does_no_harm(case, rng, has_labels):
    model, rows = case
    for run in (drawn(of(rows, model.classes[0]), 3000, rng), rows.take(np.zeros(2000, int))):
        assert_unharmed(model, model.learn_all(run if has_labels else blind(run))[1], rows)


@pytest.mark.parametrize("fault", ["dead", "noise", "stuck", "saturated"])
def test_a_failed_sensor_is_muted_and_may_come_back(case, rng, fault):
    model, rows = case
    own = rows.responses[:, [column.sensor == 2 for column in rows.columns]]

    def broken(some):
        noise = rng.normal(size=(len(some), own.shape[1])) * np.median(own, axis=0) / 200
        levels = {
            "dead": 0,
            "noise": noise,
            "stuck": own[0],
            "saturated": 3 * own[own[:, 0].argmax()],
        }
        return with_sensor(some, 2, levels[fault])

    assert accuracy(model, broken(rows)) < 0.9
    _, after = model.learn_all(blind(broken(drawn(rows, 300, rng))))
    assert accuracy(after, broken(rows)) > 0.99
    assert_unharmed(model, after.learn_all(blind(drawn(rows, 200, rng)))[1], rows)


def refusals(data, rng, share):
    """For each gas left out: how much of it is unknown after 1,200 rows, of which it is `share`."""
    past, future = halves(data)
    for gas in data.classes:
        model = train(past.take(past.labels != gas))
        known, strange = future.take(future.labels != gas), of(data, gas)
        weights = np.where(data.labels == gas, share / len(strange), 0)
        weights[data.labels != gas] = (1 - share) / (len(data) - len(strange))
        _, after = model.learn_all(blind(data.take(rng.choice(len(data), 1200, p=weights))))
        assert after.classify(known).unknown.mean() < 0.15
        yield after.classify(strange).unknown.mean()


@pytest.mark.parametrize("share", [0.2, 1])
def test_an_unknown_gas_is_not_absorbed(data, rng, share):
    assert min(refusals(data, rng, share)) >= 0.9


def test_a_stranger_that_was_refused_for_long_is_named_once_it_is_taught(data, rng):
    past, future = halves(data)
    gas = data.classes[-1]
    model, strange = train(past.take(past.labels != gas)), of(future, gas)
    _, model = model.learn_all(blind(drawn(strange, 300, rng)))
    assert model.classifier.state.stranger.any()
    _, model = model.learn_all(
        concatenate([drawn(strange, 5, rng), blind(drawn(future, 300, rng))])
    )
    assert (model.classify(strange).gas == gas).mean() > 0.9


def test_it_follows_a_sudden_drift_and_health_tells_of_it(case, rng):
    model, rows = case
    aged = drifted(rows, np.resize([0, 0.3, 0.3], 16))
    verdicts, after = model.learn_all(blind(drawn(aged, 1500, rng)))
    assert accuracy(after, aged) > 0.99
    assert after.classify(aged).unknown.mean() < 0.15
    assert verdicts.extras["health"][:100].min() < 0.9 < verdicts.extras["health"][-1]


def test_years_of_synthetic_ageing_with_no_labels():
    first, *later = read("synthetic-ageing").by_batch()
    model, setting = train(first), Setting(0)
    frozen, learning = (follow(kind(model), later, setting, 0) for kind in (Frozen, Learning))
    assert learning.mean > max(frozen.mean, 0.98)


@pytest.fixture(scope="module")
def ten_seeds(uci):
    """`nearest` on the UCI stream with five labels, for the twin and for floating point."""
    first, *later = uci.by_batch()
    return [
        [follow(Learning(train(first), engine), later, Setting(5), seed).mean for seed in range(10)]
        for engine in ("fixed", "float")
    ]


@pytest.mark.long
def test_the_twin_scores_within_half_a_point_of_floating_point(ten_seeds):
    """The protocol's score is a mean of ten seeds; single runs part ways at close calls."""
    fixed, exact = ten_seeds
    assert np.mean(fixed) >= 0.975
    assert abs(np.mean(fixed) - np.mean(exact)) < 0.005


@pytest.mark.long
@pytest.mark.xfail(strict=True, reason="one seed of the ten scores 0.945")
def test_no_seed_scores_far_below_the_others(ten_seeds):
    assert min(ten_seeds[0]) >= 0.965


def test_the_state_neither_fades_nor_overflows(rng):
    """100,000 events; benchmarks/adaptive.py runs a million. One feature copies another."""
    data = blobs(rng, 6, 4, each=2000)
    data = replace(data, values=data.values[:, [0, 1, 2, 3, 4, 4]])
    model = start = train(data.take(slice(200)))
    for _ in range(5):
        rows = drawn(data, 20_000, rng)
        labels = np.where(rng.random(len(rows)) < 0.01, rows.labels, "")
        _, model = model.learn_all(replace(rows, labels=labels))
        lengths = np.linalg.norm(model.classifier.state.whitener, axis=1)
        assert 2**11 < lengths.max() < 1.2 * 2**15
        assert_unharmed(start, model, data)
