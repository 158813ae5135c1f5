"""The network's inputs. Each is a ratio, so none carries the signal's amplitude, its rate or the bearing's size."""

import math

import numpy as np
from numpy.typing import NDArray

from monitor.bearings import Bearing
from monitor.diagnosis.general.combs import denser_comb, mean_strength, parent, strength_at
from monitor.diagnosis.general.findings import Comb, comb_near, echo_in, fault_hz, tolerance
from monitor.diagnosis.general.spectra import TYPICAL_SHAFT_HZ, VIEWS
from monitor.diagnosis.general.survey import Survey
from monitor.records import Fault

PARTS: tuple[Fault, ...] = ("outer_race", "inner_race", "rolling_element", "cage")
_COMB = ("score", "first", "second", "third", "middle", "high", "depth", "denser", "kurtosis", "halves")
_ECHO = ("echo", "second_echo", "echo_depth")
_PART = (*_COMB, *_ECHO, "sidebands", "hump", "slip", "off_shaft", "erased")
_BLIND = (*_COMB, "sidebands", "order", "finer", "tone", "parent_tone", "parent_pulse", "off_shaft", "electrical")
_VIEW = ("kurtosis", "shaft_lines", "fitful")
_SPAN = ("speed_known", "bearing_known", "tolerance", "support", "turns", "bandwidth")
NAMES = (
    *(f"{part}.{view}.{name}" for part in PARTS for view in VIEWS for name in _PART),
    *(f"blind.{view}.{name}" for view in VIEWS for name in _BLIND),
    *(f"span.{view}.{name}" for view in VIEWS for name in _VIEW),
    *(f"span.all.{name}" for name in _SPAN),
)
_SLOWEST_SHAFT_HZ = 4.0
_HUMP_SHARE = 0.02
_MOTOR_SLIP = (0.002, 0.045)
# What a part's features are in noise, which is all that can be said of it without a bearing or a speed.
_UNSEEN_PART = (1.0, 1.0, 1.0, 1.0, 0.6, 0.6, -3.0, 0.7, 0.0, 0.6, 0.0, 0.0, 0.0, 0.6, 0.0, 0.0, 2.0, 0.0)


def features(found: Survey, bearing: Bearing | None, combs: dict[Fault, list[Comb]]) -> NDArray[np.float32]:
    """In the order of NAMES. `combs` is empty unless bearing and speed are both known."""
    spectra, shaft = found.spectra, found.shaft
    shaft_hz = shaft.hz * (bearing.ratio if bearing else 1) if shaft else TYPICAL_SHAFT_HZ
    values: list[float] = []
    if bearing and shaft:
        for part in PARTS:
            nominal_hz = fault_hz(bearing, part, shaft)
            # A defect's blows swell each time it passes through the load: with the shaft, or with the cage.
            carrier_hz = shaft_hz * (bearing.ftf if part == "rolling_element" else 1)
            share = tolerance(bearing, shaft)
            for comb, whole in zip(combs[part], comb_near(spectra, found.whole, nominal_hz, share), strict=True):
                values += _comb(found, comb)
                values += echo_in(spectra, comb.view, nominal_hz, share)
                values += _sidebands(found, comb, carrier_hz), _hump(found, comb, nominal_hz)
                values += 100 * (comb.hz / nominal_hz - 1), _off_shaft(found, comb, shaft_hz), whole.score - comb.score
    else:
        values += _UNSEEN_PART * (len(PARTS) * len(VIEWS))
    for comb in found.blind:
        spacing = comb.hz / spectra.step_hz
        values += _comb(found, comb)
        values += _sidebands(found, comb, shaft_hz) if shaft else 0.6, math.log(comb.hz / shaft_hz)
        values.append(math.log(denser_comb(found.strengths[comb.view][comb.row], spacing)[1]))
        values.append(strength_at(spectra.tones, spacing))
        slowest = _SLOWEST_SHAFT_HZ / spectra.step_hz
        values += parent(spectra.tones, spacing, slowest), parent(found.strengths["raw"][0], spacing, slowest)
        values += (_off_shaft(found, comb, shaft_hz), _electrical(comb.hz / shaft.hz)) if shaft else (2.0, 0.0)
    spacing = shaft_hz / spectra.step_hz
    for view in spectra.views.values():
        lines = view.power[:, np.minimum(np.rint(spacing * np.arange(1, 6)).astype(int), view.power.shape[1] - 1)]
        values.append(_log_kurtosis(view.kurtosis.max()))
        values.append(np.log1p(lines).mean(axis=1).max() if shaft else 0.6)
        values.append(np.log1p(view.power[:, 2 : max(round(spacing / 4), 5)].mean(axis=1).max()))
    values += bool(shaft), bool(bearing and shaft), 100 * tolerance(bearing, shaft) if bearing and shaft else 0
    values += math.log1p(max(shaft.support, 0)) if shaft else 0, math.log(shaft_hz * spectra.duration_s)
    values.append(math.log(spectra.top_hz / shaft_hz))
    return np.array(values, np.float32)


