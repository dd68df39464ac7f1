"""Write one self-contained HTML page of plots and tables about a model and some data.

It opens with right, wrong and unknown on rows that the model never saw, and what to do about them.
Then come the warnings, raw recordings, the classes, drift, word lengths and the use of the chip.
To follow batches, give a file or folder for each, in order.

example: enose report nose.json recordings/ -o report.html --build build --plots plots
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from enose.model.errors import InputError
from enose.model.support.repeats import each_warning_once

from ..arguments import add_model
from ..data import add_data_arguments, log_summary, read_options, survey_data
from ..output import printable

if TYPE_CHECKING:
    from enose.studies.findings import Findings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_data_arguments(parser)
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FILE.html", help="the page to write")
    add("--plots", metavar="DIR", help="also save each plot in this folder")
    add("--plot-format", choices=("png", "svg"), default="png", help="default: png")
    add("--tables", metavar="DIR", help="also save each table in this folder, as CSV")
    chip = parser.add_mutually_exclusive_group().add_argument
    chip("--build", metavar="DIR", help="take the chip's use from what `enose build` wrote there")
    chip("--board", default="icebreaker", metavar="NAME", help="else build for it; icebreaker")
    add("--no-synthesis", action="store_true", help="build nothing, and measure no area")
    add("--no-sweep", action="store_true", help="leave out the word lengths")


def run(args: argparse.Namespace) -> None:
    from enose.model.support.outputs import REPORT, require_replaceable

    from ..report.render import save_plots, save_tables, write_page

    if Path(args.output).is_dir():
        raise InputError(f"{args.output} is a folder; give a file name for the page")
    require_replaceable(args.output, REPORT)
    for what, folder in ("plots", args.plots), ("tables", args.tables):
        if folder and Path(folder).is_file():
            raise InputError(f"{folder} is a file; give a folder for the {what}")
    with each_warning_once() as messages:
        findings = _find(args, messages)
        figures, tables = write_page(findings, args.output)
    if args.plots:
        save_plots(figures, args.plots, args.plot_format)
        print(f"Wrote {len(figures)} plots in {printable(args.plots)}")
    if args.tables:
        save_tables(tables, args.tables)
        print(f"Wrote {len(tables)} tables in {printable(args.tables)}")
    print(f"Wrote {printable(args.output)}")
    findings.require_bit_exact()


def _find(args: argparse.Namespace, messages: list[str]) -> Findings:
    from enose.boards.board import find_board
    from enose.boards.summary import BuildSummary
    from enose.model.classifier import ChipClassifier
    from enose.model.comparison.portrait import portray
    from enose.model.modelfile import Model
    from enose.model.support.schema import chosen
    from enose.studies.findings import NO_CHIP, Findings, find_build, find_drift, find_sweeps
    from enose.studies.sweep import MethodSweep

    from ..report.opening import as_typed

    model, board = Model.load(args.model), find_board(args.board)
    build: BuildSummary | str = "Nothing was built; give --build, or leave out --no-synthesis."
    if not isinstance(model.classifier, ChipClassifier):
        build = NO_CHIP
    elif args.build:
        build = BuildSummary.load(args.build, model)
    found = survey_data(args, model)
    log_summary(found)
    messages[:0] = found.summary()
    data = found.dataset
    portrait, drift = portray(model, data), find_drift(model, found)
    sweeps: list[MethodSweep] | str = "Left out by --no-sweep."
    if not args.no_sweep:
        sweeps = find_sweeps(model, data, synthesis=not args.no_synthesis)
    if not (args.build or args.no_synthesis or build == NO_CHIP):
        build = find_build(model, board)

    flags = {flag: True for flag in ("no_sweep", "no_synthesis") if getattr(args, flag)}
    name, options = Path(args.model).name, as_typed(chosen(read_options(args)) | flags)
    return Findings(model, name, data, portrait, drift, sweeps, build, found, messages, options)
