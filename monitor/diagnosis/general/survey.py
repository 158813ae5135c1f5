"""All that is measured in a span before the network is asked: spectra, the true speed, and lines."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.general.drift import drift
from monitor.diagnosis.general.findings import Comb, Strengths, blind_combs, without
from monitor.diagnosis.general.limits import TYPICAL_BPFI
from monitor.diagnosis.general.modes import Modes
from monitor.diagnosis.general.shaft import Shaft, refine
from monitor.diagnosis.general.spectra import Band, Spectra, envelope_spectra
from monitor.diagnosis.setup import Setup
from monitor.dsp.order_tracking import by_angle
from monitor.records import Speed

_STEADY = 0.001  # a speed that varies less smears no line
_MAINS_STAYS_SHARP = 0.005  # resampling by angle smears what keeps its own time
_WORLD_MAINS_HZ = (50.0, 60.0)
_REACH_HARMONICS = 6.5
_REACH_ORDERS = 50
_REACH_HZ = 2000.0
_SHARPER = 0.4  # in score: what allowing for a drift must gain
_HARMONICS_TOLD = 5
_SEEN_POWER = 5.0  # noise passes this in one bin of 150


@dataclass(frozen=True, eq=False)
class Survey:
    spectra: Spectra
    shaft: Shaft | None
    mains_hz: tuple[float, ...]
    whole: Strengths
    strengths: Strengths  # without the lines of shafts and mains
    blind: list[Comb]
    drift: float = 0.0  # of the speed over the span, as a share, that was found in the signal and allowed for


def _steady_spectra(
    samples: NDArray[np.float32], rate: float, speed: Speed | None, setup: Setup, modes: Modes
) -> Spectra:
    if speed is None:
        return envelope_spectra(samples, rate, None, _REACH_HZ, modes)
    duration_s = len(samples) / rate
    shaft_hz = speed.mean_hz(duration_s)
    if speed.variation(duration_s) > _STEADY:
        samples = by_angle(samples, rate, speed, rate / shaft_hz)
    fastest = max((bearing.bpfi * bearing.ratio for bearing in setup.bearings), default=TYPICAL_BPFI)
    return envelope_spectra(samples, rate, shaft_hz, shaft_hz * max(_REACH_ORDERS, _REACH_HARMONICS * fastest), modes)


def _survey(spectra: Spectra, speed: Speed | None, setup: Setup) -> Survey:
    mains_hz: tuple[float, ...] = (setup.line_hz,) if setup.line_hz else _WORLD_MAINS_HZ
    shaft = None
    shafts_hz: tuple[float, ...] = ()
    if speed:
        if speed.variation(spectra.duration_s) > _MAINS_STAYS_SHARP:
            mains_hz = ()
        shaft = refine(spectra, speed.mean_hz(spectra.duration_s), mains_hz, measured=speed.source == "tachometer")
        shafts_hz = tuple(shaft.hz * ratio for ratio in sorted({1.0, *(bearing.ratio for bearing in setup.bearings)}))
    whole = {name: np.log1p(view.power) for name, view in spectra.views.items()}
    strengths = without(spectra, whole, shafts_hz, mains_hz)
    return Survey(spectra, shaft, mains_hz, whole, strengths, blind_combs(spectra, strengths, shaft))


def examine(samples: NDArray[np.float32], rate: float, speed: Speed | None, setup: Setup, modes: Modes) -> Survey:
    """At the stated speed; or along a drift from it, if a constant was stated and the lines then come out sharper."""
    found = _survey(_steady_spectra(samples, rate, speed, setup, modes), speed, setup)
    duration_s = len(samples) / rate
    if not speed or speed.variation(duration_s) > _STEADY:
        return found
    stated_hz = speed.mean_hz(duration_s)
    if not (share := drift(samples, rate, stated_hz)):
        return found
    ramp = Speed(np.array([0, duration_s]), stated_hz * (1 + np.array([-share, share]) / 2), speed.source)
    tried = _survey(_steady_spectra(samples, rate, ramp, setup, modes), ramp, setup)
    return replace(tried, drift=share) if _sharpness(tried) > _sharpness(found) + _SHARPER else found


def _sharpness(found: Survey) -> float:
    """Of the lines of shaft and mains too, which a false drift would smear past recognition."""
    return telling(blind_combs(found.spectra, found.whole, found.shaft)).score


def sources(found: Survey, setup: Setup, *, mains: bool = True) -> dict[str, float]:
    """The other things that are known to pulse in this machine, and their frequencies."""
    known: dict[str, float] = {}
    if found.shaft:
        known |= {f"vane pass ({count} vanes)": count * found.shaft.hz for count in setup.vanes}
        known |= {f"gear mesh ({count} teeth)": count * found.shaft.hz for count in setup.gear_teeth}
    if mains:
        known |= {f"twice the {line_hz:g} Hz line frequency": 2 * line_hz for line_hz in found.mains_hz}
    return known


def telling(combs: list[Comb]) -> Comb:
    """The one to show a person."""
    return max(combs, key=lambda comb: comb.score)


def _harmonic_powers(found: Survey, comb: Comb) -> NDArray[np.float32]:
    row = found.strengths[comb.view][comb.row]
    points = np.rint(np.arange(1, _HARMONICS_TOLD + 1) * comb.hz / found.spectra.step_hz).astype(int)
    return np.expm1(row[points[points < len(row)]])


def prominence_db(found: Survey, comb: Comb) -> float:
    """Of the comb's tallest line over its floor."""
    return float(10 * np.log10(_harmonic_powers(found, comb).max(initial=1.0)))


def sharpest_band(found: Survey) -> tuple[float, Band]:
    """The highest kurtosis of any band's envelope, and that band."""
    views = found.spectra.views.values()
    return max(pair for view in views for pair in zip(view.kurtosis.tolist(), view.bands_hz, strict=True))


def harmonics_seen(found: Survey, comb: Comb) -> int:
    return int((_harmonic_powers(found, comb) > _SEEN_POWER).sum())
