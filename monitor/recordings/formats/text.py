"""Columns of numbers as text: CSV, TSV and instruments' exports. pandas parses them, a piece at a time."""

import re
import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from monitor.errors import BadInput
from monitor.recordings.contents import Channel, Contents, check_channel_count
from monitor.recordings.facts import facts_from
from monitor.recordings.formats.text_cells import is_remark, misspelt, to_numbers, to_seconds
from monitor.recordings.formats.text_layout import Layout, read_layout
from monitor.recordings.options import ReadOptions

_CELLS_AT_ONCE = 2**19
_MEMORY_BYTES = 2**25
_MOST_BLANK_ROWS = 3  # in a row; more are not layout but missing samples
_MOST_GARBLED_SHARE = 0.01  # a few garbled cells are gaps; more are a way of writing numbers
_CELL_BYTES = np.dtype(np.float64).itemsize
# FEMTO-ST's files have no header: hour, minute, second, microsecond, then two axes.
_FEMTO_AXES = ("horizontal (g)", "vertical (g)")
_FEMTO_LIMITS, _FEMTO_SECONDS = np.array([24, 60, 61, 1e6 + 1]), np.array([3600, 60, 1, 1e-6])


class _Rows:
    """Parsed rows, kept in a temporary file once there are many."""

    def __init__(self, width: int) -> None:
        self.width, self.count = width, 0
        self.lengths = np.zeros(width, int)  # up to each column's last number
        self._file = tempfile.SpooledTemporaryFile(_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, rows: NDArray[np.float64]) -> None:
        self._file.write(rows.tobytes())
        present = np.isfinite(rows)
        if len(rows):
            self.lengths = np.where(
                present.any(axis=0), self.count + len(rows) - present[::-1].argmax(axis=0), self.lengths
            )
        self.count += len(rows)

    def read(self, start: int, stop: int) -> NDArray[np.float64]:
        self._file.seek(start * self.width * _CELL_BYTES)
        return np.frombuffer(self._file.read(max(stop - start, 0) * self.width * _CELL_BYTES)).reshape(-1, self.width)

    def column(self, index: int, start: int, stop: int) -> NDArray[np.float64]:
        step = _CELLS_AT_ONCE // self.width
        return np.concatenate(
            [[], *(self.read(at, min(at + step, stop))[:, index].copy() for at in range(start, stop, step))]
        )


def read(path: Path, options: ReadOptions) -> Contents:
    layout = read_layout(path)
    check_channel_count(layout.padded_width)
    rows = _Rows(len(layout.names))
    problems, blank_rows = _parse(path, layout, rows)
    channels = [
        Channel(name, int(rows.lengths[i]), partial(rows.column, i), layout.units[i], problem=problems.get(i, ""))
        for i, name in enumerate(layout.names)
    ]
    if not any(layout.names) and _is_femto(rows):
        clock = Channel("time", channels[3].length, lambda a, b: rows.read(a, b)[:, :4] @ _FEMTO_SECONDS, "s")
        axes = (replace(channel, name=name) for channel, name in zip(channels[4:], _FEMTO_AXES, strict=True))
        channels = [clock, clock, clock, clock, *axes]
    notes = [f"Blank rows between the samples were passed over: {blank_rows} in all."] if blank_rows else []
    if any(len(forms) > 1 for forms in layout.stamp_columns.values()):
        notes.append("The date could be day first or month first, so only the time of day is used.")
    return Contents(tuple(channels), facts_from(layout.titles), tuple(notes))


def _is_femto(rows: _Rows) -> bool:
    if rows.width != len(_FEMTO_LIMITS) + len(_FEMTO_AXES) or rows.count < 2:
        return False
    stamps = rows.read(0, 256)[:, :4]
    in_range = ((stamps >= 0) & (stamps < _FEMTO_LIMITS) & (stamps == stamps.round())).all()
    return bool(in_range and np.mean(np.diff(stamps @ _FEMTO_SECONDS) > 0) > 0.9)


def _parse(path: Path, layout: Layout, rows: _Rows) -> tuple[dict[int, str], int]:
    """Fills `rows`. Returns why some columns cannot be used, and how many blank rows were passed over."""
    problems: dict[int, str] = {}
    blank_rows, last_line = 0, layout.first_row
    for frame in _frames(path, layout):
        frame = frame[frame.notna().any(axis=1) & ~is_remark(frame[0])]
        if frame.empty:
            continue
        lines = frame.index.to_numpy() + layout.first_row + 1
        if (extra := lines[np.isfinite(to_numbers(frame[rows.width], layout.decimal))]).size:
            raise BadInput(f"line {extra[0]} has more than the {rows.width} columns of the first rows.")
        blanks = np.diff(lines, prepend=last_line) - 1
        missing = np.where(blanks > _MOST_BLANK_ROWS, np.minimum(blanks, _CELLS_AT_ONCE // rows.width), 0)
        blank_rows, last_line = blank_rows + int(blanks[missing == 0].sum()), lines[-1]
        places = np.cumsum(missing + 1) - 1
        parsed = np.full((places[-1] + 1, rows.width), np.nan)
        for i in range(rows.width):
            if (forms := layout.stamp_columns.get(i)) is None:
                values = to_numbers(frame[i], layout.decimal)
            else:
                values = to_seconds(frame[i], forms[0] if len(forms) == 1 else None)
            parsed[places, i] = values
            if len(bad := misspelt(frame[i], values)) > _MOST_GARBLED_SHARE * len(frame) + 1:
                line, cell = bad.index[0] + layout.first_row + 1, bad.iloc[0][:40]
                problems.setdefault(i, f'line {line} has "{cell}" in column {i + 1}. Save the column as plain numbers.')
        rows.add(parsed)
    return problems, blank_rows


def _frames(path: Path, layout: Layout) -> Iterator[pd.DataFrame]:
    with path.open(encoding=layout.encoding, errors="replace") as file:
        for _ in range(layout.first_row):
            file.readline()
        try:
            yield from pd.read_csv(
                file,
                sep=layout.separator or r"\s+",
                decimal=layout.decimal,
                header=None,
                names=range(layout.padded_width + 1),  # one spare, for a separator at the end of the line
                index_col=False,
                dtype=dict.fromkeys(layout.stamp_columns, str),
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
                chunksize=_CELLS_AT_ONCE // layout.padded_width,
            )
        except pd.errors.ParserError as error:
            if not (line := re.search(r"fields in line (\d+)", str(error))):
                raise
            number = int(line[1]) + layout.first_row
            raise BadInput(f"line {number} has more than the {len(layout.names)} columns of the first rows.") from None
