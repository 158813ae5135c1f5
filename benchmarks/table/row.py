"""One line of the table, and the signal that the lines are timed on."""

from dataclasses import dataclass, field

import numpy as np

from monitor.recordings.simulator import Damage, Machine, simulate

HEADING = "| What | Input | Time | Ten times the input | Faster than |\n|---|---|---|---|---|"
RPM = 1480


@dataclass(frozen=True)
class Row:
    what: str
    input: str
    seconds: float
    tenfold_seconds: float | None = None
    peer_seconds: dict[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        time = f"{self.seconds:.3g} s" if self.seconds >= 1 else f"{1000 * self.seconds:.3g} ms"
        growth = f"{self.tenfold_seconds / self.seconds:.1f}x" if self.tenfold_seconds else ""
        peers = ", ".join(f"{name} {seconds / self.seconds:.0f}x" for name, seconds in self.peer_seconds.items())
        return f"| {self.what} | {self.input} | {time} | {growth} | {peers} |"


def vibration(seconds: float, rate: float, fault: str | None = "outer_race") -> np.ndarray:
    """A damaged bearing by default, which costs more to analyse than a sound one."""
    return simulate(Machine(seed=4001, rpm=RPM), seconds, rate, damage=fault and Damage(fault, 2))
