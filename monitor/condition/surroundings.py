"""How strongly a family of peaks shows in one reading, and which of the neighbours' families are only felt there."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from monitor.condition.attribution import SAME_ORDER, Claim, Neighbour, machine_orders
from monitor.condition.baseline import Usual
from monitor.condition.spectral_memory import AVERAGED_READINGS, Comparison, SpectralMemory
from monitor.diagnosis.setup import Setup
from monitor.dsp.jit import jit
from monitor.dsp.loops import highest
from monitor.dsp.order_axis import POINTS, point_at
from monitor.records import Evidence, Fault, OrderSpectra, Reading

_NOISE_PEAK = 7.0  # times the noise floor, that one reading seldom passes
_SAME_SHARE = 1.25  # times: how well the share of a neighbour's peaks that arrives here is known
_BANDS = np.array([0, 2, 3, 4, 5])  # the high frequencies, and the four quarters


class Surroundings:
    """Orders are on the reading's own axis. `scale` takes them to the machine's stated speed, which sensors share."""

    def __init__(
        self, reading: Reading, setup: Setup, usual: Usual, memory: SpectralMemory, now: Comparison | None
    ) -> None:
        self._spectra, self._memory, self._now = reading.spectra, memory, now
        usual_g = usual.levels.get("impact_g", 0.0)
        self._added_g = math.sqrt(max(reading.levels.get("impact_g", 0.0) ** 2 - usual_g**2, 0.0))
        self.scale = machine_orders(reading.spectra, setup)
        self.felt: list[Claim] = []  # the neighbours' families that are clearly weaker here
        self._shares: list[tuple[Neighbour, float]] = []  # how much of each of those reaches this sensor
        self.feels: str | None = None  # the sensor whose damage shows here
        self.only_feels = False  # and that is enough to explain how much the impact level has grown here

    def listen(self, neighbours: Iterable[Neighbour], own: Claim | None) -> None:
        self.felt, self._shares, self.feels, self.only_feels = [], [], None, False
        for each in neighbours:
            if not (claim := each.claim):
                continue
            level_g = self._level_g(claim.order / self.scale)
            if claim.outweighs(level_g, not own or own.located or not claim.includes(own.order)):
                self.felt.append(claim)
                self._shares.append((each, level_g / claim.level_g))
                self.feels = each.name if level_g else self.feels
                self.only_feels |= bool(level_g) and self._added_g <= claim.added_g

    def is_anothers(self, order: float, part: Fault) -> bool:
        """Beside a neighbour's damage, only a race or a rolling element is told apart as this bearing's own."""
        if self.feels and part in ("cage", "unlocated"):
            return True
        return self.source_of(order * self.scale) is not None

    def own_evidence(self, evidence: Evidence) -> Evidence:
        """The strongest that is not a neighbour's, if there is any."""
        shaft_hz = self._spectra.shaft_hz if self._spectra else math.inf
        own = (each for each in (evidence, *evidence.runners_up) if not self.is_anothers(each.hz / shaft_hz, each.part))
        return next(own, evidence)

    def source_of(self, machine_order: float) -> Neighbour | None:
        """All the peaks of one defect, its sidebands too, take the same path. So the same share of each arrives."""
        level_g = self.level_at(machine_order) if self._shares else 0.0
        for each, share in self._shares:
            if each.claims(machine_order):
                return each
            if machine_order and each.level_at and level_g < _SAME_SHARE * share * each.level_at(machine_order):
                return each
        return None

    def level_at(self, machine_order: float) -> float:
        return self._level_g(machine_order / self.scale)

    def claim(self, order: float, located: bool) -> Claim:
        return Claim(order * self.scale, self.scale, self._level_g(order), located, self._added_g)

    def _level_g(self, order: float) -> float:
        if not (order and self._spectra):
            return self._added_g
        memory, now = self._memory, self._now
        average = memory.excess[-1] if now and memory.excess is not None else None
        averaged = min(memory.averaged, 2 * AVERAGED_READINGS[-1])
        return family_level_g(self._spectra, order, now.usual if now else None, average, averaged)


def family_level_g(
    spectra: OrderSpectra, order: float, usual: NDArray | None, average: NDArray | None, averaged: int
) -> float:
    """The amplitude of the impacts that a family adds to the baseline, from the reading or from a running average."""
    excess = spectra.envelope - (1 if usual is None else usual) - np.float32(_NOISE_PEAK - 1)
    if average is not None:
        excess = np.maximum(excess, average - np.float32(4 / math.sqrt(averaged)))
    return _amplitude_g(excess, spectra.noise_g2, order)


@jit()
def _amplitude_g(excess: NDArray[np.float32], noise_g2: NDArray[np.float32], order: float) -> float:
    level_g2 = 0.0
    for band in _BANDS:
        power = 0.0
        for harmonic in range(1, 4):
            first, last = point_at(harmonic * order * (1 - SAME_ORDER)), point_at(harmonic * order * (1 + SAME_ORDER))
            if last < POINTS:
                power += max(float(highest(excess[band, first : last + 1])), 0.0)
        level_g2 = max(level_g2, float(noise_g2[band]) * math.sqrt(power))
    return math.sqrt(level_g2)
