"""Logs with heater steps, marker lines, phases and units, in forms other than the cases have."""

import json

import numpy as np
import pytest

from enose.model.errors import InputError
from enose.model.readers import documents
from enose.model.readers.options import Expected, ReadOptions
from enose.model.readers.sources import read, survey

PARALLEL_MODE = (
    "TimeStamp(ms), Sensor Index, Temperature(deg C), Gas Resistance(ohm), Gas Index, Meas Index, "
    "idac, Status"
)


def test_interleaved_chips_with_a_lost_step(write):
    rows = [
        f"{140 * n}, {chip}, 25.5, {1000 * (chip + 1) + n}.5, {n % 10}, {n}, 0, B0"
        for n in range(7, 43)
        for chip in range(2)
        if (n, chip) != (24, 1)
    ]
    data = read(write("\n".join([PARALLEL_MODE, *rows])))
    assert data.values[:, 0].tolist() == [1010.5, 2010.5, 1020.5, 1030.5, 2030.5]
    assert (np.diff(data.values) == 1).all()
    assert data.lines[:2].tolist() == [8, 9]


@pytest.mark.parametrize("header", ["step,R", "heater_step,gas", "gas_index,gas_res", ""])
def test_steps_from_one(write, as_csv, header):
    data = read(write(as_csv(header, np.arange(12) % 4 + 1, np.arange(12) * 1.5)))
    assert data.values.tolist() == (np.arange(12) * 1.5).reshape(3, 4).tolist()


def test_heater_temperatures_as_steps_of_two_chips(write, as_csv):
    columns = [200, 300, 400] * 2, np.arange(6) + 0.5, np.arange(6) + 10.5
    data = read(write(as_csv("heater_temp,gas0,gas1", *columns)))
    assert data.values[1].tolist() == [3.5, 4.5, 5.5, 13.5, 14.5, 15.5]


