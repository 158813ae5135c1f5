"""Learns how far each class reaches, from the model's own training and validation windows alone."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, ward

from monitor.diagnosis.network import Matrix
from monitor.diagnosis.novelty import Novelty

Numbers = NDArray[np.integer]

_MOST_AXES = 36
_MOST_CENTRES = 32  # of one class
_WINDOWS_A_CENTRE = 8
_RIDGE = 0.02  # of a feature's variance around the centres: statistics of one IMF are nearly collinear
_WINDOW_QUANTILE = 0.995
_LEAST_SPREAD = 1.7  # farthest window over typical window; a few validation windows cannot show their own tail


def learn_novelty(
    features: Matrix, labels: Numbers, recordings: Numbers, validation: tuple[Matrix, Numbers]
) -> Novelty:
    """A window may lie as far out as validation windows do, and a long reading's mean as far as a typical one."""
    shapes = _shapes(features, labels, recordings)
    rows, truth = validation
    distances = [shapes.distances(rows[truth == index], index) for index in range(len(shapes.axes))]
    typical = np.array([max(np.median(own), 1.0) for own in distances], dtype=np.float32)
    ratios = np.concatenate([own / middle for own, middle in zip(distances, typical, strict=True)])
    spread = max(float(np.quantile(ratios, _WINDOW_QUANTILE)), _LEAST_SPREAD)
    return replace(shapes, window_reach=typical * spread, drift_reach=typical)


def _shapes(features: Matrix, labels: Numbers, recordings: Numbers) -> Novelty:
    classes = range(labels.max() + 1)
    groups = np.empty_like(labels)
    for index in classes:
        own = labels == index
        groups[own] = index * (_MOST_CENTRES + 1) + _alike(features[own], recordings[own])
    centres, groups, first = _means(features, groups)
    offsets = (features - centres[groups]).astype(np.float64)
    scales = np.maximum(offsets.std(axis=0), 1e-3 * features.std(axis=0) + 1e-9)
    offsets /= scales
    pooled = offsets.T @ offsets / len(offsets)
    axes, variances = [], []
    for index in classes:
        own = offsets[labels == index]
        # A class has too few windows for a covariance of its own, so it borrows half from all classes.
        values, vectors = np.linalg.eigh((own.T @ own / len(own) + pooled) / 2)
        kept, rest = values[-_MOST_AXES:], values[:-_MOST_AXES]
        axes.append(vectors[:, -_MOST_AXES:].T)
        variances.append(np.append(kept, rest.mean() if rest.size else 1.0) + _RIDGE)
    unknown = np.zeros(len(classes))
    parts = (centres, labels[first], scales, axes, variances, unknown, unknown)
    return Novelty(*(np.array(part, dtype=np.float32) for part in parts))


def _alike(features: Matrix, recordings: Numbers) -> Numbers:
    """A centre's number for each window of one class: one a recording, unless those are very short or very many.

    One Gaussian over unlike recordings would also cover the space between them, where other machines lie.
    """
    means, own, _ = _means(features, recordings)
    most = min(_MOST_CENTRES, max(1, len(features) // _WINDOWS_A_CENTRE))
    return own if len(means) <= most else fcluster(ward(means), most, "maxclust")[own]


def _means(features: Matrix, groups: Numbers) -> tuple[Matrix, Numbers, Numbers]:
    """Each group's mean, each row's group counted from 0, and each group's first row."""
    _, first, own = np.unique(groups, return_index=True, return_inverse=True)
    return np.stack([features[own == group].mean(axis=0) for group in range(len(first))]), own, first
