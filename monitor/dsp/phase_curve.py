"""A smooth frequency curve through a noisy phase, as stiff as the noise calls for."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_POINTS = 96
_BENDS = np.linspace(0, 1, 19)[1:-1]
_STIFFNESSES = np.logspace(-8, 1, 19)


@dataclass(frozen=True, eq=False)
class PhaseCurve:
    """Arrays have one value a sample."""

    cycles: NDArray[np.float64]
    hz: NDArray[np.float64]
    misfit_cycles: float  # RMS by which the measured phase strays from it; large when there is no one tone
    doubt: float  # the largest standard error of `hz`, as a share


def fit_phase(cycles: NDArray[np.float64], rate: float, cycles_a_look: float) -> PhaseCurve:
    """Frequency runs straight between bends, which are penalised; a polynomial would swing at the ends.

    The errors in `cycles` last for about `cycles_a_look`. The penalty is the one of highest marginal likelihood.
    """
    n = len(cycles)
    picked = np.linspace(0, n - 1, _POINTS).round().astype(int)
    ramps = np.maximum(picked[:, None] / (n - 1) - np.r_[0, _BENDS], 0)
    basis = np.c_[np.ones(_POINTS), ramps[:, 0], ramps**2 / 2]
    slopes = np.c_[np.zeros(_POINTS), np.ones(_POINTS), ramps]
    looks = float(np.clip(np.ptp(cycles) / cycles_a_look, 5, _POINTS))
    share = looks / _POINTS
    penalties = _STIFFNESSES[:, None] * (np.arange(basis.shape[1]) >= 3)
    precisions = share * basis.T @ basis + penalties[:, :, None] * np.eye(basis.shape[1])
    weights = np.linalg.solve(precisions, share * basis.T @ cycles[picked])
    misses = weights @ basis.T - cycles[picked]
    variances = (share * (misses**2).sum(axis=1) + (penalties * weights**2).sum(axis=1)) / (looks - 3) + 1e-12
    costs = (looks - 3) * np.log(variances) + np.linalg.slogdet(precisions)[1] - len(_BENDS) * np.log(_STIFFNESSES)
    best = costs.argmin()
    speeds = slopes @ weights[best]  # cycles in the whole duration
    errors = np.sqrt(variances[best] * np.einsum("ij,ji->i", slopes, np.linalg.solve(precisions[best], slopes.T)))
    hz = np.interp(np.arange(n), picked, speeds) * rate / (n - 1)
    smooth = weights[best, 0] + np.r_[0, np.cumsum(hz[1:] + hz[:-1])] / (2 * rate)
    return PhaseCurve(smooth, hz, float(misses[best].std()), float(np.max(errors / np.maximum(speeds, 1))))
