import ast
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import enose as door
from enose import CheckError, Dataset, InputError, Model
from enose.model.frontend.exposures import exposures
from enose.model.options import TrainingOptions
from enose.model.readers.sources import survey
from enose.model.training import train

X = np.array([[9, 1, 2], [8, 1, 2], [9, 2, 2], [1, 9, 2], [2, 8, 2], [1, 8, 3]], dtype=float)
Y = ["tea"] * 3 + ["rum"] * 3
FRAME = pd.DataFrame(X, columns=["MQ2", "MQ3", "MQ7"])


@pytest.fixture(scope="module")
def small():
    return door.train(FRAME, Y, method="angle")


def test_importing_loads_nothing_heavy_and_training_no_hardware():
    code = (
        "import sys, enose; heavy = {'numpy', 'sklearn', 'amaranth'};"
        "print(heavy & {*sys.modules}); enose.train('synthetic'); print(heavy & {*sys.modules})"
    )
    out = subprocess.check_output([sys.executable, "-P", "-c", code], text=True)
    assert out.splitlines() == ["set()", "{'numpy'}"]


def test_type_checkers_see_the_names_that_programs_get():
    tree = ast.parse(Path(door.__file__).read_text())
    (guarded,) = (node.body for node in tree.body if isinstance(node, ast.If))
    homes = {alias.name: f"enose.{node.module}" for node in guarded for alias in node.names}
    assert homes == {name: getattr(door, name).__module__ for name in door.__all__}
    assert set(homes) <= set(dir(door)) and not hasattr(door, "trian")


def test_the_version(enose):
    assert enose("--version").out == f"enose {version('enose-fpga')}\n"


def test_every_form_of_data_gives_one_classifier(tmp_path):
    table, path = FRAME.assign(gas=Y), tmp_path / "table.csv"
    table.to_csv(path, index=False)
    model = door.train(X, labels=Y)
    forms = [(X.tolist(), np.array(Y)), (FRAME, table.gas), (table, "gas"), (table, None)]
    forms += [(path, None), ([str(path)], "gas"), (door.read(X), Y), (pd.DataFrame(X), Y)]
    for data, labels in forms:
        assert door.train(data, labels).classifier == model.classifier
        assert model.classify(data).gas.tolist() == Y
    assert (
        model.classify(X[3]).gas.tolist() == model.classify(FRAME.iloc[3]).gas.tolist() == ["rum"]
    )


def test_a_frame_is_matched_by_name(small):
    shuffled = FRAME[["MQ3", "MQ7", "MQ2"]].rename(columns=str.lower).assign(who="Ada", extra=1)
    assert small.classify(shuffled).gas.tolist() == Y
    for frame in FRAME.drop(columns="MQ2"), FRAME.set_axis(list("abc"), axis=1):
        with pytest.raises(InputError, match="no column named 'MQ2'"):
            small.classify(frame)


def test_a_frames_other_columns_are_no_sensors(caplog):
    frame = FRAME.assign(temp=range(6), label=[1, 1, 1, 2, 2, 2], recording=list("aabccd"))
    data = door.read(frame, labels=Y, ignore="MQ7")
    assert [column.name for column in data.columns] == ["MQ2", "MQ3"]
    assert (data.labels.tolist(), data.groups.tolist()) == (Y, [0, 0, 1, 2, 2, 3])
    assert "temp (temperature)" in caplog.text
    coded = FRAME.assign(kind=[1, 1, 1, 2, 2, 2])
    assert door.read(coded, labels=coded.kind).values.tolist() == X.tolist()


def test_a_frame_of_a_raw_log_is_read_as_its_file(cases):
    paths = sorted((cases / "recordings").glob("*.csv"))
    model, frame = door.train(paths), pd.read_csv(paths[0])
    from_file = door.read(paths[0])
    by_clock = frame.set_index(pd.to_datetime(frame.time_s + 1e9, unit="s")).drop(columns="time_s")
    for data in door.read(frame), door.read(by_clock, labels=frame.label):
        assert np.array_equal(data.values, from_file.values) and data.classes == ("CH4",)
    assert model.classify(frame.drop(columns="label")).gas.tolist() == ["CH4"] * 6
    with pytest.raises(InputError, match=r"^the frame as CSV has no column .*'ch2'"):
        model.classify(frame.drop(columns="ch2"))


@pytest.mark.parametrize("nothing", [None, np.nan, pd.NA, np.float32("nan"), "", " "], ids=repr)
def test_a_missing_label_is_no_class(nothing):
    assert Dataset.from_arrays(X, [*Y[:5], nothing]).labels.tolist() == [*Y[:5], ""]


def test_whole_numbers_are_one_class_however_they_are_written():
    model = door.train(X, [1, 1, 1, 2, 2, 2])
    for labels in np.repeat([1.0, 2.0], 3), ["1.0"] * 3 + [b"2"] * 3:
        assert model.learn(X, labels=labels)[1].classes == ("1", "2")
    assert door.read(X[:4], labels=[1.5, 10.0, "1.50", "None"]).classes == (
        "1.5",
        "1.50",
        "10",
        "None",
    )


def test_the_commonest_spelling_names_a_class():
    labels = ["eth", "Eth", " Eth", "Eth", "CO", "CO"]
    assert door.train(X, labels).classes == ("CO", "Eth")
    assert replace(door.read(X), labels=np.array(labels)).classes == ("CO", "Eth")


