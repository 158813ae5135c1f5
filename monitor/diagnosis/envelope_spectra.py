"""One axis's envelope spectra, in many bands, each as a multiple of its own noise floor.

The samples are those of a steady speed, or have been taken at even steps of shaft angle.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from monitor.dsp import fft
from monitor.dsp.jit import jit
from monitor.dsp.loops import copy_into, sum_of

Band = tuple[float, float]

PADDING = 2  # points that a spectrum has for each step of its resolution
# The rows: the high frequencies as they are, the whole band whitened, fixed bands, and the bands of the IMFs.
VIEWS = {"raw": (0, 1), "whitened": (1, 2), "bands": (2, 11), "imfs": (11, 14)}
REMEMBERED_ROWS = 8
# Fixed bands as (how many would fill the spectrum, where it starts in its own widths). Low ones are cut finer.
_LAYOUT = ((4, 0), (4, 1), (4, 2), (4, 3), (8, 0), (8, 1), (8, 2), (8, 3), (2, 0.5))
_FLOOR_BINS = 36  # a median over fewer is too noisy to be a noise floor
_FLOOR_ORDERS = 1.5  # and one over a narrower stretch rises with the hump of a slipping ball
_NARROWEST_ORDERS = 14
_TONE_ORDERS = 30
_HUMP_ORDERS = 1 / 12
_HUMP_CEILING = 4.0  # times the noise floor
_EDGE_SHARE = 0.02  # of the span: whitening heaps up there whatever the tones leak
_TONE_CEILING = 3.0  # times the mean power of its neighbours


@dataclass(frozen=True, eq=False)
class EnvelopeSpectra:
    """Arrays have a row for each band."""

    duration_s: float
    top_hz: float
    bands_hz: tuple[Band, ...]
    power: NDArray[np.float32]  # over the noise floor, so that noise averages 1
    floors: NDArray[np.float32]  # of each block of points, as squared depth of modulation
    block: int
    kurtosis: NDArray[np.float32]  # of the band's envelope: 2 for Gaussian noise
    humps: NDArray[np.float32]  # the coarse shape of the spectrum, in nepers. No window hides the span's ends from it
    hump_points: int
    tones: NDArray[np.float32]  # the signal's own low frequencies as log(1 + power over the floor), on the same grid
    band_power_g2: NDArray[np.float64]
    raw_swing: NDArray[np.complex64]  # the first row before it is squared or windowed, one value a bin
    envelope_g: float  # the RMS of the first row's envelope
    impact_g: float  # and its standard deviation, to which a steady tone adds next to nothing

    @property
    def step_hz(self) -> float:
        return 1 / (PADDING * self.duration_s)


def raw_band(top_hz: float) -> Band:
    """Above the shaft's own harmonics, where impacts ring."""
    return min(1000.0, top_hz / 4), top_hz


