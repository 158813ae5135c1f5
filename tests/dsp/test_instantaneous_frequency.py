import numpy as np
import pytest

from monitor.dsp.instantaneous_frequency import correlated_imfs, instantaneous_frequency

RATE = 500
TIME = np.arange(3 * RATE) / RATE
NOISE = np.random.default_rng(0).normal(size=len(TIME))


@pytest.mark.parametrize("true_hz", [20 + 0 * TIME, 15 + 6 * TIME, 20 + 6 * np.sin(TIME)])
def test_the_curve_holds_to_both_ends_beside_a_harmonic_and_noise(true_hz):
    phase = 2 * np.pi * np.cumsum(true_hz) / RATE
    found = instantaneous_frequency(np.cos(phase) + 0.5 * np.cos(2 * phase + 1) + 0.2 * NOISE, RATE, (10, 40))
    np.testing.assert_allclose(found.hz, true_hz, rtol=0.015)
    assert found.doubt < 0.01


def test_noise_gives_a_curve_that_is_marked_as_doubtful():
    assert instantaneous_frequency(NOISE, RATE, (10, 40)).doubt > 0.02


def test_imfs_that_hardly_correlate_are_dropped():
    main = np.cos(2 * np.pi * 40 * TIME)
    assert np.std((correlated_imfs(main + 0.1 * np.cos(2 * np.pi * 4 * TIME)) - main)[100:-100]) < 0.02
