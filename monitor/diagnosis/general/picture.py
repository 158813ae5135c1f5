"""The envelope spectrum that best shows a span's fault lines, for a person to look at."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.general.findings import fault_combs, fault_hz
from monitor.diagnosis.general.limits import obstacle
from monitor.diagnosis.general.modes import decompose
from monitor.diagnosis.general.survey import examine, sources, telling
from monitor.diagnosis.setup import Setup
from monitor.records import Fault, Speed

_HARMONICS = 4


@dataclass(frozen=True)
class Mark:
    label: str  # "outer race", or a source such as "vane pass (7 vanes)"
    fault: Fault | None
    harmonic: int
    hz: float


@dataclass(frozen=True, eq=False)
class EnvelopeSpectrum:
    hz: NDArray[np.floating]  # at the mean speed, if that varied
    over_floor_db: NDArray[np.float32]
    band_hz: tuple[float, float]  # that was demodulated
    shaft_hz: float | None  # refined; orders are hz / shaft_hz
    marks: tuple[Mark, ...]


def envelope_spectrum(
    samples: NDArray[np.float32], rate: float, speed: Speed | None, setup: Setup, fault: Fault | None = None
) -> EnvelopeSpectrum | None:
    """In the band that shows `fault` best, or else the strongest lines. None if the span cannot be assessed."""
    duration_s = len(samples) / rate
    if obstacle(rate, duration_s, 60 * speed.mean_hz(duration_s) if speed else None, setup.bearings):
        return None
    found = examine(samples, rate, speed, setup, decompose(samples, rate, setup.eemd_engine))
    lines: list[tuple[str, Fault | None, float]] = []
    candidates = []
    if shaft := found.shaft:
        for bearing in setup.bearings:
            owner = f"{bearing.name} " if len(setup.bearings) > 1 else ""
            for part, combs in fault_combs(found.spectra, found.strengths, bearing, shaft).items():
                lines.append((owner + part.replace("_", " "), part, fault_hz(bearing, part, shaft)))
                candidates += combs if fault in (None, part) else []
    comb = telling(candidates or found.blind)
    top_hz = (_HARMONICS + 0.3) * max((hz for *_, hz in lines), default=comb.hz)
    lines += [(source, None, hz) for source, hz in sources(found, setup, mains=bool(setup.line_hz)).items()]
    view = found.spectra.views[comb.view]
    power = view.power[comb.row, : int(top_hz / found.spectra.step_hz)]
    hz = np.arange(len(power)) * found.spectra.step_hz
    marks = [
        Mark(label, part, h, h * at) for label, part, at in lines for h in range(1, _HARMONICS + 1) if h * at <= hz[-1]
    ]
    over_floor_db = 10 * np.log10(power + 1e-3)
    return EnvelopeSpectrum(hz, over_floor_db, view.bands_hz[comb.row], shaft.hz if shaft else None, tuple(marks))
