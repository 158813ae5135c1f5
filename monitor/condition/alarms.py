"""The life cycle of alarms, after ISA-18.2. A sensor has at most one alarm of each kind."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from time import time as wall_time
from typing import Any

from monitor.records import Alarm, AlarmEvent, AlarmKind, Concern, SensorId

Slot = tuple[SensorId, AlarmKind]

URGENT = "Danger may come within a week."

# Events of one alarm keep their order in a time series, where equal times would overwrite each other.
_EVENT_SPACING_S = 0.001
_WRONG_CLOCK_S = 60.0
_OUTAGE_NEWS_S = 600.0  # burst sensors behind a dead gateway are missed one by one


def slot_of(alarm: Alarm) -> Slot:
    return SensorId(alarm.machine, alarm.sensor), alarm.kind


def is_listed(alarm: Alarm) -> bool:
    return alarm.active or not alarm.acknowledged or alarm.shelved_until is not None


def stands_for(alarm: Alarm, sensor: SensorId) -> bool:
    return slot_of(alarm)[0] == sensor or str(sensor) in alarm.sensors


def _outdated(alarm: Alarm, concern: Concern) -> bool:
    """Whether the time that is left has changed enough for lists and reminders to show it anew."""
    before_s, now_s = alarm.danger_in_s, concern.outlook.danger_in_s
    return abs(now_s / before_s - 1) > 0.1 if before_s and now_s else before_s != now_s


class AlarmBook:
    """Every method returns the events that it caused, in order."""

    def __init__(self, saved: Iterable[Alarm] = ()) -> None:
        self.latest: dict[Slot, Alarm] = {slot_of(alarm): alarm for alarm in saved}
        self.changed: set[Slot] = set()  # since the store last took them

    def active(self, slot: Slot) -> Alarm | None:
        alarm = self.latest.get(slot)
        return alarm if alarm and alarm.active else None

    def affirm(self, sensor: SensorId, concern: Concern, time: float, sensors: tuple[str, ...]) -> list[Alarm]:
        """The problem is present. `sensors` are all that show it."""
        slot = sensor, concern.kind
        alarm = self.latest.get(slot)
        facts: dict[str, Any] = {"fault": concern.fault, "reason": concern.reason, "sensors": sensors}
        facts |= {"cause": concern.cause or (alarm.cause if alarm and alarm.active else None), **vars(concern.outlook)}
        facts |= {"fault_order": concern.fault_order, "urgent": concern.outlook.is_urgent}
        worse = alarm is not None and (alarm.severity, concern.severity) == ("warning", "danger")
        if alarm and alarm.active:
            facts["urgent"] |= alarm.urgent
            if worse:
                fresh: dict[str, Any] = {"severity": "danger", "acknowledged": False, "shelved_until": None}
                return self._record(alarm, "escalated", time, **facts, **fresh)
            if facts["urgent"] and not alarm.urgent and alarm.severity == "warning":
                return self._record(alarm, "updated", time, note=URGENT, **facts)
            named = concern.fault != alarm.fault and concern.fault not in (None, "unlocated")
            named |= bool(concern.cause and not alarm.cause)
            spread = set(sensors) - set(alarm.sensors)
            if named or (spread and (concern.kind != "sensor" or time >= alarm.time + _OUTAGE_NEWS_S)):
                return self._record(alarm, "updated", time, **facts)
            if (concern.kind == "sensor" and sensors != alarm.sensors) or _outdated(alarm, concern):
                self._keep(replace(alarm, **facts))
            return []
        if alarm and alarm.shelved_until is not None and not worse:
            return []
        time = self._next_time(slot, time)
        name = hashlib.sha256(f"{sensor}/{concern.kind}/{time!r}/{alarm and alarm.id}".encode()).hexdigest()[:16]
        return self._keep(Alarm(name, time, *sensor, concern.kind, "raised", concern.severity, raised=time, **facts))

    def clear(self, slot: Slot, time: float, **changes: Any) -> list[Alarm]:
        alarm = self.active(slot)
        return self._record(alarm, "cleared", time, active=False, **changes) if alarm else []

    def close(self, slot: Slot, time: float, by: str | None, note: str | None) -> list[Alarm]:
        """Clears and unlists, whatever the data says."""
        alarm = self.latest.get(slot)
        if not alarm or not is_listed(alarm):
            return []
        event: AlarmEvent = "cleared" if alarm.active else "acknowledged"
        return self._record(alarm, event, time, active=False, acknowledged=True, shelved_until=None, by=by, note=note)

    def move(self, slot: Slot, to: SensorId, time: float, reason: str, sensors: tuple[str, ...]) -> list[Alarm]:
        """The same alarm, under the same id, belongs to another sensor from now on."""
        alarm = self.latest[slot]
        closed: dict[str, Any] = {"active": False, "acknowledged": True, "shelved_until": None, "sensors": ()}
        left = self._record(alarm, "updated", time, note=f"Moved to {to}.", **closed)
        moved = replace(alarm, machine=to.machine, sensor=to.sensor, reason=reason, sensors=sensors)
        return left + self._record(moved, "updated", left[0].time + _EVENT_SPACING_S)

    def acknowledge(self, slot: Slot, time: float, by: str, note: str | None = None) -> list[Alarm]:
        alarm = self.latest[slot]
        if alarm.acknowledged:
            return []
        return self._record(alarm, "acknowledged", time, acknowledged=True, by=by, note=note)

    def shelve(self, slot: Slot, time: float, for_s: float, by: str, note: str | None = None) -> list[Alarm]:
        return self._record(self.latest[slot], "shelved", time, shelved_until=time + for_s, by=by, note=note)

    def unshelve(self, slot: Slot, time: float, by: str | None = None, note: str | None = None) -> list[Alarm]:
        alarm = self.latest[slot]
        if alarm.shelved_until is None:
            return []
        return self._record(alarm, "unshelved", time, shelved_until=None, by=by, note=note)

    def expire_shelves(self, now: float) -> list[Alarm]:
        due = [slot for slot, alarm in self.latest.items() if alarm.shelved_until and alarm.shelved_until <= now]
        return [event for slot in due for event in self.unshelve(slot, now)]

    def _record(self, alarm: Alarm, event: AlarmEvent, time: float, **changes: Any) -> list[Alarm]:
        changes = {"by": None, "note": None} | changes
        return self._keep(replace(alarm, event=event, time=self._next_time(slot_of(alarm), time), **changes))

    def _next_time(self, slot: Slot, time: float) -> float:
        previous = self.latest.get(slot)
        # An event that a wrong clock dated in the future must not take the next ones with it.
        if not previous or previous.time > max(time, wall_time()) + _WRONG_CLOCK_S:
            return round(time, 3)
        return round(max(time, previous.time + _EVENT_SPACING_S), 3)

    def _keep(self, alarm: Alarm) -> list[Alarm]:
        self.latest[slot_of(alarm)] = alarm
        self.changed.add(slot_of(alarm))
        return [alarm]
