"""A learning board's state, as the host reads and writes it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from enose.hdl.device.image import Layout, Notes, settings_words
from enose.hdl.device.wire import BLOCK_WORDS, PAGE_BLOCKS, Op
from enose.model.errors import InputError
from enose.model.frontend.labels import air_mask
from enose.model.frontend.settings import FrontEnd
from enose.model.lessons.names import with_new
from enose.model.support.progress import log, track

from .line import Reply

_PADDING_WORDS = 64  # so many zeros in a row are past the end of the notes


class BoardState:
    """Each transfer sees one state, and one that breaks off leaves the saved state.

    ask: sends a command, and raises if the board refuses it.
    """

    def __init__(self, ask: Callable[..., Reply], layout: Layout) -> None:
        self._ask, self.layout, self._page = ask, layout, 0
        self.forget()

    def forget(self) -> None:
        """The board's state is being replaced, so what is known of it is void."""
        self._written: Notes | None = None
        self._notes: Notes | None = None

    @property
    def notes(self) -> Notes:
        """With the names of `add_names`, even before they are written."""
        if self._notes is None:
            self._notes = self._written = self._read_notes()
        return self._notes

    def add_names(self, known: Sequence[str], labels: Sequence[str], slots: int) -> tuple[str, ...]:
        """The `known` classes and any new `labels`, which are noted for `write_names`.

        This also drops a name that was armed and never taught, which the button would inherit.
        """
        classes = with_new(known, labels, "the gas")
        if len(classes) > slots:
            raise InputError(f"the board holds at most {slots} gases, not {len(classes)}")
        noted = self.notes.names(len(classes))
        if new := [name for name in classes[len(known) :] if name not in noted]:
            log.info("new to the board: %s", ", ".join(map(repr, new)))
        if len(known) < max(len(classes), len(self.notes.content["classes"])):
            renamed = self.notes.renamed(classes)
            renamed.words(self.layout)  # refuses names that are too long
            self._notes = renamed
        return classes

    def read(self) -> list[int]:
        blocks = range(self.layout.blocks)
        with self._holding():
            replies = [self._on(Op.READ, n) for n in track(blocks, "reading", len(blocks))]
        return [word for reply in replies for word in reply.body]

    def _read_notes(self) -> Notes:
        words: list[int] = []
        with self._holding():
            for block in self.layout.notes:
                words += self._on(Op.READ, block).body
                if not any(words[-_PADDING_WORDS:]):
                    break
        return Notes.of(words)

    def write(self, first_block: int, words: Sequence[int]) -> None:
        blocks = np.reshape(words, (-1, BLOCK_WORDS)).tolist()
        with self._holding():
            for number, block in enumerate(track(blocks, "writing", len(blocks)), first_block):
                self._on(Op.WRITE, number, block)

    def write_names(self) -> None:
        """A continuous board also hears of a new class that is air, which restarts its warm-up."""
        if not self._notes or not self._written or self._notes == self._written:
            return
        words, first = self._notes.words(self.layout), self.layout.notes.start
        stored, classes = self._notes.content.get("frontend") or {}, self._notes.content["classes"]
        airs = air_mask(classes), air_mask(self._written.content["classes"])
        if stored.get("continuous") and airs[0] != airs[1]:
            words = settings_words(FrontEnd.model_validate(stored), classes) + words
            first = self.layout.settings_block
        self.write(first, words)
        self._written = self._notes

    def reload(self) -> None:
        """Return to the saved state, as after a transfer that was given up."""
        self.forget()
        self._ask(Op.HOLD)
        self._ask(Op.WRITE, 0, [0] * BLOCK_WORDS)
        self._ask(Op.RESUME, 0)

    def _on(self, op: Op, block: int, body: Sequence[int] = ()) -> Reply:
        page, place = divmod(block, PAGE_BLOCKS)
        if page != self._page:
            self._ask(Op.HOLD, page)
            self._page = page
        return self._ask(op, place, body)

    @contextmanager
    def _holding(self) -> Iterator[None]:
        """Keep the state still. What is written meanwhile counts only if the block ends well."""
        self._ask(Op.HOLD)
        self._page = 0
        try:
            yield
        except (InputError, KeyboardInterrupt):
            self._ask(Op.RESUME, 0)
            raise
        self._ask(Op.RESUME, 1)
