"""The ten time-domain statistics of the EEMD and GBDBN paper, its equations 3 to 12."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from monitor.dsp.jit import jit
from monitor.errors import BadInput


class _Summary(NamedTuple):
    """One value a row. Means are of u = |x| / peak, so that no power overflows or underflows."""

    lowest: np.ndarray
    highest: np.ndarray
    peak: np.ndarray
    signed: np.ndarray  # Of x / peak.
    root: np.ndarray  # Of sqrt(u).
    first: np.ndarray
    second: np.ndarray
    fourth: np.ndarray


_FORMULAS: dict[str, Callable[[_Summary], np.ndarray]] = {
    "mean": lambda row: row.peak * row.signed,
    "maximum": lambda row: row.highest,
    "peak_to_peak": lambda row: row.highest - row.lowest,
    "rms": lambda row: row.peak * np.sqrt(row.second),
    "kurtosis": lambda row: row.peak**3 * row.fourth / np.sqrt(row.second),
    "waveform_factor": lambda row: np.sqrt(row.second) / row.first,
    "peak_factor": lambda row: 1 / np.sqrt(row.second),
    "kurtosis_factor": lambda row: row.fourth / row.second**2,
    "pulse_factor": lambda row: 1 / row.first,
    "margin_factor": lambda row: 1 / row.root**2,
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
    table = np.ascontiguousarray(rows.reshape(-1, rows.shape[-1]))
    lowest, highest = table.min(axis=1), table.max(axis=1)
    peak = np.maximum(np.abs(lowest), np.abs(highest))
    if not np.isfinite(peak).all():
        raise BadInput("rows holds NaN or infinity, which has no statistics. Remove or fill those samples.")
    means = np.ones((5, len(table)))  # Silence keeps these: it has the shape of any other constant.
    _fill_means(table, peak, means)
    summary = _Summary(lowest, highest, peak, *means)
    return np.stack([_FORMULAS[name](summary) for name in names], axis=-1).reshape(*rows.shape[:-1], len(names))


@jit(fastmath={"reassoc"})
def _fill_means(table: np.ndarray, peak: np.ndarray, means: np.ndarray) -> None:
    n = table.shape[1]
    for row in range(len(table)):
        if peak[row] > 0:
            signed = root = first = second = fourth = 0.0
            for i in range(n):
                scaled = table[row, i] / peak[row]
                signed += scaled
                root += np.sqrt(abs(scaled))
                first += abs(scaled)
                second += scaled**2
                fourth += scaled**4
            for which, total in enumerate((signed, root, first, second, fourth)):
                means[which, row] = total / n
