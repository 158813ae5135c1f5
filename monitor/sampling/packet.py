"""A decoded message, before its place in time is settled."""

import zlib
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from monitor.sampling.rates import same_rate

DISTINCTIVE_VALUES = 12


@dataclass(eq=False, slots=True)
class Packet:
    samples: NDArray[np.float32]  # (axes, n) in g, C-contiguous
    time: float  # of the first sample, by the sender's clock; unless `stamped`, worked back from `received`
    rate: float
    received: float
    stamped: bool
    historical: bool = False  # its sender says that it was stored, and is not the present
    duration_s: float = field(init=False)
    checksum: int = field(init=False)

    def __post_init__(self) -> None:
        self.duration_s, self.checksum = self.samples.shape[1] / self.rate, zlib.crc32(self.samples.data)

    @property
    def end(self) -> float:
        return self.time + self.duration_s

    @property
    def is_distinctive(self) -> bool:
        """Whether another measurement could hardly give the same samples."""
        samples = self.samples
        return samples.size >= DISTINCTIVE_VALUES and bool(samples[0, 0] != samples[0, -1] or np.ptp(samples, 1).any())

    def fingerprint(self) -> int | None:
        """Equal for two deliveries of one message. None where two different messages could well be alike."""
        if self.stamped or self.is_distinctive:
            return hash((self.checksum, self.samples.size, self.time if self.stamped else 0.0))
        return None

    def matches(self, other: "Packet") -> bool:
        """Whether the two can be parts of one span. Some senders measure their rate anew for each message."""
        alike = self.stamped == other.stamped and len(self.samples) == len(other.samples)
        return alike and same_rate(self.rate, other.rate)


def are_counts(samples: NDArray[np.float32]) -> bool:
    """No sensor measures in whole g."""
    some = samples[:, :: max(samples.shape[1] // 500, 1)]
    return bool((some == np.rint(some)).all() and np.ptp(some, axis=1).any())
