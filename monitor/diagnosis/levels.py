"""The standard overall measures of a span. Each is the highest among the axes, as ISO 20816 asks of velocity."""

import math

import numpy as np
from numpy.typing import NDArray

from monitor.dsp.jit import jit
from monitor.dsp.loops import sum_of
from monitor.dsp.velocity import PowerSpectrum, iso_band_hz
from monitor.records import Span, Speed

# A nameplate or estimated speed is seldom exact, so 1x and 2x are summed over this much to each side.
_SPEED_TOLERANCE = 0.04
_FLOOR_FROM_HZ = 1000.0
_FLOOR_BANDS = 4
_FLOOR_SLICES = 16  # narrow enough to follow resonances, wide enough to ignore tones
_HUM_HZ = np.outer([50.0, 60.0], np.arange(1, 10))
_MAINS_WANDER = 0.002
_WIDEST_HUM_HZ = 10.0  # a span too short to resolve this cannot tell hum from the machine
_MOMENTS = np.linspace(0, 1, 17)  # of a span, at which its speed is looked at
_TINY = 1e-30


def measure_levels(span: Span) -> tuple[dict[str, float], PowerSpectrum]:
    """A level that the span is too short for is left out, and so is velocity when the samples are not in g."""
    centred, (mean_square, mean_fourth) = _moments(np.ascontiguousarray(span.samples))
    peak = np.maximum(centred.max(axis=1), -centred.min(axis=1)).astype(np.float64)
    spectrum = PowerSpectrum.of(centred, span.rate)
    hum_share = _hum_share(spectrum.power, spectrum.bin_hz, 2 * spectrum.resolution_hz)
    levels = {
        "rms_g": np.sqrt(mean_square),
        "rms_without_hum_g": np.sqrt(mean_square * (1 - hum_share)),
        "peak_g": peak,
        "crest_factor": peak / np.sqrt(mean_square + _TINY),
        "kurtosis": mean_fourth / (mean_square**2 + _TINY),
        **_floor(spectrum, span.rate),
        **(_velocities(spectrum, span.speed, span.duration_s) if span.calibrated else {}),
    }
    return {name: max(by_axis.tolist()) for name, by_axis in levels.items()}, spectrum


@jit(fastmath=True)
def _moments(samples: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """The samples without their offset; and for each axis the mean square and the mean fourth power."""
    centred, moments = np.zeros(samples.shape, np.float32), np.zeros((2, len(samples)))
    for axis in range(len(samples)):
        values, out = samples[axis], centred[axis]
        total = squares = fourths = 0.0
        for index in range(len(values)):
            total += values[index]
        for index in range(len(values)):
            out[index] = values[index] - np.float32(total / len(values))
            square = np.float64(out[index]) ** 2
            squares += square
            fourths += square**2
        moments[0, axis], moments[1, axis] = squares / len(values), fourths / len(values)
    return centred, moments


@jit(fastmath=True)
def _hum_share(power: NDArray[np.float64], bin_hz: float, lobe_hz: float) -> NDArray[np.float64]:
    """Of the power, the share at the harmonics of 50 or 60 Hz: all that a cut cable picks up."""
    shares = np.zeros(len(power))
    if lobe_hz + _MAINS_WANDER * _HUM_HZ[-1, -1] >= _WIDEST_HUM_HZ:
        return shares
    for axis in range(len(power)):
        whole = sum_of(power[axis]) + _TINY
        for harmonics_hz in _HUM_HZ:
            hum = 0.0
            for hz in harmonics_hz:
                spread_hz = lobe_hz + _MAINS_WANDER * hz
                hum += sum_of(power[axis, math.ceil((hz - spread_hz) / bin_hz) : math.ceil((hz + spread_hz) / bin_hz)])
            shares[axis] = max(shares[axis], min(hum / whole, 1.0))
    return shares


def _velocities(spectrum: PowerSpectrum, speed: Speed | None, duration_s: float) -> dict[str, NDArray[np.float64]]:
    rpm = 60 * speed.mean_hz(duration_s) if speed else None
    levels = {"velocity_mm_s": spectrum.velocity_mm_s(*iso_band_hz(rpm))}
    if speed and rpm and rpm / 60 * duration_s >= 6:  # with fewer turns 1x and 2x run into each other
        shaft_hz = speed.at(duration_s * _MOMENTS).tolist()
        low_hz, high_hz = min(shaft_hz) * (1 - _SPEED_TOLERANCE), max(shaft_hz) * (1 + _SPEED_TOLERANCE)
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
