import numpy as np
import pytest

from enose.model.angle.stored import AngleModel
from enose.model.classifier import Examples
from enose.model.errors import InputError
from enose.model.options import TrainingOptions
from enose.model.training import train

AXES = np.array([[9.0, 1], [9, -1], [1, 9], [-1, 9]])
TARGETS = np.array([0, 0, 1, 1])


def fit(vectors=AXES, targets=TARGETS, chip_codes=False, **options):
    rows = np.arange(len(targets))
    examples = Examples(lambda _: vectors, targets, np.arange(2), rows, chip_codes)
    return AngleModel.fit(examples, TrainingOptions(**options))


def test_the_default_words_agree_with_floating_point_on_real_rows(uci):
    model = train(uci.by_batch()[0], "angle")
    fixed, real = model.classify(uci, "fixed"), model.classify(uci, "float")
    assert len(uci) == 13_910
    assert (fixed.nearest == real.nearest).mean() >= 0.998
    assert (fixed.unknown == real.unknown).mean() >= 0.998


def test_angles_are_true_degrees(synthetic):
    model = train(synthetic, "angle")
    fixed, real = model.classify(synthetic, "fixed"), model.classify(synthetic, "float")
    assert np.array_equal(fixed.nearest, real.nearest)
    assert np.abs(fixed.degrees - real.degrees).max() < 0.25


@pytest.mark.parametrize("engine", ["float", "fixed"])
def test_verdicts_worked_by_hand(engine):
    vectors = np.array([[3**0.5, 1], [1e-200, 1e-199], [-1e300, -2e300], [0, 0]])
    verdicts = fit(threshold_degrees=20).classify(vectors, engine)
    assert verdicts.nearest.tolist() == [0, 1, 0, 0]
    assert verdicts.unknown.tolist() == [True, False, True, True]
    assert verdicts.degrees == pytest.approx([30, 5.71, 116.57, 90], abs=0.3)
    assert fit(threshold_degrees=180).classify(vectors, engine).unknown.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("engine", ["float", "fixed"])
@pytest.mark.parametrize("rows", [0, 1, 70_000])
def test_any_number_of_rows(engine, rows):
    picks = np.arange(rows) % 4
    assert np.array_equal(fit().classify(AXES[picks], engine).nearest, TARGETS[picks])


def test_equalising_lets_weak_sensors_count():
    rng = np.random.default_rng(0)
    targets = np.arange(200) % 2
    weak = np.array([[1, 2], [2, 1]])[targets] * 1e-5
    vectors = np.column_stack([rng.normal(1, 0.05, (200, 2)), weak, np.zeros(200)])
    assert (fit(vectors, targets).classify(vectors).nearest == targets).mean() < 0.7
    assert (fit(vectors, targets, equalise=True).classify(vectors).nearest == targets).all()


def test_codes_from_the_chip_take_one_fixed_shift():
    model = fit(AXES * 500, chip_codes=True)
    assert model.shift == 3  # 4500 has 13 bits; a sign and a spare one make 15
    assert model.encode(np.array([[15.0, -1], [30000, -30000]])).tolist() == [
        [1, -1],
        [2047, -2048],
    ]


@pytest.mark.parametrize("centroids", [1, 3])
def test_a_class_of_zero_rows_is_refused(centroids):
    with pytest.raises(InputError, match="no direction"):
        fit(AXES * TARGETS[:, None], centroids=centroids)


def test_more_centroids_than_the_core_holds_are_refused():
    vectors = np.random.default_rng(0).normal(size=(640, 8))
    with pytest.raises(InputError, match=r"centroids.*256"):
        fit(vectors, np.arange(640) % 32, centroids=12)


def test_it_cannot_learn():
    with pytest.raises(InputError, match="--method adaptive"):
        fit().learn(AXES, TARGETS)
