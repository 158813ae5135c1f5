"""Finds how many impacts a shaft turn brings, knowing nothing of the bearing.

A mask laid on an expected order would make that order out of any noise. So the order is first sought as a comb of
harmonics that stands out of the unmasked order spectrum of some band's envelope.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from monitor.dsp.envelope import baseband
from monitor.dsp.order_tracking import by_angle
from monitor.records import Speed

HARMONICS = (1, 2, 3)
LOWEST_ORDER, HIGHEST_ORDER = 1.6, 20.0
FEWEST_TURNS = 8  # below this, a fault's line cannot be told from the nearest shaft harmonic
NAMEPLATE_ERROR = 0.04

_PER_TURN = 128
_TOP_HZ = 24_000.0
_BANDS = 5  # each a third of the whole, overlapping by half
_PADDING = 4  # spectrum points a resolution bin
_FLOOR_ORDERS = 4  # width over which the floor is a median
_LINE_DB = 9.0  # over the floor; noise gets there in one bin of 250
_CLEAR_DB = 12.0  # two harmonics of noise together stay under 11
_DOMINANT_DB = 6.0
_LEAST_DEPTH = 0.1
_STEADY = 0.02
_HUM_HARMONICS = 12
_HUM_RATIO = 3.0  # of a hum's bin to the median of those around it
_SLOWEST_SOURCE = 0.3  # order of a part that rattles once in three turns
_KNOWN_SPEED = 0.002  # share by which even a measured speed can be wrong


@dataclass(frozen=True, eq=False)
class Impacts:
    """The likeliest train of impacts, which may yet be noise, and the envelope in which it shows best."""

    order: float
    prominences_db: tuple[float, ...]  # of each harmonic over the floor
    depth: float  # to which the harmonics together modulate the envelope
    turns: float
    band_hz: tuple[float, float]
    envelope: NDArray[np.float32]  # as a share of its mean, less 1
    envelope_rate: float

    @property
    def stands_out(self) -> bool:
        """Whether this is more than noise or a sound bearing gives."""
        # A longer look lifts every steady line over the floor, the faint ones of sound bearings too.
        needed_db = _CLEAR_DB + np.clip(10 * np.log10(self.turns / 16), 0, 3)
        fundamental_db, *others_db = self.prominences_db
        comb = min(fundamental_db, max(others_db)) >= needed_db and self.depth >= _LEAST_DEPTH
        # A worn defect grinds rather than strikes, and leaves little but the fundamental.
        return bool(comb or (fundamental_db >= needed_db + _DOMINANT_DB and self.depth >= 1.5 * _LEAST_DEPTH))


def search(samples: NDArray, rate: float, speed: Speed, *, line_hz: float | None = None) -> Impacts | None:
    """The strongest comb that comes from neither the shaft nor the mains; None if there is too little to search."""
    n = fft.prev_fast_len(len(samples), real=True)
    turns = speed.mean_hz(n / rate) * n / rate
    if turns < FEWEST_TURNS or n < 8 * LOWEST_ORDER * len(HARMONICS) * turns:
        return None
    bands, envelopes = _envelopes(samples[:n], rate)
    envelope_rate = rate * envelopes.shape[1] / n
    hums_hz = (2 * line_hz,) if line_hz else (100, 120)
    steady = speed.variation(n / rate) < _STEADY
    if not steady:  # by angle the hum would be smeared over many orders, so it goes while it is still a line
        envelopes = _without(envelopes, envelope_rate, hums_hz)
    by_turn = by_angle(envelopes, envelope_rate, speed, _PER_TURN)
    step, peaks_db = _peaks(by_turn)
    peaks_db[:, round(envelopes.shape[1] / 2 / turns / step) :] = 0  # past the bands' width there is no floor
    all_peaks_db = peaks_db.copy()
    _erase(peaks_db, 1 / step)
    for hum_hz in hums_hz if steady else ():
        _erase(peaks_db, hum_hz * n / rate / turns / step)
    speed_error = NAMEPLATE_ERROR if speed.source == "nameplate" else 2 * _KNOWN_SPEED
    # A loose part, or a shaft that is off its nameplate speed, has harmonics that pass for a comb of their own.
    for _ in range(3):
        if not (best := _best_comb(peaks_db, step)):
            return None
        band, position = best
        source = _source(all_peaks_db[band], position, step, speed_error)
        if source * step >= LOWEST_ORDER:
            source *= _dominant_harmonic(peaks_db[band], source)
            order, heights = source * step, tuple(_heights(peaks_db[band], source * np.array(HARMONICS)).tolist())
            depth = _depth(by_turn[band], order)
            return Impacts(order, heights, depth, turns, bands[band], envelopes[band], envelope_rate)
        _erase(peaks_db, source)
    return None


def _envelopes(samples: NDArray, rate: float) -> tuple[list[tuple[float, float]], NDArray[np.float32]]:
    spectrum = fft.rfft((samples - samples.mean()).astype(np.float32))
    # Whitening stops tones from beating with each other, and a loud resonance from hiding a quiet one.
    magnitude = np.abs(spectrum)
    spectrum /= magnitude + np.float32(1e-30)
    half_width_hz = min(0.48 * rate, _TOP_HZ) / (_BANDS + 1)
    bands = [(i * half_width_hz, (i + 2) * half_width_hz) for i in range(_BANDS)]
    points = fft.next_fast_len(int(4 * half_width_hz * len(samples) / rate))
    power = np.abs([baseband(spectrum, len(samples), rate, band, points=points) for band in bands]) ** 2
    envelopes = np.sqrt(np.vstack([power, power.sum(axis=0)]))
    envelopes /= envelopes.mean(axis=1, keepdims=True) + np.float32(1e-30)
    return [*bands, (0.0, bands[-1][1])], envelopes - 1


def _without(envelopes: NDArray[np.float32], rate: float, hums_hz: tuple[float, ...]) -> NDArray[np.float32]:
    """The envelopes less those multiples of each hum that stand out. A notch elsewhere would only cost a fault."""
    n = envelopes.shape[1]
    spectra = fft.rfft(envelopes)
    centres = np.concatenate([np.arange(hz, rate / 2, hz)[:_HUM_HARMONICS] for hz in hums_hz]) * n / rate
    around = np.clip(np.floor(centres).astype(int)[:, None] + np.arange(-7, 9), 0, spectra.shape[1] - 1)
    sizes = np.abs(spectra[:, around])
    humming = (sizes[..., 7:9].max(axis=-1) > _HUM_RATIO * np.median(sizes, axis=-1)).any(axis=0)
    spectra[:, around[humming, 6:10]] = 0
    return fft.irfft(spectra, n)


def _peaks(by_turn: NDArray[np.float32]) -> tuple[float, NDArray[np.float32]]:
    """The order step, and each row's spectrum in dB over its local median at its local maxima, with 0 elsewhere."""
    n = by_turn.shape[1]
    points = fft.next_fast_len(_PADDING * n, real=True)
    power = np.abs(fft.rfft(by_turn * np.hanning(n).astype(np.float32), points)) ** 2
    width = _FLOOR_ORDERS * points // _PER_TURN
    blocks = power[:, : power.shape[1] // width * width].reshape(len(power), -1, width)
    medians = np.median(blocks[..., ::_PADDING], axis=-1)
    middle = power[:, 1:-1]
    rows, columns = np.nonzero((middle > power[:, :-2]) & (middle >= power[:, 2:]))
    columns += 1
    across = np.clip(columns / width - 0.5, 0, medians.shape[1] - 1)
    floor = np.interp(rows * medians.shape[1] + across, np.arange(medians.size), medians.ravel())
    peaks_db = np.zeros_like(power)
    peaks_db[rows, columns] = 10 * np.log10(np.maximum(power[rows, columns] / (floor + 1e-30), 1))
    return _PER_TURN / points, peaks_db


def _erase(peaks_db: NDArray[np.float32], position: float) -> None:
    """Removes the peaks at every multiple of a position."""
    positions = np.arange(peaks_db.shape[1])
    distance = np.abs(positions - np.rint(positions / position) * position)
    peaks_db[:, distance <= 0.6 * _PADDING + _KNOWN_SPEED * positions] = 0


def _heights(peaks_db: NDArray[np.float32], positions: NDArray, rows: NDArray | None = None) -> NDArray[np.float32]:
    """The highest peak within three quarters of a resolution bin of each position."""
    reach = 3 * _PADDING // 4
    near = np.rint(positions).astype(int)[..., None] + np.arange(-reach, reach + 1)
    near = np.minimum(near, peaks_db.shape[-1] - 1)
    return (peaks_db[near] if rows is None else peaks_db[rows[:, None, None], near]).max(axis=-1)


def _best_comb(peaks_db: NDArray[np.float32], step: float) -> tuple[int, float] | None:
    """The row and the position of the peak whose harmonics stand highest together."""
    first = int(LOWEST_ORDER / step)
    rows, positions = np.nonzero(peaks_db[:, first : int(HIGHEST_ORDER / step)] > _LINE_DB / 2)
    if not len(rows):
        return None
    positions += first
    harmonics_db = _heights(peaks_db, np.outer(positions, HARMONICS), rows).sum(axis=1)
    # A defect that turns through the load zone has sidebands an order to either side. Only the true line has both.
    sidebands_db = _heights(peaks_db, positions[:, None] + np.array([-1, 1]) / step, rows).min(axis=1)
    best = (harmonics_db + sidebands_db / 2).argmax()
    return int(rows[best]), float(positions[best])


def _source(peaks_db: NDArray[np.float32], position: float, step: float, speed_error: float) -> float:
    """The lowest position of which this comb is only every m-th harmonic; else its own."""
    own_db = _heights(peaks_db, position * np.array(HARMONICS[:2])).mean()
    for m in range(int(position * step / _SLOWEST_SOURCE), 1, -1):
        source = position / m
        others = np.arange(1, 2 * m)
        heights = _heights(peaks_db, source * others[others != m])
        period_turns = 1 / (source * step)
        of_shaft = abs(period_turns - round(period_turns)) < speed_error * period_turns
        # Uneven elements draw weaker lines between a real fault's own, so other sources must be nearly as strong.
        share = 0.0 if of_shaft else 0.6 if m == 2 else 0.9
        if np.median(heights) >= max(_LINE_DB, share * own_db) or (of_shaft and heights[:3].min() >= _LINE_DB):
            return source
    return position


def _dominant_harmonic(peaks_db: NDArray[np.float32], position: float) -> int:
    """Uneven elements draw a comb at a fraction of the impact rate. The true line towers over its other teeth."""
    heights = _heights(peaks_db, position * np.array(HARMONICS))
    return HARMONICS[heights.argmax()] if heights.max() - np.sort(heights)[:-1].mean() >= _DOMINANT_DB else 1


def _depth(by_turn: NDArray[np.float32], order: float) -> float:
    taper = np.hanning(len(by_turn))
    tone = np.exp(2j * np.pi * order / _PER_TURN * np.arange(len(by_turn)))
    return float(2 * np.linalg.norm([(by_turn * taper) @ tone**harmonic for harmonic in HARMONICS]) / taper.sum())
