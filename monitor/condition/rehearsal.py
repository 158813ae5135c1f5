"""Runs the judgement's kernels once, so that none is compiled or loaded while readings wait."""

from dataclasses import replace

import numpy as np

from monitor.bearings.catalogue import look_up
from monitor.condition.attribution import family_level_g
from monitor.condition.peak_growth import Proposal, growth_of, log_odds_of, propose
from monitor.condition.spectral_memory import SpectralMemory
from monitor.diagnosis.envelope_spectra import REMEMBERED_ROWS
from monitor.diagnosis.setup import Setup
from monitor.dsp.order_axis import POINTS
from monitor.records import OrderSpectra


def rehearse_judgement(setup: Setup) -> None:
    """It also proves the setup's growth model."""
    setup, memory = replace(setup, bearings=(look_up("6205"),)), SpectralMemory()
    flat = np.ones((REMEMBERED_ROWS, POINTS), np.float32)
    sound = OrderSpectra(25.0, 25.0, True, 75.0, (), flat, flat[:, 0].copy(), flat[0])
    for _ in range(2):
        memory.learn("", sound, freely=True)
    now = memory.compare("", replace(sound, envelope=100 * flat), 2.0)
    assert now
    memory.average(now)
    growth = growth_of(memory, now, setup, ())
    assert growth
    propose(growth, now, setup, None)
    log_odds_of(Proposal(3.6, 0.0, 0, ((2.0,),), (1.0,), 9.0, 3.0, "unlocated"), now)
    family_level_g(now.usual[0], 3.6)
