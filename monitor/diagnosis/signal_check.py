"""What one span shows to be wrong with the sensor, or with the moment of measuring."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from monitor.records import SignalCheck, Span

MIN_SAMPLES = 64
_PIECES = 32
_IMPOSSIBLE_G = 1e5
_IMPOSSIBLE_COUNTS = 2.0**33
_IMPOSSIBLE_OFFSET_G = 500.0
_FULL_SCALES_G = np.array([2.0, 4.0, 5.0, 8.0, 10.0, 16.0, 32.0, 50.0, 64.0])
_DRIFT_G = 0.02
_DRIFT_OVER_RMS = 4.0
_LEVEL_STEP = 3.0
STANDSTILL_RPM = 1.0
_FULL_FLOOR_RPM = 600.0


@dataclass(frozen=True)
class Doubt:
    """A failed check. Clipping or a change of level cannot make up a bearing's fault order, so they are not `fatal`."""

    check: SignalCheck
    fatal: bool = True


def unreadable(span: Span) -> SignalCheck | None:
    """Why not even levels can be taken."""
    samples = span.samples
    if samples.shape[1] < MIN_SAMPLES:
        return SignalCheck("unknown", f"{samples.shape[1]} samples are too short to judge. Send about 3 s at a time.")
    if not np.abs(samples).max() < (_IMPOSSIBLE_G if span.calibrated else _IMPOSSIBLE_COUNTS):
        return SignalCheck("sensor_fault", "The samples are not accelerations. Check their type, byte order and scale.")
    return None


def live_axes(samples: NDArray[np.float32]) -> list[int]:
    return [axis for axis, values in enumerate(samples) if values[0] != values[-1] or np.ptp(values) > 0]


def check_signal(span: Span, stopped_g: float) -> Doubt | None:
    """The first reason, if any, not to take a readable span at its word."""
    axes = live_axes(span.samples)
    if not axes:
        return _sensor_fault(
            f"Flat signal: check the sensor, its cable and its power. Every sample is {span.samples[0, 0]:z.4g} g."
        )
    shapes = {axis: _Shape(span.samples[axis], span.duration_s) for axis in axes}
    loudest = max(shapes.values(), key=lambda shape: shape.rms_g)
    rpm = 60 * span.speed.mean_hz(span.duration_s) if span.speed else None
    measured = bool(span.speed and span.speed.source == "tachometer")
    floor_g = running_floor_g(stopped_g, rpm) if span.calibrated else 0.0
    if measured and (rpm or 0) < STANDSTILL_RPM and loudest.rms_g < 2 * floor_g:
        return Doubt(SignalCheck("stopped", "Stopped: the tachometer reads 0 rpm."))
    doubts = []
    for axis, shape in shapes.items():
        where = f" on axis {axis + 1}" if len(span.samples) > 1 else ""
        doubts += [shape.offset(where) if span.calibrated else None, shape.drift(where)]
        if shape.rms_g >= floor_g:  # a quiet signal sits on a few converter steps, which looks clipped or stuck
            doubts.append(shape.dropout(where) or _clipping(span.samples[axis], where))
    if not measured:
        doubts.append(loudest.start_or_stop() if loudest.rms_g >= floor_g else None)
    elif (rpm or 0) >= STANDSTILL_RPM:
        doubts.append(_standstill(span))
    return max(filter(None, doubts), key=lambda doubt: doubt.fatal, default=None)


def running_floor_g(stopped_g: float, rpm: float | None) -> float:
    """The RMS under which a machine seems to be at rest. Slower machines are quieter."""
    return stopped_g * (min(1.0, rpm / _FULL_FLOOR_RPM) if rpm and rpm >= STANDSTILL_RPM else 1.0)


def _sensor_fault(reason: str) -> Doubt:
    return Doubt(SignalCheck("sensor_fault", reason))


