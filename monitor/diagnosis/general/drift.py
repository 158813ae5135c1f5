"""A change of speed within the span that nobody reported, found with the fractional Fourier transform.

A steady drift turns each envelope line into a chirp. The order that focuses the strongest one gives its slope.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from monitor.diagnosis.general.spectra import hann, raw_band, tapered
from monitor.dsp.envelope import envelope
from monitor.dsp.frft import focusing_order, frft

MAX_DRIFT = 0.1  # from the span's start to its end, as a share of the speed
_SEARCH_ORDERS = (1.7, 12.0)
_SMEAR_BINS = 7
_MIN_HUMP = 6.0  # mean power over that many bins, as a multiple of the median
_SHARP_SHARE = 0.4  # of the band's power in its tallest bin: a tone has 0.67
_MIN_GAIN = 1.8  # in power, over the line as it stands
_MAX_TRIALS = 31


def drift(samples: NDArray[np.float32], rate: float, shaft_hz: float) -> float:
    """How much faster the shaft turns at the end of the span than at its start, as a share; 0 if nothing shows it."""
    size = fft.prev_fast_len(len(samples), real=True)
    amplitude, _ = envelope(tapered(samples[:size] - samples[:size].mean()), rate, raw_band(rate))
    spectrum = fft.rfft((amplitude / (amplitude.mean() + 1e-30) - 1) * hann(len(amplitude)))
    low, high = (int(order * shaft_hz * size / rate) for order in _SEARCH_ORDERS)
    power = np.square(np.abs(spectrum[low:high]))
    if len(power) < 4 * _SMEAR_BINS:
        return 0.0
    humps = np.convolve(power, np.full(_SMEAR_BINS, 1 / _SMEAR_BINS), "same")
    if humps.max() <= _MIN_HUMP * np.median(power):
        return 0.0
    cycles = low + int(np.argmax(humps))  # that the line makes in the span
    half = max(round(MAX_DRIFT * cycles / 2), _SMEAR_BINS)
    band = spectrum[cycles - half : cycles + half]
    if np.abs(band).max() > np.sqrt(_SHARP_SHARE) * np.linalg.norm(band):
        return 0.0
    # The band alone, moved to 0 Hz; padded in time so that no focus falls between bins.
    points = 4 * half
    chirp = np.pad(fft.ifft(band, points) * np.exp(-2j * np.pi * half * np.arange(points) / points), points // 2)

    def focus(share: float) -> float:
        return float(np.abs(frft(chirp, focusing_order(share * cycles * len(chirp) / points**2))).max() ** 2)

    shares = np.linspace(-MAX_DRIFT, MAX_DRIFT, min(2 * int(MAX_DRIFT * cycles / 3) + 3, _MAX_TRIALS))
    best = max(max(shares, key=focus) + (shares[1] - shares[0]) * np.linspace(-0.5, 0.5, 7), key=focus)
    return float(best) if abs(best) < MAX_DRIFT and focus(best) >= _MIN_GAIN * focus(0.0) else 0.0
