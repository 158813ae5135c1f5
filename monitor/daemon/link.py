"""Keeps the daemon connected. Its threads only post events; the service loop acts on them."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.subscribeoptions import SubscribeOptions

from monitor.daemon.broker import connect
from monitor.errors import BadInput, Failure
from monitor.messages import PREFIX
from monitor.records import Message
from monitor.settings.services import MqttSettings

_BACKOFF_S = (0.2, 0.5, 1, 1, 2, 2, 2, 5, 5, 10)
_STEADY_S = 5  # a connection that lasts this long resets the back-off
_UNREAD_BYTES = 32_000_000
_MESSAGE_OVERHEAD_BYTES = 2000
_TOPICS_A_REQUEST = 8  # the most that every broker takes


@dataclass(frozen=True)
class Delivery:
    client: Client
    message: Message
    mid: int
    qos: int
    repeated: bool


@dataclass(frozen=True)
class Connected:
    client: Client
    refused: list[str]  # subscriptions


@dataclass(frozen=True)
class Disconnected:
    why: str


@dataclass(frozen=True)
class Published:
    client: Client
    mid: int
    refusal: str | None


class Link:
    def __init__(
        self,
        settings: MqttSettings,
        session: str,
        will: tuple[str, bytes],
        subscriptions: Mapping[str, int],
        obsolete: list[str],
        events: SimpleQueue[Any],
    ) -> None:
        self._settings, self._session, self._will = settings, session, will
        self._subscriptions, self._obsolete, self._events = subscriptions, obsolete, events
        self._closing = threading.Event()
        self._room = threading.Condition()
        self._unread_bytes = 0
        self._thread = threading.Thread(target=self._stay_connected, name="link", daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def taken(self, deliveries: list[Delivery]) -> None:
        """Makes room for more."""
        with self._room:
            self._unread_bytes -= sum(len(each.message.payload) + _MESSAGE_OVERHEAD_BYTES for each in deliveries)
            self._room.notify()

    def close(self) -> None:
        self._closing.set()
        with self._room:
            self._room.notify()
        self._thread.join(2)

    def _stay_connected(self) -> None:
        failures = 0
        while not self._closing.is_set():
            started = time.monotonic()
            try:
                self._serve(connect(self._settings, self._session, self._prepare))
                why = "The connection to the broker was lost."
                failures = 0 if time.monotonic() - started > _STEADY_S else failures
            except (BadInput, Failure) as error:
                why = str(error)
            self._events.put(Disconnected(why))
            self._closing.wait(_BACKOFF_S[min(failures, len(_BACKOFF_S) - 1)])
            failures += 1

    def _prepare(self, client: Client) -> None:
        client.manual_ack_set(True)
        client.suppress_exceptions = True
        client.will_set(*self._will, qos=1, retain=True)
        client.on_message = self._on_message
        client.on_publish = lambda client, _, mid, reason, __: self._events.put(
            Published(client, mid, str(reason) if reason.is_failure else None)
        )

    def _serve(self, client: Client) -> None:
        answers: dict[int, list[Any]] = {}
        client.on_subscribe = lambda _client, _, mid, reasons, __: answers.__setitem__(mid, reasons)
        try:
            for topic in self._obsolete:
                client.unsubscribe(topic)
            requests = self._subscribe(client)
            while len(answers) < len(requests):
                if self._closing.wait(0.01) or not client.is_connected():
                    return
            verdicts = (pair for mid, topics in requests for pair in zip(topics, answers.get(mid, ()), strict=False))
            self._events.put(Connected(client, [topic for topic, reason in verdicts if reason.is_failure]))
            while client.is_connected() and not self._closing.wait(0.1):
                pass
        finally:
            client.disconnect()
            client.loop_stop()

    def _subscribe(self, client: Client) -> list[tuple[int, list[str]]]:
        def options(topic: str) -> Any:
            qos = self._subscriptions[topic]
            # With the flag as published, a retained command is known for one even when it arrives live.
            as_published = topic.startswith(f"{PREFIX}/command/")
            return SubscribeOptions(qos, True, as_published) if client.protocol == MQTTv5 else qos

        topics = list(self._subscriptions)
        groups = [topics[start : start + _TOPICS_A_REQUEST] for start in range(0, len(topics), _TOPICS_A_REQUEST)]
        return [(client.subscribe([(topic, options(topic)) for topic in group])[1] or 0, group) for group in groups]

    def _on_message(self, client: Client, _: None, packet: MQTTMessage) -> None:
        message = Message(packet.topic, bytes(packet.payload), time.time(), bool(packet.retain))
        with self._room:
            # Not reading pushes back on the broker, which keeps memory here bounded.
            self._room.wait_for(lambda: self._unread_bytes < _UNREAD_BYTES or self._closing.is_set())
            self._unread_bytes += len(message.payload) + _MESSAGE_OVERHEAD_BYTES
        self._events.put(Delivery(client, message, packet.mid, packet.qos, bool(packet.dup)))
