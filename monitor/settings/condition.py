"""How readings become states: delays, the baseline and velocity limits."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from monitor.errors import BadInput
from monitor.settings.base import Duration, Section
from monitor.settings.payload import AnySpelling

MachineClass = Literal["medium_rigid", "medium_flexible", "large_rigid", "large_flexible"]

# ISO 20816-3 zone boundaries B/C and C/D in mm/s. Medium is 15-300 kW; large is above that.
ISO_LIMITS_MM_S: dict[MachineClass, tuple[float, float]] = {
    "medium_rigid": (2.8, 4.5),
    "medium_flexible": (4.5, 7.1),
    "large_rigid": (4.5, 7.1),
    "large_flexible": (7.1, 11.0),
}
STOPPED_G = 0.007
_ZONE_STEP = 1.6  # from one zone boundary to the next


class ConditionSettings(Section):
    """Given for the whole file, a machine or a sensor; the nearest wins, key by key."""

    machine_class: Annotated[MachineClass | None, AnySpelling] = None
    velocity_warning_mm_s: PositiveFloat | None = None
    velocity_danger_mm_s: PositiveFloat | None = None
    stopped_g: float = Field(STOPPED_G, ge=0)
    growth_warning: float = Field(2.0, gt=1)  # times the baseline
    growth_danger: float = Field(4.0, gt=1)
    on_readings: PositiveInt = 3
    on_delay: Duration = 0.0
    off_readings: PositiveInt = 5
    off_delay: Duration = 60.0
    baseline_period: Duration = 86400.0  # of running in a speed range, after which its baseline is fixed

    @model_validator(mode="after")
    def _warning_comes_before_danger(self) -> Self:
        for lower, upper in (("velocity_warning_mm_s", "velocity_danger_mm_s"), ("growth_warning", "growth_danger")):
            warning, danger = getattr(self, lower), getattr(self, upper)
            if warning and danger and warning >= danger:
                raise BadInput(f"{lower} ({warning:g}) must be below {upper} ({danger:g}).")
        return self

    @property
    def velocity_limits_mm_s(self) -> tuple[float, float]:
        """Warning and danger. With no class, the highest in the standard: too much for any machine that it covers."""
        warning, danger = ISO_LIMITS_MM_S[self.machine_class or "large_flexible"]
        if self.velocity_warning_mm_s:
            return self.velocity_warning_mm_s, self.velocity_danger_mm_s or self.velocity_warning_mm_s * _ZONE_STEP
        if self.velocity_danger_mm_s:
            return min(warning, self.velocity_danger_mm_s / _ZONE_STEP), self.velocity_danger_mm_s
        return warning, danger
