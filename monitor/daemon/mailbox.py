"""Where other threads leave events for the service loop, which takes them in batches and in bounded memory."""

import threading
import time
from collections import deque

from monitor.mqtt.connection import Delivery

_BATCH = 500
_GATHER_S = 0.04  # messages handled together cost far less each
_MOST_UNACKNOWLEDGED = 16
_UNREAD_BYTES = 32_000_000
_MESSAGE_OVERHEAD_BYTES = 2000


class Mailbox:
    def __init__(self) -> None:
        self.waited_s = 0.0  # by the oldest message of the last batch
        self.batch_size = 0
        self._events: deque[tuple[object, float]] = deque()
        self._changed = threading.Condition()
        self._unread_bytes = self._unacknowledged = 0
        self._window = 0  # the most that the broker has been seen to send ahead of our acknowledgements
        self._urgent = self._closed = False
        self._taken_at = 0.0

    def post(self, event: object = None) -> None:
        with self._changed:
            self._events.append((event, time.monotonic()))
            self._wake_if_wanted()

    def hurry(self) -> None:
        with self._changed:
            self._urgent = True
            self._changed.notify_all()

    def deliver(self, delivery: Delivery) -> None:
        with self._changed:
            # Not reading pushes back on the broker.
            while self._unread_bytes >= _UNREAD_BYTES and not self._closed:
                self._changed.wait()
            self._unread_bytes += _weight(delivery)
            self._unacknowledged += delivery.qos
            self._window = max(self._window, self._unacknowledged)
            self._events.append((delivery, time.monotonic()))
            self._wake_if_wanted()

    def take(self, longest_wait_s: float) -> list[object]:
        with self._changed:
            self._changed.wait_for(lambda: self._events or self._urgent, longest_wait_s)
            self._changed.wait_for(self._is_ripe, self._taken_at + _GATHER_S - time.monotonic())
            self._taken_at, self._urgent = time.monotonic(), False
            self.waited_s = self._taken_at - self._events[0][1] if self._events else 0.0
            batch = [self._events.popleft()[0] for _ in range(min(_BATCH, len(self._events)))]
            self.batch_size = len(batch)
            for event in batch:
                if isinstance(event, Delivery):
                    self._unread_bytes -= _weight(event)
                    self._unacknowledged -= event.qos
            self._changed.notify_all()
        return batch

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _wake_if_wanted(self) -> None:
        if len(self._events) == 1 or self._is_ripe():
            self._changed.notify_all()

    def _is_ripe(self) -> bool:
        # No broker states its window, and it stops sending when that is full. So gathering ends at half of it.
        holds_up_broker = self._unacknowledged >= max(1, min(self._window // 2, _MOST_UNACKNOWLEDGED))
        full = len(self._events) >= _BATCH or self._unread_bytes >= _UNREAD_BYTES
        return self._urgent or holds_up_broker or full


def _weight(delivery: Delivery) -> int:
    return len(delivery.message.payload) + _MESSAGE_OVERHEAD_BYTES
