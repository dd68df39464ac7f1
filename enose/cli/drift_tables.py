"""A study of drift as tables."""

from collections.abc import Sequence

from enose.model.comparison.batches import Comparison, Result
from enose.model.comparison.drift_study import DriftStudy
from enose.model.comparison.gain_drift import DriftCurves
from enose.model.comparison.peers import PEERS
from enose.model.support.display import Table, count

from .output import percent, print_table, printable
from .score_tables import TALLY_HEADER, span, tally_cells, with_column

_FIGURES = ("right", "wrong", "rejected", "accuracy")


def print_study(study: DriftStudy) -> None:
    for caution in study.cautions:
        print(printable(caution))
    if comparison := study.protocol:
        print(f"{printable(comparison.names[0])} trains; the figures are means of the rest.")
        for title, results in groups_of(comparison).items():
            print_table(*summary_table(title, results))
            if len(comparison.batches) > 2:
                for result in (each for each in results if not each.is_peer):
                    print_table(*batch_table(comparison, result))
    if study.simulated:
        print_table(*gain_table(study.simulated))
    if pool := study.stability:
        print_table(
            "LDA as its training pool grows to N measurements",
            ["N", *pool.counts],
            [
                ["S_TOM: one left out, %", *map(percent, pool.test_one)],
                ["S_TRM: all later ones, %", *map(percent, pool.test_rest)],
                ["D: distance between classes", *(f"{distance:.1f}" for distance in pool.distance)],
            ],
        )
    if spectrum := study.spectrum:
        print_table(
            f"Highest peaks in the spectrum of the median reading of {spectrum.source}",
            [f"period, {spectrum.unit}", "amplitude"],
            [[f"{period:,.1f}", f"{amplitude:.4g}"] for period, amplitude in spectrum.peaks()],
        )


def groups_of(comparison: Comparison) -> dict[str, list[Result]]:
    """The frozen results and those of each setting, by title."""
    seeds = count(len(comparison.seeds), "seed")
    adapting = {f"{setting}, {seeds}": each for setting, each in comparison.adapting.items()}
    return {"Frozen": comparison.frozen} | adapting


def summary_table(title: str, results: Sequence[Result]) -> Table:
    rows = []
    for result in results:
        name, outcome = f"{result.classifier}, {result.mode}", result.outcome
        rows.append([name, *tally_cells(outcome.tally), percent(outcome.worst)])
    table = Table(f"{title}, in %", ["classifier", *TALLY_HEADER, "its worst seed"], rows)
    errors = [result.outcome.overall("concentration_error") for result in results]
    return with_column(table, "concentration error", errors)


def batch_table(comparison: Comparison, result: Result) -> Table:
    outcome = result.outcome
    columns = zip(comparison.names[1:], *map(outcome.by_batch, _FIGURES), strict=True)
    rows = [[name, *map(percent, shares)] for name, *shares in columns]
    header = ["batch", "right", "wrong", "unknown", "nearest"]
    table = Table(f"{result.classifier}, {result.mode}, by batch", header, rows)
    table = with_column(table, "health", outcome.by_batch("health"))
    return with_column(table, "concentration error", outcome.by_batch("concentration_error"))


def gain_table(curves: DriftCurves) -> Table:
    """A peer calls nothing unknown, so one row says all."""
    rows = []
    for name, tallies in curves.tallies.items():
        rows.append([f"{name}: right", *(percent(each.right) for each in tallies)])
        if name.partition(",")[0] not in PEERS:
            rows.append(["  95% interval", *(span(each.interval) for each in tallies)])
            for figure in ("wrong", "unknown", "nearest"):
                rows.append([f"  {figure}", *map(percent, curves.of(figure)[name])])
    title = f"Under simulated gain drift, on {curves.rows} held-out exposures of one batch, in %"
    return Table(title, ["drift", *(f"{level:.0%}" for level in curves.levels)], rows)
