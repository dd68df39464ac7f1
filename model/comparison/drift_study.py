"""Everything that some data can tell about drift."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ..dataset import Dataset
from ..errors import InputError
from ..frontend.training import fit_frontend
from ..lda.spectrum import Spectrum, median_spectrum
from ..lda.stability import Stability, stability
from ..modelfile import Model
from ..options import TrainingOptions
from ..protocol import Setting
from ..readers.survey import Survey
from ..support.progress import log
from ..training import labelled_rows, options_by_method
from .advice import passing_of_time
from .batches import Comparison, compare_over_batches
from .gain_drift import DriftCurves, drift_curves
from .periods import in_periods

T = TypeVar("T")


@dataclass(frozen=True)
class DriftStudy:
    """A part is None where it was not asked for, or the data cannot give it."""

    synthetic: bool
    simulated: DriftCurves | None
    protocol: Comparison | None
    stability: Stability | None
    spectrum: Spectrum | None
    cautions: tuple[str, ...] = ()

    def figures(self) -> dict[str, Any]:
        """Plain values that JSON can hold. Of the spectrum there are only the peaks."""
        spectrum = self.spectrum and {
            "source": self.spectrum.source,
            "unit": self.spectrum.unit,
            "peaks": [{"period": p, "amplitude": a} for p, a in self.spectrum.peaks()],
        }
        return {
            "cautions": list(self.cautions),
            "synthetic": self.synthetic,
            "protocol": self.protocol and self.protocol.figures(),
            "simulated": self.simulated and self.simulated.figures(),
            "stability": self.stability and asdict(self.stability),
            "spectrum": spectrum,
        }


def study_drift(
    found: Survey,
    methods: Sequence[str],
    settings: Sequence[Setting],
    seeds: Sequence[int],
    options: TrainingOptions,
    *,
    peers: bool = True,
    accelerate: Callable[[Model], Model] | None = None,
) -> DriftStudy:
    """Simulated drift on the first period, and the protocol if there are more.

    `lda` alone also gets its diagnostics.
    A part that the data is too small for is left out with a warning, unless nothing else remains.
    """
    options_by_method(methods, options)  # a bad option is no fault of the data
    diagnostics = list(methods) == ["lda"]
    faults: list[InputError] = []

    def attempt(part: Callable[[], T]) -> T | None:
        try:
            return part()
        except InputError as fault:
            faults.append(fault)
            return None

    simulated = protocol = curves = spectrum = None
    if diagnostics and found.recordings:
        longest = max(found.recordings, key=lambda recording: len(recording.samples))
        spectrum = attempt(lambda: median_spectrum(longest))
    data = attempt(lambda: _exposures(found))
    first = data and attempt(lambda: labelled_rows(_named(data.by_batch()[0])))
    if data and first:
        if len(data.sources) > 1:
            protocol = compare_over_batches(
                data, methods, settings, seeds, options, peers=peers, accelerate=accelerate
            )
        else:
            log.info(
                "The data is one batch, so drift is only simulated. To measure real "
                "drift, give a file or folder of several gases for each batch, oldest first."
            )
        simulated = attempt(lambda: drift_curves(first, methods, options, peers=peers))
        if diagnostics:
            curves = attempt(lambda: stability(data.take(data.labels != ""), options.seed))
    if not (simulated or protocol or curves or spectrum):
        raise faults[0]
    for fault in faults:
        log.warning("left out in part: %s", fault)
    cautions = (caution,) if first and not protocol and (caution := passing_of_time(first)) else ()
    return DriftStudy(found.samples.synthetic, simulated, protocol, curves, spectrum, cautions)


def _exposures(found: Survey) -> Dataset:
    """The exposures by period. Later recordings have no say in the front end that reads them."""
    data = in_periods(found.dataset)
    data.require_rows()
    if not found.recordings or found.frontend or len(data.sources) == 1:
        return data
    first = [found.recordings[i] for i in np.unique(data.groups[data.batches == 0])]
    frontend = fit_frontend(first, data.reading.full_scale, within=data.reading.within)
    return in_periods(replace(found, frontend=frontend).dataset)


def _named(first: Dataset) -> Dataset:
    """The first period under its own name, so that a message does not blame the others."""
    return replace(first, sources=first.sources[:1])