def what_is_given(rows: NDArray[np.float32]) -> NDArray[np.str_]:
    """What was known of the machine behind each row of features."""
    known = rows[..., NAMES.index("span.all.speed_known")] + rows[..., NAMES.index("span.all.bearing_known")]
    return np.array(["nothing", "speed", "speed and bearing"])[known.astype(int)]


def _comb(found: Survey, comb: Comb) -> list[float]:
    row, view = found.strengths[comb.view][comb.row], found.spectra.views[comb.view]
    spacing = comb.hz / found.spectra.step_hz
    return [
        comb.score,
        *(strength_at(row, harmonic * spacing) for harmonic in (1, 2, 3)),
        mean_strength(row, spacing, 4, 6, 0.0),
        mean_strength(row, spacing, 7, 12, 0.0),
        math.log(depth(found, comb) + 0.005),
        denser_comb(row, spacing)[0],
        _log_kurtosis(view.kurtosis[comb.row]),
        mean_strength(row, spacing, 1, 3, -spacing / 2),
    ]


def depth(found: Survey, comb: Comb) -> float:
    """How deeply the comb's first three lines modulate the envelope. A sound bearing's lines can be tall, not deep."""
    row, floor = found.strengths[comb.view][comb.row], found.spectra.views[comb.view].floor[comb.row]
    points = [
        point for harmonic in (1, 2, 3) if (point := round(harmonic * comb.hz / found.spectra.step_hz)) < len(row)
    ]
    return math.sqrt(sum(math.expm1(row[point]) * floor[point] for point in points))


def _log_kurtosis(kurtosis: float) -> float:
    return math.log(min(max(kurtosis, 1.5), 100) / 2)


def _sidebands(found: Survey, comb: Comb, carrier_hz: float) -> float:
    row, step_hz = found.strengths[comb.view][comb.row], found.spectra.step_hz
    offsets = (side * carrier_hz / step_hz for side in (-2, -1, -1, 1, 1, 2))
    return sum(mean_strength(row, comb.hz / step_hz, 1, 3, offset) for offset in offsets) / 6


def _hump(found: Survey, comb: Comb, nominal_hz: float) -> float:
    """Blows that come and go, or slip, raise the floor round their harmonics and draw no sharp line."""
    rows, spacing = found.strengths[comb.view], nominal_hz / found.spectra.step_hz
    total = np.zeros(len(rows))
    for harmonic in (1, 2):
        half = max(_HUMP_SHARE * harmonic * spacing, 2)
        near = rows[:, max(round(harmonic * spacing - half), 0) : round(harmonic * spacing + half) + 1]
        total += (near.sum(axis=1) - 0.6 * near.shape[1]) / (2 * half + 1)
    return float(total.max())


def _off_shaft(found: Survey, comb: Comb, shaft_hz: float) -> float:
    """How far the comb is from a whole or half multiple of the shaft's speed, by the log of the points between."""
    halves = 2 * comb.hz / shaft_hz
    return math.log1p(min(abs(halves - round(halves)) * shaft_hz / 2 / found.spectra.step_hz, 8))


def _electrical(order: float) -> bool:
    """An induction motor's field pulses at an even order, plus its slip."""
    return _MOTOR_SLIP[0] < order / max(2 * (order // 2), 1) - 1 < _MOTOR_SLIP[1]