def test_an_option_chooses_the_method_that_takes_it():
    model = train(door.read(X, labels=Y), options=TrainingOptions(centroids=np.int64(3)))
    assert (model.classifier.method, model.training.centroids) == ("angle", 3)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"method": "adaptive", "equalise": True}, "does nothing for adaptive.*--method angle"),
        ({"method": "lda", "threshold_degrees": 9}, "does nothing for lda"),
        ({"equalise": True, "words": {"whitener": 8}}, "`equalise` does nothing"),
        ({"centroids": -1}, "must be 1 to 128, not -1"),
        ({"centroids": 2.5}, "whole number"),
        ({"threshold_degrees": "9"}, "must be 0.1 to 180"),
        ({"words": {"whitener": 99}}, "not 99"),
        ({"words": "sample=8"}, "`words` must map"),
        ({"method": "lad"}, "no method is named 'lad'"),
        ({"centriods": 2}, "no option is named 'centriods'; use centroids"),
        ({"separator": ";"}, "`separator` .* nothing for an array"),
        ({"labels": Y[:5]}, "6 rows, but there are 5 labels"),
        ({"labels": None}, "no labels"),
        ({"data": [[1, 2], [3]]}, "rows of numbers"),
        ({"data": np.ma.masked_equal(X, 8)}, "masked"),
        ({"data": [["a", "b"]]}, "rows of numbers"),
        ({"data": FRAME.assign(who="Ada")}, "column 'who' holds more than numbers"),
        ({"data": FRAME.assign(began=pd.Timestamp(0))}, "column 'began'"),
        ({"data": FRAME.astype("Float64").mask(FRAME == 8)}, "row 2, column 1: nan"),
    ],
)
def test_what_cannot_apply_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        door.train(**{"data": X, "labels": Y} | options)


def test_a_misspelt_engine_is_refused(small):
    for job in (
        small.classify,
        small.learn,
        lambda x, engine: door.classify(small, x, engine=engine),
    ):
        with pytest.raises(InputError, match="no engine is named 'flaot'"):
            job(X, engine="flaot")


def test_the_file_keeps_the_options(tmp_path):
    FRAME.assign(gas=Y).to_csv(path := tmp_path / "table.csv", index=False, header=False)
    door.train(path, columns=[1, 2], seed=4).save(tmp_path / "nose.json")
    model = Model.load(tmp_path / "nose.json")
    assert (model.reading.columns, model.training) == (("1", "2"), TrainingOptions(seed=4))
    assert model.classify(path).gas.tolist() == Y


def test_results_print_and_names_stay_text():
    data = door.read(X, labels=["<b>\x1b"] * 3 + Y[3:])
    model = door.train(data, method="angle")
    assert str(data).splitlines()[::3] == ["array: 6 exposures of 3 features", "  rum         3"]
    for result in data, model, model.classify(X), door.evaluate(data, method="angle"):
        assert "<b>\\x1b" in repr(result) and repr(result) == str(result)
        assert "&lt;b&gt;" in result._repr_html_() and "<b>" not in result._repr_html_()
    frame = pd.DataFrame(model.classify([[1, 9, 2], [0, 0, 9]]).columns())
    assert (list(frame), frame.gas.tolist()) == (["gas", "nearest", "angle"], ["rum", "unknown"])


def test_the_hardware_from_a_model_file(small, tmp_path):
    small.save(path := tmp_path / "nose.json")
    assert str(door.simulate(path, X, simulator="amaranth")).startswith("6 vectors, 0 mismatches")
    with pytest.raises(CheckError, match="differs from the model"):
        door.simulate(path, X, simulator="amaranth", plant_fault=True)
    with pytest.raises(InputError, match="also an input"):
        door.export(path, path)
    with pytest.raises(InputError, match="no option is named 'lane'"):
        door.build(path, "icestick", lane=2)


def test_a_held_out_set_may_be_a_pair_of_rows_and_labels(cases):
    past, later = (door.read(cases / f"learning/{name}.csv") for name in ("train", "test"))
    score = door.evaluate(past.values, past.labels, test=(later.values, later.labels))
    assert score.tally.rows == 150 and score.tally.right > 0.95


def test_a_class_that_is_a_number_is_removed_by_that_number(cases):
    data = door.read(cases / "learning/train.csv")
    model = door.train(data.values, data.targets(data.classes))
    assert model.edit(remove=1).classes == ("0", "2")


def test_a_frames_concentration_is_learnt_as_a_files_is(cases, tmp_path):
    frame = pd.read_csv(cases / "learning/train.csv")
    frame = frame.assign(ppm=(10 * frame.s1).round())
    frame.to_csv(tmp_path / "dosed.csv", index=False)
    model = door.train(frame)
    assert model.classifier == door.train(tmp_path / "dosed.csv").classifier
    assert "concentration" in model.classify(frame).columns()


@pytest.mark.parametrize("method", ["angle", "adaptive"])
def test_an_array_of_raw_samples_is_a_log(method):
    found = survey("synthetic-raw")
    model, log = train(found.dataset, method=method), found.recordings[0]
    expected = model.classify(exposures(model.frontend, [log]))
    assert model.classify(log.samples).degrees.tolist() == expected.degrees.tolist() != []
