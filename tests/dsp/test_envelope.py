import numpy as np
import pytest

from monitor.dsp.envelope import envelope

RATE = 12000
TIME = np.arange(RATE) / RATE


@pytest.mark.parametrize("points", [None, 3000])
def test_envelope_is_the_modulation_whatever_lies_outside_the_band(points):
    carrier = np.cos(2 * np.pi * 3000 * TIME)
    samples = (2 + np.cos(2 * np.pi * 50 * TIME)) * carrier + 9 * np.sin(2 * np.pi * 300 * TIME) + 5
    found, rate = envelope(np.stack([samples, 2 * samples]), RATE, (2500, 3500), points=points)
    expected = 2 + np.cos(2 * np.pi * 50 * np.arange(found.shape[1]) / rate)
    assert rate < RATE / 3
    np.testing.assert_allclose(found, [expected, 2 * expected], atol=1e-9)


def test_band_above_the_nyquist_frequency_is_refused():
    with pytest.raises(ValueError, match="holds no frequency"):
        envelope(TIME, RATE, (7000, 8000))
