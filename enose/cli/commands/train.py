"""Train a classifier, and write it as one JSON model file.

On up to 1,500 rows it also says how such a model does on rows that it never saw, as
`evaluate` does. A model that holds learning is kept as a copy before it is replaced.

example: enose train recordings/ -o nose.json
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from enose.model.errors import InputError
from enose.model.support.files import protect_inputs
from enose.model.support.outputs import MODEL, require_replaceable

from ..arguments import add_json, add_training, training_options
from ..data import add_data_arguments, load_data
from ..output import print_json, printable, synthetic_note

if TYPE_CHECKING:
    from enose.model.comparison.evaluation import Evaluation
    from enose.model.dataset import Dataset
    from enose.model.options import TrainingOptions

_MOST_SCORED_ROWS = 1500  # scoring trains a dozen more models


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    add_training(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    from enose.model.training import choose_method, labelled_rows, train

    protect_inputs(args.output, *args.data)
    options = training_options(args)
    method = choose_method(args.method, options)
    data = labelled_rows(load_data(args, summary=True))
    require_replaceable(args.output, MODEL)
    model = train(data, method, options)
    fit = float((model.classify(data).nearest == data.targets(model.classes)).mean())
    model.save(args.output)
    score = _held_out(data, method, options)
    figures = {
        "model": args.output,
        "method": method,
        "rows": len(data),
        "features": len(model.inputs.used),
        "classes": model.classes,
        "held_out": score and score.tally.figures() | {"cautions": score.cautions},
        "training_accuracy": fit,
        "synthetic": model.synthetic,
    }
    if args.json:
        return print_json(figures)
    print(f"Wrote {args.output}: {method}, {figures['features']} features, {len(data)} rows")
    print(f"Classes: {printable(', '.join(model.classes))}")
    if score:
        print(*map(printable, (*score.cautions, *score.lines())), sep="\n")
    else:
        print("`enose evaluate` tells how it does on rows that it never saw.")
    synthetic_note(model.synthetic)


def _held_out(data: Dataset, method: str, options: TrainingOptions) -> Evaluation | None:
    """None for data that is too large, or too small to split."""
    if len(data) > _MOST_SCORED_ROWS:
        return None
    from enose.model.comparison.evaluation import evaluate

    try:
        return evaluate(data, method, options, strangers=False)
    except InputError:
        return None
