"""Makes a network's probabilities mean what they say, by temperature scaling (Guo et al., 2017)."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from monitor.diagnosis.network import Network

_TEMPERATURES = (0.2, 20.0)
_BINS = 10


def calibrated(network: Network, features: NDArray[np.floating], labels: NDArray[np.integer]) -> Network:
    """`network` at the temperature that best predicts rows it was not trained on."""
    logits = replace(network, temperature=1.0).logits(features).astype(np.float64)
    # As in Platt's scaling, n rows without a mistake still leave a doubt of 1 in n + 2.
    doubt = 1 / (len(labels) + 2)
    targets = np.where(np.eye(logits.shape[1], dtype=bool)[labels], 1 - doubt, doubt / (logits.shape[1] - 1))
    best = minimize_scalar(lambda heat: -(targets * log_softmax(logits / heat, axis=1)).sum(), bounds=_TEMPERATURES)
    return replace(network, temperature=float(best.x))


def calibration_error(probabilities: NDArray[np.floating], labels: NDArray[np.integer]) -> float:
    """The mean gap between confidence and accuracy, over ten bins of confidence."""
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(labels))
