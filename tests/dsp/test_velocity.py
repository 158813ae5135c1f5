import numpy as np
import pytest

from monitor.dsp.velocity import PowerSpectrum, iso_band_hz


def tone(hz, rate, seconds, peak_g=0.5):
    return (peak_g * np.sin(2 * np.pi * hz * np.arange(round(rate * seconds)) / rate + 0.7)).astype(np.float32)


def closed_form_mm_s(hz, peak_g=0.5):
    return peak_g * 9806.65 / (2 * np.pi * hz) / np.sqrt(2)


@pytest.mark.parametrize(("rate", "seconds"), [(12000, 3), (20480, 1), (2600, 3), (51200, 1.0003)])
def test_tones_across_the_iso_band_match_the_closed_form(rate, seconds):
    for hz in np.geomspace(10, 1000, 40):
        measured = PowerSpectrum.of(tone(hz, rate, seconds), rate).velocity_mm_s(*iso_band_hz(1500))
        assert measured == pytest.approx(closed_form_mm_s(hz), rel=0.01), hz


@pytest.mark.parametrize("hz", [3, 7, 1100, 4000])
def test_tones_outside_the_band_do_not_count(hz):
    assert PowerSpectrum.of(tone(hz, 12000, 3), 12000).velocity_mm_s(10, 1000) < 0.01 * closed_form_mm_s(hz)


def test_a_slow_shaft_is_inside_its_own_band():
    measured = PowerSpectrum.of(tone(4, 12000, 6), 12000).velocity_mm_s(*iso_band_hz(240))
    assert measured == pytest.approx(closed_form_mm_s(4), rel=0.01)


def test_the_bins_sum_to_the_mean_square():
    assert PowerSpectrum.of(tone(313, 12000, 1.01), 12000).power.sum() == pytest.approx(0.5**2 / 2, rel=0.001)
