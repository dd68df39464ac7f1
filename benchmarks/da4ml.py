"""da4ml beside the smallest and the fastest angle core: the same centroids, chip and flow.

ENOSE_DATA=FOLDER python benchmarks/da4ml.py    # FOLDER holds uci-drift/

The first run installs da4ml into an environment of its own, in enose's cache.
"""

import logging
import os
import subprocess
import sys
import venv
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from common import heading

from enose.boards.measure import measure, measure_sources
from enose.boards.report import Usage
from enose.hdl.angle.core import AngleCore
from enose.hdl.toolchain.tools import ToolError
from enose.model.dataset import Dataset
from enose.model.modelfile import Model
from enose.model.options import TrainingOptions
from enose.model.readers.sources import read
from enose.model.support.files import cache_folder
from enose.model.training import train
from enose.sim.compare import RunOptions, compare

VERSION = "0.6.0"
ADDERS_A_STAGE = (1, 2, 4)
CENTROID_WIDTHS = (12, 8)
LANES = {"smallest": 1, "fastest": 48}
TOP = """
module top(input clk, input valid, input [{width}-1:0] sample, output [{gas}-1:0] gas);
    reg [{bits}-1:0] vector;
    always @(posedge clk) if (valid) vector <= {{sample, vector[{bits}-1:{width}]}};
    peer peer(.clk(clk), .model_inp(vector), .model_out(gas));
endmodule
"""


class Result(NamedTuple):
    name: str
    usage: Usage
    cycles: float
    mismatches: int

    @property
    def cell_ns(self) -> float:
        return self.usage.logic_cells * self.cycles * 1000 / self.usage.fmax_mhz


def peer_python() -> Path:
    """The interpreter of an environment that holds da4ml."""
    folder = cache_folder(f"da4ml-{VERSION}")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (folder / "installed").exists():
        venv.create(folder, with_pip=True, clear=True)
        install = [python, "-m", "pip", "install", "--quiet", f"da4ml=={VERSION}"]
        subprocess.run(install, stdout=sys.stderr, check=True)
        (folder / "installed").touch()
    return python


def peer(model: Model, data: Dataset, adders: int) -> Result:
    """Its pipeline takes a vector as fast as the shift register loads one, a sample a cycle."""
    stored = model.classifier
    width, script = stored.format.sample_width, Path(__file__).with_name("da4ml_design.py")
    with TemporaryDirectory() as name:
        folder = Path(name)
        np.savez(
            folder / "model.npz", centroids=stored.rom, width=width, samples=model.encode(data)
        )
        # -I keeps this file, which has the package's name, off the path.
        command = [peer_python(), "-I", script, folder, str(adders)]
        subprocess.run(command, stdout=sys.stderr, check=True)
        sources = {path.name: path.read_text() for path in sorted(folder.glob("src/**/*.v"))}
        with np.load(folder / "result.npz") as result:
            verdicts = result["verdicts"]
    gas = (len(stored.rom) - 1).bit_length()
    sources["top.v"] = TOP.format(width=width, bits=width * stored.features, gas=gas)
    usage = measure_sources(sources, f"read_verilog -sv -defer {' '.join(sources)}")
    mismatches = int((verdicts != model.classify(data).nearest).sum())
    return Result(f"da4ml {VERSION}, depth {adders}", usage, stored.features, mismatches)


def peers(model: Model, data: Dataset) -> list[Result]:
    """da4ml at each depth of pipeline stage at which it fits the chip."""
    results = []
    for adders in ADDERS_A_STAGE:
        try:
            results.append(peer(model, data, adders))
        except ToolError as error:
            print(f"da4ml at depth {adders} is left out: {error}", file=sys.stderr)
    return results


def ours(name: str, model: Model, data: Dataset) -> Result:
    usage = measure(AngleCore(model.classifier.parameters, lanes=LANES[name]))
    run = compare(model, data, RunOptions(lanes=LANES[name]))
    return Result(f"enose, {name}", usage, run.cycles_per_vector, run.mismatches)


def contest(uci: Dataset, bits: int) -> tuple[list[Result], list[Result]]:
    """da4ml's designs, and enose's smallest and fastest, with centroids of so many bits."""
    model = train(uci.by_batch()[0], "angle", TrainingOptions(words={"centroid": bits}))
    return peers(model, uci), [ours(name, model, uci) for name in LANES]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    uci = read("uci-drift")
    heading(
        *("Centroid bits", "Design", "Cells", "RAMs", "MHz", "Cycles a vector", "Cell-ns"),
        "Mismatches",
    )
    for bits in CENTROID_WIDTHS:
        for each in chain(*contest(uci, bits)):
            usage = each.usage
            print(
                f"| {bits} | {each.name} | {usage.logic_cells:,} | {usage.rams} "
                f"| {usage.fmax_mhz:.0f} | {each.cycles:,.0f} | {each.cell_ns:,.0f} "
                f"| {each.mismatches} |",
                flush=True,
            )
