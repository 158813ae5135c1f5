"""A change of speed within the span that nobody reported, found with the fractional Fourier transform.

A steady drift turns each envelope line into a chirp. The order that focuses the strongest one gives its slope.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from monitor.diagnosis.general.spectra import hann, raw_band
from monitor.dsp.envelope import baseband, envelope
from monitor.dsp.frft import focusing_order, frft

MAX_DRIFT = 0.08  # from the span's start to its end, as a share of the speed
_SEARCH_ORDERS = (1.7, 12.0)
_MIN_GAIN = 2.0  # in power, over the line as it stands
_MIN_PEAK = 25.0  # over the median of the band
_MAX_TRIALS = 41


def drift(samples: NDArray[np.float32], rate: float, shaft_hz: float) -> float:
    """How much faster the shaft turns at the end of the span than at its start, as a share; 0 if nothing shows it."""
    size = fft.prev_fast_len(len(samples), real=True)
    duration_s = size / rate
    amplitude, envelope_rate = envelope(samples[:size], rate, raw_band(rate))
    spectrum = fft.rfft(amplitude - amplitude.mean())
    low, high = (int(order * shaft_hz * duration_s) for order in _SEARCH_ORDERS)
    power = np.square(np.abs(spectrum[low:high]))
    if len(power) < 16:
        return 0.0
    line_hz = (low + np.argmax(np.convolve(power, np.hanning(7), "same"))) / duration_s
    half_hz = max(MAX_DRIFT * line_hz, 8 / duration_s)
    points = fft.next_fast_len(int(4 * half_hz * duration_s))
    band = (line_hz - half_hz, line_hz + half_hz)
    chirp = baseband(spectrum, len(amplitude), envelope_rate, band, points=points) * np.sqrt(hann(points))
    # The band fills the lower half of the points. Move its middle to zero, and pad so that no focus falls between bins.
    chirp = np.pad(chirp * np.exp(-2j * np.pi * half_hz * duration_s * np.arange(points) / points), points // 2)
    cycles = line_hz * duration_s

    def focus(share: float) -> NDArray[np.floating]:
        return np.square(np.abs(frft(chirp, focusing_order(share * cycles * len(chirp) / points**2))))

    steady = focus(0.0)
    if steady.max() * _MIN_GAIN > steady.sum() / 2 * 0.9 or steady.sum() == 0:
        return 0.0  # already as sharp as a tone can be
    shares = np.linspace(-MAX_DRIFT, MAX_DRIFT, min(2 * int(MAX_DRIFT * cycles / 1.5) + 3, _MAX_TRIALS))
    best = max(shares, key=lambda share: focus(share).max())
    best = max(best + (shares[1] - shares[0]) * np.linspace(-0.5, 0.5, 5), key=lambda share: focus(share).max())
    noise = np.median(power) * 4 / len(amplitude) ** 2 * points / 4
    return float(best) if focus(best).max() >= max(_MIN_GAIN * steady.max(), _MIN_PEAK * noise) else 0.0
