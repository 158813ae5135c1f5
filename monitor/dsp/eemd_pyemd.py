"""PyEMD as an engine: the reference that the fast one is tested and timed against."""

from collections.abc import Iterable

import numpy as np
from PyEMD import EMD


def add_imfs(totals: np.ndarray, signals: Iterable[np.ndarray], sifts: int) -> None:
    """Adds each signal's IMFs to `totals`, shape (imfs, n). IMFs that a signal lacks count as zero."""
    # PyEMD's own EEMD class draws its own noise, and repeats it between processes, so only its EMD is used.
    # Zero thresholds switch off its stops on small amplitude.
    emd = EMD(FIXE=sifts, MAX_ITERATION=sifts + 1, range_thr=0, total_power_thr=0)
    for signal in signals:
        emd.emd(signal.astype(np.float64), max_imf=len(totals))
        found, _ = emd.get_imfs_and_residue()
        totals[: len(found)] += found
