"""Bearings by designation. docs/configuration.md gives each entry's source."""

import difflib
import re
from collections.abc import Iterable

from monitor.bearings.bearing import Bearing
from monitor.errors import BadInput

_BUILT_IN = (
    Bearing.from_geometry(name="6203", elements=8, element_mm=6.746, pitch_mm=28.50),
    Bearing.from_geometry(name="6205", elements=9, element_mm=7.94, pitch_mm=39.04),
    Bearing.from_geometry(name="ER16K", elements=9, element_mm=7.94, pitch_mm=38.52),
    Bearing.from_geometry(name="MFPT", elements=8, element_mm=5.969, pitch_mm=31.623),
    Bearing.from_geometry(name="UER204", elements=8, element_mm=7.92, pitch_mm=34.55),
    Bearing.from_geometry(name="ZA-2115", elements=16, element_mm=8.4074, pitch_mm=71.501, angle_deg=15.17),
)
# Seals, shields and clearance classes do not change the raceways.
_SUFFIXES = re.compile(r"(2?RS[1HLR]?|2?R?Z|ZZ|DDU|LL[BU]|C[2-5N]|JEM)+$")


def _key(designation: str) -> str:
    return re.sub(r"[\s\-_/.]", "", designation.upper())


def look_up(designation: str, site: Iterable[Bearing] = ()) -> Bearing:
    """The catalogue's entry; a site's own entries come before the built-in ones."""
    entries = {_key(bearing.name): bearing for bearing in (*_BUILT_IN, *site)}
    key = _key(designation)
    bare = _SUFFIXES.sub("", key.removeprefix("SKF"))
    if found := entries.get(key) or entries.get(bare):
        return found
    close = sorted(difflib.get_close_matches(key, entries), key=lambda name: sorted(name) != sorted(key))
    hint = f"Did you mean {entries[close[0]].name}? Or give" if close else "Give"
    raise BadInput(f'"{designation}" is not in the catalogue. {hint} its geometry: {{elements, element_mm, pitch_mm}}.')
