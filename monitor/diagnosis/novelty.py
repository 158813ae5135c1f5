"""How far features lie from everything that a model was trained on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.network import Matrix


@dataclass(frozen=True, eq=False)
class Novelty:
    """Each class as Gaussians of one shape, around the centres of its recordings."""

    centres: Matrix  # (centres, features)
    owners: Matrix  # (centres,), the class of each
    scales: Matrix  # (features,)
    axes: Matrix  # (classes, axes, features), the principal ones
    variances: Matrix  # (classes, axes + 1); the last is that of all other directions
    window_reach: Matrix  # (classes,), the distance that a single window may lie at
    drift_reach: Matrix  # (classes,), the distance that the mean of very many windows may lie at

    def distances(self, features: NDArray[np.floating], index: int) -> Matrix:
        """Mahalanobis distance of each row from the nearest centre of class `index`."""
        offsets = (features[..., None, :] - self.centres[self.owners == index]) / self.scales
        along = (offsets @ self.axes[index].T) ** 2
        across = np.maximum((offsets**2).sum(axis=-1) - along.sum(axis=-1), 0)
        return np.sqrt(along @ (1 / self.variances[index, :-1]) + across / self.variances[index, -1]).min(axis=-1)

    def strangeness(self, features: NDArray[np.floating], index: int) -> float:
        """Above 1 when the windows of a reading are unlike class `index`.

        Averaging windows takes out their scatter but not a real difference, so a long reading is judged more finely.
        """
        window, drift = self.window_reach[index], self.drift_reach[index]
        reach = np.sqrt(drift**2 + (window**2 - drift**2) / len(features))
        return float(self.distances(features.mean(axis=0), index) / reach)
