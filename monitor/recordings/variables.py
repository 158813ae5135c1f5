"""Named arrays, as MAT and NumPy files hold them, sorted into channels and facts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from monitor.errors import BadInput
from monitor.recordings.contents import Channel, Contents, check_channel_count
from monitor.recordings.facts import facts_from
from monitor.recordings.options import ReadOptions

_MOST_CHANNEL_ROWS = 16  # a matrix with more rows than this, each of them long, holds snapshots
_MOST_CHANNEL_COLUMNS = 64
_UNIX_EPOCH = np.datetime64(0, "s")


@dataclass(frozen=True)
class Variable:
    """An array that may still be on disk: anything with a shape, a dtype and slices."""

    array: Any
    transposed: bool = False  # HDF5 stores MATLAB's dimensions in reverse


def contents_of(variables: Mapping[str, Variable], options: ReadOptions) -> Contents:
    singles: dict[str, str | float] = {}
    channels: list[Channel] = []
    lengths = {max(item.array.shape) for item in variables.values() if sum(n > 1 for n in item.array.shape) == 1}
    for name, variable in variables.items():
        array = variable.array
        count = int(np.prod(array.shape))
        if count == 1 and array.dtype.kind in "iufMU":
            value = as_numbers(np.asarray(array[...])).item()
            singles[name] = value if isinstance(value, str) else float(value)
        elif count > 1 and array.dtype.kind in "biufMm":
            channels.extend(_channels(name, variable, lengths, options))
    return Contents(tuple(channels), facts_from(singles))


def as_numbers(values: NDArray) -> NDArray:
    """Dates as Unix seconds, durations as seconds, and the rest as it is."""
    if values.dtype.kind == "M":
        values = values - _UNIX_EPOCH
    return values / np.timedelta64(1, "s") if values.dtype.kind == "m" else values


def _channels(name: str, variable: Variable, vector_lengths: set[int], options: ReadOptions) -> Iterator[Channel]:
    array = variable.array
    axes = [axis for axis, size in enumerate(array.shape) if size > 1][:: -1 if variable.transposed else 1]
    if len(axes) > 2:
        return

    def piece(where: Mapping[int, int | slice]) -> NDArray:
        return as_numbers(np.asarray(array[tuple(where.get(axis, 0) for axis in range(len(array.shape)))]))

    def line(label: str, along: int, at: Mapping[int, int]) -> Channel:
        unit = "s" if array.dtype.kind in "Mm" else ""
        return Channel(label, array.shape[along], lambda start, stop: piece({**at, along: slice(start, stop)}), unit)

    if len(axes) == 1:
        yield line(name, axes[0], {})
        return
    rows, columns = (array.shape[axis] for axis in axes)
    if layout := options.snapshots or _snapshot_layout(name, rows, columns, vector_lengths):
        across, along = axes if layout == "rows" else axes[::-1]
        size = array.shape[along]

        def snapshots(start: int, stop: int) -> NDArray:
            first = start // size
            whole = piece({across: slice(first, -(-stop // size)), along: slice(None)})
            return (whole if across < along else whole.T).ravel()[start - first * size : stop - first * size]

        yield Channel(name, rows * columns, snapshots, snapshot_length=size)
        return
    across, along = axes if rows < columns else axes[::-1]
    check_channel_count(array.shape[across])
    for index in range(array.shape[across]):
        yield line(f"{name}[{index + 1}]" if name else "", along, {across: index})


def _snapshot_layout(name: str, rows: int, columns: int, vector_lengths: set[int]) -> str | None:
    """Where a matrix has its snapshots, or None when it holds channels."""
    if min(rows, columns) <= _MOST_CHANNEL_ROWS or columns <= _MOST_CHANNEL_COLUMNS < rows:
        return None
    if (rows in vector_lengths) != (columns in vector_lengths) and min(rows, columns) in vector_lengths:
        return "rows" if rows < columns else "columns"
    if rows < columns:
        return "rows"
    raise BadInput(
        f"{name or 'its array'} is {rows} by {columns}, so it could hold a snapshot in each row or in each column. "
        "Say which with --snapshots rows or --snapshots columns."
    )
