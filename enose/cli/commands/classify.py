"""Name the gas of each exposure, as CSV with a row for each, in input order.

gas            a class, or `unknown`
nearest        the nearest class, always
angle          true degrees to that class
health         with --learn, 0 to 1: below 0.7, teach it a labelled exposure
confidence     0 to 1
cause          why it is unknown
concentration  if trained with them, in their unit; `out_of_range` if outside what was taught
file           where the exposure is from
row, time_s    its line there; of a raw recording, the second at which it starts
label          the label that it was given
fault          what is wrong with its sensors, and why it was held back from learning

Those from `health` to `concentration` are the adaptive method's.
The engines `fixed`, `rtl` and `c` print the same bytes. Without --learn, labels change nothing.
With it, a row in another unit is held back, as is a lesson with a dead sensor or a wrong label.
`enose edit MODEL --undo` takes back what was saved.

example: enose classify nose.json today.csv --learn --save nose.json
"""

from __future__ import annotations

import argparse
from contextlib import nullcontext
from typing import TYPE_CHECKING

from enose.engines import ENGINES
from enose.model.errors import InputError
from enose.model.support.files import locked
from enose.model.support.outputs import MODEL, require_replaceable
from enose.model.support.progress import log

from ..arguments import add_consent, add_learn, add_model
from ..data import add_data_arguments, load_data

if TYPE_CHECKING:
    from enose.model.dataset import Dataset
    from enose.model.modelfile import Model
    from enose.model.support.arrays import Texts
    from enose.model.verdicts import Verdicts

ROWS_WORTH_COMPILING = 3000  # from so many, compiling the learner as C saves time


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_data_arguments(parser)
    parser.add_argument(
        "--engine",
        choices=ENGINES,
        default="fixed",
        help="floating point, the integer model (default), the simulated hardware, or exported C",
    )
    add_learn(parser)
    parser.add_argument("--save", metavar="MODEL", help="write the model as it is after --learn")
    add_consent(parser)


def run(args: argparse.Namespace) -> None:
    from enose.model.modelfile import Model
    from enose.model.support.repeats import each_warning_once

    from ..verdict_csv import write_csv

    if (args.save or args.new or args.anyway) and not args.learn:
        raise InputError("--save, --new and --anyway are for what is learnt; add --learn")
    require_replaceable(args.save, MODEL)
    # Saving comes before printing, since a reader such as `head` may cut the output short.
    with locked(args.save) if args.save else nullcontext(), each_warning_once():
        model = Model.load(args.model)
        data = load_data(args, model)
        if args.learn:
            verdicts, held_back = _learn(args, model, data)
        else:
            verdicts, held_back = ENGINES[args.engine](model, data, False)[0], None
    write_csv(verdicts, data, held_back)


def _learn(args: argparse.Namespace, model: Model, data: Dataset) -> tuple[Verdicts, Texts]:
    from enose.model.lessons.names import announce
    from enose.model.lessons.screening import learn_around, learn_elsewhere, screen
    from enose.model.verdicts import ENGINES as ON_HOST

    reasons = screen(model, data, args.new, args.anyway)
    if args.engine == "fixed" and len(data) >= ROWS_WORTH_COMPILING:
        from enose.sim.native import accelerated

        model = accelerated(model)
    if args.engine in ON_HOST:
        verdicts, after = learn_around(model, data, reasons != "", args.engine)
    else:
        verdicts, after = learn_elsewhere(
            model, data, reasons != "", lambda rows: ENGINES[args.engine](model, rows, True)
        )
    announce(model.classes, after.classes)
    if args.save:
        after.save(args.save)
    else:
        log.warning("nothing that was learnt is kept; to keep it, give --save MODEL")
    return verdicts, reasons
