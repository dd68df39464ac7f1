"""train, classify, evaluate, simulate and export, with the angle method."""

import csv
import gc
import io

import pytest
from icarus import stream_in_icarus

from enose.model.modelfile import Model
from enose.model.readers.sources import read

ANGLE = ("--method", "angle")
SLOW = ("--simulator", "amaranth")
ROWS = ["9,1,2,CO", "8,1,2,CO", "9.5,1,2.5,CO", "1,9,3,NO2", "2,8,3,NO2", "1,7,3,NO2"]


def table(*rows, header="a,b,c,gas"):
    return "\n".join([header, *rows]) + "\n"


def verdicts(outcome):
    assert outcome.status == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out, newline="")))


@pytest.fixture(scope="module")
def nose(enose, tmp_path_factory):
    """A model of the synthetic array."""
    path = tmp_path_factory.mktemp("nose") / "nose.json"
    assert enose("train", "synthetic", "-o", path, *ANGLE).status == 0
    return path


@pytest.fixture
def folder(enose, tmp_path, monkeypatch):
    """The working folder, with the table `a.csv` and its model `a.json`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text(table(*ROWS))
    assert enose("train", "a.csv", "-o", "a.json", *ANGLE).status == 0
    return tmp_path


def test_train_reports_and_repeats_itself(enose, nose, tmp_path):
    figures = enose("train", "synthetic", "-o", tmp_path / "b.json", *ANGLE, "--json").json
    assert (figures["method"], figures["rows"], figures["features"]) == ("angle", 432, 16)
    assert figures["synthetic"]
    assert (tmp_path / "b.json").read_bytes() == nose.read_bytes()
    assert "data is synthetic" in enose("train", "synthetic", "-o", tmp_path / "b.json", *ANGLE).out


def test_train_takes_its_options(enose, tmp_path):
    options = ["--centroids", 3, "--equalise", "--threshold", 7, "--words", "sample=9,cosine=11"]
    assert enose("train", "synthetic", "-o", tmp_path / "b.json", *ANGLE, *options).status == 0
    fitted = Model.load(tmp_path / "b.json").classifier
    assert (fitted.format.sample_width, fitted.format.angle_frac_bits) == (9, 11)
    assert fitted.threshold_degrees == 7
    assert 6 < len(fitted.rom) <= 18
    assert fitted.gains.min() < 1


@pytest.mark.parametrize("engine", ["float", "fixed"])
def test_classify_keeps_the_order_of_rows_and_matches_columns_by_name(enose, folder, engine):
    rows = ["3,1,8", "2,9,1", "9,1,0", "0,0,0"]
    (folder / "new.csv").write_text(table(*rows, header="c,a,b"))
    got = verdicts(enose("classify", "a.json", "new.csv", "--engine", engine))
    assert [row["gas"] for row in got] == ["NO2", "CO", "unknown", "unknown"]
    assert [row["nearest"] for row in got] == ["NO2", "CO", "NO2", "CO"]
    assert float(got[0]["angle"]) < 3
    assert float(got[3]["angle"]) == pytest.approx(90, abs=0.01)


def test_labels_change_nothing(enose, folder):
    (folder / "lies.csv").write_text(table(*(row.replace("CO", "NO2") for row in ROWS)))
    lied, told = (verdicts(enose("classify", "a.json", name)) for name in ("lies.csv", "a.csv"))
    for column in ("gas", "nearest", "angle"):
        assert [row[column] for row in lied] == [row[column] for row in told]


def test_fixed_and_rtl_print_the_same_bytes(enose, nose):
    fixed, rtl = (enose("classify", nose, "synthetic", "--engine", e) for e in ("fixed", "rtl"))
    assert len(verdicts(rtl)) == 432
    assert rtl.out == fixed.out == enose("classify", nose, "synthetic").out


def test_fixed_and_rtl_print_the_same_bytes_for_real_rows(enose, real_data, tmp_path):
    path, first = tmp_path / "uci.json", real_data / "uci-drift/batch1.dat"
    assert enose("train", first, "-o", path, *ANGLE).status == 0
    later = first.with_name("batch8.dat")
    fixed, rtl = (enose("classify", path, later, "--engine", e) for e in ("fixed", "rtl"))
    assert {row["nearest"] for row in verdicts(rtl)} <= set("123456")
    assert rtl.out == fixed.out


def test_class_names_stay_text_in_csv(enose, folder):
    names = ['say "a", b', "two\nlines", "*/ c", "=1+1"]
    model = Model.load("a.json")
    for pair in (names[:2], names[2:]):
        model.changed(classes=tuple(pair)).save("odd.json")
        got = [row["gas"] for row in verdicts(enose("classify", "odd.json", "a.csv"))]
        assert got == [pair[0]] * 3 + [pair[1].replace("=", "'=")] * 3


def test_simulate(enose, nose):
    settings = [(), ("--lanes", 24), ("--stalls", 1)]
    runs = [enose("simulate", nose, "synthetic", "--json", *options) for options in settings]
    assert [(r.status, r.json["vectors"], r.json["mismatches"]) for r in runs] == [(0, 432, 0)] * 3
    plain, fast, stalled = (run.json["cycles_per_vector"] for run in runs)
    assert fast < plain < stalled


def test_simulate_writes_waveforms(enose, folder):
    assert enose("simulate", "a.json", "a.csv", *SLOW, "--vcd", "a.vcd").status == 0
    assert "o__valid" in (folder / "a.vcd").read_text()


def test_simulate_without_a_compiler(enose, folder, monkeypatch):
    monkeypatch.setenv("CXX", str(folder / "no-compiler"))
    figures = enose("simulate", "a.json", "a.csv", "--json").json
    assert (figures["simulator"], figures["mismatches"]) == ("amaranth", 0)


def test_a_planted_fault_fails_the_simulation(enose, nose):
    outcome = enose("simulate", nose, "synthetic", "--plant-fault", "--json")
    assert outcome.status == 1
    assert outcome.json["mismatches"] > 0
    assert "the hardware differs from the model" in outcome.err


@pytest.mark.parametrize("words", ["centroid=12", "centroid=16,cosine=6", "centroid=4,table=2"])
@pytest.mark.parametrize(
    "rows",
    [["8.8,1,2.17"], ["0,0,0", "9,1,2"], ["-1,-5,0"], ["1,1,1"]],
    ids=["on a centroid", "zero first", "negative", "far from all"],
)
def test_a_planted_fault_shows_on_awkward_data(enose, folder, words, rows):
    assert enose("train", "a.csv", "-o", "a.json", *ANGLE, "--words", words).status == 0
    (folder / "new.csv").write_text(table(*rows, header="a,b,c"))
    command = ("simulate", "a.json", "new.csv", *SLOW, "--lanes", 12)
    assert (enose(*command).status, enose(*command, "--plant-fault").status) == (0, 1)


def test_export(enose, folder):
    assert enose("export", "a.json", "-o", "a.v", "--lanes", 3).status == 0
    samples = Model.load("a.json").encode(read("a.csv"))
    got = stream_in_icarus((folder / "a.v").read_text(), 6, cycle_limit=2000, i_sample=samples)
    assert got["o_gas"].tolist() == [0, 0, 0, 1, 1, 1]


def assert_refused(enose, folder, command, message):
    """Status 2 and one message, after any summary of the data, and no file is touched."""
    (folder / "kept").write_text("$date precious $end")  # which --vcd may replace
    before = {path: path.read_bytes() for path in folder.iterdir()}
    outcome = enose(*command.split(), *ANGLE * command.startswith(("train", "evaluate")))
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.count("enose: ") == 1
    assert outcome.err.splitlines()[-1].startswith("enose: ")
    assert message in outcome.err.splitlines()[-1]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    "command",
    ["train {} -o kept", "evaluate {}", "classify a.json {}", "simulate a.json {} --vcd kept"],
)
@pytest.mark.parametrize(
    "content",
    [
        None,
        "",
        table(),
        table(*ROWS[:3], "1,2,3,4,5,CO", *ROWS),
        table(*ROWS[:3], "1,NaN,3,CO", *ROWS),
    ],
    ids=["missing", "empty", "headings alone", "a long row", "NaN"],
)
def test_bad_data(enose, folder, command, content):
    if content is not None:
        (folder / "bad.csv").write_text(content)
    assert_refused(enose, folder, command.format("bad.csv"), "bad.csv")


@pytest.mark.parametrize("command", ["classify a.json b.csv", "simulate a.json b.csv --vcd kept"])
def test_data_from_another_array(enose, folder, command):
    (folder / "b.csv").write_text("1.5,2.5\n3.5,4.25\n")
    assert_refused(enose, folder, command, "2 sensor columns, but the model reads 3")


@pytest.mark.parametrize(
    "command", ["classify {} a.csv", "simulate {} a.csv --vcd kept", "export {} -o kept"]
)
@pytest.mark.parametrize("name", ["cut.json", "missing.json", "a.csv"])
def test_a_bad_model(enose, folder, command, name):
    (folder / "cut.json").write_bytes((folder / "a.json").read_bytes()[:200])
    assert_refused(enose, folder, command.format(name), name)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train a.csv -o a.csv", "also an input"),
        ("export a.json -o a.json", "also an input"),
        ("simulate a.json a.csv --vcd a.csv", "also an input"),
        ("train a.csv -o .", "not a regular file"),
        ("train a.csv -o kept/b.json", "kept"),
        ("train a.csv -o kept --centroids 0", "centroids a class must be 1 to"),
        ("train a.csv -o kept --threshold nan", "threshold in degrees must be"),
        ("train a.csv -o kept --seed -1", "seed must be"),
        ("train a.csv -o kept --words sample=99", "sample_width must be 4 to 16"),
        ("train a.csv -o kept --words colour=3", "no word length is named 'colour'"),
        ("export a.json -o new.v --lanes 13", "lanes must be"),
        ("simulate a.json a.csv --lanes 0", "lanes must be"),
        ("simulate a.json a.csv --simulator amaranth --stalls -1", "seed of the stalls"),
        ("simulate a.json a.csv --simulator amaranth --stalls -1 --vcd kept", "seed of the stalls"),
    ],
)
@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
def test_bad_options(enose, folder, command, message):
    assert_refused(enose, folder, command, message)
    gc.collect()  # any half-made core, while its warning is ignored


def test_one_class_is_too_few(enose, folder):
    (folder / "b.csv").write_text(table(*ROWS[:3]))
    assert_refused(enose, folder, "train b.csv -o kept", "at least two classes")


def test_no_fault_can_show_on_zero_rows(enose, folder):
    (folder / "b.csv").write_text(table("0,0,0", "0,0,0", header="a,b,c"))
    assert_refused(enose, folder, "simulate a.json b.csv --plant-fault", "no one-bit fault")
