"""Tables, raw recordings and clips, and failed readings in each."""

import numpy as np
import pytest

from enose.model.errors import InputError
from enose.model.readers.options import Expected, ReadOptions
from enose.model.readers.sources import read, survey
from enose.model.training import train

PATTERNS = {"rum": (1.0, 0.5, 0.25), "tea": (0.3, 0.6, 1.0)}


@pytest.fixture
def recordings(write, as_csv, pulse):
    for gas, pattern in PATTERNS.items():
        for seed in range(3):
            write(as_csv("a,b,c", pulse(seed, pattern)), f"raw/{gas}{seed}.csv")
    return "raw"


@pytest.fixture
def clip():
    """Three sensors that wander slowly around their levels."""
    walk = np.random.default_rng(0).normal(0, 0.2, (100, 3)).cumsum(axis=0)
    return (walk + np.array([100, 200, 300])).round(2)


def test_a_file_for_each_exposure(recordings):
    found = survey(recordings)
    assert (found.kind, found.rows, len(found.recordings)) == ("raw", 900, 6)
    assert found.classes == {"rum": 3, "tea": 3}
    assert found.dataset.groups.tolist() == list(range(6))
    assert found.dataset.sources == ("raw",)


@pytest.mark.parametrize("air", ["air", "", "空气"])
@pytest.mark.parametrize("timed", [True, False])
def test_one_long_log(write, as_csv, pulse, air, timed):
    gases = ["rum", "tea"] * 3
    values = np.vstack([pulse(seed, PATTERNS[gas]) for seed, gas in enumerate(gases)])
    labels = [name for gas in gases for name in [air] * 30 + [gas] * 30 + [air] * 90]
    columns = [np.arange(900) / 2] * timed + [values, labels]
    found = survey(write(as_csv("time_s," * timed + "a,b,c,label", *columns)))
    assert found.dataset.labels.tolist() == gases
    assert found.rates_hz == (2 if timed else None,)


@pytest.mark.parametrize("seed", range(20))
def test_responses_of_any_shape_are_raw(write, as_csv, seed):
    rng = np.random.default_rng(seed)
    sensors, rise, cycles = rng.integers(2, 10), rng.choice([3, 20, 100]), rng.choice([1, 3])
    time = np.arange(-2 * rise - 10, (3 * rise + 5) * (4 if cycles > 1 else rng.choice([1, 4])))
    shape = (1 - np.exp(-time.clip(0, 3 * rise) / rise)) * np.exp(-(time / rise - 3).clip(0) / 2)
    answering = np.arange(sensors) <= rng.integers(sensors)
    for gas in PATTERNS:
        pattern = rng.choice([-0.2, -0.1, 0.1, 0.3], sensors) * answering
        values = 1 + np.outer(np.tile(shape, cycles), pattern)
        values += rng.normal(0, rng.choice([0.0005, 0.005]), values.shape)
        write(as_csv("", (500 * values).round(2)), f"d/{gas}.csv")
    assert survey("d").kind == "raw"


def test_steady_clips_that_record_wrote(write, as_csv, clip):
    text = as_csv("time_s,ch0,ch1,ch2,label", range(100), clip, ["tea"] * 100)
    assert survey(write(text)).kind == "clips"


def test_what_record_writes_is_raw_however_short(write):
    found = survey(write("time_s,ch0,ch1,label\n0.0,100,200,\n0.5,101,200,tea\n"))
    assert (found.kind, found.sensors, found.rates_hz) == ("raw", ("ch0", "ch1"), (2,))


@pytest.mark.parametrize(
    ("heading", "times", "rate"),
    [
        ("millis", np.arange(150) * 250, 4),
        ("time", [f"{i / 5} s" for i in range(150)], 5),
        ("stamp", [f"2024-05-01T12:00:{i // 10:02}" for i in range(150)], 10),
        ("timestamp", 1_700_000_000_000 + np.arange(150) * 100, 10),
        ("timestamp", np.arange(150) * 250, None),
    ],
)
def test_the_sample_rate(write, as_csv, pulse, heading, times, rate):
    path = write(as_csv(f"{heading},a,b,c", times, pulse()))
    assert survey(path).rates_hz == (rate,)
    assert survey(path, options=ReadOptions(rate_hz=3)).rates_hz == (3,)


