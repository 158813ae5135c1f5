import numpy as np
import pytest

from monitor.dsp.resample import resample


def tone(hz, rate):
    return np.sin(2 * np.pi * hz * np.arange(round(rate)) / rate)


@pytest.mark.parametrize("rate", [48000, 48828.125, 51200, 200000, 8000])
def test_a_tone_keeps_its_amplitude_and_phase_in_any_ratio(rate):
    result = resample(tone(3000, rate), rate, 12000)
    assert len(result) == 12000
    np.testing.assert_allclose(result[200:-200], tone(3000, 12000)[200:-200], atol=5e-3)


def test_a_tone_above_the_new_band_does_not_alias():
    assert np.abs(resample(tone(7000, 48000), 48000, 12000)[200:-200]).max() < 1e-4


def test_gravity_does_not_ring_at_the_ends():
    np.testing.assert_allclose(resample(np.ones(4800), 48000, 12000), 1, atol=1e-6)


def test_axes_do_not_mix():
    axes = np.random.default_rng(0).normal(size=(3, 4800))
    np.testing.assert_allclose(resample(axes, 48000, 12000)[1], resample(axes[1], 48000, 12000), atol=1e-5)
