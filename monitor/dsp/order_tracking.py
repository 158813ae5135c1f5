"""Computed order tracking: from even steps of time to even steps of shaft angle, and back.

Angles are in turns since the first sample. All functions work along the last axis.
"""

import numpy as np
from numpy.typing import NDArray

from monitor.dsp.jit import jit
from monitor.records import Speed

_LOBES = 8  # of the sinc, each side: flat to 0.75 of the lower Nyquist frequency, 60 dB down from 1.25
_STEPS = 1024  # table entries a lobe
_REACH = np.arange(_LOBES * _STEPS + 1) / _STEPS
_KERNEL = (np.sinc(_REACH) * np.kaiser(2 * len(_REACH) - 1, 6.0)[len(_REACH) - 1 :]).astype(np.float32)
_CURVE_POINTS = 8192  # the angle is smooth, so this many points stand for any number of samples


def shaft_turns(speed: Speed, offsets_s: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turns made between the first of the rising `offsets_s` and each of them."""
    shaft_hz = speed.at(offsets_s)
    return np.concatenate([[0.0], np.cumsum((shaft_hz[1:] + shaft_hz[:-1]) / 2 * np.diff(offsets_s))])


def by_angle(samples: NDArray, rate: float, speed: Speed, per_turn: float) -> NDArray[np.float32]:
    """The samples at `per_turn` even steps a turn. Orders above `per_turn / 2` are filtered out, not aliased."""
    n = samples.shape[-1]
    positions = np.linspace(0, n, min(n, _CURVE_POINTS) + 1)
    turns = shaft_turns(speed, positions / rate)
    wanted = np.arange(int(turns[-1] * per_turn + 1e-6)) / per_turn
    return read_at(samples, np.interp(wanted, turns, positions))


def along_speed(samples: NDArray, rate: float, recorded_hz: float, speed: Speed, n: int) -> NDArray[np.float32]:
    """`n` samples of a recording made at a steady `recorded_hz`, played as if its shaft had followed `speed`.

    Impacts follow the speed as in life; so do resonances, which in life stay put.
    """
    positions = shaft_turns(speed, np.arange(n) / rate) * (rate / recorded_hz)
    if positions[-1] > samples.shape[-1]:
        raise ValueError(f"speed needs {positions[-1]:.0f} recorded samples, but there are {samples.shape[-1]}")
    return read_at(samples, positions)


def read_at(samples: NDArray, positions: NDArray[np.float64]) -> NDArray[np.float32]:
    """Band-limited values at rising, fractional sample `positions`, low-passed wherever these lie over one apart."""
    rows = np.ascontiguousarray(samples, np.float32).reshape(-1, samples.shape[-1])
    strides = np.maximum(np.gradient(positions), 1.0) if len(positions) > 1 else np.ones(len(positions))
    return _windowed_sinc(rows, positions, strides, _KERNEL).reshape(*samples.shape[:-1], len(positions))


@jit(fastmath=True)
def _windowed_sinc(rows: NDArray, positions: NDArray, strides: NDArray, kernel: NDArray) -> NDArray:
    n = rows.shape[1]
    out = np.zeros((rows.shape[0], len(positions)), np.float32)
    weights = np.empty(n, np.float32)
    for i in range(len(positions)):
        centre = min(max(positions[i], 0.0), n - 1.0)
        first = max(0, int(np.ceil(centre - _LOBES * strides[i])))
        taps = min(n - 1, int(centre + _LOBES * strides[i])) - first + 1
        step = _STEPS / strides[i]
        total = np.float32(0)
        for tap in range(taps):
            weights[tap] = kernel[np.uint32(abs(first + tap - centre) * step)]
            total += weights[tap]
        for row in range(rows.shape[0]):
            near = rows[row, first : first + taps]
            value = np.float32(0)
            for tap in range(taps):
                value += weights[tap] * near[tap]
            out[row, i] = value / total  # keeps an offset exact, also where the ends cut the kernel short
    return out
