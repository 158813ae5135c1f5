"""Whose a family of envelope peaks is: it belongs to the sensor where it has grown most, and others only feel it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.general.measures import tolerance
from monitor.diagnosis.setup import Setup
from monitor.dsp.jit import jit
from monitor.dsp.loops import highest
from monitor.dsp.order_axis import point_at
from monitor.records import AlarmKind, OrderSpectra

# Vibration fades from one housing to the next. Two sensors closer than this may each have a damaged bearing.
_CLEARLY_STRONGER = 1.25
_SAME_SHARE = 1.25  # times: how well the share of a neighbour's peaks that arrives is known
SAME_ORDER = 0.008


@dataclass(frozen=True)
class Claim:
    """A sensor's sign of bearing damage, in terms that the machine's other sensors share."""

    order: float  # for one turn of the machine's stated speed; 0 if the span is too short to show one
    spacing: float  # of its sidebands
    level_g: float  # what it adds to the sensor's baseline
    located: bool  # it fits one of the sensor's own bearings
    added_g: float = 0.0  # to the sensor's whole impact level
    peaks_g: bytes = field(default=b"", repr=False)  # all that the sensor shows, as `family_level_g` takes it

    def level_at(self, order: float) -> float:
        """Of any family at this sensor."""
        return family_level_g(np.frombuffer(self.peaks_g, np.float32).copy(), order / self.spacing)

    def explains(self, order: float, level_elsewhere: Callable[[float], float]) -> bool:
        """All the peaks of one defect, its sidebands too, take the same path. So the same share of each arrives."""
        if not (order and self.order):
            return False
        return level_elsewhere(order) * self.level_g < _SAME_SHARE * level_elsewhere(self.order) * self.level_at(order)

    def includes(self, order: float, harmonics: int = 2) -> bool:
        """Whether a family at this order is the same one, or one of its first harmonics."""
        if not (order and self.order):
            return order == self.order
        return any(abs(times * self.order / order - 1) < SAME_ORDER for times in range(1, harmonics + 1))

    def outweighs(self, level_g: float, located: bool) -> bool:
        """Between sensors that feel it alike, the one whose bearing fits it has it."""
        margin = 1 / _CLEARLY_STRONGER if self.located and not located else _CLEARLY_STRONGER
        return self.level_g > margin * level_g


@dataclass(frozen=True)
class Neighbour:
    """What another sensor of the machine has shown."""

    name: str
    heard: float  # the time of its last reading that was judged
    absent: bool  # it is silent, broken or at rest, so nobody waits for it
    claim: Claim | None
    shaking: float  # how strongly it shows too much vibration; 0 if it does not
    announced: Sequence[AlarmKind]


def machine_orders(spectra: OrderSpectra | None, setup: Setup) -> float:
    """How many orders of the machine's stated speed one order of these spectra is."""
    return setup.ratio * spectra.shaft_hz / spectra.stated_hz if spectra and spectra.stated_hz else 1.0


def owner_of(claim: Claim, neighbours: Iterable[Neighbour]) -> Neighbour | None:
    """The neighbour where this family, or the one whose sideband it is, is clearly stronger."""

    def owns(other: Claim) -> bool:
        if other.includes(claim.order, 1):
            return other.outweighs(claim.level_g, claim.located)
        return other.outweighs(claim.level_at(other.order), True) and other.explains(claim.order, claim.level_at)

    stronger = [each for each in neighbours if each.claim and owns(each.claim)]
    return max(stronger, key=lambda each: each.claim.level_g if each.claim else 0.0, default=None)


@jit()
def family_level_g(peaks_g: NDArray[np.float32], order: float) -> float:
    """Of its first three harmonics together. `peaks_g` has an amplitude for each point of the order axis."""
    total = 0.0
    for harmonic in range(1, 4):
        first, last = point_at(harmonic * order * (1 - SAME_ORDER)), point_at(harmonic * order * (1 + SAME_ORDER))
        if last < len(peaks_g):
            total += float(highest(peaks_g[first : last + 1])) ** 4
    return total**0.25


def may_be_anothers(claim: Claim, setup: Setup) -> bool:
    """Whether the bearing of another sensor, known or not, could have drawn this family."""
    if not claim.located or any(not parts.bearings for parts in setup.neighbours):
        return True
    return any(
        abs(claim.order / (order * bearing.ratio * parts.ratio) - 1) < tolerance(bearing, confirmed=False)
        for parts in setup.neighbours
        for each in parts.bearings
        for bearing in each.hypotheses
        for order in (bearing.bpfo, bearing.bpfi, 2 * bearing.bsf, bearing.ftf, 2 * bearing.bpfo)
    )
