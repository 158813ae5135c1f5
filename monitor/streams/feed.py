"""One sensor's way from MQTT messages to spans."""

from dataclasses import replace

import numpy as np

from monitor.errors import BadInput
from monitor.records import Block, Message, SignalCheck, Span
from monitor.sampling.clock import Clock
from monitor.sampling.dates import is_date
from monitor.sampling.gravity import disprove_g
from monitor.sampling.pace import SLOWEST_RATIO
from monitor.sampling.packet import Packet, are_counts
from monitor.sampling.rate_meter import RateMeter
from monitor.sampling.sequence import Placed, Sequencer, silence_s
from monitor.sampling.spans import SpanCutter, cut_burst, span_seconds
from monitor.settings.machine import SensorSettings
from monitor.streams.alignment import Aligner, Waiting
from monitor.streams.bursts import Bursts, joined
from monitor.streams.impossible import FROZEN, FrozenBuffer, SharedTopic
from monitor.streams.payloads import shape_for
from monitor.streams.payloads.base import Outgoing
from monitor.streams.repeats import Repeats
from monitor.streams.speed_source import SpeedSource

MARK_EVERY_S = 0.02
INCOMPLETE = "Its bursts are refused, because parts of them are missing. `bearing-monitor check` shows what arrives."
ONLY_LATE = "Only old data arrives: check the sender's clock."
COUNTS = "The samples are raw counts, so levels are not in g. Set payload.scale."


