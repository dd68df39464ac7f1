"""Run the hardware or the C on DATA, and compare every bit with the integer model.

The exit status is 1 if anything differs, the final state of a learning model included.

example: enose simulate nose.json recordings/ --vcd first.vcd
"""

import argparse

from enose.model.support.files import protect_inputs

from ..arguments import add_json, add_lanes, add_learn, add_model
from ..data import add_data_arguments, load_data
from ..output import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_data_arguments(parser)
    parser.add_argument(
        "--engine",
        choices=("rtl", "c"),
        default="rtl",
        help="the simulated hardware (default), or the exported C",
    )
    add_learn(parser)
    add_lanes(parser)
    parser.add_argument("--vcd", metavar="FILE", help="write waveforms of the first few vectors")
    parser.add_argument("--stalls", type=int, metavar="SEED", help="stall both streams at random")
    parser.add_argument("--simulator", choices=("auto", "cxxrtl", "amaranth"), default="auto")
    parser.add_argument(
        "--plant-fault",
        action="store_true",
        help="flip one bit of the hardware's memory, to see the check fail",
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    from dataclasses import asdict

    from enose.model.modelfile import Model
    from enose.sim.compare import RunOptions, compare

    protect_inputs(args.vcd, args.model, *args.data)
    model = Model.load(args.model)
    options = RunOptions(
        engine=args.engine,
        learn=args.learn,
        lanes=args.lanes,
        stall_seed=args.stalls,
        simulator=args.simulator,
        vcd=args.vcd,
        plant_fault=args.plant_fault,
    )
    result = compare(model, load_data(args, model), options)
    if args.json:
        print_json(asdict(result))
    else:
        print(result)
    result.require_bit_exact()
