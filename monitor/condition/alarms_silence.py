"""One alarm for all the sensors that one outage has silenced."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from monitor.condition.alarms import AlarmBook
from monitor.records import Alarm, Concern, SensorId

# Streams behind one gateway stop together, but their spans end a few seconds apart.
GATHER_S = 5.0
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Silence:
    last_heard: float
    since: float  # when it had lasted long enough to count
    concern: Concern


class Outages:
    """Goes by the wall clock. An alarm's `sensors` lists the silent ones; a faulty sensor's alarm lists none."""

    def __init__(self, book: AlarmBook) -> None:
        self.silent: dict[SensorId, Silence] = {}
        self._book = book
        self._owner_back: dict[str, float] = {}

    def settle(self, now: float) -> list[Alarm]:
        events: list[Alarm] = []
        loose = dict(self.silent)
        outages = [(slot[0], alarm) for slot, alarm in self._book.latest.items() if is_outage(alarm)]
        claimed = {name: alarm.id for _, alarm in outages for name in alarm.sensors}
        for owner, alarm in outages:
            # A sensor that has not been heard since the alarm was raised is behind the same outage.
            members = {
                sensor: loose.pop(sensor)
                for sensor in list(loose)
                if claimed.get(str(sensor), loose[sensor].last_heard <= alarm.raised and alarm.id) == alarm.id
            }
            events += self._follow(owner, alarm, members, now)
        if loose and now >= min(silence.since for silence in loose.values()) + GATHER_S:
            owner = min(loose, key=lambda sensor: (self._shelved(sensor), loose[sensor].since, sensor))
            events += self._book.clear((owner, "sensor"), now)
            events += self._book.affirm(owner, _as_one(loose, owner), now, _names(loose))
        return events

    def _shelved(self, sensor: SensorId) -> bool:
        alarm = self._book.latest.get((sensor, "sensor"))
        return bool(alarm and alarm.shelved_until)

    def _follow(self, owner: SensorId, alarm: Alarm, members: Mapping[SensorId, Silence], now: float) -> list[Alarm]:
        if not members:
            self._owner_back.pop(alarm.id, None)
            return self._book.clear((owner, "sensor"), now)
        speaker = owner if owner in members else min(members)
        concern = _as_one(members, speaker)
        if speaker != owner:
            # The others get as long to come back as they took to count as silent.
            grace_s = max(silence.since - silence.last_heard for silence in members.values())
            if now >= self._owner_back.setdefault(alarm.id, now) + grace_s:
                del self._owner_back[alarm.id]
                events = self._book.clear((speaker, "sensor"), now)
                return events + self._book.move((owner, "sensor"), speaker, now, concern.reason, _names(members))
        return self._book.affirm(owner, concern, now, _names(members))


def is_outage(alarm: Alarm | None) -> bool:
    return bool(alarm and alarm.active and alarm.kind == "sensor" and alarm.sensors)


def _names(members: Mapping[SensorId, Silence]) -> tuple[str, ...]:
    return tuple(map(str, sorted(members)))


def _as_one(members: Mapping[SensorId, Silence], speaker: SensorId) -> Concern:
    concern = members[speaker].concern
    if len(members) == 1:
        return concern
    shown = ", ".join(_names(members)[:_NAMES_SHOWN]) + (", ..." if len(members) > _NAMES_SHOWN else "")
    together = f"{len(members)} sensors fell silent together ({shown}): check what they share, such as a gateway."
    return replace(concern, reason=f"{together} {speaker}: {concern.reason}")
