"""The inputs that the FRFT paper's experiment compares, each 432 magnitudes of one window."""

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.frft_features import magnitudes, order_magnitudes
from monitor.diagnosis.pipelines import Window
from monitor.dsp.frft_filter import follow
from monitor.dsp.impact_search import search
from monitor.dsp.instantaneous_frequency import instantaneous_frequency
from monitor.dsp.segmentation import segment

RAW = "raw signal"
FILTERED = "filtered envelope"  # the pipeline's own
INPUTS = (RAW, "filtered raw signal", "unfiltered envelope", FILTERED)

_BAND_SHARES = (0.01, 0.4)  # of the rate
_WIDTH_SHARE = 0.02  # of the frequency that the mask follows


def all_inputs(window: Window) -> NDArray[np.float32] | None:
    """A row for each of `INPUTS`; None where the pipeline cannot judge the window."""
    if not window.speed or not (impacts := search(window.samples, window.rate, window.speed)):
        return None
    samples = window.samples - window.samples.mean()
    envelopes = (order_magnitudes(impacts, window.speed, filtered=filtered) for filtered in (False, True))
    return np.stack([magnitudes(samples), magnitudes(filter_raw(samples, window.rate)), *envelopes])


def filter_raw(samples: NDArray, rate: float) -> NDArray[np.float64]:
    """The paper's literal route: the filter follows the raw signal's own instantaneous frequency."""
    band_hz = (_BAND_SHARES[0] * rate, _BAND_SHARES[1] * rate)
    curve_hz = np.clip(instantaneous_frequency(samples, rate, band_hz).hz, *band_hz)
    return follow(samples, segment(curve_hz, rate, most=8), width_hz=_WIDTH_SHARE * float(curve_hz.mean()))
