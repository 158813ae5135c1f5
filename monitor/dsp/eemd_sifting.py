"""Sifting, compiled."""

from collections.abc import Iterable

import numpy as np

from monitor.dsp.jit import jit

GHOSTS = 4
FLAT = 2.0**-22


def summed_imfs(signals: Iterable[np.ndarray], length: int, sifts: int, imfs: int) -> np.ndarray:
    """Each IMF summed over `signals`, shape (imfs, length). IMFs that a signal lacks count as zero."""
    totals = np.zeros((imfs, length))
    work = np.zeros((7, length + 2 * GHOSTS))
    for signal in signals:
        _add_imfs(signal, sifts, totals, work)
    return totals


@jit(fastmath=True)
def _add_imfs(signal: np.ndarray, sifts: int, totals: np.ndarray, work: np.ndarray) -> None:
    n = len(signal)
    rest, mode, at, value, bend, upper = work[0], work[1], work[2], work[3], work[4], work[5]
    for i in range(n):
        rest[i] = mode[i] = signal[i]
    for imf in range(len(totals)):
        for sift in range(sifts):
            end, direction, since = GHOSTS, 0, 0
            for i in range(n - 1):
                step = mode[i + 1] - mode[i]
                if abs(step) > FLAT * abs(rest[i]):
                    heading = 1 if step > 0 else -1
                    middle = (since + i) // 2
                    at[end], value[end] = middle, mode[middle]
                    end += heading == -direction
                    direction, since = heading, i + 1
            if end - GHOSTS < 3:
                if sift == 0:
                    return
                break
            reach = min(3, end - GHOSTS - 1)
            for ghost in range(1, GHOSTS + 1):
                for outer, inward, edge in ((GHOSTS, 1, 0), (end - 1, -1, n - 1)):
                    inside = (mode[edge] - value[outer + inward]) * (value[outer] - value[outer + inward]) > 0
                    covers = inward * (2 * at[outer] - at[outer + reach * inward] - edge) <= 0
                    to = outer - ghost * inward
                    if inside and covers:
                        at[to], value[to] = 2 * at[outer] - at[outer + ghost * inward], value[outer + ghost * inward]
                    elif ghost == 1:
                        at[to], value[to] = edge, mode[edge]
                    else:
                        source = outer + (ghost - 2) * inward
                        at[to], value[to] = 2 * edge - at[source], value[source]
            count = end + GHOSTS
            bend[0] = bend[1] = upper[0] = upper[1] = bend[count - 1] = bend[count - 2] = 0
            for k in range(2, count - 2):
                before, after = at[k] - at[k - 2], at[k + 2] - at[k]
                turn = (value[k + 2] - value[k]) / after - (value[k] - value[k - 2]) / before
                pivot = 1 / (2 * (before + after) - before * upper[k - 2])
                upper[k], bend[k] = after * pivot, (3 * turn - before * bend[k - 2]) * pivot
            for k in range(count - 3, 1, -1):
                bend[k] -= upper[k] * bend[k + 2]
            for k in range(count - 2):
                gap = at[k + 2] - at[k]
                slope = (value[k + 2] - value[k]) / gap - gap * (2 * bend[k] + bend[k + 2]) / 3
                cubic = (bend[k + 2] - bend[k]) / (3 * gap)
                start, level, square = at[k], value[k], bend[k]
                stop = n if at[k + 2] >= n - 1 else max(0, int(at[k + 2]))
                for j in range(np.uint64(n if start >= n - 1 else max(0, int(start))), np.uint64(stop)):
                    t = j - start
                    mode[j] -= 0.5 * (level + t * (slope + t * (square + t * cubic)))
        for i in range(n):
            totals[imf, i] += mode[i]
            rest[i] -= mode[i]
            mode[i] = rest[i]
