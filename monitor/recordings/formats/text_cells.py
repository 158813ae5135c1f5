"""A column of text cells as numbers. A cell that holds none is a missing sample."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TIME_OF_DAY = r"(\d{1,2}):(\d\d):(\d\d(?:[.,]\d+)?)"
ISO = "ISO8601"
_DATE = r"^(\w+)[-/. ](\w+)[-/., ]+(\d+)[T, ]"
_DATE_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y")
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


def date_forms(stamp: str) -> list[str]:
    """The ways in which a stamp's date can be read: none for a bare time of day, and two for 01/02/2026."""
    if re.match(r"\d{4}\D\d", stamp) and not stamp.endswith("M"):
        return [ISO]
    if not (date := re.match(_DATE, stamp)):
        return []
    dotted, forms = re.match(r"\d\d?\.\d", stamp), []
    for form in _DATE_FORMS:
        with suppress(ValueError):
            datetime.strptime(" ".join(date.groups()), form)
            forms.append(form)
    return forms[:1] if dotted else forms  # whoever writes dots puts the day first


def to_seconds(cells: pd.Series, date_form: str | None) -> NDArray[np.float64]:
    """Unix seconds; with no `date_form`, seconds since midnight."""
    text = cells.str.strip().str.replace(r",(?=\d)", ".", regex=True)
    if date_form == ISO:
        return _unix(text, ISO)
    parts = text.str.extract(rf"{TIME_OF_DAY} ?(?:([AP]M)|([+-]\d\d):?(\d\d))?")
    hours, minutes, seconds, zone_h, zone_min = parts[[0, 1, 2, 4, 5]].to_numpy(np.float64, na_value=np.nan).T
    hours = np.where(parts[3].isna(), hours, hours % 12 + 12 * parts[3].isin(["PM"]))
    seconds = seconds + 3600 * hours + 60 * minutes
    if not date_form:
        return seconds
    zone_s = np.nan_to_num(3600 * zone_h + 60 * np.copysign(zone_min, zone_h))
    return _unix(text.str.replace(f"{_DATE}.*", r"\1 \2 \3", regex=True), date_form) + seconds - zone_s


def _unix(text: pd.Series, form: str) -> NDArray[np.float64]:
    moments = pd.to_datetime(text, format=form, utc=True, errors="coerce")
    return ((moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(seconds=1)).to_numpy(np.float64, na_value=np.nan)


def misspelt(cells: pd.Series, values: NDArray[np.float64]) -> pd.Series:
    """The cells that start like a number and are none, such as `(0.25)` or `0.25 g`."""
    failed = cells[np.isnan(values)].dropna().astype(str)
    return failed[failed.str.match(r"[-+(\s]*\d")]
