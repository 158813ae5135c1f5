"""The EEMD paper's inputs: four statistics of each of nine IMFs of 0.1 s of signal."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.pipelines import Pipeline, Window
from monitor.diagnosis.setup import Setup
from monitor.dsp.eemd import eemd
from monitor.dsp.statistics import PAPER_SELECTION, statistics

_SMALLEST = 1e-18  # equation 7 of an IMF of about a micro-g; an IMF that a window lacks is all zeros
_SIGNED = ("mean", "maximum")


def features(window: Window, settings: Mapping[str, Any], setup: Setup) -> NDArray[np.float32] | None:
    if not np.ptp(window.samples):
        return None
    sifting = {name: value for name, value in settings.items() if name != "statistics"}
    imfs = eemd(window.samples, **sifting, engine=setup.eemd_engine)[:-1]
    values = statistics(imfs, settings["statistics"])
    # The values span ten orders of magnitude. Gaussian units fit their logarithms far better.
    signed = np.isin(settings["statistics"], _SIGNED)
    return np.where(signed, values, np.log(np.maximum(values, _SMALLEST))).astype(np.float32).ravel()


PIPELINE = Pipeline(
    features,
    window=1200,
    rate=12000,
    # The paper gives no ensemble size. The customary 100 trials classify no better than 20, at five times the cost.
    settings={"trials": 20, "sifts": 10, "imfs": 9, "noise": 0.2, "statistics": list(PAPER_SELECTION)},
)