class Feed:
    """Spans come with their speed and notes."""

    def __init__(self, settings: SensorSettings, speed: SpeedSource, shortest_span_s: float = 0) -> None:
        payload = settings.payload
        self._shape = shape_for(payload, settings.topic, settings.rate)
        self.topics = self._shape.topics
        self.counters = counters = self._shape.counters
        self._speed, self._ratio, self._shortest_s = speed, settings.ratio, shortest_span_s
        self._burst = settings.mode == "burst" or payload.bursts_only
        self._bursts = Bursts(payload.burst_samples, payload.burst_pause, counters)
        self._repeats, self._sequencer, self._meter = Repeats(counters), Sequencer(counters), RateMeter()
        self.clock, self._cutter = Clock(counters, self._burst), SpanCutter(self._span_s)
        self._frozen, self._shared = FrozenBuffer(), SharedTopic()
        self._aligner = Aligner(speed, settings.ratio, self._burst, counters)
        self._marks: list[tuple[int, float]] = []  # of the samples being cut: how many had come, and when
        self._count = self._cut_count = 0  # samples since the last break
        self._end = 0.0  # of the latest packet, by the sender's clock
        self.stamped = False  # whether the latest span had its time from the sender
        self._silent_at = 0.0
        self._refusals_told = 0
        self._refusal: str | None = None

    def receive(self, message: Message) -> list[Span]:
        """Raises BadInput for a message that cannot be used, which costs nothing else."""
        try:
            packets = self._shape.decode(message)
        except BadInput as error:
            self._refusal = f"Its last message was refused: {str(error)[:300]}"
            raise
        if packets and message.retained:  # the broker's copy of something old, which may have been analysed already
            self.counters["retained"] += 1
            packets = []
        if historical := [packet for packet in packets if packet.historical]:
            self._take_historical(historical)
        for packet in (packet for packet in packets if not packet.historical):
            if not self._burst:
                self._take_from_stream(packet)
            elif burst := self._bursts.add(packet):
                self._take_burst(burst, message.received)
        return self._aligner.release(message.received)

    def tick(self, now: float) -> list[Span]:
        """Spans that have waited long enough for late messages or for the tachometer."""
        self._shape.expire(now)
        self._bursts.expire(now)
        self._cut(self._sequencer.tick(now))
        if now >= self._silent_at and self._cutter.tail_is_useful:
            self._queue(self._cutter.flush())
        return self._aligner.release(now)

    def flush(self) -> list[Span]:
        """All that can be analysed without waiting. An unfinished burst stays held."""
        self._cut(self._sequencer.flush())
        self._queue(self._cutter.flush())
        return self._aligner.release(np.inf)

    def requests(self) -> list[Outgoing]:
        """Messages to publish to the sensor (QoS 0, not retained), each given once. Ask after a refused message."""
        requests, self._shape.requests = self._shape.requests, []
        return requests

    @property
    def refusal(self) -> str | None:
        """What has kept its messages from giving a present span, since the last one."""
        incomplete = self.counters["incomplete_bursts"] > self._refusals_told
        return self._refusal or (INCOMPLETE if incomplete else None)

    @property
    def waiting(self) -> bool:
        held = self._aligner.waiting or self._sequencer.held or self._bursts.parts
        return bool(held) or self._cutter.tail_is_useful or self._shape.held_since is not None

    @property
    def held_since(self) -> float | None:
        """When the oldest message arrived whose samples have not left yet."""
        times = [item.since for item in self._aligner.waiting]
        times += [packet.received for packet in (*self._sequencer.held[:1], *self._bursts.parts[:1])]
        if self._cutter.held_s:
            times.append(self._marks[:2][-1][1])
        if self._shape.held_since is not None:
            times.append(self._shape.held_since)
        return min(times, default=None)

    def _span_s(self, _: float) -> float:
        return span_seconds((self._speed.latest_hz or 0) * self._ratio, self._shortest_s)

    def _take_from_stream(self, packet: Packet) -> None:
        self._silent_at = packet.received + silence_s(packet)
        if self._repeats.is_new(packet):
            self._shared.add(packet)
            self._cut(self._sequencer.add(packet))

    def _take_burst(self, burst: Packet, complete: float) -> None:
        self._frozen.add(burst)
        stamp, arrived = burst.time if burst.stamped else None, burst.received - burst.duration_s
        self._cut_burst(burst, *self.clock.date(stamp, burst.duration_s, arrived), complete)

    def _take_historical(self, packets: list[Packet]) -> None:
        for packet in packets if self._burst else joined(packets):
            if packet.stamped and is_date(packet.time) and packet.time < packet.received:
                self.counters["late"] += 1
                self._cut_burst(packet, packet.time, True, packet.received)
            else:
                self.counters["too_late"] += 1

    def _cut_burst(self, burst: Packet, time: float, late: bool, complete: float) -> None:
        self.stamped, arrived = burst.stamped, burst.received - burst.duration_s
        for part in cut_burst(Block(0.0, burst.rate, burst.samples), self._span_s(time)):
            span, offsets_s = self._finished(part, time + part.time, late), np.array([0, part.duration_s])
            stamp, arrivals = burst.time + part.time, arrived + part.time + offsets_s
            self._aligner.waiting.append(
                Waiting(span, stamp, self.stamped, offsets_s, arrivals, burst.received, complete)
            )

    def _cut(self, placed: list[Placed]) -> None:
        pace, marks = self._sequencer.pace, self._marks
        for packet, follows in placed:
            rate = self._meter.add(packet, follows, pace.jitter_s)
            size = packet.samples.shape[1]
            if follows:
                time = pace.smoothed(packet, self._end) if packet.stamped else self._end
            else:
                self._queue(self._cutter.flush())
                time, self._count, self._cut_count = packet.time, 0, 0
                marks[:] = [(0, packet.received - size / rate)]
            self.stamped, self._end, self._count = packet.stamped, time + size / rate, self._count + size
            mark = self._count, max(packet.received, marks[-1][1])
            if len(marks) > 2 and self._count - marks[-2][0] < MARK_EVERY_S * rate:
                marks.pop()
            marks.append(mark)
            self._frozen.add(packet)
            self._queue(self._cutter.extend(Block(time, rate, packet.samples)))

    def _queue(self, spans: list[Span]) -> None:
        for span in spans:
            counts, marked = np.array(self._marks).T
            marks_s, length_s = (counts - self._cut_count) / span.rate, span.duration_s
            offsets_s = np.array([0, *(mark_s for mark_s in marks_s.tolist() if 0 < mark_s < length_s), length_s])
            arrivals = np.asarray(np.interp(offsets_s, marks_s, marked))
            since, complete = float(marked[min(marks_s.searchsorted(1e-9), len(marked) - 1)]), float(marked[-1])
            self._cut_count += span.samples.shape[1]
            del self._marks[: max(int(counts.searchsorted(self._cut_count, "right")) - 1, 0)]
            stamp = span.time if self.stamped else None
            time, late = self.clock.date(stamp, length_s, float(arrivals[0]), rushed=complete - since < length_s / 2)
            dated = self._finished(span, time, late)
            self._aligner.waiting.append(
                Waiting(dated, span.time if self.stamped else time, self.stamped, offsets_s, arrivals, since, complete)
            )

    def _finished(self, span: Span, time: float, late: bool) -> Span:
        scale = abs(self._shape.g_per_value)
        span = replace(span, time=time, late=late, scale=scale, check=self._check(), notes=self._notes())
        self._refusal = ONLY_LATE if late else None
        doubt = self._doubt_about_unit(span)
        return replace(span, calibrated=False, notes=(*span.notes, doubt)) if doubt else span

    def _doubt_about_unit(self, span: Span) -> str | None:
        if span.scale == 1 and are_counts(span.samples):
            return COUNTS
        not_in_g = None if self._shape.unit_is_known else disprove_g(span.samples)
        return f"{not_in_g.reason} Set payload.unit." if not_in_g else None

    def _check(self) -> SignalCheck | None:
        if self._frozen.found:
            return SignalCheck("sensor_fault", FROZEN)
        if (senders := self._shared.senders(self.stamped, self._sequencer.pace.ratio)) > 1:
            return SignalCheck(
                "sensor_fault",
                f"{senders} senders seem to share this topic: {senders} times as many samples come as the rate allows. "
                "Give each sender its own topic, or correct the rate.",
            )
        if self._meter.disproved:
            return SignalCheck("unknown", "The bearing is not judged, because the stated sample rate cannot be right.")
        return None

    def _notes(self) -> tuple[str, ...]:
        notes, meter = [], self._meter
        if meter.measured:
            self.counters["wrong_rate"] += 1
            rates = f"{meter.measured:.0f} Hz, not the stated {meter.stated:.0f} Hz"
            if meter.trusted:
                notes.append(f"The real sample rate is {rates}; the real one is used.")
            else:
                notes.append(f"Samples arrive at {rates}: messages are being lost, or the rate is wrong.")
        elif (ratio := self._sequencer.pace.ratio) >= SLOWEST_RATIO:
            self.counters["wrong_rate"] += 1
            notes.append(
                f"Messages cover {100 / ratio:.2g}% of the time. Either they are bursts (set mode: burst), "
                f"or some are lost, or the real sample rate is {self._meter.stated / ratio:.0f} Hz."
            )
        if refused := self.counters["incomplete_bursts"] - self._refusals_told:
            self._refusals_told += refused
            notes.append(f"Incomplete bursts refused since the last reading: {refused}.")
        return tuple(notes)
