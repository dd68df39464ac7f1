"""An output replaces only an earlier output of its own kind, which its first bytes tell."""

import re
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .files import PathLike, write_file


class Kind(NamedTuple):
    """`mark` is a regular expression that is found in the first `within` bytes of such a file."""

    noun: str
    mark: bytes
    within: int = 4096

    def is_in(self, path: PathLike) -> bool:
        with Path(path).open("rb") as file:
            return bool(re.search(self.mark, file.read(self.within), re.DOTALL))


MODEL = Kind("a model", rb'\A\W*\{.*"format"\s*:\s*"enose-model"', within=64 << 20)
VERILOG = Kind("Verilog from enose", rb"\A//.*?[Ww]ritten by enose")
REPORT = Kind("a report from enose", rb"\A<!DOCTYPE html>.*<title>enose")
PLOT = Kind("a plot", rb"\A(\x89PNG|<\?xml).*Matplotlib")
WAVES = Kind("a waveform file", rb"\A\s*\$(comment|date|timescale|version)\b")


def require_replaceable(path: PathLike | None, kind: Kind) -> None:
    """Refuse a path that holds anything but this kind. Call it before long work, too."""
    if not path or not Path(path).exists():
        return
    if not Path(path).is_file():
        raise InputError(f"cannot write {path}: it is not a regular file; give a file name")
    if Path(path).stat().st_size and not kind.is_in(path):
        raise InputError(
            f"{path} exists and is not {kind.noun}, so it stays as it is; choose another name "
            "for the output"
        )


def write_output(path: PathLike, content: str | bytes, kind: Kind) -> None:
    """`write_file`, for a path that the user chose."""
    require_replaceable(path, kind)
    write_file(path, content)
