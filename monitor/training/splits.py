"""Which windows train a model, which calibrate it, and which test it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Numbers = NDArray[np.integer]

_PARTS = 5  # three train, one calibrates, one tests


@dataclass(frozen=True, eq=False)
class Split:
    training: Mask
    validation: Mask
    test: Mask


def places(groups: NDArray) -> Numbers:
    """How many earlier rows each row's group has."""
    order = np.argsort(groups, kind="stable")
    found = np.empty(len(groups), dtype=int)
    found[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return found


def shares(groups: NDArray) -> NDArray[np.float64]:
    """Where each row lies among the rows of its group, from 0 to 1."""
    _, own, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return (places(own) + 0.5) / sizes[own]


def default_split(labels: Numbers, recordings: Numbers, tracks: Numbers, seed: int) -> Split:
    """Each recording's first 60% trains, the next 20% validates and the last 20% tests. Rows are in time order.

    Neighbouring windows are alike, so shuffling them would flatter the model. Recordings that are too short to cut
    are dealt out whole.
    """
    position = shares(tracks)
    short = np.bincount(tracks)[tracks] < _PARTS
    turn = np.random.default_rng(seed).permutation(recordings.max() + 1)[recordings]
    for label in np.unique(labels[short]):
        rows = short & (labels == label)
        _, own = np.unique(turn[rows], return_inverse=True)
        if own.max() + 1 >= _PARTS:
            position[rows] = (own + 0.5) / (own.max() + 1)
        else:
            position[rows] = shares(labels[rows])  # too few for that as well: end to end
    part = (position * _PARTS).astype(int)
    return Split(part < _PARTS - 2, part == _PARTS - 2, part == _PARTS - 1)


def some_recordings(labels: Numbers, recordings: Numbers, seed: int) -> Mask:
    """The rows of a fifth of each class's recordings: at least one, but never its only one."""
    generator = np.random.default_rng(seed)
    chosen = []
    for label in np.unique(labels):
        own = generator.permutation(np.unique(recordings[labels == label]))
        chosen += list(own[1:][: max(1, len(own) // _PARTS)])
    return np.isin(recordings, chosen)
