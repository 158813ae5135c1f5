"""Whether decoded samples look like accelerations in g. Gravity, where a sensor feels it, is the yardstick."""

import numpy as np
from numpy.typing import NDArray

from monitor.settings.payload import G_PER_UNIT, Layout
from monitor.streams.inspection.guessing import Keys
from monitor.streams.packet import are_counts

VIOLENT_G = 20.0  # RMS


def doubt_about_level(samples: NDArray[np.float32], settings: Layout) -> tuple[str, Keys] | None:
    """What seems wrong, and the payload keys that would mend it."""
    if len(samples) == 1 and samples.size >= 60:
        for axes in (3, 2):
            apart = samples[0, : samples.size // axes * axes].reshape(-1, axes)
            if np.ptp(apart.mean(axis=0)) > 3 * apart.std(axis=0).max():
                return f"The values alternate between {axes} levels, like interleaved axes.", {"axes": axes}
    steady = float(np.linalg.norm(samples.mean(axis=1, dtype=np.float64)))
    rms = float(samples.std(axis=1, dtype=np.float64).max())
    as_sent = settings.g_per_value == 1 and settings.format != "sensemore"
    found = f"a steady {steady:.4g} and {rms:.3g} RMS"
    if as_sent and abs(steady * G_PER_UNIT["m/s2"] - 1) < 0.15:
        return f"With {found}, the unit is probably m/s²: gravity is 9.81 of them.", {"unit": "m/s2"}
    if as_sent and are_counts(samples):
        if steady < max(30, rms):
            return f"Whole numbers, with {found}: raw counts or mg. Set `scale` to the g of one count.", {}
        per_g = 1000 if abs(steady - 1000) < 12 else 2 ** round(np.log2(steady))
        text = f"Raw counts, with {found}. If that is gravity, 1 g is {per_g} counts; see the data sheet."
        return text, {"scale": float(f"{1 / per_g:.6g}")}
    if as_sent and (abs(steady / 1000 - 1) < 0.15 or rms > VIOLENT_G):
        return f"With {found}, the unit is probably mg.", {"unit": "mg"}
    if rms > VIOLENT_G or steady > max(3.0, rms):
        return f"With {found} g, this is unlike a machine. Check `unit`, `scale` and `offset`.", {}
    return None
