"""Keeps a warning from being repeated by work that reads the same data again."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from .progress import log


@contextmanager
def each_warning_once() -> Iterator[list[str]]:
    """Gives a list that grows by each warning."""
    said: list[str] = []

    def is_new(record: logging.LogRecord) -> bool:
        if record.getMessage() in said:
            return False
        if record.levelno >= logging.WARNING:
            said.append(record.getMessage())
        return True

    log.addFilter(is_new)
    try:
        yield said
    finally:
        log.removeFilter(is_new)