def _standstill(span: Span) -> Doubt | None:
    if not span.speed or span.speed.at(np.linspace(0, span.duration_s, 17)).min() * 60 >= STANDSTILL_RPM:
        return None
    return Doubt(SignalCheck("unknown", "Starting or stopping: the shaft stood still for part of the reading."))


def _clipping(samples: NDArray[np.float32], where: str) -> Doubt | None:
    """Samples piled up on the extreme values. Two are enough on a customary full scale, where chance is no excuse."""
    piled = at_full_scale = 0
    rail_g = 0.0
    low, high = samples.min(), samples.max()
    for rail in (low, high):
        count = int(np.count_nonzero(samples == rail))
        full_scale = bool(np.abs(abs(rail) / _FULL_SCALES_G - 1).min() < 0.001)
        if count < 5 and not full_scale:
            continue
        inner = samples[(samples > low) & (samples < high)]
        next_count = np.count_nonzero(inner == (inner.max(initial=low) if rail == high else inner.min(initial=high)))
        if count >= 5 * next_count + 3:
            piled += count
        elif full_scale and (count == 1 or count > next_count):
            at_full_scale += count
        else:
            continue
        rail_g = max(rail_g, abs(float(rail)))
    count = piled + at_full_scale
    if count < 2:
        return None
    reason = f"Clipped{where}: use a wider measuring range. {count} of {len(samples)} samples are at {rail_g:.3g} g."
    return Doubt(SignalCheck("sensor_fault", reason), fatal=False)


@cache
def _trend_projection(degree: int) -> NDArray[np.float64]:
    basis = np.vander(np.linspace(-1, 1, _PIECES), degree + 1)
    return basis @ np.linalg.pinv(basis)


class _Shape:
    """How one axis's offset and level move through a span."""

    def __init__(self, samples: NDArray[np.float32], duration_s: float) -> None:
        self._pieces = samples[: len(samples) // _PIECES * _PIECES].reshape(_PIECES, -1)
        self._duration_s = duration_s
        means = self._pieces.mean(axis=1)
        swing = self._pieces - means[:, None]
        variances = np.vecdot(swing, swing) / swing.shape[1]
        # Over a short span a cubic would follow the shaft's own rotation.
        self._trend = _trend_projection(3 if duration_s >= 1 else 1) @ means
        self._squares = variances + (means - self._trend) ** 2
        self.rms_g = float(np.sqrt(self._squares.mean()))

    def offset(self, where: str) -> Doubt | None:
        if abs(offset_g := self._trend.mean()) < _IMPOSSIBLE_OFFSET_G:
            return None
        return _sensor_fault(f"An offset of {offset_g:.0f} g{where} looks like raw counts. Give their scale or unit.")

    def drift(self, where: str) -> Doubt | None:
        if (drift_g := np.ptp(self._trend)) < max(_DRIFT_G, _DRIFT_OVER_RMS * self.rms_g):
            return None
        return _sensor_fault(
            f"Drifting{where}: check the cable, the supply and the sensor's temperature. The offset moved "
            f"{drift_g:.2g} g in {self._duration_s:.2g} s, against {self.rms_g:.2g} g RMS of vibration."
        )

    def dropout(self, where: str) -> Doubt | None:
        stuck = np.count_nonzero(np.ptp(self._pieces, axis=1) == 0)
        if stuck * self._pieces.shape[1] < 2 * MIN_SAMPLES or self._pieces.shape[1] < 16:
            return None
        return _sensor_fault(f"The signal{where} is flat for {stuck / _PIECES:.0%} of the time. Check the cable.")

    def start_or_stop(self) -> Doubt | None:
        # The quietest moments, so that knocks or damage that comes and goes are not taken for a start.
        first, last = np.sqrt(self._squares.reshape(4, -1)[[0, -1]].min(axis=1))
        if self._duration_s < 0.5 or max(first, last) < _LEVEL_STEP * min(first, last):
            return None
        reason = f"Starting or stopping: the level went from {first:.2g} to {last:.2g} g RMS within the reading."
        return Doubt(SignalCheck("unknown", reason), fatal=False)
