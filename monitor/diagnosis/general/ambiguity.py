"""Lines that a bearing fault and some other part of the machine could both have drawn."""

from monitor.diagnosis.general import wording
from monitor.diagnosis.general.combs import strength_at
from monitor.diagnosis.general.findings import Comb, comb_near, fault_hz, tolerance
from monitor.diagnosis.general.limits import EARLY_DAMAGE_HZ
from monitor.diagnosis.general.shaft import SEARCH
from monitor.diagnosis.general.survey import Survey, sources
from monitor.diagnosis.setup import Setup

_CHEAP_CLOCK = 0.025  # slow MEMS sensors keep their rate no better than this
_HUM_STRENGTH = 4.0
_PLAIN_SCORE = 2.3
_HIDDEN_SCORE = 0.5  # what erasing the other source's lines must have cost the comb


def ambiguities(found: Survey, setup: Setup) -> list[str]:
    """A sentence for each plain comb that was put down to another source, yet lies on a fault order."""
    if not (shaft := found.shaft):
        return []
    unconfirmed = {} if shaft.locked else {f"{order}x the speed given": order * shaft.hz for order in range(2, 17)}
    clashes = [
        (source, source_hz, bearing, part)
        for source, source_hz in (sources(found, setup) | unconfirmed).items()
        for bearing in setup.bearings
        for part in bearing.fault_orders
        if abs(source_hz / fault_hz(bearing, part, shaft) - 1) <= tolerance(bearing, shaft)
    ]
    sentences = []
    for source, source_hz, bearing, part in clashes:
        seen, left = (
            max(comb_near(found.spectra, strengths, source_hz, 0.003), key=lambda comb: comb.score)
            for strengths in (found.whole, found.strengths)
        )
        if seen.score >= max(_PLAIN_SCORE, left.score + _HIDDEN_SCORE):
            sentences.append(wording.ambiguous(found, seen, source, part, fault_hz(bearing, part, shaft)))
    return sentences


def rival(found: Survey, comb: Comb, setup: Setup) -> tuple[str, str] | None:
    """What else would explain this comb if the sample rate or the speed were a little off, and what would settle it."""
    hums = strength_at(found.spectra.tones, comb.hz / found.spectra.step_hz) > _HUM_STRENGTH
    if hums and found.spectra.top_hz < EARLY_DAMAGE_HZ:
        for line_hz in found.mains_hz:
            if abs(comb.hz / (2 * line_hz) - 1) <= _CHEAP_CLOCK:
                return f"the hum of {line_hz:g} Hz mains", "An exact sample rate"
    if not found.shaft or found.shaft.locked:
        return None
    turning = sources(found, setup, mains=False)
    return next(((source, "A tachometer") for source, hz in turning.items() if abs(comb.hz / hz - 1) <= SEARCH), None)
