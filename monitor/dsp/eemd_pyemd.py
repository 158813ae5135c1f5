"""PyEMD as an engine: the reference that the fast one is tested and timed against."""

from collections.abc import Iterable

import numpy as np
from PyEMD import EMD


def summed_imfs(signals: Iterable[np.ndarray], length: int, sifts: int, imfs: int) -> np.ndarray:
    """Each IMF summed over `signals`, shape (imfs, length). IMFs that a signal lacks count as zero."""
    # PyEMD's own EEMD class draws its own noise, and repeats it between processes, so only its EMD is used.
    # Zero thresholds switch off its stops on small amplitude.
    emd = EMD(FIXE=sifts, MAX_ITERATION=sifts + 1, range_thr=0, total_power_thr=0)
    totals = np.zeros((imfs, length))
    for signal in signals:
        emd.emd(signal.astype(np.float64), max_imf=imfs)
        found, _ = emd.get_imfs_and_residue()
        totals[: len(found)] += found
    return totals
