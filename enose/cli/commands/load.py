"""Put a model into a learning board, with no rebuild, and save it in flash.

The model must have the shape, unit and column order of the board's. What the board held is first
kept in a file, and the factory model stays as it was.

example: enose load retrained.json --port /dev/ttyUSB1
"""

import argparse

from enose.model.support.files import protect_inputs

from ..arguments import add_json, add_model
from ..connection import add_connection, add_discard, connect, report_state


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_connection(parser)
    add_discard(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    from enose.boards.keeping import all_or_nothing
    from enose.boards.units import require_converter, require_like
    from enose.model.modelfile import Model

    protect_inputs(args.flash, args.model)
    model = Model.load(args.model)
    with connect(args, changing=True) as connection:
        nose = connection.nose
        nose.require_learning()
        nose.description.require_fit(model)
        adc = nose.description.adc
        held = None if args.discard else connection.held()
        if held:
            require_like(model, held, adc)
        elif adc and args.port:
            require_converter(model, adc)
        if held and connection.copies:
            connection.copies.keep(held, model)
        with all_or_nothing(nose, held, connection.copies):
            nose.load(model)
        if not args.json:
            print(f"Loaded {args.model}")
        report_state(args, nose)
