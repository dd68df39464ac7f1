"""Synthetic readings in the layouts that spreadsheets, sketches and folders give them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import enose
from enose.model.errors import InputError
from enose.model.readers.options import Expected, ReadOptions
from enose.model.readers.sources import read, survey

RNG = np.random.default_rng(3)
CLASSES = np.arange(24) // 4 % 3
GASES = np.array(["rum", "tea", "gin"])[CLASSES]
SENSORS = ["MQ2", "MQ3", "MQ7"]
READINGS = (200 + 400 * np.eye(3)[CLASSES] + RNG.normal(0, 9, (24, 3))).round(1)
TABLE = pd.DataFrame(READINGS, columns=SENSORS).assign(label=GASES)
WEATHER = RNG.normal([23, 48, 1009], [0.5, 3, 2], (24, 3)).round(1)
MODEL = Expected(tuple(SENSORS), ("gin", "rum", "tea"))
TIMES = pd.date_range("2024-05-01 12:59", periods=150, freq="s")


def first_only(blank=""):
    return np.where(np.arange(24) % 4, blank, GASES)


@pytest.mark.parametrize("expected", [None, MODEL])
def test_merged_cells_of_a_workbook(tmp_path, expected):
    TABLE.assign(n=range(24)).set_index(["label", "n"]).to_excel(tmp_path / "a.xlsx")
    assert list(read(tmp_path / "a.xlsx", expected=expected).labels) == list(GASES)


@pytest.mark.parametrize("blank", ["", '"'])
def test_merged_cells_saved_as_text(write, caplog, blank):
    path = write(TABLE.assign(label=first_only(blank)).to_csv(index=False))
    assert list(read(path).labels) == list(GASES)
    assert "empty cells below" in caplog.text
    assert list(read(path, expected=MODEL).labels) == list(first_only())


def test_spot_checks_are_not_filled_down(write):
    unknown = TABLE.assign(label=first_only("?"))
    mixed = TABLE.sample(frac=1, random_state=0).assign(label=first_only())
    for table in (unknown, mixed):
        assert list(read(write(table.to_csv(index=False))).labels) == list(first_only())


@pytest.mark.parametrize(
    "text",
    [
        TABLE.set_index("label").T.to_csv(),
        TABLE.set_index("label").T.to_csv(index=False),
        TABLE.set_index("label").set_axis(list("abc"), axis=1).T.to_csv(),
        TABLE.T.to_csv(),
        TABLE[SENSORS].melt().to_csv(index=False),
    ],
    ids=["named", "bare", "lettered", "pandas", "long"],
)
def test_rows_that_are_sensors(write, text):
    with pytest.raises(InputError, match="rows seem to be sensors"):
        read(write(text))


def test_classes_may_be_named_as_sensors_on_request(write):
    path = write("a,b,kind\n1,2,MQ2\n2,1,MQ3\n")
    assert read(path, options=ReadOptions(columns=("a", "b"))).classes == ("MQ2", "MQ3")


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("", (WEATHER[:, :2], READINGS)),
        ("", (WEATHER, READINGS)),
        ("", (READINGS, WEATHER)),
        ("Tamb,Hrel,MQ2,MQ3,MQ7,label", (WEATHER[:, :2], READINGS)),
        ("MQ2,Θερμ (°C),MQ3,MQ7,label", (READINGS[:, 0], WEATHER[:, 0], READINGS[:, 1:])),
    ],
)
def test_weather_beside_the_sensors(write, as_csv, header, columns):
    assert read(write(as_csv(header, *columns, GASES))).values.tolist() == READINGS.tolist()


def test_weak_sensors_are_no_weather(write, as_csv):
    assert len(read(write(as_csv("", READINGS[:, :2] / 20, READINGS, GASES))).columns) == 5


@pytest.mark.parametrize(("rows", "name"), [(4, "mean"), (24, "Mittelwert"), (24, "")])
def test_a_row_of_means(write, rows, name):
    mean = TABLE[SENSORS][:rows].agg(["mean"]).round(2).assign(label=name)
    with pytest.raises(InputError, match=f"line {rows + 2}: this row sums up"):
        read(write(pd.concat([TABLE[:rows], mean, TABLE[rows:]]).to_csv(index=False)))


@pytest.mark.parametrize("copy", ["tea.txt", "tea - Copy.csv"])
def test_a_file_saved_twice_counts_once(write, copy):
    paths = [write(TABLE.to_csv(index=False), name) for name in ("tea.csv", copy)]
    assert (len(read(*paths)), len(read(*paths, expected=MODEL))) == (24, 48)


@pytest.mark.parametrize(
    "line",
    [
        "Data: {}",
        "I ({i}12) nose: {}",
        "{i}003: {}",
        "{time}: {}",
        "{time};{}",
        "nose/raw {}",
        "S{}E",
        "{};;",
        "$NOSE,{}*4F",
        "b'{}\\r\\",
    ],
)
def test_text_that_touches_the_outer_readings(write, pulse, line):
    rows = (",".join(map(str, row)) for row in pulse())
    lines = (line.format(row, i=i, time=TIMES[i]) for i, row in enumerate(rows))
    assert survey(write("\n".join(lines))).samples.values.tolist() == pulse().tolist()


@pytest.mark.parametrize("doses", [np.repeat([100, 102], 12), np.tile([100, 200], 12)])
def test_a_number_in_a_label_is_no_reading(write, as_csv, doses):
    path = write(as_csv("", [f"tea {dose}" for dose in doses], READINGS))
    assert read(path).values.tolist() == READINGS.tolist()


@pytest.mark.parametrize(
    "times",
    [
        TIMES.strftime("%M:%S.0"),
        [f"{time.hour}:{time.minute}:{time.second}" for time in TIMES],
        [f"{second // 60:02}:{second % 60:02}" for second in range(150)],
        45413.5 + np.arange(150) / 86400,
        10**9 * (1714560000 + np.arange(150)),
    ],
    ids=["Excel's minutes", "unpadded", "stopwatch", "Excel's days", "nanoseconds"],
)
def test_clocks(write, as_csv, pulse, times):
    found = survey(write(as_csv("time,a,b,c", times, pulse())))
    assert (found.rates_hz[0], found.samples.times[-1]) == pytest.approx((1, 149), 1e-3)


@pytest.mark.parametrize("times", [TIMES.astype(str), 1714560000 + np.arange(150)])
def test_the_newest_row_first(write, as_csv, pulse, times):
    found = survey(write(as_csv("time,a,b,c", times[::-1], pulse()[::-1])))
    assert (found.samples.values.tolist(), found.rates_hz) == (pulse().tolist(), (1,))


@pytest.mark.parametrize("name", ["{}{}/log", "{}-2024050{}-1200/{}", "{}/run{}/a", "{}/day{}/a"])
def test_a_folder_for_each_take(write, as_csv, pulse, name):
    for seed, (gas, take) in enumerate(product(["rum", "tea"], [1, 2])):
        path = write(as_csv("", pulse(seed)), f"d/{name.format(gas, take, gas)}.csv")
    assert survey("d").classes == {"rum": 2, "tea": 2}
    assert set(read(path, expected=Expected(("",) * 3, ("rum", "tea"))).labels) == {"tea"}


def test_numbered_folders_of_several_takes_are_classes(write, as_csv, pulse):
    for seed, (gas, take) in enumerate(product(["rum1", "rum2", "tea1", "tea2"], [1, 2])):
        write(as_csv("", pulse(seed)), f"d/{gas}/{take}.csv")
    assert len(survey("d").classes) == 4


def test_a_sketch_s_alarm_is_no_label(write, as_csv, pulse):
    for seed, (gas, take) in enumerate(product(["rum", "tea"], [1, 2])):
        rows = pulse(seed)
        said = np.array(["Good", "Poor", "Danger"])[np.digitize(rows[:, 0], [1, 2])]
        write(as_csv("a,b,c,Quality", rows, said), f"d/{gas}{take}.csv")
    assert survey("d").classes == {"rum": 2, "tea": 2}


def test_a_file_of_all_others_is_left_out(write):
    parts = {"all.csv": TABLE, "test.csv": TABLE[12:], "train.csv": TABLE[:12]}
    paths = [write(part.to_csv(index=False), name) for name, part in parts.items()]
    assert read(*paths).sources == ("test.csv", "train.csv")


def test_numbered_valves_are_no_sensors(write, as_csv, pulse):
    opened = (np.arange(150) // 30 == 1).astype(int)
    found = survey(write(as_csv("a,b,c,V1,V2,MFC1", pulse(), opened, 1 - opened, pulse(1)[:, 0])))
    assert found.sensors == ("a", "b", "c")


def test_a_module_s_digital_output_starts_no_cycle(write, as_csv, pulse):
    found = survey(write(as_csv("a,b,c,D0", pulse(), (pulse()[:, 0] > 2.45).astype(int))))
    assert found.recordings[0].marks == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.assign(MQ3=TABLE.MQ3.map("{}k".format)).to_csv(), "k' in MQ3 is not a number"),
        (TABLE.replace(READINGS[5, 1], -999).to_csv(), "missing or failed"),
        (TABLE.to_csv(index=False).replace(".", ","), "decimal commas"),
    ],
    ids=["a prefix", "a logger's mark", "commas twice"],
)
def test_spoilt_readings_are_not_passed_over(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write(text))


def test_a_model_takes_only_its_own_column_for_new_labels(write, caplog):
    model = enose.train(write(TABLE.rename(columns={"label": "Probe"}).to_csv()), method="angle")

    def labels(**columns):
        path = write(TABLE[SENSORS].assign(**columns).to_csv())
        return set(enose.read(path, model=model).labels)

    assert labels(Probe="ale") == {"ale"}
    assert labels(Room=["lab", "hall"] * 12, Stoff=GASES) == set(GASES)
    assert not caplog.text
    assert labels(Room=["lab", "hall"] * 12) == labels(Sample=[*map("X{}".format, range(24))])
    assert labels(Who="Anna") == {""}
    assert "Who names no class" in caplog.text


def test_two_readings_that_ran_together(write, as_csv, pulse):
    spoilt, held = pulse(), pulse()
    spoilt[10, 1], held[10, 1] = 505.05, held[9, 1]
    assert survey(write(as_csv("", spoilt))).samples.values.tolist() == held.tolist()


def test_a_clock_in_the_place_of_a_lost_sensor(write, as_csv, caplog):
    read(write(as_csv("", 1000 * np.arange(24), READINGS[:, 1:])), expected=MODEL)
    assert "rises as a clock does" in caplog.text
