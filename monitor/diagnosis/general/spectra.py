"""A span's envelope spectra, in many bands, each as a multiple of its own noise floor.

When the speed varies the samples are first taken at even steps of shaft angle, so that frequencies are those
at the mean speed.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from monitor.diagnosis.general.limits import top_hz
from monitor.diagnosis.general.modes import Modes
from monitor.dsp.jit import jit

Band = tuple[float, float]
ViewName = Literal["raw", "whitened", "bands", "imfs"]
VIEWS: tuple[ViewName, ...] = ("raw", "whitened", "bands", "imfs")

PADDING = 2  # points a spectrum has for each step of its resolution
_FLOOR_BINS = 36  # a median over fewer is too noisy to be a floor
_FLOOR_ORDERS = 1.5  # and one over a narrower stretch rises with the hump of a slipping ball
_NARROWEST_ORDERS = 14
_TONE_ORDERS = 30
TYPICAL_SHAFT_HZ = 25.0  # stands in for an unknown speed
_HUMP_ORDERS = 1 / 12
_HUMP_CEILING = 4.0  # times the floor
_EDGE_SHARE = 0.02  # of the span: whitening heaps up there whatever the tones leak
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
    humps: NDArray[np.float32]  # the coarse shape of the spectrum, in nepers. No window hides the span's ends from it


@dataclass(frozen=True, eq=False)
class Spectra:
    duration_s: float
    top_hz: float
    views: dict[ViewName, View]
    tones: NDArray[np.float32]  # the signal's own low frequencies as log(1 + power over the floor), on the same grid
    hump_step_hz: float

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
    shaft_hz = shaft_hz or TYPICAL_SHAFT_HZ
    centred = samples[:size] - samples[:size].mean(dtype=np.float64).astype(np.float32)
    scale = float(np.abs(centred).max()) or 1.0
    spectrum = fft.rfft(tapered(centred / np.float32(scale)))
    points = int(min(reach_hz, top) * PADDING * duration_s)
    block = PADDING * round(max(_FLOOR_BINS, _FLOOR_ORDERS * shaft_hz * duration_s))
    narrowest = min(_NARROWEST_ORDERS * shaft_hz, top / 2)
    hump_block = max(round(_HUMP_ORDERS * shaft_hz * PADDING * duration_s), PADDING)

    def view(source: NDArray, groups: list[list[Band]], *, squared: bool) -> View:
        rows = [_band_spectra(source, size, rate, bands, points, squared) for bands in groups]
        power, plain, kurtosis = map(np.concatenate, zip(*rows, strict=True))
        floor = _floor(power, block)
        bands_hz = tuple(band for bands in groups for band in bands)
        return View(bands_hz, power / floor, floor, kurtosis, _humps(plain, floor, hump_block))

    power = np.square(np.abs(spectrum)) + np.float32(1e-20)
    # Phase alone: tones count for no more than noise, so neither they nor their beats can pass for blows.
    whitened = spectrum / np.sqrt(power)
    level = _floor(power[None], PADDING * _FLOOR_BINS)[0]
    flattened = spectrum / np.sqrt(np.maximum(level, power / _TONE_CEILING))
    fixed = [
        [(top * start / parts, top * (start + 1) / parts) for start in starts]
        for parts, starts in _LAYOUT
        if top / parts >= narrowest
    ]
    views: dict[ViewName, View] = {
        "raw": view(spectrum, [[raw_band(rate)]], squared=False),
        "whitened": view(whitened, [[(0.0, top)]], squared=True),
        "bands": view(whitened, fixed, squared=False),
        "imfs": view(flattened, [[_widened(band, narrowest, top)] for band in modes.bands_hz], squared=False),
    }
    tones = _tones(spectrum, min(top, _TONE_ORDERS * shaft_hz) * duration_s)
    return Spectra(duration_s, top, views, tones, hump_block / (PADDING * duration_s))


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


def _band_spectra(
    spectrum: NDArray, size: int, rate: float, bands: list[Band], points: int, squared: bool
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float32]]:
    """For bands of one width: squared depth of modulation with a Hann window and with none; the envelope's kurtosis.

    Squaring the envelope favours rare, sharp blows; leaving it as it is keeps a stray knock from drowning the rest.
    """
    bins, reach = int((bands[0][1] - bands[0][0]) * size / rate) + 1, points // PADDING + 1
    stride = max((bins + reach) // (4 * reach), 1)  # envelope samples that are averaged into one
    length = fft.next_fast_len(math.ceil((bins + min(bins, reach)) / stride), real=True)
    starts = [min(max(math.ceil(low * size / rate), 1), len(spectrum) - bins) for low, _ in bands]
    # One transform for all the rows is several times faster than one for each.
    amplitude = np.abs(fft.ifft([spectrum[start : start + bins] for start in starts], stride * length, norm="forward"))
    edge = max(round(_EDGE_SHARE * amplitude.shape[1]), 1)
    amplitude /= amplitude[:, edge:-edge].mean(axis=1, keepdims=True) + np.float32(1e-30)
    energy = np.square(amplitude)
    mean_energy = energy[:, edge:-edge].mean(axis=1, keepdims=True) + np.float32(1e-15)
    kurtosis = np.square(energy[:, edge:-edge] / mean_energy).mean(axis=1)
    swing = (energy / mean_energy - 1) / 2 if squared else amplitude - 1
    swing[:, :edge] = swing[:, -edge:] = 0
    swing = sum(swing[:, first::stride] for first in range(stride)) * np.float32(2 / (stride * length))
    lines = np.zeros((len(bands), points + 2 * PADDING), np.complex64)
    found = fft.rfft(swing, PADDING * length)[:, : points + PADDING]
    lines[:, PADDING : PADDING + found.shape[1]] = found
    lines[:, :PADDING] = lines[:, 2 * PADDING : PADDING : -1].conj()
    plain = lines[:, PADDING:-PADDING]
    windowed = plain - np.float32(0.5) * (lines[:, : -2 * PADDING] + lines[:, 2 * PADDING :])  # Hann, as a convolution
    return np.square(np.abs(windowed)), np.square(np.abs(plain)), kurtosis


def _humps(plain: NDArray[np.float32], floor: NDArray[np.float32], block: int) -> NDArray[np.float32]:
    """The log of the mean power in blocks, with sharp lines cut down."""
    cut = np.minimum(plain, _HUMP_CEILING * floor)[:, : plain.shape[1] // block * block]
    return np.log(cut.reshape(len(cut), -1, block) @ np.full(block, 1 / block, np.float32) + np.float32(1e-18))


def _floor(power: NDArray[np.float32], block: int) -> NDArray[np.float32]:
    """The mean power of the noise under each row's lines, from medians of blocks."""
    size = power.shape[1]
    block = min(block, size)
    blocks = power[:, : size // block * block].reshape(len(power), -1, block)
    medians = np.sort(blocks, axis=-1)[..., block // 2] / np.log(2)
    return _joined(np.maximum(medians, 1e-18).astype(np.float32), block, size)


@jit(fastmath=True)
def _joined(levels: NDArray[np.float32], block: int, size: int) -> NDArray[np.float32]:
    """Straight lines between the levels, each of which stands at the middle of its block."""
    joined = np.empty((len(levels), size), np.float32)
    for row in range(len(levels)):
        joined[row, : block // 2] = levels[row, 0]
        for index in range(levels.shape[1] - 1):
            slope = (levels[row, index + 1] - levels[row, index]) / block
            for step in range(block):
                joined[row, block // 2 + index * block + step] = levels[row, index] + slope * step
        joined[row, block // 2 + (levels.shape[1] - 1) * block :] = levels[row, -1]
    return joined


def _tones(spectrum: NDArray, bins: float) -> NDArray[np.float32]:
    low = fft.irfft(spectrum[: int(bins)], 2 * fft.next_fast_len(int(bins), real=True))
    power = np.square(np.abs(fft.rfft(low * hann(len(low)), PADDING * len(low))[None, : PADDING * int(bins)]))
    return np.log1p(power / _floor(power, PADDING * _FLOOR_BINS // 2))[0]
