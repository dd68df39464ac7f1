"""Runs the YoWASP tools, with no shell and nothing on the PATH."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from enose.model.errors import CheckError, InputError
from enose.model.support.files import cache_folder

from .pace import Pace, run_program

# Yosys heeds a memory's `no_rw_check` only when it infers the read register itself, as it does
# for Verilog. These commands make it do the same for RTLIL.
BEFORE_SYNTHESIS = "proc; memory_nordff"

_LAUNCHER = "import sys, {module}; sys.exit({module}.{attr}())"
_PACES = {"yosys": Pace(0.3, 5.5), "nextpnr": Pace(0.5, 0.38, power=2)}
_FIRST_USE_SECONDS = {"yosys": 56}  # of the processor, and shared among its cores


class ToolError(CheckError):
    """A tool ended with an error. `output` is all that it printed."""

    def __init__(self, tool: str, output: str) -> None:
        lines = output.strip().splitlines()
        errors = [line for line in lines if "error" in line.lower()] or lines[-1:]
        super().__init__(f"{tool} failed: {' '.join(errors[:1])}")
        self.output = output


@cache
def _entry_point(tool: str) -> EntryPoint:
    for name in (f"yowasp-{tool}", tool):
        for found in entry_points(group="console_scripts", name=name):
            return found
    extra = "gowin" if "gowin" in tool else "ecp5"
    raise InputError(f'{tool} is not installed; in a clone of enose, run pip install ".[{extra}]"')


def tool_version(tool: str) -> str:
    """The version of the package that holds `tool`; part of every cache key."""
    package = _entry_point(tool).dist
    return package.version if package else ""


def run_tool(tool: str, arguments: Sequence[str], folder: Path) -> str:
    """Run `tool` in `folder` and give what it printed.

    Paths must be relative to `folder`, since YoWASP hides the host's temporary folder.
    """
    point = _entry_point(tool)
    command = [sys.executable, "-P", "-c", _LAUNCHER.format(module=point.module, attr=point.attr)]
    _warm(tool, command)
    usual = _PACES.get(tool.partition("-")[0], Pace(1))
    done = run_program([*command, *arguments], folder, f"running {tool}", usual)
    if done.returncode:
        raise ToolError(tool, done.stdout)
    return done.stdout


def _warm(tool: str, command: list[str]) -> None:
    """A tool compiles itself on first use, into a file that a second run could cut short."""
    warm = cache_folder("tools") / f"{tool}-{tool_version(tool)}"
    if warm.exists():
        return
    with FileLock(f"{warm}.lock"), workspace({}) as folder:
        if not warm.exists():
            usual = Pace(_FIRST_USE_SECONDS.get(tool, 5) / (os.cpu_count() or 1))
            run_program([*command, "--help"], folder, f"preparing {tool} for its first use", usual)
            warm.touch()


@contextmanager
def workspace(files: dict[str, str]) -> Iterator[Path]:
    """A temporary folder that holds these text files."""
    with TemporaryDirectory(prefix="enose-") as name:
        for file, text in files.items():
            # Yosys rejects RTLIL whose lines end as they do on Windows.
            (Path(name) / file).write_text(text, encoding="utf-8", newline="\n")
        yield Path(name)


def yosys(script: str, files: dict[str, str], result: str) -> str:
    """Run a Yosys script on `files`, and give the text of the file `result` that it writes."""
    with workspace(files) as folder:
        run_tool("yosys", ["-q", "-p", script], folder)
        return (folder / result).read_text(encoding="utf-8")
