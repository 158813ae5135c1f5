"""Each receiver of notices as an output: which events it gets, and at what pace."""

import hashlib
import time
from collections import Counter, deque
from collections.abc import Sequence

from monitor.condition.alarms import URGENT, slot_of
from monitor.daemon.output import Output, Receipt, Unavailable
from monitor.errors import Failure
from monitor.notices.receiver import PartlySent, Receiver, receivers_of
from monitor.notices.wording import Occurrence, notice_of
from monitor.records import Alarm, SensorId
from monitor.settings.root import Settings
from monitor.store.outbox import Item
from monitor.store.rows import pack, unpack

# The more notices were sent lately, the longer the next one gathers events. The first goes at once.
_RESTS_S = (2.0, 6.0, 18.0, 40.0, 60.0)
_LATELY_S = 300.0
_RETRY_SHARE = 0.2  # of the time for which the receiver has been failing
_LONGEST_RETRY_S = 120.0


def notice_outputs(settings: Settings) -> list["Notices"]:
    outputs, named = [], Counter[str]()
    for receiver in receivers_of(settings.notify):
        # What waits is still delivered when the list is put in another order, or a mistyped URL is corrected.
        own = receiver.settings
        source = own.url_file.name if own.url_file else own.url_env or own.url_credential or ""
        named[source] += 1
        name = hashlib.sha256(f"{source}/{named[source]}".encode()).hexdigest()[:8]
        outputs.append(Notices(f"notify_{name}", receiver, settings))
    return outputs


class Notices(Output):
    items = "notices"

    def __init__(self, name: str, receiver: Receiver, settings: Settings) -> None:
        self.name, self.title, self.remind_every_s = name, receiver.title, receiver.settings.remind_every
        self._receiver, self._wanted, self._labels_of = receiver, receiver.settings, settings.labels_of
        self._sent_at: deque[float] = deque(maxlen=len(_RESTS_S))
        self._failing_since: float | None = None

    def alarm(self, alarm: Alarm) -> bytes | None:
        event = "escalated" if (alarm.event, alarm.note) == ("updated", URGENT) else alarm.event
        is_news = event in self._wanted.events and (alarm.active or event == "cleared")
        return self._occurrence(alarm, None) if is_news else None

    def reminder(self, alarm: Alarm, now: float) -> bytes | None:
        return self._occurrence(alarm, now)

    def deliver(self, items: Sequence[Item]) -> Receipt:
        waiting = {item.id: occurrence for item in items if (occurrence := unpack(item.payload, Occurrence))}
        receipt = Receipt(refused={item.id: "It cannot be read." for item in items if item.id not in waiting})
        if not (ids := sorted(waiting)[: None if self._wanted.fold else 1]):
            return receipt
        try:
            self._receiver.send(notice_of([waiting[number] for number in ids], self._receiver.most_letters))
            receipt.accepted = ids
        except PartlySent as error:
            receipt.refused |= dict.fromkeys(ids, str(error))
        except Failure as error:
            receipt.stopped_by = Unavailable(str(error), self._retry_after_s())
            return receipt
        self._failing_since, receipt.rest_s = None, self._rest_s() if self._wanted.fold else 0.0
        return receipt

    def _occurrence(self, alarm: Alarm, reminded_at: float | None) -> bytes | None:
        sensor = slot_of(alarm)[0]
        # One alarm can stand for silent sensors in several areas.
        concerned = {sensor, *(SensorId(*name.split("/")) for name in alarm.sensors)}
        if alarm.shelved_until is not None or (self._wanted.severity, alarm.severity) == ("danger", "warning"):
            return None
        if not any(self._wanted.covers(self._labels_of(each)) for each in concerned):
            return None
        labels = self._labels_of(sensor)
        return pack(Occurrence(alarm, labels["description"], labels["area"], labels["criticality"], reminded_at))

    def _rest_s(self) -> float:
        self._sent_at.append(now := time.monotonic())
        return _RESTS_S[sum(now - sent < _LATELY_S for sent in self._sent_at) - 1]

    def _retry_after_s(self) -> float:
        self._failing_since = self._failing_since or time.monotonic()
        return min(_RETRY_SHARE * (time.monotonic() - self._failing_since), _LONGEST_RETRY_S)
