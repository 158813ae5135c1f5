"""What a file holds, whatever its format, before anything is chosen from it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from monitor.errors import BadInput
from monitor.records import Speed

MAX_CHANNELS = 256
MAX_LOADED_BYTES = 2 * 2**30  # for the formats that can only be loaded whole
CHUNK_SAMPLES = 2**18


@dataclass(frozen=True)
class Facts:
    """What a file says of its channels."""

    rate: float | None = None
    time: float | None = None
    unit: str = ""
    speed: Speed | None = None
    rate_rounding: float = 0.0  # the share by which the rate may be off, when it comes from a step with few digits
    rate_doubt: str = ""  # why there is no rate, although some are stated

    def over(self, wider: "Facts") -> "Facts":
        """These, filled in from the facts of what contains them."""
        rated = self if self.rate or self.rate_doubt else wider
        return replace(
            rated, time=self.time or wider.time, unit=self.unit or wider.unit, speed=self.speed or wider.speed
        )


@dataclass(frozen=True, eq=False)
class Channel:
    """A column of numbers that is read in pieces. A missing value is NaN."""

    name: str  # empty where the file gives none
    length: int
    source: Callable[[int, int], NDArray]
    unit: str = ""
    rate: float | None = None
    time: float | None = None
    snapshot_length: int | None = None  # set when it is separate snapshots, end to end
    problem: str = ""  # why it cannot be used; said only if it is wanted
    group: str = ""  # its sheet or struct, which may have a time column and facts of its own
    facts: Facts = Facts()
    spare: bool = False  # it repeats another channel, and is taken only when asked for

    @classmethod
    def of(
        cls, name: str, values: NDArray, unit: str = "", rate: float | None = None, time: float | None = None
    ) -> "Channel":
        return cls(name, len(values), partial(_part, values), unit, rate, time)

    def in_memory(self) -> "Channel":
        return replace(self, source=partial(_part, self.read(0, self.length)))

    def read(self, start: int, stop: int) -> NDArray[np.float64]:
        with library_errors("it is damaged"), np.errstate(all="ignore"):
            return np.array(self.source(start, min(stop, self.length)), dtype=np.float64)

    @cached_property
    def head(self) -> NDArray[np.float64]:
        """Enough of its first values to tell what it is."""
        values = self.read(0, 2**16)
        return values[np.isfinite(values)]

    @cached_property
    def ups_and_downs(self) -> tuple[int, int]:
        """How many of the head's steps go each way."""
        steps = np.diff(self.head)
        return int(np.count_nonzero(steps > 0)), int(np.count_nonzero(steps < 0))


def _part(values: NDArray, start: int, stop: int) -> NDArray:
    return values[start:stop]


@dataclass(frozen=True)
class Contents:
    channels: tuple[Channel, ...]
    facts: Facts = Facts()
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_channel_count(len(self.channels))


@contextmanager
def library_errors(what: str) -> Iterator[None]:
    """Each library has its own ways to fail on a damaged file."""
    try:
        yield
    except BadInput:
        raise
    except Exception as error:
        raise BadInput(f"{what}: {str(error)[:300] or type(error).__name__}") from error


def check_channel_count(count: int) -> None:
    if count > MAX_CHANNELS:
        raise BadInput(f"it has {count} channels, and the limit is {MAX_CHANNELS}. Save one sample in each row.")


def check_loaded_size(size_bytes: int) -> None:
    if size_bytes > MAX_LOADED_BYTES:
        raise BadInput(
            f"its format has to be loaded whole, and {size_bytes / 2**30:.1f} GiB is past the limit of "
            f"{MAX_LOADED_BYTES >> 30} GiB. Save it as WAV, NPY, TDMS, HDF5 or MAT v7.3, which are read in pieces."
        )
