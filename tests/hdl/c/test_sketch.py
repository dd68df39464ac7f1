"""The Arduino example, on this computer with a stand-in for the board."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from c_cases import exported, on_host, run, write
from device_cases import raw_recordings
from ip_cases import needs, small_model

from enose.bench.lines import LineFormat
from enose.hdl.c.saved import saved_state, with_saved_state
from enose.model.dataset import Dataset
from enose.model.errors import InputError
from enose.model.frontend.playback import playback
from enose.model.frontend.twin import front_end
from enose.model.readers.options import GUESS
from enose.model.training import train

pytestmark = needs("cc", "c++")
READINGS = np.array([[900, 100, 300], [100, 900, 300], [300, 300, 900]])


def built(model, folder, **options):
    exported(model, folder, **options)
    write({"LittleFS.h": ""}, folder)
    run(folder, "cc", "-c", "src/enose.c")
    board = ["-include", Path(__file__).with_name("arduino.h"), "-Isrc", "-I.", "-Wall", "-Werror"]
    run(folder, "c++", *board, "enose.o", "-x", "c++", "examples/Nose/Nose.ino", "-o", "sketch")
    return folder / "sketch"


def power_on(sketch, flash, readings, commands=""):
    write({"commands.txt": commands}, flash)
    np.savetxt(flash / "readings.txt", readings, "%d")
    return run(flash, sketch).splitlines()


def rows(readings, *labels):
    return Dataset.from_arrays(np.array(readings, dtype=float), list(labels))


@pytest.fixture(scope="module")
def model():
    noise = np.random.default_rng(0).integers(-20, 20, (40, 3))
    return train(rows(np.tile(READINGS[:2], (20, 1)) + noise, *["tea", "coffee"] * 20))


@pytest.fixture(scope="module")
def sketch(model, tmp_path_factory):
    return built(model, tmp_path_factory.mktemp("library"))


def test_a_lesson_outlasts_a_power_cut_and_opens_as_a_model(model, sketch, tmp_path):
    printed = power_on(sketch, tmp_path, READINGS[2:], "teach mint é \r\n")
    assert printed[1:3] == ["# done", "300,300,900"]
    learnt = model.learn(rows(READINGS[2:], "mint é"))[1]
    assert with_saved_state(model, (tmp_path / "state.bin").read_bytes()) == learnt
    assert power_on(sketch, tmp_path, READINGS[2:])[-1] == "# mint é"


def test_a_model_loads_into_c_and_stays_frozen_over_a_power_cut(model, sketch, tmp_path):
    learnt = model.learn(rows(READINGS[2:], "mint"))[1]
    (tmp_path / "state.bin").write_bytes(saved_state(learnt))
    assert power_on(sketch, tmp_path, READINGS, "freeze\n")[3::2] == ["# tea", "# coffee", "# mint"]
    assert power_on(sketch, tmp_path, READINGS, "teach tea\n")[1] == "# refused"
    assert with_saved_state(model, (tmp_path / "state.bin").read_bytes()) == learnt


def test_monitor_reads_what_it_prints(model, sketch, tmp_path):
    readings = np.random.default_rng(0).integers(100, 900, (12, 3))
    printed = power_on(sketch, tmp_path, readings, "learn\n")
    lines = LineFormat.of(printed, "the sketch", GUESS, None)
    assert lines.sensors == tuple(printed[0].split(","))
    assert np.array_equal([row.readings for row in map(lines.parse, printed) if row], readings)


def test_a_concentration_is_taught_and_printed(tmp_path):
    doses = np.tile([10.0, 10.0, 40.0, 40.0], 10)
    noise = np.random.default_rng(0).integers(-5, 5, (40, 3))
    data = rows(np.tile(READINGS[:2], (20, 1)) * doses[:, None] / 20 + noise, *["a", "b"] * 20)
    model = train(replace(data, concentrations=doses))
    reading = READINGS[:1] * 2
    printed = power_on(built(model, tmp_path), tmp_path, reading, "teach a;-1\nteach a;50\n")
    verdicts, learnt = model.learn_all(replace(rows(reading, "a"), concentrations=np.array([50.0])))
    assert printed[1:3] == ["# refused", "# done"]
    assert printed[-1] == f"# a;{verdicts.extras['concentration'][0]:g}"
    assert (
        with_saved_state(model, (tmp_path / "state.bin").read_bytes()).classifier
        == learnt.classifier
    )
    assert on_host(tmp_path) == "PASSED\n"


def test_with_room_for_fewer_gases_it_learns_the_same_until_it_is_full(model, tmp_path):
    sketch = built(model, tmp_path, gases=3)
    power_on(sketch, tmp_path, READINGS[2:], "teach mint\n")
    learnt = model.learn(rows(READINGS[2:], "mint"))[1]
    assert with_saved_state(model, (tmp_path / "state.bin").read_bytes()) == learnt
    assert power_on(sketch, tmp_path, [], "teach sage\nteach mint\n")[1:] == ["# refused", "# done"]


def test_names_that_cannot_teach_are_refused(sketch, tmp_path):
    commands = f"teach Unknown\nteach {'x' * 32}\nteach \nsing\nteach TEA\n"
    assert power_on(sketch, tmp_path, [], commands)[1:] == ["# refused"] * 4 + ["# done"]


@pytest.mark.parametrize("fault", ["a flipped bit", "cut short", "another training"])
def test_a_state_that_is_not_its_own_is_set_aside(model, sketch, tmp_path, fault):
    learnt = model.learn(rows(READINGS[2:], "mint"))[1]
    saved = bytearray(saved_state(learnt, own=fault == "another training"))
    saved[600] ^= fault == "a flipped bit"
    (tmp_path / "state.bin").write_bytes(saved[:520] if fault == "cut short" else saved)
    printed = power_on(sketch, tmp_path, READINGS[:1])
    assert "state.old" in printed[0]
    assert printed[-1] == "# tea"
    assert (tmp_path / "state.old").exists()


def test_a_state_that_does_not_suit_the_model_is_refused(model):
    with pytest.raises(InputError, match="damaged or cut short"):
        with_saved_state(model, saved_state(model)[:-1])
    with pytest.raises(InputError, match="of another model"):
        with_saved_state(model, saved_state(small_model("adaptive table")))
    with pytest.raises(InputError, match="model is fixed"):
        saved_state(small_model("angle table"))


def test_with_a_front_end_it_prints_every_frame_and_a_verdict_for_each_exposure(tmp_path):
    model = small_model("angle raw")
    codes = playback(model.frontend, raw_recordings(2)[0]).codes
    header, *lines = power_on(built(model, tmp_path), tmp_path, codes)
    features = front_end(model.frontend, codes, steady_only=True).features
    (gas,) = model.classifier.classify(features.astype(float)).nearest
    assert len(header.split(",")) == 2
    assert [line for line in lines if line[0] == "#"] == [f"# {model.classes[gas]}"]
    assert [line for line in lines if line[0] != "#"] == [f"{a},{b}" for a, b in codes.tolist()]
