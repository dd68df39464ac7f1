"""Runs a model on the host as a board would, on readings as they arrive."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from math import ceil

import numpy as np

from enose.boards.messages import Event, Samples, Status
from enose.model.dataset import Dataset, Recording, plain_columns
from enose.model.frontend.continuous import NO_CLASS, Steadier
from enose.model.frontend.live import Live
from enose.model.frontend.settings import FULL_SCALE, FrontEnd
from enose.model.frontend.units import in_order, rows_per_frame
from enose.model.modelfile import Model
from enose.model.support.arrays import Floats, Ints
from enose.model.support.progress import log
from enose.model.verdicts import UNKNOWN

from .feed import Feed, Report
from .learner import Learner

_REPLAYED = 30  # lines that arrive so many times faster than the model's rate are no live sensors
_STEADY_STEPS = 8
_MOST_HELD = 5  # failed readings running, for which the last good one stands in unflagged


@dataclass(frozen=True)
class Readings(Samples):
    """A scan with its `readings` in the device's own unit, where NaN is one that failed."""

    readings: tuple[float, ...]


def bare_readings(feed: Feed) -> Iterator[Readings]:
    """The scans alone. Their codes are shares of the largest reading so far."""
    top = np.finfo(float).tiny
    for frame, scan in enumerate(feed.scans):
        sizes = np.abs(np.nan_to_num(scan.readings))
        top = max(top, sizes.max())
        codes = tuple((sizes / top * FULL_SCALE).astype(int).tolist())
        faulty, readings = tuple(np.isnan(scan.readings).tolist()), tuple(scan.readings.tolist())
        yield Readings(frame, scan.time_s, codes, faulty, False, False, False, readings)


