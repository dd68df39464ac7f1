"""Synthetic recordings as terminals, loggers and sketches write them, and as people name them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import enose
from enose.model.errors import InputError
from enose.model.readers.sources import read, survey

GASES = np.array(["rum", "tea", "gin"])[np.arange(90) // 30]
NOISE = np.random.default_rng(2).normal(500, 30, (90, 3)).round(2)


@pytest.mark.parametrize(
    "line",
    [
        "[2024-05-01 12:{m}:{s}.125] {a},{b},{c}",
        "12:{m}:{s}.125 > {a},{b},{c}",
        "2024-05-01 12:{m}:{s},125 - INFO - {a},{b},{c}",
        "12:{m}:{s}.125\t{a},{b},{c}",
        "b'{a},{b},{c}\\r\\n'",
        '"{a},{b},{c}"',
        "<{a},{b},{c}>",
        "{a},{b},{c};",
        "{{'MQ2': {a}, 'MQ3': {b}, 'MQ4': {c}}}",
        ">MQ2:{a}\n>MQ3:{b}\n>MQ4:{c}",
        "MQ2 Value: {a} | MQ3 Value: {b} | MQ4 Value: {c}",
        "MQ2 sensor value = {a}\nMQ3 sensor value = {b}\nMQ4 sensor value = {c}\n-------",
    ],
)
def test_what_stands_around_the_readings(write, pulse, line):
    lines = (
        line.format(m=10 + i // 50, s=10 + i % 50, a=a, b=b, c=c)
        for i, (a, b, c) in enumerate(pulse())
    )
    assert survey(write("\n".join(lines))).samples.values.tolist() == pulse().tolist()


def test_a_serial_line_may_garble_a_few_rows_but_not_many(write, as_csv, pulse):
    lines = as_csv("", pulse()).split("\n")
    lines[70], lines[90] = "0.5,0.", "0.5,0.5,0.50.5,0.5,0.5"
    assert survey(write("\n".join(lines))).skipped == {"a.csv": [71, 91]}
    lines[100:104] = ["0.5,0."] * 4
    with pytest.raises(InputError, match="line 71: 2 cells"):
        survey(write("\n".join(lines)))


def test_one_hot_labels(write, as_csv):
    flags = np.eye(3, dtype=int)[np.arange(90) // 30]
    data = read(write(as_csv("a,b,c,rum,tea,gin", NOISE, flags)))
    assert (data.values.tolist(), list(data.labels)) == (NOISE.tolist(), list(GASES))


def test_a_status_is_the_label_if_nothing_else_is(write, as_csv):
    assert list(read(write(as_csv("a,b,c,status", NOISE, GASES))).labels) == list(GASES)


@pytest.mark.parametrize(
    ("name", "classes"),
    [("S{i}_{gas}_{i}0ppm_am", ("S_rum_am", "S_tea_am")), ("{gas}{i}_dry", ("rum_dry", "tea_dry"))],
)
def test_numbering_in_the_middle_of_names(write, as_csv, pulse, name, classes):
    for i, gas in enumerate(["rum"] * 3 + ["tea"] * 3):
        write(as_csv("", pulse(i)), f"d/{name.format(i=i, gas=gas)}.csv")
    assert read("d").classes == classes


def test_a_word_on_every_line_never_becomes_a_class(write, as_csv, pulse):
    for i, gas in enumerate(["rum"] * 4 + ["tea"] * 4):
        rows = pulse(i, (1, 0.5, 0.2) if gas == "rum" else (0.2, 0.5, 0.8))
        write(as_csv("", ["$NOSE"] * len(rows), rows), f"d/{gas}{i}.csv")
    model = enose.train("d")
    assert set(enose.read("d/rum0.csv", model=model).labels) == {"rum"}


@pytest.mark.parametrize(
    "folders", [("january", "april"), ("01-Jan", "02-Feb"), ("board1", "board2")]
)
def test_folders_of_months_are_batches(write, as_csv, pulse, folders):
    for i, (folder, gas) in enumerate(product(folders, ["rum", "tea"])):
        write(as_csv("", pulse(i)), f"{folder}/{gas}{i}.csv")
    assert read(*folders).classes == ("rum", "tea")


def test_a_file_without_the_label_column_may_be_named_as_a_class(write):
    paths = [write("a,b\n3,4\n", f"{name}.csv") for name in ("rum_1", "later")]
    data = read(*paths, write("a,b,label\n1,2,Rum\n2,1,tea\n"))
    assert data.labels.tolist() == ["rum", "", "rum", "tea"]


def test_patterns_that_no_shell_has_expanded(write):
    paths = tuple(write("a,b,label\n1,2,x\n", f"day{n}.csv") for n in (2, 10))
    assert read("day*.csv").sources == paths
    assert len(enose.read(iter(paths), columns=None)) == 2


def test_settings_above_the_headings_are_no_rows(write, as_csv, pulse):
    top = "Channels,3,,\nSamples,1,1,1\nDelta_X,0.5,0.5,0.5\n***End_of_Header***,,,\n"
    text = as_csv("X_Value,V0,V1,V2,Comment", np.arange(150) / 2, pulse())
    found = survey(write(top + text, "a.lvm"))
    assert (found.rows, found.sensors) == (150, ("V0", "V1", "V2"))


@pytest.mark.parametrize(("name", "lines"), [("a.json", 0), ("a.json", 1), ("a.jsonl", 1)])
def test_json_records(write, as_csv, name, lines):
    frame = pd.DataFrame(NOISE, columns=list("abc")).assign(gas=[None, *GASES[1:]], to=[[1]] * 90)
    write(frame.to_json(orient="records", lines=lines), f"d/{name}")
    data = read("d")
    assert (data.values.tolist(), list(data.labels)) == (NOISE.tolist(), ["", *GASES[1:]])
    write(as_csv("a,b,c,gas", NOISE, GASES), "d/b.csv")
    assert survey("d").other_files == (f"d/{name}",)
