"""How reports name and colour states, faults and times."""

from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from monitor.records import Fault, StateName

STATE_COLOURS: dict[StateName, str] = {
    "healthy": "#2b8a57",
    "warning": "#d98a00",
    "danger": "#c92a2a",
    "stopped": "#6b7785",
    "sensor_fault": "#8f3fb0",
    "no_data": "#3d4f8f",
    "unknown": "#a39a8b",
}
# Told apart by people with any common colour blindness, and none is a state's.
FAULT_COLOURS: dict[Fault, str] = {
    "outer_race": "#d55e00",
    "inner_race": "#0072b2",
    "rolling_element": "#b8569a",
    "cage": "#009e9e",
}


def spoken(name: str) -> str:
    return name.replace("_", " ")


def damage(fault: Fault) -> str:
    return "bearing damage, not located" if fault == "unlocated" else f"{spoken(fault)} damage"


def heading(state: StateName, fault: Fault | None) -> str:
    return spoken(state).capitalize() + (f": {damage(fault)}" if fault else "")


@dataclass(frozen=True)
class Clock:
    """Tells times as dates in a zone (None for the local one), or as the time since the first sample."""

    dated: bool = True
    zone: tzinfo | None = None

    def moment(self, time: float) -> datetime:
        return datetime.fromtimestamp(time, self.zone).astimezone(self.zone)

    def text(self, time: float) -> str:
        return f"{self.moment(time):%Y-%m-%d %H:%M:%S %Z}" if self.dated else f"+{timedelta(seconds=round(time))}"
