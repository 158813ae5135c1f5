"""The rows of a text export as numbers, a piece at a time."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest

import msgspec
import numpy as np
from numpy.typing import NDArray

from monitor.errors import BadInput
from monitor.recordings.facts import facts_from
from monitor.recordings.formats.text_cells import NUMBER, Kind, cells_of, is_misspelt, is_remark, kind_of, to_numbers
from monitor.recordings.formats.text_header import Header
from monitor.recordings.formats.text_layout import TextLayout
from monitor.recordings.formats.text_settings import settings_in
from monitor.recordings.spool import Spool
from monitor.recordings.stamps import day_of, seconds_of
from monitor.sampling.delimiter import SPACES
from monitor.sampling.rates import same_rate

_MOST_BLANK_ROWS = 3  # in a row; more are not layout but missing samples
_MOST_GAP_CELLS = 2**19
_MOST_GARBLED_SHARE = 0.01  # a few garbled cells are gaps; more are a way of writing numbers
_MOST_SETTINGS_SEEN = 1000
_NUMBERS = msgspec.json.Decoder(list[float])
_END_OF_ROW = -7.3e21  # no sample or time is this


class RowParser:
    def __init__(self, layout: TextLayout, header: Header) -> None:
        self._layout, self._header = layout, header
        self.spool = Spool(len(header.names))
        self.problems: dict[int, str] = {}  # why a column cannot be used
        self._line = layout.first_row  # the last that was parsed, counted from 1
        self._blank_run = self._text_run = 0  # lines since the last sample
        self._blank_rows = self._text_rows = 0
        self._seen: set[str] = set()
        self._stamps: dict[int, Callable[[str], float]] = {
            i: partial(seconds_of if layout.kinds[i] == Kind.STAMP else day_of, forms[0] if len(forms) == 1 else None)
            for i, forms in layout.date_forms.items()
        }

    @property
    def notes(self) -> list[str]:
        counts = (("Blank rows", self._blank_rows), ("Lines of text", self._text_rows))
        return [f"{what} between the samples were passed over: {count} in all." for what, count in counts if count]

    def add(self, text: str) -> None:
        """`text` is whole lines, without the end of the last."""
        rows = None if self._blank_run or self._text_run else self._all_at_once(text)
        if rows is None:
            rows = self._line_by_line(text.split("\n"))
        self._line += text.count("\n") + 1
        self.spool.add(rows)

    def _all_at_once(self, text: str) -> NDArray[np.float64] | None:
        """None unless every line is a plain row."""
        layout, width = self._layout, self.spool.width
        delimiter = None if layout.delimiter == SPACES else layout.delimiter
        if layout.decimal == ",":
            if "." in text or delimiter == ",":
                return None
            text = text.replace(",", ".")
        if delimiter and set(layout.kinds) == {Kind.NUMBER} and (rows := _as_json(text, delimiter, width)) is not None:
            return rows
        lines = text.split("\n")
        if not lines[0].strip() or (count := len(lines[0].split(delimiter))) > 2 * width + layout.padded_width:
            return None
        kinds = [*layout.kinds, *[Kind.MISSING] * count][:count]
        converters: dict[int, Callable[[str], float]] = {
            i: self._stamps.get(i) or (_number_or_nothing if kind == Kind.MISSING else _word)
            for i, kind in enumerate(kinds)
            if kind != Kind.NUMBER
        }
        try:
            rows = np.loadtxt(lines, delimiter=delimiter, converters=converters, comments=None, quotechar='"', ndmin=2)  # type: ignore[call-overload]
        except ValueError:
            return None
        if len(rows) != len(lines) or not np.isnan(rows[:, width:]).all() or Kind.NUMBER not in kinds:
            return None
        return (
            rows[:, :width]
            if rows.shape[1] >= width
            else np.c_[rows, np.full((len(rows), width - rows.shape[1]), np.nan)]
        )

    def _line_by_line(self, lines: Sequence[str]) -> NDArray[np.float64]:
        layout, width = self._layout, self.spool.width
        rows, numbers, places, place = [], [], [], 0
        for number, line in enumerate(lines, self._line + 1):
            if not (cells := cells_of(line, layout.delimiter)):
                self._blank_run += 1
            elif not line[0].isdigit() and is_remark(line, layout.delimiter):
                self._check_settings(line, number)
            elif (
                not layout.has_words_first
                and (cells[0][:1].isalpha() or line[0] == "*")
                and kind_of(cells[0]) == Kind.TEXT
            ):
                self._check_settings(line, number)
                self._text_run += 1
            else:
                if any(NUMBER.fullmatch(cell) for cell in cells[width:]):
                    raise BadInput(f"line {number} has more than the {width} columns of the first rows.")
                place += self._missing_rows() if self._blank_run or self._text_run else 0
                rows.append(cells[:width])
                numbers.append(number)
                places.append(place)
                place += 1
        parsed = np.full((place, width), np.nan)
        for i, column in enumerate(zip_longest(*rows, fillvalue="")):
            if i not in layout.beside:
                parsed[places, i] = self._column(i, column, numbers)
        return parsed

    def _missing_rows(self) -> int:
        """What the lines since the last sample stand for. A time column shows that by itself."""
        blank = self._blank_run if self._blank_run > _MOST_BLANK_ROWS and not self._layout.timed else 0
        missing = 0 if self._layout.timed else blank + self._text_run
        self._blank_rows += self._blank_run - blank
        self._text_rows += self._text_run * self._layout.timed
        self._blank_run = self._text_run = 0
        return min(missing, _MOST_GAP_CELLS // self.spool.width)

    def _column(self, index: int, cells: Sequence[str], numbers: Sequence[int]) -> list[float]:
        stamp = self._stamps.get(index)
        values = [_or_nan(stamp, cell) for cell in cells] if stamp else to_numbers(cells, self._layout.decimal)
        bad = [at for at, value in enumerate(values) if value != value and is_misspelt(cells[at])]
        if len(bad) > _MOST_GARBLED_SHARE * len(cells) + 1:
            cause = f'line {numbers[bad[0]]} has "{cells[bad[0]][:40]}" in column {index + 1}.'
            self.problems.setdefault(index, f"{cause} Save the column as plain numbers.")
        return values

    def _check_settings(self, line: str, number: int) -> None:
        """A later header may begin another recording."""
        stated = self._header.facts
        if line in self._seen or len(self._seen) > _MOST_SETTINGS_SEEN:
            return
        self._seen.add(line)
        later = facts_from(settings_in(line, self._layout.delimiter))
        other_rate = later.rate and stated.rate and not same_rate(later.rate, stated.rate)
        if other_rate or (later.unit and stated.unit and later.unit not in stated.unit.rstrip("?").split(" or ")):
            what = "rate" if other_rate else "unit"
            raise BadInput(f"line {number} states another {what} than its header does. Split the file there.")


def _as_json(text: str, delimiter: str, width: int) -> NDArray[np.float64] | None:
    """Most files write their numbers as JSON does, and its parser is several times faster than NumPy's."""
    if delimiter != "," and "," in text:
        return None
    cells = text.replace(delimiter, ",").replace("\n", f",{_END_OF_ROW},")
    try:
        numbers = _NUMBERS.decode(f"[{cells},{_END_OF_ROW}]")
        rows = np.fromiter(numbers, np.float64, len(numbers)).reshape(text.count("\n") + 1, width + 1)
    except (msgspec.DecodeError, ValueError):
        return None
    return rows[:, :-1] if (rows[:, -1] == _END_OF_ROW).all() else None


def _number_or_nothing(cell: str) -> float:
    return float(cell) if cell.strip() else math.nan


def _word(cell: str) -> float:
    if re.match(r"[-+(\s]*\d|#|\s*(total|sum|mean|average)", cell, re.IGNORECASE):
        raise ValueError(cell)
    return math.nan


def _or_nan(convert: Callable[[str], float], cell: str) -> float:
    with suppress(ValueError):
        return convert(cell)
    return math.nan
