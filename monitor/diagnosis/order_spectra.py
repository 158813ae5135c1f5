"""The small spectra that a reading carries."""

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.envelope_spectra import REMEMBERED_ROWS
from monitor.diagnosis.harmonics import NOISE
from monitor.diagnosis.peaks import Peaks
from monitor.dsp.jit import jit
from monitor.dsp.order_axis import ORDERS, WIDTHS, on_order_axis
from monitor.dsp.velocity import MM_S2_PER_G, PowerSpectrum
from monitor.records import OrderSpectra

_TYPICAL_ORDER = 5.0  # where the noise floor is read


def order_spectra(found: list[Peaks], power: PowerSpectrum, stated_hz: float | None) -> OrderSpectra:
    """`found` has an entry for each axis, and for each piece of a long span."""
    envelope, noise_g2 = np.zeros((REMEMBERED_ROWS, len(ORDERS)), np.float32), np.zeros(REMEMBERED_ROWS, np.float32)
    for peaks in found:
        spectra, rows = peaks.spectra, slice(REMEMBERED_ROWS)
        points_an_order = peaks.shaft_hz / spectra.step_hz
        without_mains = _unless_erased(spectra.power[rows], peaks.strengths[rows])
        envelope += on_order_axis(without_mains, points_an_order, 1.0)
        block = min(int(_TYPICAL_ORDER * points_an_order) // spectra.block, spectra.floors.shape[1] - 1)
        noise_g2 += 2 * spectra.band_power_g2[rows] * np.sqrt(spectra.floors[rows, block])
    first, shaft_hz = found[0], found[0].shaft_hz
    loudest = power.power[:, : int(ORDERS[-1] * shaft_hz / power.bin_hz) + 8].max(axis=0, keepdims=True)
    step_g2 = (
        on_order_axis(loudest.astype(np.float32), shaft_hz / power.bin_hz, 0.0)[0] * WIDTHS * shaft_hz / power.bin_hz
    )
    hz = ORDERS * shaft_hz
    velocity = MM_S2_PER_G * np.sqrt(step_g2) * (hz >= 2 * power.resolution_hz) / (2 * np.pi * np.maximum(hz, 1e-3))
    return OrderSpectra(
        shaft_hz,
        stated_hz,
        bool(first.shaft and first.shaft.confirmed),
        shaft_hz * first.spectra.duration_s,
        first.spectra.bands_hz[:REMEMBERED_ROWS],
        envelope / np.float32(len(found)),
        noise_g2 / np.float32(len(found)),
        velocity.astype(np.float32),
        len(found),
        bool(first.shaft and first.shaft.measured),
    )


@jit()
def _unless_erased(power: NDArray[np.float32], strengths: NDArray[np.float32]) -> NDArray[np.float32]:
    left = np.empty_like(power)
    for row in range(len(power)):
        values, marks, out = power[row], strengths[row], left[row]
        for point in range(len(out)):
            out[point] = np.float32(1) if marks[point] == np.float32(NOISE) else values[point]
    return left
