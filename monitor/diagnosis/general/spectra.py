"""A span's envelope spectra, in many bands, each as a multiple of its own noise floor.

When the speed varies the samples are first taken at even steps of shaft angle, so that frequencies are those
at the mean speed.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from monitor.diagnosis.general.limits import top_hz
from monitor.diagnosis.general.modes import Modes
from monitor.dsp.envelope import baseband

Band = tuple[float, float]
ViewName = Literal["raw", "whitened", "bands", "imfs"]
VIEWS: tuple[ViewName, ...] = ("raw", "whitened", "bands", "imfs")

PADDING = 2  # points a spectrum has for each step of its resolution
_FLOOR_BINS = 36  # a median over fewer is too noisy to be a floor
_FLOOR_ORDERS = 1.5  # and one over a narrower stretch rises with the hump of a slipping ball
_NARROWEST_ORDERS = 14
_TONE_ORDERS = 30
_TYPICAL_SHAFT_HZ = 30.0
_TONE_CEILING = 3.0  # times the mean power of its neighbours
# Bands as (how many would fill the spectrum, where each starts in its own widths). Low ones are cut finer.
_LAYOUT = ((2, (0, 0.5, 1)), (4, (0, 1, 2, 3)), (8, (0, 1, 2, 3)), (16, (1, 2)))


@dataclass(frozen=True, eq=False)
class View:
    """One way of looking at the span. Arrays have a row for each band."""

    bands_hz: tuple[Band, ...]
    power: NDArray[np.float32]  # over the floor, so that noise averages 1
    floor: NDArray[np.float32]  # as squared depth of modulation: power * floor is a line's depth, squared
    kurtosis: NDArray[np.float32]  # of the band's envelope: 2 for Gaussian noise


@dataclass(frozen=True, eq=False)
class Spectra:
    duration_s: float
    top_hz: float
    views: dict[ViewName, View]
    tones: NDArray[np.float32]  # the signal's own low frequencies over their floor, on the same grid

    @property
    def step_hz(self) -> float:
        return 1 / (PADDING * self.duration_s)


def raw_band(rate: float) -> Band:
    """Above the shaft's own harmonics, where blows ring."""
    return min(1000.0, top_hz(rate) / 4), top_hz(rate)


def envelope_spectra(
    samples: NDArray[np.float32], rate: float, shaft_hz: float | None, reach_hz: float, modes: Modes
) -> Spectra:
    """Spectra from 0 to `reach_hz`, of a span at a steady speed."""
    size = 2 * fft.prev_fast_len(len(samples) // 2, real=True)
    duration_s, top = size / rate, top_hz(rate)
    shaft_hz = shaft_hz or _TYPICAL_SHAFT_HZ
    centred = samples[:size] - samples[:size].mean(dtype=np.float64).astype(np.float32)
    scale = float(np.abs(centred).max()) or 1.0
    spectrum = fft.rfft(tapered(centred / np.float32(scale)))
    points = int(min(reach_hz, top) * PADDING * duration_s)
    block = PADDING * round(max(_FLOOR_BINS, _FLOOR_ORDERS * shaft_hz * duration_s))
    narrowest = min(_NARROWEST_ORDERS * shaft_hz, top / 2)

    def view(source: NDArray, bands: list[Band], *, squared: bool) -> View:
        rows = [_band_spectrum(source, size, rate, band, points, squared) for band in bands]
        power, kurtosis = (np.array(column, np.float32) for column in zip(*rows, strict=True))
        floor = _floor(power, block)
        return View(tuple(bands), power / floor, floor, kurtosis)

    power = np.square(np.abs(spectrum)) + np.float32(1e-20)
    # Phase alone: tones count for no more than noise, so neither they nor their beats can pass for blows.
    whitened = spectrum / np.sqrt(power)
    level = _floor(power[None], PADDING * _FLOOR_BINS)[0]
    flattened = spectrum / np.sqrt(np.maximum(level, power / _TONE_CEILING))
    fixed = [
        (top * start / parts, top * (start + 1) / parts)
        for parts, starts in _LAYOUT
        for start in starts
        if top / parts >= narrowest
    ]
    views: dict[ViewName, View] = {
        "raw": view(spectrum, [raw_band(rate)], squared=False),
        "whitened": view(whitened, [(0.0, top)], squared=True),
        "bands": view(whitened, fixed, squared=False),
        "imfs": view(flattened, [_widened(band, narrowest, top) for band in modes.bands_hz], squared=False),
    }
    return Spectra(duration_s, top, views, _tones(spectrum, min(top, _TONE_ORDERS * shaft_hz) * duration_s))


def tapered(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """The jump from the last sample to the first is a blow like any other, and in a quiet band the only one."""
    ramp = hann(2 * max(len(samples) // 100, 1))
    half = len(ramp) // 2
    samples[:half] *= ramp[:half]
    samples[-half:] *= ramp[half:]
    return samples


def hann(size: int) -> NDArray[np.float32]:
    return 0.5 - 0.5 * np.cos(np.arange(size, dtype=np.float32) * np.float32(2 * np.pi / size))


def _widened(band: Band, narrowest: float, top: float) -> Band:
    width = min(max(band[1] - band[0], narrowest), top)
    low = min(max((band[0] + band[1] - width) / 2, 0.0), top - width)
    return low, low + width


def _band_spectrum(
    spectrum: NDArray, size: int, rate: float, band: Band, points: int, squared: bool
) -> tuple[NDArray[np.float32], float]:
    """Squared depth of modulation at each frequency, and the envelope's kurtosis.

    Squaring the envelope favours rare, sharp blows; leaving it as it is keeps a stray knock from drowning the rest.
    """
    bins = int((band[1] - band[0]) * size / rate) + 1
    length = fft.next_fast_len(bins + min(bins, points // PADDING + 1), real=True)
    amplitude = np.abs(baseband(spectrum, size, rate, band, points=length))
    amplitude /= amplitude.mean() + np.float32(1e-30)
    energy = np.square(amplitude)
    mean_energy = float(energy.mean()) + 1e-30
    swing = (energy / np.float32(mean_energy) - 1) / 2 if squared else amplitude - 1
    lines = fft.rfft(swing * hann(length), PADDING * length)[:points]
    power = np.zeros(points, np.float32)
    power[: len(lines)] = np.square(np.abs(lines) * np.float32(4 / length))
    return power, float(np.dot(energy, energy)) / length / mean_energy**2


def _floor(power: NDArray[np.float32], block: int) -> NDArray[np.float32]:
    """The mean power of the noise under each row's lines, from medians of blocks."""
    size = power.shape[1]
    block = min(block, size)
    blocks = power[:, : size // block * block].reshape(len(power), -1, block)
    medians = np.sort(blocks, axis=-1)[..., block // 2] / np.log(2)
    centres = (np.arange(medians.shape[1]) + 0.5) * block
    floor = np.array([np.interp(np.arange(size), centres, row) for row in medians], np.float32)
    return np.maximum(floor, np.float32(1e-18))


def _tones(spectrum: NDArray, bins: float) -> NDArray[np.float32]:
    low = fft.irfft(spectrum[: int(bins)], 2 * fft.next_fast_len(int(bins), real=True))
    power = np.square(np.abs(fft.rfft(low * hann(len(low)), PADDING * len(low))[None, : PADDING * int(bins)]))
    return (power / _floor(power, PADDING * _FLOOR_BINS // 2))[0]
