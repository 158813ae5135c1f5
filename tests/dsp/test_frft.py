import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial.hermite import Hermite

import monitor
from monitor.dsp.frft import focusing_order
from monitor.errors import BadInput


def grid(n):
    return (np.arange(n) - n // 2) / np.sqrt(n)


@pytest.mark.parametrize("n", [255, 256])
@pytest.mark.parametrize("order", [-2.7, -0.5, 0.2236, 0.5, 1, 1.5, 1.597, 2, 3.3, 9.1])
def test_hermite_gauss_functions_only_turn_in_phase(n, order):
    for degree in range(7):
        mode = Hermite.basis(degree)(np.sqrt(2 * np.pi) * grid(n)) * np.exp(-np.pi * grid(n) ** 2)
        expected = np.exp(-0.5j * np.pi * degree * order) * mode
        np.testing.assert_allclose(monitor.frft(mode, order), expected, atol=1e-9)


@pytest.mark.parametrize("n", [1, 2, 101, 128])
def test_order_one_is_the_centred_fft(n):
    x = np.random.default_rng(0).normal(size=n)
    expected = np.fft.fftshift(np.fft.fft(np.fft.ifftshift(x), norm="ortho"))
    np.testing.assert_allclose(monitor.frft(x, 1), expected, atol=1e-12)


@pytest.mark.parametrize("slope", [-0.8, -0.2658, 0.1, 0.6])
@pytest.mark.parametrize("n", [1023, 1024])
def test_a_chirp_focuses_at_the_order_of_the_formula(n, slope):
    chirp = np.exp(1j * np.pi * slope * grid(n) ** 2) * np.hanning(n)
    orders = np.arange(0.2, 1.8, 0.005)
    best = orders[np.argmax([np.abs(monitor.frft(chirp, order)).max() for order in orders])]
    assert best == pytest.approx(focusing_order(slope), abs=0.005)


@given(
    n=st.integers(1, 600) | st.sampled_from([16383, 16384]),
    order=st.floats(-9, 9) | st.sampled_from([0.5, -0.5, 1.5, 2.5]),
    dtype=st.sampled_from([np.float32, np.float64]),
)
def test_white_noise_keeps_its_energy_and_comes_back(n, order, dtype):
    x = np.random.default_rng(n).normal(size=n).astype(dtype)
    there = monitor.frft(x, order)
    assert np.linalg.norm(there) == pytest.approx(np.linalg.norm(x), rel=1e-5)
    np.testing.assert_allclose(monitor.frft(there, -order), x, atol=1e-5, rtol=0)


def test_a_batch_equals_its_rows_and_is_left_as_it_was():
    x = np.random.default_rng(0).normal(size=(2, 3, 50)) + 0j
    before = x.copy()
    np.testing.assert_allclose(monitor.frft(x, -0.7)[1, 2], monitor.frft(x[1, 2].tolist(), -0.7), atol=1e-12)
    np.testing.assert_array_equal(x, before)


@pytest.mark.parametrize(
    ("slope", "order"),
    [(-2.729, 0.2236), (-0.934, 0.5217), (-0.5491, 0.6803), (-0.2658, 0.8346), (-1.0802, 0.4755), (1.363, 1.5970)],
)
def test_the_papers_worked_orders(slope, order):
    """The paper prints the last as 1.579, with two digits swapped."""
    assert focusing_order(slope) == pytest.approx(order, abs=1e-4)


@pytest.mark.parametrize(("x", "order"), [([], 1), (3.0, 1), (["a"], 1), ([1, np.nan], 1), ([1, 2], np.inf)])
def test_unusable_input_is_named(x, order):
    with pytest.raises(BadInput):
        monitor.frft(x, order)
