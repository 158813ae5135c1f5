"""The kernel's laws. test_eemd_targets.py runs this file again for other processors."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.signal import find_peaks

from monitor.dsp.eemd_sifting import add_imfs


def imfs_of(*signals, sifts=10, imfs=9):
    totals = np.zeros((imfs, len(signals[0])))
    add_imfs(totals, signals, sifts)
    return totals


def noise(n, seed=0):
    return np.random.default_rng(seed).standard_normal(n)


def sifted_by_scipy(x):
    """One sift in float64, and the samples far enough from the ends for their handling not to matter."""
    maxima, minima = find_peaks(x)[0], find_peaks(-x)[0]
    upper, lower = (CubicSpline(knots, x[knots])(np.arange(len(x))) for knots in (maxima, minima))
    return x - (upper + lower) / 2, slice(maxima[12], maxima[-13])


TIME = np.arange(9001)
SHAPES = {
    "noise, over many tiles": noise(9001),
    "a knot at every sample": (-1.0) ** TIME * (9 + noise(9001)),
    "slow": np.sin(TIME / 20) + 0.5 * np.sin(TIME / 47),
    "uneven knots": np.sin(TIME / 13) + noise(9001) * (TIME % 400 < 30),
    "plateaus and stairs": np.round(3 * np.sin(TIME / 11) + 0.4 * noise(9001)),
    "plateaus longer than a block": np.clip(np.sin(TIME / 25) + 0.2 * np.sin(TIME / 61), -0.3, 0.3),
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_sift_equals_scipys_splines(name):
    expected, middle = sifted_by_scipy(SHAPES[name])
    np.testing.assert_allclose(imfs_of(SHAPES[name], sifts=1, imfs=1)[0, middle], expected[middle], atol=1e-4)


def test_every_length_treats_both_ends_alike():
    for n in [*range(2, 80), *range(940, 990)]:
        x = noise(n, seed=n)
        np.testing.assert_allclose(imfs_of(x[::-1], sifts=2, imfs=2)[:, ::-1], imfs_of(x, sifts=2, imfs=2), atol=1e-4)


@pytest.mark.parametrize("name", SHAPES)
def test_maxima_and_minima_are_treated_alike(name):
    np.testing.assert_array_equal(imfs_of(-SHAPES[name]), -imfs_of(SHAPES[name]))


@pytest.mark.parametrize("cycles", [2, 3.3, 40])
@pytest.mark.parametrize("phase", [0.3, 1.2, 2.2, 4.0])
def test_a_tone_survives_up_to_the_ends(cycles, phase):
    tone = np.sin(np.linspace(0, 2 * np.pi * cycles, 1200) + phase)
    np.testing.assert_allclose(imfs_of(tone + 0.5)[0], tone, atol=0.01)


def test_tones_are_separated_fastest_first():
    tones = [np.sin(2 * np.pi * TIME / period) for period in (23, 151, 997)]
    np.testing.assert_allclose(imfs_of(sum(tones))[:3, 3000:-3000], np.array(tones)[:, 3000:-3000], atol=0.05)


def test_rounding_adds_no_extrema_to_slow_imfs():
    turns = [len(find_peaks(imf)[0]) for imf in imfs_of(noise(100_000), imfs=12)]
    octaves = np.log2(np.divide(turns[:-1], turns[1:]))
    np.testing.assert_allclose(octaves, 1, atol=0.3)


def test_a_trend_holds_no_imf():
    assert not imfs_of(np.sin(np.linspace(0, 6, 500))).any()


@pytest.mark.parametrize("n", [7, 64, 1201])
def test_one_trial_leaves_nothing_behind_for_the_next(n):
    signals = [1000 * noise(n), np.arange(n), np.sin(np.arange(n) / 5), noise(n, seed=1)]
    np.testing.assert_allclose(imfs_of(*signals), sum(map(imfs_of, signals)), rtol=0, atol=1e-9)
