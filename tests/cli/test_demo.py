"""The demo's own parts. The whole of it is slow, and CI runs it from the built wheel."""

import numpy as np

from enose.cli.commands import demo
from enose.model.dataset import Dataset
from enose.model.training import train
from enose.sim import spot_check


def test_without_a_compiler_it_simulates_few_rows_and_says_so(synthetic, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.setitem(spot_check.MOST_ROWS, "amaranth", 1)
    data = Dataset.from_arrays(synthetic.values[:, :2], synthetic.labels)
    data = data.take(np.isin(data.labels, data.classes[:2]))  # Amaranth's simulator is slow
    line = demo.simulate(train(data), data)[0]
    assert "from 1 exposure" in line
    assert "no C++ compiler" in line


def test_the_output_must_be_a_folder(enose, tmp_path):
    (tmp_path / "file").write_text("kept")
    outcome = enose("demo", "-o", tmp_path / "file")
    assert (outcome.status, outcome.out) == (2, "")
    assert (tmp_path / "file").read_text() == "kept"