class Host:
    """A model on a feed. `reports` are a board's, so whatever shows those shows these.

    A model of raw recordings or clips finds its own exposures or windows; any other takes each
    line for an exposure. With a `learner`, the model is that one's, and changes as it runs.
    """

    def __init__(self, feed: Feed, model: Model, learner: Learner | None = None) -> None:
        self._feed, self._model, self._learner = feed, model, learner
        self._steadier = Steadier() if model.frontend and model.frontend.continuous else None
        self._order: Ints = np.arange(len(feed.sensors))
        if frontend := model.frontend:
            places = Recording(
                self._order[None].astype(np.float64), np.array([""]), feed.sensors, feed.source
            )
            self._order = in_order(places, frontend.sensors)[0].astype(np.int64)
        self.sensors = tuple(feed.titles[place] for place in self._order)

    @property
    def model(self) -> Model:
        return self._learner.model if self._learner else self._model

    def status(self, suspect: bool = False) -> Status:
        learner = self._learner
        flags = {"frozen": not learner and self.model.classifier.learns, "suspect": suspect}
        flags["unsaved"] = bool(learner and learner.unsaved)
        return Status.of(flags, learner.gas if learner else None)

    def reports(self) -> Iterator[Report]:
        yield self.status()
        yield from self._sensed(self.model.frontend) if self.model.frontend else self._lines()

    def _lines(self) -> Iterator[Report]:
        columns = plain_columns(self._feed.sensors)
        if not any(self._feed.sensors) or not any(each.name for each in self.model.inputs.columns):
            columns = plain_columns([""] * len(columns))
        for scan in bare_readings(self._feed):
            yield scan
            if not any(scan.faulty):
                row = Dataset.from_arrays([scan.readings], None, columns, self._feed.source)
                yield from self._judge(row, scan.time_s)

    def _sensed(self, frontend: FrontEnd) -> Iterator[Report]:
        live, warm_up = Live(frontend, self._feed.source), _WarmUp(frontend)
        held, failures = np.full(len(self._order), np.nan), np.zeros(len(self._order), int)
        for frame, scan, frames in zip(count(), self._feed.scans, self._frames(frontend)):
            readings = scan.readings[self._order]
            failures = (failures + 1) * np.isnan(readings)
            held = np.where(np.isnan(readings), held, readings)
            # A sensor that has never answered reads as clean air, and is flagged.
            failed = (failures > _MOST_HELD) | np.isnan(held)
            known = np.where(np.isnan(held), frontend.decode(frontend.row("air")), held)
            block = np.tile(known, (frames, 1))
            block = block if live.frames else warm_up.feed(block)
            events = []
            for exposure in _each_row(live.feed(block)) if len(block) else ():
                events += list(self._judge(exposure, scan.time_s, failed=bool(failed.any())))
            yield Readings(
                frame=frame,
                time_s=scan.time_s,
                codes=tuple(frontend.encode(known).tolist()),
                faulty=tuple((failed | np.any(live.faults, axis=0)).tolist()),
                found=self._steadier.found(self.model.classes) if self._steadier else live.found,
                warming=live.warming,
                missing=False,
                readings=tuple(readings.tolist()),
            )
            yield from events

    def _frames(self, frontend: FrontEnd) -> Iterator[int]:
        """How many of the model's frames each scan stands for, as the rows of a file do."""
        feed, rate_hz = self._feed, frontend.rate_hz
        pace = feed.rate_hz / rate_hz if feed.rate_hz and rate_hz else 1
        if not feed.clocked and not 1 / _REPLAYED <= pace <= _REPLAYED:
            log.info("each line is taken for one scan at the model's %g Hz", rate_hz)
            rate_hz = None
        step = rows_per_frame(feed.rate_hz, rate_hz, feed.source)
        return (ceil((row + 1) / step) - ceil(row / step) for row in count())

    def _judge(self, row: Dataset, time_s: float, failed: bool = False) -> Iterator[Report]:
        learner, before, taught, verdicts = self._learner, self.status(), None, None
        steadier = self._steadier
        if learner and (learner.gas or not steadier or steadier.changed):
            if failed and not learner.anyway:
                log.warning("held back, since a sensor gives no readings; --anyway learns it")
            else:
                taught, verdicts = learner.take(row)
        verdicts = verdicts or self.model.classify(row)
        steadied = None
        if steadier:
            (shown,) = steadier.feed(verdicts)
            steadied = UNKNOWN if shown == NO_CLASS else verdicts.classes[shown]
        status = self.status(suspect=failed or (row.faults is not None and bool(row.faults[0])))
        yield Event.of(verdicts, time_s, steadied, taught, status)
        if status.armed != before.armed:
            yield status


def _each_row(data: Dataset) -> Iterator[Dataset]:
    return (data.take(slice(row, row + 1)) for row in range(len(data)))


class _WarmUp:
    """A board's heaters start with it, but a host may join sensors that have long been warm.

    So the warm-up ends as soon as the readings are steady, and at the latest when a board's would.
    """

    def __init__(self, frontend: FrontEnd) -> None:
        self._frontend, self._frames = frontend, 0
        steps = 1 if frontend.continuous else _STEADY_STEPS
        self._recent: deque[Floats] = deque(maxlen=max(steps * frontend.step_frames, _STEADY_STEPS))
        spans = frontend.row("highest") - frontend.row("lowest")
        self._limits = spans / 20 if frontend.continuous else frontend.row("thresholds") / 2

    def feed(self, frames: Floats) -> Floats:
        """No frames; or, once, a board's whole warm-up in this air and then the steady frames."""
        frontend, recent = self._frontend, self._recent
        recent.extend(frames)
        self._frames += len(frames)
        if len(recent) != recent.maxlen:
            return frames[:0]
        readings = np.array(recent)
        codes = frontend.encode(readings)
        early, late = (np.median(half, axis=0) for half in np.array_split(codes, 2))
        noise = np.median(np.abs(np.diff(codes, 2, axis=0)), axis=0)
        moving = np.abs(late - early) > np.maximum(self._limits, noise)
        if moving.any() and self._frames < frontend.warmup_frames:
            return frames[:0]
        lead = frontend.warmup_steps * frontend.step_frames
        return np.vstack([np.tile(np.median(readings, axis=0), (lead, 1)), readings])
