import numpy as np
import pytest

from monitor.training.reach import learn_novelty


def learn(centres, labels, windows=60):
    """A novelty check for recordings around `centres`, and a way to draw more windows."""
    generator = np.random.default_rng(0)

    def around(points):
        return (points + generator.normal(size=points.shape)).astype(np.float32)

    recordings = np.repeat(np.arange(len(centres)), windows)
    truth = np.array(labels)[recordings]
    novelty = learn_novelty(around(centres[recordings]), truth, recordings, (around(centres[recordings]), truth))
    return novelty, lambda centre, count: around(np.tile(centre, (count, 1)))


@pytest.mark.parametrize("features", [4, 36, 200])
@pytest.mark.parametrize("windows", [1, 30])
def test_own_readings_are_known_and_distant_ones_are_not(features, windows):
    centres = np.array([[0.0], [5.0]]) * np.ones(features)
    novelty, draw = learn(centres, [0, 1], 200)
    assert np.mean([novelty.strangeness(draw(centres[0], windows), 0) > 1 for _ in range(200)]) <= 0.02
    assert novelty.strangeness(draw(centres[0] - 4, windows), 0) > 1


def test_a_long_reading_shows_a_shift_that_one_window_hides():
    novelty, draw = learn(np.array([[0.0] * 36, [5.0] * 36]), [0, 1], 200)
    shifted = draw(np.full(36, 1.2), 30)
    assert np.median([novelty.strangeness(window[None], 0) for window in shifted]) < 1 < novelty.strangeness(shifted, 0)


@pytest.mark.parametrize(("copies", "windows"), [(1, 60), (40, 2)])
def test_the_space_between_unlike_recordings_of_one_class_is_unknown(copies, windows):
    centres = np.repeat([[0.0] * 20, [10.0] * 20, [-10.0] * 20], copies, axis=0)
    novelty, draw = learn(centres, np.repeat([0, 0, 1], copies), windows)
    assert novelty.strangeness(draw(np.full(20, 10.0), 10), 0) < 1 < novelty.strangeness(draw(np.full(20, 5.0), 10), 0)
