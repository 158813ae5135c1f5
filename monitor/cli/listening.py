"""Collects what comes on some topics, for a bounded time and in bounded memory."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.matcher import MQTTMatcher

from monitor.daemon.broker import connect
from monitor.errors import Failure
from monitor.records import Message
from monitor.settings.services import MqttSettings
from monitor.streams.payloads.base import Outgoing

MOST_BYTES = 256 << 20
MESSAGE_BYTES = 400  # what holding one costs, besides its payload
ENOUGH_S = 4.0  # of every topic, to measure its rate


@dataclass
class Heard:
    messages: dict[str, list[Message]]  # by topic filter
    refused: set[str] = field(default_factory=set)  # filters that the broker did not allow

    def on(self, topics: Collection[str]) -> list[Message]:
        found = {id(message): message for topic in topics for message in self.messages[topic]}
        return sorted(found.values(), key=lambda message: message.received)


def listen(
    settings: MqttSettings, topics: Collection[str], seconds: float, early: bool, ask: Callable[[Heard], list[Outgoing]]
) -> Heard:
    """With `early`, it ends once every topic has been heard for a while. `ask` is called once, for what to publish."""
    heard, routes, size = Heard({topic: [] for topic in topics}), MQTTMatcher(), 0
    for topic, messages in heard.messages.items():
        routes[topic] = messages

    def on_message(_client: Client, _data: None, incoming: MQTTMessage) -> None:
        nonlocal size
        size += len(incoming.payload) + MESSAGE_BYTES
        if incoming.payload and size <= MOST_BYTES:
            message = Message(incoming.topic, bytes(incoming.payload), time.time(), bool(incoming.retain))
            for messages in routes.iter_match(incoming.topic):
                messages.append(message)

    def on_subscribe(_client: Client, _data: None, _id: int, reasons: list[Any], _properties: Any) -> None:
        heard.refused = {topic for topic, reason in zip(heard.messages, reasons, strict=False) if reason.is_failure}

    client = connect(settings)
    try:
        client.on_message, client.on_subscribe = on_message, on_subscribe
        client.subscribe([(topic, 0) for topic in heard.messages])
        start, asked = time.monotonic(), False
        while (elapsed_s := time.monotonic() - start) < seconds and size <= MOST_BYTES:
            if not client.is_connected():
                raise Failure("The broker closed the connection.")
            if not asked and elapsed_s > min(seconds / 3, 2):
                asked = True
                for topic, payload in ask(heard):
                    client.publish(topic, payload)
            if early and all(_heard_enough(messages) for messages in heard.messages.values()):
                break
            time.sleep(0.05)
    finally:
        client.disconnect()
        client.loop_stop()
    return heard


def _heard_enough(messages: list[Message]) -> bool:
    return len(messages) > 3 and time.time() - messages[0].received >= ENOUGH_S
