"""Keeps what a board has learnt from being lost to a command, or spoilt by one that fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from platformdirs import user_state_path

from enose.hdl.toolchain.cache import digest
from enose.model.errors import CheckError, InputError
from enose.model.modelfile import Model
from enose.model.support.display import printable
from enose.model.support.files import hidden_beside, write_file
from enose.model.support.history import keep_copy
from enose.model.support.progress import log

from .link import Nose


@dataclass(frozen=True)
class Copies:
    """Where the copies of one board's model go.

    beside:  they are named after this file, as `NAME.kept-N.json`.
    earlier: holds the model from before the last command that changed the board.
    factory: the model that the board was built with, if that is known; it needs no copy.
    """

    beside: Path
    earlier: Path
    factory: Model | None = None

    @classmethod
    def of_port(cls, name: str, nose: Nose) -> Self:
        board = digest(f"{name} {nose.description.model_dump_json()}".encode())
        return cls(Path("board.json"), user_state_path("enose") / f"{board}.json")

    @classmethod
    def of_flash(cls, path: Path, factory: Model | None) -> Self:
        return cls(path.with_name(f"{path.name}.json"), hidden_beside(path, "earlier"), factory)

    def keep(self, held: Model, replacement: Model | None = None, when: str = "as it was") -> None:
        if held not in (replacement, self.factory):
            copy = printable(keep_copy(self.beside, held.text().encode()))
            log.warning(
                "the board's model, %s, is kept in %s; `enose load` puts it back", when, copy
            )

    def before_last_change(self) -> Model:
        if not self.earlier.exists():
            raise InputError("no command has changed this board from here, so none can be undone")
        return Model.load(self.earlier)


def learner_mark(board: str) -> Path:
    """A file that is there while this computer knows a board of this kind to run a learner."""
    return user_state_path("enose") / f"{board}.learns"


def held_by(nose: Nose) -> Model | None:
    """A learning board's model, if it has one."""
    return None if nose.status().no_model else nose.dump()


@contextmanager
def all_or_nothing(nose: Nose, before: Model | None, copies: Copies | None) -> Iterator[None]:
    """If the block fails, put back `before`, which the board holds now, frozen or not as it is.

    `before` is first written down for an undo, which also serves if this process is killed. If the
    board has to put off saving, a file stands in.
    """
    frozen, older = nose.status().frozen, None
    if copies and before:
        older = copies.earlier.read_bytes() if copies.earlier.exists() else b""
        write_file(copies.earlier, before.text().encode())
    try:
        yield
    except (InputError, CheckError, KeyboardInterrupt) as error:
        try:
            if before:
                _restore(nose, before, frozen)
        except CheckError:
            log.warning("the board could not be put back as it was; `enose teach --undo` does that")
            raise error from None
        if copies and older:
            write_file(copies.earlier, older)
        elif copies and before:
            copies.earlier.unlink()
        raise
    if copies and nose.status().save_waiting:
        copies.keep(nose.dump(), when="which it has yet to save")


def _restore(nose: Nose, before: Model, frozen: bool) -> None:
    def restored() -> bool:
        return held_by(nose) == before and nose.status().frozen == frozen

    if not nose.status().no_model:
        nose.arm(None)
    if restored():
        return
    nose.state.reload()  # which spares the flash a write, if that still holds `before`
    if not restored():
        nose.load(before, frozen=frozen)
    log.info("the board is as it was before this command")
