"""Gravity as a check on samples that were only assumed to be in g."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from monitor.sampling.units import UNITS, Unit

_MOST_STEADY_G = 3.0  # gravity, with room for a poor sensor's offset
_MOST_MEAN_OVER_RMS = 0.25  # what a strong vibration may leave in the mean of a short piece
_TOLERANCE = 0.12  # of a cheap sensor's gain and offset together


class NotInG(NamedTuple):
    steady: float  # the length of the axes' mean
    likely: Unit | None  # the unit in which that is 1 g

    @property
    def reason(self) -> str:
        """Whole sentences. The caller adds how to state the unit."""
        guess = f" They are probably in {self.likely.name}." if self.likely else ""
        return (
            f"No unit is stated, and the samples cannot be in g: their steady part is {self.steady:.3g}, "
            f"and gravity is 1 g.{guess} Absolute limits are not applied."
        )


def disprove_g(samples: NDArray[np.floating]) -> NotInG | None:
    """`samples` is (axes, n). A sensor that does not feel gravity can disprove nothing."""
    steady = math.hypot(*samples.mean(axis=1, dtype=np.float64).tolist())
    if not steady > _MOST_STEADY_G or steady < _MOST_MEAN_OVER_RMS * samples.std(axis=1, dtype=np.float64).max():
        return None
    fitting = (unit for unit in (UNITS["m/s2"], UNITS["mg"]) if abs(steady * unit.size - 1) < _TOLERANCE)
    return NotInG(steady, next(fitting, None))
