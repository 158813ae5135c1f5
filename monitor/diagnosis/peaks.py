"""A span's envelope peaks at its true speed, with and without those that the machine's other parts explain."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.envelope_spectra import VIEWS, Band, EnvelopeSpectra, envelope_spectra
from monitor.diagnosis.harmonics import erase_family, strongest_family
from monitor.diagnosis.limits import TYPICAL_BPFI, TYPICAL_SHAFT_HZ, top_hz
from monitor.diagnosis.setup import Setup
from monitor.diagnosis.speed_drift import drift
from monitor.diagnosis.speed_refinement import Shaft, refine
from monitor.dsp.order_axis import ORDERS
from monitor.dsp.order_tracking import by_angle
from monitor.records import Speed

_STEADY = 0.001  # a speed that varies less smears no peak
_MAINS_STAYS_SHARP = 0.005  # resampling by angle smears what keeps its own time
_WORLD_MAINS_HZ = (50.0, 60.0)
_REACH_HARMONICS = 5.5
_REACH_HZ = 2000.0  # when the speed is unknown
_SEARCH_ORDERS = (1.7, 16.0)
_SEARCH_HZ = (20.0, 500.0)
_SHARPER = 0.4  # in score: what allowing for a drift must gain
_SHAFT_TOLERANCE = 0.0008
_MAINS_TOLERANCE = 0.001
_HUM_STRENGTH = 2.0
_IMPULSIVE = 5.0  # envelope kurtosis: hum, vanes and sound teeth are smoother


@dataclass(frozen=True, eq=False)
class Peaks:
    """Of one axis. Strengths are log(1 + power over the noise floor), and are without the mains."""

    spectra: EnvelopeSpectra
    shaft: Shaft | None
    mains_hz: tuple[float, ...]
    strengths: NDArray[np.float32]
    unexplained: NDArray[np.float32]  # without the harmonics of shafts, vanes and teeth too
    drift: float = 0.0  # of the speed over the span, as a share, that was found in the signal and allowed for

    @property
    def shaft_hz(self) -> float:
        return self.shaft.hz if self.shaft else TYPICAL_SHAFT_HZ

    @property
    def search_range(self) -> tuple[float, float]:
        """The spacings, in points, at which a bearing might strike."""
        low, high = (order * self.shaft.hz for order in _SEARCH_ORDERS) if self.shaft else _SEARCH_HZ
        return low / self.spectra.step_hz, max(low, min(high, self.spectra.top_hz / 2)) / self.spectra.step_hz


def find_peaks(
    axes: list[NDArray[np.float32]],
    rate: float,
    speed: Speed | None,
    setup: Setup,
    imf_bands_hz: list[tuple[Band, ...]] | None,
) -> list[Peaks]:
    """At the stated speed; or along a drift from it, if a constant was stated and the peaks then come out sharper.

    With no IMFs' bands at all, only what is remembered is worked out. An axis's may also be empty.
    """
    found = _at_speed(axes, rate, speed, setup, imf_bands_hz)
    duration_s = len(axes[0]) / rate
    if not (speed and imf_bands_hz) or speed.variation(duration_s) > _STEADY:
        return found
    stated_hz = speed.mean_hz(duration_s)
    if not (share := drift(max((each.spectra for each in found), key=lambda each: each.impact_g), stated_hz)):
        return found
    ramp = Speed(np.array([0, duration_s]), stated_hz * (1 + np.array([-share, share]) / 2), speed.source)
    tried = _at_speed(axes, rate, ramp, setup, imf_bands_hz)
    if _sharpness(tried) > _sharpness(found) + _SHARPER:
        return [replace(each, drift=share) for each in tried]
    return found


def _sharpness(found: list[Peaks]) -> float:
    """Of the peaks of shaft and mains too, which a false drift would smear past recognition."""
    return max(strongest_family(np.log1p(each.spectra.power), *each.search_range)[2] for each in found)


def _at_speed(
    axes: list[NDArray[np.float32]],
    rate: float,
    speed: Speed | None,
    setup: Setup,
    imf_bands_hz: list[tuple[Band, ...]] | None,
) -> list[Peaks]:
    stated_hz, reach_hz = TYPICAL_SHAFT_HZ, _REACH_HZ
    mains_hz: tuple[float, ...] = (setup.line_hz,) if setup.line_hz else _WORLD_MAINS_HZ
    if speed:
        duration_s = len(axes[0]) / rate
        stated_hz, variation = speed.mean_hz(duration_s), speed.variation(duration_s)
        if variation > _STEADY:
            axes = list(by_angle(np.array(axes), rate, speed, rate / stated_hz))
        if variation > _MAINS_STAYS_SHARP:
            mains_hz = ()
        fastest = max((bearing.bpfi * bearing.ratio for bearing in setup.bearings), default=TYPICAL_BPFI)
        reach_hz = stated_hz * max(ORDERS[-1], _REACH_HARMONICS * fastest)
    top = top_hz(rate, setup.band_hz)
    spectra = [
        envelope_spectra(samples, rate, top, stated_hz, reach_hz, imf_bands_hz[axis] if imf_bands_hz else None)
        for axis, samples in enumerate(axes)
    ]
    strengths = [_without_mains(each, mains_hz) for each in spectra]
    shaft = _shaft(spectra, strengths, speed, stated_hz, mains_hz, setup) if speed else None
    return [
        Peaks(own, shaft, mains_hz, rows, _without_turning_parts(own, rows, shaft, setup) if imf_bands_hz else rows)
        for own, rows in zip(spectra, strengths, strict=True)
    ]


def _without_mains(spectra: EnvelopeSpectra, mains_hz: tuple[float, ...]) -> NDArray[np.float32]:
    strengths = spectra.power + np.float32(1)
    np.log(strengths, out=strengths)
    for line_hz in mains_hz:
        # A rectifier pulses at six times the line frequency. Erasing more than that costs faults a harmonic here and
        # there, so it waits for a peak at twice the line frequency.
        point = round(2 * line_hz / spectra.step_hz)
        pulses = 2 if strengths[:, max(point - 1, 0) : point + 2].max(initial=0) > _HUM_STRENGTH else 6
        spacing = pulses * line_hz / spectra.step_hz
        erase_family(strengths, spacing, _MAINS_TOLERANCE, spectra.kurtosis > _IMPULSIVE, False)
    return strengths


def _shaft(
    spectra: list[EnvelopeSpectra],
    strengths: list[NDArray[np.float32]],
    speed: Speed,
    stated_hz: float,
    mains_hz: tuple[float, ...],
    setup: Setup,
) -> Shaft:
    """The axes vote together."""
    step_hz = spectra[0].step_hz
    tones = np.max([each.tones for each in spectra], axis=0, keepdims=True)
    for line_hz in mains_hz:  # an induction motor runs just under a fraction of the line frequency
        erase_family(tones, line_hz / step_hz, 0.0005, np.zeros(1, np.bool_), False)
    envelope = np.concatenate([rows[: VIEWS["whitened"][1]] for rows in strengths]).max(axis=0)
    chance = np.float32(np.log(0.5 + len(spectra)))  # what taking the highest of several adds to noise
    orders = [
        order * bearing.ratio
        for each in setup.bearings
        for bearing in each.hypotheses
        for order in (bearing.bpfo, bearing.bpfi)
    ]
    measured = speed.source == "tachometer"
    geared = {(each.shaft_order or 0.0) / setup.ratio for each in setup.forcing if each.kind == "gear"}
    slower = sorted(order for order in geared if order < 0.9)
    own_tones = tones[0] - (chance - np.float32(0.4))
    return refine(own_tones, envelope - chance, step_hz, stated_hz, orders, measured=measured, slower_shafts=slower)


def _without_turning_parts(
    spectra: EnvelopeSpectra, strengths: NDArray[np.float32], shaft: Shaft | None, setup: Setup
) -> NDArray[np.float32]:
    if not shaft:
        return strengths
    left = strengths.copy()
    for order, strikes in setup.turning_orders:
        spacing = order * shaft.hz / spectra.step_hz
        if spacing > 8:  # a finer family would take every peak with it
            erase_family(left, spacing, _SHAFT_TOLERANCE, spectra.kurtosis > _IMPULSIVE, strikes)
    return left
