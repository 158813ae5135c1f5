"""The vibration of a sound bearing. It shows the fault orders too, faintly, which is what makes diagnosis hard."""

import numpy as np
from scipy import fft

from monitor.recordings.simulator.machine import Machine
from monitor.recordings.simulator.run import Curve, Run, Signal, cosine, log_uniform, unit_rms

_TABLE_POINTS = 8192


def background(run: Run, machine: Machine, cage: Curve) -> Signal:
    """Rolling noise that pulses a little with shaft, cage and elements; hiss; and tones. Of about unit RMS."""
    traits, bearing = machine.traits("background"), machine.bearing
    shaft = bearing.ratio * run.turns
    outer = cage * bearing.bpfo / bearing.ftf
    inner = (bearing.bpfo + bearing.bpfi) * shaft - outer
    pulsing = 1 + log_uniform(traits, 0.005, 0.25) * _pulses(run.turns, traits)
    for cycles, share in ((outer, 1.0), (inner, 0.7), (cage, 0.8), (2 * bearing.bsf * cage / bearing.ftf, 0.25)):
        pulsing += np.float32(machine.ripple * share * traits.uniform(0.1, 1.2)) * _pulses(cycles, traits)
    total = run.ring(pulsing * run.noise(), traits, spread=0.7, slope=traits.uniform(-0.8, 0.3))
    total += log_uniform(traits, 0.03, 0.5) * run.noise()
    amplitudes = traits.lognormal(0, 0.6, 6) / np.arange(1, 7)
    total += log_uniform(traits, 0.01, 0.5) * unit_rms(run.tones(run.turns, run.top_hz, amplitudes, traits))
    if machine.waviness:
        shaft_hz = bearing.ratio * run.top_hz
        force = _periodic(run, outer, bearing.bpfo * shaft_hz, traits)
        force += _periodic(run, inner, bearing.bpfi * shaft_hz, traits) * (1 + cosine(shaft))
        force += _periodic(run, shaft, shaft_hz, traits)
        total += np.float32(machine.waviness) * run.ring(force, traits)
    return total


def _pulses(cycles: Curve, traits: np.random.Generator) -> Signal:
    """Once a cycle, from a sine to a short pulse, with the power of a unit sine."""
    pulses = np.exp(np.float32(log_uniform(traits, 0.3, 15)) * (cosine(cycles + traits.random()) - 1))
    return unit_rms(pulses - pulses.mean()) * np.float32(0.5**0.5)


def _periodic(run: Run, cycles: Curve, top_hz: float, traits: np.random.Generator) -> Signal:
    """Many harmonics of uneven strength and unrelated phase: the same smooth shape each cycle, with no blow in it."""
    count = _TABLE_POINTS // 16
    harmonics = traits.lognormal(0, 1.0, count) * np.exp(2j * np.pi * traits.random(count))
    harmonics[0] = harmonics[int(0.45 * run.rate / max(top_hz, 1)) + 1 :] = 0
    shape = unit_rms(fft.irfft(harmonics, _TABLE_POINTS)) * np.float32(traits.lognormal(0, 0.7))
    return shape[(cycles * _TABLE_POINTS).astype(np.int64) % _TABLE_POINTS]
