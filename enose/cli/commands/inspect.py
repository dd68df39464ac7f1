"""Say what was understood of some data: rows, sensors, classes, and all that was left aside.

Every command reads DATA in this way, and takes the same options to correct a guess.

example: enose inspect recordings/ --plot recordings.png
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from ..arguments import add_json
from ..data import add_data_arguments, survey_data
from ..output import print_json, print_table, printable

if TYPE_CHECKING:
    from enose.model.readers.survey import Survey


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument(
        "--plot",
        metavar="FILE",
        help="draw each recording with its baseline, exposures and labels, as .png or .svg",
    )
    add_json(parser)


def _plot(found: Survey, path: str) -> None:
    from enose.model.frontend.exposures import find_exposures
    from enose.model.frontend.training import NoExposureError

    from ..plots.recordings import survey_figure
    from ..plots.style import save

    try:
        frontend = found.dataset.frontend if found.kind == "raw" else None
    except NoExposureError as error:  # The picture is most wanted where a gas was not found.
        frontend = error.frontend
    exposures = find_exposures(frontend, found.recordings) if frontend else []
    save(survey_figure(found, exposures), path)


def run(args: argparse.Namespace) -> None:
    from enose.model.support.display import brief

    found = survey_data(args)
    if args.plot:
        _plot(found, args.plot)
    facts = found.facts()
    if args.json:
        return print_json(facts)
    rate = f"{facts['rate_hz']:g} Hz" if facts["rate_hz"] else "not known; give --rate"
    amounts = found.dataset.concentrations is not None
    details = {
        "format": "; ".join(found.forms),
        "sensors": ", ".join(filter(None, found.sensors)),
        "sample rate": rate if found.kind == "raw" else "",
        "runs, which a test keeps whole": f"{facts['runs']:,}"
        * (facts["runs"] < len(found.dataset)),
        "concentration": found.dataset.concentration_unit or "no unit" if amounts else "",
        "cycles that marker lines tell of": facts["marked_cycles"],
        "batches": brief(facts["batches"]) if len(facts["batches"]) > 1 else "",
        "files not read": brief(facts["other_files"]),
    } | {what: brief(items, 50) for what, items in found.asides().items()}
    print(printable(found.summary()[0]))
    for what, text in details.items():
        if text:
            print(printable(f"  {what}: {text}"))
    counts = list(found.classes.items())
    if counts and facts["unlabelled"]:
        counts.append(("(no label)", facts["unlabelled"]))
    if counts:
        print_table("Classes", ("class", "exposures" if found.kind == "raw" else "rows"), counts)
