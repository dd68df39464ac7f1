"""Runs a program that does not say how far it is, and estimates the time left."""

import math
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from enose.model.support.files import cache_folder, write_file
from enose.model.support.progress import working

from .cache import digest

_STEPS_AN_OCTAVE = 4  # of sizes; within a step, the last run is all that is remembered
_LEAST_SECONDS = 1.0  # a shorter run is mostly the start of the program


class Pace(NamedTuple):
    """The seconds that a program took on the computer of docs/develop/measurements.md."""

    at_least: float
    a_megabyte: float = 0.0
    power: float = 1.0

    def seconds(self, size: int) -> float:
        return self.at_least + self.a_megabyte * math.pow(size / 1e6, self.power)


def run_program(
    command: Sequence[str], folder: Path, what: str, usual: Pace
) -> subprocess.CompletedProcess[str]:
    """Run `command` on the files in `folder`. All that it prints is in the result's `stdout`.

    The estimate is the `usual` time for files of that size. It is corrected by how far off that
    was on this computer, when the same command last ran on files of the nearest size.
    """
    size = sum(path.stat().st_size for path in folder.iterdir())
    guess = usual.seconds(size)
    kind, step = digest(repr(command).encode()), round(_STEPS_AN_OCTAVE * math.log2(1 + size))
    with working(what, seconds=guess * _correction(kind, step)) as job:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    if not done.returncode and (taken := job.age()) >= _LEAST_SECONDS:
        write_file(cache_folder("pace") / f"{kind}-{step}", f"{taken / guess:.3f}")
    return done


def _correction(kind: str, step: int) -> float:
    known = {}
    for path in cache_folder("pace").glob(f"{kind}-*"):
        with suppress(ValueError):  # a damaged entry is passed over
            known[int(path.name.partition("-")[2])] = float(path.read_bytes())
    return known[min(known, key=lambda other: abs(other - step))] if known else 1.0
