"""The true shaft speed, from a stated one that may be a few percent off."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.general.combs import NOISE, erase_comb
from monitor.diagnosis.general.spectra import Spectra

SEARCH = 0.042  # share either side of the stated speed
_LOCKED = 3.0
_CEILING = 4.0  # on a line's strength: a fault order near 3x must not outvote the shaft's many harmonics
_TONE_WEIGHTS = np.array([1.5, 1, 0.6, 0.6, 0.5, 0.5, 0.5, 0.4, 0.4, 0.4, 0.3, 0.3])
_ENVELOPE_WEIGHTS = np.array([1.5, 1, 0.4, 0.4, 0.3, 0.3])


@dataclass(frozen=True)
class Shaft:
    hz: float
    support: float  # how clearly the signal shows its harmonics

    @property
    def locked(self) -> bool:
        return self.support >= _LOCKED


def refine(spectra: Spectra, stated_hz: float, mains_hz: tuple[float, ...], *, measured: bool) -> Shaft:
    """The speed whose harmonics best fit the signal and its envelope; the stated one if none stand out."""
    tones = np.log1p(spectra.tones[None])
    envelope = np.log1p(np.maximum(spectra.views["raw"].power, spectra.views["whitened"].power) / 1.5)
    for line_hz in mains_hz:  # an induction motor runs just under a fraction of the line frequency
        erase_comb(tones, line_hz / spectra.step_hz, 0.0005)
        erase_comb(envelope, 2 * line_hz / spectra.step_hz, 0.0005)
    errors = np.linspace(-SEARCH, SEARCH, 421)
    spacings = stated_hz * (1 + errors) / spectra.step_hz
    support = _support(tones[0], spacings, _TONE_WEIGHTS) + _support(envelope[0], spacings, _ENVELOPE_WEIGHTS)
    trust = (4.0 if measured else 1.0) * np.exp(-0.5 * (errors / 0.004) ** 2)
    best = int(np.argmax(support + trust))
    shaft = Shaft(stated_hz * (1 + errors[best]), float(support[best]))
    return shaft if shaft.locked else Shaft(stated_hz, shaft.support)


def _support(strengths: NDArray[np.float32], spacings: NDArray[np.float64], weights: NDArray) -> NDArray[np.float64]:
    lines = np.interp(spacings[:, None] * np.arange(1, len(weights) + 1), np.arange(len(strengths)), strengths, right=0)
    # Past the ceiling a line still counts a little, which centres the estimate on its peak.
    return (np.clip(lines - 2 * NOISE, 0, _CEILING - 2 * NOISE) + 0.1 * (lines - NOISE)) @ weights
