"""One alarm for a fault that several sensors of a machine feel."""

from collections.abc import Mapping
from dataclasses import replace

from monitor.condition.alarms import AlarmBook
from monitor.records import Alarm, AlarmKind, Concern, SensorId

# Vibration fades from one housing to the next. Two sensors closer than this may each have a damaged bearing.
_CLEARLY_STRONGER = 1.5


def settle(book: AlarmBook, kind: AlarmKind, concerns: Mapping[SensorId, Concern | None], time: float) -> list[Alarm]:
    """Brings the alarms of one kind in line with the concerns of one machine's sensors."""
    present = {sensor: concern for sensor, concern in concerns.items() if concern}
    events = []
    for owner, *echoes in _groups(book, kind, present):
        concern = _as_one(present, owner, echoes)
        names = tuple(map(str, (owner, *echoes)))
        held = [echo for echo in echoes if book.active((echo, kind))]
        # An alarm whose owner has recovered first goes on with those that still feel the fault.
        held += [gone for gone in concerns if gone not in present and _covers(book, kind, gone, owner)]
        if held and not book.active((owner, kind)):
            events += book.move((held.pop(0), kind), owner, time, concern.reason, names)
        events += book.affirm(owner, concern, time, names)
        for echo in (each for each in held if each in present):
            events += book.close((echo, kind), time, None, f"The same fault as the alarm on {owner}.")
    for sensor in concerns:
        if sensor not in present:
            events += book.clear((sensor, kind), time)
    return events


def _covers(book: AlarmBook, kind: AlarmKind, owner: SensorId, other: SensorId) -> bool:
    alarm = book.active((owner, kind))
    return bool(alarm and str(other) in alarm.sensors)


def _groups(book: AlarmBook, kind: AlarmKind, present: Mapping[SensorId, Concern]) -> list[list[SensorId]]:
    """Each group is the sensor that owns an alarm, then those that only echo it."""

    def echoes(other: SensorId, owner: SensorId) -> bool:
        # Once joined, a sensor stays until it is clearly the stronger one, so that nothing flaps.
        joined = _covers(book, kind, owner, other)
        return present[other].fault == present[owner].fault and (stronger(owner, other) or joined)

    def stronger(one: SensorId, other: SensorId) -> bool:
        return present[one].strength > _CLEARLY_STRONGER * present[other].strength

    def rank(sensor: SensorId) -> float:
        return -present[sensor].strength * (_CLEARLY_STRONGER if book.active((sensor, kind)) else 1)

    groups: list[list[SensorId]] = []
    for sensor in sorted(present, key=rank):
        group = next((group for group in groups if echoes(sensor, group[0])), None)
        group.append(sensor) if group else groups.append([sensor])
    return groups


def _as_one(present: Mapping[SensorId, Concern], owner: SensorId, echoes: list[SensorId]) -> Concern:
    concern = present[owner]
    alike = [sensor for sensor in present if present[sensor].fault == concern.fault]
    if len(alike) == 1:
        return concern
    strongest, *others = sorted(alike, key=lambda sensor: -present[sensor].strength)
    where = f"Strongest at {strongest.sensor}; also felt at {', '.join(sensor.sensor for sensor in others)}."
    danger = any(present[sensor].severity == "danger" for sensor in (owner, *echoes))
    return replace(concern, severity="danger" if danger else "warning", reason=f"{concern.reason} {where}")
