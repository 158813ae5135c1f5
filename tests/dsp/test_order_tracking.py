import numpy as np
import pytest

from monitor.dsp.order_tracking import along_speed, by_angle
from monitor.records import Speed

RATE = 4000
TIME = np.arange(2 * RATE) / RATE
RUN_UP = Speed(np.array([0.0, 2.0]), np.array([10.0, 30.0]), "tachometer")
TURNS = 10 * TIME + 5 * TIME**2


def test_an_order_that_chirps_in_time_is_a_tone_in_angle():
    found = by_angle(np.sin(2 * np.pi * 5.43 * TURNS), RATE, RUN_UP, 32)
    assert len(found) == 40 * 32
    np.testing.assert_allclose(found[10:-10], np.sin(2 * np.pi * 5.43 * np.arange(10, 1270) / 32), atol=3e-3)


def test_orders_above_half_the_steps_a_turn_do_not_alias():
    assert np.abs(by_angle(np.sin(2 * np.pi * 25 * TURNS), RATE, RUN_UP, 32)[10:-10]).max() < 3e-3


def test_an_offset_stays_exact_up_to_the_ends_in_every_row():
    found = by_angle(np.ones((2, 3, len(TIME))) * 7, RATE, RUN_UP, 16)
    np.testing.assert_allclose(found, np.full((2, 3, 640), 7), rtol=1e-5)


def test_a_standing_shaft_gives_no_samples():
    assert by_angle(TIME, RATE, Speed.constant(0), 32).shape == (0,)


def test_a_steady_recording_follows_the_speed_curve():
    found = along_speed(np.sin(2 * np.pi * 3 * 25 * TIME), RATE, 25, RUN_UP, len(TIME))
    np.testing.assert_allclose(found[30:], np.sin(2 * np.pi * 3 * TURNS)[30:], atol=3e-3)


def test_a_recording_too_short_for_the_curve_is_not_padded():
    with pytest.raises(ValueError, match="recorded samples"):
        along_speed(TIME, RATE, 10, RUN_UP, len(TIME))
