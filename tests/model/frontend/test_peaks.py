import numpy as np
import scipy.signal
from hypothesis import given, settings
from hypothesis import strategies as st

from enose.model.frontend.peaks import find_peaks


def test_peaks_worked_by_hand():
    signal = np.array([0, 4, 3, 5, 1, 2, 2, 2, 0, 9, 0], dtype=float)
    places, prominences = find_peaks(signal, 3)
    assert places.tolist() == [3, 6, 9] and prominences.tolist() == [5, 1, 9]


@settings(max_examples=200)
@given(st.lists(st.integers(0, 6), min_size=1, max_size=60), st.integers(1, 9))
def test_it_equals_scipy(levels, distance):
    signal = np.array(levels, dtype=float)
    wanted, found = scipy.signal.find_peaks(signal, distance=distance, prominence=0)
    places, prominences = find_peaks(signal, distance)
    assert np.array_equal(places, wanted) and np.array_equal(prominences, found["prominences"])
