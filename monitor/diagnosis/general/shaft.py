"""The true shaft speed, from a stated one that may be a few percent off."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.general.combs import erase_comb, peak_centre
from monitor.diagnosis.general.spectra import Spectra
from monitor.dsp.jit import jit

SEARCH = 0.042  # share either side of the stated speed
_LOCKED = 5.0
_HIGHER_LIMIT = 2.5  # on the support, as a multiple of what 1x and half of 2x give
_FAINTEST = 1.3
_WANDER = 0.0007
_CEILING = 4.5  # on a line's strength: a fault order near 3x must not outvote the shaft's many harmonics
_TONE_WEIGHTS = np.array([1.5, 1, 0.6, 0.6, 0.5, 0.5, 0.5, 0.4, 0.4, 0.4, 0.3, 0.3])
_ENVELOPE_WEIGHTS = np.array([1.5, 1, 0.4, 0.4, 0.3, 0.3])


@dataclass(frozen=True)
class Shaft:
    hz: float
    support: float  # how clearly the signal shows its harmonics
    measured: bool  # by a tachometer

    @property
    def locked(self) -> bool:
        return self.support >= _LOCKED


def refine(spectra: Spectra, stated_hz: float, mains_hz: tuple[float, ...], *, measured: bool) -> Shaft:
    """The speed whose harmonics best fit the signal and its envelope; the stated one if none stand out."""
    tones = spectra.tones[None].copy()
    envelope = np.log1p(np.maximum(spectra.views["raw"].power, spectra.views["whitened"].power) / 1.5)
    for line_hz in mains_hz:  # an induction motor runs just under a fraction of the line frequency
        erase_comb(tones, line_hz / spectra.step_hz, 0.0005)
        erase_comb(envelope, 2 * line_hz / spectra.step_hz, 0.0005)
    errors = np.linspace(-SEARCH, SEARCH, 421)
    spacings = stated_hz * (1 + errors) / spectra.step_hz
    harmonics = _support(tones[0], spacings, _TONE_WEIGHTS)
    harmonics[: len(_ENVELOPE_WEIGHTS)] += _support(envelope[0], spacings, _ENVELOPE_WEIGHTS)
    total, as_stated = harmonics.sum(axis=0), np.exp(-0.5 * (errors / 0.004) ** 2)
    # 3x, 6x and 9x alone may as well be a fault at 3.05x, which would then be erased as the shaft's.
    support = np.minimum(total, _HIGHER_LIMIT * (harmonics[0] + harmonics[1] / 2) + measured * total * as_stated)
    best = int(np.argmax(support + (4.0 if measured else 1.0) * as_stated))
    shaft = Shaft(stated_hz * (1 + errors[best]), float(support[best]), measured)
    return shaft if shaft.locked else Shaft(stated_hz, shaft.support, measured)


@jit()
def _support(strengths: NDArray[np.float32], spacings: NDArray[np.float64], weights: NDArray) -> NDArray[np.float64]:
    """For each harmonic of each spacing, the weighted strength of the peak on it.

    A peak's centre is known far better than its width suggests, and that tells 3x from a fault order of 3.05x.
    """
    support = np.zeros((len(weights), len(spacings)))
    for harmonic in range(1, len(weights) + 1):
        wanted = harmonic * spacings
        best = np.zeros(len(spacings))
        for peak in range(max(int(wanted[0]) - 1, 1), min(int(wanted[-1]) + 3, len(strengths) - 1)):
            top, centre = strengths[peak], peak_centre(strengths, peak)
            if top > _FAINTEST and centre > 0:
                doubt = 0.1 + 2 * np.exp(-top / 2) + _WANDER * centre
                best = np.maximum(
                    best, (min(top, _CEILING) - _FAINTEST) * np.exp(-0.5 * ((wanted - centre) / doubt) ** 2)
                )
        support[harmonic - 1] = weights[harmonic - 1] * best
    return support
