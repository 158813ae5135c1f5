"""Whose a family of envelope peaks is: it belongs to the sensor where it has grown most, and others only feel it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from monitor.diagnosis.general.measures import tolerance
from monitor.diagnosis.setup import Setup
from monitor.records import AlarmKind, OrderSpectra

# Vibration fades from one housing to the next. Two sensors closer than this may each have a damaged bearing.
_CLEARLY_STRONGER = 1.25
SAME_ORDER = 0.008


@dataclass(frozen=True)
class Claim:
    """A sensor's sign of bearing damage, in terms that the machine's other sensors share."""

    order: float  # for one turn of the machine's stated speed; 0 if the span is too short to show one
    spacing: float  # of its sidebands
    level_g: float  # what it adds to the sensor's baseline
    located: bool  # it fits one of the sensor's own bearings
    added_g: float = 0.0  # to the sensor's whole impact level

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
    level_at: Callable[[float], float] | None = None  # of any family there, by its order; not known after a restart

    def claims(self, order: float) -> bool:
        """By the order alone. Another bearing may strike at twice the rate, which only the levels can tell."""
        return bool(self.claim and self.claim.includes(order, 1 if self.level_at else 2))


def machine_orders(spectra: OrderSpectra | None, setup: Setup) -> float:
    """How many orders of the machine's stated speed one order of these spectra is."""
    return setup.ratio * spectra.shaft_hz / spectra.stated_hz if spectra and spectra.stated_hz else 1.0


def owner_of(claim: Claim, neighbours: Iterable[Neighbour]) -> Neighbour | None:
    """The neighbour where this family is clearly stronger."""
    stronger = [
        each
        for each in neighbours
        if each.claim and each.claims(claim.order) and each.claim.outweighs(claim.level_g, claim.located)
    ]
    return max(stronger, key=lambda each: each.claim.level_g if each.claim else 0.0, default=None)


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
