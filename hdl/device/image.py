"""A learning device's whole state as words: the classifier, the front end's settings, and notes.

The chip never reads the notes. They are the rest of the model file, so that the state alone gives
back an ordinary model.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, Self

from enose.model.adaptive.format import AdaptiveFormat
from enose.model.adaptive.migration import v1_state
from enose.model.adaptive.state import AdaptiveState
from enose.model.dataset import spelling
from enose.model.errors import CheckError, InputError
from enose.model.frontend.labels import air_mask
from enose.model.frontend.settings import FrontEnd
from enose.model.modelfile import Model

from .wire import BLOCK_WORDS, pack_text, unpack_text

AIR_WORD = BLOCK_WORDS - 2  # of the settings block: this and the next are `air_mask`
_NOTE_WORDS, _NOTE_WORDS_A_FEATURE = 512, 16
_CURE = "use `enose teach --factory` or `enose load`, with --discard"
_DAMAGE = (ValueError, LookupError, TypeError, zlib.error)


@dataclass(frozen=True)
class Layout:
    """Where the parts lie, in blocks of `BLOCK_WORDS`. The classifier's words come first."""

    features: int
    state_words: int

    @classmethod
    def of(cls, format: AdaptiveFormat) -> Self:
        return cls(format.features, format.state_words)

    @property
    def settings_block(self) -> int:
        return self.state_words // BLOCK_WORDS

    @property
    def notes(self) -> range:
        words = _NOTE_WORDS + _NOTE_WORDS_A_FEATURE * self.features
        first = self.settings_block + 1
        return range(first, first + -(-words // BLOCK_WORDS))

    @property
    def blocks(self) -> int:
        return self.notes.stop

    @property
    def words(self) -> int:
        return self.blocks * BLOCK_WORDS


@dataclass(frozen=True)
class Notes:
    """A model file's content without its classifier's state.

    A new gas is named before it is taught, so there may be more names than classes.
    """

    content: dict[str, Any]

    @classmethod
    def of(cls, words: Sequence[int]) -> Self:
        try:
            content = unpack_text(words)
            if all(isinstance(name, str) for name in content["classes"]):
                return cls(content)
        except _DAMAGE:
            pass
        raise CheckError(f"the board's notes are damaged; {_CURE}")

    @classmethod
    def about(cls, model: Model) -> Self:
        return cls(model.model_dump(mode="json", exclude={"classifier": {"state"}}))

    @property
    def features(self) -> int:
        return int(self.content["classifier"]["format"]["features"])

    @property
    def sensors(self) -> tuple[str, ...]:
        return tuple((self.content.get("frontend") or {}).get("sensors", ()))

    def names(self, classes: int) -> tuple[str, ...]:
        """The names of so many classes. One that the button added is called `gas N`."""
        names = self.content["classes"][:classes]
        taken = set(map(spelling, names))
        spare = (f"gas {n}" for n in count(len(names) + 1) if spelling(f"gas {n}") not in taken)
        return (*names, *islice(spare, classes - len(names)))

    def renamed(self, classes: Sequence[str]) -> Self:
        return type(self)(self.content | {"classes": list(classes)})

    def words(self, layout: Layout) -> list[int]:
        words, room = pack_text(self.content), len(layout.notes) * BLOCK_WORDS
        if len(words) > room:
            raise InputError(
                f"the names of the gases and columns take {2 * len(words)} bytes, and the board "
                f"has room for {2 * room}; use shorter names"
            )
        return words + [0] * (room - len(words))


def settings_words(frontend: FrontEnd | None, classes: Sequence[str]) -> list[int]:
    """The settings block."""
    words = [word & 0xFFFF for word in frontend.words()] if frontend else []
    high, low = divmod(air_mask(classes) if frontend and frontend.continuous else 0, 1 << 16)
    return [*words, *[0] * (AIR_WORD - len(words)), low, high]


def state_image(model: Model) -> list[int]:
    """The unsigned words of a learning model."""
    state = [word & 0xFFFF for word in model.on_chip.words]
    notes = Notes.about(model).words(Layout.of(model.on_chip.format))
    return state + settings_words(model.frontend, model.classes) + notes


def model_of(words: Sequence[int], layout: Layout) -> Model:
    """The reverse of `state_image`, for a state that may have learnt since, or is of version 1."""
    notes = Notes.of(words[layout.notes.start * BLOCK_WORDS :])
    try:
        format, own = notes.content["classifier"]["format"], words[: layout.state_words]
        state: Any
        if notes.content["version"] == 1:
            state = v1_state(format, own)
            classes = notes.names(len(state["means"]))
        else:
            state = AdaptiveState.from_words(AdaptiveFormat(**format), own)
            classes = notes.names(state.classes)
        classifier = notes.content["classifier"] | {"state": state}
        return Model.model_validate(notes.content | {"classes": classes, "classifier": classifier})
    except _DAMAGE:
        raise CheckError(f"the board's state is no valid model; {_CURE}") from None
