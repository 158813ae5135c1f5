"""One connection to the broker. A lost one is never revived, so paho cannot send anything stale after it."""

import select
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.subscribeoptions import SubscribeOptions

from monitor.errors import Failure
from monitor.mqtt.limits import Limits
from monitor.records import Message

_ANSWER_WAIT_S = 60.0
_WAIT_BEHIND_BACKLOG_S = 900.0
_TOPICS_A_REQUEST = 8  # the most that AWS IoT takes
_BUSY_MESSAGES_A_S = 300
_GATHER_S = 0.015


class Delivery(NamedTuple):
    connection: "Connection"
    message: Message
    mid: int
    qos: int
    repeated: bool

    def acknowledge(self) -> None:
        if self.qos and not self.connection.ended:
            self.connection.client.ack(self.mid, self.qos)


class Ending(NamedTuple):
    why: str
    code: int | None = None  # the reason code of the broker's DISCONNECT


class Puback(NamedTuple):
    mid: int
    refusal: str | None


class Echo(NamedTuple):
    topic: str
    payload: bytes


class Connection:
    """`deliver` and `wake` are called on the network thread. `wake` says that `answers` has grown."""

    def __init__(
        self, client: Client, limits: Limits, deliver: Callable[[Delivery], None], wake: Callable[[], None]
    ) -> None:
        self.client, self.limits, self._deliver, self._wake = client, limits, deliver, wake
        self.answers: deque[Puback | Echo] = deque()
        self.connack: Any = None  # its reason code
        self.ended: Ending | None = None
        self._changed = threading.Condition()
        self._socket: socket.socket | None = None
        self._subacks: dict[int, list[Any]] = {}
        self._echoed: tuple[str, ...] = ()
        self._arrivals: deque[float] = deque(maxlen=_BUSY_MESSAGES_A_S)
        self._delivered_at = 0.0
        client.manual_ack_set(True)
        client.max_inflight_messages = 0  # paho's window cannot follow CONNACK, so the Sender keeps it
        client.suppress_exceptions = True
        client.on_socket_open, client.on_connect = self._on_socket_open, self._on_connect
        client.on_subscribe, client.on_publish = self._on_subscribe, self._on_publish
        client.on_message, client.on_disconnect = self._on_message, self._on_disconnect

    @property
    def tells_refusals(self) -> bool:
        """MQTT 3.1.1 acknowledges a message that it throws away, and QoS 0 has no acknowledgement at all."""
        return self.client.protocol == MQTTv5 and self.limits.qos > 0

    def wait_until(self, done: Callable[[], object], timeout_s: float | None) -> bool:
        """False when the connection or the time ends first."""
        with self._changed:
            self._changed.wait_for(lambda: done() or self.ended, timeout_s)
        return bool(done())

    def end_if_unanswered(self, asked_at: float) -> None:
        """On a slow line an answer can wait long behind a backlog, so messages that still arrive buy it time."""
        now = time.monotonic()
        if now - max(asked_at, self._delivered_at) > _ANSWER_WAIT_S or now - asked_at > _WAIT_BEHIND_BACKLOG_S:
            self.end(f"The broker acknowledged nothing for {now - asked_at:.0f} s.")

    def subscribe(self, qos_by_topic: Mapping[str, int], as_published: Collection[str] = ()) -> dict[str, str]:
        """Returns the refused topics, each with the reason. `as_published` keep their retain flag when live."""
        wild = [] if self.limits.wildcards else [topic for topic in qos_by_topic if set(topic) & set("+#")]
        refused = dict.fromkeys(wild, "it takes no wildcards")
        requests = {}
        for topics in self._in_groups([topic for topic in qos_by_topic if topic not in refused]):
            wishes = [(topic, self._options(qos_by_topic[topic], topic in as_published)) for topic in topics]
            requests[self.client.subscribe(wishes)[1] or 0] = topics
        asked_at = time.monotonic()
        for mid, topics in requests.items():
            while not self.wait_until(partial(self._subacks.__contains__, mid), 1):
                self.end_if_unanswered(asked_at)
                if self.ended:
                    advice = "if it recurs, check the broker's access list."
                    raise Failure(f"{self.ended.why} This was on subscribing to {', '.join(topics)}: {advice}")
            reasons = zip(topics, self._subacks.pop(mid), strict=False)
            refused |= {topic: str(reason) for topic, reason in reasons if reason.is_failure}
        return refused

    def read_back(self, topics: Collection[str]) -> None:
        """What comes on these topics is then an Echo. Each is a plain topic, or ends in #."""
        starts = {topic.removesuffix("#") for topic in topics}
        self._echoed = tuple(starts | set(map(as_routed, starts)))
        self.subscribe(dict.fromkeys(topics, 0))

    def reads_back(self, topic: str) -> bool:
        return topic.startswith(self._echoed)

    def stop_reading_back(self, topic: str) -> None:
        self.client.unsubscribe(topic)
        self._echoed = ()

    def end(self, why: str, code: int | None = None) -> None:
        """Cuts the line without a goodbye, so the broker publishes the will. The first cause stands."""
        with self._changed:
            self.ended = self.ended or Ending(why, code)
            if self._socket:
                with suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)
                self._socket.close()
            self._changed.notify_all()
        self._wake()

    def close(self) -> None:
        if not self.ended:
            self.client.disconnect()
            self.wait_until(lambda: False, 1)
        self.end("The connection was closed.")
        # paho frees its sockets only when the client is collected, which these references would put off.
        for callback in ("socket_open", "connect", "subscribe", "publish", "message", "disconnect"):
            setattr(self.client, f"on_{callback}", None)

    def _in_groups(self, topics: list[str]) -> Iterator[list[str]]:
        group: list[str] = []
        for topic in topics:
            if group and (len(group) == _TOPICS_A_REQUEST or self.limits.room_beside(*group, topic) < 0):
                yield group
                group = []
            group.append(topic)
        if group:
            yield group

    def _options(self, qos: int, as_published: bool) -> Any:
        return SubscribeOptions(qos, retainAsPublished=as_published) if self.client.protocol == MQTTv5 else qos

    def _on_socket_open(self, _client: Client, _data: None, channel: Any) -> None:
        # A copy reaches the TCP socket under TLS and WebSockets alike.
        self._socket = socket.socket(fileno=socket.dup(channel.fileno()))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _on_connect(self, _client: Client, _data: None, _flags: Any, reason: Any, properties: Any) -> None:
        with self._changed:
            self.limits, self.connack = self.limits.narrowed_by(properties), reason
            self._changed.notify_all()

    def _on_subscribe(self, _client: Client, _data: None, mid: int, reasons: list[Any], _properties: Any) -> None:
        with self._changed:
            self._subacks[mid] = reasons
            self._changed.notify_all()

    def _on_publish(self, _client: Client, _data: None, mid: int, reason: Any, _properties: Any) -> None:
        self.answers.append(Puback(mid, spoken(reason) if reason.is_failure else None))
        self._wake()

    def _on_message(self, _client: Client, _data: None, packet: MQTTMessage) -> None:
        topic, payload = packet.topic, bytes(packet.payload)
        if not packet.qos and self.reads_back(topic):
            self.answers.append(Echo(topic, payload))
            self._wake()
        else:
            self._delivered_at = time.monotonic()
            message = Message(topic, payload, time.time(), bool(packet.retain))
            self._deliver(Delivery(self, message, packet.mid, packet.qos, bool(packet.dup)))
            if not packet.qos:  # the broker waits for no answer
                self._let_more_gather()

    def _let_more_gather(self) -> None:
        """Waking for each of many messages costs more than reading them does."""
        self._arrivals.append(time.monotonic())
        busy = len(self._arrivals) == _BUSY_MESSAGES_A_S and self._arrivals[-1] - self._arrivals[0] < 1
        with suppress(OSError, ValueError):  # it has just been closed
            if busy and self._socket and not select.select([self._socket], [], [], 0)[0]:
                time.sleep(_GATHER_S)

    def _on_disconnect(self, _client: Client, _data: None, flags: Any, reason: Any, properties: Any) -> None:
        if flags.is_disconnect_packet_from_server:
            remark = f": {properties.ReasonString[:200]}" if hasattr(properties, "ReasonString") else ""
            self.end(f"The broker ended the connection: {spoken(reason)}{remark}.", reason.value)
        elif reason == "Keep alive timeout":
            self.end("The broker stopped answering. Check the network.")
        else:
            self.end("The connection to the broker was lost.")


def spoken(reason: Any) -> str:
    return f"{reason} (reason code 0x{reason.value:02X})"


def as_routed(topic: str) -> str:
    """RabbitMQ delivers a topic with a slash for each dot, and host names have dots."""
    return topic.replace(".", "/")
