"""Sends to the broker: alarm events from the outbox first, then the retained truths."""

import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from sqlite3 import Connection

from paho.mqtt.client import Client

from monitor.daemon.health import Health
from monitor.daemon.link import Published
from monitor.store import outbox

_IN_FLIGHT = 20  # paho's own window; more would only queue in front of the next alarm
_QUEUED = 10_000
_RETRY_REFUSED_S = 30


class Publisher:
    def __init__(self, db: Connection, health: Health) -> None:
        self._db, self._health = db, health
        self._client: Client | None = None
        self._queue: deque[tuple[str, bytes]] = deque()
        self._in_flight: dict[int, tuple[str, int | None]] = {}  # topic and outbox id, by packet id
        self._accepted: list[int] = []
        self._last_sent = 0
        self._drained_at: tuple[int, int] | None = None  # the store's count of changes, and `_last_sent`
        self._retry_at: float | None = None

    @property
    def connected(self) -> bool:
        return self._client is not None

    @property
    def idle(self) -> bool:
        return not (self._in_flight or self._queue or self._accepted)

    def attach(self, client: Client | None, retained: Iterable[tuple[str, bytes]] = ()) -> None:
        """A new connection, or none. The broker may have forgotten everything, so `retained` is sent anew."""
        self.settle()
        self._client, self._last_sent = client, 0
        self._in_flight.clear()
        waiting = outbox.topics(self._db)
        self._queue = deque((topic, payload) for topic, payload in retained if topic not in waiting)

    def retain(self, topic: str, payload: bytes) -> None:
        """Not kept through an outage, when only the latest matters."""
        if self._client:
            self._queue.append((topic, payload))
            if len(self._queue) % _QUEUED == 0:
                self._queue = deque(dict(self._queue).items())

    def supersede(self, topic: str) -> None:
        """An event in the outbox overtakes the queue, where an older one must not follow it."""
        self._queue = deque(item for item in self._queue if item[0] != topic)

    def confirmed(self, event: Published) -> None:
        if event.client is not self._client or event.mid not in self._in_flight:
            return
        topic, item = self._in_flight.pop(event.mid)
        if event.refusal:
            self._health.report("Publishing", f"the broker refused {topic}: {event.refusal}. Check its access list.")
            self._retry_at = self._retry_at or time.monotonic() + _RETRY_REFUSED_S
        elif item:
            self._accepted.append(item)

    def settle(self) -> None:
        if self._accepted:
            outbox.accept(self._db, self._accepted)
            self._accepted = []
        if self._retry_at and time.monotonic() > self._retry_at and not self._in_flight:
            self._last_sent, self._retry_at = 0, None
            self._health.report("Publishing", None)

    def send(self) -> None:
        """Call only between transactions: nothing may be announced before it is committed."""
        if not self._client or len(self._in_flight) >= _IN_FLIGHT:
            return
        if (mark := (self._db.total_changes, self._last_sent)) != self._drained_at:
            items = outbox.batch(self._db, outbox.MQTT, "events", _IN_FLIGHT - len(self._in_flight), self._last_sent)
            self._drained_at = None if items else mark
            for item in items:
                self._publish(self._client, item.topic, item.payload, item.id)
                self._last_sent = item.id
        while self._queue and len(self._in_flight) < _IN_FLIGHT:
            self._publish(self._client, *self._queue.popleft(), None)

    def request(self, topic: str, payload: bytes) -> None:
        if self._client:
            self._client.publish(topic, payload)

    def last_word(self, topic: str, payload: bytes) -> None:
        """Past the queue and the store, either of which may be what has failed."""
        if self._client:
            with suppress(RuntimeError, ValueError):
                self._client.publish(topic, payload, qos=1, retain=True).wait_for_publish(1)

    def _publish(self, client: Client, topic: str, payload: bytes, item: int | None) -> None:
        self._in_flight[client.publish(topic, payload, qos=1, retain=True).mid] = topic, item
