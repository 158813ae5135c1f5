"""The FRFT paper's inputs: 432 magnitudes of a window's filtered envelope, taken by shaft angle."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from monitor.diagnosis.coefficient import filter_envelope
from monitor.diagnosis.pipelines import Pipeline, Window
from monitor.diagnosis.setup import Setup
from monitor.dsp.impact_search import search
from monitor.dsp.order_tracking import by_angle
from monitor.records import Speed

FRAME = 864
_PER_TURN = 54  # so a frame is 16 turns, and the inputs are orders 0 to 27 in sixteenths
_FAINT_DEPTH = 0.05  # of modulation; deeper lines are compressed, so that damage still looks like itself as it grows


def features(window: Window, settings: Mapping[str, Any], setup: Setup) -> NDArray[np.float32] | None:
    """The same at any speed and amplitude. None without a speed, or when the shaft makes too few turns."""
    if window.speed is None or not np.ptp(window.samples):
        return None
    # The mask goes on the likeliest impacts even if they are faint: how much they matter is for the network to say.
    impacts = search(window.samples, window.rate, window.speed, line_hz=setup.line_hz)
    if impacts is None:
        return None
    pieces, filtered = filter_envelope(impacts, window.speed)
    return order_magnitudes(filtered, pieces[0].rate, window.speed)


def order_magnitudes(envelope: NDArray, rate: float, speed: Speed) -> NDArray[np.float32]:
    return np.log1p(magnitudes(by_angle(envelope, rate, speed, _PER_TURN)) / np.float32(_FAINT_DEPTH))


def magnitudes(samples: NDArray) -> NDArray[np.float32]:
    """The amplitudes in a frame's first 432 FFT bins, averaged over overlapping frames that cover `samples`."""
    size = min(FRAME, len(samples))
    starts = np.linspace(0, len(samples) - size, 2 * (len(samples) - 1) // size).astype(int)
    taper = np.hanning(size)
    spectra = np.abs(fft.rfft(samples[starts[:, None] + np.arange(size)] * taper, FRAME))
    return (spectra[:, : FRAME // 2].mean(axis=0) * 2 / taper.sum()).astype(np.float32)


PIPELINE = Pipeline(features, window=16384, rate=12000.0, settings={}, needs_speed=True)
