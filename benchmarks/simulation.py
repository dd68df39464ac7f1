"""Checking the learner's RTL on the UCI stream, beside one Verilator run of the exported core.

    python benchmarks/simulation.py [ROWS]

Needs Verilator. Neither time includes compiling.
"""

import subprocess
import sys
from dataclasses import replace

import numpy as np
from common import heading, timed
from joblib import cpu_count

import enose
from enose.hdl.toolchain.tools import workspace
from enose.model.dataset import concatenate

# It reads samples from standard input, learns with no labels, and prints each nearest gas.
BENCH = """
#include <cstdio>
#include "Venose_core.h"
int main(int, char **arguments) {
    Venose_core core;
    int sample, rows = atoi(arguments[1]);
    core.rst = 1, core.clk = 0, core.eval(), core.clk = 1, core.eval(), core.rst = 0;
    core.learn = core.o_ready = 1;
    core.i_valid = scanf("%d", &sample) == 1;
    while (rows) {
        core.i_sample = sample & 0xFFFFFF;
        core.clk = 0, core.eval();
        bool taken = core.i_valid && core.i_ready;
        if (core.o_valid) printf("%d\\n", core.o_gas), rows--;
        core.clk = 1, core.eval();
        if (taken) core.i_valid = scanf("%d", &sample) == 1;
    }
}
"""
VERILATOR = "verilator --cc --exe --build -O3 --x-assign fast --x-initial fast -Wno-fatal"


def race(most: int | None) -> tuple[int, tuple[float, float], tuple[float, float]]:
    """The number of rows, Verilator's times, and enose's."""
    first, *later = enose.read("uci-drift").by_batch()
    model, rows = enose.train(first), concatenate(later).take(slice(most))
    rows = replace(rows, labels=np.full(len(rows), "", dtype=object))
    samples = " ".join(map(str, model.encode(rows).ravel().tolist()))
    with workspace({"enose_core.v": enose.export(model), "bench.cc": BENCH}) as folder:
        build = [*VERILATOR.split(), "-MAKEFLAGS", "OPT_FAST=-O2", "enose_core.v", "bench.cc"]
        subprocess.run(build, cwd=folder, check=True, capture_output=True)
        run, printed = [folder / "obj_dir/Venose_core", str(len(rows))], []
        theirs = timed(
            lambda: printed.append(
                subprocess.check_output(run, input=samples, text=True, timeout=len(rows))
            )
        )
    if list(map(int, printed[0].split())) != model.learn_all(rows)[0].nearest.tolist():
        sys.exit("Verilator's verdicts differ from the model's")
    enose.simulate(model, rows.take(slice(1)), learn=True)
    return len(rows), theirs, timed(lambda: enose.simulate(model, rows, learn=True))


if __name__ == "__main__":
    count, theirs, ours = race(int(sys.argv[1]) if sys.argv[1:] else None)
    heading(f"{count:,} rows, {cpu_count()} cores", "Seconds", "Processor seconds")
    print(f"| Verilator | {theirs[0]:.1f} | {theirs[1]:.1f} |")
    print(f"| `enose simulate --learn` | {ours[0]:.1f} | {ours[1]:.1f} |")
    print(f"| Speed over Verilator's | {theirs[0] / ours[0]:.2f} | {theirs[1] / ours[1]:.2f} |")
