"""The table of targets in docs/develop/measurements.md. Both sides of a ratio run here.

ENOSE_DATA=FOLDER python benchmarks/targets.py [PART...]    # FOLDER holds all the real data

Needs Verilator, and the repository's history. Keep the computer free of other work.
"""

import logging
import os
import subprocess
import sys
import tarfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import commands
import da4ml
import simulation
from common import heading, timed
from joblib import cpu_count

import enose

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "4c41e33"


class Row(NamedTuple):
    """`figure` meets `target` by being no greater, or with `at_least` no less."""

    measure: str
    measured: str
    figure: float
    target: float
    at_least: bool = False

    @property
    def met(self) -> bool:
        return self.figure >= self.target if self.at_least else self.figure <= self.target

    def __str__(self) -> str:
        target = f"{'at least' if self.at_least else 'at most'} {self.target:.2g}"
        cells = self.measure, self.measured, f"{self.figure:#.3g}", target
        return f"| {' | '.join(cells)}{'' if self.met else ': **missed**'} |"


def angle() -> Iterator[Row]:
    theirs, (smallest, fastest) = da4ml.contest(enose.read("uci-drift"), bits=12)
    if any(each.mismatches for each in (*theirs, smallest, fastest)):
        sys.exit("a design's verdicts differ from the model's")
    ours, best = fastest.cell_ns, min(each.cell_ns for each in theirs)
    measure = "Fastest `angle` core, cells x time, over da4ml's best"
    yield Row(measure, f"{ours:,.0f} and {best:,.0f} cell-ns", ours / best, 0.5)
    ours, best = smallest.usage.logic_cells, min(each.usage.logic_cells for each in theirs)
    measure = "Smallest `angle` core, over da4ml's smallest"
    yield Row(measure, f"{ours:,} and {best:,} cells", ours / best, 0.1)


def rtl() -> Iterator[Row]:
    rows, (theirs, _), (ours, used) = simulation.race(None)
    measure = f"Speed of the RTL check on {rows:,} UCI rows, over one Verilator run's"
    measured = f"{ours:.0f} s on {cpu_count()} cores ({used:.0f} in all) and {theirs:.0f} s"
    yield Row(measure, measured, theirs / ours, 2, at_least=True)


def board() -> Iterator[Row]:
    now, first = (_board_seconds(commit) for commit in (None, FIRST_RELEASE))
    for line, ours, theirs in zip(commands.ON_BOARD, now, first, strict=True):
        measure = f"`{line.split()[0]}` on a virtual board of 128 features, over the first release"
        yield Row(measure, f"{ours:.1f} and {theirs:.1f} processor seconds", ours / theirs, 1 / 3)


def _board_seconds(commit: str | None) -> list[float]:
    """With a model that the same code has trained, once its board is compiled."""
    with TemporaryDirectory(prefix="enose-") as name:
        folder = Path(name)
        commands.write_inputs(folder, commands.SIZES[:1], ())
        if commit:
            archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
            with tarfile.open(fileobj=BytesIO(archive)) as tree:
                tree.extractall(folder / "enose", filter="data")
            (folder / "enose/__init__.py").touch()
        (folder / "adaptive.json").unlink()
        commands.cost("train 500 -o adaptive.json", folder)
        commands.cost("monitor --virtual adaptive.json 500/batch1.dat", folder)
        return [commands.cost(line, folder).cpu for line in commands.ON_BOARD]


def memory() -> Iterator[Row]:
    """The peak of training, with the 1 kB of each row's own values."""
    uci = enose.read("uci-drift")
    enose.train(uci.by_batch()[0])  # what it imports is no cost of the rows
    tracemalloc.start()
    enose.train(uci)
    peak = tracemalloc.get_traced_memory()[1] + uci.values.nbytes
    tracemalloc.stop()
    measure = "Memory to train `adaptive`, kB for a row of 128 features"
    yield Row(measure, f"{peak / 1e6:.0f} MB for {len(uci):,} rows", peak / len(uci) / 1e3, 3)


def suite() -> Iterator[Row]:
    """With empty caches, so that Yosys and nextpnr first compile themselves."""
    with TemporaryDirectory(prefix="enose-") as name:
        caches = ("ENOSE_CACHE", "YOWASP_CACHE_DIR", "MPLCONFIGDIR")
        cold = os.environ | {cache: str(Path(name, cache)) for cache in caches}
        test = partial(subprocess.call, ["make", "test"], cwd=ROOT, env=cold, stdout=sys.stderr)
        statuses = []
        wall, used = timed(lambda: statuses.append(test()))
    measured = f"{wall / 60:.1f} by the clock" + ", and **tests failed**" * any(statuses)
    yield Row("`make test`, cold, processor minutes", measured, used / 60, 10)
    if any(statuses):
        sys.exit("`make test` failed")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {part.__name__: part for part in (angle, rtl, board, memory, suite)}
    if not set(chosen := sys.argv[1:] or list(parts)) <= set(parts):
        sys.exit(f"choose from {', '.join(parts)}")
    rows: list[Row] = []
    try:
        for name in chosen:
            rows += parts[name]()
    finally:  # a part that fails does not take the others' figures with it
        heading("Measure", "Measured", "Figure", "Target")
        print(*rows, sep="\n")
    sys.exit(not all(row.met for row in rows))
