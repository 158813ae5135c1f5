"""Columns of numbers as text: CSV, TSV and instruments' exports. pandas parses them, a piece at a time."""

import tempfile
import weakref
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from monitor.errors import BadInput
from monitor.recordings.contents import Channel, Contents, check_channel_count
from monitor.recordings.facts import facts_from
from monitor.recordings.formats.text_layout import TIME_OF_DAY, Layout, read_layout
from monitor.recordings.options import ReadOptions

_CELLS_AT_ONCE = 2**19
_MEMORY_BYTES = 2**25
_ROW_BYTES_PER_COLUMN = np.dtype(np.float64).itemsize
# FEMTO-ST's files have no header: hour, minute, second, microsecond, then two axes.
_FEMTO_NAMES = ("hour", "minute", "second", "microsecond", "horizontal (g)", "vertical (g)")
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
        self._file.seek(start * self.width * _ROW_BYTES_PER_COLUMN)
        return np.frombuffer(self._file.read(max(stop - start, 0) * self.width * _ROW_BYTES_PER_COLUMN)).reshape(
            -1, self.width
        )

    def column(self, index: int, start: int, stop: int) -> NDArray[np.float64]:
        step = _CELLS_AT_ONCE // self.width
        return np.concatenate(
            [[], *(self.read(at, min(at + step, stop))[:, index].copy() for at in range(start, stop, step))]
        )


def read(path: Path, options: ReadOptions) -> Contents:
    layout = read_layout(path)
    check_channel_count(len(layout.names))
    rows, blank_rows = _parse(path, layout)
    notes = [f"{blank_rows} blank rows between the samples were passed over."] if blank_rows else []
    if not any(layout.names) and _is_femto(rows):
        clock = Channel(
            "time", int(rows.lengths[:4].min()), lambda start, stop: rows.read(start, stop)[:, :4] @ _FEMTO_SECONDS, "s"
        )
        axes = [Channel(_FEMTO_NAMES[i], int(rows.lengths[i]), partial(rows.column, i)) for i in (4, 5)]
        return Contents((*[clock] * 4, *axes), facts_from(layout.titles), tuple(notes))
    channels = [
        Channel(name, int(rows.lengths[index]), partial(rows.column, index), layout.units[index])
        for index, name in enumerate(layout.names)
    ]
    return Contents(tuple(channels), facts_from(layout.titles), tuple(notes))


def _is_femto(rows: _Rows) -> bool:
    if rows.width != len(_FEMTO_NAMES):
        return False
    stamps = rows.read(0, 256)[:, :4]
    in_range = ((stamps >= 0) & (stamps < _FEMTO_LIMITS) & (stamps == stamps.round())).all()
    return bool(in_range and np.mean(np.diff(stamps @ _FEMTO_SECONDS) > 0) > 0.9)


def _parse(path: Path, layout: Layout) -> tuple[_Rows, int]:
    """The rows, and how many blank ones lay between them."""
    width = len(layout.names)
    rows, blank_rows, blank_run = _Rows(width), 0, 0
    with path.open(encoding=layout.encoding, errors="replace") as file:
        for _ in range(layout.first_row):
            file.readline()
        for frame in pd.read_csv(
            file,
            sep=layout.separator or r"\s+",
            decimal=layout.decimal,
            header=None,
            names=range(width + 1),  # one spare, for a separator at the end of the line
            index_col=False,
            dtype=dict.fromkeys(layout.stamp_columns, str),
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
            chunksize=_CELLS_AT_ONCE // width,
        ):
            if (extra := np.flatnonzero(np.isfinite(_numbers(frame[width], layout.decimal)))).size:
                raise BadInput(
                    f"line {layout.first_row + frame.index[extra[0]] + 1} has more than the {width} columns of the first rows."
                )
            filled = np.flatnonzero(frame.notna().any(axis=1) & ~_is_comment(frame[0]))
            if filled.size:
                blank_rows, blank_run = blank_rows + blank_run + filled[-1] + 1 - filled.size, -filled[-1] - 1
            blank_run += len(frame)
            columns = [
                _stamps(frame[i]) if i in layout.stamp_columns else _numbers(frame[i], layout.decimal)
                for i in range(width)
            ]
            rows.add(np.column_stack(columns)[filled])
    return rows, int(blank_rows)


def _is_comment(cells: pd.Series) -> NDArray[np.bool_]:
    if pd.api.types.is_numeric_dtype(cells):
        return np.zeros(len(cells), bool)
    return cells.astype(str).str.startswith("# ", na=False).to_numpy(bool)


def _numbers(cells: pd.Series, decimal: str) -> NDArray[np.float64]:
    """Whatever is not a number is a missing sample."""
    if not pd.api.types.is_numeric_dtype(cells):
        text = cells.astype(str).str.strip().str.replace("−", "-")
        cells = pd.to_numeric(text.str.replace(decimal, "."), errors="coerce")
    return cells.to_numpy(np.float64, na_value=np.nan)


def _stamps(cells: pd.Series) -> NDArray[np.float64]:
    """Unix seconds. Where day and month could be either way round, only the time of day is used."""
    text = cells.str.strip().str.replace(",", ".")
    if text.str.match(r"\d{4}\D").any():
        since = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce") - pd.Timestamp(0, tz="UTC")
        return (since / pd.Timedelta(seconds=1)).to_numpy(np.float64, na_value=np.nan)
    return text.str.extract(TIME_OF_DAY).to_numpy(np.float64, na_value=np.nan) @ np.array([3600, 60, 1])
