"""One alarm for all the sensors that one outage has silenced."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from monitor.condition.alarms import AlarmBook
from monitor.records import Alarm, Concern, SensorId

# Streams behind one gateway stop together, but their spans end a few seconds apart.
GATHER_S = 5.0
_RELAPSE_S = 3600.0
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Silence:
    last_heard: float
    since: float  # when it had lasted long enough to count
    concern: Concern


@dataclass
class _Outage:
    members: set[str]  # all that have been part of it
    hold_s: float = 0.0  # how long all must be back, when it is not the first outage lately
    all_back: float | None = None
    owner_back: float | None = None


class Outages:
    """Goes by the wall clock. An alarm's `sensors` lists the silent ones; a faulty sensor's alarm lists none."""

    def __init__(self, book: AlarmBook) -> None:
        self.silent: dict[SensorId, Silence] = {}
        self._book = book
        self._open: dict[str, _Outage] = {}  # by alarm id
        self._ended: dict[str, float] = {}  # each sensor's last outage

    def settle(self, now: float) -> list[Alarm]:
        events: list[Alarm] = []
        loose = dict(self.silent)
        alarms = [(slot[0], alarm) for slot, alarm in self._book.latest.items() if is_outage(alarm)]
        self._open = {alarm.id: self._open.get(alarm.id) or _Outage(set(alarm.sensors)) for _, alarm in alarms}
        claimed = {name: key for key, outage in self._open.items() if outage.hold_s for name in outage.members}
        claimed |= {name: alarm.id for _, alarm in alarms for name in alarm.sensors}
        for owner, alarm in alarms:
            members = {
                sensor: loose.pop(sensor)
                for sensor in list(loose)
                if claimed.get(str(sensor), _joins(loose[sensor], alarm) and alarm.id) == alarm.id
            }
            events += self._follow(owner, alarm, members, now)
        if loose and now >= min(silence.since for silence in loose.values()) + GATHER_S:
            events += self._raise(loose, now)
        return events

    def _raise(self, members: Mapping[SensorId, Silence], now: float) -> list[Alarm]:
        owner = min(members, key=lambda sensor: (self._shelved(sensor), members[sensor].since, sensor))
        events = self._book.clear((owner, "sensor"), now)
        events += self._book.affirm(owner, _as_one(members, owner), now, _names(members))
        if alarm := self._book.active((owner, "sensor")):
            quiet_s = now - max(self._ended.get(name, -math.inf) for name in alarm.sensors)
            self._open[alarm.id] = _Outage(set(alarm.sensors), 2 * quiet_s if quiet_s < _RELAPSE_S else 0.0)
        return events

    def _shelved(self, sensor: SensorId) -> bool:
        alarm = self._book.latest.get((sensor, "sensor"))
        return bool(alarm and alarm.shelved_until)

    def _follow(self, owner: SensorId, alarm: Alarm, members: Mapping[SensorId, Silence], now: float) -> list[Alarm]:
        outage = self._open[alarm.id]
        if not members:
            outage.owner_back, outage.all_back = None, outage.all_back or now
            if now < outage.all_back + outage.hold_s:
                return []
            self._ended |= dict.fromkeys(outage.members, outage.all_back)
            return self._book.clear((owner, "sensor"), now)
        outage.all_back = None
        outage.members |= set(_names(members))
        speaker = owner if owner in members else min(members)
        concern = _as_one(members, speaker)
        outage.owner_back = None if speaker == owner else outage.owner_back or now
        # The others get as long to come back as they took to count as silent.
        grace_s = max(silence.since - silence.last_heard for silence in members.values())
        if outage.owner_back and now >= outage.owner_back + grace_s:
            outage.owner_back = None
            events = self._book.clear((speaker, "sensor"), now)
            return events + self._book.move((owner, "sensor"), speaker, now, concern.reason, _names(members))
        return self._book.affirm(owner, concern, now, _names(members))


def is_outage(alarm: Alarm | None) -> bool:
    return bool(alarm and alarm.active and alarm.kind == "sensor" and alarm.sensors)


def _joins(silence: Silence, alarm: Alarm) -> bool:
    """One not heard since the alarm was raised may be behind the same outage, but must not hide in one dealt with."""
    return silence.last_heard <= alarm.raised and not alarm.acknowledged and alarm.shelved_until is None


def _names(members: Mapping[SensorId, Silence]) -> tuple[str, ...]:
    return tuple(map(str, sorted(members)))


def _as_one(members: Mapping[SensorId, Silence], speaker: SensorId) -> Concern:
    concern = members[speaker].concern
    if len(members) == 1:
        return concern
    shown = ", ".join(_names(members)[:_NAMES_SHOWN]) + (", ..." if len(members) > _NAMES_SHOWN else "")
    together = f"{len(members)} sensors fell silent together ({shown}): check what they share, such as a gateway."
    return replace(concern, reason=f"{together} {speaker}: {concern.reason}")
