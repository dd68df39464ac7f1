"""What the benchmark scripts share."""

import os
import time
from collections.abc import Callable

import numpy as np


def heading(*names: str) -> None:
    """Start a Markdown table."""
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")


def seconds(job: Callable[[], object], runs: int = 5) -> float:
    """The median time, after a run that warms the caches."""
    times = []
    for _ in range(runs + 1):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return float(np.median(times[1:]))


def timed(job: Callable[[], object]) -> tuple[float, float]:
    """Seconds of one run: by the clock, and of the processor, with the programs that it starts."""
    began, used = time.perf_counter(), sum(os.times()[:4])
    job()
    return time.perf_counter() - began, sum(os.times()[:4]) - used
