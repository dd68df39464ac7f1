"""A model that learns on the host for hours, and is saved as it goes."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from time import monotonic

import numpy as np

from enose.model.dataset import Dataset
from enose.model.errors import require_range
from enose.model.lessons.names import announce, require_clear, require_name
from enose.model.lessons.screening import screen
from enose.model.modelfile import Model
from enose.model.support.files import PathLike
from enose.model.verdicts import Verdicts

_SAVE_SECONDS = 10  # at least, between two saves of self-training; a lesson is saved at once


@dataclass
class Learner:
    """Self-trains on each row, but teaches the first `exposures` as `gas` if that is given.

    gas:         what the next row will be taught as; None once all have been.
    new, anyway: as for `Model.learn`.
    unsaved:     the model has changed since it was written to `path`.
    """

    model: Model
    path: PathLike | None
    gas: str | None = None
    exposures: int = 1
    new: Collection[str] = ()
    anyway: bool = False

    def __post_init__(self) -> None:
        require_range("--exposures", self.exposures, 1, 1000)
        self.model.classifier.require_learning()
        if self.gas is not None:
            require_name(self.gas)
            require_clear(self.gas, self.model.classes, self.new)
        self.taught, self.unsaved = 0, False
        self._saved, self._saved_at = False, -np.inf

    def take(self, row: Dataset) -> tuple[str | None, Verdicts | None]:
        """What the row was taught as, and its verdict. There is neither if it is held back."""
        gas, before = self.gas, self.model
        row = replace(row, labels=np.array([gas or ""], dtype=object))
        if screen(before, row, self.new, self.anyway)[0]:
            return None, None
        verdicts, self.model = before.learn_all(row)
        announce(before.classes, self.model.classes)
        self.unsaved, self.taught = True, self.taught + bool(gas)
        self.gas = gas if self.taught < self.exposures else None
        if gas or monotonic() - self._saved_at > _SAVE_SECONDS:
            self.save()
        return gas, verdicts

    def save(self) -> None:
        if self.path:
            self.model.save(self.path, same_run=self._saved)
            self.unsaved, self._saved, self._saved_at = False, True, monotonic()
