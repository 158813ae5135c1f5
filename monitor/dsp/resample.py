"""A signal at another sample rate."""

import numpy as np
import soxr
from numpy.typing import NDArray


def resample(samples: NDArray[np.floating], rate: float, new_rate: float) -> NDArray[np.float32]:
    """`samples`, shaped (n,) or (axes, n), at `new_rate` in any ratio, with no delay.

    The filter is flat to 91% of the lower of the two Nyquist frequencies, and lets nothing alias.
    """
    signal = np.asarray(samples, dtype=np.float32)
    if rate == new_rate or not signal.size:
        return signal
    # The filter sees zeros beyond the ends, so an offset such as gravity would ring there.
    offset = signal.mean(axis=-1, keepdims=True)
    return np.ascontiguousarray(soxr.resample((signal - offset).T, rate, new_rate).T) + offset
