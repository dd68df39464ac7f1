"""The time and memory of every command, each in its own process.

ENOSE_DATA=FOLDER python benchmarks/commands.py    # FOLDER holds uci-drift/; needs Linux or macOS
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import numpy as np
from common import heading

SIZES = (500, 13_910, 139_100)
LONG_SIZES = (100_000, 1_000_000)
NOISE = 0.01
_RSS_BYTES = 1 if sys.platform == "darwin" else 1024

# DATA stands for a folder of ten batches in the UCI format.
ON_DATA = (
    "inspect DATA",
    "train DATA -o scratch.json --method angle",
    "train DATA -o scratch.json --method lda",
    "train DATA -o scratch.json",
    "classify angle.json DATA",
    "classify adaptive.json DATA",
    "classify adaptive.json DATA --learn",
    "simulate angle.json DATA",
    "evaluate DATA --no-peers",
    "drift DATA --method angle --labels 1 --seeds 1",
    "sweep DATA --method angle --no-synthesis",
    "report angle.json DATA -o report.html --no-synthesis --no-sweep",
)
BOARD = "--virtual adaptive.json --flash nose.flash"
ON_BOARD = (
    f"teach {BOARD} 500/batch1.dat",
    f"dump {BOARD} -o learnt.json",
    f"load adaptive.json {BOARD}",
)
ONCE = (
    "--help",
    "evaluate 500",
    "simulate adaptive.json 500 --learn",
    "export adaptive.json -o core.v",
    "build angle.json --board icestick",
    "record --virtual --channels 4 --seconds 600 -o recorded.csv",
    "monitor --virtual angle.json 500",
    *ON_BOARD,
    "demo",
)


class Cost(NamedTuple):
    """`cpu` counts the workers and tools too, and `megabytes` is the largest process's peak."""

    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.1f} / {self.cpu:.1f} / {self.megabytes:.0f}"


def cost(line: str, folder: Path) -> Cost:
    """A package `enose` in `folder` runs in place of the installed one."""
    command = [sys.executable, "-m", "enose.cli", *line.split()]
    with TemporaryFile("w+") as errors:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        if process.returncode:
            errors.seek(0)
            sys.exit(f"enose {line} failed:\n{errors.read()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _RSS_BYTES / 1e6)


def write_inputs(
    folder: Path, sizes: tuple[int, ...] = SIZES, long_sizes: tuple[int, ...] = LONG_SIZES
) -> None:
    """UCI rows drawn at random, with noise: folders of ten batches, and long CSV files."""
    from enose.model.readers.sources import read
    from enose.model.training import train

    uci, rng = read("uci-drift"), np.random.default_rng(0)
    for method in ("angle", "adaptive"):
        train(uci.by_batch()[0], method).save(folder / f"{method}.json")

    def write(path: Path, values: np.ndarray, labels: np.ndarray, count: int, form: str) -> None:
        rows = rng.integers(len(values), size=count)
        noisy = values[rows] * rng.normal(1, NOISE, (count, values.shape[1]))
        path.parent.mkdir(exist_ok=True)
        np.savetxt(path, np.column_stack([labels[rows].astype(int), noisy]), form)

    form = "%d " + " ".join(f"{n + 1}:%.6f" for n in range(len(uci.columns)))
    for size in sizes:
        for n, batch in enumerate(uci.by_batch(), start=1):
            write(folder / f"{size}/batch{n}.dat", batch.values, batch.labels, size // 10, form)
    steady = uci.values[:, [column.steady for column in uci.columns]]
    for size in (SIZES[0], *long_sizes):
        write(folder / f"{size}.csv", steady, uci.labels, size, "gas%d" + ",%.4f" * 16)
    for method in ("angle", "adaptive"):
        train(read(folder / f"{SIZES[0]}.csv"), method).save(folder / f"{method}16.json")


def table(lines: tuple[str, ...], sizes: tuple[int, ...], folder: Path) -> None:
    heading("`enose ...`", *(f"{size:,} rows" for size in sizes))
    for line in lines:
        costs = [str(cost(line.replace("DATA", str(size)), folder)) for size in sizes]
        print(f"| `{line}` | {' | '.join(costs)} |", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory(prefix="enose-") as name:
        folder = Path(name)
        # A command's peak would start from this process's own, so this one stays small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, folder).result()
        print("Each cell is wall seconds / processor seconds / peak MB.")
        table(ON_DATA, SIZES, folder)
        long = ("classify angle16.json DATA.csv", "classify adaptive16.json DATA.csv")
        table(long, LONG_SIZES, folder)
        heading("`enose ...`", "Cost")
        for line in ONCE:
            print(f"| `{line}` | {cost(line, folder)} |", flush=True)