def envelope_spectra(
    samples: NDArray[np.float32],
    rate: float,
    top_hz: float,
    shaft_hz: float,
    reach_hz: float,
    imf_bands_hz: tuple[Band, ...] | None,
) -> EnvelopeSpectra:
    """Spectra from 0 to `reach_hz`. Without the IMFs' bands there are only the rows that are remembered."""
    size = 2 * fft.prev_fast_len(len(samples) // 2, real=True)
    duration_s = size / rate
    centred, scale_g = _prepared(samples[:size], _dither(size))
    spectrum = fft.rfft(centred, norm="forward")
    power = np.square(spectrum.real) + np.square(spectrum.imag) + np.float32(1e-30)
    # With phase alone, tones count for no more than noise, so neither they nor their beats can pass for impacts.
    whitened, flattened = _whitened(spectrum, power, _block_floors(power[None], 2 * _FLOOR_BINS)[0], 2 * _FLOOR_BINS)

    narrowest = min(_NARROWEST_ORDERS * shaft_hz, top_hz / 2)
    fixed = [(top_hz * start / parts, top_hz * (start + 1) / parts) for parts, start in _LAYOUT]
    narrow = [*fixed, *imf_bands_hz] if imf_bands_hz else fixed[: REMEMBERED_ROWS - 2]
    bands_hz = (raw_band(top_hz), (0.0, top_hz), *(_widened(band, narrowest, top_hz) for band in narrow))
    widths = [min(int((high - low) * duration_s + 1.001), len(spectrum) - 1) for low, high in bands_hz]
    starts = [
        min(max(math.ceil(low * duration_s), 1), len(spectrum) - width)
        for (low, _), width in zip(bands_hz, widths, strict=True)
    ]
    reach = int(min(reach_hz, top_hz) * duration_s) + 1
    swings = np.zeros((len(bands_hz), reach + 4), np.complex64)
    moments = np.empty((len(bands_hz), 3), np.float32)
    # One transform for all the rows of a width is several times faster than one for each.
    for (source, width), group in groupby(range(len(bands_hz)), lambda row: (min(row, 2), widths[row])):
        rows = list(group)
        bands = [(spectrum, whitened, flattened)[source][starts[row] : starts[row] + width] for row in rows]
        _demodulate(bands, swings[rows[0] : rows[-1] + 1], moments[rows[0] : rows[-1] + 1], squared=source == 1)

    windowed = _hann_power(swings)
    block = min(round(max(_FLOOR_BINS, _FLOOR_ORDERS * shaft_hz * duration_s)), reach)
    floors = _block_floors(windowed[:, ::PADDING], block)
    _divide_by_floors(windowed, floors, PADDING * block)
    hump_bins = max(round(_HUMP_ORDERS * shaft_hz * duration_s), 1)
    band_powers = [sum_of(power[start : start + width]) for start, width in zip(starts, widths, strict=True)]
    mean, mean_square = 2 * scale_g * float(moments[0, 0]), 4 * scale_g**2 * float(moments[0, 1])
    return EnvelopeSpectra(
        duration_s,
        top_hz,
        bands_hz,
        windowed,
        floors,
        PADDING * block,
        moments[:, 2].copy(),
        np.log(_hump_power(swings, floors, block, hump_bins)),
        PADDING * hump_bins,
        _tones(spectrum, int(min(top_hz, _TONE_ORDERS * shaft_hz) * duration_s)),
        2 * scale_g**2 * np.array(band_powers, np.float64),
        swings[0],
        math.sqrt(mean_square),
        math.sqrt(max(mean_square - mean**2, 0.0)),
    )


@lru_cache(maxsize=4)
def _dither(size: int) -> NDArray[np.float32]:
    """Under any sensor's own noise. Whitening would lift the rounding errors of a noiseless signal into peaks."""
    return np.float32(3e-4) * np.random.default_rng(0).standard_normal(size, np.float32)


@jit(fastmath=True)
def _prepared(samples: NDArray[np.float32], dither: NDArray[np.float32]) -> tuple[NDArray[np.float32], float]:
    """At unit RMS, and tapered: the jump from the last sample to the first would be an impact like any other."""
    size, total, squares = len(samples), 0.0, 0.0
    for index in range(size):
        total += samples[index]
    for index in range(size):
        squares += (samples[index] - total / size) ** 2
    scale = max(math.sqrt(squares / size), 1e-30)
    centred = (samples - np.float32(total / size)) * np.float32(1 / scale) + dither
    ramp = max(size // 100, 1)
    for index in range(ramp):
        share = np.float32(math.sin(math.pi / 2 * index / ramp) ** 2)
        centred[index] *= share
        centred[size - 1 - index] *= share
    return centred, scale


@jit(fastmath=True)
def _whitened(spectrum: NDArray, power: NDArray, floors: NDArray, block: int) -> tuple[NDArray, NDArray]:
    """With its phase alone; and over its noise floor, with the tones cut down."""
    level = np.empty(len(power), np.float32)
    _join(floors, block, level)
    phases, flat = np.empty_like(spectrum), np.empty_like(spectrum)
    for point in range(len(power)):
        phases[point] = spectrum[point] * (np.float32(1) / np.sqrt(power[point]))
        flat[point] = spectrum[point] * (
            np.float32(1) / np.sqrt(max(level[point], power[point] * np.float32(1 / _TONE_CEILING)))
        )
    return phases, flat


def _widened(band: Band, narrowest: float, top: float) -> Band:
    width = min(max(band[1] - band[0], narrowest), top)
    low = min(max((band[0] + band[1] - width) / 2, 0.0), top - width)
    return low, low + width


def _demodulate(bands: list[NDArray], swings: NDArray, moments: NDArray, *, squared: bool) -> None:
    """Fills in the spectra of the bands' envelopes, as depth of modulation, and the envelopes' moments.

    Squaring the envelope favours rare, sharp impacts; leaving it as it is keeps a stray knock from drowning the rest.
    """
    bins, reach = len(bands[0]), swings.shape[1]
    stride = max((bins + reach) // (3 * reach), 1)  # envelope samples that are averaged into one
    length = fft.next_fast_len(math.ceil((bins + min(bins, reach)) / stride), real=True)
    analytic = np.zeros((len(bands), stride * length), np.complex64)
    for row, band in zip(analytic, bands, strict=True):
        row[:bins] = band
    analytic = fft.ifft(analytic, norm="forward")
    found = fft.rfft(_envelope_swing(analytic.view(np.float32), stride, squared, moments))[:, :reach]
    swings[:, : found.shape[1]] = found


@jit(fastmath=True)
def _envelope_swing(parts: NDArray[np.float32], stride: int, squared: bool, moments: NDArray) -> NDArray[np.float32]:
    """`parts` holds real and imaginary parts in turn. The moments are the mean, the mean square and the kurtosis."""
    size = parts.shape[1] // 2
    length, edge = size // stride, max(round(_EDGE_SHARE * size), 1)
    swing = np.zeros((len(parts), length), np.float32)
    values = np.empty(size, np.float32)
    for row in range(len(parts)):
        pairs = parts[row]
        for index in range(size):
            values[index] = np.sqrt(pairs[2 * index] ** 2 + pairs[2 * index + 1] ** 2)
        inner = values[edge : size - edge]
        first = second = fourth = np.float32(0)
        for index in range(len(inner)):
            first += inner[index]
        mean = first / np.float32(len(inner)) + np.float32(1e-30)
        for index in range(len(inner)):
            inner[index] *= np.float32(1) / mean
            second += inner[index] ** 2
            fourth += inner[index] ** 4
        second = second / np.float32(len(inner)) + np.float32(1e-15)
        moments[row, 0], moments[row, 1] = mean, second * mean**2
        moments[row, 2] = fourth / np.float32(len(inner)) / second**2
        gain = np.float32(2 / size)
        for index in range(len(inner)):
            depth = np.float32(0.5) * (inner[index] ** 2 / second - 1) if squared else inner[index] - np.float32(1)
            inner[index] = gain * depth
        values[:edge] = values[size - edge :] = 0
        if stride == 1:
            copy_into(swing[row], values)
        else:
            for index in range(length):
                for part in range(stride):
                    swing[row, index] += values[index * stride + part]
    return swing


@jit(fastmath=True)
def _hann_power(bins: NDArray[np.complex64]) -> NDArray[np.float32]:
    """The power that a Hann window and padding to twice the length would give, as two short convolutions."""
    count = bins.shape[1] - 4
    power = np.zeros((len(bins), PADDING * count), np.float32)
    half, near, middle, far = np.float32(0.5), np.float32(0.8488), np.float32(-0.1698), np.float32(-0.02425)
    for row in range(len(bins)):
        x, out = bins[row].view(np.float32), power[row]
        for k in range(count - 2):
            on = between = np.float32(0)
            for part in range(2):
                at = 2 * k + part
                on += (x[at + 4] - half * (x[at + 2] + x[at + 6])) ** 2
                between += (
                    near * (x[at + 4] - x[at + 6]) + middle * (x[at + 2] - x[at + 8]) + far * (x[at] - x[at + 10])
                ) ** 2
            out[2 * k + 4], out[2 * k + 5] = on, between
    return power


def _block_floors(power: NDArray[np.float32], block: int) -> NDArray[np.float32]:
    """The mean power of the noise under each row's peaks. It is exponentially distributed, with ln 2 as its median."""
    block = min(block, power.shape[1])
    blocks = power[:, : power.shape[1] // block * block].reshape(len(power), -1, block)
    return np.maximum(np.sort(blocks, axis=-1)[..., block // 2] / np.float32(math.log(2)), np.float32(1e-18))


@jit(fastmath=True)
def _join(levels: NDArray[np.float32], block: int, joined: NDArray[np.float32]) -> None:
    """Straight lines between the levels, each of which stands at the middle of its block."""
    joined[: block // 2] = levels[0]
    for index in range(len(levels) - 1):
        slope, piece = (levels[index + 1] - levels[index]) / np.float32(block), joined[block // 2 + index * block :]
        for step in range(block):
            piece[step] = levels[index] + slope * np.float32(step)
    joined[block // 2 + (len(levels) - 1) * block :] = levels[-1]


@jit(fastmath=True)
def _divide_by_floors(power: NDArray[np.float32], floors: NDArray[np.float32], block: int) -> None:
    floor = np.empty(power.shape[1], np.float32)
    for row in range(len(power)):
        _join(floors[row], block, floor)
        values = power[row]
        for point in range(len(floor)):
            values[point] /= floor[point]


@jit(fastmath=True)
def _hump_power(bins: NDArray[np.complex64], floors: NDArray, block: int, width: int) -> NDArray[np.float32]:
    """The mean power in narrow blocks, with sharp peaks cut down."""
    count = bins.shape[1] - 4
    humps, cut = np.full((len(bins), count // width), 1e-18, np.float32), np.empty(count, np.float32)
    for row in range(len(bins)):
        _join(floors[row], block, cut)
        x = bins[row].view(np.float32)
        for point in range(count):
            cut[point] = min(x[2 * point] ** 2 + x[2 * point + 1] ** 2, np.float32(_HUMP_CEILING) * cut[point])
        for hump in range(humps.shape[1]):
            for point in range(width):
                humps[row, hump] += cut[hump * width + point]
    return humps


def _tones(spectrum: NDArray[np.complex64], bins: int) -> NDArray[np.float32]:
    power = _hann_power(spectrum[None, : max(bins, 8) + 4])
    block = min(_FLOOR_BINS // 2, power.shape[1] // PADDING)
    _divide_by_floors(power, _block_floors(power[:, ::PADDING], block), PADDING * block)
    return np.log(power[0] + np.float32(1))
