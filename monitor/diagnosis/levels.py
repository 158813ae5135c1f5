"""The standard overall measures of a span. Each is the highest among the axes, as ISO 20816 asks of velocity."""

import numpy as np
from numpy.typing import NDArray

from monitor.dsp.velocity import PowerSpectrum, iso_band_hz
from monitor.records import Span, Speed

# A nameplate or estimated speed is seldom exact, so 1x and 2x are summed over this much to each side.
_SPEED_TOLERANCE = 0.04
_FLOOR_FROM_HZ = 1000.0
_FLOOR_BANDS = 4
_FLOOR_SLICES = 16  # narrow enough to follow resonances, wide enough to ignore tones
_TINY = 1e-30


def measure_levels(span: Span) -> dict[str, float]:
    """A level that the span is too short for is left out, and so is velocity when the samples are not in g."""
    samples = span.samples
    centred = samples - samples.mean(axis=1, keepdims=True, dtype=np.float64).astype(np.float32)
    squares = np.square(centred, dtype=np.float64)
    mean_square, peak = squares.mean(axis=1), np.sqrt(squares.max(axis=1))
    spectrum = PowerSpectrum.of(centred, span.rate)
    levels = {
        "rms_g": np.sqrt(mean_square),
        "peak_g": peak,
        "crest_factor": peak / np.sqrt(mean_square + _TINY),
        "kurtosis": np.square(squares).mean(axis=1) / (mean_square**2 + _TINY),
        **_floor(spectrum, span.rate),
        **(_velocities(spectrum, span.speed, span.duration_s) if span.calibrated else {}),
    }
    return {name: float(by_axis.max()) for name, by_axis in levels.items()}


def _velocities(spectrum: PowerSpectrum, speed: Speed | None, duration_s: float) -> dict[str, NDArray[np.float64]]:
    rpm = 60 * speed.mean_hz(duration_s) if speed else None
    levels = {"velocity_mm_s": spectrum.velocity_mm_s(*iso_band_hz(rpm))}
    if speed and rpm and rpm / 60 * duration_s >= 6:  # with fewer turns 1x and 2x run into each other
        shaft_hz = speed.at(np.linspace(0, duration_s, 17))
        low_hz, high_hz = shaft_hz.min() * (1 - _SPEED_TOLERANCE), shaft_hz.max() * (1 + _SPEED_TOLERANCE)
        if high_hz < 2 * low_hz:
            for order in (1, 2):
                levels[f"velocity_{order}x_mm_s"] = spectrum.velocity_mm_s(order * low_hz, order * high_hz)
    return levels


def _floor(spectrum: PowerSpectrum, rate: float) -> dict[str, NDArray[np.float64]]:
    """The RMS of the high frequencies without their tones: in all, and in equal bands from the lowest up.

    Early damage often rings one resonance, long before the whole floor moves.
    """
    high = spectrum.power[:, spectrum.bins(min(_FLOOR_FROM_HZ, rate / 4), 0.47 * rate)]
    width = high.shape[1] // _FLOOR_SLICES
    if width < 4:
        return {}
    slices = high[:, : width * _FLOOR_SLICES].reshape(len(high), _FLOOR_SLICES, width)
    # The power of a noise bin is exponentially distributed: its median is ln 2 of its mean.
    noise = np.partition(slices, width // 2)[..., width // 2] / np.log(2)
    tallest = spectrum.power[:, spectrum.bins(2.0, rate / 2)].max(axis=1)
    bands_g = np.sqrt(noise.reshape(len(noise), _FLOOR_BANDS, -1).sum(axis=2) * width)
    return {
        "floor_g": np.sqrt(noise.sum(axis=1) * width),
        **{f"floor{number}_g": band_g for number, band_g in enumerate(bands_g.T, 1)},
        "tallest_line_db": 10 * np.log10((tallest + _TINY) / (noise.mean(axis=1) + _TINY)),
    }
