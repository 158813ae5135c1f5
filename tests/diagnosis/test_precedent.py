"""A stream's spans may lean on an earlier one only where the full analysis would have said the same."""

from dataclasses import replace

import numpy as np
import pytest

from monitor.diagnosis.analysis import analyse
from monitor.diagnosis.precedent import VALID_S
from monitor.diagnosis.setup import Setup
from monitor.recordings.simulator import Damage, Machine, simulate
from monitor.recordings.simulator.run import log_uniform
from monitor.records import PARTS, SUSPECT, Span, Speed
from monitor.training.general_examples import random_bearing
from monitor.training.general_simulation import random_damage, random_machine

PLAIN = Machine(seed=3)
SETUP = Setup((PLAIN.bearing,))


def span(time, machine=PLAIN, damage=None):
    samples = simulate(machine, damage=damage, seed=int(time))[None]
    return Span(time, 12_000.0, samples, Speed.constant(machine.rpm))


def followed(later, first=None):
    precedent = analyse(first or span(0), SETUP).precedent
    return analyse(later, SETUP, precedent).precedent is precedent


def test_an_unchanged_span_has_its_own_levels_and_spectra_and_lacks_none():
    first = analyse(span(0), SETUP)
    quick, full = analyse(span(3), SETUP, first.precedent), analyse(span(3), SETUP)
    assert quick.precedent is first.precedent and quick.evidence == first.evidence
    carried = {name for name in full.levels if name.startswith(("imf", *PARTS))}
    assert quick.levels == {name: (first if name in carried else full).levels[name] for name in full.levels}
    assert (quick.rpm, quick.speed_source, quick.signs) == (full.rpm, full.speed_source, full.signs)
    np.testing.assert_allclose(quick.spectra.envelope, full.spectra.envelope, rtol=1e-3)


@pytest.mark.parametrize(
    "change",
    [
        lambda same: replace(same, time=VALID_S),
        lambda same: replace(same, time=-3.0),
        lambda same: replace(same, speed=Speed.constant(1.05 * PLAIN.rpm)),
        lambda same: replace(same, speed=None),
        lambda same: replace(same, samples=same.samples * np.float32(1.3)),
        lambda same: replace(same, samples=same.samples * np.float32(0.7)),
        lambda same: replace(same, samples=np.repeat(same.samples, 3, axis=0)),
        lambda same: replace(same, samples=same.samples.clip(-0.08, 0.08)),
    ],
)
def test_any_change_brings_the_full_analysis(change):
    assert followed(span(3)) and not followed(change(span(3)))


def test_no_unmistakable_fault_hides_behind_a_sound_precedent():
    unmistakable = 0
    for seed in range(120):
        rng = np.random.default_rng([5, seed])
        machine = random_machine(rng, log_uniform(rng, 700, 3600), random_bearing(rng))
        setup, damage = Setup((machine.bearing,)), random_damage(rng, PARTS[seed % 3], log_uniform(rng, 0.4, 2))
        first, later = analyse(span(0, machine), setup), span(3, machine, damage)
        if first.evidence.log_odds < SUSPECT and (full := analyse(later, setup).evidence).fault:
            unmistakable += 1
            assert analyse(later, setup, first.precedent).evidence == full, seed
    assert unmistakable >= 40


def test_a_standing_fault_is_judged_anew_and_only_its_count_of_impacts_is_kept():
    outer, inner = Damage("outer_race", 3), Damage("inner_race", 3)
    first = analyse(span(0, damage=outer), SETUP)
    same, other = (analyse(span(3, damage=damage), SETUP, first.precedent) for damage in (outer, inner))
    assert same.evidence == analyse(span(3, damage=outer), SETUP).evidence != first.evidence
    assert same.coefficient is first.coefficient and same.coefficient.fault == "outer_race"
    assert other.coefficient.fault == "inner_race"
    assert analyse(span(3), SETUP, first.precedent) == analyse(span(3), SETUP)
