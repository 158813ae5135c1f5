"""The ten time-domain statistics of the EEMD and GBDBN paper, its equations 3 to 12."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from monitor.errors import BadInput


class _Shape:
    """Rows' magnitudes as fractions of their peaks, so that no power overflows or underflows."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows
        self.fractions = np.abs(rows)
        self.peak = self.fractions.max(axis=-1)
        if not np.isfinite(self.peak).all():
            raise BadInput("rows holds NaN or infinity, which has no statistics. Remove or fill those samples.")
        silent = self.peak == 0
        self.fractions /= np.where(silent, 1, self.peak)[..., None]
        self.fractions[silent] = 1  # Silence has the shape of any other constant.

    @cached_property
    def squares(self) -> np.ndarray:
        return self.fractions**2

    @cached_property
    def rms(self) -> np.ndarray:
        return np.sqrt(self.squares.mean(axis=-1))

    @cached_property
    def rectified(self) -> np.ndarray:
        return self.fractions.mean(axis=-1)

    @cached_property
    def fourth_moment(self) -> np.ndarray:
        return (self.squares**2).mean(axis=-1)


_FORMULAS: dict[str, Callable[[_Shape], np.ndarray]] = {
    "mean": lambda shape: shape.rows.mean(axis=-1),
    "maximum": lambda shape: shape.rows.max(axis=-1),
    "peak_to_peak": lambda shape: np.ptp(shape.rows, axis=-1),
    "rms": lambda shape: shape.peak * shape.rms,
    "kurtosis": lambda shape: shape.peak**3 * shape.fourth_moment / shape.rms,
    "waveform_factor": lambda shape: shape.rms / shape.rectified,
    "peak_factor": lambda shape: 1 / shape.rms,
    "kurtosis_factor": lambda shape: shape.fourth_moment / shape.rms**4,
    "pulse_factor": lambda shape: 1 / shape.rectified,
    "margin_factor": lambda shape: np.sqrt(shape.fractions).mean(axis=-1) ** -2,
}
NAMES = tuple(_FORMULAS)
PAPER_SELECTION = ("kurtosis", "peak_factor", "pulse_factor", "margin_factor")


def statistics(rows: ArrayLike, names: Sequence[str] = PAPER_SELECTION) -> np.ndarray:
    """The named statistics over the last axis: shape (..., n) gives (..., len(names)), float64.

    `kurtosis` is equation 7 as printed, mean(x^4) / rms, in the cube of the signal's unit. The textbook's
    mean(x^4) / rms^4 is `kurtosis_factor`. Factors have no unit and are at least 1; for a row of zeros they are 1.
    """
    if not names or not set(names) <= set(NAMES):
        raise BadInput(f"names={names!r}: give a list of one or more of {', '.join(NAMES)}.")
    rows = np.asarray(rows, dtype=np.float64)
    if rows.ndim == 0 or rows.shape[-1] == 0:
        raise BadInput(f"rows has shape {rows.shape}: its last axis must hold at least one sample.")
    shape = _Shape(rows)
    return np.stack([_FORMULAS[name](shape) for name in names], axis=-1)