def test_a_rig_s_steps_that_last_many_rows_are_no_heater(write, as_csv, pulse):
    assert survey(write(as_csv("step,gas1,gas2,gas3", np.arange(150) // 30, pulse()))).rows == 150


def test_an_index_that_restarts_beside_several_sensors_is_no_heater(write, as_csv, pulse):
    assert survey(write(as_csv("index,a,b,c", np.arange(150) % 10, pulse()))).rows == 150


def bosch(tags):
    keys = ["label_tag", "sensor_index", "heater_profile_step_index", "resistance_gassensor"]
    rows = [[tag, 0, step, 100.5 * tag + step] for tag in tags for step in range(10)]
    body = {"dataColumns": [{"key": key} for key in keys], "dataBlock": rows}
    return json.dumps({"rawDataBody": body})


def test_bosch_s_file_after_the_power_was_pulled(write):
    assert len(read(write(bosch([1, 1, 1])[:-12], "a.bmerawdata"))) == 2


def test_bosch_s_buttons_name_the_specimens(write):
    names = [{"labelTag": 1, "labelName": "tea"}, {"labelTag": 2, "labelName": "rum"}]
    write(json.dumps({"labelInformation": names}), "a.bmelabelinfo")
    assert read(write(bosch([0, 1, 2]), "a.bmerawdata")).labels.tolist() == ["", "tea", "rum"]


def test_an_empty_file_is_passed_over_unless_a_class_would_vanish(write, caplog):
    write(bosch([1]), "d/tea/1.bmerawdata")
    write("", "d/tea/2.bmerawdata")
    write(bosch([]), "d/tea/3.bmerawdata")
    assert len(survey("d").files) == 1
    assert "3.bmerawdata holds no whole scan, and is left out" in caplog.text
    write("", "d/rum/1.bmerawdata")
    with pytest.raises(InputError, match="rum"):
        read("d")


def test_an_export_of_edge_impulse(write, monkeypatch):
    payload = {
        "interval_ms": 62.5,
        "sensors": [{"name": "a"}, {"name": "b"}],
        "values": [[1, 2.5]] * 3,
    }
    for name in ("training/mix_1.2qa.ingestion-5d.s1", "training/mix_2.9", "testing/mix_1.k"):
        write(json.dumps({"payload": payload}), f"d/{name}.json")
    write('{"version": 1}', "d/model.json")
    found = survey("d")
    assert (found.classes, found.facts()["rate_hz"]) == ({"mix_1": 6, "mix_2": 3}, 16)
    with pytest.raises(InputError, match=r"model\.json is not a recording"):
        read("d/model.json")
    monkeypatch.setattr(documents, "MAX_JSON_BYTES", 10)
    with pytest.raises(InputError, match="limit"):
        read("d")


@pytest.mark.parametrize("separator", [",", " ", "\t"])
@pytest.mark.parametrize("header", [[], ["a,b,c"]])
@pytest.mark.parametrize(
    "marker", ["# run {}", "=== Messung {} ===", "----------", "Cycle {}", "*** next ***", "// {}"]
)
def test_marker_lines(write, as_csv, pulse, marker, header, separator):
    lines = list(header)
    for cycle in range(3):
        lines += [marker.format(cycle + 1), *as_csv("", pulse(cycle)[20:60]).split()]
    (recording,) = survey(write("\n".join(lines).replace(",", separator))).recordings
    assert (recording.marks, len(recording.samples)) == ((0, 40, 80), 120)
    assert recording.sensors == (("a", "b", "c") if header else ("", "", ""))


def test_a_count_that_starts_again_begins_a_series(write, as_csv, pulse):
    rows = as_csv("", pulse()[20:60])
    text = "".join(f"# cycle {n}\n# pump on\n{rows}# pump off\n" for n in (1, 2, 3, 1, 2))
    assert [each.marks for each in survey(write(text)).recordings] == [(0, 40, 80), (0, 40)]


@pytest.mark.parametrize("marker", ["# {gas}", "# cycle {number}: {gas}"])
def test_lines_that_name_gases_in_turn_lose_no_exposure(write, as_csv, pulse, marker):
    gases = enumerate(["rum", "tea", "gin"] * 2)
    cycles = [f"{marker.format(gas=gas, number=n)}\n{as_csv('', pulse(n))}" for n, gas in gases]
    assert len(read(write("".join(cycles)))) == 6


def test_a_logger_s_complaints_mark_nothing(write, as_csv, pulse):
    lines = as_csv("a,b,c", pulse()).split()
    for place in (140, 100, 60, 20):
        lines.insert(place, "Failed to read from DHT sensor")
    assert survey(write("\n".join(lines))).recordings[0].marks == ()


@pytest.mark.parametrize(
    "phases", [("baseline", "sampling", "purging"), ("Ruhe", "Probe", "Spülen"), (0, 1, 2)]
)
def test_phases_are_no_classes(write, as_csv, pulse, phases):
    labels = np.repeat(phases, [30, 30, 90])
    for seed, name in enumerate(("rum_1", "rum_2", "tea_1", "tea_2")):
        write(as_csv("a,b,c,label", pulse(seed), labels), f"d/{name}.csv")
    assert survey("d").classes == {"rum": 2, "tea": 2}


def test_gases_in_the_same_order_on_two_days_stay_the_classes(write, as_csv, pulse):
    labels = np.repeat(["air", "rum", "air", "tea", "air"], [30, 30, 120, 30, 90])
    for seed, day in enumerate(("monday.csv", "friday.csv")):
        write(as_csv("a,b,c,label", np.vstack([pulse(seed), pulse(2, (0.3, 0.6, 1))]), labels), day)
    assert survey("monday.csv", "friday.csv").classes == {"rum": 2, "tea": 2}


@pytest.mark.parametrize(
    "line",
    [
        "{} ppm, {} ppm, 21.5 °C",
        "{}mV;{}mV;1013hPa",
        "{} kΩ {} kΩ",
        "CO: {} ppm  LPG: {} ppm  Temp: 21.5°C  Hum: 40%",
        "CO={}ppb | LPG={}ppb",
    ],
)
def test_numbers_with_units(write, line):
    values = [[1.5, 200.25], [2.5, 100.5], [3.5, 300.75]]
    assert read(write("\n".join(line.format(*row) for row in values))).values.tolist() == values


@pytest.mark.parametrize("header", ["Sorte,0.5,1.0,1.5", "label,1.1,2.5,4", "gas,200,250,300"])
def test_headings_that_are_heater_settings(write, header):
    found = survey(write(f"{header}\ntea,3.1,2.7,9\nrum,4.4,1.2,8\ntea,3.2,2.6,9\n"))
    assert (found.rows, found.sensors) == (3, tuple(header.split(",")[1:]))


def test_each_row_can_be_traced(write, as_csv, pulse):
    data = read(write("Monday\na,b,conc (ppm),gas\n1,2,50,tea\n\n3,4,,rum\n"))
    assert (data.files.tolist(), data.lines.tolist()) == (["a.csv"] * 2, [3, 5])
    assert np.array_equal(data.concentrations, [50, np.nan], equal_nan=True)
    paths = [
        write(as_csv("a,b,c", pulse()), f"{gas}_{ppm}ppm.csv")
        for gas, ppm in [("rum", 5), ("tea", 2.5)]
    ]
    events = read(*paths, options=ReadOptions(rate_hz=2))
    assert (events.files.tolist(), events.concentrations.tolist()) == (paths, [5, 2.5])
    assert ((events.lines >= 30) & (events.lines < 36)).all()
    assert events.times.tolist() == ((events.lines - 2) / 2).tolist()


def test_a_row_keeps_its_fault(write, as_csv):
    rail = [*range(100, 400, 20), *[480, 482, 482, 482] * 6]
    faults = read(
        write(as_csv("MQ2,MQ3", range(39), rail)), options=ReadOptions(kind="table")
    ).faults
    assert faults.tolist() == ["MQ3 saturated" * (value == 482) for value in rail]


def test_a_calibration_message_above_named_values_is_no_row(write):
    path = write("Ro=9.83kohm\n" + "LPG:12ppm  CO:150ppm\nLPG:14ppm  CO:155ppm\n" * 2)
    assert len(read(path, expected=Expected(("LPG", "CO")))) == 4


@pytest.mark.parametrize("expected", [None, Expected(("a", "b", "c"), ("rum", "tea"))])
def test_a_remark_beside_the_readings_is_no_label(write, as_csv, pulse, expected):
    remarks = {"rum.csv": "door open", "tea.csv": "fan off"}
    paths = [
        write(as_csv("a,b,c,info", pulse()[:20], [x] + [""] * 19), n) for n, x in remarks.items()
    ]
    assert read(*paths, expected=expected).classes == ("rum", "tea")
