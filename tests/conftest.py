import gc
import io
import json
import os
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from enose.cli.main import OBJECTS_BETWEEN_COLLECTIONS, main
from enose.model.readers.sources import read
from enose.sim import harness, netlist

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Collect garbage as seldom as the commands do, and never among the tests' own modules."""
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


@pytest.fixture(scope="session", autouse=True)
def skip_slow_simulations():
    """With no C++ compiler, a test that would fall back to Amaranth's simulator is skipped."""
    with pytest.MonkeyPatch.context() as patch:
        if not harness.find_compiler():
            skip = cache(lambda: pytest.skip("no C++ compiler; install g++ or clang++, or set CXX"))
            patch.setattr(harness, "_say_no_compiler", skip)
            patch.setattr(netlist, "find_compiler", skip)
        yield


def folder_of(*sets):
    folder = os.environ.get("ENOSE_DATA")
    if not folder or not all((Path(folder) / name).is_dir() for name in sets):
        pytest.skip(f"set ENOSE_DATA to a folder that holds {'/, '.join(sets)}/")
    return Path(folder).absolute()


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings."""
    return folder_of("uci-drift", "solvents", "vanilla", "field-logs")


@pytest.fixture(scope="session")
def uci():
    """All ten batches of the UCI drift set."""
    folder_of("uci-drift")
    return read("uci-drift")


@pytest.fixture(scope="session")
def synthetic():
    return read("synthetic")


@dataclass(frozen=True)
class Outcome:
    """A command's exit status, standard output and standard error."""

    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, f"no output; status {self.status}: {self.err}"
        return json.loads(self.out)


@pytest.fixture(scope="session")
def enose():
    """`enose(*args)` runs the command line in this process. Arguments may be paths or numbers."""

    def run(*args):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            try:
                status = main([str(arg) for arg in args])
            except SystemExit as stop:  # argparse's help and usage errors
                status = stop.code
        return Outcome(status, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def cases():
    """Small made-up inputs, and files that a release wrote. Copy one before changing it."""
    return Path(__file__).parent / "cases"
