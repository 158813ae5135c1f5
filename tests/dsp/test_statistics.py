import numpy as np
import pytest

from monitor.dsp.statistics import NAMES, PAPER_SELECTION, statistics
from monitor.errors import BadInput

FACTORS = [name for name in NAMES if name.endswith("_factor")]


def test_each_statistic_follows_its_equation():
    rms = (98 / 4) ** 0.5
    by_hand = {
        "mean": -1,
        "maximum": 4,
        "peak_to_peak": 13,
        "rms": rms,
        "kurtosis": 6818 / 4 / rms,
        "waveform_factor": rms / 3.5,
        "peak_factor": 9 / rms,
        "kurtosis_factor": 6818 / 4 / rms**4,
        "pulse_factor": 9 / 3.5,
        "margin_factor": 9 / 1.5**2,
    }
    assert dict(zip(NAMES, statistics([1, 4, -9, 0], NAMES), strict=True)) == pytest.approx(by_hand)


def test_default_is_the_papers_selection_over_the_last_axis():
    rows = np.random.default_rng(0).standard_normal((2, 9, 1200))[..., ::2]
    found = statistics(rows)
    assert PAPER_SELECTION == ("kurtosis", "peak_factor", "pulse_factor", "margin_factor")
    assert found.shape == (2, 9, 4)
    np.testing.assert_allclose(found[1, 3], statistics(rows[1, 3], PAPER_SELECTION[::-1])[::-1])


@pytest.mark.parametrize("scale", [1e-310, 1e-90, 9.81, 1e300])
def test_factors_do_not_depend_on_the_unit(scale):
    row = np.random.default_rng(1).standard_normal(500)
    np.testing.assert_allclose(statistics(scale * row, FACTORS), statistics(row, FACTORS))


def test_integers_do_not_overflow():
    counts = np.array([-32768, 32767, 5], np.int16)
    np.testing.assert_allclose(statistics(counts, NAMES), statistics(counts.astype(float), NAMES))


def test_a_missing_imf_gives_no_nan():
    assert list(statistics(np.zeros(100), NAMES)) == [name in FACTORS for name in NAMES]


@pytest.mark.parametrize(
    ("rows", "names", "cause"),
    [([1, np.nan], NAMES, "NaN"), ([-np.inf], NAMES, "infinity"), ([], NAMES, "shape"), ([1], ["crest"], "crest")],
)
def test_bad_input_is_named(rows, names, cause):
    with pytest.raises(BadInput, match=cause):
        statistics(rows, names)
