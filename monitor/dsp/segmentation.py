"""Cuts a frequency curve into pieces that are nearly straight, and fits a line to each."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from monitor.dsp.frft import focusing_order

_STEPS = 24  # at which curvature is taken; finer steps would measure a tachometer's jitter


@dataclass(frozen=True)
class Piece:
    """Samples `start` up to `stop` of a signal at `rate`, and the least-squares line through their frequency."""

    start: int
    stop: int
    rate: float
    centre_hz: float
    hz_per_s: float

    @property
    def offsets_s(self) -> tuple[float, float]:
        """The times of its first and last sample."""
        return self.start / self.rate, (self.stop - 1) / self.rate

    @property
    def order(self) -> float:
        """The order of the fractional Fourier transform that focuses these samples."""
        return focusing_order(self.hz_per_s * (self.stop - self.start) / self.rate**2)

    def line_hz(self, offsets_s: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.centre_hz + self.hz_per_s * (offsets_s - sum(self.offsets_s) / 2)


def segment(
    curve_hz: NDArray[np.float64], rate: float, *, threshold: float = 3.0, drift_cycles: float = 0.02, most: int = 16
) -> tuple[Piece, ...]:
    """At most `most` pieces that cover a curve given as one frequency a sample.

    A piece ends where the summed change of curvature passes `threshold`. That rule never cuts an even bend, so a
    piece is also halved while its line's phase strays from the curve's by more than `drift_cycles` (RMS).
    """
    n = len(curve_hz)
    shortest = max(n // most, 2)
    cuts = [0]
    for cut in _curvature_cuts(curve_hz, threshold):
        if cuts[-1] + shortest <= cut <= n - shortest:
            cuts.append(cut)
    waiting = list(pairwise([*cuts, n]))[::-1]
    pieces = []
    while waiting:
        start, stop = waiting.pop()
        piece, drift = _fit(curve_hz, start, stop, rate)
        if drift > drift_cycles and stop - start >= 2 * shortest:
            waiting += [((start + stop) // 2, stop), (start, (start + stop) // 2)]
        else:
            pieces.append(piece)
    return tuple(pieces)


def _curvature_cuts(curve_hz: NDArray[np.float64], threshold: float) -> list[int]:
    """Curvature is |y''| / (1 + y'²)^(3/2), with time and frequency both scaled to at most 1."""
    positions = np.linspace(0, len(curve_hz) - 1, _STEPS + 1)
    height = np.interp(positions, np.arange(len(curve_hz)), curve_hz) / (np.abs(curve_hz).max() or 1.0)
    slope = np.gradient(height, 1 / _STEPS, edge_order=2)
    curvature = np.abs(np.gradient(slope, 1 / _STEPS, edge_order=2)) / (1 + slope**2) ** 1.5
    cuts, total = [], 0.0
    for position, change in zip(positions[1:], np.abs(np.diff(curvature)), strict=True):
        total += change
        if total >= threshold:
            cuts.append(round(position))
            total = 0.0
    return cuts


def _fit(curve_hz: NDArray[np.float64], start: int, stop: int, rate: float) -> tuple[Piece, float]:
    """The piece, and the RMS phase in cycles by which its line misses the curve."""
    hz = curve_hz[start:stop]
    offsets_s = (np.arange(len(hz)) - (len(hz) - 1) / 2) / rate
    centre_hz, hz_per_s = float(hz.mean()), float(offsets_s @ hz / (offsets_s @ offsets_s))
    drift = np.cumsum(hz - centre_hz - hz_per_s * offsets_s) / rate
    return Piece(start, stop, rate, centre_hz, hz_per_s), float(drift.std())
