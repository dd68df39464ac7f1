"""Parses the command line, and turns failures into messages and exit statuses.

Each command is a module with `add_arguments` and `run`. Its docstring is its help. It imports
the rest of the package inside `run`, so that `--help` loads nothing heavy.
"""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from enose import __version__
from enose.model.errors import CheckError, InputError
from enose.model.support.progress import log, showing

COMMANDS = (
    "demo",
    "doctor",
    "inspect",
    "train",
    "classify",
    "edit",
    "evaluate",
    "drift",
    "simulate",
    "sweep",
    "export",
    "build",
    "monitor",
    "record",
    "teach",
    "load",
    "dump",
    "report",
)
# Amaranth makes millions of objects, which the collector would otherwise scan again and again.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


@cache
def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="enose",
        description="From gas sensor recordings to a tiny FPGA classifier that survives drift.",
        epilog="example: enose demo",
    )
    parser.add_argument("--version", action="version", version=f"enose {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"{__package__}.commands.{name}")
        description, _, example = (module.__doc__ or "").partition("\nexample")
        command = commands.add_parser(
            name,
            help=description.partition("\n")[0],
            description=description,
            epilog=f"example{example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. 0 is done, 1 a failed check, and 2 bad input."""
    args = make_parser().parse_args(arguments)
    # Read as NumPy loads. Our matrices are small, and on a busy machine BLAS's threads spend
    # their time waiting for one another; whole jobs are spread over the cores instead.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with showing():
        return _run(args)


def _run(args: argparse.Namespace) -> int:
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has what it wanted, as with `| head`. Python flushes again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, CheckError) as error:
        log.error("enose: %s", error)
        return 2 if isinstance(error, InputError) else 1
    except OSError as error:
        log.error("enose: %s", f"{error.filename}: {error.strerror}" if error.filename else error)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
