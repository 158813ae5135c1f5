"""A column of text cells as numbers. A cell that holds none is a missing sample."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TIME_OF_DAY = r"(\d{1,2}):(\d\d):(\d\d(?:[.,]\d+)?)"
_NO_SAMPLES = re.compile(r"# |```|(total|sum|mean|average)\b", re.IGNORECASE)


def is_remark(cells: pd.Series) -> NDArray[np.bool_]:
    """Of a first column: the rows that are comments, or a spreadsheet's totals."""
    if pd.api.types.is_numeric_dtype(cells):
        return np.zeros(len(cells), bool)
    return cells.astype(str).str.match(_NO_SAMPLES, na=False).to_numpy(bool)


def to_numbers(cells: pd.Series, decimal: str) -> NDArray[np.float64]:
    if not pd.api.types.is_numeric_dtype(cells):
        text = cells.astype(str).str.strip().str.replace("−", "-")
        other = re.escape("." if decimal == "," else ",")
        marks = rf"[{other}\s']"
        grouped = text.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}({marks}\d{{3}})+({re.escape(decimal)}\d+)?", na=False)
        # One cell like 0,25 shows that the other mark is this column's decimal mark, and parts no thousands.
        if not (text.str.fullmatch(rf"[+-]?\d*{other}\d+", na=False) & ~grouped).any():
            text = text.mask(grouped, text.str.replace(marks, "", regex=True))
        cells = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
    return cells.to_numpy(np.float64, na_value=np.nan)


def to_seconds(cells: pd.Series) -> NDArray[np.float64]:
    """Unix seconds. Of a date that does not start with its year, only the time of day is used: 01/02 is ambiguous."""
    text = cells.str.strip().str.replace(r",(?=\d)", ".", regex=True)
    if text.str.match(r"\d{4}\D\d").any():
        since = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce") - pd.Timestamp(0, tz="UTC")
        return (since / pd.Timedelta(seconds=1)).to_numpy(np.float64, na_value=np.nan)
    return text.str.extract(TIME_OF_DAY).to_numpy(np.float64, na_value=np.nan) @ np.array([3600, 60, 1])


def misspelt(cells: pd.Series, values: NDArray[np.float64]) -> pd.Series:
    """The cells that start like a number and are none, such as `(0.25)` or `0.25 g`."""
    failed = cells[np.isnan(values)].dropna().astype(str)
    return failed[failed.str.match(r"[-+(\s]*\d")]
