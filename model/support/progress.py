"""How long work reports on itself. Silent, except within `showing`."""

import logging
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from time import monotonic
from typing import Any, TextIO, TypeVar

from .display import printable

T = TypeVar("T")

log = logging.getLogger("enose")
_QUIET_SECONDS = 2.0  # shorter work is not shown
_TICK_SECONDS = 0.25
_SECONDS_BETWEEN_LINES = 10.0  # in a log; a terminal has one line, redrawn at every tick


@dataclass(eq=False)
class Job:
    """Work under way. `done` of `total` items were finished at the time `stepped`.

    Work that has no items to count may be expected to take so many `seconds`.
    """

    what: str
    total: int
    started: float
    seconds: float = 0.0
    done: int = 0
    stepped: float = 0.0

    def age(self) -> float:
        return monotonic() - self.started

    def text(self, now: float) -> str:
        if (age := now - self.started) < self.seconds:
            return f"{self.what}: about {_duration(max(self.seconds - age, 1))} left"
        if not self.done or not self.total:
            late = ", longer than expected" if self.seconds else ""
            return f"{self.what}: {_duration(age)} so far{late}"
        text = f"{self.what}: {100 * self.done // self.total}%"
        each = (self.stepped - self.started) / self.done
        # An item that runs late moves the end with it.
        left = each * (self.total - self.done) - min(now - self.stepped, each)
        return f"{text}, about {_duration(max(left, 1))} left"


_jobs: list[Job] = []


@contextmanager
def working(what: str, total: int = 0, *, seconds: float = 0.0) -> Iterator[Job]:
    """Mark a block as long work. With neither `total` nor `seconds`, only its age can be shown."""
    _jobs.append(job := Job(what, total, monotonic(), seconds))
    try:
        yield job
    finally:
        _jobs.remove(job)


def watching() -> AbstractContextManager[Job]:
    """Mark a block that waits on sensors and shows them itself, so that no progress is shown."""
    return working("")


def track(items: Iterable[T], what: str, total: int) -> Iterator[T]:
    """Pass `items` through as long work."""
    with working(what, total) as job:
        for item in items:
            yield item
            job.done, job.stepped = job.done + 1, monotonic()


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


class Display(logging.StreamHandler[TextIO]):
    """Writes the log's messages, and below them the work that is under way."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__(stream)
        self._drawn, self._written = 0, -_SECONDS_BETWEEN_LINES
        self._silence = Job("working", 0, monotonic())

    def emit(self, record: logging.LogRecord) -> None:
        self.make_way()
        super().emit(record)

    def make_way(self) -> None:
        """Clear the terminal's line for some output."""
        self.acquire()
        try:
            self._draw("")
            self._silence.started = monotonic()
        finally:
            self.release()

    def tick(self, now: float) -> None:
        """Show the outermost job and the innermost that has lasted; on a terminal, any silence."""
        self.acquire()
        try:
            jobs, terminal = _jobs.copy(), self.stream.isatty()
            old = [job for job in jobs if now - job.started > _QUIET_SECONDS]
            if terminal and not old and now - self._silence.started > _QUIET_SECONDS:
                old = [self._silence]
            if not all(job.what for job in jobs):
                old = []
            text = printable("; ".join(job.text(now) for job in old[:1] + old[1:][-1:]))
            if terminal:
                self._draw(text[1 - shutil.get_terminal_size().columns :])
            elif text and now - self._written >= _SECONDS_BETWEEN_LINES:
                print(text, file=self.stream, flush=True)
                self._written = now
        finally:
            self.release()

    def _draw(self, text: str) -> None:
        if text or self._drawn:
            print(text.ljust(self._drawn), end="\r", file=self.stream, flush=True)
        self._drawn = len(text)


class _Sharing:
    """A stream that shares its terminal with a display."""

    def __init__(self, stream: TextIO, display: Display) -> None:
        self._stream, self._display = stream, display

    def write(self, text: str) -> int:
        self._display.make_way()
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def showing() -> Iterator[None]:
    """Show messages and progress on standard error."""
    display, over = Display(sys.stderr), threading.Event()
    out: Any = _Sharing(sys.stdout, display) if sys.stdout.isatty() else sys.stdout
    errors: Any = _Sharing(sys.stderr, display)

    def tick() -> None:
        while not over.wait(_TICK_SECONDS):
            display.tick(monotonic())

    log.setLevel(logging.INFO)
    log.addHandler(display)
    (ticker := threading.Thread(target=tick, daemon=True)).start()
    try:
        with redirect_stdout(out), redirect_stderr(errors):
            yield
    finally:
        over.set()
        ticker.join()
        display.make_way()
        log.removeHandler(display)
