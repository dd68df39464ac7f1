"""From labelled exposures to a model."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from .angle.format import MAX_CLASSES, MAX_SENSORS
from .classifier import Examples
from .dataset import Dataset, spelling
from .errors import InputError, require_choice
from .inputs import Inputs
from .modelfile import METHODS, Model
from .options import TrainingOptions
from .support.progress import log
from .support.sketch import sketch
from .verdicts import UNKNOWN

DEFAULT_METHOD = "adaptive"


def options_by_method(
    methods: Sequence[str], options: TrainingOptions
) -> dict[str, TrainingOptions]:
    """Each method's share of `options`. Refuses an option that none of them takes."""
    for method in methods:
        require_choice("method", method, METHODS)
    if foreign := options.given.difference(*(METHODS[method].takes for method in methods)):
        name = min(foreign)
        takers = " or ".join(method for method in METHODS if name in METHODS[method].takes)
        raise InputError(
            f"`{name}` does nothing for {' or '.join(methods)}; leave it out, or use --method "
            f"{takers}"
        )
    shares = {method: options.only(METHODS[method].takes) for method in methods}
    for method, share in shares.items():
        METHODS[method].check(share)
    return shares


def choose_method(method: str | None, options: TrainingOptions) -> str:
    """`method` if it takes `options`. None is the default, or else the first that takes them."""
    if method is None:
        able = (name for name in (DEFAULT_METHOD, *METHODS) if options.given <= METHODS[name].takes)
        method = next(able, DEFAULT_METHOD)
    options_by_method([method], options)
    return method


def labelled_rows(data: Dataset) -> Dataset:
    """The rows that can teach or be scored. Refuses data that has too few or too many classes."""
    classes = data.classes
    if len(classes) < 2:
        found = f"only the label {classes[0]!r}" if classes else "no labels"
        raise InputError(
            f"{data.name} has {found}, and at least two classes are needed; name the column of "
            "labels with --label, or give one file or folder for each gas"
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"{data.name} has {len(classes)} different labels, and the limit is {MAX_CLASSES}; "
            "check that the label column names the gas"
        )
    if UNKNOWN in map(spelling, classes):
        raise InputError(
            f"{data.name}: {UNKNOWN!r} is the verdict for no known class; rename that label, or "
            "empty it"
        )
    return without_unlabelled(data)


def without_unlabelled(data: Dataset) -> Dataset:
    labelled = data.labels != ""
    if labelled.all():
        return data
    log.warning("%s: %d rows have no label and are left out", data.name, (~labelled).sum())
    return data.take(labelled)


def train(
    data: Dataset, method: str | None = None, options: TrainingOptions | None = None
) -> Model:
    """Train on the labelled rows of `data`, by the method that `choose_method` gives."""
    options = options or TrainingOptions()
    kind = METHODS[choose_method(method, options)]
    data = labelled_rows(data)
    inputs = Inputs.choose(data, steady_only=kind.steady_only)
    if not 2 <= len(inputs.used) <= MAX_SENSORS:
        raise InputError(
            f"{data.name} has {len(inputs.used)} sensor columns, and a model takes 2 to "
            f"{MAX_SENSORS}"
        )
    examples = Examples(
        read=lambda rows: kind.read(inputs, data if rows is None else data.take(rows)),
        targets=data.targets(data.classes),
        sensors=np.array([column.sensor for column in inputs.features]),
        groups=data.groups,
        concentrations=data.concentrations,
        concentration_unit=data.concentration_unit,
        chip_codes=data.frontend is not None,
    )
    # As mappings, so that the model converts NumPy's numbers and lists to what its file holds.
    used: dict[str, Any] = {"reading": asdict(data.reading), "training": asdict(options)}
    model = Model(
        classes=data.classes,
        synthetic=data.synthetic,
        frontend=data.frontend,
        inputs=inputs,
        classifier=kind.fit(examples, options),
        seen=sketch(inputs.select(data)),
        **used,
    )
    return model.model_copy(update={"as_trained": model.fingerprint})
