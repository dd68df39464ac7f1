"""The files that a path stands for."""

import os
import re
from glob import glob
from pathlib import Path

from ..dataset import natural_order
from ..errors import InputError
from ..support.files import PathLike
from .documents import JSON_SUFFIXES, is_recording
from .formats import SUFFIXES, UNREADABLE_SUFFIXES
from .options import MAX_BYTES, MAX_FILES

_HIDDEN = (".", "~$", "__MACOSX")
_PAPERWORK = re.compile(
    r"read_?me|licen[cs]e|copying|notes?|info|description|meta_?data|requirements|sha\d+sums", re.I
)


def matching_paths(source: PathLike) -> list[Path]:
    """Expands `~` and `*`, which Python and the shells of Windows leave as they are."""
    if (path := Path(source)).exists():
        return [path]
    found = glob(os.path.expanduser(path))  # noqa: PTH111, PTH207
    return [Path(name) for name in sorted(found, key=natural_order)] or [path]


def data_files(path: Path) -> tuple[list[Path], list[Path]]:
    """The file itself, or a folder's data files at any depth in natural order; and its others."""
    if not path.is_dir():
        return [path], []
    found: list[Path] = []
    visited = set()
    for folder, folders, names in os.walk(path, onerror=_fail, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN))
        found += [Path(folder, name) for name in names if not name.startswith(_HIDDEN)]
        if len(found) > MAX_FILES:
            raise InputError(
                f"{path} holds more than the limit of {MAX_FILES:,} files; give a folder that "
                "holds only recordings"
            )
    found.sort(key=lambda file: ([*map(natural_order, file.with_suffix("").parts)], file))
    files = [file for file in found if _is_data(file, alone=False)]
    files = files or [file for file in found if _is_data(file, alone=True)]
    if not files:
        raise InputError(f"{path} holds no data; give a folder of {', '.join(SUFFIXES)} files")
    taken = set(files)
    return files, [file for file in found if file not in taken]


def require_size(files: list[Path]) -> None:
    """Refuse files that are together too large, before any is read."""
    total = 0
    for file in files:
        total += file.stat().st_size
        if total > MAX_BYTES:
            raise InputError(
                f"{file} brings the data over the limit of {MAX_BYTES >> 20} MiB; give a part of it"
            )
        if file.is_char_device():
            raise InputError(f"{file} is a device; record from it into a file first")


def _is_data(file: Path, *, alone: bool) -> bool:
    known = file.suffix.lower() in (*SUFFIXES, *UNREADABLE_SUFFIXES)
    known = known and (file.suffix.lower() not in JSON_SUFFIXES or is_recording(file, alone=alone))
    return known and not _PAPERWORK.fullmatch(file.stem)


def _fail(error: OSError) -> None:
    raise error
