import numpy as np
import pytest
from frontend_cases import alike, fitted, random_case, small

from enose.boards.measure import measure
from enose.hdl.frontend import program
from enose.hdl.frontend.core import FrontEndCore
from enose.model.frontend.exposures import exposures
from enose.model.frontend.playback import playback
from enose.model.frontend.settings import FULL_SCALE
from enose.model.frontend.twin import front_end
from enose.sim.harness import simulation, stream

PULSE = alike([1000] * 6 + [1400, 1800, 1800, 1200] + [1000] * 6)


def write(running, frontend):
    for address, word in enumerate(frontend.words()):
        running["write__address"], running["write__data"] = address, word
        running["write__enable"] = 1
        running.run(1)
    running["write__enable"] = 0


def check_frames(core, running, frontend, codes, steady_only=False):
    """Compare every output after every frame, each within `cycle_limit`. Gives the events."""
    want = front_end(frontend, codes, steady_only=steady_only)
    features = dict(zip(want.due, want.features.tolist(), strict=True))
    for frame, samples in enumerate(codes):
        row = features.get(frame, [])
        got, cycles = stream(running, samples, len(row), cycle_limit=core.cycle_limit)
        assert got.astype(np.int16).tolist() == row, frame
        running.run(core.cycle_limit - cycles, watch=["i__ready"])
        assert running["i__ready"], frame
        assert (running["found"], running["warming"]) == (want.found[frame], want.warming[frame])
        for name, flags in want.faults._asdict().items():
            assert running[name] == flags[frame] @ (1 << np.arange(core.sensors)), (name, frame)
    return len(features)


@pytest.mark.parametrize(
    ("sensors", "steady_only", "continuous"),
    [(2, False, False), (5, True, False), (16, False, False), (3, False, True)],
)
def test_every_output_equals_the_twin_under_settings_written_at_run_time(
    sensors, steady_only, continuous
):
    rng = np.random.default_rng(sensors)
    core = FrontEndCore(small(sensors, continuous=continuous), steady_only=steady_only)
    events = 0
    with simulation(core, "cxxrtl") as running:
        for _ in range(25):
            frontend, codes = random_case(rng, sensors, continuous)
            write(running, frontend)
            assert running["warming"]
            events += check_frames(core, running, frontend, codes, steady_only)
    assert events > 100


def test_the_longest_frames_keep_within_the_cycle_limit():
    frontend = small(16, polarity="falling", air_shift=8, slope_shifts=(8, 8, 8))
    codes = alike([FULL_SCALE] * 4 + [0] * 24, 16)  # a ratio of all ones is the slowest
    core = FrontEndCore(small(16))
    with simulation(core, "cxxrtl") as running:
        write(running, frontend)
        assert check_frames(core, running, frontend, codes) == 1


@pytest.mark.parametrize(
    ("name", "every"),
    [
        ("solvents", 12),
        ("vanilla", 72),
        pytest.param("solvents", 3, marks=pytest.mark.long),
        pytest.param("vanilla", 18, marks=pytest.mark.long),
    ],
)
def test_real_recordings_give_the_rows_of_the_dataset(real_data, name, every):
    frontend, recordings = fitted(real_data / name)
    recordings = recordings[::every]
    core = FrontEndCore(frontend)
    with simulation(core, "cxxrtl") as running:
        for recording, row in zip(recordings, exposures(frontend, recordings).values, strict=True):
            running.reset()
            codes = playback(frontend, recording).codes
            run = stream(running, codes, len(row), cycle_limit=len(codes) * core.cycle_limit)
            assert run.payloads.tolist() == row.tolist()


def test_stalls_and_a_reset_in_mid_frame_change_nothing():
    rng = np.random.default_rng(1)
    core = FrontEndCore(small(2))
    events = 0
    with simulation(core, "cxxrtl") as running:
        for seed in range(5):
            frontend, codes = random_case(rng, 2)
            write(running, frontend)
            stream(running, [5], 0, cycle_limit=core.cycle_limit)
            running.run(7 * seed)
            running.reset()
            want = front_end(frontend, codes).features
            limit = len(codes) * core.cycle_limit
            run = stream(
                running, codes, want.size, cycle_limit=limit, stall_seed=seed, longest_stall=2000
            )
            assert run.payloads.astype(np.int16).tolist() == want.ravel().tolist()
            running.run(core.cycle_limit)
            assert not running["o__valid"]
            events += len(want)
    assert events > 20


def test_a_write_at_any_moment_keeps_the_frames_aligned():
    frontend = small(2)
    core = FrontEndCore(frontend)
    with simulation(core, "cxxrtl") as running:
        for delay in range(0, 400, 3):
            stream(running, [1000, 1000], 0, cycle_limit=core.cycle_limit)
            running.run(delay)
            write(running, frontend)
            run = stream(running, PULSE[:, :2] + [0, 7], 16, cycle_limit=16 * core.cycle_limit)
            assert run.payloads[2:8].tolist() == run.payloads[10:].tolist()
            assert run.payloads[2:8].tolist() == [700, 600, 400, 354, 450, 600]


def test_the_pulse_worked_by_hand_in_amaranths_own_simulator():
    core = FrontEndCore(small())
    with simulation(core, "amaranth") as running:
        run = stream(running, PULSE[:12], 24, cycle_limit=12 * core.cycle_limit)
    assert run.payloads.tolist() == [800, 14555, 700, 600, 400, 354, 450, 600] * 3


def test_a_planted_fault_is_caught(monkeypatch):
    def one_too_high(self, record, value):
        with self.p.when(value >= record):
            self.p.let(record, value + 1)

    monkeypatch.setattr(program._Exposures, "_raise_to", one_too_high)
    core = FrontEndCore(small())
    with simulation(core, "cxxrtl") as running, pytest.raises(AssertionError, match="801"):
        check_frames(core, running, small(), PULSE)


@pytest.mark.parametrize(("steady_only", "cells"), [(True, 330), (False, 600)])
def test_sixteen_sensors_fit_the_budget(steady_only, cells):
    usage = measure(FrontEndCore(small(16), steady_only=steady_only))
    assert usage.logic_cells <= cells
    assert usage.rams <= 8
    assert usage.dsps == 0
