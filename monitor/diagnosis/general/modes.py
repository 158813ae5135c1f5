"""The span's one EEMD: how strong each fast mode is, and which frequencies it spans."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from monitor.dsp.eemd import eemd
from monitor.settings.eemd import EemdEngine

WINDOW = 2048
_TRIALS = 8
_IMFS = 5
_BANDS = 3
_EDGE_SHARES = (0.03, 0.97)  # of a mode's power


@dataclass(frozen=True)
class Modes:
    rms: tuple[float, ...]
    bands_hz: tuple[tuple[float, float], ...]  # of the fastest modes


def decompose(samples: NDArray[np.float32], rate: float, engine: EemdEngine = "numba") -> Modes:
    """From one window in the middle of the span. Resonances stay put, so its bands serve the whole span."""
    start = max(0, (len(samples) - WINDOW) // 2)
    imfs = eemd(samples[start : start + WINDOW], trials=_TRIALS, imfs=_IMFS, engine=engine)[:-1]
    size = imfs.shape[1]
    powers = np.cumsum(np.abs(fft.rfft(imfs[:_BANDS] * np.hanning(size))) ** 2, axis=1)
    edges = [np.searchsorted(power, power[-1] * np.array(_EDGE_SHARES)) * rate / size for power in powers]
    return Modes(tuple(map(float, imfs.std(axis=1))), tuple((float(low), float(high)) for low, high in edges))
