"""The C or C++ compiler: the user's choice, the system's, or Zig's from the extra `zig`."""

import os
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from enose.hdl.toolchain.pace import Pace, run_program
from enose.hdl.toolchain.tools import ToolError

INSTALL_ONE = 'install g++ or clang++, or in a clone of enose run pip install ".[zig]"'
ZIG = [sys.executable, "-P", "-m", "ziglang"]


def find_compiler() -> list[str] | None:
    """The command for C++. `CXX`, where it is set, is the only one that counts."""
    return _find("CXX", "c++", "g++", "clang++")


def find_c_compiler() -> list[str] | None:
    """The command for C, likewise with `CC`. Where there is none, the one for C++ serves."""
    if found := _find("CC", "cc", "gcc", "clang"):
        return found
    other = None if os.environ.get("CC") else find_compiler()
    return other and [*other, "-x", "c"]


def run_compiler(command: list[str], folder: Path, what: str, usual: Pace) -> None:
    """Compile `what` from the files in `folder`."""
    done = run_program(command, folder, f"compiling {what}", usual)
    if done.returncode:
        raise ToolError(command[0], done.stdout)


def _find(variable: str, *names: str) -> list[str] | None:
    if chosen := os.environ.get(variable, "").strip():
        # A path may hold spaces, and on Windows backslashes.
        command = [chosen] if shutil.which(chosen) else shlex.split(chosen)
        return command if shutil.which(command[0]) else None
    for name in filter(shutil.which, names):
        return [name]
    return [*ZIG, names[0]] if find_spec("ziglang") else None
