"""Whether a stream's span is so like an earlier one that the costliest steps need not be taken again.

The limits come from simulated machines with faint damage, in which no unmistakable fault stayed within them.
"""

from collections.abc import Sequence

import numpy as np

from monitor.diagnosis.envelope_spectra import REMEMBERED_ROWS
from monitor.diagnosis.harmonics import strongest_family
from monitor.diagnosis.peaks import Peaks
from monitor.records import Outline, Precedent, Span, Speed

VALID_S = 30.0
_SAME_SPEED = 0.02
_NOISE_SCORE, _SCORE_MARGIN = 2.0, 0.3  # of the strongest family of peaks
_SAME_POWER, _SAME_KURTOSIS = 1.2, 1.15  # times, in any band


def outline_of(found: Sequence[Peaks]) -> Outline:
    rows = slice(REMEMBERED_ROWS)
    return Outline(
        np.array([strongest_family(each.unexplained[rows], *each.search_range)[2] for each in found]),
        np.array([each.spectra.band_power_g2[rows] for each in found]),
        np.array([each.spectra.kurtosis[rows] for each in found]),
    )


def applies_to(precedent: Precedent, span: Span, speed: Speed | None) -> bool:
    """The span is recent, and was taken in the same way at the same speed."""
    speeds = speed.mean_hz(span.duration_s) if speed else 0.0, precedent.stated_hz or 0.0
    return (
        0 < span.time - precedent.time < VALID_S
        and (span.rate, span.samples.shape) == (precedent.rate, precedent.shape)
        and max(speeds) <= (1 + _SAME_SPEED) * min(speeds)
    )


def is_unchanged(now: Outline, then: Outline) -> bool:
    return now.scores.shape == then.scores.shape and bool(
        (now.scores < np.maximum(then.scores + _SCORE_MARGIN, _NOISE_SCORE)).all()
        and (now.kurtosis < _SAME_KURTOSIS * then.kurtosis).all()
        and (now.power_g2 < _SAME_POWER * then.power_g2).all()
        and (then.power_g2 < _SAME_POWER * now.power_g2).all()
    )
