"""What was understood of some data, and the exposures that it holds."""

from collections import Counter
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from ..dataset import Dataset, Recording, natural_order
from ..errors import InputError
from ..frontend.settings import MAX_SENSORS, FrontEnd
from ..support.arrays import Ints
from ..support.display import brief, count
from ..support.folds import group_count
from .options import Kind
from .text import CODE_PAGES

KIND_NAMES = {"table": "table of exposures", "raw": "raw recordings", "clips": "steady clips"}
_RARITY, _MOST_LABELS_COMPARED = 10, 100


@dataclass(frozen=True, kw_only=True)
class Survey:
    """The result of reading once.

    samples:       every row read. Of raw recordings these are samples in time, a group each.
    series:        the raw recordings, or the clips; none for a table.
    frontend:      what turns them into exposures; None fits one to them.
    runs:          (rows,) the run of each row of clips, where a group is one clip.
    sensor_keys:   what `--columns` takes for each of `sensors`; none where it cannot choose.
    for_model:     the rows are for a trained model, so no front end is fitted to clips.
    forms:         the ways in which the files are written.
    labels_from:   where the labels are from, in words.
    ignored:       why each ignored column is ignored, by its title.
    skipped:       the lines of each file that hold no row.
    other_files:   files in the folders that are not data.
    suspects:      what looks wrong with each suspect sensor, by its title.
    """

    kind: Kind
    samples: Dataset
    series: tuple[Recording, ...] = ()
    frontend: FrontEnd | None = None
    files: tuple[str, ...] = ()
    runs: Ints | None = None
    sensor_keys: tuple[str, ...] = ()
    for_model: bool = False
    forms: tuple[str, ...] = ()
    labels_from: str = ""
    ignored: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, list[int]] = field(default_factory=dict)
    other_files: tuple[str, ...] = ()
    suspects: dict[str, str] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        """How many rows were read."""
        return len(self.samples)

    @property
    def sensors(self) -> tuple[str, ...]:
        """The heading of each sensor's steady column; empty strings where there are none."""
        return tuple(column.name for column in self.samples.columns if column.steady)

    @property
    def recordings(self) -> tuple[Recording, ...]:
        """The raw recordings; none for the other kinds."""
        return self.series if self.kind == "raw" else ()

    @property
    def rates_hz(self) -> tuple[float | None, ...]:
        """The sample rate of each of `series`, where it is known."""
        return tuple(each.rate_hz for each in self.series)

    @cached_property
    def dataset(self) -> Dataset:
        """The exposures: the rows of a table, the windows of clips or the events of recordings."""
        data = self.samples if self.runs is None else replace(self.samples, groups=self.runs)
        clips = self.kind == "clips"
        plain = self.for_model or not 2 <= len(data.columns) <= MAX_SENSORS
        if self.kind == "table" or (clips and plain and not self.frontend):
            return data
        from ..frontend.exposures import exposures

        events = exposures(self.frontend or self._fit_frontend(), self.series)
        starts = np.cumsum([0, *(len(each.samples) for each in self.series)])
        rows = starts[events.batches] + np.asarray(events.lines)
        data = data if np.array_equal(rows, np.arange(len(data))) else data.take(rows)
        if (amounts := self.samples.concentrations) is not None and not clips:
            # Where an event starts, the column may still say 0.
            spans = np.split(amounts, rows)[1:]
            amounts = np.array([each[(each > 0).argmax()] if len(each) else 0 for each in spans])
            data = replace(data, concentrations=amounts)
        names = ["values", "labels", "columns", "samplings", "frontend", *["faults"] * (not clips)]
        found = {name: getattr(events, name) for name in names}
        return replace(data, through=self._through, **found)

    def _through(self, frontend: FrontEnd | None) -> Dataset:
        return replace(self, frontend=frontend, for_model=True).dataset

    def _fit_frontend(self) -> FrontEnd:
        from ..frontend.training import NoExposureError, fit_frontend

        options, clips = self.samples.reading, self.kind == "clips"
        try:
            return fit_frontend(
                self.series, options.full_scale, within=options.within, continuous=clips
            )
        except InputError as error:
            unfit = isinstance(error, NoExposureError) or len(self.sensors) > MAX_SENSORS
            if unfit and not options.kind:
                error.args = (f"{error}; for steady readings, give --kind clips",)
            raise

    @cached_property
    def classes(self) -> dict[str, int]:
        """How many exposures each class has."""
        counts = Counter(self.dataset.labels)
        return {name: counts[name] for name in sorted(counts, key=natural_order) if name}

    def facts(self) -> dict[str, Any]:
        """Everything understood, as plain values that JSON can hold."""
        data, rates = self.dataset, [rate for rate in self.rates_hz if rate]
        return {
            "kind": self.kind,
            "synthetic": data.synthetic,
            "files": len(self.files),
            "formats": list(self.forms),
            "rows": self.rows,
            "sensors": len(self.sensors),
            "sensor_names": list(self.sensors),
            "features": len(data.columns),
            "rate_hz": float(f"{np.median(rates):.4g}") if rates else None,
            "events": len(data) if self.kind == "raw" else None,
            "marked_cycles": sum(len(each.marks) for each in self.series),
            "classes": self.classes,
            "unlabelled": int((data.labels == "").sum()),
            "labels_from": self.labels_from,
            "groups": group_count((self.samples if self.kind == "clips" else data).groups),
            "runs": group_count(data.groups),
            "batches": list(data.sources),
            "ignored_columns": self.ignored,
            "skipped_lines": self.skipped,
            "other_files": list(self.other_files),
            "suspect_sensors": self.suspects,
        }

    def summary(self) -> list[str]:
        """The short form: a line of counts, and one for each thing that was left aside."""
        counts = [count(self.rows, "row")]
        if len(self.files) > 1:
            counts[0] += f" in {count(len(self.files), 'file')}"
        if self.kind == "raw":
            counts.append(count(len(self.dataset), "exposure"))
        counts.append(count(len(self.sensors), "sensor"))
        if classes := len(self.classes):
            counts.append(count(classes, "class") + f" from {self.labels_from}" * bool(self.files))
        kind = "synthetic " * self.samples.synthetic + KIND_NAMES[self.kind]
        lines = [
            f"{self.samples.name}: {kind}; {', '.join(counts)}" + ", no labels" * (not classes)
        ]
        return lines + [f"{what}: {brief(items)}" for what, items in self.asides().items()]

    def asides(self) -> dict[str, list[str]]:
        """What was left aside or looks wrong, under a title for each sort that occurs."""
        encodings = {form.partition(",")[0] for form in self.forms}
        sorts = {
            "encoding (give --encoding if names look wrong)": sorted(encodings & set(CODE_PAGES)),
            "ignored columns": [f"{name} ({why})" for name, why in self.ignored.items()],
            "skipped lines": self._skipped_lines(),
            "suspect sensors": [f"{name} ({why})" for name, why in self.suspects.items()],
            "labels that may be misspelt": self._slips(),
        }
        return {what: items for what, items in sorts.items() if items}

    def _slips(self) -> list[str]:
        """Each rare label that is nearly the same as a common one."""
        counts, slips = self.classes, []
        for name, rows in counts.items() if len(counts) <= _MOST_LABELS_COMPARED else ():
            common = [other for other in counts if counts[other] >= _RARITY * rows]
            # `mix1` and `mix2` are told apart on purpose.
            common = [other for other in common if _digits(other) == _digits(name)]
            for other in get_close_matches(name, common, n=1, cutoff=0.8):
                slips.append(f"{name!r} ({rows} beside {counts[other]:,} of {other!r})")
        return slips

    def _skipped_lines(self) -> list[str]:
        """A logger opens every file with the same lines, so such files are named together."""
        alike: dict[tuple[int, ...], list[str]] = {}
        for file, lines in self.skipped.items():
            alike.setdefault(tuple(lines), []).append(file)
        return [
            f"{brief([str(line) for line in lines])} of {brief(files, 1)}"
            for lines, files in alike.items()
        ]


def _digits(name: str) -> str:
    return "".join(filter(str.isdigit, name))
