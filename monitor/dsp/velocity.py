"""Vibration velocity from acceleration, by integration in the frequency domain."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from monitor.dsp import fft

MM_S2_PER_G = 9806.65
_MAIN_LOBE_BINS = 2  # a Hann window spreads a tone this far to each side


@lru_cache(maxsize=4)
def _hann(n: int) -> NDArray[np.float32]:
    """Scaled to unit energy."""
    window = np.sin(np.pi * (np.arange(n) + 0.5) / n) ** 2
    return (window / np.linalg.norm(window)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class PowerSpectrum:
    """One-sided, in g² a bin along the last axis, so that the bins sum to the mean square."""

    power: NDArray[np.float64]
    bin_hz: float
    resolution_hz: float  # one over the duration

    @classmethod
    def of(cls, samples: NDArray[np.float32], rate: float) -> "PowerSpectrum":
        """`samples` are in g, with their offset removed."""
        n = samples.shape[-1]
        padded = fft.next_fast_len(n, real=True)
        power = np.square(np.abs(fft.rfft(samples * _hann(n), padded)), dtype=np.float64)
        power *= 2 / padded
        return cls(power, rate / padded, rate / n)

    def bins(self, low_hz: float, high_hz: float) -> slice:
        """Those of a band, less the first few, which hold what is left of an offset or a drift."""
        first = int(np.ceil(max(low_hz, _MAIN_LOBE_BINS * self.resolution_hz) / self.bin_hz))
        return slice(first, max(first, min(int(high_hz / self.bin_hz) + 1, self.power.shape[-1])))

    def velocity_mm_s(self, low_hz: float, high_hz: float) -> NDArray[np.float64]:
        """RMS velocity of the tones in a band, its edges included: v = a / (2 pi f), bin by bin."""
        spread_hz = _MAIN_LOBE_BINS * self.resolution_hz
        band = self.bins(max(low_hz - spread_hz, 0.8 * low_hz), high_hz + spread_hz)
        radians_s = 2 * np.pi * self.bin_hz * np.arange(band.start, band.stop)
        return MM_S2_PER_G * np.sqrt((self.power[..., band] / radians_s**2).sum(axis=-1))


def iso_band_hz(rpm: float | None) -> tuple[float, float]:
    """The band of ISO 20816-3, which reaches lower on slow shafts."""
    return (2.0 if rpm and rpm < 600 else 10.0, 1000.0)
