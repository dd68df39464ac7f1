"""How many gases a learner in C has room for. Each takes RAM."""

from dataclasses import asdict, dataclass

from enose.model.adaptive.format import AdaptiveFormat
from enose.model.errors import require_range
from enose.model.modelfile import Model

_STATE_BYTES = 28 << 10  # so that the whole nose, with its stack, fits 32 kB
_FEWEST_UNASKED = 8


@dataclass(frozen=True, kw_only=True)
class _FewerSlots(AdaptiveFormat):
    """Its results are those of the whole format, until the slots run out."""

    whole: AdaptiveFormat

    @property
    def exemplars(self) -> int:
        return self.whole.exemplars


def with_slots(model: Model, slots: int) -> Model:
    whole = model.on_chip.format
    format = _FewerSlots(**asdict(whole) | {"slots": slots}, whole=whole)
    return model.model_copy(
        update={"classifier": model.on_chip.model_copy(update={"format": format})}
    )


def with_room(model: Model, gases: int | None) -> Model:
    """By default it has as many slots as fit 32 kB; but all of them, if that would be too few."""
    if gases is None and not model.on_chip.learns:
        return model
    model.on_chip.require_learning()
    most = model.on_chip.format.slots
    if gases is None:
        counts = range(max(_FEWEST_UNASKED, len(model.classes)), most + 1)
        sizes = {count: 2 * with_slots(model, count).on_chip.format.state_words for count in counts}
        gases = max((count for count in counts if sizes[count] <= _STATE_BYTES), default=most)
    require_range("--gases", gases, len(model.classes), most)
    return with_slots(model, gases)
