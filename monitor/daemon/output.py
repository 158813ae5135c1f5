"""What a destination beside MQTT has to do. Its drain gives it the outbox, retries and the disk cap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from monitor.errors import Failure
from monitor.records import Alarm, SensorId
from monitor.store.alarms import Mark
from monitor.store.outbox import Item


class Unavailable(Failure):
    """Nothing is wrong with the data, so it is kept."""

    def __init__(self, text: str, retry_after_s: float = 0.0) -> None:
        super().__init__(text)
        self.retry_after_s = retry_after_s


@dataclass
class Receipt:
    accepted: list[int] = field(default_factory=list)
    refused: dict[int, str] = field(default_factory=dict)
    stopped_by: Unavailable | None = None


class Output(Protocol):
    """The first four give the bytes to keep in the outbox, or None for what this output does not want."""

    name: str  # of its queues in the store
    title: str

    def state(self, sensor: SensorId, time: float, valid_until: float, message: Mapping[str, Any]) -> bytes | None: ...

    def alarm(self, alarm: Alarm) -> bytes | None: ...

    def mark(self, sensor: SensorId, mark: Mark) -> bytes | None: ...

    def status(self, time: float, status: Mapping[str, Any]) -> bytes | None: ...

    def deliver(self, items: Sequence[Item]) -> Receipt:
        """Runs on a thread of its own, and may be given an item again after a crash."""
