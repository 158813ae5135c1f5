"""How far features lie from everything that a model was trained on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.network import Matrix


@dataclass(frozen=True, eq=False)
class Novelty:
    """Each class as a Gaussian with a few principal axes, and one variance for all other directions."""

    centres: Matrix  # (classes, features)
    scales: Matrix  # (features,)
    axes: Matrix  # (classes, axes, features), orthonormal
    variances: Matrix  # (classes, axes + 1); the last is that of the other directions
    limits: Matrix  # (classes,)

    def distances(self, features: NDArray[np.floating], index: int) -> Matrix:
        """Mahalanobis distance of each row from class `index`."""
        offsets = (features - self.centres[index]) / self.scales
        along = (offsets @ self.axes[index].T) ** 2
        across = np.maximum((offsets**2).sum(axis=-1) - along.sum(axis=-1), 0)
        return np.sqrt(along @ (1 / self.variances[index, :-1]) + across / self.variances[index, -1])
