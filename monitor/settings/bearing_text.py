"""A bearing in one line of text, as an option or a manifest's cell gives it."""

import re
from typing import Any

from pydantic import ValidationError

from monitor.bearings import Bearing
from monitor.errors import BadInput
from monitor.settings.bearing import NEXT_BEARING, parse_bearings


def parse_bearing_text(text: str, site: tuple[Bearing, ...] = ()) -> tuple[Bearing, ...]:
    return checked_bearings(bearing_values(text), site)


def bearing_values(text: str) -> list[dict[str, str]]:
    """`6205`, `elements=9,element_mm=7.94,pitch_mm=39.04`, or the orders in that form; `+` joins several."""
    found: list[dict[str, str]] = []
    for part in NEXT_BEARING.split(text):
        if not re.search("[=:]", part):
            found += [{"designation": each.strip()} for each in re.split(r"[;\n]|,(?!\d\b)", part.strip("{} "))]
            continue
        pairs = [re.split("[=:]", pair, maxsplit=1) for pair in re.split(r"[,;]\s*(?=[^\d\s])", part.strip("{} "))]
        found.append({(pair[0].strip().lower() if pair[1:] else "designation"): pair[-1].strip() for pair in pairs})
    return found


def checked_bearings(value: Any, site: tuple[Bearing, ...] = ()) -> tuple[Bearing, ...]:
    """As `parse_bearings`, for values that do not come from the configuration, with its errors in words."""
    try:
        return parse_bearings(value, site)
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadInput(f"bearing: {'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from None
