import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from monitor.training.splits import default_split, some_recordings

LENGTHS = st.lists(st.integers(1, 4) | st.integers(5, 60), min_size=1, max_size=14).filter(lambda own: sum(own) >= 10)
CLASSES = st.lists(LENGTHS, min_size=2, max_size=4)


def rows(classes):
    lengths = np.concatenate(classes)
    return np.repeat(np.arange(len(classes)), list(map(sum, classes))), np.repeat(np.arange(len(lengths)), lengths)


@given(CLASSES, st.integers(0, 9))
def test_windows_of_a_recording_are_never_shuffled_and_every_class_is_in_every_part(classes, seed):
    labels, recordings = rows(classes)
    split = default_split(labels, recordings, recordings, seed)
    parts = np.array([split.training, split.validation, split.test])
    assert (parts.sum(axis=0) == 1).all()
    assert all(set(labels[part]) == set(labels) for part in parts)
    for recording in set(recordings):
        assert (np.diff(parts.argmax(axis=0)[recordings == recording]) >= 0).all()


def test_the_axes_of_a_recording_are_cut_at_the_same_time():
    tracks = np.repeat([0, 1, 2], 10)
    test = default_split(0 * tracks, 0 * tracks, tracks, 0).test.reshape(3, 10)
    assert (test == (np.arange(10) >= 8)).all()


@given(CLASSES, st.integers(0, 9))
def test_recordings_are_held_out_whole_and_no_class_is_emptied(classes, seed):
    labels, recordings = rows(classes)
    held = some_recordings(labels, recordings, seed)
    assert not set(recordings[held]) & set(recordings[~held])
    assert set(labels[~held]) == set(labels)
    assert set(labels[held]) == {label for label, own in enumerate(classes) if len(own) > 1}
