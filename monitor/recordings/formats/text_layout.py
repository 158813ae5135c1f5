"""How a text export is laid out, from its first lines: titles, header, separator and decimal mark."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from monitor.errors import BadInput
from monitor.recordings.units import standard_unit
from monitor.tables import SEPARATORS, encoding_of

TIME_OF_DAY = r"(\d{1,2}):(\d\d):(\d\d(?:[.,]\d+)?)"
_HEAD_BYTES = 2**17
_PROBED_ROWS = 200
_NUMBER = re.compile(r"[+\-−]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_STAMP = re.compile(rf"(\d+[-/.]\d+[-/.]\d+[T ]+)?{TIME_OF_DAY} ?(Z|UTC|[AP]M|[+-][\d:]+)?")
_MISSING = re.compile(r"|nan|#?n/?a|null|none|-+", re.IGNORECASE)
_TITLE = re.compile(r"[#%\"\s]*([^\W\d][^:=\t;,\"]*)[\":=\t;, ]*[:=\t;,]\s*\"?(.*?)[\"\s;,]*")


@dataclass(frozen=True)
class Layout:
    encoding: str
    separator: str  # empty for runs of spaces
    decimal: str
    first_row: int  # lines before the samples
    names: tuple[str, ...]  # empty texts without a header
    units: tuple[str, ...]
    stamp_columns: tuple[int, ...]  # dates or times of day
    titles: dict[str, str]  # `Sample Rate: 25600` and its kin


def read_layout(path: Path) -> Layout:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    encoding = encoding_of(head)
    text = head.decode(encoding, "replace")
    if "\0" in text:
        raise BadInput("it is neither text nor named like a format that can be read: WAV, MAT, NPY, NPZ, TDMS or UFF.")
    lines = [line.rstrip("\n") for line in io.StringIO(text, newline=None)][: -1 if len(head) == _HEAD_BYTES else None]
    probe = [line for line in lines if line.strip(SEPARATORS + ' "')][-_PROBED_ROWS:]
    separator = max((*SEPARATORS, ""), key=lambda candidate: _fit(probe, candidate))
    if separator == "," and _is_one_column(lines, probe):
        separator = ";"
    samples = [row for line in probe if _is_data(row := _cells(line, separator))]
    if not samples:
        raise BadInput(f"its first {_HEAD_BYTES >> 10} KiB have no rows of numbers. Save one sample in each row.")
    widths = Counter(len(row) for row in samples)
    first_row = next(n for n, line in enumerate(lines) if _starts_data(_cells(line, separator), samples))
    first_cells = _cells(lines[first_row], separator)
    width = max(widths.most_common(1)[0][0], len(first_cells))
    before = [line for line in lines[:first_row] if any(_cells(line, separator))]
    stamps = tuple(i for i, cell in enumerate(first_cells) if _STAMP.fullmatch(cell))
    names, units = _header(before, separator, width)
    commas = any("," in cell for row in samples for cell in row if _NUMBER.fullmatch(cell))
    return Layout(
        encoding=encoding,
        separator=separator,
        decimal="," if commas else ".",
        first_row=first_row,
        names=names,
        units=tuple("s" if i in stamps else unit for i, unit in enumerate(units)),
        stamp_columns=stamps,
        titles={match[1]: match[2] for line in before if (match := _TITLE.fullmatch(line[:200].strip()))},
    )


def _cells(line: str, separator: str) -> list[str]:
    """Without the empty ones at the end."""
    row = next(csv.reader([line if separator else line.strip()], delimiter=separator or " ", skipinitialspace=True), [])
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _STAMP.fullmatch(cell))


def _is_data(row: Sequence[str]) -> bool:
    return any(_NUMBER.fullmatch(cell) for cell in row)


def _fit(lines: Sequence[str], separator: str) -> tuple[int, bool]:
    """Rows with a number in them, and whether it splits them at all; a tie goes to the earlier separator."""
    rows = [row for line in lines if _is_data(row := _cells(line, separator))]
    mixed = any(re.search(r"\d[\t;|]|\d +[-\d]+,\d", cell) for row in rows[len(rows) // 2 :] for cell in row)
    return 0 if mixed else len(rows), bool(separator) and any(separator in line for line in lines[-3:])


def _is_one_column(lines: Sequence[str], probe: Sequence[str]) -> bool:
    """`0,038` is one number and not two: whole numbers have no leading zeros, nor is one of them `-0`."""
    tail = probe[len(probe) // 2 :]
    if not all(_NUMBER.fullmatch(line.strip()) for line in tail[:-1]):
        return False
    return any(re.match(r"\s*(-0,|[+-]?\d+,0\d)", line) for line in lines)


def _starts_data(row: Sequence[str], samples: Sequence[Sequence[str]]) -> bool:
    """A title or header has text, or nothing, where the rows have numbers."""
    width = min(map(len, samples[len(samples) // 2 : -1] or samples))
    numeric = [i for i in range(width) if sum(i < len(s) and _is_value(s[i]) for s in samples) > len(samples) / 2]
    fits = all(i < len(row) and (_is_value(row[i]) or _MISSING.fullmatch(row[i])) for i in numeric)
    # pandas names unnamed columns 0, 1, 2.
    numbered = [cell for cell in row if cell] == [str(i) for i in range(len(row) - (row[:1] == [""]))]
    return (
        fits
        and _is_data(row)
        and not (numbered and (not row[0] or any("." in cell for s in samples[-5:] for cell in s)))
    )


def _header(before: Sequence[str], separator: str, width: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Names and units: the last lines before the samples, if they have a cell for each column."""
    rows = [_cells(line.lstrip("#% "), separator) for line in before[-2:]]
    units = [""] * width
    if (
        len(rows) == 2
        and len(rows[0]) >= width
        and all(not cell or standard_unit(cell.strip("()[]")) for cell in rows[1])
    ):
        units = [cell.strip("()[]") for cell in rows.pop()]
    is_title = bool(before) and bool(
        re.search(r"[:=]\W*\d[\d.,]*\W*\w*\W*$", before[len(before) - 2 + len(rows) - 1 if len(before) > 1 else 0])
    )
    names = rows[-1] if rows and len(rows[-1]) >= width and not is_title else [""] * width
    names = [""] * len(names) if all(_NUMBER.fullmatch(name) for name in names if name) else names
    return tuple(names), tuple([*units, *[""] * len(names)][: len(names)])
