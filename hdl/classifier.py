"""The hardware of a model's classifier."""

from collections.abc import Callable
from typing import Any

from enose.model.errors import InputError
from enose.model.modelfile import Model

from .adaptive.core import AdaptiveCore
from .angle.core import AngleCore

Core = AngleCore | AdaptiveCore

# Each takes the stored classifier, and those options of `classifier_for` that were given.
CORES: dict[str, Callable[..., Core]] = {
    "angle": lambda stored, **options: AngleCore(stored.parameters, **options),
    "adaptive": lambda stored, **options: AdaptiveCore(stored.format, stored.state, **options),
}


def classifier_for(
    model: Model, *, lanes: int | None = None, ram: bool = True, **options: Any
) -> Core:
    """An `angle` model's is the smallest design, unless `lanes` asks for a faster one.

    Without `ram`, it is built for a chip's standard cells.
    """
    if not ram:
        if model.on_chip.learns:
            raise InputError("a model that learns needs RAM; leave out --no-ram")
        options["ram"] = False
    if lanes is not None:
        options["lanes"] = lanes
    return CORES[model.on_chip.method](model.on_chip, **options)
