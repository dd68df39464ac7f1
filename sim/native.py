"""The engine `c`: a classifier's exported C, compiled once and run in this process."""

import ctypes
import platform
from functools import cache
from typing import Any, Self

import numpy as np

from enose.hdl.c.source import Source
from enose.hdl.toolchain.cache import cached
from enose.hdl.toolchain.pace import Pace
from enose.hdl.toolchain.tools import ToolError, workspace
from enose.model.adaptive.stored import AdaptiveModel
from enose.model.classifier import ChipClassifier
from enose.model.errors import InputError
from enose.model.modelfile import Model
from enose.model.support.arrays import Floats, Ints
from enose.model.support.progress import track
from enose.model.verdicts import Engine, Verdicts

from .compilers import INSTALL_ONE, find_c_compiler, run_compiler

_ROWS_AT_ONCE = 1 << 13
_FLAGS = ["-std=c99", "-O3", "-shared", "-fPIC", "-DCOLUMNS_AT_ONCE=32"]
_FLAGS += ["-march=native"] if platform.machine() in ("x86_64", "AMD64") else []
_PACE = Pace(1)
_LEARNERS: dict[Any, Any] = {}  # by format, since a learner's code does not hold its state


@cache
def _compiled(header: str, library: str, driver: str) -> Any:
    compiler = find_c_compiler()
    if compiler is None:
        raise InputError(f"the engine `c` needs a C compiler; {INSTALL_ONE}")
    sources = {"enose.h": header, "enose.c": library, "driver.c": driver}
    command = [*compiler, *_FLAGS, "driver.c", "-o", "driver.so"]

    def make() -> bytes:
        with workspace(sources) as folder:
            run_compiler(command, folder, "the C", _PACE)
            return (folder / "driver.so").read_bytes()

    path = cached("c", (command, sources, platform.platform(), platform.node()), ".so", make)
    run = ctypes.CDLL(str(path)).run
    run.argtypes = [*[ctypes.c_void_p] * 4, ctypes.c_size_t, ctypes.c_void_p]
    return run


def _function(stored: ChipClassifier) -> Any:
    if stored.learns and stored.format in _LEARNERS:
        return _LEARNERS[stored.format]
    run = _compiled(*map(Source(stored).render, ("library.h", "library.c", "driver.c")))
    return _LEARNERS.setdefault(stored.format, run) if stored.learns else run


def run_c(
    stored: ChipClassifier, samples: Ints, targets: Ints | None = None, amounts: Ints | None = None
) -> tuple[Any, Ints]:
    """As `stored.twin`, but the state afterwards is given as words."""
    run, words = _function(stored), np.array(stored.words, dtype=np.int16)
    codes = np.ascontiguousarray(samples, dtype=np.int32).reshape(len(samples), stored.features)
    labels = None if targets is None else (targets.reshape(len(codes)) + 1).astype(np.uint8)
    doses = np.zeros(len(codes), np.int16) if amounts is None else amounts.astype(np.int16)
    names, starts = stored.output._fields, range(0, len(codes), _ROWS_AT_ONCE)
    outputs = np.empty((len(names), len(codes)), dtype=np.int64)
    for start in track(starts, "running C", len(starts)):
        rows = slice(start, start + _ROWS_AT_ONCE)
        block = np.empty(outputs[:, rows].shape, dtype=np.int32)
        taught = None if labels is None else labels[rows].ctypes.data
        given = codes[rows].ctypes.data, taught, doses[rows].ctypes.data
        if run(words.ctypes.data, *given, len(block[0]), block.ctypes.data):
            raise MemoryError
        outputs[:, rows] = block
    fields = dict(zip(names, outputs, strict=True))
    fields["unknown"] = fields["unknown"].astype(bool)
    return stored.output(**fields), words.astype(np.int64)


class _CompiledLearner(AdaptiveModel):
    def learn(
        self, vectors: Floats, targets: Ints, engine: Engine = "fixed", amounts: Ints | None = None
    ) -> tuple[Verdicts, Self]:
        if engine != "fixed":
            return super().learn(vectors, targets, engine, amounts)
        self.require_room(targets)
        output, words = run_c(self, self.encode(vectors), targets, amounts)
        return self.decode(output, learning=True), self.with_words(words)


def accelerated(model: Model) -> Model:
    """The same model, which learns in C if it is `adaptive` and a compiler here works."""
    if not isinstance(model.classifier, AdaptiveModel) or find_c_compiler() is None:
        return model
    try:
        _function(model.classifier)
    except (ToolError, OSError):  # a compiler with no headers, or a cache that may not be used
        return model
    return model.succeeded_by(model.changed(classifier=_CompiledLearner(**dict(model.classifier))))
