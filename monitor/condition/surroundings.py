"""How strongly each peak shows in one reading, and which of the neighbours' families are only felt there."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from monitor.condition.attribution import Claim, Neighbour, family_level_g, machine_orders
from monitor.condition.baseline import Usual
from monitor.condition.spectral_memory import AVERAGED_READINGS, Comparison, SpectralMemory
from monitor.diagnosis.setup import Setup
from monitor.records import Evidence, Fault, Reading

_NOISE_PEAK = 7.0  # times the noise floor, that one reading seldom passes
_BANDS = [0, 2, 3, 4, 5]  # the high frequencies, and the four quarters


class Surroundings:
    """Orders are on the reading's own axis. `scale` takes them to the machine's stated speed, which sensors share."""

    def __init__(
        self, reading: Reading, setup: Setup, usual: Usual, memory: SpectralMemory, now: Comparison | None
    ) -> None:
        self._spectra, self._memory, self._now = reading.spectra, memory, now
        usual_g = usual.levels.get("impact_g", 0.0)
        self._added_g = math.sqrt(max(reading.levels.get("impact_g", 0.0) ** 2 - usual_g**2, 0.0))
        self._alone = not setup.neighbours
        self.scale = machine_orders(reading.spectra, setup)
        self.felt: list[Claim] = []  # the neighbours' families that are clearly weaker here
        self.feels: str | None = None  # the sensor whose damage shows here
        self.only_feels = False  # and that is enough to explain how much the impact level has grown here

    def listen(self, neighbours: Iterable[Neighbour], own: Claim | None) -> None:
        for each in neighbours:
            if not (claim := each.claim):
                continue
            level_g = self._level_at(claim.order)
            if claim.outweighs(level_g, not own or own.located or not claim.includes(own.order)):
                self.felt.append(claim)
                self.feels = each.name if level_g else self.feels
                self.only_feels |= bool(level_g) and self._added_g <= claim.added_g

    def is_anothers(self, order: float, part: Fault) -> bool:
        """Beside a neighbour's damage, only a race or a rolling element is told apart as this bearing's own."""
        if self.feels and part in ("cage", "unlocated"):
            return True
        machine_order = order * self.scale
        return any(
            each.includes(machine_order, 1) or each.explains(machine_order, self._level_at) for each in self.felt
        )

    def own_evidence(self, evidence: Evidence) -> Evidence:
        """The strongest that is not a neighbour's, if there is any."""
        shaft_hz = self._spectra.shaft_hz if self._spectra else math.inf
        own = (each for each in (evidence, *evidence.runners_up) if not self.is_anothers(each.hz / shaft_hz, each.part))
        return next(own, evidence)

    def claim(self, order: float, located: bool) -> Claim:
        machine_order, peaks = order * self.scale, b"" if self._alone else self._peaks_g.tobytes()
        return Claim(machine_order, self.scale, self._level_at(machine_order), located, self._added_g, peaks)

    def _level_at(self, machine_order: float) -> float:
        if not (machine_order and self._spectra):
            return self._added_g
        return family_level_g(self._peaks_g, machine_order / self.scale)

    @cached_property
    def _peaks_g(self) -> NDArray[np.float32]:
        """The amplitude of the impacts that each point adds to the baseline, by the reading or a running average."""
        if not (spectra := self._spectra):
            return np.zeros(0, np.float32)
        memory, now = self._memory, self._now
        excess = spectra.envelope - (now.usual if now else 1) - np.float32(_NOISE_PEAK - 1)
        if now and memory.excess is not None:
            averaged = min(memory.averaged, 2 * AVERAGED_READINGS[-1])
            excess = np.maximum(excess, memory.excess[-1] - np.float32(4 / math.sqrt(averaged)))
        swings_g2 = spectra.noise_g2[_BANDS, None] * np.sqrt(np.maximum(excess[_BANDS], 0))
        return np.sqrt(swings_g2.max(axis=0))
