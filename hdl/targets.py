"""What `enose export` can write."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from enose.model.errors import InputError, require_choice
from enose.model.modelfile import MAX_FILE_BYTES, Model
from enose.model.support.files import PathLike, write_file
from enose.model.support.outputs import MODEL, VERILOG, Kind, require_replaceable, write_output

from .c.package import c_files
from .c.saved import saved_state, with_saved_state
from .export import to_verilog
from .ip.package import ip_files

Exported = str | bytes | dict[str, str]  # a file, or the files of a folder by path

_RECORD = ".enose-export"  # the hashes of the files that were written
# One that a nose stored has an edition, and may be the only copy of what it learnt.
_STATE = Kind("a state from `enose export`", rb"\A.{8}\x00{4}[^\x00]")
_KINDS = {"core": VERILOG, "state": _STATE, "model": MODEL}
_TARGETS = {
    "core": (to_verilog, {"lanes", "ram"}),
    "verilog": (ip_files, {"lanes", "ram", "name"}),
    "c": (c_files, {"name", "gases"}),
    "state": (saved_state, {"gases"}),
    "model": (Model.text, set()),
}


def export(
    model: Model,
    output: PathLike | None = None,
    *,
    to: str | None = None,
    state: PathLike | None = None,
    **options: str | int | None,
) -> Exported:
    """See `enose export --help`. The result is also written to `output`, if that is given."""
    if state is not None:
        if to is None:
            raise InputError("say what to make of --state, such as --to model")
        with Path(state).open("rb") as file:
            model = with_saved_state(model, file.read(MAX_FILE_BYTES))
    require_choice("target", to := to or "core", _TARGETS)
    make, takes = _TARGETS[to]
    given = {name: value for name, value in options.items() if value is not None}
    if strange := sorted(given.keys() - takes):
        fitting = " or ".join(each for each, (_, its) in _TARGETS.items() if strange[0] in its)
        flag = f"no-{strange[0]}" if given[strange[0]] is False else strange[0]
        raise InputError(f"--{flag} applies only with --to {fitting}")
    if to in _KINDS:
        require_replaceable(output, _KINDS[to])
    result: Exported = make(model, **given)  # type: ignore[operator]
    if output is None:
        return result
    if isinstance(result, dict):
        _write_folder(Path(output), result)
    elif to == "model":
        model.save(output)
    else:
        write_output(output, result, _KINDS[to])
    return result


def _write_folder(folder: Path, files: dict[str, str]) -> None:
    """It replaces only what an earlier export wrote, and nobody has changed since."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give a folder")
    earlier: set[str] = set()
    with suppress(OSError, ValueError, TypeError):
        earlier = set(json.loads((folder / _RECORD).read_bytes()))
    hashes = {name: _hash(text.encode()) for name, text in files.items()}
    for name, new in hashes.items():
        path = folder / name
        if path.exists() and _hash(path.read_bytes()) not in {new, *earlier}:
            raise InputError(
                f"{path} is not as an export left it; move it away, or give another folder"
            )
    # The record comes first, so that an export that is cut short can be run again.
    write_file(folder / _RECORD, json.dumps(sorted({*hashes.values(), *earlier})) + "\n")
    for name, text in files.items():
        write_file(folder / name, text)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]
