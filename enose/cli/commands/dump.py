"""Read a learning board's whole state into an ordinary model file.

example: enose dump --port /dev/ttyUSB1 -o learnt.json
"""

import argparse
from pathlib import Path

from enose.model.errors import InputError
from enose.model.support.files import protect_inputs
from enose.model.support.outputs import MODEL, require_replaceable

from ..arguments import add_json
from ..connection import add_connection, checked_status, connect
from ..output import print_json, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_connection(parser)
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    protect_inputs(args.output, *filter(None, (args.virtual, args.flash)))
    require_replaceable(args.output, MODEL)
    if args.flash and not Path(args.flash).exists():
        raise InputError(f"there is no {args.flash}; give the --flash file that the board saved to")
    with connect(args) as connection:
        model = connection.nose.dump()
        checked_status(args, connection.nose)
    model.save(args.output)
    if args.json:
        return print_json({"model": args.output, "classes": model.classes})
    print(f"Wrote {args.output}\nClasses: {printable(', '.join(model.classes))}")
