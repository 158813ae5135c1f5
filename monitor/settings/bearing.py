"""A bearing as users give it: a designation, a geometry, fault orders or an element count."""

import re
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, PlainValidator, PositiveFloat, ValidationInfo

from monitor.bearings import Bearing
from monitor.bearings.catalogue import look_up
from monitor.errors import BadInput
from monitor.settings.base import MOST_PARTS, Section
from monitor.settings.drive import Ratio

NEXT_BEARING = re.compile(r"\+(?!\s*(?:AH|H)[A-Z]?\s?\d)")  # + H 312 is the sleeve that it sits on
_ORDERS = {"bpfo", "bpfi", "bsf", "ftf"}
_GEOMETRY = {"elements", "element_mm", "pitch_mm"}


class BearingSettings(Section):
    designation: str | None = None
    elements: int | None = Field(None, ge=3, le=500)
    element_mm: PositiveFloat | None = None
    pitch_mm: PositiveFloat | None = None
    angle_deg: float = Field(0.0, ge=0, lt=90)
    bpfo: PositiveFloat | None = None
    bpfi: PositiveFloat | None = None
    bsf: PositiveFloat | None = None
    ftf: PositiveFloat | None = None
    name: str | None = None
    ratio: Ratio = 1.0

    def bearing(self, site: tuple[Bearing, ...] = ()) -> Bearing:
        given = self.model_dump(exclude_unset=True, exclude_none=True, exclude={"name", "ratio"})
        if given.keys() - {"elements"} == {"designation"}:
            found = look_up(given["designation"], site, self.elements)
        elif given.keys() == _ORDERS:
            found = Bearing.from_orders(**given)
        elif given.keys() - {"angle_deg"} == _GEOMETRY:
            found = Bearing.from_geometry(**given)
        elif given.keys() == {"elements"}:
            found = Bearing.from_element_count(**given)
        else:
            raise BadInput(
                f"{{{', '.join(given)}}} does not describe a bearing. Give one of: a designation; "
                "{elements, element_mm, pitch_mm}; {bpfo, bpfi, bsf, ftf}; {elements}."
            )
        return replace(found, name=self.name or found.name, ratio=self.ratio)


def parse_bearings(value: Any, site: tuple[Bearing, ...] = ()) -> tuple[Bearing, ...]:
    """One bearing or a list of them, each a Bearing, a designation or a mapping. `+` joins designations."""
    if value is None:
        return ()
    if isinstance(value, str) and NEXT_BEARING.search(value):
        value = NEXT_BEARING.split(value)
    if isinstance(value, list | tuple):
        if len(value) > MOST_PARTS:
            raise BadInput(f"a sensor may have at most {MOST_PARTS} bearings.")
        return tuple(bearing for item in value for bearing in parse_bearings(item, site))
    if isinstance(value, Bearing):
        return (value,)
    return (BearingSettings.model_validate(value if isinstance(value, dict) else {"designation": value}).bearing(site),)


def _validate(value: Any, info: ValidationInfo) -> tuple[Bearing, ...]:
    return parse_bearings(value, (info.context or {}).get("catalogue", ()))


Bearings = Annotated[tuple[Bearing, ...], PlainValidator(_validate)]