def test_a_column_divides_a_file_into_recordings(write, as_csv, pulse):
    values = np.vstack([pulse(0), pulse(1)])
    found = survey(write(as_csv("trial,a,b,c", np.arange(300) // 150, values)))
    assert [len(recording.samples) for recording in found.recordings] == [150, 150]


def test_a_clip_is_one_group(write, as_csv, clip):
    names = ("rum1.csv", "rum2.csv", "tea1.csv")
    paths = [write(as_csv("a,b,c", clip + i / 1000), name) for i, name in enumerate(names)]
    found = survey(*paths)
    assert found.kind == "clips"
    assert found.dataset.groups.tolist() == [0] * 100 + [1] * 100 + [2] * 100
    assert len(set(read(*paths, options=ReadOptions(kind="table")).groups)) == 3


def test_exposures_sorted_by_concentration_are_a_table(write, as_csv):
    levels = np.tile(np.arange(1, 31), 3)
    assert survey(write(as_csv("a,b,c", np.outer(levels, [40.5, 50, 70])))).kind == "table"


def test_exposures_sorted_by_class_are_a_table_even_with_times(write, as_csv, clip):
    values, labels = np.vstack([clip, 2 * clip, 3 * clip]), np.repeat(["air", "rum", "tea"], 100)
    assert survey(write(as_csv("time,a,b,c,label", range(300), values, labels))).kind == "table"


def test_a_model_settles_the_kind(recordings, write, as_csv, pulse):
    data = read(recordings)
    expected = Expected.of(train(data, "angle"))
    reordered = write(as_csv("c,a,b", pulse(0)[:, [2, 0, 1]]))
    assert read(reordered, expected=expected).values.tolist() == data.values[:1].tolist()
    assert read(reordered, frontend=data.frontend).values.tolist() == data.values[:1].tolist()
    assert len(read(reordered, expected=Expected(("a", "b", "c")))) == 150
    assert len(read(write(as_csv("a,b,c", pulse()[:20])), expected=expected)) == 0
    features = write(as_csv(",".join(expected.columns), data.values))
    assert read(features, expected=expected).values.tolist() == data.values.tolist()


def test_a_recording_bridges_a_short_gap_only(write, as_csv, pulse, caplog):
    values = pulse()
    values[[0, 10, 11], 1] = np.nan, 4294967295, np.nan
    samples = survey(write(as_csv("a,b,c", values))).recordings[0].samples
    assert samples[[0, 10, 11], 1].tolist() == values[[1, 9, 9], 1].tolist()
    assert "a.csv, line 2: a reading is missing or failed; 3 such" in caplog.text
    values[10:20, 1] = np.nan
    with pytest.raises(InputError, match="line 12: the reading of b"):
        read(write(as_csv("a,b,c", values)))


def test_a_recording_may_be_cut_off(write, as_csv, pulse, caplog):
    found = survey(write("12,0.5\n" + as_csv("", pulse()) + "0.5,0."))
    assert (found.rows, found.skipped) == (150, {"a.csv": [1, 152]})
    assert "line 1: 2 cells, where other rows have 3; it is left out, as are 1 more" in caplog.text


def test_a_clip_loses_a_failed_row_unless_a_model_must_answer(write, as_csv, clip, caplog):
    clip[4, 0] = 4294967295
    path = write(as_csv("a,b,c", clip))
    assert survey(path).skipped == {"a.csv": [6]}
    assert "line 6" in caplog.text
    with pytest.raises(InputError, match="line 6: the reading of a"):
        read(path, expected=Expected(("a", "b", "c")))


def test_a_sensor_that_keeps_failing_is_left_out(write, as_csv, clip, caplog):
    clip[40:, 0] = 4294967295
    found = survey(write(as_csv("a,b,c", clip)))
    assert (found.rows, found.sensors, found.ignored) == (100, ("b", "c"), {"a": "failed readings"})
    assert "a fails in 60% of the rows" in caplog.text


def test_suspect_sensors(write, as_csv, pulse):
    values = np.column_stack([pulse().clip(0, 2), np.zeros(150)])
    found = survey(write(as_csv("a,b,c,d", values)))
    assert found.suspects == {"a": "saturates at 2", "d": "never changes"}


def test_made_recordings_are_called_synthetic():
    found = survey("synthetic-raw")
    assert "synthetic raw recordings" in found.summary()[0]
    assert found.dataset.synthetic
    assert len(found.dataset) == len(found.recordings)
