"""The standard overall measures of a span. Each is the highest among the axes, as ISO 20816 asks of velocity."""

import numpy as np
from numpy.typing import NDArray

from monitor.dsp.velocity import PowerSpectrum, iso_band_hz
from monitor.records import Speed

# A nameplate or estimated speed is seldom exact, so 1x and 2x are summed over this much to each side.
_SPEED_TOLERANCE = 0.04
_FLOOR_FROM_HZ = 1000.0
_FLOOR_BANDS = 8
_TINY = 1e-30


def measure_levels(samples: NDArray[np.float32], rate: float, speed: Speed | None) -> dict[str, float]:
    """`samples` are finite, in g and shaped (axes, n). A level that the span is too short for is left out."""
    centred = samples - samples.mean(axis=1, keepdims=True, dtype=np.float64).astype(np.float32)
    squares = np.square(centred, dtype=np.float64)
    mean_square, peak = squares.mean(axis=1), np.sqrt(squares.max(axis=1))
    spectrum = PowerSpectrum.of(centred, rate)
    duration_s = samples.shape[1] / rate
    rpm = 60 * speed.mean_hz(duration_s) if speed else None
    levels = {
        "rms_g": np.sqrt(mean_square),
        "peak_g": peak,
        "crest_factor": peak / np.sqrt(mean_square + _TINY),
        "kurtosis": np.square(squares).mean(axis=1) / (mean_square**2 + _TINY),
        "velocity_mm_s": spectrum.velocity_mm_s(*iso_band_hz(rpm)),
        **_floor(spectrum, rate),
    }
    if speed and rpm and rpm / 60 * duration_s >= 6:  # with fewer turns 1x and 2x run into each other
        shaft_hz = speed.at(np.linspace(0, duration_s, 17))
        low_hz, high_hz = shaft_hz.min() * (1 - _SPEED_TOLERANCE), shaft_hz.max() * (1 + _SPEED_TOLERANCE)
        if high_hz < 2 * low_hz:
            for order in (1, 2):
                levels[f"velocity_{order}x_mm_s"] = spectrum.velocity_mm_s(order * low_hz, order * high_hz)
    return {name: float(by_axis.max()) for name, by_axis in levels.items()}


def _floor(spectrum: PowerSpectrum, rate: float) -> dict[str, NDArray[np.float64]]:
    """The RMS of the high frequencies without their tones, and how far the tallest line anywhere stands over them."""
    high = spectrum.power[:, spectrum.bins(min(_FLOOR_FROM_HZ, rate / 4), 0.45 * rate)]
    width = high.shape[1] // _FLOOR_BANDS
    if width < 4:
        return {}
    bands = high[:, : width * _FLOOR_BANDS].reshape(len(high), _FLOOR_BANDS, width)
    # The power of a noise bin is exponentially distributed: its median is ln 2 of its mean.
    noise = np.partition(bands, width // 2)[..., width // 2] / np.log(2)
    tallest = spectrum.power[:, spectrum.bins(2.0, rate / 2)].max(axis=1)
    return {
        "floor_g": np.sqrt(noise.sum(axis=1) * width),
        "tallest_line_db": 10 * np.log10((tallest + _TINY) / (noise.mean(axis=1) + _TINY)),
    }
