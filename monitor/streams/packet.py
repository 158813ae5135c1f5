"""A decoded message, before its place in time is settled."""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

DISTINCTIVE_VALUES = 12


@dataclass(eq=False, slots=True, frozen=True)
class Packet:
    samples: NDArray[np.float32]  # (axes, n) in g, C-contiguous
    time: float  # of the first sample, by the sender's clock; unless `stamped`, worked back from `received`
    rate: float
    received: float
    stamped: bool

    @property
    def duration_s(self) -> float:
        return self.samples.shape[1] / self.rate

    @property
    def end(self) -> float:
        return self.time + self.duration_s

    def fingerprint(self) -> int | None:
        """Equal for two deliveries of one message. None where two different messages could well be alike."""
        if not self.stamped and (self.samples.size < DISTINCTIVE_VALUES or self._is_flat()):
            return None
        return hash((zlib.crc32(self.samples.data), self.samples.size, self.time if self.stamped else 0.0))

    def _is_flat(self) -> bool:
        return bool(self.samples[0, 0] == self.samples[0, -1] and not np.ptp(self.samples, axis=1).any())

    def matches(self, other: "Packet") -> bool:
        """Whether the two can be parts of one span. Some senders measure their rate anew for each message."""
        alike = self.stamped == other.stamped and len(self.samples) == len(other.samples)
        return alike and abs(self.rate - other.rate) <= 0.01 * self.rate


def are_counts(samples: NDArray[np.float32]) -> bool:
    """No sensor measures in whole g."""
    some = samples[:, :: max(samples.shape[1] // 500, 1)]
    return bool((some == np.rint(some)).all() and np.ptp(some, axis=1).any())
