"""The bytes of a burst that was cut into messages at any place, even inside a sample."""

from collections import Counter

from monitor.errors import BadInput
from monitor.records import Message
from monitor.settings.payload import Layout
from monitor.streams.limits import MOST_BYTES, MOST_PARTS, refuse_over
from monitor.streams.payloads.packing import width_of


class Pieces:
    """Messages of whole samples pass one by one. From the first that is not, the rest of the burst is joined."""

    def __init__(self, settings: Layout, counters: Counter[str]) -> None:
        self._settings, self._counters = settings, counters
        self._sample_bytes = width_of(settings.dtype) * (settings.axes or 1)
        self._burst_bytes = self._sample_bytes * (settings.burst_samples or 0)
        self._held: dict[bytes | int, bytes] = {}  # by content, to know a piece that is delivered twice
        self._size = 0  # of the burst so far
        self._latest = 0.0
        self.since: float | None = None
        self.time: float | None = None  # of the first piece held

    def add(self, message: Message, raw: bytes, time: float | None) -> bytes | None:
        """Whole samples without their header, from `self.time` on; None while more must come."""
        settings = self._settings
        self.expire(message.received)
        self._latest = message.received
        body = raw if settings.whole_burst and self._held else raw[settings.header_bytes :]
        if not self._held:
            self.time = time
            if not self._burst_bytes or not (settings.whole_burst or len(body) % self._sample_bytes):
                self._size = self._size + len(body) if self._size + len(body) < self._burst_bytes else 0
                return body
            self.since = message.received
        key = raw if len(set(raw[:256])) > 16 else len(self._held)  # pieces of a flat signal may be alike
        if key in self._held:
            self._counters["duplicates"] += 1
            return None
        self._held[key] = body
        self._size += len(body)
        if self._size < self._burst_bytes:
            self._refuse_if_hopeless()
            return None
        size, joined = self._size, b"".join(self._held.values())
        self._clear(refused=size > self._burst_bytes)
        if size > self._burst_bytes:
            raise BadInput(
                f"a burst has {size} bytes or more, not {self._burst_bytes}. A piece was lost, or `burst_samples`, "
                "`dtype` or `axes` is wrong."
            )
        return joined

    def expire(self, now: float) -> None:
        if now - self._latest > self._settings.burst_pause:
            self._clear(refused=bool(self._held))

    def _refuse_if_hopeless(self) -> None:
        try:
            refuse_over(len(self._held), MOST_PARTS, "pieces")
            refuse_over(self._size, MOST_BYTES, "bytes")
            # Otherwise the next burst's first piece would take the place of the lost one.
            if self._has_ended_early():
                raise BadInput(f"a piece of this burst was lost: it has {self._size} of {self._burst_bytes} bytes.")
        except BadInput:
            self._clear(refused=True)
            raise

    def _has_ended_early(self) -> bool:
        """Pieces of one size, then a shorter one, and just some of the equal pieces missing."""
        pieces = reversed(self._held.values())
        last, usual = len(next(pieces)), len(next(pieces, b""))
        return len(self._held) > 2 and last < usual and (self._burst_bytes - self._size) % usual == 0

    def _clear(self, refused: bool) -> None:
        if refused:
            self._counters["incomplete_bursts"] += 1
        self._held, self._size, self.since = {}, 0, None
