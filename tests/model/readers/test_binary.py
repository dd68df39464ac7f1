"""Excel and NumPy files."""

import datetime
from pathlib import Path

import numpy as np
import pytest
from openpyxl import Workbook

from enose.model.errors import InputError
from enose.model.readers import binary
from enose.model.readers.options import ReadOptions
from enose.model.readers.sources import read

pytestmark = pytest.mark.usefixtures("write")
VALUES = [[1.234, 200.0, 35.5], [987.0, 150.0, 36.5]]


def workbook(**sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("a.xlsx")
    return "a.xlsx"


def test_a_workbook_with_a_title_a_margin_and_dates():
    when = datetime.datetime(2024, 5, 1, 12)
    rows = [["Trial"], [], [None, "when", "a", "b", "c", "Gas"]]
    rows += [[None, when, *VALUES[0], 'the "good", tea'], [None, when, *VALUES[1]]]
    data = read(workbook(notes=[["see the lab book"]], data=rows))
    assert (data.values.tolist(), data.labels.tolist()) == (VALUES, ['the "good", tea', ""])


def test_every_sheet_is_read_unless_one_is_named():
    path = workbook(one=VALUES[:1], two=VALUES[1:])
    data = read(path)
    assert (data.values.tolist(), data.labels.tolist()) == (VALUES, ["one", "two"])
    assert data.files.tolist() == ["a.xlsx [one]", "a.xlsx [two]"]
    assert read(path, options=ReadOptions(sheet="Two")).values.tolist() == VALUES[1:]
    with pytest.raises(InputError, match="no sheet named 'three'"):
        read(path, options=ReadOptions(sheet="three"))


def test_sheets_that_are_no_recordings(caplog):
    rows = [["a", "b", "c"], *VALUES]
    path = workbook(
        Summary=rows, tea=rows, prices=[["x", "y"], [1, 2]], rum=rows, Scaled=rows, e=[]
    )
    assert read(path).labels.tolist() == ["tea", "tea", "rum", "rum"]
    assert "a.xlsx [prices] has none of the columns" in caplog.text


def test_an_empty_cell_names_its_row():
    with pytest.raises(InputError, match="row 4: the reading of b"):
        read(workbook(data=[["a", "b"], [1, 2], [], [3, None], [5, 6]]))


def test_a_workbook_that_unpacks_too_far(monkeypatch):
    monkeypatch.setattr(binary, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read(workbook(data=VALUES))


def test_arrays():
    np.save("plain.npy", VALUES)
    np.save("row.npy", VALUES[0])
    np.savez("pair.npz", X=VALUES, y=[70, 80], feature_names=["a", "b", "c"])
    np.save("records.npy", np.array([(1.5, 2, b"tea")], [("a", "f4"), ("b", "i2"), ("gas", "S3")]))
    assert read("plain.npy").values.tolist() == VALUES
    assert read("row.npy").values.tolist() == VALUES[:1]
    pair = read("pair.npz")
    assert (pair.values.tolist(), pair.classes, pair.columns[2].name) == (VALUES, ("70", "80"), "c")
    assert read("records.npy").labels.tolist() == ["tea"]


@pytest.mark.parametrize(
    "arrays",
    [
        {"X": np.ones((2, 2, 2))},
        {"X": np.ones((0, 2))},
        {"X": np.ones((2, 2), complex)},
        {"X": VALUES, "Z": VALUES},
        {"X": VALUES, "y": [1, 2, 3]},
        {"X": 1.0},
    ],
)
def test_arrays_that_are_no_table(arrays):
    np.savez("a.npz", **arrays)
    with pytest.raises(InputError, match="save one matrix"):
        read("a.npz")


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


@pytest.mark.parametrize(("save", "name"), [(np.save, "a.npy"), (np.savez, "a.npz")])
def test_pickles_are_not_run(save, name):
    save(name, np.array([Trap()], dtype=object))
    with pytest.raises(InputError, match="free of Python objects"):
        read(name)
    assert not Path("sprung").exists()


@pytest.mark.parametrize("name", ["a.xlsx", "a.npy", "a.npz"])
@pytest.mark.parametrize("content", [b"", b"1,2\n", b"PK\x03\x04broken"])
def test_damaged_files(write, name, content):
    with pytest.raises(InputError, match=f"{name} is not"):
        read(write(content, name))
