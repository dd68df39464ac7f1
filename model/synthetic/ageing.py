"""The synthetic array over four years. Nothing here was measured, and the constants are made up.

Three slow changes act on the chip of `array.py`, and one sudden one:

- The oxide's grains coarsen, so a sensor loses gain, quickly at first, as in Kiselev et al.
- The catalysts are poisoned, so a sensor's selectivity moves toward that of the bare oxide.
- Water competes with the gases for the surface. Humidity swings with the season and the day.
- One heater fails, and its sensor gives only noise from then on.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..dataset import Dataset, concatenate
from ..support.arrays import Floats
from .array import CLASSES, SENSORS, TinOxideArray

MONTHS = tuple(range(0, 50, 5))  # at which a batch begins; the step lets the seasons vary
BATCH_DAYS = 14
FAILURE_MONTH = 28
_EXPOSURES_A_CLASS = 24
_SEASONAL_SWING, _DAILY_SWING, _WEATHER = 0.45, 0.15, 0.1  # of the logarithm of the humidity
_DEAD_NOISE = 0.01


@dataclass(frozen=True)
class AgeingArray:
    """A chip, and for each of its sensors how time treats it."""

    chip: TinOxideArray
    losses: Floats  # the share of its gain that it loses in the end
    settling_years: Floats  # the time constant of that loss
    catalyst_years: Floats  # the time constant of its catalyst's poisoning
    water_exponents: Floats  # its response goes as humidity to minus this power
    failing: int

    @classmethod
    def make(cls, rng: np.random.Generator) -> Self:
        chip, count = TinOxideArray.make(rng), len(SENSORS)
        losses, settling = rng.uniform(0.1, 0.7, count), rng.uniform(1, 3, count)
        catalyst, water = rng.lognormal(np.log(4), 0.5, count), rng.uniform(0.1, 0.5, count)
        return cls(chip, losses, settling, catalyst, water, int(rng.integers(count)))

    def batch(self, rng: np.random.Generator, month: int) -> Dataset:
        """A fortnight of exposures in order of time, from `month` months after the chip was new."""
        years = month / 12
        # The first sensor of each row of the array has that row's implant and no catalyst.
        bare = self.chip.sensitivity[:: len(SENSORS) // 4].repeat(4, axis=0)
        active = np.exp(-years / self.catalyst_years)[:, None]
        chip = replace(self.chip, sensitivity=bare + active * (self.chip.sensitivity - bare))
        data = chip.expose(rng, _EXPOSURES_A_CLASS)

        days = np.sort(rng.uniform(0, BATCH_DAYS, _EXPOSURES_A_CLASS * len(CLASSES)))
        log_humidity = (
            _SEASONAL_SWING * np.sin(2 * np.pi * (years + days / 365))
            + _DAILY_SWING * np.sin(2 * np.pi * days)
            + rng.normal(0, _WEATHER, BATCH_DAYS)[days.astype(int)]
        )
        gains = 1 - self.losses * (1 - np.exp(-years / self.settling_years))
        values = data.values * gains * np.exp(-np.outer(log_humidity, self.water_exponents))
        if month >= FAILURE_MONTH:
            values[:, self.failing] = rng.normal(0, _DEAD_NOISE, len(values))
        return replace(data, values=values, sources=(f"synthetic-ageing/month-{month}",))


def synthetic_ageing(seed: int = 0) -> Dataset:
    """Ten synthetic batches of 144 exposures from the chip of `synthetic_array(seed)`."""
    rng = np.random.default_rng(seed)
    array = AgeingArray.make(rng)
    return concatenate([array.batch(rng, month) for month in MONTHS])
