"""The functions of `import enose`. Those that need Amaranth import it when they are called.

`data` is a file, a folder, a named set or a list of those; a `Dataset`; or an array or a pandas
frame with a row for each exposure. `labels` has a label for each row, or names their column.
`model` is a `Model` or its file.
"""

from __future__ import annotations

from dataclasses import fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .engines import ENGINES
from .model import training
from .model.comparison import evaluation
from .model.dataset import Dataset
from .model.errors import InputError, require_choice
from .model.intake import Data, Labels, dataset_of
from .model.modelfile import Model
from .model.options import TrainingOptions
from .model.readers.options import GUESS, ReadOptions
from .model.support.files import PathLike, protect_inputs
from .model.verdicts import Verdicts

if TYPE_CHECKING:
    from .boards.build import Build
    from .hdl.targets import Exported
    from .sim.compare import Comparison


def read(
    *data: Data, labels: Labels = None, model: Model | PathLike | None = None, **options: Any
) -> Dataset:
    """The exposures in `data`, as `model` expects them. `options` are those of `ReadOptions`."""
    (reading,) = _sort_options(options, ReadOptions)
    given: Any = data[0] if len(data) == 1 else data
    return dataset_of(given, labels, reading, None if model is None else _model(model))


def train(data: Data, labels: Labels = None, *, method: str | None = None, **options: Any) -> Model:
    """Train on the labelled rows. `options` are those of `TrainingOptions` and `ReadOptions`.

    `method` is `adaptive`, `angle` or `lda`; by default the first that takes the options.
    """
    return training.train(*_task(data, labels, method, options))


def evaluate(
    data: Data | Model,
    *rest: Any,
    labels: Labels = None,
    test: Data | tuple[Data, Labels] | None = None,
    method: str | None = None,
    peers: bool = False,
    **options: Any,
) -> evaluation.Evaluation:
    """Right, wrong and unknown on rows that the model never saw, as `enose evaluate` gives them.

    `evaluate(data, labels)` holds out batches or recordings from what `train` would be given.
    `evaluate(data, labels, test=later)` trains on `data`, and scores the labelled `later`, which
    may be a pair of rows and labels.
    `evaluate(model, data, labels)` scores a model as it is.
    """
    given: list[Any] = [data, *rest]
    later = _unpaired(test)
    saved = None
    if isinstance(data, Model) or evaluation.is_model_file(data):
        saved = _model(given.pop(0))
        given = given if later is None else [later, *given]
    if not 1 <= len(given) <= 1 + (labels is None):
        raise InputError("give `evaluate` its data once, as a list if it is several files")
    labels = given[1] if len(given) > 1 else labels
    if saved is not None:
        chosen, reading = _sort_options(options, TrainingOptions, ReadOptions)
        evaluation.refuse_training(method, chosen, reading.within)
        return evaluation.evaluate_model(saved, dataset_of(given[0], labels, reading, saved))
    rows, method, chosen = _task(given[0], labels, method, options)
    if later is None:
        return evaluation.evaluate(rows, method, chosen, peers=peers)
    column = labels if isinstance(labels, str) and not isinstance(later, Dataset) else None
    reading = _sort_options(options, TrainingOptions, ReadOptions)[1]
    reading = GUESS if isinstance(later, Dataset) else replace(reading, within=None)
    read_test = partial(dataset_of, later, column, reading)
    return evaluation.evaluate_on(rows, read_test, method, chosen, peers=peers)


def classify(
    model: Model | PathLike, data: Data, *, engine: str = "fixed", **options: Any
) -> Verdicts:
    """As `Model.classify`, with the options of `read`, and on any engine, such as `rtl` or `c`."""
    require_choice("engine", engine, ENGINES)
    model = _model(model)
    return ENGINES[engine](model, read(data, model=model, **options), False)[0]


def simulate(
    model: Model | PathLike, data: Data, labels: Labels = None, **options: Any
) -> Comparison:
    """Run the hardware, and raise `CheckError` if any bit differs from the integer model.

    `options` are those of `RunOptions` and `ReadOptions`.
    """
    from .sim.compare import RunOptions, compare

    running, reading = _sort_options(options, RunOptions, ReadOptions)
    model = _model(model)
    result = compare(model, dataset_of(data, labels, reading, model), running)
    result.require_bit_exact()
    return result


def export(
    model: Model | PathLike,
    output: PathLike | None = None,
    *,
    to: str | None = None,
    name: str | None = None,
    lanes: int | None = None,
    ram: bool = True,
    gases: int | None = None,
    state: PathLike | None = None,
) -> Exported:
    """What `enose export` makes, which is also written to `output` if that is given.

    By default it is the classifier as one Verilog text. `to="c"` and `to="verilog"` give a
    folder's files by path, `to="state"` bytes, and `to="model"` a model file's text.
    """
    from .hdl import targets

    inputs = (model, state)
    protect_inputs(output, *(each for each in inputs if each and not isinstance(each, Model)))
    options = {"name": name, "lanes": lanes, "ram": None if ram else False, "gases": gases}
    return targets.export(_model(model), output, to=to, state=state, **options)


def build(
    model: Model | PathLike | None, board: str, output: PathLike = "build", **options: Any
) -> Build:
    """Build a bitstream in the folder `output`. `options` are those of `DeviceConfig`."""
    from .boards.board import find_board
    from .boards.build import build
    from .hdl.device.config import DeviceConfig

    options["model"] = None if model is None else _model(model)
    (config,) = _sort_options(options, DeviceConfig)
    return build(config, find_board(board), output)


def _model(model: Model | PathLike) -> Model:
    return model if isinstance(model, Model) else Model.load(model)


def _unpaired(test: Any) -> Data | None:
    """Rows and their labels as one `Dataset`; other data as it is."""
    paired = isinstance(test, tuple) and len(test) == 2 and np.ndim(test[0]) == 2
    return dataset_of(*test) if paired else test


def _task(
    data: Data, labels: Labels, method: str | None, options: dict[str, Any]
) -> tuple[Dataset, str, TrainingOptions]:
    """The options are checked first, since reading may take long."""
    chosen, reading = _sort_options(options, TrainingOptions, ReadOptions)
    method = training.choose_method(method, chosen)
    return dataset_of(data, labels, reading), method, chosen


def _sort_options(options: dict[str, Any], *kinds: Any) -> list[Any]:
    """One of each dataclass in `kinds`, from the `options` that are its fields."""
    owners = {each.name: kind for kind in kinds for each in fields(kind)}
    for name in options:
        require_choice("option", name, owners)
    return [
        kind(**{name: value for name, value in options.items() if owners[name] is kind})
        for kind in kinds
    ]
