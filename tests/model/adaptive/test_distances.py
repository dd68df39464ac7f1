import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enose.model.adaptive import rules
from enose.model.adaptive.arithmetic import OCTAVE, ONE, REACH, length
from enose.model.adaptive.distances import chords_to, to_classes

# A mean at (1000, 0), with one exemplar 600 to its right and one 100 above it.
ONE_CLASS = np.array([[[1000.0, 0], [600, 0], [0, 100]]])


def lengths(levels):
    return 2 ** (np.asarray(levels) / OCTAVE)


def test_a_row_is_measured_to_the_nearest_line_and_the_nearest_exemplar():
    """From (1400, 300): 500 to the mean, 300 to the line through the first, 360.6 to the first."""
    row = np.array([1400.0, 300])
    for odds, wanted in ((REACH, 300), (-REACH, 360.6), (0, np.hypot(300, 360.6) / 2**0.5)):
        to_mean, distance, nearest = to_classes(row, ONE_CLASS, odds)
        assert lengths([*to_mean, *distance]) == pytest.approx([500, wanted], rel=0.005)
        assert nearest == [1]


def test_a_line_goes_on_past_the_mean():
    _, distance, nearest = to_classes(np.array([600.0, 300]), ONE_CLASS, REACH)
    assert lengths(distance) == pytest.approx([300], rel=0.005)
    assert nearest == [2]


def test_exemplars_at_the_mean_make_no_line():
    to_mean, distance, _ = to_classes(np.array([1400.0, 300]), ONE_CLASS * [[1], [0], [0]], 0)
    assert distance == pytest.approx(to_mean, abs=3)


@given(st.integers(-8000, 8000), st.integers(-8000, 8000))
def test_chords_are_those_of_the_angles_seen_from_above_the_centre(x, y):
    """The second mean lies at the centre, and so straight below."""
    means, height = np.array([[2000.0, 0], [0, 0]]), 2000 * lengths(rules.HEIGHT)
    chords, reaches = chords_to(np.array([x, y], float), means, length(means))
    rays = np.array([[x, y, height], [2000, 0, height], [0, 0, height]])
    sizes = np.linalg.norm(rays, axis=1)
    row, *others = rays / sizes[:, None]
    wanted = np.square(others - row).sum(axis=1) + rules.LEAST_CHORD / ONE
    assert lengths(chords) ** 2 == pytest.approx(wanted, abs=0.02)
    assert lengths(reaches) == pytest.approx(sizes[1:], rel=0.005)
