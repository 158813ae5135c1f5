"""Kernels that find and erase evenly spaced lines. Frequencies are in points of the spectrum.

They work on strengths, log(1 + power over the floor), so that several fair harmonics outweigh one tall line.
"""

import numpy as np
from numpy.typing import NDArray

from monitor.dsp.jit import jit

NOISE = 0.596  # the mean strength of noise
WEIGHTS = np.array([1.0, 0.9, 0.7, 0.5, 0.4], np.float32) / np.float32(3.5)  # of harmonics 1 to 5
_MAX_DIVISOR = 16
_ECHO_HARMONICS = 4.5


@jit()
def strength_at(row: NDArray, point: float) -> float:
    index = int(abs(point) + 0.5)
    return row[index] if 3 < index < len(row) else NOISE


@jit()
def mean_strength(row: NDArray, spacing: float, first: int, last: int, offset: float) -> float:
    """Over harmonics `first` to `last`, each moved by `offset`."""
    total = 0.0
    for harmonic in range(first, last + 1):
        total += strength_at(row, harmonic * spacing + offset)
    return total / (last - first + 1)


@jit(fastmath=True)
def best_comb(rows: NDArray, low: float, high: float, expected: float, doubt: float) -> tuple[int, float, float]:
    """The row, spacing and score of the strongest comb; one that is `doubt` away from `expected` loses 0.1."""
    best_row, best_spacing, best_score, best_merit = 0, expected, 0.0, -np.inf
    for step in range(int((high - low) * len(WEIGHTS)) + 1):
        spacing = low + step / len(WEIGHTS)
        penalty = 0.1 * ((spacing - expected) / doubt) ** 2
        for row in range(len(rows)):
            score = 0.0
            for harmonic in range(len(WEIGHTS)):
                index = int((harmonic + 1) * spacing + 0.5)
                score += WEIGHTS[harmonic] * (rows[row, index] if index < rows.shape[1] else NOISE)
            if score - penalty > best_merit:
                best_row, best_spacing, best_score, best_merit = row, spacing, score, score - penalty
    return best_row, best_spacing, best_score


@jit()
def denser_comb(row: NDArray, spacing: float) -> tuple[float, int]:
    """The strength of the best finer comb that has this one among its lines, between them; and how much finer.

    Whatever repeats slowly has a harmonic near every fault order.
    """
    best, best_divisor = 0.0, 2
    for divisor in range(2, _MAX_DIVISOR + 1):
        if spacing / divisor < 6:
            break
        total, count = 0.0, 0
        for line in range(1, max(3 * divisor, 10)):
            if line % divisor:
                total += strength_at(row, line * spacing / divisor)
                count += 1
        if total / count > best:
            best, best_divisor = total / count, divisor
    return best, best_divisor


@jit()
def parent(row: NDArray, spacing: float, slowest: float) -> float:
    """The strength of the best whole fraction of this comb, with its double: a shaft that it would be a harmonic of."""
    best = 0.0
    for divisor in range(3, min(int(spacing / slowest), _MAX_DIVISOR) + 1):
        best = max(best, min(strength_at(row, spacing / divisor), 1 + mean_strength(row, spacing / divisor, 1, 2, 0.0)))
    return best


@jit(fastmath=True)
def echo(humps: NDArray, ends: NDArray, spacing: float, share: float) -> tuple[float, float, float]:
    """How surely a blow is followed by another one period later, and two periods later; and the depth of both.

    Blows that keep time for only a few strokes draw no lines, but they ripple the spectrum at their own spacing. The
    first two figures are that ripple in standard deviations of noise, in the best row and within `share` of `spacing`.
    Each row is read no further than its entry in `ends`.
    """
    half = max(int(spacing / 2 + 0.5), 1)
    reach = _ECHO_HARMONICS * spacing
    trials = np.linspace(1 - share, 1 + share, 2 * int(share / 0.025) + 3)
    waves = np.cos(2 * np.pi * np.outer(1 / (trials * spacing), np.arange(int(reach)) + 0.5))
    best = (0.0, 0.0, 0.0)
    for row in range(len(humps)):
        last = min(int(reach), min(ends[row], humps.shape[1]) - half)
        if last < 3 * half:
            continue
        sums = np.cumsum(humps[row, : last + half].astype(np.float64))
        ripple = humps[row, half:last] - (sums[2 * half :] - sums[: last - half]) / (2 * half)
        ripple *= np.sqrt(1 - np.arange(half, last) / reach)
        noise = np.sqrt(np.square(ripple).sum() / 2) + 1e-6
        for wave in waves:
            one = two = 0.0
            for point in range(half, last):
                one += ripple[point - half] * wave[point]
                two += ripple[point - half] * (2 * wave[point] ** 2 - 1)
            if (one + two) / noise > best[0] + best[1]:
                best = (one / noise, two / noise, 2 * (one + two) / len(ripple))
    return best


@jit()
def peak_centre(row: NDArray, point: int) -> float:
    """Where between its neighbours the peak at this point lies, by a parabola; 0 if there is none."""
    before, top, after = row[point - 1], row[point], row[point + 1]
    return point + (after - before) / (2 * (2 * top - before - after)) if before < top >= after else 0.0


@jit()
def erase_comb(rows: NDArray, spacing: float, tolerance: float) -> None:
    """Levels each peak that stands on a harmonic, give or take `tolerance` as a share, down both its slopes.

    Going by peaks rather than by a fixed width spares a fault line that is only just beside the harmonic.
    """
    size = rows.shape[1]
    for row in rows:
        for harmonic in range(1, int((size - 1) / spacing) + 1):
            centre = harmonic * spacing
            reach = min(1.5 + tolerance * centre, spacing / 8)
            for peak in range(max(int(centre - reach), 1), min(int(centre + reach) + 2, size - 1)):
                # The taller the peak, the better its centre is known.
                doubt = min(0.4 + 2.5 * np.exp(-row[peak] / 2) + tolerance * centre, reach)
                if row[peak] < 2 * NOISE or abs(peak_centre(row, peak) - centre) > doubt:
                    continue
                first = last = peak
                while first > 0 and NOISE < row[first - 1] <= row[first]:
                    first -= 1
                while last < size - 1 and NOISE < row[last + 1] <= row[last]:
                    last += 1
                row[first : last + 1] = NOISE
