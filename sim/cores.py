"""Rows through a classifier's simulated hardware."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, get_args

import numpy as np
from joblib import cpu_count

from enose.hdl.classifier import Core
from enose.model.errors import InputError, require_choice, require_range
from enose.model.support.arrays import Ints
from enose.model.support.files import PathLike
from enose.model.support.outputs import WAVES, require_replaceable
from enose.model.support.parallel import run_all
from enose.model.support.progress import track

from .engine import Simulation
from .harness import Simulator, choose_simulator, simulation, simulation_maker, stream, unpack

_TRACED_CYCLES = 30_000
_LEAST_PIECE_CYCLES = 10_000_000  # beside which writing and reading a state cost little
_SPARE_PIECES = 16  # a piece is at most so many times that long, so that progress shows
_CYCLES_AT_ONCE = {"cxxrtl": 5_000_000, "amaranth": 10_000}


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """See `enose simulate --help`."""

    learn: bool = False
    lanes: int | None = None
    stall_seed: int | None = None
    simulator: Simulator = "auto"
    vcd: PathLike | None = None
    plant_fault: bool = False
    engine: str = "rtl"

    def __post_init__(self) -> None:
        require_range("the seed of the stalls", self.stall_seed or 0, 0, 2**32 - 1)
        require_choice("simulator", self.simulator, get_args(Simulator))
        require_choice("engine", self.engine, ("rtl", "c"))
        for_hardware = (self.lanes, self.stall_seed, self.vcd, self.simulator)
        if self.engine == "c" and for_hardware != (None, None, None, "auto"):
            raise InputError("--lanes, --stalls, --vcd and --simulator apply only to --engine rtl")
        require_replaceable(self.vcd, WAVES)


PLAIN_RUN = RunOptions()


class Rows(NamedTuple):
    """What a core is given, as `ChipClassifier.twin` takes it. It learns if there are `targets`."""

    samples: Ints
    targets: Ints | None = None
    amounts: Ints | None = None

    def part(self, rows: slice) -> "Rows":
        lessons = (None if each is None else each[rows] for each in (self.targets, self.amounts))
        return Rows(self.samples[rows], *lessons)


class Piece(NamedTuple):
    """Some rows, and the state that is written first; with none, it is as the core was built."""

    rows: Rows
    words: Sequence[int] = ()


class Outcome(NamedTuple):
    """The outputs by name, the state's words afterwards, and the cycles."""

    fields: dict[str, Any]
    words: Ints
    cycles: int


def cut(core: Core, rows: int, options: RunOptions) -> list[slice]:
    """Equal pieces for all the processor's cores, if the run is long enough to gain by them."""
    pieces, workers = rows * core.latency_bound // _LEAST_PIECE_CYCLES, cpu_count()
    if pieces < 2 or workers < 2 or choose_simulator(options.simulator) != "cxxrtl":
        return [slice(None)]
    pieces = min(pieces, workers) * (1 + pieces // (workers * _SPARE_PIECES))
    return [slice(*ends) for ends in pairwise(rows * n // pieces for n in range(pieces + 1))]


def run_core(
    core: Core, pieces: Sequence[Piece], state_words: int, options: RunOptions
) -> list[Outcome]:
    """Each piece runs on a copy of the core, and as many at once as the processor allows."""
    _trace(core, pieces[0].rows, options)
    power_on = simulation_maker(core, options.simulator)

    def run(rows: Rows, words: Sequence[int]) -> Outcome:
        with closing(power_on(None)) as running:
            if words:
                write_state(running, words)
            fields, cycles = _send(running, core, rows, options, shown=len(pieces) == 1)
            after = np.fromiter(read_state(running, state_words), np.uint16)
        return Outcome(fields, after.astype(np.int16).astype(np.int64), cycles)

    if len(pieces) == 1:
        return [run(*pieces[0])]
    return run_all(run, pieces, "simulating", threads=True)


def write_state(running: Simulation, words: Sequence[int]) -> None:
    """Through the port `state` of an `AdaptiveCore` that is at rest."""
    running["state__write"] = 1
    for address, word in enumerate(words):
        running["state__address"], running["state__data"] = address, word & 0xFFFF
        running.run(1)
    running["state__write"] = 0


def read_state(running: Simulation, words: int) -> Iterator[int]:
    """Through the port `state` of an `AdaptiveCore` that is at rest."""
    for address in range(words):
        running["state__address"] = address
        running.run(1)
        yield running["state__read"]


def _trace(core: Core, rows: Rows, options: RunOptions) -> None:
    if options.vcd:
        first = slice(1 + _TRACED_CYCLES // core.latency_bound)
        with simulation(core, options.simulator, options.vcd) as running:
            _send(running, core, rows.part(first), options)


def _send(
    running: Simulation, core: Core, rows: Rows, options: RunOptions, *, shown: bool = True
) -> tuple[dict[str, Any], int]:
    """The rows go in blocks, which show progress, and within which the lesson stays the same."""
    (samples, targets, amounts), bound = rows, core.latency_bound
    rows_at_once = 1 + _CYCLES_AT_ONCE[choose_simulator(options.simulator)] // bound
    cuts = {*range(0, len(samples), rows_at_once), len(samples)}
    held: dict[str, Ints] = {}
    if targets is not None:
        running["learn"] = 1
        held["label"] = targets + 1
        if amounts is not None:
            held["amount"] = amounts * (targets >= 0)
    for values in held.values():
        cuts |= set((np.flatnonzero(np.diff(values)) + 1).tolist())
    payloads, cycles = np.zeros(len(samples), dtype=np.int64), 0
    blocks = pairwise(sorted(cuts))
    for start, stop in track(blocks, "simulating", len(cuts) - 1) if shown else blocks:
        for port, values in held.items():
            running[port] = int(values[start])
        payloads[start:stop], taken = stream(
            running,
            samples[start:stop],
            stop - start,
            cycle_limit=bound * (stop - start),
            stall_seed=options.stall_seed,
            longest_stall=min(2 * bound, _TRACED_CYCLES),
        )
        cycles += taken
    fields = unpack(payloads, core.o.payload.shape())
    return fields | {"unknown": fields["unknown"].astype(bool)}, cycles
