"""Teach a learning board, undo that, freeze it, or return it to its factory model.

With --gas, the next exposures that begin at the board's sensors are learnt as that gas. A
continuous board learns its next windows, so let the gas settle first. With DATA, its rows are sent
in order: those with a label teach, and the rest may self-train. Rows that would spoil the model are
held back. A new name adds a gas. The result is saved in flash; if the command fails, the board
stays as it was. With no option, this shows the state.

example: enose teach --port /dev/ttyUSB1 --gas coffee --exposures 3
         enose teach --virtual nose.json --flash nose.flash today.csv
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from enose.model.errors import CheckError, InputError, require_range
from enose.model.support.progress import log

from ..arguments import add_consent, add_json
from ..connection import Connection, add_connection, add_discard, connect, report_state
from ..data import add_data_arguments, load_data
from ..output import printable

if TYPE_CHECKING:
    from enose.model.modelfile import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_connection(parser, plays=True)
    add_data_arguments(parser, optional=True)
    add = parser.add_argument
    add("--gas", metavar="NAME", help="what the next exposures are, or all the rows of DATA")
    add("--concentration", dest="dose", type=float, metavar="X", help="theirs, in the model's unit")
    add("--exposures", type=int, default=1, metavar="N", help="how many to wait for; default: 1")
    add("--seconds", type=float, help="give up waiting after so long")
    first = parser.add_mutually_exclusive_group().add_argument
    first("--undo", action="store_true", help="first go back to before the last teach or load")
    first("--factory", action="store_true", help="first go back to the model that was built in")
    add("--unfreeze", action="store_true", help="first let it learn again")
    add("--freeze", action="store_true", help="stop all learning, after any teaching")
    add_consent(parser)
    add_discard(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    from enose.boards.keeping import all_or_nothing
    from enose.model.lessons.names import require_name

    require_range("--exposures", args.exposures, 1, 1000)
    if args.gas is not None:
        require_name(args.gas)
    live = args.gas is not None and not args.data
    if args.dose is not None:
        require_range("--concentration", args.dose, 1e-9, 1e9)
        if not live:
            raise InputError(
                "--concentration goes with --gas at the sensors; DATA has a column for it"
            )
    teaching, going_back = live or bool(args.data), args.factory or args.undo
    if args.freeze and args.unfreeze and not teaching:
        raise InputError("--freeze undoes --unfreeze; give one, or something to teach between them")
    gases = [args.gas] * args.exposures if live else None
    with connect(args, gases=gases, changing=True) as connection:
        nose, copies, taught = connection.nose, connection.copies, 0
        nose.require_learning()
        if args.undo and not copies:
            raise InputError("a virtual board has nothing to undo unless --flash gives it a file")
        earlier = copies.before_last_change() if copies and args.undo else None
        needed = teaching or going_back
        before = connection.held() if needed and not (going_back and args.discard) else None
        with all_or_nothing(nose, before, copies):
            if before and copies and going_back:
                copies.keep(before, earlier)
            if args.factory:
                nose.factory()
            if earlier:
                nose.load(earlier)
            if args.unfreeze:
                nose.freeze(False)
            if teaching:
                model = before if before and not going_back else nose.dump()
                taught = (_from_sensors if live else _from_data)(connection, model, args)
            if args.freeze:
                nose.freeze()
            if teaching or args.freeze or args.unfreeze:
                nose.save()
        if teaching and not args.json:
            print(f"Taught {taught} exposure{'' if taught == 1 else 's'}")
        report_state(args, nose, taught=taught)


def _from_data(connection: Connection, model: Model, args: argparse.Namespace) -> int:
    from enose.model.lessons.names import with_gas
    from enose.model.lessons.screening import screen

    data = load_data(args, model)
    if args.gas is not None:
        data = with_gas(data, args.gas)
    data = data.take(screen(model, data, args.new, args.anyway, must_teach=True) == "")
    if len(data):
        connection.nose.learn_all(data)
    return int((data.labels != "").sum())


def _from_sensors(connection: Connection, model: Model, args: argparse.Namespace) -> int:
    from enose.boards.teaching import lessons
    from enose.model.lessons.names import require_clear

    from ..view import verdict_line

    require_clear(args.gas, model.classes, args.new)
    nose, taught = connection.nose, 0
    reports = connection.stream(args.seconds)
    advice = "keep %s at the sensors" if nose.description.continuous else "present %s now"
    log.info(advice, printable(args.gas))
    try:
        taken = lessons(nose, reports, args.gas, args.dose, anyway=args.anyway)
        for taught, event in enumerate(taken, start=1):
            line = verdict_line(event) if event else "learnt, but its verdict was lost on the line"
            log.info("%d of %d: %s", taught, args.exposures, line)
            if taught == args.exposures:
                return taught
        raise CheckError(f"only {taught} of {args.exposures} exposures were taught in time")
    except (CheckError, KeyboardInterrupt):
        if taught and connection.copies:
            nose.arm(None)
            connection.copies.keep(nose.dump(), when="with the lessons so far")
        raise
