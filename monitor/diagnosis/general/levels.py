"""The levels that are trended, in g. They come from one fixed band, so that today's compare with last month's."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from monitor.diagnosis.general.features import depth
from monitor.diagnosis.general.findings import Comb
from monitor.diagnosis.general.modes import Modes
from monitor.diagnosis.general.spectra import raw_band, tapered
from monitor.diagnosis.general.survey import Survey
from monitor.records import Fault

_MEAN_OVER_RMS = math.sqrt(math.pi) / 2  # of the envelope of noise


def span_levels(samples: NDArray[np.float32], rate: float, modes: Modes) -> dict[str, float]:
    """The RMS of the envelope and of each IMF."""
    size = fft.prev_fast_len(len(samples), real=True)
    low, high = (round(edge * size / rate) for edge in raw_band(rate))
    band = fft.rfft(tapered(samples[:size] - samples[:size].mean()), norm="forward")[low:high]
    envelope_g = 2 * float(np.linalg.norm(band.astype(np.complex128)))
    return {"envelope_g": envelope_g} | {f"imf{number}_g": rms for number, rms in enumerate(modes.rms, 1)}


def fault_levels(found: Survey, bearings: list[dict[Fault, list[Comb]]], envelope_g: float) -> dict[str, float]:
    """The amplitude of each part's first three envelope lines together, for the bearing in which it is highest."""
    mean_g = envelope_g * _MEAN_OVER_RMS
    return {
        f"{part}_g": mean_g
        * max(depth(found, comb) for combs in bearings for comb in combs[part] if comb.view == "raw")
        for part in bearings[0]
    }
