"""The combs of lines in a span's envelope spectra: at a bearing's fault orders, and wherever else."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monitor.bearings import Bearing
from monitor.diagnosis.general.combs import best_comb, echo, erase_comb
from monitor.diagnosis.general.shaft import SEARCH, Shaft
from monitor.diagnosis.general.spectra import Spectra, ViewName
from monitor.records import Fault

Strengths = dict[ViewName, NDArray[np.float32]]

ECHOES = 6.5  # the two echoes together, that noise reaches in the best of many bands about once in a hundred spans
SHARP_SCORE = 2.0  # a comb under this may be noise
_SLIP = 0.02  # how far a real bearing strays from its geometry, as a share
_APPROXIMATE = 0.05  # and orders guessed from the number of elements
_SHAFT_TOLERANCE = 0.0008
_MAINS_TOLERANCE = 0.001
_ENVELOPE_REACH = 0.7  # of a band's width: its envelope has little above that
_LINE_STRENGTH = 2.0
_BLIND_ORDERS = (1.7, 16.0)
_BLIND_HZ = (20.0, 500.0)


@dataclass(frozen=True)
class Comb:
    view: ViewName
    row: int  # which of the view's bands
    hz: float  # its fundamental
    score: float


def without(spectra: Spectra, whole: Strengths, shafts_hz: tuple[float, ...], mains_hz: tuple[float, ...]) -> Strengths:
    """Every view's lines, less the harmonics of these shafts and of twice these line frequencies."""
    strengths = {name: rows.copy() for name, rows in whole.items()}
    # A rectifier pulses at six times the line frequency. Erasing more than that costs faults a harmonic here and
    # there, so it waits for a line at twice the line frequency.
    pulses_hz = [(2 if _has_line(spectra, whole, 2 * line_hz) else 6) * line_hz for line_hz in mains_hz]
    for rows in strengths.values():
        for shaft_hz in shafts_hz:
            erase_comb(rows, shaft_hz / spectra.step_hz, _SHAFT_TOLERANCE)
        for hz in pulses_hz:
            erase_comb(rows, hz / spectra.step_hz, _MAINS_TOLERANCE)
    return strengths


def _has_line(spectra: Spectra, strengths: Strengths, hz: float) -> bool:
    point = round(hz / spectra.step_hz)
    return any(rows[:, point - 1 : point + 2].max(initial=0) > _LINE_STRENGTH for rows in strengths.values())


def tolerance(bearing: Bearing, shaft: Shaft) -> float:
    """How far from its nominal frequency a fault line may lie, as a share."""
    return (_APPROXIMATE if bearing.approximate else _SLIP) + (0 if shaft.locked else SEARCH - _SLIP / 2)


def fault_hz(bearing: Bearing, fault: Fault, shaft: Shaft) -> float:
    return bearing.fault_orders[fault] * bearing.ratio * shaft.hz


def fault_combs(spectra: Spectra, strengths: Strengths, bearing: Bearing, shaft: Shaft) -> dict[Fault, list[Comb]]:
    """For each part of the bearing, the best comb near its frequency in each view."""
    share = tolerance(bearing, shaft)
    return {
        fault: comb_near(spectra, strengths, fault_hz(bearing, fault, shaft), share) for fault in bearing.fault_orders
    }


def comb_near(spectra: Spectra, strengths: Strengths, hz: float, share: float) -> list[Comb]:
    return _search(spectra, strengths, hz * (1 - share), hz * (1 + share), doubt_hz=hz * share / 2)


def echo_in(spectra: Spectra, name: ViewName, hz: float, share: float) -> tuple[float, float, float]:
    view = spectra.views[name]
    ends = np.array([int(_ENVELOPE_REACH * (high - low) / spectra.hump_step_hz) for low, high in view.bands_hz])
    return echo(view.humps, ends, hz / spectra.hump_step_hz, share)


def blind_combs(spectra: Spectra, strengths: Strengths, shaft: Shaft | None) -> list[Comb]:
    """In each view, the best comb at any rate at which a bearing might strike."""
    low, high = (order * shaft.hz for order in _BLIND_ORDERS) if shaft else _BLIND_HZ
    return _search(spectra, strengths, low, max(low, min(high, spectra.top_hz / 2)), doubt_hz=1e9)


def _search(spectra: Spectra, strengths: Strengths, low_hz: float, high_hz: float, doubt_hz: float) -> list[Comb]:
    low, high, doubt = low_hz / spectra.step_hz, high_hz / spectra.step_hz, doubt_hz / spectra.step_hz
    found = {name: best_comb(rows, low, high, (low + high) / 2, doubt) for name, rows in strengths.items()}
    return [Comb(name, row, spacing * spectra.step_hz, score) for name, (row, spacing, score) in found.items()]
