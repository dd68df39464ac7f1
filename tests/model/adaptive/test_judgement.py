from dataclasses import replace

import numpy as np
import pytest
from adaptive_cases import drawn, wild, with_sensor
from hypothesis import given
from hypothesis import strategies as st

import enose
from enose.model.adaptive import rules
from enose.model.adaptive.arithmetic import OCTAVE, hypot, weighed, weight
from enose.model.adaptive.judgement import margin_of, shared_level
from enose.model.dataset import Dataset

levels = st.integers(-12 * OCTAVE, 19 * OCTAVE)


def test_hand_worked_levels():
    assert hypot(0, 0) == pytest.approx(OCTAVE / 2, abs=1)
    assert margin_of(OCTAVE) == pytest.approx(np.log2(3) / 2 * OCTAVE, abs=2)  # 4 - 1 = 3
    assert shared_level([100, 7000, 300]) == 200
    assert weighed((100, weight(1.5)), (31, weight(-0.5))) == 135  # 134.5 rounds up
    assert weighed((30_000, weight(7))) == 32_767


@given(levels, levels)
def test_hypot_is_within_two_codes(a, b):
    assert hypot(a, b) == pytest.approx(np.logaddexp2(2 * a / OCTAVE, 2 * b / OCTAVE) * 512, abs=2)


def test_the_rules_are_at_most_forty():
    assert len([name for name in vars(rules) if name.isupper() and name != "OCTAVE"]) <= 40


def test_each_cause_is_told(synthetic):
    model, rng = enose.train(synthetic), np.random.default_rng(0)
    rows = drawn(synthetic, 50, rng)
    usual, far = model.classify(rows), model.classify(wild(rows, rng))
    assert set(usual.extras["cause"][~usual.unknown]) == {""}
    assert np.median(usual.extras["confidence"]) > 0.95
    assert set(far.extras["cause"]) == {"far from all"}
    assert far.extras["confidence"].max() < 0.5
    assert set(model.classify(with_sensor(rows, 2, 1e4)).extras["cause"]) == {"sensor fault"}


def test_a_row_between_two_close_classes_says_so():
    rng, targets = np.random.default_rng(0), np.arange(200) % 2
    logs = np.array([[0, 0.3, 0], [0.3, 0, 0]])[targets] + rng.normal(0, 0.1, (200, 3))
    model, noise = enose.train(np.exp(logs), targets), rng.normal(0, 0.05, (200, 3))
    between = model.classify(np.exp(noise[:, [0, 0, 2]]) * np.exp([0.15, 0.15, 0]))
    assert (between.extras["cause"] == "between two").mean() > 0.2
    assert np.median(between.extras["confidence"]) < 0.75
    assert not model.classify(np.exp(noise) * np.exp([0, 0.3, 0])).unknown.any()


@pytest.mark.parametrize("path", ["between/stages.csv", "between/mixture.csv", "several-clusters"])
def test_classes_between_others_or_of_several_clusters(cases, path):
    assert enose.evaluate(cases / path).accuracy == 1


def test_another_chip_gets_no_wrong_name(cases):
    model, later = (
        enose.train(cases / "other-chip/chip1.csv"),
        enose.read(cases / "other-chip/chip2.csv"),
    )
    verdicts = model.classify(later)
    assert (verdicts.columns()["nearest"] == later.labels).all()
    assert verdicts.unknown.mean() < 0.35


def test_a_stranger_beyond_one_class_is_refused_however_far_the_second_is():
    rng, targets = np.random.default_rng(0), np.arange(90) % 3
    means = np.array([[4000, 6000, 5000], [12000, 6500, 5200], [4400, 15000, 9000]])
    model = enose.train(Dataset.from_arrays(means[targets] * rng.normal(1, 0.02, (90, 3)), targets))
    assert model.classify(np.array([[16000, 3000, 20000], [90000, 6500, 5200]])).unknown.all()


def test_five_labels_a_gas_mend_heavy_drift_even_after_a_long_labelled_log(cases):
    log = enose.read(cases / "learning/test.csv")
    model = enose.train(cases / "learning/train.csv").learn(log)[1]
    aged = replace(log, values=log.values * np.exp(np.random.default_rng(1).normal(0, 0.8, 6)))
    assert model.classify(aged).unknown.mean() > 0.99
    _, mended = model.learn(aged.take(slice(15)))
    assert (mended.classify(aged).gas == aged.labels).mean() > 0.9
