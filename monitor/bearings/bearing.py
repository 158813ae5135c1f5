"""A bearing as diagnosis sees it: four fault orders, in events per turn of its own shaft."""

import math
from dataclasses import dataclass

from monitor.errors import BadInput
from monitor.records import Fault

# Element diameter over pitch diameter behind the rule of thumb BPFO = 0.4 n, BPFI = 0.6 n.
_TYPICAL_DIAMETER_RATIO = 0.2


@dataclass(frozen=True)
class Bearing:
    bpfo: float
    bpfi: float
    bsf: float  # ball spin; a ball defect strikes at twice this
    ftf: float
    name: str = "bearing"
    approximate: bool = False
    ratio: float = 1.0  # turns of its shaft for one turn of the sensor's

    def __post_init__(self) -> None:
        for name in ("bpfo", "bpfi", "bsf", "ftf", "ratio"):
            if not 0 < getattr(self, name) < math.inf:
                raise BadInput(f"{name} is {getattr(self, name)}, but must be a positive number.")
        if self.ftf >= 1:
            raise BadInput(f"ftf is {self.ftf:g}, but a cage turns slower than its shaft. Give orders, not Hz.")
        if self.bpfo >= self.bpfi:
            raise BadInput(f"bpfo ({self.bpfo:g}) must be below bpfi ({self.bpfi:g}). Are they swapped?")

    @classmethod
    def from_orders(cls, *, bpfo: float, bpfi: float, bsf: float, ftf: float, name: str = "bearing") -> "Bearing":
        return cls(bpfo, bpfi, bsf, ftf, name)

    @classmethod
    def from_geometry(
        cls, *, elements: int, element_mm: float, pitch_mm: float, angle_deg: float = 0.0, name: str = "bearing"
    ) -> "Bearing":
        if not 0 < element_mm < pitch_mm:
            raise BadInput(f"element_mm ({element_mm:g}) must be above 0 and below pitch_mm ({pitch_mm:g}).")
        skew = element_mm / pitch_mm * math.cos(math.radians(angle_deg))
        ftf = (1 - skew) / 2
        return cls(elements * ftf, elements * (1 - ftf), pitch_mm / element_mm * (1 - skew**2) / 2, ftf, name)

    @classmethod
    def from_element_count(cls, elements: int, name: str = "bearing") -> "Bearing":
        """Approximate orders. Elements must fit round the pitch circle, so more of them are smaller."""
        skew = min(_TYPICAL_DIAMETER_RATIO * (9 / elements) ** 0.8, 0.3)
        exact = cls.from_geometry(elements=elements, element_mm=skew, pitch_mm=1.0)
        return cls(exact.bpfo, exact.bpfi, exact.bsf, exact.ftf, name, approximate=True)

    @property
    def fault_orders(self) -> dict[Fault, float]:
        """Impacts per turn of the bearing's own shaft, by damaged part."""
        return {"outer_race": self.bpfo, "inner_race": self.bpfi, "rolling_element": 2 * self.bsf, "cage": self.ftf}
