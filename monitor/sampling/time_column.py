"""A time column, read for the sample rate, the start and the gaps."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monitor.errors import BadInput
from monitor.sampling.dates import DAY_S, unix_unit
from monitor.sampling.rates import neat_rate
from monitor.sampling.units import SECONDS_PER_UNIT

# A step without a unit is read in the largest unit that gives a waveform's rate. Between these two it could as well
# be a slow logger in that unit as a fast one in the next.
_SLOWEST_HZ, _SURE_HZ = 10, 100


@dataclass(frozen=True)
class TimeColumn:
    rates: dict[str, float]  # by the unit that the column may be in: none for a counter, two when in doubt
    guessed: bool  # the unit comes from the size of the step alone
    time: float | None
    gaps: tuple[tuple[int, float], ...]  # the sample after each gap, and the sample periods lost in it


def read_time_column(chunks: Iterable[NDArray], first: float, named: bool, unit_name: str) -> TimeColumn:
    """`named` says that its title is a time's, so that it is no counter."""
    stated = unit_name if unit_name in SECONDS_PER_UNIT else None
    samples = elapsed = roughness = 0.0
    jumps: list[tuple[int, int, float]] = []
    for ends, counts, steps in _ticks(chunks, stated):
        period = _period(counts, steps)
        excess = steps - counts * period
        # Rounded and jittery stamps stray often and a gap is rare. A repeated stamp may also be a whole period late.
        limit = max(
            (0.5 if 2 * np.count_nonzero(counts == 1) > len(counts) else 1.5) * abs(period),
            4 * _ranked(excess, 0.9),
        )
        back = steps < 0
        if (backwards := np.flatnonzero(back & ((excess < -limit) | (back.mean() > 0.5)))).size:
            raise BadInput(
                f"its time runs backwards at sample {ends[backwards[0]] + 1}. Sort the rows, or split the file there."
            )
        gap = excess > limit
        jumps += zip(ends[gap].tolist(), counts[gap].tolist(), steps[gap].tolist(), strict=True)
        samples, elapsed = samples + counts[~gap].sum(), elapsed + steps[~gap].sum()
        roughness = max(roughness, _ranked(np.abs(excess[~gap]), 0.99, math.ceil))
    if elapsed <= 0:
        return TimeColumn({}, False, None, ())
    period = float(elapsed / samples)
    dated = unix_unit(first) if named or period != 1 else None
    units = [unit] if (unit := stated or dated) else [] if period == 1 else _likely_units(period)
    tolerance = min(float(2 * roughness * (len(jumps) + 1) ** 0.5 / elapsed), 1e-3) + 1e-9
    return TimeColumn(
        rates={unit: neat_rate(1 / (period * SECONDS_PER_UNIT[unit]), tolerance) for unit in units},
        guessed=not unit,
        time=first * SECONDS_PER_UNIT[dated] if dated and dated == unit else None,
        gaps=tuple((end, step / period - count) for end, count, step in jumps),
    )


def _ticks(chunks: Iterable[NDArray], unit: str | None) -> Iterator[tuple[NDArray, NDArray, NDArray]]:
    """Wherever the stamp changes: the sample, and the samples and the time since the change before."""
    last_index, last_stamp, end = np.empty(0, int), np.empty(0), 0
    for stamps in chunks:
        start, end = end, end + len(stamps)
        known = np.flatnonzero(np.isfinite(stamps))
        indices, stamps = np.append(last_index, known + start), np.append(last_stamp, stamps[known])
        changed = np.diff(stamps, prepend=np.nan) != 0
        if not last_index.size and changed.sum() > 2 and not changed[1]:
            changed[0] = False  # a coarse clock was part of the way through its first tick
        indices, stamps = indices[changed], stamps[changed]
        last_index, last_stamp = indices[-1:], stamps[-1:]
        if len(indices) > 1:
            steps = np.diff(stamps)
            steps[(steps < 60 - DAY_S) & (steps > -DAY_S) & (unit == "s")] += DAY_S  # midnight
            yield indices[1:], np.diff(indices), steps


def _period(counts: NDArray, steps: NDArray) -> float:
    usual = np.abs(steps) <= 1.4 * _ranked(np.abs(steps), 0.9)
    return float(steps[usual].sum() / counts[usual].sum())


def _ranked(values: NDArray, share: float, rounded: Callable[[float], int] = math.floor) -> float:
    """A quantile. NumPy's own takes several times as long, which counts in a folder of short files."""
    rank = rounded(share * (len(values) - 1))
    return float(np.partition(values, rank)[rank])


def _likely_units(period: float) -> list[str]:
    units = [unit for unit, size in SECONDS_PER_UNIT.items() if 1 / (period * size) >= _SLOWEST_HZ]
    return units[: 1 if units and 1 / (period * SECONDS_PER_UNIT[units[0]]) >= _SURE_HZ * 0.999 else 2]
