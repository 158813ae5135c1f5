"""What arrays' own methods and slice assignment do, for kernels. numba takes up to seconds to compile each of those."""

from numpy.typing import NDArray

from monitor.dsp.jit import jit


@jit()
def highest_at(values: NDArray) -> int:
    best = 0
    for index in range(1, len(values)):
        if values[index] > values[best]:
            best = index
    return best


@jit()
def highest(values: NDArray) -> float:
    best = values[0]
    for index in range(1, len(values)):
        best = max(best, values[index])
    return best


@jit(fastmath={"reassoc"})
def sum_of(values: NDArray) -> float:
    found = 0.0
    for index in range(len(values)):
        found += values[index]
    return found


@jit()
def copy_into(target: NDArray, values: NDArray) -> NDArray:
    """To the start of `target`. Gives what is left of it."""
    for index in range(len(values)):
        target[index] = values[index]
    return target[len(values) :]
