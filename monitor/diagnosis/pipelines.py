"""The site pipelines: ways from a window of signal to a network's inputs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.setup import Setup
from monitor.dsp.resample import resample
from monitor.errors import BadInput
from monitor.records import Speed

# Each module has a `PIPELINE`, and is imported only when a model needs it.
SITE_PIPELINES = {
    "eemd-gbdbn": "monitor.diagnosis.eemd_features",
    "frft-ssa-dbn": "monitor.diagnosis.frft_features",
}


@dataclass(frozen=True, eq=False)
class Window:
    """One axis in g at the model's rate. The speed's offsets count from its first sample."""

    samples: NDArray[np.float32]
    rate: float
    speed: Speed | None


@dataclass(frozen=True)
class Pipeline:
    features: Callable[[Window, Mapping[str, Any], Setup], NDArray[np.float32] | None]  # None: cannot be judged
    window: int  # samples
    rate: float  # faster recordings are resampled to this
    settings: Mapping[str, Any]  # stored in each new model, and given back to `features` from there
    needs_speed: bool = False


def site_pipeline(name: str) -> Pipeline:
    if name not in SITE_PIPELINES:
        raise BadInput(f'"{name}" is not a pipeline for site models. Those are: {", ".join(SITE_PIPELINES)}.')
    return import_module(SITE_PIPELINES[name]).PIPELINE


def cut_windows(
    samples: NDArray[np.float32], rate: float, speed: Speed | None, model_rate: float, size: int
) -> list[Window]:
    """Every whole window of one axis, end to end."""
    signal = resample(samples, rate, model_rate)
    return [
        Window(
            signal[start : start + size],
            model_rate,
            speed and replace(speed, offsets_s=speed.offsets_s - start / model_rate),
        )
        for start in range(0, len(signal) - size + 1, size)
    ]
